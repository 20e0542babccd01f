"""The formulas that a sheet states. They are read from the rule, as it runs on a tiny network."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from synnet.exercises.blocks import Formulas
from synnet.network import Network
from synnet.rule.gates import Gate, Softmax
from synnet.stepping import Stepper
from synnet.stepping.explain import Line
from synnet.stepping.explain.solution import ALL_TERMS
from synnet.stepping.explain.typesetting import joined


def of_firing(net: Network, slopes: bool) -> Formulas:
    """Return the activation, each case of each gate and, if asked, of its slope."""
    gates = {n.gate.name: n.gate for n in net.neurons[len(net.inputs) :]}
    lines: list[Line] = []
    for gate in gates.values():
        if not isinstance(gate, Softmax):
            for activation in 1, 0, -1:
                lines += _gate_lines(net, gate, activation)
    lines = lines or _gate_lines(net, "linear", 1)[:2]
    names = ["activation", "output", "slope"][: 2 + slopes]
    return _stated(line for name in names for line in lines if line.name.text == name)


def of_loss(net: Network) -> Formulas:
    """Return the loss of the only output or, if there are several, the share of one called j."""
    gate = net.outputs[0].gate
    targets = {net.outputs[0].name if len(net.outputs) == 1 else "j": np.clip(0.5, *gate.bounds)}
    if isinstance(gate, Softmax):
        targets = {"j": 1, "k": 0}
    probe = Network(
        [1, len(targets)], gate=gate, outputs=[*targets], loss=net.settings.loss, seed=0
    )
    return _stated(_lines(Stepper(probe, [0.3], [[*targets.values()]]), 2 * len(targets))[-1:])


def of_moving(net: Network) -> Formulas:
    """Return how the weight from i to j, and j's threshold, move: on a later step, to show all."""
    probe = _probe(net, [1, 1], "linear")
    probe.settings = replace(net.settings, batch_size=1, loss=probe.settings.loss)
    stepper = Stepper(probe, [0.3], [5])
    stepper.step_sample()
    lines = _lines(stepper, 2)
    names = [line.name.text for line in lines]
    return _stated(lines[names.index("error") + 1 : -1])


def start_of_moving(net: Network) -> str:
    """Give the optimizer's constants, and the start of each number that it remembers."""
    optimizer = net.settings.optimizer
    known = {name: getattr(optimizer, name) for name in dir(optimizer) if name != "default_rate"}
    constants = {name: value for name, value in known.items() if isinstance(value, float)}
    text = "Nothing has moved before."
    for opening, numbers in ("Take", constants), ("Start with", optimizer.memory):
        if numbers:
            listed = (f"{name.replace('_', ' ')} = {value:g}" for name, value in numbers.items())
            text += f" {opening} {', '.join(listed)}."
    return text


def _probe(net: Network, sizes: list[int], gate: Gate | str) -> Network:
    return Network(
        sizes, gate=gate, output_gate="linear", init=(0.5, 0.5), inputs=["i"], outputs=["j"],
        notation=net.notation, neuron_type=type(net.outputs[0]), seed=0,
    )  # fmt: skip


def _gate_lines(net: Network, gate: Gate | str, activation: float) -> list[Line]:
    probe = _probe(net, [1, 1, 1], gate)
    probe["h1_0"].threshold = 2 - activation
    stepper = Stepper(probe, [4], [5])
    firing = _lines(stepper, 1)
    stepper.step(2)
    return firing + _lines(stepper, 1)


def _lines(stepper: Stepper, steps: int) -> list[Line]:
    """Take some steps, and return the working of the last."""
    stepper.step(steps)
    return [*stepper.explain(terms=ALL_TERMS).lines]


def _stated(lines: Iterable[Line]) -> Formulas:
    """Return each different line once, without its numbers."""
    bare = (
        Line(each.name, (), joined(" ", each.sides()[0]), 0.0, note=each.note) for each in lines
    )
    return Formulas(tuple(dict.fromkeys(bare)))
