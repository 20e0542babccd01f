"""Plots of gradient descent itself: the size of the gradients, and the way down."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from synnet.diagram import gradient_sizes
from synnet.diagram.landscape import landscape
from synnet.diagram.plots.axes import (
    LIGHT,
    SIZE,
    footnote,
    legend,
    line_style,
    marker,
    name_axes,
    plain_axes,
    time_axes,
)
from synnet.diagram.scene import is_stepper
from synnet.diagram.task import data_for
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.network import Network, network_of
from synnet.network.samples import Samples, read_samples

GRADIENT = "mean |∂loss/∂weight|"
HEIGHTS = LinearSegmentedColormap.from_list("heights", ["#ffffff", "#8d98a5"])
LEVELS = 15


def _by_name(things: Any) -> dict[str, Any]:
    if isinstance(things, Mapping) and things:
        return {str(name): thing for name, thing in things.items()}
    return {"": things}


def plot_gradients(thing: Any, X: Any = None, Y: Any = None, *, ax: Axes | None = None) -> Axes:
    """Plot the size of each layer's gradients: for a network, or several by name, on those rows.

    Given a stepper and no rows, it plots each layer over the run so far.
    """
    if X is None and is_stepper(thing):
        return _gradients_during_run(thing, ax)
    sizes, note = _measure(gradient_sizes.by_layer, thing, X, Y)
    names = {name for size in sizes.values() for name in size}
    layers = sorted(names, key=lambda name: (name == "output", len(name), name))
    ax, lines = plain_axes(ax), []
    for i, size in enumerate(sizes.values()):
        lines += ax.plot(
            [*map(layers.index, size)], [*size.values()], marker=marker(i), **line_style(i)
        )
    ticks = [*range(len(layers))][:: -(1 + len(layers) // 12)]
    ax.set_xticks(ticks, [layers[i].removeprefix("hidden ") for i in ticks])
    ax.grid(axis="y", alpha=0.3, linewidth=0.6)
    name_axes(ax, "layer", GRADIENT)
    if isinstance(thing, Mapping):
        legend(ax, zip(sizes, lines, strict=True))
    return _finish(ax, note)


def plot_gradients_through_time(
    thing: Any, X: Any = None, Y: Any = None, *, ax: Axes | None = None
) -> Axes:
    """Plot how the error of a sequence's last target fades, or grows, on its way back in time.

    It takes a recurrent network or several by name, with sequences, or else a stepper.
    """
    sizes, note = _measure(gradient_sizes.through_time, thing, X, Y)
    ax, lines = plain_axes(ax), []
    for i, size in enumerate(sizes.values()):
        lines += ax.plot(
            size, marker=marker(i), ms=4, markevery=1 + len(size) // 30, **line_style(i)
        )
    time_axes(ax, "time steps before the last target", "mean |∂loss/∂activation|")
    if isinstance(thing, Mapping):
        legend(ax, zip(sizes, lines, strict=True))
    return _finish(ax, note)


def _measure[T](
    measure: Callable[[Network, Samples], T], things: Any, X: Any, Y: Any
) -> tuple[dict[str, T], str]:
    """Return a measure of each network, by name, and a note if it used only some rows."""
    results, note = {}, ""
    for name, thing in _by_name(things).items():
        net = network_of(thing)
        data = (thing.X, thing.Y) if X is None and is_stepper(thing) else data_for(thing, X, Y)
        samples = read_samples(net, net, *data)
        rows = gradient_sizes.some_rows(net, samples)
        results[name] = measure(net, rows)
        note = _rows_note(len(rows.X), len(samples.X)) or note
    return results, note


def _gradients_during_run(stepper: Any, ax: Axes | None) -> Axes:
    moments, rows = gradient_sizes.during_run(stepper)
    layers = [*max(moments.values(), key=len)]
    ax, lines = plain_axes(ax, (6.6, SIZE[1])), []
    for i, layer in enumerate(layers):
        sizes = [moment.get(layer, np.nan) for moment in moments.values()]
        lines += ax.plot([*moments], sizes, **line_style(i))
    time_axes(ax, "samples learned", GRADIENT)
    legend(ax, zip(layers, lines, strict=True))
    return _finish(ax, _rows_note(rows, len(stepper.X)))


def _rows_note(rows: int, count: int) -> str:
    return f"On {rows} of the {count:,} rows, evenly spread." if rows < count else ""


def _finish(ax: Axes, note: str) -> Axes:
    """Use a logarithmic scale, unless that would hide a layer whose gradients are all 0."""
    if ax.dataLim.ymin > 0:
        ax.set_yscale("log")
    footnote(ax, note)
    return ax


def plot_landscape(
    stepper: Any, between: Any = None, *, size: int = 40, ax: Axes | None = None
) -> Axes:
    """Map the mean loss over a plane, with the path of a stepper so far, or of several by name.

    `between` picks the two weights or thresholds, as in [("i0", "o0"), "o0"]. By default, the plane
    is that of the only two that move, or else the one that holds most of the path.
    """
    runs = _by_name(stepper)
    if not all(map(is_stepper, runs.values())):
        raise InvalidValueError("plot_landscape takes a Stepper that has run, or a dict of them")
    land = landscape([*runs.values()], between, size)
    ax, levels = plain_axes(ax, (6.2, 4.4)), _levels(land.losses)
    grid = land.x, land.y, land.losses
    shades = HEIGHTS(np.linspace(0, 1, len(levels) - 1))
    heights = ax.contourf(*grid, levels, colors=shades)
    ax.contour(*grid, levels, colors=LIGHT.muted, linewidths=0.3, linestyles="-")
    ax.figure.colorbar(heights, ax=ax, label="mean loss", format="%.3g", ticks=levels[::2])
    ends: dict[str, Any] = {
        "start": {"marker": "o", "mfc": "white"},
        "end": {"marker": "*", "ms": 11},
    }
    keys, halo = [], [withStroke(linewidth=2.8, foreground="white")]
    for i, (name, path) in enumerate(zip(runs, land.paths, strict=True)):
        keys.append((name or "path", ax.plot(*path.T, path_effects=halo, **line_style(i))[0]))
        for point, style in zip(path[[0, -1]], ends.values(), strict=True):
            ax.plot(*point, color=line_style(i)["color"], zorder=3, **style)
    keys += [(end, Line2D([], [], ls="", color=LIGHT.ink, **style)) for end, style in ends.items()]
    box = legend(ax, keys, inside=True)
    box.set(frame_on=True, bbox_to_anchor=(0.02, 0.02, 0.96, 0.96), loc="best")
    ax.spines[:].set_visible(True)
    name_axes(ax, *land.names)
    footnote(ax, land.note)
    return ax


def _levels(losses: Floats) -> Floats:
    """Put the contours closer where the loss is low, which is where a path spends its time."""
    finite = losses[np.isfinite(losses)]
    low, high = finite.min(), finite.max()
    return np.asarray(low + (high - low or 1) * np.linspace(0, 1, LEVELS) ** 2.5)
