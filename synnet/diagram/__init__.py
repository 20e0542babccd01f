"""Pictures of networks and of their learning. docs/diagrams.md is the manual.

A network's picture goes from folding.py (what fits) through layout.py (where) and look.py (which
colours) to a scene of plain data. marks.py and footer.py make shapes of it, and canvas.py or
tikz.py paints them. task.py and grids.py hold the numbers that plots.py and maps.py show.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from synnet.diagram.maps import plot_decision, plot_responses
    from synnet.diagram.pictures import draw, notebook_svg
    from synnet.diagram.plots import plot_confusion, plot_loss, plot_predictions, plot_watches

# These load on first use, so that scene.py and grids.py can be imported without matplotlib.
_LAZY = {
    "draw": "pictures",
    "notebook_svg": "pictures",
    "plot_confusion": "plots",
    "plot_decision": "maps",
    "plot_loss": "plots",
    "plot_predictions": "plots",
    "plot_responses": "maps",
    "plot_watches": "plots",
}

__all__ = [
    "draw",
    "notebook_svg",
    "plot_confusion",
    "plot_decision",
    "plot_loss",
    "plot_predictions",
    "plot_responses",
    "plot_watches",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
