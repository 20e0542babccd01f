"""Bits of mathematics that know how they look as plain text, LaTeX and HTML."""

import html
import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from synnet.support import escaping

_LATEX = {
    "×": r"\times", "−": "-", "Δ": r"\Delta ", "∂": r"\partial ", "≤": r"\leq", "≥": r"\geq",
    "≠": r"\neq", "%": r"\bmod",
}  # fmt: skip
_WORD = re.compile("[A-Za-z]+(?: (?=Δ))?")


class Math(NamedTuple):
    text: str
    latex: str
    html: str

    def __str__(self) -> str:
        return self.text


@lru_cache(maxsize=1024)
def fill(template: str, *parts: Math) -> Math:
    """Put `parts` in place of each {} of a template, which holds no text of the user's."""
    return Math(*map(str.format, _spellings(template), *parts))


@lru_cache(maxsize=1024)
def _spellings(template: str) -> tuple[str, str, str]:
    """Return a template in text, LaTeX and HTML, ready for `str.format`. A ~ is a word space."""
    latex = _WORD.sub(r"\\textit{{\g<0>}}", template).translate(str.maketrans(_LATEX))
    text = template.replace("~", " ")
    markup = _WORD.sub(r"<i>\g<0></i>", text).replace(" < ", " &lt; ").replace(" > ", " &gt; ")
    return text, latex, markup


@lru_cache(maxsize=1024)
def words(text: str) -> Math:
    """Return any text, such as a neuron's name, to be shown as it is."""
    return Math(text, f"\\text{{{escaping.latex(text)}}}", as_html(text))


def as_html(text: str) -> str:
    # A notebook would typeset whatever stands between two dollar signs in one run of text.
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


@lru_cache(maxsize=1024)
def variable(name: str) -> Math:
    """Return a name from the code, in italics."""
    letter = len(name) == 1 and name.isascii() and name.isalpha()
    latex = name if letter else f"\\textit{{{escaping.latex(name)}}}"
    return Math(name, latex, f"<i>{as_html(name)}</i>")


@lru_cache(maxsize=1024)
def subscripted(base: Math, *names: str) -> Math:
    """Return a quantity of a neuron, or of the synapse between two: output(h), w(h→y)."""
    of = [words(name) for name in names]
    latex, markup = r"\to".join(n.latex for n in of), "→".join(n.html for n in of)
    return Math(
        f"{base.text}({'→'.join(names)})",
        f"{base.latex}_{{{latex}}}",
        f"{base.html}<sub>{markup}</sub>",
    )


def joined(separator: str, parts: Sequence[Math]) -> Math:
    return fill(separator.join(["{}"] * len(parts)), *parts)


@lru_cache(maxsize=1024)
def rounded(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


@lru_cache(maxsize=1024)
def figure(value: float, digits: int) -> Math:
    """Return a number to that many significant digits."""
    if not math.isfinite(value):
        return _NOT_FINITE[str(value)]
    if abs(value) < 10 ** min(digits, 17):
        # repr gives the fewest digits that mean this number, and + 0.0 leaves no minus zero.
        plain = repr(rounded(value, digits) + 0.0).removesuffix(".0")
    else:  # zeros at its end would pass for digits
        plain = f"{value:.{digits}g}"
    mantissa, _, exponent = plain.partition("e")
    text = mantissa.replace("-", "−")
    if not exponent:
        return Math(text, mantissa, text)
    power = str(int(exponent))
    return Math(
        f"{text}e{power}",
        rf"{mantissa}{{\cdot}}10^{{{power}}}",
        f"{text}·10<sup>{power.replace('-', '−')}</sup>",
    )


_NOT_FINITE = {
    "inf": Math("∞", r"\infty", "∞"),
    "-inf": Math("−∞", r"-\infty", "−∞"),
    "nan": words("NaN"),
}
