"""The terminal debugger's commands. Their docstrings are its help."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from synnet import stepping
from synnet.cli import debug_output as output
from synnet.cli import debug_parsing as parsing
from synnet.cli.options import refuse_overwriting
from synnet.cli.prompt import Prompt, UsageError, as_count, split
from synnet.diagram.text import counted
from synnet.errors import DivergedError, InvalidValueError, SynnetError, choice
from synnet.exporting import export
from synnet.stepping import edits
from synnet.stepping.diagnosis import CHANGES
from synnet.stepping.events import Part, label
from synnet.stepping.moves import UNITS
from synnet.storage import save
from synnet.support.files import write_atomically

MOVES = UNITS | {"time": ""}


class Debugger(Prompt):
    aliases: ClassVar = {
        "s": "step", "n": "step layer", "next": "step layer", "c": "continue", "r": "reverse",
        "b": "break", "p": "print", "w": "where", "h": "help", "?": "help", "q": "quit",
        "exit": "quit",
    }  # fmt: skip
    repeatable = ("step", "back", "continue", "reverse")

    def __init__(self, stepper: stepping.Stepper, epochs: int, table: str | None) -> None:
        super().__init__()
        self.stepper, self.net, self.epochs, self.table = stepper, stepper.net, epochs, table
        self.lastcmd, self.shown = "step", stepper.position

    def converse(self) -> None:
        print(
            f"{self.net} on {len(self.stepper.X):,} {'sequences' if self.net.recurrent else 'rows'}"
        )
        print("Press Enter to step, or type help.")
        super().converse()

    def interrupted(self) -> None:
        print()
        if self.stepper.position != self.shown:
            print("Interrupted.")
            self._show()

    def candidates(self, command: str) -> Iterable[str]:
        if command in ("step", "back"):
            return MOVES
        if command == "help":
            return self.commands()
        if command in ("draw", "save", "solution"):
            return sorted(path.name for path in Path().iterdir())
        return [*self.net.names, *parsing.KEYWORDS.get(command, ())]

    def _show(self, unit: str = "neuron") -> None:
        self.shown = self.stepper.position
        print(*output.after_move(self.stepper, unit), sep="\n")

    def _show_run(self) -> None:
        """Sum up the epoch, unless a breakpoint was waiting for this very step."""
        if hit := self.stepper.hit:
            print(f"Breakpoint: {hit}")
        self._show("neuron" if hit and getattr(hit, "loss", None) is None else "epoch")

    @contextmanager
    def _moving(self) -> Iterator[None]:
        try:
            yield
        except DivergedError as error:
            self._show()  # the step that diverged
            remedy = f"Type diagnose, or seek 0 and then set rate to less than {self.net.rate:g}"
            raise SynnetError(f"{error.cause}. {remedy}") from None

    def _walk(self, direction: str, arg: str) -> None:
        counts, units = [], []
        for word in split(arg):
            if word[:1].isalpha():
                units.append(word.lower().replace("batches", "batch").removesuffix("s"))
            else:
                counts.append(as_count(word))
        if len(counts) > 1 or len(units) > 1:
            raise UsageError
        unit, count = units[0] if units else "neuron", counts[0] if counts else 1
        suffix = choice("unit", unit, MOVES)
        with self._moving():
            if unit == "time":
                for _ in range(count):
                    self._move_in_time(direction)
            else:
                getattr(self.stepper, direction + suffix)(count)
        self._show("sample" if unit == "batch" else unit)

    def _move_in_time(self, direction: str) -> None:
        """Go to the next or the previous end of a time step. An update phase counts as one."""
        stepper = self.stepper
        if not self.net.recurrent:
            raise InvalidValueError("only a network with delays has time steps")

        def moment() -> object:
            return stepper.event and (stepper.event.phase, stepper.event.time)

        if direction == "step":
            stepper.step()
        move, start = getattr(stepper, direction), moment()
        while start and moment() == start:
            move()
        if direction == "step":
            stepper.back()

    def do_step(self, arg: str) -> None:
        """step [N] [UNIT]: go on by N neurons, or by a layer, time, sample, batch or epoch"""
        self._walk("step", arg)

    def do_back(self, arg: str) -> None:
        """back [N] [UNIT]: go back likewise, undoing any edit on the way"""
        self._walk("back", arg)

    def do_seek(self, arg: str) -> None:
        """seek [epoch] N: go to step N, or to where epoch N begins"""
        with self._moving():
            match split(arg):
                case [position]:
                    self.stepper.seek(as_count(position))
                    self._show()
                case ["epoch", epoch]:
                    self.stepper.seek_epoch(as_count(epoch))
                    self._show("epoch")
                case _:
                    raise UsageError

    def do_continue(self, arg: str) -> None:
        """continue [EPOCHS]: go on to a breakpoint, or for that many epochs"""
        epochs = as_count(arg) if arg else self.epochs
        with self._moving():
            if not self.stepper.run(epochs=epochs) and self.stepper.breakpoints:
                print(f"No breakpoint was met in {counted(epochs, 'epoch')}.")
        self._show_run()

    def do_reverse(self, arg: str) -> None:
        """reverse [EPOCHS]: go back to when a breakpoint was last met"""
        if not self.stepper.breakpoints:
            raise InvalidValueError("set a breakpoint first, or use back or seek")
        if self.stepper.run_back(epochs=as_count(arg) if arg else None):
            self._show_run()
        else:
            print("No earlier step meets a breakpoint.")

    def do_break(self, arg: str) -> None:
        """break [WHEN]: list the breakpoints, or add one; see help break
        break NEURON [forward|backward|update]: when it acts
        break forward|backward|update: on every step of that phase; update ends a batch
        break time N: on every step of time step N of a sequence
        break loss X: when an epoch's mean loss is below X
        break sign [SOURCE DEST]: when a weight changes sign
        break saturated [NEURON]: when a neuron fires at a flat end of its gate
        break dropped [NEURON]: when a neuron is dropped
        break nonfinite: when a number stops being finite
        break if EXPRESSION: when Python finds it true: event.after.output > 0.9
        """
        points = self.stepper.breakpoints
        if arg:
            points.append(parsing.read_breakpoint(arg, self.stepper))
        listing = [f"Breakpoint {i}: {point}" for i, point in enumerate(points, start=1)]
        print("\n".join(listing[-1:] if arg else listing) or "No breakpoints.")

    def do_clear(self, arg: str) -> None:
        """clear [N]: remove breakpoint N, or all of them"""
        points = self.stepper.breakpoints
        if not arg:
            points.clear()
        elif 1 <= (number := as_count(arg)) <= len(points):
            del points[number - 1]
        else:
            raise InvalidValueError(f"there is no breakpoint {number}")
        self.do_break("")

    def do_watch(self, arg: str) -> None:
        """watch [WHAT]: follow a number, or list those followed over time
        watch SOURCE DEST [FIELD]: a weight, or its gradient or another number that print shows
        watch NEURON [FIELD]: its output, or its error, threshold or another such number
        watch WHAT row N: the value that this one row of the data would get
        """
        if arg:
            words, row = parsing.read_row(split(arg))
            heading = self.stepper.watch(*parsing.read_part(words, self.net), row)
            print(f"Watching {heading} = {self.stepper.watched[heading]:.6g}")
        else:
            print(output.watches(self.stepper))

    def do_unwatch(self, arg: str) -> None:
        """unwatch [WHAT]: stop following that, or everything"""
        headings = [*self.stepper.watched]
        if arg:  # by its words alone, since the part may have been removed
            words, row = parsing.read_row(split(arg))
            part, field = parsing.read_part(words, self.net)
            rows = r"( \(row \d+\))?" if row is None else rf" \(row {row}\)"
            fields = r"\S+" if field is None else rf"(memory\.)?{re.escape(field)}"
            wanted = re.compile(f"{re.escape(label(part))}{rows} {fields}")
            headings = [*filter(wanted.fullmatch, headings)]
            if not headings:
                raise InvalidValueError(f"{arg} is not being watched")
        for heading in headings:
            self.stepper.unwatch(heading)

    def do_explain(self, arg: str) -> None:
        """explain [TERMS]: work through the last step, with that many terms in a sum"""
        print(output.working(self.stepper, terms=as_count(arg) if arg else 20))

    def do_print(self, arg: str) -> None:
        """print [WHAT]: show every neuron, or one thing
        print NEURON: its numbers and synapses
        print SOURCE DEST: a synapse
        print EXPRESSION: Python, with net, stepper, event and the neurons' names
        """
        print(parsing.look_up(arg, self.stepper) if arg else output.neurons(self.net))

    def do_where(self, arg: str) -> None:
        """where: show the position, the row being learned, and the edits"""
        print(output.where(self.stepper))

    def do_diagnose(self, arg: str) -> None:
        """diagnose: look for reasons why the network does not learn, and try remedies"""
        print(diagnosis := self._diagnosis())
        if diagnosis.remedies:
            print("Type remedy 1 to apply the first.")

    def do_remedy(self, arg: str) -> None:
        """remedy N: apply that remedy from the list of diagnose, as one edit"""
        number, remedies = as_count(*_words(arg, 1)), self._diagnosis().remedies
        if not 1 <= number <= len(remedies):
            raise InvalidValueError(f"diagnose lists no remedy {number} at this step")
        print(f"{remedies[number - 1]}.")
        if self._has_diverged():
            self.stepper.back_sample()  # no run goes on from the sample that diverged
        with self._editing():
            remedies[number - 1].apply(self.net)

    def _diagnosis(self) -> stepping.Diagnosis:
        allowed = {*CHANGES} - {"scale"}  # a stepper keeps its rows
        seed = 0 if self._has_diverged() else None
        return stepping.diagnose(
            self.net, self.stepper.X, self.stepper.Y, seed=seed, allowed=allowed
        )

    def _has_diverged(self) -> bool:
        return bool(self.stepper.event and self.stepper.event.diverged)

    def do_set(self, arg: str) -> None:
        """set WHAT VALUE: change a weight, a neuron or a setting; see help set
        set SOURCE DEST 0.5: a weight
        set SOURCE DEST frozen yes|no: whether it may move
        set NEURON FIELD VALUE: its threshold, bias, threshold_frozen, gate or dropout
        set SETTING VALUE: such as the rate, loss, optimizer, batch_size or schedule
        set notation threshold|bias: which of the two is shown
        set gate|dropout VALUE: that of every hidden neuron
        set output_gate GATE: that of every output neuron
        """
        part, field, value = parsing.read_assignment(split(arg), self.net)
        if (part, field) == (None, "notation"):  # it changes the words, so it is no edit
            self.net.notation = value
            print(f"Notation: {value}")
            return
        with self._editing():
            if (part, field) == (None, "output_gate"):
                self._set_output_gate(value)
            else:
                edits.assign(self.net, part, field, value)

    def _set_output_gate(self, name: str) -> None:
        """Change the loss too, if the new gate rules the present one out."""
        self.net.layers[-1].gate = name
        if name != "sigmoid":
            self.net.loss = "cross_entropy" if name == "softmax" else "squared"

    def do_add(self, arg: str) -> None:
        """add NEURON: add a hidden neuron, to connect"""
        with self._editing():
            self.net.add_neuron(*_words(arg, 1))

    def do_remove(self, arg: str) -> None:
        """remove NEURON | SOURCE DEST: remove a hidden neuron, or a synapse"""
        with self._editing():
            edits.remove(self.net, _part(arg))

    def do_connect(self, arg: str) -> None:
        """connect SOURCE DEST [WEIGHT] [delay=N]: add a synapse; a delay may close a cycle"""
        connection = parsing.read_connection(split(arg))
        with self._editing():
            self.net.connect(*connection)

    def do_share(self, arg: str) -> None:
        """share [WHAT with WHAT]: list what is shared, or share more; see help share
        share SOURCE DEST with SOURCE DEST: give those synapses the weight of the first, for good
        share NEURON with NEURON: likewise for thresholds
        """
        if not arg:
            print(output.shares(self.net))
            return
        parts = parsing.read_fellows(split(arg))
        with self._editing():
            self.net.share(parts)

    def do_unshare(self, arg: str) -> None:
        """unshare NEURON | SOURCE DEST: give it a threshold or a weight of its own again"""
        with self._editing():
            self.net.unshare(_part(arg))

    def do_rename(self, arg: str) -> None:
        """rename NEURON NAME: give a neuron another name, to match a book's figure"""
        old, new = _words(arg, 2)
        with self._editing():
            self.net.rename({old: new})
        if self.stepper.watched or any(getattr(p, "part", None) for p in self.stepper.breakpoints):
            print(f"Watches and breakpoints go by name, so set any that were on {old} again.")

    def do_undo(self, arg: str) -> None:
        """undo: take back the last edit, and go to where it was made"""
        _words(arg, 0)
        made = self.stepper.edits
        self.stepper.undo()
        self.shown = self.stepper.position
        print(f"Undone at step {self.shown:,}: {made[-1].description}")

    @contextmanager
    def _editing(self) -> Iterator[None]:
        before = self.stepper.edits
        with self.stepper.editing():
            yield
        after = self.stepper.edits
        print("That changes nothing." if after == before else f"Edit: {after[-1].description}")

    def do_draw(self, arg: str) -> None:
        """draw [FILE]: sketch the network here, or export this step: step.svg"""
        if not arg:
            print(output.sketch(self.stepper))
            return
        export(self.stepper, path := self._path(arg))
        print(f"Drew {path}")

    def do_solution(self, arg: str) -> None:
        """solution FILE: write this sample's worked solution, as .md or .tex"""
        path = self._path(arg)
        kind = choice("suffix", path.suffix.lower(), {".md": "markdown", ".tex": "latex"})
        write_atomically(path, self.stepper.worked_solution(kind).encode())
        print(f"Wrote {path}")

    def do_save(self, arg: str) -> None:
        """save FILE: save the model as it is now: model.json"""
        save(self.net, path := self._path(arg))
        print(f"Saved the model in {path}")

    def _path(self, arg: str) -> Path:
        path = Path(os.path.expanduser(*_words(arg, 1)))
        refuse_overwriting(self.table, path)
        return path


def _words(arg: str, *counts: int) -> list[str]:
    if len(words := split(arg)) not in counts:
        raise UsageError
    return words


def _part(arg: str) -> Part:
    name, *dest = _words(arg, 1, 2)
    return (name, dest[0]) if dest else name
