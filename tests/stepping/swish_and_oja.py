"""A gate and a rule, as a user would write them."""

import math

from synnet import Gate, Neuron


class Swish(Gate):
    def calculate(self, a):
        return a / (1 + math.exp(-a))

    def derivative(self, a, y):
        s = 1 / (1 + math.exp(-a))
        return y + s * (1 - y)


class Oja(Neuron):
    def update_weights(self, settings):
        for synapse in self.synapses_in:
            forgetting = self.output * synapse.weight
            synapse.prev_weight = synapse.weight
            synapse.weight += settings.rate * self.output * (synapse.source.output - forgetting)
