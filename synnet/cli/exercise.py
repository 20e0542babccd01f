"""`synnet exercise`: question sheets and their keys, for one student or a class."""

import argparse
import shlex
from pathlib import Path

from synnet.cli import options
from synnet.data.model import take
from synnet.diagram.text import counted
from synnet.exercises import make_exercises, write_exercises

SETTINGS = "gate", "output_gate", "loss", "optimizer", "rate", "momentum", "weight_decay", "l1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Try: synnet exercise backward --count 30 --out week3"
    add = parser.add_argument
    add("kind", choices=["perceptron", "forward", "backward", "batch"], help="what is asked")
    add("--out", metavar="FOLDER", default="exercises", help="where to write (default: exercises)")
    add("--count", type=int, metavar="N", help="the number of different sheets (default: 1)")
    add("--seed", type=int, metavar="N", help="one seed gives the same sheets (default: 0)")
    add("--format", choices=["latex", "markdown"], default="latex", help="(default: latex)")
    add("--sizes", type=options.sizes, metavar="2,2,1", help="of all layers, inputs first")
    add("--rows", type=int, metavar="N", help="of a batch (default: 2) or a truth table (4)")
    add("--epochs", type=int, metavar="N", help="of a perceptron (default: 2)")
    add("--notation", choices=["threshold", "bias"], help="which of the two the sheet uses")
    for name in SETTINGS:
        read, metavar, meaning = options.NETWORK_OPTIONS[name]
        add(options.flag(name), type=read, metavar=metavar, help=meaning)


def run(args: argparse.Namespace) -> None:
    given = options.chosen(args) | take(vars(args), ("count", "sizes", "rows", "epochs"))
    exercises = make_exercises(args.kind, **given)
    write_exercises(exercises, args.out, args.format)
    sheets, keys = Path(args.out, "sheets"), Path(args.out, "keys")
    print(f"Wrote {counted(len(exercises), 'sheet')} in {sheets}, and the answers in {keys}.")
    files = shlex.join([str(keys / "network-01.json"), str(keys / "rows-01.csv")])
    print(f"To step through the first: synnet step {files} --no-shuffle")
