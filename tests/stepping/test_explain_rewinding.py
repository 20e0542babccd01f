"""An explanation puts back only what it must, and leaves the whole network as it was."""

import math
from itertools import islice

import pytest

from synnet import Conv, Gate, Image, MaxPool, Network, Neuron, Stepper
from synnet.stepping.reach import stays_local
from tests.helpers import bits, random_data
from tests.stepping.calculator import checked

FAR = []  # a synapse that the neuron has nothing to do with


class Swish(Gate):
    calls = 0

    def calculate(self, a):
        self.calls += 1
        return a / (1 + math.exp(-a))

    def derivative(self, a, y):
        return y + (1 - y) / (1 + math.exp(-a))


class Oja(Neuron):
    def update_weights(self, settings):
        for synapse in self.synapses_in:
            synapse.weight += 0.1 * self.output * (synapse.source.output - synapse.weight)
        for synapse in self.synapses_out:
            synapse.weight -= 0.1 * synapse.dest.error


class Tired(Neuron):
    """Each move depends on the moves before it."""

    moves = 0

    def move_weight(self, synapse, gradient, settings):
        self.moves += 1
        super().move_weight(synapse, gradient / self.moves, settings)


def nudge(synapses):
    for synapse in synapses:
        synapse.weight += 0.01


def by_a_variable(self):
    source = self.synapses_in[0].source
    nudge(source.synapses_out)


def by_a_default(self, far=FAR):
    nudge(far)


def by_an_import(self):
    from tests.stepping.test_explain_rewinding import FAR

    nudge(FAR)


def by_assigning(self):
    self.synapses_in[0].source.error += 1


def closing_over(far):
    return lambda self: nudge(far)


class Other(Neuron):
    def update_weights(self, settings):
        nudge(FAR)


BORROWED = Other.update_weights
REACHES = [
    lambda self: BORROWED(self, None),
    by_a_variable,
    by_a_default,
    by_an_import,
    by_assigning,
    closing_over(FAR),
    lambda self: nudge(FAR),
    lambda self: nudge(self.synapses_in[0].source.synapses_out),
    lambda self: [nudge(s.dest.synapses_in) for s in self.synapses_out],
    lambda self: nudge(getattr(self.synapses_in[0], "source").synapses_out),  # noqa: B009
    lambda self: nudge(self.synapses_in[0].__getattribute__("source").synapses_out),
    lambda self: nudge(self.far),
]


def looks_leave_no_mark(net, X, Y, steps):
    """Explain each step, with most synapses left out, and compare with a run that never looked."""
    stepper = Stepper(net, X, Y, engine="objects")
    for _ in islice(stepper, steps):
        before = bits(net)
        checked(explanation := stepper.explain(terms=1))
        assert "observed" not in str(explanation)
        assert bits(net) == before
    assert stepper.edits == []


@pytest.mark.parametrize("reach", REACHES)
def test_a_rule_that_reaches_beyond_its_neuron_is_put_back_too(reach):
    class Far(Neuron):
        helper = reach

        def slope(self):
            self.helper()
            return super().slope()

    net = Network([2, 2, 2], seed=0, neuron_type=Far)
    FAR[:] = [net["i0", "h1_0"]]
    if "far" in reach.__code__.co_names:
        for neuron in net.neurons:
            neuron.far = [*FAR]
    looks_leave_no_mark(net, *random_data(net), steps=8)


def test_usual_rules_are_known_to_stay_local():
    assert stays_local([Swish, Oja, Tired])


@pytest.mark.parametrize("options", [{}, {"gate": Swish}, {"neuron_type": Tired}])
@pytest.mark.parametrize("layers", [[4, 2, 2], [Image(5), Conv(1, 3), MaxPool(3), 1]])
def test_a_run_that_is_explained_ends_as_one_that_is_not(layers, options):
    net, twin = (Network(layers, seed=0, optimizer="adam", **options) for _ in range(2))
    X, Y = random_data(net)
    looks_leave_no_mark(net, X, Y, steps=30)
    Stepper(twin, X, Y, engine="objects").step(30)
    assert bits(net) == bits(twin)
    assert [vars(n.gate) for n in net.neurons] == [vars(n.gate) for n in twin.neurons]


@pytest.mark.parametrize("options", [{"optimizer": "adam"}, {"gate": Swish}, {"neuron_type": Oja}])
@pytest.mark.parametrize("position", [1, 3, 4])
def test_an_edit_to_a_part_that_is_not_shown_is_kept(options, position):
    net = Network([4, 1, 1], seed=0, **options)
    stepper = Stepper(net, [[0.9, 0.1, 0.2, 0.3]], [1], engine="objects")
    stepper.seek(position)
    text = str(stepper.explain(terms=1))
    for part, field in (net["i1", "h1_0"], "frozen"), (net["i1", "h1_0"], "weight"):
        setattr(part, field, 1)
        edited = bits(net)
        assert (str(stepper.explain(terms=1)), bits(net)) == (text, edited)
    assert len(stepper.edits) == 1


def test_a_list_that_neurons_share_stays_one_list():
    net = Network([1, 1, 1], seed=0, neuron_type=Oja)
    stepper = Stepper(net, [0.3], [1])
    stepper.step()
    net["h1_0"].log = net["o0"].log = []
    stepper.explain()
    assert net["h1_0"].log is net["o0"].log
