"""All of a neuron that is not the rule: its place in the graph, its checks and its other views."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, cast

from synnet.errors import Advice, InvalidValueError, choice, number
from synnet.rule.fields import Part
from synnet.rule.gates import Gate, GateLike, Softmax, as_gate
from synnet.rule.synapse import Synapse

if TYPE_CHECKING:
    from synnet.rule.neuron import Neuron

ROLES = {role: role for role in ("input", "hidden", "output")}


class Node(Part):
    """The base of `Neuron`."""

    __slots__ = ("_name", "_role", "synapses_in", "synapses_out")

    _threshold: float  # the slot behind `threshold`
    synapse_type: ClassVar[type[Synapse]] = Synapse  # of its incoming synapses

    def __init__(self, name: str, role: str) -> None:
        super().__init__()
        self._name = check_name(name)
        self._role = choice("role", role, ROLES)
        self.synapses_in: list[Synapse] = []
        self.synapses_out: list[Synapse] = []

    @property
    def name(self) -> str:
        return self._name

    @property
    def role(self) -> str:
        """One of "input", "hidden" and "output"."""
        return self._role

    @property
    def bias(self) -> float:
        """What most books add to the weighted sum: the threshold with its sign turned."""
        return 0.0 - cast("Neuron", self).threshold

    @bias.setter
    def bias(self, value: float) -> None:
        cast("Neuron", self).threshold = 0.0 - number(f"the bias of {self.name}", value)

    @property
    def gradient(self) -> float:
        """∂loss/∂threshold, like a synapse's `gradient`. For an input neuron, ∂loss/∂input."""
        neuron = cast("Neuron", self)
        if self._role == "input":
            return 0.0 - sum(map(_blame, self.synapses_out))
        if neuron.share:
            rows = max(fellow.batch_rows for fellow in self.fellows)
            return sum(fellow.gradient_sum for fellow in self.fellows) / rows if rows else 0.0
        if neuron.batch_rows:
            return neuron.gradient_sum / neuron.batch_rows
        return neuron.error if neuron.trained else 0.0

    def __getstate__(self) -> Any:
        # Following synapses would recurse as deep as the graph, so the network copies those.
        own, slots = super().__getstate__()
        return own, {**slots, "synapses_in": [], "synapses_out": []}

    def __repr__(self) -> str:
        n, kind = cast("Neuron", self), type(self).__name__
        if n.role == "input":
            return f"{kind}({n.name}, input, output={n.output:.4g})"
        state = "dropped" if n.dropped else f"output={n.output:.4g}, error={n.error:.4g}"
        return f"{kind}({n.name}, {n.gate.name}, threshold={n.threshold:.4g}, {state})"


def _blame(synapse: Synapse) -> float:
    dest, mover = synapse.dest, (synapse.fellows or [synapse])[0].dest
    if not dest.trained or synapse.passed_over:
        return 0.0
    waiting = mover.batch_rows and not mover.moved
    return (synapse.weight if waiting else synapse.prev_weight) * dest.error


def check_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"a neuron's name must be some text, not {name!r}")
    return str(name)


def check_gate(neuron: Node, given: GateLike) -> Gate:
    gate = as_gate(given)
    if isinstance(gate, Softmax) and neuron.role != "output":
        raise InvalidValueError(
            f"softmax shares out the answer among the outputs, and {neuron.name} is not one. "
            "Give the hidden neurons another gate",
            Advice("For the outputs alone", "output_gate", ("softmax",)),
        )
    return gate


def check_threshold(neuron: Node, value: object) -> float:
    return number(f"the threshold of {neuron.name}", value)


def check_dropout(neuron: Node, value: object) -> float:
    chance = number(f"the dropout of {neuron.name}", value, 0, below=1)
    if chance and neuron.role != "hidden":
        raise InvalidValueError(f"only hidden neurons drop out; {neuron.name} is an {neuron.role}")
    return chance
