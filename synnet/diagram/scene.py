"""The scene of a network, a model or a stepper. Every picture is drawn from one."""

from typing import Any

from numpy.typing import ArrayLike

from synnet.diagram.layout import layout
from synnet.diagram.look import Moment, look
from synnet.diagram.schema import Scene
from synnet.diagram.text import counted, printable
from synnet.engine.state import looking
from synnet.errors import InvalidValueError
from synnet.network import Network


def network_of(thing: Any) -> Network:
    """Return a network itself, or that of a model or a stepper."""
    net = getattr(thing, "net", thing)
    if not isinstance(net, Network):
        raise InvalidValueError(
            f"this needs a Network, a Model or a Stepper, not a {type(thing).__name__}"
        )
    return net


def is_stepper(thing: Any) -> bool:
    return hasattr(thing, "step_sample")


def moment_of(thing: Any) -> Moment | None:
    """Return the step that a stepper has just taken, if any."""
    if not is_stepper(thing) or thing.event is None:
        return None
    return Moment(thing.event.neuron, thing.event.phase, thing.explain().caption)


def scene(
    thing: Any,
    *,
    show: str | None = None,
    x: ArrayLike | None = None,
    focus: str | None = None,
    direction: str = "right",
    theme: str = "light",
    max_neurons: int | None = None,
    **unknown: Any,
) -> Scene:
    """Return the picture as plain data. `draw` describes the options."""
    if unknown:
        raise InvalidValueError(
            f"unknown option {next(iter(unknown))!r}; a diagram takes "
            "show, x, focus, direction, theme and max_neurons"
        )
    net, moment = network_of(thing), moment_of(thing) if x is None else None
    places = layout(
        net,
        direction=direction,
        focus=focus,
        max_neurons=max_neurons,
        keep=[moment.neuron] if moment else [],
        fans=moment is not None,
    )
    if x is None:
        return Scene(layout=places, look=look(net, places, show=show, theme=theme, moment=moment))
    with looking(net.plan()):
        net.feed_forward(x)
        return Scene(layout=places, look=look(net, places, show=show, theme=theme))


def describe(scene: Scene) -> str:
    """Say in words what a picture shows, for those who cannot see it."""
    places, dress = scene["layout"], scene["look"]
    neurons, synapses = places["neurons"], places["synapses"]
    parts = [f"{counted(len(neurons), 'neuron')} and {counted(len(synapses), 'synapse')}."]
    for role in "input", "output":
        if names := [neuron["name"] for neuron in neurons if neuron["role"] == role]:
            parts.append(f"{role.title()}s: {', '.join(names)}.")
    signs = ("solid", "dashed") if dress["theme"] == "greyscale" else ("blue", "orange")
    parts.append(
        f"Each line shows its {dress['synapse_scale']['title']}: {signs[0]} above zero, "
        f"{signs[1]} below, and wider for more."
    )
    parts += [places["note"], *dress["caption"].splitlines()]
    return printable(" ".join(filter(None, parts)))
