"""Read a file, some bytes or a DataFrame into named columns and numbered rows."""

import csv
import difflib
import io
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from synnet.data import builtin, layout
from synnet.data.spelling import GAPS, decimal_mark, key, tidy
from synnet.data.workbook import is_workbook, sheet_as_csv
from synnet.errors import InvalidValueError, choice
from synnet.files import PathLike

MAX_BYTES = 1_000_000_000
MAX_COLUMNS = 10_000
TOTALS = {"total", "totals", "grand total", "sum", "average", "mean"}


@dataclass
class Table:
    """Cells as they were written. The index holds each row's number in its file."""

    frame: pd.DataFrame
    name: str
    notes: list[str] = field(default_factory=list)  # what was skipped or assumed
    header: bool = True  # whether the columns' names are the user's own
    decimal: str | None = None  # None if the table does not show it
    dates: str | None = None  # "dmy" or "mdy", if the user said
    built_in: bool = False

    def find(self, name: str) -> str | None:
        """Return this table's spelling of a column's name."""
        if name in self.frame.columns:
            return name
        return next((own for own in self.frame.columns if key(own) == key(tidy(name))), None)

    def column(self, name: str) -> str:
        """Like `find`, but a name that is not there is an error."""
        if found := self.find(name):
            return found
        names = list(self.frame.columns)
        close = difflib.get_close_matches(str(name), names, n=1)
        hint = f"did you mean {close[0]!r}?" if close else f"it has {listed(names, 12)}"
        raise InvalidValueError(f"{self.name} has no column {name!r}; {hint}")


Source: TypeAlias = PathLike | bytes | pd.DataFrame | Mapping[str, Any] | list[Any] | Table


def read_table(
    source: Source,
    name: str | None = None,
    *,
    decimal: str | None = None,
    dates: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    expected: Iterable[str] = (),
) -> Table:
    """Read a built-in name, a path, "-" for standard input, a file's bytes, or a DataFrame.

    `name` is for messages. `decimal` ("." or ","), `dates` ("dmy" or "mdy") and `header` settle
    what a file leaves open. `expected` column names help to find the header.
    """
    if isinstance(source, Table):
        return source
    decimal = decimal and choice("decimal mark", decimal, {".": ".", ",": ","})
    dates = dates and choice("date order", dates, {"dmy": "dmy", "mdy": "mdy"})
    if (
        isinstance(source, str)
        and source.lower() in builtin.BUILT_IN
        and not Path(source).is_file()
    ):
        return built_in_table(source.lower())
    if isinstance(source, str | os.PathLike):
        name = name or ("standard input" if source == "-" else str(source))
        source = read_bytes(source)
    name = name or "the table"
    if isinstance(source, bytes):
        table = _from_bytes(source, name, decimal, header, sheet, {key(n) for n in expected})
    else:
        table = _from_memory(source, name, decimal)
    if table.frame.empty:
        raise InvalidValueError(f"{name} has no rows of data")
    return replace(table, dates=dates)


def built_in_table(name: str) -> Table:
    return Table(builtin.table(name).rename(lambda row: row + 1), name, built_in=True)


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, or that of standard input for "-"."""
    try:
        if path == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(path).open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, path)
            return (
                file.read()
                if file.seekable() and Path(path).is_file()
                else file.read(MAX_BYTES + 1)
            )
    except FileNotFoundError:
        hint = "" if Path(path).suffix else f"; built-in tables: {', '.join(builtin.BUILT_IN)}"
        raise InvalidValueError(f"there is no file {path}{hint}") from None
    except OSError as error:
        raise InvalidValueError(f"cannot read {path}: {error.strerror}") from error


def listed(items: Iterable[object], most: int = 5) -> str:
    """Join the first few items, and count the rest."""
    items = list(items)
    rest = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + rest


def unique(names: Iterable[str]) -> list[str]:
    """Number the repeats: a, a (2), a (3)."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)


def _check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise InvalidValueError(f"{name} is too large; the limit is {MAX_BYTES:,} bytes")


def _names(cells: Collection[object], name: str) -> list[str]:
    if len(cells) > MAX_COLUMNS:
        raise InvalidValueError(f"{name} has {len(cells):,} columns; the limit is {MAX_COLUMNS:,}")
    return unique(tidy(cell) or f"column {i}" for i, cell in enumerate(cells, start=1))


def _from_memory(source: Any, name: str, decimal: str | None) -> Table:
    if isinstance(source, pd.Series | Mapping) and all(
        map(pd.api.types.is_scalar, dict(source).values())
    ):
        source = [dict(source)]  # a single row
    try:
        frame = pd.DataFrame(source)
    except (ValueError, TypeError) as error:
        raise InvalidValueError(f"cannot make a table of {source!r:.60}: {error}") from error
    header = not isinstance(frame.columns, pd.RangeIndex)
    frame = frame.set_axis(_names(frame.columns if header else [""] * frame.shape[1], name), axis=1)
    texts = map(
        tidy, frame.head(layout.SAMPLE_ROWS).select_dtypes(exclude="number").to_numpy().flat
    )
    return Table(frame, name, header=header, decimal=decimal or decimal_mark(texts, "."))


def _from_bytes(
    content: bytes,
    name: str,
    decimal: str | None,
    header: bool | None,
    sheet: str | None,
    expected: Collection[str],
) -> Table:
    _check_size(len(content), name)
    if is_workbook(content):
        text, notes = sheet_as_csv(content, name, sheet)
        separator, decimal = ",", decimal or "."
    else:
        text, notes = _decode(content, name), []
        separator = layout.find_separator(text, expected)
    try:
        rows = layout.sample(text, separator)
        if not any(map(any, rows)):
            raise InvalidValueError(f"{name} is empty")
        start, found = layout.find_start(rows, expected)
        header = found if header is None else header
        first = start + header
        decimal = decimal or decimal_mark(chain(*rows[first:]), None if separator == ";" else ".")
        names = _names(rows[start] if header else [""] * len(rows[start]), name)
        frame = _parse(text, separator, first, names, decimal, name)
    except (csv.Error, pd.errors.ParserError) as error:
        raise InvalidValueError(
            f"cannot read {name} as a table; is a quote left open? ({error})"
        ) from error
    if titles := [i + 1 for i in range(start) if any(rows[i])]:
        notes.append(f"skipped row {listed(titles)}, above the table")
    if not header:
        notes.append("there is no header, so the columns are numbered")
    unnamed = [own for own, cell in zip(names, rows[start], strict=True) if not cell]
    frame = frame.drop(columns=[own for own in unnamed if frame[own].isna().all()])
    if _ends_in_totals(frame):
        notes.append(f"skipped row {frame.index[-1]}, which holds totals")
        frame = frame.iloc[:-1]
    return Table(frame, name, notes, header, decimal)


def _decode(content: bytes, name: str) -> str:
    from charset_normalizer import from_bytes

    text = from_bytes(content).best()
    if text is None:
        raise InvalidValueError(f"{name} is not a table: give CSV, TSV or xlsx")
    return re.sub("\r\n?", "\n", str(text).replace("\0", ""))


def _parse(
    text: str, separator: str, first: int, names: list[str], decimal: str | None, name: str
) -> pd.DataFrame:
    """Parse from row `first` on. Columns of plain numbers come out as numbers, the rest as text."""
    with warnings.catch_warnings(action="ignore"):  # of mixed types, which cells.py sorts out
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            skiprows=first,
            header=None,
            names=range(len(names) + 1),  # one more, to catch rows that are too long
            index_col=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            na_values=[*GAPS, *map(str.upper, GAPS), "NaN"],
            decimal=decimal or ".",
            dtype=None if decimal else str,
        )
    frame.index += first + 1
    if frame.pop(len(names)).notna().any() or frame.iloc[:, -1].isna().any():
        blank = []  # pandas pads short rows, and cannot tell an empty row from a row of gaps
        for number, row in enumerate(islice(layout.split(text, separator), first, None), first + 1):
            if not "".join(row).strip():
                blank.append(number)
            elif len(row) < len(names) or "".join(row[len(names) :]).strip():
                raise InvalidValueError(
                    f"row {number} of {name} has {len(row)} cells, but the table has "
                    f"{len(names)} columns: {separator.join(row)!r:.80}"
                )
        frame = frame.drop(index=blank, errors="ignore")
    return frame.set_axis(names, axis=1)


def _ends_in_totals(frame: pd.DataFrame) -> bool:
    """Spot a last row that opens with a word such as Total, which no other row has there."""
    if len(frame) < 3 or (last := frame.iloc[-1].dropna()).empty:
        return False
    word = last.iloc[0]
    return key(tidy(word)).rstrip(":") in TOTALS and (frame[last.index[0]] == word).sum() == 1
