"""Question sheets and their keys. docs/exercises.md is the manual.

`picking` picks round numbers, and `exercise` runs the real rule on them. `sheet`, `formulas` and
`tables` put that run into words, `blocks` typesets it, and `folder` writes the files.
"""

from synnet.exercises.exercise import Exercise
from synnet.exercises.folder import write_exercises
from synnet.exercises.picking import make_exercises

__all__ = ["Exercise", "make_exercises", "write_exercises"]
