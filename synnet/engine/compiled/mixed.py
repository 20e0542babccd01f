"""The handles for a mixed group, whose lanes each have sources and dests of their own.

A synapse's cursor has its row of the group's padded table as `other`.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.handles import Attribute, Handle, Items
from synnet.engine.compiled.layout import BLOCK, PADDED_COLUMNS, WEIGHT_ROWS
from synnet.engine.compiled.padding import PADDED
from synnet.engine.compiled.parts import Neurons, Synapses
from synnet.engine.compiled.vectors import INDEX, INT, Vector, blend, join, spread


class MixedNeurons(Neurons):
    def attribute(self, name: str) -> Attribute | None:
        if name.startswith(PADDED):
            side = name.rpartition("_")[2]
            return self.to(
                MixedList(self.rule, self.width, side),
                at=lambda c: c.record(f"padded_{side}_at"),
                other=lambda c: c.record(f"padded_{side}_count"),
            )
        return None if name in ("synapses_in", "synapses_out") else super().attribute(name)


class MixedList(Items):
    @property
    def item(self) -> Handle:  # type: ignore[override]
        return MixedSynapses(self.rule, self.width, self.detail)

    def nth(self, c: Cursor, n: Any) -> Any:
        row = c.plus(c.at, n, 1 + self.width * PADDED_COLUMNS[self.detail])
        return c.value(at=c.plus(c.record("weights"), n, self.width), other=row)


class MixedSynapses(Synapses):
    def attribute(self, name: str) -> Attribute | None:
        if name in ("source", "dest"):
            far = name == ("source" if self.detail == "in" else "dest")
            return self.to((FarNeurons if far else MixedNeurons)(self.rule, self.width, "own"))
        if self.detail == "out" and name in ("weight", "prev_weight"):
            row = WEIGHT_ROWS.index(name)
            return _gathered(self, name, 1, lambda c: c.plus(0, row, c.header("synapses")))
        return super().attribute(name)

    def keep(self, cursor: Cursor, new: Any, old: Any) -> Any:
        """Return `new`, but `old` in the lanes that have come to the end of their own lists."""
        builder, count = cursor.builder, 2 * self.width
        # Move each lane's bit to its sign. By halves, as the table's ints are spread most cheaply.
        halves = spread(builder, builder.trunc(cursor.int_at(cursor.other), INDEX), count)
        signs = builder.shl(halves, halves.type([31 - half // 2 for half in range(count)]))
        return blend(builder, builder.bitcast(signs, ir.VectorType(INT, self.width)), new, old)


class FarNeurons(Handle):
    """The neurons at the far ends of one synapse of each lane."""

    def attribute(self, name: str) -> Attribute | None:
        fields = self.rule.fields
        if name in fields and name not in self.rule.flags:
            return _gathered(self, name, 0, lambda c: fields.index(name) * BLOCK)
        return None


def _gathered(lanes: Handle, name: str, column: int, offset: Callable[[Cursor], Any]) -> Attribute:
    """Return a field that lies `offset` beyond each lane's entry in one column of the table."""

    def get(c: Cursor) -> Any:
        first = c.plus(c.other, 1 + column * lanes.width)
        pairs = (c.two_ints_at(c.plus(first, lane)) for lane in range(0, lanes.width, 2))
        entries = [entry for pair in pairs for entry in pair]
        return join(c.builder, [c.load(name, c.plus(entry, offset(c))) for entry in entries])

    return Attribute(Vector(lanes.width), get)
