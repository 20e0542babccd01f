"""A whole run: the training loop in short stretches, with the checks that go between them."""

import math
import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from synnet.engine.choose import choose_machine
from synnet.engine.divergence import explain_divergence, train_finitely
from synnet.engine.history import History
from synnet.engine.loop import WORST, Course
from synnet.engine.machine import Machine
from synnet.engine.plan import Floats, Plan
from synnet.engine.progress import Progress, deferred_interrupt

STRETCH_SECONDS = 0.05  # short enough for Ctrl-C and the progress bar


@dataclass
class Run:
    """One call of `Network.fit`."""

    plan: Plan
    course: Course
    epochs: int
    until: float | None
    validation: tuple[Floats, Floats] | None
    patience: int | None

    def __post_init__(self) -> None:
        self.history = History()
        self.rows = len(self.course.order)
        self.samples = 0
        self.stopped = False
        self.back_to_start: Callable[[], None] | None = None
        self.back_to_best: Callable[[], None] | None = None

    def fit(self, engine: str, progress: bool | None) -> History:
        total = self.epochs * self.rows
        with closing(Progress(self.epochs, progress)) as bar:
            while not self.stopped:
                ahead = total - self.samples
                if self.until is not None or self.patience:
                    # It may end at any epoch. Guess that it lasts as long again, then ask anew.
                    ahead = min(ahead, max(self.samples, self.rows))
                machine = choose_machine(self.plan, ahead, engine)
                last = self.samples + ahead if machine.engine == "objects" else total
                self._train(machine, last, bar)
        return self.history

    @property
    def bar(self) -> float:
        """An epoch with no loss above this one ends a stretch, to be looked at."""
        if self.validation or (self.until is not None and self.plan.droppable):
            return math.inf  # dropout's losses say nothing about `until`, so look every time
        return -math.inf if self.until is None else self.until

    def _train(self, machine: Machine, last: int, progress: Progress) -> None:
        """Train up to sample `last`. However that ends, the objects hold a whole network."""
        self.history.engine = machine.engine
        self.back_to_start = self.back_to_start or _bookmark(machine)
        stretch, finish = 1, None
        with deferred_interrupt() as interrupted:
            try:
                while self.samples < last and not self.stopped and not interrupted():
                    started, start = time.perf_counter(), self.samples
                    stop = min(start + stretch, last)
                    if not self._advance(machine, stop):
                        finish = self.back_to_best or self.back_to_start
                        raise explain_divergence(machine, self.course, start, stop)
                    pace = (self.samples - start) / (time.perf_counter() - started + 1e-9)
                    stretch = max(1, int(pace * STRETCH_SECONDS))
                    progress.show(self.history.loss)
                if self.stopped or interrupted() or last == self.epochs * self.rows:
                    self.stopped, finish = True, self.back_to_best
            finally:
                (finish or machine.write_back)()

    def _advance(self, machine: Machine, stop: int) -> bool:
        trained = train_finitely(machine, self.course, self.samples, stop, self.bar)
        if trained:
            self.samples, means = trained
            self.history.loss += means
            if self.samples % self.rows == 0 and self.course.tally[WORST] <= self.bar:
                self._review(machine)
        return bool(trained)

    def _review(self, machine: Machine) -> None:
        """Judge the weights that an epoch has left, as `predict` sees them."""
        history = self.history
        if self.until is not None:
            _, losses = machine.predict(self.course.X, self.course.Y)
            self.stopped = history.converged = bool(losses.max() <= self.until)
        if self.validation:
            _, losses = machine.predict(*self.validation)
            history.validation_loss.append(loss := float(losses.mean()))
            epoch, best = len(history.loss) - 1, history.best_epoch
            if best is None or loss < history.validation_loss[best]:
                history.best_epoch, self.back_to_best = epoch, _bookmark(machine)
            elif self.patience is not None and epoch - best >= self.patience:
                self.stopped = True


def _bookmark(machine: Machine) -> Callable[[], None]:
    """Return a function that puts the objects back to the machine's present state."""
    restore = machine.checkpoint()

    def go_back() -> None:
        restore()
        machine.write_back()

    return go_back
