"""The free marks of a look: images, shapes and words. A point is x + yj."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from synnet.diagram.palette import Theme, mix, share_of
from synnet.diagram.scene.paths import pair, polyline
from synnet.diagram.scene.schema import Cells, Image, Shape, Stroke, Words
from synnet.diagram.text import short, text_width

LEAST_NUMBERED = 21.0  # the width of a cell that has room for its number


def thin(color: str, width: float = 0.9, dash: tuple[float, ...] = ()) -> Stroke:
    return Stroke(color=color, width=width, dash=list(dash))


class Span(NamedTuple):
    """A scale of colours."""

    limit: float
    signed: bool = True  # or it starts at 0


@dataclass(frozen=True)
class Grid:
    """Where the cells of an image are."""

    corner: complex
    cell: complex  # its width and height
    rows: int
    columns: int

    def at(self, row: float, column: float) -> complex:
        return self.corner + complex(column * self.cell.real, row * self.cell.imag)

    def part(self, row: int, column: int, rows: int = 1, columns: int = 1) -> "Grid":
        """Return some of the cells, less any that lie outside."""
        top, left = max(row, 0), max(column, 0)
        bottom, right = min(row + rows, self.rows), min(column + columns, self.columns)
        return Grid(self.at(top, left), self.cell, bottom - top, right - left)

    def spot(self, down: float, across: float) -> complex:
        """Return the point at those shares of the height and the width."""
        return self.at(down * self.rows, across * self.columns)

    def cells(self, origin: complex = 0) -> Cells:
        (x, y), cell = (
            pair(origin + self.corner),
            [round(self.cell.real, 4), round(self.cell.imag, 4)],
        )
        return Cells(x=x, y=y, cell=cell, columns=self.columns)


@dataclass
class Drawing:
    """Images, then shapes in painting order, and the words that go on top of them."""

    theme: Theme
    origin: complex = 0  # from which the next marks are placed
    images: list[Image] = field(default_factory=list)
    shapes: list[Shape] = field(default_factory=list)
    words: list[Words] = field(default_factory=list)

    def fill(self, share: float, signed: bool) -> str:
        """In greyscale, a scale that starts at 0 has all the greys to itself."""
        theme = self.theme
        return (
            mix(theme.paper, theme.positive, share)
            if theme.grey and not signed
            else theme.fill(share)
        )

    def line(self, points: Sequence[complex], stroke: Stroke | None, fill: str = "") -> None:
        self.curve(polyline(*points), stroke, fill)

    def curve(self, path: Sequence[complex], stroke: Stroke | None, fill: str = "") -> None:
        points = [pair(self.origin + point) for point in path]
        self.shapes.append(Shape(path=points, stroke=stroke, fill=fill))

    def box(self, start: complex, end: complex, stroke: Stroke | None, fill: str = "") -> None:
        others = complex(end.real, start.imag), complex(start.real, end.imag)
        self.line([start, others[0], end, others[1], start], stroke, fill)

    def light(self, grid: Grid, width: float = 1.6) -> None:
        """Ring some cells, so that they stand out on any colour."""
        self.box(grid.corner, grid.spot(1, 1), thin(self.theme.paper, width + 1.4))
        self.box(grid.corner, grid.spot(1, 1), thin(self.theme.accent, width))

    def arrowhead(self, tip: complex, way: complex, color: str, size: float = 6.5) -> None:
        turn = size * way / abs(way)
        self.line([tip + turn * p for p in (0, -1 + 0.42j, -1 - 0.42j, 0)], None, color)

    def write(
        self, text: str, at: complex, size: float, color: str = "", anchor: str = "middle",
        angle: float = 0.0, bold: bool = False,
    ) -> None:  # fmt: skip
        (x, y), color = pair(self.origin + at), color or self.theme.muted
        self.words.append(
            Words(
                text=text, x=x, y=y, size=size, color=color, anchor=anchor, angle=angle, bold=bold
            )
        )

    def numbers(
        self, grid: Grid, values: Sequence[float | None], span: Span, digits: int | None,
        zeros: Sequence[int] = (),
    ) -> None:  # fmt: skip
        """Add values as an image. `zeros` are the cells of padding."""
        shares = [None if v is None else round(share_of(v, span.limit), 2) for v in values]
        fills = {s: "" if s is None else self.fill(s, span.signed) for s in {*shares}}
        texts = []
        if grid.cell.real >= LEAST_NUMBERED:
            texts = [
                "0" * (i in zeros) if v is None else short(v, digits) for i, v in enumerate(values)
            ]
        self.image(grid, [fills[share] for share in shares], texts)

    def image(self, grid: Grid, fills: list[str], texts: Sequence[str] = ()) -> None:
        """Add cells, row by row. Those with no fill are left as squared paper."""
        theme = self.theme
        if any(fills):
            shown = [fill or theme.paper for fill in fills]
            self.images.append(Image(**grid.cells(self.origin), fills=shown))
        if grid.cell.real >= 4:
            self._square(grid, [not fill or grid.cell.real >= LEAST_NUMBERED for fill in fills])
        self.box(grid.corner, grid.spot(1, 1), thin(theme.muted, 0.5))
        for i, text in enumerate(texts):
            if text:
                size = round(min(7, (grid.cell.real - 2) / text_width(text, 1)), 1)
                row, column = divmod(i, grid.columns)
                ink = theme.ink_on(fills[i]) if fills[i] else theme.muted
                self.write(text, grid.at(row + 0.5, column + 0.5), size, ink)

    def _square(self, grid: Grid, wanted: list[bool]) -> None:
        """Draw the lines between the cells, as far as they run along wanted ones."""
        stroke, cells = thin(self.theme.zero, 0.4), np.reshape(wanted, (grid.rows, grid.columns))
        for row in range(1, grid.rows):
            if run := np.flatnonzero(cells[row]).tolist():
                self.line([grid.at(row, run[0]), grid.at(row, run[-1] + 1)], stroke)
        for column in range(1, grid.columns):
            if run := np.flatnonzero(cells[:, column]).tolist():
                self.line([grid.at(run[0], column), grid.at(run[-1] + 1, column)], stroke)
