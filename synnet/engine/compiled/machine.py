"""The machine that runs the loops compiled, on a packed copy of the network."""

from collections.abc import Callable
from typing import Any

import numpy as np

from synnet.engine.compiled.generator import lent
from synnet.engine.compiled.kernels import compile_loops
from synnet.engine.compiled.pack import Packed
from synnet.engine.compiled.rule import Rule
from synnet.engine.loop import Course
from synnet.engine.machine import Machine
from synnet.engine.plan import Floats, Plan
from synnet.errors import NotCompilableError


class CompiledMachine(Machine):
    engine = "compiled"

    def __init__(self, plan: Plan, training: bool = True, wait: bool = True) -> None:
        if training and type(plan.rng.bit_generator) is not np.random.PCG64:
            raise NotCompilableError("the compiled engine draws only from NumPy's PCG64 generator")
        super().__init__(plan)
        rule = Rule(plan)
        self.loops: dict[str, Any] = compile_loops(rule, wait)
        abreast = not training and "abreast" in self.loops
        self.predict_loop = self.loops["abreast" if abreast else "predict_rows"]
        self.packed = Packed(plan, rule, abreast)

    def checkpoint(self) -> Callable[[], None]:
        floats, generator = self.packed.changing, self.plan.rng.bit_generator
        numbers, state = floats.copy(), generator.state

        def restore() -> None:
            floats[:], generator.state = numbers, state

        return restore

    def is_finite(self) -> bool:
        return self.packed.is_finite()

    def write_back(self) -> None:
        self.packed.unpack()

    def _train_rows(self, course: Course, start: int, stop: int, bar: float, means: Floats) -> int:
        arrays = self.packed.floats, self.packed.ints
        with lent(self.plan.rng, self.packed.floats):
            return int(self.loops["train_rows"](*arrays, *course, start, stop, bar, means))

    def _predict_rows(self, X: Floats, Y: Floats, outputs: Floats, losses: Floats) -> None:
        restore = self.checkpoint()
        try:
            self.predict_loop(self.packed.floats, self.packed.ints, X, Y, outputs, losses)
        finally:
            restore()
