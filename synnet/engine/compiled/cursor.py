"""The value behind every handle: where it points in the packed arrays, and how to read there."""

import sys
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from llvmlite import ir

from synnet.engine.compiled.layout import BLOCK, FLOAT_HEADER, INT_HEADER, QUAD, RECORD, WEIGHT_ROWS
from synnet.engine.compiled.vectors import AVX2, DOUBLE, INDEX, INT, bits, blend, call
from synnet.engine.state import FIELDS

ZERO, ONE = INT(0), INT(1)
FLOATS = DOUBLE.as_pointer()
EVERY, AWAKE, DROPPED = map(INT, range(3))


@dataclass(frozen=True)
class Cursor:
    """The fields are LLVM values; each method emits instructions through `builder`.

    The last five are constants wherever speed matters, so LLVM drops the code that they rule out.
    """

    context: Any
    builder: Any
    floats: Any
    ints: Any
    held: Any  # what dropped lanes have yet to store (turns.py); without turns, any readable floats
    slot: Any = ZERO  # of the neuron, or of the first neuron in a group
    at: Any = ZERO  # a synapse's place, a list's start or a gate's number
    other: Any = ZERO  # the slot at a synapse's far end, or a list's length
    step: Any = ZERO  # from one lane's outgoing weight to the next lane's
    lanes: Any = ONE  # how many hold a neuron; the rest may be given any numbers
    learning: Any = ZERO  # 1 inside one of this neuron's training methods
    width: Any = ONE  # of the neuron's group
    may_be_frozen: Any = ONE  # 0 if none of its incoming synapses is
    signals: Any = ZERO  # whether its sources' outputs are being noted, or have been: signals.py
    turn: Any = EVERY  # which lanes act

    @classmethod
    def of(cls, context: Any, builder: Any, value: Any) -> Self:
        return cls(context, builder, *(builder.extract_value(value, i) for i in range(len(PARTS))))

    def value(self, **changes: Any) -> Any:
        """Return this cursor, with changes, as one LLVM value."""
        changed, value = replace(self, **changes), ir.Constant(LAYOUT, ir.Undefined)
        for i, part in enumerate(PARTS):
            value = self.builder.insert_value(value, getattr(changed, part), i)
        return value

    def renewed(self) -> Self:
        """Return a copy whose `floats` LLVM takes for new, so the loops ahead get it a register."""
        kind = ir.FunctionType(FLOATS, [FLOATS])
        return replace(self, floats=self.builder.asm(kind, "", "=r,0", [self.floats], True))

    def plus(self, start: Any, count: Any, step: Any = 1) -> Any:
        """Return start + count * step."""
        start, count, step = (INT(n) if isinstance(n, int) else n for n in (start, count, step))
        return self.builder.add(start, self.builder.mul(count, step))

    def int_at(self, index: Any) -> Any:
        return self.builder.zext(self._constant(self.builder.gep(self.ints, [index])), INT)

    def two_ints_at(self, index: Any) -> list[Any]:
        """Read two neighbours with one load, which loops of little else are glad of."""
        builder = self.builder
        both = self._constant(builder.bitcast(builder.gep(self.ints, [index]), INT.as_pointer()))
        halves = [builder.and_(both, INT(2**32 - 1)), builder.lshr(both, INT(32))]
        return halves if sys.byteorder == "little" else halves[::-1]

    def header(self, name: str) -> Any:
        if name in FLOAT_HEADER:
            return self._constant(self.pointer(INT(FLOAT_HEADER.index(name))))
        return self.int_at(INT(INT_HEADER.index(name)))

    def record(self, name: str) -> Any:
        return self.int_at(self.plus(self.slot, RECORD.index(name), BLOCK))

    def records(self, name: str, width: int) -> Any:
        """Return one entry of each lane's record."""
        first = self.builder.gep(self.ints, [self.cell(RECORD.index(name))])
        entries = self.builder.bitcast(first, ir.VectorType(INDEX, width).as_pointer())
        return self.builder.zext(self._constant(entries), ir.VectorType(INT, width))

    def _constant(self, pointer: Any) -> Any:
        """Load something that no run changes, and let LLVM know, so that it leaves the loops."""
        value = self.builder.load(pointer, align=4)
        value.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return self._only("constants", value)

    def _only(self, field: str, access: Any) -> Any:
        """Tell LLVM that no other field is touched, so it may take several synapses at once."""
        node = self.builder.module.add_metadata
        kind = node([field, node(["synnet"]), INT(0)])
        access.set_metadata("tbaa", node([kind, kind, INT(0)]))
        return access

    def pointer(self, index: Any, width: int = 1) -> Any:
        pointer = self.builder.gep(self.floats, [index])
        kind = DOUBLE if width == 1 else ir.VectorType(DOUBLE, width)
        return self.builder.bitcast(pointer, kind.as_pointer())

    def cell(self, field: Any) -> Any:
        """Return the index of one of this neuron's fields."""
        return self.plus(self.slot, field, BLOCK)

    def load(self, field: str, index: Any, width: int = 1) -> Any:
        return self._only(field, self.builder.load(self.pointer(index, width), align=8))

    def store(self, field: str, index: Any, width: int, value: Any) -> None:
        """Store `value` in the lanes whose turn it is."""
        if width > 1:
            old = self._afresh(index, width)
            if AVX2 and width == QUAD:  # computes nothing, but rules out a masked store
                old = call(self.builder, "llvm.arithmetic.fence.{}", old)
            value = self.in_turn(value, old, in_loop=field in WEIGHT_ROWS)
        self.store_all(field, index, width, value)

    def store_all(self, field: str, index: Any, width: int, value: Any) -> None:
        self._only(field, self.builder.store(value, self.pointer(index, width), align=8))

    def in_turn(self, value: Any, others: Any, in_loop: bool = False) -> Any:
        """Return `value` in the lanes whose turn it is, and else `others`."""
        builder, dropped = self.builder, self._dropped(value.type.count, in_loop)
        blends = blend(builder, dropped, others, value), blend(builder, dropped, value, others)
        return self._by_turn(value, *blends)

    def acting(self, width: int) -> Any:
        """Return a bit for each lane that holds a neuron whose turn it is."""
        builder, flags = self.builder, self._dropped(width)
        present = builder.sub(builder.shl(ONE, self.lanes), ONE)
        dropped = bits(builder, builder.icmp_signed("<", flags, flags.type(None)))
        return builder.and_(present, self._by_turn(present, builder.not_(dropped), dropped))

    def _afresh(self, index: Any, width: int) -> Any:
        """Not by `load`, for which LLVM would keep an earlier value, and run out of registers."""
        return self.builder.load(self.pointer(index, width), align=8)

    def _dropped(self, width: int, in_loop: bool = False) -> Any:
        index = self.cell(FIELDS.index("dropped"))
        flags = self.load("dropped", index, width) if in_loop else self._afresh(index, width)
        return self.builder.bitcast(flags, ir.VectorType(INT, width))

    def _by_turn(self, every: Any, awake: Any, dropped: Any) -> Any:
        builder = self.builder
        some = builder.select(builder.icmp_signed("==", self.turn, AWAKE), awake, dropped)
        return builder.select(builder.icmp_signed("==", self.turn, EVERY), every, some)


PARTS = [part.name for part in fields(Cursor)[2:]]
LAYOUT = ir.LiteralStructType([FLOATS, INDEX.as_pointer(), FLOATS, *[INT] * (len(PARTS) - 3)])
