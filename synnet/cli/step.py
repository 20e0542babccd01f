"""`synnet step`: walk through learning in the terminal, with the habits of pdb."""

import argparse

from synnet.cli import options
from synnet.cli.debugger import Debugger
from synnet.data import Setup, prepare, read_table
from synnet.data.files.reading import READING_OPTIONS
from synnet.data.hidden import hidden_layers
from synnet.data.model import TABLE_OPTIONS, take
from synnet.data.recipe import default_epochs
from synnet.data.setups import is_model_file
from synnet.errors import InvalidValueError
from synnet.network import Network
from synnet.stepping import Stepper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Type help at the prompt. Commands can also come from a pipe."
    parser.add_argument(
        "--epochs", type=int, metavar="N", help="let the rate fall over N epochs, as train does"
    )
    parser.add_argument(
        "--unscaled", action="store_true", help="take the table's numbers as written, as in a book"
    )
    options.add_shuffle_argument(parser)
    options.add_data_arguments(parser)
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> None:
    table = options.table_of(args)
    if table == "-":
        raise InvalidValueError("standard input holds the commands, so give the table as a file")
    if args.unscaled:
        setup = _unscaled(args)
    else:
        setup = prepare(args.data, args.table, epochs=args.epochs, **options.chosen(args))
    stepper = Stepper(setup.net, setup.X, setup.Y, args.shuffle)
    Debugger(stepper, args.epochs or default_epochs(setup.X, setup.Y), table).converse()


def _unscaled(args: argparse.Namespace) -> Setup:
    """Every row and column is used, however few, and the defaults are those of `Network`."""
    if args.table or is_model_file(args.data):
        raise InvalidValueError(
            "--unscaled is for a table alone; a saved model keeps its own scaling, or has none"
        )
    given = {"hidden": 2, "seed": 0, "epochs": args.epochs} | options.chosen(args)
    table = read_table(args.data, **take(given, READING_OPTIONS))
    target, inputs, ignored = (
        table.columns(given.pop(name, None)) for name in ("target", "inputs", "ignore")
    )
    for name in take(given, (*TABLE_OPTIONS, "recurrent", "epochs")):
        raise InvalidValueError(f"--unscaled takes all numbers as they are; leave out --{name}")
    columns = [*table.frame.columns]
    outputs = target or table.layout.targets or columns[-1:]
    if not (inputs := [name for name in inputs or columns if name not in outputs + ignored]):
        raise InvalidValueError(f"{table.name} has no column left for an input")
    sizes = [len(inputs), *hidden_layers(given.pop("hidden")), len(outputs)]
    return prepare(Network(sizes, inputs=inputs, outputs=outputs, **given), table)
