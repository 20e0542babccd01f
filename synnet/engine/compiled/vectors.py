"""A Numba type for several floats that add, subtract, multiply and divide side by side.

Each lane rounds exactly as a single float would. There is no comparison, so code that branches
on a value does not compile for vectors, and runs a lane at a time instead.
"""

import operator
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

DOUBLE, INDEX = ir.DoubleType(), ir.IntType(32)


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer | types.Float) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(DOUBLE, kind.width))


def floats(width: int) -> Any:
    """Return the Numba type of that many floats."""
    return types.float64 if width == 1 else Vector(width)


def join(builder: Any, lanes: list[Any]) -> Any:
    """Return one value made of several floats."""
    if len(lanes) == 1:
        return lanes[0]
    vector = ir.Constant(ir.VectorType(DOUBLE, len(lanes)), ir.Undefined)
    for i, lane in enumerate(lanes):
        vector = builder.insert_element(vector, lane, INDEX(i))
    return vector


@lower_cast(types.Number, Vector)
def _broadcast(context: Any, builder: Any, source: Any, vector: Vector, value: Any) -> Any:
    blank = ir.Constant(ir.VectorType(DOUBLE, vector.width), ir.Undefined)
    single = context.cast(builder, value, source, types.float64)
    first = builder.insert_element(blank, single, INDEX(0))
    return builder.shuffle_vector(
        first, blank, ir.Constant(ir.VectorType(INDEX, vector.width), None)
    )


def _define(function: Any, instruction: str, arity: int) -> None:
    def result(context: Any, *operands: Any) -> Any:
        vector = next((each for each in operands if isinstance(each, Vector)), None)
        if vector and all(each == vector or vector.unify(context, each) for each in operands):
            return vector(*[vector] * arity)
        return None

    @type_callable(function)
    def typing(context: Any) -> Any:
        if arity == 1:
            return lambda a: result(context, a)
        return lambda a, b: result(context, a, b)

    @lower_builtin(function, *[Vector] * arity)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return getattr(builder, instruction)(*args)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    _define(getattr(operator, _name), _instruction, 2)
    _define(getattr(operator, f"i{_name}"), _instruction, 2)
_define(operator.neg, "fneg", 1)
