"""A network together with the meaning of its inputs and outputs."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from synnet.data import recipe
from synnet.data.columns import Category
from synnet.data.dataset import Dataset, Names
from synnet.data.encoding import Encoding
from synnet.data.files.parsing import OTHER_CHARSET
from synnet.data.files.reading import READING_OPTIONS, Source, read_table
from synnet.data.files.spelling import unique
from synnet.data.files.table import Table
from synnet.data.messages import TableError, listed
from synnet.data.scores import Score
from synnet.data.sequence_tasks import KEY, Sequences, task_named
from synnet.data.untrained import untrained_network
from synnet.engine.history import History
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice
from synnet.network import Network
from synnet.network.rows import Encoded, as_samples, refuse_masked
from synnet.storage import load, save
from synnet.support.files import PathLike

TABLE_OPTIONS = ("task", "inputs", "ignore", "categories", "image", "length", "holdout")
type Data = Dataset | Sequences


class Model:
    """A network that takes and gives a table's own columns, units and labels.

    >>> model = Model.train("xor")
    >>> model.predict({"a": [0, 1], "b": [1, 1]})["prediction"].tolist()
    [1, 0]

    The encoding lives in `net.metadata`, so `Model(net)` works on a copied network too.
    """

    def __init__(self, net: Network | Model, *, check: bool = True) -> None:
        net = net.net if isinstance(net, Model) else net
        if not isinstance(net, Network):
            raise InvalidValueError(
                f"Model takes a Network, not {net!r:.40}; use Model.train or Model.load"
            )
        self.net: Network = net
        if check:
            Encoding.of(net)  # refuse a damaged one now, and not at its first use
        self.history = History()  # of the latest `fit`
        self.scores: list[Score] = []  # after it, one for each target

    @property
    def encoding(self) -> Encoding:
        """The columns, checked against the network as it is now."""
        return Encoding.of(self.net)

    @classmethod
    def train(
        cls,
        data: Source | Data,
        target: Names = None,
        *,
        epochs: int | None = None,
        seed: int = 0,
        progress: bool | None = None,
        **options: Any,
    ) -> Self:
        """Train a new model on a table, and put its held-out quality in `scores`.

        `options` are those of `read_table` and `Dataset`, `hidden`, and the settings of `Network`.
        A ready `Dataset` keeps its split, whatever the seed.
        """
        rows = take_dataset(data, target, seed, options)
        if isinstance(rows, Dataset) and rows is not data:
            _warn_of_charset(rows)
        model = cls.untrained(rows, seed=seed, epochs=epochs, **options)
        return model.fit(rows, epochs, progress=progress)

    @classmethod
    def untrained(cls, data: Data, *, seed: int | None = 0, **options: Any) -> Self:
        """Return a model for `data` with random start weights. `options` are as for `train`."""
        if isinstance(data, Sequences):
            return cls(data.network(seed=seed, **options))
        return cls(untrained_network(data.encoding, data.X, data.Y, seed=seed, **options))

    @classmethod
    def load(cls, path: PathLike, **classes: Any) -> Self:
        """Read a model file. `classes` go to `synnet.load`."""
        return cls(load(path, **classes))

    def save(self, path: PathLike) -> None:
        """Write a model file, as `synnet.save` does."""
        save(self, path)

    def fit(
        self,
        data: Source | Data,
        epochs: int | None = None,
        *,
        progress: bool | None = None,
        **reading: Any,
    ) -> Self:
        """Train on, with the columns and the scaling that the model has."""
        data = self._data(data, reading)
        X, Y, epochs = self.begin_run(data, epochs=epochs)
        self.history = self.net.fit(X, Y, epochs, progress=progress) if epochs else History()
        self.scores = self.score(data)
        return self

    def begin_run(
        self, data: Any, targets: Any = None, epochs: int | None = None
    ) -> tuple[Floats, Floats, int]:
        """Get ready to train, as `fit` and `Stepper` do. Return X, Y and the number of epochs."""
        net = self.net
        known = self._data(data, {}) if targets is None else None
        X, Y = self.encode(known or data, targets)
        rows = (X, Y) if net.recurrent else as_samples(net.plan(), X, Y)
        epochs = recipe.plan_run(net, *rows, epochs)
        if known:
            known.will_be_learned(net)
        elif "table" in net.metadata:  # any row may be among them
            net.metadata["table"] = net.metadata["table"] | {"holdout": 0.0, "held_out": ""}
        elif KEY in net.metadata:
            net.metadata[KEY] = Sequences.of(net).to_json() | {"holdout": 0.0}
        return X, Y, epochs

    def sequences(self, data: Any) -> Sequences | None:
        """Return the built-in sequences that `data` is or names, split as this model split them."""
        if not (name := data.name if isinstance(data, Sequences) else task_named(data)):
            return None
        if not self.net.recurrent:
            raise InvalidValueError(f"{name} is a set of sequences, but the network has no delays")
        if isinstance(data, Sequences):
            return data
        own = Sequences.of(self.net) if KEY in self.net.metadata else None
        return own if own and own.name == name else Sequences(name)

    def encode(self, data: Any, targets: Any = None) -> tuple[Floats, Floats]:
        """Return X and Y for `net`: all the rows of a table, or a `Dataset`'s training rows.

        The `targets` may come apart from the inputs, as labels or in their own units.
        """
        if targets is None:
            data = self._data(data, {}, holdout=0)
            if isinstance(data, Sequences):
                return data.X, data.Y
            return data.X, self.encoding.encode_targets(data.answers)
        if self.net.recurrent:  # sequences are not scaled
            return data, targets
        return self.encode_inputs(data), self.encode_targets(targets)

    def encode_inputs(self, data: Any) -> Floats:
        """Return X for `net`, from rows that need no targets. Remarks are warnings."""
        if isinstance(data, Encoded):
            return data
        _, X, notes = self._read_inputs(data)
        for text in notes:
            warnings.warn(text, stacklevel=2)
        return X

    def encode_targets(self, targets: Any) -> Floats:
        """Return Y for `net`, from a column of labels or numbers for each target."""
        if isinstance(targets, Encoded):
            return targets
        refuse_masked(targets, "Y")
        encoding = self.encoding
        try:
            columns, frame = encoding.targets, pd.DataFrame(targets)
        except (TypeError, ValueError):
            raise InvalidValueError(
                f"Y must hold a value for each row, not {targets!r:.60}"
            ) from None
        names = [column.name for column in columns]
        if isinstance(targets, pd.Series) or isinstance(frame.columns, pd.RangeIndex):
            if frame.shape[1] != len(names):
                raise TableError(
                    f"Y has {frame.shape[1]} columns, but a model takes each target as its table "
                    f"has it: {listed(names)}. Give encoded rows to model.net"
                )
            frame = frame.set_axis(names, axis=1)
        table = read_table(frame, "Y")
        values = replace(encoding, inputs=columns).read(table, columns, warnings.warn)
        for name, cells in zip(names, values, strict=True):
            if len(cells) < len(frame) or pd.isna(cells).any():
                raise TableError(f"Y has gaps in {name!r}; leave those rows out", column=name)
        encoding.refuse_new_classes(table, values)
        return encoding.encode_targets(values)

    def score(self, data: Source | Data, *, training: bool = False, **reading: Any) -> list[Score]:
        """Score each target on all the rows of a table, or on a `Dataset`'s held-out rows.

        A `Dataset`'s training rows are used if it holds none out, or if `training` says so.
        """
        split, encoding = isinstance(data, Dataset), self.encoding
        data = self._data(data, reading, holdout=0)
        if isinstance(data, Sequences):
            return [data.score(self.net, training=training)]
        X, answers, on = data.held_X, data.held_answers, "held-out"
        remembered = set(encoding.held_out.split())
        unseen = encoding.holdout > 0 or remembered >= set(data.encoding.held_out.split())
        if training or not len(X) or not unseen:
            X, answers, on = data.X, data.answers, "training" if split else ""
        parts = zip(encoding.targets, encoding.decode(self.net.predict(X)), answers, strict=True)
        return [column.score(decoded, values, on) for column, decoded, values in parts]

    def predict(
        self, data: Source, note: Callable[[str], None] | None = None, **reading: Any
    ) -> pd.DataFrame:
        """Return a "prediction" for each row, in order, and a probability for each class.

        A file's ID and name columns come first; a DataFrame lends its index instead.
        Gaps, new categories and values outside the training range go to `note`, or are warnings.
        To a recurrent network, the rows are the time steps of one sequence.
        `reading` goes to `read_table`, here as in `fit` and `score`.
        """
        encoding = self.encoding
        inputs = [column.name for column in encoding.inputs]
        table, X, notes = self._read_inputs(data, **reading)
        outputs = self.net.predict([X])[0] if self.net.recurrent else self.net.predict(X)
        answers: list[tuple[str, Any]] = []
        odds: list[tuple[str, Any]] = []
        for column, decoded in zip(encoding.targets, encoding.decode(outputs), strict=True):
            suffix = f"_{column.name}" if len(encoding.targets) > 1 else ""
            if isinstance(column, Category):
                names = [f"probability{suffix}_{label}" for label in column.labels]
                odds += zip(names, decoded.T, strict=True)
                decoded = _typed(column.labels)[decoded.argmax(axis=1)]
            answers.append((f"prediction{suffix}", decoded))
        for text in notes:
            note(text) if note else warnings.warn(text, stacklevel=2)
        titles, columns = zip(*answers, *odds, strict=True)
        frame = pd.DataFrame(dict(zip(unique(titles), columns, strict=True)))
        if isinstance(data, pd.DataFrame):
            return frame.set_axis(table.frame.index)
        # Without a header, or with other names, the columns were taken by position.
        named = table.header and all(map(table.find, inputs))
        ids = [own for own in map(table.find, encoding.identifiers) if own and named]
        free = unique([*frame, *ids])[frame.shape[1] :]  # even beside an ID called "prediction"
        return table.frame[ids].set_axis(free, axis=1).reset_index(drop=True).join(frame)

    def _read_inputs(self, data: Source, **reading: Any) -> tuple[Table, Floats, list[str]]:
        """Return the table, its inputs as `net` takes them, and remarks on them."""
        _check_raw(data)
        encoding = self.encoding
        inputs = [column.name for column in encoding.inputs]
        if len(inputs) > 1 and _is_flat(data):
            data = [data]
        table = read_table(data, expected=inputs, **encoding.reading(reading))
        notes, index = list(table.notes), table.frame.index
        encoding.check_size(len(index))
        if table.layout.format != "memory" and index[-1] - index[0] >= len(index):
            empty = np.setdiff1d(np.arange(index[0], index[-1]), index)
            notes.append(f"empty rows get no answer: {listed(empty)}")  # so answers shift up
        values = encoding.read(table, encoding.inputs, notes.append)
        notes += encoding.remarks(values, index)
        return table, encoding.encode_inputs(values), notes

    def _data(self, data: Any, options: dict[str, Any], holdout: float | None = None) -> Data:
        """Return sequences, or a table that is read, encoded and split as this model's own."""
        for option in options:
            choice("option", option, dict.fromkeys((*READING_OPTIONS, "name", "holdout")))
        task = self.sequences(data)
        if options and (task or isinstance(data, Dataset)):
            raise InvalidValueError(f"these rows are read and split; leave out {min(options)}")
        if task:
            return task
        _check_raw(data)
        self.net.plan().refuse_delays()
        encoding = self.encoding
        if not isinstance(data, Dataset):
            options = {"holdout": holdout, **options}
            dataset = Dataset(data, encoding=encoding, **options)
            _warn_of_charset(dataset)
            return dataset
        names = [[column.name for column in e.targets] for e in (data.encoding, encoding)]
        if data.encoding.inputs != encoding.inputs or names[0] != names[1]:
            raise InvalidValueError("that Dataset was encoded for another model; give its table")
        return data

    def __repr__(self) -> str:
        return f"Model({'; '.join([self.net.outline, *map(repr, self.scores)])})"


def take_dataset(
    data: Source | Data,
    target: Names,
    seed: int,
    options: dict[str, Any],
    name: str | None = None,
) -> Data:
    """Return the data, and remove the options that it took. Those left are the network's."""
    choices = take(options, (*READING_OPTIONS, *TABLE_OPTIONS))
    if target is not None:
        choices["target"] = target
    if task := task_named(data):
        for option in choices.keys() - {"length", "holdout"}:
            raise InvalidValueError(f"{option} is for a table, but {task} is a set of sequences")
        return Sequences(task, seed=seed, **choices)
    if "length" in choices:
        raise InvalidValueError("length is for the built-in sequences, not for a table")
    if not isinstance(data, Dataset | Sequences):
        return Dataset(data, seed=seed, name=name, **choices)
    if choices:
        raise InvalidValueError("a Dataset has chosen its columns and rows already")
    return data


def take(options: dict[str, Any], names: Iterable[str]) -> dict[str, Any]:
    """Remove some options, and return those of them that were given: None means the default."""
    return {name: value for name in names if (value := options.pop(name, None)) is not None}


def _warn_of_charset(data: Dataset) -> None:
    """Nobody sees this table's notes, yet the wrong code page would garble its labels."""
    for note in data.notes:
        if getattr(note, "remedy", None) == OTHER_CHARSET:
            warnings.warn(note, stacklevel=3)


def _check_raw(data: object) -> None:
    refuse_masked(data, "the table")
    if isinstance(data, Encoded):
        raise InvalidValueError(
            "these rows are encoded already; give them to model.net, or give the model their table"
        )


def _is_flat(data: Any) -> bool:
    """Say whether `data` is a single row, such as [1, 2, 3]."""
    rowlike = isinstance(data, list | tuple | np.ndarray) and np.iterable(data)
    return rowlike and all(map(pd.api.types.is_scalar, data))


def _typed(labels: list[str]) -> Any:
    """Give whole numbers and truth values back as such, so that they compare with the table's."""
    if labels == ["False", "True"]:
        return np.array([False, True])
    try:
        numbers = [int(label) for label in labels]
    except ValueError:
        numbers = []
    return np.array(numbers) if [*map(str, numbers)] == labels else np.array(labels, dtype=object)
