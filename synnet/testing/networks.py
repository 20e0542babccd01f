"""Checks on whole networks: that they learn, and that two are the same."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from synnet.engine.calls import judge
from synnet.engine.history import History
from synnet.errors import DivergedError, InvalidValueError, number, whole
from synnet.network import HasNetwork, Network, network_of
from synnet.network.samples import runnable
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.rule.synapse import Synapse
from synnet.stepping import diagnose
from synnet.stepping.events import Part, label
from synnet.testing.sample_numbers import TOLERANCE, Entry, differs, side_by_side

__tracebackhide__ = True


def assert_learns(
    make: Callable[[int], Network],
    X: ArrayLike,
    Y: ArrayLike,
    epochs: int = 3000,
    *,
    until: float = 0.005,
    seeds: int = 5,
    at_least: int | None = None,
    **options: Any,
) -> list[History]:
    """Fail unless `make(seed)` gets every row's loss down to `until`, for each of several seeds.

    `at_least` lets some seeds fail, and `options` go to `fit`. It returns the histories of those
    that learned. With the squared loss, the default `until` is a miss of 0.1.
    """
    seeds, until = whole("seeds", seeds, 1), number("until", until, 0)
    needed = seeds if at_least is None else whole("at_least", at_least, 1)
    if needed > seeds:
        raise InvalidValueError(f"at_least is {needed}, but there are only {seeds} seeds")
    if not callable(make):
        raise InvalidValueError(
            "assert_learns needs a new network for each seed, so give it a function such as "
            "lambda seed: Network([2, 4, 1], seed=seed)"
        )
    learned, failures, advice, starts, had_to_learn = [], [], "", set(), False
    given: Any = X, Y
    for seed in range(seeds):
        net = network_of(made := make(seed))
        if (start := str(net.rng.bit_generator.state)) in starts:
            raise InvalidValueError("two seeds gave the same network; pass the seed on to Network")
        starts.add(start)
        if not net.recurrent:  # a model encodes its rows, which its network does not
            X, Y = runnable(made, net, *given)[1][:2]
        had_to_learn = had_to_learn or not net.evaluate(X, Y).max() <= until
        try:
            history = net.fit(X, Y, epochs, until=until, **{"progress": False, **options})
        except DivergedError as error:
            failures.append(f"  seed {seed}: {error.cause}")
            continue
        if history.converged:
            learned.append(history)
        else:
            failures.append(f"  seed {seed}: {_worst_row(net, X, Y)}")
            if not advice and (findings := diagnose(net, X, Y)):
                advice = f"\nWith seed {seed}:\n{findings}"
    if not had_to_learn:
        raise InvalidValueError(f"every network meets until={until:g} untrained, so lower it")
    if len(learned) < needed:
        raise AssertionError(
            f"{len(learned)} of {seeds} seeds got every row's loss down to {until:g} within "
            f"{epochs:,} epochs, but {needed} must:\n" + "\n".join(failures) + advice
        )
    return learned


def _worst_row(net: Network, X: ArrayLike, Y: ArrayLike) -> str:
    plan, samples = runnable(net, net, X, Y)
    outputs, losses = judge(plan, samples.X, samples.Y)
    row = np.argmax(losses)
    column = np.nanargmax(abs(outputs[row] - samples.Y[row]))
    neuron, time = plan.origin(plan.outputs[int(column)])
    where = f"row {row}" if time is None else f"sequence {row} at time {time}"
    return (
        f"on {where}, {neuron.name} gives {outputs[row, column]:.4g} for the "
        f"target {samples.Y[row, column]:.4g} (loss {losses[row]:.3g})"
    )


def assert_networks_close(
    actual: Network | HasNetwork, expected: Network | HasNetwork, *, tolerance: float = TOLERANCE
) -> None:
    """Fail unless two networks have the same wiring and gates, and close weights and thresholds.

    Neurons are matched by name. What only affects training, such as the rate, is not compared.
    """
    nets, tolerance = (network_of(actual), network_of(expected)), number("tolerance", tolerance, 0)
    ours, theirs = map(_parameters, nets)
    for side, one, other in ("actual", ours, theirs), ("expected", theirs, ours):
        for part in one:
            if part not in other:
                kind = "neuron" if isinstance(part, str) else "synapse"
                raise AssertionError(f"Only the {side} network has the {kind} {label(part)}.")
    for (what, a), b in zip(_design(nets[0]).items(), _design(nets[1]).values(), strict=True):
        if a != b:
            raise AssertionError(
                f"The networks differ in {what}:\n    actual: {a}\n  expected: {b}"
            )
    values, wanted = np.array([ours[part] for part in theirs]), np.array([*theirs.values()])
    if (wrong := differs(values, wanted, tolerance)).any():
        worst = np.argmax(np.where(wrong, abs(values - wanted), -1))
        part = list(theirs)[worst]
        entry = Entry(nets[0].notation if isinstance(part, str) else "weight", part)
        shown = {"actual": entry.sign * values[worst], "expected": entry.sign * wanted[worst]}
        raise AssertionError(
            f"The {entry} differs most:\n{side_by_side(shown)}\n"
            f"Beyond the tolerance of {tolerance:g}: {wrong.sum():,} of the weights and thresholds."
        )


def _parameters(net: Network) -> dict[Part, float]:
    values: dict[Part, float] = {
        n.name: 0.0 if n.role == "input" else n.threshold for n in net.neurons
    }
    for neuron in net.neurons:
        name = neuron.name
        values.update({(s.source.name, name): s.weight for s in neuron.synapses_in})
    return values


def _design(net: Network) -> dict[str, object]:
    active = sorted((n for n in net.neurons if n.role != "input"), key=lambda n: n.name)
    synapses = sorted((s.source.name, s.dest.name) for s in net.synapses)
    parts: list[Part] = [*(neuron.name for neuron in active), *synapses]
    leaders = {
        _key(part): first
        for group in net.shares
        for first in [min(label(_key(each)) for each in group)]
        for part in group
    }
    return {
        "their inputs": [neuron.name for neuron in net.inputs],
        "their outputs": [neuron.name for neuron in net.outputs],
        **{f"the gate of {n.name}": f"{n.gate.name} {vars(n.gate) or ''}".strip() for n in active},
        **{f"whether {n.name} is a max pool": isinstance(n, MaxPoolNeuron) for n in active},
        **{f"the delay of {label(part)}": net[part].delay for part in synapses},
        **{f"what {label(part)} shares with": leaders.get(part, "nothing") for part in parts},
    }


def _key(part: Neuron | Synapse) -> Part:
    return part.name if isinstance(part, Neuron) else (part.source.name, part.dest.name)
