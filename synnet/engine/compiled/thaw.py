"""Turn frozen functions into ones that Numba compiles on first use."""

import math
import operator
from types import CellType, FunctionType, ModuleType
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.core.untyped_passes import IRProcessing
from numba.extending import intrinsic, typeof_impl

from synnet.engine.compiled.exp import exp
from synnet.engine.compiled.freeze import Function, Namespace, Opaque

OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}  # no reference counts, so no allocation
_jitted: dict[str, Any] = {}


def thaw(frozen: Any) -> Any:
    """Return what compiled code should see in place of a frozen value."""
    if isinstance(frozen, Namespace):
        module = ModuleType(frozen.name)
        vars(module).update({name: thaw(value) for name, value in frozen.members.items()})
        return module
    if not isinstance(frozen, Function):
        return exp if frozen is math.exp else frozen
    if (key := repr(frozen)) not in _jitted:
        scope = {"__name__": __name__} | {name: thaw(v) for name, v in frozen.globals.items()}
        closure = tuple(CellType(thaw(value)) for value in frozen.closure)
        _jitted[key] = inline(FunctionType(frozen.code, scope, None, frozen.defaults, closure))
    return _jitted[key]


def inline(function: Any) -> Any:
    """Jit a function that only compiled code will call."""
    return numba.njit(
        forceinline=True, no_cpython_wrapper=True, pipeline_class=_Compiler, **OPTIONS
    )(function)


@typeof_impl.register(Opaque)
def _refuse(value: Opaque, context: Any) -> None:
    raise TypingError(value.why)


@intrinsic
def _pow(typing: Any, base: Any, power: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()] * 2)
        function = cgutils.get_or_insert_function(builder.module, kind, "pow")
        function.attributes.add("nobuiltin")
        return builder.call(function, args)

    if isinstance(base, types.Number) and isinstance(power, types.Number):
        return types.float64(types.float64, types.float64), emit
    raise TypingError("** takes plain numbers")  # so a vector goes a lane at a time


@register_pass(mutates_CFG=False, analysis_only=False)
class _ExactPowers(FunctionPass):
    """Numba makes x * x * x of x ** 3. Python calls the C library, which rounds only once."""

    _name = "synnet_exact_powers"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for statement in block.body:
                value: Any = getattr(statement, "value", None)
                if getattr(value, "op", None) in ("binop", "inplace_binop") and value.fn in _POWERS:
                    statement.value = type(value).binop(
                        operator.pow, value.lhs, value.rhs, value.loc
                    )
                    statement.value.fn = _pow
        return True


_POWERS = (operator.pow, operator.ipow)


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_ExactPowers, IRProcessing)
        pipeline.finalize()
        return [pipeline]
