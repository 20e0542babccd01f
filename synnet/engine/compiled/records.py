"""Write the packed ints, which say how a network is wired."""

from itertools import chain, zip_longest

import numpy as np
from numpy.typing import NDArray

from synnet.engine.compiled.layout import (
    BLOCK,
    INT_HEADER,
    LISTS,
    PADDED_COLUMNS,
    QUAD,
    RECORD,
    Kind,
)
from synnet.engine.compiled.places import Places
from synnet.engine.compiled.rule import Rule
from synnet.engine.plan import Plan
from synnet.neuron import Neuron

Columns = list[list[int]]


def pack_wiring(plan: Plan, rule: Rule, places: Places) -> NDArray[np.int32]:
    slots, ints = places.slots, [0] * places.first_weight

    def append(name: str, columns: Columns) -> dict[str, int]:
        start = len(ints)
        ints.extend(chain.from_iterable(zip(*columns, strict=True)))
        return {f"{name}_at": start, f"{name}_count": len(columns[0])}

    def write(neuron: Neuron, **values: int) -> None:
        values["gate"] = rule.gate_index[id(neuron.gate)]
        record = slice(slots[neuron], slots[neuron] + len(RECORD) * BLOCK, BLOCK)
        ints[record] = [values.get(name, 0) for name in RECORD]

    for neuron in plan.inputs:
        write(neuron)
    for neurons, kind in places.groups:
        record = {"kind": kind.number, "width": kind.width, "size": len(neurons)}
        record["is_output"] = neurons[0] not in places.hidden
        record["droppable"] = any(neuron.dropout for neuron in neurons)
        mixed = kind is Kind.MIXED
        lists = [_lists(neuron, places, mixed) for neuron in (neurons if mixed else neurons[:1])]
        for side in PADDED_COLUMNS if mixed else ():
            record |= append(f"padded_{side}", _pad([own[side] for own in lists], side, places))
        for neuron, own in zip_longest(neurons, lists):
            if own:  # alike neurons share the first one's
                record |= append("in", own["in"]) | append("out", own["out"])
            write(neuron, weights=places.runs[neuron].start, **record)

    leaders = [group.neurons[0] for group in places.groups]
    members = plan.inputs, plan.outputs, plan.active, plan.droppable, leaders, leaders[::-1]
    listed = [[slots[neuron] for neuron in neurons] for neurons in members]
    listed.append(sorted({slots[neuron] // QUAD * QUAD for neuron in plan.droppable}))
    header = {"synapses": places.weight_count, "loss": rule.loss_index[id(plan.settings.loss)]}
    for name, column in zip(LISTS, listed, strict=True):
        header |= append(name, [column])
    ints[: len(INT_HEADER)] = [header[name] for name in INT_HEADER]
    return np.array(ints, dtype=np.int32)


def _lists(neuron: Neuron, places: Places, mixed: bool) -> dict[str, Columns]:
    outs = neuron.synapses_out if neuron in places.hidden else []
    return {
        "in": [[places.slots[synapse.source] for synapse in neuron.synapses_in]],
        "out": [
            [places.slots[synapse.dest] for synapse in outs],
            [places.runs[synapse.dest][places.ranks[synapse]] for synapse in outs],
            [0 if mixed else places.runs[synapse.dest].step for synapse in outs],
        ],
    }


def _pad(lanes: list[Columns], side: str, places: Places) -> Columns:
    counts = [len(own[0]) for own in lanes]
    real = (np.arange(max(counts))[:, None] < counts) @ 2 ** np.arange(len(lanes))
    table = [real.tolist()]
    for i, spare in enumerate((places.nobody, places.first_weight)[: PADDED_COLUMNS[side]]):
        columns = [own[i] for own in lanes] + [[]] * (Kind.MIXED.width - len(lanes))
        table += [column + [spare] * (len(real) - len(column)) for column in columns]
    return table
