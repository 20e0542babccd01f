"""The built-in sequences, and the networks that learn them. This needs NumPy alone."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from synnet.data import recipe
from synnet.data.holdout import split, usual_share
from synnet.data.messages import TableError
from synnet.data.scores import Score, score
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice, number, whole
from synnet.network import Network
from synnet.support.json_shapes import checked

COUNT = 250
MAX_STEPS = 10_000_000  # of all the sequences together
KEY = "sequences"  # in `net.metadata`: how to make a model's sequences again


def _recall(rolls: Floats) -> tuple[Floats, Floats]:
    X, Y = rolls - 0.5, np.full_like(rolls, np.nan)
    Y[:, -1] = rolls[:, 0] > 0.5
    X[:, 0] = 2 * Y[:, -1] - 1
    return X, Y


def _parity(rolls: Floats) -> tuple[Floats, Floats]:
    bits = rolls.round()
    return bits, bits.cumsum(axis=1) % 2


def _wave(rolls: Floats) -> tuple[Floats, Floats]:
    height, speed, phase = rolls[:, :3].T[..., None]
    angles = (1 + speed) / 2 * np.arange(rolls.shape[1] + 1) + 2 * np.pi * phase
    wave = ((1 + height) / 2 * np.sin(angles)).round(4)
    Y = wave[:, 1:].copy()
    Y[:, :2] = np.nan  # it takes three points to know a wave
    return wave[:, :-1], Y


class Task(NamedTuple):
    make: Callable[[Floats], tuple[Floats, Floats]]  # of a random number for each time step
    length: int
    shortest: int
    input: str
    target: str
    classes: tuple[str, ...]
    hidden: int
    meaning: str


SEQUENCES = {
    "recall": Task(
        _recall, 6, 1, "signal", "first", ("0", "1"), 4,
        "at the end, 1 if the first input was 1, or 0 if it was -1; the later inputs are noise",
    ),
    "parity": Task(
        _parity, 8, 1, "bit", "odd", ("0", "1"), 6,
        "at every time step, 1 if the number of 1s so far is odd",
    ),
    "wave": Task(
        _wave, 12, 3, "now", "next", (), 6,
        "from the third time step on, the next value of a sine wave of any height and speed",
    ),
}  # fmt: skip


def task_named(source: object) -> str | None:
    """Return the task that `source` names, unless a file has that name."""
    name = source.lower() if isinstance(source, str) and not os.path.isfile(source) else None
    return name if name in SEQUENCES else None


def not_a_table(name: str) -> TableError:
    return TableError(
        f"this takes a table, but {name} is a set of sequences. Try synnet train {name}, or "
        f"synnet step {name}"
    )


def sequences(
    name: str, length: int | None = None, *, count: int = COUNT, seed: int = 0
) -> tuple[Floats, Floats]:
    """Return X and Y of a built-in task, each (count, length, 1). NaN in Y means no target.

    >>> X, Y = sequences("parity", 5, count=1)
    >>> X.ravel().tolist(), Y.ravel().tolist()
    ([1.0, 0.0, 0.0, 0.0, 1.0], [1.0, 1.0, 1.0, 1.0, 0.0])
    """
    task = choice("built-in sequence task", name, SEQUENCES)
    length = task.length if length is None else whole("length", length, task.shortest)
    if whole("count", count, 1) * length > MAX_STEPS:
        raise InvalidValueError(
            f"{count:,} sequences of {length:,} time steps are too many; the limit is "
            f"{MAX_STEPS:,} time steps in all"
        )
    rolls = np.random.Generator(np.random.PCG64(whole("seed", seed))).random((count, length))
    X, Y = task.make(rolls)
    return X[..., None], Y[..., None]


class Sequences:
    """A built-in task, split as a `Dataset` splits a table. No sequence occurs twice.

    >>> data = Sequences("recall")
    >>> net = data.network()
    >>> history = net.fit(data.X, data.Y, 20)
    >>> data.score(net).value
    1.0
    """

    def __init__(
        self, name: str, length: int | None = None, *, holdout: float | None = None, seed: int = 0
    ) -> None:
        X, Y = sequences(name, length)
        firsts = np.sort(np.unique(X, axis=0, return_index=True)[1])
        X, Y = X[firsts], Y[firsts]
        share = usual_share(len(X)) if holdout is None else number("holdout", holdout, 0, below=1)
        self.name, self.task, self.length = name, SEQUENCES[name], X.shape[1]
        self.holdout, self.seed = share, whole("seed", seed)
        held = split(None, np.ones(len(X), dtype=bool), share, self.seed)
        self.X, self.Y, self.held_X, self.held_Y = X[~held], Y[~held], X[held], Y[held]

    @classmethod
    def of(cls, net: Network) -> Self:
        """Return the sequences that a network was made for."""
        shape = {"name": str, "length": int, "holdout": float, "seed": int}
        return cls(**checked("the model's note of its sequences", net.metadata.get(KEY), shape))

    def network(self, *, seed: int | None = 0, **options: Any) -> Network:
        """Return an untrained network for the task. `options` are as for `Model.train`."""
        task = self.task
        given = {name: value for name, value in options.items() if value is not None}
        usual: dict[str, Any] = {"hidden": task.hidden, "recurrent": True, "clip": 1.0}
        ends: dict[str, Any] = {"inputs": [task.input], "outputs": [task.target]}
        net = recipe.build(self.X, self.Y, [len(task.classes)], seed=seed, **usual | ends | given)
        net.metadata[KEY] = self.to_json()
        return net

    def will_be_learned(self, net: Network) -> None:
        """Record in a network that it learns these, and so may have seen what others hold out."""
        own = self.to_json()
        net.metadata[KEY] = own if net.metadata.get(KEY, own) == own else own | {"holdout": 0.0}

    def score(self, net: Network, *, training: bool = False) -> Score:
        """Score every time step that has a target, in the held-out sequences if there are any."""
        own = self.to_json()
        made = net.metadata.get(KEY, own)
        other = made["length"] != self.length or made["name"] != self.name
        unseen = made == own or (other and made["holdout"] > 0)  # at 0, it may have learned any
        held = not training and len(self.held_X) > 0 and unseen
        X, Y = (self.held_X, self.held_Y) if held else (self.X, self.Y)
        asked, task = ~np.isnan(Y), self.task
        said, usual = net.predict(X)[asked], float(np.nanmean(self.Y))
        if task.classes:
            said, usual = np.column_stack([1 - said, said]), round(usual)
        on = "held-out" if held else "training"
        return replace(score(task.target, task.classes, Y[asked], said, usual, on), unit="answers")

    def to_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("name", "length", "holdout", "seed")}

    def __repr__(self) -> str:
        return f"Sequences({self.name}, {len(self.X):,} to learn, {len(self.held_X):,} held out)"
