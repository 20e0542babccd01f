import math
import signal
import threading

import numpy as np
import pytest
from hypothesis import given

from synnet import Network, Neuron, SynnetError
from synnet.engine import progress
from tests.helpers import XOR_X, XOR_Y, bits, dags, random_data

both_engines = pytest.mark.parametrize("engine", ["objects", "compiled"])


def losses(net, X, Y):
    return ((net.predict(X) - Y) ** 2).sum(axis=1) / 2


def test_evaluate_gives_each_rows_loss_and_changes_nothing():
    net = Network([2, 3, 1], dropout=0.5, seed=0)
    net.fit(XOR_X, XOR_Y, 3)
    before = bits(net)
    assert net.evaluate(XOR_X, XOR_Y) == pytest.approx(losses(net, XOR_X, XOR_Y))
    assert bits(net) == before


def test_a_models_bare_network_refuses_the_unscaled_table():
    from synnet.data import prepare, table

    with pytest.raises(SynnetError, match=r"use synnet.Model\(net\)"):
        prepare("iris").net.predict(table("iris").iloc[:, :4])


def test_default_settings_learn_xor_for_98_seeds_of_100():
    learned = 0
    for seed in range(100):
        net = Network([2, 4, 1], seed=seed)
        net.fit(XOR_X, XOR_Y, engine="compiled")
        learned += np.abs(net.predict(XOR_X) - XOR_Y).max() < 0.1
    assert learned >= 98


@given(dags())
def test_fit_in_fixed_order_is_train_on_each_row(net):
    X, Y = random_data(net)
    twin = net.copy()
    means = [np.mean([twin.train(x, y) for x, y in zip(X, Y, strict=True)]) for _ in range(2)]
    assert net.fit(X, Y, 2, shuffle=False).loss == pytest.approx(means)
    assert bits(net) == bits(twin)


def test_shuffling_deals_every_order_of_the_rows_equally_often():
    seen = []

    class Spy(Neuron):
        def output_train(self, target, settings):
            seen.append(target)

    Network([1, 1], gate="linear", neuron_type=Spy, seed=0).fit(
        [0] * 3, [1, 2, 3], 3000, engine="objects"
    )
    orders, counts = np.unique(np.reshape(seen, (-1, 3)), axis=0, return_counts=True)
    assert np.sort(orders).tolist() == [[1, 2, 3]] * 6
    assert counts == pytest.approx(500, rel=0.15)


@both_engines
@pytest.mark.parametrize("dropout", [0, 0.1])
def test_until_stops_once_every_sample_is_good_enough(engine, dropout):
    net = Network([2, 8, 1], gate="tanh", output_gate="sigmoid", dropout=dropout, seed=0)
    history = net.fit(XOR_X, XOR_Y, 10**12, until=0.005, engine=engine)
    assert history.converged
    assert 0.002 < losses(net, XOR_X, XOR_Y).max() <= 0.005


def test_a_run_that_misses_until_uses_all_its_epochs():
    history = Network([2, 1], seed=0).fit(XOR_X, XOR_Y, 50, until=0.01)
    assert (len(history.loss), history.converged) == (50, False)


@both_engines
def test_validation_keeps_the_best_epoch_and_patience_ends_the_run(engine):
    X, Y, held_out = [[0], [1]], [[0], [1]], ([[1]], [[0.7]])
    net, twin = Network([1, 1], seed=0), Network([1, 1], seed=0)
    history = net.fit(X, Y, 500, validation=held_out, patience=5, engine=engine)
    assert 0 < history.best_epoch == np.argmin(history.validation_loss) == len(history.loss) - 6
    assert losses(net, *held_out).mean() == min(history.validation_loss)
    twin.fit(X, Y, history.best_epoch + 1)
    assert bits(net) == bits(twin)


@both_engines
def test_predict_changes_nothing(engine):
    net = Network([2, 4, 1], dropout=0.5, seed=0)
    net.fit(XOR_X, XOR_Y, 2)
    before = bits(net)
    assert net.predict(XOR_X, engine=engine).shape == (4, 1)
    assert bits(net) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda n: n.fit([[0, 0], [1]], [0, 1]), "row 1 of X has length 1, but must have length 2"),
        (lambda n: n.fit([[0, 0, 0]], [0]), "row 0 of X has length 3, but must have length 2"),
        (lambda n: n.fit([[0, 0], [1, math.nan]], [0, 1]), "column 1 in row 1 of X .* nan"),
        (lambda n: n.fit([[0, 0], [1, "2"]], [0, 1]), "column 1 in row 1 of X .* '2'"),
        (lambda n: n.fit([[0, 0]], [None]), "row 0 of Y .* None"),
        (lambda n: n.fit([], []), "no data"),
        (lambda n: n.fit(None, None), "list of rows"),
        (lambda n: n.fit(XOR_X, [0, 1]), "X has 4 rows, but Y has 2"),
        (lambda n: n.fit([[0, 0]], [300]), 'o0 can never reach the target 300.*"linear"'),
        (lambda n: n.train([0, 0], [-1]), "never reach the target -1"),
        (lambda n: n.train([0], [1]), "input has length 1, but must have length 2"),
        (lambda n: n.feed_forward([0, math.inf]), "inf"),
        (lambda n: n.predict([0, 1]), r"list of rows, such as \[\[0, 1\]\]"),
        (lambda n: n.predict(np.zeros((2, 2, 2))), "flat list"),
        (lambda n: n.fit(XOR_X, XOR_Y, -1), "epochs"),
        (lambda n: n.fit(XOR_X, XOR_Y, until=-1), "until"),
        (lambda n: n.fit(XOR_X, XOR_Y, until=1, engine="gpu"), "auto, objects, compiled"),
        (lambda n: n.fit(XOR_X, XOR_Y, patience=3), "validation"),
        (lambda n: n.fit(XOR_X, XOR_Y, validation=([[1]], [1])), "row 0 of validation X"),
    ],
)
def test_bad_data_is_named_and_changes_nothing(call, message):
    net = Network([2, 2, 1], seed=0)
    before = bits(net)
    with pytest.raises(SynnetError, match=message):
        call(net)
    assert bits(net) == before


def test_a_diverging_run_is_named_alike_by_both_engines_and_undone():
    messages = set()
    for engine in "objects", "compiled":
        net = Network([2, 3, 1], gate="linear", rate=3, seed=0)
        before = bits(net)
        with pytest.raises(
            SynnetError, match=r"epoch \d+, on row \d: neuron .* Lower the rate"
        ) as error:
            net.fit(XOR_X, XOR_Y, 1000, engine=engine)
        assert bits(net) == before
        messages.add(str(error.value))
    assert len(messages) == 1


@both_engines
def test_the_first_neuron_to_overflow_is_the_one_named(engine):
    net = Network([1, 2, 1], gate="linear", init=(1, 1))
    net["i0", "h1_1"].weight = 1e300
    before = bits(net)
    with pytest.raises(SynnetError, match="row 1: neuron h1_1"):
        net.fit([0, 1e10], [-3, 0], 1, shuffle=False, engine=engine)
    with pytest.raises(SynnetError, match="neuron h1_1"):
        net.train([1e10], [0])
    assert bits(net) == before


def test_an_error_in_a_users_rule_leaves_no_half_trained_sample():
    class Broken(Neuron):
        def hidden_train(self, settings):
            raise KeyError("mine")

    net = Network([2, 2, 1], neuron_type=Broken, seed=0)
    before = bits(net)
    for call in lambda: net.fit(XOR_X, XOR_Y, 2), lambda: net.train([0, 1], [1]):
        with pytest.raises(KeyError, match="mine"):
            call()
        assert bits(net) == before


@both_engines
def test_ctrl_c_stops_between_samples_with_the_learning_kept(engine):
    net = Network([1, 1], gate="linear", rate=2**-40, momentum=0, init=(0, 0))
    net.fit([0], [0], 1, engine=engine)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            net.fit([1] * 1000, [1] * 1000, 10**9, engine=engine)
    finally:
        assert signal.signal(signal.SIGINT, previous) is signal.default_int_handler
    # Each whole sample moves the weight up and the threshold down by the same amount.
    assert net["i0", "o0"].weight == -net["o0"].threshold > 0


@pytest.mark.parametrize(("wanted", "shown"), [(True, True), (None, False)])
def test_a_long_run_shows_progress_only_to_someone_watching(wanted, shown, capsys, monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delitem(progress.sys.modules, "ipykernel", raising=False)
    Network([2, 1]).fit(XOR_X, XOR_Y, 77, progress=wanted)
    assert ("/77" in capsys.readouterr().err) == shown
