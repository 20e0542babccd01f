"""The text around neurons and columns. Places here are relative to the neuron's centre."""

from collections.abc import Iterable, Sequence

from synnet.diagram.scene.folding import Column
from synnet.diagram.scene.paths import pair
from synnet.diagram.scene.schema import Label
from synnet.diagram.scene.style import Style
from synnet.diagram.scene.tags import Tags, tagged
from synnet.diagram.text import counted, printable, text_width
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron

RADIUS = 18.0
ANCHORS = {"start": 0, "middle": 0.5, "end": 1}  # the share of a text that is left of its place
LINE = 9.5  # from one small line to the next


def label(
    kind: str, text: str, at: complex, size: float, anchor: str = "middle", inside: bool = False
) -> Label:
    return Label(
        kind=kind, text=text, x=at.real, y=at.imag, size=size, anchor=anchor, inside=inside
    )


def moved(each: Label, by: complex) -> Label:
    copy = each.copy()
    copy["x"], copy["y"] = pair(complex(each["x"], each["y"]) + by)
    return copy


def corners(labels: Iterable[Label]) -> list[complex]:
    """Return two opposite corners of each label's box."""
    points = []
    for each in labels:
        width = text_width(each["text"], each["size"])
        left = each["x"] - width * ANCHORS[each["anchor"]]
        half = 0.6 * each["size"]
        points += [complex(left, each["y"] - half), complex(left + width, each["y"] + half)]
    return points


def traits_of(neuron: Neuron) -> tuple[str, str]:
    """Return the words for a neuron's gate, and any for its dropout."""
    gate = printable(neuron.gate.name)
    if isinstance(neuron, MaxPoolNeuron):
        gate = "max" if gate == "linear" else f"{gate} of max"
    return gate, f"dropout {neuron.dropout:.2g}" if neuron.dropout else ""


def _traits(layer: Sequence[Neuron]) -> tuple[list[str], list[list[str]]]:
    """Return what a whole layer shares, for its heading, and what each neuron says for itself."""
    rows = [[*row] for row in zip(*map(traits_of, layer), strict=True) if layer[0].role != "input"]
    shared = [row[0] for row in rows if len(set(row)) == 1 and row[0]]
    return shared, [row for row in rows if len(set(row)) > 1]


def heading(column: Column) -> list[tuple[str, str, float]]:
    """Return the kind, text and size of each line above a column."""
    if not column.layer:
        return []
    lines = [counted(len(column.layer), "neuron"), *_traits(column.layer)[0]]
    return [("title", column.title, 10), *(("subtitle", line, 8) for line in lines)]


def neuron_labels(column: Column, style: Style, tags: Tags) -> list[list[Label]]:
    """Return the labels of each neuron shown, clear of the synapses that run through it."""
    if not column.shown:
        return []
    own = dict(zip(column.layer, zip(*_traits(column.layer)[1], strict=True), strict=False))
    names = [printable(neuron.name) for neuron in column.shown]
    short = all(text_width(name, 7) < 1.6 * RADIUS for name in names)
    return [
        _around(neuron, name, short, own.get(neuron, ()), style, tags.get(neuron, ""))
        for neuron, name in zip(column.shown, names, strict=True)
    ]


def _around(
    neuron: Neuron, name: str, short: bool, traits: Sequence[str], style: Style, tag: str
) -> list[Label]:
    flow, named_inside = style.flow, short and (neuron.role == "hidden" or style.narrow)
    labels = [label("value", "", 4.6j if named_inside else 0, 7.5, inside=True)]
    lines = [] if neuron.role == "input" else _numbers(style, tag)
    lines += [("gate", trait) for trait in traits if trait]
    if named_inside:
        labels.append(label("name", name, -5.6j, 7, inside=True))
    elif neuron.role == "hidden" or style.narrow:
        lines.insert(0, ("name", name))
    elif style.packs(neuron):
        top = RADIUS + 7 - len(lines) / 2 * LINE * 1j
        labels.append(label("name", name, top - 1j, 10, "start"))
        small = (label(*line, top + i * LINE * 1j, 7, "start") for i, line in enumerate(lines, 1))
        return [*labels, *small]
    else:
        outward = flow if neuron.role == "output" else -flow
        anchor = "middle" if flow.imag else "start" if outward == 1 else "end"
        labels.append(label("name", name, outward * (RADIUS + 7 + 3 * abs(flow.imag)), 10, anchor))
    return labels + _beside(lines, flow)


def _beside(lines: list[tuple[str, str]], flow: complex) -> list[Label]:
    """Stack small lines under a neuron or, where synapses leave that way, to its right."""
    if flow.imag:
        top, anchor = RADIUS + 5 - (len(lines) - 1) / 2 * LINE * 1j, "start"
    else:
        top, anchor = (RADIUS + 8.5) * 1j, "middle"
    return [label(*line, top + i * LINE * 1j, 7, anchor) for i, line in enumerate(lines)]


def _numbers(style: Style, tag: str = "") -> list[tuple[str, str]]:
    if style.bare:
        return [("threshold", f"θ {tag}")] if tag else []
    errors = [("error", f"δ {style.widest}")] if style.stepping else []
    return [("threshold", f"θ {tagged(tag, style.widest)}"), *errors]


def number_labels(style: Style) -> list[Label]:
    return _beside(_numbers(style), style.flow)
