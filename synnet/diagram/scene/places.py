"""What every kind of layout is made of: neurons, synapses, and the spots for their numbers.

A layout is built around any origin, and then cropped.
"""

import cmath
import math
from collections.abc import Iterable, Sequence

from synnet.diagram.scene.labels import RADIUS, corners, moved
from synnet.diagram.scene.paths import find_spots, pair, pose, rounded
from synnet.diagram.scene.schema import Label, Layout, NeuronPlace, SynapsePlace
from synnet.diagram.scene.style import Style
from synnet.diagram.scene.tags import tagged
from synnet.diagram.text import text_width
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

type Group = list[tuple[SynapsePlace, list[complex]]]  # synapses, each with its curve in one gap

CROWD, MOST_NUMBERED = 48, 200  # synapses in one gap that get numbers: unasked, and on demand
OLD = "old "  # before the weight that carried the blame


def new_layout(title: str, style: Style, radius: float = RADIUS) -> Layout:
    return Layout(
        width=0, height=0, radius=radius, neurons=[], synapses=[], maps=[], origins={}, labels=[],
        dots=[], printed_width=style.width, title=title, note="",
    )  # fmt: skip


def neuron_place(neuron: Neuron, centre: complex, labels: list[Label], tag: str) -> NeuronPlace:
    """`labels` are placed from its centre."""
    (x, y), own = pair(centre), [moved(each, centre) for each in labels]
    return NeuronPlace(name=neuron.name, role=neuron.role, x=x, y=y, labels=own, tag=tag)


def synapse_place(
    synapse: Synapse, path: list[complex], curve: list[complex], tag: str
) -> SynapsePlace:
    """Return a place with no spots yet. The arrow of a step is on `curve`, a part of the path."""
    return SynapsePlace(
        source=synapse.source.name,
        dest=synapse.dest.name,
        path=[*map(pair, path)],
        spots={},
        arrow=pose(curve, 0.66),
        tag=tag,
        tip=bool(synapse.delay),
        square=[],
    )


def ellipsis(centre: complex, step: complex = 1j) -> list[list[float]]:
    return [pair(centre + k * step) for k in (-6, 0, 6)]


def crop(layout: Layout, extent: Iterable[complex], style: Style) -> None:
    """Make a layout just large enough for its labels and those points, with a margin."""
    own = [each for neuron in layout["neurons"] for each in neuron["labels"]]
    xs, ys = zip(*map(pair, [*extent, *corners(layout["labels"] + own)]), strict=True)
    size = max(xs) - min(xs) + 2 * style.margin, max(ys) - min(ys) + 2 * style.margin
    layout["width"], layout["height"] = rounded(*size)
    for each in own:
        if each["kind"] in ("value", "threshold", "error"):  # its text only kept the room
            each["text"] = ""
    shift(layout, complex(style.margin - min(xs), style.margin - min(ys)))


def shift(layout: Layout, by: complex) -> None:
    """Move all that a layout holds."""

    def move(point: Sequence[float]) -> list[float]:
        return [*pair(complex(*point[:2]) + by), *point[2:]] if point else []

    own = [each for neuron in layout["neurons"] for each in neuron["labels"]]
    for each in *layout["neurons"], *own, *layout["labels"], *layout["maps"]:
        each["x"], each["y"] = move([each["x"], each["y"]])
    for place in layout["synapses"]:
        place["path"] = [*map(move, place["path"])]
        place["spots"] = {key: move(spot) for key, spot in place["spots"].items()}
        place["arrow"], place["square"] = move(place["arrow"]), move(place["square"])
    layout["dots"] = [*map(move, layout["dots"])]


def is_unmarked(place: SynapsePlace) -> bool:
    """Say whether a synapse is shared, and has no spot to show it."""
    return bool(place["tag"]) and not {"all", "tag"} & {*place["spots"]}


def add_spots(key: str, group: Group, style: Style, all_or_none: bool) -> None:
    """Give spots to the synapses in one gap: for their numbers, or else for their tags."""
    if style.outline:
        return
    curves = [curve for _, curve in group]
    starts, ends = (len({curve[i] for curve in curves}) for i in (0, 3))
    ideal = 0.7 if ends > starts else 0.3  # where the lines are furthest apart
    if starts == ends == 1 and key == "all":
        ideal = 0.5
    elif key == "out":
        ideal = 0.35  # clear of the arrowhead
    tag = max((place["tag"] for place, _ in group), key=len)
    avoid = [complex(*place["square"]) for place, _ in group if place["square"]]

    def add(key: str, text: str, wanted: list[bool], overlap: bool, every: bool) -> None:
        level = bool(style.flow.imag) or key == "tag"
        spots = find_spots(curves, wanted, text_width(text, 7), level, ideal, overlap, avoid)
        if not every or all(spots):
            for (place, _), spot in zip(group, spots, strict=True):
                if spot:
                    place["spots"][key] = spot
                    avoid.extend(
                        complex(*spot[:2]) + cmath.rect(k, math.radians(spot[2]))
                        for k in (-12, 0, 12)
                    )

    if not style.bare and len(group) <= (MOST_NUMBERED if style.every_weight else CROWD):
        text = tagged(tag, style.widest) if tag or key != "out" else OLD + style.widest
        add(key, text, [key not in p["spots"] for p, _ in group], style.overlap, all_or_none)
    if key == "all" and tag and len(group) <= MOST_NUMBERED:
        wanted = [is_unmarked(place) for place, _ in group]
        add("tag", tag, wanted, overlap=True, every=False)
