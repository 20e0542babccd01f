"""The page's commands, without a browser."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import synnet
from synnet import Model, Network, Neuron, Stepper, SynnetError
from synnet.data import prepare, table
from synnet.storage import dumps
from synnet.viewer.session import Session, commands
from tests.helpers import XOR_X, XOR_Y, bits
from tests.viewer.commands import do, fetch, start


@pytest.mark.parametrize("name", ["iris", "sum", "moons"])
def test_the_scores_are_the_models_own(name):
    session = start(name)
    results = do(session, "step", unit="epoch")["results"]
    setup = prepare(name)
    setup.net.fit(setup.X, setup.Y, 1)
    for (_, shown, rows, baseline), training in zip(results["scores"], [True, False], strict=True):
        (score,) = setup.model.score(setup.data, training=training)
        assert (float(shown), rows) == (pytest.approx(score.value, rel=5e-3), score.rows)
        assert float(baseline) == pytest.approx(score.baseline, rel=5e-3)
    kinds = {"iris": "confusion", "sum": "scatter", "moons": "plane"}
    assert results["chart"]["kind"] == kinds[name]


def test_the_held_out_loss_is_right_and_an_edit_forgets_its_future():
    session = start("sum")
    for _ in range(3):
        timeline = do(session, "step", unit="epoch")["timeline"]
    X, Y = session.experiment.held_out()
    expected = np.mean((session.stepper.net.predict(X) - Y) ** 2) / 2
    assert (timeline["held_loss"], len(timeline["held"])) == (f"{expected:.4g}", 3)
    do(session, "back", unit="epoch")
    timeline = do(session, "set", field="rate", value="0.01")["timeline"]
    assert (len(timeline["held"]), len(timeline["training"])) == (2, 2)


def test_playing_and_looking_change_no_bit_of_the_run():
    net, twin = (Network([2, 3, 1], dropout=0.2, seed=1) for _ in range(2))
    session = start(net, XOR_X, XOR_Y)
    do(session, "select", part="h1_0")
    for unit, count in [("neuron", 1), ("sample", 1), ("epoch", 3), ("epoch", None)] * 2:
        do(session, "play", unit=unit, count=count)
        do(session, "diagnose")
    for kind in "svg", "latex", "lesson":
        assert fetch(session, kind)
    Stepper(twin, XOR_X, XOR_Y).seek(session.stepper.position)
    assert bits(net) == bits(twin)


def test_the_same_run_gives_the_same_lesson():
    first, second = (fetch(start("xor"), "lesson") for _ in range(2))
    assert first == second


def test_slow_play_stops_at_a_breakpoint_too():
    session = start(Network([2, 3, 1], seed=1), XOR_X, XOR_Y)
    do(session, "toggle_breakpoint", kind="fires", part="h1_1")
    replies = [session.answer({"do": "play", "unit": "neuron"}) for _ in range(2)]
    assert [reply.get("notice") for reply in replies] == [None, "Breakpoint: h1_1 fires"]


def test_a_breakpoint_goes_with_the_neuron_that_an_undo_takes_away():
    session = start(Network([2, 1], seed=1), XOR_X, XOR_Y)
    do(session, "add_neuron")
    do(session, "toggle_breakpoint", kind="fires", part="h1_0")
    assert do(session, "undo")["breakpoints"] == []
    assert do(session, "play", unit="epoch", count=2)["epoch"] >= 1


def test_a_new_start_keeps_the_chosen_settings_and_can_be_undone():
    session = start(None)
    do(session, "set", field="rate", value="0.1")
    do(session, "step", unit="epoch")
    before = bits(session.stepper.net)
    setup = do(session, "restart", data="moons", hidden="3, 2", seed="7")["setup"]["values"]
    assert (setup["hidden"], setup["rate"]) == ("3,2", "0.1")
    assert bits(session.stepper.net) == bits(prepare("moons", hidden=[3, 2], seed=7, rate=0.1).net)
    assert do(session, "undo")["epoch"] == 1
    assert bits(session.stepper.net) == before


def test_the_code_rebuilds_every_kind_of_edit():
    session = start("xor", dropout=0.1)
    do(session, "restart", data="and")
    for name, arguments in [
        ("set", {"field": "gate", "value": "relu"}),
        ("add_neuron", {"near": ["a", "h1_0"]}),
        ("set", {"field": "optimizer", "value": "adam"}),
        ("set", {"field": "batch_size", "value": "2"}),
        ("set", {"field": "schedule", "value": "cosine:9"}),
        ("set", {"field": "output_gate", "value": "linear"}),
        ("set", {"part": ["a", "h1_1"], "field": "frozen", "value": True}),
        ("connect", {"source": "b", "dest": "and"}),
        ("remove", {"part": "h1_2"}),
        ("remove", {"part": ["a", "h1_0"]}),
        ("add_neuron", {}),
    ]:
        do(session, name, **arguments)
        do(session, "step", unit="layer")
    scope = {}
    exec(fetch(session, "code"), scope)
    assert bits(scope["net"]) == bits(session.stepper.net)


def test_an_opened_model_learns_on_from_the_open_table():
    content = table("moons").to_csv(index=False).encode()
    model = Model.train(table("moons"), hidden=2, epochs=1)
    session = start("xor")
    do(session, "open", content, name="mine.csv")
    assert do(session, "restart", target="x")["results"]["metric"] == "RMSE"
    frame = do(session, "open", dumps(model).encode(), name="model.json")
    assert bits(session.stepper.net) == bits(model.net)
    assert frame["results"]["scores"][1][1] == f"{model.scores[0].value:.3f}"


def test_a_request_cannot_name_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "secret.csv", "iris":
        (tmp_path / name).write_text("hidden,b\n1,2\n3,4\n5,7\n")
    session = start("xor")
    reply = session.answer({"do": "restart", "data": "secret.csv"})
    assert "unknown built-in table" in reply["error"]
    assert "error" in session.answer({"do": "open", "name": "secret.csv"})
    assert do(session, "restart", data="iris")["setup"]["values"]["target"] == "species"


def test_a_diverged_run_is_still_shown_and_can_go_back():
    net = Network([2, 3, 1], gate="linear", rate=50, seed=0)
    session = start(net, XOR_X, XOR_Y)
    do(session, "select", part="o0")
    for _ in range(1000):
        if "error" in (reply := session.answer({"do": "play", "unit": "epoch"})):
            break
    assert "diverged" in reply["error"]
    assert "stepper" not in reply["error"]
    json.dumps([reply["frame"], do(session, "diagnose")], allow_nan=False)
    assert do(session, "seek", epoch=0)["position"] == 0


def test_a_fault_in_a_users_rule_is_a_message():
    class Broken(Neuron):
        def hidden_train(self, settings):
            raise RuntimeError("not written yet")

    session = start(Network([2, 2, 1], neuron_type=Broken), XOR_X, XOR_Y)
    reply = session.answer({"do": "step", "unit": "sample"})
    assert (reply["error"], reply["frame"]["position"]) == ("RuntimeError: not written yet", 4)


def test_a_watch_set_in_python_outlasts_the_inspector():
    stepper = Stepper(Network([2, 2, 1], seed=0), XOR_X, XOR_Y)
    stepper.watch(("i0", "h1_0"))
    session = start(stepper)
    for part in ["i0", "h1_0"], "o0", None:
        do(session, "select", part=part)
    assert [*stepper.watched] == ["i0 → h1_0 weight"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Network([2, 1]),), "rows too"),
        ((Network([2, 1]), [[1]], [1]), "2"),
        ((3, 4, 5), "Network"),
    ],
)
def test_view_names_what_is_wrong_with_its_arguments(arguments, words):
    with pytest.raises(SynnetError, match=words):
        synnet.view(*arguments)


WORDS = "neuron epoch a xor h1_0 weight gate rate threshold dropout frozen relu fires 2 0.5 1e999"
VALUES = st.sampled_from([*WORDS.split(), ["a", "h1_0"], ["h1_0", "a"], [], {}, None, -1, 1, 0.5])
SHAPES = {
    "step": "unit", "back": "unit", "seek": "epoch", "play": "unit count", "select": "part field",
    "toggle_breakpoint": "kind part", "break_on_loss": "value", "clear_breakpoint": "index",
    "set": "field value part", "connect": "source dest", "remove": "part", "download": "kind",
    "restart": "data table target hidden seed noise holdout inputs points init sheet",
    "add_neuron": "near", "shrink": "layer", "remedy": "index", "lesson": "name attempt",
    "show": "what", "open": "name",
}  # fmt: skip


def messages_of(name):
    options = dict.fromkeys(SHAPES.get(name, "").split(), VALUES)
    return st.fixed_dictionaries({"do": st.just(name)}, optional=options)


@settings(max_examples=25)
@given(
    st.lists(
        st.sampled_from([*filter("diagnose".__ne__, commands(Session))]).flatmap(messages_of),
        min_size=15,
        max_size=25,
    )
)
def test_any_command_gives_a_frame_and_a_refused_one_changes_nothing(caplog, messages):
    session = start("xor", hidden=2)
    for message in messages:
        before = bits(session.stepper.net)
        reply = session.answer(message)
        json.dumps(reply["frame"], allow_nan=False)
        assert "error" not in reply or bits(session.stepper.net) == before
    assert caplog.text == ""  # no error was unforeseen


def test_a_setting_that_was_undone_does_not_come_back_with_a_new_start():
    session = start("xor")
    do(session, "set", field="momentum", value="0,25")
    do(session, "set", field="rate", value="9")
    do(session, "undo")
    bar = do(session, "restart")["setup"]["values"]
    assert (bar["momentum"], bar["rate"]) == ("0.25", "0.2")


def test_a_model_starts_over_from_where_it_stood_and_stays_the_users_own():
    model = Model.train("xor", epochs=1)
    before, session = bits(model.net), start(model, "xor")
    assert session.stepper.net is model.net
    for _ in range(2):
        do(session, "step", unit="epoch")
        do(session, "restart")
        assert bits(session.stepper.net) == before
        assert session.stepper.net is model.net
    assert "Yours stays as it is" in session.answer({"do": "restart", "data": "or"})["notice"]
    do(session, "undo")
    assert session.stepper.net is model.net


def test_an_opened_model_reads_the_open_table_as_before():
    content = "d,y\n" + "".join(f"0{i + 1}/0{9 - i}/2024,{i * 1.5}\n" for i in range(8))
    session = start(content.encode(), dates="dmy")
    X = session.stepper.X
    do(session, "open", dumps(session.stepper.net).encode(), name="model.json")
    assert (session.stepper.X == X).all()


def test_the_opening_network_can_have_no_hidden_layer():
    assert len(start(None, hidden=0).stepper.net.layers) == 2


def test_a_click_on_the_curve_goes_no_further_than_the_run_has_been():
    session = start("xor")
    end = do(session, "step", unit="sample")["position"]
    assert do(session, "seek", epoch=0.9)["position"] == end


def test_a_new_start_has_the_layers_that_the_bar_shows():
    session = start("xor", hidden=2)
    assert do(session, "add_neuron")["setup"]["values"]["hidden"] == "3"
    assert do(session, "restart")["setup"]["values"]["hidden"] == "3"


def test_starting_over_twice_keeps_the_trained_run_and_the_own_table():
    session = start("xor")
    do(session, "open", table("moons").to_csv(index=False).encode(), name="mine.csv")
    position = do(session, "step", unit="epoch")["position"]
    do(session, "restart")
    do(session, "restart")
    assert do(session, "restart", data="iris")["setup"]["data"]["own"] == "mine.csv"
    assert do(session, "restart", table="mine.csv")["setup"]["values"]["target"] == "moon"
    assert [do(session, "undo")["position"] for _ in range(3)] == [0, 0, position]


def test_the_row_has_its_number_in_the_file_and_says_how_its_inputs_were_scaled():
    session = start(b"cm,tall\n150,no\n170,yes\n", shuffle=False)
    lines = do(session, "step", unit="neuron")["row"]["lines"]
    assert lines == ["row 2, where tall is no", "scaled: cm 150 → −1.00"]


def test_dragging_away_and_back_lands_on_the_very_step():
    session = start("xor")
    session.stepper.seek_epoch(30)
    session.stepper.step(13)
    paused = do(session, "back", unit="neuron")
    now = paused["timeline"]["now"]
    assert do(session, "seek", epoch=11.2, reach=0.3)["epoch"] == 11
    assert do(session, "seek", epoch=now + 0.2, reach=0.3)["position"] == paused["position"]


def test_batches_are_stepped_and_played_with_their_update():
    session = start(Network([2, 2, 1], batch_size=3, optimizer="adam", seed=0), XOR_X, XOR_Y)
    ends = [do(session, move, unit="batch") for move in ("step", "step", "step", "back", "back")]
    assert [frame["position"] for frame in ends] == [21, 30, 51, 30, 21]
    assert {frame["working"]["phase"] for frame in ends} == {"update"}
    frame = do(session, "play", unit="sample")
    assert (frame["position"], frame["working"]["when"][-19:]) == (30, "1 of 1 in its batch")
    numbers = do(session, "select", part=["i0", "h1_0"])["inspector"]["numbers"]
    synapse = session.stepper.net["i0", "h1_0"]
    assert numbers["memory.mean"] == f"{synapse.memory.mean:.6g}"
    assert numbers["gradient"] == f"{synapse.gradient + 0.0:.6g}"


def test_a_diagnosis_belongs_to_its_moment():
    session = start("xor")
    do(session, "set", field="rate", value="0")
    first = do(session, "diagnose")["health"]["diagnosis"]
    assert "rate is 0" in first["findings"][0]
    assert do(session, "set", field="rate", value="0.1")["health"]["diagnosis"] is None
    assert "Diagnose again" in session.answer({"do": "remedy", "index": 0})["error"]
    do(session, "undo")
    assert do(session, "diagnose")["health"]["diagnosis"] == first


@pytest.mark.parametrize("way_out", ["undo", "remedy"])
def test_a_divergence_after_an_edit_has_two_ways_out(way_out):
    session = start("slope", hidden=2)
    do(session, "step", unit="epoch")
    do(session, "set", field="rate", value="900")
    health = session.answer({"do": "step", "unit": "epoch"})["frame"]["health"]
    assert (health["state"], health["blames"]) == ("diverged", "rate from 0.03 to 900")
    if way_out == "remedy":
        do(session, "diagnose")
    do(session, way_out, **({"index": 0} if way_out == "remedy" else {}))
    for _ in range(15):
        _, error, _, baseline = do(session, "step", unit="epoch")["results"]["scores"][0]
    assert float(error) < float(baseline) / 3


def test_both_ends_of_a_folded_layer_have_their_maps():
    frame = do(start("xor", hidden=120), "look")
    drawn = {name for name, *_ in frame["scene"]["layout"]["neurons"]}
    assert {"h1_0", "h1_119"} <= drawn <= {*dict(frame["results"]["chart"]["tiles"]["cells"])}
