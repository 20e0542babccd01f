"""The numbers behind the plots. A grid has a row for each y, from the lowest up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from synnet.diagram.task import Task
from synnet.diagram.text import counted
from synnet.engine.calls import predict
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, whole

PADDING = 0.12  # around the data, as a share of its range
MAX_NUMBERS = 50_000_000


class Plane(NamedTuple):
    """The two inputs' plane, around the data."""

    x: Floats  # of the grid's columns, in the user's own units
    y: Floats
    points: Floats  # the data's x and y, in those units
    rows: Floats  # every cell of the grid, as the network takes it


def _need_inputs(task: Task, count: int, words: str, others: str) -> None:
    if task.net.recurrent:
        raise InvalidValueError(
            "this plot needs one answer for each input, but a recurrent network's depends on the "
            "earlier inputs too; try plot_confusion or plot_predictions"
        )
    if len(task.axes) != count:
        raise InvalidValueError(
            f"this plot needs a network with {words}, and this has {len(task.axes)}; "
            f"try {others} or plot_predictions"
        )


def plane(task: Task, size: int = 64) -> Plane:
    _need_inputs(task, 2, "two inputs", "plot_fit, plot_confusion")
    if whole("size", size, 2) ** 2 * len(task.net.names) > MAX_NUMBERS:
        raise InvalidValueError(
            f"a grid of size {size} for {counted(len(task.net.names), 'neuron')} passes the limit "
            f"of {MAX_NUMBERS:,} numbers; give a smaller size"
        )
    steps = _around(task.X, size)
    centre, scale = np.array([(axis.centre, axis.scale) for axis in task.axes]).T
    rows = np.column_stack([grid.ravel() for grid in np.meshgrid(*steps.T)])
    x, y = (steps * scale + centre).T
    return Plane(x, y, task.X * scale + centre, rows)


def responses(task: Task, over: Plane) -> dict[str, Floats]:
    """Return a grid of outputs for every neuron, by name."""
    plan = task.net.plan()
    every = plan.section(plan.inputs, plan.active)
    columns = np.hstack([over.rows, predict(every, over.rows)]).T
    grids = columns.reshape(-1, len(over.y), len(over.x))
    return {neuron.name: grid for neuron, grid in zip(plan.neurons, grids, strict=True)}


def surface(task: Task, over: Plane) -> Floats:
    """Return a grid of predicted numbers, or one with a last axis of scores for the classes."""
    answers = task.answers(over.rows)
    return answers.reshape(len(over.y), len(over.x), *answers.shape[1:])


def curve(task: Task, size: int = 400) -> tuple[Floats, Floats, Floats]:
    """Return the data's one input, a range around it, and the answers over that range."""
    _need_inputs(task, 1, "one input", "plot_decision")
    steps, (_, centre, scale) = _around(task.X, size), task.axes[0]
    return task.X[:, 0] * scale + centre, steps[:, 0] * scale + centre, task.answers(steps)


def _around(X: Floats, size: int) -> Floats:
    """Return even steps for each input, which reach a little past the data."""
    low, high = X.min(axis=0), X.max(axis=0)
    pad = np.where(high > low, PADDING * (high - low), 1)
    return np.linspace(low - pad, high + pad, size)


def confusion(task: Task, answers: Floats | None = None) -> NDArray[np.int64]:
    """Count the rows of each true class (down) by their predicted class (across)."""
    if not task.classes:
        raise InvalidValueError(f"{task.target} is a number, not a class; try plot_predictions")
    counts = np.zeros((len(task.classes),) * 2, dtype=np.int64)
    answers = task.answers(task.X) if answers is None else answers
    np.add.at(counts, (task.truth.astype(int), answers.argmax(axis=1)), 1)
    return counts


def predictions(task: Task) -> tuple[Floats, Floats]:
    """Return each row's true and predicted number."""
    if len(task.classes) > 2:
        raise InvalidValueError(f"{task.target} is a class, not a number; try plot_confusion")
    answers = task.answers(task.X)
    return task.truth, answers[:, 1] if task.classes else answers
