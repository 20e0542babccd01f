"""Say where a student's numbers first differ, how, and what would explain them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import batched
from textwrap import fill

import numpy as np

from synnet.engine.order import split_into_steps
from synnet.engine.plan import Floats
from synnet.stepping import Explanation, Stepper
from synnet.stepping.events import Part
from synnet.testing.attempts import Attempt
from synnet.testing.mistake_search import Search
from synnet.testing.mistakes import WORDS
from synnet.testing.probes import on_other_sizes, smaller_sizes
from synnet.testing.relations import relation
from synnet.testing.runs import Places, Task
from synnet.testing.sample_numbers import WIDTH, Entry, differs, side_by_side
from synnet.testing.subclasses import Subclass

MOST_FOR_SEARCH = 400  # synapses × rows of a batch; beyond it, mistakes are tried on a smaller task
FLOAT32 = 1e-5  # a tolerance that single precision meets
RIGHT = "right"


@dataclass(frozen=True, repr=False)
class Divergence:
    """The first number that differs. Print it for a report."""

    sample: int  # from 0; in batches, the number of the batch
    field: str  # "activation", "output", "error", "weight", "threshold", "bias" or "gradient"
    part: Part  # a neuron's name, or the two ends of a synapse
    actual: float
    expected: float
    was: float | None  # a weight, threshold or bias before this sample
    mistakes: tuple[str, ...]  # the kinds that together reproduce the numbers; may be none
    verdict: str
    working: Explanation
    arrays: dict[str, str]  # "right", or how it is wrong; from the last layer to the first
    network: str  # its sizes and its batch size
    right_on: tuple[str, ...] = ()  # the networks that were tried before it

    @property
    def array(self) -> str:
        """The first wrong array, counting back from the outputs."""
        return next(name for name, state in self.arrays.items() if state != RIGHT)

    def __repr__(self) -> str:
        step = "batch" if "batches" in self.network else "sample"
        before = f"Your code is right on {'; '.join(self.right_on)}. It is wrong on {self.network}."
        width = max(map(len, self.arrays))
        return "\n\n".join(
            [fill(before, WIDTH)] * bool(self.right_on)
            + [
                f"The {Entry(self.field, self.part)} is the first number that differs, "
                f"on {step} {self.sample}:\n"
                + side_by_side({"yours": self.actual, "correct": self.expected}, self.was),
                f"Your arrays on that {step}, from the last layer to the first:\n"
                + "\n".join(f"  {name:>{width}}: {state}" for name, state in self.arrays.items()),
                self.verdict,
                self.working.text(WIDTH),
            ]
        )


def divergence(result: Attempt, passed: Sequence[Task]) -> Divergence:
    """Report on an attempt that gave a wrong number, after the code had passed those tasks."""
    if not passed and (smaller := _smaller(result)):
        _, mistakes, lines = _judge(smaller, passed)
        lines.insert(0, f"Your code is also wrong on {smaller.task}. There:")
    else:
        result, mistakes, lines = _judge(result, passed)
    if not mistakes and result.given:
        lines.append(result.given)
    task, index, reader = result.task, result.first_wrong or 0, result.task.correct.reader
    place = _first_place(result, index)
    entry = reader.entry(place, result.layout.notation)
    rows = task.rows[index], result.rows[index + 1], task.rows[index + 1]
    before, actual, expected = (entry.sign * float(row[place]) for row in rows)
    field, was = entry.field, before if reader.is_parameter[place] else None
    if result.layout.gradients:
        field, was, rate = "gradient", None, task.batches[index].rate
        actual, expected = (before - actual) / rate, (before - expected) / rate
    return Divergence(
        index, field, entry.part, actual, expected, was, mistakes,
        "\n".join(fill(line, WIDTH) for line in lines), _working(result, index, entry),
        _arrays(result, index), str(task), tuple(map(str, passed)),
    )  # fmt: skip


def _smaller(result: Attempt) -> Attempt | None:
    """If the task is too large to search, return a smaller one that the code gets wrong too."""
    task, rows = result.task, len(result.task.batches[0].X)
    if len(task.correct.plan.synapses) * rows <= MOST_FOR_SEARCH:
        return None
    layout = result.layout._asdict()
    smaller = on_other_sizes(result, smaller_sizes(task), layout, 7 if rows > 7 else None)
    return smaller if smaller and smaller.first_wrong is not None else None


def _judge(result: Attempt, passed: Sequence[Task]) -> tuple[Attempt, tuple[str, ...], list[str]]:
    """Return the attempt or its rival, the kinds of mistake that give its numbers, and words."""
    task, rows = result.task, np.array(result.rows)
    with np.errstate(all="ignore"):
        found = (search := Search(task, rows, passed)).one()
        if not found and (rival := result.rival) and rival.first_wrong is not None:
            found = Search(task, np.array(rival.rows), passed).one()
            result = rival if found else result
        found = found or search.two()
    if not found:
        text = "No known mistake gives your numbers."
        if not search.is_complete:
            text = "This network is too large to try every known mistake on; use a smaller one."
        is_far = differs(rows, task.rows[: len(rows)], FLOAT32) & task.correct.reader.is_parameter
        if is_far.any():
            text += " Print your own values beside the working below."
        else:
            text += f" They are off by very little. In float32, pass tolerance={FLOAT32}."
        gates = " and ".join(dict.fromkeys(n.gate.name for n in task.correct.plan.active))
        return result, (), [text, f"The network is {task.net}, with {gates} gates."]
    lines = [f"Likely mistake: {each}".format_map(WORDS[result.layout.notation]) for each in found]
    these = "that mistake" if len(found) == 1 else "both mistakes"
    step = "batches" if len(task.batches[0].X) > 1 else "samples"
    count = f"all {len(rows) - 1} {step}" if len(rows) > 2 else "the one step"
    lines.append(f"Making {these} on purpose gives your numbers on {count}.")
    return result, tuple(dict.fromkeys(each.mistake.kind for each in found)), lines


def _first_place(result: Attempt, index: int) -> int:
    """Return the first wrong place that did harm: an error may be kept with either sign."""
    task, reader = result.task, result.task.correct.reader
    wrong = differs(result.rows[index + 1], task.rows[index + 1], task.tolerance)
    first = int(np.argmax(wrong & reader.is_parameter))
    if not isinstance(result.code, Subclass) or task.net.settings.batched:
        return first  # there is no one row's working to see
    earlier = {reader.numbers[place]: int(place) for place in np.flatnonzero(wrong[:first])}
    for (neuron, field), place in earlier.items():
        if field == "output":
            return earlier.get((neuron, "activation"), place)
    part = reader.numbers[first][0]
    return earlier.get((getattr(part, "dest", part), "error"), first)


def _arrays(result: Attempt, index: int) -> dict[str, str]:
    """Say of each array, from the last layer to the first, whether it is right or how it is not."""
    task, after = result.task, result.rows[index + 1]
    noun, unit = ("gradient", task.batches[index].rate) if result.layout.gradients else ("move", 1)
    actual, steps = after - task.rows[index], np.diff(task.rows[: index + 2], axis=0)
    wrong, shares = task.wrong(after, task.rows[index + 1]), cache(lambda: _shares(task, index))

    def state(places: Places) -> str:
        if not wrong[places].any():
            return RIGHT
        tolerance = task.tolerance * max(1, abs(task.rows[index + 1][places]).max()) / unit
        mine, right = actual[places] / unit, steps[:, places] / unit
        return relation(mine, right, lambda: [each[places] for each in shares()], tolerance, noun)

    named = zip(result.code.names(task, result.layout), task.arrays, strict=True)
    return {name: state(places) for layer in [*batched(named, 2)][::-1] for name, places in layer}


def _shares(task: Task, index: int) -> list[Floats]:
    """Return the gradients of each row of a batch, placed like the weights. One row has none."""
    batch, run, shares = task.batches[index], task.run_up_to(index), []
    for sample in map(run.plan.sample, batch.X, batch.Y) if len(batch.X) > 1 else ():
        run.plan.walk(run.plan.stages(ends_batch=False), sample)
        shares.append(np.array([part.gradient_sum for part, _ in run.reader.numbers]))
    return shares


def _working(result: Attempt, index: int, entry: Entry) -> Explanation:
    """Step the correct network to that number, and keep the lines that lead to it."""
    batch, run = result.task.batches[index], result.task.run_up_to(index)
    net, order = run.net, run.plan.order
    net.notation = result.layout.notation
    neuron = net[entry.part] if isinstance(entry.part, str) else net[entry.part].dest
    _, steps = split_into_steps(order.train * len(batch.X) + order.end_batch)
    last = {step.stage.phase: i for i, step in enumerate(steps, 1) if step.neuron is neuron}
    forward = last.pop("forward")
    stepper, lines = Stepper(net, batch.X, batch.Y, shuffle=False), []
    for position in [forward] if entry.field in ("activation", "output") else last.values():
        stepper.seek(position)
        working = stepper.explain(terms=4)
        own = [line for line in working.lines if not line.synapse and line.name.text != "loss"]
        if entry.field != net.notation:
            own = [line for line in own if net.notation not in line.name.text]
        if entry.field == "weight":
            every = stepper.explain(terms=len(neuron.synapses_in))
            own += [line for line in every.lines if line.synapse == entry.part]
        lines += own
    if result.layout.gradients:
        lines = lines[: 1 + max(i for i, line in enumerate(lines) if "∂" in line.name.text)]
    x, target = (
        np.array2string(rows[-1], threshold=8, separator=", ", formatter={"all": "{:g}".format})
        for rows in (batch.X, batch.Y)
    )
    row = "on the batch's last row,\n" if len(batch.X) > 1 else ""
    title = f"The correct working for {neuron.name}, {row}with input {x} and target {target}:"
    return replace(working, title=title, lines=tuple(lines), notes=())
