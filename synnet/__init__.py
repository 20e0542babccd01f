"""synnet: a neural network you can open up. Start with `Network`; the rule is in neuron.py."""

from importlib import import_module
from typing import Any

from synnet.engine.history import History
from synnet.errors import SynnetError
from synnet.gates import Gate
from synnet.layer import Layer
from synnet.network import Network, kolmogorov_size
from synnet.neuron import Neuron
from synnet.settings import Settings
from synnet.synapse import Synapse

# These load on first use, so that importing synnet never waits for matplotlib or pandas.
_LAZY = {
    "Stepper": "stepping",
    "diagnose": "stepping",
    "Model": "data",
    "save": "storage",
    "load": "storage",
    "draw": "diagram",
    "export": "export",
    "sweep": "sweep",
    "view": "viewer",
}

__all__ = [
    "Gate",
    "History",
    "Layer",
    "Network",
    "Neuron",
    "Settings",
    "Synapse",
    "SynnetError",
    "kolmogorov_size",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'synnet' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"synnet.{_LAZY[name]}"), name)
    return globals()[name]
