"""Pictures of networks and of their learning. docs/diagrams.md is the manual.

scene.py and grids.py give the pictures as plain data, and do not import matplotlib. So that they
load quickly, the names here load on first use.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synnet.diagram.pictures import draw, notebook_svg

__all__ = [
    "draw",
    "notebook_svg",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "plots" if name.startswith("plot_") else "pictures"
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
