"""The network's picture, for a page that has a fixed size of text and any size of window.

The scene says which neurons are drawn, in what order and colours. The page spaces them to fit.
"""

from typing import Any

from synnet.diagram.scene import Scenery, describe
from synnet.diagram.scene.look import Moment
from synnet.diagram.scene.schema import Layout
from synnet.diagram.text import printable
from synnet.network import Network
from synnet.stepping import Stepper
from synnet.viewer.feature_maps import FeatureMaps

LOOK = "neurons", "synapses", "synapse_scale", "neuron_scale", "symbol", "notation"


class Stage:
    def __init__(self, stepper: Stepper) -> None:
        self.stepper, self.scenery = stepper, Scenery()
        self.scenery.outline = True
        self._layout: Layout | None = None

    def describe(self, theme: str, show: str, close_up: bool, blurred: bool) -> dict[str, Any]:
        stepper, scenery = self.stepper, self.scenery
        event, net = stepper.event, stepper.net
        lit = event and close_up and event.neuron in net
        moment = Moment(event.neuron, event.phase) if event and lit else None
        of_no_sample = show == "weights" and (blurred or not event)
        scenery.theme, scenery.show = theme, "parameters" if of_no_sample else show
        scene = scenery.at(stepper, moment)
        if scene["layout"] is not self._layout:
            self._layout, self._maps = scene["layout"], FeatureMaps(net, scene["layout"])
            self._places = _places(net, self._layout, self._maps)
        look: dict[str, Any] = {key: value for key, value in scene["look"].items() if key in LOOK}
        neuron, phase, _ = moment or ("", "", "")
        if self._maps.blocks:
            example = stepper.X[0] if of_no_sample and not net.recurrent else None
            look["blocks"] = self._maps.look(show, phase, neuron, example)
        return {
            "layout": self._places,
            "look": look | {"acting": neuron},
            "about": describe(scene),
            "show": show,
            "unrolled": scenery.unroll is None if net.recurrent else None,
        }


def _places(net: Network, layout: Layout, maps: FeatureMaps) -> dict[str, Any]:
    """Return the columns, and the height of each neuron, ellipsis and lane in the scene's unit."""
    xs, first = sorted({round(each["x"]) for each in layout["neurons"]}), len(maps.columns)
    labels = [each for each in layout["labels"] if xs and each["x"] > xs[0] - 20]
    unrolled = bool(layout["origins"])
    if not unrolled:  # an ellipsis may stand for whole layers
        xs = sorted({*xs, *(round(each["x"]) for each in labels if each["kind"] == "fold")})
    columns: list[dict[str, Any]] = [
        {"title": "", "size": "", "lines": [], "fold": None} for _ in xs
    ]
    for label in labels:
        column = columns[_nearest(xs, label["x"])]
        if label["kind"] == "title":
            column["title"] = label["text"]
        elif label["kind"] == "fold" and not unrolled:
            column["fold"] = [label["y"] - 10, label["text"]]
        elif label["kind"] == "subtitle" and not (label["text"][:1].isdigit() or unrolled):
            column["lines"].append(label["text"])
    depths = {neuron.name: depth for depth, column in enumerate(net.columns) for neuron in column}
    neurons, places = [], {}
    for neuron in layout["neurons"]:
        name, place = neuron["name"], _nearest(xs, neuron["x"])
        own, places[name] = layout["origins"].get(name, name), place
        if not unrolled:
            size, editable = len(net.columns[depths[own]]), neuron["role"] == "hidden"
            columns[place]["size"] = f"{size:,}"
            if editable and not net.layers[depths[own]].shape:
                columns[place] |= {"depth": depths[own], "peer": own, "alone": size == 1}
        traits = [label["text"] for label in neuron["labels"] if label["kind"] == "gate"]
        neurons.append([name, printable(own), net[own].role, first + place, neuron["y"], traits])
    synapses = []
    for synapse in layout["synapses"]:
        source, dest, ends = synapse["source"], synapse["dest"], synapse["path"][::3]
        passed = xs[places[source] + 1 : places[dest]]
        lanes = [ends[_nearest([end[0] for end in ends], x)][1] for x in passed]
        synapses.append([source, dest, lanes])
    return {
        "columns": maps.columns + columns,
        "neurons": neurons,
        "synapses": synapses,
        "blocks": maps.blocks,
        "links": maps.links,
        "unrolled": unrolled,
        "note": _note(net, layout),
    }


def _note(net: Network, layout: Layout) -> str:
    if layout["maps"]:
        return "Each cell of a map is a neuron. Point at one to see what it reads."
    if net.recurrent and not layout["origins"]:
        return "A line that leads back, or stays in its layer, arrives one time step later or more."
    return layout["note"]


def _nearest(values: list[Any], value: float) -> int:
    return min(range(len(values)), key=lambda i: abs(values[i] - value))
