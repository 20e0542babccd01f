"""Gates turn a neuron's activation `a` into its output `y`. Each sits beside its slope."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from synnet.rule.components import Component, as_component

if TYPE_CHECKING:
    from synnet.rule.neuron import Neuron

TIE = 1e-10  # an activation this near 0 is taken as 0: by hand, 0.3 - 0.1 - 0.2 is a tie


class Gate(Component):
    """Subclass this and write both methods to make a gate of your own."""

    name = "gate"
    bounds = (-math.inf, math.inf)  # targets outside this range are refused

    @abstractmethod
    def calculate(self, a: float) -> float:
        """Return the output for activation a."""

    @abstractmethod
    def derivative(self, a: float, y: float) -> float:
        """Return the slope at activation a, where the output is y. Use whichever is handier."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "calculate" in vars(cls):  # a new curve must not inherit its parent's range
            cls.bounds = vars(cls).get("bounds", Gate.bounds)


class Sigmoid(Gate):
    name = "sigmoid"
    bounds = (0.0, 1.0)

    def calculate(self, a: float) -> float:
        return 1 / (1 + math.exp(min(-a, 700.0)))  # exp overflows soon after 700

    def derivative(self, a: float, y: float) -> float:
        return y * (1 - y)


class Tanh(Gate):
    name = "tanh"
    bounds = (-1.0, 1.0)

    def calculate(self, a: float) -> float:
        return math.tanh(a)

    def derivative(self, a: float, y: float) -> float:
        return 1 - y * y


class Bipolar(Gate):
    name = "bipolar"
    bounds = (-1.0, 1.0)

    def calculate(self, a: float) -> float:
        e = math.exp(min(-a, 700.0))
        return (1 - e) / (1 + e)  # the same as tanh(a / 2)

    def derivative(self, a: float, y: float) -> float:
        return (1 - y * y) / 2


class Relu(Gate):
    name = "relu"
    bounds = (0.0, math.inf)

    def calculate(self, a: float) -> float:
        return a if a > 0 else 0.0

    def derivative(self, a: float, y: float) -> float:
        return 1.0 if y > TIE else 0.0


class LeakyRelu(Gate):
    name = "leaky_relu"

    def calculate(self, a: float) -> float:
        return a if a > 0 else 0.01 * a

    def derivative(self, a: float, y: float) -> float:
        return 1.0 if y > TIE else 0.01


class Linear(Gate):
    name = "linear"

    def calculate(self, a: float) -> float:
        return a

    def derivative(self, a: float, y: float) -> float:
        return 1.0


class Step(Gate):
    name = "step"
    bounds = (0.0, 1.0)

    def calculate(self, a: float) -> float:
        return 1.0 if a >= -TIE else 0.0

    def derivative(self, a: float, y: float) -> float:
        return 1.0  # the true slope is 0; taking it as 1 gives the perceptron rule


class Sign(Step):
    name = "sign"
    bounds = (-1.0, 1.0)

    def calculate(self, a: float) -> float:
        return 1.0 if a >= -TIE else -1.0


class Softmax(Gate):
    """Each output first passes its activation on. Once all have fired, they are normalised."""

    name = "softmax"
    bounds = (0.0, 1.0)

    def calculate(self, a: float) -> float:
        return a

    def derivative(self, a: float, y: float) -> float:
        return y * (1 - y)

    @staticmethod
    def normalise(neurons: Sequence[Neuron]) -> None:
        """Turn the activations into shares that add up to 1."""
        largest = -math.inf
        for neuron in neurons:
            largest = max(largest, neuron.activation)
        total = 0.0
        for neuron in neurons:
            # Taking off the largest changes no share, and keeps exp from overflowing.
            neuron.gate_output = math.exp(neuron.activation - largest)
            total += neuron.gate_output
        for neuron in neurons:
            neuron.gate_output = neuron.output = neuron.gate_output / total


def sign(x: float) -> float:
    return 1.0 if x > 0 else -1.0 if x < 0 else 0.0


def clipped_gradient(gradient: float, limit: float) -> float:
    return max(-limit, min(gradient, limit))


GATES: dict[str, Gate] = {
    kind.name: kind()
    for kind in (Sigmoid, Tanh, Bipolar, Relu, LeakyRelu, Linear, Step, Sign, Softmax)
}

type GateLike = str | Gate | type[Gate]


def as_gate(gate: GateLike) -> Gate:
    """Return the gate for a name, a `Gate` subclass or an instance of one."""
    return as_component(gate, Gate, GATES)
