"""Rewrite a copy of a function so that it does its arithmetic through a `Trace`.

`total += w * x` becomes, in effect, `total = trace.assign(trace.binary("+=", ...), "total")`.
Whatever is not arithmetic stays as it was written, so the copy does what the function does.
"""

import ast
import inspect
import linecache
from copy import deepcopy
from functools import lru_cache
from operator import attrgetter
from types import CellType, CodeType, FunctionType
from typing import Any

from synnet.stepping.explain.source import definition
from synnet.stepping.reach import nested

TRACE, RESULT, ITEMS = "_synnet_trace", "_synnet_result", "_synnet_items"
SIGNS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.Pow: "**", ast.Mod: "%",
    ast.FloorDiv: "//", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==",
    ast.NotEq: "!=",
}  # fmt: skip
FOLDS = {"sum": "+", "fsum": "+", "prod": "*", "max": "max", "min": "min"}
PURE = (ast.Name, ast.Attribute, ast.Constant, ast.BinOp, ast.operator, ast.Load)
NEED_THEIR_CALLER = ("super", "locals", "globals", "vars", "eval", "exec")


def instrumented(function: FunctionType, trace: object) -> FunctionType | None:
    """Return a copy of `function` that reports to `trace`, or None if it has no source."""
    original = function.__code__
    linecache.lazycache(original.co_filename, function.__globals__)  # for a module in a zip file
    if (code := _compile(original, original.co_filename)) is None:
        return None
    cells = dict(zip(original.co_freevars, function.__closure__ or (), strict=True))
    cells[TRACE] = CellType(trace)
    closure = tuple(cells[name] for name in code.co_freevars)
    copy = FunctionType(code, function.__globals__, None, function.__defaults__, closure)
    copy.__kwdefaults__ = function.__kwdefaults__
    return copy


@lru_cache(maxsize=256)
def _compile(original: CodeType, file: str) -> CodeType | None:  # equal code can be in two files
    if (tree := deepcopy(definition(original))) is None:
        return None
    # The function around the copy gives it its free variables. The class gives it `super()`, and
    # spells private names as the real class does.
    owner = ["", *original.co_qualname.split(".")][-2].strip("<>")
    free = ", ".join([TRACE, *original.co_freevars])
    module: Any = ast.parse(f"def outer({free}):\n class _{owner}:\n  def copy(): pass")
    copy = module.body[0].body[0].body[0]
    copy.args = tree.args
    copy.body = tree.body if isinstance(tree, ast.FunctionDef) else [ast.Return(tree.body)]
    if not original.co_flags & inspect.CO_GENERATOR:
        _Statements().generic_visit(copy)
    code = compile(ast.fix_missing_locations(module), f"<explaining {original.co_name}>", "exec")
    code = next(each for each in nested(code) if each.co_name == "copy")
    return code.replace(co_consts=tuple(_real(each, original) for each in code.co_consts))


def _real(constant: object, original: CodeType) -> object:
    """Give the copy the real code of a function inside it, so that its source can be found."""
    if not isinstance(constant, CodeType) or constant.co_name in ("<listcomp>", "<genexpr>"):
        return constant
    identity = attrgetter("co_name", "co_firstlineno", "co_freevars")
    same = [each for each in nested(original) if identity(each) == identity(constant)]
    return same[0] if len(same) == 1 else constant


def _ask(method: str, *arguments: ast.expr | str) -> ast.Call:
    nodes = [ast.Constant(each) if isinstance(each, str) else each for each in arguments]
    return ast.Call(_parsed(f"{TRACE}.{method}"), nodes, [])


def _set(name: str, value: ast.expr) -> ast.Assign:
    return ast.Assign([ast.Name(name, ast.Store())], value)


def _word(node: ast.expr) -> str:
    """Return the last name in `math.exp`, `self.steps[i]` or `self.steps[i][0]`."""
    match node:
        case ast.Attribute(attr=word) | ast.Name(id=word):
            return word
        case ast.Subscript(value, ast.Constant(index)):
            return index if isinstance(index, str) else f"{_word(value)}[{index!r}]"
        case ast.Subscript(value):
            return _word(value)
    return _text(node)


def _text(node: ast.expr) -> str:
    return ast.unparse(node).replace("self.", "")


def _traced(node: ast.expr) -> ast.expr:
    """Return code that gives an `Expression` where `node` gives a value."""
    match node:
        case ast.Constant():
            return _ask("number", node)
        case ast.Name(name):
            return _ask("local", node, name)
        case ast.Attribute(owner, name) if not name.startswith("__"):
            return _ask("attribute", owner, name)
        case ast.Subscript(owner, index):
            return _ask("item", owner, _index(index), _word(node))
        case ast.UnaryOp(ast.USub(), operand):
            return _ask("negative", _traced(operand))
        case ast.BinOp(a, op, b) | ast.Compare(a, [op], [b]) if type(op) in SIGNS:
            return _ask("binary", SIGNS[type(op)], _traced(a), _traced(b))
        case ast.IfExp(test, yes, no):
            return ast.IfExp(_tested(test), _traced(yes), _traced(no))
        case ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
            return _ask("several", *map(_traced, items))
        case ast.Call(
            function, [ast.GeneratorExp(term, loops) | ast.ListComp(term, loops)], []
        ) if _word(function) in FOLDS:
            terms = ast.ListComp(_traced(term), loops)
            return _ask("fold", function, FOLDS[_word(function)], terms)
        case ast.Call(function, arguments, keywords) if _word(function) not in NEED_THEIR_CALLER:
            call = _ask("call", function, _text(node), *map(_argument, arguments))
            call.keywords = [
                ast.keyword(k.arg, _traced(k.value) if k.arg else _ask("each_keyword", k.value))
                for k in keywords
            ]
            return call
    return _ask("given", node, _text(node))


def _argument(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.Starred):
        return ast.Starred(_ask("each", node.value), ast.Load())
    return _traced(node)


def _index(node: ast.expr) -> ast.expr:
    return ast.Subscript(_parsed(f"{TRACE}.INDEX"), node, ast.Load())


def _tested(node: ast.expr) -> ast.expr:
    """Return code that decides as `node` does, and reports each comparison that it makes."""
    match node:
        case ast.BoolOp(op, tests):
            return ast.BoolOp(op, [*map(_tested, tests)])
        case ast.UnaryOp(ast.Not(), test):
            return ast.UnaryOp(ast.Not(), _tested(test))
        case ast.Compare(a, [first, second], [ast.Name() | ast.Attribute() as b, c]):
            halves: list[ast.expr] = [ast.Compare(a, [first], [b]), ast.Compare(b, [second], [c])]
            return _tested(ast.BoolOp(ast.And(), halves))
    return _ask("test", _traced(node))


def _stores(target: ast.expr, result: str, method: str = "assign") -> list[ast.stmt]:
    """Return code that puts the `Expression` in the variable `result` into `target`."""
    match target:
        case ast.Name(name):
            report = _ask("assign", _parsed(result), name)
        case ast.Attribute(owner, name) if not name.startswith("__"):
            return [_set(result, _ask(f"{method}_attribute", _parsed(result), owner, name))]
        case ast.Subscript(owner, index):
            report = _ask("assign_item", _parsed(result), owner, _index(index), _word(target))
            return [_set(result, report)]
        case ast.Tuple(targets) if not any(isinstance(each, ast.Starred) for each in targets):
            parts = [f"{result}_{i}" for i in range(len(targets))]
            names = ast.Tuple([ast.Name(part, ast.Store()) for part in parts], ast.Store())
            stores = [line for pair in zip(targets, parts, strict=True) for line in _stores(*pair)]
            return [ast.Assign([names], _ask("unpack", _parsed(result))), *stores]
        case _:
            return [ast.Assign([target], _parsed(f"{result}.value"))]
    return [_set(result, report), ast.Assign([target], _parsed(f"{result}.value"))]


def _parsed(code: ast.expr | str) -> ast.expr:
    """Return the code for a text, or code that reads what `code` assigns to."""
    return ast.parse(code if isinstance(code, str) else ast.unparse(code), mode="eval").body


def _accumulates(loop: ast.For) -> bool:
    """Say whether a turn of the loop builds on the turn before, as a sum does."""
    own = {node.id for node in ast.walk(loop.target) if isinstance(node, ast.Name)}
    for node in ast.walk(loop):
        match node:
            case ast.AugAssign(target) | ast.Assign([target]):
                text = ast.unparse(target)
                read = [ast.unparse(each) for each in ast.walk(node.value)]
                if text.split(".")[0] not in own and (
                    isinstance(node, ast.AugAssign) or text in read
                ):
                    return True
    return False


class _Statements(ast.NodeTransformer):
    def visit_FunctionDef(self, node: ast.AST) -> ast.AST:
        return node  # it gets a copy of its own when it is called

    visit_ClassDef = visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        return ast.Expr(_traced(node.value))

    def visit_Return(self, node: ast.Return) -> ast.stmt:
        return ast.Return(node.value and _ask("give", _traced(node.value)))

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        *others, last = node.targets  # `a = b = c` is one line, named b
        lines = [_set(RESULT, _traced(node.value)), *_stores(last, RESULT)]
        return lines + [line for other in others for line in _stores(other, RESULT, "alias")]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return self.visit_Assign(ast.Assign([node.target], node.value)) if node.value else [node]

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        target = node.target
        if type(node.op) not in SIGNS or any(isinstance(n, ast.Call) for n in ast.walk(target)):
            return [node]  # the call must not be made twice
        sign, old = f"{SIGNS[type(node.op)]}=", _traced(_parsed(target))
        result = _set(RESULT, _ask("binary", sign, old, _traced(node.value)))
        return [result, *_stores(target, RESULT)]

    def visit_If(self, node: ast.If) -> ast.stmt:
        self.generic_visit(node)
        node.test = _tested(node.test)
        return node

    def visit_For(self, node: ast.For) -> ast.stmt | list[ast.stmt]:
        match node:
            case ast.For(
                ast.Name(item), _, [ast.AugAssign(ast.Name(name) as total, ast.Add(), term)], []
            ) if all(isinstance(n, PURE) and getattr(n, "id", "") != name for n in ast.walk(term)):
                # A plain sum runs at full speed. Only the terms that will be shown are traced.
                again = f"lambda {item}: {ast.unparse(_traced(term))}"
                code = f"""
{ITEMS}, {RESULT} = [*({ast.unparse(node.iter)})], []
for {item} in {ITEMS}:
    {RESULT}.append({ast.unparse(term)})
{RESULT} = {TRACE}.add_up({ast.unparse(_traced(total))}, {ITEMS}, {RESULT}, {again})
"""
                return [*ast.parse(code).body, *_stores(total, RESULT)]
        plain, accumulates = deepcopy(node.body), ast.Constant(_accumulates(node))
        self.generic_visit(node)
        if isinstance(node.target, ast.Tuple):
            node.iter = _ask("tuples", node.iter)
        node.target = ast.Tuple([node.target, ast.Name(RESULT, ast.Store())], ast.Store())
        node.iter = _ask("turns", node.iter, accumulates)
        node.body = [ast.If(_parsed(RESULT), node.body, plain)]
        return node
