"""The real `Neuron`, with each term of its rule open to change.

The methods here work nothing out. They swap what the rule reads, and then call it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, NamedTuple

import numpy as np

from synnet.engine.plan import Floats
from synnet.engine.state import State
from synnet.rule.neuron import Neuron
from synnet.rule.settings import Settings
from synnet.rule.synapse import Synapse
from synnet.testing.runs import Run, Task
from synnet.testing.sample_numbers import Batch

type Change = Callable[[Any, Site], Any]  # takes a term's value, and returns what is used instead
type Table = dict[tuple[str, Neuron | Synapse], list[Any]]  # by term and part: a value a row


class Site(NamedTuple):
    """Where a term is being used, with what a change may want to know there."""

    run: ChangedRun
    neuron: Neuron
    part: Any  # that neuron, or one of its synapses
    term: str

    @property
    def depth(self) -> int:
        return self.run.position[self.neuron][0]

    @property
    def layer(self) -> tuple[Neuron, ...]:
        return self.run.net.columns[self.depth]

    @property
    def place(self) -> int:
        """The neuron's place in its layer."""
        return self.run.position[self.neuron][1]

    @property
    def rows(self) -> int:
        return len(self.run.batch.X)

    @property
    def earlier(self) -> list[Any]:
        """The term's values so far, in this batch and those before it, without the present one."""
        key = self.term, self.part
        return [*self.run.past[key], *self.run.present[key][:-1]]

    def like(self, neuron: Neuron, depth: int) -> Neuron:
        """Return the neuron that has the same place as this one, in the layer of that depth."""
        if depth < 0:
            raise LookupError
        layer = self.run.net.columns[depth]
        return layer[0 if len(layer) == 1 else self.run.position[neuron][1]]  # as NumPy broadcasts

    def at(self, part: Neuron | Synapse) -> Any:
        """Return the term's value at another part, which may not have had its turn yet."""
        self.run.looked_ahead = True
        values = self.run.ahead.get((self.term, part))
        return values[len(self.run.present[self.term, self.part]) - 1] if values else 0.0

    def all_rows(self, part: Neuron | Synapse, term: str = "") -> list[Any]:
        """Return this term's value, or another's, at a part on each row of the batch."""
        self.run.looked_ahead = True
        return self.run.ahead.get((term or self.term, part)) or [0.0] * self.rows


class ChangedRun(Run):
    """A run in which terms of the rule are changed.

    Matrix code can use a number that the neurons only work out later, such as a mean over the
    layer. So a batch in which a change looks ahead is repeated until its numbers settle.
    """

    def __init__(self, task: Task) -> None:
        super().__init__(task, type("Changed", (Changed,), {"run": self}))
        self.start = State(self.plan)
        self.position = {
            neuron: (depth, place)
            for depth, column in enumerate(self.net.columns)
            for place, neuron in enumerate(column)
        }
        self.changes: dict[Neuron, dict[str, list[Change]]] = {}
        self.blame: dict[Neuron, float] = {}  # a neuron's error without its slope
        self.past: Table = defaultdict(list)
        self.present: Table = defaultdict(list)
        self.ahead: Table = {}  # from the previous try at this batch
        self.looked_ahead = False
        self.weight_error = 0.0
        self.batch = task.batches[0]
        self.rows_trained = 0

    @property
    def row(self) -> int:
        """The place in its batch of the row whose errors are being worked out."""
        return max(self.plan.outputs[-1].batch_rows - 1, 0)

    def numbers_with(
        self, changes: Iterable[tuple[Iterable[Neuron], str, Change]]
    ) -> Iterator[Floats]:
        """Train from the start, with each change made to one term of some neurons."""
        self.changes = {neuron: {} for neuron in self.plan.active}
        for neurons, term, change in changes:
            for neuron in neurons:
                self.changes[neuron].setdefault(term, []).append(change)
        self.past.clear()
        self.start.restore()
        return map(self.train, self.task.batches)

    def train(self, batch: Batch) -> Floats:
        before = self.start if batch is self.task.batches[0] else State(self.plan)
        self.batch, self.ahead = batch, {}
        numbers = np.empty(0)
        for attempt in range(2 * len(self.net.columns)):
            if attempt:
                self.ahead = self.present | {("moved", s): [s.weight] for s in self.plan.synapses}
                before.restore()
            self.present, self.looked_ahead = defaultdict(list), False
            previous, numbers = numbers, super().train(batch)
            self.rows_trained += len(batch.X)
            if not self.looked_ahead or np.array_equal(previous, numbers):
                break
        for key, values in self.present.items():
            self.past[key] += values
        return numbers


class Changed(Neuron):
    """With no changes, this is the correct rule."""

    run: ClassVar[ChangedRun]

    def term(self, name: str, value: Any, part: Neuron | Synapse | None = None) -> Any:
        run = self.run
        if changes := run.changes[self].get(name):
            site = Site(run, self, part or self, name)
            run.present[name, site.part].append(value)
            for change in changes:
                value = change(value, site)
        return value

    @contextmanager
    def _changed(self, name: str, synapses: list[Synapse], slot: str) -> Iterator[None]:
        """Change a weight of each synapse, inside this block."""
        kept = [(s, getattr(s, slot)) for s in synapses] if name in self.run.changes[self] else []
        for synapse, value in [(s, self.term(name, value, s)) for s, value in kept]:
            setattr(synapse, slot, value)
        yield
        for synapse, value in kept:
            setattr(synapse, slot, value)

    def calculate_output(self) -> None:
        if FORWARD.isdisjoint(self.run.changes[self]):
            super().calculate_output()
            return
        self.gate, threshold = self.term("gate", self.gate), self.threshold
        self._threshold = self.term("threshold", threshold)
        with self._changed("weight", self.synapses_in, "_weight"):
            super().calculate_output()
            # The sum and the activation are changed by way of the threshold.
            total = self.activation + self.threshold
            wanted = self.term("activation", self.term("sum", total) - self.threshold)
            self._threshold = total - wanted
            super().calculate_output()
        self._threshold = threshold

    def slope(self) -> float:
        return float(self.term("slope", super().slope()))

    def output_train(self, target: float, settings: Settings) -> None:
        self.output = self.gate_output = self.term("output", self.output)
        if "miss" in self.run.changes[self]:
            target = self.output + self.term("miss", target - self.output)
        self.run.blame[self] = settings.loss.error(target, self.output, 1.0)
        super().output_train(target, settings)

    def hidden_train(self, settings: Settings) -> None:
        slot = "_weight" if settings.batched else "prev_weight"
        with self._changed("back weight", self.synapses_out, slot):
            super().hidden_train(settings)

    def gather_blame(self, settings: Settings) -> float:
        self.run.blame[self] = self.term("blame", super().gather_blame(settings))
        return self.run.blame[self]

    def update_weights(self, settings: Settings) -> None:
        error = self.term("error", self.error)
        self.run.weight_error = self.term("weight error", error)
        self.error = self.term("threshold error", error)
        super().update_weights(settings)
        self.error = self.term("back error", error)

    def weight_gradient(self, synapse: Synapse) -> float:
        source = synapse.source
        kept = self.error, source.output
        self.error, source.output = self.run.weight_error, self.term("input", kept[1], synapse)
        gradient = super().weight_gradient(synapse)
        self.error, source.output = kept
        return gradient

    def move_weight(self, synapse: Synapse, gradient: float, settings: Settings) -> None:
        if MOVING.isdisjoint(self.run.changes[self]):
            super().move_weight(synapse, gradient, settings)
            return
        old, prev = synapse.weight, synapse.prev_weight
        synapse.prev_weight = old - self.term("weight last move", old - prev, synapse)
        gradient = self.term("weight gradient", gradient, synapse)
        super().move_weight(synapse, gradient, self.term("weight settings", settings, synapse))
        synapse.weight = old + self.term("weight move", synapse.weight - old, synapse)
        synapse.prev_weight = self.term("weight kept", old, synapse)

    def move_threshold(self, gradient: float, settings: Settings) -> None:
        old, prev = self.threshold, self.prev_threshold
        self.prev_threshold = old - self.term("threshold last move", old - prev)
        gradient = self.term("threshold gradient", gradient)
        settings = self.term("threshold settings", settings)
        for _ in range(self.term("threshold updates", 1)):
            super().move_threshold(gradient, settings)
        self.threshold = old + self.term("threshold move", self.threshold - old)
        self.prev_threshold = self.term("threshold kept", self.prev_threshold)


FORWARD = frozenset({"gate", "weight", "threshold", "sum", "activation"})
MOVING = frozenset(f"weight {t}" for t in ("last move", "gradient", "settings", "move", "kept"))
