"""The colours of the images, and the light on the acting neuron's window."""

from dataclasses import dataclass

import numpy as np

from synnet.diagram.filters import Window
from synnet.diagram.palette import mix
from synnet.diagram.scene.close_up import CloseUp
from synnet.diagram.scene.drawing import LEAST_NUMBERED, Drawing, Grid, Span, thin
from synnet.diagram.scene.images import BAR, Sheet, Stack, corners_of
from synnet.diagram.scene.look import threshold_text
from synnet.diagram.scene.reading import Reading
from synnet.diagram.scene.schema import Stroke
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

BAR_CELLS = 21
MOST_BEAMS = 3  # windows that are joined to the acting neuron by both their corners


def filter_synapses(sheet: Sheet | None) -> list[Synapse]:
    """Return one synapse for each weight of the filters that are drawn."""
    return [
        synapse
        for stack in (sheet.stacks if sheet else ())
        for channel, kernels in stack.kernels.items()
        for source in kernels
        for synapse in stack.filters[channel].synapses[source]
        if synapse
    ]


@dataclass
class ImagePainter:
    drawing: Drawing
    sheet: Sheet
    reading: Reading
    limit: float  # of the filters' scale

    def paint(self, lit: Neuron | None) -> None:
        """Add the images to a look, and light the window of one neuron."""
        theme = self.drawing.theme
        link = thin(mix(theme.zero, theme.muted, 0 if lit else 0.3), 0.5)
        for ends in self.sheet.links:
            self.drawing.line(ends, link)
        spans: list[Span] = []
        for stack in self.sheet.stacks:
            pooled = spans and not stack.layer.convolves and self.reading.view.when == "fired"
            spans.append(self._maps(stack, spans[-1] if pooled else None))
            self._filters(stack)
        if lit:
            self._light(lit, spans)

    def _maps(self, stack: Stack, span: Span | None) -> Span:
        """A layer has a scale of its own, or one of large numbers would make the rest pale."""
        drawing, reading = self.drawing, self.reading
        maps = {c: [*map(reading.neuron, stack.layer.map(c))] for c in stack.grids}
        values = [value for each in maps.values() for value in each if value is not None]
        signed = reading.view.when != "fired" or min(values, default=0) < 0
        own = Span(reading.limit_of(values), signed)
        span = Span(max(span.limit, own.limit), span.signed or signed) if span else own
        for channel, grid in stack.grids.items():
            drawing.numbers(grid, maps[channel], span, reading.digits)
            for i, neuron in enumerate(stack.layer.map(channel)):
                if neuron.dropped and reading.is_dropped(neuron):
                    cell = grid.part(*divmod(i, grid.columns))
                    drawing.line([cell.spot(1, 0), cell.spot(0, 1)], thin(drawing.theme.muted, 0.6))
        if values:
            self._bar(stack.x, span, reading.title_for(stack.layer.neurons[0]))
        return span

    def _filters(self, stack: Stack) -> None:
        drawing, reading, span = self.drawing, self.reading, Span(self.limit)
        for channel, kernels in stack.kernels.items():
            synapses, neurons = stack.filters[channel].synapses, stack.layer.map(channel)
            for source, grid in kernels.items():
                weights = [
                    reading.filter(s) if s and not reading.bare else None for s in synapses[source]
                ]
                drawing.numbers(grid, weights, span, reading.digits)
            if reading.bare:
                continue
            start, end = corners_of(kernels)
            middle = (start + end).real / 2
            if len({neuron.threshold for neuron in neurons}) == 1:
                text = threshold_text(neurons[0], reading.notation, reading.digits)
                drawing.write(text, complex(middle, end.imag + 8), 7)
            frozen = {s.frozen for each in synapses.values() for s in each if s}
            if any(frozen):
                text = "frozen" if all(frozen) else "partly frozen"
                drawing.write(text, complex(middle, start.imag - 6), 7)
        if stack.filter_x is not None and not reading.bare:
            self._bar(stack.filter_x, span, reading.filter_title)

    def _bar(self, x: float, span: Span, title: str) -> None:
        drawing, centre, low = self.drawing, complex(x, self.sheet.bars), -1 if span.signed else 0
        grid = Grid(centre - BAR / 2, complex(BAR / BAR_CELLS, 5), 1, BAR_CELLS)
        shares = np.linspace(low, 1, BAR_CELLS).tolist()
        drawing.image(grid, [drawing.fill(share, span.signed) for share in shares])
        drawing.write(title, centre - 7j, 7)
        for across, share, anchor in (0, low, "start"), (1, 1, "end"):
            text = f"{share * span.limit:g}".replace("-", "−")
            drawing.write(text, grid.spot(1, across) + 7j, 7, anchor=anchor)

    def _light(self, neuron: Neuron, spans: list[Span]) -> None:
        sheet, reading = self.sheet, self.reading
        own = next((stack for stack in sheet.stacks if neuron in stack.layer.cells), None)
        depth = own.layer.depth if own else len(sheet.stacks) * (neuron in sheet.readers)
        cell, kernels, weights = None, None, None
        if own:
            channel, row, column = own.layer.cells[neuron]
            cell, kernels = own.grids[channel].part(row, column), own.kernels.get(channel)
            weights = own.layer.filter(channel)
        before = sheet.stacks[depth - 1]
        if window := depth and before.layer.window(neuron, own.layer if own else None):
            ends = [cell.spot(0, 0), cell.spot(1, 0)] if cell else [sheet.readers[neuron]] * 2
            if kernels and cell:
                start, end = corners_of(kernels)
                self._beam([complex(end.real, start.imag), end], ends)
                self.drawing.box(start, end, thin(self.drawing.theme.accent, 1.2))
                ends = [start, complex(start.real, end.imag)]
            self._windows(before, window, ends)
            self._winner(before, neuron)
            if sheet.close_up:
                inputs = spans[depth - 1] if reading.view.when == "fired" else None
                scale = Span(self.limit) if kernels and reading.shows_weights else None
                close_up = CloseUp(
                    self.drawing, reading, neuron, window, weights, before.layer, inputs, scale
                )
                close_up.paint(*sheet.close_up)
        if cell:
            self.drawing.light(cell, 1.6 if cell.cell.real > 5 else 1.0)

    def _windows(self, before: Stack, window: Window, ends: list[complex]) -> None:
        grids = [grid for channel, grid in before.grids.items() if channel in window.synapses]
        for grid in grids:
            part, middle = grid.part(*window[:4]), (ends[0] + ends[1]) / 2
            if grid.rows == 1:  # go under a signal, and not along it
                start, end = part.spot(1, 0.5), grid.spot(1, 1) + 4j
                self.drawing.line([start, start + 4j, end, middle], self._ray)
            elif len(grids) > MOST_BEAMS:
                self.drawing.line([part.spot(0.5, 1), middle], self._ray)
            else:
                self._beam([part.spot(0, 1), part.spot(1, 1)], ends)
            self.drawing.light(part, 1.2)

    @property
    def _ray(self) -> Stroke:
        return thin(self.drawing.theme.accent, 0.6)

    def _beam(self, starts: list[complex], ends: list[complex]) -> None:
        for line in zip(starts, ends, strict=True):
            self.drawing.line(line, self._ray)

    def _winner(self, before: Stack, neuron: Neuron) -> None:
        """Put a dot on the source that a max pool took."""
        drawing = self.drawing
        if winner := self.reading.winner(neuron):
            channel, row, column = before.layer.cells[winner.source]
            if grid := before.grids.get(channel):
                centre, reach = grid.at(row + 0.5, column + 0.5), min(2.6, 0.3 * grid.cell.real)
                if grid.cell.real >= LEAST_NUMBERED:  # clear of its number
                    centre = grid.at(row, column) + 4 + 4j
                points = [centre + reach * 1.2 * 1j**k for k in range(5)]
                drawing.line(points, thin(drawing.theme.paper, 0.2 * reach), drawing.theme.accent)
