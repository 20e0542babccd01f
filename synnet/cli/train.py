"""`synnet train`: learn a table, and say what was understood and how well it went."""

import argparse
import sys
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from synnet.cli import options
from synnet.data import Setup, prepare, recipe, report
from synnet.errors import DivergedError, InvalidValueError, SynnetError
from synnet.exporting import check_path, export
from synnet.rule.settings import SETTINGS
from synnet.support.files import check_writable
from synnet.sweeps.grid import table_value


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="MODEL", help="save the model, as JSON")
    parser.add_argument("--diagram", metavar="FILE", help="draw it; the suffix picks the format")
    parser.add_argument("--epochs", type=int, metavar="N", help="passes through the rows")
    options.add_data_arguments(parser)
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> int:
    _check_outputs(args)
    setup = prepare(args.data, args.table, small=False, epochs=args.epochs, **options.chosen(args))
    model, data = setup.model, setup.data
    epochs = recipe.plan_run(setup.net, setup.X, setup.Y, args.epochs)
    _say(report.describe_data(data, options.as_flag))
    _say(f"{report.describe_network(setup.net, epochs)}\n")
    status = 0
    try:
        model.fit(data, epochs)
    except DivergedError as error:
        raise SynnetError(f"{error.cause}. Use a --rate below {model.net.rate:g}") from None
    except KeyboardInterrupt:
        print("synnet: interrupted; this is what was learned so far", file=sys.stderr)
        status, args.out, args.diagram = 130, _beside(args.out), _beside(args.diagram)
    if args.out:
        model.save(args.out)
    for score in model.scores or model.score(data):
        _say(str(score)[0].upper() + str(score)[1:])
    if epochs and not status and any(s.poor for s in model.score(data, training=True)):
        _say("\nThe network has not learned its training rows.")
        _say(f"{_diagnosis(setup, args.seed or 0)}\n")
    if args.out:
        _say(f"Saved the model in {args.out}")
    if args.diagram:
        export(model.net, args.diagram)
        _say(f"Drew the network in {args.diagram}")
    return status


def _diagnosis(setup: Setup, seed: int) -> str:
    """Diagnose it, with each remedy as the options to add to this command."""
    from synnet.stepping.diagnosis import CHANGES, Remedy, diagnose

    def as_options(remedy: Remedy) -> str:
        words = [
            f"{options.flag(name)} {table_value(name, value)}"
            for name, value in remedy.changes.items()
            if (name, value) != ("seed", seed)
        ]
        return " ".join(words)

    names = SETTINGS if setup.saved else CHANGES  # a saved model keeps its layers and its weights
    allowed = [name for name in names if name in ("seed", *options.NETWORK_OPTIONS)]
    start = None if setup.saved else seed
    return diagnose(setup.net, setup.X, setup.Y, seed=start, allowed=allowed).report(as_options)


def _beside(name: str | None) -> str | None:
    """Return a free name for unfinished work, so that it never replaces a file."""
    if not name or not (path := Path(name)).is_file():
        return name
    endings = chain([""], (f"-{number}" for number in count(2)))
    paths = (path.with_stem(f"{path.stem}-interrupted{ending}") for ending in endings)
    return next(str(free) for free in paths if not free.exists())


def _say(text: str) -> None:
    with suppress(BrokenPipeError):  # a reader that has left, such as `head`, must not cost a file
        print(text, flush=True)


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse a bad path now, not after the training."""
    if args.out:
        check_writable(args.out)
    if args.diagram:
        check_path(args.diagram)
    options.refuse_overwriting(options.table_of(args), args.out, args.diagram)
    if args.out and Path(args.out).suffix.lower() in options.TABLES:
        raise InvalidValueError(
            f"--out saves the model, not a table, so give it a name such as model.json, not "
            f"{args.out}. For a table of answers, run synnet predict afterwards"
        )
