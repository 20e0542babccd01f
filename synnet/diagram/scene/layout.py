"""Where everything goes.

Each column owns a strip that holds its neurons, their labels and the lanes of skip connections.
Synapses change course only in the gaps between strips, so they never cross a neuron or a label.
A point is x + yj; `flow` is the unit step from the inputs to the outputs, and `side` is across it.
"""

from itertools import pairwise

import numpy as np

from synnet.diagram.scene.arrange import Slot, arrange
from synnet.diagram.scene.folding import Column, Selection
from synnet.diagram.scene.labels import (
    RADIUS,
    corners,
    heading,
    label,
    moved,
    neuron_labels,
    number_labels,
)
from synnet.diagram.scene.loops import LOOPS_NOTE, SELF_LOOP, Loops, Route
from synnet.diagram.scene.paths import pair, pose, rounded, segment
from synnet.diagram.scene.places import (
    CROWD,
    Group,
    add_spots,
    crop,
    ellipsis,
    is_unmarked,
    neuron_place,
    new_layout,
    synapse_place,
)
from synnet.diagram.scene.schema import Label, Layout, SynapsePlace
from synnet.diagram.scene.style import Style
from synnet.diagram.scene.tags import TAGS_NOTE, tags_of
from synnet.diagram.text import counted
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

LANE = 4.0  # half the room of a skip connection
BOX = [-RADIUS * (1 + 1j), RADIUS * (1 + 1j)]


def lay_out(selection: Selection, style: Style, title: str) -> Layout:
    if any(synapse.delay for synapse in selection.synapses):  # loops need the room beside the ends
        style = style._replace(narrow=True)
    return _LayoutBuilder(selection, style).finish(title)


class _LayoutBuilder:
    def __init__(self, selection: Selection, style: Style) -> None:
        self.style, flow = style, style.flow
        self.selection, self.flow, self.side = selection, flow, 1j if flow.real else 1 + 0j
        self.labels: dict[Neuron, list[Label]] = {}
        self.slots: dict[Neuron, Slot] = {}
        self.folds: dict[Slot, Label] = {}
        shown = [neuron for column in selection.columns for neuron in column.shown]
        self.tags = tags_of([*selection.synapses, *shown])
        self.looped = {s.dest for s in selection.synapses if s.source is s.dest}
        columns = [self._column(column) for column in selection.columns]
        self.depth = {slot: i for i, column in enumerate(columns) for slot in column}
        self.chains = {
            s: self._chain(s.source, s.dest, columns)
            for s in selection.synapses
            if self.depth[self.slots[s.source]] < self.depth[self.slots[s.dest]]
        }
        self.curved = any(len(chain) > 2 for chain in self.chains.values())
        arrange(columns)
        for slot in self.depth:
            slot.at *= style.spread
        self.strips = [self._strip(column) for column in selection.columns]
        self.loops = Loops(
            [synapse for synapse in selection.synapses if synapse not in self.chains],
            [sorted(c.shown, key=lambda neuron: self.slots[neuron].at) for c in selection.columns],
        )
        self.positions = self._positions(columns)
        centres = {n: complex(self.positions[self.depth[s]], s.at) for n, s in self.slots.items()}
        edge = max(slot.at + slot.after for slot in self.depth)
        self.routes = self.loops.routes(centres, self.strips, edge)

    def _slot(self, labels: list[Label], box: list[complex], pinned: bool) -> Slot:
        across = [(point / self.side).real for point in corners(labels) + box]
        return Slot(3.5 - min(across), 3.5 + max(across), pinned=pinned)

    def _column(self, column: Column) -> list[Slot]:
        self.labels |= zip(column.shown, neuron_labels(column, self.style, self.tags), strict=True)
        for neuron in column.shown:
            pinned = bool(column.fold) or neuron.role != "hidden"
            # An input has no threshold, but keeps the room, so that equal layers stand level.
            numbers = [] if self.style.packs(neuron) else number_labels(self.style)
            self.slots[neuron] = self._slot(self.labels[neuron] + numbers, BOX, pinned)
            self.slots[neuron].before += SELF_LOOP * (neuron in self.looped)
        slots = [self.slots[neuron] for neuron in column.shown]
        if column.fold:
            count = label("fold", column.fold, 14j if self.flow.real else 8j, 8)
            slot = self._slot([count], [-14 - 16j, 14 + 22j], pinned=True)
            self.folds[slot] = count
            slots.insert((len(slots) + 1) // 2, slot)
        return slots

    def _chain(self, source: Neuron, dest: Neuron, columns: list[list[Slot]]) -> list[Slot]:
        chain = [self.slots[source]]
        for depth in range(self.depth[chain[0]] + 1, self.depth[self.slots[dest]]):
            chain.append(lane := Slot(LANE, LANE, lane=True))
            columns[depth].append(lane)
            self.depth[lane] = depth
        chain.append(self.slots[dest])
        for a, b in pairwise(chain):
            a.dests.append(b)
            b.sources.append(a)
        return chain

    def _strip(self, column: Column) -> float:
        """Return half the thickness of a column's strip. Outer names face away from any gap."""
        labels = [
            each
            for neuron in column.shown
            for each in self.labels[neuron]
            if neuron.role == "hidden" or self.style.narrow or each["kind"] != "name"
            if not self.style.packs(neuron)
        ]
        labels.append(label("fold", column.fold, 0, 8))
        return max(abs((point / self.flow).real) for point in corners(labels) + BOX)

    def _reach(self, depth: int, side: int) -> float:
        """Return how far a column's strip and its loops reach, forward (1) or back (-1)."""
        return self.strips[depth] + self.loops.room(depth, side)

    def _turned(self, point: complex) -> complex:
        return point.real * self.flow + point.imag * self.side

    def _positions(self, columns: list[list[Slot]]) -> list[float]:
        """Space the columns: further apart where they are tall, so that no line gets steep."""
        positions = [0.0]
        for i, column in enumerate(columns[:-1]):
            climbs = [abs(dest.at - slot.at) for slot in column for dest in slot.dests]
            gap = min(70 + 0.3 * max(climbs, default=0), 230)
            numbered = not self.curved and 0 < len(climbs) <= CROWD and not self.style.bare
            if numbered or self.style.every_weight:
                gap = max(gap, min(104 + 3 * len(climbs), 200))  # room for numbers
            gap = min(gap * self.style.spread, self.style.gap)
            room = self._reach(i, 1) + gap * (0.8 if self.flow.imag else 1) + self._reach(i + 1, -1)
            positions.append(positions[-1] + room)
        return positions

    def _centre(self, slot: Slot) -> complex:
        return self.positions[self.depth[slot]] * self.flow + slot.at * self.side

    def _headings(self) -> list[Label]:
        edge = min(slot.at - slot.before for slot in self.depth)
        headings = [heading(column) for column in self.selection.columns]
        top = edge - 4 - 11.5 * max(map(len, headings))
        labels = []
        for position, lines in zip(self.positions, headings, strict=True):
            for i, (kind, text, size) in enumerate(lines):
                if self.flow.real:
                    labels.append(label(kind, text, complex(position, top + 11.5 * i), size))
                else:
                    y = position * self.flow.imag + 11.5 * (i - (len(lines) - 1) / 2)
                    labels.append(label(kind, text, complex(edge - 16, y), size, "end"))
        return labels

    def finish(self, title: str) -> Layout:
        layout = new_layout(title, self.style)
        layout["labels"] = self._headings()
        layout["neurons"] = [
            neuron_place(n, self._centre(slot), self.labels[n], self.tags.get(n, ""))
            for n, slot in self.slots.items()
        ]
        for slot, count in self.folds.items():
            step = self.side if self.selection.columns[self.depth[slot]].shown else self.flow
            layout["labels"].append(moved(count, self._centre(slot)))
            layout["dots"] += ellipsis(self._centre(slot) - 3j, step)
        layout["synapses"] = self._synapses() + [self._loop(*each) for each in self.routes.items()]
        layout["note"] = self._note(layout["synapses"])

        extent = [self._centre(s) + p / (8 if s.lane else 1) for s in self.depth for p in BOX]
        for route in self.routes.values():
            path = route.path if len(route.path) > 4 else [complex(*pose(route.path, 0.5)[:2])]
            extent += [
                self._turned(p) + k for p in (*path, route.number[0]) for k in (-5 - 5j, 5 + 5j)
            ]
        crop(layout, extent, self.style)
        return layout

    def _note(self, synapses: list[SynapsePlace]) -> str:
        notes = [LOOPS_NOTE] if any(place["tip"] for place in synapses) else []
        notes += [TAGS_NOTE] if self.tags else []
        if unmarked := sum(map(is_unmarked, synapses)):
            notes.append(f"Shared, with no room for a capital: {counted(unmarked, 'synapse')}.")
        return " ".join([*notes, self.selection.note]).strip()

    def _route(self, chain: list[Slot]) -> tuple[list[complex], list[list[complex]]]:
        """Return a synapse's whole path, and the curve that it takes across each gap."""
        path = [self._centre(chain[0]) + RADIUS * self.flow]
        end = self._centre(chain[-1]) - RADIUS * self.flow
        curves = []
        for a, b in pairwise(chain):
            start = self._centre(a) + self._reach(self.depth[a], 1) * self.flow
            stop = self._centre(b) - self._reach(self.depth[b], -1) * self.flow
            if abs(start - path[-1]) > 0.01:
                path += segment(path[-1], start)
            path += segment(start, stop, self.flow if self.curved else None)
            curves.append(path[-4:])
        if abs(end - path[-1]) > 0.01:
            path += segment(path[-1], end)
        return path, curves

    def _synapses(self) -> list[SynapsePlace]:
        places = []
        groups: dict[tuple[str, int | Slot], Group] = {}
        for synapse, chain in self.chains.items():
            path, curves = self._route(chain)
            place = synapse_place(synapse, path, curves[-1], self.tags.get(synapse, ""))
            places.append(place)
            if synapse.delay:
                place["square"] = pose(curves[-1], 0.5)[:2]
            for slot, curve in zip(chain, curves, strict=False):
                groups.setdefault(("all", self.depth[slot]), []).append((place, curve))
            if self.style.stepping:
                groups.setdefault(("out", chain[0]), []).append((place, curves[0]))
                groups.setdefault(("fan", chain[-1]), []).append((place, curves[-1]))
        for (key, _), group in groups.items():  # plain layers get all their numbers or none
            add_spots(key, group, self.style, all_or_none=key == "all" and not self.curved)
        return places

    def _loop(self, synapse: Synapse, route: Route) -> SynapsePlace:
        path = [self._turned(point) for point in route.path]
        is_arc = len(path) == 4
        place = synapse_place(
            synapse, path, path if is_arc else path[12:16], self.tags.get(synapse, "")
        )
        if is_arc:
            place["arrow"] = pose(path, 0.14)  # clear of its number
        centre, heading = map(self._turned, route.number)
        angle = (np.angle(heading, deg=True) + 90) % 180 - 90
        keys = ["fan", "out", *(["tag", "all"] if route.roomy else [])]
        place["spots"] = dict.fromkeys(keys, rounded(centre.real, centre.imag, angle))
        if (route.roomy and not route.crowded) or synapse.delay > 1:
            place["square"] = pair(self._turned(route.square))
        return place
