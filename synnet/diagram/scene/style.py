"""The options of a diagram that decide where things go."""

import math
from typing import NamedTuple

from synnet.rule.neuron import Neuron

MARGIN = 14.0
CENTIMETRE = 72 / 2.54
LEAST_ZOOM = 6 / 7  # at which the smallest text is printed at 6 points


class Style(NamedTuple):
    flow: complex  # the unit step from the inputs to the outputs
    stepping: bool  # keep room for each neuron's error, and number the synapses by fans
    digits: int | None
    every_weight: bool
    bare: bool  # keep no room for numbers
    width: float | None  # in points, as printed
    focus: str | None
    max_neurons: int | None
    images: bool | None  # None: if the network has any
    unroll: int | bool | None  # None: if it has the names of an unrolled one
    outline: bool  # find no spots for numbers
    steps: int | None  # of the sequence under way
    times: range | None  # those of them to draw
    packed: bool = False  # the outputs' numbers stand beside them, so that they come closer
    # These are tried in turn, until the picture meets the options above.
    narrow: bool = False  # names stand under inputs and outputs, not beside them
    gap: float = math.inf  # the most between two columns
    spread: float = 1.0  # moves all neurons apart by this factor
    overlap: bool = False  # a number may lie across other synapses

    def packs(self, neuron: Neuron) -> bool:
        return self.packed and not self.narrow and neuron.role == "output"

    @property
    def widest(self) -> str:
        """About the widest text that `short` gives."""
        return "−0.0" + "8" * (self.digits or 2)

    @property
    def margin(self) -> float:
        return MARGIN if self.width is None else 4

    @property
    def most_width(self) -> float:
        return (self.width or math.inf) / LEAST_ZOOM
