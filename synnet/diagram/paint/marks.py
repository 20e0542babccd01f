"""A scene as a flat list of images, shapes and words, which matplotlib, SVG and TikZ all paint."""

import cmath
import math
from dataclasses import dataclass

from synnet.diagram.palette import THEMES, mix
from synnet.diagram.scene.drawing import Drawing, thin
from synnet.diagram.scene.labels import corners
from synnet.diagram.scene.paths import capsule
from synnet.diagram.scene.schema import NeuronLook, NeuronPlace, Scene, Shape, Words
from synnet.diagram.text import text_width


@dataclass(kw_only=True)
class Marks(Drawing):
    """A drawing on a sheet of paper, whose top left corner is its `origin`."""

    width: float
    height: float
    zoom: float = 1.0  # from these lengths to the printed ones

    @property
    def inches(self) -> tuple[float, float]:
        return self.width * self.zoom / 72, self.height * self.zoom / 72

    def ring(self, centre: complex, radius: float, fill: str, color: str, dropped: bool) -> None:
        self.curve(capsule(centre, radius), thin(color, 0.9, (2.2, 2.6) if dropped else ()), fill)


def baseline(words: Words) -> complex:
    """Return the point on the baseline that puts the middle of a digit at the words' place."""
    drop = cmath.rect(0.36 * words["size"], math.radians(words["angle"] + 90))
    return complex(words["x"], words["y"]) + drop


def network_marks(scene: Scene, width: float) -> Marks:
    """Return the marks of the network itself, centred in `width`."""
    layout, look = scene["layout"], scene["look"]
    theme = THEMES[look["theme"]]
    marks = Marks(theme, images=look["images"], width=width, height=layout["height"])
    _synapses(marks, scene)
    marks.words += look["words"]
    for place, neuron in zip(layout["neurons"], look["neurons"], strict=True):
        _neuron(marks, place, neuron, layout["radius"])
    for dot in layout["dots"]:
        marks.curve(capsule(complex(*dot), 1.3), None, theme.muted)
    for label in layout["labels"]:
        at, title = complex(label["x"], label["y"]), label["kind"] == "title"
        color = theme.ink if title else theme.muted
        marks.write(label["text"], at, label["size"], color, label["anchor"], bold=title)
    marks.origin = round((layout["width"] - width) / 2, 2)
    return marks


def _synapses(marks: Marks, scene: Scene) -> None:
    theme, both = marks.theme, (scene["layout"]["synapses"], scene["look"]["synapses"])
    pairs = sorted(zip(*both, strict=True), key=lambda pair: pair[1]["rank"])
    marks.shapes += [Shape(path=place["path"], stroke=look, fill="") for place, look in pairs]
    marks.shapes += scene["look"]["shapes"]
    for place, look in pairs:
        if look["flow"]:
            x, y, angle = place["arrow"]
            turn = cmath.rect(look["flow"], math.radians(angle))
            head = [complex(x, y) + turn * p for p in (6, -4 + 4.6j, -4 - 4.6j, 6)]
            marks.line(head, thin(theme.paper, 0.5), theme.accent)
    for place, look in pairs:
        if spot := place["spots"].get(look["spot"]):
            x, y, angle = spot
            at, turn = complex(x, y), cmath.rect(1, math.radians(angle))
            reach = text_width(look["value"], 7) / 2 - 0.5
            marks.curve(capsule(at, 4.4, reach, turn), None, theme.paper)
            marks.write(look["value"], at, 7, theme.ink, angle=angle)


def _neuron(marks: Marks, place: NeuronPlace, look: NeuronLook, radius: float) -> None:
    theme, centre = marks.theme, complex(place["x"], place["y"])
    if look["acting"]:
        glow = mix(theme.paper, theme.accent, 0.25)
        marks.curve(capsule(centre, radius + 2.6), thin(theme.accent, 1.6), glow)
    marks.ring(centre, radius, look["fill"], look["outline"], look["dropped"])
    for label in place["labels"]:
        kind, at, size = label["kind"], complex(label["x"], label["y"]), label["size"]
        if not (text := label["text"] or str(look.get(kind))):
            continue
        color = {"name": theme.ink, "error": theme.accent}.get(kind, theme.muted)
        if label["inside"]:
            color = look["ink"]
            if kind != "name":
                size = min(size, 1.75 * radius / text_width(text, 1))
            elif not look["value"]:  # the name has the circle to itself
                at, size = centre, 7.5
        if kind == "threshold" and look["frozen"]:
            left, right = corners([{**label, "text": text}])
            box = capsule((left + right) / 2, 4.7, (right - left).real / 2 - 2)
            marks.curve(box, thin(theme.muted, 0.8, (0.01, 1.8)))
        marks.write(text, at, size, color, label["anchor"])
