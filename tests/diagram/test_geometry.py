"""Nothing collides. Text is measured by matplotlib as drawn, not by the layout's own estimate."""

import itertools
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.bezier import BezierSegment
from matplotlib.figure import Figure
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from synnet import Network, Stepper
from synnet.diagram import draw
from synnet.diagram.paint.canvas import own_style, painted
from synnet.diagram.paint.footer import picture
from synnet.diagram.scene import scene
from tests.diagram.specimens import SPECIMENS, awkward, skipping
from tests.helpers import dags, random_data


@cache
def fired(name):
    net = {**SPECIMENS, "awkward": awkward}[name]()
    net.feed_forward(np.linspace(-1, 1, len(net.inputs)))
    return net


def text_boxes(figure):
    """Return each text with the four corners of its turned box, in the scene's units."""
    renderer, (ax,) = FigureCanvasAgg(figure).get_renderer(), figure.axes
    boxes = []
    for text in ax.texts:
        angle, anchor = text.get_rotation(), ax.transData.transform(text.get_position())
        text.set_rotation(0)
        corners = text.get_window_extent(renderer).corners()[[0, 1, 3, 2, 0]]
        back = Affine2D().rotate_deg_around(*anchor, angle) + ax.transData.inverted()
        boxes.append((text.get_text(), Path(back.transform(corners), closed=True)))
    return boxes


def points_along(synapse):
    path, t = np.array(synapse["path"]), np.linspace(0, 1, 80)
    return np.concatenate([BezierSegment(path[i : i + 4])(t) for i in range(0, len(path) - 1, 3)])


def collisions(drawn):
    layout, marks = drawn["layout"], picture(drawn)
    with own_style():
        boxes = text_boxes(painted(marks))
    ends = np.array([[box.vertices.min(axis=0), box.vertices.max(axis=0)] for _, box in boxes])
    near = (ends[:, None, 0] < ends[None, :, 1]).all(axis=2)
    found = [
        f"{boxes[i][0]} overlaps {boxes[j][0]}"
        for i, j in np.argwhere(np.triu(near & near.T, 1))
        if boxes[i][1].intersects_path(boxes[j][1])
    ]
    corner = [marks.origin.real, 0]
    for (text, _), (low, high) in zip(boxes, ends, strict=True):
        if (low < corner).any() or (high - corner > [marks.width, marks.height]).any():
            found.append(f"{text} is clipped")

    centres = {n["name"]: np.array([n["x"], n["y"]]) for n in layout["neurons"]}
    for (a, p), (b, q) in itertools.combinations(centres.items(), 2):
        if np.hypot(*(p - q)) < 2 * layout["radius"]:
            found.append(f"{a} overlaps {b}")
    for synapse, look in zip(layout["synapses"], drawn["look"]["synapses"], strict=True):
        points, own = points_along(synapse), (synapse["source"], synapse["dest"])
        others = np.array([centre for name, centre in centres.items() if name not in own])
        if len(others) and np.hypot(*(points[:, None] - others).T).min() < layout["radius"] + 1:
            found.append(f"{own} runs through a neuron")
        if not (look["spot"] or look["flow"]):
            continue  # a faded line may pass under a number
        inside = ((points[:, None] > ends[:, 0]) & (points[:, None] < ends[:, 1])).all(axis=2)
        for i in np.flatnonzero(inside.any(axis=0)):
            if boxes[i][0] != look["value"] and boxes[i][1].contains_points(points).any():
                found.append(f"{own} runs through {boxes[i][0]}")
    return found


@pytest.mark.parametrize("direction", ["right", "down"])
@pytest.mark.parametrize("name", [*SPECIMENS, "awkward"])
def test_nothing_collides_or_is_clipped(name, direction):
    assert collisions(scene(fired(name), direction=direction)) == []


@settings(max_examples=12)
@given(dags(), st.sampled_from(["right", "down", "up"]), st.integers(0, 20))
def test_nothing_collides_on_any_step_of_any_graph(net, direction, steps):
    stepper = Stepper(net, *random_data(net))
    stepper.step(steps)
    assert collisions(scene(stepper, direction=direction)) == []


def test_the_check_finds_a_neuron_in_the_way_and_a_label_out_of_place():
    drawn = scene(Network([1, 1, 1], seed=0))
    first, middle, last = drawn["layout"]["neurons"]
    drawn["layout"]["synapses"][1]["path"][0] = [first["x"] - 30, first["y"]]
    last["labels"][-1].update(x=middle["labels"][-1]["x"])
    found = collisions(drawn)
    assert "('h1_0', 'o0') runs through a neuron" in found
    assert any("θ" in line and "overlaps" in line for line in found)


def test_each_synapse_joins_the_rims_of_its_own_neurons():
    layout = scene(skipping())["layout"]
    centres = {n["name"]: (n["x"], n["y"]) for n in layout["neurons"]}
    for synapse in layout["synapses"]:
        for point, end in (synapse["path"][0], "source"), (synapse["path"][-1], "dest"):
            reach = np.hypot(*np.subtract(point, centres[synapse[end]]))
            assert reach == pytest.approx(layout["radius"], abs=0.02)


def test_a_tangle_that_can_be_undone_is_drawn_without_crossings():
    net = Network(seed=0)
    for i in range(5):
        net.add_neuron(f"x{i}", "input")
        net.add_neuron(f"y{i}", "output")
        net.add_neuron(f"h{i}")
    for i, hidden in enumerate([3, 0, 4, 1, 2]):
        net.connect(f"x{i}", f"h{hidden}")
        net.connect(f"h{hidden}", f"y{i}")
    net.connect("x2", "y2")
    paths = [Path(points_along(s)[3:-3]) for s in scene(net)["layout"]["synapses"]]
    assert not any(a.intersects_path(b, filled=False) for a, b in itertools.combinations(paths, 2))


def test_text_shrinks_with_small_axes():
    sizes = []
    for inches in 3, 6:
        figure = Figure((9, 9))
        ax = draw(fired("2-2-1"), figure.add_axes((0, 0, 1, 1)))
        figure.set_size_inches(inches, inches)
        FigureCanvasAgg(figure).draw()
        sizes.append(ax.texts[0].get_fontsize())
    assert sizes[1] == pytest.approx(2 * sizes[0], rel=0.01)
