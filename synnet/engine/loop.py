"""The loops over rows. They run as they stand on the objects, and compiled on packed arrays."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from synnet.engine.plan import Floats, Plan

TOTAL, WORST = 0, 1


class Course(NamedTuple):
    """The rows to learn, and the state of the epoch under way."""

    X: Floats
    Y: Floats
    shuffle: bool
    order: NDArray[np.int64]  # the rows, in this epoch's order
    tally: Floats  # the TOTAL and the WORST of this epoch's losses so far

    @classmethod
    def of(cls, X: Floats, Y: Floats, shuffle: bool) -> Self:
        return cls(X, Y, bool(shuffle), np.arange(len(X), dtype=np.int64), np.zeros(2))

    def copy(self) -> Self:
        return self._replace(order=self.order.copy(), tally=self.tally.copy())


def begin_epoch(plan: Plan, course: Course) -> None:
    """Deal the rows afresh, so that an epoch depends on nothing but the random generator."""
    course.tally[TOTAL] = course.tally[WORST] = 0.0
    order = course.order
    for i in range(len(order)):
        # Fisher-Yates on random() alone: NumPy may change what its own shuffle draws.
        j = int(plan.rng.random() * (i + 1)) if course.shuffle else i
        order[i] = order[j]
        order[j] = i


def count_loss(course: Course, loss: float) -> None:
    course.tally[TOTAL] += loss
    course.tally[WORST] = max(course.tally[WORST], loss)


def train_rows(plan: Plan, course: Course, start: int, stop: int, bar: float, means: Floats) -> int:
    """Train from sample number `start` of a run up to `stop`, and return the number reached.

    Each finished epoch adds its mean loss to `means`. The loop ends early after a loss that is
    not finite, and after an epoch with no loss above `bar`.
    """
    rows = len(course.order)
    place, epochs = start % rows, 0
    plan.wake()
    for sample in range(start, stop):
        if place == 0:
            begin_epoch(plan, course)
        row = course.order[place]
        count_loss(course, plan.train(course.X[row], course.Y[row]))
        place += 1
        if place == rows:
            means[epochs] = course.tally[TOTAL] / rows
            place, epochs = 0, epochs + 1
            if course.tally[WORST] <= bar:
                return sample + 1
        if not math.isfinite(course.tally[TOTAL]):
            return sample + 1
    return stop


def predict_rows(plan: Plan, X: Floats, Y: Floats, outputs: Floats, losses: Floats) -> None:
    """Fill in the outputs for each row, and the losses too if `Y` has rows."""
    plan.wake()
    for row in range(len(X)):
        plan.set_inputs(X[row])
        plan.fire()
        for i, neuron in enumerate(plan.outputs):
            outputs[row, i] = neuron.output
        if len(Y):
            losses[row] = plan.loss(Y[row])
