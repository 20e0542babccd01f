"""The picture of a convolutional network: inputs, filters and feature maps as images.

The full layers that follow them are laid out as in any network.
"""

from dataclasses import dataclass, field

from synnet.diagram.filters import Maps, Window
from synnet.diagram.scene.close_up import room_for
from synnet.diagram.scene.drawing import Grid
from synnet.diagram.scene.folding import folded, select
from synnet.diagram.scene.labels import RADIUS, corners, label, traits_of
from synnet.diagram.scene.layout import lay_out
from synnet.diagram.scene.paths import pair, rounded
from synnet.diagram.scene.places import ellipsis, new_layout, shift
from synnet.diagram.scene.schema import Layout, MapPlace
from synnet.diagram.scene.style import MARGIN, Style
from synnet.diagram.text import counted, text_width
from synnet.network import Network
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron

MOST_KERNELS = 3  # the channels of a filter that are drawn
SIDES = {1: 136.0, 2: 108.0, 3: 92.0, 4: 84.0}  # of a map, by the maps in its column; or else:
SIDE, LEAST_SIDE, SIGNAL, SIGNAL_HEIGHT = 66.0, 44.0, 176.0, 18.0
LARGEST_CELL, BETWEEN, FOLD, GAP = 22.0, 18.0, 22.0, 56.0
BAR = 60.0  # the width of a column's scale of colours
HEADING = 11.5  # from one line to the next


@dataclass
class Stack:
    """A layer of maps as drawn. Its `kernels` are by its own channel, then by the one they read."""

    layer: Maps
    grids: dict[int, Grid] = field(default_factory=dict)
    kernels: dict[int, dict[int, Grid]] = field(default_factory=dict)
    filters: dict[int, Window] = field(default_factory=dict)
    filter_x: float | None = None  # the middle of the filters' column
    x: float = 0.0


@dataclass
class Sheet:
    """Where the images are. The layout holds the rest."""

    origin: complex = 0  # in the layout, of all the places below
    stacks: list[Stack] = field(default_factory=list)
    links: list[tuple[complex, complex]] = field(default_factory=list)
    readers: dict[Neuron, complex] = field(default_factory=dict)  # of the last maps: their rims
    bars: float = 0.0  # the height at which the scales of colours stand
    close_up: tuple[complex, complex] | None = None  # the corners of the room for one sum


def lay_out_images(
    net: Network, layers: list[Maps], style: Style, kept: set[Neuron]
) -> tuple[Layout, Sheet]:
    """Lay the network out. The neurons in `kept`, and their maps, never fold away."""
    builder = _Builder(net, style)
    shown = _channels(layers, style.max_neurons, kept)
    heights: dict[int, float] = {}
    for layer, channels, cell in zip(layers, shown, _cells(layers, shown), strict=True):
        if layer.convolves or [*heights] != channels:  # or each pool stands level with its map
            heights = _heights(layer, channels, cell)
        builder.add(layer, heights, cell)
    builder.finish(kept)
    return builder.layout, builder.sheet


def _channels(layers: list[Maps], most: int | None, keep: set[Neuron]) -> list[list[int]]:
    shown: list[list[int]] = []
    for i, layer in enumerate(layers):
        pools = layers[i + 1 : next((m.depth for m in layers[i + 1 :] if m.convolves), None)]
        kept = {m.cells[n][0] for m in (layer, *pools) for n in keep if n in m.cells}
        every = [*range(layer.shape.channels)]
        follows = i and not layer.convolves and len(every) == layers[i - 1].shape.channels
        shown.append(shown[-1] if follows else folded(every, most, kept))
    return shown


def _cells(layers: list[Maps], shown: list[list[int]]) -> list[complex]:
    """Return the size of each layer's cells. They seldom grow, so that a pool is seen to shrink."""
    cells, width = [], LARGEST_CELL
    for layer, channels in zip(layers, shown, strict=True):
        signal, longest = len(layer.shape.size) == 1, max(layer.shape.size)
        side = SIGNAL if signal else SIDES.get(len(channels), SIDE)
        width = min(side / longest, max(width, LEAST_SIDE / longest), LARGEST_CELL)
        cells.append(complex(width, SIGNAL_HEIGHT if signal else width))
    return cells


def _heights(layer: Maps, channels: list[int], cell: complex) -> dict[int, float]:
    pitch = max(layer.rows * cell.imag, 44 if layer.convolves else 0) + BETWEEN
    fold = FOLD * (len(channels) < layer.shape.channels)
    top = -(pitch * (len(channels) - 1) + fold) / 2
    middle = (len(channels) + 1) // 2
    return {c: top + pitch * i + fold * (i >= middle) for i, c in enumerate(channels)}


def _spelled(layer: Maps, rows: int, columns: int) -> str:
    return f"{rows} × {columns}" if len(layer.shape.size) == 2 else f"length {columns}"


class _Builder:
    """Adds columns from left to right, each with its middle at y = 0."""

    def __init__(self, net: Network, style: Style) -> None:
        self.net, self.style, self.gap = net, style, min(GAP, style.gap)
        self.layout = new_layout(f"Neural network on images, {net.outline}", style)
        self.sheet = Sheet()
        self.headings: dict[float, list[str]] = {}  # by their middles
        self.notes: list[str] = []
        self.right = 0.0  # of all that is placed so far
        self.headings_end = 0.0

    def _column(self, width: float, heading: list[str]) -> float:
        """Take the next column, and return its middle."""
        title, *lines = heading
        half = max(BAR + 12, text_width(title, 11), *(text_width(line, 8) for line in lines)) / 2
        x = max(self.right + width / 2, half + (self.headings_end + 10 if self.headings else 0))
        self.headings[x] = heading
        self.right, self.headings_end = x + width / 2, x + half
        return x

    def add(self, layer: Maps, heights: dict[int, float], cell: complex) -> None:
        stack, size = Stack(layer), complex(layer.columns * cell.real, layer.rows * cell.imag)
        labels = self.layout["labels"]
        self.right += self.gap if layer.before else 0
        if layer.convolves and layer.before:
            self._add_filters(stack, heights)
            self.right += 24
        stack.x = self._column(size.real, self._heading(layer))
        for channel, y in heights.items():
            grid = Grid(complex(stack.x, y) - size / 2, cell, layer.rows, layer.columns)
            stack.grids[channel] = grid
            names = [neuron.name for neuron in layer.map(channel)]
            self.layout["maps"].append(MapPlace(**grid.cells(), names=names))
            if layer.shape.channels > 1:
                labels.append(label("subtitle", f"f{channel}", grid.corner - 6j, 7, "start"))
            if layer.before:
                self._link(self.sheet.stacks[-1], stack, channel)
        if hidden := layer.shape.channels - len(heights):
            above, below, *_ = [*heights.values()][(len(heights) - 1) // 2 :]
            at = complex(stack.x, (above + below) / 2)
            self.layout["dots"] += ellipsis(at)
            labels.append(label("fold", f"{hidden:,} more", at + 6, 8, "start"))
        self.sheet.stacks.append(stack)

    def _add_filters(self, stack: Stack, heights: dict[int, float]) -> None:
        layer = stack.layer
        stack.filters = filters = {c: found for c in heights if (found := layer.filter(c))}
        if len(filters) < len(heights):
            self.notes.append(
                f"In layer {layer.depth}, the cells of some maps do not share a filter."
            )
        if not filters:
            return
        rows = max(each.rows for each in filters.values())
        columns = max(each.columns for each in filters.values())
        channels = max(len(each.synapses) for each in filters.values())
        count = min(channels, MOST_KERNELS)
        cell = min(11, (36 if rows > 1 else 66) / max(rows, columns))
        width = columns * cell if rows == 1 else count * (columns * cell + 3) - 3
        heading = [
            "Filters",
            f"{layer.shape.channels:,} of {_spelled(layer, rows, columns)}",
            *([f"{counted(channels, 'channel')} each"] if channels > 1 else []),
            *([f"first {count} drawn"] if channels > count else []),
        ]
        stack.filter_x = x = self._column(width, heading)
        step = cell * 1j if rows == 1 else columns * cell + 3  # from one channel to the next
        for channel, found in filters.items():
            height = cell * (count if rows == 1 else rows)
            corner = complex(x - width / 2, heights[channel] - height / 2)
            stack.kernels[channel] = {
                source: Grid(corner + i * step, cell * (1 + 1j), found.rows, found.columns)
                for i, source in enumerate([*found.synapses][:count])
            }

    def _heading(self, layer: Maps) -> list[str]:
        size, count = _spelled(layer, layer.rows, layer.columns), layer.shape.channels
        if not layer.before:
            return ["Input", f"{counted(count, 'channel')} of {size}" if count > 1 else size]
        maps = f"{counted(count, 'map')} of {size}"
        if layer.convolves:
            traits = zip(*map(traits_of, layer.neurons), strict=True)
            return [f"Conv {layer.depth}", maps, *(t[0] for t in traits if {*t} == {t[0]} != {""})]
        kind = "Max" if isinstance(layer.neurons[0], MaxPoolNeuron) else "Average"
        window = layer.before.window(layer.neurons[0], layer)
        over = [f"windows of {_spelled(layer, window.rows, window.columns)}"] if window else []
        return [f"{kind} pool {layer.depth}", maps, *over]

    def _link(self, before: Stack, stack: Stack, channel: int) -> None:
        layer, end = stack.layer, stack.grids[channel].spot(0.5, 0)
        if kernels := stack.kernels.get(channel):
            left, right = (complex(corner.real, end.imag) for corner in corners_of(kernels))
            self.sheet.links.append((right, end))
            end = left
        self._join(before, layer.filter(channel) or before.layer.window(layer.map(channel)[0]), end)

    def _join(self, before: Stack, window: Window | None, end: complex) -> None:
        """Draw a line from each map that a window reads."""
        read = window.synapses if window else {}
        self.sheet.links += [(g.spot(0.5, 1), end) for c, g in before.grids.items() if c in read]

    def _add_full_layers(self, kept: set[Neuron], top: float) -> tuple[float, float]:
        """Return the height of all the headings, which is `top` or above, and that of the foot."""
        layout, stacks = self.layout, self.sheet.stacks
        selection = select(self.net, None, self.style.max_neurons, kept, first=len(stacks))
        rest = lay_out(selection, self.style._replace(narrow=False, packed=True), "")
        ys = [neuron["y"] for neuron in rest["neurons"]]
        start = max(self.right + 1.6 * self.gap, self.headings_end)
        shift(rest, by := complex(start - MARGIN, -(min(ys) + max(ys)) / 2))
        self.right = by.real + rest["width"] - MARGIN

        left = min(place["x"] for place in rest["neurons"])
        for place in rest["neurons"]:
            if place["x"] == left:
                neuron, rim = self.net[place["name"]], complex(left - RADIUS, place["y"])
                self.sheet.readers[neuron] = rim
                self._join(stacks[-1], stacks[-1].layer.window(neuron), rim)
        titles = [each for each in rest["labels"] if each["kind"] != "fold"]
        own_top = min(each["y"] for each in titles)
        for each in titles:
            each["y"] += min(top - own_top, 0)
        layout["neurons"], layout["synapses"] = rest["neurons"], rest["synapses"]
        layout["labels"] += rest["labels"]
        layout["dots"] += rest["dots"]
        self.notes.append(rest["note"])
        return min(top, own_top), by.imag + rest["height"] - MARGIN

    def finish(self, kept: set[Neuron]) -> None:
        layout, sheet, stacks, margin = (
            self.layout,
            self.sheet,
            self.sheet.stacks,
            self.style.margin,
        )
        kernels = [g for s in stacks for each in s.kernels.values() for g in each.values()]
        lowest = [g.spot(1, 0).imag for stack in stacks for g in stack.grids.values()]
        reach = max(28, *lowest, *(g.spot(1, 0).imag + 14 for g in kernels)) + 14
        top, foot = -reach - HEADING * max(map(len, self.headings.values())), 0.0
        if len(stacks) < len(self.net.columns):
            top, foot = self._add_full_layers(kept, top)
        for x, (title, *rows) in self.headings.items():
            layout["labels"].append(label("title", title, complex(x, top), 10))
            for i, text in enumerate(rows, 1):
                layout["labels"].append(label("subtitle", text, complex(x, top + HEADING * i), 8))
        sheet.bars, foot = reach + 6, max(foot, reach + 26) + 6

        left = min(0, *(point.real for point in corners(layout["labels"])))
        width = max(self.right, self.headings_end) - left
        if self.style.stepping or kept:
            room = room_for([stack.layer for stack in stacks])
            spare = max(0, min(room.real, self.style.most_width - 2 * margin - 1) - width)
            left, width = left - spare / 2, width + spare
            sheet.close_up = complex(left, foot), complex(left + width, foot + room.imag)
            foot += room.imag
        sheet.origin = complex(*pair(complex(margin - left, margin + 6 - top)))
        shift(layout, sheet.origin)
        layout["width"], layout["height"] = rounded(width + 2 * margin, foot - top + 2 * margin)
        squares = "Each square is a neuron."
        if kernels:
            squares = "Each square of a map is a neuron, and they all share the filter at its left."
        notes = [squares, "Each grey line stands for many synapses.", *self.notes]
        layout["note"] = " ".join(notes).strip()


def corners_of(kernels: dict[int, Grid]) -> tuple[complex, complex]:
    """Return the top left of a filter, and its bottom right."""
    grids = [*kernels.values()]
    return grids[0].corner, grids[-1].spot(1, 1)
