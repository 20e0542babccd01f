"""Travel along one run: neuron by neuron on the objects, and by checkpoint and replay beyond."""

import math
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from operator import attrgetter
from typing import NamedTuple

from synnet.engine.choose import choose_machine
from synnet.engine.divergence import train_finitely
from synnet.engine.loop import TOTAL, EpochState
from synnet.engine.machine import Machine, ObjectRunner
from synnet.engine.order import Sample
from synnet.engine.progress import deferred_interrupt
from synnet.engine.state import State, is_finite
from synnet.errors import ReplayError
from synnet.rule.neuron import Neuron
from synnet.stepping.checkpoints import Checkpoint, Checkpoints
from synnet.stepping.era import Era, Setup
from synnet.stepping.events import Event, Part
from synnet.stepping.recording import Recorder, Rerun, act, state_before

NEVER = sys.maxsize
MOST_FUTURES = 10  # kept for undo; the oldest is forgotten first
MOST_RESULTS = 20_000  # of steps, kept to check that a replay gives them again


class Future(NamedTuple):
    """The stretch of a run that an edit replaced, less its checkpoints, which replay rebuilds."""

    eras: list[Era]
    losses: Sequence[float]
    furthest: int
    end: int


class Timeline:
    """A run from position 0 on, with its edits, and the place on it where the network stands."""

    def __init__(self, era: Era, engine: str) -> None:
        self.eras, self.era, self.engine = [era], era, engine
        self.rows, self.lengths = era.rows, era.epoch.lengths
        self.checkpoints = Checkpoints()
        self.losses = array("d")  # the mean of each epoch, up to `furthest`
        self.position = self.sample = self.turn = self.furthest = 0
        self.event: Event | None = None
        self.next_edit = NEVER  # the position at which this era ends
        self.end = NEVER  # the position of the step on which the run diverges
        self._replaced: dict[Era, Future] = {}  # by the era that took its place
        self._results: dict[int, tuple[Era, int, tuple[float, ...]]] = {}
        self._recorders: dict[Neuron, Recorder] = {}  # of this era
        self._rerun: Rerun | None = None

    def era_at(self, position: int) -> Era:
        return self.eras[bisect_right(self.eras, position, key=attrgetter("start")) - 1]

    def has(self, part: Part) -> bool:
        """Say whether a neuron or a synapse exists at any time."""
        return any(era.setup.wiring.has(part) for era in self.eras)

    def position_of(self, sample: int) -> int:
        """Return the position at which that many samples are finished."""
        index = bisect_left(self.eras, sample, key=attrgetter("sample"))
        return self.eras[index - 1].position_of(sample) if index else 0

    def layer_end(self, position: int, forward: bool) -> int:
        """Return the next position, on that side, where a layer is done or an edit was made."""
        if not forward and position == 0:
            return 0
        era = self.era_at(position if forward else position - 1)
        ends = era.layer_ends(era.sample_at(position if forward else position - 1))
        if forward:
            return min(ends[bisect_right(ends, position)], self._end_of(era))
        return max(ends[bisect_left(ends, position) - 1], era.start)

    def _end_of(self, era: Era) -> int:
        following = bisect_right(self.eras, era.start, key=attrgetter("start"))
        return self.eras[following].start if following < len(self.eras) else NEVER

    def branch(self, setup: Setup, epoch: EpochState, note: str, can_go_on: bool) -> None:
        """Begin a new era here, in place of the old future."""
        has_row = self.turn > 0 or (self.era.has_row and self.sample == self.era.sample)
        if self.turn and not can_go_on:
            self.turn, what = 0, "batch" if setup.settings.batched else "sample"
            note = f"{note}; the {what} starts again"
            setup.plan.walk(setup.plan.order.begin_batch, Sample(()))  # or this row counts twice
        kept, epochs = self.era.number + 1, self.sample // self.rows
        future = Future(self.eras[kept:], self.losses[epochs:], self.furthest, self.end)
        self.era = Era(
            setup, epoch, kept, self.position, self.sample, self.turn, has_row, self.event, note
        )
        self.eras[kept:], self._recorders, self._rerun = [self.era], {}, None
        if future.furthest > self.position:
            self._replaced = dict([*self._replaced.items(), (self.era, future)][-MOST_FUTURES:])
        self.cut(self.position)
        self.next_edit = self.end = NEVER

    def bookmark(self) -> Callable[[], int | None]:
        """Return a function that takes back later edits, and gives the position of the first."""
        saved = [*self.eras], copy(self.losses), self.furthest, self.end, dict(self._replaced)

        def go_back() -> int | None:
            changed = [era.start for era in {*self.eras} ^ {*saved[0]}]
            if changed:
                self.cut(min(changed))
                self.eras, self.losses, self.furthest, self.end, self._replaced = saved
            return min(changed, default=None)

        return go_back

    def place(self, state: State) -> Callable[[], None]:
        """Return a function that comes back here with no replay, given the state that it has."""
        saved = self.era, self.position, self.sample, self.turn, self.event, self.era.epoch.copy()

        def go_back() -> None:
            era, self.position, self.sample, self.turn, self.event, epoch = saved
            self._adopt(era)
            state.restore()
            era.epoch.restore(epoch)

        return go_back

    def drop_era(self) -> int:
        """Swap the last era for what it replaced, and return its start. `reload` must follow."""
        era = self.eras.pop()
        self.cut(era.start)
        self.end = era.start if era.event and era.event.diverged else NEVER
        if future := self._replaced.pop(era, None):
            self.eras += future.eras
            self.losses.extend(future.losses)
            self.furthest, self.end = future.furthest, future.end
        return era.start

    def cut(self, position: int) -> None:
        """Forget what is known about the run after `position`."""
        sample = self.era_at(position).sample_at(position)
        self.checkpoints.drop_after(sample)
        del self.losses[sample // self.rows :]
        self.furthest = position
        self.end = NEVER if self.end > position else self.end

    def advance(self, record: bool = True, now: State | None = None) -> None:
        """Take one step on the objects. Unless `record` is true, `event` goes stale.

        A caller that has the network's whole state as it is `now` can save reading it again.
        """
        era, position = self.era, self.position + 1
        plan, epoch, steps = era.plan, era.epoch, era.steps(self.sample)[1]
        number, place = divmod(self.sample, self.rows)
        if self.turn == 0:
            self._begin_sample(place)
        step, row = steps[self.turn], epoch.order.item(place)
        neuron, targets = step.neuron, epoch.Y[row].tolist()
        calls = step.calls(Sample((), targets), plan.settings)
        if record:
            if neuron not in self._recorders:
                self._recorders[neuron] = Recorder(neuron, plan)
            before = state_before(era.setup, calls, now if self.turn else None)
            self._rerun = rerun = Rerun(position, before, calls)
            when = number, place, row
            event = self._recorders[neuron].take_step(rerun, step.stage.phase, when, targets)
            loss = event.loss
        else:
            loss = act(calls)
        self._check_repeat(position, neuron)
        ends_sample = self.turn + 1 == len(steps)
        epoch_loss = self._end_sample(neuron, row, loss) if ends_sample else None
        self.position, self.turn = position, 0 if ends_sample else self.turn + 1
        if position > self.furthest:
            if not is_finite(neuron) or (ends_sample and epoch.has_diverged()):
                self.end = position
            self.furthest = position
        if record:
            self.event = event if epoch_loss is None else event._replace(epoch_loss=epoch_loss)
            if position == self.end:
                finite = is_finite(neuron) and math.isfinite(epoch.tally[TOTAL])
                self.event = self.event._replace(finite=finite, diverged=True)
        if position == self.next_edit:
            self.era_at(position).setup.check_code()
            self._enter(self.era_at(position))

    def _end_sample(self, neuron: Neuron, row: int, loss: float | None) -> float | None:
        """Count a finished sample. If it ends an epoch, return that epoch's mean loss."""
        plan, epoch, mean = self.era.plan, self.era.epoch, None
        if loss is None:  # the updates came after the loss, or the numbers gave out
            loss = plan.loss(epoch.Y[row]) if is_finite(neuron) else math.inf
        epoch.add_loss(loss)
        if (self.sample + 1) % self.rows == 0:
            mean = epoch.tally.item(TOTAL) / self.rows
            self._note_losses(self.sample // self.rows, [mean])
            plan.clock.epochs += 1
        self.sample += 1
        return mean

    def is_past_the_end(self) -> bool:
        """Say whether the latest step only filled a sequence up to the length of the longest."""
        event = self.event
        return bool(event and event.time is not None and event.time >= self.lengths[event.row])

    def leave_filling(self, forward: bool) -> None:
        """If the latest step was such, go on, or back, to one that belongs to the sequence."""
        while forward and self.is_past_the_end() and self.position < self.end:
            self.advance()
        if self.event and self.is_past_the_end() and not forward:
            era = self.era_at(self.position - 1)
            fired = len(era.setup.own_plan.active) * self.lengths[self.event.row]
            self.go(era.position_of(era.sample_at(self.position - 1)) + fired)

    def step(self, now: State | None = None) -> None:
        self.advance(now=now)
        if self.lengths:
            self.leave_filling(forward=True)

    def lone_actor(self) -> Neuron | None:
        """Return the neuron of the latest step, if that step changed nothing else."""
        rerun, plan = self._rerun, self.era.plan
        alone = rerun and len(rerun.calls) == 1 and self.turn > 1 and plan.is_stock
        return rerun.calls[0].who if rerun and alone and not self.lengths else None

    def fold(self) -> None:
        """Bring a recurrent network up to date. Its neurons show the time of the latest step."""
        time = self.event.time if self.event and self.turn else None
        begun = self.sample + (self.turn > 0)
        self.era.plan.fold(self.era.epoch.last_time(begun) if time is None else time)

    def _begin_sample(self, place: int) -> None:
        era, plan, epoch = self.era, self.era.plan, self.era.epoch
        if self.sample > era.sample:
            self._save(era.objects)
        if place == 0 and not (era.has_row and self.sample == era.sample):
            epoch.begin(ObjectRunner(plan, epoch.X, epoch.Y))
        row = epoch.order[place]
        plan.walk(era.steps(self.sample)[0], plan.sample(epoch.X[row], epoch.Y[row]))

    def _check_repeat(self, position: int, neuron: Neuron) -> None:
        result = neuron.output, neuron.error, neuron.threshold
        earlier = self._results.get(place := position % MOST_RESULTS)
        if not earlier or earlier[:2] != (self.era, position):
            self._results[place] = self.era, position, result
        elif _differ(earlier[2], result):
            raise ReplayError(f"step {position:,} came out differently the second time")

    def rerun(self) -> Rerun | None:
        """Return the record of the latest step, if it was taken here and in this era."""
        rerun = self._rerun
        return rerun if rerun and rerun.position == self.position != self.era.start else None

    @contextmanager
    def at_latest_step(self) -> Iterator[Rerun]:
        """Yield that record. If there is none, go back for it, and return after this block."""
        if rerun := self.rerun():
            yield rerun
            return
        go_back = self.place(State(self.era.plan))
        try:  # an edit was made here, so the step belongs to an earlier era
            self.go(self.position - 1)
            self.next_edit = NEVER
            self.advance()
            assert self._rerun
            yield self._rerun
        finally:
            go_back()

    def go(self, target: int, enough: Callable[[], bool] = lambda: False) -> None:
        """Travel to a position, or to `end`. A long jump stops early once `enough` says so."""
        target = min(target, self.end)
        era = self.era_at(target)
        if era is not self.era:
            era.setup.check_code()
        near = era is self.era and 0 <= target - self.position <= era.width
        if not near and target == era.start:
            self._enter(era)
        elif not near and not self._reach(era, era.sample_at(target - 1), enough):
            target = min(target, era.position_of(self.sample + 1))
        while self.position < min(target, self.end):
            self.advance(record=self.position + 1 == target)
        if self.position < target:  # the numbers gave out, on a step that was not recorded
            self.reload(self.end)

    def reload(self, target: int) -> None:
        """Travel to a position, trusting nothing about the state that the network is in."""
        self._enter(self.era_at(target))
        self.go(target)

    def visit(self, sample: int) -> None:
        """Put the network as it was with that many samples finished. `reload` must follow."""
        era = self.era_at(self.position_of(sample))
        era.setup.check_code()
        self._reach(era, sample, lambda: False)
        era.plan.fold(era.epoch.last_time(sample))

    def _enter(self, era: Era) -> None:
        self._adopt(era)
        era.base.restore()
        era.epoch.restore(era.base_epoch)
        self.position, self.sample, self.turn = era.start, era.sample, era.turn
        self.event = era.event

    def _adopt(self, era: Era) -> None:
        same = era is self.era
        era.setup.restore()
        self.era, self.next_edit = era, self._end_of(era)
        self._recorders, self._rerun = self._recorders if same else {}, None

    def _reach(self, era: Era, sample: int, enough: Callable[[], bool]) -> bool:
        """Go to the start of a sample, or of the era within it. Say whether it got that far."""
        machine = era.objects
        if found := self.checkpoints.latest(era.sample, sample):
            if era is not self.era:
                self._enter(era)
            machine = found[1].restore(era.epoch)
            self.position, self.sample, self.turn = era.position_of(found[0]), found[0], 0
        else:
            self._enter(era)
            while era.has_row and self.sample == era.sample < sample:  # machines take whole samples
                self.advance(record=False)
                if self.position == self.end:
                    return False
        if self.sample < sample:
            if machine.engine == "objects":
                machine = choose_machine(era.plan, sample - self.sample, self.engine)
            with deferred_interrupt() as interrupted:
                self._train(machine, sample, lambda: interrupted() or enough())
        machine.write_back()
        return self.sample == sample

    def _train(self, machine: Machine, goal: int, enough: Callable[[], bool]) -> None:
        """Train whole samples, stopping on round numbers, which `Checkpoints` keeps longest."""
        era, stretch = self.era, self.era.stretch(machine)
        while stretch and (start := self.sample) < goal:
            size = min(stretch, start & -start or stretch, 1 << (goal - start).bit_length() - 1)
            trained = train_finitely(machine, era.epoch, start, start + size)
            if trained is None:  # close in on the sample that diverges, and stop before it
                stretch = size // 2
                continue
            self._note_losses(start // self.rows, trained[1])
            self.sample, self.position = trained[0], era.position_of(trained[0])
            self.furthest = max(self.furthest, self.position)
            self._save(machine)
            if enough():
                break

    def _save(self, machine: Machine) -> None:
        if self.sample not in self.checkpoints:
            self.checkpoints.add(self.sample, Checkpoint(machine, self.era.epoch))

    def _note_losses(self, epoch: int, means: list[float]) -> None:
        known = self.losses[epoch : epoch + len(means)]
        if _differ(known, means[: len(known)]):
            raise ReplayError(f"epoch {epoch:,} came out differently the second time")
        self.losses.extend(means[len(known) :])


def _differ(first: Sequence[float], again: Sequence[float]) -> bool:
    return first is not again and any(a != b and a == a for a, b in zip(first, again, strict=True))
