"""What a sweep found: its runs, their summary and the best setting."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from synnet.data.files.writing import as_csv
from synnet.data.hidden import hidden_layers
from synnet.diagram.text import counted
from synnet.errors import InvalidValueError
from synnet.support.files import PathLike, check_writable, write_atomically
from synnet.sweeps.grid import Grid, table_value
from synnet.sweeps.journal import Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PICTURES = (".svg", ".png", ".pdf")
SHOWN = 20  # rows of the summary in the report


@dataclass(frozen=True)
class Best:
    """The setting with the best mean score, among those that never diverged."""

    settings: dict[str, Any]  # ready for `Model.train`, fixed ones included
    mean: float
    std: float  # the sample standard deviation over the seeds; NaN for one seed


class Sweep:
    """What `synnet.sweep` returns. Print it for a report.

    table    a row for each run
    summary  a row for each setting, the best first
    best     the best setting and its spread, or None if each one diverged on some seed
    metric   "accuracy", "rmse", or for several targets their mean "skill"
    """

    def __init__(self, grid: Grid, outcomes: list[Outcome]) -> None:
        self.name, self.metric, self.seeds = grid.data.name, grid.metric, grid.seeds
        self.axes = {
            name: [table_value(name, v) for v in values] for name, values in grid.axes.items()
        }
        self._setup_lines = _setup_lines(grid)
        rows = "held-out" if len(grid.data.held_X) else "training"
        self.measure = f"{rows} {'RMSE' if self.metric == 'rmse' else self.metric}"

        runs = list(grid)
        columns = {
            name: [table_value(name, run.varied[name]) for run in runs] for name in grid.axes
        }
        self.table = pd.DataFrame(columns | {"seed": [run.seed for run in runs]})
        titles = [self.metric, "baseline", f"training_{self.metric}", "loss"]
        self.table[titles] = np.array(outcomes, dtype=float)
        self.table["status"] = np.where(self.table[self.metric].isna(), "diverged", "ok")

        self.summary = self._summarise()
        top = self.summary.iloc[0]
        settings = grid.fixed | runs[self.summary.index[0] * len(self.seeds)].varied
        self.best = None if top["diverged"] else Best(settings, *map(float, top[["mean", "std"]]))

    def _summarise(self) -> pd.DataFrame:
        """The index counts the settings in the order of the grid."""
        groups = self.table.groupby(self.table.index // len(self.seeds))
        scores = groups[self.metric]
        summary = groups.head(1)[[*self.axes]].reset_index(drop=True)
        summary[["mean", "std", "min", "max"]] = scores.agg(["mean", "std", "min", "max"])
        summary["diverged"] = len(self.seeds) - scores.count()
        # Rounded, so that equal accuracies tie in whatever order they were added up.
        mean, std = (summary[key].map(lambda x: float(f"{x:.12g}")) for key in ("mean", "std"))
        sign = 1 if self.metric == "rmse" else -1
        order = np.lexsort((groups["loss"].mean(), std, sign * mean, summary["diverged"]))
        return summary.iloc[order]

    def plot(self) -> Figure:
        """Draw each setting's mean score and its runs, on a new pyplot figure."""
        from matplotlib import pyplot

        from synnet.sweeps.plot import plot

        return plot(self, pyplot.figure())

    def save(self, path: PathLike) -> None:
        """Write the table as .csv, or the plot as .svg, .png or .pdf."""
        suffix = check_path(path, ".csv", *PICTURES)
        write_atomically(path, self._picture(suffix) if suffix in PICTURES else self.csv().encode())

    def csv(self) -> str:
        """Return the table as CSV, with empty cells for a run that diverged."""
        return as_csv(self.table.astype(object).where(self.table.notna(), ""))

    def _picture(self, suffix: str) -> bytes:
        from matplotlib.figure import Figure

        from synnet.diagram.paint.canvas import encode, own_style
        from synnet.sweeps.plot import plot

        with own_style():
            return encode(plot(self, Figure()), suffix[1:], "Sweep", self.describe_best())

    def describe_best(self) -> str:
        """Name the best setting and its spread, in one line."""
        if self.best is None:
            return "No best setting: each one diverged on some seed. Try lower rates"
        setting = self.describe({name: self.summary[name].iloc[0] for name in self.axes})
        spread = "" if math.isnan(self.best.std) else f" ± {self.number(self.best.std)}"
        score = f"{self.measure} {self.number(self.best.mean)}{spread}"
        return f"Best: {setting}; {score}" if setting else score[0].upper() + score[1:]

    def _near_ties(self) -> str:
        """Warn against reading much into a narrow win."""
        others = self.summary.iloc[1:].query("diverged == 0")["mean"]
        close = (abs(others - self.best.mean) <= self.best.std).sum() if self.best else 0
        lie = "other setting lies" if close == 1 else "other settings lie"
        return f"\n{close:,} {lie} within one standard deviation of it" if close else ""

    @staticmethod
    def describe(cells: dict[str, Any]) -> str:
        return ", ".join(f"{name.replace('_', ' ')} {as_text(v)}" for name, v in cells.items())

    def number(self, score: float) -> str:
        if self.metric == "accuracy" or (self.metric == "skill" and abs(score) < 10):
            return f"{score:.3f}"
        return f"{score:.0f}" if 1e3 <= score < 1e7 else f"{score:.3g}"

    def __repr__(self) -> str:
        top = self.summary.head(SHOWN)
        shown = top[[*self.axes]].map(as_text)
        for key in ("mean", "std", "min", "max") if len(self.seeds) > 1 else ("mean",):
            shown[key] = top[key].map(self.number).replace("nan", "-")
        if self.summary["diverged"].any():
            shown["diverged"] = top["diverged"]
        title = f"{self.name}: {self.measure} over {counted(len(self.seeds), 'seed')}"
        if not math.isnan(baseline := self.table["baseline"].mean()):
            title += f" (baseline {self.number(baseline)})"
        table = shown.to_string(index=False, col_space=8)
        if len(self.summary) > SHOWN:
            table += f"\n... and {len(self.summary) - SHOWN:,} more"
        return "\n\n".join(
            [title + self._setup_lines, table, self.describe_best() + self._near_ties()]
        )


def _setup_lines(grid: Grid) -> str:
    """Return lines for what was fixed, and for a grid that the user did not choose."""
    fixed = {name: table_value(name, value) for name, value in grid.fixed.items()}
    if (layers := len(hidden_layers(grid.fixed.get("hidden", 0)))) > 1:  # easily meant as widths
        fixed["hidden"] = f"{fixed['hidden']} (one network with {layers} hidden layers)"
    text = f"\nFixed: {Sweep.describe(fixed)}" if fixed else ""
    if grid.is_default and grid.axes:
        varied = " and ".join(grid.axes)
        text += f"\nNo setting was given values to compare, so the default grid varies {varied}"
    return text


def as_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def check_path(path: PathLike, *suffixes: str) -> str:
    """Return the suffix of a path that can be written, or refuse it."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise InvalidValueError(f"cannot write {path}: end its name with {' or '.join(suffixes)}")
    check_writable(path)
    return suffix
