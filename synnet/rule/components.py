"""What gates, losses and optimizers have in common, and the one test of what is built in."""

import inspect
from collections.abc import Mapping
from functools import cache
from typing import Any, cast

from synnet.errors import InvalidValueError, choice
from synnet.rule.fields import own_fields, unmarked


class Component:
    """A small piece of the rule that a user can replace."""

    name = ""  # in files and pictures; a subclass that sets none goes by its class name

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)  # it must not pass for its parent
        if any(vars(kind).get("__slots__") for kind in cls.__mro__):
            raise InvalidValueError(
                f"{cls.__name__} must keep its parameters in ordinary attributes, not __slots__, "
                "so that they can be saved and rewound"
            )

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return type(self) is type(other) and is_built_in(self) and is_built_in(other)

    def __hash__(self) -> int:
        return hash(type(self))

    def __repr__(self) -> str:
        parameters = ", ".join(f"{key}={value!r}" for key, value in vars(self).items())
        return f"{type(self).__name__}({parameters})"


def as_component[C: Component](given: object, base: Any, named: Mapping[str, C]) -> C:
    """Return the component for a name, a subclass of `base` or an instance of one."""
    if isinstance(given, type) and issubclass(given, base):
        given = given()
    if not isinstance(given, base):
        return choice(base.name, given, named)
    if type(given) is not type(named.get(given.name)):
        for name, method in vars(base).items():
            if getattr(method, "__isabstractmethod__", False):
                _require(given, base, name, inspect.getfullargspec(method).args[1:])
    return cast(C, given)


def _require(component: Component, base: type[Component], name: str, arguments: list[str]) -> None:
    method = getattr(base, name)
    complaint = InvalidValueError(
        f"{base.name} {component.name} needs a method {name}(self, {', '.join(arguments)}). "
        f"{inspect.getdoc(method)}"
    )
    if getattr(type(component), name) is method:
        raise complaint
    try:
        inspect.signature(getattr(component, name)).bind(*arguments)
    except TypeError:
        raise complaint from None


def is_built_in(thing: object, *methods: str) -> bool:
    """Say whether those methods of a neuron or a component are synnet's own, and not patched.

    With no method named, ask about the whole thing: its class, its methods and its parameters.
    """
    if not methods:
        kind: type = type(thing)
        if not _is_ours(kind.__module__) or own_fields(thing):
            return False
        methods = method_names(kind)
    functions: list[Any] = [unmarked(getattr(getattr(thing, m), "__func__", None)) for m in methods]
    return all(_is_ours(getattr(f, "__globals__", {}).get("__name__", "")) for f in functions)


@cache
def method_names(kind: type) -> tuple[str, ...]:
    """Return the names of the methods of one of synnet's own classes."""
    members = (each for base in kind.__mro__ for each in vars(base).items())
    return tuple({name for name, value in members if inspect.isfunction(value)})


def _is_ours(module: str) -> bool:
    return module.startswith("synnet.rule.")
