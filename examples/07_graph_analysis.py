"""Ask networkx about a trained network: which path is strongest, and which neurons matter?

`net.graph` is a live networkx view, so every graph algorithm works on it as it stands.
"""

import math
from itertools import pairwise

import networkx as nx
import numpy as np
from matplotlib import pyplot

import synnet
from synnet import Model

model = Model.train("iris", hidden=6)
net, graph = model.net, model.net.graph
inputs, hidden, outputs = ([neuron.name for neuron in layer] for layer in net.layers)


def strength(path):
    """The product of the weights along a path."""
    return math.prod(graph.edges[edge]["weight"] for edge in pairwise(path))


paths = [path for name in inputs for path in nx.all_simple_paths(graph, name, outputs)]
paths.sort(key=lambda path: -abs(strength(path)))
print(f"The strongest of {len(paths)} paths:")
for path in paths[:3]:
    print(f"{strength(path):7.1f}  {' → '.join(path)}")


X, Y = model.encode("iris")  # a column of Y for each species, with 1 for the right one


def error(net):
    return np.sqrt(np.mean((net.predict(X) - Y) ** 2))


# Weights only hint at what matters. To know, take a neuron out of a copy and measure.
costs = {}
print(f"\nThe RMSE of the whole network's outputs is {error(net):.3f}.")
print("Neuron  Outgoing weight  Rise in RMSE without it")
for name in hidden:
    damaged = net.copy()
    damaged.remove_neuron(name)
    costs[name] = error(damaged) - error(net)
    outgoing = sum(abs(weight) for *_, weight in graph.out_edges(name, data="weight"))
    print(f"{name:6}{outgoing:17.1f}{costs[name]:25.3f}")

figure, (left, right) = pyplot.subplots(
    1, 2, figsize=(10.5, 5.4), width_ratios=[5, 2], layout="constrained"
)
synnet.draw(net, ax=left)
right.bar_label(right.barh(list(costs), list(costs.values()), 0.6), fmt="%.3f", padding=3)
right.set(xlabel="rise in RMSE without the neuron", box_aspect=1.4)
right.invert_yaxis()
right.spines[["top", "right"]].set_visible(False)
figure.savefig("graph_analysis.png", dpi=150)
