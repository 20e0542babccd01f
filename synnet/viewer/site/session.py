"""The session of the static site: it also runs a typed rule, and needs NumPy alone."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace

from synnet.errors import InvalidValueError
from synnet.viewer import address, downloads, starts
from synnet.viewer.address import Address
from synnet.viewer.editor import settings_of
from synnet.viewer.experiment import Experiment
from synnet.viewer.moving import Reply
from synnet.viewer.session import Session
from synnet.viewer.site import checking, rules
from synnet.viewer.tables import Source, without

MOST_PRINTED = 4000  # characters, of what a rule prints during one command
DOWNLOADS = without(downloads.DOWNLOADS, "png", "pdf", "gif")  # those need matplotlib


class _Printed(io.StringIO):
    """Keeps only the start, since an endless loop may print."""

    def write(self, text: str) -> int:
        return super().write(text[: max(0, MOST_PRINTED - self.tell())])


class SiteSession(Session):
    offered = DOWNLOADS

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.own = experiment.source  # with its model, so that its name in a link has one meaning

    def answer_json(self, message: str, upload: str = "") -> str:
        return json.dumps(self.answer(json.loads(message), upload.encode()))

    def answer(self, message: object, upload: bytes = b"") -> Reply:
        with redirect_stdout(_Printed()) as printed:
            reply = super().answer(message, upload)
        if frame := reply.get("frame"):
            frame["rule"] = {
                "in_use": self._in_use(),
                "setup": address.to_text(_plain(self.experiment.options)),  # to go on after a stop
            }
        return reply | {"printed": printed.getvalue()}

    def download(self, kind: str) -> Reply:
        reply = super().download(kind)
        if kind == "model" and self._in_use():
            reply["notice"] = "The file names your classes. Keep their text, since it needs them."
        return reply

    def open(self, content: bytes, name: str, **typed: object) -> None:
        raise InvalidValueError("a site opens no files")

    def run_rule(self, text: str) -> Reply | None:
        """Start over with a network that learns by the classes in the text."""
        rule, (options, source) = rules.read(text), self._without_rule()
        sizes = settings_of(self.experiment.net).get("hidden")  # None with filters
        if source and source.model:  # its neurons are made already
            source = replace(source, model=None)
            options |= {"hidden": sizes} if sizes else {}
        if "optimizer" in rule:  # and nothing else is to change, but for a rate of its own
            options["batch_size"] = self.experiment.net.batch_size
            options["rate"] = rule["optimizer"].default_rate or self.experiment.net.rate
            if not rule["optimizer"].uses_momentum:
                options.pop("momentum", None)
        if "gate" in rule and sizes == [0]:  # the outputs are the only neurons with a gate
            rule["output_gate"] = rule.pop("gate")
            options["loss"] = "squared"
        Experiment.new(options | rule, source).stepper.step_sample()  # a failure changes nothing
        return self._begin(options | rule, source)

    def check_rule(self, text: str) -> Reply:
        passed, report = checking.check(rules.read(text))
        return {"check": {"passed": passed, "report": report}}

    def drop_rule(self) -> Reply | None:
        return self._begin(*self._without_rule())

    def _without_rule(self) -> tuple[Address, Source | None]:
        options, source = starts.changed(self.experiment, self.own, {})
        return _plain(options), source

    def _in_use(self) -> list[str]:
        """Name the typed classes that the network has now. An edit may have replaced one."""
        net = self.experiment.net
        neurons = [neuron for column in net.columns[1:] for neuron in column]
        parts = *neurons, *(n.gate for n in neurons), net.settings.optimizer, net.settings.loss
        names = {type(part).__name__: None for part in parts if _is_typed(part)}
        return [*names]

    def _begin(self, options: Address, source: Source | None) -> Reply | None:
        is_own_table = source and self.own and source.table is self.own.table
        if is_own_table and not any(map(_is_typed, options.values())):
            source = self.own  # with its model again, as a link to it would have
        return super()._begin(options, source)

    def _remember_table(self) -> None:
        """No other table can be opened here."""

    @contextmanager
    def _reporting(self, reply: Reply) -> Iterator[None]:
        with super()._reporting(reply):
            try:
                yield
            except BaseException as error:  # even exit()
                if (located := rules.located(error)) is None:
                    raise
                reply.setdefault("line", located.line)
                reply.update(stop=True, error=reply.get("error", str(located)))


def _is_typed(value: object) -> bool:
    """Say whether this is one of the visitor's classes, or an object of one."""
    return getattr(value, "__module__", None) == rules.MODULE


def _plain(options: Address) -> Address:
    """Leave out the typed classes, and what was set only to suit a typed optimizer."""
    suiting = []
    if _is_typed(optimizer := options.get("optimizer")):
        suiting = [("batch_size", 1), ("rate", getattr(optimizer, "default_rate", None))]
    return {k: v for k, v in options.items() if not _is_typed(v) and (k, v) not in suiting}


def warm_up() -> None:
    """Explain a step of each kind on a network of no use, since the first time is slow."""
    session = SiteSession(Experiment.at({"data": "xor", "hidden": [1]}))
    for _ in range(4):
        session.answer({"do": "step", "unit": "neuron"})
