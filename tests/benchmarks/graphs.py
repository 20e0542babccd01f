"""Irregular relatives of a layered network, made by rewiring it in place."""

import numpy as np


def pairs(net):
    """Return every pair that could be joined, given the order of the neurons."""
    neurons = net.neurons
    return [
        (a.name, b.name, None)
        for i, a in enumerate(neurons)
        for b in neurons[i + 1 :]
        if a.role != "output" and b.role != "input"
    ]


def scatter(net):
    """Keep the neurons and the number of synapses, but join pairs drawn at random."""
    possible, count = pairs(net), len(net.synapses)
    for synapse in net.synapses:
        net.disconnect(synapse.source.name, synapse.dest.name)
    chosen = np.random.default_rng(0).permutation(len(possible))[:count]
    net.connect_all([possible[i] for i in sorted(chosen)])


def prune(net, share):
    """Cut a share of the synapses, drawn at random."""
    synapses = net.synapses
    for i in np.random.default_rng(0).permutation(len(synapses))[: int(share * len(synapses))]:
        net.disconnect(synapses[i].source.name, synapses[i].dest.name)
