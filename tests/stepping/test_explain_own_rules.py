"""Rules written as a user would write them are explained from their own source."""

import importlib.util
import inspect
import linecache
import math
import sys
from itertools import count

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from synnet import Gate, Network, Neuron, Optimizer, Stepper
from synnet.rule import gates
from tests.helpers import XOR_X, XOR_Y, bits
from tests.stepping import swish_and_oja
from tests.stepping.calculator import checked

SWISH_AND_OJA = inspect.getsource(swish_and_oja)
CELLS = count()


def from_file(source, folder):
    (folder / "mine.py").write_text(source)
    spec = importlib.util.spec_from_file_location("mine", folder / "mine.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


def from_cell(source, folder=None):
    name, scope = f"<cell {next(CELLS)}>", {"__name__": "__main__"}
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), scope)
    return scope


def from_ipython(source, folder):
    shell = pytest.importorskip("IPython.core.interactiveshell").InteractiveShell
    main = sys.modules["__main__"]
    try:
        shell = shell(ipython_dir=str(folder))
        shell.run_cell(source).raise_error()
    finally:
        sys.modules["__main__"] = main
    return shell.user_ns


def formulas(explanation):
    return {line.name.text: str(line).split(" = ")[1] for line in explanation.lines}


def explained(position, **options):
    stepper = Stepper(Network([2, 1], seed=0, **options), [[0.3, -0.8]], [1], engine="objects")
    stepper.seek(position)
    checked(stepper.explain(digits=4))
    return stepper.explain()


@pytest.mark.parametrize("load", [from_file, from_cell, from_ipython])
def test_swish_and_ojas_rule_are_explained_in_full(load, tmp_path):
    scope = load(SWISH_AND_OJA, tmp_path)
    fires, trains = (explained(at, gate=scope["Swish"], neuron_type=scope["Oja"]) for at in (1, 2))
    assert formulas(fires)["output"] == "activation / (1 + exp(−activation))"
    assert formulas(trains) == {
        "s": "1 / (1 + exp(−activation))",
        "slope": "output + s × (1 − output)",
        "error": "(target − output) × slope",
        "forgetting(i0→o0)": "output × old w",
        "w(i0→o0)": "old w + rate × output × (output(i0) − forgetting)",
        "forgetting(i1→o0)": "output × old w",
        "w(i1→o0)": "old w + rate × output × (output(i1) − forgetting)",
        "loss": "(target(o0) − output(o0))² / 2",
    }
    assert "observed" not in f"{fires}{trains}"


@pytest.mark.parametrize("edited", [False, True])
def test_without_its_true_source_a_rule_is_shown_as_observed(edited, tmp_path):
    if edited:
        scope = from_file(SWISH_AND_OJA, tmp_path)
        (tmp_path / "mine.py").write_text(SWISH_AND_OJA.replace("1 +", "2 +").replace("+=", "-="))
    else:
        exec(SWISH_AND_OJA, scope := {"__name__": "mine"})
    net = Network([2, 1], seed=0, gate=scope["Swish"], neuron_type=scope["Oja"])
    stepper = Stepper(net, [[0.3, -0.8]], [1])
    stepper.step()
    assert formulas(stepper.explain())["output"] == "Swish(activation)"
    stepper.step()
    lines = {line.name.text: line for line in stepper.explain().lines}
    weight = lines["w(i0→o0)"]
    assert (weight.terms, weight.value, weight.note) == ((), net["i0", "o0"].weight, "observed")
    assert lines["error"].terms
    assert "source of Oja.update_weights is missing or has changed" in str(stepper.explain())


class Rprop(Optimizer):
    memory = {"step": 0.1, "previous": 0.0}  # noqa: RUF012

    def move(self, gradient, last_move, memory, settings):
        if gradient * memory.previous > 0:
            memory.step = min(memory.step * 1.2, 50)
        elif gradient * memory.previous < 0:
            memory.step = max(memory.step / 2, 1e-6)
            gradient = 0.0
        memory.previous = gradient
        return -gates.sign(gradient) * memory.step


@pytest.mark.parametrize("notation", ["threshold", "bias"])
def test_an_optimizer_shows_its_memory_and_the_branch_that_it_took(notation):
    stepper = Stepper(Network([2, 1], seed=0, optimizer=Rprop), [[0.3, -0.8]], [1])
    stepper.net.notation = notation
    stepper.seek(4)
    lines = checked(stepper.explain())
    assert formulas(stepper.explain())[f"Δ{notation}"] == f"−sign(∂loss/∂{notation}) × step"
    assert (lines[f"step({notation})"].value, lines[f"step({notation})"].note) == (
        0.1 * 1.2,
        f"∂loss/∂{notation} × old previous > 0",
    )


class Python(Neuron):
    """Much of the language that is not arithmetic."""

    __limit = 0.25

    def calculate_output(self):
        norm = math.sqrt(sum(synapse.weight**2 for synapse in self.synapses_in))
        self.activation = -self.threshold
        for i in range(len(self.synapses_in)):
            synapse = self.synapses_in[i]
            self.activation += synapse.weight * synapse.source.output / norm

        def squash(x, *, gain=2):
            try:
                return 1 / (1 + math.exp(-gain * x))
            except OverflowError:
                return 0.0

        self.gate_output = self.output = squash(self.activation)

    def slope(self):
        return super().slope() + 0.1

    def update_weights(self, settings):
        self.steps = getattr(self, "steps", {})
        for i, synapse in enumerate(self.synapses_in):
            step, old = self.error * synapse.source.output, synapse.weight
            while abs(step) > self.__limit:
                step /= 2
            self.steps[i] = step
            synapse.weight, synapse.prev_weight = old + self.steps[i], old


def test_sums_helpers_tuples_and_super_are_followed():
    fires, trains = (formulas(explained(at, neuron_type=Python)) for at in (1, 2))
    assert fires == {
        "norm": "sqrt(w(i0→o0)² + w(i1→o0)²)",
        "activation": "−threshold + w(i0→o0) × output(i0) / norm + w(i1→o0) × output(i1) / norm",
        "output": "1 / (1 + exp(−gain × activation))",
    }
    assert (trains["derivative"], trains["slope"]) == ("output × (1 − output)", "derivative + 0.1")
    assert trains["steps(i1→o0)"] == "error × output(i1)"
    assert trains["w(i1→o0)"] == "old w + steps"


def test_a_long_sum_of_ones_own_is_folded_and_a_test_of_text_gets_no_note():
    class Squares(Neuron):
        def calculate_output(self):
            total, names = 0.5, ""
            for synapse in self.synapses_in:
                total += synapse.source.output**2
            for synapse in self.synapses_in:
                names += synapse.source.name
            if self.role == "output" and names.endswith(synapse.source.name):
                self.activation = self.output = total / 2

    stepper = Stepper(Network([9, 1], neuron_type=Squares), [range(9)], [1], engine="objects")
    stepper.step()
    lines = checked(stepper.explain(terms=2))
    assert str(lines["total"]).startswith("total = output(i7)² + output(i8)² + (8 smaller terms)")
    assert (lines["output"].value, lines["output"].note) == (204.5 / 2, "")


def test_a_librarys_functions_keep_their_meaning_and_need_few_digits():
    class Mixed(gates.Sigmoid):
        def calculate(self, a):
            return math.log(a, 2) + round(a, 1) + np.where(a > 0, a, 0)

    stepper = Stepper(Network([1, 1], gate=Mixed, init=0), [0], [1], engine="objects")
    stepper.net["o0"].threshold = -math.pi
    stepper.step()
    assert str(stepper.explain(digits=3).lines[-1]).split(" = ")[2:] == [
        "log(3.14, 2) + round(3.14, 1) + where(3.14 > 0, 3.14, 0)",
        "1.65 + 3.1 + 3.14",
        "7.89",
    ]


def test_a_loops_turns_know_their_synapse_and_leave_no_condition_behind():
    class Pairs(Neuron):
        def update_weights(self, settings):
            for synapse, share in [[synapse, 0.5] for synapse in self.synapses_in]:
                if synapse.source.output > 0:
                    part = share * self.error
                    synapse.weight += part
            else:
                self.threshold -= 0.5

    lines = checked(explained(2, neuron_type=Pairs))
    assert (lines["part(i0→o0)"].note, lines["threshold"].note) == ("output(i0) > 0", "")


def test_a_gate_that_poses_as_the_sigmoid_gets_its_own_formula():
    class Impostor(gates.Sigmoid):
        name = "sigmoid"

        def calculate(self, a):
            return a / 4

    assert formulas(explained(1, gate=Impostor))["output"] == "activation / 4"


def test_a_users_gradient_is_not_taken_for_that_of_the_loss():
    class Downhill(Neuron):
        def update_weights(self, settings):
            for synapse in self.synapses_in:
                gradient = self.error * synapse.source.output
                synapse.weight += settings.rate * gradient

    assert formulas(explained(2, neuron_type=Downhill))["w(i0→o0)"] == "old w + rate × gradient"


def test_explaining_changes_nothing_and_leaves_debuggers_their_hook():
    hooks = []

    class Watched(Gate):
        def calculate(self, a):
            hooks.append(sys.gettrace())
            return a * a

        def derivative(self, a, y):
            return 2 * a

    stepper = Stepper(Network([2, 2, 1], seed=0, gate=Watched), XOR_X, XOR_Y, engine="objects")
    for _ in range(6):
        stepper.step()
        before = bits(stepper.net)
        stepper.explain()
        assert bits(stepper.net) == before
    assert set(hooks) == {sys.gettrace()}


def arithmetic(*names):
    """Python expressions that are defined everywhere."""
    shapes = [
        "({} + {})", "({} - {})", "{} * {}", "{} / (2 + abs({}))", "max({}, {})", "min({}, {})",
        "(-{} - -{})", "({})**2 * {}", "math.tanh({}) * {}", "{} * math.exp(-abs({}))",
        "({0} if {0} > {1} else {1} / 3)", "math.sqrt(1 + abs({} - {}))",
    ]  # fmt: skip
    return st.recursive(
        st.sampled_from([*names, *names, "0.3", "2", "1", "0"]),
        lambda part: st.builds(str.format, st.sampled_from(shapes), part, part),
        max_leaves=4,
    )


DRAWN = """
import math
from synnet import Gate, Neuron

class Drawn(Gate):
    def calculate(self, a):
        return {}
    def derivative(self, a, y):
        return {}

class Rule(Neuron):
    def update_weights(self, settings):
        total = 0.0
        for s in self.synapses_in:
            part = {}
            total += part
            s.prev_weight = s.weight
            s.weight {}= {}
        self.threshold = {}
"""
OF_SYNAPSE = "s.weight", "s.source.output", "self.error", "settings.rate", "self.threshold"


@given(
    st.builds(
        DRAWN.format,
        arithmetic("a"),
        arithmetic("a", "y"),
        arithmetic(*OF_SYNAPSE),
        st.sampled_from(["", "+", "-", "*"]),
        arithmetic("part", *OF_SYNAPSE),
        arithmetic("total", "self.threshold", "self.output"),
    ),
    st.sampled_from(["threshold", "bias"]),
    st.integers(2, 12),
)
def test_the_printed_arithmetic_of_a_drawn_rule_gives_the_real_numbers(source, notation, digits):
    scope = from_cell(source)
    net = Network([3, 1], seed=digits, gate=scope["Drawn"], neuron_type=scope["Rule"])
    net.notation = notation
    stepper, neuron = Stepper(net, [[0.3, -0.8, 0.55]], [0.7], engine="objects"), net["o0"]
    weights = {f"w({s.source.name}→o0)": s for s in neuron.synapses_in}
    for fields in ("activation", "output"), ("error", notation):
        stepper.step()
        lines = checked(stepper.explain(digits))
        assert [lines[field].value for field in fields] == [getattr(neuron, f) for f in fields]
        assert "observed" not in str(stepper.explain())
    assert [lines[name].value for name in weights] == [s.weight for s in weights.values()]


def test_a_rule_that_does_not_repeat_itself_shows_what_was_observed():
    noise = count()

    class Noisy(Neuron):
        def calculate_output(self):
            super().calculate_output()
            self.output += next(noise) / 100

    explanation = explained(1, neuron_type=Noisy)
    output = explanation.lines[-1]
    assert (output.value, output.note) == (explanation.event.after.output, "observed")
    assert "gave other numbers" in str(explanation)
