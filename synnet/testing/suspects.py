"""Name a mistake by evidence: make it on purpose, and see whether the same numbers come out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from synnet.engine.plan import Plan
from synnet.settings import Settings
from synnet.testing.mistakes import MISTAKES, Mistake

MOST_FOR_PAIRS = 3000  # synapses; there are several hundred pairs to try
ROLES = ("hidden", "output")


class Suspect(NamedTuple):
    mistake: type[Mistake]
    roles: tuple[str, ...] = ROLES  # of the neurons that make it

    def __str__(self) -> str:
        where = "" if self.roles == ROLES else f", in the {self.roles[0]} neurons only"
        return f"{self.mistake.kind}{where}. {self.mistake.advice}"


def find_mistakes(plan: Plan, fits: Callable[[], bool], factor: float) -> tuple[Suspect, ...]:
    """Return the one mistake, or else the two, with which the neurons of `plan` pass `fits`.

    `factor` is the size of the first move seen, as a multiple of the correct one.
    """
    suspects = [Suspect(mistake) for mistake in MISTAKES]
    suspects += [Suspect(m, (role,)) for m in MISTAKES if m.by_role for role in ROLES]
    if 0 < factor < 1e6:
        suspects.append(Suspect(_other_rate(factor)))
    try:
        for group in _groups(suspects, sum(len(neuron.synapses_in) for neuron in plan.active)):
            _plant(plan, group)
            try:
                if fits():
                    return group
            except (ArithmeticError, ValueError):  # a gate was given a value outside its domain
                continue
        return ()
    finally:
        _plant(plan, ())


def _groups(suspects: Sequence[Suspect], synapses: int) -> Iterator[tuple[Suspect, ...]]:
    yield from combinations(suspects, 1)
    if synapses <= MOST_FOR_PAIRS:
        for a, b in combinations(suspects, 2):
            if not issubclass(a.mistake, b.mistake) and not issubclass(b.mistake, a.mistake):
                yield a, b


def _plant(plan: Plan, group: Sequence[Suspect]) -> None:
    for role, neurons in zip(ROLES, (plan.hidden, plan.outputs), strict=True):
        bases = [suspect.mistake for suspect in reversed(group) if role in suspect.roles]
        kind = type("Planted", (*bases, Mistake), {})
        for neuron in neurons:
            neuron.__class__ = kind


def _other_rate(factor: float) -> type[Mistake]:
    class OtherRate(Mistake):
        kind = "another rate"
        advice = (
            f"Each gradient step is {factor:.6g} times the correct one. Use the network's rate, "
            "and its loss: the squared loss is ½ Σ (target − output)², with no 2 and no mean."
        )

        def update_weights(self, settings: Settings) -> None:
            super().update_weights(replace(settings, rate=settings.rate * factor))

    return OtherRate
