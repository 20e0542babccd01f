"""Every number of a training sample in one row, so that two runs can be compared."""

from collections.abc import Mapping, Sequence
from itertools import cycle, starmap
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from synnet.engine.order import Sample, split_into_steps
from synnet.engine.plan import Floats, Plan
from synnet.errors import whole
from synnet.rule.neuron import Neuron
from synnet.stepping.events import Part, label
from synnet.stepping.explain.typesetting import figure

SAMPLES = 8  # momentum first acts on the second, and some of its mistakes on the third
TOLERANCE = 1e-10  # far above float64 rounding, and far below the subtlest mistake
WIDTH = 88  # of a report, which pytest indents


class Entry(NamedTuple):
    field: str  # "activation", "output", "error", "weight", "threshold" or "bias"
    part: Part

    @property
    def sign(self) -> int:
        """What turns the network's own number into this one."""
        return -1 if self.field == "bias" else 1

    def __str__(self) -> str:
        return f"{self.field} of {label(self.part)}"


class Batch(NamedTuple):
    """The rows of one update. With a batch size of 1, that is one row."""

    X: Floats
    Y: Floats
    epoch: int
    rate: float


class SampleNumbers:
    """Reads the numbers of a network in the order in which a sample works them out."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.numbers: list[tuple[Any, str]] = []  # a neuron or a synapse, and one of its fields
        for step in split_into_steps(plan.order.train)[1]:
            neuron = step.neuron
            if step.stage.phase == "forward":
                self.numbers += [(neuron, "activation"), (neuron, "output")]
            else:
                weights = [(synapse, "weight") for synapse in neuron.synapses_in]
                self.numbers += [(neuron, "error"), *weights, (neuron, "threshold")]
        self.is_parameter = np.array([each in ("weight", "threshold") for _, each in self.numbers])

    def entry(self, place: int, notation: str = "threshold") -> Entry:
        """Name what a place in a row holds."""
        (part, field), origin = self.numbers[place], self.plan.origin
        if isinstance(part, Neuron):
            return Entry(notation if field == "threshold" else field, origin(part)[0].name)
        return Entry(field, (origin(part.source)[0].name, origin(part.dest)[0].name))

    def read(self) -> Floats:
        return np.fromiter(starmap(getattr, self.numbers), float)

    def train(self, samples: Sequence[Sample]) -> Floats:
        """Train on one batch, and return the numbers that it leaves."""
        for i, sample in enumerate(samples):
            self.plan.walk(self.plan.stages(i == 0, i == len(samples) - 1), sample)
        return self.read()

    def train_on(self, batch: Batch) -> Floats:
        self.plan.clock.epochs = batch.epoch
        return self.train([*map(self.plan.sample, batch.X, batch.Y)])


def batches_of(plan: Plan, count: int, X: Floats, Y: Floats) -> list[Batch]:
    """Return that many batches in order, epoch after epoch."""
    size, count = plan.batch_size, whole("samples", count, 1)
    starts = range(0, len(X), size)
    rates = plan.rates(count).tolist() or [plan.settings.rate] * count
    batches = []
    for i, start in zip(range(count), cycle(starts)):
        rows, epochs = slice(start, start + size), i // len(starts)
        batches.append(Batch(X[rows], Y[rows], plan.clock.epochs + epochs, rates[epochs]))
    return batches


def differs(actual: Floats, expected: Floats, tolerance: float) -> NDArray[np.bool_]:
    """Compare absolutely up to a size of 1, and relatively above it. NaN differs from all."""
    return ~(abs(actual - expected) <= tolerance * np.maximum(1, abs(expected)))


def side_by_side(values: Mapping[str, float], was: float | None = None) -> str:
    """List two numbers with enough digits to tell them apart, and how far each is from `was`."""
    digits = next(
        (d + 1 for d in range(5, 16) if len({f"{v:.{d}g}" for v in values.values()}) > 1), 17
    )
    shown = {name: figure(value, digits).text for name, value in values.items()}
    left, right = max(map(len, shown)), max(map(len, shown.values()))
    return "\n".join(
        f"  {name:>{left}}: {text:<{right}}".rstrip()
        if was is None
        else f"  {name:>{left}}: {text:<{right}}  (a move of {figure(values[name] - was, 6)})"
        for name, text in shown.items()
    )
