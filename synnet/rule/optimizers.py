"""Optimizers decide how far one weight or threshold moves, given its gradient."""

from __future__ import annotations

import math
from abc import abstractmethod
from copy import copy
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

from synnet.errors import number
from synnet.rule.components import Component, as_component

if TYPE_CHECKING:
    from synnet.rule.settings import Settings


class Optimizer(Component):
    """Subclass this and write `move` to make an optimizer of your own."""

    name = "optimizer"
    memory: ClassVar[dict[str, Any]] = {}  # what it keeps for each number, with the start values
    default_rate: float | None = None  # None: as for plain gradient descent
    uses_momentum = False  # whether it reads settings.momentum

    @abstractmethod
    def move(self, gradient: float, last_move: float, memory: Any, settings: Settings) -> float:
        """Return what to add to one weight or threshold. `memory` belongs to that number."""

    def new_memory(self) -> SimpleNamespace | None:
        if not self.memory:
            return None
        return SimpleNamespace(**{name: copy(value) for name, value in self.memory.items()})


class Momentum(Optimizer):
    name = "momentum"
    uses_momentum = True

    def move(self, gradient: float, last_move: float, memory: Any, settings: Settings) -> float:
        return -settings.rate * gradient + settings.momentum * last_move


class Nesterov(Optimizer):
    name = "nesterov"
    memory: ClassVar = {"velocity": 0.0}
    uses_momentum = True

    def move(self, gradient: float, last_move: float, memory: Any, settings: Settings) -> float:
        memory.velocity = settings.momentum * memory.velocity + gradient
        return -settings.rate * (gradient + settings.momentum * memory.velocity)


class RMSprop(Optimizer):
    name = "rmsprop"
    memory: ClassVar = {"mean_square": 0.0}
    default_rate = 0.01
    alpha, epsilon = 0.99, 1e-8

    def __init__(self, alpha: float = alpha, epsilon: float = epsilon) -> None:
        _choose(self, alpha=alpha, epsilon=epsilon)

    def move(self, gradient: float, last_move: float, memory: Any, settings: Settings) -> float:
        square = gradient * gradient
        memory.mean_square = self.alpha * memory.mean_square + (1 - self.alpha) * square
        return -settings.rate * gradient / (math.sqrt(memory.mean_square) + self.epsilon)


class Adam(Optimizer):
    name = "adam"
    memory: ClassVar = {"mean": 0.0, "mean_square": 0.0, "beta1_power": 1.0, "beta2_power": 1.0}
    default_rate = 0.01
    beta1, beta2, epsilon = 0.9, 0.999, 1e-8

    def __init__(
        self, beta1: float = beta1, beta2: float = beta2, epsilon: float = epsilon
    ) -> None:
        _choose(self, beta1=beta1, beta2=beta2, epsilon=epsilon)

    def move(self, gradient: float, last_move: float, memory: Any, settings: Settings) -> float:
        square = gradient * gradient
        memory.mean = self.beta1 * memory.mean + (1 - self.beta1) * gradient
        memory.mean_square = self.beta2 * memory.mean_square + (1 - self.beta2) * square
        # Both means start at 0, so at first they are too small by these shares.
        memory.beta1_power *= self.beta1
        memory.beta2_power *= self.beta2
        corrected_mean = memory.mean / (1 - memory.beta1_power)
        corrected_square = memory.mean_square / (1 - memory.beta2_power)
        return -settings.rate * corrected_mean / (math.sqrt(corrected_square) + self.epsilon)


def _choose(optimizer: Optimizer, **constants: float) -> None:
    """Keep the constants that differ from the usual ones. Each lies from 0 to below 1."""
    for name, value in constants.items():
        if value != getattr(optimizer, name):
            least = 1e-300 if name == "epsilon" else 0
            setattr(optimizer, name, number(name, value, least, below=1))


OPTIMIZERS: dict[str, Optimizer] = {o.name: o for o in (Momentum(), Nesterov(), RMSprop(), Adam())}

type OptimizerLike = str | Optimizer | type[Optimizer]


def as_optimizer(given: OptimizerLike) -> Optimizer:
    """Return the optimizer for a name, an `Optimizer` subclass or an instance of one."""
    optimizer = as_component(given, Optimizer, OPTIMIZERS)
    return type(optimizer)() if isinstance(given, str) else optimizer  # its constants are its own
