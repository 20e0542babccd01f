"""The settings that a network hands to each neuron as it trains.

A field of `Settings` is also an option and an attribute of `Network`. It is saved, rewound, given
to networkx and compiled with no other edit.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property, partial
from typing import Any

from synnet.errors import InvalidValueError, number, whole
from synnet.rule.components import Component
from synnet.rule.losses import LOSSES, Loss, as_loss
from synnet.rule.optimizers import Momentum, Optimizer, as_optimizer
from synnet.rule.schedules import Schedule, as_schedule


def setting(default: Any, check: Callable[[Any], Any]) -> Any:
    """Declare a setting. `check` takes what a user gave, and returns what to keep."""
    return field(default=default, metadata={"check": check})


def _batch_size(size: object) -> int | str:
    try:
        return "all" if size == "all" else whole("batch_size", size, 1)
    except InvalidValueError:
        fact = f'batch_size must be "all" or a whole number of at least 1, not {size!r}'
        raise InvalidValueError(fact, option="batch_size") from None


@dataclass(frozen=True)
class Settings:
    """How far and which way the weights move."""

    rate: float = setting(0.5, partial(number, "rate", low=0))  # the size of a step
    momentum: float = setting(0.5, partial(number, "momentum", low=0, below=1))
    # Two pulls of each weight towards 0: in proportion to its size, and by a fixed amount.
    weight_decay: float = setting(0.0, partial(number, "weight_decay", low=0))
    loss: Loss = setting(LOSSES["squared"], as_loss)
    l1: float = setting(0.0, partial(number, "l1", low=0))
    optimizer: Optimizer = setting(Momentum(), as_optimizer)
    batch_size: int | str = setting(1, _batch_size)
    schedule: Schedule | None = setting(None, as_schedule)
    clip: float = setting(
        0.0, partial(number, "clip", low=0)
    )  # the largest gradient; 0 for no limit
    shared: bool = False  # not a choice: whether the network has shared weights

    def __post_init__(self) -> None:
        for each in fields(self):
            if check := each.metadata.get("check"):
                vars(self)[each.name] = check(getattr(self, each.name))
        if self.momentum and not self.optimizer.uses_momentum:
            raise InvalidValueError(
                f"the optimizer {self.optimizer.name} does not use momentum, so leave that at 0"
            )

    @cached_property
    def batched(self) -> bool:
        """Whether the moves wait until all the gradients have been added up."""
        return self.batch_size != 1 or self.shared

    def plain(self) -> dict[str, Any]:
        """Return each setting as a number or a text."""
        return {name: plain_value(getattr(self, name)) for name in SETTINGS}


def plain_value(value: Any) -> Any:
    """Return the value of a field or a setting as a number or a text."""
    if isinstance(value, Component):
        return value.name
    return value if isinstance(value, int | float | str) else str(value or "none")


SETTINGS = tuple(each.name for each in fields(Settings) if each.metadata)
