"""Roll dropout for four slots at a time, if the slots are in the order of the draws."""

from typing import Any

from numba.extending import intrinsic

from synnet.engine.compiled.cursor import ONE, Cursor
from synnet.engine.compiled.generator import draw
from synnet.engine.compiled.handles import Attribute
from synnet.engine.compiled.inlining import inline
from synnet.engine.compiled.layout import QUAD
from synnet.engine.compiled.parts import Neurons
from synnet.engine.compiled.vectors import INT, Flags, Vector


@inline
def roll_quads(plan: Any) -> None:
    if not len(plan.droppable_quads):  # they are not, in most irregular graphs
        plan.roll_in_turn()
    for first in plan.droppable_quads:
        neurons = _droppable_lanes(first)
        neurons.roll_dropout(_rolls(neurons))


class Quad(Neurons):
    """Neurons with nothing in common, so they have no gate or synapses, and a flag in each lane."""

    def attribute(self, name: str) -> Attribute | None:
        if name in self.rule.flags:
            return self.numbers(name)._replace(type=Flags(self.width))
        return None if name == "gate" else super().attribute(name)


@intrinsic
def _droppable_lanes(typing: Any, first: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        guard = INT(first.rule.fields.index("dropout"))
        return Cursor.of(context, builder, args[0]).value(lanes=INT(QUAD), guard=guard, sense=ONE)

    return Quad(first.rule, QUAD)(first), emit


@intrinsic
def _rolls(typing: Any, neurons: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cursor = Cursor.of(context, builder, args[0])
        return draw(cursor, cursor.acting(QUAD), QUAD)

    return Vector(QUAD)(neurons), emit
