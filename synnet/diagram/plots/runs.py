"""Plots of a run over time: its losses, and its watches."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from synnet.diagram.plots.axes import (
    LIGHT,
    SIZE,
    color,
    footnote,
    legend,
    line_style,
    plain_axes,
    time_axes,
)
from synnet.engine.history import History
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, whole

MOST_SMOOTHED = 500  # points of a smoothed curve
NOISY = 3  # a curve that goes up and down this many times as far as its smoothed form


def plot_loss(
    history: History | Mapping[str, History] | Sequence[History],
    ax: Axes | None = None,
    *,
    smooth: int | None = None,
) -> Axes:
    """Plot the loss of each epoch, for one run, a list of runs, or several by name.

    Noisy curves are drawn faintly, behind their running medians. `smooth` sets the number of
    epochs in each median, and 1 turns that off.
    """
    runs = _runs(history)
    curves = [np.array(c) for run in runs.values() for c in (run.loss, run.validation_loss) if c]
    reach = _usual_reach(curves) if smooth is None else whole("smooth", smooth, 1) // 2
    ax, lines, alone = plain_axes(ax), {}, len(runs) == 1
    for i, (name, run) in enumerate(runs.items()):
        lines[name] = _curve(ax, run.loss, reach, line_style(i))
        if run.validation_loss:
            style = {"color": color(i + alone), "linestyle": "--"}
            name = "validation" if alone else f"{name}, validation"
            lines[name] = _curve(ax, run.validation_loss, reach, style)
            if (best := run.best_epoch) is not None:
                (mark,) = ax.plot(best, run.validation_loss[best], "o", color=style["color"])
                lines |= {f"best, epoch {best:,}": mark} if alone else {}
    losses = [loss for curve in curves for loss in curve[np.isfinite(curve)]]
    if losses and 0 < 30 * min(losses) < max(losses):
        ax.set_yscale("log")
    elif min(losses, default=0) >= 0:
        ax.set_ylim(bottom=0)
    time_axes(ax, "epoch", "mean loss")
    if reach:
        footnote(ax, f"Bold: the running median of {2 * reach + 1:,} epochs.")
    if len(lines) > 1:
        falls = not any((curve[len(curve) // 2 :] > ax.get_ylim()[1] / 4).any() for curve in curves)
        legend(ax, lines.items(), inside=falls and len(lines) < 4)
    return ax


def _runs(given: Any) -> dict[str, History]:
    if isinstance(given, list | tuple):
        given = {f"run {i}": run for i, run in enumerate(given)}
    runs = given if isinstance(given, Mapping) else {"training": given}
    runs = {str(name): getattr(run, "history", run) for name, run in runs.items()}  # of a Model
    if not all(isinstance(run, History) for run in runs.values()):
        raise InvalidValueError(
            "plot_loss takes the History that fit returns, or a list or a dict of them"
        )
    return runs


def _curve(ax: Axes, losses: list[float], reach: int, style: dict[str, Any]) -> Line2D:
    if not reach or len(losses) < 3:
        return ax.plot(losses, marker="o" if len(losses) < 3 else "", **style)[0]
    ax.plot(losses, color=style["color"], alpha=0.2, linewidth=0.6, zorder=1.9)
    return ax.plot(*_running_median(np.array(losses), reach), **style)[0]


def _running_median(losses: Floats, reach: int) -> tuple[list[int], list[float]]:
    """Near the start the window shrinks on both sides, which keeps the first steep fall."""
    epochs = np.unique(np.linspace(0, len(losses) - 1, MOST_SMOOTHED).astype(int)).tolist()
    windows = (losses[max(at - reach, 0) : at + min(at, reach) + 1] for at in epochs)
    return epochs, [float(np.median(window)) for window in windows]


def _usual_reach(curves: list[Floats]) -> int:
    """Return the epochs on each side of a median: none, unless some curve is noisy."""
    reach = max(2, max(map(len, curves), default=0) // 40)
    for curve in curves:
        losses = np.log(curve[np.isfinite(curve) & (curve > 0)])
        if len(losses) >= 20:
            raw, smoothed = (abs(np.diff(c)) for c in (losses, _running_median(losses, reach)[1]))
            if raw.sum() > NOISY * smoothed.sum() and raw.mean() > 0.01:
                return reach
    return 0


def plot_watches(watches: Any, ax: Axes | None = None) -> Axes:
    """Plot a stepper's watches over the samples so far, or a table like its `watches`."""
    table = getattr(watches, "watches", watches)
    if not isinstance(table, Mapping) or "sample" not in table:
        raise InvalidValueError("plot_watches takes a Stepper, or the table in its watches")
    names = [name for name in table if name != "sample"]
    if not names:
        raise InvalidValueError("nothing is watched yet", 'Try stepper.watch(("i0", "h1_0"))')
    ax, lines = plain_axes(ax, (6.6, SIZE[1])), []
    ax.axhline(0, color=LIGHT.muted, linewidth=0.6)
    for i, name in enumerate(names):
        dots = "o" if len(table["sample"]) < 3 else ""
        lines += ax.plot(table["sample"], table[name], marker=dots, **line_style(i))
    fields = {name.rpartition(" ")[2] for name in names}
    if len(fields) == 1:  # then the axis can say it, once
        names = [name.rpartition(" ")[0] or name for name in names]
    time_axes(ax, "samples learned", fields.pop() if len(fields) == 1 else "value")
    legend(ax, zip(names, lines, strict=True))
    return ax
