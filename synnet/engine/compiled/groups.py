"""Find the neurons that can act side by side, in the lanes of one vector."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from synnet.engine.compiled.layout import BLOCK, Kind
from synnet.engine.compiled.vectors import AVX2
from synnet.engine.plan import Plan
from synnet.neuron import Neuron
from synnet.synapse import Synapse

ALIKE = (Kind.ALONE, Kind.ALIKE_4, Kind.ALIKE_8, Kind.ALIKE_16)
OWN_WORK = 10  # what a neuron costs besides its synapses, counted in synapses
MIXED_COST = 2.4  # what a mixed group costs, counted in lone neurons as big as its biggest


class Group(NamedTuple):
    neurons: list[Neuron]
    kind: Kind  # with at least as many lanes as neurons


def form_groups(plan: Plan, gates: dict[int, int], ranks: dict[Synapse, int]) -> list[Group]:
    """Split the active neurons, in their order, into groups.

    `gates` numbers the gates by id. `ranks` has each synapse that leaves a hidden neuron, with its
    index in its dest's `synapses_in`.
    """
    hidden = {neuron: i for i, neuron in enumerate(plan.hidden)}

    def sort(neuron: Neuron) -> object:
        """Return what the lanes of any group must share, or None if it has to act alone."""
        if any(map(attrgetter("frozen"), neuron.synapses_in)):
            return None
        return gates[id(neuron.gate)], neuron.threshold_frozen, neuron in hidden

    def wiring(neuron: Neuron) -> object:
        sources = [synapse.source for synapse in neuron.synapses_in]
        outs = neuron.synapses_out if neuron in hidden else []
        # Each dest must list the lanes one after the other.
        return sources, [(s.dest, ranks[s] - hidden[neuron]) for s in outs]

    groups: list[Group] = []
    for shared, neurons in groupby(plan.active, sort):
        if shared is None:
            groups += (Group([neuron], Kind.FROZEN) for neuron in neurons)
            continue
        alike = (group for _, run in groupby(neurons, wiring) for group in _split([*run]))
        for alone, stretch in groupby(alike, lambda group: group.kind is Kind.ALONE):
            found = [*stretch]
            groups += _mix([group.neurons[0] for group in found]) if alone else found
    return groups


def _split(alike: list[Neuron]) -> Iterator[Group]:
    while alike:
        # Where 16 lanes take four registers, 8 and 4 beat a quarter left empty.
        size = 8 if AVX2 and 8 < len(alike) <= 12 else BLOCK
        lanes, alike = alike[:size], alike[size:]
        yield Group(lanes, next(kind for kind in ALIKE if kind.width >= len(lanes)))


def _mix(neurons: list[Neuron]) -> Iterator[Group]:
    """Put unlike neurons side by side where none feeds another, unless padding wastes the gain."""
    start = 0
    while start < len(neurons):
        lanes: list[Neuron] = []
        for neuron in neurons[start : start + Kind.MIXED.width]:
            if any(synapse.source in lanes for synapse in neuron.synapses_in):
                break
            lanes.append(neuron)
        ins, outs = [len(n.synapses_in) for n in lanes], [len(n.synapses_out) for n in lanes]
        apart = sum(ins) + sum(outs) + OWN_WORK * len(lanes)
        together = MIXED_COST * (max(ins) + max(outs) + OWN_WORK)
        yield (
            group := Group(lanes, Kind.MIXED) if together < apart else Group(lanes[:1], Kind.ALONE)
        )
        start += len(group.neurons)
