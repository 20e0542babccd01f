"""Train a copy of a network on a few batches, and keep the numbers that each one leaves."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import NDArray

from synnet.engine.choose import choose_machine
from synnet.engine.loop import EpochState
from synnet.engine.plan import Floats, Plan
from synnet.errors import InvalidValueError, choice
from synnet.network import Network
from synnet.network.wiring import without_collection
from synnet.rule.fields import CHOSEN, Part
from synnet.rule.gates import Softmax
from synnet.rule.losses import CrossEntropy, Loss, Squared
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import Momentum
from synnet.rule.synapse import Synapse
from synnet.testing.sample_numbers import SAMPLES, Batch, SampleNumbers, batches_of, differs

type Places = NDArray[np.intp]  # in a row of numbers

MEANS = {
    "rows": "a mean over the rows",
    "all": "a mean over rows and outputs",
    "nothing": "a sum over rows and outputs",
}
MOST_ROWS = 8192  # that are made up


@dataclass(frozen=True)
class Reduction:
    """How the losses of a batch's rows and outputs become one number."""

    mean_over: str = "rows"
    half: bool = True  # whether the squared loss has its ½

    def __post_init__(self) -> None:
        choice("mean_over", self.mean_over, MEANS)

    def factor(self, loss: Loss, rows: int, outputs: int) -> float:
        """Return this loss as a multiple of synnet's."""
        mean = {"rows": 1, "all": 1 / outputs, "nothing": rows}[self.mean_over]
        return mean * (2 if isinstance(loss, Squared) and not self.half else 1)


class ScaledLoss(Loss):
    def __init__(self, loss: Loss) -> None:
        self.loss, self.name, self.factor = loss, loss.name, 1.0

    def calculate(self, target: float, output: float) -> float:
        return self.factor * self.loss.calculate(target, output)

    def error(self, target: float, output: float, slope: float) -> float:
        return self.factor * self.loss.error(target, output, slope)


class ScaledCrossEntropy(ScaledLoss, CrossEntropy):
    """Softmax outputs take no other kind of loss."""


@dataclass(frozen=True)
class Task:
    """What both the student's code and the rule are asked to do, and what the rule gives."""

    net: Network
    batches: list[Batch]
    reduction: Reduction
    tolerance: float

    @property
    def sizes(self) -> list[int]:
        return [len(column) for column in self.net.columns]

    @cached_property
    def correct(self) -> "Run":
        return Run(self)

    @cached_property
    def rows(self) -> Floats:
        """The correct numbers at the start, and after each batch."""
        rows = np.array([self.correct.reader.read(), *self.correct.hurry(self.batches)])
        if not np.isfinite(rows).all():
            raise InvalidValueError("the correct rule diverges here; lower the rate or scale X")
        if not self.wrong(rows[0], rows).any():
            raise InvalidValueError(
                "the correct rule moves no weight here by more than the tolerance, so code that "
                "does nothing would pass; use other rows, smaller weights or a higher rate"
            )
        return rows

    def wrong(self, actual: Floats, expected: Floats) -> NDArray[np.bool_]:
        """Flag the weights and thresholds that differ."""
        return differs(actual, expected, self.tolerance) & self.correct.reader.is_parameter

    @cached_property
    def arrays(self) -> list[Places]:
        """The weights and then the thresholds of each layer. Those of a full layer are a matrix."""
        place = {number: i for i, number in enumerate(self.correct.reader.numbers)}
        arrays: list[Places] = []
        for before, layer in pairwise(self.correct.net.columns):
            rows = [{s.source: place[s, "weight"] for s in neuron.synapses_in} for neuron in layer]
            if all(row.keys() == {*before} for row in rows):
                arrays.append(np.array([[row[source] for source in before] for row in rows]))
            else:
                arrays.append(np.array([each for row in rows for each in row.values()], np.intp))
            arrays.append(np.array([place[neuron, "threshold"] for neuron in layer]))
        return arrays

    @cached_property
    def plain_descent(self) -> "Task":
        """Gradients do not depend on the optimizer, and can be read off the moves of this task."""
        plain = replace(self.net.settings, optimizer=Momentum(), momentum=0, clip=0)
        if plain == self.net.settings:
            return self
        net = with_neuron_type(self.net)
        net.settings = plain
        return replace(self, net=net)

    def run_up_to(self, index: int) -> "Run":
        """Return a correct run that stands just before one of the batches."""
        run = Run(self)
        run.hurry(self.batches[:index])
        run.begin(self.batches[index])
        return run

    def on(self, net: Network) -> "Task":
        """Return the same task on another network, with made-up rows."""
        plan = net.plan()
        batches = batches_of(plan, len(self.batches), *made_up_rows(plan))
        return replace(self, net=net, batches=batches)

    def __str__(self) -> str:
        rows = len(self.batches[0].X)
        how = f"in batches of {rows}" if rows > 1 else "one row at a time"
        return f"{'-'.join(map(str, self.sizes))} {how}"


def made_up_rows(plan: Plan) -> tuple[Floats, Floats]:
    """Return short numbers, which can be followed by hand."""
    rng, outputs = np.random.default_rng(1), len(plan.outputs)
    count = SAMPLES - 1 if plan.settings.batch_size == "all" else SAMPLES * plan.batch_size
    if count > MOST_ROWS:
        raise InvalidValueError(
            f"give X and Y, or a batch size of at most {MOST_ROWS // SAMPLES:,}"
        )
    X = rng.choice([*range(-9, 0), *range(1, 10)], (count, len(plan.inputs))) / 10
    if isinstance(plan.outputs[0].gate, Softmax):
        return X, np.eye(outputs)[rng.integers(outputs, size=count)]
    return X, rng.integers(1, 10, (count, outputs)) / 10


@without_collection()
def with_neuron_type(net: Network, neuron_type: type[Neuron] = Neuron) -> Network:
    """Return the network with another class of neuron, and with its optimizer at rest."""
    new = Network(neuron_type=neuron_type, notation=net.notation)
    new.settings, new.rng = copy.deepcopy(net.settings), copy.deepcopy(net.rng)
    new.epoch = net.epoch
    # A subclass may choose its own gate when it is made.
    neuron_slots = [slot for slot in Neuron.slots(CHOSEN) if slot != Neuron.FIELDS["gate"].slot]
    synapse_slots = Synapse.slots(CHOSEN)
    for old in net.neurons:
        neuron = new.add_neuron(
            old.name, old.role, gate=old.gate, threshold=old.threshold, dropout=old.dropout
        )
        _copy_choices(old, neuron, neuron_slots)
        for each in old.synapses_in:  # these passed the checks of `connect` once already
            synapse = new.link(new._neurons[each.source.name], neuron, each.weight)
            _copy_choices(each, synapse, synapse_slots)
    return new


def _copy_choices(old: Part, new: Part, slots: list[str]) -> None:
    for slot in slots:
        setattr(new, slot, getattr(old, slot))


class Run:
    """One class of neuron at work on a task."""

    @without_collection()
    def __init__(self, task: Task, neuron_type: type[Neuron] = Neuron) -> None:
        self.task, self.net = task, with_neuron_type(task.net, neuron_type)
        if task.reduction != Reduction():
            loss = self.net.settings.loss
            scaled = ScaledCrossEntropy if isinstance(loss, CrossEntropy) else ScaledLoss
            self.net.settings = replace(self.net.settings, loss=scaled(loss))
        self.plan = self.net.plan()
        self.reader = SampleNumbers(self.plan)

    def begin(self, batch: Batch) -> None:
        self.plan.clock.epochs = batch.epoch
        if isinstance(loss := self.plan.settings.loss, ScaledLoss):
            loss.factor = self.task.reduction.factor(loss.loss, *batch.Y.shape)

    def train(self, batch: Batch) -> Floats:
        self.begin(batch)
        return self.reader.train_on(batch)

    def hurry(self, batches: list[Batch]) -> list[Floats]:
        """Train on each, on the quicker engine. A batch that diverges gives NaN."""
        numbers = []
        # A machine keeps the loss's factor, which goes by the number of rows.
        for size, group in groupby(batches, lambda batch: len(batch.X)):
            alike = list(group)
            self.begin(alike[0])
            machine = choose_machine(self.plan, size * len(alike))
            for batch in alike:
                self.begin(batch)
                rows = EpochState.of(batch.X, batch.Y, shuffle=False)._replace(loss_limit=np.inf)
                machine.train(rows, 0, size)
                machine.write_back()
                numbers.append(self.reader.read() * (np.nan if rows.has_diverged() else 1))
        return numbers
