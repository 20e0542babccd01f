"""Teach Numba about handles: values that act like objects, but live in the packed arrays.

This file is the mechanism. parts.py says which handles exist and what their attributes are.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from numba.core import cgutils, imputils, types
from numba.core.errors import NumbaError, TypingError
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    infer_getattr,
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    type_callable,
)

from synnet.engine.compiled.cursor import LAYOUT, Cursor
from synnet.engine.compiled.freeze import Function, Namespace, Opaque
from synnet.engine.compiled.rule import Rule
from synnet.engine.compiled.thaw import thaw
from synnet.engine.compiled.vectors import INT


class Attribute(NamedTuple):
    type: Any
    get: Callable[[Cursor], Any]
    set: Callable[[Cursor, Any], None] | None = None

    def follow(self, cursor: Cursor) -> Cursor:
        """Return the cursor of an attribute that is a handle."""
        return Cursor.of(cursor.context, cursor.builder, self.get(cursor))


class Handle(types.Type):
    """The type of a handle. It stands for `width` objects at once, and is passed by value."""

    def __init__(self, rule: Rule, width: int = 1, detail: Any = "") -> None:
        self.rule, self.width, self.detail = rule, width, detail
        super().__init__(f"{type(self).__name__}_{width}_{detail}_{rule.key}")

    def attribute(self, name: str) -> Attribute | None:
        return None

    def to(self, kind: "Handle", **changes: Callable[[Cursor], Any]) -> Attribute:
        """Return an attribute that is another handle, with some of the cursor's parts changed."""
        return Attribute(kind, lambda c: c.value(**{part: f(c) for part, f in changes.items()}))

    def member(self, namespace: Namespace, name: str) -> Attribute | None:
        """Return a method or a constant of the frozen class that this handle stands for."""
        value = namespace.members.get(name)
        if isinstance(value, Opaque):
            raise TypingError(value.why)
        if isinstance(value, Function):
            return self.to(Method(self, name, thaw(value)))
        if isinstance(value, bool | int | float):
            kind = {bool: types.boolean, int: types.int64}.get(type(value), types.float64)
            return Attribute(kind, lambda c: c.context.get_constant(kind, value))
        return None


class Call(Handle, types.Callable):
    """A handle that can be called."""

    def __init__(self, owner: Handle, name: str) -> None:
        self.owner, self.method = owner, name
        super().__init__(owner.rule, owner.width, f"{name}_of_{owner}")

    def resolve(self, typing: Any, args: Any, kws: Any) -> Any:
        """Return the signature for these arguments, without `self`."""
        raise NotImplementedError

    def emit(self, cursor: Cursor, signature: Any, args: Any) -> Any:
        raise NotImplementedError

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return self.resolve(context, tuple(args), kws).replace(recvr=self)

    def get_call_signatures(self) -> Any:
        return [], True

    def get_impl_key(self, signature: Any) -> Any:
        return Call


class Method(Call):
    """A Python function, bound to a handle."""

    def __init__(self, owner: Handle, name: str, function: Any) -> None:
        self.function = types.Dispatcher(function)
        super().__init__(owner, name)

    def resolve(self, typing: Any, args: Any, kws: Any) -> Any:
        plain = [types.unliteral(arg) for arg in args]
        return self.function.get_call_type(typing, (self.owner, *plain), kws).as_method()

    def emit(self, cursor: Cursor, signature: Any, args: Any) -> Any:
        whole = signature.return_type(self.owner, *signature.args)
        call = cursor.context.get_function(self.function, whole)
        return call(cursor.builder, [cursor.value(), *args])


class Either(Call):
    """The `first` method if it compiles for the arguments, and else the `second`."""

    def __init__(self, first: Call, second: Call) -> None:
        self.first, self.second = first, second
        super().__init__(first.owner, f"{first.method}_or_{second.method}")

    def _pick(self, typing: Any, args: Any, kws: Any) -> Call:
        try:
            self.first.resolve(typing, args, kws)
        except NumbaError:
            return self.second
        return self.first

    def resolve(self, typing: Any, args: Any, kws: Any) -> Any:
        return self._pick(typing, args, kws).resolve(typing, args, kws)

    def emit(self, cursor: Cursor, signature: Any, args: Any) -> Any:
        method = self._pick(cursor.context.typing_context, signature.args, {})
        return method.emit(cursor, signature, args)


class Items(Handle, types.IterableType):
    """A list of handles: `cursor.other` of them, of the type `item`."""

    item: Handle

    def nth(self, cursor: Cursor, n: Any) -> Any:
        raise NotImplementedError

    @property
    def iterator_type(self) -> Any:
        return _Iterator(self)


class _Iterator(types.SimpleIteratorType):
    def __init__(self, items: Items) -> None:
        self.items = items
        super().__init__(f"iter_{items}", items.item)


class _HandleModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, LAYOUT)


@register_model(_Iterator)
class _IteratorModel(models.StructModel):
    def __init__(self, manager: Any, kind: _Iterator) -> None:
        members = [("items", kind.items), ("count", types.EphemeralPointer(types.int64))]
        super().__init__(manager, kind, members)


def register_handles() -> None:
    """Give every subclass of `Handle` its data model. Numba does not inherit those."""
    kinds = [Handle]
    for kind in kinds:
        register_model(kind)(_HandleModel)
        kinds += kind.__subclasses__()


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Handle

    def generic_resolve(self, handle: Handle, name: str) -> Any:
        if name.startswith("__"):  # Numba itself asks for these
            return None
        if attribute := handle.attribute(name):
            return attribute.type
        raise TypingError(f"compiled code has no attribute {name!r}")


@lower_getattr_generic(Handle)
def _get(context: Any, builder: Any, handle: Any, value: Any, name: str) -> Any:
    return handle.attribute(name).get(Cursor.of(context, builder, value))


@lower_setattr_generic(Handle)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    handle, given = signature.args
    attribute = handle.attribute(name)
    if attribute.set is None:
        raise TypingError(f"compiled code cannot assign to {name!r}")
    value = context.cast(builder, args[1], given, attribute.type)
    attribute.set(Cursor.of(context, builder, args[0]), value)


@lower_builtin(Call, Call, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    call, *rest = signature.args
    return call.emit(Cursor.of(context, builder, args[0]), signature.return_type(*rest), args[1:])


@type_callable(len)
def _type_len(context: Any) -> Any:
    return lambda items: types.int64 if isinstance(items, Items) else None


@lower_builtin(len, Items)
def _len(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return Cursor.of(context, builder, args[0]).other


@lower_builtin("getiter", Items)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.items, iterator.count = args[0], cgutils.alloca_once_value(builder, INT(0))
    return iterator._getvalue()


@lower_builtin("iternext", _Iterator)
@imputils.iternext_impl(imputils.RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    iterator = context.make_helper(builder, signature.args[0], args[0])
    cursor, n = Cursor.of(context, builder, iterator.items), builder.load(iterator.count)
    result.set_valid(more := builder.icmp_signed("<", n, cursor.other))
    with builder.if_then(more):
        result.yield_(signature.args[0].items.nth(cursor, n))
        builder.store(cursor.plus(n, 1), iterator.count)
