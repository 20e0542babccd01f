"""An experiment as plain values, and those values as the part of a link after its "#".

docs/viewer.md lists the keys. Reading an address runs no code and opens no file.
"""

import json
from typing import Any, NotRequired
from urllib.parse import parse_qsl, quote, urlencode

from synnet.data.hidden import Hidden, hidden_layers
from synnet.errors import InvalidValueError, whole
from synnet.rule.settings import SETTINGS
from synnet.support.json_shapes import checked

type Address = dict[str, Any]

# The shape of each key's value. What reads a value checks its range.
READING = {
    "sheet": str, "dates": str, "decimal": str, "header": bool, "charset": str, "gaps": list[str],
}  # fmt: skip
COLUMNS = {
    "target": str | list[str], "inputs": list[str], "ignore": list[str], "categories": list[str],
    "task": str, "loss": str, "output_gate": str,  # these two must suit the target
}  # fmt: skip
DATA = {
    "data": str, "table": str, "noise": float, "points": list[tuple[float, float, int]],
    "length": int,
}  # fmt: skip
NETWORK = {
    **dict.fromkeys(SETTINGS, float | int | str),
    "hidden": list[int | str], "recurrent": bool, "gate": str | list[str], "dropout": float,
    "init": float | str | list[float], "notation": str, "seed": int,
    "holdout": float,
}  # fmt: skip
VIEW = {"shuffle": bool, "lesson": str, "show": str}  # these change neither rows nor network
OPTIONS: dict[str, Any] = DATA | READING | NETWORK | COLUMNS | VIEW  # what a run starts from
MOMENT = {"model": str, "edits": list[list[Any]], "position": int}
MOST_HIDDEN, MOST_CHARACTERS = 1000, 200_000  # so that no link can use up the memory
MOST_LENGTH = 100  # time steps
FILTER = 20  # counts as that many neurons


def check(address: object) -> Address:
    """Return an address whose keys are known and whose values have the right shapes."""
    shapes = {key: NotRequired[shape] for key, shape in (OPTIONS | MOMENT).items()}
    plain: Address = checked("the experiment", address, shapes)
    check_hidden(plain.get("hidden", []))
    if plain.get("length", 0) > MOST_LENGTH:
        raise InvalidValueError(f"the page's limit is {MOST_LENGTH} time steps")
    return plain


def is_plain(options: Address) -> bool:
    """Say whether a link can hold these options. Those given in Python may be objects."""
    try:
        check(json.loads(json.dumps(options)))
    except (TypeError, InvalidValueError):
        return False
    return True


def check_hidden(sizes: object) -> None:
    layers = hidden_layers(checked("hidden layers", sizes, OPTIONS["hidden"]))
    filters = sum(whole("filters", getattr(each, "filters", 0)) for each in layers)
    count = FILTER * filters + sum(each for each in layers if isinstance(each, int))
    if count > MOST_HIDDEN:
        raise InvalidValueError(
            f"that is too large: the page's limit is {MOST_HIDDEN:,} hidden neurons, "
            f"or {MOST_HIDDEN // FILTER} filters"
        )


def plain_layers(hidden: Hidden) -> list[int | str]:
    """Return hidden layers as an address has them."""
    return [each if isinstance(each, int) else repr(each) for each in hidden_layers(hidden) or [0]]


def to_text(address: Address) -> str:
    """Write each value as JSON, and a word without its quotes.

    >>> to_text({"data": "moons", "hidden": [4, 2], "target": "7"})
    'data=moons&hidden=[4,2]&target=%227%22'
    """
    pairs = {
        key: value if _value(str(value)) == value == str(value) else _json(value)
        for key, value in address.items()
    }
    return urlencode(pairs, safe="[],:()", quote_via=quote)


def from_text(link: str) -> Address:
    """Read a whole link, or the part after its "#"."""
    if len(link) > MOST_CHARACTERS:
        raise InvalidValueError(f"the link is too long; the limit is {MOST_CHARACTERS:,} letters")
    return check({key: _value(text) for key, text in parse_qsl(link.rpartition("#")[2])})


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
