"""The value behind every handle: where it points in the packed arrays, and how to read there."""

from dataclasses import dataclass, replace
from typing import Any, Self

from llvmlite import ir

from synnet.engine.compiled.layout import BLOCK, FLOAT_HEADER, INT_HEADER, RECORD
from synnet.engine.compiled.vectors import AVX2, DOUBLE, INDEX, INT, call, spread

ZERO, ONE, EVERY_LANE = INT(0), INT(1), INT((1 << BLOCK) - 1)
PARTS = ("floats", "ints", "slot", "at", "other", "step", "mask", "dropped")
LAYOUT = ir.LiteralStructType([DOUBLE.as_pointer(), INDEX.as_pointer(), *[INT] * 6])
FENCE = "llvm.arithmetic.fence"


@dataclass(frozen=True)
class Cursor:
    """The fields are LLVM values; each method emits instructions through `builder`."""

    context: Any
    builder: Any
    floats: Any
    ints: Any
    slot: Any = ZERO  # of the neuron, or of the first neuron in a group
    at: Any = ZERO  # a synapse's place, a list's start or a gate's number
    other: Any = ZERO  # the slot at a synapse's far end, or a list's length
    step: Any = ZERO  # from one lane's outgoing weight to the next lane's
    mask: Any = ONE  # a bit for each lane that takes part
    dropped: Any = ZERO  # whether those lanes are the dropped ones

    @classmethod
    def of(cls, context: Any, builder: Any, value: Any) -> Self:
        return cls(context, builder, *(builder.extract_value(value, i) for i in range(len(PARTS))))

    def value(self, **changes: Any) -> Any:
        """Return this cursor, with changes, as one LLVM value."""
        changed, value = replace(self, **changes), ir.Constant(LAYOUT, ir.Undefined)
        for i, part in enumerate(PARTS):
            value = self.builder.insert_value(value, getattr(changed, part), i)
        return value

    def plus(self, start: Any, count: Any, step: Any = 1) -> Any:
        """Return start + count * step."""
        start, count, step = (INT(n) if isinstance(n, int) else n for n in (start, count, step))
        return self.builder.add(start, self.builder.mul(count, step))

    def int_at(self, index: Any) -> Any:
        return self.builder.zext(self._constant(self.builder.gep(self.ints, [index])), INT)

    def header(self, name: str) -> Any:
        if name in FLOAT_HEADER:
            return self._constant(self.pointer(INT(FLOAT_HEADER.index(name))))
        return self.int_at(INT(INT_HEADER.index(name)))

    def record(self, name: str) -> Any:
        return self.int_at(self.plus(self.slot, RECORD.index(name), BLOCK))

    def _constant(self, pointer: Any) -> Any:
        """Load something that no run changes, and let LLVM know, so that it leaves the loops."""
        value = self.builder.load(pointer)
        value.set_metadata("invariant.load", self.builder.module.add_metadata([]))
        return self._only("constants", value)

    def pointer(self, index: Any, width: int = 1) -> Any:
        pointer = self.builder.gep(self.floats, [index])
        kind = DOUBLE if width == 1 else ir.VectorType(DOUBLE, width)
        return self.builder.bitcast(pointer, kind.as_pointer())

    def load(self, field: str, index: Any, width: int = 1) -> Any:
        return self._only(field, self.builder.load(self.pointer(index, width), align=8))

    def store(self, field: str, index: Any, width: int, value: Any) -> None:
        """Store `value`, but only in the lanes that take part."""
        if width > 1:
            value = self._blend(value, self.load(field, index, width), width)
        self._only(field, self.builder.store(value, self.pointer(index, width), align=8))

    def _only(self, field: str, access: Any) -> Any:
        """Tell LLVM that no other field is touched, so that it may take several synapses at once."""
        node = self.builder.module.add_metadata
        kind = node([field, node(["synnet"]), INT(0)])
        access.set_metadata("tbaa", node([kind, kind, INT(0)]))
        return access

    def _blend(self, new: Any, old: Any, width: int) -> Any:
        builder, ints = self.builder, ir.VectorType(INT, width)
        if not AVX2:
            bits = builder.trunc(self.mask, ir.IntType(width))
            lanes = builder.bitcast(bits, ir.VectorType(ir.IntType(1), width))
            return builder.select(lanes, new, old)
        # The fences compute nothing. They keep LLVM from undoing the sign bits that a blend reads,
        # and from making a masked store, with which AMD's processors train half as fast.
        signs = builder.shl(spread(builder, self.mask, width), ints([*range(63, 63 - width, -1)]))
        signs = call(builder, FENCE, builder.bitcast(signs, new.type))
        lanes = builder.icmp_signed("<", builder.bitcast(signs, ints), ints(None))
        blend = builder.select(lanes, new, call(builder, FENCE, old))
        if width < BLOCK:
            return blend
        # lanes.py branches on this test, so LLVM settles it and drops the blend for a full block.
        return builder.select(builder.icmp_unsigned("==", self.mask, EVERY_LANE), new, blend)

    def cell(self, field: int) -> Any:
        """Return the index of one of this neuron's fields."""
        return self.plus(self.slot, field, BLOCK)
