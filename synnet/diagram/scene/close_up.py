"""One neuron's arithmetic on its window, as a row of small grids of numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from synnet.diagram.filters import Maps, Window
from synnet.diagram.palette import scale_limit
from synnet.diagram.scene.drawing import Drawing, Grid, Span, thin
from synnet.diagram.scene.reading import SYMBOLS, Reading
from synnet.diagram.text import printable, short, text_width
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.rule.synapse import Synapse

CELL, SINGLE = 28.0, 34.0  # the side of a cell, at most, and of one that stands alone
SIGN, ABOVE, BELOW = 22.0, 12.0, 20.0  # the room for a sign, and around the row
MOST_CHANNELS, MOST_SIGNALS = 3, 4


class Tile(NamedTuple):
    values: list[float | None]
    columns: int
    name: str
    span: Span | None = None  # by default, one that fits the values
    lit: int | None = None  # the cell to ring
    zeros: Sequence[int] = ()  # the cells of padding


class Arrow(NamedTuple):
    above: str
    below: str = ""

    @property
    def width(self) -> float:
        return max(text_width(text, 8) for text in self) + 26


type Item = Tile | Arrow | str


def room_for(layers: Sequence[Maps]) -> complex:
    """Return a width and a height that suit the close-up of any neuron."""
    if len(layers[0].shape.size) == 1:
        rows = min(MOST_SIGNALS, max(layer.shape.channels for layer in layers))
        return complex(620, max(rows * CELL, SINGLE) + ABOVE + BELOW)
    tall = any((found := layer.filter(0)) and found.rows > 3 for layer in layers)
    deep = any(
        layer.convolves and layer.before and layer.before.shape.channels > 1 for layer in layers
    )
    return complex(
        780 if deep else 660 if tall else 580, (126 if tall else 3 * CELL) + ABOVE + BELOW
    )


@dataclass
class CloseUp:
    drawing: Drawing
    reading: Reading
    neuron: Neuron
    window: Window
    filter: Window | None
    sources: Maps
    input_span: Span | None
    weight_span: Span | None

    def paint(self, start: complex, end: complex) -> None:
        steps = {"backward": self._backward, "update": self._update}
        if self.neuron.dropped and self.reading.phase != "update":
            return
        items = steps.get(self.reading.phase, self._forward)()
        if items and isinstance(last := items[-1], Tile):  # its name may be wider than it
            end -= max(0, text_width(last.name, 8) - SINGLE) / 2
        grids = [item for item in items if isinstance(item, Tile) and len(item.values) > 1]
        fixed = sum(self._width(item, 0) for item in items if not any(item is g for g in grids))
        rows = max((len(tile.values) // tile.columns for tile in grids), default=1)
        height = (end - start).imag - ABOVE - BELOW
        columns = sum(tile.columns for tile in grids) or 1
        cell = min(CELL, height / rows, ((end - start).real - fixed) / columns)
        widths = [self._width(item, cell) for item in items]
        at = complex((start + end).real - sum(widths), 2 * (start.imag + ABOVE) + height) / 2
        for item, width in zip(items, widths, strict=True):
            self._item(item, at, width, max(rows * cell, SINGLE) / 2 + 10)
            at += width

    def _width(self, item: Item, cell: float) -> float:
        if isinstance(item, Tile):
            return item.columns * cell if len(item.values) > 1 else SINGLE
        return item.width if isinstance(item, Arrow) else max(SIGN, text_width(item, 11) + 12)

    def _item(self, item: Item, at: complex, width: float, under: float) -> None:
        drawing, theme = self.drawing, self.drawing.theme
        if isinstance(item, str):
            drawing.write(item, at + width / 2, 11, theme.ink)
        elif isinstance(item, Arrow):
            drawing.line([at + 8, at + width - 12], thin(theme.muted, 0.8))
            drawing.arrowhead(at + width - 7, 1, theme.muted)
            for text, y in zip(item, (-9j, 9.5j), strict=True):
                drawing.write(text, at + width / 2 + y, 8, theme.ink)
        else:
            cell, rows = width / item.columns, len(item.values) // item.columns
            grid = Grid(at - rows * cell / 2 * 1j, cell * (1 + 1j), rows, item.columns)
            span = item.span or Span(scale_limit(value or 0 for value in item.values))
            drawing.numbers(grid, item.values, span, self.reading.digits, item.zeros)
            drawing.write(item.name, at + width / 2 + under * 1j, 8)
            if item.lit is not None:
                drawing.light(grid.part(*divmod(item.lit, item.columns)))

    def _groups(
        self, window: Window, most: int
    ) -> tuple[list[tuple[str, list[Synapse | None]]], int]:
        """Return the synapses of each grid, with a name, and how many channels are left out."""
        every = window.synapses
        if len(self.sources.shape.size) == 1:  # the channels of a signal are the rows of one grid
            rows = [*every.values()][:MOST_SIGNALS]
            return [("", [s for row in rows for s in row])], len(every) - len(rows)
        shown = [*every][: most if len(every) <= most else max(most - 1, 1)]
        names = [f" f{channel}" * (self.sources.shape.channels > 1) for channel in shown]
        return [*zip(names, map(every.__getitem__, shown), strict=True)], len(every) - len(shown)

    def _tile(
        self, synapses: list[Synapse | None], read: Callable[[Synapse], float], name: str,
        span: Span | None = None,
    ) -> Tile:  # fmt: skip
        return Tile([read(s) if s else None for s in synapses], self.window.columns, name, span)

    def _inputs(self, synapses: list[Synapse | None], name: str) -> Tile:
        tile = self._tile(synapses, lambda s: s.source.output, f"window{name}", self.input_span)
        winner, (top, left, rows, columns) = self.reading.winner(self.neuron), self.window[:4]
        zeros = [
            i
            for i in range(len(synapses))
            if not 0 <= top + i // columns % rows < self.sources.rows
            or not 0 <= left + i % columns < self.sources.columns
        ]
        return tile._replace(
            lit=synapses.index(winner) if winner in synapses and winner else None, zeros=zeros
        )

    def _text(self, value: float) -> str:
        return short(value, self.reading.digits)

    def _forward(self) -> list[Item]:
        neuron, reading = self.neuron, self.reading
        if not (reading.view.when and reading.has_fired(neuron.synapses_in[0].source)):
            return []
        groups, more = self._groups(self.window, MOST_CHANNELS)
        # A filter has weights for the padding too.
        whole = (
            self.filter
            if self.filter and [*self.filter.synapses] == [*self.window.synapses]
            else None
        )
        kernels, _ = self._groups(whole or self.window, MOST_CHANNELS)
        items: list[Item] = []
        for (name, synapses), (_, kernel) in zip(groups, kernels, strict=True):
            items += ["+"] * bool(items) + [inputs := self._inputs(synapses, name)]
            if not isinstance(neuron, MaxPoolNeuron):
                title = "filter" if whole else "weights"
                items += ["×", self._tile(kernel, lambda s: s.weight, title, self.weight_span)]
        if more:
            items.append(f"+ {more:,} more")
        elif len(items) == 3 and type(neuron) is Neuron:
            products = self._tile(synapses, lambda s: s.weight * s.source.output, "products")
            items += ["=", products._replace(zeros=inputs.zeros)]
        output = neuron.output if reading.has_fired(neuron) else None  # softmax comes last
        span = inputs.span if isinstance(neuron, MaxPoolNeuron) else None
        span = span or Span(scale_limit([1.0, output or 0]))
        return [*items, self._sum(), Tile([output], 1, printable(neuron.name), span, 0)]

    def _sum(self) -> Arrow:
        neuron, notation = self.neuron, self.reading.notation
        gate = printable(neuron.gate.name)
        if type(neuron) not in (Neuron, MaxPoolNeuron):
            return Arrow("its own rule")
        kind = "largest" if isinstance(neuron, MaxPoolNeuron) else "sum"
        if gate == "linear" and not neuron.threshold and neuron.scale == 1:
            return Arrow(kind)
        sign, total = "+" if notation == "bias" else "−", neuron.activation + neuron.threshold
        number = self._text(getattr(neuron, notation))
        number = f"({number})" if number.startswith("−") else number
        scaled = f" × {self._text(neuron.scale)}" if neuron.scale != 1 else ""
        return Arrow(
            f"{gate}({kind} {sign} {SYMBOLS[notation]})",
            f"{gate}({self._text(total)} {sign} {number}){scaled}",
        )

    def _backward(self) -> list[Item]:
        neuron, ([(name, synapses)], more) = self.neuron, self._groups(self.window, 1)
        if all(s.frozen for s in neuron.synapses_in) and self.reading.batched:  # as in a pool
            blame = self._tile(
                synapses, lambda s: 0 if s.passed_over else s.weight * neuron.error, f"blame{name}"
            )
            error = Tile([neuron.error], 1, "δ")
            winner = self._inputs(synapses, name).lit
            way = Arrow("× weight") if winner is None else Arrow("to the largest")
            return [error, way, blame._replace(lit=winner)]
        items: list[Item] = [self._inputs(synapses, name)]
        if type(neuron) is Neuron:
            items = [Tile([0 - neuron.error], 1, "−δ"), "×", *items, "="]
        items.append(self._tile(synapses, neuron.weight_gradient, "its gradient"))
        if self.reading.batched:
            items += [
                Arrow("adds into"),
                self._tile(synapses, lambda s: s.gradient, "gradient so far"),
            ]
        return items + [f"and {more:,} more"] * bool(more)

    def _update(self) -> list[Item]:
        """A shared weight moves with the first neuron that uses it."""
        [(name, synapses)], more = self._groups(self.window, 1)
        own = [s if s and not s.frozen and (s.fellows or [s])[0] is s else None for s in synapses]
        if not any(own):
            return []
        return [
            self._tile(own, lambda s: s.prev_weight, f"old{name}", self.weight_span),
            "+",
            self._tile(own, lambda s: s.weight - s.prev_weight, "change"),
            "=",
            self._tile(own, lambda s: s.weight, "new", self.weight_span),
            *[f"and {more:,} more"] * bool(more),
        ]
