import subprocess
import sys

import numpy as np
import pytest

from synnet import Stepper, SynnetError, sweep
from synnet.data import Model, Sequences, prepare, sequences
from synnet.storage import dumps, loads
from tests.helpers import bits


def test_recall_asks_at_the_end_for_the_first_input():
    X, Y = sequences("recall", 11)
    assert np.isnan(Y[:, :10]).all()
    assert np.array_equal(X[:, 0], np.where(Y[:, 10], 1, -1))
    assert abs(X[:, 1:]).max() <= 0.5


def test_parity_flips_at_every_one():
    X, Y = sequences("parity")
    assert np.array_equal(abs(np.diff(Y, axis=1, prepend=0)), X)


def test_a_waves_target_is_the_next_point_of_a_sine():
    X, Y = (each[..., 0] for each in sequences("wave"))
    assert np.array_equal(X[:, 3:], Y[:, 2:-1])
    for x in X:  # of a sine, the two neighbours of a point add up to a fixed multiple of it
        assert np.linalg.lstsq(x[1:-1, None], x[2:] + x[:-2])[1] < 1e-6


def test_no_held_out_sequence_is_learned():
    data = Sequences("parity")
    assert len(data.held_X) > 20
    assert not {x.tobytes() for x in data.X} & {x.tobytes() for x in data.held_X}


@pytest.mark.parametrize(("name", "epochs"), [("recall", 10), ("parity", 60), ("wave", 30)])
def test_both_default_networks_learn_each_task(name, epochs):
    small = prepare(name)
    small.net.fit(small.X, small.Y, epochs)
    assert small.data.score(small.net).skill > 0.98
    assert Model.train(name).scores[0].skill > 0.98


def test_a_saved_model_trains_on_with_its_own_length_and_split():
    whole = Model.train("wave", length=5, seed=3, epochs=4)
    half = prepare("wave", length=5, seed=3, epochs=4, small=False)
    half.model.fit(half.data, 2)
    resumed = Model(loads(dumps(half.net))).fit("wave")
    assert bits(resumed.net) == bits(whole.net)
    assert resumed.scores == whole.scores


def test_sequences_that_may_have_been_learned_do_not_count_as_held_out():
    model = Model.train("recall", epochs=1)
    assert model.score(Sequences("recall", seed=1))[0].on == "training"
    assert model.score(Sequences("recall", 9))[0].on == "held-out"
    Stepper(model, *sequences("recall")).step_epoch()
    assert model.score("recall")[0].on == "training"


def test_sequences_that_were_learned_before_others_do_not_count_as_held_out():
    model = Model.train("recall", epochs=1).fit(Sequences("recall", 9), 1)
    assert model.score(Sequences("recall", seed=1))[0].on == "training"


def test_a_table_is_one_sequence_to_predict():
    model = Model.train("parity")
    answers = model.predict({"bit": [1, 0, 1, 1, 0]})["prediction"]
    assert answers.round().tolist() == [1, 1, 0, 1, 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Model.train("xor", recurrent=True), "learns sequences, not a table"),
        (lambda: Model.train("xor", length=3), "length is for the built-in sequences"),
        (lambda: Model.train("wave", "next"), "target is for a table"),
        (lambda: Model.train("wave", length=2), "length"),
        (lambda: Model.train("wave", length=10**9), "too many"),
        (lambda: Model.train("wave", hidden=0), "needs a hidden layer"),
        (lambda: Model.train("wave", recurrent=False), "only a recurrent network"),
        (lambda: prepare("wave").model.fit("xor"), "runs only on sequences"),
        (lambda: prepare("xor").model.fit("wave"), "no delays"),
        (lambda: prepare("xor").model.score("wave"), "no delays"),
        (lambda: sweep("parity"), "parity is a set of sequences"),
    ],
)
def test_tables_and_sequences_are_not_mixed_up(call, message):
    with pytest.raises(SynnetError, match=message):
        call()


def test_images_and_sequences_need_no_pandas():
    code = """if True:
        import sys
        from synnet.data import Sequences, builtin
        from synnet.data.encoded import EncodedTable
        Sequences("wave").network()
        assert EncodedTable.of_columns("digits", builtin.columns("digits")).encoding.shape
        sys.exit("pandas" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
