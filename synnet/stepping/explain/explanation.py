"""What `Stepper.explain` returns: lines of working, which show as text, LaTeX or HTML."""

from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from synnet.stepping.events import Event
from synnet.stepping.explain.typesetting import Math, Words, as_html, fill
from synnet.support import escaping

TEXT_WIDTH = 100  # characters, beyond which a sum goes on in the next row
LATEX_WIDTH = 92
EQUALS = fill("=")
_INDENT = r"\quad "


class Term(NamedTuple):
    """One summand. `formula`, `numbers` and `result` are three ways to write it, sign aside."""

    formula: Math
    numbers: Math
    result: Math
    value: float  # with its sign
    synapse: tuple[str, str] | None = None
    part: str = ""  # "gradient", "momentum", "decay", "L1" or "remainder", if it is one of those
    sign: str = "+"  # or "−"; or "" where the terms are the arguments of max or min


class Line(NamedTuple):
    """One quantity: the sum of its terms, or a plain value, if it has none."""

    name: Math
    terms: tuple[Term, ...]
    result: Math
    value: float
    synapse: tuple[str, str] | None = None
    note: str = ""

    def sides(self) -> list[list[Math]]:
        """Return what follows each equals sign, term by term, leaving out mere repeats."""
        terms, result = self.terms, [self.result]
        sides = [[term.formula for term in terms], [term.numbers for term in terms]]
        if len(terms) > 1:
            sides.append([term.result for term in terms])
            sides = [[side[0], *map(_signed, terms[1:], side[1:])] for side in sides]
        new = [side for i, side in enumerate(sides) if side not in ([], result, *sides[:i])]
        return [*new, result]

    def rows(self, width: int) -> list[list[Math]]:
        """Break the working into rows: before an equals sign, and within a sum only if it must.

        The last row has room for the note, and is empty if the note needs a row of its own.
        """
        sides = self.sides()
        long = sum([len(part.text) + 3 for side in sides for part in side]) + len(self.note) > width
        rows: list[list[Math]] = [[]]
        used = 0
        for side in sides:
            begins_row = long and side is not sides[-1]
            for i, part in enumerate(side):
                if used and (used + len(part.text) >= width or (begins_row and not i)):
                    rows.append([])
                    used = 0
                rows[-1] += [part] if i else [EQUALS, part]
                used += len(part.text) + (1 if i else 3)
        return [*rows, []] if self.note and used - 1 + len(self.note) > width else rows

    def __str__(self) -> str:
        sides = (" ".join(part.text for part in side) for side in self.sides())
        return " = ".join([self.name.text, *sides])


@dataclass(frozen=True, repr=False)
class Explanation:
    """One step, worked through. Print it, or let a notebook typeset it."""

    event: Event | None
    title: str
    caption: str  # the gist, in one short line
    lines: tuple[Line, ...] = ()
    notes: tuple[str, ...] = ()

    def _rows(self, width: int, spelling: str, indent: str) -> Iterator[tuple[str, str, str]]:
        """Yield the left side, the right side and the note of each row, in a spelling of `Math`.

        A row that does not begin with an equals sign gets `indent`.
        """
        spell, width = attrgetter(spelling), max(width - self._widest_name(), 40)
        for line in self.lines:
            rows = line.rows(width)
            for row in rows:
                yield (
                    spell(line.name) if row is rows[0] else "",
                    ("" if row and row[0] is EQUALS else indent) + " ".join(map(spell, row)),
                    line.note if row is rows[-1] else "",
                )

    def _widest_name(self) -> int:
        return max([len(line.name.text) for line in self.lines], default=0)

    def text(self, width: int = TEXT_WIDTH) -> str:
        """Return the title and the working, in rows of about `width` characters at most."""
        margin = self._widest_name() + 2
        working = [
            f"{name.rjust(margin)} {_noted(row, f'[{note}]', '  ') if note else row}"
            for name, row, note in self._rows(width - 6, "text", "  ")  # less margin and brackets
        ]
        return "\n".join([self.title, *working, *(f"  {note}" for note in self.notes)])

    def __repr__(self) -> str:
        return self.text()

    def latex(self) -> str:
        """Return the working, without the title. It needs amsmath and `LATEX_PREAMBLE`."""
        rows = [
            f"{name} &{_noted(row, Words(f'({note})').latex, _INDENT) if note else row}"
            for name, row, note in self._rows(LATEX_WIDTH, "latex", _INDENT)
        ]
        working = "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}\n" if rows else ""
        return working + "".join(f"{escaping.latex(note)}\n" for note in self.notes)

    def markdown(self) -> str:
        """Return the working, without the title, as a table."""
        rows = [["Quantity", "Formula", "With the numbers", "Result"], ["---"] * 4]
        for line in self.lines:
            *sides, result = (" ".join(part.text for part in side) for side in line.sides())
            formula = "".join(sides[:1]) + (f" ({line.note})" if line.note else "")
            cells = line.name.text, formula.strip(), " = ".join(sides[1:])
            rows.append([*map(escaping.markdown, cells), f"**{result}**"])
        table = "".join(f"| {' | '.join(row)} |\n" for row in rows) if self.lines else ""
        return table + "".join(f"\n{escaping.markdown(note)}\n" for note in self.notes)

    def _repr_html_(self) -> str:
        style = "text-align:{};vertical-align:baseline;padding:.15em .2em;border:0"
        cell = f'<td style="{style}">{{}}</td>'.format
        aside = '<span style="opacity:.65;font-size:.85em;margin-left:1.5em">{}</span>'.format
        rows = "".join(
            f'<tr style="background:none">{cell("right;white-space:nowrap", name)}'
            f"{cell('left', row + aside(as_html(note)) if note else row)}</tr>"
            for name, row, note in self._rows(TEXT_WIDTH, "html", "&emsp;")
        )
        font = "font:1.1em 'STIX Two Text',Cambria,Georgia,serif;margin:.4em 0"
        notes = "".join(f"<p>{as_html(note)}</p>" for note in self.notes)
        return f'<div><b>{as_html(self.title)}</b><table style="{font}">{rows}</table>{notes}</div>'


def _signed(term: Term, shown: Math) -> Math:
    return fill(f"{term.sign} {{}}", shown) if term.sign else shown


def _noted(row: str, note: str, indent: str) -> str:
    """Put a note after a row, with a gap unless the row is only an indent."""
    return row + indent + note if row != indent else row + note
