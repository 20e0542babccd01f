"""The picture of a convolutional network."""

import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

from synnet import AvgPool, Conv, Image, MaxPool, Network, Stepper
from synnet.diagram.filters import maps_of
from synnet.diagram.moments import each_step
from synnet.diagram.paint.canvas import own_style, painted
from synnet.diagram.paint.footer import picture
from synnet.diagram.paint.tikz import tikzpicture
from synnet.diagram.palette import THEMES
from synnet.diagram.scene import Scenery, describe, scene
from synnet.errors import InvalidValueError
from tests.diagram.test_geometry import collisions

LIGHT = THEMES["light"]
PIXELS = np.array([[1, 0, 0.5, 0], [0, 0.25, 1, 0], [0, 0.75, 0, 1], [1, 0, 0, 0.5]])
FILTER = [[1, 0.5, 0], [0, -1, 0], [0, 0, 2]]


def small(**options):
    """On PIXELS, its one feature map is [[0.75, 1.25], [−0.625, 1.75]], less the threshold 0.5."""
    net = Network([Image(4, 4), Conv(1, 3), MaxPool(2), 1], gate="linear", seed=0, **options)
    for (row, column), weight in np.ndenumerate(FILTER):
        net[f"i_f0_r{row}_c{column}", "conv1_f0_r0_c0"].weight = weight
    net["conv1_f0_r0_c0"].threshold = 0.5
    return net


def at(neuron, phase, **options):
    stepper = Stepper(small(**options), [PIXELS.ravel()], [1])
    stepper.run(lambda event: (event.neuron, event.phase) == (neuron, phase))
    return stepper


def numbers_in(drawn, image):
    """Read the numbers that are written on an image, as a reader would."""
    (width, height), columns = image["cell"], image["columns"]
    grid = np.full((len(image["fills"]) // columns, columns), np.nan)
    for words in drawn["look"]["words"]:
        row, column = (words["y"] - image["y"]) // height, (words["x"] - image["x"]) // width
        if 0 <= row < len(grid) and 0 <= column < columns:
            grid[int(row), int(column)] = float(words["text"].replace("−", "-"))
    return grid


def close_up(drawn):
    lowest = max(each["y"] for each in drawn["layout"]["maps"])
    return [
        numbers_in(drawn, image)
        for image in drawn["look"]["images"]
        if image["y"] > lowest and image["cell"][0] >= 28
    ]


def lit_cells(drawn):
    """Return the names of the cells that lie inside a box of the accent colour."""
    boxes = [
        np.array(shape["path"])
        for shape in drawn["look"]["shapes"]
        if shape["stroke"] and shape["stroke"]["color"] == LIGHT.accent and len(shape["path"]) == 13
    ]
    return {
        name
        for each in drawn["layout"]["maps"]
        for i, name in enumerate(each["names"])
        for centre in [
            [each["x"], each["y"]]
            + (np.array(divmod(i, each["columns"])[::-1]) + 0.5) * each["cell"]
        ]
        if any(((box.min(axis=0) < centre) & (centre < box.max(axis=0))).all() for box in boxes)
    }


def test_the_inputs_the_filter_and_the_maps_are_images_of_their_numbers():
    drawn = json.loads(json.dumps(scene(small(), x=PIXELS.ravel())))
    images = {(each["x"], each["y"]): each for each in drawn["look"]["images"]}
    pixels, feature, pooled = (images[each["x"], each["y"]] for each in drawn["layout"]["maps"])
    assert pixels["fills"] == [LIGHT.fill(value) for value in PIXELS.ravel()]
    assert numbers_in(drawn, feature) == pytest.approx(
        np.array([[0.25, 0.75], [-1.125, 1.25]]), abs=0.006
    )
    assert numbers_in(drawn, pooled) == 1.25
    (kernel,) = (each for each in images.values() if each["columns"] == 3)
    assert kernel["fills"] == [LIGHT.fill(weight / 2) for weight in np.ravel(FILTER)]
    assert "3 images of 21 neurons" in describe(drawn)


def test_an_outline_has_the_same_places_but_no_spots_and_no_colours_for_the_images():
    net, scenery = Network([Image(4, 4), Conv(1, 3), 2, 1], seed=0), Scenery()
    whole = scenery.of(net)
    scenery.outline = True
    outline = scenery.of(net)
    assert all(outline["layout"][key] == whole["layout"][key] for key in ("maps", "neurons"))
    for drawn in whole, outline:
        spots = any(place["spots"] for place in drawn["layout"]["synapses"])
        assert spots == bool(drawn["look"]["images"]) == (drawn is whole)


def test_a_firing_cell_has_its_window_lit_and_its_sum_shown():
    drawn = scene(at("conv1_f0_r0_c1", "forward"))
    window = {f"i_f0_r{row}_c{column}" for row in range(3) for column in (1, 2, 3)}
    assert lit_cells(drawn) == {*window, "conv1_f0_r0_c1"}
    expected = PIXELS[:3, 1:], FILTER, PIXELS[:3, 1:] * FILTER, [[0.75]]
    for shown, numbers in zip(close_up(drawn), expected, strict=True):
        assert shown == pytest.approx(np.array(numbers))
    assert "linear(1.25 − 0.50)" in [words["text"] for words in drawn["look"]["words"]]


def test_cells_that_have_not_fired_on_this_sample_are_blank():
    stepper = at("conv1_f0_r0_c1", "forward")
    stepper.step_sample()
    stepper.step(2)
    drawn = scene(stepper)
    (feature,) = (each for each in drawn["look"]["images"] if each["columns"] == 2)
    assert np.isnan(numbers_in(drawn, feature)).tolist() == [[False, False], [True, True]]


def test_focus_lights_a_window_with_no_stepper():
    drawn = scene(small(notation="bias"), x=PIXELS.ravel(), focus="conv1_f0_r1_c1")
    assert close_up(drawn)[0] == pytest.approx(PIXELS[1:, 1:])
    assert "linear(1.75 + (−0.50))" in [words["text"] for words in drawn["look"]["words"]]


def test_a_max_pool_marks_the_source_that_won_and_gives_it_all_the_blame():
    drawn = scene(at("pool2_f0_r0_c0", "forward"))
    (mark,) = (shape for shape in drawn["look"]["shapes"] if shape["fill"] == LIGHT.accent)
    feature = drawn["layout"]["maps"][1]
    place = (np.mean(mark["path"], axis=0) - [feature["x"], feature["y"]]) // feature["cell"]
    assert place.tolist() == [1, 1]
    error, blame = close_up(scene(at("pool2_f0_r0_c0", "backward")))
    assert error != 0
    assert blame.tolist() == [[0, 0], [0, error]]


def test_as_circles_a_max_pool_lights_only_its_winner():
    drawn = scene(at("pool2_f0_r0_c0", "forward"), images=False)
    assert [each["source"] for each in drawn["look"]["synapses"] if each["flow"]] == [
        "conv1_f0_r1_c1"
    ]
    assert "max" in [label["text"] for label in drawn["layout"]["labels"]]


def test_going_back_a_cell_adds_to_the_filters_gradient_and_then_the_filter_moves():
    net = small()
    weight = net["pool2_f0_r0_c0", "o0"].weight
    gradient = (net.predict([PIXELS.ravel()]).item() - 1) * weight * PIXELS[1:, 1:]
    *_, own, so_far = close_up(scene(at("conv1_f0_r1_c1", "backward"), digits=4))
    assert own == pytest.approx(gradient, rel=1e-3)
    *_, own, so_far = close_up(scene(at("conv1_f0_r0_c0", "backward"), digits=4))
    assert not own.any()
    assert so_far == pytest.approx(gradient, rel=1e-3)
    old, change, _ = close_up(scene(at("conv1_f0_r0_c0", "update", rate=0.1), digits=4))
    assert old.tolist() == FILTER
    assert change == pytest.approx(-0.1 * gradient, rel=1e-3)


@settings(max_examples=25)
@given(st.integers(1, 3), st.integers(1, 4), st.integers(1, 3), st.integers(0, 2), st.booleans())
def test_the_filter_that_is_read_from_the_wiring_gives_the_feature_map(
    channels, kernel, stride, padding, flat
):
    padding, size = min(padding, kernel - 1), (9,) if flat else (7, 9)
    net = Network(
        [Image(*size, channels=channels), Conv(2, kernel, stride, padding)], gate="linear", seed=0
    )
    x = np.random.default_rng(0).random((channels, 1 if flat else 7, 9))
    pads = (0, 0), (0, 0) if flat else (padding,) * 2, (padding,) * 2
    found = maps_of(net)[1].filter(1)
    weights = np.array([[s.weight for s in each] for each in found.synapses.values()])
    windows = np.lib.stride_tricks.sliding_window_view(
        np.pad(x, pads), (found.rows, found.columns), (1, 2)
    )
    sums = np.einsum("cijkl,ckl->ij", windows, weights.reshape(-1, found.rows, found.columns))
    outputs = net.predict([x.ravel()]).reshape(2, -1)[1] + net.outputs[-1].threshold
    assert sums[::stride, ::stride].ravel() == pytest.approx(outputs)


def test_a_window_that_reaches_into_the_padding_shows_its_zeros():
    net = Network([Image(4, 4), Conv(1, 3, padding=1), 1], seed=0)
    drawn = scene(net, x=np.ones(16), focus="conv1_f0_r0_c3")
    assert close_up(drawn)[0].tolist() == [[0, 0, 0], [1, 1, 0], [1, 1, 0]]
    assert len(lit_cells(drawn)) == 4 + 1


def test_no_filter_is_drawn_once_a_cell_has_a_weight_of_its_own():
    net = small()
    net.unshare(("i_f0_r1_c1", "conv1_f0_r1_c1"))
    drawn = scene(net)
    assert "Filters" not in [label["text"] for label in drawn["layout"]["labels"]]
    assert "do not share" in drawn["layout"]["note"]


def test_a_skip_from_the_image_gets_the_plain_picture_which_can_show_it():
    net = small()
    net.connect("i_f0_r0_c0", "o0")
    assert ("i_f0_r0_c0", "o0") in {
        (s["source"], s["dest"]) for s in scene(net)["layout"]["synapses"]
    }
    with pytest.raises(InvalidValueError, match="feed only the next layer"):
        scene(net, images=True)
    with pytest.raises(InvalidValueError, match="direction is for the plain picture"):
        scene(small(), images=True, direction="down")


@pytest.mark.parametrize(
    ("sizes", "focus"),
    [
        ([Image(8, 8), Conv(4, 3), MaxPool(2), 10], "conv1_f1_r2_c2"),
        ([Image(6, 6, 3), Conv(9, 5, padding=2), AvgPool(2), Conv(2, 2), 4, 2], "conv1_f4_r0_c0"),
        ([Image(12, channels=2), Conv(3, 3), MaxPool(2), Conv(2, 3)], "conv3_f1_c2"),
        ([Image(3, 3), 2], "o1"),
    ],
)
def test_no_words_collide_or_are_clipped(sizes, focus):
    net = Network(sizes, seed=0)
    drawn = scene(net, x=np.linspace(-1, 1, len(net.inputs)), focus=focus)
    assert collisions(drawn) == []
    assert focus in {*lit_cells(drawn), *(each["name"] for each in drawn["layout"]["neurons"])}


def test_the_painters_put_each_cell_in_its_place():
    drawn = scene(small(), x=PIXELS.ravel(), legend=False)
    marks = picture(drawn)
    with own_style():
        figure = painted(marks)
        figure.set_dpi(144)
        (canvas := FigureCanvasAgg(figure)).draw()
    pixels, image = np.asarray(canvas.buffer_rgba()), marks.images[0]
    for (row, column), value in np.ndenumerate(PIXELS):
        x, y = [image["x"], image["y"]] + np.array([column + 0.15, row + 0.15]) * image["cell"]
        assert "#" + bytes(pixels[int(2 * y), int(2 * (x - marks.origin)), :3]).hex() == LIGHT.fill(
            value
        )
    corner = image["x"] + image["cell"][0], image["y"] + 2 * image["cell"][1]
    cell = rf"\fill[c{LIGHT.fill(0.75)[1:].upper()}] ({corner[0]:.2f},{corner[1]:.2f}) rectangle"
    assert cell in tikzpicture(marks)


def test_an_animation_stops_on_a_few_cells_of_each_big_map():
    net = Network([Image(12, 12), Conv(2, 3), MaxPool(2), 2], seed=0)
    stepper = Stepper(net, np.ones((1, 144)), [[0, 1]])
    stepper.breakpoints.append("conv1_f0_r7_c7")
    stops = [(stepper.event.neuron, stepper.event.phase) for _ in each_step(stepper, Scenery(), 1)]
    assert [name for name, _ in stops[:3]] == [f"conv1_f0_r0_c{column}" for column in range(3)]
    assert [name for name, phase in stops if phase == "update"] == [
        "conv1_f0_r0_c0",
        "conv1_f1_r0_c0",
        "o0",
        "o1",
    ]
    assert len(stops) < 50
    assert ("conv1_f0_r7_c7", "forward") not in stops
    assert stepper.breakpoints == ["conv1_f0_r7_c7"]
