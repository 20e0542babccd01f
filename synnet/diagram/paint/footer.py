"""What stands under the network: the legend, the note of what is left out, and the caption."""

from synnet.diagram.paint.marks import Marks, network_marks
from synnet.diagram.scene.drawing import thin
from synnet.diagram.scene.look import stroke
from synnet.diagram.scene.paths import capsule
from synnet.diagram.scene.schema import Scale, Scene
from synnet.diagram.text import text_width, wrap

SIDE = 14.0
NARROWEST, NARROWEST_CAPTIONED = 380.0, 480.0
SHARES = (-1, -2 / 3, -1 / 3, 0, 1 / 3, 2 / 3, 1)
SCALE_WIDTH, KEYS_WIDTH, GAP = 126.0, 58.0, 22.0


def picture(scene: Scene, narrowest: float = NARROWEST) -> Marks:
    """Return the marks of a whole picture."""
    caption, note = scene["look"]["caption"], scene["layout"]["note"]
    words = [word for text in (caption, note) for word in wrap(text, 9, 0)]
    width = max(
        scene["layout"]["width"],
        narrowest,
        NARROWEST_CAPTIONED if caption else 0,
        *(text_width(word, 9) + 2 * SIDE for word in words),
    )
    if printed := scene["layout"]["printed_width"]:
        width = max(scene["layout"]["width"], min(width, printed))
    elif not (scene["look"]["legend"] or caption or note or narrowest > NARROWEST):
        width = scene["layout"]["width"]
    marks = network_marks(scene, width)
    marks.zoom = printed / width if printed else 1.0
    if scene["look"]["legend"]:
        _legend(marks, scene)
    _paragraph(marks, note, 8, marks.theme.muted)
    if caption:
        y = marks.height * 1j
        marks.line([SIDE + y, width - SIDE + y], thin(marks.theme.zero, 0.6))
        marks.height += 8
        title, _, equation = caption.partition("\n")
        _paragraph(marks, title, 9, marks.theme.accent)
        marks.height -= 4
        _paragraph(marks, equation, 9, marks.theme.ink)
    return marks


def _paragraph(marks: Marks, text: str, size: float, color: str) -> None:
    for line in wrap(text, size, marks.width - 2 * SIDE):
        marks.height += 1.5 * size
        marks.write(line, complex(marks.width / 2, marks.height - size), size, color)
    if text:
        marks.height += 6


def _legend(marks: Marks, scene: Scene) -> None:
    look, theme = scene["look"], marks.theme
    keys = [look["notation"]]
    if any(neuron["error"] for neuron in look["neurons"]):
        keys.append("error")
    if any(part["frozen"] for part in (*look["neurons"], *look["synapses"])):
        keys.append("frozen")
    if any(neuron["dropped"] for neuron in look["neurons"]):
        keys.append("dropped")
    lines = look["synapse_scale"] if look["synapses"] else None
    scales = [scale for scale in (lines, look["neuron_scale"]) if scale]
    *places, at = _places(marks, [SCALE_WIDTH] * len(scales) + [KEYS_WIDTH])

    hint = ", dashed below 0" if theme.grey else ""
    for centre, share in _scale(marks, lines, places[0], hint) if lines else ():
        marks.line([centre - 7, centre + 7], stroke(share, theme))
    if scale := look["neuron_scale"]:
        for centre, share in _scale(marks, scale, places[-1]):
            marks.curve(capsule(centre, 5), thin(theme.muted, 0.5), theme.fill(share))
    for i, key in enumerate(keys):
        centre = at + 6 + 11j * (i - (len(keys) - 1) / 2)
        marks.write(key, centre + 12, 8, anchor="start")
        if key == look["notation"]:
            marks.write(look["symbol"], centre, 8)
        elif key == "error":
            marks.write("δ", centre, 8, theme.accent)
        elif key == "frozen":
            marks.line([centre - 6, centre + 6], thin(theme.muted, 1.6, (0.01, 3.9)))
        else:
            marks.ring(centre, 4.6, theme.paper, theme.muted, dropped=True)


def _places(marks: Marks, widths: list[float]) -> list[complex]:
    """Make room for the parts of the legend, in centred rows, and return the left end of each."""
    rows: list[list[float]] = [[]]
    for width in widths:
        if rows[-1] and sum(rows[-1]) + GAP * len(rows[-1]) + width > marks.width:
            rows.append([])
        rows[-1].append(width)
    places = []
    for row in rows:
        left = (marks.width - sum(row) - GAP * (len(row) - 1)) / 2
        for width in row:
            places.append(complex(left, marks.height + 20))
            left += width + GAP
        marks.height += 42
    marks.height += 6
    return places


def _scale(marks: Marks, scale: Scale, at: complex, hint: str = "") -> list[tuple[complex, float]]:
    """Write a scale's title and ends, and return the centre and share of each sample of it."""
    step = SCALE_WIDTH / len(SHARES)
    samples = [(at + (i + 0.5) * step, share) for i, share in enumerate(SHARES)]
    marks.write(scale["title"] + hint, at + SCALE_WIDTH / 2 - 13j, 8)
    for centre, share in samples[::3]:
        marks.write(f"{share * scale['limit']:g}".replace("-", "−"), centre + 12j, 7)
    return samples
