"""The handles for a mixed group, whose lanes each have sources and dests of their own.

A synapse's cursor has its row of the group's padded table as `other`, and its number as `step`.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.handles import Attribute, Handle, Items
from synnet.engine.compiled.layout import BLOCK, PADDED_COLUMNS, WEIGHT_ROWS
from synnet.engine.compiled.padding import PADDED
from synnet.engine.compiled.parts import Neurons, Synapses
from synnet.engine.compiled.signals import note, noted_or
from synnet.engine.compiled.vectors import Vector, blend, join, spread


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
        row = c.plus(c.at, n, self.width * PADDED_COLUMNS[self.detail])
        synapses = replace(c, at=c.plus(c.record("weights"), n, self.width), other=row, step=n)
        if self.detail == "in":
            note(self.item, synapses, n)
        return synapses.value()


class MixedSynapses(Synapses):
    def attribute(self, name: str) -> Attribute | None:
        if name in ("source", "dest"):
            if name == ("source" if self.detail == "in" else "dest"):
                return self.to(FarNeurons(self.rule, self.width, name))
            return self.to(MixedNeurons(self.rule, self.width, "own"))
        if self.detail == "out" and name in ("weight", "prev_weight"):
            row = WEIGHT_ROWS.index(name)
            return _gathered(self, name, 1, lambda c: c.plus(0, row, c.header("synapses")))
        return super().attribute(name)

    def keep(self, cursor: Cursor, new: Any, old: Any) -> Any:
        """Return `new`, but `old` in the lanes that have come to the end of their own lists."""
        builder, counts = cursor.builder, cursor.records(f"{self.detail}_count", self.width)
        return blend(
            builder, builder.sub(spread(builder, cursor.step, self.width), counts), new, old
        )


class FarNeurons(Handle):
    """The "source" or the "dest" at the far end of one synapse of each lane."""

    def attribute(self, name: str) -> Attribute | None:
        fields = self.rule.fields
        if name in fields and name not in self.rule.flags:
            found = _gathered(self, name, 0, lambda c: fields.index(name) * BLOCK)
            is_signal = (self.detail, name) == ("source", "output")
            return noted_or(found, self.width) if is_signal else found
        return None


def _gathered(lanes: Handle, name: str, column: int, offset: Callable[[Cursor], Any]) -> Attribute:
    """Return a field that lies `offset` beyond each lane's entry in one column of the table."""

    def get(c: Cursor) -> Any:
        first = c.plus(c.other, column * lanes.width)
        pairs = (c.two_ints_at(c.plus(first, lane)) for lane in range(0, lanes.width, 2))
        entries = [entry for pair in pairs for entry in pair]
        return join(c.builder, [c.load(name, c.plus(entry, offset(c))) for entry in entries])

    return Attribute(Vector(lanes.width), get)
