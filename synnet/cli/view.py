"""`synnet view`: watch and steer learning in the browser."""

import argparse

from synnet.cli import options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=0, metavar="N", help="(default: any free one)")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    add("--no-shuffle", dest="shuffle", action="store_false", help="take the rows in order")
    options.add_data_arguments(parser, default="circles")
    parser.set_defaults(data=None)  # the view then opens on its own choice of network too
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> None:
    from synnet.data import model, setups
    from synnet.viewer.experiment import Experiment
    from synnet.viewer.server import serve
    from synnet.viewer.session import Session

    names = "target", "seed", *setups.READING_OPTIONS, *model.TABLE_OPTIONS, *options.OPTIONS
    chosen = options.given(args, *names)
    experiment = Experiment.of(args.data, args.table, shuffle=args.shuffle, **chosen)
    serve(Session(experiment), args.port, args.browser)
