import re
import subprocess
from html.parser import HTMLParser
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from synnet import Model, Network, Stepper
from tests.helpers import MAZUR_TARGET, MAZUR_X, XOR_X, XOR_Y, bits, dags, mazur, random_data
from tests.programs import need_latex
from tests.stepping.calculator import checked, evaluate

NAMES = ['"q" it\'s', "<b>&", "$x_1$", "50%", "a\\b", "Привет мир", "a|b {c} *d* [e]--f"]


OPTIONS = [
    {},
    {"optimizer": "adam", "momentum": 0},
    {"optimizer": "nesterov", "l1": 0.01},
    {"optimizer": "rmsprop", "momentum": 0, "batch_size": 2},
]


@given(
    st.sampled_from(OPTIONS).flatmap(lambda options: dags(**options)),
    st.sampled_from(["threshold", "bias"]),
    st.sampled_from([2, 3, 6, 9, 17]),
)
def test_the_printed_equations_evaluate_to_the_neurons_real_values(net, notation, digits):
    net.notation = notation
    stepper = Stepper(net, *random_data(net))
    stepper.step_sample(3)
    for event in islice(stepper, 3 * (len(net.neurons) - len(net.inputs))):
        explanation = stepper.explain(digits, terms=3)
        neuron, lines = net[event.neuron], checked(explanation)
        moves = event.phase == "update" or (event.action == "trains" and net.batch_size == 1)
        fields = {"forward": ["output"], "backward": ["error"], "update": []}[event.phase]
        for field in fields + [notation] * moves:
            assert lines[field].value == getattr(neuron, field)
        weights = {f"w({s.source.name}→{neuron.name})": s.weight for s in neuron.synapses_in}
        shown = weights.keys() & lines.keys()
        assert all(lines[name].value == weights[name] for name in shown)
        assert len(shown) >= min(3, len(weights)) * moves
        assert stepper.edits == []
        assert not re.search(
            "observed|" + {"bias": "threshold"}.get(notation, "bias"), str(explanation)
        )


def test_a_weights_change_is_split_into_gradient_and_momentum():
    stepper = Stepper(Network([2, 2, 1], seed=0, rate=0.3, momentum=0.6), XOR_X, XOR_Y)
    stepper.seek(9)
    net, synapse = stepper.net, stepper.net["h1_0", "o0"]
    last_move = synapse.weight - synapse.prev_weight
    stepper.step()
    gradient, move, weight = (
        line for line in stepper.explain().lines if line.synapse == ("h1_0", "o0")
    )
    assert str(gradient).startswith("∂loss/∂w(h1_0→o0) = −error × output(h1_0) = ")
    assert (gradient.value, weight.value) == (synapse.gradient, synapse.weight)
    assert {term.part: term.value for term in move.terms} == pytest.approx(
        {"gradient": 0.3 * net["o0"].error * net["h1_0"].output, "momentum": 0.6 * last_move}
    )


def formulas(stepper, position):
    stepper.seek(position)
    return {name: str(line).split(" = ")[1] for name, line in checked(stepper.explain()).items()}


def test_copies_and_idle_terms_get_no_place():
    stepper = Stepper(Network([1, 1], seed=0, momentum=0), [0.3], [1])
    assert formulas(stepper, 1) == {
        "sum": "w(i0→o0) × output(i0)",
        "activation": "sum − threshold",
        "output": "1 / (1 + exp(−activation))",
    }
    assert formulas(stepper, 2) == {
        "slope": "output × (1 − output)",
        "error": "(target − output) × slope",
        "∂loss/∂w(i0→o0)": "−error × output(i0)",
        "Δw(i0→o0)": "−rate × ∂loss/∂w",
        "w(i0→o0)": "old w + Δw",
        "∂loss/∂threshold": "error",
        "Δthreshold": "−rate × ∂loss/∂threshold",
        "threshold": "old threshold + Δthreshold",
        "loss": "(target(o0) − output(o0))² / 2",
    }


def test_a_bias_is_added_and_moves_as_a_weight_does():
    net = Network([1, 1], seed=0, optimizer="adam")
    net.notation = "bias"
    stepper = Stepper(net, [1], [1])
    assert formulas(stepper, 3)["activation"] == "sum + bias"
    written = formulas(stepper, 4)
    assert (written["∂loss/∂bias"], written["bias"]) == ("−error", "old bias + Δbias")
    lines = checked(stepper.explain())
    for name in "mean({})", "mean square({})", "corrected mean({})":  # its input is always 1
        assert lines[name.format("bias")].value == lines[name.format("i0→o0")].value
        assert written[name.format("bias")] == written[name.format("i0→o0")].replace("∂w", "∂bias")


@pytest.mark.parametrize("notation", ["threshold", "bias"])
def test_a_clipped_or_penalised_gradient_has_a_name_of_its_own(notation):
    net = Network([1, 1], seed=0, momentum=0, l1=0.1, weight_decay=0.2, notation=notation)
    penalties = "weight decay × old w + l1 × sign(old w)"
    written = formulas(Stepper(net.copy(), [1], [1]), 2)
    assert written["∂loss/∂w(i0→o0)"] == "−error × output(i0)"
    assert written["penalised gradient(i0→o0)"] == f"∂loss/∂w + {penalties}"
    net.clip = 0.01
    written = formulas(Stepper(net, [1], [1]), 2)
    assert written["clipped gradient(i0→o0)"] == "max(−clip, min(∂loss/∂w, clip))"
    assert written["penalised gradient(i0→o0)"] == f"clipped gradient + {penalties}"
    assert written["Δw(i0→o0)"] == "−rate × penalised gradient"
    assert written[f"Δ{notation}"] == "−rate × clipped gradient"


def test_softmax_shows_its_normalising_and_its_loss():
    net = Network([1, 2], seed=0, output_gate="softmax", loss="cross_entropy")
    stepper = Stepper(net, [[0.3]], [[0, 1]])
    assert "output" not in formulas(stepper, 1)
    written = formulas(stepper, 2)
    assert written["largest"] == "max(activation(o0), activation(o1))"
    assert written["exponential(o0)"] == "exp(activation(o0) − largest)"
    assert written["output(o0)"] == "exponential(o0) / total"
    assert checked(stepper.explain())["output(o0)"].value == net["o0"].output
    assert formulas(stepper, 4)["loss"] == "−target(o1) × ln(output(o1))"


def test_a_batch_adds_its_gradients_up_and_then_moves_by_their_mean():
    net = Network([1, 1], seed=0, batch_size=2)
    stepper = Stepper(net, [0.3, 0.9, 0.5], [1, 0, 1], shuffle=False)
    assert formulas(stepper, 4)["gradient sum(i0→o0)"] == "old gradient sum + ∂loss/∂w"
    assert "w(i0→o0)" not in formulas(stepper, 4)
    assert formulas(stepper, 5)["∂loss/∂w(i0→o0)"] == "gradient sum / rows"
    for position in 0, 1, 4, 5:
        stepper.seek(position)
        sections = re.findall("^## (Loss|Update)(.*)", stepper.worked_solution(), re.MULTILINE)
        assert sections == [
            *(("Loss", f" of sample {i} (row {i})") for i in (0, 1)),
            ("Update", ""),
        ]


def test_frozen_and_dropped_parts_say_so():
    net = Network([1, 1, 1], seed=0, dropout=0.5)
    net["h1_0", "o0"].frozen = net["o0"].threshold_frozen = True
    stepper = Stepper(net, [0.3], [1])
    stepper.run(lambda event: event.dropped)
    assert "output = 0  [dropped" in str(stepper.explain())
    stepper.run(lambda event: event.neuron == "h1_0" and event.action == "fires")
    written = formulas(stepper, stepper.position)
    assert (written["scale"], written["output"]) == ("1 / (1 − dropout)", "unscaled output × scale")
    stepper.step(2)
    frozen = [line.name.text for line in stepper.explain().lines if line.note == "frozen"]
    assert frozen == ["w(h1_0→o0)", "threshold"]


def test_a_tie_by_hand_prints_as_a_tie():
    net = Network([2, 1], gate="step", rate=0.1, momentum=0)
    net.layers[1].set_weights([[0.3, -0.1]])
    net["o0"].threshold, net["o0"].threshold_frozen = 0.2, True
    stepper = Stepper(net, XOR_X, [0, 0, 0, 1], shuffle=False)
    text = ""
    for _ in islice(stepper, 40):
        checked(explanation := stepper.explain())
        text += f"{explanation} {explanation.caption}"
    assert "0.2 − 0.2 = 0\n" in text
    assert not re.search(r"\de-", text)


def test_a_small_move_shows_in_the_weight():
    net = Network([1, 1], gate="linear", rate=0.001, momentum=0, init=0)
    net["i0", "o0"].weight = 1.0657
    stepper = Stepper(net, [1], [1.1])
    stepper.step(2)
    assert checked(stepper.explain(digits=4))["w(i0→o0)"].result.text == "1.06573"


def test_a_large_fan_in_shows_its_biggest_terms_and_a_remainder():
    net = Network([50, 1], seed=0)
    net.layers[1].set_weights([[(-1) ** i * i for i in range(50)]])
    stepper = Stepper(net, [[1] * 50], [1])
    stepper.step()
    terms = stepper.explain(terms=2).lines[0].terms
    assert [(term.synapse, term.value) for term in terms] == [
        (("i48", "o0"), 48),
        (("i49", "o0"), -49),
        (None, -24),
    ]
    assert "48 smaller terms" in str(stepper.explain(terms=2))


def test_a_worked_solution_leaves_no_term_out():
    stepper = Stepper(Network([40, 1], seed=0), [[0.5] * 40], [1])
    solution = stepper.worked_solution()
    assert [i for i in range(40) if f"Δw(i{i}→o0)" not in solution] == []
    assert not re.search("smaller terms|shortened| more", solution)
    assert "shortened" in stepper.worked_solution(terms=4)


def test_a_worked_solution_covers_a_whole_batch_unless_that_is_huge(monkeypatch):
    stepper = Stepper(Network([1, 1], batch_size="all"), [0.5] * 33, [1] * 33)
    assert stepper.worked_solution().count("## Forward pass") == 33
    monkeypatch.setattr("synnet.stepping.stepper.MOST_WHOLE", 32)
    solution = stepper.worked_solution()
    assert solution.count("## Forward pass") == solution.count("The other samples") == 1


@pytest.mark.parametrize("position", range(7, 13))
def test_an_edit_after_a_step_is_kept_and_does_not_change_its_explanation(position):
    net = Network([2, 2, 1], seed=0, optimizer="adam")
    stepper = Stepper(net, XOR_X, XOR_Y)
    stepper.seek(position)
    text = str(stepper.explain())
    for part, field in (
        (net["i0", "h1_0"], "weight"),
        (net["h1_0", "o0"], "weight"),
        (net["i0"], "output"),
        (net, "rate"),
    ):
        setattr(part, field, 0.125)
        edited = bits(net)
        assert (str(stepper.explain()), bits(net)) == (text, edited)


def test_there_is_nothing_to_explain_at_the_start():
    assert "Nothing has happened" in str(Stepper(mazur(), [MAZUR_X], [MAZUR_TARGET]).explain())


@pytest.mark.parametrize("format", ["markdown", "latex"])
def test_the_worked_solution_of_mazurs_example_shows_his_numbers(format):
    stepper = Stepper(mazur(), [MAZUR_X], [MAZUR_TARGET])
    before = bits(stepper.net)
    shown = [float(n) for n in re.findall(r"\d\.\d+", stepper.worked_solution(format))]
    his = """0.75136507 0.772928465 0.298371109 0.149780716 0.19956143 0.24975114 0.29950229
        0.35891648 0.408666186 0.511301270 0.561370121"""
    for figure in his.split():
        assert float(figure) in [round(number, len(figure) - 2) for number in shown]
    assert (bits(stepper.net), stepper.position, stepper.furthest) == (before, 0, 0)


@pytest.mark.parametrize("loss", ["squared", "cross_entropy"])
def test_the_worked_loss_adds_up_to_that_of_training(loss):
    solution = Stepper(mazur(loss=loss), [MAZUR_X], [MAZUR_TARGET]).worked_solution(digits=17)
    numbers = re.search(r"\| loss \| .* \| (.*) = .* \| ", solution)[1]
    assert evaluate(numbers) == pytest.approx(mazur(loss=loss).train(MAZUR_X, MAZUR_TARGET))


def awkward():
    net = Network([len(NAMES), 2, 1], inputs=NAMES, seed=0, dropout=0.4, weight_decay=1e-6)
    stepper = Stepper(net, *random_data(net))
    stepper.seek(9)
    return stepper


def test_names_come_out_of_pdflatex_as_that_very_text(tmp_path):
    need_latex(cyrillic=True)
    (tmp_path / "work.tex").write_text(awkward().worked_solution("latex"), encoding="utf-8")
    run = {"cwd": tmp_path, "check": True, "capture_output": True}
    subprocess.run(["pdflatex", "-halt-on-error", "work.tex"], **run)
    text = subprocess.run(["pdftotext", "work.pdf", "-"], **run).stdout.decode()
    assert [name for name in NAMES if f"{name} =" not in " ".join(text.split())] == []


def test_a_solution_asks_for_the_cyrillic_fonts_only_if_it_uses_them():
    for name in "x", "да":
        stepper = Stepper(Network([1, 1], inputs=[name]), [0], [1])
        assert ("[T2A,T1]" in stepper.worked_solution("latex")) == (name == "да")


class Text(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text = ""
        self.feed(markup)

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_in_markdown():
    parser = pytest.importorskip("markdown_it").MarkdownIt().enable("table")
    text = Text(parser.render(awkward().worked_solution())).text
    assert [name for name in NAMES if f"output({name})" not in text] == []


def test_names_stay_text_in_a_notebook():
    stepper = awkward()
    stepper.run(lambda event: event.neuron == "h1_0" and event.action == "fires")
    text = Text(stepper.explain()._repr_html_()).text
    assert [name for name in NAMES if f"{name}→h1_0" not in text] == []


@pytest.mark.parametrize(
    ("gate", "activation", "target"),
    [("tanh", 5.6, 1), ("tanh", -5.6, -1), ("bipolar", 14, 0), ("sigmoid", 11, 1),
     ("linear", 0.700002345, 0.7)],
)  # fmt: skip
def test_numbers_that_nearly_cancel_get_the_digits_that_keep_a_line_true(gate, activation, target):
    net = Network([1, 1], gate=gate, init=0)
    net["o0"].threshold = -activation
    stepper = Stepper(net, [0], [target])
    stepper.step(2)
    lines = checked(stepper.explain(digits=4))
    for name in "slope", "error", "loss":
        assert evaluate(lines[name].result.text) == pytest.approx(
            lines[name].value, rel=5e-4, abs=0
        )


@pytest.mark.parametrize(
    ("table", "notes"),
    [("iris", ["inputs"]), ({"x": [1, 5, 9.5], "y": [20.5, 31, 70]}, ["inputs and outputs"]),
     ("xor", [])],
)  # fmt: skip
def test_a_solution_says_which_of_a_tables_numbers_are_scaled(table, notes):
    model = Model.train(table, epochs=0)
    solution = Stepper(model, *model.encode(table)).worked_solution()
    assert re.findall("The (.*) are scaled", solution) == notes


@pytest.mark.parametrize(
    ("optimizer", "terms", "count"), [("momentum", None, 6), ("adam", None, 2), ("adam", 6, 6)]
)
def test_fewer_weights_are_shown_by_default_where_each_takes_many_lines(optimizer, terms, count):
    net = Network([12, 1], optimizer=optimizer, seed=0)
    stepper = Stepper(net, [[n / 12 for n in range(1, 13)]], [1])
    stepper.step_sample()
    working = stepper.explain(terms=terms)
    assert len({line.synapse for line in working.lines} - {None}) == count
    assert working.notes[0].startswith(f"The other {12 - count} weights each moved by")
