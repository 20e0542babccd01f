"""Run the rule, and keep each number that it works out, with the arithmetic that gave it."""

import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from synnet.rule.components import Component
from synnet.rule.gates import Gate, sign
from synnet.rule.neuron import Neuron
from synnet.rule.settings import Settings
from synnet.rule.synapse import Synapse
from synnet.stepping.explain.expression import (
    NEUTRAL,
    OPERATORS,
    THRESHOLD,
    Expression,
    Quantity,
    Remainder,
    biggest,
    is_number,
    without,
)
from synnet.stepping.explain.instrument import instrumented
from synnet.stepping.explain.words import FUNCTION_WORDS, METHODS

LIBRARIES = {*sys.stdlib_module_names, "numpy", "scipy", "torch"} - {"__main__"}
OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
PARTS, SETTINGS = (Neuron, Synapse), (Settings, Component, ModuleType)

type Arguments = tuple[Expression, ...]


@dataclass(slots=True, eq=False)
class Frame:
    """One call of a function."""

    ours: bool = False
    variables: dict[str, Expression] = field(default_factory=dict)
    result: Expression | None = None


class Trace:
    """Instrumented code calls these methods. Those that read or calculate give an `Expression`."""

    INDEX = np.s_  # hands back what stands between its brackets, a slice included

    def __init__(self, most: int, hidden: Collection[object] = (), fellows: object = None) -> None:
        self.most = most  # terms of a sum to show
        self.hidden = hidden  # a loop's turns for these parts run as they are, which is quicker
        self.fellows = fellows  # a loop that hands a result to these runs only for the first
        self.worked: list[Quantity] = []  # in the order in which they were worked out
        self.kept: dict[Any, Expression] = {}  # the latest that was put in each attribute or item
        self.unread: list[str] = []  # the functions that have no source
        self._frame = Frame()
        self._subject: Any = None  # what the present turn of a loop, or call, is about
        self._loops = 0
        self._conditions: list[Expression] = []  # since the latest quantity
        self._copies: dict[FunctionType, FunctionType | None] = {}

    def run(self, function: Callable[..., Any], *arguments: Any) -> Expression:
        try:
            return self.call(function, "", *self.each(arguments))
        finally:
            self._copies.clear()  # they hold this trace, which could not be freed at once

    # Reading

    def number(self, value: Any) -> Expression:
        return Expression("number", value)

    def given(self, value: Any, text: str) -> Expression:
        return Quantity("name", value, name=text)

    def each(self, values: Iterable[Any]) -> list[Expression]:
        return [Expression("unnamed", value) for value in values]

    def each_keyword(self, values: dict[str, Any]) -> dict[str, Expression]:
        return dict(zip(values, self.each(values.values()), strict=True))

    def local(self, value: Any, name: str) -> Expression:
        known = self._frame.variables.get(name)
        if known is not None and known.value is value:
            return known
        return Quantity("name", value, name=name, ours=self._frame.ours)

    def attribute(self, owner: Any, name: str) -> Expression:
        return self._read(getattr(owner, name), owner, (id(owner), name), name)

    def item(self, owner: Any, index: Any, name: str) -> Expression:
        return self._read(owner[index], owner, *self._item(owner, index, name))

    def _item(self, owner: Any, index: Any, name: str) -> tuple[Any, str]:
        plain = isinstance(index, int | str)
        if plain and self._subject is None and str(index) not in name:
            name = f"{name}[{index}]"
        return (id(owner), index if plain or isinstance(index, PARTS) else repr(index)), name

    def _read(self, value: Any, owner: Any, place: Any, name: str) -> Expression:
        known = self.kept.get(place)
        if known and is_number(value) and (known.value is value or known.value == value):
            return known
        about = self._about(owner)
        kind = "setting" if about is None and isinstance(owner, SETTINGS) else "kept"
        return Quantity("name", value, (), False, name, about, place, None, kind, self._frame.ours)

    def _about(self, owner: Any) -> Any:
        if isinstance(owner, PARTS):
            return owner
        return None if isinstance(owner, SETTINGS) else self._subject

    # Calculating

    def negative(self, operand: Expression) -> Expression:
        return Expression("neg", -operand.value, (operand,))

    def binary(self, op: str, a: Expression, b: Expression) -> Expression:
        value, op = OPERATORS[op](a.value, b.value), op if op in OPPOSITES else op.rstrip("=")
        if not (is_number(a.value) and is_number(b.value)):
            return self.number(value)
        if op == "-":
            op, b = "+", Expression("neg", 0 - b.value, (b,))
        return Expression(op, value, (a, b))

    def several(self, *parts: Expression) -> Expression:
        return Expression("tuple", tuple(part.value for part in parts), parts)

    def unpack(self, whole: Expression) -> Iterable[Expression]:
        return whole.parts if whole.op == "tuple" else self.each(whole.value)

    def fold(self, function: Callable[..., Any], op: str, terms: list[Expression]) -> Expression:
        value = function(values := [term.value for term in terms])
        is_arithmetic = all(map(is_number, values))
        return Expression(op, value, terms, looped=True) if is_arithmetic else self.number(value)

    def add_up(
        self, start: Expression, items: list[Any], values: list[Any], again: Callable[..., Any]
    ) -> Expression:
        """Add the value of each item to `start`. `again` traces the term that gave one."""
        total = reduce(OPERATORS["+="], values, start.value)
        if not is_number(total):
            return self.number(total)
        shown = biggest(values, self.most)
        terms = [again(item) for item, _ in self.turns([items[i] for i in shown], True)]
        if rest := without(values, shown):
            terms.append(Remainder.of("+", len(rest), sum(rest)))
        return Expression("+", total, [start, *terms], looped=True)

    def test(self, test: Expression) -> bool:
        held, is_flag = bool(test.value), isinstance(getattr(test, "about", None), PARTS)
        if test.op in OPPOSITES:
            self._conditions.append(test if held else Expression(OPPOSITES[test.op], 1, test.parts))
        elif test.value is True and (test.op.startswith("is") or is_flag):
            self._conditions.append(test)  # such as `isnan(target)`, or the flag `dropped`
        return held

    # Loops and calls

    def turns(self, items: Iterable[Any], accumulates: bool) -> Iterator[tuple[Any, bool]]:
        """Yield each item of a loop, and whether to trace its turn."""
        hidden = () if accumulates else self.hidden
        if items is self.fellows and not accumulates:
            items = islice(items, 1)
        subject, self._loops = self._subject, self._loops + 1
        try:
            for item in items:
                part = item
                if isinstance(item, tuple):
                    part = next((each for each in item if isinstance(each, PARTS)), None)
                if is_part := isinstance(part, PARTS):
                    if self._conditions and self._subject is not None:  # left by the turn before
                        self._conditions = []
                    self._subject = part
                yield item, not (is_part and part in hidden)
        finally:
            self._subject, self._loops, self._conditions = subject, self._loops - 1, []

    def tuples(self, items: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
        return map(tuple, items)

    def call(
        self, callee: Any, text: str, /, *given: Expression, **named: Expression
    ) -> Expression:
        function, arguments = callee, given
        if isinstance(callee, MethodType):
            function, arguments = callee.__func__, (Expression("unnamed", callee.__self__), *given)
        if (followed := _is_part_of_rule(function)) and function not in self._copies:
            self._copies[function] = instrumented(function, self)
        if followed and self._copies[function]:
            return self._follow(function, arguments, named)
        value = callee(*[each.value for each in given], **{k: v.value for k, v in named.items()})
        name = getattr(function, "__name__", type(function).__name__)
        if followed:
            self.unread.append(function.__qualname__.rpartition("<locals>.")[2])
            applied = _applied(_title(function, arguments), value, arguments)
            return self._returned(applied, function, arguments)
        if callee is getattr:
            owner, name = given[0].value, given[1].value
            return self._read(value, owner, (id(owner), name), name)
        if named or not given or not all(is_number(each.value) for each in given):
            return self.given(value, text)
        return Expression(FUNCTION_WORDS.get((name, len(given)), name), value, given)

    def _follow(
        self, function: FunctionType, arguments: Arguments, named: dict[str, Expression]
    ) -> Expression:
        caller, subject, code = self._frame, self._subject, function.__code__
        frame = self._frame = Frame(str(function.__module__).startswith("synnet."))
        values = [each.value for each in arguments]
        if code.co_name in ("move_threshold", "move_shared_threshold"):
            self._subject = THRESHOLD
        self._subject = next((v for v in values if isinstance(v, Synapse)), self._subject)
        try:
            parameters = zip(code.co_varnames[: code.co_argcount], arguments, strict=False)
            for name, argument in (*parameters, *named.items()):
                if len(name) == 1 and argument.op != "unnamed":  # f(2 × a) says more than x does
                    frame.variables[name] = argument
                else:
                    self.assign(argument, name)
            copy: Any = self._copies[function]
            value = copy(*values, **{k: v.value for k, v in named.items()})
            if frame.result is None or frame.result.value is not value:
                return self.given(value, code.co_name)
            return self._returned(frame.result, function, arguments)
        finally:
            self._frame, self._subject = caller, subject

    def give(self, result: Expression) -> Any:
        self._frame.result = result
        return result.value

    def _returned(self, result: Expression, function: Any, arguments: Arguments) -> Expression:
        """Name a function's result after the function."""
        if not is_number(result.value):
            return result
        title, owner = _title(function, arguments), arguments[0].value if arguments else None
        quantity = self._define(result, title, self._subject, None, "returned")
        quantity.ours = title in METHODS
        source = owner.name if isinstance(owner, Component) else ""
        quantity.source = "observed" if result.op == f"{title}()" else source  # it was not followed
        if isinstance(owner, Gate) and function.__name__ == "calculate":
            quantity.call = _applied(owner.name, result.value, arguments)
        return quantity

    # Assigning

    def assign(self, result: Expression, name: str) -> Expression:
        frame, value = self._frame, result.value
        if not is_number(value):
            if isinstance(value, Synapse):
                self._subject = value
            return result
        if result.op == "unnamed":
            result = Quantity("name", value, name=name, about=self._subject, ours=frame.ours)
        elif not isinstance(result, Quantity) or self._is_renamed(result, name):
            earlier, word = frame.variables.get(name), name
            if frame.ours and name == "gradient" and earlier in result.parts:
                word = "penalised_gradient"  # with something added, it is not that of the loss
            result = self._define(result, word, self._subject, (id(frame), word), "local", earlier)
        frame.variables[name] = result
        return result

    def _is_renamed(self, quantity: Quantity, name: str) -> bool:
        """Say whether a copy into a variable says something new. Most copies do not."""
        if self._frame.ours and name == "gradient":
            return not quantity.name.endswith("gradient")
        return bool(self._conditions) or (quantity.kind == "returned" and not quantity.ours)

    def assign_attribute(self, result: Expression, owner: Any, name: str) -> Expression:
        setattr(owner, name, result.value)
        return self._keep(result, owner, (id(owner), name), name)

    def alias_attribute(self, result: Expression, owner: Any, name: str) -> Expression:
        setattr(owner, name, result.value)
        self.kept[id(owner), name] = result
        return result

    def assign_item(self, result: Expression, owner: Any, index: Any, name: str) -> Expression:
        owner[index] = result.value
        return self._keep(result, owner, *self._item(owner, index, name))

    def _keep(self, result: Expression, owner: Any, place: Any, name: str) -> Expression:
        earlier = self.kept.get(place)
        if is_number(result.value) and not isinstance(result.value, bool) and result is not earlier:
            result = self._define(result, name, self._about(owner), place, "kept", earlier)
            self.kept[place] = result
        return result

    def _define(
        self, formula: Expression, name: str, about: Any, place: Any, kind: str, earlier: Any = None
    ) -> Quantity:
        conditions, source = self._conditions, ""
        goes_on = getattr(earlier, "formula", None) and earlier.place == place  # and is no copy
        if goes_on and formula.op in NEUTRAL and earlier in formula.parts[:2]:
            # `total += term` goes on with the formula of `total`, so a loop makes one line.
            so_far: Expression = earlier.formula
            parts = [so_far if part is earlier else part for part in formula.parts]
            looped = earlier.about is not self._subject or (self._loops > 0 and not earlier.about)
            looped |= formula.looped
            formula = Expression(formula.op, formula.value, parts, looped)
            about, source = earlier.about, earlier.source
            conditions = earlier.conditions if looped else [*earlier.conditions, *conditions]
        quantity = Quantity("name", formula.value, (), False, name, about, place, formula, kind)
        quantity.ours, quantity.conditions, quantity.source = self._frame.ours, conditions, source
        self._conditions = []
        self.worked.append(quantity)
        return quantity


def _is_part_of_rule(function: object) -> bool:
    """A library's function, such as exp, is shown by its name and not worked through."""
    if not isinstance(function, FunctionType) or function is sign:
        return False
    return function.__globals__.get("__name__", "").partition(".")[0] not in LIBRARIES


def _title(function: FunctionType, arguments: Arguments) -> str:
    """Return what to call a function's result. That of `Sigmoid.calculate` is "sigmoid"."""
    name = function.__name__.strip("<>_")
    if name == "calculate" and arguments:
        kinds = (k for k in type(arguments[0].value).__mro__ if vars(k).get(name) is function)
        return str(getattr(next(kinds, None), "name", name))
    return name


def _applied(name: str, value: Any, arguments: Arguments) -> Expression:
    return Expression(f"{name}()", value, [each for each in arguments if is_number(each.value)])
