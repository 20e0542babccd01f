"""A network as an ONNX model, for onnxruntime and other tools that run one."""

import json
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synnet.errors import InvalidValueError
from synnet.extras import require
from synnet.gates import GATES
from synnet.network import Network
from synnet.neuron import Neuron

OPSET, IR_VERSION = 13, 7  # old enough for any runtime in use


def to_onnx(net: Network) -> bytes:
    """Return a model that maps "input" to "output" as `net.predict` does, in float64."""
    plan = net.plan()
    for neuron in plan.active:
        _check_stock(neuron)
    graph = _Graph()
    graph.hold("input", plan.inputs)
    for depth, column in enumerate(net.columns[1:], start=1):
        for block in _blocks(column):
            graph.fire(block, f"layer{depth}")
    graph.add("Identity", graph.select(plan.outputs), name="output")
    return graph.serialize([n.name for n in plan.inputs], [n.name for n in plan.outputs])


def _check_stock(neuron: Neuron) -> None:
    gate, cls = neuron.gate, type(neuron)
    if type(gate) is not type(GATES.get(gate.name)) or vars(gate):
        raise InvalidValueError(
            f"ONNX cannot hold the custom gate {type(gate).__name__} of neuron {neuron.name}; "
            f"it takes {', '.join(GATES)}"
        )
    for method in "calculate_output", "wake":  # a rule that only trains differently is fine
        if getattr(cls, method) is not getattr(Neuron, method):
            raise InvalidValueError(
                f"ONNX cannot hold neuron {neuron.name}: {cls.__name__} has its own {method}"
            )


def _group(neurons: Iterable[Neuron], key: Callable[[Neuron], Hashable]) -> list[list[Neuron]]:
    groups = defaultdict(list)
    for neuron in neurons:
        groups[key(neuron)].append(neuron)
    return list(groups.values())


def _sources(neurons: Iterable[Neuron]) -> frozenset[Neuron]:
    return frozenset(synapse.source for neuron in neurons for synapse in neuron.synapses_in)


def _blocks(column: Sequence[Neuron]) -> Iterable[list[Neuron]]:
    """Split a layer into blocks of one gate, each to be one matrix product."""
    for block in _group(column, lambda neuron: neuron.gate.name):
        synapses = sum(len(neuron.synapses_in) for neuron in block)
        if len(block) * len(_sources(block)) <= 8 * synapses + 10_000:
            yield block
        else:  # the matrix would be nearly all zeros
            yield from _group(block, lambda neuron: _sources([neuron]))


class _Graph:
    """An ONNX graph being built. Each tensor has a row per sample and a column per neuron."""

    def __init__(self) -> None:
        self.onnx = require("onnx", "onnx")
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.tensors: list[tuple[str, int]] = []  # the name and width of those that hold neurons
        self.places: dict[Neuron, tuple[int, int]] = {}  # each neuron's tensor and column

    def add(self, operator: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, inputs, [name], name, **attributes))
        return name

    def constant(self, name: str, values: ArrayLike, dtype: type = np.float64) -> str:
        name = f"{name}_{len(self.constants)}"
        self.constants.append(self.onnx.numpy_helper.from_array(np.array(values, dtype), name))
        return name

    def hold(self, tensor: str, neurons: Sequence[Neuron]) -> None:
        self.places.update({neuron: (len(self.tensors), i) for i, neuron in enumerate(neurons)})
        self.tensors.append((tensor, len(neurons)))

    def columns(self, tensor: str, width: int, wanted: list[int]) -> str:
        if len(wanted) == width and wanted == sorted(wanted):
            return tensor
        return self.add("Gather", tensor, self.constant("columns", wanted, np.int64), axis=1)

    def select(self, neurons: Sequence[Neuron]) -> str:
        """Return a tensor of these neurons' outputs, in this order."""
        groups = _group(neurons, lambda neuron: self.places[neuron][0])
        parts = [
            self.columns(
                *self.tensors[self.places[group[0]][0]], [self.places[n][1] for n in group]
            )
            for group in groups
        ]
        joined = parts[0] if len(parts) == 1 else self.add("Concat", *parts, axis=1)
        order = {neuron: i for i, neuron in enumerate(n for group in groups for n in group)}
        return self.columns(joined, len(neurons), [order[neuron] for neuron in neurons])

    def fire(self, block: list[Neuron], layer: str) -> None:
        # With no synapses at all, an input at weight 0 gives the result its number of rows.
        sources = sorted(_sources(block) or [next(iter(self.places))], key=self.places.__getitem__)
        column = {source: j for j, source in enumerate(sources)}
        weights = np.zeros((len(block), len(sources)))
        for row, neuron in zip(weights, block, strict=True):
            synapses = neuron.synapses_in
            row[[column[s.source] for s in synapses]] = [s.weight for s in synapses]
        activations = self.add(
            "Gemm",
            self.select(sources),
            self.constant(f"{layer}_weights", weights),
            self.constant(f"{layer}_biases", [-neuron.threshold for neuron in block]),
            transB=1,
        )
        self.hold(self.gate(block[0].gate.name, activations), block)

    def gate(self, name: str, a: str) -> str:
        match name:
            case "linear":
                return a
            case "bipolar":
                return self.add("Tanh", self.add("Mul", a, self.constant("half", 0.5)))
            case "leaky_relu":  # the LeakyRelu operator would round the slope to float32
                leak = self.constant("leak", GATES[name].derivative(-1.0, -1.0))
                return self.add("Max", a, self.add("Mul", a, leak))
            case "step":
                fires = self.add("GreaterOrEqual", a, self.constant("zero", 0.0))
                return self.add("Cast", fires, to=self.onnx.TensorProto.DOUBLE)
            case _:
                return self.add({"sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}[name], a)

    def serialize(self, inputs: list[str], outputs: list[str]) -> bytes:
        helper = self.onnx.helper
        ends = [
            [
                helper.make_tensor_value_info(
                    name, self.onnx.TensorProto.DOUBLE, ["rows", len(names)]
                )
            ]
            for name, names in (("input", inputs), ("output", outputs))
        ]
        model = helper.make_model(
            helper.make_graph(self.nodes, "synnet", *ends, self.constants),
            producer_name="synnet",
            ir_version=IR_VERSION,
            opset_imports=[helper.make_opsetid("", OPSET)],
        )
        helper.set_model_props(
            model, {"inputs": json.dumps(inputs), "outputs": json.dumps(outputs)}
        )
        return bytes(model.SerializeToString())
