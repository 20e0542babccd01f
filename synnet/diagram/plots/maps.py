"""Maps of the plane, for networks with two inputs."""

from itertools import groupby
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, to_rgba
from matplotlib.figure import Figure, SubFigure

from synnet.diagram import grids
from synnet.diagram.palette import scale_limit
from synnet.diagram.plots.axes import (
    DIVERGING,
    LIGHT,
    MANY_POINTS,
    color,
    legend,
    marker,
    name_axes,
    new_figure,
    panel,
    plain_axes,
    write,
)
from synnet.diagram.task import Task, task_of
from synnet.engine.plan import Floats
from synnet.network import Network
from synnet.rule.gates import Step

SIZE, STEP_SIZE = 80, 500  # cells along each side of a decision map
MOST_FOR_STEP_SIZE = 100  # neurons
MOST_PANELS, PANELS_ACROSS = 48, 8
PALE = 0.4  # the background's opacity, so that the data stand out


def plot_decision(
    thing: Any,
    X: Any,
    Y: Any = None,
    *,
    target: str | None = None,
    size: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Map the network's answer over both inputs, on a grid of `size`, with the data on top."""
    task = task_of(thing, X, Y, target)
    over = grids.plane(task, _usual_size(task.net) if size is None else size)
    answers = grids.surface(task, over)
    ax = plain_axes(ax, (5.6, 4.3))
    dots = {
        "s": np.clip(4000 / len(task.X), 6, 70),
        "edgecolors": "white",
        "linewidths": 0.6 if len(task.X) < 1000 else 0.2,
        "rasterized": len(task.X) > MANY_POINTS,
        "zorder": 3,
    }
    if task.classes:
        _classes(ax, task, over, answers, dots)
    else:
        norm = _norm(np.append(answers, task.truth))
        _shade(ax, over, DIVERGING(norm(answers)))
        x, y = over.points.T
        dots["edgecolors"] = LIGHT.ink
        points = ax.scatter(x, y, c=task.truth, cmap=DIVERGING, norm=norm, **dots)
        write(ax.figure.colorbar(points, ax=ax).ax.yaxis.label, task.target)
    ax.spines[:].set_visible(True)
    name_axes(ax, *(axis.name for axis in task.axes))
    return ax


def _usual_size(net: Network) -> int:
    """A border is smoothed between the cells of a slope, but can only follow those of a jump."""
    jumps = any(isinstance(neuron.gate, Step) for neuron in net.neurons)
    return STEP_SIZE if jumps and len(net.names) <= MOST_FOR_STEP_SIZE else SIZE


def _norm(values: Floats) -> Normalize:
    """Centre the scale on zero, unless the values lie far to one side of it."""
    low, high = values.min(), values.max()
    if low > high / 2 or high < low / 2:
        return Normalize(low, high)
    limit = scale_limit([low, high])
    return Normalize(-limit, limit)


def _shade(ax: Axes, over: grids.Plane, colors: Floats) -> None:
    x, y = over.x, over.y
    dx, dy = (x[1] - x[0]) / 2, (y[1] - y[0]) / 2
    extent = x[0] - dx, x[-1] + dx, y[0] - dy, y[-1] + dy
    ax.imshow(colors, origin="lower", extent=extent, aspect="auto", interpolation="bilinear")
    ax.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))


def _classes(ax: Axes, task: Task, over: grids.Plane, scores: Floats, dots: dict[str, Any]) -> None:
    """Tint each class's region by its lead over the runner-up, and outline it."""
    count = len(task.classes)
    colors = [color(i ^ 1 if i < 2 else i) for i in range(count)]  # orange is the low end
    second, first = np.moveaxis(np.sort(scores)[..., -2:], -1, 0)
    winners = scores.argmax(axis=-1)
    tints = np.array([*map(to_rgba, colors)])[winners]
    lead = PALE * np.clip(first - second, 0, 1)[..., None] ** 0.8
    _shade(ax, over, 1 + (tints - 1) * lead)
    for i in np.unique(winners)[1:]:
        margin = scores[..., i] - np.where(winners == i, second, first)
        ax.contour(over.x, over.y, margin, [0], colors=LIGHT.ink, linewidths=0.8)
    x, y = over.points.T
    handles = [
        ax.scatter(x[task.truth == i], y[task.truth == i], c=shade, marker=marker(i), **dots)
        for i, shade in enumerate(colors)
    ]
    legend(ax, zip(task.classes, handles, strict=True), task.target)


def plot_responses(
    thing: Any, X: Any, Y: Any = None, *, size: int = 48, figure: Figure | SubFigure | None = None
) -> Figure | SubFigure:
    """Map each hidden and output neuron's output over both inputs, and return the figure."""
    task = task_of(thing, X, Y)
    over = grids.plane(task, size)
    outputs = grids.responses(task, over)
    layers = [[neuron.name for neuron in column] for column in task.net.columns[1:] if column]
    rows = [
        names[i : i + PANELS_ACROSS]
        for names in layers
        for i in range(0, len(names), PANELS_ACROSS)
    ]
    most = MOST_PANELS // PANELS_ACROSS
    shown = rows if len(rows) <= most else rows[: most - 1] + rows[-1:]
    across = max(map(len, shown))
    if figure is None:
        figure = new_figure((max(1.1 * across, 2.4) + 1.1, 1.25 * len(shown) + 0.5))

    # A layer has one scale, since unbounded gates would wash out the rest.
    tops = [scale_limit([1.0, *(abs(outputs[name]).max() for name in names)]) for names in layers]
    limits = {name: top for names, top in zip(layers, tops, strict=True) for name in names}
    widths = [1] * 2 * across + [0.25]  # half panels, so that rows can be centred; then the bars
    cells = figure.add_gridspec(len(shown), len(widths), width_ratios=widths)
    for limit, group in groupby(range(len(shown)), lambda i: limits[shown[i][0]]):
        norm, alike = Normalize(-limit, limit), [*group]
        for i in alike:
            for j, name in enumerate(shown[i]):
                start = across - len(shown[i]) + 2 * j
                ax = panel(figure, cells[i, start : start + 2], name)
                ax.set_box_aspect(1)
                _shade(ax, over, DIVERGING(norm(outputs[name])))
        bar = figure.add_subplot(cells[alike[0] : alike[-1] + 1, -1])
        scale = ScalarMappable(norm, DIVERGING)
        figure.colorbar(scale, bar, ticks=[-limit, 0, limit], label="output")
    note = f"Across: {task.axes[0].name}. Up: {task.axes[1].name}."
    if left := sum(map(len, rows)) - sum(map(len, shown)):
        note += f" Not drawn: {left:,} more."
    write(figure.supxlabel(""), note, fontsize="small", color=LIGHT.muted)
    return figure
