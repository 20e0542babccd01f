"""The answers over a plane: the decision surface with the data, and a small map for each neuron."""

import base64
import sys
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from synnet.data import builtin
from synnet.diagram import grids
from synnet.diagram.palette import MORE_COLORS, Theme, mix, scale_limit
from synnet.diagram.task import Task
from synnet.diagram.text import printable, short
from synnet.engine.plan import Floats
from synnet.rule.neuron import Neuron
from synnet.viewer.experiment import Experiment
from synnet.viewer.tables import DRAWN

IN_BROWSER = sys.platform == "emscripten"  # where Python is slower, and has no compiled engine
# The cells along each side of the plane, and how many of them make one in a neuron's map.
CELLS, COARSER = (26, 1) if IN_BROWSER else (48, 2)
LEVELS = 33  # shades of a scale
PALE = 0.55  # so that points and words stand out against a map
MOST_POINTS, MOST_CLASSES = 500, 12
TILES = 50  # at each end of a layer, since its middle folds away
CANVAS = 1.0  # drawn points lie between this and its negative


@dataclass
class Maps:
    task: Task
    truth: Any  # of the training rows, and then of those held out, as are the plane's points
    plane: grids.Plane
    names: list[str]  # of the two axes
    drawn: bool  # whether the user drew the points

    @classmethod
    def of(cls, experiment: Experiment, task: Task) -> Self | None:
        """Return the maps of a network with two inputs, or with inputs that come of two."""
        start, held = experiment.start, experiment.held_out()
        if experiment.net.recurrent:
            return None
        drawn = experiment.options.get("data") == DRAWN
        rows = [(task.X, experiment.stepper.Y), *([held] if held else [])]
        every = experiment.task(*map(np.vstack, zip(*rows, strict=True)))
        if start and start.plane:
            x, y = start.plane["x"], start.plane["y"]
            learned = np.array([*map(experiment.row_name, range(len(task.X)))]) - 1
            order = np.r_[learned, np.setdiff1d(np.arange(len(x)), learned)]
            plane = _plane_of_features(task, np.column_stack([x, y])[order], drawn)
            return cls(task, every.truth, plane, ["x", "y"], drawn)
        if len(task.axes) != 2:
            return None
        names = [axis.name for axis in task.axes]
        return cls(task, every.truth, grids.plane(every, CELLS), names, drawn)

    def place(self, row: int | slice) -> Any:
        """Return where rows lie, as shares of the plane's sides."""
        low, high = (np.array([self.plane.x[end], self.plane.y[end]]) for end in (0, -1))
        return ((self.plane.points[row] - low) / (high - low)).round(3).tolist()

    def describe(self, theme: Theme) -> dict[str, Any]:
        task, net, plane = self.task, self.task.net, self.plane
        outputs = grids.responses(task, plane)
        columns = np.column_stack([outputs[neuron.name].ravel() for neuron in net.outputs])
        answers = np.nan_to_num(task.decode(columns))
        scale = shades(theme)
        pale = [mix(theme.paper, color, PALE) for color in scale]
        if task.classes:
            inks = class_colors(theme)
            if self.drawn:  # a class keeps its colour, whichever others there are
                inks = [inks[builtin.DRAWN_CLASSES.index(name)] for name in task.classes]
            second, first = np.sort(answers)[:, -2:].T
            lead = ((first - second).clip(0, 1) ** 0.8 * (LEVELS - 1)).round()
            cells = answers.argmax(axis=1) % len(inks) * LEVELS + lead
            steps = np.linspace(0, 0.8 * PALE, LEVELS).tolist()
            palette = [mix(theme.paper, i, s) for i in inks[: len(task.classes)] for s in steps]
            marks = self.truth % len(inks)
            legend = [[printable(name), inks[i % len(inks)]] for i, name in enumerate(task.classes)]
        else:
            low, high = self.truth.min(), self.truth.max()
            middle, reach = (low + high) / 2, (high - low) / 2 or 1
            cells, marks = (levels((values - middle) / reach) for values in (answers, self.truth))
            inks, palette, legend = scale, pale, [[short(low), scale[0]], [short(high), scale[-1]]]
        points = []
        for rows in slice(len(task.X)), slice(len(task.X), None):
            places, own = spread(MOST_POINTS, np.array(self.place(rows)), marks[rows])
            points.append([[*p, inks[m]] for p, m in zip(places.tolist(), own, strict=True)])
        return {
            "kind": "plane",
            "surface": {"cells": image(cells), "palette": palette},
            "tiles": {"cells": [*self._tiles(outputs).items()], "palette": pale},
            "points": points,
            "legend": legend[:MOST_CLASSES],
            "axes": [
                [printable(name), short(ticks[0]), short(ticks[-1])]
                for name, ticks in zip(self.names, (plane.x, plane.y), strict=True)
            ],
        }

    def _tiles(self, outputs: dict[str, Floats]) -> dict[str, str]:
        tiles: dict[str, str] = {}
        for column in self.task.net.columns:  # a layer has one scale, or unbounded gates wash out
            maps = {n: self._response(n, outputs) for n in (*column[:TILES], *column[-TILES:])}
            limit = scale_limit([1.0, *(abs(each).max() for each in maps.values())])
            for neuron, each in maps.items():
                own = max(1e-9, abs(each).max()) if neuron.role == "input" else limit
                tiles[neuron.name] = image(levels(each / own))
        return tiles

    def _response(self, neuron: Neuron, outputs: dict[str, Floats]) -> Floats:
        """A class's output turns at a half, as the decision surface does."""
        grid = np.nan_to_num(outputs[neuron.name][::COARSER, ::COARSER])
        is_odds = self.task.classes and neuron.role == "output" and neuron.gate.bounds == (0, 1)
        return 2 * grid - 1 if is_odds else grid


def _plane_of_features(task: Task, points: Floats, drawn: bool) -> grids.Plane:
    low, high = points.min(axis=0), points.max(axis=0)
    pad = grids.PADDING * (high - low)
    corners = np.outer([-1, 1], [CANVAS] * 2) if drawn else (low - pad, high + pad)
    x, y = np.linspace(corners[0], corners[1], CELLS).T
    cells = builtin.features(*(grid.ravel() for grid in np.meshgrid(x, y)))
    rows = np.column_stack([(cells[axis.name] - axis.centre) / axis.scale for axis in task.axes])
    return grids.Plane(x, y, points, rows)


def class_colors(theme: Theme) -> list[str]:
    return [theme.negative, theme.positive, *MORE_COLORS]


def shades(theme: Theme) -> list[str]:
    return [theme.fill(share) for share in np.linspace(-1, 1, LEVELS).tolist()]


def spread(most: int, *columns: Any) -> Any:
    """Return at most that many rows of each, the same ones every time."""
    if len(columns[0]) <= most:
        return columns
    rows = np.linspace(0, len(columns[0]) - 1, most).astype(int)
    return tuple(c[rows] if isinstance(c, np.ndarray) else [c[i] for i in rows] for c in columns)


def levels(shares: Floats) -> Any:
    return ((np.nan_to_num(shares).clip(-1, 1) + 1) / 2 * (LEVELS - 1)).round().astype(int)


def image(cells: Any) -> str:
    """Return a grid of palette places, from the bottom row up, as base64."""
    return base64.b64encode(cells.astype(np.uint8).tobytes()).decode()
