import io
import shlex

import pytest

from synnet.cli import main
from synnet.exercises import make_exercises


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def step(monkeypatch, capsys):
    def step(words, *commands):
        monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in commands)))
        status = main(words)
        return status, "".join(capsys.readouterr())

    return step


def test_the_command_writes_what_python_does(tmp_path):
    words = "batch --count 2 --seed 5 --sizes 3,2,2 --rows 3 --gate tanh --rate 0.1 --notation bias"
    assert main(["exercise", *words.split(), "--out", "a/b"]) == 0
    options = {"sizes": [3, 2, 2], "rows": 3, "gate": "tanh", "rate": 0.1, "notation": "bias"}
    second = make_exercises("batch", 2, seed=5, **options)[1]
    assert (tmp_path / "a/b/sheets/sheet-02.tex").read_text("utf-8") == second.sheet()
    assert (tmp_path / "a/b/keys/key-02.tex").read_text("utf-8") == second.key()


@pytest.mark.parametrize("kind", ["perceptron", "backward", "batch"])
def test_the_printed_command_steps_through_the_keys_own_numbers(kind, step, capsys):
    main(["exercise", kind, "--out", "week 3"])
    words = shlex.split(capsys.readouterr().out.partition(": synnet ")[2])
    (exercise,) = make_exercises(kind)
    stepper = exercise.stepper()
    stepper.step(count := len(exercise.events))
    status, said = step(words, f"step {count}", "explain")
    assert status == 0
    assert " ".join(str(stepper.explain()).split()) in " ".join(said.split())


def test_a_books_table_of_one_row_is_stepped_through_unscaled(tmp_path, step):
    (tmp_path / "t.csv").write_text("a,b,y\n30,0.5,7\n")
    words = ["step", "t.csv", "--unscaled", "--hidden", "0", "--gate", "linear", "--init", "2:2"]
    _, said = step(words, "step 2", "explain")
    assert "(7 − 59) × 1 = −52" in said  # 2 × 30 + 2 × 0.5 − 2


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("exercise forward --rows 2", "takes one row"),
        ("exercise forward --sizes 4,6,6,6,4", "give smaller sizes"),
        ("exercise backward --out t.csv", "cannot write in t.csv"),
        ("step iris --unscaled", "setosa"),
        ("step t.csv --unscaled --holdout 0.5", "leave out --holdout"),
        ("step t.csv --unscaled --image 1,1", "leave out --image"),
        ("step t.csv --unscaled --recurrent", "leave out --recurrent"),
        ("step t.csv --unscaled --ignore a", "no column left"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, step, words, message):
    (tmp_path / "t.csv").write_text("a,y\n3,1\n")
    status, said = step(words.split())
    assert (status, message in said) == (1, True), said
