"""Draw round numbers for exercises, and keep the draws that are worth working through."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice, whole
from synnet.exercises.exercise import KINDS, Exercise, check_size
from synnet.network import Network
from synnet.rule.gates import Softmax
from synnet.stepping.events import Event

WEIGHTS = [tenths / 10 for tenths in range(-9, 10) if tenths]
INPUTS = -2, -1.5, -1, -0.5, 0.5, 1.5, 2  # a 1 would hide the mistake of leaving an input out
MOST_EXERCISES, MOST_TRIES = 500, 300  # the latter for each
NEAR_A_KINK = 0.01  # an activation so close to 0 that rounding could change a gate's case


def make_exercises(
    kind: str = "backward",
    count: int = 1,
    *,
    seed: int = 0,
    sizes: Sequence[int] | None = None,
    rows: int | None = None,
    epochs: int | None = None,
    **options: Any,
) -> list[Exercise]:
    """Return `count` exercises, all different. A greater count begins with the same ones.

    `kind` is "perceptron", "forward", "backward" or "batch". `options` are those of `Network`.

    >>> make_exercises("batch", 2, sizes=[2, 3, 2], output_gate="softmax")
    [Exercise(1: batch, 2-3-2), Exercise(2: batch, 2-3-2)]
    """
    choice("kind of exercise", kind, KINDS)
    if whole("count", count, 1) > MOST_EXERCISES:
        raise InvalidValueError(f"count can be {MOST_EXERCISES} at most, not {count}")
    net = _network(kind, sizes, options)
    usual = {"perceptron": min(4, 2 ** len(net.inputs)), "batch": 2}.get(kind, 1)
    rows = usual if rows is None else whole("rows", rows, 1)
    check_size([*map(len, net.columns)], rows)
    rng = np.random.Generator(np.random.PCG64(whole("seed", seed)))
    found: dict[object, Exercise] = {}
    while len(found) < count:
        for _ in range(MOST_TRIES):
            X, Y = (_truth_table if kind == "perceptron" else _rows)(net, rows, rng)
            key = X.tobytes(), Y.tobytes(), *_draw_weights(net, rng)
            exercise = Exercise(kind, net, X, Y, epochs=epochs, number=len(found) + 1)
            if key not in found and _is_worthwhile(exercise):
                found[key] = exercise
                break
        else:
            raise InvalidValueError(
                f"found only {len(found)} different exercises in which every layer learns; "
                "change the sizes, the gates or the rate"
            )
    return [*found.values()]


def _network(kind: str, sizes: Sequence[int] | None, options: dict[str, Any]) -> Network:
    for name, reason in ("init", "the start values are drawn"), ("batch_size", "give rows"):
        if name in options:
            raise InvalidValueError(f"an exercise takes no {name}: {reason}")
    perceptron = kind == "perceptron"
    if sizes is None:
        sizes = (
            [2, 1] if perceptron else [2, 2, 2 if options.get("output_gate") == "softmax" else 1]
        )
    if not isinstance(sizes, list | tuple) or len(sizes) < 2:
        raise InvalidValueError(f"sizes must list the layers, as [2, 2, 1] does, not {sizes!r}")
    sizes = [whole("a layer's size", size, 1) for size in sizes]
    check_size(sizes)
    usual: dict[str, Any] = {"gate": "step" if perceptron else "sigmoid", "momentum": 0}
    usual |= {"inputs": _names("x", sizes[0]), "outputs": _names("y", sizes[-1])}
    if options.get("optimizer", "momentum") == "momentum":
        usual["rate"] = 0.2 if perceptron else 0.5
    net = Network(sizes, seed=0, **usual | options)
    if net.recurrent:
        raise InvalidValueError("an exercise cannot be recurrent")
    hidden = [neuron.name for neuron in net.neurons if neuron.role == "hidden"]
    net.rename(dict(zip(hidden, _names("h", len(hidden)), strict=True)))
    return net


def _names(letter: str, count: int) -> list[str]:
    return [letter] if count == 1 else [f"{letter}{i + 1}" for i in range(count)]


def _draw_weights(net: Network, rng: np.random.Generator) -> list[float]:
    """As far as there are enough, the numbers differ, so that taking the wrong one shows."""
    synapses, neurons = net.synapses, net.neurons[len(net.inputs) :]
    count = len(synapses) + len(neurons)
    values: list[float] = rng.choice(WEIGHTS, count, replace=count > len(WEIGHTS)).tolist()
    for synapse, value in zip(synapses, values, strict=False):
        synapse.weight = value
    for neuron, value in zip(neurons, values[len(synapses) :], strict=True):
        setattr(neuron, net.notation, value)
    return values


def _rows(net: Network, rows: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    width, count, gate = len(net.inputs), len(net.outputs), net.outputs[0].gate
    X = rng.choice(INPUTS, (rows, width), replace=rows * width > len(INPUTS))
    if isinstance(gate, Softmax):
        return X, np.eye(count)[np.resize(rng.permutation(count), rows)]
    targets = np.clip([-1.0, 1.0], *gate.bounds)
    return X, rng.permutation(np.resize(rng.permutation(targets), count * rows)).reshape(
        rows, count
    )


def _truth_table(net: Network, rows: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Return rows of a truth table that a straight line can divide."""
    levels = np.clip([-1.0, 1.0], *net.outputs[0].gate.bounds)
    table = np.array([*product(levels, repeat=len(net.inputs))])
    if not 2 <= rows <= len(table):
        raise InvalidValueError(f"this truth table can have from 2 to {len(table)} rows")
    X = table[np.sort(rng.choice(len(table), rows, replace=False))]
    heights = X @ rng.normal(size=X.shape[1])
    high = heights >= np.sort(heights)[rng.integers(1, rows)]
    return X, np.repeat(levels[high.astype(int)][:, None], len(net.outputs), axis=1)


def _is_worthwhile(exercise: Exercise) -> bool:
    """Every layer must get an error, with no neuron saturated or at a kink of its gate."""
    stepper = exercise.stepper()
    events: list[Event] = []
    while stepper.epoch < exercise.epochs:
        events.append(event := next(stepper))
        if event.diverged or event.saturated or abs(event.after.activation) < NEAR_A_KINK:
            return False
    wrong = [event.neuron for event in events if event.phase == "backward" and event.after.error]
    if exercise.kind == "perceptron":
        return len(wrong) >= min(3, len(exercise.X) * exercise.epochs // 2)
    return all(any(n.name in wrong for n in layer) for layer in exercise.net.columns[1:])
