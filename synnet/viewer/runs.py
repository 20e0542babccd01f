"""The run on show, and those that new starts have replaced, for Undo and Redo."""

from synnet.errors import InvalidValueError
from synnet.stepping.breakpoints import as_condition
from synnet.viewer.experiment import Experiment
from synnet.viewer.frame import Run

MOST_TRAINED, MOST_UNTOUCHED = 12, 40  # that are kept; the oldest goes first


class Runs:
    def __init__(self, experiment: Experiment) -> None:
        self.current = Run(experiment)
        self.earlier: list[Run] = []
        self.later: list[Run] = []  # what Undo has left

    def begin(self, experiment: Experiment) -> None:
        """Show a new run, with the old one's breakpoints and, on the same data, its curve."""
        old, new = self.current, Run(experiment)
        new.stepper.breakpoints[:] = [
            point
            for point in old.stepper.breakpoints
            if (part := getattr(as_condition(point), "part", None)) is None
            or part in experiment.net
        ]
        if _question(old) == _question(new):
            losses = old.stepper.losses
            new.curve.earlier = losses if len(losses) else old.curve.earlier
        old.inspector.select(None)
        self.earlier += [run for run in reversed(self.later) if run.experiment.is_touched]
        if old.experiment.is_touched or old.experiment.options != experiment.options:
            self.earlier.append(old)
        self.current, self.later = new, []
        self._forget()

    def undo(self) -> None:
        self._swap(self.earlier, self.later, "there is nothing to undo")

    def redo(self) -> None:
        self._swap(self.later, self.earlier, "there is nothing to redo")

    def _swap(self, take: list[Run], give: list[Run], refusal: str) -> None:
        if not take:
            raise InvalidValueError(refusal)
        self.current.inspector.select(None)
        give.append(self.current)
        self.current = take.pop()

    def _forget(self) -> None:
        others = [run for run in self.earlier if not run.experiment.attached]
        trained = [run for run in others if run.experiment.is_touched]
        untouched = [run for run in others if run not in trained]
        for run in trained[:-MOST_TRAINED] + untouched[:-MOST_UNTOUCHED]:
            self.earlier.remove(run)


def _question(run: Run) -> object:
    """Return what two runs must share for their losses to be compared."""
    experiment = run.experiment
    table = experiment.start and experiment.start.table
    return table and table.name, [n.name for n in experiment.net.outputs], experiment.net.loss
