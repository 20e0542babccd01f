"""A synapse: one weighted connection between two neurons."""

from __future__ import annotations

from copy import deepcopy
from operator import attrgetter
from typing import TYPE_CHECKING, Self

from synnet.errors import number
from synnet.rule.fields import BATCH, CHOSEN, LEARNED, SAMPLE, WIRING, Part, field

if TYPE_CHECKING:
    from synnet.rule.neuron import Neuron


class Synapse(Part):
    """Carries the output of `source`, times `weight`, to `dest`, which trains it.

    It takes attributes of your own, which are rewound, saved and compiled with the rest.
    """

    __slots__ = ("__dict__", "dest", "source")

    weight: float = field(0.0, LEARNED, lambda _, w: number("a weight", w), previous="prev_weight")
    prev_weight: float = field(0.0, LEARNED)  # the weight before its latest move
    frozen: bool = field(False, CHOSEN, shared=True)  # it never moves, but still passes error back
    gradient_sum: float = field(0.0, BATCH)
    share: int = field(0, WIRING)  # synapses with the same number, other than 0, have one weight
    delay: int = field(0, WIRING)  # the time steps that its signal takes
    passed_over: bool = field(False, SAMPLE)  # by a max pool, so it carries no blame

    def __init__(self, source: Neuron, dest: Neuron, weight: float) -> None:
        super().__init__()
        self.source, self.dest = source, dest
        self._weight = self.prev_weight = weight

    @property
    def learning(self) -> bool:
        return self.dest.learning or self.source.learning

    @property
    def gradient(self) -> float:
        """∂loss/∂weight: of the latest sample, or the batch's mean so far. Until then, 0."""
        dest = self.dest
        if self.share:
            rows = max(map(attrgetter("dest.batch_rows"), self.fellows))
            return sum(map(attrgetter("gradient_sum"), self.fellows)) / rows if rows else 0.0
        if dest.batch_rows:
            return self.gradient_sum / dest.batch_rows
        return dest.weight_gradient(self) + 0.0 if dest.trained else 0.0

    def __deepcopy__(self, memo: dict[int, object]) -> Self:
        # The general way is five times slower, which a big network would feel.
        twin = memo[id(self)] = object.__new__(type(self))
        twin._set_fields(_get_fields(self))
        twin.source, twin.dest = deepcopy(self.source, memo), deepcopy(self.dest, memo)
        twin.fellows = ()
        twin.memory = self.memory and deepcopy(self.memory, memo)
        if own := vars(self):
            vars(twin).update(deepcopy(own, memo))
        return twin

    def __repr__(self) -> str:
        notes = [f"delay={self.delay}"] if self.delay else []
        notes += [f"shared by {len(self.fellows)}"] if self.fellows else []
        notes += ["frozen"] if self.frozen else []
        details = ", ".join([f"weight={self.weight:.4g}", *notes])
        return f"Synapse({self.source.name} -> {self.dest.name}, {details})"


_get_fields = attrgetter(*Synapse.slots())
