"""Choose the columns to predict, and whether each holds classes or numbers."""

import re
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from synnet.data.columns import MAX_LABELS
from synnet.data.files.cells import FEW, Cells
from synnet.data.files.table import Table
from synnet.data.messages import OTHER_TARGET, Note, TableError, TargetError, listed
from synnet.data.survey import TINY
from synnet.errors import choice

TASKS = {"classification": "category", "regression": "number"}
_CLASSES = re.compile(r"(?i)(.*[ _.-])?(class|label)")
_TARGET = re.compile(rf"{_CLASSES.pattern}|y|target|outcome|result|survived|species|diagnosis")


def find_targets(table: Table, target: Any) -> list[str]:
    """Return the columns to predict. The default is the last, or the one before a list of names."""
    rows, (*others, last) = len(table.frame), table.frame.columns
    one_per_row = pd.api.types.is_list_like(target) and np.shape(target)[:1] == (rows,)
    if one_per_row and not all(table.find(str(name)) for name in target):
        raise TableError(
            "target is the name of a column, not its values; put X and y in one table, "
            'as in Model.train(pandas.DataFrame(X).assign(y=y), "y")'
        )
    if names := table.columns(target) or table.layout.targets:
        return names
    cells = Cells(table, last)
    if 0 < (filled := cells.count()) < rows / 2:
        fact = f"the last column of {table.name}, {last!r}, is filled in only {filled:,} of "
        raise TargetError(f"{fact}{rows:,} rows", OTHER_TARGET, column=last)
    may_be_names = len(others) > 1 and not cells.declared and not _TARGET.fullmatch(last)
    if may_be_names and cells.kind() == "category" and _mostly_different(cells.labels().dropna()):
        return others[-1:]
    return [last]


def doubts(table: Table, target: str, inputs: dict[str, Any]) -> list[Note]:
    """Return a note on a target that nobody named, if it is a guess among several."""
    if _TARGET.fullmatch(target) or table.layout.targets or table.layout.format == "built-in":
        return []
    rivals = [name for name in inputs if _TARGET.fullmatch(name)]
    if len(table.frame) >= TINY:
        rivals += [name for name, cells in inputs.items() if _few_classes(cells[~pd.isna(cells)])]
    if not rivals and target == table.frame.columns[-1]:
        return []
    others = f"; it could be {listed(dict.fromkeys(rivals), 4)}" if rivals else ""
    return [Note(f"the target is a guess{others}", OTHER_TARGET)]


def read_target(cells: Cells, task: str | None) -> Any:
    def refuse(problem: str) -> NoReturn:
        raise TargetError(f"the target {cells.name!r} {problem}", OTHER_TARGET, column=cells.name)

    kind = cells.kind() if task is None else choice("task", task, TASKS)
    if kind == "date":
        refuse("holds dates, which cannot be predicted")
    values = cells.read(kind)
    known = values[~pd.isna(values)]
    different = len(pd.unique(known))
    if different < 2:
        held = "the same value in every row" if different else "no values"
        refuse(f"has {held}, so there is nothing to learn")
    if isinstance(known, np.ndarray):
        coded = _CLASSES.fullmatch(cells.name) and not (known % 1).any()
        if task or cells.declared or cells.unit or not (coded or _few_classes(known)):
            return values
        values = cells.labels()
    elif not (task or cells.declared) and _mostly_different(known):
        refuse(f"has {different:,} different labels in {len(known):,} rows, too many to be classes")
    if different > MAX_LABELS:
        refuse(f"has {different:,} different labels; the limit is {MAX_LABELS:,} classes")
    return values


def _few_classes(known: Any) -> bool:
    """Say whether labels or whole numbers take two values, or a few that recur."""
    different = pd.unique(known)
    few = len(different) == 2 or len(different) <= min(FEW, len(known) / 4)
    return few and not (isinstance(different, np.ndarray) and (different % 1).any())


def _mostly_different(labels: Any) -> bool:
    return len(pd.unique(labels)) > max(FEW, len(labels) / 2)
