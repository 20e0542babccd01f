"""Write out the arithmetic of one step, from its event alone.

A formula is shown only if the built-in method ran and its terms add up to the very number that
the neuron ended with. Otherwise the line shows what was observed.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from synnet.errors import whole
from synnet.stepping.events import Event
from synnet.stepping.explanation import Explanation, Line, Term
from synnet.stepping.notation import Math, figure, fill, symbol, words

# How each gate and its slope are written: {} is the activation, and the output in the slope.
CURVES = {
    "sigmoid": ("1 / (1 + exp(−{}))", "{} × (1 − {})"),
    "tanh": ("tanh({})", "1 − {}²"),
    "bipolar": ("tanh({} / 2)", "(1 − {}²) / 2"),
    "relu": ("max({}, 0)", ""),
    "leaky_relu": ("max({}, 0.01 × {})", ""),
    "linear": ("{}", ""),
}
Quantity = tuple[Math, float]  # a symbol and its value


def explain(event: Event | None, digits: int = 6, terms: int = 6) -> Explanation:
    """Work through a step to `digits` significant digits, with at most `terms` terms in a sum."""
    digits, terms = whole("digits", digits, 1), whole("terms", terms, 1)
    if event is None:
        return Explanation(None, "Nothing has happened yet: take a step.", "At the start")
    board = Board(event, digits, terms)
    gist = board.fire() if event.phase == "forward" else board.train()
    if event.loss is not None:
        board.notes.append(f"That ends the sample, whose loss was {board.figure(event.loss)}.")
    if not event.finite:
        board.notes.append("On this step the numbers stopped being finite.")
    acts = f"{event.neuron} {event.action}"
    title = f"{acts} (step {event.position}: epoch {event.epoch}, sample {event.sample}, row {event.row})"
    return Explanation(event, title, f"{acts}: {gist}", tuple(board.lines), tuple(board.notes))


class Board:
    """Collects the lines of one step. `fire` and `train` return its gist."""

    def __init__(self, event: Event, digits: int, most: int) -> None:
        self.event, self.digits, self.most = event, digits, most
        self.lines: list[Line] = []
        self.notes: list[str] = []

    def fire(self) -> str:
        e, after = self.event, self.event.after
        if "calculate_output" in e.custom:
            self.observe("calculate_output", "activation", "output")
            return f"output = {_short(after.output)}"
        if e.dropped:
            self.line("output", after.output, note="dropout: it sits this sample out")
            return "output = 0"
        synapses = [(source, e.neuron) for source in e.sources]
        total = self.weighted_sum(
            "sum", "w", "output", e.sources, synapses, e.before.weights, e.inputs
        )
        threshold = fill("threshold"), e.before.threshold
        activation = self.checked(
            "activation", after.activation, [self.product(total), self.product(threshold, sign="−")]
        )
        name = "output" if e.scale == 1 else "unscaled output"
        curve = "" if "gate" in e.custom else CURVES.get(e.gate, ("", ""))[0]
        if curve:
            term = self.term(curve, [activation] * curve.count("{}"), after.gate_output)
            output = self.line(name, after.gate_output, [term], note=e.gate)
        else:
            term = self.term("{}({})", [words(e.gate), activation], after.gate_output)
            output = self.line(name, after.gate_output, [term])
        if e.scale != 1:
            scale = self.scale()
            self.checked("output", after.output, [self.product(output, scale)])
        scaled = "" if e.scale == 1 else f" × {_short(e.scale)}"
        return f"output = {e.gate}({_short(after.activation)}){scaled} = {_short(after.output)}"

    def scale(self) -> Quantity:
        dropout = fill("dropout"), 1 - 1 / self.event.scale
        term = self.term("1 / (1 − {})", [dropout], self.event.scale)
        return self.line("scale", self.event.scale, [term], note="makes up for the dropped")

    def train(self) -> str:
        e = self.event
        method, gist = f"{e.role}_train", f"error = {_short(e.after.error)}"
        if method in e.custom:
            self.observe(method, "error")
            self.observe_moves()
            return gist
        if e.dropped:
            self.line("error", e.after.error, note="dropped, so none of its parameters move")
            return gist
        if "slope" in e.custom or e.slope is None or (e.target is not None and "loss" in e.custom):
            self.observe("slope" if "slope" in e.custom else "loss" * ("loss" in e.custom), "error")
        else:
            gist = self.error(e.slope) or gist
        if "update_weights" in e.custom:
            self.observe("update_weights")
            self.observe_moves()
        else:
            self.update()
        return gist

    def error(self, slope: float) -> str:
        e, short = self.event, Board(self.event, 3, self.most)
        if e.target is None:
            synapses = [(e.neuron, dest) for dest in e.dests]
            blame = self.weighted_sum(
                "blame", "old w", "error", e.dests, synapses, e.dest_weights, e.dest_errors
            )
            template, parts, value = "{} × {}", [self.slope(slope), blame], slope * blame[1]
        else:
            parts = [(fill("target"), e.target), (fill("output"), e.before.output)]
            template, value = "{} − {}", e.target - e.before.output
            if e.settings.loss.name == "squared":
                template, value = "({} − {}) × {}", value * slope
                parts.append(self.slope(slope))
        note = "cross-entropy: the slope cancels out" * (template == "{} − {}")
        self.checked("error", e.after.error, [self.term(template, parts, value)], note=note)
        term = short.term(template, parts, value)
        worked = f"error = {term.formula} = {term.numbers} = {_short(e.after.error)}"
        return worked if self.lines[-1].terms else ""

    def slope(self, value: float) -> Quantity:
        e = self.event
        curve = "" if "gate" in e.custom else CURVES.get(e.gate, ("", ""))[1]
        output = fill("output" if e.scale == 1 else "unscaled output"), e.before.gate_output
        if not curve:
            at = f"the slope of {e.gate} at activation {self.figure(e.before.activation)}"
            scaled = f", times the dropout scale {self.figure(e.scale)}" * (e.scale != 1)
            return self.line("slope", value, note=at + scaled)
        parts = [output] * curve.count("{}")
        if e.scale != 1:
            curve, parts = f"({curve}) × {{}}", [*parts, (fill("scale"), e.scale)]
        return self.line("slope", value, [self.term(curve, parts, value)], note=e.gate)

    def update(self) -> None:
        e, before, after = self.event, self.event.before, self.event.after
        for i in self.moved_most():
            synapse = e.sources[i], e.neuron
            source = symbol("output", e.sources[i]), e.inputs[i]
            values = before.prev_weights[i], before.weights[i], after.weights[i]
            self.move(synapse, e.frozen[i], source, *values)
        values = before.prev_threshold, before.threshold, after.threshold
        self.move(None, e.threshold_frozen, (fill("(−1)"), -1.0), *values)

    def move(
        self,
        synapse: tuple[str, str] | None,
        frozen: bool,
        source: Quantity,
        prev: float,
        old: float,
        new: float,
    ) -> None:
        """Work through the change of one weight, or of the threshold."""
        settings, word = self.event.settings, "w" if synapse else "threshold"
        name, delta = (symbol(w, *synapse) if synapse else fill(w) for w in (word, f"Δ{word}"))
        if frozen:
            self.line(name, new, synapse=synapse, note="frozen")
            return
        rate, was = (fill("rate"), settings.rate), (fill(f"old {word}"), old)
        factors = {"gradient": [rate, (fill("error"), self.event.after.error), source]}
        if settings.momentum:
            last = fill(f"last Δ{word}"), old - prev
            factors["momentum"] = [(fill("momentum"), settings.momentum), last]
        if settings.weight_decay and synapse:
            factors["decay"] = [rate, (fill("weight decay"), settings.weight_decay), was]
        terms = [
            replace(
                self.product(*each, sign="−" if part == "decay" else "+"),
                part=part,
                synapse=synapse,
            )
            for part, each in factors.items()
        ]
        if old + _total(terms) != new:
            self.line(name, new, synapse=synapse, note=f"observed; it was {self.figure(old)}")
            return
        parts = " ".join(f"{term.sign} {term.part}" for term in terms)[2:] * (len(terms) > 1)
        self.line(delta, _total(terms), terms, synapse, parts)
        change = fill(f"Δ{word}"), _total(terms)
        self.line(name, new, [self.product(was), self.product(change)], synapse)

    def moved_most(self) -> list[int]:
        """Choose the incoming synapses to show, and leave a note about the rest."""
        pairs = zip(self.event.before.weights, self.event.after.weights, strict=True)
        moves = [new - old for old, new in pairs]
        shown, rest = self.split(moves)
        if rest:
            most = self.figure(max(abs(moves[i]) for i in rest))
            self.notes.append(f"The other {len(rest)} weights each moved by {most} or less.")
        return shown

    def observe(self, method: str, *fields: str) -> None:
        for field in fields:
            self.line(field, getattr(self.event.after, field), note="observed")
        if method:
            self.notes.append(f"{method} is not the built-in one, so its results are as observed.")

    def observe_moves(self) -> None:
        e = self.event
        for i in self.moved_most():
            synapse = e.sources[i], e.neuron
            note = f"observed; it was {self.figure(e.before.weights[i])}"
            self.line(symbol("w", *synapse), e.after.weights[i], synapse=synapse, note=note)
        note = f"observed; it was {self.figure(e.before.threshold)}"
        self.line("threshold", e.after.threshold, note=note)

    # Writing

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
        size: Callable[[int], float] = lambda i: (
            math.inf if math.isnan(values[i]) else abs(values[i])
        )
        ranked = sorted(range(len(values)), key=size, reverse=True)
        return sorted(ranked[: self.most]), ranked[self.most :]

    def figure(self, value: float, bracket: bool = False) -> Math:
        return figure(value, self.digits, bracket)

    def term(self, template: str, parts: Sequence[Quantity | Math], value: float) -> Term:
        formula = [part if isinstance(part, Math) else part[0] for part in parts]
        alone = template.endswith("({})")  # the brackets of a function will do
        numbers = [p if isinstance(p, Math) else self.figure(p[1], not alone) for p in parts]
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
        if _total(terms) == value:
            return self.line(name, value, terms, note=note)
        return self.line(name, value, note="observed")


def _add(values: Sequence[float]) -> float:
    total = 0.0
    for value in values:  # in the rule's order and with its rounding, which sum() need not have
        total += value
    return total


def _total(terms: Sequence[Term]) -> float:
    return _add([term.value for term in terms])


def _short(value: float) -> str:
    return figure(value, 3).text
