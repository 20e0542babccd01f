"""`synnet export`: a saved model as a diagram, a graph or ONNX."""

import argparse

from synnet.exporting import WRITERS, check_path, render, takes
from synnet.storage import load
from synnet.support.files import write_atomically


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a file from synnet train --out")
    parser.add_argument(
        "files", metavar="FILE", nargs="+", help=f"its suffix picks the format: {' '.join(WRITERS)}"
    )
    add = parser.add_argument_group("for pictures", argument_default=argparse.SUPPRESS).add_argument
    add(
        "--show",
        metavar="WHAT",
        help="weights (the default), parameters, outputs, errors, changes, gradients or "
        "architecture",
    )
    add("--focus", metavar="NEURON", help="draw only this neuron's neighbourhood")
    add("--direction", metavar="WAY", help="right (the default), down or up")
    add("--theme", help="light (the default), dark or greyscale")
    add("--max-neurons", type=int, metavar="N", help="fold layers with more neurons than this")
    add("--limit", type=float, metavar="SIZE", help="the weight at which the colour scale ends")
    add("--digits", type=int, metavar="N", help="the significant digits of each number")
    add("--every-weight", action="store_true", help="put a number on every synapse")
    add("--no-legend", dest="legend", action="store_false", help="leave it out")
    add("--width", type=float, metavar="CM", help="the printed width; the text stays readable")
    add("--no-images", dest="images", action="store_false", help="draw only circles")
    add("--unroll", type=int, metavar="STEPS", help="draw a recurrent network over time")
    add("--dpi", type=float, help="a PNG's dots per inch (default 200)")


def run(args: argparse.Namespace) -> None:
    suffixes = {path: check_path(path) for path in args.files}
    net = load(args.model)
    options: dict[str, dict[str, object]] = {path: {} for path in suffixes}
    for name in sorted(vars(args).keys() - {"model", "files", "run"}):
        takers = [path for path, suffix in suffixes.items() if takes(suffix, name)]
        for path in takers or suffixes:  # with no takers, `render` refuses it
            options[path][name] = getattr(args, name)
    contents = {path: render(net, suffix, **options[path]) for path, suffix in suffixes.items()}
    for path, content in contents.items():  # only now, so that a refusal leaves every file alone
        write_atomically(path, content)
