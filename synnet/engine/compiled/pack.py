"""Copy a network into the two flat arrays that layout.py describes, and back."""

from operator import attrgetter

import numpy as np

from synnet.engine.compiled.generator import jumps, word_places
from synnet.engine.compiled.layout import BLOCK, FLOAT_HEADER, LINE, PACKED_FIELDS, QUAD, RATES
from synnet.engine.compiled.places import Places
from synnet.engine.compiled.records import pack_wiring
from synnet.engine.compiled.rule import Rule
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import FIELDS, own_fields


class Packed:
    """The arrays for one plan. If `abreast`, lanes hold rows of data, not groups of neurons."""

    def __init__(self, plan: Plan, rule: Rule, abreast: bool = False) -> None:
        self.rule, self.places = rule, Places(plan, rule, abreast)
        slots = np.array(list(self.places.slots.values()))
        self.cells = {name: slots + row * BLOCK for row, name in enumerate(rule.fields)}
        self.state = np.concatenate([*(self.cells[name] for name in FIELDS), self.places.weights])
        self.ints = pack_wiring(plan, rule, self.places)
        self.floats = self._pack_numbers(plan)
        if self.places.quads:
            self._pack_jumps()
        # All that one sample hands on to the next, which ends with the prev_weights.
        self.changing = self.floats[: self.places.first_weight + 2 * self.places.weight_count]

    def _pack_numbers(self, plan: Plan) -> Floats:
        places = self.places
        # Unused lanes read on past their group's last weight, so leave room at the end.
        floats = _aligned_zeros(places.first_weight + 4 * places.weight_count + BLOCK * BLOCK)
        for name in RATES:
            floats[FLOAT_HEADER.index(name)] = getattr(plan.settings, name)
        for name, cells in self.cells.items():
            if name not in PACKED_FIELDS:
                copies = cells + np.arange(places.copies)[:, None]
                values = list(map(attrgetter(name), places.slots))
                floats[copies] = np.where(values, -1.0, 0.0) if name in self.rule.flags else values
        for row, name in enumerate(("_weight", "prev_weight", "frozen")):
            numbers = np.fromiter(map(attrgetter(name), places.synapses), np.float64)
            floats[places.weights + row * places.weight_count] = numbers
        return floats

    def _pack_jumps(self) -> None:
        places, words = self.places, self.floats.view(np.uint64)
        slots, ahead = np.array(places.droppable, int), jumps(len(places.droppable))
        table = words[places.first_jump : places.first_weight].reshape(-1, 2, QUAD)
        table[np.searchsorted(places.quads, slots - slots % QUAD), :, slots % QUAD] = ahead[1:]
        words[word_places("jump")] = ahead[-1]

    def is_finite(self) -> bool:
        """Look at the numbers of real neurons and synapses. Spare lanes may hold anything."""
        return bool(np.isfinite(self.floats.take(self.state)).all())

    def unpack(self) -> None:
        """Write what compiled code can change back to the objects."""
        places = self.places
        for name in (*FIELDS, *self.rule.own_fields):
            kind = bool if name in self.rule.flags else float
            values = self.floats[self.cells[name]].astype(kind)
            for neuron, value in zip(places.slots, values.tolist(), strict=True):
                if name in FIELDS:
                    setattr(neuron, "_threshold" if name == "threshold" else name, value)
                elif value != (old := getattr(neuron, name)):
                    counts = type(old) is int and value.is_integer()
                    own_fields(neuron)[name] = int(value) if counts else value
        weights = self.floats[places.weights].tolist()
        prev_weights = self.floats[places.weights + places.weight_count].tolist()
        for synapse, weight, prev in zip(places.synapses, weights, prev_weights, strict=True):
            synapse._weight, synapse.prev_weight = weight, prev


def _aligned_zeros(count: int) -> Floats:
    spare = np.zeros(count + LINE)
    skip = -(spare.ctypes.data // 8) % LINE
    return spare[skip : skip + count]
