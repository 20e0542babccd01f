"""The tables of an exercise, filled in from the events of its run."""

from __future__ import annotations

from typing import TYPE_CHECKING

from synnet.exercises.blocks import DIGITS, Table
from synnet.stepping.events import Event
from synnet.stepping.explain.typesetting import rounded

if TYPE_CHECKING:
    from synnet.exercises.exercise import Exercise


def _cells(*values: float) -> list[str]:
    """Write numbers as a hand calculation has them: 0.3 − 0.1 − 0.2 is 0."""
    texts = (f"{rounded(round(value, 13), DIGITS) + 0.0:g}" for value in values)
    return [text.replace("e-0", "e-").replace("-", "−") for text in texts]


def _turn(exercise: Exercise) -> int:
    """Return the factor from a threshold to what the sheet speaks of."""
    return -1 if exercise.net.notation == "bias" else 1


def _trained(exercise: Exercise) -> list[Event]:
    return [event for event in exercise.events if event.phase == "backward"]


def data(exercise: Exercise) -> Table:
    net = exercise.net
    head = [*(n.name for n in net.inputs), *(f"target of {n.name}" for n in net.outputs)]
    rows = [_cells(*x, *y) for x, y in zip(exercise.X, exercise.Y, strict=True)]
    return _by_row(exercise, Table(head, rows, len(head)), [*range(len(rows))])


def neurons(exercise: Exercise) -> Table:
    fields = ["activation", "output"] + ["error"] * (exercise.kind != "forward")
    order = [neuron.name for neuron in exercise.net.neurons]
    events = sorted(_trained(exercise), key=lambda event: (event.row, order.index(event.neuron)))
    rows = [[e.neuron, *_cells(*(getattr(e.after, f) for f in fields))] for e in events]
    return _by_row(exercise, Table(["neuron", *fields], rows, 1), [e.row for e in events])


def _by_row(exercise: Exercise, table: Table, rows: list[int]) -> Table:
    """Put the number of the row first, if there are several."""
    if len(exercise.X) == 1:
        return table
    numbered = [[str(row + 1), *cells] for row, cells in zip(rows, table.rows, strict=True)]
    return Table(["row", *table.head], numbered, table.given + 1)


def losses(exercise: Exercise) -> str:
    values = [event.loss for event in _trained(exercise) if event.loss is not None]
    *each, mean = _cells(*values, sum(values) / len(values))
    return (
        f"The losses are {', '.join(each)}, and their mean is {mean}."
        if each[1:]
        else f"The loss is {mean}."
    )


def weights(exercise: Exercise) -> Table:
    """Return each weight and threshold before and after; for one move, with its gradient."""
    turn, rows = _turn(exercise), []
    for neuron in exercise.net.neurons[len(exercise.net.inputs) :]:
        last = [event for event in exercise.events if event.neuron == neuron.name][-1].after
        parts = zip(neuron.synapses_in, last.gradients, last.weights, strict=True)
        found = {f"w({s.source.name}→{neuron.name})": [s.weight, *rest] for s, *rest in parts}
        own = neuron.threshold, last.gradient, last.threshold
        found[f"{exercise.net.notation}({neuron.name})"] = [turn * value for value in own]
        for name, (before, gradient, after) in found.items():
            middle = [] if exercise.kind == "perceptron" else [gradient]
            rows.append([name, *_cells(before, *middle, after - before, after)])
    middle_head = {"perceptron": [], "batch": ["mean gradient"]}.get(exercise.kind, ["gradient"])
    return Table(["number", "before", *middle_head, "change", "after"], rows, 2)


def perceptron(exercise: Exercise) -> Table:
    """Return a row for each sample, with the weights that it leaves."""
    net, rows = exercise.net, []
    sources = [synapse.source.name for synapse in net.outputs[0].synapses_in]
    for event in _trained(exercise):
        after = event.after
        given = event.epoch + 1, *event.inputs, exercise.Y.item(event.row)
        results = after.activation, after.output, after.error
        left = *after.weights, _turn(exercise) * after.threshold
        rows.append(_cells(*given, *results, *left))
    head = ["epoch", *sources, "target", "activation", "output", "error"]
    return Table([*head, *(f"w({name})" for name in sources), net.notation], rows, len(sources) + 2)


def misses(exercise: Exercise) -> str:
    """Say how many rows the perceptron got wrong in each epoch."""
    wrong = [event.epoch for event in _trained(exercise) if event.after.error]
    counts = (f"{wrong.count(epoch)} in epoch {epoch + 1}" for epoch in range(exercise.epochs))
    return f"Wrong answers: {', '.join(counts)}."
