"""A whole sample, or a whole batch, worked through."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from synnet.network import Network
from synnet.rule.optimizers import Momentum
from synnet.rule.settings import Settings
from synnet.stepping.era import Era
from synnet.stepping.events import Event
from synnet.stepping.explain.document import Block
from synnet.stepping.explain.explanation import Explanation
from synnet.stepping.explain.typesetting import figure

SECTIONS = {
    "forward": "Forward pass", "loss": "Loss", "backward": "Backward pass", "update": "Update",
}  # fmt: skip
MOST_WHOLE = 5000  # synapses times rows; more would fill hundreds of pages
ALL_TERMS, FEW_TERMS = 10**9, 10


class Section(NamedTuple):
    phase: str  # a key of SECTIONS
    event: Event  # of its sample
    steps: list[Explanation]


def sections(steps: Sequence[Explanation]) -> Iterator[Section]:
    """Group some steps by sample and phase, with each sample's loss between its two passes."""
    worked = [(step.event, step) for step in steps if step.event]
    for _, group in groupby(worked, lambda pair: (pair[0].epoch, pair[0].sample, pair[0].phase)):
        events, (*rest, last) = zip(*group, strict=True)
        event = events[-1]
        if event.phase == "backward" and event.loss is not None:
            # The loss is known once the outputs have fired, though it is added up last.
            loss = tuple(line for line in last.lines[-1:] if line.name.text == "loss")
            last = replace(last, lines=last.lines[: len(last.lines) - len(loss)])
            yield Section("loss", event, [Explanation(None, "", "", loss)])
        yield Section(event.phase, event, [*rest, last])


def outline(
    era: Era,
    steps: Sequence[Explanation],
    edits: Sequence[tuple[int, str]],
    digits: int,
    terms: int,
) -> Iterator[Block]:
    """Yield the headings, the sentences and the working of some steps, which begin a sample."""
    parts, plan = [*sections(steps)], era.plan
    first, last = parts[0].event, parts[-1].event
    samples = [part.event.sample for part in parts if part.phase == "forward"]
    which = f"samples {samples[0]} to {samples[-1]}" if len(samples) > 1 else _sample(first)
    yield "title", f"Worked solution: epoch {first.epoch}, {which}"
    if scaled := scaling_note(era.setup.net):
        yield "text", scaled
    yield "text", settings_note(replace(plan.settings, rate=first.rate))
    if any(len(neuron.synapses_in) > terms for neuron in plan.active):
        yield "text", f"This solution is shortened: each sum shows its {terms} biggest terms."
    if len(samples) < min(era.batch_size, era.rows - first.sample + first.sample % era.batch_size):
        yield "text", "The other samples of this batch add to the gradients in the same way."
    for phase, event, section in parts:
        of = f" of {_sample(event)}" if len(samples) > 1 and phase != "update" else ""
        yield "section", SECTIONS[phase] + of
        if phase == "forward":
            yield from (("text", text) for text in _given(era, event, digits, terms))
        for step in section:
            yield from step_blocks(step)
            for position, description in edits:
                if step.event and position == step.event.position != last.position:
                    yield "text", f"Edited here: {description}."


def step_blocks(step: Explanation) -> Iterator[Block]:
    if step.event:
        when = "" if step.event.time is None else f" at time {step.event.time}"
        yield "step", f"{step.event.neuron} {step.event.action}{when}"
    yield "working", step


def _sample(event: Event) -> str:
    return f"sample {event.sample} (row {event.row})"


def _given(era: Era, last: Event, digits: int, terms: int) -> Iterator[str]:
    """List the inputs and the targets of the sample whose forward pass ends with `last`."""
    plan, most, length = era.plan, max(terms, FEW_TERMS), (last.time or 0) + 1
    count = length * len(era.setup.own_plan.inputs)
    inputs = zip(plan.inputs[:count], era.epoch.X[last.row], strict=False)
    targets = zip(plan.outputs, era.epoch.Y[last.row], strict=True)
    for what, pairs in ("Inputs", inputs), ("Targets", targets):
        listed = [f"{n.name} = {figure(float(v), digits)}" for n, v in pairs if not math.isnan(v)]
        more = f" and {len(listed) - most} more" if len(listed) > most else ""
        yield f"{what}: {', '.join(listed[:most])}{more}."
    if last.time is not None:
        yield "The number after @ is the time step. Before time 0, every output is 0."
    if length < (era.setup.steps or 0):
        yield f"This sequence ends at time {last.time}. After that, every error is 0."


def settings_note(settings: Settings) -> str:
    optimizer, parts = settings.optimizer, [f"Rate {settings.rate:g}"]
    if type(optimizer) is not Momentum:
        parts.append(f"optimizer {optimizer.name}")
    if optimizer.uses_momentum:
        parts.append(f"momentum {settings.momentum:g}")
    extras = {"weight decay": settings.weight_decay, "l1": settings.l1, "clip": settings.clip}
    parts += [f"{name} {size:g}" for name, size in extras.items() if size]
    if settings.batch_size != 1:
        parts.append(f"batch size {settings.batch_size}")
    return f"{', '.join(parts)}, {settings.loss.name.replace('cross_', 'cross-')} loss."


def scaling_note(net: Network) -> str:
    """Return a sentence for the reader if the table's encoding scales any column, or else ""."""
    table = net.metadata.get("table", {})
    keys = {"inputs": "inputs", "outputs": "targets"} if isinstance(table, dict) else {}
    sides = [side for side, key in keys.items() if _any_scaled(table.get(key))]
    return f"The {' and '.join(sides)} are scaled, not in the table's units." if sides else ""


def _any_scaled(columns: object) -> bool:
    """A category has no scale, and a truth table keeps its 0 and 1."""
    return isinstance(columns, list) and any(
        isinstance(column, dict) and (column.get("centre", 0), column.get("scale", 1)) != (0, 1)
        for column in columns
    )
