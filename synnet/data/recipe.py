"""The one set of default settings, for rows that are already encoded.

It expects inputs of about mean 0 and spread 1, number targets likewise, and class targets of 0
and 1. docs/your-data.md gives the reasons and the scores.
"""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from synnet.data.hidden import Hidden, hidden_layers
from synnet.data.messages import TableError
from synnet.data.survey import TINY, is_winding, noise
from synnet.engine.plan import Floats
from synnet.errors import Advice, InvalidValueError, choice, whole
from synnet.network import Network
from synnet.network.building import Size
from synnet.network.convolution import AvgPool, Conv, Image, MaxPool, Shape
from synnet.network.defaults import gates_by_layer
from synnet.rule.components import is_built_in
from synnet.rule.gates import Gate, Sigmoid, Sign, Softmax, Step, as_gate
from synnet.rule.losses import CrossEntropy, as_loss
from synnet.rule.optimizers import as_optimizer
from synnet.rule.schedules import Cosine, Steps
from synnet.rule.settings import SETTINGS, Settings

OPTIONS = ("hidden", "gate", "output_gate", "dropout", "init", *SETTINGS)
LIVE = ("optimizer", *SETTINGS, "notation")  # of a saved model; the first may reset the others
STAGES = {0.6: 0.3, 0.8: 0.05, 1.0: 1.0}  # from that share of the epochs on, that of the rate
PLANNED = "planned_schedule"  # the key in `net.metadata` of the schedule that the recipe set
BATCH = 16
SEQUENCE_EPOCHS = 200
CLEAN = 0.01  # less noise than this counts as none
LEAST_DECAY = 1e-4  # less changes no score, yet adds a term to every explained step
_KNOWN = dict.fromkeys((*OPTIONS, *inspect.getfullargspec(Network).kwonlyargs))


def default_hidden(rows: int, inputs: int, outputs: int) -> int:
    """Return a size that grows with the table: 4 neurons for XOR, 6 for iris, 64 at most."""
    enough = max(16, 4 * inputs, rows // 200)
    return min(64, max(4, min(rows // 20, enough), min(inputs, 16), 2 * outputs))


def default_filters(image: Shape, filters: int) -> list[Size]:
    """Return a convolution, and a pool that leaves at most 3 cells in each direction."""
    kernel = min(3, *image.size)
    pool = -(-(min(image.size) - kernel + 1) // 3)
    return [Conv(filters, kernel), *[MaxPool(pool)] * (pool > 1)]


def default_epochs(X: Floats, Y: Floats) -> int:
    """Return how often to go through the rows. Bends take long; without noise, long is safe."""
    if X.ndim == 3:
        return SEQUENCE_EPOCHS
    is_clean = X.shape[1] <= 16 and noise(X, Y) < CLEAN
    samples = 600_000 if is_clean or is_winding(X, Y) else 40_000
    return max(min(2000, samples // len(X)), min(30, 2_000_000 // len(X)), 5)


def build(
    X: Floats,
    Y: Floats,
    classes: Sequence[int],
    *,
    epochs: int | None = None,
    hidden: Hidden | None = None,
    image: Shape | None = None,
    **given: Any,
) -> Network:
    """Return an untrained network that suits the rows. A setting of None takes its default.

    `classes` has the number of each target's classes, or 0 for a number. The rate falls over
    `epochs`. `hidden` is a size or a list of sizes; 0 or [] means none. The rest goes to `Network`.
    The inputs may be the pixels of an `image`, or X and Y may be sequences.
    """
    for name in given:
        choice("option", name, _KNOWN)
    given = {name: value for name, value in given.items() if value is not None}
    rows, inputs, outputs, in_time = len(X), X.shape[-1], Y.shape[-1], X.ndim == 3
    share = 0.0 if in_time else noise(X, Y)
    sharp = all(classes) and inputs > 16 and rows >= TINY and share < 0.5  # as images and signals
    winding = not (in_time or image) and is_winding(X, Y)
    width = default_hidden(rows, inputs, outputs)
    if sharp:
        width = min(64, 2 * width)
    elif winding or (share < CLEAN and inputs <= 16 and rows >= 200):
        width = max(32, width)
    usual: list[Size] = default_filters(image, 2 + outputs) if image else [width]
    layers = usual if hidden is None else hidden_layers(hidden)
    _check_shapes(layers, image, given.get("recurrent", False), in_time)
    sizes = [layer for layer in layers if not isinstance(layer, MaxPool | AvgPool)]  # with gates
    widths = [size for size in sizes if isinstance(size, int)]

    gate, last = given.pop("gate", "relu" if sharp else "tanh"), given.pop("output_gate", None)
    if last is None and isinstance(gate, list | tuple) and len(gate) == len(sizes) + 1:
        *gate, last = gate
    gates = gates_by_layer(gate, _output_gate(classes, last, given.get("loss")), len(sizes))
    odds = all(classes) and isinstance(gates[-1], Sigmoid | Softmax)
    decay = share * min(inputs / rows, 0.5) * (0.1 if sharp else 0.3 if all(classes) else 1)
    settings = {
        "loss": "cross_entropy" if odds else "squared",
        "weight_decay": _rounded(decay) if decay >= LEAST_DECAY else 0.0,
        **_pace(rows, max(inputs, *widths, 1), all(classes), gates, given),
        **given,
    }
    gate = gates[:-1] if sizes and isinstance(gate, list | tuple) else gate or "tanh"
    first = Image(*image.size[:2], channels=image.channels) if image else inputs  # type: ignore[misc]
    net = Network([first, *layers, outputs], gate=gate, output_gate=gates[-1], **settings)
    if last is None and not all(classes):
        counts = [count for count in classes for _ in range(count if count > 2 else 1)]
        for neuron, count in zip(net.outputs, counts, strict=True):
            neuron.gate = as_gate("sigmoid") if count else neuron.gate
    if winding and sizes and gates[0].name == "tanh" and "init" not in given:
        first, by = net.layers[1], 10 if inputs == 1 else 3  # a steep neuron makes a narrow bend
        first.set_weights(by * first.get_weights())
        first.set_thresholds(by * first.get_thresholds())
    if "schedule" in given:
        net.metadata[PLANNED] = ""
    plan_run(net, X, Y, epochs)
    return net


def _check_shapes(
    layers: Sequence[Size], image: Shape | None, recurrent: bool, in_time: bool
) -> None:
    if in_time and not recurrent:
        raise InvalidValueError("only a recurrent network can learn sequences")
    if recurrent and not in_time:
        raise InvalidValueError(
            "a recurrent network learns sequences, not a table. Try recall, parity or wave, or "
            "give your own sequences to Network.fit"
        )
    for layer in layers:
        if not (image or isinstance(layer, int | Image)):
            fact = f"{layer} needs inputs that are the pixels of an image, as in bars and digits"
            raise TableError(fact, None if in_time else Advice("To give their shape", "image"))


def _output_gate(classes: Sequence[int], given: Any, loss: Any) -> Gate:
    """Softmax shares one answer among all the outputs, so it suits a single target only."""
    if given is None:
        cross_entropy = all(classes) if loss is None else isinstance(as_loss(loss), CrossEntropy)
        if cross_entropy and len(classes) == 1 and classes[0] > 2:
            return as_gate("softmax")
        return as_gate("sigmoid" if all(classes) or cross_entropy else "linear")
    gate = as_gate(given)
    if isinstance(gate, Softmax) and (len(classes) > 1 or not classes[0]):
        has = "several targets" if len(classes) > 1 else "a number for its target"
        raise InvalidValueError(f"softmax chooses a class of one target, but this table has {has}")
    if isinstance(gate, Sign):
        raise InvalidValueError(
            "a sign output gives -1 or 1, but a table's targets run from 0 to 1; use step"
        )
    return gate


def _pace(
    rows: int, fan_in: int, classes: bool, gates: list[Gate], given: dict[str, Any]
) -> dict[str, Any]:
    """Return the optimizer, and the batch size and the rate that suit it."""
    classic = (
        rows < TINY
        or {"momentum", "neuron_type"} & given.keys()  # these speak of the classic rule
        or any(isinstance(gate, Step) for gate in gates)
    )
    optimizer = as_optimizer(given.get("optimizer", "momentum" if classic else "adam"))
    adaptive = optimizer.default_rate is not None
    batch = given.get("batch_size", BATCH if adaptive and not classic else 1)
    batch = Settings(batch_size=batch).batch_size
    pace = {"optimizer": optimizer, "batch_size": batch}
    if adaptive and not is_built_in(optimizer, "move"):
        return pace  # a user's own optimizer knows its rate
    rate = 0.0075 if adaptive else 0.2 if rows < TINY and classes else 0.03
    rate *= min(BATCH, rows, batch if isinstance(batch, int) else rows) ** 0.5  # a mean is steadier
    rate *= min(1, 16 / fan_in) ** 0.5  # many inputs add up to a big step
    rate *= 0.5 if adaptive and gates[0].name == "relu" else 1  # a long step can silence a ReLU
    return pace | {"rate": _rounded(rate)}


def plan_run(net: Network, X: Floats, Y: Floats, epochs: int | None = None) -> int:
    """Return how many epochs to train for, and see that the network's schedule covers them.

    The recipe's schedule is kept if it lasts that long, and is otherwise planned anew from the
    present epoch. A schedule that the user chose is left to `restart_spent_schedule`.
    """
    schedule = net.schedule
    is_ours = net.metadata.get(PLANNED, "None") == str(schedule)
    left = max(schedule.factors) - net.epoch if is_ours and isinstance(schedule, Steps) else 0
    if epochs is None:
        epochs = left if left > 0 else SEQUENCE_EPOCHS if net.recurrent else default_epochs(X, Y)
    if (epochs := whole("epochs", epochs)) > max(left, 0) and is_ours:
        net.schedule = {net.epoch + round(at * epochs): share for at, share in STAGES.items()}
        net.metadata[PLANNED] = str(net.schedule)
    restart_spent_schedule(net)
    return epochs


def resume(net: Network, options: Mapping[str, Any]) -> None:
    """Make a saved model ready to learn on, with those of the `options` that are `LIVE`."""
    if names := [name for name in LIVE if name in options]:
        for each in net.copy(), net:  # the copy first, so that a refusal changes nothing
            for name in names:
                setattr(each, name, options[name])
    if "schedule" in names:  # its epochs count from here
        net.epoch, net.metadata[PLANNED] = 0, ""
    restart_spent_schedule(net)


def restart_spent_schedule(net: Network) -> None:
    """Count the epochs from 0 again if the schedule has left next to nothing of the rate."""
    if (schedule := net.schedule) and (
        net.epoch >= schedule.epochs
        if isinstance(schedule, Cosine)
        else schedule.factor(net.epoch) < 0.01
    ):
        net.epoch = 0


def _rounded(value: float) -> float:
    """Keep two digits, so that a printed setting can be typed back in."""
    return float(f"{value:.2g}")
