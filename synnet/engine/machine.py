"""A machine runs the loops of loop.py. This one runs them on the objects themselves."""

import time
from collections.abc import Callable

import numpy as np

from synnet.engine import loop
from synnet.engine.order import Sample
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import State, is_finite, looking


class Machine:
    """Trains and predicts for one plan. Call `write_back` before you look at the neurons."""

    engine = "objects"
    seconds_spent = 0.0  # training on the objects, by all machines of this process

    def __init__(self, plan: Plan) -> None:
        self.plan = plan

    def train(
        self, epoch: loop.EpochState, start: int, stop: int, good_loss: float = -np.inf
    ) -> tuple[int, list[float]]:
        """Train towards `stop`. Return the sample reached, and the finished epochs' mean losses."""
        rows = len(epoch.order)
        means = np.empty(stop // rows - start // rows)
        reached = self._train_rows(epoch, start, stop, good_loss, means)
        return reached, means[: reached // rows - start // rows].tolist()

    def predict(self, X: Floats, Y: Floats | None = None) -> tuple[Floats, Floats]:
        """Return each row's outputs and, given targets, its loss. No state changes."""
        outputs = np.empty((len(X), len(self.plan.outputs)))
        losses = np.empty(0 if Y is None else len(Y))
        self._predict_rows(X, X[:, :0] if Y is None else Y, outputs, losses)
        return outputs, losses

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that brings this machine back to the present."""
        return State(self.plan).restore

    def checkpoint_size(self) -> int:
        """Return about how many bytes a checkpoint takes."""
        return 100 * len(self.plan.synapses) + 500 * len(self.plan.neurons)

    def is_finite(self) -> bool:
        return is_finite(*self.plan.active)

    def write_back(self) -> None:
        """Bring the neurons and synapses up to date. Here they always are."""

    def _train_rows(
        self, epoch: loop.EpochState, start: int, stop: int, good_loss: float, means: Floats
    ) -> int:
        started, runner = time.perf_counter(), ObjectRunner(self.plan, epoch.X, epoch.Y)
        reached = loop.train_rows(runner, epoch, start, stop, good_loss, means)
        Machine.seconds_spent += time.perf_counter() - started
        return reached

    def _predict_rows(self, X: Floats, Y: Floats, outputs: Floats, losses: Floats) -> None:
        with looking(self.plan):
            loop.predict_rows(ObjectRunner(self.plan, X, Y), len(X), outputs.ravel(), losses)


class ObjectRunner:
    """The `Runner` that walks the order on the neurons themselves, one row at a time."""

    lanes = 1

    def __init__(self, plan: Plan, X: Floats, Y: Floats) -> None:
        self.plan, self.X, self.Y = plan, X, Y
        self.batch_size, self.output_count = plan.batch_size, len(plan.outputs)
        self.batched = plan.settings.batched
        self.sample, self.result = Sample(()), 0.0

    def random(self) -> float:
        return self.plan.rng.random()

    def set_rate(self, epochs_done: int) -> None:
        """The plan's settings follow its clock."""

    def end_epoch(self) -> None:
        self.plan.clock.epochs += 1

    def take_row(self, lane: int, row: int, training: bool) -> None:
        self.sample = self.plan.sample(self.X[row], self.Y[row], dropout=training)

    def run(self, job: str, lanes: int) -> None:
        self.result = self.plan.walk(getattr(self.plan.order, job), self.sample)

    def loss(self, lane: int) -> float:
        return self.result

    def output(self, lane: int, i: int) -> float:
        return self.plan.outputs[i].output

    def has_trouble(self) -> bool:
        return False
