"""A table of cells, and the one description of how a file holds it."""

import difflib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from synnet.data.files.spelling import key, tidy, unique
from synnet.data.messages import TableError, listed


@dataclass
class Layout:
    """It starts with what the user said. The file's format, or else a guess, fills in the rest."""

    name: str  # of the file, for messages
    decimal: str | None = None  # stays None if the table does not show it
    dates: str | None = None  # "dmy" or "mdy"
    header: bool | None = None  # whether the file names its columns
    gaps: frozenset[str] | None = None  # None means the usual ones
    format: str = "text"  # or "workbook", "memory" or "built-in"
    sheets: list[str] = field(default_factory=list)  # all those of a workbook
    separator: str = ","  # a space stands for any mix of spaces and tabs
    skip: int = 0  # rows above the data
    top: list[str] = field(default_factory=list)  # the header, or else the first row
    kinds: dict[int, str] = field(default_factory=dict)  # by place, where a column declares one
    targets: list[str] = field(default_factory=list)  # if the format says which they are
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed

    def names(self) -> list[str]:
        titles = [tidy(cell) if self.header else "" for cell in self.top]
        return unique(title or f"column {i}" for i, title in enumerate(titles, start=1))


class Table:
    """Cells as they were written. The index holds each row's number in its file."""

    def __init__(self, frame: pd.DataFrame, layout: Layout) -> None:
        self.frame, self.layout = frame, layout
        self.name, self.header, self.notes = layout.name, layout.header, layout.notes
        self.kinds = {name: layout.kinds.get(i) for i, name in enumerate(layout.names())}
        self._by_key = {key(name): name for name in reversed(frame.columns)}

    def find(self, name: str) -> str | None:
        """Return this table's spelling of a column's name."""
        return name if name in self.frame.columns else self._by_key.get(key(tidy(name)))

    def column(self, name: str) -> str:
        """Like `find`, but a name that is not there is an error."""
        if found := self.find(name):
            return found
        names, part = list(self.frame.columns), key(tidy(name))
        close = [own for own in names if part and part in key(own)][:3]
        close = close or difflib.get_close_matches(name, names, n=1)
        meant = " or ".join(map(repr, close))
        hint = f"did you mean {meant}?" if close else f"it has {listed(names, 12)}"
        raise TableError(f"{self.name} has no column {name!r}; {hint}", column=name)

    def columns(self, names: Any) -> list[str]:
        """Return the columns that a user means: a name or a number, a list, or several as a,b."""
        if isinstance(names, str) or not np.iterable(names):
            names = [] if names is None else [names]
        # In a DataFrame with no names, 2 could as well be pandas' label for the third column.
        counted = self.header or self.layout.format != "memory"
        places = self.layout.names() or self.frame.columns
        numbers = {str(i): own for i, own in enumerate(places, 1) if counted and own in self.frame}
        found = []
        for name in map(str, names):
            for part in [name] if self.find(name) else name.split(","):
                found.append(self.find(part) or numbers.get(part.strip()) or self.column(part))
        return list(dict.fromkeys(found))
