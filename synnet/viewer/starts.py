"""New starts: the options and the source that a change in the page asks for."""

from dataclasses import replace
from typing import Any

from synnet.data.encoding import Encoding
from synnet.data.images import IMAGES
from synnet.data.messages import TableError
from synnet.data.recipe import LIVE
from synnet.data.sequence_tasks import KEY, SEQUENCES
from synnet.errors import InvalidValueError, SynnetError, choice
from synnet.stepping.edits import read_number
from synnet.storage import loads_network
from synnet.viewer import address
from synnet.viewer.address import COLUMNS, DATA, OPTIONS, READING, VIEW, Address
from synnet.viewer.editor import settings_of
from synnet.viewer.experiment import Experiment
from synnet.viewer.tables import Source, without
from synnet.viewer.wording import CHOICES, CONTROLS

MOST_COLUMNS = 1000  # in a list to pick from
KINDS = dict.fromkeys(IMAGES, "images") | dict.fromkeys(SEQUENCES, "sequences")  # or a table
WHOLE = {"hidden": "sizes, as in 8,4", "seed": "a whole number from 0"}


def read_typed(typed: dict[str, Any]) -> Address:
    """Return the options that controls gave. None, or nothing typed, means the default."""
    options = {name: _read(name, value) for name, value in typed.items()}
    return options | address.check({k: v for k, v in options.items() if v is not None})


def _read(name: str, value: Any) -> Any:
    choice("option", name, OPTIONS)
    if not isinstance(value, str):
        return value
    if name == "hidden" and "(" in value:
        return address.plain_layers(value)
    if name in WHOLE:
        words = value.replace(",", " ").split()
        fits = all(word.isdecimal() and len(word) < 19 for word in words)
        if not words or not fits or (name == "seed" and len(words) > 1):
            what = "hidden layers" if name == "hidden" else name
            raise InvalidValueError(f"{what} must be {WHOLE[name]}, not {value!r:.60}")
        return int(words[0]) if name == "seed" else [*map(int, words)]
    if not value:
        return None
    if name == "init" and not value[0].isalpha():
        return read_number("start weights", value)
    if name == "header":
        return value == "names"
    return value.split(",") if name == "gaps" else value


def chosen(experiment: Experiment) -> Address:
    """Return the settings that edits have changed since the run began."""
    first, now = experiment.first_settings, settings_of(experiment.net)
    names = {name for name in now if now[name] != first.get(name)}
    # A new network would otherwise choose these to suit the change.
    if names & {"optimizer", "batch_size"}:
        names |= {"optimizer", "batch_size", "rate"}
    if "output_gate" in names:
        names.add("loss")
    return {name: now[name] for name in now if name in names}


def changed(
    experiment: Experiment, own: Source | None, changes: Address
) -> tuple[Address, Source | None]:
    """Return how to start again with those changes. `own` is the table that the user opened."""
    options, source = experiment.options | chosen(experiment), experiment.source
    if changes.keys() & {"data", "table"}:
        options = without({} if "lesson" in options else options, *DATA, *READING, *COLUMNS)
        source = find(changes, own)
        if KINDS.get(changes.get("data", "")) != KINDS.get(experiment.options.get("data", "")):
            options = without(options, "hidden", "recurrent", "image")  # each has its own layers
    elif changes.keys() & {"sheet", "header", "target"}:
        options = without(options, *COLUMNS)
    elif "output_gate" in changes:
        options = without(options, "loss")
    if "hidden" in changes and isinstance(options.get("gate"), list):  # one for each layer
        options = without(options, "gate")
    if source and source.model:
        options = {k: v for k, v in options.items() if k in (*LIVE, *READING, *VIEW)}
    options |= {"show": None if experiment.show == "weights" else experiment.show} | changes
    return {name: value for name, value in options.items() if value is not None}, source


def find(options: Address, own: Source | None) -> Source | None:
    """Return the user's table, if the options name it."""
    return own if own and own.name == options.get("table") else None


def uploaded(
    experiment: Experiment, own: Source | None, content: bytes, name: str, changes: Address
) -> tuple[Address, Source]:
    """A table starts afresh. A model learns on from its built-in table, or from the one shown."""
    if not name.lower().endswith(".json"):
        source = Source(name, content)
        return changed(experiment, source, changes | {"table": name})[0], source
    model, options = loads_network(content), experiment.options
    if KEY in model.metadata:
        return {}, Source("its sequences", None, model, name)
    if built_in := Encoding.of(model).built_in:
        return {}, Source(built_in, None, model, name)
    if experiment.source and experiment.source.table is not None:
        reading = {key: options[key] for key in READING if key in options}
        return reading, replace(experiment.source, model=model, model_file=name)
    made = experiment.start and experiment.start.plane
    if made and Encoding.of(model).header == [*made]:
        return {}, Source(options["data"], made, model, name)
    if own is None:
        raise InvalidValueError(f"{name} does not hold its rows, so open its table first")
    return {}, replace(own, model=model, model_file=name)


def question(error: TableError, options: Address, source: Source | None) -> dict[str, Any] | None:
    """Return the option that would let a table be read, and the values to pick from."""
    option = error.remedy.option if error.remedy else ""
    if source is None or option not in ("target", *CHOICES):
        return None
    values = CHOICES.get(option) or _columns(options, source)
    return {"option": option, "label": CONTROLS[option], "values": values} if values else None


def _columns(options: Address, source: Source) -> list[str]:
    from synnet.data import read_table

    try:
        table = read_table(source.table, **{k: options[k] for k in READING if k in options})
    except SynnetError:
        return []
    return [*table.frame.columns[-MOST_COLUMNS:]]
