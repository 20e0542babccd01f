"""The runs of a sweep, checked before any of them starts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np

from synnet.data import recipe
from synnet.data.columns import Category
from synnet.data.dataset import Dataset, Names
from synnet.data.files.reading import READING_OPTIONS, Source, read_table
from synnet.data.model import TABLE_OPTIONS, Model, take, take_dataset
from synnet.errors import InvalidValueError, choice, whole
from synnet.rule.components import Component
from synnet.rule.schedules import as_schedule
from synnet.rule.settings import plain_value

SETTINGS = dict.fromkeys((*recipe.OPTIONS, "epochs", "neuron_type", "notation"))
KINDS = {"gate", "output_gate", "loss", "optimizer", "neuron_type"}  # these may rule out others
MAX_RUNS = 100_000


class Run(NamedTuple):
    number: int
    varied: dict[str, Any]
    seed: int


class Grid:
    """Iterating gives the runs: each mix of settings in turn, with every seed."""

    def __init__(
        self,
        data: Source | Dataset,
        target: Names,
        grid: Mapping[str, Iterable[Any]] | None,
        seeds: int | Iterable[int],
        options: dict[str, Any],
    ) -> None:
        options = {name: value for name, value in options.items() if value is not None}
        if "seed" in options:
            raise InvalidValueError("a sweep takes seeds: a count, or a list such as seeds=[3]")
        if not isinstance(data, Dataset):
            data = read_table(data, **take(options, READING_OPTIONS))
        self.source, self.target = data, target
        self.choices, self.fixed = take(options, (*READING_OPTIONS, *TABLE_OPTIONS)), options
        self.data = self._split(0)  # stands for the table, whatever the seeds
        self.is_default = grid is None
        self.axes = self._checked_axes(self._default_grid() if grid is None else grid)
        self.seeds = _checked_seeds(seeds)
        if len(self) > MAX_RUNS:
            raise InvalidValueError(f"the sweep has {len(self):,} runs; the limit is {MAX_RUNS:,}")
        self._synapses = self._try_each_value()

        first, *others = self.data.encoding.targets
        self.metric = "skill" if others else "accuracy" if isinstance(first, Category) else "rmse"

    def dataset(self, seed: int) -> Dataset:
        """Return the rows as `synnet train` splits them for this seed."""
        return self._split(seed) if seed else self.data

    def _split(self, seed: int) -> Dataset:
        return cast(Dataset, take_dataset(self.source, self.target, seed, {**self.choices}))

    def _default_grid(self) -> dict[str, list[Any]]:
        """Look to both sides of the default width and rate."""
        fixed = {name: value for name, value in self.fixed.items() if name in recipe.OPTIONS}
        usual = Model.untrained(self.data, **fixed).net
        first, image = usual.layers[1], self.data.encoding.shape
        width = first.shape.channels if first.shape else len(first)
        widths = [max(1, round(width * by)) for by in (0.5, 1, 2)]
        grid: dict[str, list[Any]] = {
            "hidden": [recipe.default_filters(image, n) if image else [n] for n in widths],
            "rate": [float(f"{usual.rate * by:.3g}") for by in (0.25, 1, 4)],
        }
        return {name: values for name, values in grid.items() if name not in self.fixed}

    def _checked_axes(self, grid: Mapping[str, Iterable[Any]]) -> dict[str, list[Any]]:
        if not isinstance(grid, Mapping):
            raise InvalidValueError(f'grid must be like {{"rate": [0.01, 0.1]}}, not {grid!r:.60}')
        for name in *grid, *self.fixed:
            choice("setting", name, SETTINGS)
        axes = {}
        for name, given in grid.items():
            if name in self.fixed:
                raise InvalidValueError(f"{name} is both in the grid and fixed; give it once")
            axes[name] = [] if isinstance(given, str) or not np.iterable(given) else list(given)
            if not axes[name]:
                raise InvalidValueError(
                    f"the grid needs a list of values for {name}, not {given!r}"
                )
            if len({table_value(name, value) for value in axes[name]}) < len(axes[name]):
                raise InvalidValueError(f"the grid has the same {name} twice")
        return axes

    def _try_each_value(self) -> int:
        """Refuse a bad value now, not an hour into the sweep. Return the most synapses seen."""
        most = 0
        first = self.fixed | {name: values[0] for name, values in self.axes.items()}
        changes = [{name: value} for name, values in self.axes.items() for value in values[1:]]
        kinds = [change for change in changes if change.keys() & KINDS]
        pairs = [a | b for a in kinds for b in changes if a.keys() != b.keys()]
        for change in {}, *changes, *pairs:
            settings = first | change
            if (epochs := settings.pop("epochs", None)) is not None:
                whole("epochs", epochs, 1)
            if change and "hidden" not in change and not np.iterable(settings.get("hidden")):
                settings["hidden"] = 0 if settings.get("hidden") == 0 else 1  # quick to build
            most = max(most, len(Model.untrained(self.data, **settings).net.synapses))
        return most

    def run_seconds(self) -> float:
        """Guess how long the longest run takes. With a user's own class, there is no telling."""
        values = [*self.fixed.values(), *(v for values in self.axes.values() for v in values)]
        if any(map(is_own_class, values)):
            return math.inf
        X, Y = self.data.X, self.data.Y
        tried = self.axes.get("epochs", [self.fixed.get("epochs")])
        epochs: int = max(each or recipe.default_epochs(X, Y) for each in tried)
        return 0.02 + epochs * len(X) * (300 + 2 * self._synapses) * 1e-9

    def __len__(self) -> int:
        return math.prod(map(len, self.axes.values())) * len(self.seeds)

    def __iter__(self) -> Iterator[Run]:
        for number, (*values, seed) in enumerate(product(*self.axes.values(), self.seeds)):
            yield Run(number, dict(zip(self.axes, values, strict=True)), seed)


def _checked_seeds(seeds: int | Iterable[int]) -> list[int]:
    given: Any = seeds if np.iterable(seeds) else range(whole("seeds", seeds, 1))
    checked = [whole("a seed", seed) for _, seed in zip(range(MAX_RUNS + 1), given, strict=False)]
    if len(checked) > MAX_RUNS:
        raise InvalidValueError(f"the sweep has too many seeds; the limit is {MAX_RUNS:,} runs")
    if not checked or len(set(checked)) < len(checked):
        raise InvalidValueError(
            f"seeds must be a count or a list of different seeds, not {seeds!r}"
        )
    return checked


def is_own_class(value: Any) -> bool:
    """Say whether a setting's value is a class, or a gate, loss or optimizer made from one."""
    return isinstance(value, type | Component) or (
        isinstance(value, list | tuple) and any(map(is_own_class, value))
    )


def table_value(name: str, value: Any) -> str | float:
    """Return a setting's value for a table: a number, or text such as the command takes."""
    if value is None:
        return "default"
    if isinstance(value, type | Component):
        return value.__name__ if isinstance(value, type) else repr(value)
    if name == "schedule":
        return plain_value(as_schedule(value))  # type: ignore[no-any-return]
    if np.iterable(value) and not isinstance(value, str):
        parts = (str(table_value(name, part)) for part in value)
        return (":" if name == "init" else ",").join(parts) or "0"
    plain = value.item() if isinstance(value, np.generic) else value
    return plain if name != "hidden" and isinstance(plain, int | float) else str(plain)
