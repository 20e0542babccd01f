"""A Numba type for several floats that add, subtract, multiply and divide side by side.

Each lane rounds exactly as a single float would. A comparison has no truth value, so code that
branches on one does not compile for vectors, and runs a lane at a time instead.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.core.errors import TypingError
from numba.core.typeconv import Conversion
from numba.extending import lower_builtin, lower_cast, models, register_model, type_callable

from synnet.engine.compiled.layout import QUAD

DOUBLE, INT, INDEX = ir.DoubleType(), ir.IntType(64), ir.IntType(32)
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
AVX2 = {"+avx2", "-avx512f"} <= {*_FEATURES.split(",")}  # and nothing wider


class Vector(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Vector{width}")

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer | types.Float) else None

    def unify(self, context: Any, other: Any) -> Any:
        return self if self.can_convert_from(context, other) else None


class Flags(types.Type):
    """What `<` gives for vectors: -1.0 or 0.0 in each lane. It can be stored, but not tested."""

    def __init__(self, width: int) -> None:
        self.width = width
        super().__init__(f"Flags{width}")


@register_model(Flags)
@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Vector) -> None:
        super().__init__(manager, kind, ir.VectorType(DOUBLE, kind.width))


def floats(width: int) -> Any:
    """Return the Numba type of that many floats."""
    return types.float64 if width == 1 else Vector(width)


def spread(builder: Any, value: Any, width: int) -> Any:
    """Return a vector with `value` in every lane."""
    blank = ir.VectorType(value.type, width)(ir.Undefined)
    first = builder.insert_element(blank, value, INDEX(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(INDEX, width)(None))


def bits(builder: Any, flags: Any) -> Any:
    """Return a vector of flags as an integer, with a bit for each lane."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), INT)


def call(builder: Any, name: str, *args: Any) -> Any:
    """Call a function of the C library or of LLVM. In its name, {} is the type of the vectors."""
    returns = args[0].type
    name = name.format(f"v{getattr(returns, 'count', 1)}f64")
    kind = ir.FunctionType(returns, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def join(builder: Any, lanes: list[Any]) -> Any:
    """Return a vector made of several floats."""
    vector = ir.VectorType(DOUBLE, len(lanes))(ir.Undefined)
    for i, lane in enumerate(lanes):
        vector = builder.insert_element(vector, lane, INDEX(i))
    return vector


def blend(builder: Any, signs: Any, yes: Any, no: Any) -> Any:
    """Return `yes` in the lanes where the integers `signs` are negative, and else `no`."""
    if not AVX2:
        return builder.select(builder.icmp_signed("<", signs, signs.type(None)), yes, no)
    # Of a `select`, LLVM would make a masked store, with which AMD's processors train half as fast.
    sides = no, yes, builder.bitcast(signs, yes.type)
    parts = [
        call(builder, "llvm.x86.avx.blendv.pd.256", *(_cut(builder, s, s, i, QUAD) for s in sides))
        for i in range(0, yes.type.count, QUAD)
    ]
    while len(parts) > 1:
        pairs = zip(parts[::2], parts[1::2], strict=True)
        parts = [_cut(builder, a, b, 0, 2 * a.type.count) for a, b in pairs]
    return parts[0]


def _cut(builder: Any, first: Any, second: Any, start: int, count: int) -> Any:
    """Return `count` lanes of two vectors laid end to end."""
    lanes = ir.VectorType(INDEX, count)([*range(start, start + count)])
    return builder.shuffle_vector(first, second, lanes)


def by_lane(
    builder: Any, mask: Any, function: Callable[[list[Any]], Any], args: Any, others: Any
) -> Any:
    """Return `function` of `args` in the lanes that `mask` has a bit for, and else `others`."""
    result, left = (cgutils.alloca_once_value(builder, value) for value in (others, mask))
    with builder.if_then(cgutils.is_not_null(builder, mask)):
        again, done = builder.append_basic_block("lane"), builder.append_basic_block("done")
        buffers = [cgutils.alloca_once_value(builder, value) for value in (others, *args)]
        builder.branch(again)
        builder.position_at_end(again)
        mask = builder.load(left)
        lane = builder.cttz(mask, cgutils.true_bit)
        out, *ins = (builder.gep(builder.bitcast(b, DOUBLE.as_pointer()), [lane]) for b in buffers)
        builder.store(function([builder.load(each) for each in ins]), out)
        builder.store(mask := builder.and_(mask, builder.sub(mask, INT(1))), left)
        builder.cbranch(cgutils.is_not_null(builder, mask), again, done)
        builder.position_at_end(done)
        builder.store(builder.load(buffers[0]), result)
    return builder.load(result)


@lower_cast(types.Number, Vector)
def _broadcast(context: Any, builder: Any, source: Any, vector: Vector, value: Any) -> Any:
    return spread(builder, context.cast(builder, value, source, types.float64), vector.width)


@lower_builtin(operator.is_, Flags, types.Any)
@lower_builtin(operator.is_, types.Any, Flags)
@lower_builtin(operator.is_, Flags, Flags)
def _no_identity(context: Any, builder: Any, signature: Any, args: Any) -> None:
    raise TypingError("flags cannot be tested")  # Numba would say that none `is True`


@lower_cast(Flags, Vector)
def _to_numbers(context: Any, builder: Any, source: Any, vector: Vector, flags: Any) -> Any:
    return call(builder, "llvm.fabs.{}", flags)


def _define(
    function: Any, arity: int, instructions: Callable[..., Any], gives: Any = Vector
) -> None:
    def result(context: Any, *operands: Any) -> Any:
        vector = next((each for each in operands if isinstance(each, Vector)), None)
        if vector and all(each == vector or vector.unify(context, each) for each in operands):
            return gives(vector.width)(*[vector] * arity)
        return None

    @type_callable(function)
    def typing(context: Any) -> Any:
        if arity == 1:
            return lambda a: result(context, a)
        return lambda a, b: result(context, a, b)

    @lower_builtin(function, *[Vector] * arity)
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return instructions(builder, *args)


for _name, _instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _operator in _name, f"i{_name}":
        _define(getattr(operator, _operator), 2, getattr(ir.IRBuilder, _instruction))
_define(operator.neg, 1, ir.IRBuilder.fneg)
_define(
    operator.lt,
    2,
    lambda builder, a, b: builder.select(
        builder.fcmp_ordered("<", a, b), a.type(-1.0), a.type(0.0)
    ),
    Flags,
)
_define(min, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", b, a), b, a))
_define(max, 2, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", b, a), b, a))
