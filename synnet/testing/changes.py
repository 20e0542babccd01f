"""General ways to get a term of the rule wrong. Each takes its value, and returns another."""

import math
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import combinations, product
from statistics import fmean
from types import SimpleNamespace
from typing import Any, NamedTuple

from synnet.engine.plan import Floats
from synnet.rule.gates import GATES, Gate, Softmax, sign
from synnet.rule.neuron import Neuron
from synnet.rule.optimizers import OPTIMIZERS
from synnet.rule.settings import Settings
from synnet.testing.terms import Change, Site

USUAL_GATES = [GATES[name] for name in ("sigmoid", "tanh", "relu", "linear", "leaky_relu")]
WRONG_FORMULA = "wrong formula for the slope"

type Index = Callable[[Site], tuple[int, int]]  # gives a loop's index, and its length


class Slip(NamedTuple):
    """A change, with the words for it. Where it makes no sense, it raises a LookupError."""

    kind: str
    words: str  # which follow the name of a term
    change: Change


ZERO = Slip("term left out", "is always 0", lambda value, site: 0.0)
ONE = Slip("term left out", "is left out", lambda value, site: 1.0)
FLIPPED = Slip("flipped sign", "has the wrong sign", lambda value, site: -value)
OF_ANY_NUMBER = [
    FLIPPED,
    Slip("size lost", "is replaced by its sign", lambda value, site: sign(value)),
    Slip("sign lost", "has lost its sign", lambda value, site: abs(value)),
    Slip("term squared", "is squared", lambda value, site: value * value),
]

# Scaled by another number that is at hand.

BY_ROWS = Slip(
    "not divided by the batch size", "is the sum over the batch's rows", lambda v, s: v * s.rows
)
PER_ROW = Slip(
    "divided once too often", "is divided by the batch size once more", lambda v, s: v / s.rows
)
NO_RATE = Slip(
    "another rate", "is not multiplied by the rate", lambda v, s: v / s.run.plan.settings.rate
)
RATE_AGAIN = Slip(
    "another rate", "is multiplied by the rate once more", lambda v, s: v * s.run.plan.settings.rate
)
AVERAGED = Slip(
    "momentum misapplied",
    "is scaled by 1 − momentum, as in a moving average",
    lambda value, site: value * (1 - site.run.plan.settings.momentum),
)
SLOPE_AGAIN = Slip(
    "slope used twice",
    "is multiplied by the slope once more",
    lambda value, site: value * Neuron.slope(site.neuron),
)
NO_SLOPE = Slip("slope left out", "lacks the slope", lambda v, site: site.run.blame[site.neuron])
SLOPE_ADDED = Slip(
    "+ for ×",
    "has the slope added, where it should be a factor",
    lambda _, site: site.run.blame[site.neuron] - Neuron.slope(site.neuron),
)


def _divided_by(words: str, size: Callable[[Site], int]) -> Slip:
    words = f"is divided by the number of {words}, not of rows"
    return Slip("divided by the wrong size", words, lambda v, site: v * site.rows / size(site))


WRONG_DIVISORS = [
    _divided_by("the network's inputs", lambda site: len(site.run.plan.inputs)),
    _divided_by("the network's outputs", lambda site: len(site.run.plan.outputs)),
    _divided_by("its layer's inputs", lambda site: len(site.neuron.synapses_in)),
    _divided_by("its layer's neurons", lambda site: len(site.layer)),
]


def times(factor: float) -> Slip:
    if math.isclose(factor, -1):
        return FLIPPED
    return Slip("another rate", f"is {factor:.6g} times the correct one", lambda v, s: v * factor)


# Taken from the wrong time or place.

NEVER_ZEROED = Slip(
    "never reset", "is added to all its earlier values", lambda v, site: v + sum(site.earlier)
)
STALE = Slip("stale value", "is that of the step before", lambda v, s: [0.0, *s.earlier][-1])
FIRST_KEPT = Slip("stale value", "stays at its start value", lambda v, s: [*s.earlier, v][0])
CARRIED = Slip(
    "sum not reset between neurons",
    "starts from that of the neuron before",
    lambda value, site: value + sum(map(site.at, site.layer[: site.place])),
)
LAYER_SUM = Slip(
    "errors summed over the layer",
    "is summed over the whole layer, as by a sum with no axis",
    lambda value, site: sum(map(site.at, site.layer)),
)
LAYER_MEAN = Slip(
    "mean over the layer",
    "is averaged over the whole layer, as by a mean with no axis",
    lambda value, site: sum(map(site.at, site.layer)) / len(site.layer),
)
OF_A_NEURON = [
    CARRIED,
    LAYER_SUM,
    LAYER_MEAN,
    Slip("wrong index", "is that of the layer's first neuron", lambda v, s: s.at(s.layer[0])),
    Slip("wrong index", "is that of the layer's last neuron", lambda v, s: s.at(s.layer[-1])),
]
ROW_MEAN = Slip(
    "rows averaged too early",
    "is averaged over the batch before it is used",
    lambda value, site: sum(site.all_rows(site.part)) / site.rows,
)


def _mean_square(value: float, site: Site) -> float:
    return fmean(each * each for neuron in site.layer for each in site.all_rows(neuron))


THE_LOSS = Slip("loss used as its gradient", "is replaced by the loss itself", _mean_square)


def _transposed(value: float, site: Site) -> Any:
    source, dest, net = site.part.source, site.part.dest, site.run.net
    before, after = site.run.position[source][0], site.run.position[dest][0]
    if len(net.columns[before]) != len(net.columns[after]):
        return value
    return site.at(net[site.like(dest, before).name, site.like(source, after).name])


def _weight_below(value: float, site: Site) -> float:
    source, dest = site.like(site.neuron, site.depth - 1), site.like(site.part.dest, site.depth)
    return site.run.net[source.name, dest.name].weight


TRANSPOSED = Slip("missing transpose", "is taken from the transposed matrix", _transposed)
WEIGHT_BELOW = Slip("wrong layer", "is taken from the matrix one layer too low", _weight_below)
ERROR_ABOVE = Slip(
    "wrong layer", "is that of the layer after", lambda _, s: s.like(s.neuron, s.depth + 1).error
)


def _counted(kind: str, words: str, index: Index, count: Callable[[int, int], float]) -> Slip:
    return Slip(kind, words, lambda value, site: value * count(*index(site)))


def of_a_loop(what: str, index: Index) -> Iterator[Slip]:
    yield _counted("loop one short", f"leaves out the last {what}", index, lambda i, n: i < n - 1)
    yield _counted("loop one short", f"leaves out the first {what}", index, lambda i, n: i > 0)


def of_a_sum(what: str, index: Index) -> Iterator[Slip]:
    one, last = f"one {what} only", f"comes from the last {what} only, as with = for +="
    yield _counted(one, last, index, lambda i, n: i == n - 1)
    yield _counted(one, f"comes from the first {what} only", index, lambda i, n: i == 0)
    yield from of_a_loop(what, index)
    if what == "row":  # which is a mean already
        yield _counted(one, "is that of the last row alone", index, lambda i, n: n * (i == n - 1))
        yield _counted(one, "is that of the first row alone", index, lambda i, n: n * (i == 0))
    else:
        yield _counted("mean for a sum", f"is a mean over the {what}s", index, lambda i, n: 1 / n)


# Replaced by another quantity.


def slope_by(gate: Gate, neuron: Neuron) -> float:
    """Return a neuron's slope by the formula of a gate that it may not have."""
    return gate.derivative(neuron.activation, neuron.gate_output) * neuron.scale


def slopes() -> Iterator[Slip]:
    """Yield the gate's formula on other values, other gates' formulas, and misremembered ones."""

    def of(words: str, read: Callable[[Site], float]) -> Iterator[Slip]:
        def as_activation(_: float, site: Site) -> float:
            gate, a = site.neuron.gate, read(site)
            return gate.derivative(a, gate.calculate(a)) * site.neuron.scale

        def as_output(_: float, site: Site) -> float:
            return site.neuron.gate.derivative(read(site), read(site)) * site.neuron.scale

        kind = "slope of the wrong value"
        yield Slip(kind, f"is worked out with {words} in place of the activation", as_activation)
        yield Slip(kind, f"is worked out with {words} in place of the output", as_output)

    def another(gate: Gate) -> Slip:
        words = f"has the formula of the {gate.name} gate"
        return Slip("slope of another gate", words, lambda _, site: slope_by(gate, site.neuron))

    def formula(*terms: tuple[int, str]) -> Slip:
        def change(_: float, site: Site) -> float:
            a, y = site.neuron.activation, site.neuron.output
            values = {"1": 1, "y": y, "y²": y * y, "a": a, "ay": a * y}
            return sum(count * values[name] for count, name in terms)

        signs = {1: "+ ", -1: "− ", -2: "− 2"}
        text = " ".join(signs[count] + name for count, name in terms if count).removeprefix("+ ")
        where = "a is the activation and y" if "a" in text else "y is"
        return Slip(WRONG_FORMULA, f"is taken as {text}, where {where} the output", change)

    yield from of("the output", lambda site: site.neuron.gate_output)
    yield from of("the activation", lambda site: site.neuron.activation)
    yield from of("the gradient that comes back", lambda site: -site.run.blame[site.neuron])
    yield from of("the blame that comes back", lambda site: site.run.blame[site.neuron])
    yield from of("the output of the layer before", lambda s: s.like(s.neuron, s.depth - 1).output)
    yield from of("the output of the layer after", lambda s: s.like(s.neuron, s.depth + 1).output)
    yield from map(another, USUAL_GATES)
    for one, linear, square in [*product((1, 0), (0, -1, 1), (0, 1, -1)), (1, -2, 1)]:
        if linear or square:
            yield formula((one, "1"), (linear, "y"), (square, "y²"))
    yield from (formula((1, first), (-1, "ay")) for first in ("1", "y", "a"))
    yield Slip(WRONG_FORMULA, "is 1 minus the right one", lambda slope, site: 1 - slope)


def _activation_of_source(value: float, site: Site) -> float:
    return value if site.part.source.role == "input" else float(site.part.source.activation)


INPUTS = [
    Slip("wrong input", "is the neuron's own output", lambda _, site: site.neuron.output),
    Slip(
        "wrong input",
        "is taken from the layer's own outputs",
        lambda _, site: site.like(site.part.source, site.depth).output,
    ),
    Slip("wrong input", "is the source's activation, before its gate", _activation_of_source),
    Slip(
        "wrong input",
        "is taken from the network's inputs",
        lambda _, site: site.like(site.part.source, 0).output,
    ),
    Slip(
        "wrong index",
        "is chosen by the neuron's index, not the source's",
        lambda _, site: site.like(site.neuron, site.depth - 1).output,
    ),
]


def _ungated(total: float, site: Site) -> float:
    hidden = (each for each in site.neuron.synapses_in if each.source.role != "input")
    return total + sum(s.weight * (s.source.activation - s.source.output) for s in hidden)


def _another_target(words: str, pick: Callable[[Floats], float]) -> Slip:
    def change(miss: float, site: Site) -> float:
        targets = site.run.batch.Y[:, site.place]
        return float(miss + pick(targets) - targets[site.run.row])

    return Slip("wrong index", f"uses the {words}", change)


WRONG_TARGETS = [
    _another_target("classes of all the rows, as by p[:, y]", max),
    _another_target("target of the batch's first row", lambda targets: targets[0]),
    _another_target("target of the batch's last row", lambda targets: targets[-1]),
]
UNGATED_SUM = Slip("gate left out", "takes its sources' activations, before their gates", _ungated)
UNGATED_MISS = Slip(
    "gate left out",
    "is taken from the activation, before the gate",
    lambda miss, site: miss + site.neuron.output - site.neuron.activation,
)


def softmax(activations: Sequence[float]) -> list[float]:
    neurons: Any = [SimpleNamespace(activation=a) for a in activations]
    Softmax.normalise(neurons)
    return [neuron.output for neuron in neurons]


def softmax_over(neurons: Callable[[Site], Sequence[Neuron]]) -> Change:
    """Return a change of the output, which shares it out among all the rows of some neurons."""

    def change(value: float, site: Site) -> float:
        site.run.present["activation of output", site.neuron].append(site.neuron.activation)
        every = [site.neuron, *(each for each in neurons(site) if each is not site.neuron)]
        activations = [a for each in every for a in site.all_rows(each, "activation of output")]
        return softmax(activations)[site.run.row]

    return change


def softmax_twice(value: float, site: Site) -> float:
    shares = [neuron.output for neuron in site.layer]
    misses = site.run.batch.Y[site.run.row] - softmax(shares)
    return float(shares[site.place] * (misses[site.place] - misses @ shares))


def another_gate(gate: Gate) -> Slip:
    return Slip("another gate", f"is {gate.name}", lambda _, site: gate)


def gate_before_softmax(gate: Gate) -> Slip:
    def change(_: float, site: Site) -> float:
        return softmax([gate.calculate(neuron.activation) for neuron in site.layer])[site.place]

    return Slip("gate before softmax", f"goes through {gate.name} before the softmax", change)


def slope_before_softmax(gate: Gate) -> Change:
    """Return a change of the error, which takes it back through that gate too."""

    def change(error: float, site: Site) -> float:
        activation = site.neuron.activation
        return error * gate.derivative(activation, gate.calculate(activation))

    return change


def _penalty(name: str, words: str, factor: Callable[[Site], float]) -> Slip:
    def change(given: Settings, site: Site) -> Settings:
        return _with(given, **{name: getattr(given, name) * factor(site)})

    return Slip("penalty misapplied", f"has {name} {words}", change)


def penalties(settings: Settings) -> Iterator[Slip]:
    """Yield changes to the penalties that are in use. Only weights have them."""
    for name in filter(lambda name: getattr(settings, name), ("weight_decay", "l1")):
        yield _penalty(name, "left out", lambda site: 0)
        yield _penalty(name, "with the wrong sign", lambda site: -1)
        yield _penalty(name, "doubled", lambda site: 2)
        yield _penalty(name, "without the rate", lambda site: 1 / site.run.plan.settings.rate)
        yield _penalty(name, "divided by the batch size", lambda site: 1 / site.rows)


def settings_of(settings: Settings) -> Iterator[Slip]:
    """Yield changes to the clipping and to the optimizer."""

    def held(names: tuple[str, ...]) -> Slip:
        change = with_memory(**{name: memory[name] for name in names})
        return Slip("optimizer's memory lost", f"forgets {' and '.join(names)} each time", change)

    def another(name: str) -> Slip:
        def change(given: Settings, site: Site) -> Settings:
            if not site.earlier:
                site.part.memory = optimizer.new_memory()
            return _with(given, optimizer=optimizer)

        optimizer = OPTIMIZERS[name]
        return Slip("another optimizer", f'follows the optimizer "{name}"', change)

    if settings.clip:
        yield _penalty("clip", "left out", lambda site: 0)
    memory = settings.optimizer.memory
    for count in {1, 2, len(memory)} - {0}:
        yield from map(held, combinations(memory, count))
    yield from (another(name) for name in OPTIMIZERS if name != settings.optimizer.name)


def _with(settings: Settings, **values: object) -> Settings:
    """Unlike `replace`, this skips the checks, which are slow and would refuse some mistakes."""
    vars(changed := copy(settings)).update(values)
    return changed


def with_memory(**values: float) -> Change:
    """Return a change of the settings, which first overwrites part of the optimizer's memory."""

    def change(settings: Settings, site: Site) -> Settings:
        vars(site.part.memory).update(values)
        return settings

    return change
