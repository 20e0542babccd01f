"""`synnet train`: learn a table, and say what was understood and how well it went."""

import argparse
import io
import sys
from pathlib import Path

from synnet.cli import options
from synnet.engine.choose import compile_for_next_time
from synnet.errors import InvalidValueError, whole
from synnet.files import check_writable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="MODEL", help="save the model, as JSON")
    parser.add_argument("--diagram", metavar="FILE", help="draw it; the suffix picks the format")
    parser.add_argument("--epochs", type=int, metavar="N", help="passes through the rows")
    options.add_data_arguments(parser)
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from synnet.data import recipe, report
    from synnet.storage import save

    if isinstance(sys.stdout, io.TextIOWrapper):  # not every terminal can show every label
        sys.stdout.reconfigure(errors="backslashreplace")
    _check_outputs(args)
    setup = options.prepare(args, small=False)
    model, data = setup.model, setup.data
    epochs = recipe.default_epochs(setup.X, setup.Y) if args.epochs is None else args.epochs
    whole("epochs", epochs)
    print(report.describe_data(data))
    print(report.describe_network(setup.net, epochs), end="\n\n", flush=True)
    status, untouched = 0, setup.net.rng.bit_generator.state  # each epoch draws from it
    try:
        model.fit(data, epochs)
    except KeyboardInterrupt:
        if args.out and Path(args.out).exists() and setup.net.rng.bit_generator.state == untouched:
            raise  # nothing was learned that could replace the old model
        print("synnet: interrupted; this is what was learned so far", file=sys.stderr)
        status = 130
    if args.out:
        save(model.net, args.out)
    for score in model.scores or model.score(data):
        print(str(score)[0].upper() + str(score)[1:])
    if epochs and not status and any(s.poor for s in model.score(data, training=True)):
        from synnet.stepping import diagnose

        print("\nThe network has not learned its training rows.")
        print(diagnose(setup.net, setup.X, setup.Y), end="\n\n")
    if args.out:
        print(f"Saved the model in {args.out}")
    if args.diagram:
        from synnet.export import export

        export(model.net, args.diagram)
        print(f"Drew the network in {args.diagram}")
    if sys.stderr.isatty():  # a person is likely to come again, and a script wants no stray process
        compile_for_next_time()
    return status


def _check_outputs(args: argparse.Namespace) -> None:
    """Refuse a bad path now, not after the training."""
    from synnet.data.setups import is_model_file

    if args.out:
        check_writable(args.out)
    if args.diagram:
        from synnet.export import check_path

        check_path(args.diagram)
    # A model may train on in place, but a table is never replaced.
    table = args.table if args.table or is_model_file(args.data) else args.data
    for path in filter(None, (args.out, args.diagram)):
        if table and Path(path).exists() and Path(table).exists() and Path(path).samefile(table):
            raise InvalidValueError(f"{path} is what is being read; write to another file")
    if args.out and args.diagram and Path(args.out).resolve() == Path(args.diagram).resolve():
        raise InvalidValueError("--out and --diagram name the same file")
