"""A layer: neurons at the same depth, seen as arrays."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.calls import predict
from synnet.engine.plan import Floats, Plan
from synnet.errors import InvalidValueError, WiringError
from synnet.network.convolution import Shape, shape_of
from synnet.network.ordering import direct
from synnet.network.rows import as_row, as_rows
from synnet.rule.gates import Gate, GateLike, as_gate
from synnet.rule.neuron import Neuron
from synnet.rule.settings import Settings
from synnet.rule.synapse import Synapse

if TYPE_CHECKING:
    from synnet.network.wiring import Wiring


class Layer:
    """A live view of one layer. Layer 0 holds the inputs, and the last one the outputs.

    `gate`, `dropout` and `frozen` read what all its neurons share, or None if they differ.
    Assigning one sets it on all of them.
    """

    __slots__ = ("_index", "_wiring")

    def __init__(self, wiring: Wiring, index: int) -> None:
        self._wiring, self._index = wiring, index

    @property
    def index(self) -> int:
        return self._index

    @property
    def shape(self) -> Shape | None:
        """The `channels` and the `size` of an image, a convolution or a pool, or else None."""
        return shape_of(self.neurons)

    @property
    def gate(self) -> Gate | None:
        return _shared([neuron.gate for neuron in self])

    @gate.setter
    def gate(self, gate: GateLike) -> None:
        self._refuse_inputs("gate")
        self._assign("gate", as_gate(gate))

    @property
    def dropout(self) -> float | None:
        return _shared([neuron.dropout for neuron in self])

    @dropout.setter
    def dropout(self, chance: float) -> None:
        self._assign("dropout", chance)

    @property
    def frozen(self) -> bool | None:
        """Whether its thresholds and its incoming weights are frozen."""
        flags = [neuron.threshold_frozen for neuron in self]
        return _shared(flags + [s.frozen for neuron in self for s in neuron.synapses_in])

    @frozen.setter
    def frozen(self, frozen: bool) -> None:
        self._refuse_inputs("weights")
        if frozen not in (True, False):
            raise InvalidValueError(f"frozen must be True or False, not {frozen!r:.60}")
        self._assign("threshold_frozen", bool(frozen))
        for synapse in (synapse for neuron in self for synapse in neuron.synapses_in):
            synapse.frozen = bool(frozen)

    def _assign(self, field: str, value: object) -> None:
        for neuron in self:  # they have one role, so either the first refuses or none does
            setattr(neuron, field, value)

    @property
    def neurons(self) -> tuple[Neuron, ...]:
        return self._wiring.columns[self.index]

    @property
    def sources(self) -> tuple[Neuron, ...]:
        """The layer's inputs: earlier neurons that skip to it, then the whole layer before."""
        if self.index == 0:
            return ()
        *earlier, before = self._wiring.columns[: self.index]
        used = {synapse.source for neuron in self for synapse in direct(neuron.synapses_in)}
        return (*(neuron for column in earlier for neuron in column if neuron in used), *before)

    def get_weights(self) -> Floats:
        """Return a copy of the weights, shaped (neurons, sources), with 0 for no synapse."""
        return self._matrix(attrgetter("weight"))

    def get_gradients(self) -> Floats:
        """Return each synapse's `gradient`, shaped like the weights."""
        return self._matrix(attrgetter("gradient"))

    def _matrix(self, read: Callable[[Synapse], float]) -> Floats:
        columns = {source: j for j, source in enumerate(self.sources)}
        weights = np.zeros((len(self), len(columns)))
        for row, neuron in zip(weights, self, strict=True):
            synapses = direct(neuron.synapses_in)
            row[[columns[s.source] for s in synapses]] = [*map(read, synapses)]
        return weights

    def set_weights(self, weights: ArrayLike) -> None:
        """Assign the weights by hand, from an array shaped like that of `get_weights`."""
        self._refuse_inputs("weights")
        sources = self.sources
        rows = as_rows(weights, len(sources), "the weights").tolist()
        if len(rows) != len(self):
            raise InvalidValueError(f"the weights have {len(rows)} rows for {len(self)} neurons")
        edits = []
        for neuron, row in zip(self, rows, strict=True):
            wanted = dict(zip(sources, row, strict=True))
            edits += [
                (synapse, wanted.pop(synapse.source)) for synapse in direct(neuron.synapses_in)
            ]
            for source, weight in wanted.items():
                if weight:
                    raise WiringError(
                        f"there is no synapse {source.name} -> {neuron.name} to take the weight "
                        f"{weight:g}; connect them first, or give 0"
                    )
        _refuse_unequal(edits, "weights")
        firsts: dict[int, Synapse] = {}  # one assignment sets all the fellows
        for synapse, weight in edits:
            if not synapse.fellows or firsts.setdefault(synapse.share, synapse) is synapse:
                synapse.weight = weight

    def get_thresholds(self) -> Floats:
        return np.array([neuron.threshold for neuron in self])

    def set_thresholds(self, thresholds: ArrayLike) -> None:
        self._refuse_inputs("thresholds")
        values = as_row(thresholds, len(self), "the list of thresholds")
        _refuse_unequal([*zip(self, values, strict=True)], "thresholds")
        for neuron, threshold in zip(self, values, strict=True):
            neuron.threshold = threshold

    def get_biases(self) -> Floats:
        return np.array([neuron.bias for neuron in self])

    def set_biases(self, biases: ArrayLike) -> None:
        self.set_thresholds(0.0 - as_row(biases, len(self), "the list of biases"))

    def forward(self, rows: ArrayLike) -> Floats:
        """Return this layer's outputs for rows of its sources' outputs. No state changes."""
        if self.index == 0:
            return as_rows(rows, len(self), "the rows").copy()
        wiring = self._wiring
        has_delays = any(synapse.delay for neuron in self for synapse in neuron.synapses_in)
        plan = Plan(
            self.sources, (), self.neurons, Settings(), wiring.rng, wiring.clock, (), has_delays
        )
        return predict(plan, as_rows(rows, plan.inputs, "the rows"))

    def _refuse_inputs(self, what: str) -> None:
        if self.index == 0:
            raise WiringError(f"layer 0 holds the inputs, which have no {what}")

    def __len__(self) -> int:
        return len(self.neurons)

    def __iter__(self) -> Iterator[Neuron]:
        return iter(self.neurons)

    def __getitem__(self, index: int) -> Neuron:
        return self.neurons[index]

    def __repr__(self) -> str:
        names = [neuron.name for neuron in self]
        shown = names if len(names) <= 6 else [*names[:2], f"... {len(names) - 3} more", names[-1]]
        return f"Layer({self.index}: {', '.join(shown)})"


def _shared[T](values: list[T]) -> T | None:
    return values[0] if values and all(value == values[0] for value in values) else None


def _refuse_unequal(edits: Sequence[tuple[Any, float]], what: str) -> None:
    values: dict[int, float] = {}
    for part, value in edits:
        if part.share and values.setdefault(part.share, value) != value:
            raise WiringError(
                f"the {what} give {values[part.share]:g} and {value:g} to one shared number: {part}"
            )
