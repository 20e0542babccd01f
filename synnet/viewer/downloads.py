"""The files that the page offers. What writes them is imported only when one is asked for."""

import base64
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from synnet.exporting import render
from synnet.storage import dumps
from synnet.viewer.frame import Run
from synnet.viewer.replay import record
from synnet.viewer.script import script

AFTER_EDIT = "The file shows the next sample, which is the first to run wholly after your edit."


class Download(NamedTuple):
    name: str
    write: Callable[[Run], bytes]
    of_a_sample: bool = False


def _diagram(suffix: str, run: Run) -> bytes:
    thing = run.stepper if run.close_up else run.stepper.net
    return render(thing, suffix, show=run.experiment.show, unroll=run.stage.scenery.unroll)


def _solution(format: str, run: Run) -> bytes:
    return run.stepper.worked_solution(format, 6).encode()


DOWNLOADS = {
    **{
        kind: Download(f"network.{kind}", partial(_diagram, f".{kind}"))
        for kind in ("svg", "png", "pdf", "tex")
    },
    "model": Download("model.json", lambda run: dumps(run.stepper.net).encode()),
    "code": Download("experiment.py", lambda run: script(run.experiment).encode()),
    "gif": Download("sample.gif", lambda run: render(run.stepper, ".gif"), True),
    "markdown": Download("solution.md", partial(_solution, "markdown"), True),
    "latex": Download("solution.tex", partial(_solution, "latex"), True),
    "lesson": Download("lesson.html", lambda run: record(run.experiment)),
}


def reply(download: Download, run: Run) -> dict[str, Any]:
    """Return a file, and what the reader should be told about it."""
    stepper = run.stepper
    sample = stepper.samples_at(max(stepper.position - 1, 0))
    past = [edit.position for edit in stepper.edits if 0 < edit.position <= stepper.position]
    if download.of_a_sample and past and stepper.samples_at(past[-1] - 1) == sample:
        with stepper.excursion():
            stepper.seek_sample(sample + 1)
            stepper.step()
            content, notice = download.write(run), AFTER_EDIT
    else:
        content, notice = download.write(run), ""
    file = {"name": download.name, "base64": base64.b64encode(content).decode()}
    return {"file": file, "notice": notice}
