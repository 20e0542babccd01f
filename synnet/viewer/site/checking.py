"""The rule editor's Check: each class of a typed rule, held against the gradient."""

import numpy as np

from synnet.network import Network
from synnet.rule.gates import Gate
from synnet.rule.losses import Loss
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import Optimizer
from synnet.testing import check_gradients, first_divergence
from synnet.testing.loss_surface import NothingCheckedError
from synnet.viewer.site.rules import Rule, located

SIZES, SAMPLES = [2, 4, 3, 1], 6
DESCENT = 300  # moves


def check(rule: Rule) -> tuple[bool, str]:
    """Return whether every class passes, and a report."""
    passed, reports = True, []
    for option, kind in rule.items():
        try:
            reports.append(f"{kind.__name__} passes. {CHECKS[option](kind)}")
        except AssertionError as error:
            if located(error):  # an `assert` in the rule itself
                raise
            passed = False
            reports.append(f"{kind.__name__} fails.\n{error}")
    return passed, "\n\n".join(reports)


def _gradients(**options: object) -> str:
    """Small and large inputs, of both signs, reach each part of a gate's curve."""
    rng, confirmed, unmeasured = np.random.default_rng(0), 0, None
    for seed in range(SAMPLES):
        net = Network(SIZES, seed=seed, **options)  # type: ignore[arg-type]
        try:
            confirmed += check_gradients(net, rng.normal(0, 1 + seed, 2), [seed % 2]).confirmed
        except NothingCheckedError as error:
            unmeasured = error
    if not confirmed:
        raise AssertionError(
            "Every gradient is 0, so a network cannot learn by it."
        ) from unmeasured
    return (
        f"On {SAMPLES} small networks, {confirmed} moves match the gradient, "
        "as measured by nudging each weight."
    )


def _gate(gate: type[Gate]) -> str:
    return _gradients(gate=gate, output_gate="sigmoid")


def _loss(loss: type[Loss]) -> str:
    return _gradients(loss=loss)


def _neuron(neuron: type[Neuron]) -> str:
    if found := first_divergence(neuron):
        details = str(found).replace(f"{found.verdict}\n\n", "")
        raise AssertionError(f"{found.verdict}\n\n{details}")
    return _gradients(neuron_type=neuron)


def _optimizer(kind: type[Optimizer]) -> str:
    """An optimizer need not move by −rate × gradient. It must only go downhill."""
    settings = Network(optimizer=kind).settings
    for start in 1.0, -2.0:
        path, other = (_descend(kind, start, settings.rate / by) for by in (1, 2))
        first = next((weight - start for weight in path if weight != start), 0)
        if not first:
            raise AssertionError(f"With a gradient of {start:g}, it never moves the weight.")
        if first * start > 0:
            raise AssertionError(
                f"With a gradient of {start:g}, its first move is {first:.4g}. That is uphill: "
                "a move must have the opposite sign to the gradient."
            )
        if path == other:
            raise AssertionError("It moves just the same at half the rate. Use settings.rate.")
        if not abs(path[-1]) < abs(start):
            raise AssertionError(
                f"On the loss w²/2, it takes w from {start:g} to {path[-1]:.4g} at rate "
                f"{settings.rate:g}, and the lowest point is at 0. Its moves are too long."
            )
    return (
        "It moves against the gradient, heeds the rate, and goes down the loss w²/2. "
        "The length of a move is an optimizer's own choice, so that is not checked."
    )


def _descend(kind: type[Optimizer], weight: float, rate: float) -> list[float]:
    """Return a weight's path on the loss w²/2, whose gradient is the weight itself."""
    settings = Network(optimizer=kind, rate=rate).settings
    memory, move, path = settings.optimizer.new_memory(), 0.0, [weight]
    while len(path) <= DESCENT and abs(weight) < 1e6:
        move = settings.optimizer.move(weight, move, memory, settings)
        path.append(weight := weight + move)
    return path


CHECKS = {"gate": _gate, "optimizer": _optimizer, "loss": _loss, "neuron_type": _neuron}
