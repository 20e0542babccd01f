"""Whether a run has stalled or diverged, and its diagnosis. Each depends on the moment alone."""

from typing import Any

from synnet import stepping
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, whole
from synnet.stepping.diagnosis import CHANGES, Diagnosis
from synnet.stepping.moves import Edit


class Health:
    def __init__(self, stepper: stepping.Stepper) -> None:
        self.stepper = stepper
        self._moment: object = None  # the position and the edits at which it was diagnosed
        self._diagnosis = Diagnosis()

    def diagnose(self) -> None:
        stepper = self.stepper
        if self._moment != (now := (stepper.position, stepper.edits)):
            allowed = {*CHANGES} - {"scale"}  # the rows of a run are fixed
            seed = 0 if stepper.event and stepper.event.diverged else None  # so, new weights
            found = stepping.diagnose(stepper.net, stepper.X, stepper.Y, seed=seed, allowed=allowed)
            self._moment, self._diagnosis = now, found

    def dismiss(self) -> None:
        self._moment = None

    def remedy(self, index: int) -> dict[str, Any]:
        """Return the changes of a remedy that is on show."""
        current = self._moment == (self.stepper.position, self.stepper.edits)
        if not current or whole("remedy", index) >= len(self._diagnosis.remedies):
            raise InvalidValueError("the network has changed since then; press Diagnose again")
        return dict(self._diagnosis.remedies[index].changes)

    def describe(self, Y: Floats, losses: Floats, edits: list[Edit]) -> dict[str, Any]:
        stepper, event, found = self.stepper, self.stepper.event, self._diagnosis
        last = [Edit(0, ""), *(edit for edit in edits if edit.position <= stepper.position)][-1]
        since = -(-stepper.samples_at(last.position) // len(Y))
        state = ""
        if event and event.diverged and last.position < stepper.position:
            state = "diverged"
        elif stepping.has_stalled(stepper.net, Y, losses[since : stepper.epoch]):
            state = "stalled"
        diagnosis = {
            "summary": found.summary,
            "findings": [finding.message for finding in found],
            "remedies": [[str(each), f"{each.explained:.0%}"] for each in found.remedies],
        }
        return {
            "state": state,
            "blames": last.description if state == "diverged" else None,
            "diagnosis": diagnosis if self._moment == (stepper.position, edits) else None,
        }
