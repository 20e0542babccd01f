import io
import subprocess
import sys

import pytest

import synnet
from synnet import Network, Stepper
from synnet.cli import main
from synnet.cli.debugger import Debugger
from tests.helpers import XOR_X, XOR_Y, bits


def xor():
    return Stepper(Network([2, 3, 1], seed=0, inputs=["left one", "right"]), XOR_X, XOR_Y)


@pytest.fixture
def debugger(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("kept")
    return Debugger(xor(), 500, "table.csv")


@pytest.fixture
def say(debugger, capsys):
    def say(*lines):
        """Type some lines, and return the answer to the last."""
        for line in lines:
            capsys.readouterr()
            debugger.onecmd(line)
        return capsys.readouterr().out

    return say


def test_commands_come_from_a_pipe():
    command = [sys.executable, "-m", "synnet", "step", "xor"]
    done = subprocess.run(command, input=b"step\n\nstpe\nback\nquit\nstep\n", capture_output=True)
    lines = done.stdout.decode().splitlines()
    titles = [line.split(":")[0] for line in lines if "(step " in line]
    assert titles == ["h1_0 fires (step 1", "h1_1 fires (step 2", "h1_0 fires (step 1"]
    assert (done.returncode, done.stderr) == (0, b"")


def test_pipes_that_lack_the_symbols_do_no_harm(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\x81\nstep\n"), "cp1252"))
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(written := io.BytesIO(), "cp1252"))
    assert main(["step", "xor"]) == 0
    assert b"->h1_0" in written.getvalue()


def test_a_saved_model_goes_on_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for data, script in (
        ("xor", "step 2 epochs\nsave half.json\nstep epoch\nsave whole.json\n"),
        ("half.json", "step epoch\nsave resumed.json\n"),
    ):
        monkeypatch.setattr(sys, "stdin", io.StringIO(script))
        assert main(["step", data]) == 0
    assert bits(synnet.load("resumed.json").net) == bits(synnet.load("whole.json").net)


@pytest.mark.parametrize(
    ("lines", "position"),
    [
        (["step 3", "", "print o0", "oops", ""], 9),
        (["n", "n"], 4),
        (["step 2 samples", "back layer"], 13),
        (["STEP epoch 2", "back sample"], 56),
        (["seek 1,000"], 1000),
        (["seek epoch 2"], 64),
        (["continue 3"], 96),
        (["break o0 backward", "c", ""], 13),
        (["break loss_below 0,5", "c"], 32),
        (["break loss<0.5", "c"], 32),
        (["break loss <= 0.5", "c"], 32),
        (["break backward", "break h1_1", "clear 2", "c"], 5),
        (["break if event.epoch == 1 and o0.output > 0", "c"], 33),
        (["seek 100", "break h1_2 forward", "reverse", ""], 91),
    ],
)
def test_moves_end_at_the_right_position(debugger, say, lines, position):
    assert f"(step {position}:" in say(*lines)
    assert debugger.stepper.position == position


def test_continue_says_which_breakpoint_it_met(debugger, say):
    assert "Breakpoint: an epoch's mean loss is below 0.12" in say("b loss 0.12", "c")
    assert debugger.stepper.losses[-1] < 0.12 <= debugger.stepper.losses[:-1].min()


def test_edits_reach_the_network_and_undo_takes_them_back(debugger, say):
    net, start = debugger.net, bits(debugger.net)
    lines = [
        'set "left one" -> h1_0 = 2', "set right h1_0 frozen yes", "set h1_1 gate tanh",
        "set o0 threshold -1", "set rate 0.1", "add new", "connect new o0 3", "remove h1_2",
    ]  # fmt: skip
    assert say(*lines) == "Edit: removed h1_2\n"
    assert (net["left one", "h1_0"].weight, net["right", "h1_0"].frozen) == (2, True)
    assert (net["h1_1"].gate.name, net["o0"].threshold, net.rate) == ("tanh", -1, 0.1)
    assert (net["new", "o0"].weight, "h1_2" in net) == (3, False)
    say(*["undo"] * len(lines))
    assert bits(net) == start


def test_edits_go_by_the_names_that_python_and_the_page_use(debugger, say):
    say("set gate relu", "set dropout 0,25", "set o0 threshold_frozen on", "set h1_0 frozen yes")
    assert [(n.gate.name, n.dropout, n.threshold_frozen) for n in debugger.net.neurons[2:]] == [
        ("relu", 0.25, True), ("relu", 0.25, False), ("relu", 0.25, False), ("sigmoid", 0, True),
    ]  # fmt: skip


def test_edits_may_be_spelled_as_in_python(debugger, say):
    say("set h1_0.threshold = 1", "set h1_1.gate=tanh", "set rate=0.25", "set net.momentum =0")
    net = debugger.net
    assert (net["h1_0"].threshold, net["h1_1"].gate.name) == (1, "tanh")
    assert (net.rate, net.momentum) == (0.25, 0)


def test_a_name_may_hold_a_dot_or_an_equals_sign():
    net = Network([1, 1], inputs=["a.b=c"], outputs=["y.1"])
    debugger = Debugger(Stepper(net, [0], [1]), 1, None)
    for line in "set a.b=c y.1 2", "set y.1.threshold=3":
        debugger.onecmd(line)
    assert (net["a.b=c", "y.1"].weight, net["y.1"].threshold) == (2, 3)


@pytest.mark.parametrize("line", ["step 3 epochs", "seek epoch 3", "continue 3"])
def test_a_move_by_epochs_is_summed_up_and_explain_gives_the_rest(say, line):
    loss = xor().net.fit(XOR_X, XOR_Y, 3).loss[-1]
    title, curve = say(line).splitlines()
    assert title == f"Epoch 2 ends (step 96: mean loss {loss:.6g})"
    assert curve.endswith(f"{loss:.4g}")
    assert "Δthreshold" in say("explain")


def test_a_move_by_samples_shows_the_row_and_the_answer(debugger, say):
    title, _, targets, outputs = say("step sample").splitlines()
    row = debugger.stepper.event.row
    answer = xor().net.predict([XOR_X[row]]).item()
    assert title.endswith(f"row {row}, loss {xor().net.train(XOR_X[row], XOR_Y[row]):.6g})")
    assert targets.startswith("  targets: o0 = ")
    assert outputs == f"  outputs: o0 = {answer:.4g}"


def test_a_removed_neuron_can_be_unwatched(debugger, say):
    say("watch h1_0", "watch h1_0 error", "watch h1_1", "remove h1_0", "unwatch h1_0")
    assert [*debugger.stepper.watched] == ["h1_1 output"]


def test_looking_shows_the_networks_numbers(debugger, say):
    shown = say("watch h1_0 o0", "step sample")
    net = debugger.net
    weight = f"{net['h1_0', 'o0'].weight:.6g}"
    assert f"Watch: h1_0 → o0 weight = {weight}" in shown
    for line in "print h1_0 o0", "print o0", "watch":
        assert weight in say(line)
    assert f"{net['o0'].error:.6g}" in say("print")
    assert say("p o0.output * 2") == f"{net['o0'].output * 2}\n"
    assert "◀ h1_0" in say("draw")
    assert "targets: o0 = " in say("where")
    assert "It needs more epochs" in say("diagnose")
    assert "Watch" not in say("unwatch h1_0 o0", "step")


def test_files_are_written(say, tmp_path):
    say("step", "draw step.svg", "solution work.md")
    assert "h1_0 fires" in (tmp_path / "step.svg").read_text(encoding="utf-8")
    assert "## Backward pass" in (tmp_path / "work.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("stpe", "did you mean step?"),
        ("step -1", "not a count"),
        ("step 1 2", "not how step is used"),
        ("back layr", "unknown unit"),
        ("seek", "not how seek is used"),
        ("break h1_9", "no neuron named 'h1_9'"),
        ("break sign o0 h1_0", "no synapse o0 -> h1_0"),
        ("break loss", "not how break is used"),
        ("break o0.output>0.9", "break if EXPRESSION"),
        ("set o0.bais = 1", "o0 has no 'bais' to set; it has gate, threshold"),
        ("set net['h1_0','o0'].weight = 1", "set SOURCE DEST 0.5"),
        ("break if o9.output", "no neuron named 'o9'"),
        ("break if (", "cannot read"),
        ("clear 7", "no breakpoint 7"),
        ("watch o0 colour", "no neuron named 'colour'"),
        ("print 1/0", "ZeroDivisionError"),
        ('set "left', "not closed"),
        ("set h1_0 o0 lots", "weight must be a number"),
        ("set h1_0 o0 nan", "finite number"),
        ("set rat 1", "no 'rat' to set; it has rate,"),
        ("set o0 dropout 0.5", "o0 has no 'dropout' to set"),
        ("set right gate tanh", "only passes its value on"),
        ("set h1_0 o0 1,500", "write 1500 or 1.500"),
        ("set h1_0 o0 frozen maybe", "choose from yes, no"),
        ("unwatch o0", "not being watched"),
        ("remove o0", "which the data needs"),
        ("connect h1_0 h1_0", "cycle"),
        ("undo", "no edit"),
        ("draw net.xyz", ".svg"),
        ("save nowhere/net.json", "no folder"),
        ("save table.csv", "write to another file"),
    ],
)
def test_a_mistyped_command_costs_nothing(debugger, say, line, message):
    say("step 3")
    before = bits(debugger.net)
    assert message in say(line)
    assert (bits(debugger.net), debugger.stepper.breakpoints) == (before, [])
    assert "(step 6:" in say("")


def test_an_edit_that_the_data_cannot_follow_is_taken_back(debugger, say):
    assert "needs sigmoid or softmax outputs" in say("set loss cross_entropy", "set o0 gate tanh")
    assert (debugger.net["o0"].gate.name, debugger.net.loss) == ("sigmoid", "cross_entropy")


@pytest.mark.parametrize(
    ("line", "matches"),
    [
        ("p h1_", ["h1_0 ", "h1_1 ", "h1_2 "]),
        ("watch le", ['"left one" ']),
        ('watch "left o', ['one" ']),
        ("step e", ["epoch "]),
        ("break sa", ["saturated "]),
    ],
)
def test_names_and_keywords_complete(debugger, line, matches):
    start = line.rindex(" ") + 1
    assert debugger.completedefault(line[start:], line, start, len(line)) == matches


def test_help_lists_every_command(say):
    listed = {line.split()[0] for line in say("help").splitlines()}
    assert listed >= {"step", "back", "continue", "break", "watch", "print", "set", "draw", "save"}
    assert "break loss X" in say("help b")


def test_any_setting_and_own_attribute_can_be_set_printed_and_watched(debugger, say):
    net = debugger.net
    net["right", "h1_0"].trace = 0.0
    say("set optimizer adam", "set batch_size 2", "set schedule cosine:9", "set o0.bias = 1")
    assert (net.optimizer, net.batch_size, net["o0"].threshold) == ("adam", 2, -1)
    assert say("print schedule") == "cosine:9\n"
    assert say("set notation bias", "print o0").split()[2] == "bias"
    say("set right h1_0 trace 2,5", "step 2 samples")
    names, values = (line.split() for line in say("print right h1_0").splitlines())
    shown = dict(zip(names[1:], map(float, values[3:]), strict=True))
    assert shown["trace"] == 2.5
    assert shown["memory.mean"] == pytest.approx(0.1 * shown["gradient"], rel=1e-4)
    assert "memory.mean = " in say("watch right h1_0 memory.mean")
    assert say("unwatch right h1_0", "watch") == "Nothing is watched.\n"


def test_a_diverging_run_gets_a_remedy_in_the_debuggers_words(say):
    answer = say("set o0 gate linear", "set rate 900", "continue")
    assert "training diverged" in answer
    assert answer.endswith("Type diagnose, or seek 0 and then set rate to less than 900\n")
    assert "rate too high" in say("diagnose")
    assert "lists no remedy 9" in say("remedy 9")
    assert "rate from 900 to" in say("remedy 1")
    assert "diverged" not in say("continue")


def test_moves_by_batch_end_where_the_weights_have_moved(debugger, say):
    say("set batch_size 3")  # of four rows, so every second batch has one
    stops = {
        "step batch": 3, "step batches": 4, "step 3 batches": 11, "back batch": 8,
        "back batches": 7, "step": 7, "back 1 batch": 7, "back 2 batches": 3, "step 2 samples": 5,
        "back  batch": 4,
    }  # fmt: skip
    for command, samples in stops.items():
        answer = say(command)
        assert debugger.stepper.samples == samples, command
        assert "batch" not in command or answer.startswith("A batch ends")
    assert "row 2 of the 3 in this batch" in say("step sample", "step", "where")
    assert "h1_0 updates" in say("break update", "continue")


def test_where_gives_the_rate_that_the_schedule_has_left(say):
    assert "rate 0.05 in this" in say("set schedule 1:0.5, 2:0.1", "step 2 epochs", "step", "where")


def test_biases_turn_the_sign_of_their_gradient_everywhere(debugger, say):
    say("set batch_size 2", "step sample", "watch o0 gradient", "set notation bias")
    of_bias = f"{-debugger.net['o0'].error:.6g}"
    assert ["gradient", of_bias] in map(str.split, say("print o0").splitlines())
    assert say("watch").splitlines()[-2].split() == ["1", of_bias]
    assert say("set o0 bias 1", "set o0 bias 2") == "Edit: bias of o0 from 1 to 2\n"


def test_a_neuron_can_be_renamed_and_named_back(debugger, say):
    assert say("rename h1_0 a") == "Edit: renamed h1_0 to a\n"
    assert say("step").startswith("a fires")
    assert "two neurons" in say("rename a o0")
    assert "set any that were on a again" in say("watch a", "rename a b")
    say("undo", "undo")
    assert "h1_0" in debugger.net


def test_the_output_gate_takes_a_loss_that_suits_it():
    net = Network([2, 2], output_gate="softmax")
    debugger = Debugger(Stepper(net, XOR_X, [0, 1, 1, 0]), 1, None)
    for gate, loss in ("linear", "squared"), ("softmax", "cross_entropy"):
        debugger.onecmd(f"set output_gate {gate}")
        assert ([n.gate.name for n in net.outputs], net.loss) == ([gate] * 2, loss)


def test_given_its_settings_and_epochs_step_repeats_the_run_of_train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO("continue\nsave stepped.json\n"))
    assert main(["step", "iris", "--optimizer", "adam", "--epochs", "5"]) == 0
    assert main(["train", "iris", "--epochs", "5", "--out", "trained.json"]) == 0
    assert bits(synnet.load("stepped.json").net) == bits(synnet.load("trained.json").net)


def test_a_watch_on_one_row_is_set_and_removed_by_its_row(debugger, say):
    said = say("watch o0 row 1", "watch o0 error row 0", "watch o0 row 2")
    assert said == f"Watching o0 (row 2) output = {debugger.net.predict(XOR_X)[2, 0]:.6g}\n"
    say("unwatch o0 row 2")
    assert [*debugger.stepper.watched] == ["o0 (row 1) output", "o0 (row 0) error"]
    say("unwatch o0")
    assert debugger.stepper.watched == {}


def test_a_remedy_is_a_command_of_the_debugger(say):
    assert say("set o0 gate tanh", "set loss cross_entropy").endswith("set loss squared\n")
    assert "delay=1" in say("undo", "connect h1_0 h1_0")
