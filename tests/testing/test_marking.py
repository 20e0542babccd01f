"""What the check works out about code on arrays, what it covers, and how it describes arrays."""

import numpy as np
import pytest

from synnet import Network, Neuron, SynnetError
from synnet.testing import assert_backpropagates, first_divergence
from synnet.testing.mistake_search import Search
from tests.helpers import bits
from tests.testing.solutions import load, net

(batches,), _ = load("batches")
FORWARDS = "reversed(range(len(Ws) - 1))", "range(len(Ws) - 1)"


@pytest.fixture
def no_search(monkeypatch):
    """A search that names nothing takes a second or two."""
    monkeypatch.setattr(Search, "_placed", lambda *_: ())


def edited(style, *edits):
    return load(style, edits)[0][0]


def test_a_pass_says_which_depths_and_batch_sizes_it_covered():
    assert assert_backpropagates(batches).right == [
        "3-4-2 one row at a time", "3-4-2 in batches of 5", "3-2 one row at a time",
        "3-6-5-2 one row at a time", "3-5-5-5-2 one row at a time", "4-4-4-4 one row at a time",
    ]  # fmt: skip


def test_code_for_one_depth_is_not_failed_for_the_layers_that_it_passes_by():
    def train(W, b, x, y, rate):
        batches(W[:2], b[:2], x, y[:4], rate)

    coverage = assert_backpropagates(train)
    assert "4-4-4-4 one row at a time: the code does not take that" in coverage.not_checked


def test_other_networks_are_tried_after_a_given_one_unless_that_is_declined():
    train = edited("batches", *FORWARDS)
    assert first_divergence(train, net(), others=False) is None
    found = first_divergence(train, net())
    assert (found.network, found.right_on[0]) == (
        "3-6-5-2 one row at a time",
        "3-4-2 one row at a time",
    )


def test_a_mistake_that_only_a_batch_shows_is_found_under_softmax():
    one_row = net([4, 5, 3], gate="relu", output_gate="softmax")
    found = first_divergence(edited("class", "dz2.sum(axis=0)", "dz2[-1]"), one_row)
    assert (found.network, found.array) == ("4-5-3 in batches of 6", "b2")


def test_code_that_picks_its_gates_by_index_is_not_failed_at_other_depths():
    edits = (
        *("A.append(sigmoid(", "A.append((sigmoid if A[1:] else np.tanh)("),
        *("A[k + 1] * (1 - A[k + 1])", "(A[k + 1] * (1 - A[k + 1]) if k else 1 - A[1] ** 2)"),
    )
    coverage = assert_backpropagates(edited("batches", *edits), net(gate=["tanh", "sigmoid"]))
    assert "other gates at that depth" in str(coverage)


def test_an_instance_is_tried_at_other_depths_through_its_class_and_is_left_alone():
    walk = "self.layers[::-1]", "self.layers[:-3:-1]"
    model = type(edited("layers", *walk))([3, 4, 2])
    found = first_divergence(model, net(), mean_over="all", half=False)
    assert (found.network, found.array) == ("3-6-5-2 one row at a time", "layers[0].W")
    assert (model.layers[0].W == 1).all()


def test_code_with_global_state_is_not_failed_for_being_run_again():
    last = {}

    def train(weights, biases, x, y, rate, momentum):
        old = [a.copy() for a in weights + biases]
        batches([w.T for w in weights], biases, x, y, rate)
        for i, array in enumerate(weights + biases):
            array += momentum * last.get(i, 0)
            last[i] = array - old[i]

    assert "keeps numbers from run to run" in str(assert_backpropagates(train))


@pytest.mark.parametrize(
    ("factor", "options"),
    [
        ("2 *", {"half": False}),
        ("1 / Y.shape[1] *", {"mean_over": "all"}),
        ("len(X) *", {"mean_over": "nothing"}),
        ("2 / Y.shape[1] *", {"mean_over": "all", "half": False}),
    ],
)
def test_another_loss_is_right_once_it_is_declared_as_the_report_advises(factor, options):
    train, task = edited("batches", "= (A[-1]", f"= {factor} (A[-1]"), net([4, 5, 3], batch_size=7)
    verdict = first_divergence(train, task).verdict.replace('"', "")
    assert all(f"{name}={value}" in verdict for name, value in options.items())
    assert first_divergence(train, task, **options) is None


@pytest.mark.usefixtures("no_search")
def test_the_rate_follows_a_schedule_and_the_last_batch_may_be_short():
    task, rng = net(batch_size=3, schedule="exponential:0.5"), np.random.default_rng(0)
    X, Y, before = rng.random((5, 3)), rng.random((5, 2)), bits(task)
    assert first_divergence(batches, task, X, Y) is None
    assert first_divergence(lambda W, b, x, y: batches(W, b, x, y, 0.2), task, X, Y).sample == 2
    assert first_divergence(edited("batches", "/ len(X)", "/ 3"), task, X, Y).sample == 1
    assert (bits(task), task.epoch) == (before, 0)


@pytest.mark.parametrize("optimizer", ["momentum", "nesterov", "rmsprop", "adam"])
def test_each_optimizer_is_held_against_pytorchs(optimizer):
    pytest.importorskip("torch")
    (model, task), options = load("torch")
    task.optimizer, task.weight_decay = optimizer, 0.01
    assert first_divergence(model, task, **options) is None


def test_a_subclass_is_tried_on_batches_and_speaks_the_networks_notation():
    class Overwrites(Neuron):
        def add_gradients(self):
            self.gradient_sum = 0.0
            super().add_gradients()

    found = first_divergence(Overwrites, net(notation="bias"))
    assert (found.field, found.mistakes) == ("bias", ("one row only",))
    assert "threshold" not in str(found)


@pytest.mark.parametrize(
    ("edits", "array", "words"),
    [
        (("Ws[k] -= lr", "Ws[k] -= 3 * lr"), "Ws[1]", "its move is 3 times the right one"),
        (("A[k].T @ D[k]", "D[k].T @ A[k]"), "Ws[1]", "its move is the right one, transposed"),
        (("bs[k] -= lr", "bs[k] -= 0"), "bs[1]", "did not move"),
        (("bs[k] -=", "bs[k] +="), "bs[1]", "its move has the wrong sign"),
        (("D[k].mean(axis=0)", "D[k][0]"), "bs[1]", "its move comes from row 0 of the batch alone"),
        (("mean(axis=0)", "mean()"), "bs[1]", "the same move: the mean of the right ones"),
    ],
)
def test_a_wrong_array_is_related_to_the_right_one(edits, array, words):
    found = first_divergence(edited("batches", *edits), net([3, 3, 3], batch_size=2))
    assert found.array == array
    assert words in found.arrays[array]
    assert "threshold" not in str(found)


def test_gradients_that_are_never_zeroed_are_the_sum_of_the_earlier_steps():
    arguments, options = load("layers", ("layer.dW[:] = layer.db[:] = 0", "layer.db[:] = 0"))
    arrays = first_divergence(*arguments, **options).arrays
    assert arrays["layers[2].W"] == "its move is the right one plus all the earlier ones"
    assert arrays["layers[2].b"] == "right"


def test_a_crash_on_shapes_is_explained_on_square_layers():
    with pytest.raises(AssertionError, match=r"(?s)raised ValueError.*4-4-4.*missing transpose"):
        first_divergence(edited("batches", "Ws[k + 1].T", "Ws[k + 1]"))


def test_a_crash_is_located_by_its_line():
    with pytest.raises(AssertionError, match=r"(?s)NameError.*in\strain,\sline\s14"):
        first_divergence(edited("batches", "bs[k] -= lr", "bs[k] -= rate"))


def test_a_mistake_on_a_large_network_is_named_on_a_small_one():
    found = first_divergence(edited("batches", "mean(axis=0)", "mean()"), net([40, 20, 10]))
    assert (found.part, found.mistakes) == ("o9", ("mean over the layer",))
    assert "also wrong on 5-4-3" in found.verdict


@pytest.mark.usefixtures("no_search")
def test_a_large_network_is_probed_on_a_small_one_unless_the_code_has_one_size():
    def of_one_size(W, b, x, y, lr):
        train(W, b, x.reshape(-1, 100), y, lr)

    train, large = edited("batches", "D[k].mean(axis=0)", "D[k][-1]"), net([100, 50, 2])
    assert first_divergence(train, large).network == "5-4-2 in batches of 6"
    assert first_divergence(of_one_size, large).network == "100-50-2 in batches of 5"


@pytest.mark.usefixtures("no_search")
def test_code_that_moves_its_weights_is_not_passed_for_returning_the_right_gradients():
    train = edited("gradients", "    return", "    weights[0] += 1\n    return")
    assert first_divergence(train, net(gate="tanh"))


def test_a_function_that_works_in_place_may_keep_its_arrays():
    def train(W, b, x, y, rate, memory):
        batches(*memory.setdefault("arrays", (W, b)), x, y, rate)

    assert first_divergence(train) is None


def test_gradients_are_checked_without_the_optimizer():
    assert first_divergence(edited("gradients"), net(gate="tanh", optimizer="adam")) is None


def test_a_model_without_biases_is_told_so():
    def step(model, x, y, rate):
        batches([model["W1"], model["W2"]], [np.zeros(4), np.zeros(2)], x, y, rate)

    found = first_divergence({"W1": np.ones((3, 4)), "W2": np.ones((4, 2))}, step=step)
    assert found.mistakes == ("thresholds not trained",)


def test_arrays_with_unusual_names_can_be_named():
    model = {"U": np.ones((3, 4)), "c": np.ones(4), "V": np.ones((4, 2)), "d": np.ones(2)}

    def step(p, x, y, rate):
        batches([p["U"], p["V"]], [p["c"], p["d"]], x, y, rate)

    with pytest.raises(SynnetError, match=r"U, c, V, d.*arrays="):
        first_divergence(model, step=step)
    assert first_divergence(model, step=step, arrays=["U", "c", "V", "d"]) is None


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((batches,), {"mean_over": "columns"}, "rows, all, nothing"),
        ((batches,), {"step": print}, "step and arrays are for an object"),
        (({"W": np.ones((2, 3))},), {"arrays": []}, "arrays must name"),
        (({"W": np.ones((2, 3)), "b": np.ones(0)},), {}, "do not make the layers"),
        ((edited("class", "np.ones((n_in", "np.onse((n_in"),), {}, "no attribute 'onse'"),
        ((Neuron,), {"half": False}, "not for a Neuron subclass"),
        (({"W": np.ones((2, 3)), "b": np.ones(2)},), {}, "step=lambda"),
        (
            (edited("layers"), Network([3, 2])),
            {},
            r"sizes \[3, 5, 4, 3\], and the network \[3, 2\]",
        ),
    ],
)
def test_a_check_that_cannot_be_set_up_is_refused(arguments, options, message):
    with pytest.raises(SynnetError, match=message):
        first_divergence(*arguments, **options)


def test_the_correct_run_of_a_large_task_follows_the_schedule_and_the_loss_when_compiled():
    task, rng = (
        net([60, 30, 2], batch_size=40, schedule="exponential:0.5"),
        np.random.default_rng(0),
    )
    task.copy().fit(X := rng.random((70, 60)), Y := rng.random((70, 2)), 1, engine="compiled")
    sums = edited("batches", "= (A[-1]", "= len(X) * (A[-1]")
    assert first_divergence(sums, task, X, Y, mean_over="nothing", others=False) is None
