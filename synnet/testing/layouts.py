"""The ways in which a network's numbers can be handed to code on arrays."""

from typing import Any, NamedTuple

import numpy as np

from synnet.engine.plan import Floats
from synnet.testing.sample_numbers import Batch


class Layout(NamedTuple):
    biases: bool  # or thresholds
    transposed: bool = False  # whether a matrix has a column for each neuron
    samples: str = "flat"  # or "rows" or "columns"
    targets: str = "alike"  # or "classes", or "flat" for the one output of several rows
    vectors: str = "flat"  # the shape of biases; or "rows" or "columns"
    gradients: bool = False  # whether the code returns those, and moves nothing

    @property
    def notation(self) -> str:
        return "bias" if self.biases else "threshold"

    def data(self, batch: Batch) -> tuple[Any, Any]:
        x, target = (laid_out(rows, self.samples) for rows in (batch.X, batch.Y))
        if self.targets == "classes":
            classes = batch.Y.argmax(axis=1)
            return x, classes[0] if self.samples == "flat" else classes
        return x, target.ravel() if self.targets == "flat" else target

    def describe(self, batch: Batch) -> str:
        x, target = self.data(batch)
        targets = "class numbers" if self.targets == "classes" else "target"
        return (
            f"{'biases to add' if self.biases else 'thresholds to subtract'}, "
            f"x of shape {x.shape} and {targets} of shape {np.shape(target)}"
            f"{', and taken to return gradients' if self.gradients else ''}."
        )


def laid_out(rows: Floats, how: str) -> Floats:
    return np.array({"flat": rows[0], "rows": rows, "columns": rows.T}[how])
