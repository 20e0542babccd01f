"""Irregular relatives of a layered network, for the benchmarks. Each rewires it in place."""

import numpy as np


def scatter(net):
    """Keep the neurons and the number of synapses, but join pairs drawn at random."""
    neurons, count = net.neurons, len(net.synapses)
    for synapse in net.synapses:
        net.disconnect(synapse.source.name, synapse.dest.name)
    pairs = [
        (a.name, b.name, None)
        for i, a in enumerate(neurons)
        for b in neurons[i + 1 :]
        if a.role != "output" and b.role != "input"
    ]
    chosen = np.random.default_rng(0).permutation(len(pairs))[:count]
    net.connect_all([pairs[i] for i in sorted(chosen)])


def prune(net, share):
    """Cut a share of the synapses, drawn at random."""
    synapses = net.synapses
    for i in np.random.default_rng(0).permutation(len(synapses))[: int(share * len(synapses))]:
        net.disconnect(synapses[i].source.name, synapses[i].dest.name)
