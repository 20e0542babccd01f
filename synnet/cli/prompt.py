"""The debugger's prompt: reading lines, repeating, completing, and surviving mistakes."""

import cmd
import difflib
import inspect
import io
import shlex
import sys
import textwrap
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, ClassVar

from synnet.data.messages import worded
from synnet.errors import Advice, InvalidValueError, SynnetError


class UsageError(InvalidValueError):
    """A command's words fit none of its forms."""


def split(line: str) -> list[str]:
    """Split a line into words. Quotes keep spaces, and an arrow between two names is a space."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return [word for word in lexer if word not in ("->", "→")]
    except ValueError:
        raise InvalidValueError("a quotation mark is not closed") from None


def as_count(word: str) -> int:
    digits = word.replace(",", "").replace("_", "")
    if not digits.isdecimal() or len(digits) > 18:
        raise InvalidValueError(f"{word!r} is not a count, such as 3")
    return int(digits)


class Prompt(cmd.Cmd):
    """A command is a method do_NAME, whose docstring lists its forms, each with what it does."""

    prompt = "(synnet) "
    aliases: ClassVar[dict[str, str]] = {}
    repeatable: ClassVar[tuple[str, ...]] = ()  # what Enter may run again

    def converse(self) -> None:
        """Take commands until quit, or the end of the input."""
        if isinstance(sys.stdin, io.TextIOWrapper):  # a stray byte is just one more mistyping
            sys.stdin.reconfigure(errors="replace")
        self.use_rawinput = sys.stdin.isatty()
        if not self.use_rawinput:
            for line in sys.stdin:
                print(f"{self.prompt}{line.strip()}")
                if self.onecmd(line):
                    break
            return
        with suppress(ImportError):  # Windows has no readline, and its own line editing
            import readline

            readline.set_completer_delims(" ")
            if "libedit" in (readline.__doc__ or ""):  # macOS's; cmd binds Tab for it from 3.13 on
                readline.parse_and_bind("bind ^I rl_complete")
        while True:
            try:
                return self.cmdloop()
            except KeyboardInterrupt:
                self.interrupted()

    def interrupted(self) -> None:
        print()

    def onecmd(self, line: str) -> bool:
        line = line.strip() or self.lastcmd
        if not line or line.startswith("#"):
            return False
        if line == "EOF":  # how cmd spells Ctrl-D
            print()
            return True
        word, *rest = line.split(maxsplit=1)
        try:
            name, *given = self._command(word)
            done = getattr(self, f"do_{name}")(" ".join(given + rest))
        except UsageError:
            print(f"*** that is not how {name} is used:")
            self.do_help(name)
        except BrokenPipeError:
            raise
        except (SynnetError, OSError) as error:
            has_advice = isinstance(getattr(error, "remedy", None), Advice)  # Python helps here too
            print(f"*** {worded(error, _as_command) if has_advice else error}")
        else:
            self.lastcmd = line if name in self.repeatable else self.lastcmd
            return bool(done)
        return False

    def _command(self, word: str) -> list[str]:
        words = self.aliases.get(word.lower(), word.lower()).split()
        if words[0] not in self.commands():
            close = difflib.get_close_matches(words[0], self.commands(), n=1)
            hint = f"did you mean {close[0]}?" if close else "help lists them"
            raise InvalidValueError(f"there is no command {word!r}; {hint}")
        return words

    def commands(self) -> list[str]:
        """Return the commands' names, in the order in which they are defined."""
        classes = [each for each in type(self).__mro__ if issubclass(each, Prompt)]
        return [name[3:] for each in classes for name in vars(each) if name.startswith("do_")]

    def do_help(self, arg: str) -> None:
        """help [COMMAND]: list the commands, or every form of one"""
        for name in self._command(arg)[:1] if arg else self.commands():
            forms = inspect.cleandoc(getattr(self, f"do_{name}").__doc__ or name).splitlines()
            for form in forms if arg else forms[:1]:
                words, _, meaning = form.partition(": ")
                print(f"  {words:<34}{meaning}")
        if not arg:
            short = [f"{a} ({full})" for a, full in self.aliases.items() if len(a) == 1]
            print(textwrap.fill(f"Short forms: {', '.join(short)}.", 80))
            print("Enter repeats the last move, Tab completes, and Ctrl-C stops a long run.")

    def do_quit(self, arg: str) -> bool:
        """quit: leave; so does Ctrl-D"""
        return True

    def candidates(self, command: str) -> Iterable[str]:
        """Return the words that may follow a command."""
        return self.commands()

    def completenames(self, text: str, *_: Any) -> list[str]:
        return [f"{name} " for name in self.commands() if name.startswith(text)]

    def completedefault(self, *arguments: Any) -> list[str]:
        text, line, start, end = arguments
        command = self.aliases.get(word := line.split()[0], word).split()[0]
        # The line is cut at spaces, but an open quotation mark began the name further back.
        typed = line[line.rindex('"', 0, end) : end] if line[:start].count('"') % 2 else text
        matches = []
        for name in self.candidates(command):
            spelled = f'"{name}"' if " " in name or "'" in name or typed[:1] == '"' else name
            if name.startswith(typed.removeprefix('"')):
                matches.append(f"{spelled[len(typed) - len(text) :]} ")
        return matches

    complete_help = completedefault


def _as_command(remedy: Advice) -> str:
    return f"{remedy.aim}, type " + " or ".join(f"set {remedy.option} {v}" for v in remedy.values)
