"""Mistakes to try: each term of the rule, with each general change that makes sense for it.

Their words are filled in from `WORDS`, so that code with biases is told about biases.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from synnet.rule.gates import GATES, Softmax
from synnet.rule.losses import CrossEntropy
from synnet.testing import changes as c
from synnet.testing.changes import Slip
from synnet.testing.runs import MEANS, Reduction, Task
from synnet.testing.terms import Change, Site

MOMENTUM = "momentum misapplied"
UPDATED = "already-updated weights"
UNTRAINED = "thresholds not trained"
FORWARDS = "layers walked forwards"
WORDS = {
    "bias": {"threshold": "bias", "thresholds": "biases", "joined": "added to", "sign": "+"},
    "threshold": {
        "threshold": "threshold", "thresholds": "thresholds", "joined": "taken from", "sign": "−",
    },
}  # fmt: skip


class Mistake(NamedTuple):
    kind: str
    words: str
    changes: tuple[tuple[str, Change], ...]  # each with the term of `Changed` that it is made to
    roles: tuple[str, ...] = ("hidden", "output")  # of the neurons that can make it

    def also(self, term: str, change: Change) -> "Mistake":
        return self._replace(changes=(*self.changes, (term, change)))


class Term(NamedTuple):
    """A quantity of the rule, as a student would speak of it."""

    words: str
    advice: str
    names: tuple[str, ...]  # in `Changed`
    roles: tuple[str, ...] = ("hidden", "output")

    def __call__(self, slip: Slip, kind: str = "", advice: str = "") -> Mistake:
        changes = tuple((name, slip.change) for name in self.names)
        words = f"{self.words} {slip.words}. {advice or self.advice}"
        return Mistake(kind or slip.kind, words, changes, self.roles)


class Terms(NamedTuple):
    """One quantity of the weights and thresholds together, and of each alone."""

    both: Term
    weights: Term
    thresholds: Term


def _terms(name: str, words: str, advice: str) -> Terms:
    weight, threshold = f"weight {name}", f"threshold {name}"
    return Terms(
        Term(words.format("each weight and {threshold}"), advice, (weight, threshold)),
        Term(words.format("each weight"), advice, (weight,)),
        Term(words.format("each {threshold}"), advice, (threshold,)),
    )


SUMS = "A neuron's sum starts at 0, and adds weight × input for each of its sources."
BLAMES = "A neuron's blame starts at 0, and adds weight × error for each neuron that it feeds."
ERRORS = "A neuron's error is its own slope × its own blame."
MEAN = "A batch's gradient is the mean over its rows, for each number apart."
SIGNS = "A {threshold} is {joined} the sum, so it moves by {sign}rate × error."
DESCENT = "Each number moves by −rate × its own gradient, which is worked out afresh each time."

GATE = Term("The gate", "If it should be, check on a network that has that gate.", ("gate",))
WEIGHT = Term("Each weight in the forward pass", SUMS, ("weight",))
SUMMANDS = Term("The weighted sum", SUMS, ("weight",))
SUM = Term("The weighted sum", SUMS, ("sum",))
THRESHOLD = Term(
    "The {threshold} in the forward pass", "It must be {joined} the sum.", ("threshold",)
)
ACTIVATION = Term("The activation", SUMS, ("activation",))
OUTPUT = Term("The output", "The loss takes the gate's output.", ("output",), ("output",))
MISS = Term("The miss", "It must be target − output, for each output.", ("miss",), ("output",))
SLOPE = Term("The slope", "It must be the derivative of the neuron's gate.", ("slope",))
BACK_WEIGHT = Term("Each weight that carries an error back", BLAMES, ("back weight",), ("hidden",))
BLAME_SUMMANDS = BACK_WEIGHT._replace(words="The blame")
BLAME = Term("The blame", BLAMES, ("blame",), ("hidden",))
ERROR = Term("The error", ERRORS, ("error",))
BACK_ERROR = Term("The error that is passed back", ERRORS, ("back error",))
INPUT = Term("The input in a weight's gradient", "It must be the source's output.", ("input",))
UPDATE_ERRORS = _terms("error", "The error in the update of {}", ERRORS)
SHARES = _terms("error", "The gradient of {}", MEAN)
GRADIENTS = _terms("gradient", "The gradient of {}", DESCENT)
BATCH_MEANS = _terms(
    "gradient", "The gradient of {}", "Check which axis holds the rows, and then the rate."
)
MOVES = _terms("move", "The move of {}", DESCENT)
LOOPS = _terms("move", "The loop that moves {}", "Check the ends of its range.")
LAST_MOVES = _terms(
    "last move", "For momentum, the last move of {}", "Add momentum × the whole last move."
)
KEPT = _terms("kept", "The previous value of {}", "At every move, store the value from before it.")
UPDATES = _terms("settings", "The update of {}", "Compare it with the working below.")


def usual_mistakes(task: Task) -> Iterator[Mistake]:
    """Yield the mistakes that have a name or advice of their own. They are tried first."""
    settings, output = task.net.settings, task.net.outputs[0]
    yield BACK_WEIGHT(
        Slip(UPDATED, "has already moved", lambda _, site: site.all_rows(site.part, "moved")[0]),
        advice="Use the weights of the forward pass: find every error before any weight moves.",
    )
    advice = "The error must be multiplied by it, except at a cross-entropy output."
    yield SLOPE(Slip("slope left out", "is left out", lambda _, s: s.neuron.scale), advice=advice)
    yield BACK_ERROR(c.NO_SLOPE)
    yield MOVES.both(c.ZERO, "nothing moves", "Are the new values stored, and in every layer?")
    yield MOVES.weights(c.ZERO, "nothing moves", "Are the new weights stored, and in every layer?")
    yield (untrained := MOVES.thresholds(c.ZERO, UNTRAINED, "It must learn too, as a weight does."))
    words = "The {thresholds} play no part at all. Each neuron has one, and it learns too."
    yield Mistake(UNTRAINED, words, untrained.changes + THRESHOLD(c.ZERO).changes)
    advice = "With error = target − output, add each move; with output − target, subtract it."
    yield from (term(c.FLIPPED, advice=advice) for term in (GRADIENTS.both, GRADIENTS.weights))
    yield (uphill := GRADIENTS.thresholds(c.FLIPPED, advice=SIGNS))
    yield Mistake(
        "biases and thresholds mixed up",
        "A threshold is subtracted from the sum, and a bias is added. Your code keeps to one and "
        "was given the other. It gets biases with biases=True, and thresholds with biases=False.",
        uphill.changes + THRESHOLD(c.FLIPPED).changes,
    )
    advice = f'{MEAN} If your loss is meant to be a sum over the rows, pass mean_over="nothing".'
    yield GRADIENTS.both(c.BY_ROWS, advice=advice)
    yield from _other_reductions(task)
    yield GRADIENTS.thresholds(c.NO_RATE, "rate left off the thresholds")
    if settings.batched:
        yield from (BATCH_MEANS.both(slip) for slip in c.WRONG_DIVISORS)
    yield from _in_the_inner_loop()
    advice = "Set the gradients to 0 before each step."
    yield from (term(c.NEVER_ZEROED, "gradients never zeroed", advice) for term in GRADIENTS)
    if isinstance(settings.loss, CrossEntropy):
        advice = "With this loss the slope cancels out: an output's error is target − output."
        kept = ERROR(c.SLOPE_AGAIN, "slope kept under cross-entropy", advice)
        yield kept._replace(roles=("output",))
    if isinstance(output.gate, Softmax):
        yield from _softmax_mistakes(task)
    if settings.momentum:
        yield from _momentum_mistakes()
    late = Slip(UPDATED, "is given the new value", lambda _, site: _value(site))
    yield KEPT.both(late)
    yield KEPT.both(c.FIRST_KEPT, "prev_weight not kept")
    if settings.optimizer.name == "adam":
        kind, advice = "no bias correction", "Divide each mean by 1 − β to the power of the step."
        for power, words in (0.0, "lacks Adam's correction"), (1.0, "is corrected as on step 1"):
            slip = Slip(kind, words, c.with_memory(beta1_power=power, beta2_power=power))
            yield UPDATES.both(slip, advice=advice)
    if len(task.sizes) > 3:
        yield from _walked_forwards()


def other_mistakes(task: Task) -> Iterator[Mistake]:
    """Yield each term with each change."""
    settings = task.net.settings
    by_row = [*c.of_a_sum("row", lambda site: (site.run.row, site.rows))]
    replaced = Slip("= for +=", "replaces its value", lambda move, s: move - _kept(s))
    from_value = Slip(
        "never reset", "is summed from its value, not from 0", lambda g, s: g + _value(s) / s.rows
    )
    decayed = Slip(
        "penalty misapplied",
        "has weight decay in it",
        lambda gradient, site: gradient + settings.weight_decay * site.neuron.threshold,
    )
    outputs = [
        Slip("gate left out", "is taken before its gate", lambda _, s: s.neuron.activation),
        Slip("gate used twice", "is gated again", lambda y, site: site.neuron.gate.calculate(y)),
        Slip("output rounded", "is rounded to 0 or 1", lambda y, site: float(y > 0.5)),
    ]
    table: list[tuple[Sequence[Term], Iterable[Slip]]] = [
        ([GATE], map(c.another_gate, c.USUAL_GATES)),
        ([UPDATES.both], c.settings_of(settings)),
        ([UPDATES.weights], c.penalties(settings)),
        ([SLOPE], c.slopes()),
        (UPDATE_ERRORS, [c.NO_SLOPE, c.ERROR_ABOVE]),
        ([ERROR, BACK_ERROR, *UPDATE_ERRORS], [c.SLOPE_AGAIN]),
        ([BACK_WEIGHT, WEIGHT, GRADIENTS.weights], [c.TRANSPOSED]),
        ([BACK_WEIGHT], [c.ONE, c.WEIGHT_BELOW, c.FIRST_KEPT]),
        ([INPUT], [*c.INPUTS, c.ONE, c.STALE]),
        ([BLAME_SUMMANDS], c.of_a_sum("term", _index)),
        ([SUMMANDS], c.of_a_sum("source", _index)),
        ([LOOPS.weights], c.of_a_loop("source", _index)),
        (LOOPS, c.of_a_loop("neuron", lambda site: (site.place, len(site.layer)))),
        (SHARES, by_row * settings.batched),
        ([GRADIENTS.thresholds, BLAME, SUM, ACTIVATION, MISS, SLOPE], c.OF_A_NEURON),
        ([THRESHOLD, BLAME, SLOPE, ACTIVATION, MISS], c.OF_ANY_NUMBER),
        ([THRESHOLD], [c.ZERO]),
        ([MISS], [c.THE_LOSS, c.UNGATED_MISS, *c.WRONG_TARGETS]),
        ([ERROR], [c.SLOPE_ADDED]),
        ([SUM], [c.UNGATED_SUM]),
        ([BLAME, SUM, ACTIVATION, ERROR], [c.NEVER_ZEROED, c.STALE]),
        (GRADIENTS, [c.STALE, c.NO_RATE, c.RATE_AGAIN, from_value]),
        ([*GRADIENTS, BLAME, ERROR], [c.BY_ROWS, c.PER_ROW] * settings.batched),
        ([BATCH_MEANS.weights, BATCH_MEANS.thresholds], c.WRONG_DIVISORS * settings.batched),
        ([BACK_ERROR], [c.RATE_AGAIN]),
        ([INPUT, MISS, ERROR], [c.ROW_MEAN] * settings.batched),
        ([OUTPUT], outputs),
        (MOVES, [replaced]),
        ([GRADIENTS.thresholds], [decayed] * bool(settings.weight_decay)),
        ([UPDATES.weights, UPDATES.thresholds], c.settings_of(settings)),
    ]
    for terms, slips in table:
        yield from (term(slip) for term, slip in product(terms, slips))
    forward = GATE._replace(words="The gate in the forward pass, but not in the slope,")
    for gate in c.USUAL_GATES:
        yield forward(c.another_gate(gate)).also(
            "slope",
            lambda _, site: c.slope_by(site.run.task.net[site.neuron.name].gate, site.neuron),
        )


def _index(site: Site) -> tuple[int, int]:
    """Return a synapse's place among the neuron's incoming or outgoing ones, and their number."""
    neuron = site.neuron
    synapses = neuron.synapses_in if site.part.dest is neuron else neuron.synapses_out
    return synapses.index(site.part), len(synapses)


def _value(site: Site) -> float:
    return float(site.part.threshold if site.part is site.neuron else site.part.weight)


def _kept(site: Site) -> float:
    return float(site.part.prev_threshold if site.part is site.neuron else site.part.prev_weight)


def _other_reductions(task: Task) -> Iterator[Mistake]:
    def ratio(other: Reduction, rows: int) -> float:
        given = task.net.settings.loss, rows, task.sizes[-1]
        return other.factor(*given) / task.reduction.factor(*given)

    def mistake(other: Reduction) -> Mistake:
        changed = [each for each in vars(other).items() if each not in vars(task.reduction).items()]
        options = " and ".join(f"{name}={value!r}".replace("'", '"') for name, value in changed)
        words = (
            f"Each gradient is {ratio(other, len(task.batches[0].X)):.6g} times the correct one, "
            f"as if the loss were {MEANS[other.mean_over]}{'' if other.half else ', without the ½'}"
            f". If it is meant to be, pass {options}. If not, check that your code uses the "
            "network's rate."
        )
        changes = (("error", lambda error, site: error * ratio(other, site.rows)),)
        return Mistake("another rate", words, changes, ("output",))

    others = [Reduction(mean, half) for half in (True, False) for mean in MEANS]
    return (mistake(other) for other in others if other != task.reduction)


def _in_the_inner_loop() -> Iterator[Mistake]:
    """The repeated line may move the threshold, or only add to its gradient."""

    def repeated(value: float, site: Site) -> float:
        return value * len(site.neuron.synapses_in)

    words = (
        "Each {threshold} is updated once for every weight of its neuron. Take that line out of "
        "the loop over the sources."
    )
    for term in "threshold updates", "threshold gradient":
        yield Mistake("update repeated", words, ((term, repeated),))


def _momentum_mistakes() -> Iterator[Mistake]:
    def gradient_step(last_move: float, site: Site, rate: float = 1.0) -> float:
        """Return the last move without its momentum, divided by `rate`."""
        step, momentum = 0.0, site.run.plan.settings.momentum
        for move in [*site.earlier, last_move]:
            step = (move - momentum * step) / rate
        return step

    def bare_gradient(last_move: float, site: Site) -> float:
        return gradient_step(last_move, site, site.run.plan.settings.rate)

    advice = (
        "Keep each move for the next step. If your code is meant to have no momentum, check it on "
        "a network with momentum=0."
    )
    yield from (term(c.ZERO, MOMENTUM, advice) for term in LAST_MOVES)
    slips = [
        c.FLIPPED,
        Slip("", "is taken to be the previous weight", lambda move, site: _value(site) - move),
        Slip("", "is taken to be its value", lambda _, site: _value(site)),
        Slip("", "is only the last gradient step, without its momentum", gradient_step),
        Slip("", "is only the last gradient, without the rate or its momentum", bare_gradient),
    ]
    yield from (term(slip, MOMENTUM) for term, slip in product(LAST_MOVES, slips))
    yield GRADIENTS.both(c.AVERAGED, advice="Add the gradient step whole.")


def _softmax_mistakes(task: Task) -> Iterator[Mistake]:
    kind, advice = "softmax over the wrong axis", "Softmax shares out each row's outputs apart."
    whole, down = c.softmax_over(lambda site: site.layer), c.softmax_over(lambda site: ())
    yield OUTPUT(Slip(kind, "is shared out over the whole batch", whole), advice=advice)
    yield OUTPUT(Slip(kind, "is shared out down the batch's rows", down), advice=advice)
    sigmoid = GATES["sigmoid"].calculate
    slip = Slip("another gate", "is a sigmoid", lambda _, site: sigmoid(site.neuron.activation))
    yield OUTPUT(slip, advice=advice)
    hidden_gates = (neuron.gate for neuron in task.net.plan().hidden)
    for gate in dict.fromkeys([*hidden_gates, GATES["relu"], GATES["sigmoid"]]):
        extra = OUTPUT(c.gate_before_softmax(gate), advice="The last layer has no other gate.")
        yield extra
        yield extra.also("error", c.slope_before_softmax(gate))
    words = "Softmax is applied twice. PyTorch's cross-entropy applies it, so give it activations."
    yield Mistake("gate used twice", words, (("miss", c.softmax_twice),), ("output",))


def _walked_forwards() -> Iterator[Mistake]:
    """A layer that has its turn too early reads errors of 0, old ones, or another layer's."""

    def running(error: float, site: Site) -> float:
        depth, last = site.depth, len(site.run.net.columns) - 1
        source = last if depth == 2 else depth - 2
        return error if depth == 1 else float(site.at(site.like(site.neuron, source)))

    words = (
        "A hidden layer takes its blame before the layer after it has its errors. Walk the layers "
        "from the last to the first, and leave none out."
    )
    for slip in c.ZERO, c.STALE:
        yield Mistake(FORWARDS, words, (("back error", slip.change),), ("hidden",))
    yield Mistake(FORWARDS, words, (("back error", running),))
