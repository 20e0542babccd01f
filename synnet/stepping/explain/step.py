"""Explain one step, by running its calls again and reading what they work out."""

import math
from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import sub
from typing import Any

from synnet.engine.order import Call
from synnet.errors import whole
from synnet.network.convolution import is_pool
from synnet.rule.gates import Softmax
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse
from synnet.stepping.events import Event
from synnet.stepping.explain.bias import as_biases
from synnet.stepping.explain.explanation import Explanation, Line
from synnet.stepping.explain.expression import Expression, Quantity, biggest, without
from synnet.stepping.explain.lines import Writer
from synnet.stepping.explain.simplify import needed
from synnet.stepping.explain.trace import Trace
from synnet.stepping.explain.typesetting import figure

RESULTS = {"forward": ("activation", "output"), "backward": ("error",), "update": ()}
MAIN = {**RESULTS, "forward": ("activation", "gate_output", "output"), "update": ("threshold",)}
UNREAD = "The source of {} is missing or has changed, so its results are as observed."
HIGHEST_ROLL = math.nextafter(1, 0)


def explain_step(
    event: Event | None, calls: Sequence[Call], notation: str, digits: int, terms: int
) -> Explanation:
    """Make the calls of a step, on the network as it was before it, and write out their working.

    Results get at least `digits` significant digits, and a sum gets about `terms` terms at most.
    """
    digits, terms = whole("digits", digits, 1), whole("terms", terms, 1)
    if event is None:
        return Explanation(None, "Nothing has happened yet: take a step.", "At the start")
    step = _Step(event, calls[0].who, notation, digits, terms)
    for call in calls:
        step.work_through(call, call is calls[-1])
    if event.finite and not _came_out_the_same(calls[0].who, event):
        step.only_observe()
    if event.loss is not None:
        step.notes.append(f"That ends the sample, whose loss was {figure(event.loss, digits)}.")
    if not event.finite:
        step.notes.append("On this step the numbers stopped being finite.")
    acts = f"{event.neuron} {event.action}"
    when = f"epoch {event.epoch}, sample {event.sample}, row {event.row}"
    when += "" if event.time is None else f", time {event.time}"
    title = f"{acts} (step {event.position}: {when})"
    caption = f"{acts}: {step.gist}" if step.gist else acts
    return Explanation(event, title, caption, tuple(step.lines), tuple(dict.fromkeys(step.notes)))


def _came_out_the_same(neuron: Neuron, event: Event) -> bool:
    """A rule that draws random numbers of its own, for one, does not."""
    after, weights = event.after, tuple(synapse.weight for synapse in neuron.synapses_in)
    now = neuron.output, neuron.error, neuron.threshold, weights
    return now == (after.output, after.error, after.threshold, after.weights)


class _Step:
    def __init__(self, event: Event, neuron: Neuron, notation: str, digits: int, most: int) -> None:
        self.event, self.neuron = event, neuron
        self.notation, self.digits, self.most = notation, digits, most
        self.hidden, self.about_hidden = self._left_out()
        self.lines: list[Line] = []
        self.notes: list[str] = []
        self.gist = ""

    def work_through(self, call: Call, is_last: bool) -> None:
        neuron = call.who if isinstance(call.who, Neuron) else None
        fellows = call.given if isinstance(call.given, tuple) else ()
        if fellows:
            self.notes.append("A shared number moves once, and all that share it take the result.")
        hidden = {*self.hidden, *fellows[1:]} if neuron else self._outputs_left_out(call.who)
        trace = Trace(self.most, hidden if neuron else ())
        try:
            if fellows and fellows[0] in self.hidden:  # it gets no lines, so it runs at full speed
                call.action(*call[1:])
                return
            result = trace.run(call.action, call.who, call.given, call.settings)
        except OverflowError:
            result = Expression("number", math.inf)
            self.notes.append("The next number was too big for the computer to hold.")
        worked = needed(trace, result, hidden)
        if isinstance(result, Quantity) and result in worked:
            result.name = "loss"
        for quantity in self._observed() if neuron and trace.unread else ():
            seen = trace.kept.get((id(quantity.about), quantity.name))
            if seen is None or seen.value != quantity.value:  # code without source has changed it
                worked.append(quantity)
        if neuron and isinstance(neuron.gate, Softmax) and self.event.phase == "forward":
            worked = [each for each in worked if each.name != "output"]
            if is_last:
                self.notes.append("Softmax gives the outputs once all of them have fired.")
        elif neuron and self.event.phase == "forward" and not neuron.dropped:
            worked[-1:-1] = self._scale(neuron)
        elif neuron and self.event.phase != "forward":
            worked = self._with_pools(worked)
        self._write(worked, Writer(neuron, self.notation, trace.kept))
        if self.hidden and any(isinstance(each.about, Synapse) for each in worked):
            self.notes.append(self.about_hidden)
        if not neuron and hidden and any(each.about for each in worked):
            self.notes.append("The other outputs are worked out in the same way.")
        self.notes += map(UNREAD.format, trace.unread)

    def _with_pools(self, worked: list[Quantity]) -> list[Quantity]:
        """Say which pools passed the neuron over. If it is a pool, leave out what cannot move."""
        pools = " and ".join(s.dest.name for s in self.neuron.synapses_out if s.passed_over)
        if pools and self.event.phase == "backward":
            self.notes.append(f"Another input won in {pools}, so no blame comes from there.")
        if not (is_pool(self.neuron) and self.neuron.threshold_frozen and all(self.event.frozen)):
            return worked
        self.notes.append("A pool has nothing to learn.")
        return [*takewhile(lambda each: not isinstance(each.about, Synapse), worked)]

    def only_observe(self) -> None:
        """Take back all the working, because it is not what happened."""
        self.lines, self.gist = [], ""
        self.notes = ["The rule gave other numbers when it ran again, so these are as observed."]
        self._write([*self._observed()], Writer(self.neuron, self.notation, ()))

    def _write(self, worked: list[Quantity], writer: Writer) -> None:
        if self.notation == "bias":
            worked = as_biases(worked)
        self.lines += [writer.line(quantity, self.digits) for quantity in worked]
        names = MAIN[self.event.phase]
        if main := [each for each in worked if each.about is self.neuron and each.name in names]:
            self.gist = writer.gist(main[-1])

    def _scale(self, neuron: Neuron) -> list[Quantity]:
        """Return the lines that gave a survivor of dropout its scale, before the sample began."""
        if (scale := neuron.scale) == 1:
            return []
        trace = Trace(self.most)
        worked = needed(trace, trace.run(neuron.roll_dropout, HIGHEST_ROLL))
        if not worked or (worked[-1].name, worked[-1].value) != ("scale", scale):
            return []  # a user's rule has changed it since
        worked[-1].source = "makes up for the dropped"
        return worked

    def _left_out(self) -> tuple[set[object], str]:
        """Return the incoming synapses that get no lines, and a sentence about them."""
        event, synapses = self.event, self.neuron.synapses_in
        moves = [*map(abs, map(sub, event.after.weights, event.before.weights))]
        sizes = moves if any(moves) else [*map(abs, event.inputs)]
        places = [*range(len(synapses))]
        if event.phase == "update":  # the first of its fellows moves a shared weight
            places = [i for i, s in enumerate(synapses) if not s.fellows or s.fellows[0] is s]
        rest = without(places, biggest([sizes[i] for i in places], self.most))
        note = f"The other {len(rest)} synapses are worked out in the same way."
        if rest and any(moves):
            most = figure(max(moves[i] for i in rest), self.digits)
            note = f"The other {len(rest)} weights each moved by {most} or less."
        return {synapses[i] for i in rest}, note

    def _outputs_left_out(self, outputs: Sequence[Neuron]) -> set[object]:
        shown = biggest([neuron.activation for neuron in outputs], self.most)
        return {each for each in without(outputs, shown) if each is not self.neuron}

    def _observed(self) -> Iterator[Quantity]:
        """Yield the results of the step as its event has them, with no formula."""
        neuron, hidden, names = self.neuron, self.hidden, RESULTS[self.event.phase]
        before, after = self.event.before, self.event.after
        found: list[Any] = [(neuron, name, getattr(after, name)) for name in names]
        weights = zip(neuron.synapses_in, before.weights, after.weights, strict=True)
        found += [(s, "weight", new) for s, old, new in weights if new != old and s not in hidden]
        if after.threshold != before.threshold:
            found.append((neuron, "threshold", after.threshold))
        for part, name, value in found:
            quantity = Quantity("name", value, name=name, about=part, kind="kept")
            quantity.formula, quantity.source = Expression("number", value), "observed"
            yield quantity
