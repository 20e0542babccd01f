"""A frame: all that the page shows at one moment, as plain data."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from synnet.diagram.palette import THEMES
from synnet.diagram.text import printable
from synnet.engine.plan import Floats
from synnet.errors import choice
from synnet.stepping import Explanation
from synnet.stepping.moves import Edit
from synnet.viewer.curves import LossCurve
from synnet.viewer.experiment import Experiment
from synnet.viewer.health import Health
from synnet.viewer.inspector import Inspector
from synnet.viewer.maps import IN_BROWSER, class_colors, shades
from synnet.viewer.results import Results
from synnet.viewer.stage import Stage

QUICK = 0.045 if IN_BROWSER else 0.015  # seconds; a slower part is not redone for every click
SHARE = 1 if IN_BROWSER else 5  # in play, a slow part waits this many times as long as it takes
DIGITS, TERMS = 4, 9
LONG_FORMULA = 200  # letters


class SlowPart:
    """A part of the frame that lags behind if it is costly. The page asks again when it is idle."""

    def __init__(self) -> None:
        self.value: Any = None
        self.key: object = None
        self.cost = self.finished = 0.0
        self.stale = False

    def get(self, make: Callable[[], Any], key: object, running: bool, thorough: bool) -> Any:
        """Return the part. One made for another `key` is of no use, so it is then None."""
        started = time.perf_counter()
        due = running and started - self.finished > SHARE * self.cost
        self.stale = not (thorough or due or self.cost < QUICK)
        if not self.stale:
            self.value, self.key, self.finished = make(), key, time.perf_counter()
            self.cost = self.finished - started
        return self.value if key == self.key else None


class Run:
    """An experiment, and how the page is looking at it."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.stepper = experiment, experiment.stepper
        self.stage, self.curve = Stage(self.stepper), LossCurve()
        self.results, self.inspector = Results(experiment), Inspector(self.stepper)
        self.health = Health(self.stepper)
        self.close_up = True  # whether the latest step is lit, and the rest faded
        self._results, self._history = SlowPart(), SlowPart()

    def frame(self, theme: str, running: bool = False, thorough: bool = True) -> dict[str, Any]:
        """Describe the present. While `running` too fast to read, single samples are left out."""
        past = self.stepper.losses, self.stepper.edits  # each costs a look at every synapse
        colors = choice("theme", theme, THEMES)

        def results() -> dict[str, Any]:
            described = self.results.describe(colors, running and not self.close_up)
            self.curve.note_held_out(self.stepper, past[1], self.results.held_loss)
            return described

        chosen = self.inspector.describe()
        key = chosen and (chosen["part"], chosen["field"])
        history = self._history.get(self.inspector.history, key, running, thorough)
        return {
            "results": self._results.get(results, theme, running, thorough),
            "health": self.health.describe(self.results.Y, *past),
            "inspector": chosen and {**chosen, "history": history},
            "stale": self._results.stale or self._history.stale,
            "address": None if running else self.experiment.link(past[1]),
            **self.quick_parts(theme, *past, blurred=running and not self.close_up),
        }

    def quick_parts(
        self, theme: str, losses: Floats, edits: list[Edit], blurred: bool = False
    ) -> dict[str, Any]:
        stepper, event = self.stepper, self.stepper.event
        return {
            "position": stepper.position,
            "epoch": stepper.epoch,
            "batched": stepper.net.batch_size != 1,
            "theme": {"name": theme, **_colors(theme)},
            "scene": self.stage.describe(theme, self.experiment.show, self.close_up, blurred),
            "working": None
            if blurred
            else _working(stepper.explain(DIGITS, TERMS), self._within()),
            "row": None if blurred or not event else self.results.row(event.row),
            "timeline": self.curve.describe(stepper, losses, edits, self.results.rows),
            "breakpoints": [*map(name_of, stepper.breakpoints)],
            "edits": [printable(edit.description) for edit in edits[-3:]],
        }

    def _within(self) -> str:
        """Say where the latest step stands in its batch and its sequence, if there are any."""
        event, net = self.stepper.event, self.stepper.net
        time = "" if event is None or event.time is None else f" · time {event.time}"
        if event is None or net.batch_size == 1:
            return time
        place, size = self.stepper.place_in_batch
        return f" · {place:,} of {size:,} in its batch{time}"


def name_of(point: object) -> str:
    """Return the words for a breakpoint, which may be a user's own function."""
    return str(getattr(point, "__name__", point))


@cache
def _colors(name: str) -> dict[str, Any]:
    theme, shares = THEMES[name], np.linspace(-1, 1, 9).tolist()
    return {
        "colors": vars(theme),
        "classes": class_colors(theme),
        "shades": shades(theme),
        "lines": [*map(theme.line, shares)],
        "fills": [*map(theme.fill, shares)],
    }


def _working(explanation: Explanation, within: str) -> dict[str, Any]:
    """The markup in these comes from stepping/explain, which escapes users' names."""
    lines = []
    for line in explanation.lines:
        *sides, _ = line.sides()
        terms = [
            [{"html": p.html, "synapse": t.synapse} for p, t in zip(side, line.terms, strict=True)]
            for side in sides
        ]
        if len(terms) > 2 and sum(len(part.text) for part in sides[0]) > LONG_FORMULA:
            terms[0][1:] = [{"html": "+ …", "synapse": None}]  # its numbers follow in full
        lines.append(
            {
                "name": line.name.html,
                "sides": terms,
                "result": line.result.html,
                "note": line.note,
                "synapse": line.synapse,
            }
        )
    event = explanation.event
    return {
        "title": printable(f"{event.neuron} {event.action}") if event else "",
        "phase": event.phase if event else "",
        "when": f"step {event.position:,} · epoch {event.epoch:,} · sample {event.sample:,}{within}"
        if event
        else "",
        "lines": lines,
        "notes": explanation.notes,
    }
