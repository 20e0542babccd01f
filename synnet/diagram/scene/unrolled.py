"""The layout of an unrolled network: time runs to the right, and the layers rise.

Each time step is one column. As in any layout, synapses change course only between the columns.
"""

import cmath
import math
import re
from dataclasses import dataclass
from itertools import groupby, pairwise

from synnet.diagram.scene.drawing import Drawing, thin
from synnet.diagram.scene.folding import folded, left_out
from synnet.diagram.scene.labels import label, traits_of
from synnet.diagram.scene.paths import pair, segment
from synnet.diagram.scene.places import (
    Group,
    add_spots,
    crop,
    ellipsis,
    neuron_place,
    new_layout,
    synapse_place,
)
from synnet.diagram.scene.schema import Label, Layout, SynapsePlace
from synnet.diagram.scene.style import Style
from synnet.diagram.scene.tags import TAGS_NOTE, tags_of
from synnet.diagram.text import printable
from synnet.network import Network
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

STEPS, MOST_STARTS = 5, 3  # the time steps that are drawn by default, and those before the first
RADIUS, PITCH, BAND, FOLD = 21.0, 56.0, 34.0, 30.0  # BAND is the extra room between two layers
MOST_TIPPED, MOST_TAGGED = 40, 12  # synapses of one time step that get arrowheads, and letters

_NAME = re.compile(r"(.+)@(-?\d{1,7})", re.S)


@dataclass
class TimeSteps:
    """The neurons of an unrolled network, by their first names and by time."""

    copies: dict[tuple[str, int], Neuron]
    layers: list[list[str]]
    steps: int

    def __post_init__(self) -> None:
        self.origins = {neuron: key for key, neuron in self.copies.items()}

    def firing_order(self, steps: int) -> list[Neuron]:
        """Return the inputs, then the other neurons of that many time steps as they fire."""
        inputs = [n for n, (_, time) in self.origins.items() if n.role == "input" and time < steps]
        names = [name for layer in self.layers[1:] for name in layer]
        return inputs + [self.copies[name, time] for time in range(steps) for name in names]


def time_steps_of(net: Network) -> TimeSteps | None:
    """Read the names that `Network.unroll` gives. Return None for any other network."""
    copies = {}
    for name in net.names:
        if not (found := _NAME.fullmatch(name)):
            return None
        copies[found[1], int(found[2])] = net[name]
    origins = {neuron: key for key, neuron in copies.items()}
    last = max((time for _, time in copies), default=-1)
    names = [name for name, time in copies if time == last]
    whole = sum(time >= 0 for _, time in copies) == len(names) * (last + 1) > 0
    if net.recurrent or not whole or {name for name, _ in copies} != {*names}:
        return None
    if len(origins) < len(net.names) or any(
        origins[s.source][1] > origins[s.dest][1] for s in net.synapses
    ):
        return None
    if last and not _alike(copies, origins):
        return None
    depths: dict[Neuron, float] = {}
    for neuron in (n for n in net.neurons if origins[n][1] == last):
        deepest = max((depths.get(s.source, 0) for s in neuron.synapses_in), default=0)
        depths[neuron] = {"input": 0, "output": math.inf}.get(neuron.role, deepest + 1)

    def depth(name: str) -> float:
        return depths[copies[name, last]]

    layers = [[*layer] for _, layer in groupby(sorted(names, key=depth), depth)]
    return TimeSteps(copies, layers, last + 1) if depth(layers[0][0]) == 0 else None


def _alike(copies: dict[tuple[str, int], Neuron], origins: dict[Neuron, tuple[str, int]]) -> bool:
    """Say whether each time step has the gates, and shares the numbers, of the first."""

    def wiring(neuron: Neuron) -> object:
        shares = [synapse.share or synapse for synapse in neuron.synapses_in]
        return neuron.role == "input" or (traits_of(neuron), neuron.share or neuron, shares)

    later = ((neuron, name) for neuron, (name, time) in origins.items() if time > 0)
    return all(wiring(neuron) == wiring(copies.get((name, 0), neuron)) for neuron, name in later)


def times_to_draw(steps: int, unroll: int | bool | None, time: int | None) -> range:
    """Return the first time steps, or those around `time`."""
    most = STEPS if isinstance(unroll, bool | None) else unroll
    first = max(0, min((time or 0) - most // 2, steps - most))
    return range(first, min(steps, first + most))


def lay_out_unrolled(over: TimeSteps, style: Style, acting: str | None) -> Layout:
    """Lay out some time steps. The acting neuron never folds away."""
    time = None
    if acting and style.steps is None:  # the stepper was given the unrolled network itself
        acting, time = next(key for key, n in over.copies.items() if n.name == acting)
    times = style.times or times_to_draw(over.steps, style.unroll, time)
    return _Builder(over, style, times, acting).finish()


def mark_time(drawing: Drawing, layout: Layout, time: int, phase: str) -> None:
    """Underline the present time step with an arrow, which points the way that the work goes."""
    title = next(each for each in layout["labels"] if each["text"] == f"time {time}")
    centre, way = complex(title["x"], title["y"] + 11), 1 if phase == "forward" else -1
    drawing.line([centre - 24 * way, centre + 20 * way], thin(drawing.theme.accent, 1.6))
    drawing.arrowhead(centre + 27 * way, way, drawing.theme.accent, 8)


class _Builder:
    def __init__(self, over: TimeSteps, style: Style, times: range, acting: str | None) -> None:
        self.over, self.style, self.times = over, style, times
        self.steps = style.steps or over.steps
        starts = sorted({time for _, time in over.copies if time < 0 == times[0]})
        self.columns = {time: i for i, time in enumerate([*starts[-MOST_STARTS:], *times])}
        self.rows: dict[str, float] = {}  # the height of each neuron's row, from the top
        self.folds: list[float] = []
        y = 0.0
        for layer in over.layers[::-1]:
            shown = folded(layer, style.max_neurons, [acting or ""])
            for i, name in enumerate(shown):
                if len(shown) < len(layer) and i == (len(shown) + 1) // 2:
                    self.folds.append(y - (PITCH - FOLD) / 2)
                    y += FOLD
                self.rows[name], y = y, y + PITCH
            y += BAND
        self.depths = {name: i for i, layer in enumerate(over.layers) for name in layer}
        self.neurons = [
            over.copies[name, time]
            for time in self.columns
            for name in self.rows
            if (name, time) in over.copies
        ]
        drawn = {*self.neurons}
        self.synapses = [s for n in self.neurons for s in n.synapses_in if s.source in drawn]
        self.each = sum(over.origins[s.dest][1] == times[-1] for s in self.synapses)
        self.gap = min(style.gap, 70 + 7 * min(self.each, 11))
        self.outer = RADIUS + 0.4 * self.gap  # how far the synapses reach beside a column
        self.left = -RADIUS - 12 if starts else -self.outer - 28 * (times[0] > 0) - 6

    def _centre(self, neuron: Neuron) -> complex:
        name, time = self.over.origins[neuron]
        return complex(self._x(time), self.rows[name])

    def _x(self, time: int) -> float:
        return self.columns[time] * (2 * RADIUS + self.gap)

    def _route(self, synapse: Synapse) -> tuple[list[complex], int]:
        """Return a synapse's path, and the gap in which it ends: that before column 0, 1, ..."""
        start, end = self._centre(synapse.source), self._centre(synapse.dest)
        (name, then), (_, now) = (self.over.origins[n] for n in (synapse.source, synapse.dest))
        column, rise = self.columns[now], start.imag - end.imag
        if then == now and rise <= PITCH + BAND:
            return [start - RADIUS * 1j, *segment(start - RADIUS * 1j, end + RADIUS * 1j)], column
        if then == now:
            side = 1 if self.depths[name] % 2 else -1
            rim = cmath.rect(RADIUS, math.radians(-90 + side * 52))
            start, end = start + rim, end + rim.conjugate()
            pull = side * min(0.13 * rise + 16, 0.5 * self.gap)
            lift = 0.2 * (end - start)
            return [start, start + pull + lift, end + pull - lift, end], column + (side > 0)
        stops = [start + RADIUS]
        if column - self.columns[then] > 1:  # it passes the columns between, in between two rows
            lane = (end.imag - PITCH / 2 + 3.5 * (now % 3 - 1)) * 1j  # apart from the next one's
            stops += [stops[0].real + self.gap + lane, end.real - RADIUS - self.gap + lane]
        path = stops[:1]
        for a, b in pairwise([*stops, end - RADIUS]):
            path += segment(a, b, 1)
        return path, column

    def _add_headings(self, layout: Layout) -> None:
        for time in self.columns:
            top = complex(self._x(time), -RADIUS - 24)
            layout["labels"].append(label("title", f"time {time}".replace("-", "−"), top, 10))
            if time < 0:
                layout["labels"].append(label("subtitle", "start", top + 11j, 8))
            for y in self.folds:
                layout["dots"] += ellipsis(complex(top.real, y))
        middle = max(self.rows.values()) / 2 * 1j
        if self.times[0] > 0:
            layout["dots"] += ellipsis(middle - self.outer - 12, -1)
        if self.times[-1] < self.steps - 1:
            layout["dots"] += ellipsis(middle + self._x(self.times[-1]) + self.outer + 12, 1)

    def _labels(self, neuron: Neuron) -> list[Label]:
        """A row's name and threshold stand once, at its left."""
        name, time = self.over.origins[neuron]
        errs = self.style.stepping and neuron.role != "input"
        labels = [label("value", "", -4.5j if errs else 0, 7.5, inside=True)]
        if errs:
            labels.append(label("error", "", 5.5j, 6.5, inside=True))
        if time == self.times[0]:
            at = self.left - self._x(time)
            small = [] if neuron.role == "input" else [("gate", t) for t in traits_of(neuron) if t]
            if small and not self.style.bare:
                small.append(("threshold", f"θ {self.style.widest}"))
            top = at - 4.75j * len(small)
            labels.append(label("name", printable(name), top, 9, "end"))
            for i, (kind, text) in enumerate(small, 1):
                labels.append(label(kind, text, top + 1j + 9.5j * i, 7, "end"))
        return labels

    def finish(self) -> Layout:
        sizes = "-".join(str(len(layer)) for layer in self.over.layers)
        title = f"Recurrent neural network, {sizes}, unrolled over time"
        layout = new_layout(title, self.style, RADIUS)
        self._add_headings(layout)
        for neuron in self.neurons:
            layout["neurons"].append(
                neuron_place(neuron, self._centre(neuron), self._labels(neuron), "")
            )
            layout["origins"][neuron.name] = self.over.origins[neuron][0]
        layout["synapses"] = places = self._synapses()
        layout["note"] = self._note(any(place["tag"] for place in places))

        points = layout["dots"] + [point for place in places for point in place["path"]]
        rims = [
            self._centre(n) + k * (RADIUS + 4) * (1 + 1j) for n in self.neurons for k in (-1, 1)
        ]
        crop(layout, [*rims, *(complex(*point) for point in points)], self.style)
        return layout

    def _synapses(self) -> list[SynapsePlace]:
        tags = tags_of(self.synapses if self.each <= MOST_TAGGED else ())
        places = []
        groups: dict[tuple[str, object], Group] = {}
        for synapse in self.synapses:
            path, gap = self._route(synapse)
            place = synapse_place(synapse, path, path[-4:], tags.get(synapse, ""))
            place["tip"] = self.each <= MOST_TIPPED
            places.append(place)
            upright = abs(path[0].real - path[-1].real) + abs(path[0].real - path[1].real) < 0.01
            if upright:
                middle = [*pair((path[0] + path[-1]) / 2 + 5j), 0.0]
                place["arrow"][:2] = pair(path[-1] + 11j)
                place["spots"] = dict.fromkeys(("all", "tag", "fan", "out"), middle)
                continue
            groups.setdefault(("all", gap), []).append((place, path[-4:]))
            if self.style.stepping:
                groups.setdefault(("fan", synapse.dest), []).append((place, path[-4:]))
                groups.setdefault(("out", synapse.source), []).append((place, path[:4]))
        style = self.style._replace(overlap=True)
        for (key, _), group in groups.items():
            if key != "all" or self.each <= MOST_TAGGED:
                add_spots(key, group, style, all_or_none=False)
        return places

    def _note(self, tagged: bool) -> str:
        over, times, last = self.over, self.times, self.times[-1]
        notes = ["Every time step has the same weights."] if over.steps > 1 else []
        notes += [TAGS_NOTE] if tagged else []
        if len(times) < self.steps:
            notes.append(f"Drawn: times {times[0]:,} to {last:,}, of {self.steps:,} time steps.")
        if hidden := sum(map(len, over.layers)) - len(self.rows):
            notes.append(left_out(hidden, 0).removesuffix(".") + " of each time step.")
        return " ".join(notes)
