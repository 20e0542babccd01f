"""The options that several subcommands share. One that is not given is None: the default."""

import argparse
import os
import shlex
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any

from synnet.data import BUILT_IN, SEQUENCES, setups
from synnet.data.files.reading import READING_OPTIONS
from synnet.data.hidden import read_layers
from synnet.data.model import TABLE_OPTIONS
from synnet.errors import Advice, InvalidValueError
from synnet.network.building import Size
from synnet.network.defaults import LIMITS, Init
from synnet.rule.gates import GATES
from synnet.rule.losses import LOSSES
from synnet.rule.optimizers import OPTIMIZERS
from synnet.support.files import PathLike

DATA_HELP = (
    "a CSV, TSV, xlsx, ARFF or FANN file, - for standard input, "
    f"or a built-in table: {', '.join(BUILT_IN)}"
)
LISTS = ("--hidden", "--gate", "--target", "--inputs", "--ignore", "--categories", "--gaps")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
TABLES = (".csv", ".tsv", ".arff", ".data", ".train", *WORKBOOKS)


def add_data_arguments(parser: argparse.ArgumentParser, optional: bool = False) -> None:
    """Add DATA, which may be a saved model, and the ways to understand its table."""
    parser.add_argument(
        "data",
        metavar="DATA",
        nargs="?" if optional else None,
        help=f"{DATA_HELP}; built-in sequences: {', '.join(SEQUENCES)}; or a saved model",
    )
    parser.add_argument(
        "table", metavar="TABLE", nargs="?", help="the saved model's table, unless it is built in"
    )
    add_table_arguments(parser)
    add = parser.add_argument_group("for the built-in sequences").add_argument
    add("--length", type=int, metavar="N", help="the time steps of each sequence")
    add(
        "--recurrent",
        action="store_const",
        const=True,
        help="let each hidden layer feed itself, one time step later (the default for them)",
    )


def add_table_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("what to learn").add_argument
    columns: dict[str, Any] = {"metavar": "COLUMN", "action": "append"}
    add("--target", **columns, help="the column to predict, by name or number; a,b (default: last)")
    add("--task", choices=["classification", "regression"], help="(default: by the target)")
    add("--inputs", **columns, help="learn from just these columns: a,b")
    add("--ignore", **columns, help="do not learn from these columns: a,b")
    add("--categories", **columns, help="read these columns as labels, even if they are numbers")
    add("--image", type=image, metavar="8,8", help="the inputs are pixels: ROWS,COLUMNS[,CHANNELS]")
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
    add("--charset", metavar="NAME", help="the text's encoding, such as cp1251")
    add(
        "--gaps", metavar="A,B", help="what marks a gap, beside an empty cell (default: NA, ?, ...)"
    )


def flag(name: str) -> str:
    """Return the terminal's spelling of a keyword."""
    return f"--{name.replace('_', '-')}"


def as_flag(remedy: Advice) -> str:
    """Word a remedy for the terminal."""
    option = flag(remedy.option)
    uses = [option if v is True else f"{option} {shlex.quote(str(v))}" for v in remedy.values]
    return f"{remedy.aim}, use {' or '.join(uses) or option}"


def image(text: str) -> Size:
    """Read what `Image` takes, such as 8,8 or 20,channels=2."""
    try:
        return read_layers(text if "(" in text else f"Image({text})")[0]
    except InvalidValueError:
        raise argparse.ArgumentTypeError(f"give a size such as 8,8, not {text!r}") from None


def sizes(text: str) -> Sequence[Size]:
    """Read hidden layers such as 8,4 or Conv(4,3),MaxPool(2)."""
    try:
        return read_layers(text)
    except InvalidValueError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def gates(text: str) -> str | list[str]:
    """Read one gate, or one for each layer, such as relu,tanh."""
    return text.replace(",", " ").split() if "," in text else text


def batch_size(text: str) -> int | str:
    """Read a number of rows. `Network` refuses any word but all."""
    return int(text) if text.isdecimal() else text


def init(text: str) -> Init:
    """Read a name, a limit such as 0.5, or a range such as -1:1. `Network` refuses the rest."""
    low, colon, high = text.partition(":")
    try:
        return (float(low), float(high)) if colon else float(text)
    except ValueError:
        return text


NETWORK_TITLE = "the network (the defaults suit the table)"
# The reader of each one's value, the value's name in the help, and the help.
NETWORK_OPTIONS: dict[str, tuple[Callable[[str], Any], str, str]] = {
    "hidden": (
        sizes,
        "8,4",
        "hidden layers, or 0 for none; on images also 'Conv(4,3),MaxPool(2),16'",
    ),
    "gate": (gates, "GATE", f"of the hidden neurons, or a,b by layer: {', '.join(GATES)}"),
    "output_gate": (str, "GATE", "of the output neurons"),
    "loss": (str, "LOSS", " or ".join(LOSSES)),
    "optimizer": (str, "NAME", ", ".join(OPTIMIZERS)),
    "batch_size": (batch_size, "N", "the rows for each move of the weights, or all"),
    "schedule": (str, "PLAN", "of the rate: 100:0.3,200:0.05, exponential:0.99, cosine:200, none"),
    "rate": (float, "X", "the size of a step down the gradient"),
    "momentum": (float, "X", "the share of the last move that is repeated"),
    "dropout": (float, "X", "a hidden neuron's chance to sit out a sample"),
    "weight_decay": (float, "X", "how hard weights are pulled towards 0"),
    "l1": (float, "X", "a pull towards 0 that is the same for every weight"),
    "clip": (float, "X", "the largest size that a gradient may have, or 0 for any"),
    "init": (init, "START", f"the start weights: {', '.join(LIMITS)}, a limit, or LOW:HIGH"),
    "notation": (str, "WORD", "threshold or bias: which of the two is shown"),
}


def add_network_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(NETWORK_TITLE).add_argument
    for name, (read, metavar, meaning) in NETWORK_OPTIONS.items():
        add(flag(name), type=read, metavar=metavar, help=meaning)
    add("--seed", type=int, metavar="N", help="for the split, weights and order (default: 0)")


def add_shuffle_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-shuffle", dest="shuffle", action="store_false", help="take the rows in order"
    )


def explain_strays(argv: Sequence[str], args: argparse.Namespace, unread: list[str]) -> str:
    """Say what was probably meant by words that no option took, if that can be told."""
    words = [*unread]
    if getattr(args, "table", None) and not setups.is_model_file(args.data):  # one word too many
        words += [args.data, args.table]
    if not words or any(word.startswith("-") for word in unread):
        return ""
    strays = [word for word in words if not _names_data(word)]
    for i, option in enumerate(argv):
        if option in LISTS and (more := [*takewhile(strays.__contains__, argv[i + 2 :])]):
            meant = shlex.quote(",".join([argv[i + 1], *more]))
            return f"{option} takes its values joined by commas: write {option} {meant}"
    if len(strays) == 1 and strays != [args.data] and not args.target:
        return f"to predict the column {strays[0]!r}, write --target {shlex.quote(strays[0])}"
    return ""


def _names_data(word: str) -> bool:
    is_file = os.path.exists(word) or Path(word).suffix.lower() in (*TABLES, ".json")
    return is_file or word in ("-", *BUILT_IN, *SEQUENCES)


def chosen(args: argparse.Namespace) -> dict[str, Any]:
    """Return the data and network options that were given, as keywords for Python."""
    names = "target", "seed", "recurrent", *NETWORK_OPTIONS, *READING_OPTIONS, *TABLE_OPTIONS
    return {name: value for name in names if (value := getattr(args, name, None)) is not None}


def table_of(args: argparse.Namespace) -> str | None:
    """Return the table that was named, which is not DATA if that is a saved model."""
    table: str | None = args.table if args.table or setups.is_model_file(args.data) else args.data
    return table


def refuse_overwriting(table: str | None, *outputs: PathLike | None, use: str = "learned") -> None:
    """Refuse outputs that would replace the table, or one another. A model may be replaced."""
    paths = [path for path in outputs if path]
    table = "/dev/stdin" if table == "-" else table  # which may be a file, after <
    for path in filter(os.path.exists, paths):
        if table and os.path.exists(table) and os.path.samefile(path, table):
            raise InvalidValueError(f"{path} is the table being {use}; write to another file")
    if len(set(map(os.path.realpath, paths))) < len(paths):
        raise InvalidValueError("two options name the same file to write")
