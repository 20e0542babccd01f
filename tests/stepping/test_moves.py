import os
import signal
import tracemalloc
from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synnet import Network, Neuron, Stepper, SynnetError
from synnet.errors import DivergedError
from synnet.stepping import checkpoints, not_finite
from tests.helpers import XOR_X, XOR_Y, bits, dags, random_data


def xor(engine="objects", **settings):
    net = Network([2, 3, 1], **{"seed": 0, "dropout": 0.3, **settings})
    return Stepper(net, XOR_X, XOR_Y, engine=engine)


def walked(net, X, Y, position):
    """Return a fresh run that has taken nothing but single steps forward."""
    stepper = Stepper(net, X, Y, engine="objects")
    for _ in range(position):
        stepper.step()
    return stepper


MOVES = [f"{way}{unit}" for way in ("step", "back") for unit in ("", "_layer", "_sample", "_epoch")]
moves = st.lists(
    st.tuples(st.sampled_from(MOVES), st.integers(0, 3))
    | st.tuples(st.just("seek"), st.integers(0, 400)),
    max_size=10,
)


@given(dags(momentum=0.5), moves)
def test_any_mix_of_moves_ends_as_a_fresh_run_to_that_position(net, moves):
    X, Y = random_data(net, rows=3)
    twin, stepper = net.copy(), Stepper(net, X, Y, engine="objects")
    for method, argument in moves:
        assert getattr(stepper, method)(argument) == stepper.event
    fresh = walked(twin, X, Y, stepper.position)
    assert bits(net) == bits(twin)
    assert stepper.event == fresh.event
    assert [*islice(stepper, 30)] == [*islice(fresh, 30)]  # the shuffle came back too


@given(dags(momentum=0.5), st.booleans())
def test_stepping_whole_epochs_equals_fit(net, shuffle):
    X, Y = random_data(net)
    twin, stepper = net.copy(), Stepper(net, X, Y, shuffle, engine="objects")
    history = twin.fit(X, Y, epochs=3, shuffle=shuffle, engine="objects")
    while stepper.epoch < 3:
        stepper.step()
    assert bits(net) == bits(twin)
    assert stepper.losses.tolist() == history.loss


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_long_jumps_agree_with_single_steps_after_checkpoints_are_thinned(engine, monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET", 50_000)
    targets = np.random.default_rng(0).integers(0, 12_000, 60).tolist()
    targets += [*range(8200, 8150, -1), 0]
    fresh, expected = xor(), {}
    for position in sorted(set(targets)):
        while fresh.position < position:
            fresh.step()
        expected[position] = bits(fresh.net), fresh.event
    stepper = xor(engine)
    for position in targets:
        event = stepper.seek(position)
        assert (bits(stepper.net), event) == expected[position]
    assert stepper.losses.tolist() == fresh.losses.tolist()


def test_a_long_compiled_run_equals_fit_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(checkpoints, "BUDGET", 200_000)
    X, Y = random_data(Network([2, 1]), rows=100)
    stepper = Stepper(Network([2, 3, 1], seed=0, dropout=0.3), X, Y)
    twin = stepper.net.copy()
    history = twin.fit(X, Y, epochs=20_000, engine="compiled")
    tracemalloc.start()
    stepper.step_epoch(20_000)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert bits(stepper.net) == bits(twin)
    assert stepper.losses.tolist() == history.loss
    assert held < 1_500_000


def test_neurons_fire_in_order_and_train_in_reverse():
    events = [*islice(xor(), 9)]
    order = ["h1_0", "h1_1", "h1_2", "o0"]
    assert [event.neuron for event in events] == [*order, *order[::-1], "h1_0"]
    assert [event.phase for event in events] == ["forward"] * 4 + ["backward"] * 4 + ["forward"]
    assert [event.sample for event in events] == [0] * 8 + [1]
    assert [event.loss is not None for event in events] == [False] * 7 + [True, False]


def test_an_event_gives_its_place_in_the_epoch_and_its_row():
    stepper = xor()
    events = [stepper.step_sample() for _ in range(8)]
    assert [(e.epoch, e.sample) for e in events] == [(e, s) for e in (0, 1) for s in range(4)]
    assert sorted(event.row for event in events[4:]) == [0, 1, 2, 3]
    assert all(list(event.inputs) == XOR_X[event.row] for event in events)


def test_an_event_is_an_immutable_record_of_before_and_after():
    stepper = xor(dropout=0)
    stepper.seek(4)
    old = stepper.net["h1_1", "o0"].weight
    event = stepper.step()
    new = stepper.net["h1_1", "o0"].weight
    stepper.step_epoch()
    assert event.changes["h1_1", "o0"] == (old, new)
    assert "output" not in event.changes
    with pytest.raises(AttributeError):
        event.neuron = "other"


@pytest.mark.parametrize(
    ("method", "positions"),
    [
        ("step_layer", [43, 44, 45, 48]),
        ("back_layer", [40, 37, 36, 35]),
        ("step_sample", [48, 56]),
        ("back_sample", [40, 32]),
        ("step_epoch", [64, 96]),
        ("back_epoch", [32, 0, 0]),
    ],
)
def test_a_move_by_unit_ends_where_such_a_unit_ends(method, positions):
    stepper = xor()
    stepper.seek(41)
    assert [(getattr(stepper, method)(), stepper.position)[1] for _ in positions] == positions


def test_a_move_by_batch_knows_that_the_last_batch_of_an_epoch_is_shorter():
    stepper = Stepper(Network([2, 1], batch_size=3, seed=0), XOR_X, XOR_Y)
    ends = [(stepper.step_batch().phase, stepper.samples, stepper.place_in_batch) for _ in range(3)]
    assert ends == [("update", 3, (3, 3)), ("update", 4, (1, 1)), ("update", 7, (3, 3))]
    stepper.step()
    assert [(stepper.back_batch(n), stepper.samples)[1] for n in (1, 2, 5)] == [7, 3, 0]


def test_each_field_of_an_event_holds_what_its_name_says():
    net = Network([1, 1, 1], gate="tanh", rate=0.3, momentum=0.2, weight_decay=0.1, seed=0)
    neuron, output = net["h1_0"], net["o0"]
    neuron.dropout, neuron.threshold_frozen, weight = 0.2, True, net["h1_0", "o0"].weight
    event = Stepper(net, [[0.7]], [0.4]).step_epoch(1)._asdict()
    assert event.pop("before").error == 0 != event.pop("after").error
    assert event.pop("loss") == event.pop("epoch_loss") == (0.4 - output.output) ** 2 / 2
    assert event == {
        "position": 4, "epoch": 0, "sample": 0, "row": 0, "neuron": "h1_0", "phase": "backward",
        "role": "hidden", "gate": "tanh", "sources": ("i0",), "inputs": (0.7,), "frozen": (False,),
        "threshold_frozen": True, "dests": ("o0",), "dest_weights": (weight,),
        "dest_errors": (output.error,), "slope": (1 - neuron.gate_output**2) * 1.25, "target": None,
        "dropped": False, "scale": 1.25, "saturated": False, "rate": 0.3, "momentum": 0.2,
        "weight_decay": 0.1, "loss_name": "squared", "custom": (), "time": None, "finite": True,
        "diverged": False,
    }  # fmt: skip


def test_going_back_stops_at_the_start():
    stepper = xor()
    start = bits(stepper.net)
    stepper.step(3)
    assert stepper.back(10) is None
    assert (stepper.position, bits(stepper.net)) == (0, start)


def test_a_subclass_runs_its_own_methods_and_its_own_fields_travel_too():
    class Counting(Neuron):
        def update_weights(self, settings):
            self.moves = [*getattr(self, "moves", ()), self.error]
            self.trace = np.array(self.moves)
            super().update_weights(settings)

    stepper = xor(neuron_type=Counting)
    stepper.step_sample(40)
    stepper.back_sample(15)
    assert len(stepper.net["o0"].moves) == len(stepper.net["o0"].trace) == 25
    assert stepper.edits == []


def test_changing_the_callers_data_does_not_rewrite_the_past():
    X = np.array(XOR_X, dtype=float)
    stepper = Stepper(Network([2, 1], seed=0), X, XOR_Y)
    event = stepper.seek(21)
    X += 1
    stepper.seek(0)
    assert stepper.seek(21) == event
    assert not stepper.X.flags.writeable


def test_an_excursion_leaves_no_trace():
    stepper = xor()
    stepper.seek(45)
    before = bits(stepper.net)
    with stepper.excursion():
        stepper.step_epoch(5)
    assert (bits(stepper.net), stepper.furthest, len(stepper.losses)) == (before, 45, 1)


def test_a_rule_that_raises_leaves_the_stepper_on_the_step_before():
    class Faulty(Neuron):
        def hidden_train(self, settings):
            super().hidden_train(settings)
            raise ZeroDivisionError

    stepper = xor(neuron_type=Faulty, dropout=0)
    with pytest.raises(ZeroDivisionError):
        stepper.step_sample()
    fresh = walked(xor(dropout=0).net, XOR_X, XOR_Y, 5)
    assert (stepper.position, bits(stepper.net)) == (5, bits(fresh.net))


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
def test_ctrl_c_in_a_long_jump_leaves_a_true_position():
    class Interrupting(Neuron):
        calls = 0

        def calculate_output(self):
            Interrupting.calls += 1
            if Interrupting.calls == 1000:
                signal.raise_signal(signal.SIGINT)
            super().calculate_output()

    stepper = xor(neuron_type=Interrupting)
    with pytest.raises(KeyboardInterrupt):
        stepper.seek(10**12)
    assert stepper.position > 1900
    assert bits(stepper.net) == bits(walked(xor().net, XOR_X, XOR_Y, stepper.position).net)


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_diverging_run_ends_on_the_guilty_step_and_can_go_back(engine):
    settings = {"gate": "linear", "rate": 3, "dropout": 0}
    guilty = next(event for event in xor(**settings) if event.diverged)
    stepper = xor(engine, **settings)
    for move in lambda: stepper.step_epoch(1000), stepper.step, stepper.run:
        with pytest.raises(DivergedError, match=r"neuron o0 .* loss has exploded"):
            move()
        assert stepper.position == stepper.event.position == guilty.position
    stepper.seek(0)
    assert stepper.run(not_finite()).position == guilty.position
    stepper.seek(0)
    stepper.net.rate = 0.01
    assert stepper.step_epoch(50).finite


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda s: s.seek(-1), "position must be a whole number"),
        (lambda s: s.step(1.5), "count must be a whole number"),
        (lambda s: s.step(True), "count must be a whole number"),
        (lambda s: s.run(0.01), "such as loss_below"),
        (lambda s: s.run("h1_9"), "no neuron named 'h1_9'"),
        (lambda s: s.run(lambda event: s.back()), "not move it"),
        (lambda s: Stepper([2, 1], XOR_X, XOR_Y), "needs a Network"),
        (lambda s: Stepper(s.net, [[1]], [1]), "must have length 2"),
    ],
)
def test_a_mistake_gets_a_clear_message(mistake, message):
    with pytest.raises(SynnetError, match=message):
        mistake(xor())


@pytest.mark.parametrize("method", ["slope", "move_weight", "weight_gradient", "apply_gradients"])
def test_an_event_names_each_method_that_a_subclass_replaces(method):
    def same(*arguments):
        return getattr(Neuron, method)(*arguments)

    net = Network([2, 1], neuron_type=type("Mine", (Neuron,), {method: same}))
    assert Stepper(net, XOR_X, XOR_Y).step().custom == (method,)
    assert Stepper(Network([2, 1]), XOR_X, XOR_Y).step().custom == ()
