"""Let a group train on the sources' outputs that it gathered when it fired.

Lone and mixed neurons fetch those one by one, which is most of their work. So firing notes each
beside its weight, as the synapse's "signal". The note stays true until the group has trained,
because a source trains later, and a rule that acts by groups writes to no other neuron.
"""

from dataclasses import replace
from typing import Any

from numba.core import cgutils

from synnet.engine.compiled.cursor import ZERO, Cursor
from synnet.engine.compiled.handles import Attribute, Handle
from synnet.engine.compiled.layout import WEIGHT_ROWS
from synnet.engine.compiled.padding import PADDED
from synnet.engine.compiled.vectors import DOUBLE, INT

NOTING, NOTED = INT(1), INT(2)  # what a cursor's `signals` can be, besides 0 for neither


def before_firing(neurons: Handle, group: Cursor) -> Cursor:
    _count_noted(neurons, group, ZERO)  # even if an error cut the last sample short
    return replace(group, signals=NOTING)


def before_training(neurons: Handle, group: Cursor) -> Cursor:
    """Note the signals now if firing did not go through all the synapses, as when dropped."""
    builder, synapses = group.builder, neurons.attribute(f"{PADDED}synapses_in")
    assert synapses
    rows = synapses.follow(replace(group, signals=NOTING))
    noted = builder.bitcast(group.load("noted", _noted_cell(neurons, group)), INT)
    with (
        cgutils.if_unlikely(builder, builder.icmp_signed("<", noted, rows.other)),
        cgutils.for_range(builder, rows.other) as loop,
    ):
        synapses.type.nth(rows, loop.index)
    _count_noted(neurons, group, ZERO)
    return replace(group, signals=NOTED)


def note(synapses: Handle, cursor: Cursor, n: Any) -> None:
    """While a group fires, note the signals of its nth incoming synapses."""
    builder, source = cursor.builder, synapses.attribute("source")
    assert source
    with builder.if_then(builder.icmp_signed("==", cursor.signals, NOTING)):
        output = source.type.attribute("output").get(source.follow(cursor))
        cursor.store_all("signal", _place(cursor), synapses.width, output)
        _count_noted(synapses, cursor, cursor.plus(n, 1))


def noted_or(output: Attribute, width: int) -> Attribute:
    """Return the `output` at a synapse's far end, read from the signal where there is one."""

    def get(c: Cursor) -> Any:
        noted = c.builder.icmp_signed("==", c.signals, NOTED)
        return c.builder.select(noted, c.load("signal", _place(c), width), output.get(c))

    return output._replace(get=get)


def _place(synapse: Cursor) -> Any:
    return synapse.plus(synapse.at, len(WEIGHT_ROWS), synapse.header("synapses"))


def _noted_cell(handle: Handle, group: Cursor) -> Any:
    return group.cell(handle.rule.fields.index("packed_noted"))


def _count_noted(handle: Handle, group: Cursor, count: Any) -> None:
    group.store("noted", _noted_cell(handle, group), 1, group.builder.bitcast(count, DOUBLE))
