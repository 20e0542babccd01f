"""Snapshots of everything that firing, training or an edit can change, but for the wiring."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from typing import Any

from synnet.engine.own_state import NO_OWN_STATE, OwnState, holders_among, holders_of
from synnet.engine.plan import Plan
from synnet.rule.fields import BATCH, CHOSEN, LEARNED, SAMPLE, Kind, Part, reader, writer
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

PARTS: list[type[Part]] = [Neuron, Synapse]
SLOTS = {part: [*part.slots(LEARNED, CHOSEN, SAMPLE, BATCH), "memory"] for part in PARTS}
READ = {part: reader(*SLOTS[part]) for part in PARTS}


class Fields:
    """The declared fields of some neurons, or of some synapses, at one moment."""

    __slots__ = ("part", "parts", "values")

    def __init__(self, part: type[Part], parts: Sequence[Any]) -> None:
        self.part, self.parts, self.values = part, parts, READ[part](parts)

    def column(self, slot: str) -> list[Any]:
        return [*map(itemgetter(SLOTS[self.part].index(slot)), self.values)]

    def is_current(self) -> bool:
        return self.values == READ[self.part](self.parts)

    def read_again(self, start: int, count: int) -> None:
        self.values[start : start + count] = READ[self.part](self.parts[start : start + count])

    def restore(self, *kinds: Kind) -> None:
        """Put back all the fields, or those of some kinds."""
        slots = self.part.slots(*kinds) if kinds else SLOTS[self.part]
        rows = zip(*map(self.column, slots), strict=True) if kinds else self.values
        deque(map(writer(*slots), self.parts, rows), maxlen=0)


class State:
    """A network's numbers at one moment: of all its parts, or of just some."""

    __slots__ = ("clock", "neurons", "own", "plan", "synapses")

    def __init__(
        self,
        plan: Plan,
        neurons: Sequence[Neuron] | None = None,
        synapses: Sequence[Synapse] = (),
        moving: bool = True,  # whether their weights may move, and so change an optimizer's memory
    ) -> None:
        self.plan = plan
        self.clock: Any = None
        if neurons is None:
            neurons, synapses = plan.neurons, plan.synapses
            self.clock = plan.clock.epochs, plan.rng.bit_generator.state
            self.own = OwnState(holders_of(plan), plan.rng)
        elif (moving and plan.settings.optimizer.memory) or not plan.is_stock:
            self.own = OwnState(holders_among(plan, [*neurons, *synapses]), plan.rng)
        else:
            self.own = NO_OWN_STATE
        self.neurons, self.synapses = Fields(Neuron, neurons), Fields(Synapse, synapses)

    def restore(self, clock: bool = True) -> None:
        """Put everything back. Without `clock`, the generator and the count of epochs go on."""
        self.neurons.restore()
        self.synapses.restore()
        self.own.restore()
        if clock and self.clock:
            self.plan.clock.epochs, self.plan.rng.bit_generator.state = self.clock

    def restore_within(self, some: "State") -> None:
        """Put back the neurons, but only the synapses and the own attributes that `some` has."""
        self.neurons.restore()
        rows = dict(zip(self.synapses.parts, self.synapses.values, strict=True))
        for synapse in some.synapses.parts:
            writer(*SLOTS[Synapse])(synapse, rows[synapse])
        self.own.restore(some.own.holders)

    def read_again(self, neuron: Neuron, moved: bool) -> None:
        """Take in a change to just one neuron and its incoming synapses."""
        if moved and self.plan.settings.optimizer.memory:
            self.own = OwnState(self.own.holders, self.plan.rng)
        place, first_synapse = self.plan.places[neuron]
        self.neurons.read_again(place, 1)
        self.synapses.read_again(first_synapse, len(neuron.synapses_in))

    def is_current(self) -> bool:
        """Say whether the whole network is still as it was."""
        return (
            self.neurons.is_current()
            and self.synapses.is_current()
            and self.clock == (self.plan.clock.epochs, self.plan.rng.bit_generator.state)
            and self.own.is_current()
        )

    def same_as(self, other: "State") -> bool:
        return (
            self.neurons.values == other.neurons.values
            and self.synapses.values == other.synapses.values
            and self.clock == other.clock
            and self.own.same_as(other.own)
        )


def firing_state(plan: Plan) -> State:
    """Return all that firing can change. A user's own rule may change anything as it fires."""
    if not plan.is_stock:
        return State(plan)
    pools = (neuron for neuron in plan.active if type(neuron) is not Neuron)
    return State(plan, plan.neurons, [synapse for pool in pools for synapse in pool.synapses_in])


@contextmanager
def looking(plan: Plan) -> Iterator[None]:
    """Fire neurons freely inside this block: their numbers are put back after it."""
    with plan.clock.lock:
        before = firing_state(plan)
        try:
            yield
        finally:
            before.restore()


@contextmanager
def noting_look(plan: Plan) -> Iterator[None]:
    """Let a stepper tell what firing leaves behind, in this block, from an edit by hand."""
    clock = plan.clock
    clock.looks += 1
    if clock.looked is None or plan.is_stock:  # which changes only the sample's numbers
        yield
        return
    before = State(plan)
    if clock.looked and clock.looked[1].same_as(before):  # one look after another
        before = clock.looked[0]
    yield
    clock.looked = [before, State(plan)]


def _floats(part: type[Part]) -> Any:
    return reader(*(f.slot for f in part.FIELDS.values() if isinstance(f.default, float)))


_neuron_floats, _synapse_floats = _floats(Neuron), _floats(Synapse)


def is_finite(*neurons: Neuron) -> bool:
    """Say whether all the numbers of some neurons and of their incoming synapses are finite."""
    rows = _neuron_floats(neurons)
    for neuron in neurons:
        rows += _synapse_floats(neuron.synapses_in)
    # The sum is quicker to check, but it can overflow where no number does.
    return math.isfinite(sum(map(sum, rows))) or all(map(math.isfinite, chain(*rows)))
