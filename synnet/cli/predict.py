"""`synnet predict`: a saved model's answer for each row of a table, as CSV."""

import argparse
import sys

from synnet.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from synnet train --out")
    parser.add_argument("data", metavar="DATA", help=options.DATA_HELP)
    options.add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from synnet.data import Model
    from synnet.data.reading import READING_OPTIONS
    from synnet.data.writing import as_csv

    answers = Model.load(args.model).predict(
        args.data,
        lambda note: print(f"synnet: {note}", file=sys.stderr),
        **options.given(args, *READING_OPTIONS),
    )
    sys.stdout.buffer.write(as_csv(answers).encode(errors="replace"))  # UTF-8, whatever the locale
