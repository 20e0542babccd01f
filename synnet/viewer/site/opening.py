"""The experiment that a site opens on, as plain values."""

import json
from dataclasses import replace
from typing import Any

from synnet.data.encoded import EncodedTable
from synnet.errors import InvalidValueError
from synnet.storage import dumps, loads_network
from synnet.viewer.address import NETWORK
from synnet.viewer.experiment import Experiment
from synnet.viewer.tables import Source


def to_json(experiment: Experiment) -> str:
    """Describe an experiment's start. A table goes in already encoded, so it needs no pandas."""
    options, source, table = experiment.options, experiment.source, experiment.table
    if source is None:
        return json.dumps({"options": options})
    if table is None:
        raise InvalidValueError(
            "a site cannot open on a saved model of sequences; name its task, such as parity"
        )
    of_network = {*NETWORK, "loss", "output_gate", "shuffle"} - {"holdout"}
    plain = {
        "options": {name: value for name, value in options.items() if name in of_network},
        "table": replace(table, name=table.encoding.built_in or source.name).to_json(),
        "model": source.model and dumps(source.model),
    }
    return json.dumps(plain)


def from_json(text: str) -> Experiment:
    plain: dict[str, Any] = json.loads(text)
    if "table" not in plain:
        return Experiment.new(plain["options"])
    table, model = EncodedTable.from_json(plain["table"]), plain["model"]
    return Experiment.new(
        plain["options"], Source(table.name, table, model and loads_network(model))
    )
