"""What fits in a picture: big layers and deep stacks fold away, and a note says so."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from synnet.diagram.text import counted, printable
from synnet.errors import WiringError
from synnet.network import Network
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse

LAYER = 20, 10  # a layer above the first size is folded to the second
CROWDED_LAYER = 8, 6  # likewise for maps, an unrolled layer, and where delayed synapses end
WHOLE_DEPTH, FOLDED_DEPTH = 24, 8  # likewise for the number of layers
MAX_LANES = 1200  # the times that skip connections pass a layer, in all
MAX_DRAWN = 20_000  # synapses; more cannot be told apart


@dataclass
class Column:
    """One layer as drawn, or the ellipsis that stands for several."""

    title: str
    layer: Sequence[Neuron]
    shown: Sequence[Neuron]
    fold: str = ""  # the words at its ellipsis


@dataclass
class Selection:
    columns: list[Column]
    synapses: list[Synapse]
    note: str  # what is left out, if anything


def select(
    net: Network, focus: str | None, max_neurons: int | None, kept: set[Neuron], first: int = 0
) -> Selection:
    """Choose the parts to draw, from layer `first` on. Those in `kept` never fold away."""
    if not net.names:
        raise WiringError("the network has no neurons to draw; add some with add_neuron")
    near = None
    if focus is not None:
        centre = net[focus]
        own = [*centre.synapses_in, *centre.synapses_out]
        near = {centre, *(s.source for s in own), *(s.dest for s in own)}

    columns = []
    for index, layer in enumerate(net.columns[first:], first):
        if wanted := [neuron for neuron in layer if near is None or neuron in near]:
            loops = net.recurrent and any(s.delay for n in wanted for s in n.synapses_in)
            shown = folded(wanted, max_neurons, kept, CROWDED_LAYER if loops else LAYER)
            fold = f"{len(wanted) - len(shown):,} more" if len(shown) < len(wanted) else ""
            columns.append(Column(_title(index, len(net.columns)), layer, shown, fold))
    if len(columns) > WHOLE_DEPTH:
        columns = _fold_depth(columns, kept)

    place = {neuron: i for i, column in enumerate(columns) for neuron in column.shown}
    synapses = [s for neuron in place for s in neuron.synapses_in if s.source in place]
    if focus is not None:
        synapses = [s for s in synapses if centre in (s.source, s.dest)]
    if len(synapses) > MAX_DRAWN and max_neurons is not None:
        raise WiringError(
            f"max_neurons={max_neurons} would draw {len(synapses):,} synapses, and the limit is "
            f"{MAX_DRAWN:,}; lower it, or export the whole graph as .graphml"
        )
    synapses = _shortest(synapses, place)

    every = [neuron for layer in net.columns[first:] for neuron in layer]
    count = sum(len(neuron.synapses_out) for neuron in every)
    note = left_out(len(every) - len(place), count - len(synapses))
    if focus is not None:
        note = f"The neighbourhood of {printable(centre.name)}. {note}".strip()
    return Selection(columns, synapses, note)


def left_out(neurons: int, synapses: int) -> str:
    counts = (neurons, "neuron"), (synapses, "synapse")
    left = " and ".join(counted(*count) for count in counts if count[0])
    return f"Not drawn: {left}." if left else ""


def _title(index: int, depth: int) -> str:
    if index in (0, depth - 1):
        return "Output" if index else "Input"
    return "Hidden" if depth == 3 else f"Hidden {index}"


def folded[T](
    things: list[T], most: int | None, kept: Collection[T], usual: tuple[int, int] = CROWDED_LAYER
) -> list[T]:
    """Return all the things if they fit, or else the kept ones and those nearest to either end."""
    whole, count = (most, most) if most else usual
    if len(things) <= whole:
        return things

    def rank(i: int) -> tuple[bool, int]:
        return things[i] not in kept, min(i, len(things) - 1 - i)

    return [things[i] for i in sorted(sorted(range(len(things)), key=rank)[:count])]


def _fold_depth(columns: list[Column], kept: set[Neuron]) -> list[Column]:
    shown, skipped = [], 0
    for i, column in enumerate(columns):
        if min(i, len(columns) - 1 - i) < FOLDED_DEPTH // 2 or kept.intersection(column.shown):
            if skipped:
                shown.append(Column("", (), (), counted(skipped, "more layer")))
            shown.append(column)
            skipped = 0
        else:
            skipped += 1
    return shown


def _shortest(synapses: list[Synapse], place: dict[Neuron, int]) -> list[Synapse]:
    """Leave out the longest skip connections, once there are too many to follow by eye."""
    lanes = {s: max(place[s.dest] - place[s.source] - 1, 0) for s in synapses}
    total = 0
    for synapse in sorted(synapses, key=lanes.__getitem__):
        total += lanes[synapse]
        if total > MAX_LANES:
            del lanes[synapse]
    return list(lanes)
