"""From what a user names (built-in data, a table or a saved model) to a network and its rows."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synnet.data import recipe
from synnet.data.builtin import BUILT_IN
from synnet.data.dataset import Dataset, Names
from synnet.data.model import TABLE_OPTIONS, Model
from synnet.data.reading import Source, built_in_table, read_table
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.network import Network

READING_OPTIONS = ("decimal", "dates", "header", "sheet", "charset")
LIVE_SETTINGS = ("rate", "momentum", "weight_decay", "loss")  # those that a saved model can change
READABLE_WIDTH = 8


@dataclass
class Setup:
    """A model, and the encoded rows to train it on."""

    model: Model
    data: Dataset
    X: Floats
    Y: Floats

    @property
    def net(self) -> Network:
        return self.model.net


def prepare(
    source: Source | Dataset | Model | Network,
    table: Source | None = None,
    *,
    name: str | None = None,
    target: Names = None,
    seed: int | None = None,
    small: bool = True,
    **options: Any,
) -> Setup:
    """Return an untrained model for a table, or a saved one with the `table` it learns from.

    `source` may be an upload's bytes, with its `name`; no path is opened then. A `Dataset` saves
    reading the table again. `small` keeps the default hidden layers narrow enough to read.
    `options` are those of `read_table` and `Model.train`; None means the default.
    """
    options = {option: value for option, value in options.items() if value is not None}
    reading = {option: options.pop(option) for option in READING_OPTIONS if option in options}
    if model := _saved_model(source, name):
        fixed = {"target": target, "seed": seed} | options
        data = _rows_for(model, table, reading, fixed)
    elif table is not None:
        raise InvalidValueError("give one table, or a saved model (.json) and then its table")
    else:
        seed = 0 if seed is None else seed
        choices = {option: options.pop(option) for option in TABLE_OPTIONS if option in options}
        if isinstance(source, Dataset):
            data = source
        else:
            data = Dataset(read_table(source, name, **reading), target, seed=seed, **choices)  # type: ignore[arg-type]
        if small:
            usual = recipe.default_hidden(len(data.X), data.X.shape[1], data.Y.shape[1])
            options.setdefault("hidden", [min(size, READABLE_WIDTH) for size in usual])
        model = Model.untrained(data, seed=seed, **options)
    return Setup(model, data, *model.encode(data))


def _saved_model(source: object, name: str | None) -> Model | None:
    if isinstance(source, Model | Network):
        return source if isinstance(source, Model) else Model(source)
    if isinstance(source, bytes) and source.lstrip()[:1] == b"{":
        from synnet.storage import loads

        return Model(loads(source))
    if isinstance(source, str | os.PathLike) and _is_model_file(Path(source)):
        return Model.load(source)
    return None


def _is_model_file(path: Path) -> bool:
    if path.suffix.lower() == ".json" or not path.is_file():
        return path.suffix.lower() == ".json"
    with path.open("rb") as file:
        return file.read(1) == b"{"


def _rows_for(
    model: Model, table: Source | None, reading: dict[str, Any], options: dict[str, Any]
) -> Dataset:
    encoding = model.encoding
    if fixed := [o for o, value in options.items() if value is not None and o not in LIVE_SETTINGS]:
        raise InvalidValueError(f"a saved model has its own {fixed[0]}; leave that option out")
    if table is None and encoding.built_in not in BUILT_IN:
        raise InvalidValueError("a saved model does not hold its rows; give its table after it")
    if table is None:
        table = built_in_table(encoding.built_in)
    data = Dataset(read_table(table, expected=encoding.header, **reading), encoding=encoding)
    for option in LIVE_SETTINGS:
        if option in options:
            setattr(model.net, option, options[option])
    return data
