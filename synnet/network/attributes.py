"""All that a neuron or a synapse has to show, as numbers, flags and text.

networkx, the page's inspector and the terminal list these, so a new field appears in all of them.
"""

from typing import TYPE_CHECKING, Any

import numpy as np

from synnet.rule.fields import BATCH, own_fields
from synnet.rule.neuron import Neuron
from synnet.rule.settings import plain_value
from synnet.rule.synapse import Synapse

if TYPE_CHECKING:
    from synnet.network import Network

MEMORY = "memory_"  # before the name of each thing that the optimizer keeps
PLAIN = (bool, int, float, str, np.bool_, np.integer, np.floating)


def attributes(part: Neuron | Synapse) -> dict[str, Any]:
    """Return the declared fields, those worked out from them, the memory and the user's own."""
    worked_out = ("bias", "gradient") if isinstance(part, Neuron) else ("gradient",)
    values = {name: getattr(part, name) for name in (*part.FIELDS, *worked_out)}
    if part.memory is not None or own_fields(part):
        values |= _added(part)
    return {name: v if type(v) in (float, bool, int) else _plain(v) for name, v in values.items()}


def _plain(value: Any) -> Any:
    return plain_value(value.item() if isinstance(value, np.generic) else value)


def shown_attributes(net: "Network", part: Neuron | Synapse) -> dict[str, Any]:
    """Return those that mean something to a reader here, in the network's notation."""
    hidden = {name for name, field in part.FIELDS.items() if field.kind is BATCH}
    if net.settings.batched or net.shares or net.recurrent:
        hidden = set()
    hidden |= {name for name in ("share", "delay", "passed_over") if not getattr(part, name, 0)}
    if isinstance(part, Neuron) and part.role == "input":
        hidden = {*attributes(part)} - {"output", "gradient"}
    hidden |= {"threshold", "prev_threshold"} if net.notation == "bias" else {"bias"}
    dotted = {MEMORY + name: f"memory.{name}" for name in own_fields(part.memory)}  # as in Python
    return {
        dotted.get(name, name): 0.0 - value if turns_sign(net, part, name) else value
        for name, value in attributes(part).items()
        if name not in hidden
    }


def turns_sign(net: "Network", part: Neuron | Synapse, field: str) -> bool:
    """Say whether a field is a threshold's gradient, to be shown as that of a bias."""
    has_bias = net.notation == "bias" and isinstance(part, Neuron) and part.role != "input"
    return has_bias and field in ("gradient", "gradient_sum")


def _added(part: Neuron | Synapse) -> dict[str, Any]:
    added = {MEMORY + name: value for name, value in own_fields(part.memory).items()}
    added |= {name: value for name, value in own_fields(part).items() if name[:1] != "_"}
    return {name: value for name, value in added.items() if isinstance(value, PLAIN)}
