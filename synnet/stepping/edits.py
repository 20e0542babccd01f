"""Edits as a person types them. The terminal and the page offer the same ones."""

import re
import reprlib
from typing import Any

from synnet.errors import InvalidValueError, choice, number
from synnet.network import Network
from synnet.network.convolution import is_pool
from synnet.rule.fields import CHOSEN, LEARNED, own_fields
from synnet.rule.neuron import Neuron
from synnet.rule.settings import SETTINGS, Settings
from synnet.rule.synapse import Synapse
from synnet.stepping.events import Part, label


def _editable(kind: type[Neuron | Synapse]) -> tuple[str, ...]:
    """Return the fields that are learned or chosen, but not one that trails another."""
    trailing = {field.previous for field in kind.FIELDS.values()}
    fields = (field for field in kind.FIELDS.values() if field.kind in (LEARNED, CHOSEN))
    return tuple(field.name for field in fields if field.name not in trailing)


FIELDS = {
    "synapse": _editable(Synapse),
    "hidden": (*_editable(Neuron), "bias"),
    "output": (*(name for name in _editable(Neuron) if name != "dropout"), "bias"),
    "input": (),
    "network": (*SETTINGS, "notation", "gate", "dropout"),  # the last two are every hidden neuron's
}
DEFAULTS: dict[str, object] = {
    **{name: field.default for name, field in (Neuron.FIELDS | Synapse.FIELDS).items()},
    **{name: getattr(Settings(), name) for name in SETTINGS},
    "notation": "threshold",
}
SWITCH = {"yes": True, "no": False, "true": True, "false": False, "on": True, "off": False}


def read_number(what: str, typed: object) -> float:
    """Read a number with a decimal point or comma, and a minus sign as explanations print it.

    >>> read_number("weight", "−0,25"), read_number("rate", "1e-3")
    (-0.25, 0.001)
    """
    text = str(typed).strip().replace("−", "-")
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise InvalidValueError(
            f"{text} is unclear; write {text.replace(',', '')} or {text.replace(',', '.')}"
        )
    try:
        return float(text.replace(",", "."))
    except ValueError:
        fact = f"{what} must be a number, not {reprlib.repr(typed)}"
        raise InvalidValueError(fact, option=what) from None


def read_value(field: str, typed: object) -> Any:
    """Read what was typed or ticked for a field. The network itself checks the range."""
    default = DEFAULTS.get(field, 0.0)
    if isinstance(default, bool):
        return choice("answer", str(typed).lower(), SWITCH)
    if isinstance(default, float):
        return read_number(field, typed)
    is_whole = isinstance(default, int) and re.fullmatch(r"\s*-?\d{1,18}\s*", str(typed))
    return int(str(typed)) if is_whole else typed


def editable(net: Network, part: Part | None) -> tuple[str, ...]:
    """Return the fields of a part, or of the network for None, and the user's own numbers."""
    if part is None:
        return FIELDS["network"]
    own = (name for name, value in own_fields(net[part]).items() if isinstance(value, float))
    kind = getattr(net[part], "role", "synapse")
    return (*FIELDS[kind], *(name for name in own if name.isidentifier() and name[0] != "_"))


def assign(net: Network, part: Part | None, field: str, typed: object) -> list[Part | None]:
    """Set a field of a part, or of the network for None. Return the parts that were set."""
    if field not in (fields := editable(net, part)):
        owner = "the network" if part is None else label(part)
        others = ", ".join(fields) or "nothing, as it only passes its value on"
        raise InvalidValueError(f"{owner} has no {reprlib.repr(field)} to set; it has {others}")
    parts, value = [part], read_value(field, typed)
    if isinstance(value, float):
        number(field, value)  # a field with no check of its own must not become infinite
    if part is None and field in Neuron.FIELDS:
        parts = [neuron.name for neuron in net.plan().hidden if not is_pool(neuron)]
        if not parts:
            raise InvalidValueError(f"{field} is set on hidden neurons, and there are none")
    for each in parts:
        setattr(net if each is None else net[each], field, value)
    return parts


def remove(net: Network, part: Part) -> None:
    """Remove a synapse or a hidden neuron."""
    if isinstance(part, tuple):
        net.disconnect(*part)
    elif (role := net[part].role) == "hidden":
        net.remove_neuron(part)
    else:
        raise InvalidValueError(f"{part} is an {role}, which the data needs")
