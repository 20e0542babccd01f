"""Diagrams in files and in notebooks. SVG and TikZ need no matplotlib, which a browser lacks."""

from functools import partial
from typing import Any

from synnet.diagram.paint import svg, tikz
from synnet.diagram.paint.footer import picture
from synnet.diagram.paint.marks import Marks
from synnet.diagram.palette import THEMES
from synnet.diagram.scene import describe, scene
from synnet.diagram.scene.schema import Scene
from synnet.engine.history import History
from synnet.errors import InvalidValueError
from synnet.network import Network

EMPTY = "A network with no neurons"


def render(drawn: Scene, marks: Marks, kind: str, dpi: float | None = None) -> bytes:
    """Return a scene's marks as "svg", "png", "pdf" or "tex"."""
    title = drawn["layout"]["title"]
    if kind == "tex":
        return tikz.document(marks, title).encode()
    if kind == "svg":
        return svg.document(marks, title, describe(drawn)).encode()
    from synnet.diagram.paint.canvas import encode, own_style, painted

    with own_style():
        return encode(painted(marks), kind, title, describe(drawn), dpi)


def _file(kind: str, thing: Any, *, dpi: float | None = None, **options: Any) -> bytes:
    if isinstance(thing, History) and kind != "tex":
        return _loss_curve(thing, kind, dpi, options)
    drawn = scene(thing, **options)
    return render(drawn, picture(drawn), kind, dpi)


def _loss_curve(history: History, kind: str, dpi: float | None, options: dict[str, Any]) -> bytes:
    from matplotlib.figure import Figure

    from synnet.diagram.paint.canvas import encode, own_style
    from synnet.diagram.plots.axes import SIZE
    from synnet.diagram.plots.runs import plot_loss

    if options:
        raise InvalidValueError(f"a loss curve takes no option {next(iter(options))!r}")
    with own_style():
        figure = Figure(SIZE, layout="constrained")
        plot_loss(history, figure.add_subplot())
        return encode(figure, kind, "Loss by epoch", repr(history), dpi)


to_svg, to_png, to_pdf, to_tex = (partial(_file, kind) for kind in ("svg", "png", "pdf", "tex"))


def notebook_svg(thing: Any) -> str:
    """Return the picture of a network, a stepper or a history, for its `_repr_svg_`."""
    if isinstance(thing, Network) and not thing.names:  # showing a new one must not raise
        marks = Marks(THEMES["light"], width=160, height=30)
        marks.write(EMPTY, 80 + 15j, 10)
        return svg.document(marks, EMPTY, EMPTY)
    return to_svg(thing).decode()
