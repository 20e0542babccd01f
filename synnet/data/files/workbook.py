"""Turn a sheet of a workbook into CSV, so that it is read like any other table."""

import csv
import io
import re
import zipfile
import zlib
from datetime import timedelta
from typing import Any

from synnet.data.files.parsing import SAMPLE_ROWS
from synnet.data.files.spelling import decimal_mark, key, tidy
from synnet.data.files.table import Layout
from synnet.data.messages import Note, TableError
from synnet.errors import Advice, choice

COVER_ROWS = 50  # a shorter sheet is taken for a cover, if another is over twice as long
MAX_UNPACKED = 1_000_000_000  # bytes
MAX_CELLS = 50_000_000  # in the rectangle around a sheet's cells, which is held in memory


def is_workbook(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))  # xlsx and ods; xls


def from_workbook(content: bytes, layout: Layout, sheet: str | None, expected: set[str]) -> str:
    """Return the named sheet, or else the visible one that holds the table."""
    import python_calamine as calamine  # compiled, so a browser's Python may lack it

    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        if archive:
            _check_size(archive, layout.name)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        titles = {title: title for title in book.sheet_names}
        visible = calamine.SheetVisibleEnum.Visible
        shown = [each.name for each in book.sheets_metadata if each.visible == visible]
        title = choice("sheet", sheet or _pick(book, shown, expected), titles)
        if archive:
            _check_formulas(archive, book.sheet_names.index(title) + 1, layout.name)
        merges = not archive or "content.xml" not in archive.namelist()  # not known for ods
        page = book.get_sheet_by_name(title, load_merged_cells=merges)
        rows = page.to_python(skip_empty_area=False)
    except (
        calamine.CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        raise TableError(f"cannot read {layout.name} as a workbook: {error}") from error
    for (top, left), (bottom, right) in page.merged_cell_ranges if merges else []:
        if right - left + 1 < max(page.width, 2):  # a title that spans the table stays one cell
            for row in rows[top : bottom + 1]:
                row[left : right + 1] = rows[top][left : left + 1] * len(row[left : right + 1])
    if sheet is None and len(shown) > 1:
        layout.notes.append(Note(f"read the sheet {title!r}", Advice("To read another", "sheet")))
    layout.format, layout.sheets = "workbook", book.sheet_names
    for row in rows[len(rows) // 2 :][:SAMPLE_ROWS]:  # as text, 2:00:00 could be a time of day
        layout.kinds |= {i: "number" for i, cell in enumerate(row) if isinstance(cell, timedelta)}
    return _as_csv(rows, layout)


def _pick(book: Any, titles: list[str], expected: set[str]) -> str:
    """Return the first sheet that has the expected columns, or else the first that is no cover."""
    heights = {}
    for title in titles:
        page = book.get_sheet_by_name(title, load_merged_cells=False)
        if expected and expected <= {key(tidy(c)) for row in page.to_python(nrows=10) for c in row}:
            return title
        heights[title] = page.height if page.width > 1 else min(page.height, 0.5)
    enough = min(COVER_ROWS, max(heights.values(), default=0) / 2)
    return next((title for title in titles if heights[title] >= enough), "")


def _as_csv(rows: list[list[Any]], layout: Layout) -> str:
    """Only numbers stored as text can leave the decimal mark in doubt."""
    texts = (cell for row in rows[:SAMPLE_ROWS] for cell in row if isinstance(cell, str))
    layout.decimal = layout.decimal or decimal_mark(map(tidy, texts), ".")

    def spell(cell: object) -> object:
        if not isinstance(cell, float):
            return cell
        return int(cell) if cell.is_integer() else repr(cell).replace(".", layout.decimal or ".")

    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(spell, row) for row in rows)
    return text.getvalue()


def _check_formulas(archive: zipfile.ZipFile, sheet: int, name: str) -> None:
    """Refuse formulas that were never worked out. Programs store nothing for them, or always 0."""
    if (entry := f"xl/worksheets/sheet{sheet}.xml") not in archive.namelist():
        return
    formula = rb'<c r="(\w+)"([^<>]*)><f\b[^<]*(?:</f>)?(?:<v>([^<]*))?'
    found = re.findall(formula, archive.read(entry))
    stale = b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
    zeros = stale and all(value == b"0" for _, _, value in found)
    for cell, attributes, value in found:
        if zeros or not (value or b't="str"' in attributes):
            raise TableError(
                f"cell {cell.decode()} of {name} has a formula with no stored value. "
                "Open the file in a spreadsheet program, and save it again"
            )


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED:
        raise TableError(f"{name} unpacks to more than the limit of {MAX_UNPACKED:,} bytes")
    for entry in archive.namelist():
        if entry.startswith("xl/worksheets/") and entry.endswith(".xml"):
            xml = archive.read(entry)
            letters = {b"A", *re.findall(rb'c r="([A-Z]{1,3})', xml)}
            width = max(sum((c - 64) * 26**i for i, c in enumerate(s[::-1])) for s in letters)
            height = max(map(int, re.findall(rb'row r="(\d{1,9})"', xml)), default=0)
            if width * height > MAX_CELLS:
                raise TableError(
                    f"a sheet of {name} spans {height:,} rows and {width:,} columns; the limit "
                    f"is {MAX_CELLS:,} cells. Clear any stray cells, or save the table as CSV"
                )
