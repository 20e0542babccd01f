import json
import math
import re
import subprocess
import sys

import pytest
from matplotlib.font_manager import findfont
from PIL import ImageFont

from synnet import Network, Stepper, SynnetError
from synnet.diagram.paint.footer import picture
from synnet.diagram.scene import Scenery, scene
from synnet.diagram.text import FONT, text_width
from synnet.exporting import render
from tests.diagram.specimens import AWKWARD, SPECIMENS
from tests.helpers import MAZUR_TARGET, MAZUR_X, XOR_X, XOR_Y, bits, mazur, random_dag, random_data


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
        ({"digits": 0}, "at least 1"),
        ({"digits": 9}, "8 digits at most"),
        ({"width": 7, "direction": "down"}, r"needs a width of [\d.]+ cm"),
        ({"every_weight": True, "max_neurons": 20}, "no room for a number on every synapse"),
        ({"show": "gradients", "x": [0] * 200}, "need a target"),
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
        "activation = sum − threshold = 0.0275 − (−0.35) = 0.378",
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


def test_svg_tikz_and_grids_need_only_numpy():
    code = """if True:
        import sys
        sys.modules.update(dict.fromkeys(["matplotlib", "pandas", "PIL", "networkx"]))
        import synnet
        from synnet.diagram import grids, moments, task
        rows = [[0, 1], [1, 0]], [0, 1]
        stepper = synnet.Stepper(synnet.Network([2, 1]), *rows)
        stepper.step()
        synnet.exporting.render(stepper, ".svg")
        synnet.exporting.render(stepper, ".tex")
        grids.confusion(task.task_of(stepper, *rows))
    """
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_table_of_widths_agrees_with_the_font():
    font = ImageFont.truetype(findfont(FONT), 1000, layout_engine=ImageFont.Layout.BASIC)
    for text in [*AWKWARD, "−0.088", "Größe x₁² αβ", "WWW", "iii"]:
        measured = sum(map(font.getlength, text))
        assert 0.99 * measured <= text_width(text, 1000) <= 1.08 * measured


def test_bias_notation_turns_the_sign_of_a_threshold_its_change_and_its_gradient():
    net = Network([1, 1], gate="linear", rate=0.5, notation="bias")
    net["i0", "o0"].weight, net["o0"].bias = 0.5, 0.25
    assert neurons(scene(net))["o0"]["threshold"] == "b 0.25"
    net.train([3], [1])  # the output is 1.75, so ∂loss/∂bias is 0.75
    for notation, change, gradient in ("bias", "−0.375", "0.75"), ("threshold", "0.375", "−0.75"):
        net.notation = notation
        assert neurons(scene(net, show="changes", digits=3))["o0"]["value"] == change
        drawn = scene(net, show="gradients", digits=3)
        assert [n["value"] for n in neurons(drawn).values()] == ["0.375", gradient]
        assert synapses(drawn)["i0", "o0"]["value"] == "2.25"


@pytest.mark.parametrize("suffix", [".svg", ".tex", ".dot", ".mmd"])
def test_every_format_follows_the_notation_and_the_digits(suffix):
    net = Network([1, 1], notation="bias")
    net["o0"].bias, net["i0", "o0"].weight = 0.375, 0.125
    text = render(net, suffix, digits=3).decode()
    assert "b 0.375" in text
    assert re.search(r'[>{"]0.125[<}"][^,]|label="0.125', text)
    assert not re.search("θ|theta|threshold", text)


def test_softmax_shows_no_output_until_the_last_has_fired():
    net = Network([1, 2], output_gate="softmax")
    net.layers[1].set_weights([[0], [math.log(3)]])
    net.layers[1].set_biases([0, 0])
    stepper = Stepper(net, [[1]], [[0, 1]])
    for expected in ["", ""], ["0.25", "0.75"]:
        stepper.step()
        assert [n["value"] for n in neurons(scene(stepper)).values()][1:] == expected


def test_an_update_lights_the_synapses_that_move_and_nothing_flows():
    stepper = Stepper(Network([2, 2, 1], batch_size=2, seed=0), XOR_X, XOR_Y)
    stepper.run(lambda event: event.phase == "update")
    drawn = scene(stepper, show="changes")
    assert {ends[1] for ends, s in synapses(drawn).items() if s["spot"]} == {"h1_0"}
    assert not any(s["flow"] for s in synapses(drawn).values())
    assert [name for name, n in neurons(drawn).items() if n["value"]] == ["h1_0"]


def test_a_backward_step_labels_the_weights_that_carried_the_blame():
    stepper = Stepper(mazur(), [MAZUR_X], [MAZUR_TARGET])
    stepper.step(7)
    drawn = scene(stepper)
    for dest, text in ("o0", "old 0.45"), ("o1", "old 0.55"):
        look = synapses(drawn)["h1_1", dest]
        assert look["value"] == text
        assert look["spot"] in synapses(drawn, "layout")["h1_1", dest]["spots"]


def test_scenery_follows_a_new_name():
    net, scenery = mazur(), Scenery()
    scenery.of(net)
    net.rename({"h1_0": "h₁"})
    assert "h₁" in neurons(scenery.of(net))


def test_greyscale_fills_get_darker_from_minus_one_to_one():
    drawn = scene(Network([3, 1]), x=[-1, 0, 1], theme="greyscale")
    low, zero, high = (int(n["fill"][1:3], 16) for n in drawn["look"]["neurons"][:3])
    assert low - 40 > zero > high + 40


@pytest.mark.parametrize("direction", ["right", "down"])
@pytest.mark.parametrize("name", ["iris", "25 neurons with skips"])
def test_every_weight_gets_a_number_on_demand(name, direction):
    drawn = scene(SPECIMENS[name](), every_weight=True, direction=direction)
    assert all("all" in place["spots"] for place in drawn["layout"]["synapses"])


def test_the_bare_architecture_has_only_names():
    net = mazur()
    net.train(MAZUR_X, MAZUR_TARGET)
    marks = picture(scene(net, show="architecture"))
    headings = {"Input", "Hidden", "Output", "2 neurons", "sigmoid"}
    assert {words["text"] for words in marks.words} == {*net.names, *headings}
    assert "weight" not in [words["text"] for words in picture(scene(net, legend=False)).words]


@pytest.mark.parametrize("width", [6.5, 8.5, 14, 30])
def test_at_a_given_width_no_text_is_under_six_points(width):
    marks = picture(scene(SPECIMENS["iris"](), width=width))
    assert marks.inches[0] * 2.54 == pytest.approx(width)
    assert min(words["size"] for words in marks.words) * marks.zoom > 5.99
