"""Make `**` round in compiled code as it does in Python."""

import operator
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import TypingError
from numba.extending import intrinsic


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
class ExactPowers(FunctionPass):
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
