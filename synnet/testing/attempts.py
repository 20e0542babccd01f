"""Run a student's code on one task, in the layout that suits it best."""

import traceback
import warnings
from types import CodeType
from typing import Any

import numpy as np

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.testing.layouts import Layout
from synnet.testing.own_arrays import BIASES, ShapeError
from synnet.testing.runs import Task
from synnet.testing.student_code import ArrayCode
from synnet.testing.subclasses import Subclass

__tracebackhide__ = True

type Code = ArrayCode | Subclass


class Attempt:
    """The numbers that some code gives. `rows[0]` is the start.

    Unless it is to be `whole`, it ends after a first step that is wrong.
    """

    def __init__(
        self, code: Code, task: Task, layout: Layout, whole: bool, start: Floats | None = None
    ) -> None:
        self.code, self.layout = code, layout
        self.task = task.plain_descent if layout.gradients else task
        self.rows = [self.task.rows[0] if start is None else start]
        self.crash: Exception | None = None
        self.rival: Attempt | None = None  # with the matrices transposed, if their shapes allow it
        try:
            with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
                for row in code.numbers(self.task, layout, self.rows[0]):
                    self.rows.append(row)
                    if not whole and len(self.rows) == 2 and not self.passed:
                        break
        except InvalidValueError:
            raise
        except Exception as error:
            self.crash = error

    @property
    def first_wrong(self) -> int | None:
        """The first batch after which a weight or threshold differs."""
        wrong = self.task.wrong(np.array(self.rows), self.task.rows[: len(self.rows)])
        return next(map(int, np.flatnonzero(wrong[1:].any(axis=1))), None)

    @property
    def passed(self) -> bool:
        return self.crash is None and self.first_wrong is None

    @property
    def given(self) -> str:
        return self.code.describe(self.task, self.layout)

    @property
    def own_frames(self) -> list[tuple[CodeType, int]]:
        """The lines that led to the crash, in the file where the student's code was entered."""
        frames = traceback.walk_tb(self.crash.__traceback__ if self.crash else None)
        outside = [
            (frame.f_code, line)
            for frame, line in frames
            if not frame.f_globals.get("__name__", "").startswith("synnet.")
        ]
        return [each for each in outside if each[0].co_filename == outside[0][0].co_filename]


def attempt(code: Code, task: Task, fixed: dict[str, Any]) -> Attempt:
    """Run the code. Its first step settles each field of `Layout` that is not `fixed`."""
    tried = []
    for layout in code.layouts(task, fixed):
        tried.append(result := Attempt(code, task, layout, whole=False))
        if len(result.rows) > 1 and result.first_wrong != 0:
            return result
    if BIASES.search(code.word):  # it is told of its biases as biases
        tried = [each for each in tried if each.layout.biases] or tried
    if not (ran := [each for each in tried if not each.crash]):
        return max(tried, key=_progress)
    best = max(ran, key=_likeness)
    result = Attempt(code, task, best.layout, whole=True)
    turned = best.layout._replace(transposed=not best.layout.transposed)
    if any(each.layout == turned and not np.array_equal(each.rows, best.rows) for each in ran):
        result.rival = Attempt(code, task, turned, whole=True)
    return result


def _progress(crashed: Attempt) -> tuple[bool, list[int]]:
    """The layout in which the code got furthest is likely the one that it was written for."""
    return isinstance(crashed.crash, ShapeError), [line for _, line in crashed.own_frames]


def _likeness(tried: Attempt) -> tuple[bool, float]:
    """Rank a wrong first step: by whether it was read as the right kind, then by its direction."""
    task, (start, after) = tried.task, tried.rows
    likeness = 0.0
    with np.errstate(all="ignore"):
        for places in task.arrays:
            mine, right = ((row - start)[places] for row in (after, task.rows[1]))
            cosine = np.vdot(mine, right) / np.linalg.norm(mine) / np.linalg.norm(right)
            likeness += round(float(np.nan_to_num(cosine**2)), 9)
    if not tried.layout.gradients:
        return False, likeness
    # New weights lie near the old ones, and gradients lie near 0.
    weights = np.concatenate(task.arrays[::2], axis=None)
    returned = (start - after)[weights] / task.batches[0].rate
    are_gradients = bool(np.linalg.norm(returned) < np.linalg.norm(returned - start[weights]))
    return are_gradients, likeness if are_gradients else -1.0
