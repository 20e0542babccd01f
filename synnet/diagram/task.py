"""A network's rows and what they mean, read once for any number of plots."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synnet.data.scores import Score, score
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice
from synnet.network import Network, network_of
from synnet.network.rows import as_rows, as_targets, encode_samples, model_of
from synnet.network.samples import read_samples


class Axis(NamedTuple):
    """An input. In the user's own units, it is the neuron's output * scale + centre."""

    name: str
    centre: float = 0.0
    scale: float = 1.0


@dataclass(frozen=True)
class Task:
    net: Network
    X: Floats  # as the network takes them: rows, or sequences
    axes: list[Axis]
    target: str
    classes: list[str]  # none, if the target is a number
    truth: NDArray[Any]  # each row's number, or the place of its class
    decode: Callable[[Floats], Floats]  # from outputs to numbers, or to a score for each class
    scored: NDArray[np.bool_] | None = None  # of all the time steps of X, those that have a target

    def answers(self, X: Floats) -> Floats:
        outputs = self.net.predict(X)
        return self.decode(outputs if self.scored is None else np.concatenate(outputs)[self.scored])

    def score(self, answers: Floats) -> Score:
        """Score the answers for these rows."""
        return score(self.target, self.classes, self.truth, answers)


def data_for(thing: Any, X: Any, Y: Any) -> tuple[Any, Any]:
    """Return X and Y as the network takes them. For a model, X may name its table or sequences."""
    model = model_of(thing)
    if model and (sequences := model.sequences(X)):
        return sequences.X, sequences.Y
    return encode_samples(network_of(thing) if network_of(thing).recurrent else thing, X, Y)


def task_of(thing: Any, X: Any, Y: Any = None, target: str | None = None) -> Task:
    """Read a model's table, or X and Y. `target` picks one of several."""
    net, model = network_of(thing), model_of(thing)
    X, Y = data_for(thing, X, Y)
    if net.recurrent:
        samples = read_samples(net, net, X, Y)
        inputs, targets = samples.shaped(samples.X), np.concatenate(samples.shaped(samples.Y))
        scored = ~np.isnan(targets[:, 0])
        outputs = targets[scored]
    else:
        inputs, outputs, scored = as_rows(X, net.plan().inputs), as_targets(net.plan(), Y), None
        if len(inputs) != len(outputs):
            raise InvalidValueError(f"X has {len(inputs)} rows, but Y has {len(outputs)}")
    if model and "table" in net.metadata:
        return replace(encoded_task(net, model.encoding, inputs, outputs, target), scored=scored)
    return replace(_of_arrays(net, inputs, outputs, target), scored=scored)


def encoded_task(
    net: Network, encoding: Any, inputs: Floats, outputs: Floats, target: str | None = None
) -> Task:
    """Return the task of rows that a table's `encoding` has encoded."""
    place = _pick(target, [column.name for column in encoding.targets])
    column = encoding.targets[place]
    classes, truth = getattr(column, "labels", []), encoding.decode(outputs)[place]
    numbers = {
        c.name: Axis(c.name, c.centre, c.scale) for c in encoding.inputs if c.kind == "number"
    }
    return Task(
        net,
        inputs,
        [numbers.get(neuron.name, Axis(neuron.name)) for neuron in net.inputs],
        column.name,
        classes,
        truth.argmax(axis=1) if classes else truth,
        lambda rows: encoding.decode(rows)[place],
    )


def _pick(target: str | None, names: list[str]) -> int:
    return 0 if target is None else choice("target", target, {n: i for i, n in enumerate(names)})


def _of_arrays(net: Network, inputs: Floats, outputs: Floats, target: str | None) -> Task:
    """One-hot rows are classes, and so is a column of 0 and 1, or of -1 and 1."""
    axes, names = [Axis(n.name) for n in net.inputs], [neuron.name for neuron in net.outputs]
    marked = outputs == outputs.max()
    one_hot = len(np.unique(outputs)) == 2 and (marked.sum(axis=1) == 1).all()
    if target is None and len(names) > 1 and one_hot:
        return Task(net, inputs, axes, "class", names, marked.argmax(axis=1), lambda rows: rows)

    place = _pick(target, names)
    column = outputs[:, place]
    low = -1 if column.min() < 0 else 0
    if not np.isin(column, (low, 1)).all():
        return Task(net, inputs, axes, names[place], [], column, lambda rows: rows[:, place])

    def decode(rows: Floats) -> Floats:
        share = (rows[:, place] - low) / (1 - low)
        return np.column_stack([1 - share, share])

    classes = ["−1" if low else "0", "1"]
    return Task(net, inputs, axes, names[place], classes, (column == 1) * 1, decode)
