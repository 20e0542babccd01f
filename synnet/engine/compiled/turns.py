"""A branch on `dropped` cannot differ by lane, so the dropped and the awake lanes go in turn.

The dropped go first, and what they store in their fields is held back, to be stored in one go with
what the awake store there. Once the code is inlined, LLVM can tell which fields those are.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from synnet.engine.compiled.cursor import AWAKE, DROPPED, Cursor
from synnet.engine.compiled.handles import Attribute
from synnet.engine.compiled.layout import BLOCK
from synnet.engine.compiled.vectors import DOUBLE, INT, Vector

UNTOUCHED, HELD, STORED = map(INT, range(3))
SIZE = BLOCK + 1  # of what is held for one field: a float for each lane, and one of those states


def take_turns(
    group: Cursor, fields: tuple[str, ...], width: int, call: Callable[[Cursor], None]
) -> None:
    """Call for each sort of lane, or for all at once if none is dropped."""
    builder = group.builder
    at_once, in_two, done = (builder.append_basic_block() for _ in range(3))
    # With dropout, a look at the dice would cost more in branches guessed wrong than it saves.
    with builder.if_then(cgutils.is_null(builder, group.record("droppable"))):
        dropped = replace(group, turn=DROPPED).acting(width)
        builder.cbranch(cgutils.is_null(builder, dropped), at_once, in_two)
    builder.branch(in_two)
    builder.position_at_end(at_once)
    call(group)
    builder.branch(done)

    builder.position_at_end(in_two)
    with builder.goto_entry_block():
        # Not `alloca_once`, which would fill it with zeros for each sample.
        held = builder.alloca(ir.ArrayType(DOUBLE, len(fields) * SIZE))
    group = replace(group, held=builder.bitcast(held, DOUBLE.as_pointer()))
    places = [_places(group, row, width) for row in range(len(fields))]
    for _, state in places:
        builder.store(UNTOUCHED, state)
    call(dropped := replace(group, turn=DROPPED))
    call(replace(group, turn=AWAKE))
    for row, (value, state) in enumerate(places):
        with builder.if_then(builder.icmp_signed("==", builder.load(state), HELD)):
            dropped.store(fields[row], group.cell(row), width, builder.load(value, align=8))
    builder.branch(done)
    builder.position_at_end(done)


def held_back(name: str, row: int, width: int) -> Attribute:
    """Return a field of a group, which is number `row` of the rule's."""

    def held(c: Cursor, turn: Any) -> tuple[Any, Any]:
        """Return whether it is that turn and the dropped have stored a value, and that value."""
        b = c.builder
        value, state = (b.load(place, align=8) for place in _places(c, row, width))
        return b.and_(b.icmp_signed("==", c.turn, turn), cgutils.is_not_null(b, state)), value

    def get(c: Cursor) -> Any:
        return c.builder.select(*held(c, DROPPED), c.load(name, c.cell(row), width))

    def put(c: Cursor, new: Any) -> None:
        builder, (value, state), (merges, old) = c.builder, _places(c, row, width), held(c, AWAKE)
        with builder.if_else(builder.icmp_signed("==", c.turn, DROPPED)) as (hold, store):
            with hold:
                builder.store(new, value, align=8)
                builder.store(HELD, state)
            with store, builder.if_else(merges) as (both, alone):
                with both:
                    c.store_all(name, c.cell(row), width, c.in_turn(new, old))
                    builder.store(STORED, state)
                with alone:
                    c.store(name, c.cell(row), width, new)

    return Attribute(Vector(width), get, put)


def _places(group: Cursor, row: int, width: int) -> tuple[Any, Any]:
    """Return pointers to one field's held value and to its state."""
    b, kinds = group.builder, (ir.VectorType(DOUBLE, width), INT)
    value, state = (b.gep(group.held, [INT(row * SIZE + i)]) for i in (0, BLOCK))
    return b.bitcast(value, kinds[0].as_pointer()), b.bitcast(state, kinds[1].as_pointer())
