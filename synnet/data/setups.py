"""From what a user names (built-in data, a table or a saved model) to a network and its rows."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from synnet.data import recipe
from synnet.data.builtin import BUILT_IN
from synnet.data.dataset import Dataset, Names
from synnet.data.files.reading import READING_OPTIONS, Source, built_in_table
from synnet.data.model import Data, Model, take, take_dataset
from synnet.data.sequence_tasks import KEY, Sequences
from synnet.data.untrained import easy_to_follow
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.network import Network
from synnet.storage import loads
from synnet.support.files import PathLike


@dataclass
class Setup:
    """A model, and the encoded rows to train it on."""

    model: Model
    data: Data
    X: Floats
    Y: Floats
    saved: bool = False  # whether the model came ready-made

    @property
    def net(self) -> Network:
        return self.model.net


def prepare(
    source: Source | Data | Model | Network,
    table: Source | None = None,
    *,
    name: str | None = None,
    target: Names = None,
    seed: int | None = None,
    small: bool = True,
    epochs: int | None = None,
    **options: Any,
) -> Setup:
    """Return an untrained model for a table, or a saved one with the `table` it learns from.

    `source` may be an upload's bytes, with its `name`; no path is opened then. A `Dataset` saves
    reading the table again. `small` makes the defaults easy to follow: a narrow hidden layer, the
    classic rule, and a constant rate unless `epochs` says when the run will end.
    `options` are those of `read_table` and `Model.train`; None means the default.
    """
    options = {option: value for option, value in options.items() if value is not None}
    saved = model = _saved_model(source, name)
    if model:
        own = None if isinstance(source, bytes) else name  # or else that is the model's name
        data = _rows_for(model, table, own, {"target": target, "seed": seed} | options)
    elif table is not None:
        raise InvalidValueError("give one table, or a saved model (.json) and then its table")
    else:
        seed = 0 if seed is None else seed
        data = take_dataset(cast(Source, source), target, seed, options, name)
        if small:
            image = data.encoding.shape if isinstance(data, Dataset) else None
            options = easy_to_follow(data.X, data.Y, image) | options
        if epochs is not None:
            options["epochs"] = epochs
        model = Model.untrained(data, seed=seed, **options)
    X, Y = model.encode(data)
    if saved and epochs is not None:
        recipe.plan_run(model.net, X, Y, epochs)
    return Setup(model, data, X, Y, bool(saved))


def is_model_file(path: PathLike) -> bool:
    """Tell a saved model from a table, by its suffix or else by how it starts."""
    if not Path(path).is_file():  # what is read from a pipe is gone
        return _is_json(str(path), b"")
    with Path(path).open("rb") as file:
        return _is_json(str(path), file.read(1))


def _is_json(name: str, content: bytes) -> bool:
    return name.lower().endswith(".json") or content.startswith(b"{")


def _saved_model(source: object, name: str | None) -> Model | None:
    if isinstance(source, Model | Network):
        return source if isinstance(source, Model) else Model(source)
    if isinstance(source, bytes) and _is_json(name or "", source):
        return Model(loads(source))
    if isinstance(source, str | os.PathLike) and is_model_file(source):
        return Model.load(source)
    return None


def _rows_for(
    model: Model, table: Source | None, name: str | None, options: dict[str, Any]
) -> Data:
    encoding = model.encoding
    reading, live = take(options, READING_OPTIONS), take(options, recipe.LIVE)
    if fixed := [option for option, value in options.items() if value is not None]:
        raise InvalidValueError(f"a saved model has its own {fixed[0]}; leave that option out")
    data: Data | None = model.sequences(table)
    if table is None and KEY in model.net.metadata:
        data = Sequences.of(model.net)
    if data is None:
        model.net.plan().refuse_delays()
        if table is None and encoding.built_in not in BUILT_IN:
            raise InvalidValueError("a saved model does not hold its rows; give its table after it")
        table = built_in_table(encoding.built_in) if table is None else table
        data = Dataset(table, name=name, encoding=encoding, **reading)
    recipe.resume(model.net, live)
    data.will_be_learned(model.net)
    return data
