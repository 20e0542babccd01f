"""Walks over the graph. None recurses, so a network can be as deep as you like."""

from collections.abc import Collection, Generator
from heapq import heappop, heappush
from itertools import filterfalse
from operator import attrgetter

from synnet.errors import WiringError
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

type Columns = tuple[tuple[Neuron, ...], ...]


OFFER = "A synapse with delay=1 may close one: its signal arrives one time step later"


def direct(synapses: list[Synapse]) -> list[Synapse]:
    """Leave out the synapses with a delay, which play no part in the order of one time step."""
    return [*filterfalse(attrgetter("delay"), synapses)]


def sort_into_columns(neurons: Collection[Neuron]) -> Columns:
    """Return the inputs, then the hidden neurons by their longest path in, then the outputs."""
    depth = {neuron: 0 if neuron.role == "input" else 1 for neuron in neurons}
    waiting = {neuron: len(direct(neuron.synapses_in)) for neuron in neurons}
    ready = [neuron for neuron in neurons if not waiting[neuron]]
    for neuron in ready:  # grows as neurons become ready
        below = depth[neuron] + 1
        for synapse in direct(neuron.synapses_out):
            dest = synapse.dest
            if depth[dest] < below:
                depth[dest] = below
            waiting[dest] -= 1
            if not waiting[dest]:
                ready.append(dest)
    if len(ready) < len(neurons):
        raise WiringError(f"the synapses form the cycle {_name_cycle(waiting)}", OFFER)

    last = 1 + max((depth[neuron] for neuron in neurons if neuron.role == "hidden"), default=0)
    columns: list[list[Neuron]] = [[] for _ in range(last + 1)]
    for neuron in neurons:
        columns[last if neuron.role == "output" else depth[neuron]].append(neuron)
    return tuple(map(tuple, columns))


def _name_cycle(waiting: dict[Neuron, int]) -> str:
    """Walk back through neurons that never became ready, until one comes up again."""
    neuron = next(neuron for neuron, count in waiting.items() if count)
    trail: dict[Neuron, int] = {}
    while neuron not in trail:
        trail[neuron] = len(trail)
        neuron = next(s.source for s in direct(neuron.synapses_in) if waiting[s.source])
    ring = [*trail][trail[neuron] :]
    return " -> ".join(each.name for each in [neuron, *reversed(ring)])


def find_path(start: Neuron, goal: Neuron) -> list[Neuron]:
    """Return the neurons along a shortest path from `start` to `goal`, or none."""
    came_from: dict[Neuron, Neuron | None] = {start: None}
    queue = [start] if goal.synapses_in else []
    for neuron in queue:
        for synapse in direct(neuron.synapses_out):
            if synapse.dest not in came_from:
                came_from[synapse.dest] = neuron
                queue.append(synapse.dest)
    path = []
    step = goal if goal in came_from else None
    while step is not None:
        path.append(step)
        step = came_from[step]
    return path[::-1]


def order_after(levels: dict[Neuron, int], source: Neuron, dest: Neuron) -> bool:
    """Put a new synapse's dest on a level above its source. Return False if it closes a cycle.

    Either all that follows `dest` moves up, or all that leads to `source` moves down. Both are
    tried in step, and the shorter job is taken, so most synapses cost almost nothing.
    """
    if levels[source] < levels[dest]:
        return True
    up, down = _shift(levels, source, dest, 1), _shift(levels, dest, source, -1)
    try:
        while True:
            next(up), next(down)
    except StopIteration as finished:
        levels |= finished.value or {}
        return bool(finished.value)


def _shift(
    levels: dict[Neuron, int], fixed: Neuron, first: Neuron, way: int
) -> Generator[None, None, dict[Neuron, int] | None]:
    """Return the new levels that put `first` beyond `fixed`, or None if that moves `fixed` too."""
    moved = {first: levels[fixed] + way}
    heap = [(0, 0, first)]
    while heap and fixed not in moved:
        *_, neuron = heappop(heap)
        for synapse in direct(neuron.synapses_out if way > 0 else neuron.synapses_in):
            other = synapse.dest if way > 0 else synapse.source
            if (moved.get(other, levels[other]) - moved[neuron]) * way <= 0:
                if other not in moved:
                    heappush(heap, (levels[other] * way, len(moved), other))
                moved[other] = moved[neuron] + way
            yield
    return None if fixed in moved else moved
