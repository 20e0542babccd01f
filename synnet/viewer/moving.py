"""Stepping, playing and dragging along the loss curve."""

from synnet import stepping
from synnet.engine.choose import sample_seconds
from synnet.errors import InvalidValueError, choice, number, whole
from synnet.stepping.breakpoints import Condition, as_condition
from synnet.stepping.moves import UNITS
from synnet.viewer.experiment import MAX_EPOCHS
from synnet.viewer.frame import FrameBuilder
from synnet.viewer.maps import IN_BROWSER

SLICE = 0.045 if IN_BROWSER else 0.015  # seconds of training between two frames
MOST_AT_ONCE = 5000  # epochs
FINE = 20  # epochs, below which a drag goes by samples
PLAYED = {unit: unit for unit in UNITS if unit != "batch"}


class Mover:
    def __init__(self) -> None:
        self._left = 0  # the position at which dragging began
        self._dragged_to: object = None

    def walk(self, run: FrameBuilder, unit: str, direction: int) -> None:
        """Step or go back by one unit."""
        name = ("step" if direction > 0 else "back") + choice("unit", unit, UNITS)
        run.close_up = unit in ("neuron", "layer")
        getattr(run.stepper, name)()

    def seek(self, run: FrameBuilder, epoch: float, reach: float) -> None:
        """Go to a place on the loss curve, but not beyond the furthest that was reached.

        Within `reach` epochs, it goes to where the drag began, to an edit or to the furthest point.
        """
        stepper, rows = run.stepper, run.results.rows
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

    def play(self, run: FrameBuilder, unit: str, count: int | None) -> Condition | None:
        """Go on by one unit, or up to `count` epochs in a slice of time. Return any breakpoint."""
        stepper, samples = run.stepper, run.stepper.samples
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
                    return point
        return None
