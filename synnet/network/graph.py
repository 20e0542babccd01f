"""A network as networkx sees it: a live view, a plain copy, and the way back."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import networkx as nx

from synnet.errors import InvalidValueError, number
from synnet.network.attributes import attributes
from synnet.network.graph_classes import RESERVED, GraphDecoder, GraphEncoder, read_json
from synnet.network.wiring import check_size, without_collection
from synnet.rule.components import Component
from synnet.rule.fields import SAMPLE, WIRING
from synnet.rule.gates import Gate
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.rule.settings import SETTINGS
from synnet.rule.synapse import Synapse

if TYPE_CHECKING:
    from synnet.network import Network


class _Live(Mapping[str, Any]):
    """A read-only mapping that asks the network afresh each time. `get` raises KeyError."""

    def __init__(self, keys: Callable[[], Collection[str]], get: Callable[[str], Any]) -> None:
        self._keys, self._get = keys, get

    def __getitem__(self, key: str) -> Any:
        return self._get(key)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())

    def copy(self, memo: object = None) -> dict[str, Any]:
        return dict(self)

    __deepcopy__ = copy  # networkx copies attributes both ways, and then expects a dict

    def __repr__(self) -> str:
        return repr(dict(self))


class _View:
    """The three mappings that make up a networkx DiGraph, read from a network."""

    def __init__(self, net: Network) -> None:
        self.net = net
        self.columns: object = None
        self.depths: dict[str, int] = {}

    def layers(self) -> dict[str, int]:
        if self.columns is not self.net.columns:
            self.columns = columns = self.net.columns
            self.depths = {n.name: i for i, column in enumerate(columns) for n in column}
        return self.depths

    def by_name(self, describe: Callable[[Neuron], _Live]) -> _Live:
        def get(name: str) -> _Live:
            if name not in self.layers():
                raise KeyError(name)
            return describe(self.net[name])

        return _Live(self.layers, get)

    def node_data(self, neuron: Neuron) -> dict[str, Any]:
        return {"role": neuron.role, "layer": self.layers()[neuron.name], **_data(neuron)}

    def node(self, neuron: Neuron) -> _Live:
        return _Live(lambda: self.node_data(neuron), lambda name: self.node_data(neuron)[name])

    def edge(self, source: str, dest: str) -> _Live:
        if (source, dest) not in self.net:
            raise KeyError((source, dest))
        synapse = self.net[source, dest]

        def get(name: str) -> Any:  # algorithms ask every edge for its weight, so that is quick
            return getattr(synapse, name) if name == "weight" else _data(synapse)[name]

        return _Live(lambda: _data(synapse), get)

    def successors(self, neuron: Neuron) -> _Live:
        return _Live(
            lambda: [synapse.dest.name for synapse in neuron.synapses_out],
            lambda dest: self.edge(neuron.name, dest),
        )

    def predecessors(self, neuron: Neuron) -> _Live:
        return _Live(
            lambda: [synapse.source.name for synapse in neuron.synapses_in],
            lambda source: self.edge(source, neuron.name),
        )


def _data(part: Neuron | Synapse) -> dict[str, Any]:
    values = attributes(part)
    for name in RESERVED.intersection(values):
        del values[name]
    return values


def live_view(net: Network) -> nx.DiGraph[str]:
    """Swap a graph's dicts for live mappings, as networkx does for its own views."""
    view = _View(net)
    graph: Any = nx.freeze(nx.DiGraph())
    graph._node = view.by_name(view.node)
    graph._succ = view.by_name(view.successors)
    graph._pred = view.by_name(view.predecessors)
    graph.__networkx_cache__ = None  # a cached result would outlive the next training step
    return graph  # type: ignore[no-any-return]


@without_collection()
def to_networkx(net: Network) -> nx.DiGraph[str]:
    view, encoder = _View(net), GraphEncoder(net)
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.graph |= net.settings.plain() | {name: getattr(net, name) for name in net.STATE}
    for name in SETTINGS:
        graph.graph |= encoder.component(name, getattr(net.settings, name))
    if net.metadata:  # such as a table's scaling
        with suppress(InvalidValueError):
            graph.graph["net_metadata"] = json.dumps(encoder.encode(net.metadata, "net.metadata"))
    for neuron in net.neurons:
        own = encoder.component("gate", neuron.gate) | encoder.part(neuron)
        own["copied_threshold"] = neuron.threshold  # type: ignore[assignment]
        graph.add_nodes_from([(neuron.name, view.node_data(neuron) | own)])
    # Files list edges in an order of their own, and the order of a sum decides its last bit.
    places = {s: i for neuron in net.neurons for i, s in enumerate(neuron.synapses_out)}
    edges = []
    for neuron in net.neurons:
        for i, s in enumerate(neuron.synapses_in):
            data = _data(s) | encoder.part(s) | {"order_in": i, "order_out": places[s]}
            edges.append((s.source.name, neuron.name, data))
    graph.add_edges_from(edges)
    for rows in graph.nodes.values(), graph.edges.values():
        _give_each_attribute_one_type(rows)
    return graph


def _give_each_attribute_one_type(rows: Iterable[dict[str, Any]]) -> None:
    """Graph files need that, and a user's attribute may be 0 on one synapse and 0.5 on another."""
    kinds: dict[str, set[type]] = {}
    for name, kind in {(name, type(value)) for row in rows for name, value in row.items()}:
        kinds.setdefault(name, set()).add(kind)
    for name in (name for name in kinds if len(kinds[name]) > 1):
        for row in (row for row in rows if name in row):
            if str in kinds[name]:
                del row[name]
            else:
                row[name] = float(row[name])


@without_collection()
def from_networkx[N: "Network"](
    cls: type[N],
    graph: nx.DiGraph[Any],
    gates: Iterable[Gate | type[Gate]],
    settings: dict[str, Any],
) -> N:
    """Wire a network like `graph`. What the graph does not say comes from the defaults."""
    if not isinstance(graph, nx.DiGraph):
        raise InvalidValueError(
            f"a network needs a directed graph (networkx.DiGraph), not a {type(graph).__name__}"
        )
    check_size(len(graph), graph.number_of_edges())
    stored = _graph_attributes(graph)
    optimizer = settings.get("optimizer", stored.get("optimizer"))
    same_optimizer = getattr(optimizer, "name", optimizer) == stored.get("optimizer")
    if not same_optimizer:  # these were chosen for the other one
        stored = {name: stored[name] for name in stored.keys() - {"rate", "momentum"}}
    net = cls(**{name: value for name, value in settings.items() if name not in SETTINGS})
    decoder = GraphDecoder(net, gates, settings)
    chosen: dict[str, Any] = {}
    for name in SETTINGS:
        given = settings.get(name)
        is_its_class = isinstance(given, type) and getattr(given, "name", "") == stored.get(name)
        if name in settings and not (is_its_class and f"own_{name}" in stored):
            chosen[name] = given
        elif name in stored:
            chosen[name] = decoder.component(name, stored)
    configured = cls(**settings | chosen)
    net.settings, net.open_settings = configured.settings, configured.open_settings
    for name in net.STATE:
        if name in stored and name not in settings:
            setattr(net, name, stored[name])
    for part, data in _wire(net, graph, decoder):
        _set_fields(part, data)
        decoder.restore(part, data, with_memory=same_optimizer and "optimizer" in stored)
    net.sharing.tie_by_number([*net.neurons, *net.synapses])
    net.metadata |= decoder.decode(read_json(stored.get("net_metadata", "{}"), "net_metadata"))
    decoder.finish()
    return net


def _graph_attributes(graph: nx.DiGraph[Any]) -> dict[str, Any]:
    """GEXF has no place for the graph's own attributes, so there a node carries them."""
    carried = next((d["net_settings"] for d in graph.nodes.values() if "net_settings" in d), "{}")
    return read_json(carried, "net_settings") | graph.graph


def _wire(
    net: Network, graph: nx.DiGraph[Any], decoder: GraphDecoder
) -> list[tuple[Neuron | Synapse, Mapping[str, Any]]]:
    """Add the neurons and the synapses, and return each with its attributes in the graph."""
    parts: list[tuple[Neuron | Synapse, Mapping[str, Any]]] = []
    classes = set()
    for node, data in graph.nodes(data=True):
        feeds = any(not edge.get("delay") for edge in graph.succ[node].values())
        role = "input" if not graph.pred[node] else "hidden" if feeds else "output"
        name = data.get("own_neuron") and read_json(data["own_neuron"], "own_neuron").get("class")
        kind = MaxPoolNeuron if name == MaxPoolNeuron.__name__ else None
        neuron = net.add_neuron(
            str(node), data.get("role", role), gate=decoder.gate(data), kind=kind
        )
        parts.append((neuron, {**data, "threshold": _threshold(neuron, data)}))
        if name and not kind:
            classes.add(str(name))
    if len(classes) > 1:
        names = " and ".join(sorted(classes))
        raise InvalidValueError(
            f"from_networkx makes neurons of one class, but the graph has {names}"
        )

    edges = sorted(graph.edges(data=True), key=lambda edge: edge[2].get("order_in", math.inf))
    synapses = net.connect_all(
        [
            (str(a), str(b), data.get("signed_weight", data.get("weight")), data.get("delay", 0))
            for a, b, data in edges
        ]
    )
    places = {}
    for synapse, (_, _, data) in zip(synapses, edges, strict=True):
        parts.append((synapse, {**data, "weight": synapse.weight}))
        places[synapse] = data.get("order_out", math.inf)
    for neuron in net.neurons:
        neuron.synapses_out.sort(key=places.__getitem__)
    return parts


def _threshold(neuron: Neuron, node: Mapping[str, Any]) -> Any:
    """A copy holds a threshold and a bias, and either of them may have been changed since."""
    if "bias" not in node:
        return node.get("threshold", 0.0)
    from_bias = 0.0 - number(f"the bias of {neuron.name}", node["bias"])
    threshold = node.get("threshold", from_bias)
    if from_bias in (threshold, node.get("copied_threshold")):
        return threshold
    if threshold == node.get("copied_threshold"):
        return from_bias
    raise InvalidValueError(f"the bias of {neuron.name} is not minus its threshold; give only one")


def _set_fields(part: Neuron | Synapse, data: Mapping[str, Any]) -> None:
    """Set the declared fields that `data` has, but for the gate and those of the latest sample."""
    for name, field in part.FIELDS.items():
        if name not in data or field.kind is SAMPLE or isinstance(getattr(part, name), Component):
            continue
        value, kind = data[name], type(field.default)
        if not field.check and kind in (bool, int, float):
            value = bool(value) if kind is bool else kind(number(name, value))
        setattr(part, field.slot if field.kind is WIRING else name, value)
