"""Measure the slopes of one sample's loss by finite differences."""

import math
import sys
from collections.abc import Sequence
from itertools import takewhile
from operator import attrgetter

import numpy as np

from synnet.engine.order import Sample, Stage
from synnet.engine.plan import Floats, Plan
from synnet.rule.gates import Gate, Sigmoid
from synnet.rule.losses import ClassCrossEntropy, CrossEntropy
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.rule.synapse import Synapse

NUDGE = 1e-5
STEP_ASIDE = 100 * NUDGE
ROUNDING = 8 * sys.float_info.epsilon
MOST_NUDGED = 2000  # weights, in a network whose neurons fire in a way of their own


class NothingCheckedError(AssertionError):
    """No gradient could be measured, so the check neither passes nor finds a fault."""


def fire(plan: Plan, sample: Sample) -> None:
    """Go through the forward pass of training, with the sample's own rolls for dropout."""
    plan.walk(takewhile(lambda stage: stage.phase != "backward", plan.order.train), sample)


def away_from_kinks(plan: Plan, samples: Sequence[Sample]) -> list[Sample]:
    """A kink has no one slope, so stand beside it. This moves thresholds, and may move inputs."""
    if any(isinstance(neuron, MaxPoolNeuron) for neuron in plan.active):  # which meets ties
        shifts = np.random.default_rng(0).uniform(0, STEP_ASIDE, len(samples[0].inputs))
        samples = [each._replace(inputs=(each.inputs + shifts).tolist()) for each in samples]
    for _ in range(10):  # a step aside can put a later neuron on its kink
        kinked: set[Neuron] = set()
        for sample in samples:
            fire(plan, sample)
            kinked.update(
                n for each in filter(_is_on_kink, plan.active) for n in each.fellows or [each]
            )
        for neuron in kinked:
            neuron._threshold += STEP_ASIDE
        if not kinked:
            break
    return [*samples]


def _is_on_kink(neuron: Neuron) -> bool:
    left, right = gate_slopes(neuron.gate, neuron.activation, 10 * NUDGE)
    return not neuron.dropped and abs(left - right) > 1e-3 * abs(left + right) + 1e-9


def gate_slopes(gate: Gate, a: float, width: float) -> tuple[float, float]:
    below, here, above = (gate.calculate(a + shift) for shift in (-width, 0.0, width))
    return (here - below) / width, (above - here) / width


class LossSurface:
    """The loss on one sample, around the present weights."""

    def __init__(self, plan: Plan, sample: Sample) -> None:
        fire(plan, sample)
        self.plan, self.sample = plan, sample
        pairs = zip(plan.outputs, sample.targets, strict=True)
        self.targets = {neuron: target for neuron, target in pairs if not math.isnan(target)}
        self.loss = self.loss_now()
        if not math.isfinite(self.loss):
            raise NothingCheckedError(f"Nothing was checked: the loss is {self.loss}.")

    def loss_now(self, jitter: float = 0.0) -> float:
        """Return the loss. `jitter` pushes each output away from its target, as rounding may."""
        total, loss = 0.0, self.plan.settings.loss
        # Cross-entropy comes from the activations, since a saturated output has lost its digits.
        if type(loss) is ClassCrossEntropy:
            for stage in filter(attrgetter("together"), self.plan.order.predict):
                logarithm = np.logaddexp.reduce([neuron.activation for neuron in stage.neurons])
                for neuron in stage.neurons:
                    total += self.targets.get(neuron, 0) * (logarithm - neuron.activation)
            return total
        for neuron, target in self.targets.items():
            a, y = neuron.activation, neuron.output
            if type(loss) is CrossEntropy and type(neuron.gate) is Sigmoid and _is_usual(neuron):
                total += target * np.logaddexp(0, -a) + (1 - target) * np.logaddexp(0, a)
            elif jitter:
                shift = jitter * max(1, abs(y))
                total += max(loss.calculate(target, y + shift), loss.calculate(target, y - shift))
            else:
                total += loss.calculate(target, y)
        return total

    def slopes(self, neurons: Sequence[Neuron]) -> Floats:
        """Return the slopes, how far off they may be at a kink, and how far by rounding.

        The numbers are those of each neuron in turn: its weights, then its threshold.
        """
        parts = [self._slopes_of(neuron) for neuron in neurons]
        left, right, gain = np.concatenate(parts).T
        errors = np.array([abs(part[-1, :2]).max() for part in parts])
        noise = abs(self.loss_now(ROUNDING) - self.loss) + ROUNDING * (1 + abs(self.loss))
        noise += ROUNDING * np.nansum(errors * [*map(_size_of_sum, neurons)])
        spread = abs(right - left) / 2  # the true slope lies between the left and the right one
        middle = np.where(np.isinf(spread), 0.0, (left + right) / 2)
        return np.array([middle, spread, abs(gain) * noise / NUDGE])

    def _slopes_of(self, neuron: Neuron) -> Floats:
        """Return a row for each weight, then the threshold: left slope, right slope, noise gain."""
        synapses, stages = neuron.synapses_in, self._stages_from(neuron)
        offset = self._measure(stages, neuron, "_threshold")
        if _is_usual(neuron):  # nudging a weight is nudging the threshold by −input times as much
            return np.outer([*(-s.source.output for s in synapses), 1.0], offset)
        rows = np.tile([-np.inf, np.inf, 0.0], (len(synapses) + 1, 1))  # any move will do
        most = max(4, MOST_NUDGED // len(self.plan.active))
        for i in np.random.default_rng(0).permutation(len(synapses))[:most]:
            if not synapses[i].frozen:
                rows[i] = self._measure(stages, synapses[i], "_weight")
        rows[-1] = offset
        return rows

    def _measure(self, stages: list[Stage], holder: Neuron | Synapse, field: str) -> list[float]:
        value, losses = getattr(holder, field), []
        for nudge in -NUDGE, NUDGE, 0.0:  # the last one puts the outputs back
            setattr(holder, field, value + nudge)
            self.plan.walk(stages, self.sample)
            losses.append(self.loss_now())
        return [(self.loss - losses[0]) / NUDGE, (losses[1] - self.loss) / NUDGE, 1.0]

    def _stages_from(self, neuron: Neuron) -> list[Stage]:
        """Return the forward pass, for just the neurons that a nudge of this one reaches."""
        reached, stages = {neuron}, []
        for stage in self.plan.order.predict:
            if stage.together:
                stages.append(stage)
            elif stage.phase:
                stages.append(stage._replace(neurons=(firing := [])))
                for each in filter(reached.__contains__, stage.neurons):
                    firing.append(each)
                    reached.update(synapse.dest for synapse in each.synapses_out)
        return stages


def _size_of_sum(neuron: Neuron) -> float:
    """Return the size of the numbers in a neuron's activation, which sets its rounding."""
    terms = [abs(s._weight) * (1 + abs(s.source.output)) for s in neuron.synapses_in]
    return sum(terms, abs(neuron.threshold))


def _is_usual(neuron: Neuron) -> bool:
    return getattr(neuron.calculate_output, "__func__", None) is Neuron.calculate_output
