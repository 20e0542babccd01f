"""Turn lines about a threshold into lines about a bias, which is minus the threshold.

What rises and falls with the threshold turns its sign too: its gradient, its move, and a running
mean of either. What does not, such as a mean square, stays.
"""

from collections.abc import Sequence
from dataclasses import replace

from synnet.stepping.explain.expression import THRESHOLD, Expression, Quantity, Remainder, negative
from synnet.stepping.explain.words import owner

TURNED = ("gradient", "gradient_sum", "move", "last_move")
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
ODD_FUNCTIONS = ("neg", "sign", "tanh")


def as_biases(lines: Sequence[Quantity]) -> list[Quantity]:
    mirror = _Mirror()
    for line in [*lines, *lines]:  # twice, as a line may use what a later line replaces
        if owner(line) is THRESHOLD and line.formula and mirror.turn(line.formula)[1]:
            mirror.turned.add(line.place or line)
    return [mirror.line(line) for line in lines]


class _Mirror:
    def __init__(self) -> None:
        self.turned: set[object] = set()  # quantities, or the places that hold them
        self.twins: dict[Quantity, Quantity] = {}

    def is_turned(self, quantity: Quantity) -> bool:
        if quantity.name in ("threshold", "prev_threshold"):
            return quantity.kind == "kept"
        stock = quantity.name in TURNED and (quantity.ours or quantity.name == "gradient_sum")
        turned = stock or (quantity.place or quantity) in self.turned
        return turned and owner(quantity) is THRESHOLD

    def twin(self, quantity: Quantity) -> Quantity:
        if not self.is_turned(quantity):
            return quantity
        return self.twins.setdefault(quantity, replace(quantity, value=-quantity.value))

    def line(self, line: Quantity) -> Quantity:
        assert line.formula
        twin = self.twin(line)
        twin.formula = self.exactly(line.formula, turned=twin is not line)
        twin.conditions = [self.exactly(condition) for condition in line.conditions]
        return twin

    def exactly(self, node: Expression, turned: bool = False) -> Expression:
        """Return `node` in terms of the bias, or minus that if `turned`."""
        new, is_turned = self.turn(node)
        return new if is_turned == turned else _minus(new)

    def turn(self, node: Expression) -> tuple[Expression, bool]:
        """Return `node` in terms of the bias, and whether that has the opposite sign."""
        if isinstance(node, Quantity):
            return self.twin(node), self.is_turned(node)
        op, pairs = node.op, [self.turn(part) for part in node.parts]
        parts, signs = [part for part, _ in pairs], [turned for _, turned in pairs]
        if not any(signs):
            return Expression(op, node.value, parts, node.looped), False
        if op in ("*", "/", *ODD_FUNCTIONS):
            turned = sum(signs) % 2 == 1
        elif op == "abs" or (op == "**" and parts[1].op == "number" and parts[1].value == 2):
            turned = False
        elif op == "copysign":
            turned = signs[1]
        elif op in ("+", "max", "min", *MIRRORED):
            parts = [part if is_turned else _minus(part) for part, is_turned in pairs]
            op, turned = {"max": "min", "min": "max", **MIRRORED}.get(op, op), op not in MIRRORED
        else:
            parts = [_minus(part) if is_turned else part for part, is_turned in pairs]
            turned = False
        return Expression(op, -node.value if turned else node.value, parts, node.looped), turned


def _minus(node: Expression) -> Expression:
    if node.op == "+":
        return Expression("+", -node.value, [_minus(part) for part in node.parts], node.looped)
    if isinstance(node, Remainder):  # it has no symbol to take a sign
        return replace(node, value=-node.value)
    return negative(node)
