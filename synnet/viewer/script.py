"""Python code that sets an experiment up, makes its edits and goes to the present."""

import ast
import os
from itertools import groupby
from typing import Any

from synnet.data.recipe import LIVE
from synnet.errors import InvalidValueError, SynnetError
from synnet.network import Network
from synnet.rule.settings import plain_value
from synnet.stepping.edits import editable
from synnet.stepping.events import Part
from synnet.storage import dumps
from synnet.viewer import tables
from synnet.viewer.address import DATA, VIEW
from synnet.viewer.editor import Editor
from synnet.viewer.experiment import Experiment

NO_CODE = "an edit that was made in Python cannot be written as code; download the model instead"


def can_write(experiment: Experiment) -> bool:
    """Objects that were given in Python have no spelling."""
    source = experiment.source
    if experiment.start is None or (source and source.model and not source.model_file):
        return False
    named = source is None or isinstance(source.table, str | os.PathLike | bytes | None)
    return named and all(map(_is_literal, experiment.options.values()))


def script(experiment: Experiment) -> str:
    if not can_write(experiment):
        raise InvalidValueError("this network was set up in Python, so you have its code")
    lines = [
        *_setup(experiment),
        "net, X, Y = setup.net, setup.X, setup.Y",
        f"stepper = synnet.Stepper(net, X, Y, shuffle={experiment.options.get('shuffle', True)})",
    ]
    for position, code in _edits(experiment):
        lines += ["", f"stepper.seek({position})", *code]
    lines += ["", f"stepper.seek({experiment.stepper.position})"]
    if (notation := experiment.net.notation) != "threshold":
        lines.append(f"net.notation = {notation!r}")
    return "\n".join([*lines, "print(stepper.explain())", ""])


def _setup(experiment: Experiment) -> list[str]:
    source, options = experiment.source, experiment.options
    lines = ["import synnet", "from synnet.data import prepare", ""]
    if source:
        files = [_path(source.model_file)] if source.model_file else []
        if source.table:
            files.append(source.name if isinstance(source.table, bytes) else _path(source.table))
        arguments = [*map(repr, files)]
        lines.append(f"# This reads {' and '.join(arguments)}. A file that is named without its")
        lines.append("# folder must lie in the folder where you run this code.")
    else:
        options = tables.with_defaults(options)
        name, arguments = options["data"], ["table"]
        table = f"builtin.columns({name!r}, noise={options.get('noise')})"
        if name == tables.DRAWN:
            table = f"builtin.drawn({options.get('points', tables.FIRST_POINTS)})"
        if experiment.table is None or experiment.table.encoding.built_in:
            arguments = [repr(name), *[f"length={options.get('length')}"] * ("length" in options)]
        else:
            lines[1] = "from synnet.data import builtin, prepare"
            lines.append(f"table = builtin.with_features({table})")
    options = tables.without(options, *DATA, *VIEW, "notation")
    arguments += [f"{name}={value!r}" for name, value in options.items()]
    return [*lines, f"setup = prepare({', '.join(arguments)})"]


def _path(file: str | os.PathLike[str]) -> str:
    return os.path.abspath(file) if os.path.isfile(file) else os.fspath(file)


def _edits(experiment: Experiment) -> list[tuple[int, list[str]]]:
    """Return the code for each position. An edit from Python is found by comparing with a twin."""
    stepper = experiment.stepper
    history = experiment.history(stepper.edits)
    past = [(edit.position, made) for edit, made in history if edit.position <= stepper.position]
    if all(made for _, made in past):
        return [(position, made.code) for position, made in past if made]
    twin, found = Experiment.new(experiment.options, experiment.source), []
    twin.net.notation = experiment.net.notation
    with stepper.excursion():
        for position, group in groupby(past, lambda pair: pair[0]):
            stepper.seek(position)
            twin.stepper.seek(position)
            editor, edits = Editor(twin.net), [made for _, made in group]
            try:
                for made in edits:
                    if made is None:
                        _imitate(editor, experiment.net)
                        break
                    editor.do(made.action)
            except SynnetError:
                raise InvalidValueError(NO_CODE) from None
            found.append((position, editor.code))
    twin.stepper.seek(stepper.position)
    if dumps(twin.net) != dumps(experiment.net):
        raise InvalidValueError(NO_CODE)
    return found


def _imitate(editor: Editor, other: Network) -> None:
    """Give the editor's network the wiring, the settings and the numbers of another."""
    net = editor.net
    for name in [name for name in net.names if name not in other]:
        editor.remove(name)
    for name in [name for name in other.names if name not in net]:
        editor.call("add_neuron", name)
    for ends in [ends for ends in _synapses(net) if ends not in other]:
        editor.remove(ends)
    for ends in [ends for ends in _synapses(other) if ends not in net]:
        editor.call("connect", *ends, None, other[ends].delay)
    fields: list[tuple[Part | None, str]] = [(None, name) for name in LIVE]
    parts: list[Part] = [*other.names, *_synapses(other)]
    fields += [(part, name) for part in parts for name in editable(other, part) if name != "bias"]
    for part, name in fields:
        own, wanted = (plain_value(getattr(n[part] if part else n, name)) for n in (net, other))
        if own != wanted:
            editor.assign(part, name, wanted)
    if net.rng.bit_generator.state != (state := other.rng.bit_generator.state):
        net.rng.bit_generator.state = state
        editor.code.append(f"net.rng.bit_generator.state = {state!r}")


def _synapses(net: Network) -> list[tuple[str, str]]:
    return [(synapse.source.name, synapse.dest.name) for synapse in net.synapses]


def _is_literal(value: Any) -> bool:
    try:
        return bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError):
        return False
