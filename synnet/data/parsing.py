"""Turn bytes into text, and text whose layout is known into columns."""

import io
import warnings
from itertools import islice
from typing import Any

import chardet
import pandas as pd

from synnet.data.layout import split
from synnet.data.spelling import GAPS
from synnet.errors import InvalidValueError

# What spreadsheets save. A short table is too little text to tell rarer encodings from these.
CHARSETS = (
    "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be "
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp932 cp949 gb18030 big5hkscs"
)
SPARE_CELLS = 20  # empty ones, at the end of a row


def decode(content: bytes, name: str, charset: str | None) -> tuple[str, list[str]]:
    """Return the text, and a note if its encoding was a guess."""
    found = (
        charset
        or chardet.detect(content, max_bytes=len(content) + 1, include_encodings=CHARSETS.split())[
            "encoding"
        ]
    )
    if found is None:
        raise InvalidValueError(f"{name} is not a table; give CSV, TSV or xlsx")
    try:
        text = content.decode(found)
    except (UnicodeError, LookupError) as error:
        raise InvalidValueError(f"cannot read {name} as text: {error}") from error
    sure = charset or found.lower().startswith("utf") or text.isascii()
    notes = [] if sure else [f"read the text as {found}; if accents look wrong, give --charset"]
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", ""), notes


def parse(
    text: str, separator: str, first: int, top: list[str], decimal: str | None, name: str
) -> pd.DataFrame:
    """Parse from row `first` on, into as many columns as the table's `top` row has.

    Columns of plain numbers come out as numbers, and the rest as text.
    """
    # pandas pads short rows, and cannot tell an empty row from a row of gaps.
    blank, widest = _check_rows(text, separator, first, top, name)
    if not widest:
        return pd.DataFrame(columns=range(len(top)))
    content = text.encode(errors="replace")

    def read(**options: Any) -> pd.DataFrame:
        with warnings.catch_warnings(action="ignore"):  # of mixed types: see below
            return pd.read_csv(  # type: ignore[no-any-return]
                io.BytesIO(content),
                sep=separator,
                skiprows=first,
                header=None,
                names=range(widest),
                skip_blank_lines=False,
                skipinitialspace=True,
                keep_default_na=False,
                na_values=[*GAPS, *map(str.upper, GAPS), "NaN"],
                decimal=decimal or ".",
                float_precision="round_trip",
                **options,
            )

    frame = read(dtype=None if decimal else str).iloc[:, : len(top)]
    # pandas reads in blocks, so a column can be numbers in one and text in the next.
    if mixed := [i for i in range(len(top)) if "mixed" in pd.api.types.infer_dtype(frame[i])]:
        frame[mixed] = read(dtype=dict.fromkeys(mixed, str))[mixed]
    frame.index += first + 1
    return frame.drop(index=blank, errors="ignore") if blank else frame


def _check_rows(
    text: str, separator: str, first: int, top: list[str], name: str
) -> tuple[list[int], int]:
    """Refuse a row of the wrong length. Return the empty rows, and the width: 0 if all are."""
    least = max((i for i, cell in enumerate(top, start=1) if cell), default=0)
    blank, widest, number = [], len(top), first
    for number, row in enumerate(islice(split(text, separator), first, None), start=first + 1):
        cells, empty = len(row), not any(map(str.strip, row))
        if cells != len(top):
            too_many = cells > len(top) + SPARE_CELLS or any(map(str.strip, row[len(top) :]))
            if too_many or (cells < least and not empty):
                raise InvalidValueError(
                    f"row {number} of {name} has {cells} cell{'s' * (cells > 1)}, but the table "
                    f"has {len(top)} columns: {separator.join(row)!r:.80}"
                )
            widest = max(widest, cells)
        if empty:
            blank.append(number)
    return blank, widest if len(blank) < number - first else 0
