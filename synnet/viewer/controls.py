"""What the page's controls show: the data, the settings and the lessons."""

from functools import cache
from typing import Any

import numpy as np

from synnet.data import builtin
from synnet.data.encoded import EncodedTable
from synnet.data.sequence_tasks import Sequences
from synnet.diagram.text import printable
from synnet.rule.gates import GATES
from synnet.rule.losses import LOSSES
from synnet.rule.optimizers import OPTIMIZERS
from synnet.rule.settings import plain_value
from synnet.viewer import tables
from synnet.viewer.editor import settings_of
from synnet.viewer.experiment import Experiment
from synnet.viewer.lessons import LESSONS
from synnet.viewer.starts import KINDS, MOST_COLUMNS
from synnet.viewer.tables import Source
from synnet.viewer.wording import CHOICES

PREVIEW = 90  # points in the picture of a table
MOST_INPUTS = 100  # to tick
LISTS = {
    "gate": [name for name in GATES if name != "softmax"],
    "output_gate": [*GATES],
    "loss": [*LOSSES],
    "optimizer": [*OPTIMIZERS],
    "notation": ["threshold", "bias"],
}


def describe(experiment: Experiment, own: Source | None) -> dict[str, Any]:
    """Return the value of each control. One that is left out cannot be changed here."""
    net, source = experiment.net, experiment.source
    now = settings_of(net)
    if len(net.columns) > 2:
        now = {"gate": "", "dropout": ""} | now  # where the neurons differ
    sizes = now.pop("hidden", None)
    if not net.settings.optimizer.uses_momentum:
        del now["momentum"]
    values = {"output_gate": ""} | {name: _text(value) for name, value in now.items()}
    described: dict[str, Any] = {"values": values, "lists": dict(LISTS)}
    if experiment.start is None:
        return described
    if not (source and source.model):
        options = experiment.options
        given = (options if source else tables.with_defaults(options)).get("hidden")
        values |= {"hidden": _text(sizes or given or ""), "seed": str(options.get("seed", 0))}
        values["init"] = _text(options.get("init", ""))
        described["sizes"] = sizes and [size for size in sizes if size]
    described["data"] = _data(experiment, own, values, described["lists"])
    return described | {"lessons": _lessons(experiment.options.get("lesson", ""))}


def _data(
    experiment: Experiment, own: Source | None, values: dict[str, str], lists: dict[str, Any]
) -> dict[str, Any]:
    assert experiment.start
    start, options, source = experiment.start, experiment.options, experiment.source
    name, table = options.get("data", ""), start.table
    data = {
        "name": name,
        "tables": _previews(),
        "kinds": KINDS,
        "own": own and own.name,
        "about": start.about,
    }
    data["own_chosen"] = bool(own and source and own.table is source.table)
    if source and (source.model or isinstance(source.table, EncodedTable)):
        return data
    if isinstance(table, Sequences):
        return data | {"holdout": table.holdout, "length": table.length}
    encoding = table.encoding
    targets = [column.name for column in encoding.targets]
    columns = [*start.plane] if start.plane else encoding.header
    if len(table.X) + len(table.held_X) > 4 or encoding.holdout:
        data["holdout"] = encoding.holdout
    if name in builtin.NOISE:
        data["noise"] = options.get("noise", builtin.NOISE[name])
    if name == tables.DRAWN:
        data["points"] = options.get("points", tables.FIRST_POINTS)
    if not (start.plane or encoding.shape):
        values["target"], lists["target"] = ",".join(targets), columns[-MOST_COLUMNS:]
    if len(columns) <= MOST_INPUTS and not encoding.shape:
        used = {column.name for column in encoding.inputs}
        data["inputs"] = [[each, each in used] for each in columns if each not in targets]
    if source and start.sheets is not None:  # it was read from a file
        lists |= CHOICES | {"sheet": start.sheets}
        names = ["dates", "decimal", "gaps", *(["sheet"] if start.sheets else ["charset"])]
        values |= {each: _text(options.get(each, "")) for each in names}
        values["header"] = {None: "", True: "names", False: "data"}[options.get("header")]
    return data


def _lessons(current: str) -> dict[str, Any]:
    lesson = LESSONS.get(current)
    shown = lesson and {"title": lesson.title, "text": lesson.text, "tries": [*lesson.tries]}
    titles = {name: each.title for name, each in LESSONS.items()}
    return {"titles": titles, "name": current, "shown": shown}


@cache
def _previews() -> list[tuple[str, list[list[int]]]]:
    """Return each table's name, with some x, y (0 to 100) and colour if it is one of points."""
    previews = []
    for name in tables.NAMES:
        points = []
        if name in builtin.NOISE:
            x, y, answers = builtin.columns(name).values()
            marks = answers > 0 if answers.dtype == float else np.unique_inverse(answers)[1]
            places = [100 * (each - each.min()) / np.ptp(each) for each in (x, y)]
            points = np.column_stack([*places, marks])[:: len(x) // PREVIEW].astype(int).tolist()
        previews.append((name, points))
    return previews


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    return f"{value:g}" if isinstance(value, float) else printable(str(plain_value(value)))
