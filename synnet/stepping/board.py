"""A blackboard: it turns quantities into terms, and terms into lines."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from synnet.stepping.explanation import Line, Term
from synnet.stepping.notation import Math, digits_to_subtract, figure, fill, symbol, words

Quantity: TypeAlias = tuple[Math, float]  # a symbol and its value


class Board:
    """Writes numbers to `digits` significant digits, and about `most` terms of a sum."""

    def __init__(self, digits: int, most: int) -> None:
        self.digits, self.most = digits, most
        self.lines: list[Line] = []
        self.notes: list[str] = []

    def weighted_sum(
        self,
        name: str,
        weight: str,
        signal: str,
        others: Sequence[str],
        synapses: Sequence[tuple[str, str]],
        weights: Sequence[float],
        signals: Sequence[float],
    ) -> Quantity:
        products = [w * x for w, x in zip(weights, signals, strict=True)]
        shown, rest = self.split(products)
        terms = []
        for i in shown:
            factors = (
                (symbol(weight, *synapses[i]), weights[i]),
                (symbol(signal, others[i]), signals[i]),
            )
            terms.append(replace(self.product(*factors), synapse=synapses[i]))
        if rest:
            remainder = words(f"({len(rest)} smaller terms)"), _add([products[i] for i in rest])
            terms.append(replace(self.product(remainder), part="remainder"))
        return self.line(name, _add(products), terms, note="it has no synapses" * (not terms))

    def split(self, values: Sequence[float]) -> tuple[list[int], list[int]]:
        """Return the places of the biggest values, in order, and of the rest: none, or several."""
        if len(values) <= self.most + 1:
            return [*range(len(values))], []
        sizes = [math.inf if math.isnan(value) else abs(value) for value in values]
        ranked = sorted(range(len(values)), key=sizes.__getitem__, reverse=True)
        return sorted(ranked[: self.most]), ranked[self.most :]

    def figure(self, value: float, bracket: bool = False) -> Math:
        return figure(value, self.digits, bracket)

    def term(
        self,
        template: str,
        parts: Sequence[Quantity | Math],
        value: float,
        subtracts: tuple[float, float] = (0, 0),
    ) -> Term:
        """Fill a template in. Two numbers that it `subtracts` get back the digits that cancel."""
        finer = dict.fromkeys(map(abs, subtracts), digits_to_subtract(*subtracts, self.digits))
        formula = [part if isinstance(part, Math) else part[0] for part in parts]
        alone = template.endswith("({})")  # the brackets of a function will do
        numbers = [
            p if isinstance(p, Math) else figure(p[1], finer.get(abs(p[1]), self.digits), not alone)
            for p in parts
        ]
        result = self.figure(value, bracket=True)
        return Term(fill(template, *formula), fill(template, *numbers), result, value)

    def product(self, *factors: Quantity, sign: str = "+") -> Term:
        value = math.prod(value for _, value in factors)
        term = self.term(" × ".join(["{}"] * len(factors)), factors, value)
        return term if sign == "+" else replace(term, sign=sign, value=-value)

    def line(
        self,
        name: str | Math,
        value: float,
        terms: Sequence[Term] = (),
        synapse: tuple[str, str] | None = None,
        note: str = "",
    ) -> Quantity:
        name = fill(name) if isinstance(name, str) else name
        self.lines.append(Line(name, tuple(terms), self.figure(value), value, synapse, note))
        return name, value

    def checked(self, name: str, value: float, terms: Sequence[Term], note: str = "") -> Quantity:
        if total_of(terms) == value:
            return self.line(name, value, terms, note=note)
        return self.line(name, value, note="observed")


def _add(values: Sequence[float]) -> float:
    total = 0.0
    for value in values:  # in the rule's order and with its rounding, which sum() need not have
        total += value
    return total


def total_of(terms: Sequence[Term]) -> float:
    return _add([term.value for term in terms])
