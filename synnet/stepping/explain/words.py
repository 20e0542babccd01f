"""What the names in the code are called in an explanation."""

from functools import lru_cache
from typing import Any

from synnet.network.convolution import is_pool
from synnet.rule.neuron import Neuron
from synnet.rule.synapse import Synapse
from synnet.stepping.explain.expression import THRESHOLD, Expression, Quantity, Remainder
from synnet.stepping.explain.typesetting import Math, Words, fill, subscripted, variable

METHODS = ("slope", "weight_gradient", "clipped_gradient", "move")  # whose results keep their names
# In these, {} is the weight or the threshold that is moving.
VARIABLE_WORDS = {
    "weight_gradient": "∂loss/∂{}",
    "move": "Δ{}",
    "gradient": "∂loss/∂{}",
    "last_move": "last Δ{}",
    "total": "sum",
    "targets": "target",
}  # for synnet's own code: a user's `gradient` may mean something else
MOVING = {word for word in VARIABLE_WORDS.values() if "{}" in word}
FIELD_WORDS = {
    "weight": "w",
    "prev_weight": "previous w",
    "prev_threshold": "previous {}",
    "gate_output": "unscaled output",
    "batch_rows": "rows",
}
FUNCTION_WORDS = {  # by name and number of arguments
    ("log", 1): "ln", ("fabs", 1): "abs", ("absolute", 1): "abs", ("float", 1): "+",
    ("maximum", 2): "max", ("minimum", 2): "min", ("pow", 2): "**", ("power", 2): "**",
}  # fmt: skip
NOTE_WORDS = {
    "dropped": "dropped: it sits this sample out",
    "passed_over": "another input won",
    "threshold_frozen": "frozen",
    "isnan(target)": "this time step has no target",
    "squared": "squared loss",
    "cross_entropy": "cross-entropy loss",
}
# A term that holds one of these names is that part of a move. The first that fits counts.
PARTS = {
    "momentum": "momentum", "weight_decay": "decay", "l1": "L1", "gradient": "gradient",
    "weight_gradient": "gradient", "clipped_gradient": "gradient", "penalised_gradient": "gradient",
}  # fmt: skip
EACH = "each"  # the context of a term that one turn of a loop gave: it names its own part


def owner(quantity: Quantity) -> Any:
    """Return what a quantity belongs to. A neuron's sum of gradients is its threshold's."""
    if quantity.name == "gradient_sum" and isinstance(quantity.about, Neuron):
        return THRESHOLD
    return quantity.about


def synapse_among(quantities: list[Quantity]) -> tuple[str, str] | None:
    """Return the ends of the first synapse that one of them belongs to."""
    for quantity in quantities:
        if isinstance(synapse := quantity.about, Synapse):
            return synapse.source.name, synapse.dest.name
    return None


def part_of_move(leaves: list[Quantity]) -> str:
    found = [leaf.name for leaf in leaves if leaf.name in PARTS]
    return PARTS[min(found, key=[*PARTS].index)] if found else ""


def symbol(quantity: Quantity, neuron: object, context: object, notation: str, old: bool) -> Math:
    """Return a quantity's symbol, in a step of `neuron` and a line about `context`."""
    if isinstance(quantity, Remainder):
        return Words(quantity.name)
    about, word = owner(quantity), _word(quantity, neuron, notation)
    moved = notation if about is THRESHOLD else "w" if isinstance(about, Synapse) else ""
    if word in MOVING and not moved:
        word = quantity.name
    shown = _spelled(word, moved, old and not quantity.name.startswith("prev_"))
    if about is None or about is neuron:
        return shown
    if isinstance(about, Neuron) or (context is EACH and isinstance(quantity.about, Neuron)):
        return subscripted(shown, quantity.about.name)
    if about is context:
        return shown
    if about is THRESHOLD:
        return shown if word in MOVING else subscripted(shown, notation)
    return subscripted(shown, about.source.name, about.dest.name)


def _word(quantity: Quantity, neuron: object, notation: str) -> str:
    name, about = quantity.name, quantity.about
    if name in FIELD_WORDS and quantity.kind == "kept" and isinstance(about, (Neuron, Synapse)):
        if name == "gate_output" and neuron is None:  # softmax works on all the outputs at once
            return "exponential"
        if name == "gate_output" and getattr(about, "output", None) == quantity.value:
            return "output"
        if name == "prev_weight" and getattr(about, "source", None) is neuron:
            return "old w"  # its destination has moved it already
        return FIELD_WORDS[name].format(notation)
    if quantity.ours and name in VARIABLE_WORDS and (neuron or name != "total"):
        return VARIABLE_WORDS[name]
    return notation if name == "threshold" else name


@lru_cache(maxsize=1024)
def _spelled(word: str, moved: str, old: bool) -> Math:
    if word in MOVING:
        shown = fill(word, variable(moved))
    else:
        shown = variable(word.replace("_", " ").strip() or word if word.isidentifier() else word)
    return fill("{}~{}", variable("old"), shown) if old else shown


def is_silent(factor: Expression) -> bool:
    """A pool's weight of 1 is not written, though it still tells which synapse a term is about."""
    if not (factor.value == 1 and isinstance(factor, Quantity) and factor.name.endswith("weight")):
        return False
    return isinstance(factor.about, Synapse) and is_pool(factor.about.dest)
