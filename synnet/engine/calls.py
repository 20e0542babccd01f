"""The short jobs: train on one sample, and predict or judge many rows."""

import math

import numpy as np

from synnet.engine.choose import choose_machine
from synnet.engine.divergence import diverged, first_non_finite
from synnet.engine.plan import Floats, Plan
from synnet.engine.state import State, is_finite

PREDICT_COST = 0.25  # of a training sample


def train_one(plan: Plan, x: Floats, target: Floats) -> float:
    """Train on one sample and return its loss, or leave the network as it was."""
    before = State(plan)
    try:
        plan.wake()
        try:
            loss = plan.train(x, target)
        except OverflowError:
            loss = math.inf
        if math.isfinite(loss) and all(map(is_finite, plan.active)):
            return loss
        before.restore()
        raise diverged(plan, first_non_finite(plan, x, target))
    except BaseException:
        before.restore()
        raise


def judge(plan: Plan, X: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return each row's outputs and its loss, with nothing dropped or changed."""
    machine = choose_machine(plan, len(X) * PREDICT_COST)
    parts = (machine.predict(X[rows], Y[rows]) for rows in _batches(plan, len(X)))
    outputs, losses = map(np.concatenate, zip(*parts, strict=True))
    return outputs, losses


def predict(plan: Plan, X: Floats, engine: str = "auto") -> Floats:
    """Return one row of outputs for each row of inputs."""
    machine = choose_machine(plan, len(X) * PREDICT_COST, engine, training=False)
    parts = [machine.predict(X[rows])[0] for rows in _batches(plan, len(X))]
    return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _batches(plan: Plan, rows: int) -> list[slice]:
    """Split the rows, so that Ctrl-C gets through between batches."""
    synapses = sum(len(neuron.synapses_in) + 10 for neuron in plan.active)
    batch = max(64, 200_000_000 // synapses)
    return [slice(i, i + batch) for i in range(0, rows, batch)]
