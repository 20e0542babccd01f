"""The numbers in each plot are checked against arithmetic done here."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from synnet import History, Model, Network, Stepper, SynnetError, diagram
from synnet.diagram.landscape import landscape
from synnet.diagram.plots.axes import LIGHT
from tests.helpers import XOR_X, XOR_Y, bits

X, Y = np.array([0.0, 1, 2]), np.array([1.0, 3, 4])


@pytest.fixture
def ax():
    return Figure().add_subplot()


def line(epochs=3, **settings):
    net = Network([1, 1], gate="linear", rate=0.1, momentum=0, batch_size="all", **settings)
    net["i0", "o0"].weight, net["o0"].bias = 0.5, -1
    stepper = Stepper(net, X, Y)
    stepper.step_epoch(epochs)
    return stepper


def xor(hidden=2):
    stepper = Stepper(Network([2, hidden, 1], seed=0), XOR_X, XOR_Y)
    stepper.step_epoch(5)
    return stepper


@pytest.mark.parametrize(("notation", "last"), [("threshold", "positive"), ("bias", "negative")])
def test_a_hinton_square_has_the_area_and_the_sign_of_its_weight(ax, notation, last):
    net = Network([3, 1], notation=notation)
    net.layers[1].set_weights([[4, 0, -1]])
    net.disconnect("i1", "o0")
    net["o0"].threshold = 2
    cells, squares = diagram.plot_hinton(net, ax=ax).collections
    full = np.ptp(cells.get_paths()[0].vertices[:, 0])
    boxes = [path.get_extents() for path in squares.get_paths()]
    assert [box.width * box.height / full**2 for box in boxes] == pytest.approx([1, 0.25, 0.5])
    assert [round(box.intervalx.mean()) for box in boxes] == [0, 2, 3]
    signs = [to_rgba(getattr(LIGHT, sign)) for sign in ("positive", "negative", last)]
    assert [*map(tuple, squares.get_facecolors())] == signs


def test_delayed_weights_get_columns_of_their_own_in_a_hinton_diagram(ax):
    diagram.plot_hinton(Network([1, 2, 1], recurrent=True), ax=ax)
    assert [t.get_text() for t in ax.get_xticklabels()] == ["i0", "h1_0 (t−1)", "h1_1 (t−1)", "θ"]
    assert len(ax.collections[1].get_paths()) == 8


def test_a_receptive_field_holds_a_neurons_weights_row_by_row():
    net = Network([6, 2])
    net.layers[1].set_weights(np.arange(12).reshape(2, 6))
    figure = diagram.plot_receptive_fields(net, (2, 3), figure=Figure())
    assert figure.axes[1].get_title() == "o1"
    assert figure.axes[1].images[0].get_array().tolist() == [[6, 7, 8], [9, 10, 11]]
    assert figure.axes[0].images[0].get_clim() == (-15, 15)


def test_a_fitted_curve_is_in_the_tables_units(ax):
    table = pd.DataFrame({"year": np.arange(1990.0, 2020), "price": np.arange(30.0) ** 2})
    model = Model.train(table, "price", epochs=2)
    x, y = diagram.plot_fit(model, table, ax=ax).lines[0].get_xydata().T
    assert x[0] < 1990 < 2019 < x[-1]
    assert y[200] == pytest.approx(model.predict({"year": [x[200]]})["prediction"].iloc[0])
    assert ax.collections[0].get_offsets().data == pytest.approx(table.to_numpy())


def test_gradient_sizes_follow_the_chain_rule(ax):
    net = Network([1, 1, 1], gate="linear", dropout=0.5)
    net["i0", "h1_0"].weight, net["h1_0", "o0"].weight = 2, 0.1
    net["h1_0"].bias = net["o0"].bias = 0
    before, miss = bits(net), abs(0.2 * X - Y)
    sizes = diagram.plot_gradients(net, X, Y, ax=ax).lines[0].get_ydata()
    assert sizes == pytest.approx([np.mean(miss * 0.1 * X), np.mean(miss * 2 * X)])
    assert bits(net) == before


def test_gradient_sizes_over_a_run_go_from_its_start_to_now(ax):
    stepper = line()
    before, w, b = bits(stepper.net), stepper.net["i0", "o0"].weight, stepper.net["o0"].bias
    first, *_, last = diagram.plot_gradients(stepper, ax=ax).lines[0].get_xydata()
    assert first == pytest.approx([0, np.mean(abs(0.5 * X - 1 - Y) * X)])
    assert last == pytest.approx([9, np.mean(abs(w * X + b - Y) * X)])
    assert (bits(stepper.net), stepper.samples) == (before, 9)


def test_the_landscape_of_a_line_is_its_bowl_and_the_path_is_gradient_descent():
    stepper = line(notation="bias")
    before, land = bits(stepper.net), landscape([stepper], None, 5)
    assert (land.names, land.note) == (["weight i0 → o0", "bias of o0"], "")
    assert land.losses[3, 1] == pytest.approx(np.mean((land.x[1] * X + land.y[3] - Y) ** 2) / 2)
    w, b = 0.5, -1
    for point in land.paths[0][::3]:
        assert point == pytest.approx([w, b])
        miss = w * X + b - Y
        w, b = w - 0.1 * np.mean(miss * X), b - 0.1 * np.mean(miss)
    assert bits(stepper.net) == before


def test_a_chosen_slice_holds_the_other_weights():
    stepper = xor()
    land = landscape([stepper], ["o0", stepper.net["i1", "h1_0"]], 4)
    twin = stepper.net.copy()
    twin["o0"].threshold, twin["i1", "h1_0"].weight = land.x[2], land.y[0]
    assert land.losses[0, 2] == pytest.approx(twin.evaluate(XOR_X, XOR_Y).mean())
    assert "held" in land.note


def test_a_shared_weight_is_one_axis():
    net = Network([2, 1], gate="linear", rate=0.1, notation="bias", seed=0)
    net.share([("i0", "o0"), ("i1", "o0")])
    stepper = Stepper(net, np.c_[X, X], Y)
    stepper.step_epoch()
    for source in "i0", "i1":
        land = landscape([stepper], [(source, "o0"), "o0"], 3)
        assert land.losses[0, 2] == pytest.approx(
            np.mean((land.x[2] * 2 * X + land.y[0] - Y) ** 2) / 2
        )


def test_the_main_directions_keep_the_distances_of_a_flat_path(ax):
    # With x and 2x as inputs, the three numbers move within one plane.
    net = Network([2, 1], gate="linear", rate=0.02, seed=0)
    start = [*net.layers[1].get_weights()[0], net["o0"].threshold]
    stepper = Stepper(net, np.c_[X, 2 * X], Y)
    stepper.step_epoch(4)
    end = [*net.layers[1].get_weights()[0], net["o0"].threshold]
    path = diagram.plot_landscape(stepper, size=4, ax=ax).lines[0].get_xydata()
    assert np.linalg.norm(path[0] - path[-1]) == pytest.approx(
        np.linalg.norm(np.subtract(start, end))
    )
    assert "100% of the travel" in ax.texts[0].get_text()


def test_only_noisy_losses_are_smoothed_unless_asked():
    def curves(losses, **options):
        runs = [History([*losses]), History([*losses])]
        return diagram.plot_loss(runs, Figure().add_subplot(), **options).lines

    trend = np.linspace(2, 1, 400)
    noisy = trend * np.random.default_rng(0).uniform(0.7, 1.3, 400)
    assert len(curves(trend)) == len(curves(noisy, smooth=1)) == 2
    faint, bold, *_ = curves(noisy)
    assert faint.get_ydata().tolist() == noisy.tolist()
    assert abs(bold.get_ydata() - trend).mean() < abs(noisy - trend).mean() / 2
    assert curves([5, 1, 9, 2, 3], smooth=3)[1].get_ydata().tolist()[:4] == [5, 5, 2, 3]


def test_joined_runs_with_a_gap_in_validation_keep_the_log_scale(ax):
    joined = History([1, 0.1]) + History([0.01, 0.001], [0.02, 0.002])
    assert diagram.plot_loss(joined, ax).get_yscale() == "log"


def rewired():
    stepper = xor()
    stepper.net.connect("i0", "o0")
    stepper.step_epoch()
    return stepper


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: diagram.plot_hinton(Network([2, 1]), 0), "from 1 to 1"),
        (lambda: diagram.plot_hinton(Network([2, 1]), 2), "from 1 to 1"),
        (lambda: diagram.plot_hinton(Network([200, 101])), "limit is 20,000"),
        (lambda: diagram.plot_receptive_fields(Network([6, 1])), "6 weights; give shape"),
        (lambda: diagram.plot_fit(Network([2, 1]), XOR_X, XOR_Y), "one input"),
        (lambda: diagram.plot_gradients(Network([2, 1])), "X and Y"),
        (lambda: diagram.plot_gradients(line(0)), "not learned yet"),
        (lambda: diagram.plot_landscape(Network([1, 1])), "takes a Stepper"),
        (lambda: diagram.plot_landscape(line(0)), "not learned yet"),
        (lambda: diagram.plot_landscape(line(), ["i0", "o0"]), "two different things"),
        (lambda: diagram.plot_landscape(line(), size=5000), "too long"),
        (lambda: diagram.plot_landscape({"a": xor(2), "b": xor(3)}), "same wiring"),
        (lambda: diagram.plot_landscape({"a": xor(), "b": line()}), "same rows"),
        (lambda: diagram.plot_landscape(rewired()), "wiring changed"),
    ],
)
def test_a_plot_that_cannot_be_made_says_why(call, message):
    with pytest.raises(SynnetError, match=message):
        call()


def test_a_run_named_start_keeps_its_line_in_the_legend_of_a_landscape():
    stepper = Stepper(Network([1, 1], seed=0), [0, 1], [0, 1], engine="objects")
    stepper.step_epoch()
    ax = diagram.plot_landscape({"start": stepper}, size=3, ax=Figure().add_subplot())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["start", "start", "end"]
