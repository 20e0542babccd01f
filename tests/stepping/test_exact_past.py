"""Going back is exact whatever a rule keeps, and looking loses nothing."""

import copy
import pickle
import random

import numpy as np
import pytest

from synnet import Gate, Network, Neuron, Optimizer, Stepper, diagnose
from synnet.errors import ReplayError
from synnet.stepping import on_neuron
from tests.helpers import XOR_X, XOR_Y, bits


def leaky():
    class Leaky(Gate):
        leak = 0.1

        def calculate(self, a):
            return a if a > 0 else self.leak * a

        def derivative(self, a, y):
            return 1.0 if a > 0 else self.leak

    return Leaky()


@pytest.mark.parametrize("owner", [lambda gate: gate, type], ids=["instance", "class"])
def test_a_new_parameter_is_an_edit_and_leaves_the_past_alone(owner):
    net = Network([2, 4, 1], gate=(gate := leaky()), output_gate="sigmoid", seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.step(25)
    past = bits(net)
    stepper.step(35)
    owner(gate).leak = 0.9
    stepper.step(45)
    present = bits(net)
    assert [edit.description for edit in stepper.edits] == ["changed leak of Leaky"]
    stepper.seek(25)
    assert (bits(net), gate.leak) == (past, 0.1)
    stepper.seek(105)
    assert (bits(net), gate.leak) == (present, 0.9)


class Noisy(Neuron):
    def slope(self):
        return super().slope() * (1 + random.random())


def test_a_rule_that_does_not_repeat_itself_is_refused_a_false_past():
    net = Network([2, 2, 1], neuron_type=Noisy, seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.step(11)
    before = bits(net)
    with pytest.raises(ReplayError, match="came out differently"):
        stepper.back()
    assert (stepper.position, bits(net)) == (11, before)
    assert stepper.step().position == 12


class Remembering(Neuron):
    def __init__(self, *args):
        super().__init__(*args)
        self.moments = {}

    def update_weights(self, settings):
        for synapse in self.synapses_in:
            self.moments.setdefault(synapse.source, [0.0])[0] += self.error
            synapse.frozen = self.moments[synapse.source][0] > 0
        self.dropout *= 0.9
        super().update_weights(settings)


def test_a_diagnosis_changes_nothing_that_a_rule_keeps():
    net, twin = (Network([2, 3, 1], neuron_type=Remembering, dropout=0.3, seed=0) for _ in range(2))
    for each in net, twin:
        each.fit(XOR_X, XOR_Y, 2)
    diagnose(net, XOR_X, XOR_Y, effort=0.05)
    assert net.fit(XOR_X, XOR_Y, 2) == twin.fit(XOR_X, XOR_Y, 2)
    assert bits(net) == bits(twin)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_after_a_compiled_run_moves_alone(clone):
    stepper = Stepper(Network([2, 3, 1], dropout=0.2, seed=0), XOR_X, XOR_Y, engine="compiled")
    stepper.breakpoints.append(on_neuron("o0"))
    stepper.seek(5003)
    past = bits(stepper.net)
    stepper.seek(9001)
    present, other = bits(stepper.net), clone(stepper)
    other.seek(5003)
    assert (bits(other.net), bits(stepper.net)) == (past, present)
    assert stepper.edits == other.edits == []


def test_an_edit_inside_an_excursion_is_gone_after_it():
    net = Network([2, 3, 1], seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.seek(100)
    future, losses = bits(net), stepper.losses.tolist()
    stepper.seek(50)
    before = bits(net)
    with stepper.excursion():
        stepper.back(20)
        net.remove_neuron("h1_0")
        stepper.step_epoch(9)
        net.rate = 3
    assert (bits(net), stepper.edits, stepper.furthest) == (before, [], 100)
    stepper.seek(100)
    assert (bits(net), stepper.losses.tolist()) == (future, losses)


def test_feeding_forward_to_look_keeps_the_future():
    net = Network([2, 3, 1], seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.seek(100)
    future = bits(net)
    stepper.seek(13)
    net.feed_forward([0.5, 0.5])
    assert (stepper.edits, stepper.furthest) == ([], 100)
    stepper.step(3)
    stepper.seek(100)
    assert bits(net) == future


BOOST = 0.1


class Config:
    boost = 0.0


def boost():
    return BOOST + Config.boost


class Boosted(Neuron):
    def slope(self):
        return super().slope() + boost()


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda patch: patch.setitem(globals(), "BOOST", 0.5), "BOOST"),
        (lambda patch: patch.setattr(Config, "boost", 0.5), "boost"),
        (lambda patch: patch.setattr(Boosted, "slope", lambda self: 0.5), "a method of Boosted"),
    ],
)
def test_changed_code_counts_from_now_on_and_never_rewrites_the_past(change, name, monkeypatch):
    net, twin = (Network([2, 3, 1], neuron_type=Boosted, seed=0) for _ in range(2))
    stepper = Stepper(net, XOR_X, XOR_Y, engine="compiled")
    stepper.step_epoch(4)
    twin.fit(XOR_X, XOR_Y, 3)
    past = bits(twin)
    twin.fit(XOR_X, XOR_Y, 1)
    change(monkeypatch)
    stepper.step_epoch(4)
    twin.fit(XOR_X, XOR_Y, 4)
    for go_back in lambda: stepper.seek_sample(14), stepper.undo:
        with pytest.raises(ReplayError, match=f"{name} has changed"):
            go_back()
    assert bits(net) == bits(twin)
    assert [edit.description for edit in stepper.edits] == [f"changed {name}"]
    monkeypatch.undo()
    stepper.seek_epoch(3)
    assert bits(net) == past


class Slowing(Optimizer):
    memory = {"last": 0.0}  # noqa: RUF012
    moves = 0

    def move(self, gradient, last_move, memory, settings):
        self.moves += 1
        memory.last = gradient
        return -gradient / self.moves


def test_shared_numbers_move_in_the_same_order_as_in_fit():
    net, twin = (Network([2, 3, 1], optimizer=Slowing, seed=0) for _ in range(2))
    for each in net, twin:
        each.share([("i0", "h1_0"), ("i1", "h1_1")])
    stepper = Stepper(net, XOR_X, XOR_Y)
    while not stepper.epoch:
        stepper.step()
    twin.fit(XOR_X, XOR_Y, 1)
    assert bits(net) == bits(twin)


def test_state_that_was_put_back_as_a_copy_is_no_edit():
    class Noting(Neuron):
        kinds = ("calm", "wild")

        def slope(self):
            self.notes = {self.kinds[0]: self.output, "kinds": 2}
            return super().slope()

    net = Network([2, 3, 1], neuron_type=Noting, seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.step(20)
    net.saliency(XOR_X, XOR_Y)
    assert stepper.edits == []


class Tiring(Neuron):
    firings = 0

    def calculate_output(self):
        super().calculate_output()
        self.firings += 1
        self.threshold += 0.01


def test_a_look_at_a_rule_that_changes_as_it_fires_keeps_the_future():
    net = Network([2, 3, 1], neuron_type=Tiring, seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.seek(40)
    stepper.seek(16)
    net = (stepper := copy.deepcopy(stepper)).net
    before = bits(net)
    for row in XOR_X:
        net.feed_forward(row)
    assert (stepper.edits, stepper.furthest, net["o0"].firings) == ([], 40, 2)
    assert bits(net) == before
    net.feed_forward(XOR_X[0])
    net["o0"].threshold = 3
    assert (len(stepper.edits), net["o0"].threshold) == (1, 3)


def test_an_edit_of_an_optimizers_memory_between_steps_is_noticed_and_no_step_is_taken_for_one():
    net = Network([2, 3, 1], optimizer="adam", seed=0)
    stepper = Stepper(net, XOR_X, XOR_Y)
    for _ in range(24):  # three samples
        stepper.step()
    assert stepper.edits == []
    net["i0", "h1_0"].memory.mean = 0.25
    stepper.step()
    assert [edit.description for edit in stepper.edits] == ["changed mean of i0 → h1_0"]


def test_a_number_that_becomes_an_array_is_an_edit_and_comes_back():
    net = Network([2, 2, 1], seed=0)
    synapse = net["i0", "h1_0"]
    synapse.trace = 0.0
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.step_sample()
    synapse.trace = np.zeros(3)
    stepper.step()
    assert [edit.description for edit in stepper.edits] == ["changed trace of i0 → h1_0"]
    stepper.seek(1)
    assert repr(synapse.trace) == "0.0"
