"""Pictures of shared numbers, and of recurrent networks: folded and unrolled."""

import re

import numpy as np
import pytest

from synnet import Network, Stepper
from synnet.diagram.moments import each_step
from synnet.diagram.paint.graphs import to_dot, to_mermaid
from synnet.diagram.scene import Scenery, scene
from synnet.diagram.text import short
from synnet.errors import InvalidValueError
from synnet.storage import dumps
from tests.diagram.test_geometry import collisions, points_along

SEQUENCES, TARGETS = [[1, 0.5], [0, 1, 0.25, 1]], [0, 1]


def sharing():
    net = Network([3, 2, 1], seed=0)
    net.share([("i0", "h1_0"), ("i1", "h1_1")])
    net.share([("i1", "h1_0"), ("h1_1", "o0")])
    net.share(["h1_0", "h1_1"])
    return net


def elman(hidden=2, **options):
    return Network([1, hidden, 1], recurrent=True, seed=0, **options)


def jordan():
    net = Network([2, 3, 2], seed=0)
    for source in net.outputs:
        for dest in net.layers[1]:
            net.connect(source.name, dest.name, delay=1)
    return net


def by_hand():
    net = elman()
    net.connect("o0", "h1_0", delay=2)
    net.connect("i0", "o0", delay=3)
    net.connect("o0", "o0", delay=1)
    return net


def looks(drawn):
    look = drawn["look"]
    return {n["name"]: n for n in look["neurons"]} | {
        (s["source"], s["dest"]): s for s in look["synapses"]
    }


def test_equal_capitals_mark_what_is_shared_and_nothing_else():
    net = sharing()
    shown = looks(scene(net))
    marked = {key: each["value"] for key, each in shown.items() if ":" in each["value"]}
    a, b = short(net["i0", "h1_0"].weight), short(net["i1", "h1_0"].weight)
    assert marked == {
        ("i0", "h1_0"): f"A: {a}", ("i1", "h1_1"): f"A: {a}",
        ("i1", "h1_0"): f"B: {b}", ("h1_1", "o0"): f"B: {b}",
    }  # fmt: skip
    assert [shown[name]["threshold"][:4] for name in ("h1_0", "h1_1")] == ["θ C:"] * 2
    assert ":" not in shown["o0"]["threshold"]
    assert collisions(scene(net)) == []


@pytest.mark.parametrize("show", ["weights", "architecture"])
def test_a_capital_stands_alone_where_there_is_no_number(show):
    net = Network([8, 8], seed=0)
    net.share([("i0", "o0"), ("i7", "o3")])
    drawn = scene(net, show=show)
    pairs = zip(drawn["layout"]["synapses"], drawn["look"]["synapses"], strict=True)
    assert [look["value"] for place, look in pairs if look["spot"] in place["spots"]] == ["A", "A"]


def test_a_live_view_notices_a_new_share():
    net, scenery = Network([2, 1], seed=0), Scenery()
    scenery.of(net)
    net.share(net.synapses)
    assert [each["tag"] for each in scenery.of(net)["layout"]["synapses"]] == ["A", "A"]


def test_a_shared_weight_is_not_called_old_before_the_update_and_all_its_users_light_up_then():
    stepper = Stepper(sharing(), [[1, 0.5, 0]], [1])
    stepper.step_sample()
    stepper.run(lambda event: (event.neuron, event.phase) == ("h1_0", "backward"))
    assert looks(scene(stepper))["h1_0", "o0"]["value"] == short(stepper.net["h1_0", "o0"].weight)
    stepper.run(lambda event: event.phase == "update")
    lit = {key for key, each in looks(scene(stepper)).items() if each.get("spot")}
    assert lit == {("i0", "h1_0"), ("i1", "h1_0"), ("i2", "h1_0"), ("i1", "h1_1"), ("h1_1", "o0")}


@pytest.mark.parametrize("write", [to_dot, to_mermaid])
def test_graph_files_mark_shares_and_delays_even_with_no_room_for_weights(write):
    text = write(sharing()).decode().replace("#58;", ":")
    assert sorted(re.findall(r"\b([A-C]): ", text)) == [*"AABBCC"]
    big = elman(7)
    big.share([("i0", "h1_0"), ("i0", "h1_1")])
    text = write(big).decode()
    assert (text.count('"delay 1"'), text.count('"A"')) == (49, 2)


@pytest.mark.parametrize("direction", ["right", "down", "up"])
@pytest.mark.parametrize("make", [elman, jordan, by_hand])
def test_every_loop_joins_its_own_neurons_and_nothing_collides(make, direction):
    net = make()
    drawn = scene(net, direction=direction)
    layout = drawn["layout"]
    centres = {each["name"]: (each["x"], each["y"]) for each in layout["neurons"]}
    assert len(layout["synapses"]) == len(net.synapses)
    for place in layout["synapses"]:
        delay, points = net[place["source"], place["dest"]].delay, points_along(place)
        ends = points[[0, -1]] - [centres[place["source"]], centres[place["dest"]]]
        assert np.hypot(*ends.T) == pytest.approx(layout["radius"], abs=0.02)
        assert ((points > 0) & (points < [layout["width"], layout["height"]])).all()
        written = [w["text"] for w in drawn["look"]["words"] if [w["x"], w["y"]] == place["square"]]
        assert (place["tip"], written) == ((True, [str(delay)]) if delay else (False, []))
    # A delay, and a loop's number, stand on paper of their own, over any line.
    assert [
        line for line in collisions(drawn) if "overlaps" in line or "neuron" in line or "θ" in line
    ] == []


@pytest.mark.parametrize("make", [elman, jordan, by_hand])
def test_a_sequence_is_drawn_unrolled_with_the_outputs_of_each_time_step(make):
    net = make()
    x, before = np.random.default_rng(0).random((4, len(net.inputs))), dumps(net)
    drawn = scene(net, x=x)
    shown = looks(drawn)
    assert [shown[f"o0@{time}"]["value"] for time in range(4)] == [
        *map(short, net.predict([x])[0, :, 0])
    ]
    for s in net.synapses:
        assert shown[f"{s.source.name}@{3 - s.delay}", f"{s.dest.name}@3"]["value"].endswith(
            short(s.weight)
        )
    assert drawn["layout"]["origins"]["o0@2"] == "o0"
    assert [
        line
        for line in collisions(drawn)
        if "overlaps" in line or "neuron" in line or "clipped" in line
    ] == []
    assert dumps(net) == before


def test_frames_go_forward_through_time_and_then_back():
    stepper, scenery, frames = Stepper(elman(1), SEQUENCES, TARGETS, shuffle=False), Scenery(), []
    for _ in each_step(stepper, scenery, 1):
        neurons = scenery.of(stepper)["look"]["neurons"]
        fired = sum(
            bool(n["value"]) for n in neurons if n["name"][0] != "i" and "-" not in n["name"]
        )
        frames.append(
            (
                " ".join(n["name"] for n in neurons if n["acting"]),
                fired,
                sum(bool(n["error"]) for n in neurons),
            )
        )
    assert frames == [
        ("h1_0@0", 1, 0), ("o0@0", 2, 0), ("h1_0@1", 3, 0), ("o0@1", 4, 0),
        ("o0@1", 4, 1), ("h1_0@1", 4, 2), ("o0@0", 4, 3), ("h1_0@0", 4, 4),
        ("h1_0@0 h1_0@1", 4, 4), ("o0@0 o0@1", 4, 4),
    ]  # fmt: skip


def test_an_unrolled_network_has_frames_for_all_its_time_steps():
    stepper = Stepper(elman(1).unroll(7), np.ones((1, 8)), np.ones((1, 7)))
    frames = [scene(stepper)["look"]["neurons"] for _ in each_step(stepper, Scenery(), 1)]
    acting = {each["name"] for neurons in frames for each in neurons if each["acting"]}
    assert acting == {f"{name}@{time}" for name in ("h1_0", "o0") for time in range(7)}


def test_softmax_outputs_of_earlier_time_steps_are_known():
    net = Network([1, 1, 2], recurrent=True, output_gate="softmax", seed=0)
    stepper = Stepper(net, SEQUENCES, TARGETS)
    stepper.step(5)
    shown = looks(scene(stepper))
    assert [bool(shown[name]["value"]) for name in ("o0@0", "o1@0", "o0@1")] == [True, True, False]


def test_a_long_sequence_shows_the_time_steps_around_the_present():
    stepper = Stepper(elman(1), np.ones((1, 30, 1)), [1])
    stepper.step(41)
    layout = scene(stepper)["layout"]
    assert [each["text"] for each in layout["labels"]] == [f"time {t}" for t in range(18, 23)]
    assert "times 18 to 22, of 30" in layout["note"]
    assert len(scene(stepper, unroll=30)["layout"]["labels"]) == 30 + 2
    assert [n["name"] for n in scene(stepper, unroll=False)["look"]["neurons"] if n["acting"]] == [
        "h1_0"
    ]


def test_an_unrolled_network_is_drawn_as_one_until_its_time_steps_differ():
    net = elman().unroll(3)
    assert scene(net)["layout"]["neurons"] == scene(elman(), unroll=3)["layout"]["neurons"]
    net.unshare("h1_0@1")  # the row's one threshold would now be wrong
    assert scene(net)["layout"]["origins"] == {}


def test_a_folded_network_shows_no_outputs_that_are_of_no_known_time():
    net = elman()
    net.fit(SEQUENCES, TARGETS, 1)
    assert not any(each["value"] for each in scene(net)["look"]["neurons"])
    last = looks(scene(net, x=SEQUENCES[0], unroll=False))["o0"]["value"]
    assert last == short(net.predict(SEQUENCES)[0][-1, 0])


@pytest.mark.parametrize(
    ("net", "options", "words"),
    [
        (elman, {"show": "outputs"}, "only in the unrolled picture"),
        (elman, {"show": "errors", "unroll": 2}, "draw a stepper"),
        (elman, {"unroll": 2, "focus": "o0"}, "focus is for the plain picture"),
        (elman, {"unroll": 0}, "unroll"),
        (elman, {"unroll": 10**6}, "100 time steps"),
        (sharing, {"unroll": 2}, "has no delays"),
    ],
)
def test_what_a_picture_cannot_show_is_refused(net, options, words):
    with pytest.raises(InvalidValueError, match=words):
        scene(net(), **options)
