"""A scene is plain data that `json.dumps` accepts: a `Layout` of places and a `Look` of colours.

Lengths are in points, from the top left corner, with y downward. Colours are "#rrggbb". The lists
of neurons and synapses are in the same order in both halves, and each entry has its names.
"""

from typing import TypedDict


class Label(TypedDict):
    """One line of text, centred on `y`."""

    kind: str  # title, subtitle, fold, name or gate; or value, threshold or error, from the look
    text: str
    x: float
    y: float
    size: float
    anchor: str  # start, middle or end, as in SVG
    inside: bool  # of its neuron


class NeuronPlace(TypedDict):
    name: str
    role: str
    x: float
    y: float
    labels: list[Label]
    tag: str  # the capitals that it has in common with those that share its threshold, if any


class SynapsePlace(TypedDict):
    source: str
    dest: str
    path: list[list[float]]  # x, y of the start, then of three points for each cubic Bézier
    # Where its number fits, as x, y and clockwise degrees: among "all" the others or, when only
    # those are numbered, in the "fan" of synapses into its dest or among those "out" of its source.
    # No key means no room. At "tag" there is room for its tag alone.
    spots: dict[str, list[float]]
    arrow: list[float]  # x, y and the forward heading, for an arrowhead
    tag: str  # as for a neuron
    tip: bool  # whether it ends in an arrowhead, which is among the look's shapes
    square: list[float]  # x and y of the square that holds its delay, likewise; or nothing


class Cells(TypedDict):
    x: float  # of the top left corner
    y: float
    cell: list[float]  # width and height
    columns: int


class MapPlace(Cells):
    """Neurons that are drawn as the cells of an image, which the look holds."""

    names: list[str]  # row by row


class Layout(TypedDict):
    """The costly half. It holds until the wiring, a gate or a dropout changes."""

    width: float
    height: float
    radius: float  # of a neuron
    neurons: list[NeuronPlace]
    synapses: list[SynapsePlace]
    maps: list[MapPlace]
    origins: dict[str, str]  # if it is unrolled over time: h1_0 for h1_0@3, and so on
    labels: list[Label]  # column headings, and the counts at ellipses
    dots: list[list[float]]  # of the ellipses
    printed_width: float | None  # to which the whole picture is to be scaled
    title: str
    note: str  # what is left out, and what is scaled


class NeuronLook(TypedDict):
    name: str
    value: str
    threshold: str  # or the bias, with its symbol
    error: str  # once it has trained on the sample under way
    fill: str
    ink: str  # for text on the fill
    outline: str
    frozen: bool  # its threshold
    dropped: bool
    acting: bool


class Stroke(TypedDict):
    color: str
    width: float
    dash: list[float]  # lengths on and off; none for a solid line


class SynapseLook(Stroke):
    source: str
    dest: str
    value: str
    frozen: bool
    spot: str  # the key of the spot for that value, or "" to leave it out
    flow: int  # 1 while a signal runs forward along it, -1 for an error running back, else 0
    rank: float  # draw from the lowest up


class Scale(TypedDict):
    title: str
    limit: float  # the scale runs from -limit to limit


class Image(Cells):
    fills: list[str]  # row by row


class Shape(TypedDict):
    path: list[list[float]]  # as for a synapse
    stroke: Stroke | None
    fill: str  # or ""


class Words(TypedDict):
    """One line of text, centred on `y`."""

    text: str
    x: float
    y: float
    size: float
    color: str
    anchor: str
    angle: float  # clockwise, in degrees
    bold: bool


class Look(TypedDict):
    """The cheap half: colours and numbers, as of now."""

    theme: str  # a key of palette.THEMES
    notation: str  # "threshold" or "bias"
    symbol: str  # of that: "θ" or "b"
    legend: bool
    neurons: list[NeuronLook]
    synapses: list[SynapseLook]
    images: list[Image]  # under all else
    shapes: list[Shape]  # over the synapses, and under their numbers and the neurons
    words: list[Words]  # over all else
    synapse_scale: Scale | None  # none for the bare architecture
    neuron_scale: Scale | None  # none while the neurons have no numbers
    caption: str  # lines of text: a title, then equations


class Scene(TypedDict):
    layout: Layout
    look: Look
