"""What every neuron does on the data, with nothing dropped, seen without changing the network."""

from contextlib import closing, suppress
from dataclasses import replace

import numpy as np

from synnet.engine.calls import errors_by_row, predict
from synnet.engine.plan import Floats, Plan
from synnet.errors import DivergedError
from synnet.network import Network
from synnet.rule.neuron import Neuron

MOST_ROWS = 2000  # fired on; more are sampled
MOST_OUTPUTS = 10_000_000  # rows times neurons
ERROR_WORK = 300_000  # rows times synapses, for the errors, which only the objects show


class Probe:
    """Arrays by neuron: `outputs` and `targets` by row, `errors` and `slopes` on the first rows.

    Of sequences, each time step is a row. `fading` then holds the mean size of the hidden neurons'
    error at a sequence's last target, and at each time step before that.
    """

    def __init__(self, net: Network, X: Floats, Y: Floats) -> None:
        plan = net.plan(X.shape[1] if net.recurrent else None)
        count = max(10, min(MOST_ROWS, MOST_OUTPUTS // len(plan.neurons)))
        rows = np.random.default_rng(0).permutation(len(X))[:count]
        X, Y = X[rows], Y[rows]
        few = max(4, min(100, ERROR_WORK // (len(plan.synapses) + 10 * len(plan.active))))
        self.outputs: dict[Neuron, Floats] = {}
        self.errors: dict[Neuron, Floats] = {}
        self.slopes: dict[Neuron, Floats] = {}
        self.fading = np.zeros(0)
        if net.recurrent:
            X, Y = self._look_at_sequences(net, plan, X[:few], Y[:few])
        else:
            self.outputs.update(zip(plan.neurons, [*X.T, *_outputs(plan, X).T], strict=True))
            _, errors, slopes = _numbers(plan, X[:few], Y[:few])
            self.errors.update(zip(plan.active, errors, strict=True))
            self.slopes.update(zip(plan.active, slopes, strict=True))
        self.rows = len(X)
        self.targets = dict(zip(net.outputs, Y.T, strict=True))

    def _look_at_sequences(
        self, net: Network, plan: Plan, X: Floats, Y: Floats
    ) -> tuple[Floats, Floats]:
        """Follow back the error of each sequence's last target. Return the time steps as rows."""
        times = np.arange(X.shape[1])
        last = np.where(np.isnan(Y[..., 0]), 0, times).max(axis=1, keepdims=True)
        lag, folded = last - times, net.plan()
        targets = np.where((lag == 0)[..., None], Y, np.nan)
        numbers = _numbers(plan, X.reshape(len(X), -1), targets.reshape(len(X), -1))
        by_time = {neuron: np.empty((3, *lag.shape)) for neuron in folded.active}
        for i, (neuron, time) in enumerate(map(plan.origin, plan.active)):
            by_time[neuron][..., time] = numbers[:, i]
        X, Y = X[lag >= 0], Y[lag >= 0]
        self.outputs.update(zip(net.inputs, X.T, strict=True))
        for neuron, each in by_time.items():
            self.outputs[neuron], self.errors[neuron], self.slopes[neuron] = each[:, lag >= 0]
        sizes = np.sum([np.abs(self.errors[n]) for n in folded.hidden or folded.outputs], axis=0)
        self.fading = np.bincount(lag[lag >= 0], sizes) / np.bincount(lag[lag >= 0])
        return X, Y


def _outputs(plan: Plan, X: Floats) -> Floats:
    try:
        return predict(plan.section(plan.inputs, plan.active), X)
    except DivergedError as error:  # a user's gate has overflowed
        return np.tile([np.inf if n.name == error.neuron else 0 for n in plan.active], (len(X), 1))


def _numbers(plan: Plan, X: Floats, Y: Floats) -> Floats:
    """Return the outputs, the errors and the slopes, each by neuron and then by row."""
    seen = np.full((len(X), len(plan.active), 3), np.nan)
    plan.settings = replace(plan.settings, rate=0.0)  # so that nothing overflows on the way
    with suppress(DivergedError, OverflowError), closing(errors_by_row(plan, X, Y)) as rows:
        for numbers, _ in zip(seen, rows, strict=True):
            numbers[:] = [(neuron.output, neuron.error, neuron.slope()) for neuron in plan.active]
    return seen.T
