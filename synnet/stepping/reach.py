"""Tell whether a user's code can get hold of anything beyond its own neuron and synapses.

If it cannot, an explanation need not put the whole network back. Only what is known to be harmless
passes, so a doubt costs time and nothing else.
"""

import builtins
import dis
import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from types import CodeType, FunctionType, NoneType
from typing import Any

import numpy as np

from synnet.rule.fields import unmarked

HARMLESS = [
    math, np, *vars(math).values(), abs, all, any, enumerate, float, hasattr, int, len, max, min,
    pow, print, range, round, sum, super, zip,
]  # fmt: skip
PLAIN = (int, float, str, NoneType, np.ufunc)
# All that may be read of a neighbour, straight away. An event records these numbers.
NEIGHBOURS = {"source": ("output", "name", "role"), "dest": ("error", "name", "role")}
NEVER_CALLED = ("__init__", "__annotate_func__", "__dict__", "__weakref__")  # in a step
UNSEEN = ("IMPORT_NAME", "LOAD_NAME", "MATCH_CLASS", "STORE_GLOBAL")  # ways around these checks


def stays_local(kinds: Iterable[type]) -> bool:
    """Say whether all the methods of those classes do. What objects hold is not looked at."""
    classes = [base for kind in kinds for base in kind.__mro__[:-1]]
    reached = [
        member
        for kind in classes
        for name, member in vars(kind).items()
        if name not in NEVER_CALLED
        and hasattr(member, "__get__")
        and (isinstance(member, FunctionType) or not _ours(kind.__module__))
    ]
    seen = {*map(id, (*HARMLESS, *classes))}
    for value in map(unmarked, reached):  # which grows by what they name
        if id(value) in seen or isinstance(value, PLAIN):
            continue
        seen.add(id(value))
        if not isinstance(value, FunctionType):
            return False
        if _ours(value.__globals__.get("__name__")):
            continue
        code = value.__code__
        steps = [step for each in (code, *nested(code)) for step in dis.get_instructions(each)]
        if any(_leads_away(*pair) for pair in pairwise(steps)):
            return False
        names = vars(builtins) | value.__globals__
        reached += [names.get(step.argval) for step in steps if step.opname == "LOAD_GLOBAL"]
        reached += [*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values()]
        reached += map(contents, value.__closure__ or ())
    return True


def _ours(module: object) -> bool:
    return str(module).startswith("synnet.rule.")


def _leads_away(step: dis.Instruction, then: dis.Instruction) -> bool:
    """A synapse's `gradient` runs a method of its dest, and a schedule may be any function."""
    if not step.opname.endswith("_ATTR"):
        return step.opname in UNSEEN
    if step.argval in NEIGHBOURS:
        return then.opname != "LOAD_ATTR" or then.argval not in NEIGHBOURS[step.argval]
    return step.argval in ("gradient", "schedule") or step.argval.startswith("__")


def nested(code: CodeType) -> Iterator[CodeType]:
    """Yield the code of everything that is defined inside `code`, at any depth."""
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)


def contents(cell: Any) -> Any:
    try:
        return cell.cell_contents
    except ValueError:  # it is not assigned yet
        return None
