"""`synnet sweep`: try a grid of settings over several seeds, and name the best."""

import argparse
import re
import signal
import sys
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from synnet.cli import options
from synnet.data.model import take
from synnet.data.setups import is_model_file
from synnet.errors import InvalidValueError, whole
from synnet.sweeps import sweep
from synnet.sweeps.results import PICTURES, check_path

VARIED = options.NETWORK_OPTIONS | {"epochs": (int, "N", "passes through the rows")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s DATA [options]"
    parser.epilog = (
        "Give several values to each setting that should vary, as in: "
        "synnet sweep iris --hidden 4 8 8,4 --rate 0.01 0.1 --plot sweep.png. "
        "If none varies, the width and the rate do. To resume, run the same command again."
    )
    add = parser.add_argument
    add("--out", metavar="FILE", help="write a row for each run, as .csv")
    add("--plot", metavar="FILE", help="draw the scores, as .svg, .png or .pdf")
    add("--seeds", type=int, default=5, metavar="N", help="runs of each setting (default: 5)")
    add("--seed", type=int, default=0, metavar="N", help="the first seed (default: 0)")
    add("--jobs", type=int, metavar="N", help="local cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="run on the Dask cluster at this address")
    add("--resume", metavar="FILE", help="keep the runs in this file, and reuse those in it")
    add("data", metavar="DATA", help=options.DATA_HELP)
    options.add_table_arguments(parser)
    vary = parser.add_argument_group(options.NETWORK_TITLE).add_argument
    for name, (read, metavar, meaning) in VARIED.items():
        reader = partial(_values, read)
        vary(options.flag(name), type=reader, nargs="+", metavar=metavar, help=meaning)


def _values(read: Callable[[str], Any], word: str) -> list[Any]:
    """Read one word as a list. Commas part values, unless they part one value's layers or steps."""
    if read in (options.sizes, options.gates) or (read is str and ":" in word):
        return [read(word)]
    if read is float and re.fullmatch(r"\d+,\d+", word):
        raise argparse.ArgumentTypeError(
            f"{word} could be one number or two; write decimals with a point, and part values "
            "with spaces"
        )
    try:
        return [read(part) for part in word.split(",") if part]
    except ValueError:
        kind = "whole number" if read is int else "number"
        raise argparse.ArgumentTypeError(f"{word!r} is not a {kind}") from None


def run(args: argparse.Namespace) -> int:
    _check_files(args)
    given = options.chosen(args) | {"epochs": args.epochs}
    lists = {name: [*chain(*words)] for name, words in take(given, VARIED).items()}
    _check_gates(lists)
    fixed = {name: values[0] for name, values in lists.items() if len(values) == 1}
    grid = {name: values for name, values in lists.items() if name not in fixed}
    first = whole("--seed", given.pop("seed"))
    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as tidily as on Ctrl-C
    try:
        result = sweep(
            args.data,
            grid or None,
            seeds=range(first, first + whole("--seeds", args.seeds, 1)),
            resume=args.resume or True,
            jobs=args.jobs,
            scheduler=args.scheduler,
            **given,
            **fixed,
        )
    except KeyboardInterrupt:
        print("synnet: interrupted; run the same command again to resume", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, usual)
    try:
        for path in filter(None, (args.out, args.plot)):
            result.save(path)
    finally:  # after the files, which a closed pipe must not cost
        print(result)
    if args.out:
        print(f"Wrote the runs to {args.out}")
    if args.plot:
        print(f"Drew the scores in {args.plot}")
    return 0


def _check_gates(lists: dict[str, list[Any]]) -> None:
    """With one hidden layer, relu,tanh could be two values, or a hidden and an output gate."""
    layered = any(len(sizes) > 1 for sizes in lists.get("hidden", []))
    for gate in lists.get("gate", []):
        if isinstance(gate, list) and not layered:
            raise InvalidValueError(
                f"a comma in --gate parts the hidden layers, and there is only one. To compare "
                f"gates, write --gate {' '.join(gate)}; the outputs' gate is --output-gate"
            )


def _check_files(args: argparse.Namespace) -> None:
    """Refuse a bad path now, not after the sweep."""
    if is_model_file(args.data):
        raise InvalidValueError("sweep trains new models, so give it one table and no saved model")
    if args.out:
        check_path(args.out, ".csv")
    if args.plot:
        check_path(args.plot, *PICTURES)
    options.refuse_overwriting(args.data, args.out, args.plot, args.resume)
