"""Pick the machine for a job."""

from synnet.engine.machine import Machine
from synnet.engine.plan import Plan
from synnet.errors import choice

ENGINES = {engine: engine for engine in ("auto", "objects", "compiled")}


def choose_machine(plan: Plan, samples: float, engine: str = "auto") -> Machine:
    """Return the machine that would finish `samples` training samples first."""
    choice("engine", engine, ENGINES)
    return Machine(plan)
