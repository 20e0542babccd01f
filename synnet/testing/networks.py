"""Checks on whole networks: that they learn, and that two are the same."""

from collections.abc import Callable, Iterator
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
    ours, theirs = ({_key(part): part for part in (*net.neurons, *net.synapses)} for net in nets)
    for side, one, other in ("actual", ours, theirs), ("expected", theirs, ours):
        for key, part in one.items():
            if key not in other:
                kind = "neuron" if isinstance(part, Neuron) else "synapse"
                raise AssertionError(f"Only the {side} network has the {kind} {label(key)}.")
    keys = [key for key, part in theirs.items() if getattr(part, "role", "") != "input"]
    for (what, a), (_, b) in zip(*(_design(net, keys) for net in nets), strict=True):
        if a != b:
            raise AssertionError(
                f"The networks differ in {what}:\n    actual: {a}\n  expected: {b}"
            )
    entries = [Entry(nets[0].notation if isinstance(key, str) else "weight", key) for key in keys]
    values, wanted = (
        np.array([getattr(parts[part], field) for field, part in entries])
        for parts in (ours, theirs)
    )
    if (wrong := differs(values, wanted, tolerance)).any():
        worst = np.argmax(np.where(wrong, abs(values - wanted), -1))
        shown = side_by_side({"actual": values[worst], "expected": wanted[worst]})
        raise AssertionError(
            f"The {entries[worst]} differs most:\n{shown}\n"
            f"Beyond the tolerance of {tolerance:g}: {wrong.sum():,} of the weights and thresholds."
        )


def _design(net: Network, keys: list[Part]) -> Iterator[tuple[str, object]]:
    """Yield what the outputs depend on beside those parts' numbers, with words for each."""
    yield "their inputs", [neuron.name for neuron in net.inputs]
    yield "their outputs", [neuron.name for neuron in net.outputs]
    for key in keys:
        if isinstance(part := net[key], Neuron):
            yield f"the gate of {key}", f"{part.gate.name} {vars(part.gate) or ''}".strip()
            yield f"whether {key} is a max pool", isinstance(part, MaxPoolNeuron)
        else:
            yield f"the delay of {label(key)}", part.delay
        first = label(_key(part.fellows[0])) if part.fellows else "nothing"  # they go by name
        yield f"what {label(key)} shares with", first


def _key(part: Any) -> Part:
    return part.name if isinstance(part, Neuron) else (part.source.name, part.dest.name)
