import subprocess
import sys

import pytest

from synnet import AvgPool, Image, MaxPool, Network, Neuron, SynnetError
from synnet.testing import assert_learns, assert_matches_trace, assert_networks_close, record_trace
from tests.helpers import MAZUR_TARGET, MAZUR_X, XOR_X, XOR_Y, bits, mazur

OR = [0, 1, 1, 1]


def neuron(seed):
    return Network([2, 1], rate=2, seed=seed)


def learns(make, Y=OR, **options):
    return assert_learns(make, XOR_X, Y, 200, **{"engine": "objects", **options})


def test_one_neuron_learns_or_from_every_seed():
    assert [history.converged for history in learns(neuron)] == [True] * 5


def test_one_neuron_fails_xor_with_the_worst_row_of_each_seed():
    with pytest.raises(AssertionError, match=r"(?s)0 of 2 seeds.*seed 1: on row \d, o0 gives 0\."):
        learns(neuron, XOR_Y, seeds=2)


def test_at_least_forgives_a_bad_seed():
    def make(seed):
        return Network([2, 1], rate=2 * (seed != 1), seed=seed)

    assert len(learns(make, seeds=3, at_least=2)) == 2
    with pytest.raises(
        AssertionError,
        match=r"(?s)2 of 3 seeds.*With seed 1:.*\nfrozen[^:]*:[^:]*:\n  1. Set the rate",
    ):
        learns(make, seeds=3)


def test_a_run_that_diverges_is_a_failed_seed():
    with pytest.raises(AssertionError, match="seed 0: training diverged"):
        learns(lambda seed: Network([2, 1], gate="linear", rate=1e3, seed=seed), seeds=1)


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (neuron(0), {}, "lambda seed"),
        (lambda seed: neuron(0), {}, "pass the seed on"),
        (neuron, {"until": 1}, "untrained"),
        (neuron, {"at_least": 6}, "only 5 seeds"),
    ],
)
def test_a_learning_check_that_would_mean_nothing_is_refused(make, options, message):
    with pytest.raises(SynnetError, match=message):
        learns(make, **options)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda n: setattr(n["i1", "h1_0"], "weight", 0.21), r"(?s)i1 → h1_0.*0\.21.*: 0\.2\n"),
        (lambda n: setattr(n["o1"], "threshold", -0.6000001), r"(?s)threshold of o1.*−0\.6000001"),
        (lambda n: setattr(n["h1_1"], "gate", "tanh"), r"(?s)gate of h1_1.*tanh.*sigmoid"),
        (lambda n: n.disconnect("i0", "h1_1"), "expected network has the synapse i0 → h1_1"),
        (lambda n: n.add_neuron("extra"), "actual network has the neuron extra"),
    ],
)
def test_a_difference_between_networks_is_named(edit, message):
    edit(net := mazur())
    with pytest.raises(AssertionError, match=message):
        assert_networks_close(net, mazur())


def test_networks_are_close_whatever_the_order_of_their_synapses():
    net = mazur()
    net.disconnect("i0", "h1_0")
    net.connect("i0", "h1_0", 0.1501)
    assert_networks_close(net, mazur(), tolerance=1e-3)
    with pytest.raises(AssertionError, match="i0 → h1_0"):
        assert_networks_close(net, mazur(), tolerance=1e-5)


def test_a_trace_holds_mazurs_numbers(tmp_path):
    record_trace(mazur(), [MAZUR_X], [MAZUR_TARGET], tmp_path / "t.json", samples=1)
    assert '["weight of h1_0 → o0", [0.4, 0.358916' in (tmp_path / "t.json").read_text("utf-8")


class Coasts(Neuron):
    def update_weights(self, settings):
        self.prev_threshold = self.threshold
        super().update_weights(settings)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"neuron_type": Coasts}, "threshold of o0 is the first.*on sample 1"),
        ({"gate": "tanh"}, "output of h1_. is the first.*on sample 0"),
        ({"seed": 1}, "before any training"),
        ({"sizes": [2, 4, 1]}, "activation of o0 where the network has the activation of h1_3"),
    ],
)
def test_a_trace_pins_a_rule_and_leaves_the_network_alone(tmp_path, change, message):
    options, path = {"sizes": [2, 3, 1], "dropout": 0.3, "seed": 0}, tmp_path / "t.json"
    before = bits(net := Network(**options))
    record_trace(net, XOR_X, XOR_Y, path)
    assert_matches_trace(net, path)
    assert bits(net) == before
    with pytest.raises(AssertionError, match=message):
        assert_matches_trace(Network(**options | change), path)


@pytest.mark.parametrize("content", [None, "", "[]", '{"X": [], "Y": [], "numbers": []}'])
def test_a_missing_or_damaged_trace_does_not_pass(tmp_path, content):
    if content is not None:
        (tmp_path / "t.json").write_text(content)
    with pytest.raises(SynnetError, match="record_trace"):
        assert_matches_trace(mazur(), tmp_path / "t.json")


def test_the_package_does_not_need_pytest():
    code = "import sys, synnet.testing; sys.exit('pytest' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_trace_tells_one_batch_size_from_another(tmp_path):
    record_trace(Network([2, 1], batch_size=2, seed=0), XOR_X, XOR_Y, tmp_path / "trace.json")
    assert_matches_trace(Network([2, 1], batch_size=2, seed=0), tmp_path / "trace.json")
    with pytest.raises(AssertionError, match="on batch 0"):
        assert_matches_trace(Network([2, 1], batch_size=4, seed=0), tmp_path / "trace.json")


@pytest.mark.parametrize(
    "change", [{"schedule": {2: 0.5}}, {"optimizer": "rmsprop"}, {"l1": 0.01}, {"clip": 0.01}]
)
def test_a_trace_pins_the_settings_of_a_softmax_network(tmp_path, change):
    options = {"output_gate": "softmax", "optimizer": "adam", "batch_size": 3, "seed": 0}
    record_trace(net := Network([2, 2], **options), XOR_X, OR, path := tmp_path / "trace.json")
    assert_matches_trace(net, path)
    assert net.epoch == 0
    with pytest.raises(AssertionError, match="on batch"):
        assert_matches_trace(Network([2, 2], **options | change), path)


def test_differences_are_given_in_the_networks_notation(tmp_path):
    record_trace(net := mazur(), [MAZUR_X], [MAZUR_TARGET], tmp_path / "trace.json")
    net.notation, net["o1"].bias = "bias", 0.7
    with pytest.raises(AssertionError, match=r"(?s)bias of o1.*now: 0\.7\n.*: 0\.6\n"):
        assert_matches_trace(net, tmp_path / "trace.json")
    with pytest.raises(AssertionError, match=r"(?s)bias of o1.*actual: 0\.7\n"):
        assert_networks_close(net, mazur())


def test_networks_with_equal_numbers_differ_in_their_delays_shares_and_pools():
    shared, now, later = mazur(), mazur(), mazur()
    shared.share(["h1_0", "h1_1"])
    now.connect("i0", "o0", 0.5)
    later.connect("i0", "o0", 0.5, delay=1)
    pools = [Network([Image(2, 2), pool(2), 1], init=0) for pool in (MaxPool, AvgPool)]
    for pair, words in ((shared, mazur()), "shares"), ((now, later), "delay"), (pools, "max pool"):
        assert_networks_close(pair[0], pair[0].copy())
        with pytest.raises(AssertionError, match=words):
            assert_networks_close(*pair)


def test_softmax_learns_from_class_numbers_in_batches():
    options = {"output_gate": "softmax", "optimizer": "adam", "rate": 0.3, "batch_size": 2}
    assert learns(lambda seed: Network([2, 2], seed=seed, **options), seeds=2, until=0.05)


def test_sequences_are_learned_or_their_worst_time_step_is_named(tmp_path):
    X, Y = [[[1], [0]], [[0], [0]]], [[1], [0]]

    def make(seed):
        return Network([1, 2, 1], recurrent=True, rate=2, seed=seed)

    assert assert_learns(make, X, Y, seeds=1, engine="objects")
    with pytest.raises(AssertionError, match=r"on sequence \d at time 1, o0 gives"):
        assert_learns(make, X, Y, 1, seeds=1)
    with pytest.raises(SynnetError, match="has delays"):
        record_trace(make(0), X, Y, tmp_path / "trace.json")


def test_a_recurrent_network_that_fails_to_learn_is_diagnosed():
    def make(seed):
        return Network([1, 2, 1], recurrent=True, rate=0, seed=seed)

    with pytest.raises(AssertionError, match="The rate is 0"):
        assert_learns(make, [[[1], [0]], [[0], [0]]], [[1], [0]], 1, seeds=1)
