"""The graph of neurons and synapses, and its edits. Only a synapse with a delay closes a cycle."""

from __future__ import annotations

import difflib
import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from typing import Any, NamedTuple, overload

import numpy as np

from synnet.engine.plan import Clock
from synnet.errors import NotFoundError, WiringError, number, whole
from synnet.network.defaults import Defaults
from synnet.network.ordering import OFFER, Columns, find_path, order_after, sort_into_columns
from synnet.network.sharing import Shares
from synnet.rule.fields import own_fields
from synnet.rule.gates import GateLike
from synnet.rule.neuron import Neuron
from synnet.rule.node import check_name
from synnet.rule.synapse import Synapse

MAX_SYNAPSES = 5_000_000  # about 1 GB of objects
MAX_NEURONS = 1_000_000


@contextmanager
def without_collection() -> Iterator[None]:
    """Hold off the cycle collector, whose passes over new synapses grow faster than the network."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def check_size(neurons: int, synapses: int) -> None:
    """Refuse a network past the limits. Call this before building anything."""
    for what, count, limit in (
        ("synapses", synapses, MAX_SYNAPSES),
        ("neurons", neurons, MAX_NEURONS),
    ):
        if count > limit:
            raise WiringError(f"the network would have {count:,} {what}; the limit is {limit:,}")


class WiringSnapshot(NamedTuple):
    """Which neurons and synapses a network had, and in what order, without their numbers."""

    columns: Columns
    neurons: dict[str, tuple[Neuron, tuple[Synapse, ...], tuple[Synapse, ...]]]
    shares: dict[int, tuple[Any, ...]]

    def has(self, key: str | tuple[str, str]) -> bool:
        if isinstance(key, str):
            return key in self.neurons
        source, dest = (self.neurons.get(name) for name in key)
        return bool(source and dest and any(synapse.source is source[0] for synapse in dest[1]))


class Wiring:
    """The structure of a `Network`. A refused edit leaves it as it was."""

    __slots__ = (
        "__weakref__", "_columns", "_count", "_delayed", "_incoming", "_levels", "_neurons",
        "clock", "defaults", "rng", "sharing",
    )  # fmt: skip

    def __init__(self, defaults: Defaults, rng: np.random.Generator) -> None:
        self.defaults = defaults
        self.rng = rng  # the one source of start weights, shuffling and dropout
        self.clock = Clock()
        self._neurons: dict[str, Neuron] = {}
        self._incoming: dict[str, dict[str, Synapse]] = {}  # by dest, then by source
        self._count = self._delayed = 0  # of synapses
        self.sharing = Shares()
        self._columns: Columns | None = None  # worked out on demand after an edit
        self._levels: dict[Neuron, int] = {}  # for `connect`, which fills it when it is empty

    @property
    def columns(self) -> Columns:
        """The neurons of each layer. This is a new tuple after every change of wiring."""
        if self._columns is None:
            self._columns = sort_into_columns(self._neurons.values())
        return self._columns

    @property
    def outline(self) -> str:
        """The layers' sizes, as in 2-4-1. A very deep network's middle is left out."""
        sizes = [str(len(column)) for column in self.columns]
        return "-".join(sizes if len(sizes) <= 10 else [*sizes[:4], "...", *sizes[-2:]])

    @property
    def neurons(self) -> list[Neuron]:
        """Every neuron in firing order: layer by layer, and oldest first within a layer."""
        return [neuron for column in self.columns for neuron in column]

    @property
    def names(self) -> list[str]:
        """The neurons' names, oldest first."""
        return list(self._neurons)

    @property
    def inputs(self) -> tuple[Neuron, ...]:
        return self.columns[0]

    @property
    def outputs(self) -> tuple[Neuron, ...]:
        return self.columns[-1]

    @property
    def synapses(self) -> list[Synapse]:
        """Every synapse: the incoming ones of each neuron in turn."""
        return [synapse for neuron in self.neurons for synapse in neuron.synapses_in]

    @property
    def recurrent(self) -> bool:
        """Whether some synapse has a delay, so that the network takes sequences."""
        return self._delayed > 0

    @property
    def shares(self) -> list[tuple[Any, ...]]:
        """The synapses that share each shared weight, and the neurons that share each threshold."""
        return [self.sharing[number] for number in sorted(self.sharing)]

    @overload
    def __getitem__(self, key: str) -> Neuron: ...
    @overload
    def __getitem__(self, key: tuple[str, str]) -> Synapse: ...
    def __getitem__(self, key: str | tuple[str, str]) -> Neuron | Synapse:
        """`net["h1_0"]` is a neuron, and `net["i0", "h1_0"]` a synapse."""
        if not (isinstance(key, tuple) and len(key) == 2):
            return self._neuron(key)
        source, dest = self._neuron(key[0]).name, self._neuron(key[1]).name
        if source not in self._incoming[dest]:
            raise NotFoundError(f"there is no synapse {source} -> {dest}")
        return self._incoming[dest][source]

    def __contains__(self, key: object) -> bool:
        if isinstance(key, tuple) and len(key) == 2:
            return key[0] in self._incoming.get(key[1], ())
        return key in self._neurons

    __iter__ = None  # ambiguous: use net.neurons or net.synapses

    def _neuron(self, key: object) -> Neuron:
        name = key.name if isinstance(key, Neuron) else key
        if isinstance(name, str) and name in self._neurons:
            return self._neurons[name]
        close = difflib.get_close_matches(str(name), self.names[:10_000], n=1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise NotFoundError(f"there is no neuron named {name!r}{hint}")

    def add_neuron(
        self,
        name: str,
        role: str = "hidden",
        *,
        gate: GateLike | None = None,
        threshold: float = 0.0,
        dropout: float | None = None,
        kind: type[Neuron] | None = None,
    ) -> Neuron:
        """Add an "input", "hidden" or "output" neuron, by default with the network's settings."""
        defaults = self.defaults
        if gate is None:
            gate = defaults.output_gate if role == "output" else defaults.gate
            gate = "linear" if role == "input" else gate
        if dropout is None:
            dropout = defaults.dropout if role == "hidden" else 0.0
        neuron = (kind or defaults.neuron_type)(name, role, gate, threshold, dropout)
        if name in self._neurons:
            raise WiringError(f"there is already a neuron named {name!r}")
        check_size(len(self._neurons) + 1, 0)
        _check_memory_is_free(neuron)
        self._neurons[name], self._incoming[name], self._columns = neuron, {}, None
        neuron.memory = self._new_memory()
        if self._levels:
            self._levels[neuron] = 0
        return neuron

    def rename(self, names: Mapping[str, str]) -> None:
        """Give neurons new names, such as {"h1_0": "h₁"}, to match a book's figure."""
        new = {self._neuron(old): check_name(name) for old, name in names.items()}
        snapshot = self.snapshot()
        renamed = {new.get(each[0], name): each for name, each in snapshot.neurons.items()}
        if len(renamed) < len(self._neurons):
            taken = Counter(new.get(neuron, name) for name, neuron in self._neurons.items())
            raise WiringError(f"two neurons would be named {taken.most_common(1)[0][0]!r}")
        self.restore(snapshot._replace(columns=(*snapshot.columns,), neurons=renamed))
        for share, fellows in [*self.sharing.items()]:  # whose order goes by their names
            self.sharing.tie(fellows, share)

    def remove_neuron(self, name: str) -> None:
        """Remove a neuron and all its synapses."""
        neuron = self._neuron(name)
        for synapse in dict.fromkeys([*neuron.synapses_in, *neuron.synapses_out]):  # a loop is both
            self._unlink(synapse)
        self.sharing.leave(neuron)
        del self._neurons[neuron.name], self._incoming[neuron.name]
        self._levels.pop(neuron, None)
        self._columns = None

    def connect(
        self, source: str, dest: str, weight: float | None = None, delay: int = 0
    ) -> Synapse:
        """Add a synapse, by default with a random weight. With a delay, it may close a cycle."""
        start, end = self._free_ends(source, dest, delay := whole("delay", delay))
        check_size(0, self._count + 1)
        if not self._levels:
            self._levels = {n: level for level, column in enumerate(self.columns) for n in column}
        if not delay and not order_after(self._levels, start, end):
            cycle = " -> ".join(neuron.name for neuron in [start, *find_path(end, start)])
            raise WiringError(f"{start.name} -> {end.name} would close the cycle {cycle}", OFFER)
        if weight is None:
            weight = self.rng.uniform(*self.defaults.start_range(len(end.synapses_in) + 1))
        return self.link(start, end, number("a weight", weight), delay)

    def connect_all(self, edges: Sequence[Sequence[Any]]) -> list[Synapse]:
        """Add many synapses, with one check for cycles in all.

        Each is (source, dest, weight or None), and may have a delay after that.
        """
        check_size(0, self._count + len(edges))
        added: list[Synapse] = []
        self._levels = {}
        try:
            for source, dest, weight, *rest in edges:
                value = 0.0 if weight is None else number("a weight", weight)
                delay = whole("delay", *rest) if rest else 0
                added.append(self.link(*self._free_ends(source, dest, delay), value, delay))
            self._columns = sort_into_columns(self._neurons.values())
        except BaseException:
            for synapse in reversed(added):
                self._unlink(synapse)
            raise
        for synapse, edge in zip(added, edges, strict=True):
            if edge[2] is None:
                fan_in = len(synapse.dest.synapses_in)
                synapse.weight = self.rng.uniform(*self.defaults.start_range(fan_in))
        return added

    def share(self, parts: Iterable[Any]) -> None:
        """Give some synapses one weight, or some neurons one threshold: that of the first.

        Any that share a number already bring their fellows along.
        """
        self.sharing.join([*map(self._part, [parts] if isinstance(parts, str) else parts)])
        self._columns = None

    def unshare(self, part: Any) -> None:
        """Give one synapse a weight of its own again, or one neuron a threshold."""
        self.sharing.leave(found := self._part(part))
        found.memory, self._columns = deepcopy(found.memory), None

    def _part(self, key: Any) -> Neuron | Synapse:
        found: Any = (key.source, key.dest) if isinstance(key, Synapse) else key
        return self[tuple(found) if isinstance(found, list) else found]

    def disconnect(self, source: str, dest: str) -> None:
        """Remove a synapse."""
        self._unlink(self[source, dest])

    def snapshot(self) -> WiringSnapshot:
        """Return the wiring as it is now, for `restore`."""
        named = self._neurons.items()
        lists = {name: (n, tuple(n.synapses_in), tuple(n.synapses_out)) for name, n in named}
        return WiringSnapshot(self.columns, lists, dict(self.sharing))

    def is_wired_as(self, snapshot: WiringSnapshot) -> bool:
        """A refused or a reverted edit is no change."""
        changed = self.columns is not snapshot.columns and self.sharing == snapshot.shares
        if changed and [*self.snapshot().neurons.items()] == [*snapshot.neurons.items()]:
            self._columns = snapshot.columns
        return self.columns is snapshot.columns

    def restore(self, snapshot: WiringSnapshot) -> None:
        """Put the very same neurons and synapses back as they were wired."""
        if self._columns is snapshot.columns:
            return
        self._neurons, self._incoming, self._levels = {}, {}, {}
        for name, (neuron, ins, outs) in snapshot.neurons.items():
            neuron._name, neuron.synapses_in[:], neuron.synapses_out[:] = name, ins, outs
            self._neurons[name] = neuron
        for name, neuron in self._neurons.items():
            self._incoming[name] = {synapse.source.name: synapse for synapse in neuron.synapses_in}
        self._count, self._columns = sum(map(len, self._incoming.values())), snapshot.columns
        self._delayed = sum(s.delay > 0 for n in self._neurons.values() for s in n.synapses_in)
        self.sharing.become(snapshot.shares)

    def _new_memory(self) -> object:
        """Return what the optimizer keeps for a new weight or threshold."""
        raise NotImplementedError

    def _free_ends(self, source: str, dest: str, delay: int) -> tuple[Neuron, Neuron]:
        start, end = self._neuron(source), self._neuron(dest)
        if end.role == "input":
            raise WiringError(f"{end.name} is an input, so no synapse can lead into it")
        if start.role == "output" and not delay:
            raise WiringError(
                f"{start.name} is an output, so no synapse can lead out of it, unless with delay=1"
            )
        if start.name in self._incoming[end.name]:
            raise WiringError(f"there is already a synapse {start.name} -> {end.name}")
        return start, end

    def link(self, source: Neuron, dest: Neuron, weight: float, delay: int = 0) -> Synapse:
        """Like `connect`, with none of its checks."""
        synapse = dest.synapse_type(source, dest, weight)
        if type(synapse) is not Synapse:
            _check_memory_is_free(synapse)
        self._incoming[dest.name][source.name] = synapse
        synapse.memory, synapse._delay = self._new_memory(), delay  # type: ignore[attr-defined]
        self._delayed += delay > 0
        source.synapses_out.append(synapse)
        dest.synapses_in.append(synapse)
        self._count += 1
        self._columns = None
        return synapse

    def _unlink(self, synapse: Synapse) -> None:
        self.sharing.leave(synapse)
        self._delayed -= synapse.delay > 0
        del self._incoming[synapse.dest.name][synapse.source.name]
        synapse.source.synapses_out.remove(synapse)
        synapse.dest.synapses_in.remove(synapse)
        self._count -= 1
        self._columns = None

    def __getstate__(self) -> Any:
        # Neurons are copied without their synapses, so that no copy recurses along the graph.
        lists = [(neuron.synapses_in, neuron.synapses_out) for neuron in self._neurons.values()]
        return super().__getstate__(), lists

    def __setstate__(self, state: Any) -> None:
        (own, slots), lists = state
        for name, value in {**slots, **(own or {})}.items():
            setattr(self, name, value)
        for neuron, (ins, outs) in zip(self._neurons.values(), lists, strict=True):
            neuron.synapses_in, neuron.synapses_out = ins, outs
        self.sharing.become(self.sharing)


def _check_memory_is_free(part: Neuron | Synapse) -> None:
    if part.memory is not None or "memory" in own_fields(part):
        raise WiringError(
            f"{type(part).__name__} has an attribute `memory`, but the optimizer keeps its numbers "
            "under that name. Give yours another name"
        )
