"""A lesson: recorded frames and the page, in one file that needs no Python."""

import gzip
import json
from typing import Any

from synnet.diagram.scene import Scenery
from synnet.diagram.stretch import each_epoch, each_step
from synnet.errors import whole
from synnet.stepping import Stepper
from synnet.viewer.experiment import Experiment
from synnet.viewer.frame import Framer
from synnet.viewer.page import page

THEMES = "light", "dark"
SAMPLES = 4


def to_html(stepper: Stepper, *, samples: int = SAMPLES, epochs: int | None = None) -> bytes:
    """Record each step of `samples` samples from here, and the run up to `epochs` in outline.

    By default, the outline goes as far as the stepper has been.
    """
    epochs = len(stepper.losses) if epochs is None else whole("epochs", epochs)
    with stepper.excursion():
        here = stepper.position
        lit = [stepper.position for _ in each_step(stepper, Scenery(), samples)]
        outline = [stepper.position for _ in each_epoch(stepper, epochs)]
        stops = sorted({*lit, *outline})
        framer, pool = Framer(Experiment(stepper)), _Pool()
        moments = []
        for position in stops:
            stepper.seek(position)
            framer.moved(close_up=position in lit)
            frames = {theme: pool.put(framer.frame(theme)) for theme in THEMES}
            moments.append({"frames": frames, "ends": _ends(stepper), "now": _now(stepper)})
    first = max(0, stops.index(lit[0]) - (here == 0))
    recording = {"pool": [*pool.places], "moments": moments, "first": first}
    return page("replay.js", gzip.compress(json.dumps(recording).encode(), 6, mtime=0)).encode()


def _now(stepper: Stepper) -> float:
    return stepper.samples / len(stepper.X)


def _ends(stepper: Stepper) -> list[str]:
    """Return the units that end at this position."""
    event = stepper.event
    if event is None or event.epoch_loss is not None:
        return ["neuron", "layer", "sample", "epoch"]
    last = -1 if event.phase == "forward" else 0
    layer = any(column[last].name == event.neuron for column in stepper.net.columns)
    return ["neuron"] + ["layer"] * layer + ["sample"] * (event.loss is not None)


class _Pool:
    """Stores each distinct part of the frames once: most of them repeat."""

    def __init__(self) -> None:
        self.places: dict[str, int] = {}

    def put(self, frame: dict[str, Any]) -> dict[str, int]:
        return {
            name: self.places.setdefault(json.dumps(part, separators=(",", ":")), len(self.places))
            for name, part in frame.items()
        }
