"""How neurons act in compiled code: a group at a time, or on several rows at a time."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from numba.core import cgutils, types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from synnet.engine.compiled.cursor import ONE, ZERO, Cursor
from synnet.engine.compiled.handles import Attribute, Either, Method, register_handles
from synnet.engine.compiled.inlining import inline
from synnet.engine.compiled.layout import ALIKE, BLOCK, MIXED, Kind
from synnet.engine.compiled.mixed import MixedNeurons
from synnet.engine.compiled.parts import Neurons, PlanHandle
from synnet.engine.compiled.rolls import roll_quads
from synnet.engine.compiled.signals import before_firing, before_training
from synnet.engine.compiled.turns import take_turns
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
        _act(_fire, first, plan.settings)


@inline
def _hand_out(plan: Any, target: Any) -> None:
    for i, neuron in enumerate(plan.outputs):
        neuron.packed_target = target[i]


@inline
def _train_groups(plan: Any, target: Any) -> None:
    _hand_out(plan, target)
    for first in plan.groups_backward:
        if _is_output(first):
            _act(_train_output, first, plan.settings)
        else:
            _act(_train_hidden, first, plan.settings)


@inline
def _train_in_order(plan: Any, target: Any) -> None:
    """`Plan.learn`, without the `reversed` that Numba lacks."""
    _hand_out(plan, target)
    for neuron in plan.active_backward:
        if _is_output(neuron):
            _train_output(neuron, plan.settings)
        else:
            _train_hidden(neuron, plan.settings)


class GroupedPlan(PlanHandle):
    """A plan that acts by groups where the rule compiles for vectors, and else in its own order.

    Such a rule writes to no other neuron, so it cannot tell that the groups' order is another.
    """

    def attribute(self, name: str) -> Attribute | None:
        in_lanes = {"roll_dropout": roll_quads, "fire": _fire_groups, "learn": _train_groups}
        found = super().attribute("roll_dropout" if name == "roll_in_turn" else name)
        if found and name in in_lanes:
            plain = Method(self, "in_order", _train_in_order) if name == "learn" else found.type
            return self.to(Either(Method(self, f"{name}_in_lanes", in_lanes[name]), plain))
        return found


register_handles()


@intrinsic
def _is_output(typing: Any, neuron: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return Cursor.of(context, builder, args[0]).record("is_output")

    return types.int64(neuron), emit


@intrinsic
def _act(typing: Any, action: Any, first: Any, settings: Any) -> Any:
    """Call `action` for the group that `first` leads."""

    def resolve(neurons: Neurons) -> Any:
        return action.get_call_type(typing, (neurons, settings), {})

    calls = {kind: resolve(Neurons(first.rule, kind.width, "own")) for kind in ALIKE}
    with suppress(NumbaError):  # such as from a loop that cannot be padded
        calls |= {kind: resolve(MixedNeurons(first.rule, kind.width, "own")) for kind in MIXED}
    prepare_signals = before_firing if action.dispatcher is _fire else before_training

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        cursor = Cursor.of(context, builder, args[1])
        size = cursor.record("size")

        def call(kind: Kind, group: Cursor) -> None:
            code = action.dispatcher.overloads[calls[kind].args]
            context.add_linking_libs([code.library])
            status, _ = context.call_internal_no_propagate(
                builder, code.fndesc, calls[kind], [group.value(), args[2]]
            )
            with (  # a turn that no lane takes must not raise either
                cgutils.if_unlikely(builder, status.is_error),
                builder.if_then(cgutils.is_not_null(builder, group.acting(kind.width))),
            ):
                context.call_conv.return_status_propagate(builder, status)

        singly, done = builder.append_basic_block("singly"), builder.append_basic_block("done")
        switch = builder.switch(cursor.record("kind"), singly)  # FROZEN, and MIXED if it failed
        for kind in calls:  # each gets its own copy of the code, which LLVM fits to the constants
            switch.add_case(INT(kind.number), block := builder.append_basic_block(kind.name))
            builder.position_at_end(block)
            group = replace(cursor, width=INT(kind.width), may_be_frozen=ZERO, lanes=size)
            group = group.renewed()
            if kind in (Kind.ALONE, *MIXED):
                group = prepare_signals(calls[kind].args[0], group)
            if kind is Kind.ALONE:
                call(kind, group)
            else:
                take_turns(group, first.rule.fields, kind.width, partial(call, kind))
            builder.branch(done)
        builder.position_at_end(singly)
        with cgutils.for_range(builder, size) as loop:
            call(Kind.ALONE, replace(cursor, slot=cursor.plus(cursor.slot, loop.index)))
        builder.branch(done)
        builder.position_at_end(done)
        return context.get_dummy_value()

    return types.none(action, first, settings), emit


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
