"""Pictures of one layer's weights."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Patch

from synnet.diagram.filters import maps_of
from synnet.diagram.paint.canvas import literal
from synnet.diagram.palette import THEMES, scale_limit
from synnet.diagram.plots.axes import (
    DIVERGING,
    LIGHT,
    footnote,
    legend,
    name_axes,
    new_figure,
    panel,
    plain_axes,
)
from synnet.diagram.scene.reading import SYMBOLS
from synnet.diagram.text import printable, text_width
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice, number, whole
from synnet.network import network_of
from synnet.network.layer import Layer
from synnet.rule.neuron import Neuron

MOST_SQUARES, MOST_NAMED = 20_000, 40
GAP = "#aab1ba"  # between the channels of an image
MOST_IMAGES, FEW_IMAGES = 100, 4
SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
CELL = 0.92  # of the space from one square to the next
# The colours of a cell, a positive weight and a negative one. The greys are Hinton's own.
HINTON = {
    "light": ("#f1f3f5", LIGHT.positive, LIGHT.negative),
    "greyscale": ("#a0a0a0", THEMES["greyscale"].paper, THEMES["greyscale"].ink),
}


def _layer(thing: Any, index: int) -> Layer:
    layers = network_of(thing).layers
    last = len(layers) - 1
    if whole("layer", index, -last) == 0 or index > last or not layers[index].sources:
        raise InvalidValueError(f"layer {index} has no weights; give a layer from 1 to {last}")
    return layers[index]


def plot_hinton(
    thing: Any,
    layer: int = 1,
    *,
    limit: float | None = None,
    theme: str = "light",
    ax: Axes | None = None,
) -> Axes:
    """Draw each weight into a layer as a square: its area is the size, and its colour the sign.

    A row is a neuron, and ends with its threshold or bias. `limit` is the size that fills a cell.
    """
    notation, shown = network_of(thing).notation, _layer(thing, layer)
    paper, positive, negative = choice("theme", theme, HINTON)
    if (count := len(shown) * len(shown.sources)) > MOST_SQUARES:
        raise InvalidValueError(
            f"that makes {count:,} squares, and the limit is {MOST_SQUARES:,}; "
            "try plot_receptive_fields or plot_filters"
        )
    ends = [(source, 0) for source in shown.sources]  # and then those that come with a delay
    ends += [(s.source, s.delay) for neuron in shown for s in neuron.synapses_in]
    across: dict[tuple[Neuron, int], float] = {end: i for i, end in enumerate(dict.fromkeys(ends))}
    last = len(across) + 0.4
    cells = [
        (across[s.source, s.delay], y, s.weight) for y, n in enumerate(shown) for s in n.synapses_in
    ]
    cells += [(last, y, getattr(neuron, notation)) for y, neuron in enumerate(shown)]
    centres, values = np.array(cells)[:, None, :2], np.array(cells)[:, 2]
    limit = scale_limit(values) if limit is None else number("limit", limit, 1e-300)
    sides = CELL * np.sqrt(np.minimum(abs(values) / limit, 1))[:, None, None]

    names = [printable(neuron.name) for neuron in shown]
    sources = [printable(n.name) + f" (t−{delay})" * bool(delay) for n, delay in across]
    side = min(0.4, 9 / (last + 1), 7 / len(shown))  # inches
    longest = max(text_width(name, 10) for name in [*names, *sources]) / 72
    size = max(side * (last + 1), 2) + longest + 1.9, side * len(shown) + longest + 0.8
    ax = plain_axes(ax, size)
    ax.add_collection(PolyCollection([*centres + CELL * SQUARE], fc=paper, lw=0))
    colors = np.where(values < 0, negative, positive)
    ax.add_collection(PolyCollection([*centres + sides * SQUARE], fc=colors, lw=0, snap=False))
    ax.set(xlim=(-0.5, last + 0.5), ylim=(len(shown) - 0.5, -0.5), aspect="equal")
    xs, ys = _named(sources), _named(names)
    turn = 90 * any(text_width(name, 10) > 0.9 * 72 * side for name in sources)
    ax.set_xticks(
        [*xs, last], [*xs.values(), SYMBOLS[notation]], rotation=turn, **literal(*sources)
    )
    ax.get_xticklabels()[-1].set_rotation(0)
    ax.set_yticks([*ys], [*ys.values()], **literal(*names))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    name_axes(ax, "from", "to")
    keys = [Patch(fc=fill, ec=paper) for fill in (positive, negative)]
    legend(ax, zip(["above 0", "below 0"], keys, strict=True))
    footnote(
        ax, f"Area shows size: a full square is {limit:g}. {SYMBOLS[notation]} is the {notation}."
    )
    return ax


def _named(names: list[str]) -> dict[int, str]:
    """Return evenly spread names, by their places: as many as can be read."""
    return dict([*enumerate(names)][:: math.ceil(len(names) / MOST_NAMED)])


def plot_receptive_fields(
    thing: Any,
    shape: Sequence[int] | None = None,
    *,
    layer: int = 1,
    figure: Figure | SubFigure | None = None,
) -> Figure | SubFigure:
    """Draw the weights into each neuron of a layer as an image, and return the figure.

    `shape` is the image's (rows, columns): by default that of the layer before, or else square.
    """
    shown = _layer(thing, layer)
    before = network_of(thing).layers[shown.index - 1]
    weights = shown.get_weights()[:MOST_IMAGES]
    if shape is None and before.shape:
        if len(before) != weights.shape[1]:
            raise InvalidValueError(
                f"layer {layer} reads earlier layers too, so its weights are not one image; "
                "try plot_hinton"
            )
        images = weights.reshape(len(weights), before.shape.channels, *before.shape.size)
    else:
        images = _images(weights, shape)[:, None]
    delayed = any(synapse.delay for neuron in shown for synapse in neuron.synapses_in)
    notes = ["Weights with a delay are not drawn; plot_hinton has them."] * delayed
    return _panels(images, [neuron.name for neuron in shown], notes, figure)


def plot_filters(
    thing: Any, layer: int = 1, *, figure: Figure | SubFigure | None = None
) -> Figure | SubFigure:
    """Draw each filter of a convolution as an image, and return the figure."""
    layers, index = maps_of(network_of(thing)), _layer(thing, layer).index
    if index >= len(layers) or not layers[index].convolves:
        raise InvalidValueError(
            f"layer {layer} is not a Conv that is wired as it was built; try plot_receptive_fields"
        )
    maps, sources = layers[index], layers[index - 1].shape
    filters = [maps.filter(channel) for channel in range(min(maps.shape.channels, MOST_IMAGES))]
    if None in filters:
        raise InvalidValueError(
            f"the cells of map {filters.index(None)} no longer share all their weights, so it has "
            "no one filter; try plot_receptive_fields"
        )
    windows = [each for each in filters if each]
    size = max(each.rows for each in windows), max(each.columns for each in windows)
    images = np.full((len(windows), sources.channels, *size), np.nan)
    for image, (_, _, rows, columns, synapses, _) in zip(images, windows, strict=True):
        for channel, kernel in synapses.items():
            weights = [synapse.weight if synapse else np.nan for synapse in kernel]
            image[channel, :rows, :columns] = np.reshape(weights, (rows, columns))
    names = [f"f{channel}" for channel in range(maps.shape.channels)]
    return _panels(images[:, :, 0] if len(sources.size) == 1 else images, names, [], figure)


def _panels(
    images: Floats, names: list[str], notes: list[str], figure: Figure | SubFigure | None
) -> Figure | SubFigure:
    """Draw images of (channels, rows, columns), or signals of (channels, length)."""
    count, channels = images.shape[:2]
    if channels > 1:
        notes.append(
            f"Each has {channels} channels, "
            + ("one to a row." if images.ndim == 3 else "in reading order.")
        )
    if left := len(names) - count:
        notes.append(f"Not drawn: {left:,} more.")
    limit = scale_limit([np.nanmax(abs(images))])
    images = images if images.ndim == 3 else np.array([*map(_mosaic, images)])
    wide = 1.7 if channels > 1 or count <= FEW_IMAGES else 0.9  # inches
    rows = math.ceil(count / (5 if wide > 1 else 10 if count % 10 == 0 or count > 64 else 8))
    across = math.ceil(count / rows)
    if figure is None:
        height = np.clip(0.94 * wide * images.shape[1] / images.shape[2], 0.3, 2) + 0.25
        width = max(wide * across + 1, 4 * bool(notes))
        figure = new_figure((width, max(height * rows + 0.2, 1.4) + 0.25 * len(notes)))
    cells, colors = figure.add_gridspec(rows, across), DIVERGING.with_extremes(bad=GAP)
    axes = [panel(figure, cells[i], name) for i, name in enumerate(names[:count])]
    for ax, image in zip(axes, images, strict=True):
        drawn = ax.imshow(image, colors, vmin=-limit, vmax=limit, interpolation="nearest")
    figure.colorbar(drawn, ax=axes, ticks=[-limit, 0, limit], label="weight", pad=0.02)
    if notes:
        figure.supxlabel("\n".join(notes), fontsize="small", color=LIGHT.muted)
    return figure


def _mosaic(image: Floats) -> Floats:
    """Put an image's channels in rows, with gaps between them."""
    channels, rows, columns = image.shape
    across = channels if channels <= 3 else math.ceil(math.sqrt(channels))
    down = math.ceil(channels / across)
    tiles = np.full((down * across, rows + 1, columns + 1), np.nan)
    tiles[:channels, :rows, :columns] = image
    return np.block([[*row] for row in np.split(tiles, down)])[:-1, :-1]


def _images(weights: Floats, shape: Sequence[int] | None) -> Floats:
    count = weights.shape[1]
    sides = [math.isqrt(count)] * 2 if shape is None else shape
    pair = isinstance(sides, list | tuple) and len(sides) == 2
    if not pair or math.prod(whole("a side of shape", side, 1) for side in sides) != count:
        raise InvalidValueError(
            f"each neuron has {count:,} weights; give shape=(rows, columns), with that product"
        )
    return weights.reshape(-1, *sides)
