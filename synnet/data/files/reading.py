"""Read a file, some bytes or a DataFrame into named columns and numbered rows."""

import csv
import io
import os
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from synnet.data import builtin
from synnet.data.files import parsing, workbook
from synnet.data.files.formats import from_arff, from_fann
from synnet.data.files.guessing import guess
from synnet.data.files.spelling import decimal_mark, key, tidy
from synnet.data.files.summaries import first_summary
from synnet.data.files.table import Layout, Table
from synnet.data.messages import TableError, rows_named
from synnet.data.sequence_tasks import SEQUENCES, not_a_table, task_named
from synnet.errors import choice
from synnet.support.files import PathLike

MAX_BYTES = 1_000_000_000
READING_OPTIONS = ("decimal", "dates", "header", "sheet", "charset", "gaps")

type Source = PathLike | bytes | pd.DataFrame | Mapping[str, Any] | list[Any] | Table


def read_table(
    source: Source,
    name: str | None = None,
    *,
    decimal: str | None = None,
    dates: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
    charset: str | None = None,
    gaps: str | float | Iterable[str | float] | None = None,
    expected: Iterable[str] = (),
    verbatim: Iterable[str] = (),
) -> Table:
    """Read a built-in name, a path, "-" for standard input, a file's bytes, or a DataFrame.

    `name` is for messages. `decimal` ("." or ","), `dates` ("dmy" or "mdy"), `header`, `sheet` and
    `charset` settle what a file leaves open, and `gaps` replaces the usual NA, ? and the like.
    `expected` column names help to find the header. The `verbatim` columns of a file stay text,
    so that an ID such as 007 keeps its zeros.
    """
    if isinstance(source, Table):
        return source
    if isinstance(source, str | os.PathLike):
        if str(source).lower() in builtin.BUILT_IN and not Path(source).is_file():
            return built_in_table(str(source).lower())
        if task := task_named(source):
            raise not_a_table(task)
        name = name or ("standard input" if source == "-" else str(source))
        source = read_bytes(source)
    if isinstance(source, io.IOBase):  # pandas would take each line for a cell
        raise TableError("give the file's path or its bytes, not an open file")
    if not isinstance(header, bool | None):  # to pandas, 0 means that there is one
        raise TableError(f"header must be True or False, not {header!r:.60}")
    layout = Layout(name or "the table", header=header)
    layout.decimal = decimal and choice("decimal mark", decimal, {".": ".", ",": ","})
    layout.dates = dates and choice("date order", dates, {"dmy": "dmy", "mdy": "mdy"})
    if gaps is not None:
        gaps = str(gaps).split(",") if isinstance(gaps, str | int | float) else gaps
        layout.gaps = frozenset(map(tidy, gaps))
    if isinstance(source, bytes):
        known, texts = set(map(key, expected)), set(map(key, verbatim))
        frame = _from_bytes(source, layout, sheet, charset, known, texts)
    else:
        frame = _from_memory(source, layout)
    if frame.empty:
        raise TableError(f"{layout.name} has no rows of data")
    return Table(frame, layout)


def built_in_table(name: str) -> Table:
    layout = Layout(name, header=True, format="built-in")
    return Table(builtin.table(name).rename(lambda row: row + 1), layout)


def read_bytes(path: PathLike) -> bytes:
    """Return a file's content, or that of standard input for "-"."""
    try:
        if path == "-":
            return sys.stdin.buffer.read(MAX_BYTES + 1)
        with Path(path).open("rb") as file:
            _check_size(os.fstat(file.fileno()).st_size, path)
            return file.read(-1 if Path(path).is_file() else MAX_BYTES + 1)  # a pipe has no size
    except FileNotFoundError:
        known = (
            f"; built-in tables: {', '.join(builtin.BUILT_IN)}; sequences: {', '.join(SEQUENCES)}"
        )
        hint = "" if Path(path).suffix else known
        raise TableError(f"there is no file {path}{hint}") from None
    except OSError as error:
        raise TableError(f"cannot read {path}: {error.strerror}") from error


def _check_size(size: int, name: object) -> None:
    if size > MAX_BYTES:
        raise TableError(f"{name} is too large; the limit is {MAX_BYTES:,} bytes")


def _from_memory(source: Any, layout: Layout) -> pd.DataFrame:
    if isinstance(source, pd.Series | Mapping) and all(
        map(pd.api.types.is_scalar, dict(source).values())
    ):
        source = [dict(source)]  # a single row
    try:
        frame = pd.DataFrame(source)
    except (ValueError, TypeError) as error:
        raise TableError(f"cannot make a table of {source!r:.60}: {error}") from error
    parsing.check_width(frame.shape[1], layout.name)
    layout.format, layout.header = "memory", not isinstance(frame.columns, pd.RangeIndex)
    layout.top = list(map(str, frame.columns))
    texts = frame.head(parsing.SAMPLE_ROWS).select_dtypes(exclude="number").to_numpy().flat
    layout.decimal = layout.decimal or decimal_mark(map(tidy, texts), ".")
    return frame.set_axis(layout.names(), axis=1)


def _from_bytes(
    content: bytes,
    layout: Layout,
    sheet: str | None,
    charset: str | None,
    expected: set[str],
    verbatim: set[str],
) -> pd.DataFrame:
    _check_size(len(content), layout.name)
    if workbook.is_workbook(content):
        text = workbook.from_workbook(content, layout, sheet, expected)
    else:
        text = parsing.decode(content, layout, charset)
        text = from_arff(text, layout) or from_fann(text, layout) or text
    try:
        if not (declared := bool(layout.top)):
            guess(text, layout, expected)
        frame = parsing.parse(text, layout, verbatim)
    except (csv.Error, pd.errors.ParserError) as error:
        raise TableError(
            f"cannot read {layout.name} as a table; is a quote left open? ({error})"
        ) from error
    end = len(frame) if declared else first_summary(frame)
    if end < len(frame):
        layout.notes.append(f"skipped the summary in {rows_named(frame.index[end:])}")
    return frame.iloc[:end]
