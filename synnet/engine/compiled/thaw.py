"""Turn frozen functions into ones that Numba compiles on first use."""

import math
from types import CellType, FunctionType, ModuleType
from typing import Any

from numba.core.errors import TypingError
from numba.extending import typeof_impl

from synnet.engine.compiled.exp import exp
from synnet.engine.compiled.freeze import Function, Namespace, Opaque
from synnet.engine.compiled.inlining import inline

_jitted: dict[str, Any] = {}


def thaw(frozen: Any) -> Any:
    """Return what compiled code should see in place of a frozen value."""
    if isinstance(frozen, Namespace):
        module = ModuleType(frozen.name)
        vars(module).update({name: thaw(value) for name, value in frozen.members.items()})
        return module
    if not isinstance(frozen, Function):
        return exp if frozen is math.exp else frozen
    if (key := repr(frozen)) not in _jitted:
        scope = {"__name__": __name__} | {name: thaw(v) for name, v in frozen.globals.items()}
        closure = tuple(CellType(thaw(value)) for value in frozen.closure)
        _jitted[key] = inline(FunctionType(frozen.code, scope, None, frozen.defaults, closure))
    return _jitted[key]


@typeof_impl.register(Opaque)
def _refuse(value: Opaque, context: Any) -> None:
    raise TypingError(value.why)
