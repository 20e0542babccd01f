"""The compiled loops: those of loop.py, on a plan whose neurons act a group at a time."""

import re
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import cgutils, types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from synnet.engine.compiled.cache import enable_cache
from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.handles import Attribute, Method, register_handles
from synnet.engine.compiled.layout import WIDTHS
from synnet.engine.compiled.parts import Neurons, PlanHandle
from synnet.engine.compiled.rule import Rule
from synnet.engine.compiled.thaw import OPTIONS, inline, thaw
from synnet.engine.compiled.vectors import INT, bits
from synnet.engine.loop import Course
from synnet.engine.progress import announce
from synnet.errors import NotCompilableError


@inline
def _fire(neuron: Any, settings: Any) -> None:
    neuron.calculate_output()


@inline
def _train_output(neuron: Any, settings: Any) -> None:
    neuron.output_train(neuron.target, settings)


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
        neuron.target = target[i]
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
            call(width, mask=builder.xor(present, dropped))
            with builder.if_then(cgutils.is_not_null(builder, dropped)):
                call(width, mask=dropped, dropped=INT(1))
            builder.branch(done)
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
    flags = cursor.load(cursor.cell(rule.fields.index("dropped")), width)
    return bits(cursor.builder, cursor.builder.fcmp_ordered("!=", flags, flags.type(None)))


# The entry points. `_compile` gives them their `open_plan` and `loop`.
open_plan: Any = None
loop: Any = None


def train_rows(floats, ints, X, Y, shuffle, order, tally, start, stop, bar, means):  # type: ignore[no-untyped-def]
    course = Course(X, Y, shuffle, order, tally)
    return loop(open_plan(floats, ints), course, start, stop, bar, means)


def predict_rows(floats, ints, X, Y, outputs, losses):  # type: ignore[no-untyped-def]
    loop(open_plan(floats, ints), X, Y, outputs, losses)


_FLOATS, _INTS, _INT = types.float64[::1], types.int32[::1], types.int64
_ROWS = types.Array(types.float64, 2, "C", readonly=True)
_DATA = _FLOATS, _INTS, _ROWS, _ROWS
_ARGUMENTS = {
    "train_rows": (*_DATA, types.boolean, _INT[::1], _FLOATS, _INT, _INT, types.float64, _FLOATS),
    "predict_rows": (*_DATA, types.float64[:, ::1], _FLOATS),
}


_compiled: dict[str, dict[str, Any] | str] = {}  # by rule: its loops, or why it has none


def compile_loops(rule: Rule) -> dict[str, Any]:
    """Return the loops for `rule` by name: from memory, from Numba's cache, or newly compiled."""
    if rule.key not in _compiled:
        try:
            _compiled[rule.key] = {name: _compile(rule, name) for name in _ARGUMENTS}
        except Exception as error:  # Numba fails on unsupported Python in many different ways
            _compiled[rule.key] = _summarise(error)
    if isinstance(loops := _compiled[rule.key], str):
        raise NotCompilableError(loops)
    return loops


def _summarise(error: Exception) -> str:
    """Boil Numba's long report down to the cause and the innermost place."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = (line.strip() for line in text.splitlines() if not line.startswith("Failed in"))
    cause = next(filter(None, lines), type(error).__name__).rstrip(".:")
    place = re.search(r'File "(.+?)", line (\d+)', text)
    where = f" ({Path(place[1]).name}, line {place[2]})" if place else ""
    return f"this network's rule cannot be compiled{where}: {cause}"


def _compile(rule: Rule, name: str) -> Any:
    @intrinsic
    def open_plan(typing: Any, floats: Any, ints: Any) -> Any:
        announce(rule.key, "Compiling the neurons' methods, once; later runs start at once.")

        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(signature.args, args, strict=True)
            data = [context.make_array(kind)(context, builder, value).data for kind, value in pairs]
            return Cursor(context, builder, *data).value()

        return GroupedPlan(rule)(floats, ints), emit

    scope = globals() | {"open_plan": open_plan, "loop": thaw(rule.loops[name])}
    entry = FunctionType(scope[name].__code__, scope)
    entry.__qualname__ = f"{name}_{rule.key}"  # which names the file in the cache
    kernel = numba.njit(nogil=True, **OPTIONS)(entry)
    enable_cache(kernel)
    kernel.compile(_ARGUMENTS[name])
    kernel.disable_compile()
    return kernel
