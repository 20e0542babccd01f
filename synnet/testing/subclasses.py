"""Run a subclass of `Neuron`, and refuse one that would pass without its code ever running."""

import difflib
import inspect
from collections.abc import Iterator
from types import CodeType
from typing import Any

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.network.pairings import check_neurons
from synnet.rule.fields import unmarked
from synnet.rule.neuron import Neuron
from synnet.testing.layouts import Layout
from synnet.testing.runs import Run, Task

RULE = (*(name for name, value in vars(Neuron).items() if inspect.isfunction(value)), "gate")[1:]
NEVER_RUN = {"move_shared_weight", "move_shared_threshold", "feedback_train"}  # on what it takes


class Subclass:
    """A student's rule. It has the methods of `ArrayCode`, and sees the network as it is."""

    sizes, word = None, ""

    def __init__(self, neuron_type: type[Neuron]) -> None:
        check_spelling(neuron_type)
        self.neuron_type, self.own = neuron_type, _overridden(neuron_type)
        if neuron_type is not Neuron and self.own <= NEVER_RUN:
            raise InvalidValueError(
                f"{neuron_type.__name__} overrides no part of the rule that this check runs, so it "
                f"could not fail. Define one of {', '.join(RULE[:5])}, or use check_gradients"
            )
        self.asks = {"momentum", "dropout"} if "roll_dropout" in self.own else {"momentum"}

    def layouts(self, task: Task, fixed: dict[str, Any]) -> list[Layout]:
        return [Layout(biases=task.net.notation == "bias")]

    def names(self, task: Task, layout: Layout) -> list[str]:
        words = "weights", "biases" if layout.biases else "thresholds"
        return [f"{word} of layer {k}" for k in range(1, len(task.sizes)) for word in words]

    def numbers(self, task: Task, layout: Layout, start: Floats) -> Iterator[Floats]:
        run = Run(task, self.neuron_type)
        check_neurons(run.plan.settings, run.plan.active)
        return map(run.train, task.batches)

    def describe(self, task: Task, layout: Layout) -> str:
        return ""


def check_spelling(subclass: type[Neuron]) -> None:
    """Refuse a method that nothing calls, if its name is nearly that of a part of the rule."""
    members = [each for kind in subclass.__mro__ for each in vars(kind).items()]
    functions = filter(inspect.isfunction, (unmarked(value) for _, value in members))
    called = {name for function in functions for name in _names_in(function.__code__)}
    for name in sorted(
        {name for name, value in members if callable(value)} - called - {*dir(Neuron)}
    ):
        for close in difflib.get_close_matches(name, RULE, n=1, cutoff=0.75):
            if close not in _overridden(subclass):
                raise InvalidValueError(
                    f"nothing calls {subclass.__name__}.{name}, so it would not be checked. "
                    f"Should {name} be {close}? If not, give it a clearly different name"
                )


def _overridden(subclass: type[Neuron]) -> set[str]:
    return {n for n in RULE if unmarked(getattr(subclass, n)) is not unmarked(getattr(Neuron, n))}


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):  # a comprehension or a lambda
            yield from _names_in(inner)
