"""`synnet site`: write the page as a folder that any static host can serve."""

import argparse
import shlex
from pathlib import Path

from synnet.cli import options
from synnet.viewer.experiment import Experiment
from synnet.viewer.site.building import build, check_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new folder, or an earlier site")
    options.add_shuffle_argument(parser)
    options.add_data_arguments(parser, optional=True)
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> None:
    check_folder(args.folder)  # before the data, in case they were given in the other order
    experiment = Experiment.of(args.data, args.table, shuffle=args.shuffle, **options.chosen(args))
    build(args.folder, experiment)
    source, table = experiment.source, experiment.table
    own = source.name if source and table and not table.encoding.built_in else ""
    print(f"Wrote {args.folder}, which opens on {own or (table.name if table else args.data)}.")
    if source and table and own:
        print(
            f"It holds all {len(table.X) + len(table.held_X):,} rows of that table"
            f"{', and the model' if source.model else ''}. "
            "They will be public: whoever can open the site can read them."
        )
    print(
        "Copy the folder to any static host. To try it, run this and open http://localhost:8000\n"
        f"  python3 -m http.server --bind localhost --directory {shlex.quote(str(args.folder))}"
    )
