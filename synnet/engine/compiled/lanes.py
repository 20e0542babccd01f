"""How neurons act in compiled code: a group at a time, or on several rows at a time."""

from contextlib import suppress
from typing import Any

from numba.core import cgutils, types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from synnet.engine.compiled.cursor import EVERY_LANE, Cursor
from synnet.engine.compiled.handles import Attribute, Method, register_handles
from synnet.engine.compiled.inlining import inline
from synnet.engine.compiled.layout import BLOCK, WIDTHS
from synnet.engine.compiled.parts import Neurons, PlanHandle
from synnet.engine.compiled.rule import Rule
from synnet.engine.compiled.vectors import AVX2, INT, bits


@inline
def _fire(neuron: Any, settings: Any) -> None:
    neuron.calculate_output()


@inline
def _train_output(neuron: Any, settings: Any) -> None:
    neuron.output_train(neuron.packed_target, settings)


@inline
def _train_hidden(neuron: Any, settings: Any) -> None:
    neuron.hidden_train(settings)


@inline
def _fire_groups(plan: Any) -> None:
    for first in plan.groups:
        _act(_fire, first, plan.settings, False)


@inline
def _train_groups(plan: Any, target: Any) -> None:
    for i, neuron in enumerate(plan.outputs):
        neuron.packed_target = target[i]
    for first in plan.groups_backward:
        if _is_output(first):
            _act(_train_output, first, plan.settings, True)
        else:
            _act(_train_hidden, first, plan.settings, True)


class GroupedPlan(PlanHandle):
    def attribute(self, name: str) -> Attribute | None:
        function = {"fire": _fire_groups, "learn": _train_groups}.get(name)
        return self.to(Method(self, name, function)) if function else super().attribute(name)


register_handles()


@intrinsic
def _is_output(typing: Any, neuron: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Cursor.of(context, builder, args[0]).record("is_output")

    return types.int64(neuron), emit


@intrinsic
def _act(typing: Any, action: Any, first: Any, settings: Any, backward: Any) -> Any:
    """Call `action` for the group that `first` leads: on vectors if the rule allows it."""
    calls = {1: action.get_call_type(typing, (first, settings), {})}
    with suppress(NumbaError):
        for width in WIDTHS:
            calls[width] = action.get_call_type(
                typing, (Neurons(first.rule, width, "own"), settings), {}
            )

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cursor = Cursor.of(context, builder, args[1])
        size = cursor.record("size")

        def call(width: int, **changes: Any) -> None:
            context.get_function(action, calls[width])(builder, [cursor.value(**changes), args[2]])

        in_turn, done = builder.append_basic_block("in_turn"), builder.append_basic_block("done")
        switch = builder.switch(cursor.record("width"), in_turn)
        for width in list(calls)[1:]:
            switch.add_case(INT(width), block := builder.append_basic_block("lanes"))
            builder.position_at_end(block)
            # A branch on `dropped` cannot differ by lane, so the two sorts of lane go in turn.
            present = builder.sub(builder.shl(INT(1), size), INT(1))
            dropped = _dropped_lanes(cursor, first.rule, width)
            mask = builder.xor(present, dropped)
            if AVX2 and width == BLOCK:  # a full block gets a copy of the code with no blends
                with builder.if_then(builder.icmp_unsigned("==", mask, EVERY_LANE)):
                    call(width, mask=EVERY_LANE)
                    builder.branch(done)
            call(width, mask=mask)
            with builder.if_then(cgutils.is_not_null(builder, dropped)):
                call(width, mask=dropped, dropped=INT(1))
            builder.branch(done)
        # A lone neuron with nothing frozen gets a copy of the code, which LLVM makes tighter.
        switch.add_case(INT(1), block := builder.append_basic_block("alone"))
        builder.position_at_end(block)
        with builder.if_then(cgutils.is_null(builder, cursor.record("any_frozen"))):
            call(1)
            builder.branch(done)
        builder.branch(in_turn)
        builder.position_at_end(in_turn)
        with cgutils.for_range(builder, size) as loop:
            lane = builder.select(
                args[3], cursor.plus(size, cursor.plus(loop.index, 1), -1), loop.index
            )
            call(1, slot=cursor.plus(cursor.slot, lane))
        builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(action, first, settings, types.boolean), emit


def _dropped_lanes(cursor: Cursor, rule: Rule, width: int) -> Any:
    flags = cursor.load("dropped", cursor.cell(rule.fields.index("dropped")), width)
    return bits(cursor.builder, cursor.builder.fcmp_ordered("!=", flags, flags.type(None)))


@inline
def predict_abreast(plan: Any, X: Any, Y: Any, outputs: Any, losses: Any) -> None:
    """Like `loop.predict_rows` without targets, on a packing with a lane for each of BLOCK rows."""
    for lane in range(BLOCK):
        _in_lane(plan, lane).wake()
    for start in range(0, len(X), BLOCK):
        rows = range(start, min(start + BLOCK, len(X)))
        for row in rows:
            _in_lane(plan, row - start).set_inputs(X[row])
        for neuron in plan.active:
            _in_all_lanes(neuron).calculate_output()
        for row in rows:
            for i, neuron in enumerate(_in_lane(plan, row - start).outputs):
                outputs[row, i] = neuron.output


@intrinsic
def _in_lane(typing: Any, plan: Any, lane: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cursor = Cursor.of(context, builder, args[0])
        return cursor.value(floats=cursor.pointer(args[1]))

    return plan(plan, types.int64), emit


@intrinsic
def _in_all_lanes(typing: Any, neuron: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Cursor.of(context, builder, args[0]).value(mask=EVERY_LANE)

    return Neurons(neuron.rule, BLOCK, "rows")(neuron), emit
