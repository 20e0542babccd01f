"""Refuse gates, losses, settings and users' own neurons that make no sense together."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from synnet.engine.plan import Plan
from synnet.errors import Advice, InvalidValueError
from synnet.rule.components import is_built_in
from synnet.rule.fields import unmarked
from synnet.rule.gates import Sigmoid, Softmax
from synnet.rule.losses import CrossEntropy
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.rule.settings import Settings
from synnet.rule.synapse import Synapse


def check_training(plan: Plan) -> None:
    check_loss(plan.settings, plan.outputs)
    check_neurons(
        replace(plan.settings, shared=True) if plan.has_delays else plan.settings, plan.active
    )
    _check_spelling(plan)


def check_softmax(outputs: Sequence[Neuron]) -> bool:
    """Say whether the outputs are softmax. Either all of them are, or none."""
    others = [neuron for neuron in outputs if not isinstance(neuron.gate, Softmax)]
    if others and len(others) < len(outputs):
        raise InvalidValueError(
            f"softmax shares the answer among all the outputs, but {others[0].name} is "
            f"{others[0].gate.name}",
            "Set them all at once: net.layers[-1].gate = ...",
        )
    if len(outputs) == 1 and not others:
        raise InvalidValueError(
            "softmax needs an output for each class, since one alone always gives 1",
            Advice("For yes or no", "output_gate", ("sigmoid",)),
        )
    return bool(outputs) and not others


def check_loss(settings: Settings, outputs: Sequence[Neuron]) -> None:
    is_cross_entropy = isinstance(settings.loss, CrossEntropy)
    for neuron in outputs:
        if isinstance(neuron.gate, Softmax) and not is_cross_entropy:
            raise InvalidValueError(
                f"softmax outputs do not work with the loss {settings.loss.name}",
                Advice("To keep softmax", "loss", ("cross_entropy",)),
            )
        if is_cross_entropy and not isinstance(neuron.gate, Sigmoid | Softmax):
            raise InvalidValueError(
                f"the cross_entropy loss needs sigmoid or softmax outputs, but {neuron.name} is "
                f"{neuron.gate.name}",
                Advice("To keep that gate", "loss", ("squared",)),
            )


def check_neurons(settings: Settings, neurons: Sequence[Neuron]) -> None:
    """Refuse a subclass that would ignore the batch or the optimizer."""
    examples = {type(neuron): neuron for neuron in neurons}
    for neuron in examples.values():
        kind = type(neuron).__name__
        for method in "hidden_train", "gather_blame", "update_weights":
            if settings.batched and not is_built_in(neuron, method):
                raise InvalidValueError(
                    f"{kind}.{method} is written for one sample at a time, so it cannot train in "
                    "batches, with shared weights or with delays. Override slope, "
                    "weight_gradient or move_weight in its place, or write an Optimizer"
                )
        for method in "hidden_train", "gather_blame":
            if MaxPoolNeuron in examples and not is_built_in(neuron, method):
                raise InvalidValueError(
                    f"{kind}.{method} does not know whom a max pool passed over"
                )
        if settings.optimizer.name != "momentum" and not is_built_in(neuron, "update_weights"):
            names = unmarked(type(neuron).update_weights).__code__.co_names
            if not {"update_weights", "move_weight", "optimizer"} & {*names}:
                raise InvalidValueError(
                    f"{kind}.update_weights moves the weights itself, so the optimizer "
                    f"{settings.optimizer.name} would be ignored. Use one or the other"
                )


def _check_spelling(plan: Plan) -> None:
    """A synapse takes any attribute. If no rule could read one, a near miss is a typing error."""
    for synapse in filter(vars, plan.synapses):
        for name in vars(synapse) if plan.is_stock else ():
            for close in difflib.get_close_matches(name, Synapse.FIELDS, 1, 0.8):
                if abs(len(close) - len(name)) <= 1:
                    raise InvalidValueError(
                        f"{synapse!r} was given {name!r}, which nothing reads. Did you mean "
                        f"{close!r}? Take it off with del"
                    )
