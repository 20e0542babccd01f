"""From a table to a trained model. Start with `Model.train`.

reading.py finds the table in a file, cells.py reads its numbers, dates and labels, dataset.py
decides what to learn from, columns.py and encoding.py turn that into a network's numbers and
back, and recipe.py holds the default settings.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synnet.data.builtin import BUILT_IN, table
    from synnet.data.dataset import Dataset, arrays
    from synnet.data.model import Model
    from synnet.data.reading import read_table
    from synnet.data.setups import Setup, prepare

# These load on first use, so that recipe.py can be imported without pandas.
_LAZY = {
    "BUILT_IN": "builtin",
    "arrays": "dataset",
    "table": "builtin",
    "Dataset": "dataset",
    "Model": "model",
    "read_table": "reading",
    "Setup": "setups",
    "prepare": "setups",
}

__all__ = ["BUILT_IN", "Dataset", "Model", "Setup", "arrays", "prepare", "read_table", "table"]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
