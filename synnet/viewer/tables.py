"""From an experiment's options to its rows and its network.

Built-in data, drawn points and an `EncodedTable` need NumPy alone. Any other table needs pandas.
"""

import os
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from synnet.data import builtin, recipe
from synnet.data.builtin import Columns
from synnet.data.encoded import EncodedTable
from synnet.data.encoding import Encoding
from synnet.data.sequence_tasks import SEQUENCES, Sequences
from synnet.data.untrained import easy_to_follow, untrained_network
from synnet.errors import InvalidValueError, choice
from synnet.network import Network
from synnet.viewer.address import DATA, READING, VIEW
from synnet.viewer.wording import remedy_on_page

DRAWN = "drawn"
PLANES = (*builtin.NOISE, DRAWN)  # the tables of points, which can have extra inputs
NAMES = *PLANES, *(name for name in builtin.BUILT_IN if name not in PLANES), *SEQUENCES
FIRST_POINTS = [(-0.5, 0.4, 0), (-0.6, -0.1, 0), (0.5, -0.4, 1), (0.6, 0.1, 1)]
MOST_DRAWN = 300
# What a built-in table starts with, where the usual defaults would not learn it and keep it.
DEMOS: dict[str, dict[str, Any]] = {
    "circles": {"hidden": [4], "rate": 0.01},  # four straight cuts are enough to make a ring
    "spirals": {"hidden": [8, 8], "rate": 0.01},
    "bars": {"hidden": ["Conv(4, 3)", "MaxPool(2)"]},
    "digits": {"hidden": ["Conv(4, 3)", "MaxPool(2)"]},
    DRAWN: {"hidden": [6], "rate": 0.03, "weight_decay": 0.0, "holdout": 0.0},
}
ROWS = ("target", "inputs", "holdout")  # the options of `EncodedTable.of_columns`, but for the seed
ONLY_PANDAS = (*READING, "ignore", "categories", "task", "image")
OF_DATA = {*ONLY_PANDAS, "target", "inputs", "noise", "points", "length"}


@dataclass(frozen=True)
class Source:
    """What the user gave: a table, a saved model, or both."""

    name: str  # of the table
    table: Any  # a path, a file's bytes, a DataFrame or an EncodedTable; None for a model's own
    model: Network | None = None  # as it was before this page trained it
    model_file: str = ""

    @property
    def model_name(self) -> str:
        return (os.path.basename(self.model_file) or "your model") if self.model else ""


class Start(NamedTuple):
    net: Network
    table: EncodedTable | Sequences
    about: str = ""  # what was understood of a file
    plane: Columns | None = None  # a table of points, with every input that it can have
    sheets: list[str] | None = None  # None, unless the table is in a file


def start(options: dict[str, Any], source: Source | None, net: Network | None = None) -> Start:
    """Return the rows, and a network for them: the user's `net`, or else a new one."""
    options = without(options, *VIEW, "table")
    if source is None:
        return _built_in(with_defaults(options))
    if source.model and net is None:
        net = source.model.copy()
    if not isinstance(source.table, EncodedTable):
        return _read(options, source, net)
    if net is None:
        return _untrained(source.table, options)
    recipe.resume(net, options)
    return Start(net, source.table)


def with_defaults(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options of a built-in table, with those that it has unless it is told."""
    defaults = dict(DEMOS.get(name := options["data"], {}))
    if options.get("optimizer", "momentum") != "momentum" or "batch_size" in options:
        defaults.pop("rate", None)  # it was chosen for the classic rule
    if name in PLANES:
        defaults["inputs"] = ["x", "y"]
    return defaults | options


def without(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}


def for_numpy_alone(name: str, options: dict[str, Any]) -> dict[str, Any] | None:
    """Return the options for that built-in data, unless it takes pandas to follow them."""
    if name not in NAMES:
        return None
    columns = [] if name in SEQUENCES else [*_columns({"data": name})]
    options = options | ({"inputs": _listed(options["inputs"])} if "inputs" in options else {})
    targets = _listed(options.get("target", []))
    if targets == columns[-1:] and name in PLANES:
        options = without(options, "target")
    is_simple = len(targets) < 2 and {*targets, *options.get("inputs", [])} <= {*columns}
    return {"data": name} | options if is_simple and not _refused(name, options) else None


def _refused(name: str, options: dict[str, Any]) -> set[str]:
    """Return those of the options that do not go with this built-in data."""
    if name in SEQUENCES:
        taken = {"length"}
    elif name == DRAWN:
        taken = {"inputs", "points"}
    else:
        taken = {"inputs", "noise"} if name in PLANES else {"inputs", "noise", "target"}
    return options.keys() & OF_DATA - taken


def _columns(options: dict[str, Any]) -> Columns:
    """Return a built-in or drawn table, with every input that it can have."""
    name = options["data"]
    if name != DRAWN:
        columns = builtin.columns(name, options.get("noise"))
    elif len(points := options.get("points", FIRST_POINTS)) > MOST_DRAWN:
        raise InvalidValueError(f"there is room for {MOST_DRAWN} points; rub some out first")
    else:
        columns = builtin.drawn(points)
    return builtin.with_features(columns) if name in PLANES else columns


def _built_in(options: dict[str, Any]) -> Start:
    name = choice("built-in table", options["data"], {each: each for each in NAMES})
    if refused := _refused(name, options):
        raise InvalidValueError(f"the built-in data {name} takes no {min(refused)}")
    seed, of_network = options.get("seed", 0), without(options, *DATA, *ROWS)
    if name in SEQUENCES:
        data = Sequences(name, options.get("length"), holdout=options.get("holdout"), seed=seed)
        net = data.network(**easy_to_follow(data.X, data.Y) | of_network)
        return Start(net, data, f"{'Answer':9}{data.task.meaning}")

    columns, rows = _columns(options), {key: options[key] for key in ROWS if key in options}
    if "target" in rows:
        rows["target"] = ",".join(_listed(rows["target"]))
    table = EncodedTable.of_columns(name, columns, seed=seed, **rows)
    if name != DRAWN and "noise" not in options:
        usual, encoding = [*builtin.columns(name)], table.encoding
        if {column.name for column in encoding.inputs} <= {*usual}:  # so a saved model finds it
            table = replace(table, encoding=replace(encoding, built_in=name, header=usual))
    return _untrained(table, of_network)._replace(plane=columns if name in PLANES else None)


def _untrained(table: EncodedTable, options: dict[str, Any]) -> Start:
    X, Y = table.X, table.Y
    usual = {"seed": 0} | easy_to_follow(X, Y, table.encoding.shape)
    net = untrained_network(table.encoding, X, Y, **usual | options)
    return Start(net, replace(table, encoding=Encoding.of(net)))


def _read(options: dict[str, Any], source: Source, net: Network | None) -> Start:
    from synnet.data import prepare
    from synnet.data.report import describe_data

    name = source.name if isinstance(source.table, bytes) else None
    if net:
        setup = prepare(net, source.table, name=name, **options)
    else:
        setup = prepare(source.table, name=name, **options)
    if isinstance(setup.data, Sequences):
        return Start(setup.net, setup.data)
    encoded = replace(EncodedTable.of(setup.data), encoding=setup.model.encoding)
    layout = setup.data.layout
    sheets = layout.sheets if layout.format in ("text", "workbook") else None
    return Start(setup.net, encoded, describe_data(setup.data, remedy_on_page), None, sheets)


def _listed(names: Any) -> list[Any]:
    return [*names] if isinstance(names, list | tuple) else [names]
