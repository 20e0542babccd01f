"""Diagrams on axes, in files and in notebooks."""

from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from synnet.diagram.canvas import encode, own_style, paint, painted
from synnet.diagram.footer import picture
from synnet.diagram.scene import describe, scene
from synnet.engine.history import History
from synnet.errors import InvalidValueError, number


def draw(thing: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw a network, a model or a stepper on `ax`, or on a new pyplot figure. Return the axes.

    show         "weights", "outputs", "errors" or "changes"
    x            a sample of inputs: show the outputs that it would give
    focus        a neuron's name: draw only its own synapses and neighbours
    direction    "right", "down" or "up"
    theme        "light", "dark" or "greyscale"
    max_neurons  fold layers with more neurons than this
    """
    marks = picture(scene(thing, **options))
    if ax is None:
        from matplotlib import pyplot  # picks a window system, so only when asked

        size = marks.width / 72, marks.height / 72
        figure = pyplot.figure(figsize=size, facecolor=marks.theme.paper, layout="none")
        ax = figure.add_axes((0, 0, 1, 1))
    paint(marks, ax)
    return ax


def _image(kind: str, thing: Any, *, dpi: float | None = None, **options: Any) -> bytes:
    dpi = None if dpi is None else number("dpi", dpi, 30)
    with own_style():
        if isinstance(thing, History):
            return encode(_loss_figure(thing, options), kind, "Loss by epoch", repr(thing), dpi)
        drawn = scene(thing, **options)
        figure = painted(picture(drawn))
        return encode(figure, kind, drawn["layout"]["title"], describe(drawn), dpi)


def _loss_figure(history: History, options: dict[str, Any]) -> Figure:
    from synnet.diagram.plots import SIZE, plot_loss

    if options:
        raise InvalidValueError(f"a loss curve takes no option {next(iter(options))!r}")
    figure = Figure(SIZE, layout="constrained")
    plot_loss(history, figure.add_subplot())
    return figure


to_svg, to_png, to_pdf = (partial(_image, kind) for kind in ("svg", "png", "pdf"))


def notebook_svg(thing: Any) -> str:
    """Return the picture of a network, a stepper or a history, for its `_repr_svg_`."""
    return to_svg(thing).decode()
