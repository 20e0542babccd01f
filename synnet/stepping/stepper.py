"""The debugger: walk through learning one neuron at a time, forward and back."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator

from numpy.typing import ArrayLike

from synnet.errors import choice, number, whole
from synnet.network import HasNetwork, Network
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse
from synnet.stepping.breakpoints import Condition, as_condition
from synnet.stepping.era import Era
from synnet.stepping.events import Event, Part
from synnet.stepping.explain import Explanation, explain_step
from synnet.stepping.explain.document import FORMATS
from synnet.stepping.explain.solution import ALL_TERMS, FEW_TERMS, MOST_WHOLE, outline
from synnet.stepping.moves import Moves
from synnet.stepping.search import Search
from synnet.stepping.timeline import Timeline

RUN_EPOCHS = 3000  # as for `fit`


class Stepper(Moves):
    """Trains `net` as `fit` would, bit for bit, but a neuron at a time and in both directions.

    >>> stepper = Stepper(Network([2, 2, 1], seed=0), [[0, 1], [1, 1]], [1, 0])
    >>> [stepper.step().neuron for _ in range(6)]
    ['h1_0', 'h1_1', 'o0', 'o0', 'h1_1', 'h1_0']
    >>> stepper.back().neuron, stepper.position
    ('h1_1', 5)

    Every move returns `event`. Between moves, edit the network as you like: the edit joins the
    timeline, so going back past it undoes it, and coming forward makes it again.
    """

    def __init__(
        self,
        net: Network | HasNetwork,
        X: ArrayLike,
        Y: ArrayLike | None = None,
        shuffle: bool = True,
        engine: str = "auto",
    ) -> None:
        super().__init__(net, X, Y, shuffle, engine)
        self.breakpoints: list[Condition | str] = []  # `run` and `run_back` stop at each of these
        self.hit: Condition | None = None  # the breakpoint that the latest run stopped at

    def run(
        self,
        until: Condition | str | None = None,
        epochs: int | None = None,
        seconds: float | None = None,
    ) -> Event | None:
        """Go on to a step that meets `until` or one of `breakpoints`, and return its event.

        It gives up, and returns None, after `epochs` or `seconds`; given neither, 3000 epochs.
        """
        if epochs is None:
            epochs = RUN_EPOCHS if seconds is None else 10**9
        count, started = whole("epochs", epochs), time.perf_counter()
        deadline = math.inf if seconds is None else started + number("seconds", seconds, 0)
        search, rows = self._search(until), self._timeline.rows
        self.hit = self._move(lambda _: search.forward(self._boundary(rows, count), deadline))
        if self.hit is None and self.position == self._timeline.end and count:
            raise self._diverged()
        return None if self.hit is None else self.event

    def run_back(
        self, until: Condition | str | None = None, epochs: int | None = None
    ) -> Event | None:
        """Go back to the latest earlier step that meets `until` or one of `breakpoints`.

        If there is none, back to the start or within `epochs`, it stays here and returns None.
        """
        search, rows = self._search(until), self._timeline.rows
        count = self.epoch + 1 if epochs is None else whole("epochs", epochs)
        self.hit = self._move(lambda _: search.backward(self._boundary(rows, -count)), stay=True)
        return None if self.hit is None else self.event

    def undo(self) -> Event | None:
        """Take the last edit off the timeline, with any breakpoints on the parts that it added."""
        event = super().undo()
        self.breakpoints[:] = [
            point
            for point in self.breakpoints
            if (part := getattr(as_condition(point), "part", None)) is None
            or self._timeline.has(part)
        ]
        return event

    # Looking

    def explain(self, digits: int = 6, terms: int | None = None) -> Explanation:
        """Work through the latest step, showing `terms` terms of a sum and that many weights.

        By default that is six, but fewer weights where the working of each is long.
        """
        digits, event = whole("digits", digits, 1), self.event
        terms = None if terms is None else whole("terms", terms, 1)
        if event is None:
            return Explanation(None, "Nothing has happened yet: take a step.", "At the start")
        options = self.net.notation, digits, terms
        with self.net.clock.lock:
            rerun = self._timeline.rerun()
            if rerun and self._timeline.era.setup.is_current() and rerun.reads_the_same(event):
                return explain_step(event, rerun, *options)
            timeline = self._noticed()
            try:
                with timeline.at_latest_step() as rerun:
                    return explain_step(event, rerun, *options)
            finally:
                if not self._moving and not timeline.era.plan.is_stock:
                    self._see()  # users' own values were put back as copies

    def sample_events(self) -> list[Event]:
        """Return every step of the sample that `event` belongs to, or else of the first sample."""
        sample = self._present_sample()[1]
        with self.excursion():
            return self._move(lambda timeline: [*_walk(timeline, sample)])

    def worked_solution(
        self,
        format: str = "markdown",
        digits: int = 9,
        terms: int | None = None,
        *,
        standalone: bool = True,
    ) -> str:
        """Work through that whole sample, or its batch, as a "markdown" or "latex" document.

        `terms` shortens each sum. Unless `standalone`, it is a part to include in another document.
        """
        write, (era, sample) = choice("format", format, FORMATS), self._present_sample()
        first = sample - sample % era.rows % era.batch_size
        batch = range(first, first + min(era.batch_size, era.rows - first % era.rows))
        size = len(era.plan.synapses)
        chosen = batch if len(batch) * size <= MOST_WHOLE else [sample]
        if terms is None:
            terms = ALL_TERMS if size <= MOST_WHOLE else FEW_TERMS

        def work(timeline: Timeline) -> list[Explanation]:
            return [
                self.explain(digits, terms)
                for each in sorted({*chosen, batch[-1]})  # the update follows the last sample
                for event in _walk(timeline, each)
                if each in chosen or event.phase == "update"
            ]

        with self.excursion():
            steps = self._move(work)
        return write(outline(era, steps, self.edits, digits, terms), standalone)

    def _present_sample(self) -> tuple[Era, int]:
        last = max(self.position - 1, 0)
        era = self._noticed().era_at(last)
        return era, era.sample_at(last)

    def watch(
        self, part: Part | Neuron | Synapse, field: str | None = None, row: int | None = None
    ) -> str:
        """Follow a number of a neuron or a synapse: by default its output or its weight.

        An output, an error or a gradient is that of the latest sample or, given `row`, the one
        that this row of the data would get. Returns the heading of its column in `watches`.
        """
        return self._watches.add(part, field, row)

    def unwatch(self, heading: str) -> None:
        self._watches.remove(heading)

    @property
    def watched(self) -> dict[str, float]:
        """The present value of each watch."""
        with self.net.clock.lock:
            values = self._watches.now(self._noticed().era) if self._watches.chosen else []
        return dict(zip(self._watches.chosen, values, strict=True))

    @property
    def watches(self) -> dict[str, list[float]]:
        """Columns from the start to now: "sample" counts finished samples; then each watch."""
        return self.watch_table()

    def watch_table(self, rows: int = 512) -> dict[str, list[float]]:
        """Return `watches` with about that many rows at most. Fewer are quicker."""
        most = whole("rows", rows, 1)
        return self._move(lambda timeline: self._watches.table(timeline, most), stay=True)

    def _search(self, until: Condition | str | None) -> Search:
        given = self.breakpoints if until is None else [until, *self.breakpoints]
        conditions = [*map(as_condition, given)]
        for part in (getattr(each, "part", None) for each in conditions):
            if isinstance(part, str | tuple) and not self._timeline.has(part):
                self.net[part]  # unless it was just added, this raises with a hint at the spelling
        return Search(self._timeline, conditions)

    def __repr__(self) -> str:
        event = self.event
        where = (
            f"epoch {event.epoch}, sample {event.sample}, {event.neuron} {event.action}"
            if event
            else "at the start"
        )
        return f"Stepper(position {self.position:,}, {where})"

    def _repr_svg_(self) -> str:
        from synnet.diagram import notebook_svg  # a level above, and slow to import

        return notebook_svg(self)


def _walk(timeline: Timeline, sample: int) -> Iterator[Event]:
    """Go to the start of a sample, and then take each of its steps."""
    timeline.go(timeline.position_of(sample))
    while timeline.sample == sample and timeline.position < timeline.end:
        timeline.step()
        assert timeline.event
        yield timeline.event
