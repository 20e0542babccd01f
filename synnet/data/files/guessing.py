"""Guess the layout of a text file from its first rows: separator, header and decimal mark."""

import csv
import re
from collections import Counter
from collections.abc import Collection
from itertools import chain

from synnet.data.files.parsing import SAMPLE_ROWS, Rows, check_width, sample
from synnet.data.files.spelling import decimal_mark, is_gap, is_value, key, tidy
from synnet.data.files.table import Layout
from synnet.data.messages import Note, TableError, rows_named
from synnet.errors import Advice

SEPARATORS = "\t;|,"  # the comma is last, since it also turns up in numbers and in text
_CONTROL = re.compile("[\x01-\x08\x0e-\x19]")  # as in a picture or a program
_YEAR = re.compile(r"(19|20)\d\d")


def guess(text: str, layout: Layout, expected: Collection[str]) -> None:
    """Fill in `layout`. The keys of the `expected` columns help to find the header."""
    if layout.format == "text":
        if len(_CONTROL.findall(text[:1000])) > 5:
            raise TableError(f"{layout.name} is not a table; give CSV, TSV, xlsx, ARFF or FANN")
        layout.separator = _separator(text, expected)
    rows = sample(text, layout.separator)
    if not any(map(any, rows)):
        top = f" in its first {SAMPLE_ROWS} rows" if text.strip() else ""
        raise TableError(f"{layout.name} is empty{top}")
    check_width(max(map(len, rows)), layout.name)
    if _has_row_names(rows, quoted=text.startswith('"')):
        rows[0].insert(0, "row names")
    start, header = _start(rows, expected)
    header = layout.header = header if layout.header is None else layout.header
    layout.skip, layout.top = start + header, rows[start]
    usual = None if layout.separator == ";" else "."
    layout.decimal = layout.decimal or decimal_mark(chain(*rows[layout.skip :]), usual)
    if above := [i + 1 for i in range(start) if any(rows[i])]:
        layout.notes.append(f"skipped {rows_named(above)}, above the table")
    if not header:
        remedy = Advice(f"If row {start + 1} holds their names", "header", (True,))
        layout.notes.append(Note("there is no header, so the columns are numbered", remedy))


def _separator(text: str, expected: Collection[str]) -> str:
    """Return the separator that cuts the most rows into the same number of cells."""
    if key(tidy(text[:1000].partition("\n")[0])) in expected:
        return "\t"  # a single column, so any commas are part of its cells
    cuts: dict[str, Rows] = {}
    for separator in SEPARATORS + " ":
        try:
            cuts[separator] = [row for row in sample(text, separator) if any(row)]
        except csv.Error:
            cuts[separator] = []
    even = {separator: _evenness(rows) for separator, rows in cuts.items()}
    best = max(SEPARATORS, key=even.__getitem__)
    if even[best] < 0.5 and max(even[" "], _evenness(cuts[" "][1:])) > 0.9:  # R's header is short
        return " "
    if even[" "] >= max(even[best], 0.9):
        doubled_tabs = even[" "] > even["\t"] > 0.5
        mixed = best == "\t" or all(map(is_value, cuts[" "][-1]))
        if doubled_tabs or (mixed and any(map(_is_row, chain(*cuts[best][-1:])))):
            return " "
    return best if even[best] else ","


def _evenness(rows: Rows) -> float:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths.values(), default=0) / max(len(rows), 1)


def _is_row(cell: str) -> bool:
    """Say whether a cell holds several numbers, with spaces between them."""
    return sum(map(is_value, cell.split())) > 1 and not is_value(cell)


def _has_row_names(rows: Rows, quoted: bool) -> bool:
    """Spot R's `write.table`, whose header has no cell above the names of the rows."""
    below = [row for row in rows[1:] if any(row)]
    if {len(row) for row in below} != {len(rows[0]) + 1} or not any(row[-1] for row in below):
        return False
    names = [row[0] for row in below]
    counted = names == [str(i + 1) for i in range(len(names))]
    return len(rows[0]) > 1 and len(set(names)) == len(names) and (quoted or counted)


def _start(rows: Rows, expected: Collection[str]) -> tuple[int, bool]:
    """Return the table's first row, below any title, and whether that row is a header."""
    known = [sum(key(cell) in expected for cell in row) for row in rows]
    if max(known) > len(expected) / 2:
        return known.index(max(known)), True
    width = max(map(len, rows))
    rows = [row + [""] * (width - len(row)) for row in rows]
    filled = [i for i, row in enumerate(rows) if any(row)]
    body = [rows[i] for i in filled[len(filled) // 2 :]]
    used = [j for j in range(width) if any(row[j] for row in body)]
    valued = [j for j in used if _mostly_values([row[j] for row in body])]
    wide = [i for i in filled if sum(bool(rows[i][j]) for j in used) > len(used) / 2] or filled

    def words(i: int) -> int:
        return sum(not is_gap(rows[i][j]) and not is_value(rows[i][j]) for j in valued)

    def heads(i: int) -> bool:
        below = [row for row in rows[i + 1 :] if row != rows[i]]  # a header may be repeated
        return sum(_vote(rows[i][j], [row[j] for row in below], j in valued) for j in used) >= 0

    # A header has words where the rows below have numbers. Of several, it is the most varied.
    if named := [i for i in wide[:10] if words(i) > len(valued) / 2 and heads(i)]:
        return max(named, key=lambda i: len({rows[i][0], *filter(None, rows[i])})), True
    first = wide[0]
    if _counts_columns(rows[first], rows[filled[-1]]):
        return first, True
    if not heads(filled[0]):
        return filled[0], False
    if not words(first) and any(is_value(rows[first][j]) for j in valued):
        return next(i for i in filled if any(is_value(rows[i][j]) for j in valued)), False
    return first, heads(first)


def _vote(cell: str, below: list[str], valued: bool) -> int:
    """Return a column's evidence that `cell` is its name (above 0) or one of its values (below)."""
    if not cell:
        return 0
    if key(cell) in map(key, below):
        return -1
    if not valued:
        return 1 if len(set(below)) < len(below) else 0  # unlike labels that recur
    return 0 if is_value(cell) or is_gap(cell) else 2


def _mostly_values(cells: list[str]) -> bool:
    cells = [cell for cell in cells[-15:] if not is_gap(cell)]
    return sum(map(is_value, cells)) > len(cells) / 2


def _counts_columns(row: list[str], last: list[str]) -> bool:
    """Spot columns named by years, or by 0,1,2,3 as pandas does, or by 1,2,3,4 after a word."""
    numbers = [cell for cell in row if is_value(cell)]
    if len(numbers) > 1 and all(map(_YEAR.fullmatch, numbers)):
        unlike_data = not all(_YEAR.fullmatch(last[row.index(year)]) for year in numbers)
        return unlike_data and numbers == sorted(set(numbers))
    first = int(numbers[:1] == ["1"] and row[0] != "1")
    return len(numbers) >= 4 and numbers == [str(first + i) for i in range(len(numbers))]
