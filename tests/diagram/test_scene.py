import json
import subprocess
import sys

import pytest

from synnet import Network, Stepper, SynnetError
from synnet.diagram.scene import Scenery, scene
from tests.diagram.specimens import SPECIMENS
from tests.helpers import MAZUR_TARGET, MAZUR_X, bits, mazur, random_dag, random_data


def neurons(drawn, half="look"):
    return {neuron["name"]: neuron for neuron in drawn[half]["neurons"]}


def synapses(drawn, half="look"):
    return {(s["source"], s["dest"]): s for s in drawn[half]["synapses"]}


def texts(drawn):
    return [label["text"] for label in drawn["layout"]["labels"]]


def signed():
    net = Network([3, 1], seed=0)
    net.layers[1].set_weights([[2.0, -2.0, 0.5]])
    return net


def test_colour_tells_the_sign_and_width_the_size():
    drawn = scene(signed())
    up, down, small = synapses(drawn).values()
    for line, bluer in (up, True), (down, False), (small, True):
        red, _, blue = bytes.fromhex(line["color"][1:])
        assert (blue > red) == bluer
    assert up["width"] == down["width"] > small["width"]
    assert [line["value"] for line in (up, down, small)] == ["2.00", "−2.00", "0.50"]
    assert drawn["look"]["synapse_scale"] == {"title": "weight", "limit": 2}


def test_greyscale_tells_sign_and_frozen_apart_by_dashes():
    net = Network([4, 1])
    net.layers[1].set_weights([[1, -1, 1, -1]])
    net["i2", "o0"].frozen = net["i3", "o0"].frozen = True
    lines = scene(net, theme="greyscale")["look"]["synapses"]
    assert len({tuple(line["dash"]) for line in lines}) == 4
    assert all(len(set(bytes.fromhex(line["color"][1:]))) == 1 for line in lines)


def test_a_limit_puts_pictures_on_one_scale():
    wide, narrow = (scene(signed(), limit=limit)["look"]["synapses"] for limit in (2, 8))
    assert wide[2]["width"] == narrow[0]["width"]  # 0.5 of 2, and 2 of 8


@pytest.mark.parametrize(
    ("show", "on_neuron", "on_synapse"),
    [
        ("weights", "0.75", "0.36"),
        ("outputs", "0.75", "0.21"),  # 0.3589 × 0.5933
        ("errors", "−0.14", "0.36"),
        ("changes", "0", "−0.041"),  # the threshold is frozen; 0.3589 − 0.4
    ],
)
def test_each_view_shows_mazurs_numbers(show, on_neuron, on_synapse):
    net = mazur()
    net.train(MAZUR_X, MAZUR_TARGET)
    drawn = scene(net, show=show)
    output = neurons(drawn)["o0"]
    assert (output["value"], output["threshold"], output["frozen"]) == (on_neuron, "θ −0.60", True)
    assert synapses(drawn)["h1_0", "o0"]["value"] == on_synapse


def test_parameters_show_nothing_of_the_latest_sample():
    net = Network([2, 6, 1], dropout=0.5, rate=0, seed=0)
    unused = scene(net)
    net.train([1, 1], [1])
    assert any(neuron["dropped"] for neuron in neurons(scene(net)).values())
    assert scene(net, show="parameters") == unused


def test_a_sample_shows_its_outputs_and_changes_nothing():
    net = mazur()
    before = bits(net)
    assert neurons(scene(net))["o1"]["value"] == ""
    assert neurons(scene(net, x=MAZUR_X))["o1"]["value"] == "0.77"
    assert bits(net) == before


def test_a_dropped_neuron_is_marked_and_shows_no_change():
    net = Network([1, 2, 1], seed=0)
    net.train([1], [1])
    net["h1_0"].dropped = True
    drawn = scene(net, show="changes")
    assert [n["name"] for n in drawn["look"]["neurons"] if n["dropped"]] == ["h1_0"]
    assert synapses(drawn)["i0", "h1_0"]["value"] == "0" != synapses(drawn)["i0", "h1_1"]["value"]


def test_a_shared_gate_heads_its_layer_and_mixed_gates_label_their_neurons():
    net = Network([1, 2, 1], gate="tanh", output_gate="linear")
    assert {"tanh", "linear"} <= {*texts(scene(net))}
    net["h1_1"].gate = "relu"
    drawn = scene(net)
    assert "tanh" not in texts(drawn)
    assert "relu" in [label["text"] for label in neurons(drawn, "layout")["h1_1"]["labels"]]


def test_numbers_go_on_sparse_layers_only():
    placed = synapses(scene(Network([12, 12, 1], seed=0)), "layout")
    assert all(bool(s["spots"]) == (dest == "o0") for (_, dest), s in placed.items())


def test_big_layers_fold_and_the_picture_says_what_is_left_out():
    drawn = scene(SPECIMENS["784-128-10"]())
    assert {"784 neurons", "774 more", "118 more"} <= {*texts(drawn)}
    assert {"i0", "i783", "h1_0", "h1_127"} <= neurons(drawn).keys()
    assert drawn["layout"]["note"] == "Not drawn: 892 neurons and 101,432 synapses."


def test_a_deep_stack_folds():
    drawn = scene(Network([1] * 3000))
    assert "2,992 more layers" in texts(drawn)
    assert len(neurons(drawn)) == 8


def test_a_thicket_of_skips_keeps_the_short_ones_and_says_so():
    net = random_dag(0, hidden=22, density=1)
    drawn = scene(net)
    left = len(net.synapses) - len(synapses(drawn))
    assert left > 0
    assert drawn["layout"]["note"] == f"Not drawn: {left} synapses."
    assert ("h10", "h11") in synapses(drawn)


def test_a_neighbourhood_holds_only_that_neurons_synapses():
    drawn = scene(Network([2, 3, 3, 1]), focus="h1_1")
    assert [*neurons(drawn)] == ["i0", "i1", "h1_1", "h2_0", "h2_1", "h2_2"]
    assert len(synapses(drawn)) == 5
    assert "h1_1" in drawn["layout"]["note"]


@pytest.mark.parametrize(
    ("way", "axis", "sign"), [("right", "x", 1), ("down", "y", 1), ("up", "y", -1)]
)
def test_the_signal_runs_in_the_chosen_direction(way, axis, sign):
    places = neurons(scene(Network([1, 1]), direction=way), "layout")
    assert (places["o0"][axis] - places["i0"][axis]) * sign > 0


def test_a_half_wired_network_can_be_drawn():
    net = Network()
    net.add_neuron("alone")
    assert [*neurons(scene(net))] == ["alone"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"show": "all"}, "weights, parameters, outputs, errors, changes"),
        ({"theme": "pink"}, "light, dark, greyscale"),
        ({"direction": "in"}, "right, down, up"),
        ({"focus": "h1_9"}, "no neuron named 'h1_9'"),
        ({"max_neurons": 1}, "at least 2"),
        ({"max_neurons": 500}, "limit is 20,000"),
        ({"limit": 0}, "limit must be"),
        ({"x": [1]}, "must have length 200"),
        ({"colour": "red"}, "unknown option 'colour'"),
    ],
)
def test_a_bad_option_is_named(options, message):
    with pytest.raises(SynnetError, match=message):
        scene(Network([200, 101]), **options)


def test_a_forward_step_lights_its_inputs_and_hides_what_has_not_fired():
    stepper = Stepper(mazur(), [MAZUR_X], [MAZUR_TARGET])
    stepper.step_sample()
    stepper.step()
    drawn = scene(stepper)
    assert [name for name, n in neurons(drawn).items() if n["acting"]] == ["h1_0"]
    flows = {ends: s["flow"] for ends, s in synapses(drawn).items() if s["flow"]}
    assert flows == {("i0", "h1_0"): 1, ("i1", "h1_0"): 1}
    assert [n["value"] for n in neurons(drawn).values()] == ["0.050", "0.10", "0.59", "", "", ""]
    stepper.seek(1)
    assert scene(stepper)["look"]["caption"].splitlines()[1:] == [
        "sum = 0.15 × 0.05 + 0.2 × 0.1 = 0.0275",
        "output = sigmoid(0.378) = 0.593",
    ]


def test_a_backward_step_runs_the_other_way_and_shows_the_errors_so_far():
    stepper = Stepper(mazur(), [MAZUR_X], [MAZUR_TARGET])
    stepper.step(7)
    drawn = scene(stepper)
    flows = {ends: s["flow"] for ends, s in synapses(drawn).items() if s["flow"]}
    assert flows == {ends: -1 for ends in synapses(drawn) if "h1_1" in ends}
    errors = {name: n["error"] for name, n in neurons(drawn).items() if n["error"]}
    assert errors == {"h1_1": "δ −0.010", "o0": "δ −0.14", "o1": "δ 0.038"}


def test_the_acting_neuron_never_folds_away_and_may_be_removed():
    net = Network([2, 40, 1], seed=0)
    stepper = Stepper(net, *random_data(net))
    stepper.step(20)
    assert neurons(scene(stepper))["h1_19"]["acting"]
    net.remove_neuron("h1_19")
    assert not any(n["acting"] for n in neurons(scene(stepper)).values())


def test_scenery_lays_out_again_only_after_an_edit():
    net, scenery = mazur(), Scenery()
    first = scenery.of(net)
    net.train(MAZUR_X, MAZUR_TARGET)
    second = scenery.of(net)
    assert second["layout"] is first["layout"]
    assert second["look"] != first["look"]
    net["o0"].gate = "tanh"
    assert scenery.of(net) == scene(net) != second
    net.disconnect("i0", "h1_0")
    assert scenery.of(net) == scene(net)


def test_a_scene_is_strict_json_even_when_the_numbers_are_not_finite():
    net = random_dag(1)
    net.outputs[0].output, net.synapses[0]._weight = float("nan"), float("inf")
    drawn = scene(net)
    assert json.loads(json.dumps(drawn, allow_nan=False)) == drawn


def test_scenes_and_grids_need_no_matplotlib():
    code = (
        "import sys, synnet, synnet.diagram.grids; from synnet.diagram.scene import scene;"
        "scene(synnet.Network([2, 1])); sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
