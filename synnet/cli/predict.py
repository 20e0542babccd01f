"""`synnet predict`: a saved model's answer for each row of a table, as CSV."""

import argparse
import shlex
import sys
from pathlib import Path

from synnet.cli import options
from synnet.data import Model
from synnet.data.files.writing import as_csv
from synnet.data.messages import worded
from synnet.data.setups import is_model_file
from synnet.errors import InvalidValueError
from synnet.support.files import check_writable, write_atomically

DIGITS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from synnet train --out")
    parser.add_argument("data", metavar="DATA", help=options.DATA_HELP)
    parser.add_argument("--out", metavar="FILE", help="write the CSV here, not to the terminal")
    options.add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    _check_files(args)
    answers = Model.load(args.model).predict(
        args.data,
        lambda note: print(f"synnet: {worded(note, options.as_flag)}", file=sys.stderr),
        **options.chosen(args),
    )
    content = as_csv(answers, DIGITS).encode(errors="replace")  # UTF-8, whatever the locale
    if args.out:
        write_atomically(args.out, content)
        print(f"Wrote the answers to {args.out}")
    else:
        sys.stdout.buffer.write(content)


def _check_files(args: argparse.Namespace) -> None:
    if is_model_file(args.data) and not is_model_file(args.model):
        meant = shlex.join([args.data, args.model])
        raise InvalidValueError(f"the model comes first: synnet predict {meant}")
    if not args.out:
        return
    check_writable(args.out)
    options.refuse_overwriting(args.data, args.out, use="read")
    if Path(args.out).suffix.lower() in options.WORKBOOKS or is_model_file(args.out):
        raise InvalidValueError(
            f"the answers are CSV; give --out a name such as answers.csv, not {args.out}"
        )
