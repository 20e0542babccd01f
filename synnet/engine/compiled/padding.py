"""Let lanes with different numbers of synapses share one loop.

Such a loop runs as long as the longest list, and the other lanes go on over spare synapses. That
is harmless if all it leaves behind is on the synapse at hand, or in variables that a finished lane
can keep. This pass finds the loops like that. Mixed groups refuse any other.
"""

from collections.abc import Iterator
from typing import Any

from numba.core import analysis, ir, types
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.extending import intrinsic

from synnet.engine.compiled.cursor import Cursor

PADDED = "padded "  # goes before the name of the list that such a loop runs over
_HARMLESS_STEPS = ("getattr", "binop", "inplace_binop", "unary")
_HARMLESS_CALLS = (bool, min, max)


@register_pass(mutates_CFG=False, analysis_only=False)
class PadLoops(FunctionPass):
    _name = "synnet_pad_loops"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function, blocks = state.func_ir, state.func_ir.blocks
        if function.func_id.code.co_cellvars:  # an inner function could read any variable, unseen
            return False
        graph = analysis.compute_cfg_from_blocks(blocks)
        live = analysis.compute_live_map(graph, blocks, *analysis.compute_use_defs(blocks))
        for head, loop in graph.loops().items():
            synapses = _list_before(blocks[graph.immediate_dominators()[head]])
            body = [blocks[label] for label in sorted(loop.body - {head})]
            earlier = [blocks[label] for label in graph.dominators()[head] - {head}]
            carried = _assigned(body) & live[head]
            leaves_early = any(
                to not in loop.body for block in body for to in block.terminator.get_targets()
            )
            if not synapses or leaves_early or carried - _assigned(earlier):
                continue
            first, *steps = (step for block in body for step in block.body)
            if first.target.name not in carried and all(
                _is_harmless(step, first.target, function) for step in steps
            ):
                synapses.attr = PADDED + synapses.attr
                for block in body:
                    block.body = [*_guard(block, first.target, carried)]
                function._definitions = build_definitions(blocks)
        return True


def _assigned(blocks: list[Any]) -> set[str]:
    return {step.target.name for block in blocks for step in block.find_insts(ir.Assign)}


def _list_before(block: Any) -> Any:
    """Return the look-up of `synapses_in` or `synapses_out`, if `block` ends by looping over it."""
    steps = block.body[-4:-2]  # the last two hand the iterator on, and jump to the loop
    values: list[Any] = [getattr(step, "value", None) for step in steps]
    if [getattr(value, "op", None) for value in values] != ["getattr", "getiter"]:
        return None
    only_looped_over = steps[0].target.is_temp and steps[0].target.name == values[1].value.name
    wanted = only_looped_over and values[0].attr in ("synapses_in", "synapses_out")
    return values[0] if wanted else None


def _is_harmless(step: Any, synapse: Any, function: Any) -> bool:
    if isinstance(step, ir.SetAttr):
        return bool(step.target.name == synapse.name)
    if not isinstance(step, ir.Assign) or step.target.name == synapse.name:
        return isinstance(step, ir.Jump | ir.Branch)
    if not isinstance(step.value, ir.Expr):
        return isinstance(step.value, ir.Var | ir.Const | ir.Global | ir.FreeVar)
    if step.value.op == "call":
        called = function._definitions[step.value.func.name]
        return all(isinstance(f, ir.Global) and f.value in _HARMLESS_CALLS for f in called)
    return step.value.op in _HARMLESS_STEPS


def _guard(block: Any, synapse: Any, carried: set[str]) -> Iterator[Any]:
    """Turn each `total = new` into `total = _keep(synapse, new, total)`."""
    for step in block.body:
        if isinstance(step, ir.Assign) and step.target.name in carried:
            new, keep = (block.scope.make_temp(step.loc) for _ in range(2))
            yield ir.Assign(step.value, new, step.loc)
            yield ir.Assign(ir.Global("_keep", _keep, step.loc), keep, step.loc)
            step.value = ir.Expr.call(keep, [synapse, new, step.target], (), step.loc)
        yield step


@intrinsic
def _keep(typing: Any, synapse: Any, new: Any, old: Any) -> Any:
    """Return `new`, but `old` in the lanes where `synapse` is a spare."""
    if not hasattr(synapse, "keep"):  # only mixed.py's synapses can be spares
        return new(synapse, new, old), lambda context, builder, signature, args: args[1]

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return synapse.keep(Cursor.of(context, builder, args[0]), *args[1:])

    vector = synapse.attribute("weight").type
    return (vector(synapse, vector, vector), emit) if new in (vector, types.float64) else None
