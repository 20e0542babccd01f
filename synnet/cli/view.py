"""`synnet view`: watch and steer learning in the browser."""

import argparse

from synnet.cli import options
from synnet.viewer.experiment import Experiment
from synnet.viewer.server import serve
from synnet.viewer.session import Session


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=int, default=0, metavar="N", help="to listen on (default: any free one)")
    add("--no-browser", dest="browser", action="store_false", help="only print the address")
    options.add_shuffle_argument(parser)
    options.add_data_arguments(parser, optional=True)
    options.add_network_arguments(parser)


def run(args: argparse.Namespace) -> None:
    experiment = Experiment.of(args.data, args.table, shuffle=args.shuffle, **options.chosen(args))
    serve(Session(experiment), args.port, args.browser)
