"""Name a mistake by evidence: make it on purpose, and see whether the same numbers come out."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from synnet.engine.plan import Floats
from synnet.rule.neuron import Neuron
from synnet.testing import changes
from synnet.testing.mistakes import GRADIENTS, Mistake, other_mistakes, usual_mistakes
from synnet.testing.relations import factor_between
from synnet.testing.runs import Task
from synnet.testing.terms import ChangedRun

# Limits on the search, in synapses trained on one row each. A million take a few seconds.
MOST_FOR_ONE, MOST_FOR_TWO = 1_500_000, 200_000
MOST_SCALED = 20  # mistakes, to try with a constant factor
USE_THE_RATE = "Use the network's rate, which your code gets as rate, lr or learning_rate."


class Candidate(NamedTuple):
    mistake: Mistake
    where: str | int = ""  # "hidden", "output", the index of a hidden layer, or "" for everywhere

    def neurons(self, run: ChangedRun) -> list[Neuron]:
        return [
            neuron
            for neuron in run.plan.active
            if neuron.role in self.mistake.roles
            and (
                self.where in ("", neuron.role)
                or (neuron.role == "hidden" and self.where == run.position[neuron][0] - 1)
            )
        ]

    def __str__(self) -> str:
        if isinstance(self.where, int):
            where = f", in hidden layer {self.where + 1} only"
        else:
            where = self.where and f", in the {self.where} neurons only"
        kind = self.mistake.kind
        kind = kind if "biases" in kind else kind.replace("thresholds", "{thresholds}")
        return f"{kind}{where}. {self.mistake.words}"


type Group = tuple[Candidate, ...]


class Outcome(NamedTuple):
    """How near some mistakes come to the student's numbers. Nearer ones sort first."""

    batches_left: int  # from the first one that differs
    arrays_wrong: int  # in that batch
    distance: float
    factor: float = 0.0  # one by which an array's move is off, if all the moves are multiples


class Search:
    """Looks for what reproduces `rows`, and does no harm on the tasks that the code `passed`."""

    def __init__(self, task: Task, rows: Floats, passed: Sequence[Task]) -> None:
        self.task, self.rows, self.run = task, rows, ChangedRun(task)
        self.passed = [*map(ChangedRun, passed)]
        self.is_complete = True  # whether every single mistake was tried
        self.candidates = [*self._placed(*usual_mistakes(task), *other_mistakes(task))]
        self.unchanged = self._try(()) or Outcome(len(rows), 0, math.inf)
        self.near: dict[Outcome, Candidate] = {}  # one for each set of numbers

    def one(self) -> Group:
        """Return the one mistake that gives the student's numbers."""
        scaled = self._with_factor((), self.unchanged)  # for which there may be a better name
        for candidate in self.candidates:
            if scaled and candidate.where != scaled[0].where:
                continue
            if self._work() > MOST_FOR_ONE:
                self.is_complete = False
                break
            if self._fits((candidate,), outcome := self._try((candidate,))):
                return (candidate,)
            if outcome and outcome != self.unchanged:
                self.near.setdefault(outcome, candidate)
        return scaled

    def two(self) -> Group:
        """Return two mistakes that do. The first is one of those that came nearest alone."""
        ranked, limit = sorted(self.near.items()), self._work() + MOST_FOR_TWO
        for outcome, first in [each for each in ranked if each[0].factor][:MOST_SCALED]:
            if found := self._with_factor((first,), outcome):
                return found
        for outcome, first in ranked:
            # A mistake that explains a whole batch may hide one that only acts on later batches.
            explains = outcome.batches_left < self.unchanged.batches_left
            for second in self.candidates if explains else self.near.values():
                if self._work() > limit:
                    return ()
                if first is not second and self._fits(pair := (first, second), self._try(pair)):
                    return tuple(sorted(pair, key=self.candidates.index))
        return ()

    def _work(self) -> int:
        return self.run.rows_trained * (len(self.run.plan.synapses) + 4 * len(self.run.plan.active))

    def _placed(self, *mistakes: Mistake) -> Iterator[Candidate]:
        hidden_layers = len(self.task.sizes) - 2
        for mistake in mistakes:
            yield Candidate(mistake)
            if hidden_layers and len(mistake.roles) > 1:
                yield from (Candidate(mistake, role) for role in mistake.roles)
            if hidden_layers > 1 and "hidden" in mistake.roles:
                yield from (Candidate(mistake, layer) for layer in range(hidden_layers))

    def _fits(self, group: Group, outcome: Outcome | None) -> bool:
        if outcome is None or outcome.batches_left:
            return False
        return all(_is_harmless(group, run) for run in self.passed)

    def _try(self, group: Group) -> Outcome | None:
        """Make some mistakes, until a number differs. Return None if they cannot be made."""
        rows, task = self.rows, self.task
        try:
            for i, ours in zip(range(1, len(rows)), _numbers(self.run, group), strict=False):
                if (wrong := task.wrong(rows[i], ours)).any():
                    break
            else:
                return Outcome(0, 0, 0.0)
        except (ArithmeticError, LookupError, ValueError):  # such as a gate outside its domain
            return None
        theirs, ours = rows[i] - rows[i - 1], ours - rows[i - 1]
        distance = float(abs(theirs - ours)[self.run.reader.is_parameter].sum())
        places, tolerance = task.arrays, task.tolerance
        ratios = (factor_between(theirs[each], ours[each], tolerance) for each in places[::-1])
        factors = tuple(takewhile(lambda ratio: ratio is not None, ratios)) if i == 1 else ()
        others = [f for f in factors if f and len(factors) == len(places) and abs(f - 1) > 1e-6]
        count = sum(bool(wrong[each].any()) for each in places)
        outcome = Outcome(len(rows) - i, count, float(f"{distance:.9g}"), next(iter(others), 0.0))
        return outcome if math.isfinite(distance) else None

    def _with_factor(self, group: Group, outcome: Outcome) -> Group:
        """Add a constant factor on some of the gradients, if that gives the student's numbers."""
        if outcome.factor:
            advice = USE_THE_RATE if outcome.factor > 0 else ""
            slip = changes.times(outcome.factor)
            for scaling in self._placed(*(term(slip, advice=advice) for term in GRADIENTS)):
                if (tried := self._try((*group, scaling))) and not tried.batches_left:
                    return (*group, scaling)
        return ()


def _is_harmless(group: Group, run: ChangedRun) -> bool:
    try:
        return not run.task.wrong(np.array([*_numbers(run, group)]), run.task.rows[1:]).any()
    except LookupError:  # it cannot be made on layers of those sizes
        return True


def _numbers(run: ChangedRun, group: Group) -> Iterator[Floats]:
    return run.numbers_with(
        (neurons, term, change)
        for candidate in group
        for neurons in [candidate.neurons(run)]
        for term, change in candidate.mistake.changes
    )
