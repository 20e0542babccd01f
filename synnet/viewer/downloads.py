"""The files that the page offers. What writes them is imported only when one is asked for."""

import base64
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from synnet.exporting import render
from synnet.storage import dumps
from synnet.viewer.frame import Run
from synnet.viewer.replay import record
from synnet.viewer.script import can_write, script

AFTER_EDIT = "The file shows the next sample, which is the first to run wholly after your edit."


class Download(NamedTuple):
    label: str
    name: str  # of the file
    write: Callable[[Run], bytes]


def _diagram(suffix: str, run: Run) -> bytes:
    thing = run.stepper if run.close_up else run.stepper.net
    return render(thing, suffix, show=run.experiment.show, unroll=run.stage.scenery.unroll)


def _worked(format: str, run: Run) -> bytes:
    return run.stepper.worked_solution(format, 6).encode()


DOWNLOADS = {
    "svg": Download("Diagram, SVG", "network.svg", partial(_diagram, ".svg")),
    "png": Download("Diagram, PNG", "network.png", partial(_diagram, ".png")),
    "pdf": Download("Diagram, PDF", "network.pdf", partial(_diagram, ".pdf")),
    "tex": Download("Diagram, TikZ", "network.tex", partial(_diagram, ".tex")),
    "gif": Download("This sample, as a GIF", "sample.gif", lambda run: render(run.stepper, ".gif")),
    "markdown": Download("Worked solution, Markdown", "solution.md", partial(_worked, "markdown")),
    "latex": Download("Worked solution, LaTeX", "solution.tex", partial(_worked, "latex")),
    "lesson": Download("Lesson to hand out", "lesson.html", lambda run: record(run.experiment)),
    "model": Download("Model", "model.json", lambda run: dumps(run.stepper.net).encode()),
    "code": Download("Python code", "experiment.py", lambda run: script(run.experiment).encode()),
}
OF_A_SAMPLE = [DOWNLOADS[kind] for kind in ("gif", "markdown", "latex")]


def labels(offered: dict[str, Download], run: Run) -> dict[str, str]:
    kinds = [kind for kind in offered if kind != "code" or can_write(run.experiment)]
    return {kind: offered[kind].label for kind in kinds}


def reply(download: Download, run: Run) -> dict[str, Any]:
    """Return a file, and what the reader should be told about it."""
    stepper = run.stepper
    sample = stepper.samples_at(max(stepper.position - 1, 0))
    past = [edit.position for edit in stepper.edits if 0 < edit.position <= stepper.position]
    if download in OF_A_SAMPLE and past and stepper.samples_at(past[-1] - 1) == sample:
        with stepper.excursion():
            stepper.seek_sample(sample + 1)
            stepper.step()
            content, notice = download.write(run), AFTER_EDIT
    else:
        content, notice = download.write(run), ""
    file = {"name": download.name, "base64": base64.b64encode(content).decode()}
    return {"file": file, "notice": notice}
