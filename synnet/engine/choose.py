"""Pick the machine for a job. Both give the same bits, so only the wait is at stake."""

import subprocess
import sys
import threading
import warnings
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from synnet.engine.machine import Machine
from synnet.engine.plan import Plan
from synnet.errors import NotCompilableError, choice

ENGINES = {engine: engine for engine in ("auto", "objects", "compiled")}

# The time on the objects beyond which a job is better off...
PACK_SECONDS, PACK_SAMPLES = 0.002, 2  # packed: a fixed part, and one that grows with the network
IMPORT_SECONDS = 0.5  # importing Numba, to load code from its cache
COMPILE_SECONDS = 4.0  # compiling, which takes longer than this but serves later jobs too

_reported: set[str] = set()
compiling = threading.Lock()  # held while `compile_in_background` is at work


def choose_machine(
    plan: Plan, samples: float, engine: str = "auto", *, training: bool = True
) -> Machine:
    """Return the machine that would finish `samples` training samples first.

    Without `training`, the machine may be one that can only predict, and not given targets.
    """
    seconds = max(0, samples - PACK_SAMPLES) * sample_seconds(plan)
    waited = seconds + Machine.seconds_spent / 2  # after many small jobs, expect more of them
    if choice("engine", engine, ENGINES) == "auto":
        repays = seconds > PACK_SECONDS and (waited > IMPORT_SECONDS or "numba" in sys.modules)
        would_queue = compiling.locked() and seconds < COMPILE_SECONDS
        if not repays or would_queue or not find_spec("numba"):
            return Machine(plan)
    elif engine == "objects":
        return Machine(plan)
    elif not find_spec("numba"):
        raise NotCompilableError("the compiled engine needs Numba, which is not installed")
    from synnet.engine.compiled.machine import CompiledMachine
    from synnet.engine.compiled.rule import NotCachedError

    try:
        machine = CompiledMachine(plan, training, engine == "compiled" or waited > COMPILE_SECONDS)
    except NotCachedError:
        return Machine(plan)
    except NotCompilableError as error:
        if engine == "compiled":
            raise
        if str(error) not in _reported:
            _reported.add(str(error))
            warnings.warn(f"{error}. It runs on the plain objects, which is slower.", stacklevel=4)
        machine = None
    Machine.seconds_spent = 0.0
    return machine or Machine(plan)


def compile_in_background(plan: Plan) -> None:
    """Get the compiled engine ready, for a live view. Until it is, small jobs do not wait."""

    def work() -> None:
        try:
            from synnet.engine.compiled.kernels import compile_loops
            from synnet.engine.compiled.rule import Rule

            with suppress(NotCompilableError):  # the first job that wants it says why
                compile_loops(Rule(plan), wait=True)
        finally:
            compiling.release()

    if find_spec("numba") and compiling.acquire(blocking=False):
        threading.Thread(target=work, name="synnet compiler", daemon=True).start()


def compile_for_next_time() -> None:
    """If this process was slow for want of cached code, leave another behind to compile it."""
    if Machine.seconds_spent > IMPORT_SECONDS and find_spec("numba"):
        job = "import synnet; synnet.Network([1, 1]).fit([0], [0], 1, engine='compiled')"
        quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        subprocess.Popen([sys.executable, "-P", "-c", job], start_new_session=True, **quiet)


def sample_seconds(plan: Plan) -> float:
    """Return about how long the objects take to train on one sample."""
    synapses = sum(len(neuron.synapses_in) for neuron in plan.active)
    return (3 + 1.5 * len(plan.active) + 0.45 * synapses) * 1e-6
