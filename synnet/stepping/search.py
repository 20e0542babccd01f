"""Looking along a timeline, in either direction, for a step that meets a breakpoint."""

import time
from collections.abc import Sequence

import numpy as np

from synnet.engine.state import State
from synnet.errors import InvalidValueError
from synnet.stepping.breakpoints import Breakpoint, Condition
from synnet.stepping.edit_notes import describe_edit
from synnet.stepping.timeline import Timeline

GUARDED_SIZE = 5000  # synapses; beyond this, checking that a condition only looks costs too much


class Search:
    """Both searches return the breakpoint that the timeline now stands on, or None."""

    def __init__(self, timeline: Timeline, conditions: Sequence[Condition]) -> None:
        self.timeline, self.conditions = timeline, conditions
        ready = [each for each in conditions if isinstance(each, Breakpoint)]
        self.foreign = len(ready) < len(conditions) or any(each.foreign for each in ready)
        self.whole_samples = not self.foreign and all(each.whole_samples for each in ready)
        self.loss = max((each.loss for each in ready if each.loss is not None), default=-np.inf)

    def forward(self, limit: int, deadline: float) -> Condition | None:
        timeline, start = self.timeline, self.timeline.position
        if self.whole_samples:
            self._leap(limit, deadline)
            return self._hit() if timeline.position > start else None
        while timeline.position < min(limit, timeline.end):
            timeline.advance()
            timeline.leave_filling(forward=True)
            if (hit := self._hit()) or time.perf_counter() > deadline:
                return hit
        return None

    def _leap(self, limit: int, deadline: float) -> None:
        timeline, furthest = self.timeline, self.timeline.furthest
        unseen = timeline.sample // timeline.rows

        def found() -> bool:
            nonlocal unseen, limit
            if self.loss > 0 and len(low := self._low_epochs(unseen, len(timeline.losses))):
                limit = min(limit, self._end_of(low[0]))
                return True
            unseen = len(timeline.losses)
            return False

        found()
        timeline.go(limit, lambda: found() or time.perf_counter() > deadline)
        if found() and timeline.position > limit:
            timeline.go(limit)
            timeline.cut(max(furthest, limit))

    def backward(self, limit: int) -> Condition | None:
        """Find the latest hit before the present, back to `limit`. Without one, stay."""
        timeline, start = self.timeline, self.timeline.position
        if self.whole_samples:
            ends = map(self._end_of, self._low_epochs(0, timeline.sample // timeline.rows)[::-1])
            last = next((end for end in ends if end < start), 0)
            timeline.go(last if last > limit else start)
            return self._hit() if last > limit else None
        high, span = start - 1, timeline.era.width
        while high > limit:  # steps only replay forward, so search ever longer stretches
            low, found = max(limit, high - span), None
            timeline.go(low)
            while timeline.position < high:
                timeline.advance()
                if hit := self._hit():
                    found = timeline.position, hit
            if found:
                timeline.go(found[0])
                return found[1]
            high, span = low, 2 * span
        timeline.go(start)
        return None

    def _hit(self) -> Condition | None:
        event, era = self.timeline.event, self.timeline.era
        if self.timeline.is_past_the_end():
            return None
        if self.foreign:
            self.timeline.fold()
        before = State(era.setup.own_plan) if self.foreign and era.size <= GUARDED_SIZE else None
        hit = next((each for each in self.conditions if event and each(event)), None)
        if before and not (era.setup.is_current() and before.is_current()):
            change = describe_edit(era.setup, before)[0]
            raise InvalidValueError(
                f"a breakpoint may only look, but this one made a change ({change}), "
                "which is undone. To edit as you go, use: for event in stepper"
            )
        return hit

    def _low_epochs(self, start: int, stop: int) -> list[int]:
        losses = np.frombuffer(self.timeline.losses[start:stop])
        return (start + np.flatnonzero(losses < self.loss)).tolist()

    def _end_of(self, epoch: int) -> int:
        return self.timeline.position_of((epoch + 1) * self.timeline.rows)
