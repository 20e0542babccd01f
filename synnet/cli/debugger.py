"""The terminal debugger's commands. Their docstrings are its help."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import ClassVar

from synnet import stepping
from synnet.cli import debug_views as views
from synnet.cli import debug_words as grammar
from synnet.cli.prompt import Prompt, UsageError, as_count, as_number, split
from synnet.errors import DivergedError, InvalidValueError, choice
from synnet.files import write_atomically
from synnet.stepping.moves import UNITS


class Debugger(Prompt):
    aliases: ClassVar = {
        "s": "step", "n": "step layer", "next": "step layer", "c": "continue", "r": "reverse",
        "b": "break", "p": "print", "w": "where", "h": "help", "?": "help", "q": "quit",
        "exit": "quit",
    }  # fmt: skip
    repeatable = ("step", "back", "continue", "reverse")

    def __init__(self, stepper: stepping.Stepper, epochs: int, table: str) -> None:
        super().__init__()
        self.stepper, self.net, self.epochs, self.table = stepper, stepper.net, epochs, table
        self.lastcmd, self.shown = "step", stepper.position

    def converse(self) -> None:
        print(f"{self.net} on {len(self.stepper.X):,} rows")
        print("Press Enter to step, or type help.")
        super().converse()

    def interrupted(self) -> None:
        print()
        if self.stepper.position != self.shown:
            print("Interrupted.")
            self._show()

    def candidates(self, command: str) -> Iterable[str]:
        if command in ("step", "back"):
            return UNITS
        if command == "help":
            return self.commands()
        if command in ("draw", "save", "solution"):
            return sorted(path.name for path in Path().iterdir())
        return [*self.net.names, *grammar.KEYWORDS.get(command, ())]

    def _show(self) -> None:
        self.shown = self.stepper.position
        print(views.working(self.stepper) if self.stepper.event else "At the start.")
        for line in views.status(self.stepper):
            print(line)

    def _move(self, method: str, count: int) -> None:
        try:
            getattr(self.stepper, method)(count)
        except DivergedError:
            self._show()  # the step that diverged
            raise
        self._show()

    def _walk(self, direction: str, arg: str) -> None:
        counts, units = [], []
        for word in split(arg):
            if word[:1].isalpha():
                units.append(choice("unit", word.lower().removesuffix("s"), UNITS))
            else:
                counts.append(as_count(word))
        if len(counts) > 1 or len(units) > 1:
            raise UsageError
        self._move(direction + "".join(units), counts[0] if counts else 1)

    def do_step(self, arg: str) -> None:
        """step [N] [layer|sample|epoch]: go on by N neurons, layers, samples or epochs"""
        self._walk("step", arg)

    def do_back(self, arg: str) -> None:
        """back [N] [layer|sample|epoch]: go back likewise, undoing any edit on the way"""
        self._walk("back", arg)

    def do_seek(self, arg: str) -> None:
        """seek [epoch] N: go to step N, or to where epoch N begins"""
        match split(arg):
            case [position]:
                self._move("seek", as_count(position))
            case ["epoch", epoch]:
                self._move("seek_epoch", as_count(epoch))
            case _:
                raise UsageError

    def do_continue(self, arg: str) -> None:
        """continue [EPOCHS]: go on to a breakpoint, or for that many epochs"""
        epochs = as_count(arg) if arg else self.epochs
        try:
            self.stepper.run(epochs=epochs)
        except DivergedError:
            self._show()
            raise
        if self.stepper.hit:
            print(f"Breakpoint: {self.stepper.hit}")
        elif self.stepper.breakpoints:
            print(f"No breakpoint was met in {epochs:,} epoch{'s' * (epochs != 1)}.")
        self._show()

    def do_reverse(self, arg: str) -> None:
        """reverse [EPOCHS]: go back to when a breakpoint was last met"""
        if not self.stepper.breakpoints:
            raise InvalidValueError("set a breakpoint first, or use back or seek")
        if self.stepper.run_back(epochs=as_count(arg) if arg else None):
            print(f"Breakpoint: {self.stepper.hit}")
            self._show()
        else:
            print("No earlier step meets a breakpoint.")

    def do_break(self, arg: str) -> None:
        """break [WHEN]: list the breakpoints, or add one; see help break
        break NEURON [forward|backward]: when it acts
        break forward|backward: on every step of that phase
        break loss X: when an epoch's mean loss is below X
        break sign [SOURCE DEST]: when a weight changes sign
        break saturated [NEURON]: when a neuron fires at a flat end of its gate
        break dropped [NEURON]: when a neuron is dropped
        break nonfinite: when a number stops being finite
        break if EXPRESSION: when Python finds it true: event.after.output > 0.9
        """
        points = self.stepper.breakpoints
        if arg:
            points.append(grammar.read_breakpoint(arg, self.stepper))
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
        watch SOURCE DEST: a weight
        watch NEURON [FIELD]: its output, or its activation, error or threshold
        """
        if arg:
            heading = self.stepper.watch(*grammar.read_part(split(arg), self.net))
            print(f"Watching {heading} = {self.stepper.watched[heading]:.6g}")
        else:
            print(views.watches(self.stepper))

    def do_unwatch(self, arg: str) -> None:
        """unwatch [WHAT]: stop following that number, or all of them"""
        headings = [*self.stepper.watched]
        if arg:  # watching it once more gives its heading
            headings = [self.stepper.watch(*grammar.read_part(split(arg), self.net))]
        for heading in headings:
            self.stepper.unwatch(heading)

    def do_explain(self, arg: str) -> None:
        """explain [TERMS]: work through the last step, with that many terms in a sum"""
        print(views.working(self.stepper, terms=as_count(arg) if arg else 20))

    def do_print(self, arg: str) -> None:
        """print [WHAT]: show every neuron, or one thing
        print NEURON: its numbers and synapses
        print SOURCE DEST: a synapse
        print EXPRESSION: Python, with net, stepper, event and the neurons' names
        """
        print(grammar.look_up(arg, self.stepper) if arg else views.neurons(self.net))

    def do_where(self, arg: str) -> None:
        """where: show the position, the row being learned, and the edits"""
        print(views.where(self.stepper))

    def do_diagnose(self, arg: str) -> None:
        """diagnose: look for reasons why the network does not learn"""
        print(stepping.diagnose(self.net, self.stepper.X, self.stepper.Y))

    def do_set(self, arg: str) -> None:
        """set WHAT VALUE: change a weight, a neuron or a setting; see help set
        set SOURCE DEST 0.5: a weight
        set SOURCE DEST frozen yes|no: whether it may move
        set NEURON FIELD VALUE: its threshold, gate, dropout, or frozen for its threshold
        set SETTING VALUE: the rate, momentum, weight_decay or loss
        """
        with self._editing():
            setattr(*grammar.read_assignment(split(arg), self.net))

    def do_add(self, arg: str) -> None:
        """add NEURON: add a hidden neuron, to connect"""
        with self._editing():
            self.net.add_neuron(*_words(arg, 1))

    def do_remove(self, arg: str) -> None:
        """remove NEURON | SOURCE DEST: remove a hidden neuron, or a synapse"""
        words = _words(arg, 1, 2)
        with self._editing():
            if len(words) == 2:
                self.net.disconnect(*words)
            elif (role := self.net[words[0]].role) == "hidden":
                self.net.remove_neuron(words[0])
            else:
                raise InvalidValueError(f"{words[0]} is an {role}, which the table needs")

    def do_connect(self, arg: str) -> None:
        """connect SOURCE DEST [WEIGHT]: add a synapse"""
        source, dest, *weight = _words(arg, 2, 3)
        with self._editing():
            self.net.connect(source, dest, *map(as_number, weight))

    def do_undo(self, arg: str) -> None:
        """undo: take back the last edit, and go to where it was made"""
        _words(arg, 0)
        edits = self.stepper.edits
        self.stepper.undo()
        self.shown = self.stepper.position
        print(f"Undone at step {self.shown:,}: {edits[-1].description}")

    @contextmanager
    def _editing(self) -> Iterator[None]:
        before = self.stepper.edits
        with self.stepper.editing():
            yield
        edits = self.stepper.edits
        print("That changes nothing." if edits == before else f"Edit: {edits[-1].description}")

    def do_draw(self, arg: str) -> None:
        """draw [FILE]: sketch the network here, or export this step: step.svg"""
        from synnet.export import export

        if not arg:
            print(views.sketch(self.stepper))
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
        from synnet.storage import save

        save(self.net, path := self._path(arg))
        print(f"Saved the model in {path}")

    def _path(self, arg: str) -> Path:
        path = Path(os.path.expanduser(*_words(arg, 1)))
        is_table = Path(self.table).suffix.lower() != ".json" and os.path.exists(self.table)
        if is_table and os.path.exists(path) and path.samefile(self.table):
            raise InvalidValueError(f"{path} is the table being learned; write to another file")
        return path


def _words(arg: str, *counts: int) -> list[str]:
    if len(words := split(arg)) not in counts:
        raise UsageError
    return words
