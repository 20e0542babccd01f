"""Jit functions that only compiled code will call, and that end up inside their callers."""

from types import SimpleNamespace
from typing import Any

import numba
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.untyped_passes import IRProcessing

from synnet.engine.compiled.padding import PadLoops
from synnet.engine.compiled.powers import ExactPowers

OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True}  # no reference counts, so no allocation


def inline(function: Any) -> Any:
    return numba.njit(
        forceinline=True, no_cpython_wrapper=True, pipeline_class=_Compiler, **OPTIONS
    )(function)


class _Compiler(CompilerBase):
    def define_pipelines(self) -> list[Any]:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), "inlined")
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(ExactPowers, IRProcessing)
        pipeline.add_pass_after(PadLoops, ExactPowers)
        pipeline.finalize()
        return [pipeline]


class _Unfinished(JITCodeLibrary):
    """Numba would tune each function's loops and make machine code of it, and again in its caller.

    Leaving both to the entry point saves most of the wait, and LLVM then tunes loops in context.
    """

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0
