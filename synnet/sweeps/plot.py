"""A sweep's picture: one setting along the axis, a second as colours, and the rest as panels."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from synnet.diagram.paint.canvas import literal
from synnet.diagram.plots.axes import COLORS, LIGHT, marker, plain_axes
from synnet.diagram.text import counted, printable, wrap
from synnet.sweeps.results import as_text

if TYPE_CHECKING:
    from synnet.sweeps.results import Sweep

MAX_PANELS = 12
MAX_RELATIVE_ERROR = 3  # an RMSE of more than this many baselines is off the scale


def plot(result: Sweep, figure: Figure) -> Figure:
    """Size an empty figure to suit `result`, and draw on it."""
    _Plot(result).draw(figure)
    return figure


class _Plot:
    def __init__(self, result: Sweep) -> None:
        self.result, self.axes = result, result.axes or {"setting": ["default"]}
        self.summary = result.summary if result.axes else result.summary.assign(setting="default")
        self.numeric = {
            name: not any(isinstance(value, str) for value in values)
            for name, values in self.axes.items()
        }
        self.along, *rest = sorted(self.axes, key=lambda n: (-len(self.axes[n]), -self.numeric[n]))
        rest = [name for name in rest if len(self.axes[name]) > 1]
        self.by = next((name for name in rest if len(self.axes[name]) <= len(COLORS)), None)
        self.across = [name for name in rest if name != self.by]
        self.scores = result.table[result.metric].to_numpy().reshape(-1, len(result.seeds))
        self.baseline = result.table["baseline"].mean()
        relative_error = {
            "rmse": self.scores / self.baseline,
            "skill": np.sqrt(abs(1 - self.scores)),
        }
        self.unplotted = np.isnan(self.scores) | (
            relative_error.get(result.metric, 0) > MAX_RELATIVE_ERROR
        )

    def draw(self, figure: Figure) -> None:
        panels, measure = self._panels(), self.result.measure
        columns = min(len(panels), 2 if len(panels) == 4 else 3)
        rows = math.ceil(len(panels) / columns)
        figure.set_size_inches(max(7.2, 2 + 3 * columns), 1.8 + 2.7 * rows)
        figure.set_layout_engine("constrained", h_pad=0.09, w_pad=0.09)
        grid = figure.subplots(rows, columns, sharey=True, squeeze=False).ravel()
        for ax, panel in zip(grid, panels, strict=False):
            self._draw_panel(plain_axes(ax), panel)
        for ax in grid[len(panels) :]:
            ax.remove()
        self._scale(grid[0])
        for ax in grid[::columns]:
            ax.set_ylabel(measure[0].upper() + measure[1:])
        self._add_legend_and_titles(figure, grid[0], len(panels))

    def _panels(self) -> list[pd.DataFrame]:
        """Return the settings of each panel. If there are too many, the best ones' are kept."""
        if not self.across:
            return [self.summary]
        best_first = [panel for _, panel in self.summary.groupby(self.across, sort=False)]
        return sorted(best_first[:MAX_PANELS], key=lambda panel: panel.index.min())

    def _draw_panel(self, ax: Axes, panel: pd.DataFrame) -> None:
        values = self.axes[self.along]
        values = sorted(values) if self.numeric[self.along] else values
        lines = self.axes[self.by] if self.by else [None]
        gap = min(0.16, 0.6 / len(lines))  # between the lines' marks, so that none hides another
        for i, line in enumerate(lines):
            rows = panel[panel[self.by] == line] if self.by else panel
            places = rows[self.along].map(values.index).sort_values()
            x = places.to_numpy() + (i - (len(lines) - 1) / 2) * gap
            self._draw_line(ax, x, rows.loc[places.index], i)

        step = math.ceil(len(values) / 12)
        labels = [printable(as_text(value)) for value in values[::step]]
        ax.set_xticks(range(0, len(values), step), labels, **literal(*labels))
        if len(labels) * max(map(len, labels)) > (32 if self.across else 60):
            for label in ax.get_xticklabels():
                label.set(rotation=35, ha="right", rotation_mode="anchor")
        ax.set(
            xlim=(-0.5, len(values) - 0.5),
            xlabel=self.along.replace("_", " ").capitalize(),
            axisbelow=True,
        )
        if self.across:
            title = self.result.describe({name: panel[name].iloc[0] for name in self.across})
            ax.set_title("\n".join(wrap(title, 10, 190)), fontsize=10, **literal(title))
        ax.axhline(self.baseline, color=LIGHT.muted, ls=(0, (4, 3)), lw=0.9, zorder=1)
        ax.grid(axis="y", color=LIGHT.zero, lw=0.5)
        ax.tick_params(labelsize=9)

    def _draw_line(self, ax: Axes, x: Any, rows: pd.DataFrame, i: int) -> None:
        color, unplotted = COLORS[i], self.unplotted[rows.index]
        runs = np.where(unplotted, np.nan, self.scores[rows.index])
        ax.plot(x, runs, ".", color=color, alpha=0.45, ms=7, mew=0)
        mean = rows["mean"].mask(unplotted.any(axis=1))  # the survivors' mean would flatter it
        ax.vlines(x, runs.min(axis=1), runs.max(axis=1), color=color, alpha=0.4, lw=1)
        ax.plot(x, mean, **_style(i))
        edge = 0.965 if self.result.metric == "rmse" else 0.035
        failed = x[unplotted.any(axis=1)]
        if len(failed):
            on_axes = ax.get_xaxis_transform()
            ax.plot(failed, [edge] * len(failed), "x", color=color, mew=1.6, transform=on_axes)
        if self.result.best:
            best = rows.index == self.summary.index[0]
            ax.plot(x[best], mean[best], **_RING)

    def _scale(self, ax: Axes) -> None:
        """Fit the scale to the runs, not to a far baseline."""
        kept = self.scores[~self.unplotted]
        if not len(kept):
            ax.set_yticks([])
            return
        low, high = kept.min(), kept.max()
        if self.result.metric == "rmse" and high > 20 * low > 0:
            # One lucky run with an error near 0 must not squeeze all the others.
            low = max(low, min(self.summary["mean"].min() / 5, high / 20))
            ax.set(yscale="log", ylim=(low / 1.5, high * (high / low) ** 0.12))
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
            ax.yaxis.set_major_formatter("{x:g}")
            ax.minorticks_off()
            return
        margin = 0.1 * (high - low) or 0.05 * abs(high) or 0.05
        ax.set_ylim(low - margin, high + margin)
        ticks = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(*ax.get_ylim())
        top = math.inf if self.result.metric == "rmse" else 1 + 1e-9
        ax.set_yticks([t for t in ticks if low - margin <= t <= min(top, high + margin)])

    def _add_legend_and_titles(self, figure: Figure, ax: Axes, panels: int) -> None:
        result, (low, high) = self.result, ax.get_ylim()
        keys = {}
        for i, value in enumerate(self.axes[self.by] if self.by else []):
            keys[printable(result.describe({str(self.by): value}))] = _style(i)
        if result.best:
            keys["best"] = _RING
        if self.unplotted.any():
            off_scale = self.unplotted.sum() > np.isnan(self.scores).sum()
            label = "a run diverged\nor is off the scale" if off_scale else "a run diverged"
            keys[label] = {"marker": "x", "ls": "", "mew": 1.6, "color": LIGHT.muted}
        if low < self.baseline < high:
            keys["baseline"] = {"ls": (0, (4, 3)), "lw": 0.9, "color": LIGHT.muted}
        handles = [Line2D([], [], **style) for style in keys.values()]
        legend = figure.legend(
            handles, keys, loc="outside right center", frameon=False, labelspacing=0.8
        )
        for text in legend.get_texts():
            text.set(fontsize=9, **literal(text.get_text()))

        notes = [f"{result.name}, {counted(len(result.seeds), 'seed')}."]
        if len(result.seeds) > 1:
            notes.append("Small dots are runs, and lines join their means.")
        if not math.isnan(self.baseline):
            notes.append(f"Baseline {result.number(self.baseline)}.")
        if panels < (total := math.prod(len(self.axes[name]) for name in self.across)):
            notes.append(f"These are the best {panels} of {total:,} panels.")
        width = figure.get_figwidth() * 72 - 20
        for write, words, size, color in (
            (figure.suptitle, result.describe_best(), 11.5, LIGHT.ink),
            (figure.supxlabel, " ".join(notes), 8.5, LIGHT.muted),
        ):
            lines = "\n".join(wrap(words, size, width))
            write(lines, x=0.012, ha="left", fontsize=size, color=color, **literal(words))


_RING: dict[str, Any] = {
    "marker": "o", "ls": "", "ms": 14, "mew": 1.5, "mfc": "none", "color": LIGHT.accent, "zorder": 5
}  # fmt: skip


def _style(i: int) -> dict[str, Any]:
    return {"color": COLORS[i], "marker": marker(i), "ms": 5, "lw": 1.5, "zorder": 3}
