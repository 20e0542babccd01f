"""What a network gives a new neuron or synapse, and how fast it learns, unless it is told."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from synnet.errors import InvalidValueError, number
from synnet.network.ordering import Columns
from synnet.rule.gates import Gate, GateLike, Sigmoid, Step, as_gate
from synnet.rule.losses import CrossEntropy, Loss
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import Optimizer
from synnet.rule.settings import Settings

type Init = str | float | tuple[float, float]

# The largest start value, by the number of a neuron's inputs and the size of its layer.
LIMITS: dict[str, Callable[[int, int], float]] = {
    "fan_in": lambda fan_in, fan_out: math.sqrt(3 / fan_in),  # a sum spreads as its inputs do
    "he": lambda fan_in, fan_out: math.sqrt(6 / fan_in),
    "xavier": lambda fan_in, fan_out: math.sqrt(6 / (fan_in + fan_out)),
}


@dataclass(frozen=True)
class Defaults:
    gate: Gate
    output_gate: Gate
    dropout: float
    init: Init  # a name in LIMITS, or the (low, high) range of start values
    neuron_type: type[Neuron]

    def __post_init__(self) -> None:
        if not (isinstance(self.neuron_type, type) and issubclass(self.neuron_type, Neuron)):
            raise InvalidValueError(
                f"neuron_type must be a subclass of Neuron, not {self.neuron_type!r}"
            )
        vars(self).update(
            dropout=number("dropout", self.dropout, 0, below=1), init=_checked_init(self.init)
        )

    def start_range(self, fan_in: int, fan_out: int = 1) -> tuple[float, float]:
        """Return the range that a neuron's start values are drawn from."""
        if isinstance(self.init, tuple):
            return self.init
        limit = LIMITS[str(self.init)](fan_in, fan_out)
        return -limit, limit


def _checked_init(init: Init) -> Init:
    if isinstance(init, str):
        if init in LIMITS:
            return init
    elif not isinstance(init, tuple | list):
        limit = number("init", init, 0, below=1e300)
        return -limit, limit
    elif len(init) == 2:
        low = number("the low end of init", init[0], -1e300)
        return low, number("the high end of init", init[1], low, below=1e300)
    raise InvalidValueError(
        'init must be "fan_in", "he", "xavier", a limit such as 0.5 or a range such as (-1, 1), '
        f"not {init!r}",
        option="init",
    )


def default_momentum(columns: Columns, optimizer: Optimizer) -> float:
    """The perceptron rule has no momentum."""
    is_perceptron = any(isinstance(neuron.gate, Step) for neuron in columns[-1])
    return Settings.momentum if optimizer.uses_momentum and not is_perceptron else 0.0


def default_rate(columns: Columns, optimizer: Optimizer, loss: Loss, fellows: int = 1) -> float:
    """Return a rate at which the network stays stable on data of about -1 to 1.

    One move changes an output by the rate times the sum of the squares of all that feeds it. If
    that overshoots by more than the miss was, each sample makes the next miss larger. A weight
    that many `fellows` share moves by the sum of their gradients, which partly cancel.
    """
    active = [neuron for column in columns[1:] for neuron in column]
    if optimizer.default_rate is not None:  # each weight moves by about the rate
        fan_in = max((len(neuron.synapses_in) for neuron in active), default=1)
        return _rounded(optimizer.default_rate * min(1, 16 / max(1, fan_in)) ** 0.5)
    if all(type(neuron.gate) is Sigmoid or isinstance(neuron.gate, Step) for neuron in active):
        return Settings.rate
    feed = sum(max((1 + len(n.synapses_in) for n in column), default=0) for column in columns[1:])
    outputs = {type(neuron.gate) for neuron in columns[-1]}
    if isinstance(loss, CrossEntropy):
        room = 8.0
    elif outputs == {Sigmoid}:
        room = 32.0  # its slope is at most 1/4, and counts twice
    else:
        room = 4.0 if all(map(_is_bounded, columns[-1])) else 0.5  # a bounded gate flattens out
    if not all(_is_bounded(neuron) for column in columns[1:-1] for neuron in column):
        room /= 2  # nothing stops the hidden outputs from growing
    return _rounded(min(Settings.rate, room / feed / fellows**0.5))


def rate_for_sequences(rate: float, targets: int, optimizer: Optimizer) -> float:
    """A sequence's gradient is a sum over its targets. An adaptive optimizer ignores its size."""
    return _rounded(rate / targets) if optimizer.default_rate is None else rate


def _is_bounded(neuron: Neuron) -> bool:
    return all(map(math.isfinite, neuron.gate.bounds))


def _rounded(value: float) -> float:
    """Keep two digits, so that a printed setting can be typed back in."""
    return float(f"{value:.2g}")


def gates_by_layer(gate: Any, output_gate: GateLike | None, hidden_layers: int) -> list[Gate]:
    """Return a gate for each hidden layer, and then one for the outputs."""
    if isinstance(gate, list | tuple):
        gates = [*map(as_gate, gate)]
        if len(gates) != hidden_layers + (output_gate is None):
            raise InvalidValueError(
                f"the list has {len(gates)} gate(s), and the network {hidden_layers} hidden "
                "layer(s). List one for each, and then the outputs' unless you give output_gate"
            )
    else:
        gates = [as_gate(gate)] * (hidden_layers + (output_gate is None))
    return gates if output_gate is None else [*gates, as_gate(output_gate)]
