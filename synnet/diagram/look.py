"""The colours and numbers of a scene: quick to redo after every step."""

from collections.abc import Callable
from typing import NamedTuple

from synnet.diagram.palette import THEMES, Theme, mix, scale_limit, share_of
from synnet.diagram.schema import Layout, Look, NeuronLook, Scale, Stroke, SynapseLook
from synnet.diagram.text import short
from synnet.errors import choice
from synnet.network import Network
from synnet.neuron import Neuron
from synnet.synapse import Synapse


class View(NamedTuple):
    """What the synapses and the neurons stand for."""

    synapse_title: str
    synapse: Callable[[Synapse], float]
    neuron_title: str
    neuron: Callable[[Neuron], float]
    inputs: bool  # whether the inputs have such a number


def _weight_change(synapse: Synapse) -> float:
    return 0.0 if synapse.dest.dropped else synapse.weight - synapse.prev_weight


def _threshold_change(neuron: Neuron) -> float:
    return 0.0 if neuron.dropped else neuron.threshold - neuron.prev_threshold


VIEWS = {
    "weights": View("weight", lambda s: s.weight, "output", lambda n: n.output, True),
    "outputs": View(
        "weight × output", lambda s: s.weight * s.source.output, "output", lambda n: n.output, True
    ),
    "errors": View("weight", lambda s: s.weight, "error", lambda n: n.error, False),
    "changes": View("change of weight", _weight_change, "change of θ", _threshold_change, False),
}


class Moment(NamedTuple):
    """A neuron in the act."""

    neuron: str
    phase: str  # "forward" or "backward"
    caption: str = ""


def stroke(share: float, theme: Theme, frozen: bool = False) -> Stroke:
    """Return the line for a share of the scale. Where colour cannot tell the sign, dashes do."""
    width = round(0.5 + 2.9 * abs(share), 2)
    dash = [4 + width, 3.5 + width] if share < 0 and theme.negative == theme.positive else []
    if frozen:
        width = max(width, 1.2)
        dash += [0.01, 1.5 + 1.5 * width]
    return Stroke(color=theme.line(share), width=width, dash=[round(d, 2) for d in dash])


def look(
    net: Network,
    layout: Layout,
    *,
    show: str | None = None,
    theme: str = "light",
    moment: Moment | None = None,
    limits: tuple[float, float] | None = None,
) -> Look:
    """Dress a layout in the network's present numbers.

    `limits` holds the ends of the synapses' and the neurons' scales still, over many frames.
    """
    if show is None:
        show = "errors" if moment and moment.phase == "backward" else "weights"
    view, colors = choice("thing to show", show, VIEWS), choice("theme", theme, THEMES)
    neurons = [net[place["name"]] for place in layout["neurons"]]
    synapses = [net[place["source"], place["dest"]] for place in layout["synapses"]]
    weights = [view.synapse(synapse) for synapse in synapses]
    values = {n: view.neuron(n) for n in neurons if view.inputs or n.role != "input"}
    if moment and moment.phase == "forward":  # the rest still hold the sample before
        order = net.neurons
        for waiting in order[order.index(net[moment.neuron]) + 1 :]:
            values.pop(waiting, None)
    elif show == "weights" and not any(values.values()):  # nothing has fired yet
        values = {}
    least = [1.0] if view.inputs else []  # outputs are best read against the gates' own range
    limits = limits or (scale_limit(weights), scale_limit([*least, *values.values()]))
    return Look(
        theme=theme,
        neurons=[_neuron(n, values.get(n), limits[1], colors, moment) for n in neurons],
        synapses=[
            _synapse(synapse, weight, limits[0], colors, moment)
            for synapse, weight in zip(synapses, weights, strict=True)
        ],
        synapse_scale=Scale(title=view.synapse_title, limit=limits[0]),
        neuron_scale=Scale(title=view.neuron_title, limit=limits[1]) if values else None,
        caption=moment.caption if moment else "",
    )


def _neuron(
    neuron: Neuron, value: float | None, limit: float, theme: Theme, moment: Moment | None
) -> NeuronLook:
    blank = value is None or neuron.dropped
    fill = theme.paper if blank else theme.fill(share_of(value or 0, limit))
    acting = moment is not None and moment.neuron == neuron.name
    return NeuronLook(
        name=neuron.name,
        value="off" if neuron.dropped else "" if value is None else short(value),
        threshold=f"θ {short(neuron.threshold)}",
        fill=fill,
        ink=theme.muted if neuron.dropped else theme.ink_on(fill),
        outline=theme.accent if acting else theme.muted,
        frozen=bool(neuron.threshold_frozen) and neuron.role != "input",
        dropped=bool(neuron.dropped),
        acting=acting,
    )


def _synapse(
    synapse: Synapse, value: float, limit: float, theme: Theme, moment: Moment | None
) -> SynapseLook:
    source, dest = synapse.source, synapse.dest
    share = share_of(value, limit)
    line = stroke(share, theme, synapse.frozen)
    spot, flow = "all", 0
    if moment is not None:
        backward = moment.phase == "backward"
        if dest.name == moment.neuron:
            spot, flow = "in", -1 if backward else 1
        elif source.name == moment.neuron and backward:
            spot, flow = "", -1
        else:
            spot = ""
    if source.dropped or dest.dropped:
        spot, flow = "", 0
    faded = not (spot or flow)
    if faded:
        line["color"] = mix(line["color"], theme.paper, 0.75)
    return SynapseLook(
        **line,
        source=source.name,
        dest=dest.name,
        value=short(value),
        spot=spot,
        flow=flow,
        rank=round(abs(share) - 2 * faded, 3),
    )
