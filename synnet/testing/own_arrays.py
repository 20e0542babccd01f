"""Find the weights and biases that a student's object holds, and read those that code returns."""

import math
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError
from synnet.testing.runs import Places

WEIGHTS = re.compile(r"^w|weight|kernel|^syn|^coef", re.IGNORECASE)
THRESHOLDS = re.compile(r"thresh|^theta", re.IGNORECASE)
BIASES = re.compile(r"^b(?!atch|e|uf)|bias|intercept", re.IGNORECASE)
NOT_LEARNED = re.compile(
    r"grad|delta|nabla|vel|prev|last|mom|cache|^[dvm]_?([wb]|$)", re.IGNORECASE
)
DEEPEST = 4  # as in model.layers[0].params["W"]


class ShapeError(Exception):
    """What the code holds or returned is not the network's weights and biases."""


def is_torch(thing: object, kind: str = "Module") -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(thing, getattr(torch.nn, kind, torch.Tensor))


def _as_array(value: Any) -> Floats:
    return np.array(value.detach().numpy() if is_torch(value, "Tensor") else value, dtype=float)


class Slot(NamedTuple):
    """The way from an object to one of its arrays."""

    name: str  # as its owner would write it
    owner: Any
    keys: tuple[Any, ...]

    @property
    def word(self) -> str:
        return next((key for key in reversed(self.keys) if isinstance(key, str)), "")

    def get(self) -> Any:
        thing = self.owner
        for key in self.keys:
            thing = thing[key] if isinstance(thing, Mapping | Sequence) else getattr(thing, key)
        return thing

    def set(self, values: Floats) -> None:
        old, holder = self.get(), self._replace(keys=self.keys[:-1]).get()
        if is_torch(old, "Tensor"):
            old.data = sys.modules["torch"].tensor(values)
        elif isinstance(old, list):
            old[:] = values.tolist()
        elif isinstance(old, np.ndarray) and old.dtype == float:
            old[...] = values  # in place, since the object may hold it under two names
        elif isinstance(holder, dict | list):
            holder[self.keys[-1]] = values
        else:
            setattr(holder, self.keys[-1], values)


class Arrays:
    """The weights and then the biases of each of a model's layers: W1, b1, W2, b2, ...

    A model without biases cannot tell its sizes, so the `likely` ones are tried.
    """

    def __init__(self, model: Any, names: Sequence[str] | None, likely: list[int]) -> None:
        self.model, self.slots = model, _find(model, names, likely)
        self.names = [slot.name for slot in self.slots]
        self.shapes = [np.shape(slot.get()) for slot in self.slots]
        counts = [math.prod(shape) for shape in self.shapes]
        self.sizes = [counts[0] // max(counts[1], 1), *counts[1::2]]
        if [*map(sorted, pairwise(self.sizes))] != [*map(sorted, self.shapes[::2])]:
            found = ", ".join(map("{} {}".format, self.names, self.shapes))
            raise InvalidValueError(
                f"the shapes of the model's arrays do not make the layers of a network: {found}. "
                'Give net, and name the arrays in order, as in arrays=["W1", "b1", "W2", "b2"]'
            )

    def arrange(self, arrays: list[Places], transposed: bool) -> Iterator[Places]:
        """Give a network's arrays the model's shapes. Only square ones need `transposed`."""
        for array, shape in zip(arrays, self.shapes, strict=True):
            turned = transposed if array.shape == array.T.shape else array.shape != shape
            yield (array.T if turned else array).reshape(shape)

    def write(self, arrays: list[Floats]) -> None:
        for slot, array in zip(self.slots, arrays, strict=True):
            slot.set(array)

    def read(self) -> list[Floats]:
        return self._shaped([_as_array(slot.get()) for slot in self.slots])

    def found_in(self, answer: Any) -> list[Floats]:
        """Return the arrays that are like these in what some code returned, in this order."""
        flat, layers = [*_flattened(self._without_keys(answer))], len(self.slots) // 2
        pairs = [(2 * k, 2 * k + 1) for k in range(layers)]
        orders = [
            [(k, layers + k) for k in range(layers)],  # weights, biases
            pairs,  # W1, b1, W2, b2
            [(layers + k, k) for k in range(layers)],  # biases, weights
            pairs[::-1],  # W2, b2, W1, b1
        ]
        complaints: list[object] = []
        for order in orders if len(flat) == len(self.slots) else ():
            try:
                return self._shaped([flat[i] for pair in order for i in pair])
            except ShapeError as error:
                complaints.append(error)
        complaints.append(f"it must return an array for each of {', '.join(self.names)}")
        raise ShapeError(f"{complaints[0]}. It returned {_outline(answer)}")

    def _without_keys(self, answer: Any) -> Any:
        if isinstance(answer, tuple):  # a loss may come with them
            rest = [each for each in answer if getattr(each, "ndim", not isinstance(each, Real))]
            answer = rest[0] if len(rest) == 1 else answer
        if not isinstance(answer, Mapping):
            return answer
        ends = [re.findall(r"\w+", name)[-1] for name in self.names]  # so that dW1 goes with W1
        found = [[answer[key] for key in answer if str(key).endswith(end)] for end in ends]
        is_clear = all(len(each) == 1 for each in found)
        return [each[0] for each in found] if is_clear else [*answer.values()]

    def _shaped(self, arrays: list[Floats]) -> list[Floats]:
        """Check the shapes. A row or a column will do for a vector of biases."""
        for i, (array, shape) in enumerate(zip(arrays, self.shapes, strict=True)):
            is_vector = i % 2 and array.size == max((1, *array.shape)) == math.prod(shape)
            if array.shape != shape and not is_vector:
                raise ShapeError(
                    f"it gave {self.names[i]} with shape {array.shape}, but that must have shape "
                    f"{shape}"
                )
        return [*map(np.reshape, arrays, self.shapes)]


def _find(model: object, names: Sequence[str] | None, likely: list[int]) -> list[Slot]:
    slots = {id(slot.get()): slot for slot in reversed([*_slots(Slot("", model, ()))])}
    named = {slot.name: slot for slot in reversed(slots.values())}
    listed = ", ".join(named) or "none"
    if names is not None:
        if not names or len(names) % 2 or not {*names} <= named.keys():
            raise InvalidValueError(
                f"arrays must name the weights and then the biases of each layer, out of: {listed}"
            )
        return [named[name] for name in names]
    learned = [s for s in named.values() if not any(NOT_LEARNED.search(str(k)) for k in s.keys)]
    biases = [slot for slot in learned if _is_offset(slot)]
    weights = [slot for slot in learned if WEIGHTS.search(slot.word) and not _is_offset(slot)]
    biases = biases or [
        Slot("(no biases)", {"biases": np.zeros(n)}, ("biases",)) for n in likely[1:]
    ]
    if len(biases) != len(weights):
        raise InvalidValueError(
            f"cannot tell the weights and biases of this {type(model).__name__} among its arrays "
            f'({listed}). Give net, or name them, as in arrays=["W1", "b1", "W2", "b2"]'
        )
    return [slot for pair in zip(weights, biases, strict=True) for slot in pair]


def _is_offset(slot: Slot) -> bool:
    return bool(BIASES.search(slot.word) or THRESHOLDS.search(slot.word))


def _slots(slot: Slot) -> Iterator[Slot]:
    """Yield the arrays that can be reached from a slot."""
    (name, owner, keys), thing = slot, slot.get()
    if _is_array(thing, 1 if _is_offset(slot) else 2):
        yield slot._replace(name=name.removeprefix("."))
    elif is_torch(thing):
        for own, _ in thing.named_parameters():
            yield Slot(f"{name}.{own}".removeprefix("."), owner, (*keys, *own.split(".")))
    elif len(keys) < DEEPEST:
        if isinstance(thing, Mapping):
            names = {key: f"{name}[{key!r}]" if name else str(key) for key in thing}
        elif isinstance(thing, list | tuple):
            names = {i: f"{name}[{i}]" for i in range(len(thing))}
        else:
            own = {} if isinstance(thing, type(sys) | type) else getattr(thing, "__dict__", {})
            names = {key: f"{name}.{key}" for key in own}
        for key, longer in names.items():
            yield from _slots(Slot(longer, owner, (*keys, key)))


def _is_array(thing: object, depth: int) -> bool:
    """Say whether it is an array, or numbers in lists that nest no deeper than `depth`."""
    if isinstance(thing, list) and thing and depth:
        first = thing[0]
        return isinstance(first, Real) or (isinstance(first, list) and _is_array(first, depth - 1))
    return (isinstance(thing, np.ndarray) or is_torch(thing, "Tensor")) and thing.ndim > 0  # type: ignore[attr-defined]


def _flattened(answer: Any, depth: int = 0) -> Iterator[Floats]:
    """Yield copies of the arrays in an answer. Plain lists are arrays from the third level on."""
    if _is_array(answer, 2 if depth > 1 else 0):
        yield _as_array(answer)
    elif isinstance(answer, list | tuple):
        for each in answer:
            yield from _flattened(each, depth + 1)


def _outline(value: object) -> str:
    if isinstance(value, list | tuple):
        more = ", ..." if len(value) > 6 else ""
        return f"[{', '.join(map(_outline, value[:6]))}{more}]"
    return f"array{value.shape}" if isinstance(value, np.ndarray) else type(value).__name__
