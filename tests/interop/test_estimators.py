import numpy as np
import pandas as pd
import pytest

pytest.importorskip("sklearn")

from sklearn.datasets import load_iris
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import synnet
from synnet.data import Model, recipe
from synnet.interop import SynnetClassifier, SynnetRegressor

IRIS = load_iris(as_frame=True)
SPECIES = pd.Series(IRIS.target_names[IRIS.target], name="species")


@parametrize_with_checks([SynnetClassifier(), SynnetRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def test_the_defaults_learn_iris_in_any_units():
    assert cross_val_score(SynnetClassifier(), IRIS.data * [1e6, 1, 1e-6, 1], SPECIES).mean() > 0.94


def test_several_targets_come_back_in_their_own_units():
    X = np.random.default_rng(0).uniform(-50, 50, (300, 2))
    Y = np.column_stack([1e6 + 1000 * X.sum(axis=1), X[:, 0] / 1000])
    assert SynnetRegressor().fit(X[:200], Y[:200]).score(X[200:], Y[200:]) > 0.99


def test_it_trains_the_very_network_that_a_table_gives():
    model = Model.train(IRIS.data.assign(species=SPECIES), holdout=0, seed=3, epochs=10)
    net = SynnetClassifier(epochs=10, random_state=3).fit(IRIS.data, SPECIES).network_
    assert net.names == model.net.names
    assert [s.weight for s in net.synapses] == pytest.approx([s.weight for s in model.net.synapses])


def test_its_model_takes_the_raw_table(tmp_path):
    X = IRIS.data.mask(np.random.default_rng(0).random(IRIS.data.shape) < 0.1)
    classifier = SynnetClassifier(epochs=10).fit(X, SPECIES)
    synnet.save(classifier.model_, tmp_path / "iris.json")
    answers = synnet.load(tmp_path / "iris.json").predict(X, note=lambda text: None)
    np.testing.assert_allclose(answers.iloc[:, 1:], classifier.predict_proba(X), atol=1e-12)


def test_a_row_may_have_several_labels():
    X = np.random.default_rng(0).uniform(-50, 50, (300, 2))
    Y = np.column_stack([X[:, 0] > 0, X[:, 1] > 0, X.sum(axis=1) > 20, X[:, 0] > 99]).astype(int)
    classifier = SynnetClassifier().fit(X[:200], Y[:200])
    assert classifier.score(X[200:], Y[200:]) > 0.9
    np.testing.assert_allclose(classifier.predict_proba([[40, 40]]), [[1, 1, 1, 0]], atol=0.05)
    with pytest.raises(synnet.SynnetError, match="only 0 and 1"):
        classifier.fit(X, Y + 1)


def test_masked_values_are_refused():
    with pytest.raises(synnet.SynnetError, match="masked"):
        SynnetRegressor().fit(np.ma.masked_equal([[1], [-999]], -999), [1, 2])


def test_labels_that_differ_only_in_case_stay_apart():
    X, y = [[0.0], [1.0], [2.0]] * 10, ["a", "A", ""] * 10
    assert SynnetClassifier().fit(X, y).predict(X).tolist() == y


def test_its_model_knows_labels_that_differ_only_in_case_by_their_own_names():
    X, y = [[0.0], [1.0]] * 10, ["a", "A"] * 10
    assert SynnetClassifier().fit(X, y).model_.predict(X)["prediction"].tolist() == y


def test_a_grid_search_reaches_the_network():
    search = GridSearchCV(
        SynnetClassifier(epochs=10), {"hidden": [(5, 4)], "rate": [0, 0.05]}, cv=2
    )
    net = search.fit(IRIS.data, SPECIES).best_estimator_.network_
    assert ([len(layer) for layer in net.layers], net.rate) == ([4, 5, 4, 3], 0.05)


def test_every_setting_reaches_the_network():
    given = {"optimizer": "rmsprop", "batch_size": 8, "l1": 0.001, "loss": "squared"}
    shape = {"hidden": (3, 2), "gate": ("relu", "tanh"), "output_gate": "sigmoid", "init": 0}
    classifier = SynnetClassifier(epochs=0, schedule={5: 0.1}, **given, **shape)
    net = classifier.fit(IRIS.data, SPECIES).network_
    assert {name: getattr(net, name) for name in given} == given
    assert classifier.get_params().keys() >= {*recipe.OPTIONS}
    assert [layer[0].gate.name for layer in net.layers[1:]] == ["relu", "tanh", "sigmoid"]
    assert (net.schedule.factor(5), {s.weight for s in net.synapses}) == (0.1, {0})
    with pytest.raises(synnet.SynnetError, match="adam does not use momentum"):
        SynnetClassifier(optimizer="adam", momentum=0.9).fit(IRIS.data, SPECIES)


def test_a_bounded_output_gate_still_answers_in_the_targets_units():
    X, y = IRIS.data.iloc[:, :3], 1000 * IRIS.data.iloc[:, 3]
    assert SynnetRegressor(output_gate="sigmoid").fit(X, y).score(X, y) > 0.9
