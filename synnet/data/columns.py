"""How one column becomes the numbers of a few neurons, and back. The fields are the file format."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from synnet.data.files.spelling import LARGEST, case_matters, key
from synnet.data.messages import listed
from synnet.data.scores import Score, score
from synnet.engine.plan import Floats

if TYPE_CHECKING:  # the page runs with NumPy alone
    import pandas as pd

    from synnet.data.files.cells import Cells, Mask

GAP_SHARE = 0.05  # a column with more gaps than this gets an input that marks them
MAX_LABELS = 1000  # of a column
FREE_LABELS, ENOUGH_ROWS = 100, 3  # an input keeps this many labels, and others with this many rows
MAX_NUMBERS = 200_000_000  # in the encoded rows: 1.6 GB
SLACK = 0.1  # how far past the training range, as a share of it, a value may lie unremarked
CYCLES = {"year": 365.2425, "week": 7.0, "day": 1.0}  # in days


@dataclass(frozen=True)
class Number:
    """One neuron, which holds (value - centre) / scale."""

    kind: ClassVar[str] = "number"
    strange: ClassVar[str] = "values lie outside the range that was learned"

    name: str
    centre: float = 0.0
    scale: float = 1.0
    fill: float = 0.0  # stands in for a gap
    low: float = -LARGEST  # the range of the training rows, if there were any
    high: float = LARGEST
    unit: str = ""
    marks_gaps: bool = False

    @classmethod
    def learn(cls, name: str, values: Floats, unit: str = "") -> Self:
        if not len(known := values[~np.isnan(values)]):
            return cls(name)
        low, high, mean = float(known.min()), float(known.max()), float(known.mean())
        centre, scale = mean, float(known.std())
        if low == high or scale < 1 / LARGEST:
            scale = 1.0
        elif (low, high) == (0, 1) and not (known % 1).any():
            centre, scale = 0.0, 1.0  # truth tables keep their 0 and 1
        return cls(name, centre, scale, mean, low, high, unit, _has_gaps(len(known), values))

    def learned_from(self, values: Floats) -> bool:
        known = values[~np.isnan(values)]
        return len(known) > 0 and math.isclose(
            known.mean(), self.fill, rel_tol=1e-13, abs_tol=1e-13 * self.scale
        )

    def neurons(self) -> list[str]:
        return [self.name]

    def read(self, cells: Cells) -> Floats:
        values = cells.numbers()
        if self.high == LARGEST and np.isnan(values).any():
            cells.refuse(np.isnan(values), "is a gap, and this network has nothing to fill it with")
        if self.unit and cells.unit and cells.unit != self.unit:
            cells.refuse(~np.isnan(values), f"is not in {self.unit}, as the training rows were")
        cells.check_percents(
            values, (self.low, self.high, self.unit) if self.high < LARGEST else None
        )
        return values

    def encode(self, values: Floats) -> Floats:
        return ((np.where(np.isnan(values), self.fill, values) - self.centre) / self.scale)[:, None]

    def decode(self, outputs: Floats) -> Floats:
        return outputs[:, 0] * self.scale + self.centre

    def score(self, decoded: Floats, values: Floats, on: str) -> Score:
        return score(self.name, [], values, decoded, self.fill, on)

    def unfamiliar(self, values: Floats) -> tuple[Mask, str]:
        """Return the rows that are unlike any training row, and a detail for the remark."""
        slack = SLACK * (self.high - self.low)
        rows = (values < self.low - slack) | (values > self.high + slack)
        return rows, self.span()

    def span(self) -> str:
        if self.high == LARGEST:
            return "any"
        if self.unit == "%":
            return f"{self.low * 100:.6g}% to {self.high * 100:.6g}%"
        return f"{self.low:.6g} to {self.high:.6g} {self.unit}".strip()

    def within_0_and_1(self) -> Self:
        """Return this column scaled for an output gate that has bounds."""
        return replace(self, centre=self.low, scale=max(self.high - self.low, self.scale))


@dataclass(frozen=True)
class Date(Number):
    """A number of days since 1970, and a sine and a cosine for its place in each cycle."""

    kind: ClassVar[str] = "date"

    cycles: list[str] = field(default_factory=list)

    @classmethod
    def learn(cls, name: str, values: Floats, unit: str = "") -> Self:
        column = super().learn(name, values)
        days = np.unique(values[~np.isnan(values)])
        # A cycle can be learned from dates that go round it, and that fall more often than it.
        cycles = [
            cycle
            for cycle, length in CYCLES.items()
            if len(days) >= 24
            and np.ptp(days) > 1.5 * length
            and np.median(np.diff(days)) < length / 3
        ]
        return replace(column, cycles=cycles)

    def neurons(self) -> list[str]:
        waves = [f"{self.name} {cycle} {wave}" for cycle in self.cycles for wave in ("sin", "cos")]
        return [self.name, *waves]

    def read(self, cells: Cells) -> Floats:
        return cells.days()

    def encode(self, values: Floats) -> Floats:
        angles = [math.tau * values / CYCLES[cycle] for cycle in self.cycles]
        waves = [np.nan_to_num(wave(angle)) for angle in angles for wave in (np.sin, np.cos)]
        return np.column_stack([super().encode(values), *waves])

    def span(self) -> str:
        days = np.clip([self.low, self.high], -1e7, 1e7) // 1
        return " to ".join(str(np.datetime64(int(day), "D")) for day in days)


@dataclass(frozen=True)
class Category:
    """A neuron for each label, which holds 1 or 0. Two labels share the neuron of the second."""

    kind: ClassVar[str] = "category"
    strange: ClassVar[str] = "new categories count as gaps"

    name: str
    labels: list[str]
    shares: list[float]  # of the training rows; they stand in for a gap or an unknown label
    marks_gaps: bool = False

    @classmethod
    def learn(cls, name: str, values: pd.Categorical, every_label: bool = False) -> Self:
        counts = np.bincount(values.codes[values.codes >= 0], minlength=len(values.categories))
        room = np.clip(MAX_NUMBERS // 4 // len(values), FREE_LABELS, MAX_LABELS)
        most = np.clip((counts >= ENOUGH_ROWS).sum(), FREE_LABELS, room)
        commonest = np.sort(np.argsort(-counts, kind="stable")[:most])
        kept = np.arange(len(counts)) if every_label else commonest[counts[commonest] > 0]
        labels, shares = values.categories[kept].tolist(), (counts[kept] / counts.sum()).tolist()
        return cls(name, labels, shares, _has_gaps(int(counts.sum()), values))

    def learned_from(self, values: pd.Categorical) -> bool:
        counts = np.bincount(self.places(values) + 1, minlength=len(self.labels) + 1)[1:]
        return bool((counts / max((values.codes >= 0).sum(), 1) == self.shares).all())

    @property
    def _first(self) -> int:
        """The first label to have a neuron."""
        return int(len(self.labels) == 2)

    def neurons(self, bare: bool = False) -> list[str]:
        """Return names such as species=setosa, or if `bare`, just setosa where that is clear."""
        if [key(label) for label in self.labels] in (["0", "1"], ["false", "true"], ["no", "yes"]):
            return [self.name]
        bare = bare and not self._first and all(label[0].isalpha() for label in self.labels)
        return [label if bare else f"{self.name}={label}" for label in self.labels[self._first :]]

    def read(self, cells: Cells) -> pd.Categorical:
        return cells.labels(self.labels)

    def places(self, values: pd.Categorical) -> Any:
        """Return each row's place in `labels`, or -1 for a gap or an unknown label."""
        cased = case_matters(self.labels)
        place = {key(label, cased): i for i, label in enumerate(self.labels)}
        places = [place.get(key(own, cased), -1) for own in values.categories]
        return np.array([*places, -1])[values.codes]

    def encode(self, values: pd.Categorical) -> Floats:
        places = self.places(values)
        rows = (places[:, None] == np.arange(self._first, len(self.labels))).astype(np.float64)
        rows[places < 0] = self.shares[self._first :]
        return rows  # type: ignore[no-any-return]

    def decode(self, outputs: Floats) -> Floats:
        """Return a probability for each label."""
        odds = np.column_stack([1 - outputs, outputs]) if self._first else outputs
        odds = np.maximum(odds, 1e-300)
        return odds / odds.sum(axis=1, keepdims=True)

    def score(self, decoded: Floats, values: pd.Categorical, on: str) -> Score:
        commonest = int(np.argmax(self.shares))
        return score(self.name, self.labels, self.places(values), decoded, commonest, on)

    def unfamiliar(self, values: pd.Categorical) -> tuple[Mask, str]:
        rows = (self.places(values) < 0) & (values.codes >= 0)
        example = values[int(rows.argmax())]
        return rows, f"{example!r:.40}"

    def span(self) -> str:
        return listed((label[:19] + "..." if label[24:] else label for label in self.labels), 6)


type Column = Number | Category
KINDS: dict[str, type[Column]] = {column.kind: column for column in (Number, Date, Category)}


def gaps_in(cells: Any) -> Mask:
    """Return which of a column's numbers or labels are missing."""
    return cells.codes < 0 if hasattr(cells, "codes") else np.isnan(cells)  # type: ignore[no-any-return]


def _has_gaps(known: int, values: Any) -> bool:
    return bool(known < (1 - GAP_SHARE) * len(values))
