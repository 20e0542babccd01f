"""An era: the stretch of a timeline from one edit to the next, in which the wiring is fixed."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from synnet.engine.loop import EpochState, batch_ends
from synnet.engine.machine import Machine
from synnet.engine.order import Stage, Step, split_into_steps
from synnet.engine.state import State
from synnet.errors import ReplayError
from synnet.network import Network
from synnet.network.wiring import WiringSnapshot
from synnet.stepping.events import Event
from synnet.stepping.rule_code import RuleCode


class Setup:
    """What a `State` leaves out: the wiring, the settings, the code and which generator is used."""

    wiring: WiringSnapshot
    code: RuleCode

    def __init__(self, net: Network, steps: int | None, earlier: "Setup | None" = None) -> None:
        self.net, self.settings, self.steps = net, net.settings, steps
        self.own_plan = net.plan()
        self.plan = self.own_plan if steps is None else net.plan(steps)  # the one that runs
        if earlier and net.is_wired_as(earlier.wiring):  # a big network's lists are worth sharing
            self.wiring, self.own_plan.synapses = earlier.wiring, earlier.own_plan.synapses
        else:
            self.wiring = net.snapshot()
        plan = self.own_plan
        kinds = {*map(type, (*plan.neurons, *plan.synapses, *plan.components))}
        if earlier and earlier.code.kinds == kinds and earlier.code.is_current():
            self.code = earlier.code
        else:
            self.code = RuleCode(kinds)

    def is_current(self) -> bool:
        net = self.net
        same = net.settings is self.settings or net.settings == self.settings
        same = same and net.rng is self.plan.rng and self.code.is_current()
        return same and net.is_wired_as(self.wiring)

    def check_code(self) -> None:
        """Refuse to run again what ran with other code, which is not the stepper's to put back."""
        if changes := self.code.changes():
            raise ReplayError(f"{changes[0]} has changed since then")

    def restore(self) -> None:
        self.net.restore(self.wiring)
        self.net.restore_settings(self.settings)
        self.net.rng = self.plan.rng


@dataclass(eq=False)
class Era:
    """Made from the network as it is now. Positions count steps, and samples finished ones."""

    setup: Setup
    epoch: EpochState
    number: int = 0  # its place on the timeline
    start: int = 0  # the position
    sample: int = 0
    turn: int = 0  # the steps of that sample that are done
    has_row: bool = False  # whether that sample has begun, so that its row is settled
    event: Event | None = None  # of the step that led here
    note: str = ""  # what the edit changed

    def __post_init__(self) -> None:
        self.plan = plan = self.setup.plan
        self.rows, self.batch_size = len(self.epoch.order), min(plan.batch_size, len(self.epoch.X))
        self.width = sum(len(stage.neurons) for stage in plan.order.train if stage.phase)
        self.updates = sum(len(stage.neurons) for stage in plan.order.end_batch if stage.phase)
        self.size = len(plan.synapses) + 10 * len(plan.neurons)  # work, or room, in synapses
        self.objects = Machine(plan)
        self.base, self.base_epoch = State(plan), self.epoch.copy()
        self._steps: dict[tuple[bool, bool], tuple[list[Stage], list[Step]]] = {}

    def steps(self, sample: int) -> tuple[list[Stage], list[Step]]:
        """Return what comes before the first step of a sample, and its steps."""
        ends = batch_ends(sample % self.rows, self.rows, self.batch_size)
        if ends not in self._steps:
            self._steps[ends] = split_into_steps(self.plan.stages(*ends))
        return self._steps[ends]

    @cached_property
    def depths(self) -> dict[object, int]:
        return {n: depth for depth, column in enumerate(self.setup.wiring.columns) for n in column}

    def layer_ends(self, sample: int) -> list[int]:
        """Return the positions in a sample at which a layer is done, and the sample's start."""
        ends = [self.position_of(sample)]
        for _, run in groupby(self.steps(sample)[1], self._layer):
            ends.append(ends[-1] + len([*run]))
        return ends

    def _layer(self, step: Step) -> tuple[object, ...]:
        neuron, time = self.plan.origin(step.neuron)
        return step.stage.phase, self.depths[neuron], time

    def _steps_before(self, sample: int) -> int:
        epochs, place = divmod(sample, self.rows)
        batches = epochs * -(-self.rows // self.batch_size) + place // self.batch_size
        return sample * self.width + batches * self.updates

    def position_of(self, sample: int) -> int:
        return self.start - self.turn + self._steps_before(sample) - self._steps_before(self.sample)

    def sample_at(self, position: int) -> int:
        epochs, steps = divmod(position - self.position_of(0), self._steps_before(self.rows))
        batches, steps = divmod(steps, self.batch_size * self.width + self.updates)
        first = batches * self.batch_size
        last = min(first + self.batch_size, self.rows) - 1  # whose steps include the updates
        return epochs * self.rows + min(first + steps // self.width, last)

    def stretch(self, machine: Machine) -> int:
        """Return the samples between checkpoints: a power of two, and about a millisecond."""
        if machine.engine == "objects":
            samples = max(1, 4000 // self.size)
        else:  # enough to outweigh the copying
            samples = max(128, 1_000_000 // self.size, self.rows // 16)
        return 1 << samples.bit_length() - 1
