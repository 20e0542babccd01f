"""Choose the lines that a reader needs, and take out of them whatever does nothing."""

from collections.abc import Collection

import numpy as np

from synnet.network.convolution import is_pool
from synnet.rule.neuron import Neuron
from synnet.stepping.explain.expression import (
    COMPARISONS,
    NEUTRAL,
    Expression,
    Quantity,
    Remainder,
    apply,
    biggest,
    negative,
    quantities,
    without,
)
from synnet.stepping.explain.trace import Trace

BOOKKEEPING = ("batch_rows", "prev_weight", "prev_threshold", "last_move")  # these get no line
SIZES = {"max": np.positive, "min": np.negative}  # what makes a term big, if not its magnitude


def needed(trace: Trace, result: Expression, hidden: Collection[object] = ()) -> list[Quantity]:
    """Return what the step kept or returned, and all that led to it, with tidy formulas."""
    wanted = {result, *trace.kept.values()}
    uses: dict[Quantity, int] = {}
    lines = []
    for line in reversed(trace.worked):
        if (line not in wanted and line not in uses) or line.about in hidden:
            continue
        standard = line.ours or line.name != "last_move"  # a user's may mean something else
        if standard and line.name in BOOKKEEPING and not _stands_for_frozen(line):
            continue
        tidy = Tidier(line, trace.most).tidy
        line.formula = tidy(line.formula)  # type: ignore[arg-type]
        line.conditions = [tidy(condition) for condition in line.conditions]
        for used in quantities(line.formula, *line.conditions):
            uses[used] = uses.get(used, 0) + 1
        lines.append(line)
    return _without_copies(lines[::-1], uses)


def _stands_for_frozen(line: Quantity) -> bool:
    """A frozen weight is only copied to `prev_weight`. Make that the weight's own line."""
    flags = [each for each in line.conditions if isinstance(each, Quantity)]
    if not (line.name.startswith("prev_") and flags and flags[-1].name.endswith("frozen")):
        return False
    line.name, line.formula = line.name.removeprefix("prev_"), Expression("number", line.value)
    return True


def _without_copies(lines: list[Quantity], uses: dict[Quantity, int]) -> list[Quantity]:
    """Where a line only copies a number that nothing else uses, work that number out there."""
    kept = dict.fromkeys(lines)
    for line in lines:
        copied = line.formula
        if not isinstance(copied, Quantity) or copied not in kept:
            continue
        same = copied.name == "gate_output" and line.name == "output"
        if same and uses[copied] > 1:
            del kept[line]
        elif same or (uses[copied] == 1 and not _has_meaning(copied, line)):
            del kept[copied]
            line.formula, line.conditions = copied.formula, [*copied.conditions, *line.conditions]
            line.source, line.call = line.source or copied.source, line.call or copied.call
            if copied.source == "observed":
                line.source = copied.source
    # A plain constant, such as `limit = 5`, shows its value where it is used.
    return [line for line in kept if not (line in uses and _is_constant(line))]


def _has_meaning(copied: Quantity, line: Quantity) -> bool:
    """What a part keeps has a line. So has ∂loss/∂w, even if an optimizer only remembers it."""
    gradient = copied.name.endswith("gradient") and not line.name.endswith("gradient")
    return copied.kind == "kept" or (copied.ours and gradient)


def _is_constant(quantity: Quantity) -> bool:
    plain = quantity.kind == "local" and not (quantity.ours or quantity.conditions)
    return plain and not quantity.source and getattr(quantity.formula, "op", "") == "number"


class Tidier:
    """Tidies the formula of one line."""

    def __init__(self, line: Quantity, most: int) -> None:
        self.line, self.most = line, most

    def tidy(self, node: Expression) -> Expression:
        if isinstance(node, Quantity):
            return self._quantity(node)
        if not node.parts:
            return node if node.op == "number" else Expression("number", node.value)
        if node.op in NEUTRAL:
            return self._fold(node)
        parts = [self.tidy(part) for part in node.parts]
        if node.op == "neg":
            return negative(parts[0])
        if node.op == "/" and parts[0].op == "neg":
            return negative(Expression("/", -node.value, (parts[0].parts[0], parts[1])))
        if node.op in COMPARISONS and parts[0].op == parts[1].op == "neg":
            parts = [part.parts[0] for part in reversed(parts)]
        return Expression(node.op, node.value, parts)

    def _quantity(self, quantity: Quantity) -> Expression:
        if quantity.ours and quantity.name == "TIE":
            return Expression("number", 0.0)  # it only makes up for rounding
        formula, line = quantity.formula, self.line
        if formula is None or quantity.kind == "kept":
            return quantity
        # These are written out where they are used: what one turn of a loop gave to a sum, an
        # optimizer's square, and the result of super().
        of_one_turn = quantity.about is not None and line.about is None
        squared = quantity.name == "square" and quantity.ours
        overridden = quantity.name == line.name and quantity.kind == line.kind == "returned"
        if not (of_one_turn or squared or overridden):
            return quantity
        if quantity.source == "observed":
            line.source = quantity.source
        return self.tidy(formula)

    def _fold(self, node: Expression) -> Expression:
        op, looped, parts = node.op, node.looped, node.parts
        if looped or parts[0].op == op:
            parts, looped = self._gathered(node)
        parts = [tidy for part in parts if not _is_idle(op, tidy := self.tidy(part), node.value)]
        if len(parts) < 2:
            return parts[0] if parts else Expression("number", node.value)
        if op == "*" and parts[0].op == "neg":
            return negative(_product([parts[0].parts[0], *parts[1:]], -node.value))
        if op == "*":
            return _product(parts, node.value)
        return Expression(op, node.value, parts, looped)

    def _gathered(self, node: Expression) -> tuple[list[Expression], bool]:
        """Return the parts of ((a + b) + c) + d, which may be very deep, and whether it looped."""
        op, looped = node.op, False
        parts: list[Expression] = []
        while node.op == op and node.parts:
            looped |= node.looped
            node, *others = node.parts
            parts += reversed(others)
        is_start = node.value == NEUTRAL[op] and (node.op == "number" or op in ("max", "min"))
        parts = parts[::-1] if looped and is_start else [node, *reversed(parts)]
        return self._biggest(op, parts) if looped else parts, looped

    def _biggest(self, op: str, parts: list[Expression]) -> list[Expression]:
        """Return the parts to show, and one that stands for all the rest, if there are any."""
        values = [0 if isinstance(part, Remainder) else part.value for part in parts]
        shown = biggest(values, self.most, SIZES.get(op, np.abs))
        if not (rest := without(parts, shown)):
            return parts
        value = apply(op, [part.value for part in rest])
        count = sum(part.count if isinstance(part, Remainder) else 1 for part in rest)
        return [*(parts[i] for i in shown), Remainder.of(op, count, value)]


def _product(factors: list[Expression], value: float) -> Expression:
    """Multiply, writing x × x as a square."""
    *others, a, b = factors
    if not _alike(a, b):
        return Expression("*", value, factors)
    square = Expression("**", a.value * a.value, (a, Expression("number", 2)))
    return Expression("*", value, [*others, square]) if others else square


def _alike(a: Expression, b: Expression) -> bool:
    if a.value != b.value:
        return False
    if isinstance(a, Quantity) and isinstance(b, Quantity):
        return (a.name, a.about) == (b.name, b.about)
    shape = (a.op, len(a.parts)) == (b.op, len(b.parts))
    return shape and all(map(_alike, a.parts, b.parts))


def _is_idle(op: str, part: Expression, result: float) -> bool:
    """Say whether a part changes nothing, for a reason that has nothing to do with this sample."""
    if op in ("max", "min"):  # a guard against overflow, or against the logarithm of 0
        extreme = abs(part.value) >= 500 or 0 < abs(part.value) <= 1e-7
        return extreme and part.value != result and not quantities(part)
    if part.value != NEUTRAL[op]:
        return False
    if op == "*":
        return isinstance(part, Quantity) and part.name == "scale"
    part = part.parts[0] if part.op == "neg" else part
    if isinstance(part, Quantity) and part.name == "threshold" and part.kind == "kept":
        return isinstance(part.about, Neuron) and is_pool(part.about)
    factors = part.parts if part.op == "*" else [part]
    return any(
        factor.value == 0 and (factor.op == "number" or getattr(factor, "kind", "") == "setting")
        for factor in factors
    )
