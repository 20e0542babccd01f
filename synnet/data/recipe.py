"""The one set of default settings, for rows that are already encoded.

It expects inputs of about mean 0 and spread 1, number targets likewise, and class targets of 0
and 1. docs/your-data.md gives the reasons and the scores.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from synnet.engine.history import History
from synnet.engine.plan import Floats
from synnet.errors import whole
from synnet.gates import GateLike, Sigmoid, as_gate
from synnet.network import Network

OPTIONS = ("hidden", "gate", "output_gate", "rate", "momentum", "dropout", "weight_decay", "loss")
STAGES = ((0.6, 1.0), (0.8, 0.3), (1.0, 0.05))  # (share of the epochs by its end, of the rate)


def default_hidden(rows: int, inputs: int, outputs: int) -> list[int]:
    """Return the hidden layers' sizes."""
    return [min(64, max(4, rows // 20, 2 * outputs))]


def default_epochs(rows: int) -> int:
    """Return how often to go through the rows."""
    return max(5, min(2000, 60_000 // rows))


def build(
    X: Floats,
    Y: Floats,
    classes: bool | Sequence[bool],
    *,
    hidden: int | Sequence[int] | None = None,
    gate: GateLike | None = None,
    output_gate: GateLike | None = None,
    loss: str | None = None,
    **settings: Any,
) -> Network:
    """Return an untrained network that suits the rows. A setting of None takes its default.

    `classes` says whether the outputs (all, or each in turn) stand for classes, not numbers.
    `hidden` is a size or a list of sizes; 0 or [] means none. The rest goes to `Network`.
    """
    (rows, inputs), outputs = X.shape, Y.shape[1]
    is_class = np.broadcast_to(classes, outputs)
    sizes = default_hidden(rows, inputs, outputs) if hidden is None else _sizes(hidden)
    last = output_gate or ("sigmoid" if is_class.all() or loss == "cross_entropy" else "linear")
    if loss is None:
        odds = is_class.all() and isinstance(as_gate(last), Sigmoid)
        loss = "cross_entropy" if odds else "squared"
    defaults = {"rate": 0.05 if is_class.all() else 0.005, "momentum": 0.5}
    given = {name: value for name, value in settings.items() if value is not None}
    net = Network(
        [inputs, *sizes, outputs],
        gate=gate or "tanh",
        output_gate=last,
        loss=loss,
        **defaults | given,
    )
    for neuron, says_class in zip(net.outputs, is_class, strict=True):
        if says_class and output_gate is None:
            neuron.gate = "sigmoid"
    return net


def train(net: Network, X: Floats, Y: Floats, epochs: int | None = None, **how: Any) -> History:
    """Train in stages of falling rate, and leave `net.rate` as it was. `how` goes to `fit`."""
    epochs = default_epochs(len(X)) if epochs is None else whole("epochs", epochs)
    history, rate = History(), net.rate
    try:
        for end, share in STAGES:
            if left := round(end * epochs) - len(history.loss):
                net.rate = rate * share
                stage = net.fit(X, Y, left, **how)
                history.loss += stage.loss
                history.engine = stage.engine
    finally:
        net.rate = rate
    return history


def _sizes(hidden: int | Sequence[int]) -> list[int]:
    sizes = list(hidden) if np.iterable(hidden) and not isinstance(hidden, str) else [hidden]
    return [] if sizes == [0] else [whole("a hidden layer's size", size, 1) for size in sizes]
