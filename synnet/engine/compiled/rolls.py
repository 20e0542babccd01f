"""Roll dropout for four slots at a time, unless some neuron among them has no dropout."""

from typing import Any

from llvmlite import ir
from numba.core import types
from numba.extending import intrinsic

from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.generator import foresee, fractions, pass_rolls
from synnet.engine.compiled.handles import Attribute
from synnet.engine.compiled.inlining import inline
from synnet.engine.compiled.layout import QUAD
from synnet.engine.compiled.parts import Neurons
from synnet.engine.compiled.vectors import DOUBLE, INT, Flags, Vector

WORDS, FLOATS = ir.VectorType(INT, QUAD), ir.VectorType(DOUBLE, QUAD)


@inline
def roll_quads(plan: Any) -> None:
    if len(plan.droppable_quads):
        plan = _renewed(plan)
        ahead = _draw_bits(plan, 0)  # one quad ahead, so that the processor need not wait
        for n, first in enumerate(plan.droppable_quads):
            rolls, ahead = _rolls(ahead), _draw_bits(plan, n + 1)
            _as_quad(first).roll_dropout(rolls)
        _pass_rolls(plan)
    else:
        plan.roll_in_turn()


class Quad(Neurons):
    """Neurons with nothing in common, so they have no gate or synapses, and a flag in each lane."""

    def attribute(self, name: str) -> Attribute | None:
        if name in self.rule.flags:
            return self.numbers(name)._replace(type=Flags(self.width))
        return None if name == "gate" else super().attribute(name)


@intrinsic
def _renewed(typing: Any, plan: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Cursor.of(context, builder, args[0]).renewed().value()

    return plan(plan), emit


@intrinsic
def _as_quad(typing: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Cursor.of(context, builder, args[0]).value(lanes=INT(QUAD))

    return Quad(first.rule, QUAD)(first), emit


@intrinsic
def _draw_bits(typing: Any, plan: Any, quad: Any) -> Any:
    """Return the random bits for the quad with that number, in the guise of floats."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        c = Cursor.of(context, builder, args[0])
        start = c.plus(c.header("jumps"), args[1], 2 * QUAD)
        words = (c.load("jumps", c.plus(start, row, QUAD), QUAD) for row in range(2))
        return builder.bitcast(foresee(c, *(builder.bitcast(w, WORDS) for w in words)), FLOATS)

    return Vector(QUAD)(plan, types.int64), emit


@intrinsic
def _rolls(typing: Any, random_bits: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return fractions(builder, builder.bitcast(args[0], WORDS))

    return random_bits(random_bits), emit


@intrinsic
def _pass_rolls(typing: Any, plan: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pass_rolls(Cursor.of(context, builder, args[0]))
        return context.get_dummy_value()

    return types.none(plan), emit
