"""The options that several subcommands share. One that is not given is None: the default."""

import argparse
from typing import TYPE_CHECKING, Any

from synnet.data.recipe import OPTIONS
from synnet.gates import GATES
from synnet.losses import LOSSES

if TYPE_CHECKING:
    from synnet.data import Setup

DATA_HELP = (
    "a CSV, TSV or xlsx file, - for standard input, "
    "or a built-in table: or, and, xor, sum, iris, circles, moons, spirals"
)


def add_data_arguments(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """Add DATA, and the ways to understand it."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="?" if optional else None,
        help=f"{DATA_HELP}; or a saved model",
    )
    parser.add_argument(
        "table", metavar="TABLE", nargs="?", help="the saved model's table, unless it is built in"
    )
    add = parser.add_argument_group("what to learn").add_argument
    columns: dict[str, Any] = {"metavar": "COLUMN", "action": "append"}
    add("--target", **columns, help="the column to predict, or several: a,b (default: the last)")
    add("--task", choices=["classification", "regression"], help="(default: by the target)")
    add("--inputs", **columns, help="learn from just these columns: a,b")
    add("--ignore", **columns, help="do not learn from these columns: a,b")
    add("--categories", **columns, help="read these columns as labels, even if they are numbers")
    add("--holdout", type=float, metavar="SHARE", help="rows kept for the score (default: 0.2)")
    add_reading_arguments(parser)


def add_reading_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("where a file leaves it open").add_argument
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--dates", choices=["dmy", "mdy"], help="whether the day or the month comes first")
    add(
        "--header",
        action=argparse.BooleanOptionalAction,
        help="whether the top row names the columns",
    )
    add("--sheet", metavar="NAME", help="the sheet of a workbook (default: the first table)")
    add("--charset", metavar="NAME", help="the text's encoding, such as cp1252")


def add_network_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the network (the defaults suit the table)").add_argument
    add("--hidden", type=sizes, metavar="8,4", help="the hidden layers' sizes, or 0 for none")
    add("--gate", metavar="GATE", help=f"of the hidden neurons: {', '.join(GATES)}")
    add("--output-gate", metavar="GATE", help="of the output neurons")
    add("--loss", metavar="LOSS", help=" or ".join(LOSSES))
    add("--rate", type=float, metavar="X", help="the size of a step down the gradient")
    add("--momentum", type=float, metavar="X", help="the share of the last move that is repeated")
    add("--dropout", type=float, metavar="X", help="a hidden neuron's chance to sit out a sample")
    add("--weight-decay", type=float, metavar="X", help="how hard weights are pulled towards 0")
    add("--seed", type=int, metavar="N", help="for the split, weights and order (default: 0)")


def sizes(text: str) -> list[int]:
    """Read hidden sizes such as 8,4."""
    try:
        return [int(size) for size in text.replace(",", " ").split()]
    except ValueError:
        raise argparse.ArgumentTypeError(f"give sizes such as 8 or 8,4, not {text!r}") from None


def given(args: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Return those of the named options that the command has."""
    return {name: getattr(args, name) for name in names if hasattr(args, name)}


def chosen(args: argparse.Namespace) -> dict[str, Any]:
    """Return the data and network options, as keywords for `synnet.data.prepare`."""
    from synnet.data import model, reading  # pandas is slow to import, and --help needs none

    return given(args, "target", "seed", *reading.READING_OPTIONS, *model.TABLE_OPTIONS, *OPTIONS)


def prepare(args: argparse.Namespace, small: bool = True) -> "Setup":
    """Return the `net`, `X`, `Y`, `model` and `data` that the options ask for."""
    from synnet.data import setups

    return setups.prepare(args.data, args.table, small=small, **chosen(args))
