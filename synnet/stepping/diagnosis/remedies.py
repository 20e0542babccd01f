"""A remedy: changes to a network, as plain data that can be worded, stored and applied."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice, whole
from synnet.network import HasNetwork, Network, network_of
from synnet.rule.fields import SAMPLE
from synnet.rule.neuron import Neuron
from synnet.rule.settings import SETTINGS
from synnet.rule.synapse import Synapse
from synnet.stepping.diagnosis.anatomy import learners

Changes = dict[str, Any]
# In the order in which they are made: a new optimizer brings its own rate, and new weights go last.
CHANGES = (
    "scale", "frozen", "connect", "hidden", "gate", "output_gate", "dropout",
    *sorted(SETTINGS, key=lambda name: name != "optimizer"), "init", "seed",
)  # fmt: skip
STARTS = {"fan_in": "small", "xavier": "small", "he": "larger"}  # how start weights are worded
SCALED = {each: each for each in ("inputs", "targets", "inputs and targets", "sequences")}


@dataclass(frozen=True)
class Remedy:
    """Changes by name, such as {"rate": 0.03, "seed": 0}. A "seed" means new start weights.

    >>> print(remedy := Remedy({"rate": 0.1, "hidden": [4]}))
    Use one hidden layer of 4 neurons and set the rate to 0.1
    >>> remedy.apply(net := Network([2, 1]))
    >>> net.outline, net.rate
    ('2-4-1', 0.1)
    """

    changes: Changes = field(hash=False)
    explained: float | None = None  # the share of the targets' variance, after its trial

    def __post_init__(self) -> None:
        if not isinstance(self.changes, Mapping) or not self.changes:
            raise InvalidValueError(f"a remedy is a dict of changes, not {self.changes!r:.60}")
        for name in self.changes:
            choice("change", name, dict.fromkeys(CHANGES))
        ordered = {name: self.changes[name] for name in CHANGES if name in self.changes}
        vars(self)["changes"] = ordered

    def apply(self, net: Network | HasNetwork) -> None:
        """Make the changes to the network itself. If one is refused, none is made."""
        net = network_of(net)
        with net.clock.lock:
            self.make(net.copy())
            self.make(net)

    def make(self, net: Network) -> None:
        """Make the changes one by one. `apply` is the safe way."""
        net.settle()  # or the rate would follow the new gates, unasked
        for name, value in self.changes.items():
            if name in SETTINGS:
                setattr(net, name, value)
            elif name in ("gate", "dropout", "output_gate"):
                for neuron in learners(net.outputs if name == "output_gate" else net.plan().hidden):
                    setattr(neuron, name.removeprefix("output_"), value)
            elif name == "frozen":
                for layer in net.layers[1:]:
                    if learners(layer):
                        layer.frozen = value
            elif name == "connect":
                net.connect_all([(source, dest, None) for source, dest in _pairs(value)])
            elif name == "scale":  # which changes the rows
                choice("thing to scale", value, SCALED)
            elif name == "hidden":
                _replace_hidden(net, value)
            elif name == "init":
                net.defaults = replace(net.defaults, init=value)
            elif name == "seed":
                _start_again(net, whole("seed", value))

    def rows(self, X: Any, Y: Any) -> tuple[Any, Any]:
        """Return the rows to train on: these, with mean 0 and spread 1 where "scale" says so."""
        if "scale" not in self.changes:
            return X, Y
        scaled = choice("thing to scale", self.changes["scale"], SCALED)
        if scaled == "sequences":  # every time step alike
            ends = np.cumsum([*map(len, X)])[:-1]
            return np.split(_standardized(np.concatenate(X)), ends), Y
        return (
            _standardized(X) if "inputs" in scaled else X,
            _standardized(Y) if "targets" in scaled else Y,
        )

    def __str__(self) -> str:
        changes = self.changes.copy()
        init = changes.pop("init", None) if "seed" in changes else None
        text = listed([_worded(name, value) for name, value in changes.items()])
        if init is not None:
            text = text.replace("new weights", f"{STARTS.get(str(init), 'new')} random weights")
        return text[0].upper() + text[1:]


def listed(words: list[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def _worded(name: str, value: Any) -> str:
    match name:
        case "scale":
            return f"scale the {value} to mean 0 and spread 1"
        case "frozen":
            return f"{'freeze' if value else 'unfreeze'} every weight and threshold"
        case "connect" if len(value) > 3:
            return f"add {len(value)} synapses to the neurons that are cut off"
        case "connect":
            return "connect " + ", ".join(f"{source} to {dest}" for source, dest in value)
        case "hidden" if len(value) == 1:
            return f"use one hidden layer of {value[0]} neurons"
        case "hidden":
            return f"use hidden layers of {listed([*map(str, value)] or ['0'])} neurons"
        case "gate":
            return f"give the hidden neurons the {value} gate"
        case "output_gate":
            return f"give the outputs the {value} gate"
        case "optimizer" | "loss":
            return f"use the {value} {name}"
        case "schedule" if value == "none":
            return "take the schedule off"
        case "clip":
            return f"clip the gradients at {value:g}" if value else "stop clipping the gradients"
        case "seed":
            return f"start again from new weights (seed {value})"
    shown = f"{value:g}" if isinstance(value, float) else value
    return f"set the {'L1 penalty' if name == 'l1' else name.replace('_', ' ')} to {shown}"


def _pairs(value: Any) -> list[Any]:
    if isinstance(value, list) and all(isinstance(p, list | tuple) and len(p) == 2 for p in value):
        return value
    raise InvalidValueError(f"connect must be a list of [source, dest], not {value!r:.60}")


def _replace_hidden(net: Network, sizes: Any) -> None:
    """Put full layers of new neurons between the inputs and the outputs. They loop if any did."""
    if not isinstance(sizes, list | tuple):
        raise InvalidValueError(f"hidden must be a list of sizes, not {sizes!r:.60}")
    inputs, outputs = ([neuron.name for neuron in each] for each in (net.inputs, net.outputs))
    counts = [len(inputs), *sizes, len(outputs)]
    like = Network(counts, inputs=inputs, outputs=outputs, recurrent=net.recurrent and bool(sizes))
    old = net.plan().hidden
    gate, dropout = (old[0].gate, old[0].dropout) if old else (None, None)
    for neuron in old:
        net.remove_neuron(neuron.name)
    for synapse in net.synapses:
        net.disconnect(synapse.source.name, synapse.dest.name)
    for neuron in like.plan().hidden:
        net.add_neuron(neuron.name, gate=gate, dropout=dropout)
    synapses = sorted(like.synapses, key=lambda synapse: synapse.delay)  # as they were built
    net.connect_all([(s.source.name, s.dest.name, None, s.delay) for s in synapses])


def _start_again(net: Network, seed: int) -> None:
    """Draw new start values: for full layers, those of `Network(sizes, seed=seed)`."""
    net.rng.bit_generator.state, net.epoch = np.random.PCG64(seed).state, 0
    for delayed in False, True:
        for column in net.columns[1:]:
            for neuron in learners(column):
                synapses = [s for s in neuron.synapses_in if bool(s.delay) == delayed]
                if delayed and not synapses:
                    continue
                low, high = net.defaults.start_range(len(synapses) or 1, len(column))
                *weights, threshold = net.rng.uniform(low, high, len(synapses) + 1).tolist()
                for synapse, weight in zip(synapses, weights, strict=True):
                    _reset(net, synapse, "weight", weight, synapse.frozen)
                if not delayed:
                    _reset(net, neuron, "threshold", threshold, neuron.threshold_frozen)
    for neuron in net.plan().active:
        neuron.clear_gradients()
        for name in neuron.names(SAMPLE):  # so that a half-finished sample starts again
            setattr(neuron, name, neuron.FIELDS[name].default)


def _reset(net: Network, part: Neuron | Synapse, name: str, value: float, frozen: bool) -> None:
    """Give a number its new value, once for all that share it, and forget how it has moved."""
    fellows = part.fellows or (part,)
    if part is fellows[0] and not frozen:
        setattr(part, name, value)
        memory = net.settings.optimizer.new_memory()
        for each in fellows:
            each.memory = memory


def _standardized(given: ArrayLike) -> Floats:
    rows = np.asarray(given, float)
    spread = rows.std(axis=0)
    return np.asarray((rows - rows.mean(axis=0)) / np.where(spread, spread, 1))
