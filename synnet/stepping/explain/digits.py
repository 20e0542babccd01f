"""Choose the digits to show, so that a reader with a calculator gets the printed result."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from synnet.stepping.explain.expression import Expression, Quantity, apply
from synnet.stepping.explain.typesetting import rounded

ALL_DIGITS = 17
ROUNDING = 1e-13  # what is left when numbers of size 1 cancel, and should have left nothing
SUMS = ("weight", "prev_weight", "threshold", "prev_threshold", "activation", "last_move")


def by_hand(node: Expression, earlier: Mapping[Quantity, float]) -> Expression:
    """Return `node` with the values that working by hand gives: there, 0.3 − 0.1 − 0.2 is 0."""
    if isinstance(node, Quantity):
        noise = node.name in SUMS and abs(node.value) < ROUNDING
        value = earlier.get(node, 0.0 if noise else node.value)
        return node if value == node.value else replace(node, value=value)
    if not node.parts:
        return node
    parts, value = [by_hand(part, earlier) for part in node.parts], node.value
    if changed := parts != [*node.parts]:
        value = apply(node.op, [part.value for part in parts], value)
    if node.op == "+" and abs(value) < ROUNDING * max([abs(part.value) for part in parts]):
        value, changed = 0.0, True
    return Expression(node.op, value, parts, node.looped) if changed else node


def choose(terms: Sequence[Expression], total: float, digits: int) -> tuple[list[int], int, int]:
    """Return the digits for the numbers in each term, for the terms' results, and for the total."""
    values = [float(term.value) for term in terms]
    if not all(map(math.isfinite, [total, *values])):
        return [digits] * len(terms), digits, digits
    if len(terms) == 1:
        return [_enough(terms[0], digits)[0]], digits, digits
    of_total, most = digits, min(2 * digits + 2, ALL_DIGITS)
    for value in values if len(terms) == 2 else ():  # a small move must show in what it moves
        while value != total and of_total < most:
            if rounded(value, of_total) != rounded(total, of_total):
                break
            of_total += 1
    of_terms = of_total
    while of_terms < ALL_DIGITS and not _agrees(
        sum([rounded(value, of_terms) for value in values]), total, of_total
    ):
        of_terms += 1
    tried = [_enough(term, of_terms) for term in terms]
    inner, results = [each for each, _ in tried], [result for _, result in tried]
    while min(inner) < ALL_DIGITS and not _agrees(sum(results), total, of_total):
        inner = [max(each, min(inner) + 1) for each in inner]
        results = [*map(_calculate, terms, inner)]
    return inner, of_terms, of_total


def _enough(term: Expression, of_result: int) -> tuple[int, float]:
    """Return the digits that a term's numbers need, and what a calculator makes of those."""
    digits, value = of_result, float(term.value)
    while not _agrees(result := _calculate(term, digits), value, of_result) and digits < ALL_DIGITS:
        digits += 1
    return digits, result


def _calculate(node: Expression, digits: int) -> Any:
    if isinstance(node, Quantity):
        return rounded(float(node.value), digits)
    if not node.parts:
        return node.value
    values = [_calculate(part, digits) for part in node.parts]
    result = apply(node.op, values, node.value)
    if node.op == "+" and abs(result) < 1e-15 * max(map(abs, values)):
        return 0.0  # a calculator works in decimals, and gets a tie
    return result


def _agrees(calculated: complex, value: float, digits: int) -> bool:
    """Say whether `calculated` rounds to `value` as printed. A half may go either way."""
    if not value:
        return abs(calculated) <= 1e-15
    unit = 10.0 ** (math.floor(math.log10(abs(value))) - digits + 1)
    return abs(calculated - rounded(value, digits)) <= 0.500001 * unit
