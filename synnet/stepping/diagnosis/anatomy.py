"""What a network's wiring says: its layers' sizes, its pools, and what is cut off."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from synnet.network import Network
from synnet.network.convolution import is_pool, shape_of
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse


def learners(neurons: Iterable[Neuron]) -> list[Neuron]:
    return [neuron for neuron in neurons if not is_pool(neuron)]


def hidden_sizes(net: Network) -> list[int] | None:
    """Return the sizes that would build this wiring, or None unless it is plain or Elman layers."""
    for before, layer in pairwise(net.columns):
        loops = layer if net.recurrent and layer[0].role == "hidden" else ()
        full = {(source, 0) for source in before} | {(source, 1) for source in loops}
        if net.shares or any({(s.source, s.delay) for s in n.synapses_in} != full for n in layer):
            return None
    return [len(column) for column in net.columns[1:-1]]


def cut_off(net: Network) -> tuple[list[Neuron], list[Neuron]]:
    """Return the neurons that the inputs do not reach, and those that reach no output."""
    fed = _reached(net.inputs, lambda neuron: ((s, s.dest) for s in neuron.synapses_out))
    heard = _reached(net.outputs, lambda neuron: ((s, s.source) for s in neuron.synapses_in))
    for column in net.columns:
        if shape_of(column) and heard & {*column}:  # windows may leave out the edge of a map
            heard |= {*column}
    neurons = net.plan().neurons
    return [n for n in neurons if n not in fed], [n for n in neurons if n not in heard]


def _reached(
    start: Iterable[Neuron], onward: Callable[[Neuron], Iterable[tuple[Synapse, Neuron]]]
) -> set[Neuron]:
    reached = {*(waiting := [*start])}
    while waiting:
        for synapse, neuron in onward(waiting.pop()):
            if neuron not in reached and (synapse.weight or not synapse.frozen):
                reached.add(neuron)
                waiting.append(neuron)
    return reached
