"""How a neuron or a synapse declares its fields.

Whatever rewinds, saves, shows or compiles a network reads these declarations, so a new field needs
no other edit.
"""

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import TYPE_CHECKING, Any, ClassVar

from synnet.errors import InvalidValueError


class Kind(Enum):
    """When a field changes."""

    LEARNED = "as the network learns"
    CHOSEN = "when someone chooses"
    SAMPLE = "with each sample"
    BATCH = "with each batch"
    WIRING = "with the wiring"


LEARNED, CHOSEN, SAMPLE, BATCH, WIRING = Kind


@dataclass(frozen=True)
class Field:
    default: Any
    kind: Kind
    check: Callable[[Any, Any], Any] | None  # takes the part and a value; returns what to store
    previous: str  # the field that holds this one's value from before its latest move
    shared: bool  # whether parts that share a weight or a threshold share this too
    name: str = ""

    @property
    def is_guarded(self) -> bool:
        return bool(self.check) or self.shared or self.kind is WIRING

    @property
    def slot(self) -> str:
        """Where the value lies. A store there is neither checked nor taken for an edit."""
        return f"_{self.name}" if self.is_guarded else self.name

    def guard(self) -> property:
        """Return the property through which a guarded field is read and assigned."""
        check, slot, previous = self.check, self.slot, self.previous

        def assign(part: Any, value: Any) -> None:
            if previous and (part.learning or (part.fellows and part.fellows[0].learning)):
                setattr(part, slot, value)
                return
            if self.kind is WIRING:
                raise InvalidValueError(f"{self.name} is set by net.connect or net.share")
            value = check(part, value) if check else value
            for each in part.fellows if self.shared and part.fellows else [part]:
                setattr(each, slot, value)
                if previous:  # an edit by hand must leave no momentum behind
                    setattr(each, previous, value)

        return property(eval(f"lambda part: part.{slot}"), assign)  # quicker than attrgetter


def field(
    default: Any,
    kind: Kind,
    check: Callable[[Any, Any], Any] | None = None,
    previous: str = "",
    shared: bool = False,
) -> Any:
    """Declare a field in the body of a class."""
    return Field(default, kind, check, previous, shared or bool(previous))


# These two write their code out, as dataclasses do, which is four times as fast as a loop over
# the names. Building a network sets every field, and the stepper reads them all at each step.


@functools.cache
def reader(*slots: str) -> Callable[[Iterable[Any]], list[tuple[Any, ...]]]:
    """Return a function that gives those attributes of each part."""
    return eval(f"lambda parts: [{_listed(slots)} for part in parts]")  # type: ignore[no-any-return]


@functools.cache
def writer(*slots: str) -> Callable[[Any, Sequence[Any]], None]:
    """Return a function that sets those attributes of one part."""
    made: dict[str, Any] = {"__name__": __name__}
    exec(f"def write(part, values): {_listed(slots)} = values", made)
    return made["write"]  # type: ignore[no-any-return]


def _listed(slots: Iterable[str]) -> str:
    return f"({''.join(f'part.{slot}, ' for slot in slots)})"


class _PartType(type):
    """Makes a slot of each declared field, and lists them in `FIELDS`."""

    def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
        inherited: dict[str, Field] = next((b.FIELDS for b in bases if hasattr(b, "FIELDS")), {})
        declared = {k: replace(v, name=k) for k, v in body.items() if isinstance(v, Field)}
        if inherited and (declared or body.get("__slots__")):
            raise InvalidValueError(
                f"{name} must keep its own fields in ordinary attributes, not __slots__, "
                "so that they can be saved and rewound"
            )
        # A class that type() makes would otherwise pass for one of this module's.
        body.setdefault("__module__", sys._getframe(1).f_globals.get("__name__"))
        if declared:
            body = {key: value for key, value in body.items() if key not in declared}
            body |= {key: each.guard() for key, each in declared.items() if each.is_guarded}
            body["__slots__"] += tuple(each.slot for each in declared.values())
            body["FIELDS"] = declared
            body["_DEFAULTS"] = [each.default for each in declared.values()]
            body["_set_fields"] = writer(*(each.slot for each in declared.values()))
        return super().__new__(cls, name, bases, body)


class Part(metaclass=_PartType):
    """A neuron or a synapse."""

    if not TYPE_CHECKING:  # a type checker cannot see the slots that the fields add
        __slots__ = ("fellows", "memory")
    FIELDS: ClassVar[dict[str, Field]]
    _DEFAULTS: ClassVar[list[Any]]
    _set_fields: ClassVar[Callable[[Any, Sequence[Any]], None]]

    def __init__(self) -> None:
        self.memory: Any = None  # what an optimizer keeps about this weight or threshold
        self.fellows: tuple[Any, ...] = ()  # all that share it, if any do. The first moves it
        self._set_fields(self._DEFAULTS)

    def __getstate__(self) -> Any:
        # Following the fellows would recurse, so the network puts them back in a copy.
        own, slots = super().__getstate__()  # type: ignore[misc]
        return own, {**slots, "fellows": ()}  # type: ignore[has-type]

    def __init_subclass__(cls) -> None:
        for name in {k for base in cls.__mro__[1:] for k, v in vars(base).items() if _learns(v)}:
            if not _learns(method := getattr(cls, name)):  # an override learns too
                setattr(cls, name, learns(method))

    @classmethod
    def names(cls, *kinds: Kind) -> list[str]:
        """Return the names of the fields of those kinds, or of all fields."""
        return [name for name, each in cls.FIELDS.items() if each.kind in (kinds or Kind)]

    @classmethod
    def slots(cls, *kinds: Kind) -> list[str]:
        return [cls.FIELDS[name].slot for name in cls.names(*kinds)]


def own_fields(thing: object) -> dict[str, Any]:
    """Return the attributes that a user's code has added to an object."""
    return getattr(thing, "__dict__", {})


def learns[Method: Callable[..., None]](method: Method) -> Method:
    """Mark a neuron's method, and its overrides, as one that sets `learning` while it runs."""

    @functools.wraps(method)
    def marked(neuron: Any, *args: Any, **kwargs: Any) -> None:
        before, neuron.learning = neuron.learning, True
        neuron.trained = True  # so that a method called by hand leaves gradients to look at too
        try:
            method(neuron, *args, **kwargs)
        finally:
            neuron.learning = before

    return marked  # type: ignore[return-value]


_MARKED = learns(print).__code__


def _learns(method: object) -> bool:
    return getattr(method, "__code__", None) is _MARKED


def unmarked(method: Any) -> Any:
    """Return a method as its author wrote it, without what `learns` put around it."""
    return method.__wrapped__ if _learns(method) else method
