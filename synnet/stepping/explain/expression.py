"""Arithmetic that was done: trees of operations, whose leaves are numbers and named quantities."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from synnet.rule.gates import sign

COMPARISONS = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
ARITHMETIC = {
    "+": "add", "-": "sub", "*": "mul", "/": "truediv", "**": "pow", "%": "mod", "//": "floordiv",
}  # fmt: skip
OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{op: getattr(operator, name) for op, name in (ARITHMETIC | COMPARISONS).items()},
    **{f"{op}=": getattr(operator, f"i{name}") for op, name in ARITHMETIC.items()},
}
# What a reader's calculator has. Any other function is taken at the value that it gave.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: function for name, function in vars(math).items() if callable(function)},
    **{function.__name__: function for function in (abs, max, min, round, int, sign)},
    "ln": math.log,
    "neg": operator.neg,
    "clip": np.clip,
}
NEUTRAL = {"+": 0, "*": 1, "max": -math.inf, "min": math.inf}  # these take any number of parts


@dataclass(slots=True, eq=False)
class Expression:
    """`op` is "number", an operator, "neg" or a function's name. a − b is a + neg(b)."""

    op: str
    value: Any
    parts: Sequence[Expression] = ()
    looped: bool = False  # whether a loop gathered the parts


@dataclass(slots=True, eq=False)
class Quantity(Expression):
    """A named number. It was worked out by `formula`, or else the step found it as it is."""

    name: str = ""  # as in the code
    about: Any = None  # the neuron, the synapse or THRESHOLD that it belongs to
    place: Any = None  # where it is kept; quantities with one place are versions of one number
    formula: Expression | None = None
    kind: str = "local"  # or "returned", "kept" in an attribute, or "setting"
    ours: bool = False  # whether synnet's own code gave it its name
    conditions: Sequence[Expression] = ()  # that held, and led to this formula
    source: str = ""  # the gate, loss or optimizer that worked it out, or "observed"
    call: Expression | None = None  # for a gate's answer, the gate applied to its arguments


@dataclass(slots=True, eq=False)
class Remainder(Quantity):
    """Stands for the terms that a long sum leaves out."""

    count: int = 0

    @classmethod
    def of(cls, op: str, count: int, value: float) -> Remainder:
        name = f"({count} {'smaller' if op in ('+', 'max') else 'other'} terms)"
        return cls("name", value, name=name, count=count)


THRESHOLD = "threshold"


def is_number(value: Any) -> bool:
    if isinstance(value, (float, int)):
        return True
    is_scalar = isinstance(value, (np.generic, np.ndarray)) and not value.ndim
    return is_scalar and value.dtype.kind in "biuf"


def negative(expression: Expression) -> Expression:
    if expression.op == "neg":
        return expression.parts[0]
    if expression.op == "number" and not expression.value:
        return expression
    return Expression("neg", -expression.value, (expression,))


def biggest(values: Sequence[float], most: int, size: Any = np.abs) -> Sequence[int]:
    """Return the places of the biggest values, in order. It leaves out none, or several."""
    if len(values) <= most + 1:
        return range(len(values))
    sizes = size(np.fromiter(values, float, len(values)))
    ranked = np.fmax(-sizes, -math.inf).argsort(kind="stable")  # NaN first: it is worth seeing
    return sorted(ranked[:most].tolist())


def without[T](items: Sequence[T], places: Sequence[int]) -> list[T]:
    """Return the items that are not at those places, which are in order."""
    rest = [*items]
    for place in reversed(places):
        del rest[place]
    return rest


def quantities(*nodes: Expression) -> list[Quantity]:
    """Return the named leaves."""
    waiting = [*nodes]
    for node in waiting:  # which grows
        waiting += node.parts
    return [node for node in waiting if isinstance(node, Quantity)]


def apply(op: str, values: Sequence[Any], otherwise: float = math.nan) -> Any:
    """Do one operation as a calculator would. It gives `otherwise` for one that it lacks."""
    try:
        if op in OPERATORS:
            return reduce(OPERATORS[op], values) + 0.0
        return FUNCTIONS[op](*values) + 0.0 if op in FUNCTIONS else otherwise
    except (ArithmeticError, TypeError, ValueError):
        return math.nan
