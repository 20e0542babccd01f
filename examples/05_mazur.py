"""One sample of backpropagation, neuron by neuron, with all the arithmetic.

The network and its numbers are those of Matt Mazur's "A Step by Step Backpropagation Example"
(2015), so you can read the two side by side. His biases are our thresholds with the sign turned.
"""

import synnet
from synnet import Network, Stepper

net = Network([2, 2, 2], rate=0.5, momentum=0)
_, hidden, output = net.layers
hidden.set_weights([[0.15, 0.20], [0.25, 0.30]])
output.set_weights([[0.40, 0.45], [0.50, 0.55]])
hidden.set_thresholds([-0.35, -0.35])
output.set_thresholds([-0.60, -0.60])
for neuron in [*hidden, *output]:
    neuron.threshold_frozen = True  # he trains only the weights

stepper = Stepper(net, X=[[0.05, 0.10]], Y=[[0.01, 0.99]])
while stepper.samples == 0:  # four neurons fire, then the same four train
    event = stepper.step()
    print(stepper.explain(digits=9), end="\n\n")

print(f"The loss was {event.loss:.9f}. The new weights:")
for number, synapse in enumerate(net.synapses, start=1):
    print(f"w{number}  {synapse.source.name:>4} → {synapse.dest.name:4}  {synapse.weight:.9f}")

synnet.export(stepper, "mazur.gif")  # a frame for each step
