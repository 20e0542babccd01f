"""Painting with TikZ."""

from collections.abc import Iterator
from itertools import batched, groupby

from synnet.diagram.paint.marks import Marks, baseline
from synnet.diagram.scene.schema import Image, Shape, Words
from synnet.support.escaping import latex, latex_preamble

ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}
LARGEST = 8000  # points; TeX's arithmetic ends soon after twice this

DOCUMENT = r"""%% %(title)s. Compile this file with pdflatex,
%% or copy the tikzpicture into a document that loads the same packages.
\documentclass{article}
%(preamble)s\usepackage{tikz}
\begin{document}
\setbox0=\hbox{%%
%(picture)s%%
}
%% One page, just the size of the picture:
\pdfpagewidth=\wd0 \pdfpageheight=\ht0 \hoffset=-1in \voffset=-1in \shipout\box0
\end{document}
"""


def document(marks: Marks, title: str) -> str:
    """Return a LaTeX document whose one page is the picture."""
    picture = tikzpicture(marks)
    return DOCUMENT % {"title": title, "preamble": latex_preamble(picture), "picture": picture}


def tikzpicture(marks: Marks) -> str:
    painter = _Painter(min(marks.zoom, LARGEST / max(marks.width, marks.height)))
    corner = marks.origin + complex(marks.width, marks.height)
    paper = painter.color(marks.theme.paper)
    lines = [
        rf"\fill[{paper}] {_point(marks.origin)} rectangle {_point(corner)};",
        *(line for image in marks.images for line in painter.image(image)),
        *map(painter.shape, marks.shapes),
        *map(painter.words, marks.words),
    ]
    colors = [rf"\definecolor{{c{rgb}}}{{HTML}}{{{rgb}}}" for rgb in sorted(painter.colors)]
    body = "\n".join(colors + lines)
    units = f"x={painter.zoom:.4g}bp, y=-{painter.zoom:.4g}bp"
    style = f"{units}, line cap=round, line join=round, inner sep=0"
    return f"\\begin{{tikzpicture}}[{style}]\n{body}\n\\end{{tikzpicture}}"


def _point(point: complex) -> str:
    return f"({point.real:.2f},{point.imag:.2f})"


class _Painter:
    def __init__(self, zoom: float) -> None:
        self.zoom = zoom
        self.colors: set[str] = set()

    def color(self, color: str) -> str:
        self.colors.add(rgb := color[1:].upper())
        return f"c{rgb}"

    def length(self, points: float) -> str:
        return f"{points * self.zoom:.3f}".rstrip("0").rstrip(".") + "bp"

    def image(self, image: Image) -> Iterator[str]:
        """Each run of equal cells reaches under the later ones, so that no seams show."""
        (width, height), corner = image["cell"], complex(image["x"], image["y"])
        rows = [*batched(image["fills"], image["columns"])]
        for i, row in enumerate(rows):
            end = corner + complex(width * len(row), height * min(i + 2, len(rows)))
            for fill, run in groupby(range(len(row)), row.__getitem__):
                start = corner + complex(width * next(run), height * i)
                yield rf"\fill[{self.color(fill)}] {_point(start)} rectangle {_point(end)};"

    def shape(self, shape: Shape) -> str:
        style = [f"fill={self.color(shape['fill'])}"] if shape["fill"] else []
        if line := shape["stroke"]:
            style += [
                f"draw={self.color(line['color'])}",
                f"line width={self.length(line['width'])}",
            ]
            if line["dash"]:
                parts = (
                    f"{('on', 'off')[i % 2]} {self.length(d)}" for i, d in enumerate(line["dash"])
                )
                style.append(f"dash pattern={' '.join(parts)}")
        start, *rest = (_point(complex(*point)) for point in shape["path"])
        curves = zip(rest[::3], rest[1::3], rest[2::3], strict=True)
        path = "".join(f" .. controls {a} and {b} .. {c}" for a, b, c in curves)
        return rf"\path[{', '.join(style)}] {start}{path};"

    def words(self, words: Words) -> str:
        size = max(1, round(words["size"] * self.zoom))  # LaTeX's fonts come in whole sizes
        font = rf"\sffamily\fontsize{{{size}}}{{{size}}}\selectfont"
        if words["bold"]:
            font += r"\bfseries"
        style = f"anchor={ANCHORS[words['anchor']]}, text={self.color(words['color'])}, font={font}"
        turn = f", rotate={-words['angle']:g}" if words["angle"] else ""
        return rf"\node[{style}{turn}] at {_point(baseline(words))} {{{latex(words['text'])}}};"
