"""A network's settings, as attributes that can be assigned at any time."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from synnet.errors import choice, whole
from synnet.network.defaults import Defaults, default_momentum, default_rate, rate_for_sequences
from synnet.network.pairings import check_loss, check_neurons
from synnet.network.wiring import Wiring
from synnet.rule.components import Component
from synnet.rule.gates import Softmax
from synnet.rule.losses import as_loss
from synnet.rule.optimizers import as_optimizer
from synnet.rule.settings import SETTINGS, Settings

SUITED = ("rate", "momentum", "loss")  # unless given, they follow the network until it first trains


class Tuning(Wiring):
    """The part of a `Network` that holds its settings. A loss or an optimizer reads as its name."""

    if TYPE_CHECKING:  # there is a property for each field of `Settings`
        rate: float
        momentum: float
        weight_decay: float
        l1: float
        clip: float
        loss: Any
        optimizer: Any
        batch_size: Any
        schedule: Any
    else:
        __slots__ = ("_open", "_settings")

    def __init__(self, defaults: Defaults, rng: np.random.Generator, given: dict[str, Any]) -> None:
        super().__init__(defaults, rng)
        for name in given:
            choice("setting", name, dict.fromkeys(SETTINGS))
        self._open = {name for name in SUITED if given.get(name) is None}
        chosen: dict[str, Any] = {name: given[name] for name in given.keys() - self._open}
        self._settings = Settings(**{"momentum": 0, **chosen})

    @property
    def settings(self) -> Settings:
        if self._open:
            suited = self._suited(self._open, self._settings)
            if not suited.items() <= vars(self._settings).items():
                self._settings = replace(self._settings, **suited)
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._adopt(settings)
        self._open = set()

    @property
    def epoch(self) -> int:
        """The number of epochs that it has trained for, which a schedule goes by."""
        return self.clock.epochs

    @epoch.setter
    def epoch(self, epoch: int) -> None:
        self.clock.epochs = whole("epoch", epoch)

    def restore_settings(self, settings: Settings) -> None:
        """Put earlier settings back, and leave the neurons and synapses as they are."""
        self._settings = settings

    @property
    def open_settings(self) -> list[str]:
        """The settings that were not given, and still follow the gates and the wiring."""
        return sorted(self._open)

    @open_settings.setter
    def open_settings(self, names: list[str]) -> None:
        self._open = {choice("open setting", name, {n: n for n in SUITED}) for name in names}

    def settle(self, targets: int = 1) -> None:
        """Keep the default settings as they are, whatever happens to the gates and the wiring.

        `targets` is the most time steps with a target in one of the sequences to be learned.
        """
        settings = self.settings
        if "rate" in self._open and targets > 1:
            rate = rate_for_sequences(settings.rate, targets, settings.optimizer)
            settings = replace(settings, rate=rate)
        self.settings = settings

    def _suited(self, names: set[str], settings: Settings) -> dict[str, Any]:
        """Return the defaults, for those settings, that suit the network as it is."""
        classes = any(isinstance(neuron.gate, Softmax) for neuron in self.outputs)
        usual = as_loss("cross_entropy" if classes else "squared")
        loss = usual if "loss" in names else settings.loss
        fellows = max(map(len, self.sharing.values()), default=1)
        suited = {
            "loss": loss,
            "rate": default_rate(self.columns, settings.optimizer, loss, fellows),
            "momentum": default_momentum(self.columns, settings.optimizer),
        }
        return {name: suited[name] for name in names}

    def _assign(self, name: str, value: Any) -> None:
        old, changes = self.settings, {name: value}
        if name == "optimizer":  # what suited the old one may not suit the new one
            new = replace(old, optimizer=as_optimizer(value), momentum=0)
            defaults = self._suited({"rate", "momentum"}, old)
            stale = {key for key, default in defaults.items() if getattr(old, key) == default}
            stale |= set() if new.optimizer.uses_momentum else {"momentum"}
            changes = {name: new.optimizer} | self._suited(stale, new)
        settings = replace(old, **changes)
        if name == "loss":
            check_loss(settings, self.outputs)
        check_neurons(settings, self.neurons)
        self._adopt(settings)
        self._open -= {name}

    def _check(self, settings: Settings) -> None:
        check_loss(settings, self.outputs)
        check_neurons(settings, self.neurons)

    def _adopt(self, settings: Settings) -> None:
        old, self._settings = self._settings, settings
        if settings.optimizer != old.optimizer:
            for part in (*self.neurons, *self.synapses):
                part.memory = self._new_memory()
            for fellows in self.shares:
                for part in fellows:
                    part.memory = fellows[0].memory
        if settings.batch_size != old.batch_size:
            for neuron in self.neurons:
                neuron.clear_gradients()

    def _new_memory(self) -> object:
        return self._settings.optimizer.new_memory()


def _attribute(name: str) -> property:
    def get(net: Tuning) -> Any:
        value = getattr(net.settings, name)
        return value.name if isinstance(value, Component) else value

    return property(get, lambda net, value: net._assign(name, value))


for _name in SETTINGS:
    setattr(Tuning, _name, _attribute(_name))
