"""Plots of a network's answers. Each takes a network with X and Y, or a `Model` with a table."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from synnet.data.scores import score
from synnet.diagram import grids
from synnet.diagram.paint.canvas import literal
from synnet.diagram.plots.axes import LIGHT, MANY_POINTS, color, legend, name_axes, plain_axes
from synnet.diagram.task import task_of
from synnet.diagram.text import printable, text_width

NUMBERED_CLASSES, NAMED_CLASSES = 16, 40


def _dots(count: int) -> dict[str, Any]:
    size = np.clip(3000 / count, 5, 30)
    return {"s": size, "alpha": 0.6, "lw": 0, "rasterized": count > MANY_POINTS}


def plot_fit(
    thing: Any, X: Any, Y: Any = None, *, target: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the network's answer as a curve over its one input, with the data."""
    task = task_of(thing, X, Y, target)
    points, x, answers = grids.curve(task)
    ax, dots = plain_axes(ax), _dots(len(points))
    lines: dict[str, Any] = {}
    if len(task.classes) > 2:
        for i, name in enumerate(task.classes):
            own = points[task.truth == i]  # as a rug, since the curves would hide dots at 0 and 1
            ax.scatter(own, np.full(len(own), -0.05 * (i + 1)), color=color(i), **dots)
            (lines[name],) = ax.plot(x, answers[:, i], color=color(i))
        ax.set_yticks([0, 0.5, 1])
    else:
        lines["data"] = ax.scatter(points, task.truth, color=LIGHT.negative, **dots)
        curve = answers[:, 1] if task.classes else answers
        (lines["network"],) = ax.plot(x, curve, color=LIGHT.positive)
    score_of = f"{task.target} = {task.classes[1]}" if len(task.classes) == 2 else task.target
    name_axes(ax, task.axes[0].name, f"score for {score_of}" if task.classes else task.target)
    ax.margins(x=0)
    legend(ax, lines.items())
    return ax


def plot_predictions(
    thing: Any, X: Any, Y: Any = None, *, target: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot predicted against true numbers. Perfect answers lie on the diagonal."""
    task = task_of(thing, X, Y, target)
    truth, said = grids.predictions(task)
    ax = plain_axes(ax, (4.4, 4.2))
    ax.scatter(truth, said, color=LIGHT.positive, **_dots(len(truth)))
    ends = [*ax.get_xlim(), *ax.get_ylim()]
    ends = [min(ends), max(ends)]
    ax.plot(ends, ends, color=LIGHT.muted, linewidth=0.8, linestyle="--", zorder=0.9)
    ax.set(xlim=ends, ylim=ends, aspect="equal")
    name_axes(ax, f"true {task.target}", f"predicted {task.target}")
    error = score(task.target, [], truth, said).value
    ax.text(0.04, 0.96, f"RMSE {error:.3g}", transform=ax.transAxes, va="top")
    return ax


def plot_confusion(
    thing: Any, X: Any, Y: Any = None, *, target: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot how often each true class was taken for each class. Shades are shares of a row."""
    task = task_of(thing, X, Y, target)
    counts, names = grids.confusion(task), [*map(printable, task.classes)]
    longest = max(text_width(name, 10) for name in names) / 72  # inches
    side = np.clip(0.45 * len(names), 2.8, 7)
    ax = plain_axes(ax, (side + 0.8 + longest, side + 0.8 + 0.7 * longest))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    blues = LinearSegmentedColormap.from_list("blues", [LIGHT.fill(0), LIGHT.fill(1)])
    edges = np.arange(len(names) + 1) - 0.5
    few = len(names) <= NAMED_CLASSES
    ax.pcolormesh(
        edges, edges, shares, cmap=blues, vmin=0, vmax=1, ec="white", lw=few, rasterized=not few
    )
    if len(names) <= NUMBERED_CLASSES:
        for (row, column), count in np.ndenumerate(counts):
            ink = LIGHT.ink_on(LIGHT.fill(shares.item(row, column))) if count else "#a0a7b0"
            ax.text(column, row, f"{count:,}", ha="center", va="center", color=ink)
    if few:
        slant: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        crowded = longest > 0.9 * side / len(names)
        ax.set_xticks(range(len(names)), names, **literal(*names), **slant if crowded else {})
        ax.set_yticks(range(len(names)), names, **literal(*names))
    ax.set(aspect="equal", ylim=(edges[-1], edges[0]))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    name_axes(ax, f"predicted {task.target}", f"true {task.target}")
    right, total = counts.trace(), counts.sum()
    ax.set_title(f"{right:,} of {total:,} right ({right / total:.1%})", fontsize="medium")
    return ax
