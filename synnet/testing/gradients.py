"""Hold the moves that training makes against the loss's slope, measured by finite differences."""

import math
from collections.abc import Sequence
from textwrap import fill
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.order import Sample
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import State
from synnet.errors import InvalidValueError, number
from synnet.network import Network, network_of
from synnet.network.samples import read_batch
from synnet.rule.components import is_built_in
from synnet.rule.gates import Softmax
from synnet.rule.neuron import Neuron
from synnet.rule.settings import Settings
from synnet.stepping.explain.typesetting import figure
from synnet.testing.loss_surface import (
    NUDGE,
    ROUNDING,
    LossSurface,
    NothingCheckedError,
    away_from_kinks,
    fire,
    gate_slopes,
)
from synnet.testing.sample_numbers import WIDTH, SampleNumbers, side_by_side
from synnet.testing.subclasses import check_spelling

__tracebackhide__ = True


class GradientCheck(NamedTuple):
    """What a check that passed has shown."""

    confirmed: int  # the parameters whose gradient was large enough to measure, and was right
    parameters: int  # all the weights and thresholds, frozen ones included; a shared one once


def check_gradients(
    net: Network, x: ArrayLike, target: ArrayLike, *, tolerance: float = 1e-5
) -> GradientCheck:
    """Fail unless training on this sample moves each parameter by −rate × its gradient.

    For a recurrent network, the sample is one sequence. With a `batch_size`, it may be the rows of
    a batch. The check uses plain descent, with no optimizer, penalty, clipping or schedule. A
    network with dropout is checked awake, and again with one fixed choice of dropped neurons.
    Afterwards the network is as it was.

    >>> check_gradients(Network([2, 4, 1], seed=0), [0.3, -0.8], [1])
    GradientCheck(confirmed=17, parameters=17)
    """
    tolerance, (plan, X, Y) = number("tolerance", tolerance, 0), _batch(net, x, target)
    for neuron_type in {type(neuron) for neuron in plan.active}:
        check_spelling(neuron_type)
    own = plan.chosen_settings
    if not own.rate:
        raise InvalidValueError("the rate is 0, so training makes no moves to check")
    plan.settings = Settings(
        own.rate, 0, loss=own.loss, batch_size=own.batch_size, shared=own.shared
    )
    checks = []
    with plan.clock.lock, np.errstate(all="ignore"):
        before = State(plan)
        for dropout in [False, True] if plan.has_dropout else [False]:
            try:
                if not dropout:
                    for neuron in plan.active:
                        neuron._dropout = 0.0  # type: ignore[attr-defined]
                samples = [plan.sample(*row) for row in zip(X, Y, strict=True)]
                checks.append(_compare(plan, samples, tolerance, network_of(net).notation))
            finally:
                before.restore()
    if not max(checks).confirmed:
        raise NothingCheckedError(
            "Nothing was checked: every gradient is 0, frozen or too small to measure. Use a "
            "target that the network misses, and weights that leave it neither saturated nor dead."
        )
    return max(checks)


def _batch(thing: Any, x: Any, target: Any) -> tuple[Plan, Floats, Floats]:
    """Return a plan, and the rows of the one batch that it is to train on."""
    net = network_of(thing)
    X, Y, steps, _ = read_batch(thing, net, x, target)
    if net.batch_size != 1 and len(X) == 1:  # one row would not show that gradients add up
        X, Y = X[[0, 0]], Y[[0, 0]]
    return net.plan(steps), X, Y


def _compare(
    plan: Plan, samples: Sequence[Sample], tolerance: float, notation: str
) -> GradientCheck:
    reader, rate = SampleNumbers(plan), plan.settings.rate
    places = np.flatnonzero(reader.is_parameter).tolist()
    parts = [reader.numbers[place][0] for place in places]
    neurons = [part for part in parts if isinstance(part, Neuron)]
    samples = away_from_kinks(plan, samples)
    measured = np.mean([LossSurface(plan, sample).slopes(neurons) for sample in samples], axis=0)
    numbers: dict[object, int] = {}  # a shared number has the sum of its users' slopes
    which = [numbers.setdefault((part.fellows or [part])[0], len(numbers)) for part in parts]
    slope, spread, noise = (np.bincount(which, row)[which] for row in measured)
    frozen = [p.threshold_frozen if isinstance(p, Neuron) else p.frozen for p in parts]
    slope[frozen] = spread[frozen] = 0.0

    before, old = State(plan), reader.read()[places]
    moves = reader.train(samples)[places] - old
    expected = -rate * slope
    slack = rate * (spread + noise) + tolerance * abs(expected) + ROUNDING * abs(old)
    wrong = np.flatnonzero(~(abs(moves - expected) <= slack) | ~np.isfinite(moves))
    if not len(wrong):
        confirmed = {which[i] for i in np.flatnonzero(abs(expected) > 10 * slack)}
        return GradientCheck(len(confirmed), len(numbers))

    part = parts[first := wrong[0]]
    neuron, entry = getattr(part, "dest", part), reader.entry(places[first], notation)
    values = {
        "its move": entry.sign * moves[first],
        "frozen" if frozen[first] else "−rate × gradient": entry.sign * expected[first],
    }
    before.restore()
    fire(plan, samples[-1])
    count = (
        f"Of {len(numbers):,} moves, {len({which[i] for i in wrong}):,} wrong; this is the first."
    )
    raise AssertionError(
        f"The {entry} does not follow the gradient{' under dropout' * plan.has_dropout}:\n"
        f"{side_by_side(values)}\n" + fill(f"{count} {_cause(plan, neuron, samples[-1])}", WIDTH)
    )


def _cause(plan: Plan, neuron: Neuron, sample: Sample) -> str:
    gate, a, loss = neuron.gate, neuron.activation, plan.settings.loss
    measured, stated = sum(gate_slopes(gate, a, NUDGE)) / 2, gate.derivative(a, gate.calculate(a))
    if not isinstance(gate, Softmax) and not _is_close(stated, measured):
        return (
            f"At activation {figure(a, 6)}, the derivative of gate {gate.name} gives "
            f"{figure(stated, 6)}, but its curve has slope {figure(measured, 6)}."
        )
    if neuron in plan.outputs and not is_built_in(loss) and not isinstance(gate, Softmax):
        target, y = sample.targets[plan.outputs.index(neuron)], neuron.output
        fall = (loss.calculate(target, y - NUDGE) - loss.calculate(target, y + NUDGE)) / NUDGE / 2
        measured, stated = fall * neuron.slope(), loss.error(target, y, neuron.slope())
        if math.isfinite(measured) and not _is_close(stated, measured):
            return (
                f"At output {figure(y, 6)}, the error of loss {loss.name} is {figure(stated, 6)}, "
                f"but that loss falls by {figure(measured, 6)} for each unit of activation."
            )
    if is_built_in(neuron):
        return ""
    return f"first_divergence({type(neuron).__name__}) may name the mistake."


def _is_close(stated: float, measured: float) -> bool:
    return math.isclose(stated, measured, rel_tol=1e-6, abs_tol=1e-9)
