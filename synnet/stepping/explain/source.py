"""Find the source of a function, and make sure that it is the code that runs."""

import __future__

import ast
import linecache
import warnings
from functools import lru_cache
from types import CodeType

from synnet.stepping.reach import nested


def definition(code: CodeType) -> ast.FunctionDef | ast.Lambda | None:
    """Return the syntax tree of a function, unless its source is missing or has been edited."""
    flags = code.co_flags & __future__.annotations.compiler_flag
    wanted = _instructions(code)
    for _ in "as it was last read", "as it is now":
        for tree, candidate in _functions("".join(linecache.getlines(code.co_filename)), flags):
            if candidate.co_name == code.co_name and _instructions(candidate) == wanted:
                return tree
        linecache.checkcache(code.co_filename)
    return None


@lru_cache(maxsize=16)
def _functions(source: str, flags: int) -> list[tuple[ast.FunctionDef | ast.Lambda, CodeType]]:
    """Return the tree of each function in a file or a notebook's cell, with its compiled code."""
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    try:
        with warnings.catch_warnings(action="ignore"):  # Python gave them when it ran this source
            module = ast.parse(source)
            # A notebook compiles each statement alone, and that can give other instructions.
            units = [module, *(ast.Module([statement], []) for statement in module.body)]
            compiled = [compile(unit, "", "exec", flags, dont_inherit=True) for unit in units]
    except SyntaxError:
        return []
    trees: dict[tuple[str, int], list[ast.FunctionDef | ast.Lambda]] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.FunctionDef):
            first = min([node.lineno, *(each.lineno for each in node.decorator_list)])
            trees.setdefault((node.name, first), []).append(node)
        elif isinstance(node, ast.Lambda):
            trees.setdefault(("<lambda>", node.lineno), []).append(node)
    return [
        (found[0], code)
        for unit in compiled
        for code in nested(unit)
        if len(found := trees.get((code.co_name, code.co_firstlineno), [])) == 1
    ]


def _instructions(code: CodeType) -> tuple[object, ...]:
    """Return what the code does, without where it stands in its file."""
    constants = [_instructions(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants
