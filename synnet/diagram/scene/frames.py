"""Which picture suits a network: the plain one, its images, or its time steps."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from synnet.diagram.filters import maps_of
from synnet.diagram.scene.folding import select
from synnet.diagram.scene.images import Sheet, lay_out_images
from synnet.diagram.scene.layout import lay_out
from synnet.diagram.scene.schema import Layout
from synnet.diagram.scene.style import CENTIMETRE, LEAST_ZOOM, Style
from synnet.diagram.scene.unrolled import TimeSteps, lay_out_unrolled, time_steps_of
from synnet.errors import InvalidValueError
from synnet.network import Network

LEAST_GAP = 30.0


@dataclass
class Frame:
    """A layout, with what its look needs to know about the images or the time steps in it."""

    layout: Layout
    sheet: Sheet | None = None
    over: TimeSteps | None = None

    @cached_property
    def names(self) -> set[str]:
        """The neurons that are drawn. An unrolled one has two names."""
        cells = (name for each in self.layout["maps"] for name in each["names"])
        circles = (neuron["name"] for neuron in self.layout["neurons"])
        return {*cells, *circles, *self.layout["origins"].values()}


def frame_of(net: Network, style: Style, acting: str | None) -> Frame:
    """Lay a network out. The acting neuron, and that in focus, never fold away."""
    if style.unroll is not False and (over := time_steps_of(net)):
        return _within_width(lambda s: Frame(lay_out_unrolled(over, s, acting), over=over), style)
    if style.unroll:
        raise InvalidValueError("unroll is for a recurrent network, and this has no delays")
    layers = [] if style.images is False else maps_of(net)
    if style.images and not layers:
        raise InvalidValueError(
            "images needs a network that starts with an Image, in which the layers that have a "
            "shape keep their first names, and feed only the next layer"
        )
    kept = {net[name] for name in (acting, style.focus) if name is not None}
    readers = net.columns[1 : len(layers) + 1]
    has_window = style.focus is None or any(net[style.focus] in column for column in readers)
    if layers and (has_window or style.images):
        return _within_width(lambda s: Frame(*lay_out_images(net, layers, s, kept)), style)

    selection = select(net, style.focus, style.max_neurons, kept)
    title = f"{'Recurrent neural' if net.recurrent else 'Neural'} network, {net.outline}"
    fit = _with_every_weight if style.every_weight else _within_width
    return fit(lambda s: Frame(lay_out(selection, s, title)), style)


def _with_every_weight(build: Callable[[Style], Frame], style: Style) -> Frame:
    """Spread the neurons, until each synapse has room for its number."""
    for spread, overlap in (1, False), (1.25, False), (1.25, True), (1.8, True), (2.6, True):
        frame = _within_width(build, style._replace(spread=spread, overlap=overlap))
        if all("all" in synapse["spots"] for synapse in frame.layout["synapses"]):
            return frame
    remedy = "a greater width" if style.width else "max_neurons"
    raise InvalidValueError(
        f"there is no room for a number on every synapse; give {remedy} or focus, "
        "or show the weights with plot_hinton"
    )


def _within_width(build: Callable[[Style], Frame], style: Style) -> Frame:
    """Move names, and then the columns, closer, until the text is readable at the printed width."""
    frame, most = build(style), style.most_width
    if frame.layout["width"] <= most:
        return frame
    tight = build(style._replace(narrow=True, gap=LEAST_GAP)) if style.flow.real else frame
    if (width := tight.layout["width"]) > most:
        least = math.ceil(10 * width * LEAST_ZOOM / CENTIMETRE) / 10
        raise InvalidValueError(
            f"this diagram needs a width of {least:g} cm for its text to be readable; "
            "give that, another direction, or max_neurons"
        )
    places = {each["x"] for each in tight.layout["neurons"]} | {x for x, _ in tight.layout["dots"]}
    spare = (most - width) / max(len(places) - 1, 1)
    for share in 1, 1 / 2, 1 / 4, 1 / 8:  # images have gaps too, which that count leaves out
        frame = build(style._replace(narrow=True, gap=LEAST_GAP + share * spare))
        if frame.layout["width"] <= most + 0.1:
            return frame
    return tight
