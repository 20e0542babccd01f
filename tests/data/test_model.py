import copy
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synnet import Network, SynnetError
from synnet.data import Dataset, Model, prepare, table
from tests.helpers import bits


def shop(rows=120):
    rng = np.random.default_rng(0)
    weight, colour = rng.uniform(1, 9, rows), rng.choice(["red", "blue", "green"], rows)
    return pd.DataFrame(
        {
            "day": pd.date_range("2020-01-01", periods=rows, freq="9D"),
            "weight": weight,
            "colour": colour,
            "price": 1000 + 100 * weight + 300 * (colour == "red"),
            "heavy": weight > 5,
        }
    )


@pytest.fixture(scope="module")
def both():
    return Model.train(shop(), ["price", "heavy"], epochs=60)


@pytest.fixture(scope="module")
def iris():
    return Model.train("iris", epochs=30)


def test_several_targets_come_back_in_their_own_units(both):
    rows = shop()
    answers = both.predict(rows)
    odds = ["probability_heavy_False", "probability_heavy_True"]
    assert list(answers) == ["prediction_price", "prediction_heavy", *odds]
    assert (answers["prediction_price"] - rows["price"]).abs().mean() < 30
    assert (answers["prediction_heavy"] == rows["heavy"]).mean() > 0.9
    assert answers[odds].sum(axis=1).to_numpy() == pytest.approx(1)


def test_scores_are_what_the_predictions_earn(both):
    rows = shop().iloc[:50]
    answers, (price, heavy) = both.predict(rows), both.score(rows)
    assert price.value == pytest.approx(((answers.iloc[:, 0] - rows["price"]) ** 2).mean() ** 0.5)
    assert price.baseline == pytest.approx(
        ((float(price.guess) - rows["price"]) ** 2).mean() ** 0.5, 1e-4
    )
    assert heavy.value == (answers.iloc[:, 1] == rows["heavy"]).mean()
    assert heavy.baseline == (rows["heavy"].astype(str) == heavy.guess).mean()
    assert [(score.on, score.rows) for score in both.scores] == [("held-out", 24)] * 2


def test_columns_match_by_name_and_rows_keep_their_order_and_index(iris):
    rows = table("iris").sample(20, random_state=0)
    turned = rows.iloc[:, ::-1].rename(columns=str.upper).assign(extra="x")
    pd.testing.assert_frame_equal(iris.predict(turned), iris.predict("iris").loc[rows.index])


def test_bare_rows_and_a_single_row_can_be_predicted(iris):
    row = table("iris").iloc[0]
    flat = [5.1, 3.5, 1.4, 0.2]
    for rows in [flat], flat, np.array(flat), row, row.to_dict():
        assert iris.predict(rows)["prediction"].tolist() == ["setosa"]
    with pytest.raises(SynnetError, match="has 3 columns, and no header"):
        iris.predict([[5.1, 3.5, 1.4]])


def test_rows_unlike_the_training_rows_are_pointed_out(both):
    rows, notes = shop().iloc[:4].copy(), []
    rows["weight"], rows["colour"] = [5, 50, None, 5], ["RED", "red", "red", "mauve"]
    both.predict(rows, notes.append)
    assert notes[0].startswith("values lie outside the range that was learned in row 1: weight (")
    assert notes[1:] == [
        "gaps were filled in row 2: weight",
        "new categories count as gaps in row 3: colour ('mauve')",
    ]
    with pytest.warns(UserWarning, match="mauve"):
        both.predict(rows.iloc[3:])


def test_gaps_in_many_columns_make_one_warning_with_its_rows_sorted(iris):
    rows = table("iris").iloc[[9, 2, 7, 5]].copy()
    rows.loc[[9, 5], "sepal_width"] = rows.loc[[2, 5], "petal_width"] = None
    with pytest.warns(UserWarning, match="gaps") as caught:
        iris.predict(rows)
    assert [str(warning.message) for warning in caught] == [
        "gaps were filled in 3 rows (2, 5, 9): sepal_width, petal_width"
    ]


def test_a_flat_list_is_a_column_for_a_model_with_one_input():
    assert len(Model.train({"x": [1, 2], "y": [3, 5]}, epochs=1).predict([1, 2, 1])) == 3


def test_a_missing_column_a_new_class_or_another_unit_is_refused(iris):
    with pytest.raises(SynnetError, match="no column 'petal_width'"):
        iris.predict(table("iris").drop(columns="petal_width"))
    with pytest.raises(SynnetError, match="no class 'rose'"):
        iris.score(table("iris").assign(species="rose"))
    with pytest.raises(SynnetError, match="'3 lb' is not in kg"):
        Model.train(b"w,y\n1 kg,a\n5 kg,b\n", epochs=1).predict({"w": "3 lb"})
    with pytest.raises(SynnetError, match="another model"):
        iris.score(Dataset("iris", seed=5))


def test_python_takes_the_reading_options_of_the_terminal():
    unclear = b"x;y\n1,250;a\n2,500;b\n"
    model = Model.train(unclear, decimal=",", epochs=100)
    assert (model.encoding.inputs[0].low, model.encoding.inputs[0].high) == (1.25, 2.5)
    assert model.predict(unclear, decimal=",")["prediction"].tolist() == ["a", "b"]
    assert model.fit(unclear, 1, decimal=",").score(unclear, decimal=",")[0].value == 1


def test_too_many_rows_to_predict_are_refused(iris, monkeypatch):
    monkeypatch.setattr("synnet.data.encoding.MAX_NUMBERS", 1000)
    with pytest.raises(SynnetError, match="150 rows of 7"):
        iris.predict("iris")


def test_looking_changes_nothing(both):
    before = bits(both.net), copy.deepcopy(both.net.metadata)
    both.predict(shop()), both.score(shop()), both.encode(shop())
    assert (bits(both.net), both.net.metadata) == before


def test_a_saved_model_answers_and_trains_on_as_the_original_does(tmp_path):
    model = Model.train(shop(), "price", epochs=2)
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    pd.testing.assert_frame_equal(loaded.predict(shop()), model.predict(shop()), check_exact=True)
    assert bits(loaded.fit(shop(), 2).net) == bits(model.fit(shop(), 2).net)
    assert loaded.scores[0].rows == 24


def test_a_ready_dataset_gives_the_same_model_as_its_table():
    data = Dataset("iris")
    first, second = (Model.train(source, epochs=2, hidden=[3, 2]) for source in (data, "iris"))
    assert bits(first.net) == bits(second.net)
    assert bits(Model.train(data, epochs=2, hidden=[3, 2], seed=1).net) != bits(first.net)


@pytest.mark.parametrize("options", [{"output_gate": "sigmoid"}, {"loss": "cross_entropy"}])
def test_a_bounded_output_gate_still_reaches_the_targets(options):
    model = Model.train(shop(), "price", epochs=60, **options)
    assert model.scores[0].skill > 0.9


def test_a_network_with_no_encoding_passes_its_numbers_through():
    net = Network([2, 3, 1], seed=0)
    answers = Model(net).predict({"i1": [20], "i0": [-3]})
    assert answers["prediction"].tolist() == net.predict([[-3, 20]])[0].tolist()
    with pytest.raises(SynnetError, match=r"column 'i1'.* is a gap"):
        Model(net).predict({"i1": [None], "i0": [-3]})


def test_a_network_whose_inputs_were_edited_is_refused(iris):
    model = Model(iris.net.copy())
    model.net.remove_neuron("sepal_length")
    model.net.add_neuron("sepal_length", "input")
    with pytest.raises(SynnetError, match="no longer match"):
        model.predict("iris")


def test_the_first_version_of_the_encoding_keeps_its_meaning():
    scaled = {"centre": 10, "scale": 2, "fill": 12, "low": 0, "high": 20, "unit": ""}
    labelled = {"labels": ["a", "b", "c"], "shares": [0.5, 0.25, 0.25]}
    stored = {
        "version": 1,
        "inputs": [
            {"kind": "number", "name": "n", **scaled, "marks_gaps": True},
            {"kind": "date", "name": "d", **scaled, "marks_gaps": False, "cycles": ["day"]},
            {"kind": "category", "name": "c", **labelled, "marks_gaps": False},
        ],
        "targets": [{"kind": "category", "name": "y", **labelled, "marks_gaps": False}],
        "header": ["n", "d", "c", "y"],
        "built_in": "",
        "holdout": 0.2,
        "seed": 0,
    }
    inputs = ["n", "n missing", "d", "d day sin", "d day cos", "c=a", "c=b", "c=c"]
    net = Network([8, 3], inputs=inputs, outputs=["a", "b", "c"])
    net.metadata["table"] = stored
    X, Y = Model(net).encode(b"n,d,c,y\n14,1970-01-03 06:00,b,c\n,,,a\n")
    expected = [[2, 0, -3.875, 1, 0, 0, 1, 0], [1, 1, 1, 0, 0, 0.5, 0.25, 0.25]]
    np.testing.assert_allclose(X, expected, atol=1e-12)
    assert Y.tolist() == [[0, 0, 1], [1, 0, 0]]
    assert Model(net).encoding.to_json() == stored | {"identifiers": [], "gaps": [], "held_out": ""}
    stored["version"] = 2
    with pytest.raises(SynnetError, match="newer synnet"):
        Model(net)


def places(value):
    """Every (container, key) within a JSON value."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    return [place for key in keys for place in [(value, key), *places(value[key])]]


JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=3)
    | st.sampled_from(["date", "number", "category", "week", "red", 0, 10**400, 1e-99, 1e100]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.data())
@pytest.mark.filterwarnings("error")
def test_a_damaged_encoding_gives_answers_or_a_synnet_error(both, data):
    net = both.net.copy()
    net.metadata = json.loads(json.dumps(net.metadata))
    container, key = data.draw(
        st.sampled_from(range(len(spots := places(net.metadata)))).map(spots.__getitem__)
    )
    if data.draw(st.integers(0, 4)):
        container[key] = data.draw(JUNK)
    else:
        del container[key]
    try:
        model = Model(net)
        answers = model.predict(shop(6), note=len)
        model.score(prepare(model, shop(6)).data)
    except SynnetError:
        return
    assert len(answers) == 6
    assert np.isfinite(answers.select_dtypes("number").to_numpy()).all()


def test_a_misspelt_option_is_refused_with_the_choices():
    with pytest.raises(SynnetError, match=r"unknown option 'rte'.*rate"):
        Model.train("xor", rte=1)


@pytest.mark.parametrize("option", [{"target": "sepal_width"}, {"ignore": "1"}, {"seed": 3}])
def test_a_trained_model_refuses_an_option_that_it_cannot_follow(iris, option):
    for call in iris.fit, iris.score:
        with pytest.raises(SynnetError, match=f"unknown option '{min(option)}'"):
            call("iris", **option)
    with pytest.raises(SynnetError, match="leave out holdout"):
        iris.fit(Dataset("iris"), holdout=0)


def test_labels_that_differ_in_letter_case_are_joined_with_a_note_or_kept_apart(tmp_path):
    rows = pd.DataFrame({"genotype": ["AA", "AA", "Aa", "aa"] * 10, "x": [0, 1, 0, 1, 2] * 8})
    rows["child"] = rows.genotype.map({"AA": "Bb", "Aa": "bb", "aa": "c"})
    notes = [*map(str, Dataset(rows.replace({"aa": "z"}), "child").notes)]
    assert any("took Aa for AA in genotype" in note for note in notes)
    assert any("took bb for Bb in child" in note and "categories=" in note for note in notes)
    Model.train(rows, "child", categories=["genotype", "child"]).save(tmp_path / "m.json")
    assert [*Model.load(tmp_path / "m.json").predict(rows).prediction] == [*rows.child]
