"""Softmax, gradients, biases and the settings that go with them, against arithmetic by hand."""

import math

import numpy as np
import pytest

from synnet import Loss, Network, Neuron, Optimizer, Stepper, SynnetError
from tests.helpers import MAZUR_TARGET, MAZUR_X, XOR_X, XOR_Y, assert_engines_agree, bits, mazur


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_softmax_is_finite_at_a_thousand(engine):
    net = Network([1, 3], output_gate="softmax", init=0)
    net.layers[1].set_weights([[1000], [0], [-1000]])
    shares = net.predict([1, -1, 0.001], engine=engine)
    assert shares[:2].tolist() == [[1, 0, 0], [0, 0, 1]]
    assert shares[2] == pytest.approx(np.exp([1, 0, -1]) / np.exp([1, 0, -1]).sum())
    assert math.isfinite(net.fit([1, -1], [2, 0], 1, engine=engine).loss[0])


def test_class_numbers_are_one_hot_rows():
    one, other = (Network([2, 3], output_gate="softmax", seed=0) for _ in range(2))
    assert one.fit(XOR_X, [0, 2, 2, 1], 3) == other.fit(XOR_X, np.eye(3)[[0, 2, 2, 1]], 3)
    assert one.train([0, 1], 2) == other.train([0, 1], [0, 0, 1])


def test_gradients_are_those_of_mazurs_example():
    net = mazur()
    net.train(MAZUR_X, MAZUR_TARGET)
    assert net["h1_0", "o0"].gradient == pytest.approx(0.082167041)
    assert net["i0", "h1_0"].gradient == pytest.approx(0.000438568, abs=1e-9)
    assert net["o0"].gradient == pytest.approx(-0.138498562)  # a threshold is minus a bias
    net.feed_forward([1, 1])
    assert net["h1_0", "o0"].gradient == 0  # that sample has none


@pytest.mark.parametrize("batch_size", [1, 2])
def test_saliency_is_the_slope_of_the_loss_along_each_input(batch_size):
    net, x = Network([2, 3, 2], dropout=0.5, batch_size=batch_size, seed=0), np.array([[0.3, -0.8]])
    slopes = [
        (net.evaluate(x + h, [[1, 0]]) - net.evaluate(x - h, [[1, 0]]))[0] for h in np.eye(2) / 1e6
    ]
    before = bits(net)
    assert net.saliency(x, [[1, 0]])[0] == pytest.approx(np.array(slopes) / 2e-6)
    assert bits(net) == before


def test_a_batchs_gradients_add_up_row_by_row_before_any_weight_moves():
    net = Network([1, 1], gate="linear", init=(1, 1), rate=0.1, momentum=0, batch_size=2)
    stepper, synapse = Stepper(net, [2, 3, 1], [0, 0, 0], shuffle=False), net["i0", "o0"]
    seen = [(stepper.step().phase, synapse.gradient, synapse.weight) for _ in range(5)]
    assert seen == [
        ("forward", 0, 1), ("backward", 2, 1), ("forward", 2, 1), ("backward", 4, 1),
        ("update", 4, 1 - 0.1 * 4),
    ]  # fmt: skip
    stepper.back(2)
    synapse.weight = 2  # in the middle of the batch, which goes on
    assert stepper.step(2).after.weights == (2 - 0.1 * 4,)
    assert stepper.step_epoch().position == 8


def test_a_bias_is_minus_the_threshold():
    net = Network([1, 2], seed=0)
    net["o0"].bias = 0.5
    assert (net["o0"].threshold, net["o0"].prev_threshold) == (-0.5, -0.5)
    net.layers[1].set_biases([1, -2])
    assert (
        net.layers[1].get_thresholds().tolist() == (-net.layers[1].get_biases()).tolist() == [-1, 2]
    )


@pytest.mark.parametrize(
    ("init", "variance"), [("he", 2 / 200), ("xavier", 2 / 300), ("fan_in", 1 / 200)]
)
def test_start_weights_have_their_textbook_variance(init, variance):
    weights = Network([200, 100], init=init, seed=0).layers[1].get_weights()
    assert weights.var() == pytest.approx(variance, rel=0.03)


def test_a_list_gives_each_layer_its_gate():
    net = Network([2, 3, 3, 1], gate=["relu", "tanh", "sign"])
    assert [layer.gate.name for layer in net.layers[1:]] == ["relu", "tanh", "sign"]
    assert set(net.predict(XOR_X).ravel()) <= {-1, 1}


class Huber(Loss):
    def __init__(self, width=0.1):
        self.width = width

    def calculate(self, target, output):
        miss = abs(target - output)
        return miss * miss / 2 if miss < self.width else self.width * (miss - self.width / 2)

    def error(self, target, output, slope):
        return max(-self.width, min(target - output, self.width)) * slope


class Signs(Optimizer):
    memory = {"flips": 0}  # noqa: RUF012
    default_rate = 0.01

    def move(self, gradient, last_move, memory, settings):
        memory.flips += gradient * last_move > 0
        return -math.copysign(settings.rate, gradient) / (1 + memory.flips)


@pytest.mark.parametrize("batch_size", [1, 5])
def test_a_loss_and_an_optimizer_of_ones_own_run_on_both_engines(batch_size):
    net = Network([3, 6, 2], loss=Huber(0.2), optimizer=Signs, batch_size=batch_size, seed=0)
    assert_engines_agree(net)
    assert max(synapse.memory.flips for synapse in net.synapses) > 0


def test_a_new_optimizer_brings_its_defaults_but_keeps_a_chosen_rate():
    usual, chosen = Network([2, 1], seed=0), Network([2, 1], rate=0.2, momentum=0.9)
    usual.fit(XOR_X, XOR_Y, 1)
    usual.optimizer = chosen.optimizer = "adam"
    assert [(net.rate, net.momentum) for net in (usual, chosen)] == [(0.01, 0), (0.2, 0)]
    assert usual["i0", "o0"].memory.mean == 0


class OneAtATime(Neuron):
    def update_weights(self, settings):
        self.threshold -= settings.rate * self.error


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gate": "softmax"}, "h1_0 is not one"),
        ({"output_gate": "softmax", "loss": "squared"}, 'pass loss="cross_entropy"'),
        ({"batch_size": 0}, "batch_size.*at least 1"),
        ({"optimizer": "adam", "momentum": 0.9}, "adam does not use momentum"),
        ({"optimizer": "sgd"}, "momentum, nesterov, rmsprop, adam"),
        ({"optimizer": Optimizer}, "needs a method move"),
        ({"schedule": "fast"}, "a schedule is steps"),
        ({"schedule": {-1: 0.5}}, "a schedule's epoch"),
        ({"gate": ["relu"] * 3}, "the list has 3 gate"),
        ({"learning_rate": 0.1}, "unknown setting 'learning_rate'"),
        ({"neuron_type": OneAtATime, "batch_size": 2}, "OneAtATime.update_weights is written for"),
        ({"neuron_type": OneAtATime, "optimizer": "adam"}, "adam would be ignored"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(options, message):
    with pytest.raises(SynnetError, match=message):
        Network([2, 3, 2], **options)


@pytest.mark.parametrize(
    ("Y", "message"),
    [([0, 1, 2, 3], "row 3 of Y is 3.*0 to 2"), ([[1, 1, 0]] * 4, "must add up to 1")],
)
def test_targets_that_are_no_class_are_refused(Y, message):
    with pytest.raises(SynnetError, match=message):
        Network([2, 3], output_gate="softmax").fit(XOR_X, Y, 1)
