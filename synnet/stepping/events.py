"""The record of one step."""

from collections import namedtuple
from typing import TYPE_CHECKING, Any, NamedTuple

from synnet.rule.fields import BATCH, LEARNED, SAMPLE
from synnet.rule.gates import Gate, Softmax, Step
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

type Values = tuple[float, ...]
type Part = str | tuple[str, str]  # a neuron's name, or the two ends of a synapse

FLAT_END = 0.01  # the share of a gate's range, at each end, in which it counts as saturated

NEURON_KINDS, SYNAPSE_KINDS = (LEARNED, SAMPLE, BATCH), (LEARNED, BATCH)  # of an event's numbers
NEURON_NUMBERS = [*Neuron.names(*NEURON_KINDS), "gradient"]
SYNAPSE_NUMBERS = [*Synapse.names(*SYNAPSE_KINDS), "gradient"]

if TYPE_CHECKING:

    class Numbers:
        def __init__(self, *values: object) -> None: ...
        def __getattr__(self, name: str) -> Any: ...

else:
    # A neuron's numbers at one moment. Those of its synapses are in the plural, such as `weights`,
    # and in the order of `Event.sources`.
    Numbers = namedtuple("Numbers", [*NEURON_NUMBERS, *(f"{name}s" for name in SYNAPSE_NUMBERS)])


class Event(NamedTuple):
    """One neuron fired, sat out or trained: what it read, and its numbers before and after."""

    position: int  # the stepper's position after this step
    epoch: int  # from 0
    sample: int  # the place within the epoch, from 0
    row: int  # the row of X and Y that the shuffle put in that place
    neuron: str
    phase: str  # "forward", "backward", or "update" after a batch
    role: str  # "hidden" or "output"
    gate: str
    before: Numbers
    after: Numbers
    sources: tuple[str, ...]
    inputs: Values  # the sources' outputs
    frozen: tuple[bool, ...]  # for each incoming synapse
    threshold_frozen: bool
    dests: tuple[str, ...]  # the neurons that it feeds
    dest_weights: Values  # going backward: the weight that carried the signal to each
    dest_errors: Values  # going backward: the error of each neuron that it feeds
    slope: float | None  # going backward, where the built-in rule asks for it
    target: float | None  # for an output neuron
    dropped: bool
    scale: float  # above 1 for a survivor of dropout
    saturated: bool
    rate: float
    momentum: float
    weight_decay: float
    loss_name: str
    custom: tuple[str, ...]  # the overridden methods, and "gate", "loss" or "optimizer"
    time: int | None  # the time step of a sequence, from 0; None for plain rows and for updates
    loss: float | None  # the sample's loss, on its last backward step
    epoch_loss: float | None = None  # the epoch's mean loss, on its last step
    finite: bool = True  # false if this step left the finite numbers
    diverged: bool = False  # true if it did, or if the loss exploded; the timeline ends here

    @property
    def changes(self) -> dict[str | tuple[str, str], tuple[float, float]]:
        """(before, after) for each number that changed, by field name or by (source, dest)."""
        before, after = self.before, self.after
        fields = ("activation", "output", "error", "threshold")
        pairs: dict[str | tuple[str, str], tuple[float, float]] = {
            field: (getattr(before, field), getattr(after, field)) for field in fields
        }
        for source, old, new in zip(self.sources, before.weights, after.weights, strict=True):
            pairs[source, self.neuron] = old, new
        return {key: pair for key, pair in pairs.items() if pair[0] != pair[1]}

    @property
    def action(self) -> str:
        """One of "fires", "trains", "is dropped" and "updates"."""
        if self.phase == "update":
            return "updates"
        return "is dropped" if self.dropped else "fires" if self.phase == "forward" else "trains"

    def __repr__(self) -> str:
        field = "output" if self.phase == "forward" else "error"
        time = "" if self.time is None else f"time={self.time}, "
        return (
            f"Event({self.position}: {self.neuron} {self.action}, {self.phase}, "
            f"epoch={self.epoch}, sample={self.sample}, {time}"
            f"{field}={getattr(self.after, field):.4g})"
        )


def is_saturated(gate: Gate, y: float) -> bool:
    """Say whether output `y` lies at a flat end of a gate that is bounded on both sides."""
    low, high = gate.bounds
    margin = FLAT_END * (high - low)  # infinite for an unbounded gate
    return (
        margin < 1e300
        and not low + margin < y < high - margin
        and not isinstance(gate, Step | Softmax)
    )


def label(part: Part) -> str:
    return part if isinstance(part, str) else " → ".join(part)
