"""Copy a network into the two flat arrays that layout.py describes, and back."""

import ctypes
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from synnet.engine.compiled.groups import Group, form_groups
from synnet.engine.compiled.layout import BLOCK, FIRST_SLOT, INT_HEADER, LINE, LISTS, RECORD
from synnet.engine.compiled.rule import Rule
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import FIELDS, own_fields
from synnet.neuron import Neuron


class Packed:
    """The arrays for one plan. If `abreast`, lanes hold rows of data, not groups of neurons."""

    def __init__(self, plan: Plan, rule: Rule, abreast: bool = False) -> None:
        self.plan, self.rule, self.copies = plan, rule, BLOCK if abreast else 1
        self.hidden = set(plan.hidden)
        self.ranks = {
            synapse: rank
            for neuron in plan.active
            for rank, synapse in enumerate(neuron.synapses_in)
            if synapse.source in self.hidden
        }
        singles = [Group([neuron], 1) for neuron in plan.active]
        groups = singles if abreast else form_groups(plan, rule.gate_index, self.ranks)
        self._place_neurons(groups)
        self._place_weights(groups)
        self.ints = self._pack_wiring(groups)
        self.floats = self._pack_numbers()

    def _place_neurons(self, groups: list[Group]) -> None:
        self.slots: dict[Neuron, int] = {}
        block_size, seat = BLOCK * max(len(self.rule.fields), len(RECORD)), 0
        for neurons, width in [*(Group([neuron], 1) for neuron in self.plan.inputs), *groups]:
            seat = _round_up(seat, width)  # so that no group straddles two blocks
            first = FIRST_SLOT + seat // BLOCK * block_size + seat % BLOCK
            self.slots |= {neuron: first + lane for lane, neuron in enumerate(neurons)}
            seat += width * self.copies
        self.first_weight = FIRST_SLOT + _round_up(seat, BLOCK) // BLOCK * block_size

    def _place_weights(self, groups: list[Group]) -> None:
        self.runs: dict[Neuron, range] = {}  # the places of each neuron's incoming weights
        start = self.first_weight
        for neurons, width in groups:
            start = _round_up(start, min(width, LINE))
            stop = start + width * len(neurons[0].synapses_in)
            self.runs |= {n: range(start + lane, stop, width) for lane, n in enumerate(neurons)}
            start = stop
        # Half a page off, or the processor takes a weight's address for its prev_weight's.
        self.weight_count = _round_up(start - self.first_weight, 512) + 256
        self.synapses = [synapse for neuron in self.runs for synapse in neuron.synapses_in]
        self.places = np.concatenate(
            [np.arange(r.start, r.stop, r.step) for r in self.runs.values()]
        )

    def _pack_wiring(self, groups: list[Group]) -> NDArray[np.int32]:
        plan, slots, runs, gates = self.plan, self.slots, self.runs, self.rule.gate_index
        ints = [0] * self.first_weight

        def append(name: str, items: list[int], count: int) -> dict[str, int]:
            ints.extend(items)
            return {f"{name}_at": len(ints) - len(items), f"{name}_count": count}

        def write(neuron: Neuron, **values: int) -> None:
            values["gate"] = gates[id(neuron.gate)]
            record = slice(slots[neuron], slots[neuron] + len(RECORD) * BLOCK, BLOCK)
            ints[record] = [values.get(name, 0) for name in RECORD]

        for neuron in plan.inputs:
            write(neuron)
        for neurons, width in groups:
            first = neurons[0]
            sources = [slots[synapse.source] for synapse in first.synapses_in]
            outs = first.synapses_out if first in self.hidden else []
            triples = [
                (slots[s.dest], runs[s.dest][self.ranks[s]], runs[s.dest].step) for s in outs
            ]
            shared = append("in", sources, len(sources))
            shared |= append("out", [item for triple in triples for item in triple], len(outs))
            shared |= {"width": width, "size": len(neurons), "is_output": first not in self.hidden}
            shared["any_frozen"] = any(map(attrgetter("frozen"), first.synapses_in))
            for lane, neuron in enumerate(neurons):
                write(neuron, lane=lane, weights=runs[neuron].start, **shared)

        header = {"synapses": self.weight_count}
        header["loss"] = self.rule.loss_index[id(plan.settings.loss)]
        leaders = [group.neurons[0] for group in groups]
        lists = plan.inputs, plan.outputs, plan.active, plan.droppable, leaders, leaders[::-1]
        for name, members in zip(LISTS, lists, strict=True):
            header |= append(name, [slots[neuron] for neuron in members], len(members))
        ints[: len(INT_HEADER)] = [header[name] for name in INT_HEADER]
        return np.array(ints, dtype=np.int32)

    def _pack_numbers(self) -> Floats:
        # Unused lanes read on past their group's last weight, so leave room at the end.
        floats = _aligned_zeros(self.first_weight + 3 * self.weight_count + BLOCK * BLOCK)
        settings, generator = self.plan.settings, self.plan.rng.bit_generator.ctypes
        next_double = ctypes.cast(generator.next_double, ctypes.c_void_p).value
        floats[:2].view(np.uint64)[:] = [next_double or 0, generator.state_address]
        floats[2:5] = settings.rate, settings.momentum, settings.weight_decay
        for name, cells in self._cells().items():
            if name != "packed_target":
                copies = cells + np.arange(self.copies)[:, None]
                floats[copies] = list(map(attrgetter(name), self.slots))
        for row, name in enumerate(("_weight", "prev_weight", "frozen")):
            values = np.fromiter(map(attrgetter(name), self.synapses), np.float64)
            floats[self.places + row * self.weight_count] = values
        return floats

    def _cells(self) -> dict[str, NDArray[np.int64]]:
        slots = np.array(list(self.slots.values()))
        return {name: slots + row * BLOCK for row, name in enumerate(self.rule.fields)}

    def unpack(self) -> None:
        """Write what compiled code can change back to the objects."""
        cells = self._cells()
        for name in (*FIELDS, *self.rule.own_fields):
            values = self.floats[cells[name]].astype(bool if name in self.rule.flags else float)
            for neuron, value in zip(self.slots, values.tolist(), strict=True):
                if name in FIELDS:
                    setattr(neuron, "_threshold" if name == "threshold" else name, value)
                elif value != (old := getattr(neuron, name)):
                    counts = type(old) is int and value.is_integer()
                    own_fields(neuron)[name] = int(value) if counts else value
        weights = self.floats[self.places].tolist()
        prev_weights = self.floats[self.places + self.weight_count].tolist()
        for synapse, weight, prev in zip(self.synapses, weights, prev_weights, strict=True):
            synapse._weight, synapse.prev_weight = weight, prev


def _round_up(count: int, step: int) -> int:
    return -(-count // step) * step


def _aligned_zeros(count: int) -> Floats:
    spare = np.zeros(count + LINE)
    skip = -(spare.ctypes.data // 8) % LINE
    return spare[skip : skip + count]
