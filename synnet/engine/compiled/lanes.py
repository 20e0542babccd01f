"""How neurons act in compiled code: a group at a time, or on several rows at a time."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from synnet.engine.compiled.cursor import ONE, ZERO, Cursor
from synnet.engine.compiled.handles import Attribute, Method, register_handles
from synnet.engine.compiled.inlining import inline
from synnet.engine.compiled.layout import BLOCK, Kind
from synnet.engine.compiled.mixed import MixedNeurons
from synnet.engine.compiled.parts import Neurons, PlanHandle
from synnet.engine.compiled.rolls import roll_quads
from synnet.engine.compiled.rule import Rule
from synnet.engine.compiled.vectors import INT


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
        if name == "roll_dropout":
            in_lanes = Method(self, "roll_quads", roll_quads)
            with suppress(NumbaError):  # such as from a rule that branches on its roll
                in_lanes.resolve(cpu_target.typing_context, (), {})
                return self.to(in_lanes)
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
    calls = {Kind.ALONE: action.get_call_type(typing, (first, settings), {})}
    with suppress(NumbaError):  # a rule that fails on one of these would fail on the rest
        for kind in Kind.ALIKE_4, Kind.ALIKE_8, Kind.ALIKE_16, Kind.MIXED:
            lanes = (MixedNeurons if kind is Kind.MIXED else Neurons)(first.rule, kind.width, "own")
            calls[kind] = action.get_call_type(typing, (lanes, settings), {})

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cursor = Cursor.of(context, builder, args[1])
        size = cursor.record("size")

        def call(kind: Kind, group: Cursor) -> None:
            context.get_function(action, calls[kind])(builder, [group.value(), args[2]])

        in_turn, done = builder.append_basic_block("in_turn"), builder.append_basic_block("done")
        switch = builder.switch(cursor.record("kind"), in_turn)
        for kind in calls:  # each gets its own copy of the code, which LLVM fits to the constants
            switch.add_case(INT(kind.number), block := builder.append_basic_block(kind.name))
            builder.position_at_end(block)
            group = replace(cursor, width=INT(kind.width), may_be_frozen=ZERO, lanes=size)
            group = replace(group, floats=_afresh(builder, cursor.floats))
            if kind is Kind.ALONE:
                call(kind, group)
            else:
                _in_lanes(group, first.rule, kind.width, partial(call, kind))
            builder.branch(done)
        builder.position_at_end(in_turn)
        with cgutils.for_range(builder, size) as loop:
            from_end = cursor.plus(size, cursor.plus(loop.index, 1), -1)
            lane = builder.select(args[3], from_end, loop.index)
            call(Kind.ALONE, replace(cursor, slot=cursor.plus(cursor.slot, lane)))
        builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(action, first, settings, types.boolean), emit


def _in_lanes(group: Cursor, rule: Rule, width: int, call: Callable[[Cursor], None]) -> None:
    """A branch on `dropped` cannot differ by lane, so the two sorts of lane go in turn."""
    builder = group.builder
    awake = replace(group, guard=INT(rule.fields.index("dropped")))
    dropped = replace(awake, sense=ONE)
    at_once, in_two, done = (builder.append_basic_block() for _ in range(3))
    # With dropout, a look at the dice would cost more in branches guessed wrong than it saves.
    with builder.if_then(cgutils.is_null(builder, group.record("droppable"))):
        builder.cbranch(cgutils.is_null(builder, dropped.acting(width)), at_once, in_two)
    builder.branch(in_two)
    for block, turns in (at_once, [group]), (in_two, [awake, dropped]):
        builder.position_at_end(block)
        for lanes in turns:
            call(lanes)
        builder.branch(done)
    builder.position_at_end(done)


def _afresh(builder: Any, pointer: Any) -> Any:
    """Return a copy that LLVM takes for a new value, so that the loops ahead get it a register."""
    return builder.asm(ir.FunctionType(pointer.type, [pointer.type]), "", "=r,0", [pointer], True)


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
        return Cursor.of(context, builder, args[0]).value(lanes=INT(BLOCK), width=ONE)

    return Neurons(neuron.rule, BLOCK, "rows")(neuron), emit
