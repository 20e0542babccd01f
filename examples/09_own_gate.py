"""A gate of your own: with a bump for a gate, a single neuron learns XOR.

A sigmoid only rises, so one such neuron cuts the plane in two, and XOR needs three parts. A bump
rises and falls again. It has dead ends too, where learning sticks, so we try several starts.
"""

import math

from matplotlib import pyplot

from synnet import Gate, Network, diagram
from synnet.testing import check_gradients


class Bump(Gate):
    name = "bump"
    bounds = (0.0, 1.0)

    def calculate(self, a):
        return math.exp(-a * a)

    def derivative(self, a, y):
        return -2 * a * y  # a is the activation, and y the output that it gave


# A wrong derivative is easy to write, and often still learns a little. This fails on one.
print(check_gradients(Network([2, 3, 1], gate=Bump, seed=0), [0.3, -0.8], [1]))

X = [[0, 0], [0, 1], [1, 0], [1, 1]]
Y = [0, 1, 1, 0]
SEEDS = 10


def train(gate, seed):
    net = Network([2, 1], gate=gate, inputs=["a", "b"], outputs=["xor"], seed=seed)
    net.fit(X, Y, epochs=300)
    return net


def worst_miss(net):
    return abs(net.predict(X)[:, 0] - Y).max()


figure, axes = pyplot.subplots(1, 2, figsize=(10, 3.8), layout="constrained")
for ax, gate in zip(axes, ["sigmoid", Bump], strict=True):
    nets = [train(gate, seed) for seed in range(SEEDS)]
    best, solved = min(nets, key=worst_miss), sum(worst_miss(net) < 0.2 for net in nets)
    name, answers = best["xor"].gate.name, best.predict(X)[:, 0].round(2)
    print(f"{name}: {solved} of {SEEDS} starts learn XOR. The best answers {answers}")
    diagram.plot_decision(best, X, Y, ax=ax).set_title(f"One {name} neuron")
figure.savefig("own_gate.png", dpi=150)
