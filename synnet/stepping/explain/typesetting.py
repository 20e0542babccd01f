"""Bits of mathematics that know how they look as plain text, LaTeX and HTML."""

from __future__ import annotations

import html
import math
import re
from collections.abc import Sequence
from functools import lru_cache

from synnet.support import escaping

_LATEX = {
    "×": r"\times", "−": "-", "Δ": r"\Delta ", "∂": r"\partial ", "≤": r"\leq", "≥": r"\geq",
    "≠": r"\neq", "%": r"\bmod",
}  # fmt: skip
_WORD = re.compile("[A-Za-z]+(?: (?=Δ))?")
_in_latex = lru_cache(maxsize=1024)(escaping.latex)


class Math:
    """Given `parts`, the three spellings are templates for them.

    A display shows only one spelling, so LaTeX and HTML are filled in when they are read.
    """

    __slots__ = ("_html", "_latex", "_parts", "text")

    def __init__(self, text: str, latex: str, html: str, parts: Sequence[Math] = ()) -> None:
        self.text: str = text.format(*[part.text for part in parts]) if parts else text
        self._latex, self._html, self._parts = latex, html, parts

    @property
    def latex(self) -> str:
        parts = self._parts
        return self._latex.format(*[part.latex for part in parts]) if parts else self._latex

    @property
    def html(self) -> str:
        parts = self._parts
        return self._html.format(*[part.html for part in parts]) if parts else self._html

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Math) and self.text == other.text

    def __hash__(self) -> int:
        return hash(self.text)

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return f"Math({self.text!r})"


class Words(Math):
    """Any text, such as a neuron's name, to be shown as it is."""

    __slots__ = ()

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def latex(self) -> str:
        return f"\\text{{{_in_latex(self.text)}}}"

    @property
    def html(self) -> str:
        return as_html(self.text)


def fill(template: str, *parts: Math) -> Math:
    """Put `parts` in place of each {} of a template, which holds no text of the user's."""
    return Math(*_spellings(template), parts)


@lru_cache(maxsize=1024)
def _spellings(template: str) -> tuple[str, str, str]:
    """Return a template in text, LaTeX and HTML, ready for `str.format`. A ~ is a word space."""
    latex = _WORD.sub(r"\\textit{{\g<0>}}", template).translate(str.maketrans(_LATEX))
    text = template.replace("~", " ")
    markup = _WORD.sub(r"<i>\g<0></i>", text).replace(" < ", " &lt; ").replace(" > ", " &gt; ")
    return text, latex, markup


def as_html(text: str) -> str:
    # A notebook would typeset whatever stands between two dollar signs in one run of text.
    return html.escape(text).replace("$", "<span>$</span>").replace("\\", "<span>\\</span>")


def variable(name: str) -> Math:
    """Return a name from the code, in italics."""
    letter = len(name) == 1 and name.isascii() and name.isalpha()
    latex = name if letter else f"\\textit{{{escaping.latex(name)}}}"
    return Math(name, latex, f"<i>{as_html(name)}</i>")


def subscripted(base: Math, name: str, dest: str = "") -> Math:
    """Return a quantity of a neuron, or of the synapse between two: output(h), w(h→y)."""
    if dest:
        parts = base, Words(name), Words(dest)
        return Math("{}({}→{})", r"{}_{{{}\to{}}}", "{}<sub>{}→{}</sub>", parts)
    return Math("{}({})", "{}_{{{}}}", "{}<sub>{}</sub>", (base, Words(name)))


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
    plain = f"{value + 0.0:.{digits}g}"  # + 0.0 leaves no minus zero
    if digits > 15:  # of which the last may be noise: repr gives the fewest that mean this number
        plain = repr(float(plain)).removesuffix(".0")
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
    "nan": Words("NaN"),
}
