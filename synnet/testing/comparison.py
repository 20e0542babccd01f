"""Train someone's own backpropagation beside synnet's, and find the first number that differs."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from textwrap import fill
from typing import Any

from numpy.typing import ArrayLike

from synnet.engine.plan import Plan
from synnet.errors import InvalidValueError, number
from synnet.network import Network, network_of
from synnet.network.pairings import check_training
from synnet.network.rows import as_samples, encode_samples
from synnet.rule.neuron import Neuron
from synnet.rule.pooling import MaxPoolNeuron
from synnet.testing import calling
from synnet.testing.attempts import Attempt, Code, attempt
from synnet.testing.own_arrays import ShapeError, is_torch
from synnet.testing.probes import SQUARE, Coverage, on_other_sizes, probe
from synnet.testing.report import Divergence, divergence
from synnet.testing.runs import Reduction, Task, made_up_rows
from synnet.testing.sample_numbers import SAMPLES, TOLERANCE, WIDTH, batches_of
from synnet.testing.student_code import Function, Model
from synnet.testing.subclasses import Subclass

__tracebackhide__ = True

SIZES = [3, 4, 2]


def first_divergence(
    implementation: object,
    net: Network | None = None,
    X: ArrayLike | None = None,
    Y: ArrayLike | None = None,
    **options: Any,
) -> Divergence | None:
    """Return where an implementation first departs from the rule, or None if it never does.

    It takes the arguments of `assert_backpropagates`.

    >>> from synnet import Neuron
    >>> class Mine(Neuron):
    ...     def slope(self):
    ...         return self.activation * (1 - self.activation)
    >>> first_divergence(Mine).mistakes
    ('slope of the wrong value',)
    """
    try:
        assert_backpropagates(implementation, net, X, Y, **options)
    except WrongNumberError as error:
        return error.args[0]  # type: ignore[no-any-return]
    return None


class WrongNumberError(AssertionError):
    """Its one argument is the `Divergence`."""


def assert_backpropagates(
    implementation: object,
    net: Network | None = None,
    X: ArrayLike | None = None,
    Y: ArrayLike | None = None,
    *,
    step: Callable[..., Any] | None = None,
    arrays: Sequence[str] | None = None,
    biases: bool | None = None,
    transposed: bool | None = None,
    gradients: bool | None = None,
    mean_over: str = "rows",
    half: bool = True,
    others: bool = True,
    samples: int = SAMPLES,
    tolerance: float = TOLERANCE,
) -> Coverage:
    """Fail with a report unless an implementation trains as synnet does. Return what was covered.

    It is one of these:
    - function(weights, biases, x, target), which returns the new arrays or their gradients;
    - an object, a dict or a PyTorch module that holds its arrays, or a class that makes one;
    - a subclass of `Neuron`.

    Both start from `net`, which is not changed, and train on `samples` rows or batches in order.
    Without them, it is a 3-4-2 sigmoid network on made-up rows. With `others`, it goes on to the
    other depths and batch sizes that the code accepts.

    `step(model, x, target)` trains an object on one batch, and `arrays` names its weights and
    biases, where those cannot be worked out. `biases`, `transposed` (for `x @ W`) and `gradients`
    are worked out too, unless given. The loss is a mean over "rows", over "all" of the rows and
    outputs, or over "nothing"; `half` says whether a squared loss has its ½.
    """
    fixed = {"biases": biases, "transposed": transposed, "gradients": gradients}
    fixed = {name: bool(value) for name, value in fixed.items() if value is not None}
    reduction = Reduction(mean_over, bool(half))
    sizes = SIZES if net is None else [*map(len, network_of(net).columns)]
    code = _as_code(implementation, sizes, step, arrays)
    if isinstance(code, Subclass) and (any(fixed.values()) or reduction != Reduction()):
        raise InvalidValueError(
            "biases, transposed, gradients, mean_over and half are not for a Neuron subclass"
        )
    if net is None:
        momentum, dropout = 0.8 * ("momentum" in code.asks), 0.3 * ("dropout" in code.asks)
        net = Network(code.sizes or SIZES, rate=0.3, momentum=momentum, dropout=dropout, seed=0)
    _refuse_wiring(plan := network_of(net).plan())
    if X is not None and Y is not None:
        X, Y = as_samples(plan, *encode_samples(net, X, Y))
    elif X is None and Y is None:
        X, Y = made_up_rows(plan)
        check_training(plan)
    else:
        raise InvalidValueError("give both X and Y, or neither")
    batches = batches_of(plan, samples, X, Y)
    task = Task(network_of(net), batches, reduction, number("tolerance", tolerance, 0))

    first = attempt(code, task, fixed)
    coverage, passed = Coverage(), list[Task]()
    for result in chain([first], probe(first, coverage) if others else ()):
        if result.first_wrong is not None:  # a wrong number says more than a later crash
            raise WrongNumberError(divergence(result, passed))
        if result.crash:
            cause = None if isinstance(result.crash, ShapeError) else result.crash
            raise AssertionError(_crash_report(result, fixed)) from cause
        passed.append(result.task)
    coverage.right, coverage.given = [*map(str, passed)], first.given
    return coverage


def _as_code(
    thing: Any, sizes: list[int], step: Callable[..., Any] | None, arrays: Sequence[str] | None
) -> Code:
    is_subclass = isinstance(thing, type) and issubclass(thing, Neuron)
    is_function = callable(thing) and not isinstance(thing, type) and not is_torch(thing)
    if is_function and not inspect.isroutine(thing):  # an object whose call is its forward pass
        is_function = len(inspect.signature(thing).parameters) >= 4
    elif is_function:
        is_function = [*calling.wishes(thing)] != [*inspect.signature(thing).parameters][:1]
    if (is_subclass or is_function) and (step or arrays):
        raise InvalidValueError("step and arrays are for an object that holds its own weights")
    if is_subclass:
        return Subclass(thing)
    if is_function:
        return Function(thing)
    if not (isinstance(thing, Mapping) or hasattr(thing, "__dict__")):
        raise InvalidValueError(
            "the implementation must be a function, an object that holds weights, its class or a "
            f"subclass of Neuron, not an instance of {type(thing).__name__}"
        )
    return Model(thing, sizes, step, arrays)


def _refuse_wiring(plan: Plan) -> None:
    pools = any(isinstance(neuron, MaxPoolNeuron) for neuron in plan.active)
    kinds = {"delays": plan.has_delays, "shared weights": plan.shares, "max pooling": pools}
    if found := [kind for kind, has in kinds.items() if has]:
        raise InvalidValueError(
            f"your own code cannot be compared on a network with {' and '.join(found)}. "
            "check_gradients takes it, with your gate, loss or subclass of Neuron"
        )


def _crash_report(result: Attempt, fixed: dict[str, Any]) -> str:
    task, crash = result.task, result.crash
    step = "batch" if task.net.settings.batched else "sample"
    when, given = f"On {step} {len(result.rows) - 1} of {task}", fill(result.given, WIDTH)
    if isinstance(crash, ShapeError):
        return fill(f"{when}, your code went wrong: {crash}", WIDTH) + f"\n{given}"
    where = "".join(f" in {code.co_name}, line {line}" for code, line in result.own_frames[-1:])
    text = (fill(f"{when}, your code raised {crash!r}{where}", WIDTH) + f"\n{given}").strip()
    square = on_other_sizes(result, [SQUARE] * len(task.sizes), fixed)
    if square and square.first_wrong is not None:
        text += f"\n\nIt does run on {square.task}.\n{divergence(square, [])}"
    return text
