"""OR by one step neuron: the perceptron.

The neuron says 1 if its weighted sum reaches its threshold, and otherwise 0. After a wrong answer
it moves its weights towards the right one; after a right answer it stays as it is.
"""

from matplotlib import pyplot

import synnet
from synnet import Network, diagram

X = [[0, 0], [0, 1], [1, 0], [1, 1]]
Y = [0, 1, 1, 1]

net = Network([2, 1], gate="step", rate=0.1, momentum=0, inputs=["a", "b"], outputs=["or"], seed=0)
history = net.fit(X, Y, until=0)  # until no row has any loss

a, b, threshold = net["a", "or"].weight, net["b", "or"].weight, net["or"].threshold
print(f"After {len(history.loss)} epochs: say 1 if {a:.2f} a + {b:.2f} b >= {threshold:.2f}")
for x, (answer,) in zip(X, net.predict(X), strict=True):
    print(f"{x[0]} or {x[1]} = {answer:g}")

figure, (left, right) = pyplot.subplots(1, 2, figsize=(10, 3.6), layout="constrained")
synnet.draw(net, ax=left, x=[1, 0])
diagram.plot_decision(net, X, Y, ax=right, size=400)
figure.savefig("or_step_neuron.png", dpi=150)
