"""One run under the view: its stepper, what its rows mean, and how it was set up and edited."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, Self

from synnet.data.encoded import EncodedTable
from synnet.data.encoding import Encoding
from synnet.data.sequence_tasks import KEY
from synnet.diagram.task import Task, encoded_task, task_of
from synnet.engine.plan import Floats
from synnet.errors import InvalidValueError, choice, whole
from synnet.network import Network, network_of
from synnet.rule.schedules import as_schedule
from synnet.rule.settings import plain_value
from synnet.stepping import Stepper
from synnet.stepping.moves import Edit
from synnet.viewer import address, tables
from synnet.viewer.address import MOMENT, Address
from synnet.viewer.editor import Editor, settings_of
from synnet.viewer.tables import Source

OPENING = "circles"
MAX_EPOCHS = 5_000_000  # each adds 8 bytes to the loss curve
SHOWS = {name: name for name in ("weights", "gradients")}  # what the lines can stand for
STAGES, STAGE_SECONDS = 40, 0.05  # of the way to a far position


class Made(NamedTuple):
    """An edit that was made in the page."""

    action: list[Any]  # as in an address
    code: list[str]


class Experiment:
    def __init__(
        self,
        stepper: Stepper,
        options: Address | None = None,
        source: Source | None = None,
        start: tables.Start | None = None,
    ) -> None:
        self.stepper, self.options, self.source, self.start = stepper, options or {}, source, start
        self.attached = start is None  # whether the network is one that the user holds in Python
        self.show = choice("thing to show", self.options.get("show", "weights"), SHOWS)
        self.first_settings = settings_of(stepper.net)
        self._made: dict[tuple[int, Edit], Made] = {}

    @classmethod
    def new(
        cls, options: Address, source: Source | None = None, net: Network | None = None
    ) -> Self:
        """Begin a run on built-in data or on a `source`, with a new network or the user's `net`."""
        if "table" in options and source is None:  # no name is ever looked up on the disk
            raise InvalidValueError(f"this needs the table {options['table']:.200}; open it first")
        options = ({"table": source.name} if source else {"data": OPENING}) | options
        start = tables.start(options, source, net)
        stepper = Stepper(start.net, start.table.X, start.table.Y, options.get("shuffle", True))
        experiment = cls(stepper, options, source, start)
        experiment.attached = net is not None
        return experiment

    @classmethod
    def at(cls, plain: Address) -> Self:
        """Return the experiment that an address holds, at its position."""
        plain = address.check(plain)
        experiment = cls.new(tables.without(plain, *MOMENT), find_source(plain, []))
        for _ in experiment.travel(plain):
            pass
        return experiment

    @classmethod
    def of(cls, thing: Any, X: Any = None, Y: Any = None, **options: Any) -> Self:
        """Read the arguments of `view`."""
        options = {name: value for name, value in options.items() if value is not None}
        if "schedule" in options:  # as an address has it
            options["schedule"] = plain_value(as_schedule(options["schedule"]))
        if options.get("shuffle") is True:
            del options["shuffle"]
        if isinstance(thing, Stepper) or is_link(thing):
            if X is not None or options:
                what = "a link" if is_link(thing) else "a Stepper"
                raise InvalidValueError(f"{what} has its data and settings, so give it alone")
            return cls.at(address.from_text(thing)) if is_link(thing) else cls(thing)
        if Y is not None:
            if unknown := options.keys() - {"shuffle"}:
                raise InvalidValueError(f"a ready network takes no option {min(unknown)!r}")
            return cls(Stepper(thing, X, Y, options.get("shuffle", True)), options)
        if isinstance(net := getattr(thing, "net", thing), Network):
            if not net.metadata.keys() & {"table", KEY} and not hasattr(X, "iloc"):
                raise InvalidValueError("give the network's rows too: view(net, X, Y)")
            return cls.new(options, Source(_name(X), X, net.copy()), net)
        return cls._of_data(OPENING if thing is None else thing, X, options)

    @classmethod
    def _of_data(cls, thing: Any, table: Any, options: Address) -> Self:
        if "hidden" in options:
            options["hidden"] = address.plain_layers(options["hidden"])
        is_path = isinstance(thing, str | os.PathLike)
        name = str(thing).lower() if is_path and not Path(thing).is_file() else ""
        if table is None and (built_in := tables.for_numpy_alone(name, options)):
            return cls.new(built_in)
        if isinstance(thing, EncodedTable):
            return cls.new(options, Source(thing.name, thing))
        from synnet.data.files.reading import read_bytes
        from synnet.data.setups import is_model_file
        from synnet.storage import load

        if is_path and is_model_file(thing):
            name, model = _name(thing if table is None else table), network_of(load(thing))
            return cls.new(options, Source(name, table, model, os.fspath(thing)))
        if table is not None:
            raise InvalidValueError("give one table, or a saved model (.json) and then its table")
        once = is_path and thing == "-"  # a new start could not read it again
        return cls.new(options, Source(_name(thing), read_bytes(thing) if once else thing))

    @property
    def net(self) -> Network:
        return self.stepper.net

    @property
    def table(self) -> EncodedTable | None:
        """The rows' table, unless they are arrays or sequences."""
        table = self.start and self.start.table
        return table if isinstance(table, EncodedTable) else None

    @property
    def is_touched(self) -> bool:
        return bool(self.stepper.furthest or self.stepper.edits)

    def task(self, X: Floats, Y: Floats) -> Task:
        """Return some encoded rows with their meaning: in a table's own words, if it has any."""
        if "table" not in self.net.metadata:
            return task_of(self.net, X, Y)
        return encoded_task(self.net, Encoding.of(self.net), X, Y)

    def held_out(self) -> tuple[Floats, Floats] | None:
        table = self.start and self.start.table
        return (table.held_X, table.held_Y) if table and len(table.held_X) else None

    def row_name(self, row: int) -> Any:
        """Return what the table's own file calls a row of X."""
        return self.table.rows[row] if self.table else row

    # Edits

    def edit(self, action: list[Any]) -> Any:
        """Make an edit, such as ["set", None, "rate", 0.1], and return what `Editor` does."""
        editor, stepper = Editor(self.net), self.stepper
        with stepper.editing():
            result = editor.do(action)
            if edit := stepper.notice():
                self._made[len(stepper.edits) - 1, edit] = Made(action, editor.code)
        return result

    def history(self, edits: list[Edit]) -> list[tuple[Edit, Made | None]]:
        """Return each edit on the timeline, and how the page made it, unless Python did."""
        return [(edit, self._made.get((i, edit))) for i, edit in enumerate(edits)]

    # The address

    def link(self, edits: list[Edit]) -> str:
        """Return the end of a link to this moment, or "" if something in it has no plain form."""
        history = self.history(edits)
        if self.attached or not address.is_plain(self.options) or not all(m for _, m in history):
            return ""
        moment = {
            "notation": self.net.notation if self.net.notation != "threshold" else "",
            "show": self.show if self.show != "weights" else "",
            "model": self.source and self.source.model_name,
            "edits": [[edit.position, *made.action] for edit, made in history if made],
            "position": self.stepper.position,
        }
        said = {key: value for key, value in moment.items() if value}
        return address.to_text(tables.without(self.options, *moment) | said)

    def travel(self, plain: Address) -> Iterator[None]:
        """Make the edits of an address and go to its position, with a pause now and then."""
        for position, *action in (edit or [None] for edit in plain.get("edits", [])):
            yield from self._reach(whole("an edit's position", position))
            self.edit(action)
        yield from self._reach(plain.get("position", 0))

    def _reach(self, position: int) -> Iterator[None]:
        stepper = self.stepper
        if (goal := stepper.samples_at(position) // len(stepper.X)) > MAX_EPOCHS:
            raise InvalidValueError(f"the view stops at {MAX_EPOCHS:,} epochs")
        while (left := goal - stepper.epoch) > 0:
            stepper.run(epochs=min(left, goal // STAGES + 1), seconds=STAGE_SECONDS)
            yield
        stepper.seek(position)


def find_source(plain: Address, known: Iterable[Source | None]) -> Source | None:
    """Return the table and the model that an address names, among those that the user gave."""
    wanted = plain.get("table"), plain.get("model", "")
    found = next((each for each in known if each and (each.name, each.model_name) == wanted), None)
    if wanted[1] and not found:
        raise InvalidValueError(f"this needs the model {wanted[1]:.200}; open it first")
    return found


def is_link(thing: object) -> bool:
    return (
        isinstance(thing, str) and thing.startswith(("http://", "https://", "#")) and "#" in thing
    )


def _name(table: object) -> str:
    if isinstance(table, str | os.PathLike):
        return "standard input" if table == "-" else os.path.basename(table)
    return table.name if isinstance(table, EncodedTable) else "your table"
