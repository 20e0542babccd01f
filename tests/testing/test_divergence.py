"""The mistakes here are written as a student would, not with the package's own variants."""

import numpy as np
import pytest
from hypothesis import given, settings

from synnet import Conv, Image, MaxPool, Network, Neuron, SynnetError
from synnet.testing import assert_backpropagates, check_gradients, first_divergence
from tests.helpers import MAZUR_TARGET, MAZUR_X, XOR_X, XOR_Y, bits, dags, mazur


def sigmoid(a):
    return 0.5 + 0.5 * np.tanh(a / 2)  # rounds unlike synnet's


def slope(a, y, bugs, role):
    if {"no slope", f"no {role} slope"} & bugs:
        return 1.0
    if "slope of activation" in bugs:
        return a * (1 - a)
    if "gate twice" in bugs:
        return sigmoid(y) * (1 - sigmoid(y))
    return y * (1 - y)


def push(step, last, momentum, bugs):
    """Return a move, and what is remembered of it."""
    move = step + (-momentum if "momentum subtracted" in bugs else momentum) * last
    if "no momentum" in bugs:
        return step, step
    return move, step if "momentum of gradient" in bugs else move


def as_function(*bugs, sign=-1):
    bugs = set(bugs)

    def train(weights, offsets, x, target, rate, momentum, memory):
        ys, sums = [x], [None]
        for w, b in zip(weights, offsets, strict=True):
            sums.append(w @ ys[-1] + sign * b)
            ys.append(sigmoid(sums[-1]))
        blame = ys[-1] - target if "flipped" in bugs else target - ys[-1]
        for k in reversed(range(len(weights))):
            role = "output" if k == len(weights) - 1 else "hidden"
            error = blame * slope(sums[k + 1], ys[k + 1], bugs, role)
            old = weights[k].copy()
            step = rate * np.outer(error, ys[k])
            move, memory[k] = push(step, memory.get(k, 0), momentum, bugs)
            weights[k] += move
            if "still thresholds" not in bugs:
                step = rate * error * (-sign if "flipped thresholds" in bugs else sign)
                step = step / rate if "no rate" in bugs else step
                step = step.sum() if "summed" in bugs else step
                move, memory["b", k] = push(step, memory.get(("b", k), 0), momentum, bugs)
                offsets[k] += move
            blame = (weights[k] if "updated" in bugs else old).T @ error
        return weights, offsets

    return train


def as_subclass(*bugs):
    bugs = set(bugs)

    class Student(Neuron):
        def output_train(self, target, settings):
            self.learn(
                self.output - target if "flipped" in bugs else target - self.output, settings
            )

        def hidden_train(self, settings):
            outs, field = self.synapses_out, "weight" if "updated" in bugs else "prev_weight"
            self.learn(sum(getattr(s, field) * s.dest.error for s in outs), settings)

        def learn(self, blame, settings):
            self.error = blame * slope(self.activation, self.output, bugs, self.role)
            last, step = vars(self).setdefault("last", {}), settings.rate * self.error
            for s in self.synapses_in:
                move, last[s] = push(
                    step * s.source.output, last.get(s, 0), settings.momentum, bugs
                )
                s.prev_weight, s.weight = s.weight, s.weight + move
            if "still thresholds" not in bugs:
                step = step if "flipped thresholds" in bugs else -step
                move, last[self] = push(step, last.get(self, 0), settings.momentum, bugs)
                self.threshold += move

    return Student


both_forms = pytest.mark.parametrize("form", [as_function, as_subclass])
PLANTED = [  # the bug, its name, and the sample and neuron where it must first show
    ("updated", "already-updated weights", 0, "h"),
    ("no slope", "slope left out", 0, "o"),
    ("no hidden slope", "slope left out", 0, "h"),
    ("no output slope", "slope left out", 0, "o"),
    ("slope of activation", "slope of the wrong value", 0, "o"),
    ("gate twice", "slope of the wrong value", 0, "o"),
    ("flipped", "flipped sign", 0, "o"),
    ("flipped thresholds", "flipped sign", 0, "o"),
    ("still thresholds", "thresholds not trained", 0, "o"),
    ("no momentum", "momentum misapplied", 1, "o"),
    ("momentum subtracted", "momentum misapplied", 1, "o"),
    ("momentum of gradient", "momentum misapplied", 2, "o"),
]


@both_forms
@pytest.mark.parametrize("sizes", [None, [2, 5, 3, 1]])
@pytest.mark.parametrize(("bug", "name", "sample", "layer"), PLANTED)
def test_a_planted_mistake_is_found_and_named(form, sizes, bug, name, sample, layer):
    found = first_divergence(form(bug), sizes and Network(sizes, seed=3))
    assert (found.mistakes, found.sample) == ((name,), sample)
    assert found.working.event.neuron.startswith(layer)
    assert found.working.lines[-1].value == found.expected != found.actual
    assert ("neurons only" in found.verdict) == (bug in ("no hidden slope", "no output slope"))


@both_forms
@pytest.mark.parametrize("sizes", [[3, 4, 2], [2, 1], [2, 5, 3, 1], [64, 32, 10]])
def test_correct_code_passes_though_it_rounds_differently(form, sizes):
    assert first_divergence(form(), Network(sizes, seed=1)) is None


@settings(max_examples=15)
@given(dags())
def test_a_correct_subclass_passes_on_any_graph_and_leaves_it_alone(net):
    class Same(Neuron):
        def update_weights(self, settings):
            super().update_weights(settings)

    net.outputs[0].threshold_frozen, net.outputs[0].gate = False, "sigmoid"
    before = bits(net)
    assert first_divergence(Same, net) is None
    assert bits(net) == before


def test_the_report_has_mazurs_number_and_its_working():
    found = first_divergence(
        as_function("updated", "still thresholds"), mazur(), [MAZUR_X], [MAZUR_TARGET]
    )
    assert (found.field, found.part, found.was) == ("weight", ("i0", "h1_1"), 0.25)
    assert found.expected == pytest.approx(0.24975114, abs=1e-8)
    for text in "weight of i0 → h1_1", "correct: 0.249751", "yours: 0.249788", "old w(h1_1→o0)":
        assert text in str(found)


@pytest.fixture
def no_pairs(monkeypatch):
    """Skip the slow search for two mistakes, in a test that is about something else."""
    monkeypatch.setattr("synnet.testing.mistake_search.MOST_FOR_TWO", 0)


def test_the_working_shows_the_wrong_weight_even_among_many(no_pairs):
    def train(weights, *rest, rate):
        weights, thresholds = as_function()(weights, *rest, rate, 0, {})
        weights[0][1, 17] += 1e-3
        return weights, thresholds

    found = first_divergence(
        lambda w, t, x, y, rate: train(w, t, x, y, rate=rate), Network([30, 2], seed=0)
    )
    assert found.part == found.working.lines[-1].synapse == ("i17", "o1")
    assert found.mistakes == ()
    assert "No known mistake" in str(found)


@both_forms
def test_two_mistakes_at_once_are_both_named(form):
    found = first_divergence(form("updated", "still thresholds"))
    assert found.mistakes == ("already-updated weights", "thresholds not trained")


@both_forms
def test_no_name_is_given_unless_it_explains_every_number(form):
    assert first_divergence(form("updated", "still thresholds", "gate twice")).mistakes == ()


def test_biases_are_worked_out_unless_thresholds_are_declared():
    assert first_divergence(as_function(sign=1), biases=True) is None
    assert first_divergence(as_function(sign=1)) is None
    assert "biases=True" in str(first_divergence(as_function(sign=1), biases=False))
    net = Network([2, 1], seed=0)
    found = first_divergence(as_function("still thresholds", sign=1), net, biases=True)
    assert (found.field, found.actual) == ("bias", -net["o0"].threshold)


def test_a_rate_of_ones_own_is_measured():
    found = first_divergence(lambda w, t, x, y, rate: as_function()(w, t, x, y, 2 * rate, 0, {}))
    assert "2 times the correct one" in found.verdict


def test_a_wrong_forward_pass_is_caught_before_the_weights_it_spoils():
    class Adds(Neuron):
        def calculate_output(self):
            super().calculate_output()
            self.activation += 2 * self.threshold
            self.output = self.gate_output = self.gate.calculate(self.activation)

    found = first_divergence(Adds)
    assert (found.field, found.part, found.mistakes) == ("activation", "h1_0", ("flipped sign",))


def test_a_mistake_is_named_under_dropout():
    class Late(Neuron):
        def update_weights(self, settings):
            super().update_weights(settings)
            for synapse in self.synapses_in:
                synapse.prev_weight = synapse.weight

    found = first_divergence(Late, Network([2, 6, 1], dropout=0.5, momentum=0, seed=0))
    assert found.mistakes == ("already-updated weights",)
    assert found.working.lines[-1].value == found.expected


@pytest.mark.parametrize(("keeps", "passes"), [(lambda p: 1 - p, True), (lambda p: 1, False)])
def test_a_dropout_of_ones_own_is_run_by_default(keeps, passes, no_pairs):
    class Drops(Neuron):
        def roll_dropout(self, roll):
            self.dropped, self.scale = roll < self.dropout, 1 / keeps(self.dropout)

    assert (first_divergence(Drops, samples=3) is None) == passes


def test_a_function_may_work_in_place_and_spoil_its_sample():
    def train(weights, thresholds, x, target, rate):
        as_function()(weights, thresholds, x, target, rate, 0, {})
        x[:] = target[:] = np.nan

    X, Y = np.array(XOR_X, float), np.array(XOR_Y, float)
    assert first_divergence(train, Network([2, 3, 1], momentum=0, seed=0), X, Y) is None
    assert X.tolist() == XOR_X


def test_a_forgotten_return_and_nan_do_not_pass():
    assert first_divergence(lambda w, t, x, y: None).mistakes == ("nothing moves",)
    assert np.isnan(first_divergence(lambda w, t, x, y: ([a * np.nan for a in w], t)).actual)


def test_float32_is_told_which_tolerance_to_use(no_pairs):
    def train(w, t, x, y, rate):
        parts = as_function()(w, t, x, y, rate, 0, {})
        return [[a.astype(np.float32) for a in part] for part in parts]

    assert "tolerance=1e-05" in str(first_divergence(train))
    assert first_divergence(train, tolerance=1e-5) is None


@pytest.mark.parametrize(
    ("train", "message"),
    [
        (lambda w, t, x, y: w, r"(?s)must return an array.*array\(4, 3\)"),
        (lambda w, t, x, y: "done", r"It\sreturned\sstr"),
        (lambda w, t, x, y: ([a.T for a in w], t), r"w\[0\] with shape\s\(3, 4\)"),
        (lambda w, t, x, y: (w, [t[0], t[0]]), r"t\[1\] with shape\s\(4,\)"),
        (lambda w, t, x, y: w[0] + w[1], r"(?s)raised ValueError.*\(4, 3\), \(2, 4\)"),
    ],
)
def test_a_wrong_shape_fails_with_the_shapes(train, message):
    with pytest.raises(AssertionError, match=message):
        first_divergence(train)


def test_a_crash_keeps_its_traceback_unless_a_number_was_wrong_before():
    def crashing(*bugs):
        def train(w, t, x, y, rate, memory):
            if memory:
                raise KeyError("velocity")
            return as_function(*bugs)(w, t, x, y, rate, 0, memory)

        return train

    with pytest.raises(AssertionError, match="On sample 1") as caught:
        first_divergence(crashing())
    assert isinstance(caught.value.__cause__, KeyError)
    assert first_divergence(crashing("flipped")).mistakes == ("flipped sign",)


def test_assert_backpropagates_fails_with_the_report():
    assert_backpropagates(as_subclass())
    with pytest.raises(AssertionError, match="Likely mistake: slope left out"):
        assert_backpropagates(as_subclass("no slope"))


def skipping():
    net = Network([2, 2, 1], seed=0)
    net.connect("i0", "o0")
    return net


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((3,), "subclass of Neuron, not an instance of int"),
        ((Network,), "cannot tell the weights and biases of this Network"),
        ((type("Empty", (Neuron,), {}),), "Empty overrides no part.*Define one of"),
        ((type("Shared", (Neuron,), {"move_shared_weight": print}),), "use check_gradients"),
        ((type("Typo", (Neuron,), {"update_weight": print}),), "update_weight be update_weights"),
        ((lambda w, t, x, y, speed: None,), "rate, momentum.*'speed'"),
        ((as_function(), Network([2, 1], rate=0)), "does nothing would pass"),
        ((as_function(), Network([2, 2, 1], dropout=0.5, seed=0)), "dropout=0"),
        ((as_subclass(), Network([2, 1], batch_size=2)), "one sample at a time"),
        ((Neuron, Network([2, 2, 1], recurrent=True)), "with delays"),
        ((Neuron, Network([Image(4, 4), Conv(1, 3), 2])), "with shared weights"),
        ((Neuron, Network([Image(4, 4), MaxPool(2), 2])), "with max pooling"),
        ((as_function(), skipping()), "o0 does not listen"),
        ((as_function(), Network([2, 1]), XOR_X), "both X and Y"),
        ((Neuron, Network([1, 1], gate="linear", seed=0), [1e200], [1]), "diverges"),
    ],
)
def test_a_check_that_would_mean_nothing_is_refused(arguments, message):
    with pytest.raises(SynnetError, match=message):
        first_divergence(*arguments)


def rows_first(w, b, x, y, lr=0.3, gate=np.tanh, slope=lambda h: 1 - h**2):
    h = gate(x @ w[0] + b[0])
    o = sigmoid(h @ w[1] + b[1])
    d2 = (o - y) * o * (1 - o)
    d1 = d2 @ w[1].T * slope(h)
    return [w[0] - lr * np.outer(x, d1), w[1] - lr * np.outer(h, d2)], [
        b[0] - lr * d1,
        b[1] - lr * d2,
    ]


def test_a_layout_is_worked_out_unless_it_is_declared():
    net = Network([2, 3, 1], gate="tanh", output_gate="sigmoid", rate=0.1, momentum=0, seed=0)
    assert first_divergence(rows_first, net) is None
    with pytest.raises(AssertionError, match="W @ x"):
        first_divergence(rows_first, net, transposed=False)
    found = first_divergence(lambda *given: rows_first(*given), net, biases=False)
    assert found.mistakes == ("biases and thresholds mixed up", "another rate")


def test_another_gate_is_recognised():
    verdict = first_divergence(rows_first, transposed=True, biases=True).verdict
    assert "another gate, in the hidden neurons only. The gate is tanh" in verdict


def test_a_network_without_thresholds_or_slopes_on_the_way_back_gets_both_names():
    def train(w, _, x, y, rate):
        h = sigmoid(w[0] @ x)
        o = sigmoid(w[1] @ h)
        w[0] += rate * np.outer(w[1].T @ (y - o) * h * (1 - h), x)
        w[1] += rate * np.outer((y - o) * o * (1 - o), h)

    assert first_divergence(train).mistakes == ("slope left out", "thresholds not trained")


@pytest.mark.parametrize(
    ("move", "keep", "advice"),
    [
        (lambda step, w, prev, m: step + m * prev, True, "be the previous weight"),
        (lambda step, w, prev, m: (1 - m) * step + m * (w - prev), True, "moving average"),
        (lambda step, w, prev, m: step + m * (w - prev), False, "stays at its start"),
    ],
)
def test_slips_in_update_weights_are_told_apart(move, keep, advice):
    class Student(Neuron):
        def update_weights(self, settings):
            step, m = settings.rate * self.error, settings.momentum
            for s in self.synapses_in:
                old = s.weight
                s.weight += move(step * s.source.output, old, s.prev_weight, m)
                s.prev_weight = old if keep else s.prev_weight
            old = self.threshold
            self.threshold += move(-step, old, self.prev_threshold, m)
            self.prev_threshold = old if keep else self.prev_threshold

    assert advice in " ".join(first_divergence(Student).verdict.split())


@pytest.mark.parametrize("sizes", [[3, 4, 2], [2, 5, 3, 1]])
@pytest.mark.parametrize(
    ("bugs", "loss", "name"),
    [
        (["no rate"], "squared", "rate left off the thresholds"),
        (["summed"], "squared", "errors summed over the layer"),
        ([], "cross_entropy", "slope kept under cross-entropy"),
    ],
)
def test_slips_of_matrix_code_are_named(sizes, bugs, loss, name):
    net = Network(sizes, rate=0.3, loss=loss, seed=0)
    assert first_divergence(as_function(*bugs, sign=1), net, biases=True).mistakes == (name,)


class HalfMisspelt(Neuron):
    def slope(self):
        return super().slope()

    def update_weight(self, settings):
        pass


def test_a_misspelt_method_beside_a_correct_override_does_not_pass():
    with pytest.raises(SynnetError, match="update_weight be update_weights"):
        first_divergence(HalfMisspelt)
    with pytest.raises(SynnetError, match="update_weight be update_weights"):
        check_gradients(Network([2, 1], neuron_type=HalfMisspelt), [1, 1], [1])


def test_a_helper_with_a_similar_name_is_not_taken_for_a_misspelling():
    class Helped(HalfMisspelt):
        def hidden_train(self, settings):
            [self.update_weight(settings) for _ in range(1)]
            super().hidden_train(settings)

    assert first_divergence(Helped) is None
