"""Snapshots of what users' code keeps: on neurons, synapses, gates, optimizers and their classes.

Plain numbers need only a copy of the dict that holds them. Anything else may be nested in any way,
so it is pickled, which copies it whole and makes it easy to compare. Neurons, functions and
whatever else cannot or must not be copied are kept by reference.
"""

import io
import pickle
import sys
from collections.abc import Sequence
from itertools import chain, compress
from types import FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from synnet.engine.plan import Plan
from synnet.rule.components import Component
from synnet.rule.fields import Part

IMMUTABLE = {float, int, bool, str, NoneType, np.float64}


class Holders:
    """Objects that can have attributes of their own, and some classes."""

    def __init__(self, objects: Sequence[Any], classes: Sequence[type] = ()) -> None:
        self.objects, self.classes = objects, classes
        self._dicts: list[Any] = [*map(vars, objects)]

    def filled(self) -> tuple[list[Any], list[dict[str, Any]]]:
        """Return those that have any attributes, and the attributes."""
        if not (self.classes or any(self._dicts)):
            return [], []
        return (
            [*compress(self.objects, self._dicts), *self.classes],
            [*filter(None, self._dicts), *map(_attributes, self.classes)],
        )

    def __reduce__(self) -> Any:
        return Holders, (self.objects, self.classes)  # a copy's objects have other dicts


def holders_of(plan: Plan) -> Holders:
    """Return the holders of the whole network."""
    if "holders" not in vars(plan):
        parts = [*plan.neurons, *plan.synapses]
        objects = _with_dicts(plan, parts)
        kinds = {kind: None for each in {*map(type, objects)} for kind in each.__mro__[:-1]}
        classes = [kind for kind in kinds if not kind.__module__.startswith("synnet.")]
        vars(plan)["holders"] = Holders(objects + _memories(parts), classes)
    return vars(plan)["holders"]  # type: ignore[no-any-return]


def holders_among(plan: Plan, parts: Sequence[Part]) -> Holders:
    """Return those of some parts, and those that all parts have in common."""
    if plan.is_stock:  # which keeps nothing but its optimizer's memory
        return Holders(_memories(parts))
    return Holders(_with_dicts(plan, parts) + _memories(parts), holders_of(plan).classes)


def _with_dicts(plan: Plan, parts: Sequence[Part]) -> list[Any]:
    return [each for each in (*parts, *plan.components) if hasattr(each, "__dict__")]


def _memories(parts: Sequence[Part]) -> list[Any]:
    """Fellows have one between them."""
    return [*{id(part.memory): part.memory for part in parts if part.memory}.values()]


def _reference(number: int) -> Any:
    """Stands in a pickle for something that is kept by reference."""


class _Pickler(pickle.Pickler):
    kept: list[Any]

    def reducer_override(self, thing: Any) -> Any:
        if thing is _reference:
            return NotImplemented
        shared = isinstance(thing, Part | Component | type | FunctionType | ModuleType)
        if not (shared or thing is self.kept[0] or type(thing).__module__.startswith("synnet.")):
            try:
                return thing.__reduce_ex__(4)
            except Exception:  # such as an open file
                pass
        self.kept.append(thing)
        return _reference, (len(self.kept) - 1,)


class _Unpickler(pickle.Unpickler):
    kept: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.kept.__getitem__ if module == __name__ else super().find_class(module, name)


class OwnState:
    __slots__ = ("copies", "filled", "holders", "kept", "pickled")

    def __init__(self, holders: Holders, generator: object) -> None:
        self.holders, self.kept, self.pickled = holders, [generator], b""
        self.filled, dicts = holders.filled()
        self.copies = dicts and [*map(dict.copy, dicts)]
        if dicts and not _are_immutable([*chain(*map(dict.values, dicts))]):
            pickler = _Pickler(file := io.BytesIO(), 4)
            pickler.kept = self.kept
            pickler.dump(dicts)
            self.copies, self.pickled = [], file.getvalue()

    def is_current(self) -> bool:
        if self.pickled:
            return self.same_as(OwnState(self.holders, self.kept[0]))
        try:
            return self.holders.filled() == (self.filled, self.copies)
        except Exception:  # a number has become something like an array, whose == has no answer
            return False

    def same_as(self, other: "OwnState") -> bool:
        if not self._has_same_objects(other):
            return False
        if not (self.pickled and other.pickled):
            return self.copies == other.copies
        try:
            return self.pickled == other.pickled or self._by_value() == other._by_value()
        except (ValueError, RecursionError):  # something contains itself
            return False

    def _has_same_objects(self, other: "OwnState") -> bool:
        return [*map(id, self.filled + self.kept)] == [*map(id, other.filled + other.kept)]

    def _by_value(self) -> bytes:
        """Return a pickle that does not tell whether equal texts are one object or several."""
        pickler = _Pickler(file := io.BytesIO(), 4)
        pickler.kept, pickler.fast = self.kept[:1], True
        pickler.dump([own for _, own in self.attributes().values()])
        return file.getvalue()

    def attributes(self, only: Holders | None = None) -> dict[int, tuple[Any, dict[str, Any]]]:
        """Return, by id, each holder with the attributes that it had. `only` picks some."""
        unpickler = _Unpickler(io.BytesIO(self.pickled))
        unpickler.kept = self.kept
        pairs = zip(self.filled, unpickler.load() if self.pickled else self.copies, strict=True)
        wanted = {*map(id, (*only.objects, *only.classes) if only else self.filled)}
        return {id(each): (each, own) for each, own in pairs if id(each) in wanted}

    def restore(self, only: Holders | None = None) -> None:
        """Put back the attributes of all the holders, or of just some."""
        if self.pickled:
            now = OwnState(self.holders, self.kept[0])
            if now.pickled == self.pickled and now._has_same_objects(self):
                return  # so looking leaves the very same lists in place
        filled = (only or self.holders).filled()[0]
        blank: dict[int, Any] = {id(each): (each, {}) for each in filled}
        for holder, own in (blank | self.attributes(only)).values():
            if not isinstance(holder, type):
                vars(holder).clear()
                # Interned, as they were: equal keys that are other objects make another pickle.
                vars(holder).update(zip(map(sys.intern, own), own.values(), strict=True))
                continue
            for name in _attributes(holder).keys() - own.keys():
                delattr(holder, name)
            for name, value in own.items():
                if vars(holder).get(name, own) is not value:
                    setattr(holder, name, value)


NO_OWN_STATE = OwnState(Holders(()), None)


def _are_immutable(values: Sequence[Any]) -> bool:
    others = {*map(type, values)} - IMMUTABLE
    tuples = (value for value in values if type(value) is tuple)  # such as a gate's bounds
    return not others or (others == {tuple} and all(map(_are_immutable, tuples)))


def _attributes(kind: type) -> dict[str, Any]:
    """Return the data in a class's body. Its methods are not state."""
    members = vars(kind).items()
    return {k: v for k, v in members if not (k.startswith("__") or hasattr(v, "__get__"))}
