"""The parts of a sheet that are not sentences or working. Each writes itself in both formats."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from synnet.diagram.paint.footer import picture
from synnet.diagram.paint.marks import Marks
from synnet.diagram.paint.pictures import render
from synnet.diagram.paint.tikz import tikzpicture
from synnet.diagram.palette import THEMES
from synnet.diagram.scene import scene
from synnet.diagram.scene.schema import Scene
from synnet.diagram.scene.style import CENTIMETRE
from synnet.diagram.text import short
from synnet.errors import InvalidValueError
from synnet.network import Network
from synnet.stepping.explain import Explanation, Line
from synnet.support import escaping

DIGITS = 4  # significant: of the numbers on a sheet, at most, and of those in a key, at least
PAGE_WIDTH = 16.5  # centimetres, which fit both A4 and Letter
ZOOM = 1.25
BLANK_WIDTH = 1.9  # centimetres, in which to write an answer


class Table(NamedTuple):
    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    given: int  # the number of columns that the sheet fills in

    def blank(self) -> "Table":
        gaps = [""] * (len(self.head) - self.given)
        return self._replace(rows=[[*row[: self.given], *gaps] for row in self.rows])

    def markdown(self) -> str:
        head, *rows = ([*map(escaping.markdown, row)] for row in (self.head, *self.rows))
        return "".join(f"| {' | '.join(row)} |\n" for row in (head, ["---:"] * len(head), *rows))

    def latex(self) -> str:
        gaps = self.rows[0].count("")
        room = min(BLANK_WIDTH, (PAGE_WIDTH - 1.3 * self.given) / max(gaps, 1) - 0.45)
        head, *rows = (
            " & ".join(escaping.latex(cell) or rf"\hspace*{{{room:.2f}cm}}" for cell in row)
            + " \\\\ \\hline\n"
            for row in (self.head, *self.rows)
        )
        return (
            f"\n{{\\renewcommand{{\\arraystretch}}{{{1.6 if gaps else 1.2}}}\n"
            + _tabular(f"|{'r|' * len(self.head)}", head, rows)
            + "}\n\n\\smallskip\n"
        )


def _tabular(columns: str, head: str, rows: list[str]) -> str:
    """A short table stays on one page, and a long one repeats its head on each."""
    body = "".join(rows)
    if len(rows) <= 20:
        return f"\\begin{{tabular}}{{{columns}}}\\hline\n{head}{body}\\end{{tabular}}"
    return f"\\begin{{longtable}}[l]{{{columns}}}\\hline\n{head}\\endhead\n{body}\\end{{longtable}}"


class Question(NamedTuple):
    number: int
    text: str
    table: Table | None

    def markdown(self) -> str:
        table = f"\n{self.table.markdown()}" if self.table else ""
        return f"**{self.number}.** {escaping.markdown(self.text)}\n{table}"

    def latex(self) -> str:
        table = f"\\nopagebreak\n{self.table.latex()}" if self.table else ""
        return f"\n\\medskip\\textbf{{{self.number}.}} {escaping.latex(self.text)}\n{table}"


class Formulas(NamedTuple):
    """Lines whose result is a formula."""

    lines: tuple[Line, ...]

    def markdown(self) -> str:
        texts = (f"{line} ({line.note})" if line.note else str(line) for line in self.lines)
        return "".join(f"- {escaping.markdown(text)}\n" for text in texts)

    def latex(self) -> str:
        return Explanation(None, "", "", self.lines).latex()


class NewPage:
    def markdown(self) -> str:
        return "---\n"

    def latex(self) -> str:
        return "\\clearpage\\setcounter{page}{1}\n"


@dataclass
class Diagram:
    """The network with every number on it. Markdown links to `name`, which is to hold `svg`."""

    net: Network
    inputs: Sequence[float]  # none, if there are several rows
    name: str

    @cached_property
    def _drawn(self) -> tuple[Scene, Marks]:
        options = {"show": "parameters", "every_weight": True, "legend": False}
        natural = scene(self.net, digits=DIGITS, **options)["layout"]["width"] / CENTIMETRE
        width = min(PAGE_WIDTH, ZOOM * natural)
        try:
            drawn = scene(self.net, digits=DIGITS, width=width, **options)
        except InvalidValueError:  # whose remedies are options that an exercise does not have
            raise InvalidValueError(
                "the numbers of this network do not fit across a page; give smaller sizes"
            ) from None
        for synapse in drawn["look"]["synapses"]:  # plain lines print well, and need no legend
            synapse.update({"color": THEMES["light"].muted, "width": 0.6})
        values = {n.name: x for n, x in zip(self.net.inputs, self.inputs, strict=False)}
        for neuron in drawn["look"]["neurons"]:
            if neuron["name"] in values:
                neuron["value"] = short(values[neuron["name"]], DIGITS)
        drawn["look"]["synapse_scale"] = None
        return drawn, picture(drawn, narrowest=0)

    @cached_property
    def svg(self) -> bytes:
        return render(*self._drawn, "svg")

    def markdown(self) -> str:
        return f"![The network, with its start values]({self.name})\n"

    def latex(self) -> str:
        return f"\\begin{{center}}\n{tikzpicture(self._drawn[1])}\n\\end{{center}}\n"
