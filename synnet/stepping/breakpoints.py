"""Ready-made conditions for `Stepper.run` and `run_back`. Any function of an event will do too."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from synnet.errors import InvalidValueError, choice, number
from synnet.stepping.events import Event, Part, label

Condition: TypeAlias = Callable[[Event], object]
PHASES = {phase: phase for phase in ("forward", "backward")}


@dataclass(frozen=True, repr=False)
class Breakpoint:
    """A condition that can say what it waits for."""

    description: str
    test: Condition = field(compare=False)
    part: Part | None = None  # what it names, so that a misspelling is refused
    whole_samples: bool = False  # whether it can be found without taking every step
    loss: float | None = None  # the mean loss that it waits for
    foreign: bool = False  # whether it runs the user's code, which must be kept to looking

    def __call__(self, event: Event) -> bool:
        return bool(self.test(event))

    def __str__(self) -> str:
        return self.description

    def __repr__(self) -> str:
        return f"Breakpoint({self.description})"


def on_neuron(name: str, phase: str | None = None) -> Breakpoint:
    """Stop when that neuron acts, in either phase or in the given one."""
    if phase is None:
        return Breakpoint(f"{name} acts", lambda event: event.neuron == name, name)
    verb = "fires" if choice("phase", phase, PHASES) == "forward" else "trains"
    return Breakpoint(f"{name} {verb}", lambda e: e.neuron == name and e.phase == phase, name)


def on_phase(phase: str) -> Breakpoint:
    """Stop on every step of the "forward" or the "backward" phase."""
    choice("phase", phase, PHASES)
    return Breakpoint(f"a {phase} step", lambda event: event.phase == phase)


def loss_below(value: float) -> Breakpoint:
    """Stop at the end of an epoch whose mean loss is below `value`."""
    limit = number("the loss to wait for", value, 0)
    return Breakpoint(
        f"an epoch's mean loss is below {limit:g}",
        lambda event: event.epoch_loss is not None and event.epoch_loss < limit,
        whole_samples=True,
        loss=limit,
    )


def sign_changes(source: str | None = None, dest: str | None = None) -> Breakpoint:
    """Stop when training takes the weight from `source` to `dest`, or any weight, across 0."""
    if (source is None) != (dest is None):
        raise InvalidValueError("name both ends of the synapse, or neither for any synapse")

    def test(event: Event) -> bool:
        return dest in (None, event.neuron) and any(
            (old < 0 <= new or old > 0 >= new) and source in (None, name)
            for name, old, new in zip(
                event.sources, event.before.weights, event.after.weights, strict=True
            )
        )

    if source is None or dest is None:
        return Breakpoint("a weight changes sign", test)
    return Breakpoint(f"the weight {label((source, dest))} changes sign", test, (source, dest))


def saturates(name: str | None = None) -> Breakpoint:
    """Stop when that neuron, or any, fires within 1% of an end of its gate's range."""
    return _when_firing(name, "saturates", lambda event: event.saturated)


def is_dropped(name: str | None = None) -> Breakpoint:
    """Stop when dropout makes that neuron, or any, sit out a sample."""
    return _when_firing(name, "is dropped", lambda event: event.dropped)


def not_finite() -> Breakpoint:
    """Stop on the step that makes a number infinite or NaN."""
    return Breakpoint("a number stops being finite", lambda e: not e.finite, whole_samples=True)


def _when_firing(name: str | None, verb: str, test: Condition) -> Breakpoint:
    return Breakpoint(
        f"{name or 'a neuron'} {verb}",
        lambda event: event.phase == "forward" and name in (None, event.neuron) and test(event),
        name,
    )


def as_condition(condition: Condition | str) -> Condition:
    """Take a phase or a neuron's name for the breakpoint on it."""
    if isinstance(condition, str):
        return on_phase(condition) if condition in PHASES else on_neuron(condition)
    if not callable(condition):
        raise InvalidValueError(
            "a breakpoint is a neuron's name, a phase or a function of an event, such as "
            f"loss_below(0.01), not a value of type {type(condition).__name__}"
        )
    return condition
