"""The loss over a plane through the weights, and the paths that runs took across it."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from synnet.diagram.moments import each_sample
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, whole
from synnet.network import Network
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

type Part = Neuron | Synapse  # a neuron stands for its threshold or bias

POINTS = 300  # of a path
PADDING = 0.25  # around the paths, as a share of their range
MOST_WORK = 10**7  # cells times weights; a row counts as a hundredth of that again


class Landscape(NamedTuple):
    x: Floats
    y: Floats
    losses: Floats  # a row for each y
    paths: list[Floats]  # of x and y
    names: list[str]  # of the axes
    note: str  # says how a plane stands for more than two numbers


def landscape(steppers: Sequence[Any], between: Sequence[Any] | None, size: int) -> Landscape:
    """Return the first stepper's mean loss, on a plane through its present weights."""
    first = steppers[0]
    net = first.net.copy()
    parts = _parts(net)
    X, Y = (np.asarray(rows) if not net.recurrent else rows for rows in (first.X, first.Y))
    uses = (len(net.synapses) + len(net.plan().active)) * (max(map(len, X)) if net.recurrent else 1)
    if whole("size", size, 2) ** 2 * uses * (1 + len(X) / 100) > MOST_WORK:
        raise InvalidValueError(
            f"{size}×{size} losses of {uses:,} synapses and neurons on {len(X):,} rows would take "
            "too long; give a smaller size, network or table"
        )
    if not all(_same_rows(X, each.X) and _same_rows(Y, each.Y) for each in steppers):
        raise InvalidValueError("runs on one landscape need the same rows")
    names = [_name(part, net.notation) for part in parts]
    paths = [_path(stepper, names, net.notation) for stepper in steppers]
    here = paths[0][-1]
    moving = np.flatnonzero(np.ptp(np.vstack(paths), axis=0))
    if between is None and len(parts) > 2 and len(moving) != 2:
        axes, share = _main_directions(np.vstack(paths) - here)
        origin, names = np.zeros(2), ["main direction of travel", "second direction"]
        note = f"The plane goes through the end, and holds {100 * share:.4g}% of the travel."
    else:
        places = _places(net, between) if between is not None else moving
        places = places if len(places) == 2 else np.arange(2)
        axes, origin = np.zeros((2, len(parts))), here[places]
        axes[[0, 1], places], names = 1, [names[i] for i in places]
        note = "" if {*moving} <= {*places} else "All other weights are held at their last values."
    flat = [origin + (path - here) @ axes.T for path in paths]
    x, y = _around(np.vstack(flat), size).T

    def loss(point: Floats) -> float:
        for part, value in zip(parts, (here + (point - origin) @ axes).tolist(), strict=True):
            setattr(part, _field(part, net.notation), value)
        return float(net.evaluate(X, Y).mean())

    losses = np.apply_along_axis(loss, -1, np.stack(np.meshgrid(x, y), axis=-1))
    return Landscape(x, y, losses, flat, names, note)


def _same_rows(these: Any, those: Any) -> bool:
    """Sequences may differ in length, and have NaN where a time step has no target."""
    same = partial(np.array_equal, equal_nan=True)
    return len(these) == len(those) and all(map(same, these, those))


def _parts(net: Network) -> list[Part]:
    parts: list[Part] = [*net.synapses, *net.neurons[len(net.inputs) :]]
    return [part for part in parts if part is _first_fellow(part)]


def _first_fellow(part: Part) -> Part:
    """Return the part that stands for all who share its number."""
    return part.fellows[0] if part.fellows else part


def _field(part: Part, notation: str) -> str:
    return "weight" if isinstance(part, Synapse) else notation


def _name(part: Part, notation: str) -> str:
    if isinstance(part, Synapse):
        return f"weight {part.source.name} → {part.dest.name}"
    return f"{notation} of {part.name}"


def _path(stepper: Any, names: list[str], notation: str) -> Floats:
    """Return a row of all the weights for each of many moments: most of them early, when quick."""
    if not stepper.samples:
        raise InvalidValueError("the stepper has not learned yet", "Try stepper.step_epoch(100)")
    parts, path = _parts(stepper.net), []
    if [_name(part, notation) for part in parts] != names:
        raise InvalidValueError("runs on one landscape need networks with the same wiring")
    with stepper.excursion():
        for _ in each_sample(stepper, np.linspace(0, 1, POINTS) ** 2):
            if _parts(stepper.net) != parts:
                raise InvalidValueError("the wiring changed during the run, so it has no one path")
            path.append([getattr(part, _field(part, notation)) for part in parts])
    return np.array(path)


def _places(net: Network, between: Sequence[Any]) -> Any:
    """Return where two chosen parts stand among all. They may be those of the original network."""
    given = between if isinstance(between, list | tuple) else ()
    keys = [(p.source.name, p.dest.name) if isinstance(p, Synapse) else p for p in given]
    chosen, parts = [_first_fellow(net[getattr(key, "name", key)]) for key in keys], _parts(net)
    if len(chosen) != 2 or len({*chosen} & {*parts}) != 2:
        raise InvalidValueError(
            "between takes two different things: synapses, or neurons that have a threshold, "
            'as in [("i0", "o0"), "o0"]'
        )
    return np.array([*map(parts.index, chosen)])


def _main_directions(offsets: Floats) -> tuple[Floats, float]:
    """Return the two directions that hold most of the offsets, and their share of the squares."""
    _, sizes, directions = np.linalg.svd(offsets, full_matrices=False)
    if not sizes[0]:
        raise InvalidValueError("no weight has moved, so there is no path to show")
    axes = directions[:2] * np.where(directions[:2] @ offsets[0] > 0, -1, 1)[:, None]
    shares = (sizes / sizes[0]) ** 2
    return axes, shares[:2].sum() / shares.sum()


def _around(points: Floats, size: int) -> Floats:
    low, high = points.min(axis=0), points.max(axis=0)
    pad = PADDING * np.maximum(high - low, 0.6 * (high - low).max() or 4)
    return np.linspace(low - pad, high + pad, size)
