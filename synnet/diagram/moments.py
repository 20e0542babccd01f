"""Walk a stepper through the moments that an animation, a lesson or a plot shows."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from synnet.diagram.scene import Scenery
from synnet.diagram.scene.schema import MapPlace
from synnet.engine.plan import Floats
from synnet.errors import DivergedError, InvalidValueError, whole
from synnet.network import Network
from synnet.rule.neuron import Neuron

RUN_FRAMES, MAX_FRAMES = 40, 600
FEW_CELLS = 32  # in a layer of maps; of more, only some get a frame


class _FramesDivergedError(DivergedError):
    """The stepper does not stay on that step, so the usual remedy would be wrong."""

    def __str__(self) -> str:
        return f"{self.cause}. Lower the rate, or give fewer epochs"


def each_step(stepper: Any, scenery: Scenery, samples: int) -> Iterator[None]:
    """Stop on the steps of the sample under way and of those after it, but not on folded ones."""
    samples, net = whole("samples", samples, 1), stepper.net
    stepper.back_sample()
    layout = replace(scenery, x=None).at(stepper, None)["layout"]
    drawn = {layout["origins"].get(each["name"], each["name"]) for each in layout["neurons"]}
    if layout["origins"] and not net.recurrent:  # it is itself unrolled, so its names have times
        drawn = {name for name in net.names if name.rpartition("@")[0] in drawn}
    drawn |= {name for each in _by_layer(net, layout["maps"]) for name in _some_cells(each)}
    drawn -= {neuron.name for neuron in net.inputs}
    cells = [net[name] for each in layout["maps"] for name in each["names"]]
    movers = drawn - {cell.name for cell in cells} | {c.name for c in cells if _moves_a_weight(c)}
    steps = max(map(len, stepper.X)) if net.recurrent else 1
    size = min(net.plan().batch_size, len(stepper.X))
    updates = samples // size + 1 if net.plan().settings.batched or net.recurrent else 0
    if (count := 2 * samples * steps * len(drawn) + updates * len(movers)) > MAX_FRAMES:
        raise InvalidValueError(
            f"that makes {count:,} frames, and the limit is {MAX_FRAMES}; give fewer samples, "
            "a lower max_neurons, or epochs to show a whole run"
        )
    everyone, last = {*net.names}, stepper.samples + samples  # updates belong to the last sample

    def is_shown(event: Any) -> bool:
        wanted = movers if event.phase == "update" else drawn
        return bool(event.neuron in wanted or event.neuron not in everyone or event.diverged)

    unedited = all(edit.position <= stepper.position for edit in stepper.edits)
    gaps = _gaps(net, drawn) if cells and unedited and not net.recurrent else {}
    event: Any = None
    breakpoints, hit, stepper.breakpoints = stepper.breakpoints, stepper.hit, []
    try:
        while stepper.samples < last:  # a run passes over steps much faster than `step` does
            if gap := event and gaps.get((event.neuron, event.phase)):
                with suppress(DivergedError):
                    stepper.step(gap)
                event = stepper.event
            else:
                event = stepper.run(lambda event: is_shown(event) or stepper.samples == last)
            if is_shown(event):
                yield
            if event.diverged:
                return
    finally:
        stepper.breakpoints, stepper.hit = breakpoints, hit


def _gaps(net: Network, drawn: set[str]) -> dict[tuple[str, str], int]:
    """Return the steps from each drawn one to the next, to take at once with no record of them."""
    names = [neuron.name for neuron in net.plan().active]
    steps = [(name, "forward") for name in names] + [(name, "backward") for name in names[::-1]]
    stops = [i for i, (name, _) in enumerate(steps) if name in drawn]
    return {steps[i]: following - i for i, following in pairwise(stops)}


def _by_layer(net: Network, maps: list[MapPlace]) -> Iterator[list[MapPlace]]:
    for column in net.columns:
        names = {neuron.name for neuron in column}
        if own := [each for each in maps if each["names"][0] in names]:
            yield own


def _some_cells(maps: list[MapPlace]) -> list[str]:
    """Return enough of a layer's cells to show the window slide, and each map fill."""
    first, columns = maps[0]["names"], maps[0]["columns"]
    if len(first) * len(maps) <= FEW_CELLS:
        return [name for each in maps for name in each["names"]]
    middle = len(first) // columns // 2 * columns + columns // 2
    sliding = [*first[:3], *first[columns : columns + 1], first[-1]]
    return [*sliding, *(each["names"][middle] for each in maps), maps[-1]["names"][-1]]


def _moves_a_weight(neuron: Neuron) -> bool:
    return any(not s.frozen and s.fellows and s.fellows[0] is s for s in neuron.synapses_in)


def each_epoch(stepper: Any, epochs: int) -> Iterator[int]:
    """Stop at evenly spread epochs, from the start to `epochs`."""
    for epoch in np.unique(np.linspace(0, epochs, RUN_FRAMES + 1).round()).astype(int).tolist():
        try:
            stepper.seek_epoch(epoch)
        except DivergedError as error:
            raise _FramesDivergedError(*error.args) from None
        yield epoch


def each_sample(stepper: Any, shares: Floats) -> Iterator[int]:
    """Stop at those shares of the samples finished so far."""
    for sample in np.unique((shares * stepper.samples).round()).astype(int).tolist():
        stepper.seek_sample(sample)
        yield sample
