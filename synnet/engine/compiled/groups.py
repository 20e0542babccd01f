"""Find the neurons that can act side by side, in the lanes of one vector."""

from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from synnet.engine.compiled.layout import WIDTHS
from synnet.engine.compiled.vectors import AVX2
from synnet.engine.plan import Plan
from synnet.neuron import Neuron
from synnet.synapse import Synapse


class Group(NamedTuple):
    neurons: list[Neuron]
    width: int  # at least as many lanes as neurons


def form_groups(plan: Plan, gates: dict[int, int], ranks: dict[Synapse, int]) -> list[Group]:
    """Split the active neurons, in their order, into runs that are wired alike.

    `gates` numbers the gates by id. `ranks` has each synapse that leaves a hidden neuron, with its
    index in its dest's `synapses_in`.
    """
    hidden = {neuron: i for i, neuron in enumerate(plan.hidden)}

    def likeness(neuron: Neuron) -> object:
        if any(map(attrgetter("frozen"), neuron.synapses_in)):
            return neuron  # like no other
        sources = [synapse.source for synapse in neuron.synapses_in]
        dests = None
        if neuron in hidden:  # each dest must list the lanes one after the other
            dests = [(s.dest, ranks[s] - hidden[neuron]) for s in neuron.synapses_out]
        return gates[id(neuron.gate)], neuron.threshold_frozen, sources, dests

    groups = []
    for _, alike in groupby(plan.active, likeness):
        run = list(alike)
        while run:
            # Where 16 lanes take four registers, 8 and 4 beat a quarter left empty.
            size = 8 if AVX2 and 8 < len(run) <= 12 else WIDTHS[-1]
            neurons, run = run[:size], run[size:]
            groups.append(Group(neurons, min(w for w in (1, *WIDTHS) if w >= len(neurons))))
    return groups
