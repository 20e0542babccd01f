"""Write out the arithmetic of one step, from its event alone.

A formula is shown only if the built-in method ran and its terms add up to the very number that
the neuron ended with. Otherwise the line shows what was observed.
"""

from dataclasses import replace

from synnet.errors import whole
from synnet.stepping.board import Board, Quantity, total_of
from synnet.stepping.events import Event
from synnet.stepping.explanation import Explanation
from synnet.stepping.notation import figure, fill, symbol, words

# How each gate and its slope are written: {} is the activation, and the output in the slope.
CURVES = {
    "sigmoid": ("1 / (1 + exp(−{}))", "{} × (1 − {})"),
    "tanh": ("tanh({})", "1 − {}²"),
    "bipolar": ("tanh({} / 2)", "(1 − {}²) / 2"),
    "relu": ("max({}, 0)", ""),
    "leaky_relu": ("max({}, 0.01 × {})", ""),
    "linear": ("{}", ""),
}


def explain(event: Event | None, digits: int = 6, terms: int = 6) -> Explanation:
    """Work through a step to `digits` significant digits, with at most `terms` terms in a sum."""
    digits, terms = whole("digits", digits, 1), whole("terms", terms, 1)
    if event is None:
        return Explanation(None, "Nothing has happened yet: take a step.", "At the start")
    board = Working(event, digits, terms)
    gist = board.fire() if event.phase == "forward" else board.train()
    if event.loss is not None:
        board.notes.append(f"That ends the sample, whose loss was {board.figure(event.loss)}.")
    if not event.finite:
        board.notes.append("On this step the numbers stopped being finite.")
    acts = f"{event.neuron} {event.action}"
    when = f"epoch {event.epoch}, sample {event.sample}, row {event.row}"
    title = f"{acts} (step {event.position}: {when})"
    return Explanation(event, title, f"{acts}: {gist}", tuple(board.lines), tuple(board.notes))


class Working(Board):
    """The lines of one step. `fire` and `train` write them, and return their gist."""

    def __init__(self, event: Event, digits: int, most: int) -> None:
        super().__init__(digits, most)
        self.event = event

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
        if after.gate_output * e.scale != after.output:  # the gate overflowed
            self.observe("", "output")
            return f"output = {_short(after.output)}"
        name = "output" if e.scale == 1 else "unscaled output"
        curve = "" if "gate" in e.custom else CURVES.get(e.gate, ("", ""))[0]
        if curve:
            term = self.term(curve, [activation] * curve.count("{}"), after.gate_output)
            output = self.line(name, after.gate_output, [term], note=e.gate * (e.gate not in curve))
        else:
            term = self.term("{}({})", [words(e.gate), activation], after.gate_output)
            output = self.line(name, after.gate_output, [term])
        if e.scale != 1:
            scale = self.scale()
            self.checked("output", after.output, [self.product(output, scale)])
        scaled = "" if e.scale == 1 else f" × {_short(e.scale)}"
        return f"output = {e.gate}({_short(after.activation)}){scaled} = {_short(after.output)}"

    def scale(self) -> Quantity:
        if "roll_dropout" in self.event.custom:
            return self.line("scale", self.event.scale, note="observed")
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
        e, short = self.event, Board(3, self.most)
        miss = (0.0, 0.0) if e.target is None else (e.target, e.before.output)
        if e.target is None:
            synapses = [(e.neuron, dest) for dest in e.dests]
            blame = self.weighted_sum(
                "blame", "old w", "error", e.dests, synapses, e.dest_weights, e.dest_errors
            )
            template, parts, value = "{} × {}", [self.slope(slope), blame], slope * blame[1]
        else:
            parts = [(fill("target"), e.target), (fill("output"), e.before.output)]
            template, value = "{} − {}", e.target - e.before.output
            if e.loss_name == "squared":
                template, value = "({} − {}) × {}", value * slope
                parts.append(self.slope(slope))
        note = "cross-entropy: the slope cancels out" * (template == "{} − {}")
        self.checked("error", e.after.error, [self.term(template, parts, value, miss)], note=note)
        term = short.term(template, parts, value, miss)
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
            curve = ("({})" if e.gate == "tanh" else "{}").format(curve) + " × {}"
            parts.append((fill("scale"), e.scale))
        term = self.term(curve, parts, value, subtracts=(1, abs(e.before.gate_output)))
        return self.line("slope", value, [term], note=e.gate)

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
        e, word = self.event, "w" if synapse else "threshold"
        name, delta = (symbol(w, *synapse) if synapse else fill(w) for w in (word, f"Δ{word}"))
        if frozen:
            self.line(name, new, synapse=synapse, note="frozen")
            return
        rate, was = (fill("rate"), e.rate), (fill(f"old {word}"), old)
        factors = {"gradient": [rate, (fill("error"), e.after.error), source]}
        if e.momentum:
            last = fill(f"last Δ{word}"), old - prev
            factors["momentum"] = [(fill("momentum"), e.momentum), last]
        if e.weight_decay and synapse:
            factors["decay"] = [rate, (fill("weight decay"), e.weight_decay), was]
        terms = [
            replace(
                self.product(*each, sign="−" if part == "decay" else "+"),
                part=part,
                synapse=synapse,
            )
            for part, each in factors.items()
        ]
        if old + total_of(terms) != new:
            self.line(name, new, synapse=synapse, note=f"observed; it was {self.figure(old)}")
            return
        parts = " ".join(f"{term.sign} {term.part}" for term in terms)[2:] * (len(terms) > 1)
        self.line(delta, total_of(terms), terms, synapse, parts)
        change = fill(f"Δ{word}"), total_of(terms)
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


def _short(value: float) -> str:
    return figure(value, 3).text
