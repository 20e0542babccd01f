"""The networks that the diagram tests and the benchmark draw."""

import numpy as np

from synnet import Network

AWKWARD = [
    'say "hi": it\'s',
    "<b>&amp;",
    "$x_1$ $$y$$",
    "100% {a} #1",
    "C:\\new\\",
    "Длина чашелистика",
    "_under *star*",
    "a very long name that goes on and on, and is still going after all this time",
]


def iris():
    inputs = ["sepal_length", "sepal_width", "petal_length", "petal_width"]
    return Network([4, 8, 3], inputs=inputs, outputs=["setosa", "versicolor", "virginica"], seed=0)


def skipping(seed=3):
    """25 neurons, in which each hidden one listens to any two before it."""
    rng, net = np.random.default_rng(seed), Network(gate="tanh", seed=seed)
    earlier = [net.add_neuron(f"x{i}", "input").name for i in range(4)]
    for i in range(19):
        net.add_neuron(f"h{i}", threshold=rng.uniform(-1, 1))
        for source in rng.choice(earlier, 2, replace=False).tolist():
            net.connect(source, f"h{i}")
        earlier.append(f"h{i}")
    outputs = [net.add_neuron(f"y{i}", "output").name for i in range(2)]
    for name in earlier:
        if not net[name].synapses_out:
            net.connect(name, outputs[rng.integers(2)])
    return net


def awkward():
    """Every awkward name, on inputs, hidden neurons and outputs."""
    net = Network([3, 3], inputs=AWKWARD[:3], outputs=AWKWARD[5:], seed=0)
    for name in AWKWARD[3:5]:
        net.add_neuron(name)
        net.connect(AWKWARD[0], name)
        net.connect(name, AWKWARD[5])
    return net


SPECIMENS = {
    "2-2-1": lambda: Network([2, 2, 1], seed=0),
    "3-7-1": lambda: Network([3, 7, 1], seed=0),
    "2-10-20-2-1": lambda: Network([2, 10, 20, 2, 1], seed=0),
    "iris": iris,
    "784-128-10": lambda: Network([784, 128, 10], seed=0),
    "25 neurons with skips": skipping,
}
