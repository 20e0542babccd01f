"""Write each worked quantity as a line: its symbol, its formula, its numbers and its result."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from synnet.rule.synapse import Synapse
from synnet.stepping.explain import words
from synnet.stepping.explain.digits import by_hand, choose
from synnet.stepping.explain.explanation import Line, Term
from synnet.stepping.explain.expression import Expression, Quantity, Remainder
from synnet.stepping.explain.formulas import COMPARISON, NEGATIVE, PRODUCT, shape_of, written
from synnet.stepping.explain.typesetting import Math, Words, figure, fill

SHARED = ("weight", "threshold", "gradient_sum")  # these lines say how many parts have the number


@dataclass
class Writer:
    """Writes the lines of one call, in order."""

    neuron: object  # whose own quantities need no subscript
    notation: str
    changed: Collection[Any]  # the places that the call put a new number in
    by_hand: dict[Quantity, float] = field(default_factory=dict)

    def line(self, quantity: Quantity, digits: int) -> Line:
        formula = self._formula(quantity, digits)
        parts = formula.parts if formula.op == "+" else [formula]
        inner, of_terms, of_total = choose(parts, float(formula.value), digits)
        if formula.op == "number":
            terms = []
        elif formula.op == "+":
            terms = [
                self._term(quantity, part, inner[i], of_terms, PRODUCT if i else NEGATIVE)
                for i, part in enumerate(parts)
            ]
        elif formula.looped and formula.op in ("max", "min"):
            terms = self._arguments(quantity, formula, inner[0])
        else:
            terms = [self._term(quantity, formula, inner[0], of_terms)]
        name = words.symbol(quantity, self.neuron, None, self.notation, old=False)
        result, synapse = figure(float(formula.value), of_total), words.synapse_among([quantity])
        note = self._note(quantity, terms)
        return Line(name, tuple(terms), result, float(quantity.value), synapse, note)

    def gist(self, quantity: Quantity) -> str:
        """Return a line in short. A gate is named there, and not worked through."""
        line = self.line(quantity, 3)
        if quantity.call is None:
            return str(line)
        leaves: list[Quantity] = []
        shape = shape_of(by_hand(quantity.call, self.by_hand), leaves)
        call = written(shape, [figure(float(leaf.value), 3) for leaf in leaves])
        return f"{line.name} = {call} = {line.result}"

    def _formula(self, quantity: Quantity, digits: int) -> Expression:
        """Return the formula, with ties as ties unless the rounding mattered or is asked for."""
        assert quantity.formula
        formula = by_hand(quantity.formula, self.by_hand)
        if digits > 13 or not abs(formula.value - quantity.value) < 1e-10:
            formula = quantity.formula
        self.by_hand[quantity] = formula.value
        return formula

    def _symbols(self, line: Quantity, leaves: list[Quantity]) -> list[Math]:
        context = words.EACH if line.formula and line.formula.looped else words.owner(line)
        symbols = []
        for leaf in leaves:
            place = leaf.place
            old = place and (place == line.place or (not leaf.formula and place in self.changed))
            symbols.append(words.symbol(leaf, self.neuron, context, self.notation, bool(old)))
        return symbols

    def _term(
        self, line: Quantity, term: Expression, inner: int, digits: int, least: int = COMPARISON
    ) -> Term:
        """Write a term. One that follows another binds as a `PRODUCT`, and gives up its sign."""
        leaves: list[Quantity] = []
        follows = least == PRODUCT
        sign, shown = ("−", term.parts[0]) if follows and term.op == "neg" else ("+", term)
        shape, result = shape_of(shown, leaves), figure(float(shown.value), digits)
        return Term(
            written(shape, self._symbols(line, leaves), least),
            written(shape, [figure(float(leaf.value), inner) for leaf in leaves], least),
            fill("({})", result) if follows and shown.value < 0 else result,
            float(term.value),
            words.synapse_among([*leaves, line]),
            "remainder" if isinstance(term, Remainder) else words.part_of_move(leaves),
            sign,
        )

    def _arguments(self, line: Quantity, fold: Expression, digits: int) -> list[Term]:
        """Return a term for each argument of a max or a min, so that a row can end after any."""
        terms = []
        for i, part in enumerate(fold.parts):
            term = self._term(line, part, digits, digits)
            opening = fill("") if i else fill("{}(", Words(fold.op))
            template = "{}{})" if i == len(fold.parts) - 1 else "{}{},"
            formula, numbers = (fill(template, opening, m) for m in (term.formula, term.numbers))
            terms.append(term._replace(formula=formula, numbers=numbers, result=numbers, sign=""))
        return terms

    def _note(self, line: Quantity, terms: list[Term]) -> str:
        """Say where the formula came from, and which conditions chose it."""
        notes = []
        if line.source == "momentum":  # the formula shows it, if there is any
            parts = [term.part for term in terms]
            notes += [" + ".join(parts)] if len(parts) > 1 and all(parts) else []
        elif line.source and not (line.kind == "returned" and line.call):
            named = any(f"{line.source}(" in term.formula.text for term in terms)
            notes += [] if named else [line.source]
        for condition in line.conditions:
            leaves: list[Quantity] = []
            text = written(shape_of(condition, leaves), self._symbols(line, leaves)).text
            notes.append(getattr(condition, "name", text))
        if terms and not terms[0].sign:  # the arguments of a max or a min
            best = [term for term in terms if term.value == line.value]
            tie = ", as the first of equals" * (len(best) > 1)
            notes += [f"{term.synapse[0]} wins{tie}" for term in best[:1] if term.synapse]
        if line.name in SHARED and (fellows := getattr(line.about, "fellows", ())):
            shared = "w" if isinstance(line.about, Synapse) else self.notation
            notes.append(f"{shared} is shared by {len(fellows)}")
        if not notes:
            return ""
        for below in [each for each in notes if " ≤ " in each]:
            if (above := below.replace(" ≤ ", " ≥ ")) in notes:
                notes = [below.replace(" ≤ ", " = ") if n in (below, above) else n for n in notes]
        return "; ".join(words.NOTE_WORDS.get(n, n) for n in dict.fromkeys(notes))
