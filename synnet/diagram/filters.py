"""The images, filters and windows of a network, read from its wiring."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from synnet.network import Network
from synnet.network.convolution import Shape, shape_of
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

type Cell = tuple[int, int, int]  # channel, row and column; a signal has one row


class Window(NamedTuple):
    """The synapses into one neuron, laid out as the cells that they come from."""

    top: int  # below 0, where it reaches into the padding
    left: int
    rows: int
    columns: int
    synapses: dict[int, list[Synapse | None]]  # row by row, for each channel that it reads
    stride: tuple[int, int] = 1, 1  # of a filter, which is placed as for its map's first cell


@dataclass(eq=False)
class Maps:
    """A layer that has a shape."""

    depth: int
    neurons: Sequence[Neuron]
    shape: Shape
    before: "Maps | None"
    _filters: dict[int, Window | None] = field(default_factory=dict)

    @property
    def rows(self) -> int:
        return 1 if len(self.shape.size) == 1 else self.shape.size[0]

    @property
    def columns(self) -> int:
        return self.shape.size[-1]

    @property
    def convolves(self) -> bool:
        return self.neurons[0].name.startswith("conv")

    def map(self, channel: int) -> Sequence[Neuron]:
        area = self.rows * self.columns
        return self.neurons[channel * area : (channel + 1) * area]

    @cached_property
    def cells(self) -> dict[Neuron, Cell]:
        area = self.rows * self.columns
        return {n: (i // area, *divmod(i % area, self.columns)) for i, n in enumerate(self.neurons)}

    def filter(self, channel: int) -> Window | None:
        """Return one synapse for each weight of a map's filter, if all its cells use one filter."""
        if channel not in self._filters:
            self._filters[channel] = self._find_filter(channel) if self.convolves else None
        return self._filters[channel]

    def _find_filter(self, channel: int) -> Window | None:
        assert self.before
        own, sources, neurons = self.cells, self.before.cells, self.map(channel)
        stride = self._stride(neurons)
        places: dict[Cell, Synapse] = {}
        for neuron in neurons:
            down, across = own[neuron][1] * stride[0], own[neuron][2] * stride[1]
            for synapse in neuron.synapses_in:
                source, row, column = sources[synapse.source]
                first = places.setdefault((source, row - down, column - across), synapse)
                if first is not synapse and not first.share == synapse.share != 0:
                    return None
        alone = len(neurons) == 1 or any(synapse.share for synapse in places.values())
        return _window(places)._replace(stride=stride) if places and alone else None

    def _stride(self, neurons: Sequence[Neuron]) -> tuple[int, int]:
        """Compare where one shared weight reads, for two cells that are side by side."""
        assert self.before
        sources, strides = self.before.cells, []
        for axis, step in (1, self.columns), (2, 1):
            moves = (
                sources[s.source][axis] - sources[earlier.source][axis]
                for a, b in zip(neurons, neurons[step:], strict=False)
                if self.cells[b][axis]
                for earlier in a.synapses_in
                for s in b.synapses_in
                if s.share == earlier.share != 0
            )
            strides.append(next(moves, 1))
        return strides[0], strides[1]

    def window(self, neuron: Neuron, reader: "Maps | None" = None) -> Window | None:
        """Return what a neuron reads of these maps. `reader` is its own layer, if that has maps."""
        places = {self.cells[s.source]: s for s in neuron.synapses_in if s.source in self.cells}
        if not places:
            return None
        if reader:
            channel, row, column = reader.cells[neuron]
            if found := reader.filter(channel):
                top, left, *size, _, (down, across) = found
                return _window(places, (top + row * down, left + column * across, *size))
        return _window(places)


def _window(places: dict[Cell, Synapse], box: Sequence[int] = ()) -> Window:
    """Lay synapses out in a box of top, left, rows and columns: by default, the least that fits."""
    channels, ys, xs = zip(*places, strict=True)
    top, left, rows, columns = box or (
        min(ys), min(xs), max(ys) - min(ys) + 1, max(xs) - min(xs) + 1
    )  # fmt: skip
    cells = [(top + row, left + column) for row in range(rows) for column in range(columns)]
    synapses = {c: [places.get((c, *cell)) for cell in cells] for c in sorted({*channels})}
    return Window(top, left, rows, columns, synapses)


def maps_of(net: Network) -> list[Maps]:
    """Return the first layers that have a shape: none, if one has a skip or a delay."""
    layers: list[Maps] = []
    for depth, column in enumerate(net.columns):
        if not (shape := shape_of(column)):
            break
        layers.append(Maps(depth, column, shape, layers[-1] if layers else None))
    for layer, following in zip(layers, [*net.columns[1:], ()], strict=False):
        dests = {*following}
        if any(s.delay or s.dest not in dests for n in layer.neurons for s in n.synapses_out):
            return []
    if net.recurrent and any(s.delay for m in layers for n in m.neurons for s in n.synapses_in):
        return []
    return layers
