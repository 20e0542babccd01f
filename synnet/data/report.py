"""Say in words what was understood of a table, and what network will learn it."""

from collections.abc import Callable

from synnet.data.columns import Category, Column
from synnet.data.dataset import Dataset
from synnet.data.messages import listed, worded
from synnet.data.sequence_tasks import Sequences
from synnet.data.survey import TINY
from synnet.errors import Advice
from synnet.network import Network
from synnet.network.convolution import Shape
from synnet.rule.schedules import Steps

SHOWN = 30  # input columns; the rest are counted by kind
NAME_WIDTH = 30  # a longer name gets a line of its own


def describe_data(data: Dataset | Sequences, wording: Callable[[Advice], str] = str) -> str:
    """Return the rows, the targets, the task and each column's kind, a line for each."""
    train, held = len(data.X), len(data.held_X)
    split = f"{train:,} to learn from and {held:,} held out"
    if not held:
        split = "too few to hold any out" if train < TINY else "none held out"
    if isinstance(data, Sequences):
        size = f"{train + held:,} sequences of {data.length:,} time steps"
        target = f"{data.task.target}: {data.task.meaning}"
        return f"{'Data':9}{data.name}: {size}, {split}\n{'Target':9}{target}"
    encoding = data.encoding
    lines = [("Table", f"{data.name}: {train + held:,} rows, {split}")]
    lines += [("Note", worded(note, wording)) for note in data.notes]
    for column in encoding.targets:
        task = "classification" if isinstance(column, Category) else "regression"
        lines.append(("Target", f"{column.name}: {task} ({column.span()})"))
    shown, rest = encoding.inputs[:SHOWN], encoding.inputs[SHOWN:]
    if image := encoding.shape:
        first, last, shown, rest = encoding.inputs[0], encoding.inputs[-1], [], []
        pixels = f"the columns {first.name} to {last.name}, with values of {first.span()}"
        lines.append(("Inputs", f"pixels, {_size(image)}: {pixels}"))
        if gaps := sum(data.gaps.values()):
            lines.append(("Inputs", f"{gaps:,} gap{'s' * (gaps > 1)} filled"))
    width = max((len(c.name) for c in shown if len(c.name) <= NAME_WIDTH), default=0)
    for column in shown:
        name = column.name
        if len(name) > width:
            lines.append(("Inputs", name))
            name = ""
        lines.append(("Inputs", f"{name:{width}}  {_kind(column, data.gaps[column.name])}"))
    for kind in dict.fromkeys(column.kind for column in rest):
        names = [column.name for column in rest if column.kind == kind]
        lines.append(("Inputs", f"also {kind}: {listed(names)}"))
    for reason in dict.fromkeys(data.left_out.values()):
        names = [name for name, why in data.left_out.items() if why == reason]
        lines.append(("Left out", f"{listed(names, 10)} ({reason})"))
    above = ["", *(title for title, _ in lines)]
    return "\n".join(
        f"{title if title != previous else '':9}{text}"
        for (title, text), previous in zip(lines, above, strict=False)
    )


def describe_network(net: Network, epochs: int) -> str:
    """Return the shape and the settings, in the words of the command's options."""
    gates = [dict.fromkeys(neuron.gate.name for neuron in layer) for layer in net.columns[1:]]
    settings = net.settings.plain() | {"dropout": max(neuron.dropout for neuron in net.neurons)}
    by_layer = ", ".join("/".join(names) for names in gates)
    numbers = ", ".join(
        f"{name.replace('_', ' ')} {value:.3g}"
        for name, value in settings.items()
        if isinstance(value, float) and value
    )
    size = {1: "", "all": " on all the rows at once"}.get(
        net.batch_size, f" in batches of {net.batch_size}"
    )
    rule = "" if net.optimizer == "momentum" else f" of {net.optimizer}"
    lines = [
        f"{'Network':9}{net.outline} ({by_layer}){', recurrent' * net.recurrent}, {net.loss} loss",
        f"{'Training':9}{epochs:,} epochs{rule}{size}, {numbers}",
    ]
    if shapes := [layer.shape for layer in net.layers if layer.shape]:
        lines.insert(1, f"{'Maps':9}{', then '.join(map(_size, shapes))}")
    if schedule := _schedule(net, epochs):
        lines.append(f"{'Schedule':9}{schedule}")
    return "\n".join(lines)


def _schedule(net: Network, epochs: int) -> str:
    """Word what happens to the rate in the coming epochs."""
    schedule, start = net.schedule, net.epoch
    if not (schedule and epochs):
        return ""
    since = f"; this run starts at epoch {start:,}" if start else ""
    if not isinstance(schedule, Steps):
        return f"{schedule}{since}"
    steps = [
        f"× {factor:g} from epoch {epoch:,}"
        for epoch, factor in schedule.factors.items()
        if epoch < start + epochs
    ]
    return f"the rate {', '.join(steps)}{since}" if steps else ""


def _size(shape: Shape) -> str:
    size = " × ".join(map(str, shape.size))
    return size if shape.channels == 1 else f"{shape.channels} of {size}"


def _kind(column: Column, gaps: int) -> str:
    filled = f"; {gaps:,} gap{'s' * (gaps > 1)} filled" if gaps else ""
    return f"{column.kind:8}  {column.span()}{filled}"
