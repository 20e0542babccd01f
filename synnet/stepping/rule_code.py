"""What a rule depends on that cannot travel with the network: its methods, and their globals."""

import dis
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from keyword import iskeyword
from operator import call
from types import CodeType, FunctionType, NoneType
from typing import Any, Self

from synnet.rule.components import Component
from synnet.rule.fields import own_fields, reader, unmarked
from synnet.rule.neuron import Neuron
from synnet.rule.node import Node
from synnet.rule.synapse import Synapse
from synnet.stepping.reach import contents, stays_local

PLAIN = (int, float, str, tuple, NoneType, FunctionType)
# What no rule changes is not worth a look at every step.
FIXED = {*dir(Node), *dir(Component), *Neuron.FIELDS, *Synapse.FIELDS}


class RuleCode:
    """The methods of some classes as they are now, and the plain values outside that they read.

    A value that the rule itself assigns is left out, since it changes with every move.
    """

    def __init__(self, kinds: set[type]) -> None:
        self.kinds = kinds
        self._reads: dict[Any, Callable[[], Any]] = {}  # by name, and by whose it is
        own = {each for kind in self.kinds for each in kind.__mro__[:-1] if _is_users(each)}
        for kind in {*self.kinds, *own}:
            members = (each for base in kind.__mro__[:-1] for each in vars(base).items())
            if names := {name for name, value in members if _function(value)} - FIXED:
                getter = partial(reader(*sorted(filter(_is_name, names))), [kind])
                self._reads[f"a method of {kind.__name__}", id(kind)] = getter
        members = (each for kind in own for each in vars(kind).items())
        self._follow([f for _, value in members if (f := _function(value))], own)
        self._values = [*map(call, self._reads.values())]

    def _follow(self, functions: list[Any], own: set[type]) -> None:
        assigned: set[str] = set()
        for function in functions:  # which grows by the functions that they call
            read, stored = _names(function.__code__)
            assigned |= stored
            cells = dict(
                zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
            )
            for name, attribute in read:
                home: Any = cells.get(name, function.__globals__)
                get = partial(contents, home) if name in cells else partial(home.get, name)
                owner = get()
                if not isinstance(owner, PLAIN) and not any(owner is kind for kind in own):
                    name, home = attribute, owner  # as in CONFIG.boost
                    get = partial(_attribute, get, name)
                if isinstance(value := get(), PLAIN) and _is_outside(home):
                    self._reads[name, id(home)] = get
                    if _function(value) and _is_users(value) and value not in functions:
                        functions.append(value)
        self._reads = {key: get for key, get in self._reads.items() if key[0] not in assigned}

    @cached_property
    def is_local(self) -> bool:
        return stays_local(self.kinds)

    def is_current(self) -> bool:
        return self._values == [*map(call, self._reads.values())]

    def changes(self) -> list[str]:
        """Name what is no longer as it was."""
        every = zip(self._reads.items(), self._values, strict=True)
        return [name for ((name, _), get), value in every if [get()] != [value]]

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __reduce__(self) -> Any:
        return RuleCode, (self.kinds,)


def _is_name(text: str) -> bool:
    return text.isidentifier() and not iskeyword(text)


def _is_users(thing: Any) -> bool:
    return not str(thing.__module__).startswith("synnet.")


def _is_outside(home: object) -> bool:
    """What a neuron, a gate or the like keeps does travel."""
    return all(map(_is_users, type(home).__mro__))


def _function(member: Any) -> FunctionType | None:
    """Return the function behind a method of any sort, or behind a property."""
    found = member.fget if isinstance(member, property) else getattr(member, "__func__", member)
    return unmarked(found) if isinstance(found, FunctionType) else None


def _attribute(owner: Callable[[], Any], name: str) -> Any:
    return own_fields(owner()).get(name)


@lru_cache(512)
def _names(code: CodeType) -> tuple[set[tuple[str, str]], set[str]]:
    """Return the outer variables that code reads, each with its attribute, and what it assigns."""
    read, stored = set(), set()
    for step, after in pairwise(dis.get_instructions(code)):
        if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
            read.add((step.argval, after.argval if after.opname == "LOAD_ATTR" else ""))
        elif step.opname in ("STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"):
            stored.add(step.argval)
    for inner in (each for each in code.co_consts if isinstance(each, CodeType)):
        read, stored = read | _names(inner)[0], stored | _names(inner)[1]
    return read, stored
