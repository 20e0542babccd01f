"""The errors that synnet raises, and the checks that most often raise them."""

import math
import sys
from collections.abc import Mapping
from numbers import Integral, Real
from typing import TypeVar

T = TypeVar("T")
LARGEST = sys.float_info.max


class SynnetError(Exception):
    """The root of every error that synnet raises on purpose."""


class InvalidValueError(SynnetError, ValueError):
    """A setting, some data or a file cannot be used."""


class WiringError(SynnetError, ValueError):
    """An edit would break the graph, or the graph is not ready to run."""


class NotFoundError(SynnetError, KeyError):
    """No neuron or synapse has that name."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class DivergedError(SynnetError, ArithmeticError):
    """Training left the finite numbers."""


class NotCompilableError(SynnetError):
    """A gate or a rule does something that the compiled engine cannot."""


def number(what: str, value: object, low: float = -math.inf, below: float = math.inf) -> float:
    """Return `value` as a finite float with low <= value < below, or say why it is not one."""
    if not isinstance(value, float | Real) or not -LARGEST <= value <= LARGEST:  # type: ignore[operator]
        raise InvalidValueError(f"{what} must be a finite number, not {value!r}")
    if not low <= float(value) < below:
        limit = "" if below == math.inf else f" and below {below:g}"
        raise InvalidValueError(f"{what} must be at least {low:g}{limit}, not {value!r}")
    return float(value)


def whole(what: str, value: object, low: int = 0) -> int:
    """Return `value` as an int of at least `low`, or say why it is not one."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < low:
        raise InvalidValueError(f"{what} must be a whole number of at least {low}, not {value!r}")
    return int(value)


def choice(what: str, name: object, choices: Mapping[str, T]) -> T:
    """Look `name` up, or list the names that exist."""
    if not isinstance(name, str) or name not in choices:
        raise InvalidValueError(f"unknown {what} {name!r}; choose from {', '.join(choices)}")
    return choices[name]
