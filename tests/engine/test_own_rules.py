"""Users' own gates and neurons: compiled to the same bits, or run on the objects with a reason."""

import math
import random
import warnings

import numpy as np
import pytest

from synnet import Gate, Network, Neuron, SynnetError
from synnet.engine import choose
from synnet.engine._compiled import kernels
from synnet.engine._compiled.machine import CompiledMachine
from synnet.errors import DivergedError
from synnet.rule.gates import Sigmoid
from tests.helpers import XOR_X, XOR_Y, assert_engines_agree, bits, random_data

# As typed into a notebook: there is no source file to read.
CELL = """
import math
from synnet import Gate, Neuron
from synnet.engine._compiled.machine import CompiledMachine
from synnet.errors import DivergedError
from synnet.rule.gates import Sigmoid

LIMIT = 0.02

def clip(value, limit=LIMIT):
    return limit if value > limit else -limit if value < -limit else value

class Swish(Sigmoid):
    def __init__(self, beta):
        self.beta = beta

    def calculate(self, a):
        return a * super().calculate(self.beta * a)

    def derivative(self, a, y):
        s = Sigmoid.calculate(self, self.beta * a)
        return s + self.beta * y * (1 - s) + LIMIT * math.sin(a) ** 3 + LIMIT * y**2

class Clipping(Neuron):
    smoothing = 0.9

    def __init__(self, *args):
        super().__init__(*args)
        self.updates, self.mean, self.clipped, self.notes = 0, 0, False, []

    def calculate_output(self):
        super().calculate_output()
        self.mean = self.smoothing * self.mean + (1 - self.smoothing) * self.output

    def slope(self):
        return super().slope() + LIMIT * self.output**2

    def update_weights(self, settings):
        self.updates += 1
        self.clipped = abs(self.error) > LIMIT
        self.error = clip(self.error / len(self.synapses_in))
        super().update_weights(settings=settings)
"""


def from_cell(source=CELL, beta=1.5):
    exec(source, scope := {"__name__": "__main__"})
    net = Network([3, 10, 5, 2], dropout=0.2, neuron_type=scope["Clipping"], seed=0)
    for neuron in net.layers[1]:
        neuron.gate = scope["Swish"](beta)
    net["h2_1"].smoothing = 0.5
    return net


def test_own_gates_and_neurons_compile_to_the_same_bits():
    compiled, plain = from_cell(), from_cell()
    X, Y = random_data(plain, 20)
    assert compiled.fit(X, Y, 5, engine="compiled") == plain.fit(X, Y, 5, engine="objects")
    assert bits(compiled) == bits(plain)
    assert np.array_equal(
        compiled.predict(X, engine="compiled"), plain.predict(X, engine="objects")
    )
    assert [vars(neuron) for neuron in compiled.neurons] == [
        vars(neuron) for neuron in plain.neurons
    ]
    assert repr(compiled["o0"].updates) == "100"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("LIMIT = 0.02", "LIMIT = 0.03"),
        ("value > limit", "value > 2 * limit"),
        ("limit=LIMIT", "limit=0.5"),
        ("math.sin", "math.cos"),
        ("** 3", "** 5"),
        ("updates += 1", "updates += 2"),
    ],
)
def test_an_edited_rule_never_runs_its_old_code(old, new):
    original, edited = from_cell(), from_cell(CELL.replace(old, new))
    assert_engines_agree(original)
    assert_engines_agree(edited)
    states = [(bits(net), vars(net["o0"])) for net in (original, edited)]
    assert states[0] != states[1]


def test_a_parameter_or_a_constant_takes_a_new_value_with_no_new_code():
    assert_engines_agree(from_cell())
    before = kernels._machine_code.cache_info().misses
    assert_engines_agree(
        from_cell(CELL.replace("LIMIT = 0.02", "LIMIT = 0.5").replace("=LIMIT", "=0.02"), beta=2.0)
    )
    assert kernels._machine_code.cache_info().misses == before


def test_a_patched_built_in_gate_is_compiled_afresh(monkeypatch):
    net = Network([1, 1], init=(0, 0))
    assert net.predict([[0]], engine="compiled") == 0.5
    monkeypatch.setattr(Sigmoid, "calculate", lambda self, a: 0.25)
    assert net.predict([[0]], engine="compiled") == 0.25


class Noisy(Gate):
    def calculate(self, a):
        return a + 0 * random.random()

    def derivative(self, a, y):
        return 1.0


class WithNumpy(Noisy):
    def calculate(self, a):
        return float(np.tanh(a))


class Logging(Neuron):
    log = []  # noqa: RUF012

    def wake(self):
        self.log.append(1)
        super().wake()


class Summing(Neuron):
    def slope(self):
        return sum(synapse.weight for synapse in self.synapses_in) / 100


class Rounding(Noisy):
    def calculate(self, a):
        return round(a, 1)


class Watching(Neuron):
    def __setattr__(self, name, value):
        super().__setattr__(name, value)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"neuron_type": Summing}, "cannot make or change text, lists"),
        ({"gate": Rounding}, "round.. to some digits"),
        ({"gate": Noisy}, "random is not known to give Python's result"),
        ({"gate": WithNumpy}, "tanh .* use math.tanh"),
        ({"neuron_type": Logging}, r"test_own_rules.py, line \d+\): log is a list"),
        ({"neuron_type": Watching}, "redefines __setattr__"),
    ],
)
def test_what_cannot_compile_runs_on_the_objects_with_one_message(options, why, monkeypatch):
    monkeypatch.setattr(choose, "sample_seconds", lambda plan: 100)
    net = Network([2, 1], rate=0.01, seed=0, **options)
    with pytest.warns(UserWarning, match=why) as messages:
        assert net.fit(XOR_X, XOR_Y, 2).engine == "objects"
    assert [message.filename for message in messages] == [__file__]
    with warnings.catch_warnings(action="error"):
        net.fit(XOR_X, XOR_Y, 2)
    with pytest.raises(SynnetError, match=why):
        net.fit(XOR_X, XOR_Y, 2, engine="compiled")


def test_a_method_replaced_on_one_neuron_is_not_ignored():
    net = Network([2, 1], neuron_type=type("Plain", (Neuron,), {}))
    net["o0"].wake = lambda: math.nan
    with pytest.raises(SynnetError, match="wake is both code of a class and an attribute"):
        net.fit(XOR_X, XOR_Y, 2, engine="compiled")


def gate_of(calculate):
    exec(f"def calculate(self, a):\n{calculate}", scope := {"math": math})
    return type("Own", (Gate,), {"calculate": scope["calculate"], "derivative": lambda *_: 1.0})


def passing_on(gate):
    net = Network([1, 1], gate=gate, init=(1, 1))
    net["o0"].threshold = 0
    return net


SOFTPLUS = " try:\n  return math.log(1 + math.exp(a))\n except OverflowError:\n  return a"


@pytest.mark.parametrize(
    "body",
    [
        SOFTPLUS,
        " return pow(a, 3) + a ** 2 + abs(a) ** 0.5",
        " return a % 0.3 + -a % -0.7",
        " return int(a * 7) // 3 + round(a) % 4 + math.floor(a) + (a > 0)",
        " return int(a * 1e17) * 1000 % 7",
        " return max(0, a) * min(a, 1, -a) if -1 < a <= 5 and a else -1",
        " total = 0\n for k in range(1, 5):\n  if k > a: break\n  total += a / k\n return total",
        " for k in range(int(abs(a)) % 5):\n  if k * a > 2: return k\n return 0.5",
        " try:\n  return 1 / a\n except ZeroDivisionError:\n  return 7.0",
    ],
)
def test_compiled_arithmetic_is_pythons(body):
    values = [0.15, -0.15, 0.0, 2.5, 3.5, -7.25, 800.0, 1e-9, *np.linspace(-6, 6, 97).tolist()]
    net = passing_on(gate_of(body))
    for some in values, values[7:]:  # the second has nothing that the objects must handle
        expected = [net["o0"].gate.calculate(a) for a in some]
        assert net.predict(some, engine="compiled").ravel().tolist() == expected


@pytest.mark.parametrize("engine", ["objects", "compiled"])
def test_a_textbook_sigmoid_that_overflows_names_its_neuron(engine):
    net = passing_on(gate_of(" return 1 / (1 + math.exp(-a))"))
    with pytest.raises(DivergedError, match="neuron o0 gave a number too large"):
        net.predict([0, -800], engine=engine)
    with pytest.raises(DivergedError, match="row 1: neuron o0"):
        net.fit([0, -800], [0.5, 0.5], 1, shuffle=False, engine=engine)
    with pytest.raises(DivergedError):
        net.feed_forward([-800])


class Congruential(Neuron):
    state, multiplier = 1, 1103515245

    def slope(self):
        self.state = (self.state * self.multiplier + 12345) % 2**31
        return super().slope() * (1 + self.state / 2**33)


@pytest.mark.parametrize("multiplier", [1103515245, 6364136223846793005])
def test_whole_numbers_stay_whole_even_past_64_bits(multiplier):
    net, state = Network([2, 3, 1], neuron_type=Congruential, seed=0), 1
    net["o0"].multiplier = multiplier
    assert_engines_agree(net)
    for _ in range(3 * 19):
        state = (state * multiplier + 12345) % 2**31
    assert repr(net["o0"].state) == repr(state)


class Adagrad(Neuron):
    """Gives its synapses an attribute when it first needs one."""

    def update_weights(self, settings):
        for synapse in self.synapses_in:
            synapse.squares = getattr(synapse, "squares", 0) + synapse.gradient**2
            synapse.prev_weight = synapse.weight
            synapse.weight -= settings.rate * synapse.gradient / math.sqrt(synapse.squares + 1e-8)


def test_a_synapses_own_attribute_is_compiled_with_the_neurons_side_by_side():
    net = Network([3, 8, 2], neuron_type=Adagrad, seed=0)
    assert_engines_agree(net)
    assert all(synapse.squares > 0 for synapse in net.synapses)
    assert CompiledMachine(net.plan()).packed.columns.layout.groups[3].sort.width == 8


def test_a_network_of_built_in_parts_is_known_to_be_stock():
    # Otherwise all would stay right, but every step would copy the whole network.
    net = Network([2, 2, 2], output_gate="softmax", optimizer="adam")
    assert net.plan().is_stock
    assert not Network([2, 1], neuron_type=type("Mine", (Neuron,), {})).plan().is_stock
