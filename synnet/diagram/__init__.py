"""Pictures of networks and of their learning. docs/diagrams.md is the manual.

A network's picture goes from folding.py (what fits) through layout.py (where) and look.py (which
colours) to a scene of plain data. marks.py and footer.py make shapes of it, and canvas.py or
tikz.py paints them. task.py and grids.py hold the numbers that plots.py and maps.py show.
"""

from typing import TYPE_CHECKING

from synnet.extras import lazy_names

if TYPE_CHECKING:
    from synnet.diagram.maps import plot_decision, plot_responses
    from synnet.diagram.pictures import draw, notebook_svg
    from synnet.diagram.plots import plot_confusion, plot_loss, plot_predictions, plot_watches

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

# So that scene.py and grids.py can be imported without matplotlib.
__getattr__, __dir__ = lazy_names(
    __name__,
    maps="plot_decision plot_responses",
    pictures="draw notebook_svg",
    plots="plot_confusion plot_loss plot_predictions plot_watches",
)
