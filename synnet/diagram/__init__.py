"""Pictures of networks and of their learning. docs/diagrams.md is the manual.

scene/ describes a network's picture as plain data, and paint/ paints it. task.py, grids.py,
landscape.py and gradient_sizes.py hold the numbers that plots/ shows.
"""

from typing import TYPE_CHECKING

from synnet.support.extras import lazy_names

if TYPE_CHECKING:
    from synnet.diagram.paint.canvas import draw
    from synnet.diagram.paint.pictures import notebook_svg
    from synnet.diagram.plots.charts import plot_confusion, plot_fit, plot_predictions
    from synnet.diagram.plots.descent import (
        plot_gradients,
        plot_gradients_through_time,
        plot_landscape,
    )
    from synnet.diagram.plots.maps import plot_decision, plot_responses
    from synnet.diagram.plots.runs import plot_loss, plot_watches
    from synnet.diagram.plots.weights import plot_filters, plot_hinton, plot_receptive_fields

__all__ = [
    "draw", "notebook_svg", "plot_confusion", "plot_decision", "plot_filters", "plot_fit",
    "plot_gradients", "plot_gradients_through_time", "plot_hinton", "plot_landscape", "plot_loss",
    "plot_predictions", "plot_receptive_fields", "plot_responses", "plot_watches",
]  # fmt: skip

# So that scene/ and grids.py can be imported without matplotlib.
__getattr__, __dir__ = lazy_names(
    __name__,
    **{
        "paint.canvas": "draw",
        "paint.pictures": "notebook_svg",
        "plots.charts": "plot_confusion plot_fit plot_predictions",
        "plots.descent": "plot_gradients plot_gradients_through_time plot_landscape",
        "plots.maps": "plot_decision plot_responses",
        "plots.runs": "plot_loss plot_watches",
        "plots.weights": "plot_filters plot_hinton plot_receptive_fields",
    },
)
