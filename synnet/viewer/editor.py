"""The edits that the page offers. Each is also written down as Python, for the download."""

import inspect
from itertools import count
from typing import Any

from synnet.errors import InvalidValueError, choice, whole
from synnet.network import Network
from synnet.network.convolution import is_pool, shape_of
from synnet.network.ordering import direct
from synnet.rule.components import Component, is_built_in
from synnet.rule.gates import Sigmoid, Softmax, as_gate
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import as_optimizer
from synnet.rule.settings import SETTINGS, plain_value
from synnet.stepping import Remedy, edits
from synnet.stepping.events import Part
from synnet.viewer.address import check_hidden

ACTIONS = "set", "connect", "remove", "add_neuron", "shrink", "remedy"
CLASSIC_RATE = 0.03  # for scaled inputs, as the tables have


def as_part(value: object) -> Part:
    """Read a neuron's name or a synapse's two ends, as JSON has them."""
    match value:
        case str():
            return value
        case [str(source), str(dest)]:
            return source, dest
    raise InvalidValueError(f"{value!r:.60} names no neuron or synapse")


def settings_of(net: Network) -> dict[str, Any]:
    """Return the options that would build this network. Where its neurons differ, there is none."""
    hidden = [neuron for column in net.columns[1:-1] for neuron in column if not is_pool(neuron)]
    values: dict[str, list[Any]] = {
        **{name: [getattr(net.settings, name)] for name in SETTINGS},
        "gate": [neuron.gate for neuron in hidden],
        "dropout": [neuron.dropout for neuron in hidden],
        "output_gate": [neuron.gate for neuron in net.outputs],
    }
    shared = (name for name, each in values.items() if len({*map(plain_value, each)}) == 1)
    options = {name: _as_option(values[name][0]) for name in shared}
    if not any(map(shape_of, net.columns[1:-1])):
        options["hidden"] = [len(column) for column in net.columns[1:-1]] or [0]
    return options | {"notation": net.notation}


def _as_option(value: Any) -> Any:
    """A user's own gate, loss or optimizer cannot be given by its name."""
    return value if isinstance(value, Component) and not is_built_in(value) else plain_value(value)


class Editor:
    def __init__(self, net: Network) -> None:
        self.net = net
        self.code: list[str] = []

    def do(self, action: list[Any]) -> Any:
        """Run the method that the first item names, with the other items."""
        name, *arguments = action or [None]
        method = choice("edit", name, {each: getattr(self, each) for each in ACTIONS})
        try:
            inspect.signature(method).bind(*arguments)
        except TypeError as error:
            raise InvalidValueError(f"the edit {name}: {error}") from None
        return method(*arguments)

    def set(self, part: object, field: str, value: Any) -> None:
        """Set a part's field. With no part, it is the network's, or every hidden neuron's."""
        net, part = self.net, None if part is None else as_part(part)
        if not isinstance(field, str):
            raise InvalidValueError(f"{field!r:.60} names nothing to set")
        if part is None and field == "optimizer":
            return self._set_optimizer(value)
        is_output = isinstance(part, str) and net[part].role == "output"
        shares = is_output and "softmax" in (value, net.outputs[0].gate.name)
        if (part is None and field == "output_gate") or (field == "gate" and shares):
            return self._set_output_gate(value)
        for each in edits.assign(net, part, field, value):
            self.code.append(f"{_owner(each)}.{field} = {edits.read_value(field, value)!r}")

    def _set_optimizer(self, name: str) -> None:
        """A rate that suits plain descent is too high for an optimizer that scales its moves."""
        old, new = self.net.settings.optimizer.default_rate, as_optimizer(name).default_rate
        self.assign(None, "optimizer", name)
        if old != new:
            self.assign(None, "rate", new or CLASSIC_RATE)

    def _set_output_gate(self, name: str) -> None:
        """Set every output's gate, and the loss if it must follow."""
        gate = as_gate(name)
        self.net.layers[-1].gate = gate
        self.code.append(f"net.layers[-1].gate = {name!r}")
        if isinstance(gate, Softmax):
            self.assign(None, "loss", "cross_entropy")
        elif self.net.loss == "cross_entropy" and not isinstance(gate, Sigmoid):
            self.assign(None, "loss", "squared")

    def connect(self, source: object, dest: object) -> None:
        self.call("connect", *as_part([source, dest]))

    def remove(self, part: object) -> None:
        edits.remove(self.net, part := as_part(part))
        method = "disconnect" if isinstance(part, tuple) else "remove_neuron"
        self.code.append(f"net.{method}({_listed(part)})")

    def shrink(self, layer: int) -> None:
        """Remove the last neuron of a hidden layer."""
        hidden = dict(enumerate(self.net.columns[1:-1], start=1))
        if len(column := hidden.get(whole("layer", layer), ())) < 2:
            raise InvalidValueError("a hidden layer keeps one neuron at least")
        self.remove(column[-1].name)

    def add_neuron(self, near: object = None) -> str:
        """Add a neuron that is wired like a hidden one, or that bridges a synapse. Name it."""
        net, near = self.net, None if near is None else as_part(near)
        if isinstance(near, tuple):
            sources, dests = [net[near].source], [net[near].dest]
        elif peer := self._peer(near):
            sources = [synapse.source for synapse in direct(peer.synapses_in)]
            dests = [synapse.dest for synapse in direct(peer.synapses_out)]
        else:
            sources, dests = [*net.inputs], [*net.outputs]
        depth = 1 + max((i for i, c in enumerate(net.columns) if {*c} & {*sources}), default=0)
        name = next(name for i in count() if (name := f"h{depth}_{i}") not in net)
        self.call("add_neuron", name)
        edges = [(n.name, name, None) for n in sources] + [(name, n.name, None) for n in dests]
        self.call("connect_all", edges)
        if (peer := self._peer(near)) and peer.name != name:
            if loops := _loops_like(peer, name):
                self.call("connect_all", loops)
            if peer.dropout != net[name].dropout:
                self.set(name, "dropout", peer.dropout)
            if peer.gate != net[name].gate:
                self.set(name, "gate", _as_option(peer.gate))
        return name

    def remedy(self, changes: dict[str, Any]) -> None:
        remedy = Remedy(changes)
        check_hidden(changes.get("hidden", []))
        remedy.apply(self.net)
        self.code.append(f"synnet.stepping.Remedy({remedy.changes!r}).apply(net)")

    def assign(self, part: Part | None, field: str, value: Any) -> None:
        setattr(self.net if part is None else self.net[part], field, value)
        self.code.append(f"{_owner(part)}.{field} = {value!r}")

    def call(self, method: str, *arguments: Any) -> None:
        getattr(self.net, method)(*arguments)
        self.code.append(f"net.{method}({_listed(arguments)})")

    def _peer(self, near: Part | None) -> Neuron | None:
        if isinstance(near, str) and self.net[near].role == "hidden":
            return self.net[near]
        return next(iter(self.net.plan().hidden), None)


def _loops_like(peer: Neuron, name: str) -> list[tuple[str, str, None, int]]:
    """Return the delayed synapses that would wire the neuron `name` like `peer`."""
    loops = [(s.source.name, name, None, s.delay) for s in peer.synapses_in if s.delay]
    loops += [(name, s.dest.name, None, s.delay) for s in peer.synapses_out if s.delay]
    return loops + [(name, name, None, s.delay) for s in peer.synapses_in if s.source is peer]


def _owner(part: Part | None) -> str:
    return "net" if part is None else f"net[{_listed(part)}]"


def _listed(values: str | tuple[Any, ...]) -> str:
    return repr(values) if isinstance(values, str) else ", ".join(map(repr, values))
