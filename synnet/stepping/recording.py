"""Take one step on the objects, and write its event."""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from synnet.engine.order import Call, fire
from synnet.engine.plan import Plan
from synnet.engine.state import State
from synnet.rule.components import is_built_in, method_names
from synnet.rule.fields import reader
from synnet.rule.neuron import Neuron
from synnet.rule.node import Node
from synnet.rule.optimizers import Optimizer
from synnet.rule.settings import Settings
from synnet.rule.synapse import Synapse
from synnet.stepping.era import Setup
from synnet.stepping.events import (
    NEURON_KINDS,
    SYNAPSE_KINDS,
    SYNAPSE_NUMBERS,
    Event,
    Numbers,
    Values,
    is_saturated,
)

RULE = {*method_names(Neuron)} - {*method_names(Node)}
_read_neuron = reader(*Neuron.slots(*NEURON_KINDS), "gradient")
_read_synapses = reader(*Synapse.slots(*SYNAPSE_KINDS), "gradient")
_no_synapses = [()] * len(SYNAPSE_NUMBERS)


class Rerun(NamedTuple):
    """What it takes to do the latest step again, for its explanation."""

    position: int
    before: State
    calls: list[Call]

    @property
    def is_local(self) -> bool:
        """Whether `before` holds only what is near the neuron."""
        return self.before.clock is None

    def reads_the_same(self, event: Event) -> bool:
        """Say that no edit can change how the step goes, if a quick look can tell.

        Looking through all of a big network for edits takes longer than explaining does.
        """
        plan, (_, neuron, _, settings) = self.before.plan, self.calls[0]
        if not self.is_local or (plan.is_stock and not all(map(is_built_in, plan.components))):
            return False
        if not plan.is_stock and _state_near(plan, self.calls).own.pickled:
            return False
        weights = tuple([synapse.weight for synapse in neuron.synapses_in])
        then = event.after.weights, event.inputs, event.dest_weights, event.dest_errors
        return (weights, *used(neuron, event.phase, settings)) == then

    @contextmanager
    def rewound(self, only: list[Synapse] | None = None) -> Iterator[None]:
        """Put the network as it was before the step, for the length of this block.

        Given `only`, a local step's neuron has just those incoming synapses meanwhile.
        """
        plan, neuron = self.before.plan, self.calls[0].who
        with ExitStack() as undo:
            if only is not None:
                undo.callback(setattr, neuron, "synapses_in", neuron.synapses_in)
                neuron.synapses_in = only
            after = _state_near(plan, self.calls) if self.is_local else State(plan)
            undo.callback(after.restore)
            if only is None:
                self.before.restore(clock=False)
            else:
                self.before.restore_within(after)
            yield


def act(calls: list[Call]) -> Any:
    """Do a step's calls, and return what the last one gives."""
    result = None
    try:
        for action, who, given, settings in calls:
            result = action(who, given, settings)
    except OverflowError:  # from `math` or `**`; other arithmetic gives infinity
        calls[0].who.output = math.inf
    return result


def state_before(setup: Setup, calls: list[Call], now: State | None) -> State:
    """Return all that those calls can change. `now` is the whole state, if that is at hand."""
    plan = setup.plan
    if plan.is_stock:
        return _state_near(plan, calls)
    # A user's code that moves a shared number reaches all its fellows.
    neuron, optimizer = calls[0].who, plan.settings.optimizer
    if setup.code.is_local and (not plan.shares or moves_are_built_in(neuron, optimizer)):
        state = _state_near(plan, calls)
        if not state.own.pickled:  # a list, for one, may hold or be held by any other part
            return state
    return now or State(plan)


def moves_are_built_in(neuron: Neuron, optimizer: Optimizer) -> bool:
    """If so, each weight moves by itself, and the fellows of a shared one only take its result."""
    return is_built_in(neuron, *RULE) and is_built_in(optimizer, "move")


def _state_near(plan: Plan, calls: list[Call]) -> State:
    first = calls[0]
    neurons, synapses = [first.who], first.who.synapses_in
    for call in calls[1:]:
        neurons += [call.who] if isinstance(call.who, Neuron) else call.who
    if not plan.is_stock:
        synapses = synapses + first.who.synapses_out
    return State(plan, neurons, synapses, moving=first.action is not fire)


def numbers(neuron: Neuron) -> Numbers:
    synapses = neuron.synapses_in
    columns = zip(*_read_synapses(synapses)) if synapses else _no_synapses  # noqa: B905
    return Numbers(*_read_neuron([neuron])[0], *columns)


def used(neuron: Neuron, phase: str, settings: Settings) -> tuple[Values, Values, Values]:
    """Return what a neuron reads of others: its inputs, and its dests' weights and errors."""
    inputs = tuple([synapse.source.output for synapse in neuron.synapses_in])
    if phase != "backward":
        return inputs, (), ()
    weights = [s.weight if settings.batched else s.prev_weight for s in neuron.synapses_out]
    return inputs, tuple(weights), tuple([synapse.dest.error for synapse in neuron.synapses_out])


class Recorder:
    """Takes the steps of one neuron, throughout an era."""

    def __init__(self, neuron: Neuron, plan: Plan) -> None:
        self.neuron = neuron
        own, self.time = plan.origin(neuron)
        self.name, self.role = own.name, own.role
        self.column = plan.outputs.index(neuron) if own.role == "output" else None
        self.sources = tuple(plan.origin(s.source)[0].name for s in neuron.synapses_in)
        self.dests = tuple(plan.origin(s.dest)[0].name for s in neuron.synapses_out)
        replaced = {name for name in RULE if not is_built_in(neuron, name)}
        components = {"gate": neuron.gate, "loss": plan.settings.loss}
        components["optimizer"] = plan.settings.optimizer
        replaced |= {name for name, each in components.items() if not is_built_in(each)}
        self.custom = tuple(sorted(replaced))

    def take_step(
        self, rerun: Rerun, phase: str, when: tuple[int, int, int], targets: Sequence[float]
    ) -> Event:
        """Do the calls. `when` is the epoch, the place in it and the row."""
        neuron, settings = self.neuron, rerun.calls[0].settings
        before, (inputs, dest_weights, dest_errors) = numbers(neuron), used(neuron, phase, settings)
        frozen = tuple([bool(synapse.frozen) for synapse in neuron.synapses_in])
        slope = self._slope(rerun.before) if phase == "backward" else None
        loss = act(rerun.calls)
        target = math.nan if self.column is None else targets[self.column]
        saturated = not neuron.dropped and is_saturated(neuron.gate, neuron.gate_output)
        return Event(  # in the order of its fields, since so many keywords take a tenth of a step
            rerun.position, *when, self.name, phase, self.role, neuron.gate.name,
            before, numbers(neuron), self.sources, inputs, frozen, neuron.threshold_frozen,
            self.dests, dest_weights, dest_errors, slope, None if math.isnan(target) else target,
            neuron.dropped, neuron.scale, saturated,
            settings.rate, settings.momentum, settings.weight_decay, settings.loss.name,
            self.custom, None if phase == "update" else self.time, loss,
        )  # fmt: skip

    def _slope(self, before: State) -> float | None:
        """Return the slope that the built-in rule is about to use, if that is what will run."""
        neuron = self.neuron
        if neuron.dropped or "slope" in self.custom or f"{self.role}_train" in self.custom:
            return None
        try:
            return neuron.slope()
        except OverflowError:
            return None
        finally:
            if "gate" in self.custom:  # which may count its calls
                before.own.restore()
