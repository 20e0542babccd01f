"""Write an expression out, with no more brackets than it needs.

A step repeats a few formulas, in symbols and in numbers, for one synapse after another. So an
expression is split into its shape and its leaves, and each shape is laid out only once.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from synnet.stepping.explain.expression import COMPARISONS, Expression, Quantity
from synnet.stepping.explain.typesetting import Math, Words, figure, fill, joined
from synnet.stepping.explain.words import is_silent

COMPARISON, SUM, NEGATIVE, PRODUCT, POWER, ATOM = range(6)  # how tightly each binds
SIGNS = {"*": "×", "<=": "≤", ">=": "≥", "!=": "≠", "==": "="}
OPEN, CLOSE = "\ufdd0", "\ufdd1"  # around a leaf's place; Unicode keeps these out of all text
TO_FORMAT = str.maketrans({"{": "{{", "}": "}}", OPEN: "{", CLOSE: "}"})

# An operation and the shapes of its parts; or ("number", its value); or ("name", a leaf's place).
type Shape = tuple[Any, ...]
type Bindings = tuple[int, ...]  # of the leaves


def shape_of(node: Expression, leaves: list[Quantity]) -> Shape:
    """Return the shape of `node`, and append its quantities to `leaves`."""
    if isinstance(node, Quantity):
        leaves.append(node)
        return "name", len(leaves) - 1
    if node.op == "number":
        return "number", float(node.value)
    parts = [shape_of(part, leaves) for part in node.parts]
    if node.op == "*" and len(parts) == 2 and is_silent(node.parts[0]):
        return parts[1]
    return node.op, *parts


def written(shape: Shape, leaves: Sequence[Math], least: int = COMPARISON) -> Math:
    """Fill a shape with symbols or figures. It gets brackets if it binds less than `least`."""
    if not leaves:
        return _lay_out(shape, (), least)
    return Math(*_templates(shape, tuple([_binding(leaf.text) for leaf in leaves]), least), leaves)


def _binding(leaf: str) -> int:
    if leaf[0] == "−":
        return NEGATIVE
    return PRODUCT if "∂" in leaf or (leaf[0].isdigit() and "e" in leaf) else ATOM  # as in 1e-5


@lru_cache(maxsize=1024)
def _templates(shape: Shape, bindings: Bindings, least: int) -> tuple[str, str, str]:
    shown = _lay_out(shape, bindings, least)
    text, latex, markup = (s.translate(TO_FORMAT) for s in (shown.text, shown.latex, shown.html))
    return text, latex, markup


def _lay_out(shape: Shape, bindings: Bindings, least: int = COMPARISON) -> Math:
    shown, binding = _bare(shape, bindings)
    return shown if binding >= least else _bracketed(shown)


def _bracketed(inner: Math) -> Math:
    latex = r"\left({}\right)" if r"\frac" in inner.latex else "({})"
    return Math("({})", latex, "({})", [inner])


def _bare(shape: Shape, bindings: Bindings) -> tuple[Math, int]:
    """Return a shape with no brackets around it, and how tightly it binds."""

    def part(shape: Shape, least: int = COMPARISON) -> Math:
        return _lay_out(shape, bindings, least)

    match shape:
        case "name", place:
            return Math(mark := f"{OPEN}{place}{CLOSE}", mark, mark), bindings[place]
        case "number", value:
            shown = figure(value, 17)
            return shown, _binding(shown.text)
        case "neg", operand:
            return fill("−{}", part(operand, PRODUCT)), NEGATIVE
        case "+", first, *others:
            terms = [
                fill("− {}", part(term[1], PRODUCT))
                if term[0] == "neg"
                else fill("+ {}", part(term, PRODUCT))
                for term in others
            ]
            return joined(" ", [part(first, NEGATIVE), *terms]), SUM
        case "*", *factors:
            return joined(" × ", [part(factor, PRODUCT) for factor in factors]), PRODUCT
        case "/", above, below:
            inline = fill("{} / {}", part(above, PRODUCT), part(below, POWER))
            stacked = rf"\frac{{{part(above).latex}}}{{{part(below).latex}}}"
            return Math(inline.text, stacked, inline.html), PRODUCT
        case "**", base, exponent:
            return _power(part(base, ATOM), part(exponent), part(exponent, ATOM)), POWER
        case op, a, b if op in (*COMPARISONS, "%", "//"):
            least = SUM if op in COMPARISONS else ATOM
            return joined(f" {SIGNS.get(op, op)} ", [part(a, least), part(b, least)]), COMPARISON
    name, *arguments = shape
    return _function(name.removesuffix("()"), joined(", ", [*map(part, arguments)])), ATOM


def _power(base: Math, exponent: Math, in_brackets: Math) -> Math:
    return Math(
        base.text + {"2": "²", "3": "³"}.get(exponent.text, f"^{in_brackets.text}"),
        f"{{{base.latex}}}^{{{exponent.latex}}}",
        f"{base.html}<sup>{exponent.html}</sup>",
    )


def _function(name: str, arguments: Math) -> Math:
    shown = fill("{}{}", Words(name), _bracketed(arguments))
    if name == "sqrt":
        return Math(shown.text, rf"\sqrt{{{arguments.latex}}}", f"√({arguments.html})")
    if name == "abs":
        return Math(shown.text, rf"\left|{arguments.latex}\right|", f"|{arguments.html}|")
    return shown
