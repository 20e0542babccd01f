"""Moving along a run, and keeping up with the edits made between moves."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.choose import ENGINES
from synnet.engine.divergence import furthest_output
from synnet.engine.loop import EpochState
from synnet.engine.plan import Floats
from synnet.engine.state import State
from synnet.errors import DivergedError, InvalidValueError, ReplayError, WiringError, choice, whole
from synnet.network import HasNetwork, Network, network_of
from synnet.network.rows import Encoded, model_of
from synnet.network.samples import read_samples
from synnet.network.unrolling import Unrolled
from synnet.rule.fields import SAMPLE
from synnet.rule.neuron import Neuron
from synnet.stepping.edit_notes import describe_edit
from synnet.stepping.era import Era, Setup
from synnet.stepping.events import Event
from synnet.stepping.timeline import Timeline
from synnet.stepping.watches import Watches

# What follows `step` and `back` in the name of the method for each unit.
UNITS = {"neuron": "", **{unit: f"_{unit}" for unit in ("layer", "sample", "batch", "epoch")}}


class Edit(NamedTuple):
    position: int
    description: str


class Moves:
    """The part of a `Stepper` that knows where it stands and how to get elsewhere."""

    def __init__(
        self,
        net: Network | HasNetwork,
        X: ArrayLike,
        Y: ArrayLike | None,
        shuffle: bool,
        engine: str,
    ) -> None:
        self.model = model_of(net)  # None, if it was given a network
        self.net = network_of(net)
        choice("engine", engine, ENGINES)
        rows = self.model.begin_run(X, Y)[:2] if self.model else (X, Y)
        self._samples = samples = read_samples(self.net, self.net, *rows)
        self.net.settle(samples.most_targets)
        era = Era(
            Setup(self.net, samples.steps),
            EpochState.of(samples.X.copy(), samples.Y.copy(), shuffle, samples.lengths),
        )
        self._timeline = Timeline(era, engine)
        self._watches = Watches(self.net, len(samples.X))
        self._see()
        self._moving = False

    # Where it stands

    @property
    def position(self) -> int:
        """The number of steps from the start."""
        return self._timeline.position

    @property
    def event(self) -> Event | None:
        """The step that led to this position. There is none at the start."""
        return self._timeline.event

    @property
    def samples(self) -> int:
        """The number of samples finished."""
        return self._timeline.sample

    def samples_at(self, position: int) -> int:
        """Return the number of samples finished at any position."""
        return self._timeline.era_at(position).sample_at(position)

    @property
    def epoch(self) -> int:
        """The number of epochs finished."""
        return self._timeline.sample // self._timeline.rows

    @property
    def place_in_batch(self) -> tuple[int, int]:
        """The place of the latest step's sample in its batch, from 1, and that batch's size."""
        sample, size = self.event.sample if self.event else 0, self._batch_size
        before = sample % size
        return before + 1, min(size, self._timeline.rows - sample + before)

    @property
    def _batch_size(self) -> int:
        return self._timeline.era.batch_size

    @property
    def furthest(self) -> int:
        """The highest position reached on this timeline."""
        return self._noticed().furthest

    @property
    def losses(self) -> Floats:
        """The mean loss of each epoch, up to `furthest`."""
        return np.array(self._noticed().losses)

    @property
    def unrolled(self) -> Network:
        """What runs: a recurrent network's copies for each time step, such as h1_0@3. Only look."""
        plan = self._noticed().era.plan
        return plan.net if isinstance(plan, Unrolled) else self.net

    @property
    def X(self) -> Floats:
        return self._shown(self._noticed().era.epoch.X)

    @property
    def Y(self) -> Floats:
        return self._shown(self._noticed().era.epoch.Y)

    def _shown(self, rows: Floats) -> Floats:
        view = rows.view(Encoded if self.model else np.ndarray)
        view.flags.writeable = False
        return self._samples.shaped(view)  # type: ignore[no-any-return]

    # Moving

    def step(self, count: int = 1) -> Event | None:
        """Let the next neuron fire, sit out or train."""
        if type(count) is int and count == 1 and self.position < self._timeline.end:
            self._move(self._step, short=True)  # the usual case, by the shortest way
            return self._timeline.event
        return self._go(lambda: self.position + whole("count", count))

    def back(self, count: int = 1) -> Event | None:
        """Undo the latest step. Going back stops at the start."""
        return self._go(lambda: max(0, self.position - whole("count", count)))

    def step_layer(self, count: int = 1) -> Event | None:
        """Go on until a layer has fired or trained."""
        return self._go(lambda: self._layer_end(whole("count", count)))

    def back_layer(self, count: int = 1) -> Event | None:
        return self._go(lambda: self._layer_end(-whole("count", count)))

    def step_sample(self, count: int = 1) -> Event | None:
        """Go on to the end of a sample."""
        return self._go(lambda: self._boundary(1, whole("count", count)))

    def back_sample(self, count: int = 1) -> Event | None:
        return self._go(lambda: self._boundary(1, -whole("count", count)))

    def step_batch(self, count: int = 1) -> Event | None:
        """Go on to the end of a batch, where the weights have moved."""
        return self._go(lambda: self._boundary(self._batch_size, whole("count", count)))

    def back_batch(self, count: int = 1) -> Event | None:
        return self._go(lambda: self._boundary(self._batch_size, -whole("count", count)))

    def step_epoch(self, count: int = 1) -> Event | None:
        """Go on to the end of an epoch."""
        return self._go(lambda: self._boundary(self._timeline.rows, whole("count", count)))

    def back_epoch(self, count: int = 1) -> Event | None:
        return self._go(lambda: self._boundary(self._timeline.rows, -whole("count", count)))

    def seek(self, position: int) -> Event | None:
        """Go to any position, behind or ahead."""
        return self._go(lambda: whole("position", position))

    def seek_sample(self, sample: int) -> Event | None:
        """Go to where that many samples are finished."""
        return self._go(lambda: self._timeline.position_of(whole("sample", sample)))

    def seek_epoch(self, epoch: int) -> Event | None:
        """Go to where that epoch is about to begin."""
        return self.seek_sample(whole("epoch", epoch) * self._timeline.rows)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        """Step. The events never run out, so `break` or use `itertools.islice`."""
        return self.step()  # type: ignore[return-value]

    @contextmanager
    def excursion(self) -> Iterator[None]:
        """Move and edit freely inside this block. After it, the stepper has never been away."""
        position, furthest, take_back = self.position, self.furthest, self._timeline.bookmark()
        try:
            yield
        finally:
            timeline, first_edit = self._timeline, take_back()
            if first_edit is not None:
                self._watches.forget_from(self.samples_at(first_edit))
            if first_edit is not None or self._is_edited():
                timeline.reload(position)
                self._see()
            self.seek(position)
            timeline.cut(furthest)

    # Edits

    @property
    def edits(self) -> list[Edit]:
        """The edits on this timeline, behind and ahead."""
        return [Edit(era.start, era.note) for era in self._noticed().eras[1:]]

    def notice(self) -> Edit | None:
        """Put what was just changed on the timeline as one edit, as the next move would."""
        era = self._timeline.era
        latest = self._noticed().era
        return None if latest is era else Edit(latest.start, latest.note)

    @contextmanager
    def editing(self) -> Iterator[None]:
        """Make the changes in this block one edit. If any is refused, none is kept."""
        self.notice()
        try:
            yield
            self.notice()
        except BaseException:
            if self._is_edited():
                self.undo()
            raise

    def undo(self) -> Event | None:
        """Go to where the last edit was made, take it back and restore the run it replaced."""
        self._refuse_nesting()
        timeline, position = self._timeline, self.position
        if self._is_edited():
            timeline.era.setup.check_code()
        else:
            if len(timeline.eras) == 1:
                raise InvalidValueError("there is no edit to undo")
            timeline.eras[-2].setup.check_code()
            position = timeline.drop_era()
            self._watches.forget_from(timeline.era_at(position).sample_at(position))
        timeline.reload(position)
        self._see()
        return self.event

    def _see(self) -> None:
        """Take the network as it is now to be the timeline's."""
        setup = self._timeline.era.setup
        self._timeline.fold()
        self._seen, self._looks = State(setup.own_plan), self.net.clock.looks
        self.net.clock.looked = []
        self._running = self._seen if setup.steps is None else State(setup.plan)

    def _is_edited(self) -> bool:
        clock, setup = self.net.clock, self._timeline.era.setup
        if self._looks != clock.looks:  # `feed_forward` only looks
            self._looks, looked, clock.looked = clock.looks, clock.looked, []
            if looked and self._seen.same_as(looked[0]) and looked[1].is_current():
                self._seen.restore()
            self._seen.neurons.restore(SAMPLE)
            self._seen.synapses.restore(SAMPLE)
        return not (setup.is_current() and self._seen.is_current())

    def _noticed(self) -> Timeline:
        """Return the timeline, with any edit since the last move on it."""
        timeline = self._timeline
        if self._moving or not self._is_edited():
            return timeline
        setup, first = Setup(self.net, self._samples.steps, timeline.era.setup), timeline.eras[0]
        epoch = first.epoch._replace(
            X=_columns(first.epoch.X, first.setup, setup.own_plan.inputs, 0),
            Y=_columns(first.epoch.Y, first.setup, setup.own_plan.outputs, -1),
        )
        self._samples._replace(Y=epoch.Y).check(setup.own_plan)
        timeline.branch(setup, epoch, *describe_edit(timeline.era.setup, self._seen))
        self._watches.forget_from(timeline.sample)
        self._see()
        return timeline

    # The machinery of a move

    def _move[T](
        self, travel: Callable[[Timeline], T], stay: bool = False, short: bool = False
    ) -> T:
        """Travel. If that fails, end on a whole step: the one it began on, given `stay`.

        A `short` move is one step forward, which leaves the order of the rows alone if it fails.
        """
        self._refuse_nesting()
        with self.net.clock.lock:
            timeline = self._noticed()
            position, self._moving = timeline.position, True
            go_back = (
                self._running.restore
                if short and not timeline.lengths
                else timeline.place(self._running)
            )
            actor = None
            try:
                result = travel(timeline)
                actor = timeline.lone_actor() if short else None
                return result
            except ReplayError:
                go_back()
                raise
            except BaseException:  # Ctrl-C, or a user's own rule raised halfway through
                timeline.reload(position if stay else timeline.position)
                raise
            finally:
                if actor:  # quicker than reading the whole network again
                    self._seen.read_again(actor, moved=actor.trained)
                else:
                    self._see()
                self._moving = False

    def _step(self, timeline: Timeline) -> None:
        timeline.step(self._running)

    def _go(self, where: Callable[[], int]) -> Event | None:
        def travel(timeline: Timeline) -> int:
            start = timeline.position
            timeline.go(target := where())  # only now, since an edit moves the boundaries
            missing = target - timeline.position
            timeline.leave_filling(forward=target > start)
            return missing

        if self._move(travel):
            raise self._diverged()
        return self.event

    def _boundary(self, size: int, count: int) -> int:
        """Cut each epoch into runs of `size` samples, and return the end of one of them.

        It lies `count` runs ahead, or behind if that is negative.
        """
        timeline = self._timeline
        starts = range(0, timeline.rows, size)

        def end_of(runs: int) -> int:
            epochs, run = divmod(runs, len(starts))
            return timeline.position_of(epochs * timeline.rows + starts[run])

        finished = self.epoch * len(starts) + timeline.sample % timeline.rows // size
        if count < 0 and timeline.position > end_of(finished):
            finished += 1  # the one under way counts as the first
        return end_of(max(0, finished + count)) if count else self.position

    def _layer_end(self, count: int) -> int:
        position = self.position
        for _ in range(abs(count)):
            position = self._timeline.layer_end(position, forward=count > 0)
        return position

    def _refuse_nesting(self) -> None:
        if self._moving:
            raise InvalidValueError("a breakpoint may look at the stepper, but not move it")

    def _diverged(self) -> DivergedError:
        event: Event = self.event  # type: ignore[assignment]
        era = self._timeline.era
        neuron = furthest_output(era.plan, era.epoch, event.row) if event.finite else event.neuron
        return DivergedError(
            neuron, event.rate, event.epoch, event.row, event.finite, event.position
        )


def _columns(data: Floats, first: Setup, new: Sequence[Neuron], side: int) -> Floats:
    """Return the columns of `data` for the input or output neurons that an edit has left."""
    places: dict[object, int] = {n: i for i, n in enumerate(first.wiring.columns[side])}
    count = len(places)
    places |= {name: places[n] for name, (n, *_) in first.wiring.neurons.items() if n in places}
    for neuron in new:
        if neuron not in places and neuron.name not in places:
            raise WiringError(
                f"the data has no column for the new {neuron.role} {neuron.name}. "
                "Undo the edit, or make a new Stepper with data for it"
            )
    wanted = [places[neuron if neuron in places else neuron.name] for neuron in new]
    if wanted == [*range(count)]:
        return data
    return np.ascontiguousarray(data.reshape(len(data), -1, count)[..., wanted]).reshape(
        len(data), -1
    )
