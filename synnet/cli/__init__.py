"""The `synnet` command. Each subcommand is a module with `add_arguments` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from synnet.errors import SynnetError
from synnet.support.symbols import spell_out_symbols

COMMANDS = {
    "train": "train a network on a table",
    "predict": "answer for each row of a table, as CSV",
    "export": "write a model as a diagram, a graph or ONNX",
    "step": "step through learning, neuron by neuron, in the terminal",
    "view": "watch and steer learning in the browser",
    "site": "write the browser page as a static site, with nothing to install",
    "exercise": "write question sheets and their keys",
    "sweep": "try a grid of settings, over several seeds",
}


def _show_version(_: argparse.Namespace) -> None:
    from importlib.metadata import version  # slow, so only when asked

    print("synnet", version("synnet"))


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    for stream in sys.stdout, sys.stderr:  # not every encoding has every label and symbol
        spell_out_symbols(stream, otherwise="backslashreplace")
    parser = argparse.ArgumentParser(
        prog="synnet",
        description="A neural network you can open up.",
        epilog="Try: synnet train iris --diagram iris.svg",
    )
    parser.add_argument(
        "--version", action="store_const", dest="run", const=_show_version, help="show the version"
    )
    parser.set_defaults(run=lambda _: parser.print_help())
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    try:
        for name, summary in COMMANDS.items():
            command = commands.add_parser(name, help=summary, description=summary)
            if argv and argv[0] == name:  # import only what will run
                module = import_module(f"synnet.cli.{name}")
                module.add_arguments(command)
                command.set_defaults(run=module.run)
        args, strays = parser.parse_known_args(argv)
        if hasattr(args, "target"):  # a command that learns a table, and so has loaded `options`
            from synnet.cli.options import explain_strays

            if hint := explain_strays(argv, args, strays):
                parser.exit(2, f"synnet: {hint}\n")
        if strays:
            parser.error(f"unrecognized arguments: {' '.join(strays)}")
        status = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (SynnetError, OSError) as error:
        from synnet.cli.options import as_flag
        from synnet.data.messages import worded

        print(f"synnet: {worded(error, as_flag)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("synnet: interrupted", file=sys.stderr)
        return 130
    return int(status or 0)
