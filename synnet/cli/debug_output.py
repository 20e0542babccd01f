"""What the terminal debugger prints, other than explanations."""

import shutil
from collections.abc import Iterator, Sequence
from itertools import zip_longest

import numpy as np

from synnet.network import Network
from synnet.network.attributes import shown_attributes
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse
from synnet.stepping import Stepper
from synnet.stepping.events import Event, label
from synnet.stepping.explain.solution import scaling_note

MOST_ROWS, MOST_TIMES = 24, 12
BARS = "▁▂▃▄▅▆▇█"


def table(rows: Sequence[Sequence[object]], more: int = 0) -> str:
    cells = [[f"{c:.6g}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [f"  {'   '.join(map(str.ljust, row, widths))}".rstrip() for row in cells]
    if more > 0:
        lines.append(f"  ... and {more:,} more")
    return "\n".join(lines)


def working(stepper: Stepper, terms: int | None = None) -> str:
    return stepper.explain(terms=terms).text(shutil.get_terminal_size((100, 24)).columns)


def after_move(stepper: Stepper, unit: str = "neuron") -> Iterator[str]:
    """Yield what a move by that unit prints: what ended here, then the edits and the watches."""
    event = stepper.event
    if event is None:
        yield "At the start."
    elif unit == "epoch" and event.epoch_loss is not None and event.finite:
        yield f"Epoch {event.epoch} ends (step {event.position}: mean loss {event.epoch_loss:.6g})"
        yield from _loss_curve(stepper) if event.epoch else ()
    else:
        if unit == "sample" and event.phase == "update" and event.finite:
            when = f"step {event.position}: epoch {event.epoch}, sample {event.sample}"
            yield f"A batch ends, and the weights have moved ({when})"
        elif unit == "sample" and event.loss is not None and event.finite:
            when = f"step {event.position}: epoch {event.epoch}, row {event.row}"
            yield f"Sample {event.sample} ends ({when}, loss {event.loss:.6g})"
            yield from _row(stepper, event)
        else:
            yield working(stepper)
        if event.epoch_loss is not None:
            yield f"  It also ends epoch {event.epoch}, whose mean loss was {event.epoch_loss:.6g}."
    for edit in stepper.edits:
        if edit.position == stepper.position:
            yield f"Edit: {edit.description}"
    for heading, value in stepper.watched.items():
        yield f"Watch: {heading} = {value:.6g}"


def where(stepper: Stepper) -> str:
    event = stepper.event
    lines = [stepper.explain().title, *_row(stepper, event)] if event else ["At the start."]
    net = stepper.net
    if event and event.phase != "update" and net.settings.batch_size != 1:
        place, size = stepper.place_in_batch
        lines.append(f"  row {place:,} of the {size:,} in this batch")
    if event and net.schedule:
        lines.append(f"  the schedule makes the rate {event.rate:.4g} in this epoch")
    lines += _loss_curve(stepper)
    lines += [f"  edit at step {at:,}: {description}" for at, description in stepper.edits]
    return "\n".join(lines)


def _row(stepper: Stepper, event: Event) -> Iterator[str]:
    net = stepper.net
    if net.recurrent:
        yield from _sequence(stepper, event)
        return
    shown = [("inputs", net.inputs, stepper.X), ("targets", net.outputs, stepper.Y)]
    rows = [(what, ends, data[event.row].tolist()) for what, ends, data in shown]
    if event.phase != "forward":  # before that, they are the last sample's
        rows.append(("outputs", net.outputs, [neuron.output for neuron in net.outputs]))
    for what, ends, values in rows:
        pairs = [f"{n.name} = {x:.4g}" for n, x in zip(ends, values, strict=True)]
        yield f"  {what}: {', '.join(pairs if len(pairs) <= 8 else [*pairs[:8], '...'])}"
    if note := scaling_note(net):
        yield f"  {note}"


def _sequence(stepper: Stepper, event: Event) -> Iterator[str]:
    """Yield the inputs and targets of the time steps around the present one, which has a mark."""
    net, X, Y = stepper.net, stepper.X[event.row], stepper.Y[event.row]
    first = max(0, min((event.time or 0) - MOST_TIMES // 2, len(X) - MOST_TIMES))
    times = range(len(X))[first : first + MOST_TIMES]
    rows = [["time", *(f"[{t}]" if t == event.time else t for t in times)]]
    for what, ends, values in ("input", net.inputs, X), ("target", net.outputs, Y):
        for end, column in zip(ends[:8], values[times].T, strict=False):
            rows.append(
                [f"{what} {end.name}", *("-" if np.isnan(x) else f"{x:.3g}" for x in column)]
            )
    yield table(rows)


def _loss_curve(stepper: Stepper) -> Iterator[str]:
    if len(losses := stepper.losses[: stepper.epoch]):
        yield f"  mean loss by epoch: {losses[0]:.4g} {_spark(losses)} {losses[-1]:.4g}"


def _spark(values: Sequence[float] | np.ndarray, width: int = 40) -> str:
    picked = np.asarray(values)[_spread(len(values), width)]
    finite = picked[np.isfinite(picked)]
    edges = np.linspace(min(finite, default=0), max(finite, default=0), len(BARS) + 1)[1:-1]
    return "".join(BARS[np.searchsorted(edges, v)] if np.isfinite(v) else " " for v in picked)


def _spread(count: int, most: int) -> list[int]:
    return [round(place) for place in np.linspace(0, count - 1, min(count, most))]


def watches(stepper: Stepper) -> str:
    if not stepper.watched:
        return "Nothing is watched."
    columns = stepper.watches
    rows = [*zip(*columns.values(), strict=True)]
    shown = [rows[i] for i in _spread(len(rows), 12)]
    sparks = ["", *(_spark(columns[heading], len(heading)) for heading in stepper.watched)]
    return table([[*columns], *shown, sparks])


def neurons(net: Network) -> str:
    shown = [neuron for column in net.columns for neuron in column[: MOST_ROWS // 2]][:100]
    return f"{net}\n{_neuron_table(net, shown, len(net.neurons) - len(shown))}"


def _neuron_table(net: Network, shown: Sequence[Neuron], more: int = 0) -> str:
    rows: list[Sequence[object]] = [
        ("neuron", "gate", net.notation, "activation", "output", "error", "")
    ]
    for n in shown:
        flags = {
            f"{net.notation} frozen": n.threshold_frozen,
            f"{net.notation} shared": n.share,
            f"dropout {n.dropout:g}": n.dropout,
            "dropped": n.dropped,
        }
        notes = ", ".join(flag for flag, is_set in flags.items() if is_set)
        if n.role == "input":
            rows.append((n.name, "(input)", "", "", n.output, "", ""))
        else:
            offset = getattr(n, net.notation)
            rows.append((n.name, n.gate.name, offset, n.activation, n.output, n.error, notes))
    return table(rows, more)


def neuron(net: Network, one: Neuron) -> str:
    values = shown_attributes(net, one)
    listed = ("gate", net.notation, "activation", "output", "error")
    rest = {name: value for name, value in values.items() if name not in listed}
    others = table([(name.replace("threshold", net.notation), v) for name, v in rest.items()])
    if net.notation == "bias" and one.role != "input" and one.memory:
        others += "\n  The optimizer's memory is that of the threshold, which is −bias."
    lists = [synapses(net, each) for each in (one.synapses_in, one.synapses_out) if each]
    return "\n\n".join([_neuron_table(net, [one]), others, *lists])


def synapses(net: Network, some: Sequence[Synapse]) -> str:
    """Return a column for each number or text, and then the names of the flags that are set."""
    shown = {s: shown_attributes(net, s) for s in some[:MOST_ROWS]}
    pairs = (pair for values in shown.values() for pair in values.items())
    names = [*dict.fromkeys(name for name, value in pairs if not isinstance(value, bool))]
    rows = [
        (
            label((s.source.name, s.dest.name)),
            *(values.get(name, "") for name in names),
            ", ".join(name for name, value in values.items() if value is True),
        )
        for s, values in shown.items()
    ]
    return table([("synapse", *names, ""), *rows], len(some) - MOST_ROWS)


def shares(net: Network) -> str:
    """Return a line for each shared number, with the first of those who use it."""
    rows: list[Sequence[object]] = [("share", "of", "value", "users", "")]
    for fellows in (every := net.shares)[:MOST_ROWS]:
        field = net.notation if isinstance(fellows[0], Neuron) else "weight"
        names = [
            each.name if isinstance(each, Neuron) else label((each.source.name, each.dest.name))
            for each in fellows[:2]
        ]
        some = ", ".join([*names, *["..."] * (len(fellows) > 2)])
        rows.append((fellows[0].share, field, getattr(fellows[0], field), len(fellows), some))
    return table(rows, len(every) - MOST_ROWS) if every else "Nothing is shared."


def sketch(stepper: Stepper) -> str:
    """Return the layers side by side, with each output, and an arrow at the neuron that acted."""
    event, columns = stepper.event, []
    for column in stepper.net.columns:
        acting = [n for n in column if event and n.name == event.neuron]
        shown = [n for i, n in enumerate(column) if i < MOST_ROWS // 2 or n in acting]
        arrow = "▶" if event and event.phase == "forward" else "◀"
        cells = [
            f"{arrow if n in acting else '○'} {n.name} "
            + ("dropped" if n.dropped else f"{n.output:.3g}")
            for n in shown
        ]
        if more := len(column) - len(shown):
            cells.append(f"  ... {more:,} more")
        columns.append(cells)
    height = max(map(len, columns))
    centred = [[""] * ((height - len(cells)) // 2) + cells for cells in columns]
    time = f"  time step {event.time}\n" if event and event.time is not None else ""
    return time + table([*zip_longest(*centred, fillvalue="")])
