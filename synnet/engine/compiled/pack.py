"""Copy a network into two flat arrays, and back.

Neurons that are wired alike form a group, whose weights are interleaved so that one vector
instruction serves them all. Each neuron has a slot; a group's slots are padded to its width.

    floats  FLOAT_HEADER | a row of slots per field | weights | prev_weights | frozen flags
    ints    INT_HEADER   | a RECORD per slot        | the lists that those two point to
"""

import ctypes
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from synnet.engine.compiled.rule import Rule
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import FIELDS, own_fields
from synnet.neuron import Neuron
from synnet.synapse import Synapse

WIDTHS = (8, 32)  # of vectors; a neuron with no like neighbour has width 1
LINE = 8  # floats in a cache line
FLOAT_HEADER = ("rate", "momentum", "weight_decay", "next_double", "rng_state", "", "", "")
LISTS = ("inputs", "outputs", "active", "droppable", "groups", "groups_backward")
INT_HEADER = (
    "slots",
    "synapses",
    "loss",
    *(f"{n}_{part}" for n in LISTS for part in ("at", "count")),
)
RECORD = (
    "width", "lane", "size", "is_output", "gate", "weights",
    "in_at", "in_count",  # the sources' slots
    "out_at", "out_count",  # for each dest: its slot, then each lane's place among the weights
)  # fmt: skip


class Packed:
    """The arrays for one plan."""

    def __init__(self, plan: Plan, rule: Rule) -> None:
        self.plan, self.rule = plan, rule
        groups = _form_groups(plan, rule)
        self._place(groups)
        self.ints = self._pack_wiring(groups)
        self.floats = _aligned_zeros(self.first_weight + 3 * self.weight_count)
        self._pack_numbers()

    def _place(self, groups: list[list[Neuron]]) -> None:
        """Give each neuron its slot, and each synapse its place among the weights."""
        self.slots = {neuron: slot for slot, neuron in enumerate(self.plan.inputs)}
        self.starts: dict[Neuron, int] = {}
        slot, start, places = len(self.slots), 0, []
        for group in groups:
            width, fan_in = _width(len(group)), len(group[0].synapses_in)
            if width > 1:
                slot, start = _round_up(slot, LINE), _round_up(start, LINE)
            for lane, neuron in enumerate(group):
                self.slots[neuron], self.starts[neuron] = slot + lane, start + lane
                places.append(np.arange(fan_in) * width + (start + lane))
            slot, start = slot + width, start + width * fan_in
        self.slot_count = _round_up(slot, LINE)
        # Half a page off, or the processor takes a weight's address for its prev_weight's.
        self.weight_count = _round_up(start, 512) + 256
        self.first_weight = len(FLOAT_HEADER) + len(self.rule.fields) * self.slot_count
        self.synapses = [synapse for neuron in self.plan.active for synapse in neuron.synapses_in]
        self.places = np.concatenate(places)

    def _pack_wiring(self, groups: list[list[Neuron]]) -> Any:
        plan, slots = self.plan, self.slots
        ints = [0] * (len(INT_HEADER) + len(RECORD) * self.slot_count)

        def append(name: str, items: list[int], count: int) -> dict[str, int]:
            ints.extend(items)
            return {f"{name}_at": len(ints) - len(items), f"{name}_count": count}

        def write(neuron: Neuron, **values: int) -> None:
            at = len(INT_HEADER) + len(RECORD) * slots[neuron]
            values["gate"] = self.rule.gate_index[id(neuron.gate)]
            ints[at : at + len(RECORD)] = [values.get(name, 0) for name in RECORD]

        for neuron in plan.inputs:
            write(neuron)
        hidden = set(plan.hidden)
        places: dict[Synapse, int] = {}
        if hidden:
            pairs = zip(self.synapses, (self.places + self.first_weight).tolist(), strict=True)
            places = {synapse: place for synapse, place in pairs if synapse.source in hidden}
        for group in groups:
            first, width = group[0], _width(len(group))
            sources = [slots[synapse.source] for synapse in first.synapses_in]
            outs = [neuron.synapses_out if neuron in hidden else [] for neuron in group]
            padded = outs + outs[:1] * (width - len(group))
            rows = [
                [slots[row[0].dest], *map(places.__getitem__, row)]
                for row in zip(*padded, strict=True)
            ]
            shared = append("in", sources, len(sources))
            shared |= append("out", [item for row in rows for item in row], len(rows))
            shared |= {"width": width, "size": len(group), "is_output": first not in hidden}
            for lane, neuron in enumerate(group):
                write(neuron, lane=lane, weights=self.first_weight + self.starts[neuron], **shared)

        header = {"slots": self.slot_count, "synapses": self.weight_count}
        header["loss"] = self.rule.loss_index[id(plan.settings.loss)]
        leaders = [group[0] for group in groups]
        lists = plan.inputs, plan.outputs, plan.active, plan.droppable, leaders, leaders[::-1]
        for name, neurons in zip(LISTS, lists, strict=True):
            header |= append(name, [slots[neuron] for neuron in neurons], len(neurons))
        ints[: len(INT_HEADER)] = [header[name] for name in INT_HEADER]
        return np.array(ints, dtype=np.int32)

    def _pack_numbers(self) -> None:
        settings, generator = self.plan.settings, self.plan.rng.bit_generator.ctypes
        self.floats[:3] = settings.rate, settings.momentum, settings.weight_decay
        next_double = ctypes.cast(generator.next_double, ctypes.c_void_p).value
        self.floats[3:5].view(np.uint64)[:] = next_double, generator.state_address
        for name, row in self.cells().items():
            if name != "target":
                row[list(self.slots.values())] = list(map(attrgetter(name), self.slots))
        for name, row in zip(("_weight", "prev_weight", "frozen"), self.weights(), strict=True):
            row[self.places] = np.fromiter(map(attrgetter(name), self.synapses), np.float64)

    def cells(self) -> dict[str, Floats]:
        rows = self.floats[len(FLOAT_HEADER) : self.first_weight].reshape(-1, self.slot_count)
        return dict(zip(self.rule.fields, rows, strict=True))

    def weights(self) -> Floats:
        return self.floats[self.first_weight :].reshape(3, -1)

    def unpack(self) -> None:
        """Write what compiled code can change back to the objects."""
        cells, slots = self.cells(), list(self.slots.values())
        for name in (*FIELDS, *self.rule.own_fields):
            row = cells[name][slots].astype(bool if name in self.rule.flags else float)
            for neuron, value in zip(self.slots, row.tolist(), strict=True):
                if name in FIELDS:  # threshold comes first, and so leaves prev_threshold alone
                    setattr(neuron, "_threshold" if name == "threshold" else name, value)
                elif value != (old := getattr(neuron, name)):
                    own_fields(neuron)[name] = int(value) if _counts(old, value) else value
        weights, prev_weights = self.weights()[:2, self.places].tolist()
        for synapse, weight, prev in zip(self.synapses, weights, prev_weights, strict=True):
            synapse._weight, synapse.prev_weight = weight, prev


def _form_groups(plan: Plan, rule: Rule) -> list[list[Neuron]]:
    """Split the active neurons, in their order, into runs that can act side by side."""
    hidden = set(plan.hidden)

    def likeness(neuron: Neuron) -> object:
        if any(map(attrgetter("frozen"), neuron.synapses_in)):
            return neuron  # like no other
        sources = [synapse.source for synapse in neuron.synapses_in]
        dests = [synapse.dest for synapse in neuron.synapses_out] if neuron in hidden else None
        return rule.gate_index[id(neuron.gate)], neuron.threshold_frozen, sources, dests

    groups = []
    for _, alike in groupby(plan.active, likeness):
        run, start = list(alike), 0
        while start < len(run):
            left = len(run) - start
            size = max(w for w in WIDTHS if w == WIDTHS[0] or left > w - WIDTHS[0])
            groups.append(run[start : start + size])
            start += size
    return groups


def _width(size: int) -> int:
    return next(width for width in (1, *WIDTHS) if width >= size)


def _counts(old: object, new: float) -> bool:
    return type(old) is int and new.is_integer()


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


def _aligned_zeros(count: int) -> Floats:
    spare = np.zeros(count + LINE)
    skip = -(spare.ctypes.data // 8) % LINE
    return spare[skip : skip + count]
