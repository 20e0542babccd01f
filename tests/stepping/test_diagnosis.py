import math

import numpy as np
import pytest
from hypothesis import given, settings

from synnet import Gate, Model, Network, Stepper, diagnose
from tests.helpers import XOR_X, XOR_Y, bits, dags, random_data


def found(net, X=XOR_X, Y=XOR_Y):
    """Return the symptoms, with no trials."""
    return [(finding.kind, *finding.neurons) for finding in diagnose(net, X, Y, effort=0)]


@pytest.mark.parametrize("gate", ["sigmoid", "tanh", "leaky_relu"])
def test_a_healthy_network_has_no_findings_before_or_after_it_learns(gate):
    net = Network([2, 8, 1], gate=gate, output_gate="sigmoid", seed=0)
    assert not diagnose(net, XOR_X, XOR_Y)
    assert net.fit(XOR_X, XOR_Y, until=0.001, engine="objects").converged
    assert not diagnose(net, XOR_X, XOR_Y)


def test_a_relu_that_never_fires_is_dead_but_one_that_fires_once_is_not():
    net = Network([2, 2, 1], gate="relu", output_gate="sigmoid", seed=0)
    net.layers[1].set_weights([[1, 1], [1, 0.9]])
    net.layers[1].set_thresholds([1.5, 5])
    assert found(net) == [("dead", "h1_1")]
    assert "h1_1 gives 0 with a slope of 0 on all 4 rows" in str(
        diagnose(net, XOR_X, XOR_Y, effort=0)
    )


@pytest.mark.parametrize("name", ["h1_1", "o0"])
def test_a_neuron_stuck_at_an_end_is_saturated(name):
    net = Network([2, 3, 1], seed=0)
    net[name].threshold = 30
    assert found(net) == [("saturated", name)]


def test_neurons_without_a_path_from_the_inputs_or_to_the_outputs_are_cut_off():
    net = Network([2, 3, 1], seed=0)
    for name in "a", "b", "c":
        net.add_neuron(name)
    net.connect_all([("a", "b", 1), ("b", "o0", 1), ("i0", "c", 1)])
    assert found(net) == [("cut off", "a", "b"), ("cut off", "c")]


def test_equal_start_weights_make_twins():
    net = Network([2, 3, 1], init=(0.5, 0.5))
    net.fit(XOR_X, XOR_Y, 20)
    assert found(net) == [("twins", "h1_0", "h1_1", "h1_2")]


def test_the_error_vanishes_in_a_deep_sigmoid_network_but_not_with_tanh():
    sizes = [2, *[4] * 8, 1]
    ((kind, *names),) = found(Network(sizes, seed=0))
    assert (kind, "h1_0" in names, "h8_0" in names) == ("vanishing", True, False)
    assert found(Network(sizes, seed=0, gate="tanh")) == [("no better than a guess",)]
    assert "h1_0" in found(Network([2, *[1] * 500, 1], seed=0))[0]  # where it has rounded to 0


@pytest.mark.parametrize(
    ("settings", "scale", "expected"),
    [
        ({}, [1, 1000], ("unscaled", "i1")),
        ({"rate": 0}, 1, ("frozen",)),
        ({"gate": "linear"}, 1, ("linear", "h1_0", "h1_1")),
        ({"gate": "step"}, 1, ("step gate", "h1_0", "h1_1")),
        ({"gate": "linear", "init": 1e200}, 1, ("not finite", "o0")),
    ],
)
def test_a_set_up_that_cannot_learn_is_named(settings, scale, expected):
    assert expected in found(Network([2, 2, 1], seed=0, **settings), np.multiply(XOR_X, scale))


def test_a_gate_that_overflows_is_named_at_its_own_neuron():
    class Exponential(Gate):
        def calculate(self, a):
            return math.exp(a)

        def derivative(self, a, y):
            return y

    net = Network([2, 3, 1], gate=Exponential, output_gate="sigmoid", seed=0)
    net["h1_1"].threshold = -1000
    assert found(net) == [("not finite", "h1_1")]


@settings(max_examples=4, deadline=None)
@given(dags())
def test_diagnosing_changes_nothing(net):
    X, Y = random_data(net)
    net.fit(X, Y, 1, engine="objects")
    before = bits(net)
    assert all(
        finding.remedy for finding in diagnose(net, X, Y, allowed=["rate", "seed"], effort=0.02)
    )
    assert bits(net) == before


def test_a_model_stands_for_its_network():
    model = Model.train("xor", epochs=0, init=0)
    assert [finding.kind for finding in diagnose(model, *model.encode("xor"))] == ["twins"]
    assert Stepper(model, *model.encode("xor")).net is model.net


def test_a_lone_output_is_told_of_its_straight_line_unless_that_was_enough():
    for Y, expected in (XOR_Y, [("no hidden layer", "o0")]), ([0, 0, 0, 1], []):
        net = Network([2, 1], seed=0)
        net.fit(XOR_X, Y, 300, engine="objects")
        assert found(net, Y=Y) == expected
