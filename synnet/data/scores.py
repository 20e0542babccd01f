"""How good a model's answers are, beside those of a guess that ignores the inputs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from synnet.data.columns import Category, Column
from synnet.data.recipe import TINY
from synnet.engine.plan import Floats


@dataclass(frozen=True, repr=False)
class Score:
    """The quality of the answers for one target."""

    target: str
    metric: str  # "accuracy", or "rmse" in the target's own units
    value: float
    baseline: float  # the same metric, for always giving the answer `guess`
    guess: str  # the commonest class or the mean of the training rows
    rows: int
    on: str  # which rows: "held-out", "training" or ""

    @property
    def skill(self) -> float:
        """The share of the baseline's error that is gone: 1 is perfect, 0 is no better."""
        if self.metric == "accuracy":
            miss, usual = 1 - self.value, 1 - self.baseline
        else:
            miss, usual = self.value**2, self.baseline**2
        return 1 - miss / usual if usual else float(miss == 0)

    @property
    def poor(self) -> bool:
        """Whether little was learned. A tiny table's classes should all come out right."""
        return self.skill < (1 if self.metric == "accuracy" and self.rows < TINY else 0.1)

    def __repr__(self) -> str:
        name, form = ("accuracy", ".3f") if self.metric == "accuracy" else ("RMSE", ".4g")
        return (
            f"{self.on} {name} {self.value:{form}} for {self.target} on {self.rows:,} rows "
            f"(baseline {self.baseline:{form}}: always {self.guess})"
        ).strip()


def score(column: Column, decoded: Floats, answers: Any, on: str) -> Score:
    """Compare what `column.decode` gave with the true answers."""
    if isinstance(column, Category):
        truth, usual = column.places(answers), int(np.argmax(column.shares))
        metric, guess = "accuracy", column.labels[usual]
        value, baseline = (np.mean(said == truth) for said in (decoded.argmax(axis=1), usual))
    else:
        metric, guess = "rmse", f"{column.fill:.6g}"
        value, baseline = (
            np.sqrt(np.mean((said - answers) ** 2)) for said in (decoded, column.fill)
        )
    return Score(column.name, metric, float(value), float(baseline), guess, len(answers), on)
