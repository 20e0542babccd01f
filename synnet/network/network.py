"""The network: wiring, plus the settings and the calls that run it."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Protocol, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine import calls
from synnet.engine.choose import ENGINES
from synnet.engine.fit import Run
from synnet.engine.history import History
from synnet.engine.loop import EpochState
from synnet.engine.machine import Machine
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import noting_look
from synnet.errors import InvalidValueError, WiringError, choice, number, whole
from synnet.network.building import Layers, Size
from synnet.network.defaults import Defaults, Init, gates_by_layer
from synnet.network.layer import Layer
from synnet.network.pairings import check_softmax
from synnet.network.rows import as_row, encode_row
from synnet.network.samples import Samples, read_batch, read_inputs, read_samples, runnable
from synnet.network.tuning import Tuning
from synnet.network.unrolling import Unrolled
from synnet.rule.gates import Gate, GateLike, Softmax, as_gate
from synnet.rule.losses import ClassCrossEntropy, CrossEntropy
from synnet.rule.neuron import Neuron

if TYPE_CHECKING:
    import networkx as nx

NOTATIONS = {notation: notation for notation in ("threshold", "bias")}


def kolmogorov_size(inputs: int) -> int:
    """Return 2n + 1, the hidden size that the Kolmogorov-Arnold theorem suggests for n inputs."""
    return 2 * whole("the number of inputs", inputs, 1) + 1


class Network(Tuning):
    """Neurons joined by synapses: in full layers of the given `sizes`, or empty, to wire by hand.

    >>> net = Network([2, 4, 1], seed=0)
    >>> history = net.fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> net.predict([[0, 1], [1, 1]]).round().tolist()
    [[1.0], [0.0]]

    `sizes` may start with an `Image`, and go on with `Conv`, `MaxPool` and `AvgPool`. If it is
    `recurrent`, each hidden layer feeds itself one time step later, and the data are sequences.

    `gate` may be a list, with one for each layer. `init` sets the start values: "fan_in", "he",
    "xavier", a limit (0.5 means -0.5 to 0.5) or a (low, high) range. `inputs` and `outputs` name
    those neurons, in place of i0, i1, ... and o0, o1, ...

    `settings` are the fields of `Settings`, and are attributes too: `rate`, `momentum`, `loss`,
    `weight_decay`, `l1`, `clip`, `optimizer`, `batch_size` and `schedule`.
    """

    __slots__ = ("_notation", "metadata")

    STATE = ("epoch", "notation")  # the plain attributes, beside the settings, that a file holds

    def __init__(
        self,
        sizes: Iterable[Size] | None = None,
        *,
        gate: GateLike | Sequence[GateLike] = "sigmoid",
        output_gate: GateLike | None = None,
        dropout: float = 0.0,
        init: Init = "fan_in",
        seed: int | None = None,
        neuron_type: type[Neuron] = Neuron,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        notation: str = "threshold",
        recurrent: bool = False,
        **settings: Any,
    ) -> None:
        layers = None if sizes is None else Layers(sizes, recurrent)
        if layers and layers.ends_in_pool and output_gate is None:
            output_gate = "linear"  # a pool has no gate, unless it is given one
        gates = gates_by_layer(gate, output_gate, layers.hidden_gates if layers else 1)
        rng = np.random.Generator(np.random.PCG64(None if seed is None else whole("seed", seed)))
        hidden_gate = gates[-2] if len(gates) > 1 else _hidden_gate(gate)
        super().__init__(
            Defaults(hidden_gate, gates[-1], dropout, init, neuron_type), rng, settings
        )
        self.notation = notation
        self.metadata: dict[str, Any] = {}  # plain values that are saved with the network
        if layers:
            layers.build(self, gates, inputs, outputs)
            check_softmax(self.outputs)
            self._check(self.settings)
        elif inputs is not None or outputs is not None or recurrent:
            raise InvalidValueError(
                "inputs, outputs and recurrent describe layers, so give sizes too"
            )

    @property
    def notation(self) -> str:
        """Whether explanations and pictures speak of a "threshold" or of a "bias"."""
        return self._notation

    @notation.setter
    def notation(self, notation: str) -> None:
        self._notation = choice("notation", notation, NOTATIONS)

    @property
    def layers(self) -> list[Layer]:
        return [Layer(self, index) for index in range(len(self.columns))]

    def plan(self, steps: int | None = None) -> Plan:
        """Return the order of work for the network as it is, or unrolled over some time steps."""
        if steps is not None:
            return Unrolled(
                self.plan(),
                steps,
                Network(neuron_type=self.defaults.neuron_type, optimizer=self.settings.optimizer),
            )
        inputs, *middle, outputs = self.columns
        for role, neurons in ("input", inputs), ("output", outputs):
            if not neurons:
                raise WiringError(
                    f"the network has no {role}", f'Add one with add_neuron(name, role="{role}")'
                )
        hidden, settings = [neuron for column in middle for neuron in column], self.settings
        if check_softmax(outputs) and type(settings.loss) is CrossEntropy:
            settings = replace(settings, loss=ClassCrossEntropy())
        if shares := self.shares:
            settings = replace(settings, shared=True)
        if outputs[0].batch_rows and not (settings.batched or self.recurrent):
            for neuron in (*hidden, *outputs):  # the last share or delay has gone
                neuron.clear_gradients()
        return Plan(inputs, hidden, outputs, settings, self.rng, self.clock, shares, self.recurrent)

    def unroll(self, steps: int) -> Network:
        """Return a copy with no delays, which has each neuron once for every time step: h1_0@3."""
        twin = self.copy()
        net = cast(Unrolled, twin.plan(whole("steps", steps, 1))).net
        net.restore_settings(twin.settings)
        net.open_settings, net.rng, net.epoch, net.notation = (
            [],
            twin.rng,
            twin.epoch,
            twin.notation,
        )
        return net

    def feed_forward(self, x: ArrayLike) -> Floats:
        """Fire every neuron on one sample, leave its numbers on them, and return the outputs."""
        if self.recurrent:
            samples = read_inputs(self, self, [x])
        else:
            row = as_row(encode_row(self, x), self.plan().inputs, "the input")[None]
            samples = Samples(row, row)
        with self.clock.lock, noting_look(plan := self.plan()):
            plan = self.plan(samples.steps) if self.recurrent else plan
            plan.fire(samples.X[0])
            plan.fold()
            outputs = np.array([[neuron.output for neuron in plan.outputs]])
        return samples.shaped(outputs)[0]  # type: ignore[no-any-return]

    def train(self, x: ArrayLike, target: ArrayLike) -> float:
        """Learn from one sample, and return the loss that it had.

        With a `batch_size`, it takes the rows of one batch too, and returns their mean loss.
        """
        samples = read_batch(self, self, x, target)
        with self.clock.lock:
            self.settle(samples.most_targets)
            return calls.train_once(self.plan(samples.steps), samples.X, samples.Y)

    def predict(self, X: ArrayLike, *, engine: str = "auto") -> Floats:
        """Return a row of outputs for each row of inputs. Nothing is dropped or changed.

        For sequences, that is (sequences, time, outputs), or a list if they differ in length.
        """
        samples = read_inputs(self, self, X)
        with self.clock.lock:
            outputs = calls.predict(self.plan(samples.steps), samples.X, engine)
        return samples.shaped(outputs)  # type: ignore[no-any-return]

    def evaluate(self, X: ArrayLike, Y: ArrayLike) -> Floats:
        """Return each sample's loss, as `predict` would have it. Nothing is dropped or changed."""
        with self.clock.lock:
            plan, samples = runnable(self, self, X, Y)
            return calls.judge(plan, samples.X, samples.Y)[1]

    def saliency(self, X: ArrayLike, Y: ArrayLike) -> Floats:
        """Return ∂loss/∂input for each input of each sample. Nothing is dropped or changed."""
        with self.clock.lock:
            plan, samples = runnable(self, self, X, Y)
            return samples.shaped(calls.input_gradients(plan, samples.X, samples.Y))  # type: ignore[no-any-return]

    def fit(
        self,
        X: ArrayLike,
        Y: ArrayLike,
        epochs: int = 3000,
        *,
        until: float | None = None,
        shuffle: bool = True,
        validation: tuple[ArrayLike, ArrayLike] | None = None,
        patience: int | None = None,
        keep_best: bool = True,
        callback: Callable[[History], object] | None = None,
        engine: str = "auto",
        progress: bool | None = None,
    ) -> History:
        """Train on each row in turn, `epochs` times over, and return the history.

        The run ends early once every row's loss is at or below `until`. Given `validation`, an
        (X, Y) pair, the network ends as it was after the epoch that did best on it, or as the last
        left it without `keep_best`; and the run ends after `patience` epochs without a new best.
        `callback` gets the history after each epoch, may edit the network, and stops the run by
        returning True. `engine` is "auto", "objects" or "compiled"; all give the same bits. A long
        run shows a bar on a terminal or in a notebook, unless `progress` says otherwise. Ctrl-C
        stops between two samples.
        """
        samples, ends = read_samples(self, self, X, Y), (self.inputs, self.outputs)
        held = None
        if validation is not None:
            if not isinstance(validation, tuple | list) or len(validation) != 2:
                raise InvalidValueError("validation must be a pair: (X, Y)")
            held = read_samples(self, self, *validation, ("validation X", "validation Y"))
        elif patience is not None:
            raise InvalidValueError(
                "patience counts epochs of validation loss; give validation too"
            )
        until = None if until is None else number("until", until, 0)
        patience = None if patience is None else whole("patience", patience, 1)
        if not (callback is None or callable(callback)):
            raise InvalidValueError(f"callback must be a function, not {callback!r:.60}")

        def after_epoch(history: History) -> Plan | None:
            answer = callback(history)  # type: ignore[misc]
            if (self.inputs, self.outputs) != ends:
                raise WiringError("a callback cannot add or remove an input or an output")
            samples.check(self.plan())
            stops = isinstance(answer, bool | np.bool_) and answer
            return None if stops else self.plan(samples.steps)

        choice("engine", engine, ENGINES)
        epochs, epoch = (
            whole("epochs", epochs),
            EpochState.of(samples.X, samples.Y, shuffle, samples.lengths),
        )
        with self.clock.lock:
            self.settle(samples.most_targets)
            run = Run(
                self.plan(samples.steps), epoch, epochs, until, held and self._judge(held, samples),
                patience, keep_best, callback and after_epoch, self._bookmark,
            )  # fmt: skip
            return run.fit(engine, progress)

    def _judge(self, held: Samples, training: Samples) -> Callable[[Machine], Floats]:
        """Return a function that gives the losses of `held`, on a machine that is training."""
        if (held.steps or 0) <= (training.steps or 0):
            rows = held.stretched(training.steps)
            return lambda machine: machine.predict(rows.X, rows.Y)[1]

        def unrolled_further(machine: Machine) -> Floats:
            machine.write_back()
            machine.plan.fold()
            return calls.judge(self.plan(held.steps), held.X, held.Y)[1]

        return unrolled_further

    def _bookmark(self) -> Callable[[], None]:
        """Return a function that undoes what a callback does from now on to wiring and settings."""
        wiring, settings = self.snapshot(), self.settings

        def go_back() -> None:
            self.restore(wiring)
            self.restore_settings(settings)

        return go_back

    def copy(self) -> Self:
        """Return an independent twin that would go on to learn the very same bits."""
        with self.clock.lock:
            return copy.deepcopy(self)

    @property
    def graph(self) -> nx.DiGraph[str]:
        """A live, read-only networkx view. Its nodes are the neurons' names."""
        from synnet.network.graph import live_view  # networkx is slow to import

        return live_view(self)

    def to_networkx(self) -> nx.DiGraph[str]:
        """Return a copy of the graph in plain values, for any networkx writer."""
        from synnet.network.graph import to_networkx

        return to_networkx(self)

    @classmethod
    def from_networkx(
        cls, graph: nx.DiGraph[Any], *, gates: Iterable[Gate | type[Gate]] = (), **settings: Any
    ) -> Self:
        """Make a network of any directed acyclic graph, using the attributes that it has.

        `gates` are your own gates that the nodes name; `settings` are those of `Network`.
        """
        from synnet.network.graph import from_networkx

        return from_networkx(cls, graph, gates, settings)

    def _repr_svg_(self) -> str:
        from synnet.diagram import notebook_svg

        return notebook_svg(self)

    def __repr__(self) -> str:
        classic = self.optimizer == "momentum"
        moves = f"momentum={self.momentum:g}" if classic else f"optimizer={self.optimizer}"
        batches = "" if self.batch_size == 1 else f", batch_size={self.batch_size}"
        return (
            f"{type(self).__name__}({self.outline}, {self._count:,} synapses, rate={self.rate:g}, "
            f"{moves}, loss={self.loss}{batches})"
        )


class HasNetwork(Protocol):
    @property
    def net(self) -> Network: ...


def network_of(thing: Network | HasNetwork) -> Network:
    """Return a network itself, or that of a model or a stepper."""
    net = getattr(thing, "net", thing)
    if not isinstance(net, Network):
        raise InvalidValueError(
            f"this needs a Network, a Model or a Stepper, not a {type(thing).__name__}"
        )
    return net


def _hidden_gate(gate: GateLike | Sequence[GateLike]) -> Gate:
    """Return the gate for hidden neurons that are added later to a network that has none."""
    given = as_gate(gate[0] if isinstance(gate, list | tuple) else gate)  # type: ignore[arg-type]
    return as_gate("sigmoid") if isinstance(given, Softmax) else given
