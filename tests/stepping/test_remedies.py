import json

import numpy as np
import pytest

from synnet import Network, Neuron, Stepper, SynnetError, diagnose
from synnet.stepping import Remedy, has_stalled
from tests.helpers import XOR_X, XOR_Y, bits
from tests.stepping.broken import BROKEN, HEALTHY, cures, table, train, xor


def trained(make, samples=20_000):
    net, X, Y = make(0)
    train(net, X, Y, samples)
    return net, X, Y


def is_already_so(name, value, net):
    if name in ("gate", "dropout"):
        now = {getattr(neuron, name) for neuron in net.plan().hidden}
        return {getattr(each, "name", each) for each in now} == {value}
    if name == "hidden":
        return [len(layer.neurons) for layer in net.layers[1:-1]] == value
    return net.settings.plain().get(name) == value


@pytest.mark.parametrize("name", BROKEN)
def test_the_first_remedy_cures_a_broken_set_up(name):
    net, X, Y = trained(BROKEN[name])
    diagnosis = diagnose(net, X, Y)
    if " rate " in f" {name}" and "rate 0" not in name:
        assert "rate too high" in [finding.kind for finding in diagnosis]
    assert diagnosis
    for remedy in diagnosis.remedies:
        assert not any(is_already_so(*change, net) for change in remedy.changes.items())
    assert cures(Remedy(json.loads(json.dumps(diagnosis.remedies[0].changes))), net, X, Y)


@pytest.mark.parametrize("name", HEALTHY)
def test_a_healthy_run_raises_no_alarm(name):
    diagnosis = diagnose(*trained(HEALTHY[name], 2000))
    assert (diagnosis, diagnosis.remedies) == ((), ())


def test_noise_gets_no_remedy_and_is_not_called_healthy():
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(200, 2)), rng.integers(0, 2, 200)
    diagnosis = diagnose(Network([2, 4, 1], seed=0), X, Y, effort=0.5)
    assert [finding.kind for finding in diagnosis] == ["no better than a guess"]
    assert not diagnosis.remedies


def test_the_same_moment_gets_the_same_diagnosis():
    stepper = Stepper(*xor(4, rate=1000, dropout=0.1)(0))
    stepper.seek(503)
    first = diagnose(stepper, XOR_X, XOR_Y, effort=0.2)
    stepper.seek(9000)
    stepper.seek(503)
    again = diagnose(stepper, XOR_X, XOR_Y, effort=0.2)
    assert first.remedies
    assert (first, first.remedies, stepper.edits) == (again, again.remedies, [])


def test_only_allowed_changes_are_offered():
    net, X, Y = trained(xor(4, rate=1000), 400)
    for allowed in ["rate"], ["gate", "seed"]:
        remedies = diagnose(net, X, Y, allowed=allowed, effort=0.2).remedies
        assert all(remedy.changes.keys() <= {*allowed} for remedy in remedies)
    remedies = diagnose(*xor(4, rate=0)(0), seed=5, allowed=["rate"], effort=0.2).remedies
    assert [(*remedy.changes, remedy.changes["seed"]) for remedy in remedies] == [
        ("rate", "seed", 5)
    ]


class Counting(Neuron):
    """A rule that the compiler refuses, and that keeps a number on its class."""

    calls = 0

    def train(self, *arguments):
        type(self).calls += len({"a set"})
        super().train(*arguments)


def test_a_rule_that_runs_only_on_the_objects_is_tried_and_left_as_it_was():
    net = Network([2, 1], neuron_type=Counting, rate=0, seed=0)
    diagnosis = diagnose(net, XOR_X, [0, 1, 1, 1], effort=0.2)
    assert "rate" in diagnosis.remedies[0].changes
    assert Counting.calls == 0


def test_a_large_network_is_not_tried_and_the_summary_says_so():
    X = np.random.default_rng(0).normal(size=(10, 200))
    diagnosis = diagnose(Network([200, 200, 1], rate=0, seed=0), X, X[:, 0] > 0)
    assert "No remedy was tried" in diagnosis.summary
    assert diagnosis[0].kind == "frozen"


@pytest.mark.parametrize("recurrent", [False, True])
def test_new_layers_and_weights_are_those_of_a_new_network(recurrent):
    X, options = [XOR_X] * 4 if recurrent else XOR_X, {"rate": 0.3, "recurrent": recurrent}
    (net := Network([2, 2, 2, 1], seed=0, **options)).fit(X, XOR_Y, 5)
    Remedy({"hidden": [3], "seed": 7}).apply(net)
    fresh = Network([2, 3, 1], seed=7, **options)
    assert net.fit(X, XOR_Y, 5).loss == fresh.fit(X, XOR_Y, 5).loss


def test_new_weights_in_mid_sample_are_one_edit_and_the_sample_starts_again():
    stepper = Stepper(net := Network([2, 3, 1], seed=0), XOR_X, XOR_Y)
    stepper.step(4)
    before = bits(net)
    with stepper.editing():
        Remedy({"rate": 0.1, "seed": 1}).apply(stepper)
    assert (len(stepper.edits), stepper.step().neuron) == (1, "h1_0")
    stepper.undo()
    assert bits(net) == before


@pytest.mark.parametrize(
    "changes",
    [
        {},
        "rate",
        {"colour": 1},
        {"rate": 0.1, "seed": -1},
        {"hidden": [3], "gate": "softmax"},
        {"hidden": [10**6] * 2},
        {"hidden": 3},
        {"connect": [["i0"]]},
        {"connect": [[1, {}]]},
        {"frozen": "no"},
        {"scale": "all"},
    ],
)
def test_a_refused_remedy_changes_nothing(changes):
    before = bits(net := Network([2, 2, 1], seed=0))
    with pytest.raises(SynnetError):
        Remedy(changes).apply(net)
    assert (bits(net), net.rate) == (before, 0.5)


def test_a_remedy_words_every_change():
    assert str(Remedy({"rate": 0.1, "init": "he"})) == "Set the rate to 0.1 and set the init to he"
    assert "small" not in str(Remedy({"init": 30, "seed": 1}))


def stalls(make, seed, epochs):
    net, X, Y = make(seed)
    losses = net.fit(X, Y, epochs).loss
    return [has_stalled(net, Y, losses[:end]) for end in range(10, epochs, 20)]


@pytest.mark.parametrize("seed", range(3))
def test_spirals_that_learn_never_stall_and_xor_at_rate_1000_always_does(seed):
    assert not any(stalls(table("spirals", hidden=[8, 8]), seed, 600))
    assert all(stalls(table("xor", rate=1000), seed, 1000)[3:])
