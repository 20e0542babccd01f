"""Run a student's code on arrays: an object that holds its own weights, or a function."""

import copy
import inspect
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise, product
from typing import Any

import numpy as np

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.rule.gates import Softmax
from synnet.testing import calling
from synnet.testing.layouts import Layout, laid_out
from synnet.testing.own_arrays import BIASES, THRESHOLDS, Arrays, ShapeError, is_torch
from synnet.testing.runs import Task

__tracebackhide__ = True  # pytest then shows the user's frames, and not these

OFFERED = [name for name in calling.SETTINGS if name != "optimizer"]
KEPT = "rate", "momentum", "weight_decay", "l1", "clip"  # in a model's own attributes


class ArrayCode(ABC):
    """A student's code that works on a matrix and a vector for each layer."""

    asks: set[str]  # the settings that it takes
    takes_rate: bool  # and so is meant to move the weights
    word: str  # its own name for the biases or thresholds
    sizes: list[int] | None = None  # if it has only these
    transposed: Sequence[bool] = (False, True)  # what it may mean by a square matrix
    vectors: Sequence[str] = ("flat",)  # the shapes that it may be given for its biases

    @abstractmethod
    def new(self, sizes: list[int], layout: Layout) -> Arrays:
        """Return the arrays of a model that has not trained yet."""

    @abstractmethod
    def call(self, arrays: Arrays, given: dict[str, Any], layout: Layout) -> Any:
        """Train those arrays on the batch that is given, or else return their gradients."""

    @abstractmethod
    def describe(self, task: Task, layout: Layout) -> str:
        """Say what the code was given."""

    def layouts(self, task: Task, fixed: dict[str, Any]) -> list[Layout]:
        """Return the layouts that may be meant, the likeliest first."""
        _check_matrices(task)
        net, targets = task.net, ["alike"]
        is_bias = bool(BIASES.search(self.word)) or net.notation == "bias"
        is_one_hot = all(np.isin(batch.Y, (0, 1)).all() for batch in task.batches)
        if is_one_hot and isinstance(net.outputs[0].gate, Softmax):
            targets.append("classes")
        if len(net.outputs) == 1:
            targets.append("flat")
        choices: dict[str, Sequence[Any]] = {
            "gradients": [False] if self.takes_rate else [False, True],
            "targets": targets,
            "vectors": self.vectors,
            "samples": ["rows", "columns"] if net.settings.batched else ["flat", "rows", "columns"],
            "biases": [False] if THRESHOLDS.search(self.word) else [is_bias, not is_bias],
            "transposed": self.transposed,
        }
        choices |= {name: [value] for name, value in fixed.items()}
        every = product(*choices.values())
        return [Layout(**dict(zip(choices, values, strict=True))) for values in every]

    def names(self, task: Task, layout: Layout) -> list[str]:
        return self.new(task.sizes, layout).names

    def numbers(self, task: Task, layout: Layout, start: Floats) -> Iterator[Floats]:
        """Train on the task's batches, and yield rows of numbers like the correct ones."""
        arrays, settings = self.new(task.sizes, layout), task.net.settings
        places = [*arrays.arrange(task.arrays, layout.transposed)]
        signs = np.ones_like(start)
        signs[np.concatenate(task.arrays[1::2])] = -1 if layout.biases else 1
        row = signs * start
        arrays.write([row[each] for each in places])
        given: dict[str, Any] = settings.plain() | {"memory": {}, "epochs": 1, "optimizer": None}
        if is_torch(arrays.model) and "optimizer" in self.asks:
            given["optimizer"] = calling.torch_optimizer(arrays.model, settings)
        for batch in task.batches:
            x, target = layout.data(batch)
            given |= {"x": x, "target": target, "rate": batch.rate, "batch_size": len(batch.X)}
            before = arrays.read() if layout.gradients else []
            answer = self.call(arrays, given, layout)
            if layout.gradients:
                _check_unmoved(before, arrays.read())
                steps = zip(before, arrays.found_in(answer), strict=True)
                arrays.write([array - batch.rate * gradient for array, gradient in steps])
            for where, values in zip(places, arrays.read(), strict=True):
                row[where] = values
            yield signs * row


class Function(ArrayCode):
    """function(weights, biases, x, target), which returns arrays or changes them in place."""

    vectors = "flat", "rows", "columns"

    def __init__(self, function: Callable[..., Any]) -> None:
        calling.check_signature(function, ("weights", "biases", "x", "target"), OFFERED)
        self.function, self.asks = function, {*calling.wishes(function, 4).values()}
        self.takes_rate = "rate" in self.asks
        own = [*inspect.signature(function).parameters.values()][:2]
        plain = [each.name for each in own if each.kind != each.VAR_POSITIONAL]
        self.weights, self.word = plain if len(plain) == 2 else ("weights", "offsets")

    def new(self, sizes: list[int], layout: Layout) -> Arrays:
        shapes = [(m, n) if layout.transposed else (n, m) for m, n in pairwise(sizes)]
        lists = {
            self.weights: [np.zeros(shape) for shape in shapes],
            self.word: [laid_out(np.zeros((1, size)), layout.vectors) for size in sizes[1:]],
        }
        return Arrays(lists, [f"{name}[{k}]" for k in range(len(shapes)) for name in lists], sizes)

    def call(self, arrays: Arrays, given: dict[str, Any], layout: Layout) -> Any:
        lists = arrays.model
        answer = calling.call(self.function, (*lists.values(), given["x"], given["target"]), given)
        in_place = answer is None or isinstance(answer, float)  # it may return its loss
        if not (layout.gradients or in_place):
            new = arrays.found_in(answer)
            lists[self.weights], lists[self.word] = new[::2], new[1::2]
        return answer

    def describe(self, task: Task, layout: Layout) -> str:
        shapes = self.new(task.sizes, layout).shapes[::2]
        return (
            f"Your function was given weights of shapes {shapes}, "
            f"for {'x @ W' if layout.transposed else 'W @ x'}, {layout.describe(task.batches[0])}"
        )


class Model(ArrayCode):
    """An object or a dict that holds arrays, or something that makes one for any sizes."""

    def __init__(
        self,
        source: Any,
        sizes: list[int],
        step: Callable[..., Any] | None,
        names: Sequence[str] | None,
    ) -> None:
        self.source, self.step, self.named = source, step, names
        self.makes = isinstance(source, type) or inspect.isroutine(source)
        model = self._make(sizes) if self.makes else source
        arrays = Arrays(model, names, sizes)
        self.sizes = None if self.makes and arrays.sizes == sizes else arrays.sizes
        for shape, (inputs, neurons) in zip(
            arrays.shapes[::2], pairwise(arrays.sizes), strict=True
        ):
            if inputs != neurons:
                self.transposed = [shape[0] == inputs]
        self.word = arrays.slots[1].word
        if step:
            offered = [*calling.SETTINGS] if is_torch(model) else OFFERED
            calling.check_signature(step, ("model", "x", "target"), offered)
            self.asks = {*calling.wishes(step, 3).values()}
        else:
            self.methods = calling.methods_of(model)
            wishes = (calling.wishes(getattr(model, name)) for name in self.methods)
            self.asks = {key for each in wishes for key in each.values()}
        kept = {key for _, _, key in _settings_in(model)}
        self.takes_rate = bool({"rate", "optimizer"} & (self.asks if step else self.asks | kept))
        self.asks |= kept

    def _make(self, sizes: list[int]) -> Any:
        """Return a new model of those sizes if there is a way to, or else one of its own sizes."""
        needed = calling.wishes(self.source).items()
        named = {name: 0.1 for name, key in needed if key in ("rate", "momentum", "weight_decay")}
        ways: list[Sequence[Any]] = [[[*sizes]], sizes, [sizes[0], sizes[1:-1], sizes[-1]], []]
        model, errors = None, []
        for arguments in ways:
            try:
                model = self.source(*arguments, **named)
            except Exception as error:  # a wrong guess can fail in any way
                errors.append(error)
                continue
            with suppress(InvalidValueError):
                if Arrays(model, self.named, sizes).sizes == sizes:
                    break
        if model is None:
            # An error from inside says more than one about the number of arguments.
            errors.sort(key=lambda error: len(traceback.extract_tb(error.__traceback__)) == 1)
            raise InvalidValueError(
                f"cannot make a {self.source.__name__} of sizes {sizes} ({errors[0]!r}). Pass an "
                "instance, or a function that makes one, such as lambda sizes: Net(sizes, ...)"
            )
        return model

    def new(self, sizes: list[int], layout: Layout) -> Arrays:
        model = self._make(sizes) if self.makes else copy.deepcopy(self.source)
        if (arrays := Arrays(model, self.named, sizes)).sizes != sizes:
            raise InvalidValueError(
                f"the model has the sizes {arrays.sizes}, and the network {sizes}"
            )
        return arrays

    def call(self, arrays: Arrays, given: dict[str, Any], layout: Layout) -> Any:
        model, data = arrays.model, {key: given[key] for key in ("x", "target")}
        for holder, name, key in _settings_in(model):
            setattr(holder, name, given[key])
        for group in given["optimizer"].param_groups if given["optimizer"] else ():
            group["lr"] = given["rate"]
        if is_torch(arrays.slots[0].get(), "Tensor"):
            data = {key: sys.modules["torch"].tensor(value) for key, value in data.items()}
        if self.step:
            answer = calling.call(self.step, (model, *data.values()), given)
        else:
            answer = calling.call_methods(model, self.methods, given | data)
        are_dicts = isinstance(model, dict) and isinstance(answer, dict)
        if are_dicts and answer.keys() >= model.keys() and not layout.gradients:
            model.update(answer)
        return answer

    def describe(self, task: Task, layout: Layout) -> str:
        copied = "A new model" if self.makes else "A copy of your model"
        how = "step" if self.step else ", then ".join(self.methods)
        return (
            f"{copied} was trained by calling {how}. It was given the network's weights, "
            f"{layout.describe(task.batches[0])}"
        )


def _check_matrices(task: Task) -> None:
    if task.net.plan().has_dropout:
        raise InvalidValueError("code on arrays cannot know who is dropped, so use dropout=0")
    for before, layer in pairwise(task.net.columns):
        for neuron in layer:
            if {synapse.source for synapse in neuron.synapses_in} != {*before}:
                raise InvalidValueError(
                    f"code on matrices needs full layers, but {neuron.name} does not listen to "
                    "just the whole layer before it"
                )


def _check_unmoved(before: list[Floats], after: list[Floats]) -> None:
    if not all(map(np.array_equal, before, after)):
        raise ShapeError("it changed the weights, though it was to return only their gradients")


def _settings_in(model: Any) -> Iterator[tuple[object, str, str]]:
    """Yield the attributes in which a model, or a part of it, keeps a rate or another setting."""
    parts = [*model.values()] if isinstance(model, Mapping) else [*vars(model).values()]
    parts += [each for part in parts if isinstance(part, list) for each in part]
    for holder in model, *parts:
        for name, value in [*getattr(holder, "__dict__", {}).items()]:
            key = calling.MEANINGS.get(name.lower(), "")
            if key in KEPT and isinstance(value, int | float):
                yield holder, name, key
