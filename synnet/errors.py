"""The errors that synnet raises, and the checks that most often raise them."""

import math
import sys
from collections.abc import Mapping
from numbers import Integral, Real
from typing import NamedTuple

LARGEST = sys.float_info.max


class Advice(NamedTuple):
    """An option that would help, and the values to choose from, if they are known."""

    aim: str  # the start of a sentence, such as "To say which"
    option: str
    values: tuple[str | bool, ...] = ()

    def __str__(self) -> str:
        values = [f'"{v}"' if isinstance(v, str) else v for v in self.values or ["..."]]
        return f"{self.aim}, pass " + " or ".join(f"{self.option}={value}" for value in values)


class SynnetError(Exception):
    """The root of every error that synnet raises on purpose.

    Its text is for Python. The terminal and the page put the fields into their own words: `fact`
    is what is wrong, and `option` is the name that it starts with, if that is what is wrong.
    `remedy` is an `Advice`, or else a sentence that helps only in Python.
    """

    def __init__(
        self, fact: str = "", remedy: Advice | str | None = None, option: str = ""
    ) -> None:
        super().__init__(f"{fact}. {remedy}" if remedy else fact)
        self.fact, self.remedy, self.option = fact, remedy, option


class InvalidValueError(SynnetError, ValueError):
    """A setting, some data or a file cannot be used."""


class WiringError(SynnetError, ValueError):
    """An edit would break the graph, or the graph is not ready to run."""


class NotFoundError(SynnetError, KeyError):
    """No neuron or synapse has that name."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class DivergedError(SynnetError, ArithmeticError):
    """The numbers stopped being finite, or the loss exploded. `cause` says so, with no remedy."""

    def __init__(
        self,
        neuron: str,
        rate: float | None = None,  # None if it was not training
        epoch: int | None = None,
        row: int | None = None,
        finite: bool = False,
        position: int | None = None,  # of a stepper that stands on that step
    ) -> None:
        super().__init__()
        self.args = neuron, rate, epoch, row, finite, position  # so that it can be pickled
        self.neuron, self.rate, self.epoch, self.row = neuron, rate, epoch, row
        self.finite, self.position = finite, position

    @property
    def cause(self) -> str:
        if self.rate is None:
            return f"the gate or the rule of neuron {self.neuron} gave a number too large to hold"
        when = "" if self.epoch is None else f" in epoch {self.epoch}, on row {self.row}"
        what = "is so far from its target that the loss has exploded"
        what = what if self.finite else "was the first to leave the finite numbers"
        return f"training diverged{when}: neuron {self.neuron} {what}"

    def __str__(self) -> str:
        scale = "scale the data to about -1 to 1"
        if self.rate is None:
            return f"{self.cause}. Limit what goes into exp and **, or {scale}"
        if self.position is None:
            where = "The network is back at an earlier state. Lower"
        else:
            where = f"The stepper stands on that step ({self.position}). Go back and lower"
        return f"{self.cause}. {where} the rate (now {self.rate:g}), or {scale}"


class ReplayError(SynnetError):
    """A stepper cannot go back, because the rule does not do the same each time."""

    def __str__(self) -> str:
        return (
            f"the stepper cannot go there, because {self.args[0]}. It cannot put back a global "
            "variable, a method or another random generator. Keep what the rule depends on in the "
            "neurons or the gate, or make a new Stepper"
        )


class NotCompilableError(SynnetError):
    """A gate or a rule does something that the compiled engine cannot."""

    where = ""  # the file and the line, if they are known

    def __str__(self) -> str:
        where = f" ({self.where})" if self.where else ""
        return f"this network's rule cannot be compiled{where}: {self.args[0]}"


def number(what: str, value: object, low: float = -math.inf, below: float = math.inf) -> float:
    """Return `value` as a finite float with low <= value < below, or say why it is not one."""
    if not isinstance(value, float | Real) or not -LARGEST <= value <= LARGEST:  # type: ignore[operator]
        raise InvalidValueError(f"{what} must be a finite number, not {value!r}", option=what)
    if not low <= float(value) < below:
        limit = "" if below == math.inf else f" and below {below:g}"
        fact = f"{what} must be at least {low:g}{limit}, not {value!r}"
        raise InvalidValueError(fact, option=what)
    return float(value)


def whole(what: str, value: object, low: int = 0) -> int:
    """Return `value` as an int of at least `low`, or say why it is not one."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < low:
        fact = f"{what} must be a whole number of at least {low}, not {value!r}"
        raise InvalidValueError(fact, option=what)
    return int(value)


def choice[T](what: str, name: object, choices: Mapping[str, T]) -> T:
    """Look `name` up, or list the names that exist."""
    if not isinstance(name, str) or name not in choices:
        raise InvalidValueError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")
    return choices[name]
