"""Explain one step, by running its calls again and reading what they work out."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import compress, takewhile
from operator import sub
from typing import Any

import numpy as np

from synnet.engine.order import Call
from synnet.network.convolution import is_pool
from synnet.network.wiring import without_collection
from synnet.rule.gates import Softmax
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import Optimizer
from synnet.rule.synapse import Synapse
from synnet.stepping.events import Event
from synnet.stepping.explain.bias import as_biases
from synnet.stepping.explain.explanation import Explanation, Line
from synnet.stepping.explain.expression import Expression, Quantity, biggest, without
from synnet.stepping.explain.lines import Writer
from synnet.stepping.explain.simplify import needed
from synnet.stepping.explain.trace import Trace
from synnet.stepping.explain.typesetting import figure
from synnet.stepping.recording import Rerun, act, moves_are_built_in

RESULTS = {"forward": ("activation", "output"), "backward": ("error",), "update": ()}
MAIN = {**RESULTS, "forward": ("activation", "gate_output", "output"), "update": ("threshold",)}
UNREAD = "The source of {} is missing or has changed, so its results are as observed."
HIGHEST_ROLL = math.nextafter(1, 0)
USUAL_TERMS = 6
CLASSIC_ROWS, SHARED_ROWS = 3, 3  # of one weight's working, and of the sum over its fellows


@without_collection()
def explain_step(
    event: Event, rerun: Rerun, notation: str, digits: int, terms: int | None
) -> Explanation:
    """Make the calls of a step, on the network as it was before it, and write out their working.

    Results get at least `digits` significant digits, and a sum gets about `terms` terms.
    """
    step = _Step(event, rerun, notation, digits, terms)
    step.work()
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


class _Step:
    def __init__(
        self, event: Event, rerun: Rerun, notation: str, digits: int, terms: int | None
    ) -> None:
        self.event, self.rerun = event, rerun
        self.notation, self.digits, self.most = notation, digits, terms or USUAL_TERMS
        _, self.neuron, _, settings = rerun.calls[0]
        self.synapses: list[Synapse] = self.neuron.synapses_in
        weights = terms or self._usual_weights(settings.optimizer)
        self.shown, self.hidden, self.about_hidden = self._choose_synapses(weights)
        # Where a move cannot affect another, those that get no lines need not be made again.
        self.skips = (
            event.phase != "forward"
            and rerun.is_local
            and moves_are_built_in(self.neuron, settings.optimizer)
        )
        self.lines: list[Line] = []
        self.notes: list[str] = []
        self.gist = ""

    def work(self) -> None:
        with self.rerun.rewound(self.shown if self.skips else None):
            for call in self.rerun.calls:
                if isinstance(call.who, Neuron):
                    self._work_neuron(call)
                else:
                    self._work_outputs(call)
            if self.event.finite and not self._came_out_the_same():
                self._only_observe()

    def _came_out_the_same(self) -> bool:
        """A rule that draws random numbers of its own, for one, does not."""
        neuron, after = self.neuron, self.event.after
        weights = tuple([synapse.weight for synapse in self.synapses])
        now = neuron.output, neuron.error, neuron.threshold, weights
        return now == (after.output, after.error, after.threshold, after.weights)

    def _work_neuron(self, call: Call) -> None:
        neuron = call.who
        fellows = call.given if isinstance(call.given, tuple) else ()
        if fellows:
            self.notes.append("A shared number moves once, and all that share it take the result.")
        if fellows and fellows[0] in self.hidden:
            if not self.skips:
                act([call])  # it gets no lines, so it runs at full speed
            return
        if self.skips:
            trace = Trace(self.most, fellows=fellows)
        else:
            trace = Trace(self.most, {*self.hidden, *fellows[1:]})
        worked = self._run(call, trace, trace.hidden)
        for quantity in self._observed() if trace.unread else ():
            seen = trace.kept.get((id(quantity.about), quantity.name))
            if seen is None or seen.value != quantity.value:  # code without source has changed it
                worked.append(quantity)
        if self.event.phase != "forward":
            worked = self._with_pools(worked)
        elif isinstance(neuron.gate, Softmax):
            worked = [each for each in worked if each.name != "output"]
            if call is self.rerun.calls[-1]:
                self.notes.append("Softmax gives the outputs once all of them have fired.")
        elif not neuron.dropped:
            worked[-1:-1] = self._scale(neuron)
        self._write(worked, Writer(neuron, self.notation, trace.kept))
        if self.hidden and any(isinstance(each.about, Synapse) for each in worked):
            self.notes.append(self.about_hidden)

    def _work_outputs(self, call: Call) -> None:
        """Work through what all the outputs do together: softmax, or the loss."""
        shown = biggest([neuron.activation for neuron in call.who], self.most, np.positive)
        hidden, trace = {*without(call.who, shown)} - {self.neuron}, Trace(self.most)
        worked = self._run(call, trace, hidden)
        self._write(worked, Writer(None, self.notation, trace.kept))
        if hidden and any(each.about for each in worked):
            self.notes.append("The other outputs are worked out in the same way.")

    def _run(self, call: Call, trace: Trace, hidden: Collection[object]) -> list[Quantity]:
        """Make a call, and return the lines that a reader needs."""
        try:
            result = trace.run(*call)
        except OverflowError:
            result = Expression("number", math.inf)
            self.notes.append("The next number was too big for the computer to hold.")
        worked = needed(trace, result, hidden)
        if isinstance(result, Quantity) and result in worked:
            result.name = "loss"
        self.notes += map(UNREAD.format, trace.unread)
        return worked

    def _with_pools(self, worked: list[Quantity]) -> list[Quantity]:
        """Say which pools passed the neuron over. If it is a pool, leave out what cannot move."""
        pools = " and ".join(s.dest.name for s in self.neuron.synapses_out if s.passed_over)
        if pools and self.event.phase == "backward":
            self.notes.append(f"Another input won in {pools}, so no blame comes from there.")
        if not (is_pool(self.neuron) and self.neuron.threshold_frozen and all(self.event.frozen)):
            return worked
        self.notes.append("A pool has nothing to learn.")
        return [*takewhile(lambda each: not isinstance(each.about, Synapse), worked)]

    def _only_observe(self) -> None:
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

    def _usual_weights(self, optimizer: Optimizer) -> int:
        """The longer each weight's working is, the fewer get one, so that the whole stays short."""
        is_shared = any(isinstance(call.given, tuple) for call in self.rerun.calls)
        rows = CLASSIC_ROWS + len(optimizer.memory) + (SHARED_ROWS if is_shared else 0)
        moves = self.event.phase == "update" or not self.rerun.calls[0].settings.batched
        return max(2, USUAL_TERMS * CLASSIC_ROWS // rows) if moves else USUAL_TERMS

    def _choose_synapses(self, most: int) -> tuple[list[Synapse], set[object], str]:
        """Return the incoming synapses that get lines, those that do not, and a note on those."""
        event, synapses = self.event, self.synapses
        sizes: Sequence[float] = [*map(sub, event.after.weights, event.before.weights)]
        if not (moved := any(sizes)):
            sizes = event.inputs
        if event.phase == "update":  # the first of its fellows moves a shared weight
            is_own = [not s.fellows or s.fellows[0] is s for s in synapses]
            synapses, sizes = [*compress(synapses, is_own)], [*compress(sizes, is_own)]
        shown = biggest(sizes, most)
        rest, note = without(sizes, shown), ""
        if rest and moved:
            largest = figure(max(max(rest), -min(rest)), self.digits)
            note = f"The other {len(rest)} weights each moved by {largest} or less."
        elif rest:
            note = f"The other {len(rest)} synapses are worked out in the same way."
        return [synapses[i] for i in shown], {*without(synapses, shown)}, note

    def _observed(self) -> Iterator[Quantity]:
        """Yield the results of the step as its event has them, with no formula."""
        neuron, hidden, names = self.neuron, self.hidden, RESULTS[self.event.phase]
        before, after = self.event.before, self.event.after
        found: list[Any] = [(neuron, name, getattr(after, name)) for name in names]
        weights = zip(self.synapses, before.weights, after.weights, strict=True)
        found += [(s, "weight", new) for s, old, new in weights if new != old and s not in hidden]
        if after.threshold != before.threshold:
            found.append((neuron, "threshold", after.threshold))
        for part, name, value in found:
            quantity = Quantity("name", value, name=name, about=part, kind="kept")
            quantity.formula, quantity.source = Expression("number", value), "observed"
            yield quantity
