"""A machine runs the loops of loop.py. This one runs them on the objects themselves."""

import time
from collections.abc import Callable

import numpy as np

from synnet.engine import loop
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import State, is_finite, looking


class Machine:
    """Trains and predicts for one plan. Call `write_back` before you look at the neurons."""

    engine = "objects"
    seconds_spent = 0.0  # training on the objects, by all machines of this process

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def train(
        self, course: loop.Course, start: int, stop: int, bar: float = -np.inf
    ) -> tuple[int, list[float]]:
        """Run `loop.train_rows`; return the sample reached and the finished epochs' mean losses."""
        rows = len(course.order)
        means = np.empty(stop // rows - start // rows)
        reached = self._train_rows(course, start, stop, bar, means)
        return reached, means[: reached // rows - start // rows].tolist()

    def predict(self, X: Floats, Y: Floats | None = None) -> tuple[Floats, Floats]:
        """Return each row's outputs and, given targets, its loss. No state changes."""
        outputs = np.empty((len(X), len(self.plan.outputs)))
        Y = outputs[:0] if Y is None else Y
        losses = np.empty(len(Y))
        self._predict_rows(X, Y, outputs, losses)
        return outputs, losses

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that brings this machine back to the present."""
        return State(self.plan).restore

    def is_finite(self) -> bool:
        return all(map(is_finite, self.plan.active))

    def write_back(self) -> None:
        """Bring the neurons and synapses up to date. Here they always are."""

    def _train_rows(
        self, course: loop.Course, start: int, stop: int, bar: float, means: Floats
    ) -> int:
        started = time.perf_counter()
        reached = loop.train_rows(self.plan, course, start, stop, bar, means)
        Machine.seconds_spent += time.perf_counter() - started
        return reached

    def _predict_rows(self, X: Floats, Y: Floats, outputs: Floats, losses: Floats) -> None:
        with looking(self.plan):
            loop.predict_rows(self.plan, X, Y, outputs, losses)
