"""Each lesson shows what its words promise."""

import numpy as np
import pytest

from synnet.viewer.lessons import LESSONS
from tests.viewer.commands import do, start


class Opened:
    """A lesson, or one of its things to try, open in the page."""

    def __init__(self, name, attempt=None):
        self.session = start("xor")
        self.frame = do(self.session, "lesson", name=name, attempt=attempt)
        self.stepper, self.net = self.session.stepper, self.session.stepper.net

    def play(self, epoch):
        while (left := epoch - self.stepper.epoch) > 0:
            assert "error" not in self.session.answer(
                {"do": "play", "unit": "epoch", "count": left}
            )
        return self

    def step(self, unit):
        self.session.step(unit)
        return self.stepper.event

    def diagnosis(self):
        do(self.session, "diagnose")
        return str(do(self.session, "look"))

    @property
    def weights(self):
        return [synapse.weight for synapse in self.net.synapses]

    @property
    def accuracy(self):
        return ((self.net.predict(self.stepper.X) > 0.5) == self.stepper.Y).mean()

    @property
    def loss(self):
        return self.net.evaluate(self.stepper.X, self.stepper.Y).mean()

    @property
    def held_loss(self):
        return self.net.evaluate(*self.session.experiment.held_out()).mean()

    @property
    def hidden_outputs(self):
        return self.net.layers[1].forward(self.stepper.X)


def tried(name, epoch):
    """Return the lesson and then each of its things to try, played to that epoch."""
    return [Opened(name, attempt).play(epoch) for attempt in (None, *LESSONS[name].tries)]


def test_every_lesson_is_short_and_has_a_test():
    for name, lesson in LESSONS.items():
        assert len(lesson.text) < 300
        assert any(each.startswith(f"test_{name}_") for each in globals())


def test_perceptron_moves_after_a_wrong_answer_and_rests_unless_on_xor():
    lesson, seen = Opened("perceptron"), set()
    for _ in range(12):
        before = lesson.net.outputs[0].threshold, lesson.weights
        is_wrong = lesson.step("sample").loss > 0
        seen.add((is_wrong, before != (lesson.net.outputs[0].threshold, lesson.weights)))
    assert seen == {(True, True), (False, False)}
    *easy, xor = tried("perceptron", 20)
    for each in easy:
        assert (each.accuracy, each.weights) == (1, each.play(40).weights)
    assert min(xor.play(200).stepper.losses) > 0


def test_xor_takes_hidden_neurons_that_are_not_linear():
    alone, hidden, linear = tried("xor", 300)
    assert max(alone.accuracy, linear.accuracy) < hidden.accuracy == 1


def test_features_let_one_neuron_learn_the_circles():
    plain, squares = tried("features", 50)
    assert (plain.accuracy < 0.7, squares.accuracy, len(squares.net.layers)) == (True, 1, 2)


def test_rate_too_high_jumps_and_too_low_crawls():
    high, good, low = tried("rate", 100)
    assert (np.diff(high.stepper.losses) > 0).mean() > 0.3
    assert (np.diff(low.stepper.losses) < 0).all()
    assert min(*high.stepper.losses, low.loss) > 0.5 > 0.05 > good.loss
    assert "The rate, 3, is too high" in high.diagnosis()


def test_twins_stay_alike():
    same, random = tried("twins", 300)
    assert np.ptp(same.hidden_outputs, axis=1).max() == 0
    assert np.abs(np.corrcoef(random.hidden_outputs.T) - np.eye(4)).max() < 0.99
    assert same.accuracy < 0.75 < 0.95 < random.accuracy


def test_dead_relus_come_from_a_high_rate():
    fast, slow = tried("dead", 50)
    assert fast.hidden_outputs.any(axis=0).mean() < 0.5
    assert slow.hidden_outputs.any(axis=0).all()
    assert "give 0 with a slope of 0" in fast.diagnosis()


def test_vanishing_gradients_stop_deep_sigmoids_alone():
    deep, tanh, shallow = tried("vanishing", 200)
    sizes = [max(abs(neuron.error) for neuron in layer) for layer in deep.net.layers[1:]]
    assert sizes == sorted(sizes)
    assert sizes[0] < sizes[-1] / 1000
    assert (deep.frame["scene"]["show"], np.ptp(deep.stepper.losses[5:]) < 0.02) == (
        "gradients",
        True,
    )
    assert deep.accuracy < 0.6 < 0.95 < min(tanh.accuracy, shallow.accuracy)


def test_overfitting_raises_the_held_out_loss_unless_it_is_held_back():
    early = Opened("overfitting").play(50)
    late, decay, small = tried("overfitting", 1000)
    assert len(late.stepper.X) == 40
    assert late.loss < early.loss / 2
    assert late.held_loss > 2 * max(early.held_loss, decay.held_loss, small.held_loss)


def test_dropout_keeps_the_held_out_loss_low():
    dropout, none = tried("dropout", 1000)
    assert none.loss < dropout.loss
    assert none.held_loss > 2 * dropout.held_loss
    dropped = [
        neuron.dropped
        for _ in range(30)
        if dropout.step("sample")
        for neuron in dropout.net.layers[1]
    ]
    assert np.mean(dropped) == pytest.approx(0.3, abs=0.07)


def test_optimizers_rank_as_told():
    plain, momentum, adam = tried("optimizers", 1000)
    assert plain.loss > 2 * momentum.loss > 4 * adam.loss
    assert {each.net.rate for each in (plain, momentum, adam)} == {0.01}


def count_numbers(net):
    """Count the weights and thresholds that can move, and each shared one once."""
    parts = [s for s in net.synapses if not s.frozen]
    parts += [n for n in net.plan().active if not n.threshold_frozen]
    return len({part.share or part for part in parts})


def test_filter_finds_a_bar_anywhere_with_fewer_numbers():
    both = tried("filter", 50)
    filters, dense = (each.net for each in both)
    assert (count_numbers(filters), count_numbers(dense)) == (55, 323)
    X, Y = both[0].session.experiment.held_out()
    scores = [
        (net.predict(X).argmax(axis=1) == Y.argmax(axis=1)).mean() for net in (dense, filters)
    ]
    assert scores[0] < 0.85 < 0.97 < scores[1]
    pooled = filters.layers[2].forward(filters.layers[1].forward(X))
    is_a = {neuron.name: Y[:, i] == 1 for i, neuron in enumerate(filters.outputs)}
    horizontal, vertical = (
        pooled[next(is_a[name] for name in is_a if word in name)] for word in ("horiz", "vert")
    )
    assert (horizontal.min(axis=0) > vertical.max(axis=0)).any()


def test_memory_is_learned_when_short_and_fades_when_long():
    lesson = Opened("memory")
    times = [lesson.step("neuron").time for _ in range(60)]
    assert times == sorted(times[:30]) + sorted(times[:30], reverse=True)
    short, long = tried("memory", 20)
    assert short.loss < 0.05 < 0.6 < long.loss
    pull = np.abs(long.net.saliency(long.stepper.X[:20], long.stepper.Y[:20])).mean(axis=0)
    assert pull[0] < pull[-1] / 100
