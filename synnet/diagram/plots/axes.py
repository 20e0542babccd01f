"""The habits that the plots share. They style their own axes, and nothing global."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure, SubFigure
from matplotlib.legend import Legend
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from synnet.diagram.paint.canvas import literal
from synnet.diagram.palette import MORE_COLORS, THEMES
from synnet.diagram.text import printable

SIZE = 5.6, 3.8  # inches
LIGHT = THEMES["light"]
DIVERGING = LinearSegmentedColormap.from_list("synnet", [*map(LIGHT.fill, np.linspace(-1, 1, 33))])
COLORS = LIGHT.positive, LIGHT.negative, *MORE_COLORS
MANY_POINTS = 3000  # more go into an SVG or a PDF as one image
MARKERS = "os^DvP<X>*"  # so that series differ by more than colour


def color(index: int) -> str:
    return COLORS[index % len(COLORS)]


def line_style(index: int) -> dict[str, Any]:
    """Return a colour and, once the colours have run out, a dash."""
    return {"color": color(index), "linestyle": ("-", "--", ":", "-.")[index // len(COLORS) % 4]}


def marker(index: int) -> str:
    return MARKERS[index % len(MARKERS)]


def new_figure(size: tuple[float, float]) -> Figure:
    from matplotlib import pyplot  # picks a window system, so only when asked

    return pyplot.figure(figsize=size, layout="constrained")


def plain_axes(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    """Return `ax`, or that of a new pyplot figure, without the top and right of its frame."""
    ax = new_figure(size).add_subplot() if ax is None else ax
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def write(place: Text, text: str, **style: Any) -> None:
    """Put text that may hold users' names in a place, just as they typed it."""
    place.set(text=printable(text), **literal(text), **style)


def name_axes(ax: Axes, x: str, y: str) -> None:
    write(ax.xaxis.label, x)
    write(ax.yaxis.label, y)


def panel(figure: Figure | SubFigure, place: Any, name: str) -> Axes:
    """Add small axes for one image."""
    ax = figure.add_subplot(place, xticks=[], yticks=[])
    ax.spines[:].set(color=LIGHT.muted, linewidth=0.6)
    write(ax.set_title("", pad=3), name, fontsize="small")
    return ax


def time_axes(ax: Axes, x: str, y: str) -> None:
    name_axes(ax, x, y)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))
    ax.xaxis.set_major_formatter("{x:,.0f}")
    ax.grid(axis="y", alpha=0.3, linewidth=0.6)


def footnote(ax: Axes, text: str) -> None:
    """Put a small remark under the name of the x axis."""
    place = ax.annotate("", (0.5, 0), (0, -5), ax.xaxis.label, "offset points")
    write(place, text, ha="center", va="top", size="small", color=LIGHT.muted)


def legend(
    ax: Axes, keys: Iterable[tuple[str, Any]], title: str = "", inside: bool = False
) -> Legend:
    """Put names and their marks to the right, where they hide nothing, or else at the top right."""
    names, handles = zip(*keys, strict=True)
    box = ax.legend(
        handles,
        [""] * len(names),  # matplotlib would skip a name that starts with an underscore
        loc="upper right" if inside else "upper left",
        bbox_to_anchor=(1.01, 1),
        borderaxespad=0,
        frameon=False,
        alignment="left",
        ncols=1 + (len(names) - 1) // 14,
        title=printable(title),
    )
    for place, name in zip([box.get_title(), *box.get_texts()], [title, *names], strict=True):
        write(place, name)
    return box
