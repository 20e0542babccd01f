import io
import os
import re
import signal
import sys

import pytest

import synnet
from synnet import Network
from synnet.cli import main
from synnet.data import Model, table
from tests.helpers import bits


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table("iris").to_csv("flowers.csv", index=False)
    return tmp_path


@pytest.fixture
def train(capsys):
    def run(line, status=0):
        assert main(["train", *line.split()]) == status
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize("data", ["iris", "flowers.csv"])
def test_iris_is_learned_and_drawn_with_its_own_names(train, folder, data):
    said = train(f"{data} --diagram iris.svg")
    assert float(re.search(r"Held-out accuracy ([\d.]+)", said)[1]) >= 0.9
    assert "baseline 0.333" in said
    assert "has not learned" not in said
    drawing = (folder / "iris.svg").read_text(encoding="utf-8")
    assert all(name in drawing for name in ("petal_width", "versicolor"))


def test_the_command_says_what_it_understood(train, folder):
    (folder / "t.csv").write_text(
        "Orders\nid;day;kg;shop;paid\n1;31.1.2024;1,5;A;10,5\n2;1.2.2024;?;B;20\n3;2.2.2024;3;a;\n"
        "4;3.2.2024;4;a;12\n"
    )
    assert train("t.csv --epochs 0").splitlines()[:9] == [
        "Table    t.csv: 3 rows, too few to hold any out",
        "Note     skipped row 1, above the table",
        "         left out row 5 with no target",
        "         took A for a in shop. To keep them apart, use --categories shop",
        "Target   paid: regression (10.5 to 20)",
        "Inputs   day   date      2024-01-31 to 2024-02-03",
        "         kg    number    1.5 to 4; 1 gap filled",
        "         shop  category  a, B",
        "Left out id (an ID)",
    ]


def test_the_terminal_and_python_train_the_same_model(train, folder, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper((folder / "flowers.csv").open("rb")))
    train(
        "- --out m.json --target petal_width,species --hidden 3,2 --gate relu --rate 0.01 "
        "--momentum 0.2 --dropout 0.1 --weight-decay 0.001 --epochs 3 --seed 7"
    )
    sys.stdin.close()
    settings = {"rate": 0.01, "momentum": 0.2, "dropout": 0.1, "weight_decay": 0.001}
    model = Model.train(
        "iris", ["petal_width", "species"], hidden=[3, 2], gate="relu", epochs=3, seed=7, **settings
    )
    assert bits(synnet.load("m.json").net) == bits(model.net)


def test_a_saved_model_trains_on(train):
    train("flowers.csv --epochs 1 --out m.json")
    train("m.json flowers.csv --epochs 2 --out m.json")
    assert bits(synnet.load("m.json").net) == bits(Model.train("iris", epochs=1).fit("iris", 2).net)


def test_a_model_of_a_built_in_table_trains_on_in_place(train):
    train("xor --epochs 1 --out m.json")
    train("m.json --epochs 1 --out m.json")
    assert bits(synnet.load("m.json").net) == bits(Model.train("xor", epochs=1).fit("xor", 1).net)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("xor --hidden 0", "no hidden layer:"),
        ("circles --gate relu --rate 1 --optimizer momentum", "rate too high:"),
    ],
)
def test_a_run_that_fails_to_learn_is_given_options_that_cure_it(train, command, cause):
    said = train(command)
    assert cause in said
    options = said.partition("  1. ")[2].partition(":")[0]
    assert "ccuracy 1.000" in train(f"{command} {options}")


def test_a_saved_model_is_given_only_options_that_it_takes(train):
    train("xor --hidden 0 --epochs 1 --out m.json")
    assert "--hidden" not in train("m.json --epochs 50")
    train("xor --rate 0 --epochs 1 --out m.json")
    assert "1. --rate" in train("m.json --epochs 50")


@pytest.fixture
def interrupt(monkeypatch):
    """Press Ctrl-C once `fit` has run for so many epochs."""

    def after(epochs):
        def fit(net, X, Y, *_, whole_fit=Network.fit, **__):
            whole_fit(net, X, Y, epochs)
            signal.default_int_handler(signal.SIGINT, None)

        monkeypatch.setattr(Network, "fit", fit)

    return after


def test_ctrl_c_saves_what_was_learned(train, interrupt):
    interrupt(10)
    assert "interrupted" in train("iris --epochs 20 --out m.json", status=130)
    assert Model.load("m.json").score("iris")[0].value > 0.9


def test_ctrl_c_keeps_the_old_files_and_saves_beside_them(train, interrupt, folder):
    old = [folder / name for name in ("m.json", "m-interrupted.json", "m.dot")]
    for path in old:
        path.write_text("old")
    interrupt(10)
    said = train("iris --epochs 20 --out m.json --diagram m.dot", status=130)
    assert [path.read_text() for path in old] == ["old"] * 3
    assert "Saved the model in m-interrupted-2.json" in said
    assert Model.load("m-interrupted-2.json").score("iris")[0].value > 0.9
    assert (folder / "m-interrupted.dot").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("iris --out nowhere/m.json", "no folder nowhere"),
        ("iris --diagram iris.xyz", "xyz"),
        ("flowers.csv --out flowers.csv", "the table being learned"),
        ("iris --out results.csv", "saves the model, not a table"),
        ("iris --out a.svg --diagram a.svg", "same file"),
        ("iris --gate sigmod", "choose from sigmoid"),
        ("iris --epochs -1", "epochs must be"),
        ("iris --rate nan", "rate must be"),
        ("iris --hidden 9000,9000", "the limit is"),
        ("flowers.csv --target specie", "did you mean 'species'"),
    ],
)
def test_a_mistake_is_named_before_any_training(train, folder, line, message):
    said = train(line, status=1)
    assert said.startswith("synnet: ")
    assert message in said
    assert [path.name for path in folder.iterdir()] == ["flowers.csv"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train iris --hidden 8 4 --epochs 1", "write --hidden 8,4\n"),
        ("train --ignore A B flowers.csv", "write --ignore A,B\n"),
        ("sweep iris --hidden 8 4 --ignore A B C", "write --ignore A,B,C\n"),
        ("train flowers.csv species", "write --target species\n"),
        ("train flowers.csv --epoks=3", "unrecognized arguments: --epoks=3\n"),
    ],
)
def test_a_stray_word_gets_the_option_that_was_meant(capsys, line, message):
    with pytest.raises(SystemExit, match="2"):
        main(line.split())
    assert capsys.readouterr().err.endswith(message)


def test_a_reader_that_has_left_costs_no_file(monkeypatch, folder):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert main(["train", "xor", "--epochs", "2", "--out", "m.json", "--diagram", "m.dot"]) == 0
    assert bits(synnet.load("m.json").net) == bits(Model.train("xor", epochs=2).net)
    assert "digraph" in (folder / "m.dot").read_text(encoding="utf-8")


def test_a_diverging_run_saves_nothing(train, folder):
    assert "diverged" in train("sum --gate linear --rate 50 --epochs 1 --out m.json", status=1)
    assert not (folder / "m.json").exists()


def test_each_setting_has_the_name_that_it_has_in_python(train):
    said = train(
        "iris --hidden 4,3 --gate relu,tanh,softmax --optimizer rmsprop --batch-size all --l1 0.01 "
        "--schedule 2:0.5,9:0.1 --init=-1:2 --notation bias --clip 0.1 --epochs 4 --out m.json"
    )
    expected = Model.train(
        "iris", hidden=[4, 3], gate=["relu", "tanh", "softmax"], optimizer="rmsprop", l1=0.01,
        batch_size="all", schedule={2: 0.5, 9: 0.1}, init=(-1, 2), clip=0.1, epochs=4,
    )  # fmt: skip
    net = Model.load("m.json").net
    assert (bits(net), net.notation) == (bits(expected.net), "bias")
    assert "4 epochs of rmsprop on all the rows at once" in said
    assert "Schedule the rate × 0.5 from epoch 2\n" in said


def test_a_saved_model_takes_a_new_optimizer_and_a_schedule_from_now(train):
    train("iris --epochs 5 --out m.json")
    train("m.json --optimizer nesterov --momentum 0.9 --schedule cosine:4 --epochs 3 --out m.json")
    net = Model.load("m.json").net
    assert (net.optimizer, net.momentum, net.schedule.factor(net.epoch)) == (
        "nesterov", 0.9, pytest.approx(0.146, abs=0.001),
    )  # fmt: skip


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("iris --gate softmax", "h1_0 is not one"),
        ("iris --batch-size 0", "at least 1"),
        ("iris --optimizer adam --momentum 0.9", "adam does not use momentum"),
        ("iris --schedule 10", "a schedule is steps"),
        ("iris --init wide", "init must be"),
        ("iris --gate relu,tanh,tanh", "3 gate(s)"),
        ("sum --output-gate softmax", "a number for its target"),
    ],
)
def test_a_bad_setting_is_refused_with_its_cause(train, line, cause):
    assert cause in train(line, status=1)


def test_a_remedy_about_the_network_is_an_option_of_the_command(train):
    said = train("iris --output-gate softmax --loss squared", status=1)
    assert said.endswith("To keep softmax, use --loss cross_entropy\n")
