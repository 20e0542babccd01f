"""The words and numbers in a picture, and the room that they need."""

import math
import unicodedata
from functools import lru_cache

from synnet.diagram.widths import ems

FONT = "DejaVu Sans"  # ships with matplotlib, and is wider than the fonts that stand in for it


def text_width(text: str, size: float) -> float:
    """Return the width of one line, in the unit of `size`."""
    return size * sum(map(ems, text))


@lru_cache(maxsize=4096)
def printable(text: str) -> str:
    """Spell out line breaks and other control characters, which no picture can show."""
    unseen = ("Cc", "Cs", "Cn", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in unseen else c for c in text)


def wrap(text: str, size: float, width: float) -> list[str]:
    """Break text at spaces into lines of at most `width`. A longer word stays whole."""
    lines = []
    for paragraph in text.splitlines():
        line, *words = printable(paragraph).split(" ")
        for word in words:
            if text_width(f"{line} {word}", size) > width:
                lines.append(line)
                line = word
            else:
                line += f" {word}"
        lines.append(line)
    return lines


def short(value: float, digits: int | None = None) -> str:
    """Write a number in about six characters, or with up to that many significant digits.

    >>> [short(value) for value in (0, -0.351, 0.0123, 0.00004, 123.4, 2e6)]
    ['0', '−0.35', '0.012', '4e−5', '123', '2e6']
    >>> [short(value, 3) for value in (0.125, 0.5, -1.2345, 0.00001234, 1234.5)]
    ['0.125', '0.5', '−1.23', '1.23e−5', '1230']
    """
    size = abs(value)
    if size == 0 or not math.isfinite(size):
        text = f"{value + 0:g}"
    elif digits and 0.001 <= size < 9999:
        text = repr(float(f"{value:.{digits}g}")).removesuffix(".0")
    elif 0.001 <= size < 9999:
        decimals = 3 if size < 0.0995 else 2 if size < 9.995 else 1 if size < 99.95 else 0
        text = f"{value:.{decimals}f}"
    else:
        figures, power = f"{value:.{(digits or 1) - 1}e}".split("e")
        text = f"{figures.rstrip('0').rstrip('.')}e{int(power)}"
    return text.replace("-", "−")


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
