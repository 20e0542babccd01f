"""What the page can ask for. Each command is a method, and each reply holds a frame."""

import inspect
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from synnet import stepping
from synnet.data.messages import TableError
from synnet.errors import DivergedError, InvalidValueError, SynnetError, choice, whole
from synnet.stepping.edits import read_number
from synnet.viewer import address, controls, downloads, starts
from synnet.viewer.address import MOMENT, Address
from synnet.viewer.editor import as_part
from synnet.viewer.experiment import SHOWS, Experiment, find_source
from synnet.viewer.inspector import breakpoints_for
from synnet.viewer.lessons import LESSONS
from synnet.viewer.moving import Moving, Reply
from synnet.viewer.tables import Source, without
from synnet.viewer.wording import on_page

MAX_UPLOAD = 100_000_000
WITH_UPLOAD = "open", "follow"  # these get the bytes that came with the command
PASSIVE = "look", "pause"
DETACHED = "This is a new network. Yours stays as it is, and Undo returns to it."


class Session(Moving):
    offered = downloads.DOWNLOADS

    def __init__(self, experiment: Experiment) -> None:
        super().__init__(experiment)
        self.version = 0  # counts commands, so that a second tab can tell when to look again
        self.own: Source | None = None  # the user's latest table, which stays in the menu
        self._journey: Iterator[None] | None = None  # the rest of the way to a link's position
        self._remember_table()

    @property
    def experiment(self) -> Experiment:
        return self.run.experiment

    def answer(self, message: object, upload: bytes = b"") -> Reply:
        """Run a command: {"do": name, "theme": theme, and its arguments}. This never raises."""
        arguments = dict(message) if isinstance(message, dict) else {}
        name, theme = arguments.pop("do", None), arguments.pop("theme", "light")
        if name == "ping":
            return {"version": self.version}
        self.version += name not in PASSIVE
        if name not in ("look", "resume", "select"):
            self._journey = None
        reply: Reply = {"version": self.version}
        with self._reporting(reply):
            command = choice("command", name, {n: getattr(self, n) for n in commands(type(self))})
            command = partial(command, upload) if name in WITH_UPLOAD else command
            try:
                inspect.signature(command).bind(**arguments)
            except TypeError as error:
                raise InvalidValueError(f"{name}: {error}") from None
            reply |= command(**arguments) or {}
        with self._reporting(reply):
            running = (name == "play" and "stop" not in reply) or "more" in reply
            frame = self.run.frame(theme, running=running, thorough=name == "look")
            reply["frame"] = frame | {
                "setup": controls.describe(self.experiment, self.own),
                "downloads": downloads.labels(self.offered, self.run),
                "can_undo": bool(frame["edits"] or self.runs.earlier),
                "can_redo": bool(self.runs.later),
            }
        return reply

    # Looking

    def look(self) -> None:
        """Do nothing, but bring even the slow parts of the frame up to date."""

    def pause(self) -> None:
        """Do nothing, quickly: the page has stopped asking to play, and wants the arithmetic."""

    def select(self, part: object = None, field: str | None = None) -> None:
        self.run.inspector.select(None if part is None else as_part(part), field)

    def show(self, what: str) -> None:
        self.experiment.show = choice("thing to show", what, SHOWS)

    def unroll(self, on: bool) -> None:
        self.run.stage.scenery.unroll = None if on else False

    def diagnose(self) -> None:
        self.run.health.diagnose()

    def dismiss(self) -> None:
        self.run.health.dismiss()

    def toggle_breakpoint(self, kind: str, part: object) -> None:
        point = choice("breakpoint", kind, breakpoints_for(self.stepper.net, as_part(part)))
        points = self.stepper.breakpoints
        points.remove(point) if point in points else points.append(point)

    def break_on_loss(self, value: object) -> None:
        self.stepper.breakpoints.append(stepping.loss_below(read_number("loss", value)))

    def clear_breakpoint(self, index: int) -> None:
        del self.stepper.breakpoints[whole("index", index) : index + 1]

    def download(self, kind: str) -> Reply:
        return downloads.reply(choice("download", kind, self.offered), self.run)

    # Editing

    def _edit(self, *action: Any) -> Any:
        losses = self.stepper.losses
        result = self.experiment.edit([*action])
        if len(self.stepper.losses) < len(losses):  # to compare with the future that it replaced
            self.run.curve.earlier = losses
        return result

    def set(self, field: str, value: object, part: object = None) -> None:
        self._edit("set", part, field, value)

    def add_neuron(self, near: object = None, select: bool = True) -> None:
        name = self._edit("add_neuron", near)
        if select:
            self.select(name)

    def shrink(self, layer: int) -> None:
        self._edit("shrink", layer)

    def connect(self, source: str, dest: str) -> None:
        self._edit("connect", source, dest)
        self.select([source, dest])

    def remove(self, part: object) -> None:
        self._edit("remove", part)

    def remedy(self, index: int) -> None:
        changes, stepper = self.run.health.remedy(index), self.stepper
        if stepper.event and stepper.event.diverged:  # this epoch's loss is spoilt for good
            last_edit = max((edit.position for edit in stepper.edits), default=0)
            stepper.back_epoch()
            stepper.seek(max(stepper.position, last_edit))
        self._edit("remedy", changes)
        self.run.close_up = False

    def undo(self) -> None:
        """Take back the last edit or, if there is none, the last new start."""
        if self.stepper.edits:
            self.stepper.undo()
        else:
            self.runs.undo()

    def redo(self) -> None:
        self.runs.redo()

    # Starting anew

    def restart(self, **typed: object) -> Reply | None:
        """Start over, with the settings as they are now and with these changes."""
        if self.experiment.attached and not typed:
            return self._rewind()
        return self._begin(*starts.changed(self.experiment, self.own, starts.read_typed(typed)))

    def _rewind(self) -> Reply | None:
        """Take the user's own network back to the start, so that it stays the one on show."""
        changes = without(starts.chosen(self.experiment), "hidden", "notation")
        self.seek(0)
        if changes:
            self._edit("remedy", changes)
        if any(edit.position for edit in self.stepper.edits):
            return {"notice": "Your edits still lie ahead on the curve. Undo takes them back."}
        return None

    def open(self, content: bytes, name: str, **typed: object) -> Reply | None:
        """Start over on an uploaded table or model. `name` is only ever shown."""
        if not content or len(content) > MAX_UPLOAD:
            fault = f"over {MAX_UPLOAD:,} bytes" if content else "empty"
            raise InvalidValueError(f"{name!s:.200} is {fault}")
        changes = starts.read_typed(typed)
        return self._begin(
            *starts.uploaded(self.experiment, self.own, content, str(name)[:200], changes)
        )

    def lesson(self, name: str, attempt: str | None = None) -> Reply | None:
        """Start a lesson, or one of the things that it asks to try."""
        lesson = choice("lesson", name, LESSONS)
        changes = {} if attempt is None else choice("thing to try", attempt, lesson.tries)
        reply = self._go_to(address.check(lesson.address | changes | {"lesson": name}))
        if attempt is None:
            self.run.curve.earlier = self.run.curve.earlier[:0]
        return reply

    def follow(self, link: bytes) -> Reply | None:
        """Open the moment that a link holds. While the reply says "more", `resume` goes on."""
        return self._go_to(address.from_text(link.decode(errors="replace")))

    def resume(self) -> Reply | None:
        if self._journey and next(self._journey, "done") is None:
            return {"more": True, "notice": "Learning up to the link's moment…"}
        self._journey = None
        return None

    def _go_to(self, plain: Address) -> Reply | None:
        earlier = [run.experiment.source for run in reversed(self.runs.earlier)]
        known = self.experiment.source, self.own, *earlier
        source = find_source(plain, known) or starts.find(plain, self.own)
        reply = self._begin(without(plain, *MOMENT), source)
        if reply and "error" in reply:
            return reply
        self._journey = self.experiment.travel(plain)
        return self.resume() or reply

    def _begin(self, options: Address, source: Source | None) -> Reply | None:
        if self.experiment.start is None:
            raise InvalidValueError("this view shows your own network, so set it up in Python")
        try:
            experiment = Experiment.new(options, source)
        except TableError as error:
            asked = starts.question(error, options, source)
            return {"error": on_page(error), "stop": True, "question": asked}
        was_attached = self.experiment.attached
        self.runs.begin(experiment)
        self._remember_table()
        return {"notice": DETACHED} if was_attached else None

    def _remember_table(self) -> None:
        source = self.experiment.source
        if source and source.table is not None and not isinstance(source.table, dict):
            self.own = replace(source, model=None, model_file="")

    @contextmanager
    def _reporting(self, reply: Reply) -> Iterator[None]:
        """Turn an error into a message for the page. One from a user's own rule is logged too."""
        try:
            yield
            return
        except DivergedError as error:
            error.row = error.row if error.row is None else self.experiment.row_name(error.row)
            message = f"{error.cause}."
        except SynnetError as error:
            message = on_page(error)
        except Exception as error:
            logging.getLogger(__name__).exception("a command from the page failed")
            message = f"{type(error).__name__}: {error}"
        reply.update(stop=True, error=reply.get("error", message))


def commands(kind: type[Session]) -> list[str]:
    public = (name for name in dir(kind) if not name.startswith(("_", "answer")))
    return [name for name in public if callable(getattr(kind, name))]
