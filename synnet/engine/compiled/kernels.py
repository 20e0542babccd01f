"""The entry points from Python into the compiled loops, and their compilation."""

import re
from collections.abc import Callable
from contextlib import suppress
from os.path import abspath
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core import types
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from synnet.engine.compiled.cache import enable_cache
from synnet.engine.compiled.cursor import Cursor
from synnet.engine.compiled.inlining import OPTIONS
from synnet.engine.compiled.lanes import GroupedPlan, predict_abreast
from synnet.engine.compiled.rule import NotCachedError, Rule
from synnet.engine.compiled.thaw import thaw
from synnet.engine.loop import Course
from synnet.engine.progress import announce
from synnet.errors import NotCompilableError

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


def compile_loops(rule: Rule, wait: bool) -> dict[str, Any]:
    """Return the loops by name: from memory, from the disk or, if we may `wait`, newly compiled."""

    def on_miss() -> None:
        if not wait:
            raise NotCachedError
        announce(rule.key, "Compiling the learning rule. This is needed only once.")

    if rule.key not in _compiled:
        try:
            loops = {n: _compile(rule, n, thaw(rule.loops[n]), on_miss) for n in _ARGUMENTS}
            if rule.rows_are_independent:
                with suppress(NumbaError):  # the rule branches on a value
                    loops["abreast"] = _compile(rule, "predict_rows", predict_abreast, on_miss)
            _compiled[rule.key] = loops
        except NotCachedError:
            raise
        except Exception as error:  # Numba fails on unsupported Python in many different ways
            _compiled[rule.key] = _summarise(error)
    if isinstance(found := _compiled[rule.key], str):
        raise NotCompilableError(found)
    return found


def _summarise(error: Exception) -> str:
    """Boil Numba's long report down to the cause and the innermost place in the rule."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    innermost = re.split(r"Failed in .*", text.split("During:")[0])[-1]
    lines = (line.strip() for line in innermost.splitlines())
    cause = next(filter(None, lines), type(error).__name__).rstrip(".:")
    if "NRT required" in text:
        cause = "compiled code cannot make text, lists or arrays"
    ours = tuple(str(Path(path).parent) for path in (__file__, numba.__file__))
    places = re.findall(r'File "(.+?)", line (\d+)', text)
    own = [(Path(file).name, line) for file, line in places if not abspath(file).startswith(ours)]
    where = " ({}, line {})".format(*own[0]) if own else ""
    return f"this network's rule cannot be compiled{where}: {cause}"


def _compile(rule: Rule, entry_point: str, loop: Any, on_miss: Callable[[], None]) -> Any:
    @intrinsic
    def open_plan(typing: Any, floats: Any, ints: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pairs = zip(signature.args, args, strict=True)
            numbers, wiring = (context.make_array(k)(context, builder, v).data for k, v in pairs)
            return Cursor(context, builder, numbers, wiring, held=numbers).value()

        return GroupedPlan(rule)(floats, ints), emit

    scope = globals() | {"open_plan": open_plan, "loop": loop}
    entry = FunctionType(scope[entry_point].__code__, scope)
    entry.__qualname__ = f"{loop.__name__}_{rule.key}"  # which names the file in the cache
    kernel = numba.njit(nogil=True, **OPTIONS)(entry)
    enable_cache(kernel, on_miss)
    kernel.compile(_ARGUMENTS[entry_point])
    kernel.disable_compile()
    return kernel
