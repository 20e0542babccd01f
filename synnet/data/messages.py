"""Errors and notes about a table. This imports no pandas, so that any front end can load it.

The text of each is for Python. Another front end calls `worded` with its own words for a remedy.
"""

from collections.abc import Callable, Iterable
from typing import Any, Self

from synnet.errors import Advice, InvalidValueError, SynnetError


class Note(str):
    """Something that was skipped or assumed, and how to overrule it."""

    fact: str
    remedy: Advice | None

    def __new__(cls, fact: str, remedy: Advice | None = None) -> Self:
        note = super().__new__(cls, f"{fact}. {remedy}" if remedy else fact)
        note.fact, note.remedy = fact, remedy
        return note


class TableError(InvalidValueError):
    """A table cannot be read or learned. `row` and `column` are set if the fault has a place."""

    remedy: Advice | None

    def __init__(
        self, fact: str, remedy: Advice | None = None, row: Any = None, column: str | None = None
    ) -> None:
        super().__init__(fact, remedy)
        self.row, self.column = row, column


class TargetError(TableError):
    """The column to predict will not do, but another might."""


OTHER_TARGET = Advice("To predict another column", "target")


def worded(message: object, wording: Callable[[Advice], str]) -> str:
    """Return the text of any error or note, with its remedy in a front end's own words."""
    if not (isinstance(message, Note | SynnetError) and message.remedy):
        return str(message)
    if isinstance(message.remedy, Advice):
        return f"{message.fact}. {wording(message.remedy)}"
    return message.fact


def quoted(item: object) -> str:
    """Return an item for a list in words, in quotes if it has a comma of its own."""
    return repr(item) if isinstance(item, str) and "," in item else str(item)


def listed(items: Iterable[Any], most: int = 5, show: Callable[[Any], str] = quoted) -> str:
    """Join the first few items, and count the rest."""
    items = list(items)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(show, items[:most])) + rest


def rows_named(rows: Iterable[Any]) -> str:
    """Return words such as "row 4" or "3 rows (4, 9, 12)"."""
    found = sorted(rows, key=lambda row: (0, row) if isinstance(row, int) else (1, str(row)))
    shown = ", ".join(map(str, found[:5])) + ", ..." * (len(found) > 5)
    return f"row {shown}" if len(found) == 1 else f"{len(found):,} rows ({shown})"
