"""Pick the machine for a job. Both give the same bits, so only the wait is at stake."""

import sys
import warnings
from importlib.util import find_spec

from synnet.engine.machine import Machine
from synnet.engine.plan import Plan
from synnet.errors import NotCompilableError, choice

ENGINES = {engine: engine for engine in ("auto", "objects", "compiled")}
LOAD_SECONDS = 1.0  # to import Numba and load compiled code from the disk
PATIENCE_SECONDS = 3.0  # after so many small jobs in a row, expect more, and load it
PACK_SECONDS, PACK_SAMPLES = 0.002, 2  # to pack a network: a fixed part, and one that grows

_reported: set[str] = set()


def choose_machine(
    plan: Plan, samples: float, engine: str = "auto", *, training: bool = True
) -> Machine:
    """Return the machine that would finish `samples` training samples first.

    Without `training`, the machine may be one that can only predict, and not given targets.
    """
    if choice("engine", engine, ENGINES) == "objects":
        return Machine(plan)
    if engine == "auto" and not (samples > break_even(plan) and find_spec("numba")):
        return Machine(plan)
    from synnet.engine.compiled.machine import CompiledMachine

    try:
        return CompiledMachine(plan, training)
    except NotCompilableError as error:
        if engine == "compiled":
            raise
        if str(error) not in _reported:
            _reported.add(str(error))
            warnings.warn(f"{error}. It runs on the plain objects, which is slower.", stacklevel=4)
        return Machine(plan)


def break_even(plan: Plan) -> float:
    """Return about how many samples the objects train while the compiled engine starts up."""
    synapses = sum(len(neuron.synapses_in) for neuron in plan.active)
    sample_seconds = (3 + 1.5 * len(plan.active) + 0.45 * synapses) * 1e-6
    loaded = "synnet.engine.compiled.kernels" in sys.modules
    loaded |= Machine.seconds_spent > PATIENCE_SECONDS
    return PACK_SAMPLES + (PACK_SECONDS if loaded else LOAD_SECONDS) / sample_seconds
