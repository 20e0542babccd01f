"""The colours and numbers of a scene: quick to redo after every step."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from synnet.diagram.palette import THEMES, Theme, mix, scale_limit, share_of
from synnet.diagram.scene.drawing import Drawing, thin
from synnet.diagram.scene.places import OLD
from synnet.diagram.scene.reading import SYMBOLS, Reading
from synnet.diagram.scene.schema import (
    Layout,
    Look,
    NeuronLook,
    Scale,
    Stroke,
    SynapseLook,
    SynapsePlace,
)
from synnet.diagram.scene.tags import tagged
from synnet.diagram.text import short, text_width
from synnet.errors import choice, number
from synnet.network import Network
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse


class Moment(NamedTuple):
    """The neuron that is firing, training or updating."""

    neuron: str
    phase: str  # "forward", "backward" or "update"
    caption: str = ""


def threshold_text(neuron: Neuron, notation: str, digits: int | None = None, tag: str = "") -> str:
    """Return the threshold or the bias, with its symbol."""
    return f"{SYMBOLS[notation]} {tagged(tag, short(getattr(neuron, notation), digits))}"


def stroke(share: float, theme: Theme, frozen: bool = False) -> Stroke:
    """Return the line for a share of the scale. Where colour cannot tell the sign, dashes do."""
    width = round(0.5 + 2.9 * abs(share), 2)
    dash = [4 + width, 3.5 + width] if share < 0 and theme.grey else []
    if frozen:
        width = max(width, 1.2)
        dash += [0.01, 1.5 + 1.5 * width]
    return Stroke(color=theme.line(share), width=width, dash=[round(d, 2) for d in dash])


def look_of(
    net: Network,
    layout: Layout,
    reading: Reading,
    *,
    theme: str,
    limit: float | None,
    legend: bool,
    every_weight: bool,
    filters: Sequence[Synapse],
) -> Look:
    """Return the colours and numbers for a layout.

    `limit` ends the synapses' scale. By default it fits those that are drawn, and `filters`.
    """
    view, colors = reading.view, choice("theme", theme, THEMES)
    neurons = [net[place["name"]] for place in layout["neurons"]]
    synapses = [net[place["source"], place["dest"]] for place in layout["synapses"]]
    if limit is None:
        limit = scale_limit([*map(reading.synapse, synapses), *map(reading.filter, filters)])
    limit = number("limit", limit, 1e-300)
    values = {n: value for n in neurons if (value := reading.neuron(n)) is not None}
    top = reading.limit_of(
        v for n, v in values.items() if n.role != "input" or view.when != "fired"
    )

    painter = _Painter(reading, colors, every_weight)
    symbol = SYMBOLS[reading.notation]
    neuron_places = zip(neurons, layout["neurons"], strict=True)
    synapse_places = zip(synapses, layout["synapses"], strict=True)
    return Look(
        theme=theme,
        notation=reading.notation,
        symbol=symbol,
        legend=legend and not reading.bare,
        neurons=[painter.neuron(n, p["tag"], values.get(n), top) for n, p in neuron_places],
        synapses=[painter.synapse(s, place, limit) for s, place in synapse_places],
        images=[],
        shapes=painter.tips.shapes + painter.squares.shapes,
        words=painter.squares.words,
        synapse_scale=None if reading.bare else Scale(title=view.synapse_title, limit=limit),
        neuron_scale=Scale(title=view.neuron_title.format(symbol), limit=top) if values else None,
        caption="",
    )


class _Painter:
    def __init__(self, reading: Reading, theme: Theme, every_weight: bool) -> None:
        self.reading, self.theme, self.every_weight = reading, theme, every_weight
        self.tips, self.squares = Drawing(theme), Drawing(theme)
        self.acting = {*reading.acting}

    def neuron(self, neuron: Neuron, tag: str, value: float | None, top: float) -> NeuronLook:
        theme, reading, digits = self.theme, self.reading, self.reading.digits
        dropped, acting = reading.is_dropped(neuron), neuron in self.acting
        fill = theme.paper if value is None or dropped else theme.fill(share_of(value, top))
        trained = reading.phase and reading.view.when and reading.has_trained(neuron)
        threshold = threshold_text(neuron, reading.notation, digits, tag)
        return NeuronLook(
            name=neuron.name,
            value="off" if dropped else "" if value is None else short(value, digits),
            threshold=threshold.partition(":")[0] if reading.bare and tag else threshold,
            error=f"δ {short(neuron.error, digits)}" if trained and not neuron.dropped else "",
            fill=fill,
            ink=theme.muted if dropped else theme.ink_on(fill),
            outline=theme.accent if acting else theme.muted,
            frozen=bool(neuron.threshold_frozen) and neuron.role != "input",
            dropped=dropped,
            acting=acting,
        )

    def synapse(self, synapse: Synapse, place: SynapsePlace, limit: float) -> SynapseLook:
        theme, reading, value = self.theme, self.reading, self.reading.synapse(synapse)
        share = share_of(value, limit)
        line, text = stroke(share, theme, synapse.frozen), short(value, reading.digits)
        if reading.bare:
            line = Stroke(color=theme.muted, width=0.6, dash=[])
        spot, flow = self._part_in_step(synapse)
        if spot == "out" and reading.view.synapse_title == "weight" and not reading.batched:
            text = OLD + short(synapse.prev_weight, reading.digits)  # its dest has moved it already
        if not spot:
            line["color"] = mix(line["color"], theme.paper, 0.75)
        elif reading.phase and abs(share) < 0.3:  # or it would look no more lit than a faded one
            line["color"] = theme.line(math.copysign(0.3, share))
        self._mark(synapse, place, line, faded=not spot)
        rank, text = round(abs(share) - (0 if spot else 2), 3), tagged(place["tag"], text)
        if self.every_weight:
            spot = "all"
        elif spot == "all" and place["tag"] and (reading.bare or spot not in place["spots"]):
            spot, text = "tag", place["tag"]
        return SynapseLook(
            **line,
            source=synapse.source.name,
            dest=synapse.dest.name,
            value=text,
            frozen=bool(synapse.frozen),
            spot="" if reading.bare and spot != "tag" else spot,
            flow=flow,
            rank=rank,
        )

    def _mark(self, synapse: Synapse, place: SynapsePlace, line: Stroke, faded: bool) -> None:
        """Add any arrowhead, and the square that holds the delay."""
        if place["tip"]:
            before, end = (complex(*point) for point in place["path"][-2:])
            self.tips.arrowhead(end, end - before, line["color"], 5 + 1.2 * line["width"])
        if place["square"]:
            centre, text, theme = complex(*place["square"]), str(synapse.delay), self.theme
            half = complex(max(4, text_width(text, 6.5) / 2 + 1.5), 4)
            fill = theme.zero if faded else theme.ink
            self.squares.box(centre - half, centre + half, thin(theme.paper, 0.6), fill)
            self.squares.write(text, centre, 6.5, theme.paper)

    def _part_in_step(self, synapse: Synapse) -> tuple[str, int]:
        """Return the spot for its number, or "" if it takes no part, and the flow along it."""
        reading, phase = self.reading, self.reading.phase
        if phase == "update":  # a shared weight moves with the first neuron that uses it
            if (synapse.fellows or [synapse])[0].dest not in self.acting:
                return "", 0
            return "all" if synapse.fellows else "fan", 0
        if reading.is_dropped(synapse.source) or reading.is_dropped(synapse.dest):
            return "", 0
        if reading.winner(synapse.dest) not in (None, synapse):
            return "", 0
        if not phase:
            return "all", 0
        if synapse.dest in self.acting:
            return "fan", 1 if phase == "forward" else -1
        return ("out", -1) if synapse.source in self.acting and phase == "backward" else ("", 0)
