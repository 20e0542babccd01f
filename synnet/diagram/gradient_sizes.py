"""How big the gradients are in each layer, and at each time step."""

from typing import Any, cast

import numpy as np

from synnet.diagram.moments import each_sample
from synnet.engine.calls import errors_by_row
from synnet.errors import InvalidValueError
from synnet.network import Network
from synnet.network.convolution import is_pool
from synnet.network.samples import Samples, read_samples
from synnet.network.unrolling import Unrolled
from synnet.rule.synapse import Synapse

MOST_ROWS, MOST_WORK = 200, 400_000  # the latter in synapses times rows times moments
MOMENTS = 40


def some_rows(net: Network, samples: Samples, moments: int = 1) -> Samples:
    """Return all the samples or, where that would be slow, some that are evenly spread."""
    count, work = len(samples.X), moments * (len(net.synapses) + 10) * (samples.steps or 1)
    most = np.clip(MOST_WORK // work, 4, MOST_ROWS)
    rows = np.linspace(0, count - 1, min(count, most)).round().astype(int)
    return Samples(samples.X[rows], samples.Y[rows], samples.steps)


def by_layer(net: Network, samples: Samples) -> dict[str, float]:
    """Return the mean of |∂loss/∂weight| over each layer's incoming weights, and over the rows.

    A shared weight counts once. Pools learn nothing, and are left out.
    """
    plan, layers = net.plan(samples.steps), dict[str, list[Synapse]]()
    for layer in net.layers[1:]:
        if not (layer.shape and is_pool(layer[0])):
            weights = {s.share or s: s for neuron in layer for s in neuron.synapses_in}.values()
            name = "output" if layer.index == len(net.columns) - 1 else f"hidden {layer.index}"
            layers[name] = [plan.copies[s][0] if isinstance(plan, Unrolled) else s for s in weights]
    if not layers:
        raise InvalidValueError("this network has only pools, and so no weights that learn")
    sums = np.zeros(len(layers))
    for _ in errors_by_row(plan, samples.X, samples.Y):
        sums += [sum(abs(synapse.gradient) for synapse in each) for each in layers.values()]
    means = sums / len(samples.X) / [max(len(each), 1) for each in layers.values()]
    return dict(zip(layers, means.tolist(), strict=True))


def during_run(stepper: Any) -> tuple[dict[int, dict[str, float]], int]:
    """Return `by_layer` at moments of a run so far, by the samples finished, and the rows used."""
    if not stepper.samples:
        raise InvalidValueError("the stepper has not learned yet; step it, or give X and Y too")
    net, sizes = stepper.net, {}
    with stepper.excursion():
        for sample in each_sample(stepper, np.linspace(0, 1, MOMENTS)):
            rows = some_rows(net, read_samples(net, net, stepper.X, stepper.Y), MOMENTS)
            sizes[sample] = by_layer(net, rows)
    return sizes, len(rows.X)


def through_time(net: Network, samples: Samples) -> list[float]:
    """Return the hidden neurons' mean |error|, at 0, 1, 2... time steps before the last target.

    Only that target counts, or the nearer ones would hide how its error fades.
    """
    if samples.steps is None:
        raise InvalidValueError("this network has no delays, so no time steps; try plot_gradients")
    plan = cast(Unrolled, net.plan(samples.steps))
    targets = samples.Y.reshape(len(samples.Y), samples.steps, -1)
    lasts = [max(np.flatnonzero(~np.isnan(each[:, 0])), default=-1) for each in targets]
    alone = np.where(
        np.arange(samples.steps)[:, None] == np.array(lasts)[:, None, None], targets, np.nan
    )
    copies = [plan.copies[neuron] for neuron in plan.folded.hidden or plan.folded.outputs]
    sums, counts = np.zeros((2, max(lasts) + 1))
    for row, _ in enumerate(errors_by_row(plan, samples.X, alone.reshape(samples.Y.shape))):
        errors = [[abs(copy.error) for copy in each[: lasts[row] + 1]] for each in copies]
        sums[: lasts[row] + 1] += np.mean(errors, axis=0)[::-1]
        counts[: lasts[row] + 1] += 1
    return [*map(float, sums / counts)]
