"""`synnet site`, with a small program in the place of npm, pip and Node."""

import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest

from synnet import Conv, Model, save
from synnet.cli import main
from synnet.storage import dumps
from synnet.viewer.experiment import Experiment
from synnet.viewer.site import building, opening, packing, runtime

CONTENT = b"a runtime"
WRITE = "import sys, pathlib; pathlib.Path(sys.argv[1], 'part.tgz').write_bytes({!r})"


def pin(code=None, tool=sys.executable):
    command = [tool, "-c", code or WRITE.format(CONTENT)]
    return runtime.Pin("part.tgz", hashlib.sha256(CONTENT).hexdigest(), command)


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, tmp_path, monkeypatch):
    folder = tmp_path_factory.mktemp("home") / "cache"
    monkeypatch.setattr(runtime, "cache_folder", lambda: folder)
    monkeypatch.setattr(runtime, "PYODIDE", pin())
    monkeypatch.setattr(runtime, "NUMPY", pin())
    monkeypatch.setattr(
        runtime, "find", lambda tool, find=runtime.find: tool == "node" or find(tool)
    )
    monkeypatch.setattr(packing, "pyodide_files", lambda tarball: {"pyodide.js": tarball})
    monkeypatch.setattr(packing, "precompiled", lambda pyodide, *_: (pyodide, b""))
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture
def marks():
    rows = [f"pupil{i},{i % 7},{'ab'[i % 2]},{i * 1.5}" for i in range(30)]
    Path("marks.csv").write_text("\n".join(["name,hours,group,mark", *rows]))
    return "marks.csv"


def contents(folder="."):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def test_a_part_is_fetched_once_and_again_if_the_cache_is_damaged(cache):
    said = []
    assert (
        runtime.fetch(pin(), said.append) == runtime.fetch(pin("exit(1)"), said.append) == CONTENT
    )
    (cache / "part.tgz").write_bytes(b"a run")
    assert runtime.fetch(pin(), said.append) == (cache / "part.tgz").read_bytes() == CONTENT
    assert len(said) == 2


@pytest.mark.parametrize(
    ("broken", "words"),
    [
        (pin(WRITE.format(b"another")), "Its SHA-256 is"),
        (pin("exit('no network')"), "no network"),
        (pin("pass"), "cannot fetch part.tgz"),
        (pin(tool="no-such-npm"), "no-such-npm is not on PATH"),
    ],
)
def test_a_failed_fetch_says_why_and_leaves_nothing(broken, words, cache, monkeypatch, capsys):
    monkeypatch.setattr(runtime, "PYODIDE", broken)
    assert main(["site", "out"]) == 1
    assert words in capsys.readouterr().err
    assert contents() == contents(cache) == {}


@pytest.mark.parametrize("earlier", [False, True])
def test_a_full_disk_leaves_the_folder_as_it_was(earlier, monkeypatch):
    assert main(["site", "out" if earlier else "other", "xor"]) == 0
    before, write = contents(), Path.write_bytes

    def fill_up(path, content):
        if path.name == "index.html":
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    assert main(["site", "out", "moons"]) == 1
    assert contents() == before


def test_a_new_build_takes_the_old_table_away_and_keeps_the_users_files(marks, capsys):
    assert main(["site", "out", marks]) == 0
    assert "all 30 rows of that table. They will be public" in capsys.readouterr().out
    [start] = Path("out").glob("*/opening.json")
    assert "pupil" not in start.read_text()  # a column that is not learned from stays at home
    Path("out/CNAME").write_text("mine")
    assert main(["site", "out", "moons"]) == main(["site", "fresh", "moons"]) == 0
    assert "public" not in capsys.readouterr().out
    fresh = {"out" / path.relative_to("fresh"): data for path, data in contents("fresh").items()}
    assert contents("out") == fresh | {Path("out/CNAME"): b"mine"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["."], "holds other files"),
        (["marks.csv", "out"], "folder first"),
        (["no/out"], "there is no folder"),
        (["out", "marks.csv"], "a site's limit is"),
    ],
)
def test_a_refusal_writes_nothing(arguments, words, marks, cache, capsys, monkeypatch):
    monkeypatch.setattr(building, "MOST_NUMBERS", 50)
    before = contents()
    assert main(["site", *arguments]) == 1
    assert words in capsys.readouterr().err
    assert (contents(), cache.exists()) == (before, False)


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (["spirals"], {"seed": 3}),
        (["parity"], {"length": 3, "hidden": 2}),
        (["bars"], {"hidden": [Conv(1, 5)], "holdout": 0.9}),
        (["iris"], {"ignore": ["sepal_width"], "shuffle": False}),
        (["marks.csv"], {"target": "group", "holdout": 0.3, "hidden": [3], "optimizer": "adam"}),
        (["marks.csv"], {"output_gate": "sigmoid", "seed": 2, "notation": "bias"}),
        (["model.json", "marks.csv"], {"rate": 0.02}),
        (["model.json", "marks.csv"], {"schedule": "cosine:2"}),
    ],
)
def test_the_site_opens_on_what_the_view_would(arguments, options, marks):
    save(Model.train(marks, epochs=2), "model.json")
    view = Experiment.of(*arguments, **options)
    site = opening.from_json(opening.to_json(view))
    for each in view, site:
        each.stepper.step_epoch()
    assert json.loads(dumps(site.net)) == json.loads(dumps(view.net))


def test_pip_installs_the_package_that_the_page_offers():
    pytest.importorskip("pip")
    name, content = packing.wheel()
    Path(name).write_bytes(content)
    install = "install", "--no-index", "--no-deps", "--no-compile", "--target=there", name
    subprocess.run([sys.executable, "-m", "pip", *install], check=True, capture_output=True)
    assert Path("there/synnet/data/iris.csv").is_file()
    assert "Requires-Dist: numpy" in next(Path("there").glob("*/METADATA")).read_text("utf-8")
