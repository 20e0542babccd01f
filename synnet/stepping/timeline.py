"""Travel along one run: neuron by neuron on the objects, and by checkpoint and replay beyond."""

import math
import sys
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import NamedTuple

from synnet.engine.choose import choose_machine
from synnet.engine.divergence import train_finitely
from synnet.engine.loop import TOTAL, Course, begin_epoch, count_loss
from synnet.engine.machine import Machine
from synnet.engine.progress import deferred_interrupt
from synnet.engine.state import is_finite
from synnet.stepping.checkpoints import Checkpoint, Checkpoints
from synnet.stepping.era import Era
from synnet.stepping.events import Event, Part, is_saturated
from synnet.stepping.snapshot import Setup

NEVER = sys.maxsize
MOST_FUTURES = 10  # kept for undo; the oldest is forgotten first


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
        self.rows = len(era.course.order)
        self.checkpoints = Checkpoints()
        self.losses = array("d")  # the mean of each epoch, up to `furthest`
        self.position = self.sample = self.turn = self.furthest = 0
        self.event: Event | None = None
        self.next_edit = NEVER  # the position at which this era ends
        self.end = NEVER  # the position of the step that leaves the finite numbers
        self._replaced: dict[Era, Future] = {}  # by the era that took its place

    def era_at(self, position: int) -> Era:
        return self.eras[bisect_right(self.eras, position, key=attrgetter("start")) - 1]

    def has(self, part: Part) -> bool:
        """Say whether a neuron or a synapse exists at any time."""
        return any(era.setup.has(part) for era in self.eras)

    def position_of(self, sample: int) -> int:
        """Return the position at which that many samples are finished."""
        index = bisect_left(self.eras, sample, key=attrgetter("sample"))
        return self.eras[index - 1].position_of(sample) if index else 0

    def layer_end(self, position: int, forward: bool) -> int:
        """Return the next position, on that side, where a layer is done or an edit was made."""
        if not forward and position == 0:
            return 0
        era = self.era_at(position if forward else position - 1)
        start = era.position_of(era.sample_at(position if forward else position - 1))
        ends = [start + turn for turn in (0, *era.layer_ends)]
        if forward:
            return min(ends[bisect_right(ends, position)], self._end_of(era))
        return max(ends[bisect_left(ends, position) - 1], era.start)

    def _end_of(self, era: Era) -> int:
        following = bisect_right(self.eras, era.start, key=attrgetter("start"))
        return self.eras[following].start if following < len(self.eras) else NEVER

    def branch(self, setup: Setup, course: Course, note: str, can_go_on: bool) -> None:
        """Begin a new era here, in place of the old future."""
        dealt = self.turn > 0 or (self.era.dealt and self.sample == self.era.sample)
        if self.turn and not can_go_on:
            self.turn, note = 0, f"{note}; the sample starts again"
        kept, epoch = self.eras.index(self.era) + 1, self.sample // self.rows
        future = Future(self.eras[kept:], self.losses[epoch:], self.furthest, self.end)
        self.era = Era(
            setup, course, self.position, self.sample, self.turn, dealt, self.event, note
        )
        self.eras[kept:] = [self.era]
        if future.furthest > self.position:
            self._replaced = dict([*self._replaced.items(), (self.era, future)][-MOST_FUTURES:])
        self.cut(self.position)
        self.next_edit = self.end = NEVER

    def drop_era(self) -> int:
        """Swap the last era for what it replaced, and return its start. `reload` must follow."""
        era = self.eras.pop()
        self.cut(era.start)
        self.end = era.start if era.event and not era.event.finite else NEVER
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

    def advance(self, record: bool = True) -> None:
        """Take one step on the objects. Unless `record` is true, `event` goes stale."""
        era, turn = self.era, self.turn
        plan, course, actor = era.plan, era.course, era.actors[turn]
        epoch, place = divmod(self.sample, self.rows)
        if turn == 0:
            self._begin_sample(place)
        neuron, row, forward = actor.neuron, course.order.item(place), 2 * turn < era.width
        target = None if actor.column is None else course.Y.item(row, actor.column)
        if record:
            before, slope = actor.numbers(), None if forward else actor.slope()
            inputs = tuple([synapse.source.output for synapse in neuron.synapses_in])
            outs = () if forward else neuron.synapses_out
            dest_weights = tuple([synapse.prev_weight for synapse in outs])
            dest_errors = tuple([synapse.dest.error for synapse in outs])

        actor.act(forward, target)

        position, loss, epoch_loss = self.position + 1, None, None
        self.turn += 1
        if self.turn == era.width:
            count_loss(course, loss := plan.loss(course.Y[row]))
            self.sample, self.turn = self.sample + 1, 0
            if place + 1 == self.rows:
                epoch_loss = course.tally.item(TOTAL) / self.rows
                self._note_losses(epoch, [epoch_loss])
        if position > self.furthest:
            if not (is_finite(neuron) and math.isfinite(course.tally.item(TOTAL))):
                self.end = position
            self.furthest = position
        self.position = position
        if record:
            sources, frozen, dests = actor.links
            gate, dropped, settings = neuron.gate, neuron.dropped, plan.settings
            self.event = Event(
                position, epoch, place, row, neuron.name, "forward" if forward else "backward",
                neuron.role, gate.name, before, actor.numbers(), sources, inputs, frozen,
                neuron.threshold_frozen, dests, dest_weights, dest_errors, slope, target, dropped,
                neuron.scale, not dropped and is_saturated(gate, neuron.gate_output),
                settings.rate, settings.momentum, settings.weight_decay, settings.loss.name,
                actor.custom, loss, epoch_loss, position != self.end,
            )  # fmt: skip
        if position == self.next_edit:
            self._enter(self.era_at(position))

    def _begin_sample(self, place: int) -> None:
        era = self.era
        if self.sample > era.sample:
            self._save(era.objects)
        if place == 0 and not (era.dealt and self.sample == era.sample):
            begin_epoch(era.plan, era.course)
        era.plan.wake()
        era.plan.roll_dropout()
        era.plan.set_inputs(era.course.X[era.course.order[place]])

    def go(self, target: int, enough: Callable[[], bool] = lambda: False) -> None:
        """Travel to a position, or to `end`. A long jump stops early once `enough` says so."""
        target = min(target, self.end)
        era = self.era_at(target)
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
        self._reach(era, sample, lambda: False)

    def _enter(self, era: Era) -> None:
        self._adopt(era)
        era.base.restore(era.course)
        self.position, self.sample, self.turn = era.start, era.sample, era.turn
        self.event = era.event

    def _adopt(self, era: Era) -> None:
        era.setup.restore()
        self.era, self.next_edit = era, self._end_of(era)

    def _reach(self, era: Era, sample: int, enough: Callable[[], bool]) -> bool:
        """Go to the start of a sample, or of the era within it. Say whether it got that far."""
        machine = era.objects
        if found := self.checkpoints.latest(era.sample, sample):
            if era is not self.era:
                self._adopt(era)
            machine = found[1].restore(era.course)
            self.position, self.sample, self.turn = era.position_of(found[0]), found[0], 0
        else:
            self._enter(era)
            while era.dealt and self.sample == era.sample < sample:  # machines take whole samples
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
            trained = train_finitely(machine, era.course, start, start + size)
            if trained is None:  # close in on the sample that diverges, and stop before it
                stretch = size // 2
                continue
            self._note_losses(start // self.rows, trained[1])
            self.sample, self.position = start + size, era.position_of(start + size)
            self.furthest = max(self.furthest, self.position)
            self._save(machine)
            if enough():
                break

    def _save(self, machine: Machine) -> None:
        if self.sample not in self.checkpoints:
            checkpoint = Checkpoint(machine, self.era.course)
            self.checkpoints.add(self.sample, checkpoint, self.era.checkpoint_size(machine))

    def _note_losses(self, epoch: int, means: list[float]) -> None:
        self.losses.extend(means[len(self.losses) - epoch :])
