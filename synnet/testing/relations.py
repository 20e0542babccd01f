"""Say how a wrong array relates to the right one, from the numbers alone."""

from collections.abc import Callable

import numpy as np

from synnet.engine.plan import Floats
from synnet.stepping.explain.typesetting import figure


def factor_between(actual: Floats, expected: Floats, tolerance: float) -> float | None:
    """Return the one number that turns `expected` into `actual`, if there is one."""
    size = np.vdot(expected, expected)
    factor = float(np.vdot(actual, expected) / size) if size else 1.0
    return factor if (abs(actual - factor * expected) <= tolerance).all() else None


def relation(
    actual: Floats, steps: Floats, shares: Callable[[], list[Floats]], tolerance: float, noun: str
) -> str:
    """Describe an array's wrong move or gradient, which `noun` names.

    `steps` has the right ones so far, ending with this one. `shares` gives each row's gradient.
    """
    right = steps[-1]

    def matches(other: Floats) -> bool:
        return other.shape == actual.shape and bool((abs(actual - other) <= tolerance).all())

    def multiple(of: Floats) -> float | None:  # any one number is a multiple of any other
        return factor_between(actual, of, tolerance) if np.count_nonzero(of) > 1 else None

    if not np.isfinite(actual).all():
        return "has numbers that are not finite"
    if matches(0 * right):
        return "did not move" if noun == "move" else f"its {noun} is all 0"
    wrong = abs(actual - right) > tolerance
    if wrong.any() and (abs(actual[wrong]) <= tolerance).all():
        what = "did not move" if noun == "move" else "are 0"
        return f"{wrong.sum():,} of its {wrong.size:,} numbers {what}, and the others are right"
    if matches(-right):
        return f"its {noun} has the wrong sign"
    if matches(right.T):
        return f"its {noun} is the right one, transposed"
    if matches(steps.sum(axis=0)):
        return f"its {noun} is the right one plus all the earlier ones"
    if factor := multiple(right):
        return f"its {noun} is {figure(factor, 6)} times the right one"
    for row, share in enumerate(shares()):
        if multiple(share):
            return f"its {noun} comes from row {row} of the batch alone"
    for words, value in ("sum", right.sum()), ("mean", right.mean()):
        if matches(np.full_like(right, value)):
            return f"every number has the same {noun}: the {words} of the right ones"
    if right.ndim == 2 and min(right.shape) > 1:
        for words, mine, theirs in ("into", actual, right), ("out of", actual.T, right.T):
            if all(factor_between(*pair, tolerance) for pair in zip(mine, theirs, strict=True)):
                cause = "errors" if words == "into" else "inputs"
                return f"the weights {words} each neuron share a wrong factor: check the {cause}"
    worst = figure(float(abs(actual - right).max()), 3)
    return f"its {noun} is wrong in {wrong.sum():,} of {wrong.size:,} numbers, by up to {worst}"
