"""Try code that was right on one task with the other depths and batch sizes that it takes."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from textwrap import fill
from typing import Any

import numpy as np

from synnet.errors import DivergedError, InvalidValueError
from synnet.network import Network
from synnet.testing.attempts import Attempt, Code, attempt
from synnet.testing.runs import Places, Run, Task, with_neuron_type
from synnet.testing.sample_numbers import WIDTH
from synnet.testing.student_code import Model
from synnet.testing.subclasses import Subclass

SQUARE = 4  # the size of every layer, in a network on which no misplaced matrix raises an error
MOST_SYNAPSES = 5000  # beyond it, a smaller network is probed, if the code takes one
LARGEST = 100  # a run with a larger number is exploding, and so are its rounding errors


@dataclass(repr=False)
class Coverage:
    """What a check that passed has shown. Print it."""

    right: list[str] = field(default_factory=list)  # each network and batch size
    not_checked: list[str] = field(default_factory=list)  # each with the reason
    given: str = ""  # how the numbers were handed to the code

    def __repr__(self) -> str:
        lines = ["Right on:", *(f"  {each}" for each in self.right)]
        if self.not_checked:
            lines += ["Not checked:", *(f"  {each}" for each in self.not_checked)]
        return "\n".join([*lines, fill(self.given, WIDTH)]).strip()


def probe(first: Attempt, coverage: Coverage) -> Iterator[Attempt]:
    """Yield an attempt for each other task that the code accepts, and note those it does not."""
    code, task, layout = first.code, first.task, first.layout._asdict()
    if len(task.correct.plan.synapses) > MOST_SYNAPSES:
        smaller = on_other_sizes(first, smaller_sizes(task), layout)
        if smaller and smaller.passed:
            task = smaller.task
            yield smaller
    kept = {name: layout[name] for name in ("biases", "transposed", "gradients")}
    others = [(code, other, kept) for other in _other_batch_sizes(task)]
    general = _of_any_size(code, task, layout)
    if reason := _why_one_depth(general, task.net):
        coverage.not_checked.append(f"other depths: {reason}")
    else:
        others += [(general, other, layout) for other in _other_depths(task)]
    for each, other, fixed in others:
        if not _is_tame(other):
            coverage.not_checked.append(f"{other}: the rate does not suit it")
        elif not (result := _try(each, other, fixed)) or not (result.passed or _takes(result)):
            coverage.not_checked.append(f"{other}: the code does not take that")
        elif not result.passed and _gates_by_index(each, task, other, fixed):
            coverage.not_checked.append(f"{other}: the code has other gates at that depth")
        elif not result.passed and not attempt(code, task, layout).passed:
            coverage.not_checked.append("anything else: the code keeps numbers from run to run")
            return
        else:
            yield result


def _try(code: Code, task: Task, fixed: dict[str, Any]) -> Attempt | None:
    with suppress(InvalidValueError):
        return attempt(code, task, fixed)
    return None


def smaller_sizes(task: Task) -> list[int]:
    """Layers that differ in size still do."""
    ranks = sorted({*task.sizes})
    return [min(size, 3 + ranks.index(size)) for size in task.sizes]


def on_other_sizes(
    first: Attempt, sizes: list[int], fixed: dict[str, Any], batch_size: int | None = None
) -> Attempt | None:
    """Return an attempt on a network of other sizes, if the code and the task allow one."""
    if first.code.sizes or not _is_regular(first.task.net):
        return None
    return _try(first.code, _resized(first.task, sizes, batch_size), fixed)


def _of_any_size(code: Code, task: Task, layout: dict[str, Any]) -> Code:
    """An instance has one size, but its class may make others that work as it does."""
    if isinstance(code, Model) and not code.makes:
        with suppress(ValueError):
            general = Model(type(code.source), task.sizes, code.step, code.named)
            if attempt(general, task, layout).passed:
                return general
    return code


def _gates_by_index(code: Code, task: Task, deeper: Task, fixed: dict[str, Any]) -> bool:
    """Say whether the code is right if each layer keeps its gate, and new ones have the last."""
    gates, net = [column[0].gate for column in task.net.columns[1:]], with_neuron_type(deeper.net)
    if len(net.columns) == len(task.sizes) or gates[0] == gates[-1]:
        return False
    with suppress(InvalidValueError):
        for k, layer in enumerate(net.layers[1:]):
            layer.gate = gates[min(k, len(gates) - 1)]
        return attempt(code, replace(deeper, net=net), fixed).passed
    return False


def _is_tame(task: Task) -> bool:
    with suppress(InvalidValueError, DivergedError):
        return bool(abs(task.rows).max() < LARGEST)
    return False


def _resized(task: Task, sizes: list[int], batch_size: int | None = None) -> Task:
    """Return the task on a new network with the same gates and settings, and on made-up rows."""
    old, gates = task.net, [column[0].gate for column in task.net.columns[1:]]
    if len(sizes) != len(task.sizes):
        gates = [gates[0]] * (len(sizes) - 2) + gates[-1:]
    dropout = max(neuron.dropout for neuron in old.neurons)
    for seed in range(8):  # a dead ReLU layer would hide a mistake
        net = Network(sizes, gate=gates, dropout=dropout, seed=seed, notation=old.notation)
        net.settings = replace(old.settings, batch_size=batch_size or old.batch_size)
        net.epoch = old.epoch
        new = task.on(net)
        (run := Run(new)).train(new.batches[0])
        if all(any(neuron.error for neuron in column) for column in run.net.columns[1:]):
            break
    return new


def _is_regular(net: Network) -> bool:
    """Say whether a network of other sizes can be like it: a gate a layer, and nothing frozen."""
    return all(layer.gate and layer.frozen is False for layer in net.layers[1:])


def _why_one_depth(code: Code, net: Network) -> str:
    if code.sizes:
        return "the model has fixed sizes. A class that takes sizes is tried on others"
    if not _is_regular(net) or len({layer.gate for layer in net.layers[1:-1]}) != 1:
        return "they need a network with one gate for all hidden neurons, and nothing frozen"
    return ""


def _other_batch_sizes(task: Task) -> Iterator[Task]:
    size = task.net.batch_size
    unlike_any = next(n for n in range(5, 100) if n not in (*task.sizes, len(task.batches[0].X)))
    for other in [unlike_any] if size == 1 else [unlike_any, 1]:
        net = with_neuron_type(task.net)
        net.batch_size = other
        yield task.on(net)


def _other_depths(task: Task) -> Iterator[Task]:
    inputs, *hidden, outputs = task.sizes
    one_gate = len({neuron.gate for neuron in task.net.plan().active}) == 1
    for sizes in [], [5], [6, 5], [5, 5, 5]:
        if len(sizes) != len(hidden) and (sizes or (one_gate and inputs != outputs)):
            yield _resized(task, [inputs, *sizes, outputs])
    yield _resized(task, [SQUARE] * 4)


def _takes(result: Attempt) -> bool:
    """Say whether code that did not pass on a task was meant for such a task."""
    code, task = result.code, result.task
    if isinstance(code, Subclass):  # its own output_train may move the weights at once
        return "output_train" not in code.own or task.net.batch_size == 1
    return len(result.rows) > 1 and all(_reads(result, weights) for weights in task.arrays[::2])


def _reads(result: Attempt, weights: Places) -> bool:
    """Code for a fixed depth may run on a deeper network, and pass some of its layers by."""
    start = result.rows[0].copy()
    # Unevenly, since softmax hides a nudge that all its outputs get.
    start[weights] += np.random.default_rng(0).uniform(-1, 1, weights.shape)
    nudged = Attempt(result.code, result.task, result.layout, whole=False, start=start)
    return len(nudged.rows) == 1 or bool(np.delete(nudged.rows[1] != result.rows[1], weights).any())
