"""Circuit synthesis: learn a full adder, and harden it into threshold gates with whole weights.

A step gate has no slope to learn from. So train with sigmoids, swap the gates, round the numbers,
and check the circuit against the whole truth table. A circuit is either right or useless.

To go on: allow synapses that skip the hidden layer, and find a smaller adder. Or synthesise a
multiplexer, or the decoder of a seven-segment display.
"""

from itertools import product

import numpy as np

import synnet
from synnet import Network

X = list(product([0, 1], repeat=3))
Y = [divmod(sum(bits), 2) for bits in X]  # the carry and the sum
NAMES = {"inputs": ["a", "b", "carry in"], "outputs": ["carry out", "sum"]}


def hardened(net, largest):
    """Return a copy with step gates, whose weights are whole numbers up to `largest`."""
    circuit = net.copy()
    for layer in circuit.layers[1:]:
        weights = layer.get_weights()
        scale = largest / abs(weights).max(axis=1)  # a step neuron is the same at any scale
        layer.set_weights(np.round(weights * scale[:, None]))
        layer.set_thresholds(np.ceil(layer.get_thresholds() * scale))
        for neuron in layer:
            neuron.gate = "step"
    for synapse in circuit.synapses:
        if synapse.weight == 0:
            circuit.disconnect(synapse.source.name, synapse.dest.name)
    return circuit


def synthesise():
    """Return the first circuit that is exactly right, trying the smallest first."""
    for hidden, seed in product([1, 2, 3, 4], range(5)):
        net = Network([3, hidden, 2], seed=seed, **NAMES)
        net.fit(X, Y, epochs=3000, until=0.002)
        for largest in range(1, 6):
            circuit = hardened(net, largest)
            if np.array_equal(circuit.predict(X), Y):
                return circuit
    raise SystemExit("No circuit found. Try more neurons, seeds or epochs.")


circuit = synthesise()
for layer in circuit.layers[1:]:
    for neuron in layer:
        terms = [f"{s.weight:+g} × {s.source.name}" for s in neuron.synapses_in]
        print(f"{neuron.name:9} is 1 if", *terms, f">= {int(neuron.threshold)}")


def add(a, b, bits=8):
    """Add two arrays of numbers bit by bit, passing the carry on as hardware does."""
    total = carry = np.zeros_like(a)
    for bit in range(bits):
        wires = np.column_stack([a >> bit & 1, b >> bit & 1, carry])
        carry, digit = circuit.predict(wires).astype(int).T
        total = total + (digit << bit)
    return total + (carry << bits)


a, b = np.array(list(product(range(256), repeat=2))).T
print(f"\nEight of them in a chain get {np.sum(add(a, b) == a + b):,} of {len(a):,} sums right.")
synnet.export(circuit, "adder.png", x=[1, 0, 1], limit=2)
