import os
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest

from synnet.cli import main
from synnet.data import table

QUICK = ["--seeds", "2", "--epochs", "2", "--jobs", "1"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_writes_the_table_and_the_plot_and_names_the_best(capsys):
    table("iris").to_csv("flowers.csv", sep=";", decimal=",", index=False)
    command = "sweep flowers.csv --hidden 4 3,2 --rate 0 0.05,0.1 --seed 7 --out a.csv --plot a.png"
    assert main([*command.split(), *QUICK]) == 0
    runs = pd.read_csv("a.csv")
    assert runs.hidden.tolist() == ["4"] * 6 + ["3,2"] * 6
    assert runs.rate.tolist() == [0, 0, 0.05, 0.05, 0.1, 0.1] * 2
    assert runs.seed.tolist() == [7, 8] * 6
    best = runs.groupby(["hidden", "rate"]).accuracy.mean().max()
    assert f"; held-out accuracy {best:.3f} ± " in capsys.readouterr().out
    assert sorted(os.listdir()) == ["a.csv", "a.png", "flowers.csv"]


def test_commas_stay_inside_a_schedule_and_a_list_of_gates():
    command = "sweep xor --hidden 3,2 --gate relu,tanh tanh --schedule 0:0.3,1:0.1 none --out a.csv"
    assert main([*command.split(), "--batch-size", "2,all", *QUICK]) == 0
    runs = pd.read_csv("a.csv")
    assert {name: [*runs[name].unique()] for name in ("gate", "schedule", "batch_size")} == {
        "gate": ["relu,tanh", "tanh"],
        "schedule": ["0:0.3,1:0.1", "none"],
        "batch_size": ["2", "all"],
    }
    assert runs.loss.nunique() == 16


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("xor --plot plot.bmp", "end its name with .svg"),
        ("xor --out nowhere/runs.csv", "no folder"),
        ("data.csv --out ./data.csv", "the table being learned"),
        ("xor --out a.csv --resume a.csv", "same file"),
        ("model.json", "no saved model"),
        ("xor --gate tanh swish", "unknown gate 'swish'"),
        ("xor --gate relu,tanh", "write --gate relu tanh"),
        ("xor --optimizer adam --momentum 0 0.9", "adam does not use momentum"),
    ],
)
def test_bad_input_gets_a_message(capsys, tmp_path, command, message):
    table("xor").to_csv(tmp_path / "data.csv", index=False)
    assert main(["sweep", *command.split(), *QUICK]) == 1
    assert message in capsys.readouterr().err


def test_the_report_names_the_fixed_settings_and_a_default_grid(capsys):
    main(["sweep", "xor", "--hidden", "4,8,16", *QUICK])
    said = capsys.readouterr().out
    assert "Fixed: hidden 4,8,16 (one network with 3 hidden layers), epochs 2\n" in said
    assert "the default grid varies rate\n" in said
    main(["sweep", "xor", "--hidden", "4", "8", *QUICK])
    assert "default grid" not in capsys.readouterr().out


def test_the_report_counts_layers_and_not_their_commas(capsys):
    line = "sweep bars --hidden Conv(1,3),MaxPool(4) --rate 0.1 --notation bias"
    assert main([*line.split(), *QUICK]) == 0
    assert "(one network with 2 hidden layers), rate 0.1, notation bias" in capsys.readouterr().out


def test_a_decimal_comma_is_not_taken_for_two_values(capsys):
    with pytest.raises(SystemExit):
        main(["sweep", "xor", "--rate", "0,1"])
    assert "one number or two" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")
@pytest.mark.parametrize("stop", ["Ctrl-C", "terminate", "kill"])
def test_a_stopped_sweep_leaves_no_workers_and_keeps_the_finished_runs(tmp_path, stop):
    command = "-m synnet sweep xor --epochs 1 1000000000 --seeds 2 --jobs 2"
    with subprocess.Popen(
        [sys.executable, *command.split()], stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        try:
            deadline = time.monotonic() + 120
            while not any(b"[" in path.read_bytes() for path in tmp_path.glob("synnet-sweep-*")):
                assert process.poll() is None
                assert time.monotonic() < deadline
                time.sleep(0.05)
            if stop == "Ctrl-C":
                os.killpg(process.pid, signal.SIGINT)  # as a terminal does
            else:
                getattr(process, stop)()
            _, errors = process.communicate(timeout=60)  # returns once the workers are gone too
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    if stop != "kill":
        assert errors == b"synnet: interrupted; run the same command again to resume\n"
        assert process.returncode == 130
    assert len(list(tmp_path.glob("synnet-sweep-*"))) == 1
