"""A lesson file: recorded frames and the page, in one file that needs no Python."""

import gzip
import json
from collections.abc import Iterator
from typing import Any

from synnet.diagram.moments import each_epoch, each_step
from synnet.diagram.palette import THEMES
from synnet.diagram.scene import Scenery
from synnet.errors import whole
from synnet.stepping import Stepper
from synnet.viewer.experiment import Experiment
from synnet.viewer.frame import Run
from synnet.viewer.page import page

SHOWN = "light", "dark"
SAMPLES, STEPS = 4, 100  # by default; fewer samples where they would take more steps
SMALL = 300  # synapses, up to which the answers follow each step and not just each sample

type Pool = dict[str, int]  # the place of each part of a frame, by its JSON


def to_html(stepper: Stepper, *, samples: int | None = None, epochs: int | None = None) -> bytes:
    """Record each step of the first sample and of `samples` from here, and the run in outline.

    By default, the outline goes as far as the stepper has been, and otherwise to `epochs`.
    """
    return record(Experiment(stepper), samples, epochs)


def record(experiment: Experiment, samples: int | None = None, epochs: int | None = None) -> bytes:
    stepper = experiment.stepper
    epochs = len(stepper.losses) if epochs is None else whole("epochs", epochs)
    if samples is None:
        samples = max(1, min(SAMPLES, STEPS // (2 * len(stepper.net.plan().active))))
    with stepper.excursion():
        here, pool = stepper.position, dict[str, int]()
        lit = [stepper.position for _ in each_step(stepper, Scenery(), samples)]
        first = lit[0] if here else 0
        stepper.seek(0)
        lit += [stepper.position for _ in each_step(stepper, Scenery(), 1)]
        stops = sorted({*lit, *(stepper.position for _ in each_epoch(stepper, epochs))})
        moments = [*_moments(experiment, stops, lit, pool)]
    recording = {"pool": [*pool], "moments": moments, "first": stops.index(first)}
    return page("replay.js", gzip.compress(json.dumps(recording).encode(), 6, mtime=0)).encode()


def _moments(experiment: Experiment, stops: list[int], lit: list[int], pool: Pool) -> Iterator[Any]:
    run, stepper = Run(experiment), experiment.stepper
    past, rows = (stepper.losses, stepper.edits), run.results.rows
    for position in stops if experiment.held_out() else ():  # so every frame has the whole curve
        stepper.seek(position)
        run.curve.note_held_out(stepper, past[1], run.results.judge())
    small, results, shown = len(stepper.net.synapses) <= SMALL, {}, None
    for position in stops:
        event = stepper.seek(position)
        run.close_up = position in lit
        if (
            shown != stepper.samples
            or stepper.net.recurrent
            or (small and event and event.phase != "forward")
        ):
            results = {name: run.results.describe(THEMES[name]) for name in SHOWN}
            shown = stepper.samples
        frames = {
            name: _pooled({"results": results[name], **run.quick_parts(name, *past)}, pool)
            for name in SHOWN
        }
        counts = {"neuron": position, "sample": shown, "epoch": shown // rows}
        place = {"ends": _ends(stepper), "now": shown / rows, "every": run.close_up}
        yield {"frames": frames, "counts": counts, **place}


def _ends(stepper: Stepper) -> list[str]:
    """Return the units that end at this position."""
    event = stepper.event
    if event is None or event.epoch_loss is not None:
        return ["neuron", "layer", "sample", "epoch"]
    last = 0 if event.phase == "backward" else -1
    sample = stepper.samples > stepper.samples_at(stepper.position - 1)
    layer = any(column[last].name == event.neuron for column in stepper.net.columns)
    ends = {"neuron": True, "layer": layer or sample, "sample": sample}
    return [unit for unit in ends if ends[unit]]


def _pooled(frame: dict[str, Any], pool: Pool) -> dict[str, int]:
    """Store each distinct part of the frames once: most of them repeat."""
    texts = {name: json.dumps(part, separators=(",", ":")) for name, part in frame.items()}
    return {name: pool.setdefault(text, len(pool)) for name, text in texts.items()}
