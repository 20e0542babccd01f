"""Make a network and its data ready to run, whether they are plain rows or sequences."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from synnet.engine.plan import Floats, Plan
from synnet.network.rows import (
    as_row,
    as_rows,
    as_samples,
    as_target,
    check_targets,
    encode_inputs,
    encode_row,
    encode_samples,
    encode_target,
)
from synnet.network.sequences import as_sequence_targets, as_sequences, flatten, unflatten
from synnet.network.unrolling import check_unrolling

if TYPE_CHECKING:
    from synnet.network import Network


class Samples(NamedTuple):
    """One flat row for each sample. For sequences, that holds `steps` time steps."""

    X: Floats
    Y: Floats
    steps: int | None = None
    lengths: tuple[int, ...] = ()

    @property
    def most_targets(self) -> int:
        """The most time steps with a target in one sample."""
        if self.steps is None:
            return 1
        firsts = self.Y.reshape(len(self.Y), self.steps, -1)[..., 0]
        return int(np.isfinite(firsts).sum(axis=1).max())

    def shaped(self, rows: Floats) -> Any:
        """Give rows of results the shape that the samples came in."""
        return rows if self.steps is None else unflatten(rows, self.steps, self.lengths)

    def check(self, plan: Plan) -> None:
        """Refuse a network that an edit has made unfit for these samples."""
        if self.steps is None:
            plan.refuse_delays()
        targets = self.Y.reshape(-1, len(plan.outputs))
        check_targets(plan, targets[~np.isnan(targets[:, 0])])

    def stretched(self, steps: int | None) -> Samples:
        """Return the same samples, filled up to more time steps."""
        if self.steps is None or steps is None or steps <= self.steps:
            return self
        X, Y = (
            flatten([*rows.reshape(len(rows), self.steps, -1)], steps, filler)
            for rows, filler in ((self.X, 0.0), (self.Y, np.nan))
        )
        return self._replace(X=X, Y=Y, steps=steps)


def read_inputs(thing: Any, net: Network, X: Any) -> Samples:
    """Check the inputs for `net`. `thing` is the network itself, or a model that encodes for it."""
    if not net.recurrent:
        rows = as_rows(encode_inputs(thing, X), net.plan().inputs)
        return Samples(rows, rows[:, :0])
    return _of_sequences(net, as_sequences(net.plan(), X), None)


def read_samples(thing: Any, net: Network, X: Any, Y: Any, names: Any = "XY") -> Samples:
    """Like `read_inputs`, with the targets."""
    plan = net.plan()
    if not net.recurrent:
        return Samples(*as_samples(plan, *encode_samples(thing, X, Y), names))
    inputs = as_sequences(plan, X, names[0])
    return _of_sequences(net, inputs, as_sequence_targets(plan, Y, [*map(len, inputs)], names[1]))


def read_batch(thing: Any, net: Network, x: Any, target: Any) -> Samples:
    """Like `read_samples`, for one sample or, if the network has batches, for the rows of one."""
    if net.recurrent:
        return read_samples(thing, net, [x], [target])
    if net.batch_size != 1 and np.ndim(x) == 2:
        return read_samples(thing, net, x, target)
    plan = net.plan()
    row = as_row(encode_row(thing, x), plan.inputs, "the input")
    check_targets(plan, targets := as_target(plan, encode_target(thing, target))[None])
    return Samples(row[None], targets)


def _of_sequences(net: Network, inputs: list[Floats], targets: list[Floats] | None) -> Samples:
    lengths = tuple(map(len, inputs))
    check_unrolling(net.plan(), steps := max(lengths))  # before any filling up
    X = flatten(inputs, steps, 0.0)
    return Samples(
        X, X[:, :0] if targets is None else flatten(targets, steps, np.nan), steps, lengths
    )


def runnable(thing: Any, net: Network, X: Any, Y: Any) -> tuple[Plan, Samples]:
    """Return the samples, and a plan that runs them: for sequences, an unrolled one."""
    samples = read_samples(thing, net, X, Y)
    return net.plan(samples.steps), samples
