"""Stepping, playing and dragging along the loss curve."""

from typing import Any

from synnet import stepping
from synnet.engine.choose import sample_seconds
from synnet.errors import InvalidValueError, choice, number, whole
from synnet.stepping.breakpoints import as_condition
from synnet.stepping.moves import UNITS
from synnet.viewer.experiment import MAX_EPOCHS, Experiment
from synnet.viewer.frame import Run, name_of
from synnet.viewer.maps import IN_BROWSER
from synnet.viewer.runs import Runs

SLICE = 0.045 if IN_BROWSER else 0.015  # seconds of training between two frames
MOST_AT_ONCE = 5000  # epochs
FINE = 20  # epochs, below which a drag goes by samples
PLAYED = {unit: unit for unit in UNITS if unit != "batch"}

type Reply = dict[str, Any]


class Moving:
    """The commands of a `Session` that move along the run on show."""

    def __init__(self, experiment: Experiment) -> None:
        self.runs = Runs(experiment)
        self._left = 0  # the position at which dragging began
        self._dragged_to: object = None

    @property
    def run(self) -> Run:
        return self.runs.current

    @property
    def stepper(self) -> stepping.Stepper:
        return self.run.stepper

    def step(self, unit: str) -> None:
        self._walk("step", unit)

    def back(self, unit: str) -> None:
        self._walk("back", unit)

    def _walk(self, direction: str, unit: str) -> None:
        move = getattr(self.stepper, direction + choice("unit", unit, UNITS))
        self.run.close_up = unit in ("neuron", "layer")
        move()

    def seek(self, epoch: float, reach: float = 0) -> None:
        """Go to a place on the loss curve, but not beyond the furthest that was reached.

        Within `reach` epochs, it goes to where the drag began, to an edit or to the furthest point.
        """
        run, stepper, rows = self.run, self.stepper, self.run.results.rows
        epoch, reach = number("epoch", epoch, 0), number("reach", reach, 0)
        if self._dragged_to != (run, stepper.position):
            self._left = stepper.position
        furthest, run.close_up = stepper.furthest, False
        marks = [min(self._left, furthest), furthest, *(edit.position for edit in stepper.edits)]
        near = [mark for mark in marks if abs(stepper.samples_at(mark) / rows - epoch) < reach]
        if epoch == 0:
            stepper.seek(0)
        elif near or epoch * rows >= stepper.samples_at(furthest):
            stepper.seek([*near, furthest][0])
        elif (known := len(stepper.losses)) >= FINE:
            stepper.seek_epoch(min(round(epoch), known))
        else:
            stepper.seek_sample(round(epoch * rows))
        self._dragged_to = run, stepper.position

    def play(self, unit: str, count: int | None = None) -> Reply | None:
        """Go on by one unit, or up to `count` epochs in a slice of time, or to a breakpoint."""
        run, stepper, samples = self.run, self.stepper, self.stepper.samples
        run.close_up = choice("unit", unit, PLAYED) == "neuron"
        if stepper.epoch >= MAX_EPOCHS:
            raise InvalidValueError(f"the view stops at {MAX_EPOCHS:,} epochs; go back")
        if unit == "epoch":
            epochs = min(MOST_AT_ONCE, whole("count", count or MOST_AT_ONCE))
            sample = sample_seconds(stepper.net.plan())  # each slice ends with one on the objects
            stepper.run(epochs=epochs, seconds=max(SLICE, sample))
        else:
            goal = stepping.Breakpoint("", lambda _: unit != "sample" or stepper.samples > samples)
            stepper.run(goal, seconds=1)
        if (event := stepper.event) and stepper.hit:
            for point in map(as_condition, stepper.breakpoints):
                if point == stepper.hit or point(event):
                    run.close_up = True
                    return {"stop": True, "notice": f"Breakpoint: {name_of(point)}"}
        return None
