"""The same network, seen two ways: as neurons and synapses, and as a matrix for each layer.

Textbooks write backpropagation with matrices. Here NumPy does one sample that way, and arrives at
the numbers that the neurons reach one by one.
"""

import numpy as np

from synnet import Network

net = Network([3, 4, 2], rate=0.5, momentum=0, seed=0)
_, hidden, output = net.layers
x, target = np.array([0.2, -0.7, 1.0]), np.array([1.0, 0.0])

W1, t1 = hidden.get_weights(), hidden.get_thresholds()
W2, t2 = output.get_weights(), output.get_thresholds()
print("The hidden layer has a row for each neuron, and a column for each input:", W1, sep="\n")
print("So W1[2, 0] is", net["i0", "h1_2"])


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


# Forward: a layer is a matrix product and a gate.
h = sigmoid(W1 @ x - t1)
y = sigmoid(W2 @ h - t2)
print("\nOutputs by matrices:", y)
print("Outputs by neurons: ", net.feed_forward(x))

# Backward: the errors go through the transpose of W2, as it was before it moved.
output_error = (target - y) * y * (1 - y)
hidden_error = (W2.T @ output_error) * h * (1 - h)
new_W1 = W1 + net.rate * np.outer(hidden_error, x)
new_W2 = W2 + net.rate * np.outer(output_error, h)

net.train(x, target)
print("\nLargest change of a weight, and largest difference between the two ways:")
for name, layer, old, new in ("W1", hidden, W1, new_W1), ("W2", output, W2, new_W2):
    print(f"{name}  {abs(new - old).max():.4f}  {abs(new - layer.get_weights()).max():.0e}")
