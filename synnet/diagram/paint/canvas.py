"""Painting with matplotlib."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.sax.saxutils import escape

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform
from numpy.typing import NDArray

from synnet.diagram.paint.footer import picture
from synnet.diagram.paint.marks import Marks, baseline
from synnet.diagram.scene import scene
from synnet.diagram.scene.drawing import thin
from synnet.diagram.scene.schema import Image, Shape, Words
from synnet.diagram.text import FONT
from synnet.diagram.widths import is_wide
from synnet.errors import number

DPI, MAX_PIXELS = 200, 6000  # along the longer side
PIXELS = 200  # along an image, so that its cells stay sharp in a reader that smooths
ALIGN = {"start": "left", "middle": "center", "end": "right"}
EAST_ASIAN = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Droid Sans Fallback")
STYLE = {
    "svg.fonttype": "none",  # text stays text
    "font.sans-serif": [FONT, "Helvetica", "Arial"],  # for readers of an SVG who lack the first
    "svg.hashsalt": "synnet",  # ids are otherwise random
    "image.composite_image": False,  # or they would be merged into one, at a low resolution
    "pdf.fonttype": 42,  # TrueType, which publishers accept and readers can search
    "text.hinting": "no_hinting",  # so that text is as wide as the layout measured it
}
TIMELESS: dict[str, dict[str, Any]] = {
    "svg": {"Date": None, "Creator": None, "Type": None, "Format": None},
    "pdf": {"CreationDate": None, "Creator": "synnet", "Producer": None},
    "png": {"Software": None},
}


def literal(*texts: str) -> dict[str, Any]:
    """Return the text properties under which users' names stay as they were typed."""
    wide = any(map(is_wide, "".join(texts)))
    spare = [font for font in EAST_ASIAN if wide and font in get_font_names()]
    return {"parse_math": False, "usetex": False, "fontfamily": [FONT, *spare, "sans-serif"]}


def draw(thing: Any, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw a network, a model or a stepper on `ax`, or on a new pyplot figure. Return the axes.

    show         "weights", "parameters" (with nothing of the latest sample), "outputs",
                 "errors", "changes", "gradients" or "architecture" (with no numbers)
    x            a sample of inputs, or a sequence: show the outputs that it would give
    focus        a neuron's name: draw only its own synapses and neighbours, or light its window
    direction    "right", "down" or "up"
    theme        "light", "dark" or "greyscale"
    max_neurons  fold layers with more neurons than this
    limit        the weight at which the scale ends, to put several pictures on one scale
    digits       the significant digits of each number
    every_weight make room for a number on every synapse
    legend       False leaves it out
    width        in centimetres: the columns move closer, so that the text stays readable
    images       False draws a network that starts with an Image as circles and lines
    unroll       the time steps to draw of a recurrent network; False keeps it folded
    """
    marks = picture(scene(thing, **options))
    if ax is None:
        from matplotlib import pyplot  # picks a window system, so only when asked

        figure = pyplot.figure(figsize=marks.inches, facecolor=marks.theme.paper, layout="none")
        ax = figure.add_axes((0, 0, 1, 1))
    _paint(marks, ax)
    return ax


def painted(marks: Marks) -> Figure:
    """Return a figure of the picture's own size, unknown to pyplot."""
    figure = Figure(marks.inches, facecolor=marks.theme.paper)
    _paint(marks, figure.add_axes((0, 0, 1, 1)))
    return figure


def _paint(marks: Marks, ax: Axes) -> None:
    left = marks.origin.real
    paper = {"fc": marks.theme.paper, "lw": 0, "zorder": -0.5, "clip_on": False, "snap": False}
    ax.add_artist(Rectangle((left, 0), marks.width, marks.height, **paper))  # type: ignore[arg-type]
    for image in marks.images:
        _show(ax, image)
    ax.set(xlim=(left, left + marks.width), ylim=(marks.height, 0), aspect="equal")
    ax.set_axis_off()
    ax.add_artist(zoomed := _Zoomed(ax, marks))
    zoomed.set_in_layout(False)
    ax.apply_aspect()
    zoomed.fit()


class _Zoomed(Artist):
    """The shapes and the words, in proportion to the axes, whatever size those end up."""

    zorder = 1  # over the images, and before the texts

    def __init__(self, ax: Axes, marks: Marks) -> None:
        super().__init__()
        self.ax, self.marks = ax, marks
        self.texts = [_text(ax, words) for words in marks.words]

    def fit(self) -> float:
        """Size the texts, and return the zoom."""
        (start, _), (end, _) = self.ax.transData.transform([(0, 0), (72, 0)])
        zoom: float = round(abs(end - start) / self.ax.figure.dpi, 4)
        for text, words in zip(self.texts, self.marks.words, strict=True):
            text.set_fontsize(max(1, words["size"] * zoom))
        return zoom

    def draw(self, renderer: Any) -> None:
        draw_shapes(renderer, self.marks.shapes, self.ax.transData, self.fit())


def draw_shapes(renderer: Any, shapes: list[Shape], transform: Transform, zoom: float) -> None:
    pen, affine = renderer.new_gc(), transform.frozen()
    pen.set_capstyle("round")
    pen.set_snap(False)
    for shape in shapes:
        line = shape["stroke"] or thin("#000000", 0)
        pen.set_foreground(line["color"])
        pen.set_linewidth(line["width"] * zoom)
        pen.set_dashes(0, [length * zoom for length in line["dash"]] or None)
        path = Path(shape["path"], [Path.MOVETO] + [Path.CURVE4] * (len(shape["path"]) - 1))
        renderer.draw_path(pen, path, affine, to_rgb(shape["fill"]) if shape["fill"] else None)
    pen.restore()


def _text(ax: Axes, words: Words) -> Text:
    at = baseline(words)
    return ax.text(
        at.real,
        at.imag,
        words["text"],
        color=words["color"],
        ha=ALIGN[words["anchor"]],
        va="baseline",
        rotation=-words["angle"],
        rotation_mode="anchor",
        fontweight="bold" if words["bold"] else "normal",
        in_layout=False,
        **literal(words["text"]),
    )


def cells_of(image: Image) -> tuple[NDArray[np.uint8], complex, complex]:
    """Return an image's colours by row and column, its top left corner and its bottom right."""
    colors = np.frombuffer(bytes.fromhex("".join(image["fills"]).replace("#", "")), np.uint8)
    cells, (width, height) = colors.reshape(-1, image["columns"], 3), image["cell"]
    start = complex(image["x"], image["y"])
    return cells, start, start + complex(width * image["columns"], height * len(cells))


def _show(ax: Axes, image: Image) -> None:
    cells, start, end = cells_of(image)
    many, extent = (
        max(1, PIXELS // max(cells.shape[:2])),
        (start.real, end.real, end.imag, start.imag),
    )
    ax.imshow(
        cells.repeat(many, 0).repeat(many, 1), extent=extent, interpolation="none", origin="upper"
    )


@contextmanager
def own_style() -> Iterator[None]:
    """Make and save figures inside this block, so that no user's settings change the bytes."""
    with matplotlib.style.context(["default", STYLE]):
        yield


@contextmanager
def one_font_warning() -> Iterator[None]:
    """Turn matplotlib's warning for each missing character, on each frame, into one."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    missing = ""
    for text, category in dict.fromkeys((str(each.message), each.category) for each in caught):
        if glyph := re.match(r"Glyph (\d+) .*missing", text):
            missing += chr(int(glyph[1]))
        else:
            warnings.warn(text, category, stacklevel=3)
    if missing:
        remedy = ", or install the font Noto Sans CJK" if any(map(is_wide, missing)) else ""
        text = (
            f"some characters, such as {missing[0]}, are in none of the picture's fonts and show "
            f"as boxes. Export as .svg, which uses the reader's fonts{remedy}."
        )
        warnings.warn_explicit(text, UserWarning, "synnet", 0)  # it names no line of code


@one_font_warning()
def encode(figure: Figure, kind: str, title: str, about: str, dpi: float | None = None) -> bytes:
    """Return a figure as "svg", "png" or "pdf": the same bytes every time."""
    file = io.BytesIO()
    dpi = min(
        DPI if dpi is None else number("dpi", dpi, 30), MAX_PIXELS / max(figure.get_size_inches())
    )
    if kind != "svg":
        metadata = {"Title": title, "Subject" if kind == "pdf" else "Description": about}
        figure.savefig(file, format=kind, dpi=dpi, metadata=TIMELESS[kind] | metadata)
        return file.getvalue()
    with warnings.catch_warnings():  # the reader's own fonts will show these
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format=kind, dpi=dpi, metadata=TIMELESS[kind])
    tag, body = file.getvalue().decode().split("<svg ", 1)[1].split(">", 1)
    head = f'<svg role="img" stroke-linejoin="round" {tag}>'
    head += f"\n <title>{escape(title)}</title>\n <desc>{escape(about)}</desc>"
    # Inside a notebook's page, matplotlib's rule for "*" would restyle every other picture.
    body = body.replace("*{stroke-linejoin: round; stroke-linecap: butt}", "")
    return (head + body.replace("<text ", '<text xml:space="preserve" ')).encode()
