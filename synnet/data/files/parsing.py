"""Turn bytes into text, and text whose layout is known into columns."""

import csv
import io
import re
import warnings
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, tee
from typing import Any

import pandas as pd
from bs4 import UnicodeDammit
from pandas.api.types import infer_dtype

from synnet.data.files.spelling import DASHES, GAPS, is_gap, is_value, key, tidy
from synnet.data.files.table import Layout
from synnet.data.messages import Note, TableError
from synnet.errors import Advice

# A table has too little text to guess at other code pages: each detector that did so misread
# Western tables. docs/your-data.md has the figures.
CHARSETS = ["utf-8", "cp1252", "latin-1"]
OTHER_CHARSET = Advice("If it is in another encoding", "charset")
SAMPLE_ROWS = 100
SPARE_CELLS = 20  # empty ones, at the end of a row
MAX_COLUMNS = 10_000
MAX_CELLS = 200_000_000

Rows = list[list[str]]


def decode(content: bytes, layout: Layout, charset: str | None) -> str:
    """Return the text, with plain line ends, and note a code page that was assumed."""
    if charset:
        try:
            text = content.decode(charset)
        except (UnicodeError, LookupError) as error:
            fact = f"cannot read {layout.name} as text: {error}"
            raise TableError(fact, OTHER_CHARSET) from error
    else:
        decoded = UnicodeDammit(content, user_encodings=CHARSETS)
        text = decoded.unicode_markup or ""
        if (used := decoded.original_encoding) in CHARSETS[1:]:
            layout.notes.append(Note(f"read the text as {used}", OTHER_CHARSET))
    if "\0" in text:  # pandas would stop there
        text = text.replace("\0", "")
        layout.notes.append(Note("left out NUL characters, as UTF-16 text has", OTHER_CHARSET))
    return text.replace("\r\n", "\n").replace("\r", "\n").removeprefix("\ufeff")


def sample(text: str, separator: str) -> Rows:
    """Return the first rows, tidied."""
    head = text[:500_000]
    found = islice(_split(_lines(head, separator), separator), SAMPLE_ROWS + 1)
    rows = [[tidy(cell) for cell in row] for row in found]
    return rows[:-1] if len(head) < len(text) and len(rows) > 1 else rows


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise TableError(f"{name} has too many columns; the limit is {MAX_COLUMNS:,}")


def parse(text: str, layout: Layout, verbatim: Collection[str]) -> pd.DataFrame:
    """Return columns of plain numbers as numbers, and the rest and the `verbatim` ones as text."""
    names = layout.names()
    check_width(len(names), layout.name)
    content, numbers, widest = _checked_rows(text, layout)
    if len(numbers) * widest > MAX_CELLS:
        raise TableError(
            f"{layout.name} has {len(numbers):,} rows of {widest:,}; "
            f"the limit is {MAX_CELLS:,} cells"
        )
    below = sample(content[:600_000].decode(errors="ignore"), layout.separator)
    gaps: Any = {i: _gaps({r[i] for r in below if i < len(r)}, layout) for i in range(len(names))}
    texts = [i for i, name in enumerate(names) if layout.header and key(name) in verbatim]
    texts += [i for i, kind in layout.kinds.items() if kind == "category"]

    def read(as_text: list[int]) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):  # of mixed types: see below
            return pd.read_csv(
                io.BytesIO(content),
                sep=layout.separator,
                header=None,
                names=range(widest),
                dtype=dict.fromkeys(as_text + texts, str),
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=gaps | {i: [""] for i in texts},
                decimal=layout.decimal or ".",
                float_precision="round_trip",
            ).iloc[:, : len(names)]

    frame = read([])
    # pandas reads in blocks, so a column can be numbers in one and text in the next.
    # And while the decimal mark is in doubt, so is a number such as 1.234.
    doubts = ("mixed", "floating") if layout.decimal is None and "." in text else "mixed"
    if again := [i for i in range(len(names)) if infer_dtype(frame[i]).startswith(doubts)]:
        frame = read(again)
    frame = frame.set_axis(numbers).set_axis(names, axis=1)
    unnamed = [name for name, cell in zip(names, layout.top, strict=True) if not cell]
    return frame.drop(columns=[name for name in unnamed if frame[name].isna().all()])


def _lines(text: str, separator: str) -> Iterator[str]:
    lines = map(re.Match.group, re.finditer(r".*\n|.+", text))  # no second copy of a big text
    return (" ".join(line.split()) + "\n" for line in lines) if separator == " " else lines


def _split(lines: Iterable[str], separator: str) -> Any:
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _gaps(sample: set[str], layout: Layout) -> list[str]:
    """Return the gaps that pandas may take out of a column of numbers. `Cells` finds the rest."""
    cells = [cell for cell in sample - DASHES if not is_gap(cell)]
    if layout.gaps is not None or not cells or not all(map(is_value, cells)):
        return ["", *(layout.gaps or ())]
    return [*GAPS, *map(str.upper, GAPS), "NaN", *(DASHES if len(cells) > 20 else ())]


def _checked_rows(text: str, layout: Layout) -> tuple[bytes, list[int], int]:
    """Return the rows that hold anything, their numbers and their width, or refuse a ragged one.

    pandas would pad a short row, and cannot tell an empty row from a row of gaps.
    """
    width, separator = len(layout.top), layout.separator
    least = max((i for i, cell in enumerate(layout.top, start=1) if cell), default=0)
    content, numbers, widest, used = io.BytesIO(), [], width, 0
    ahead, behind = tee(_lines(text, separator))
    for number, row in enumerate(reader := _split(ahead, separator), start=1):
        written = "".join(islice(behind, reader.line_num - used))  # a row can span lines
        used, cells = reader.line_num, len(row)
        if number <= layout.skip or not any(map(str.strip, row)):
            continue
        if not least <= cells <= width + SPARE_CELLS or any(map(str.strip, row[width:])):
            raise TableError(
                f"row {number} of {layout.name} has {cells} cell{'s' * (cells > 1)}, but the "
                f"table has {width} columns: {separator.join(row)!r:.80}",
                row=number,
            )
        content.write(written.encode(errors="replace"))
        numbers.append(number)
        widest = max(widest, cells)
    return content.getvalue(), numbers, widest
