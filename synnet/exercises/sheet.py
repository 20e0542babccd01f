"""The words of a question sheet and of its key."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from typing import TYPE_CHECKING

from synnet.diagram.scene.reading import SYMBOLS
from synnet.diagram.text import counted
from synnet.exercises import formulas, tables
from synnet.exercises.blocks import DIGITS, Question, Table
from synnet.rule.gates import Softmax
from synnet.stepping.explain import Explanation
from synnet.stepping.explain.document import Block
from synnet.stepping.explain.solution import SECTIONS, sections, settings_note, step_blocks

if TYPE_CHECKING:
    from synnet.exercises.exercise import Exercise

TITLES = {
    "perceptron": "Training a perceptron",
    "forward": "A forward pass",
    "backward": "One step of backpropagation",
    "batch": "Learning from a batch",
}
UNROUNDED = (
    "These answers follow from the numbers on the sheet, with no rounding on the way. "
    "Rounding each step can change their last digits."
)


def questions(exercise: Exercise) -> Iterator[Block]:
    net, kind = exercise.net, exercise.kind
    yield "title", f"Sheet {exercise.number}: {TITLES[kind]}"
    yield "text", f"Name: {'.' * 80}"
    yield from _given(exercise)
    yield "section", "Rules"
    yield "text", "A neuron's sum adds up weight × output over the lines that lead into it. Then:"
    yield "formulas", formulas.of_firing(net, slopes=kind in ("backward", "batch"))
    if kind != "perceptron":
        if isinstance(net.outputs[0].gate, Softmax):
            yield "text", "The outputs are the softmax of the output neurons' activations."
        each = " the sum, over each output neuron j, of" if len(net.outputs) > 1 else ""
        yield "text", f"The loss of a row is{each}:"
        yield "formulas", formulas.of_loss(net)
    if kind != "forward":
        error = "target − output" if kind == "perceptron" else "−∂loss/∂activation"
        mean = ", but by the mean of each gradient over the rows" if kind == "batch" else ""
        moving = (
            f"A neuron's error is {error}. The weight from a neuron i to a neuron j, and the "
            f"{net.notation} of j, move like this{mean}."
        )
        yield "text", f"{moving} {formulas.start_of_moving(net)}"
        yield "formulas", formulas.of_moving(net)
    yield "section", "Questions"
    for number, (question, answer) in enumerate(_asked(exercise), start=1):
        blank = answer.blank() if isinstance(answer, Table) else None
        yield "question", Question(number, question, blank)


def key(exercise: Exercise) -> Iterator[Block]:
    yield "title", f"Key to sheet {exercise.number}: {TITLES[exercise.kind]}"
    yield from _given(exercise)
    yield "section", "Answers"
    for number, (question, answer) in enumerate(_asked(exercise), start=1):
        if isinstance(answer, Table):
            yield "question", Question(number, question, answer)
        else:
            yield "question", Question(number, f"{question} {answer}", None)
    if exercise.kind != "perceptron":
        yield "text", UNROUNDED
    yield from _working(exercise)


def _given(exercise: Exercise) -> Iterator[Block]:
    net = exercise.net
    symbol = f"{SYMBOLS[net.notation]} is a neuron's {net.notation}"
    yield "text", f"The number on each line is its weight, and {symbol}."
    yield "picture", exercise.diagram
    if exercise.kind != "perceptron":
        yield "table", tables.data(exercise)
    if exercise.kind != "forward":
        yield "text", settings_note(net.settings)


def _asked(exercise: Exercise) -> list[tuple[str, Table | str]]:
    """Return each question, with its answer."""
    kind, numbers = exercise.kind, f"each weight and {exercise.net.notation}"
    if kind == "perceptron":
        train = (
            f"Train on the rows in order, for {counted(exercise.epochs, 'epoch')}. In the last "
            f"columns, write {numbers} as that row leaves it."
        )
        return [
            (train, tables.perceptron(exercise)),
            ("How many rows does it get wrong in each epoch?", tables.misses(exercise)),
            (f"Give {numbers} at the end.", tables.weights(exercise)),
        ]
    fields = "activation and output" if kind == "forward" else "activation, output and error"
    precision = f"Give all answers to {DIGITS} significant digits."
    each = ", for each row" if kind == "batch" else ""
    loss = "the loss of each row, and their mean" if kind == "batch" else "the loss"
    asked: list[tuple[str, Table | str]] = [
        (f"Find each neuron's {fields}{each}. {precision}", tables.neurons(exercise)),
        (f"Find {loss}.", tables.losses(exercise)),
    ]
    if kind != "forward":
        mean = "mean " if kind == "batch" else ""
        move = f"Find the {mean}gradient of the loss for {numbers}, and make one move."
        asked.append((move, tables.weights(exercise)))
    return asked


def _working(exercise: Exercise) -> Iterator[Block]:
    for phase, event, steps in sections(exercise.steps):
        if exercise.kind == "perceptron":
            if phase == "forward":
                yield "section", f"Epoch {event.epoch + 1}, row {event.row + 1}"
                firing = steps[0].lines
            elif phase == "backward":
                training = _in_short(steps[0])
                yield "working", replace(training, lines=firing + training.lines)
        elif phase != "backward" or exercise.kind != "forward":
            row = f" of row {event.row + 1}" if len(exercise.X) > 1 and phase != "update" else ""
            yield "section", SECTIONS[phase] + row
            for step in steps:
                yield from step_blocks(_without_loss(step))


def _without_loss(step: Explanation) -> Explanation:
    return replace(step, notes=tuple(n for n in step.notes if not n.startswith("That ends")))


def _in_short(step: Explanation) -> Explanation:
    """Leave out the lines of a step of training that moves nothing."""
    event = step.event
    assert event
    before, after = event.before, event.after
    if before.weights != after.weights or before.threshold != after.threshold:
        return _without_loss(step)
    lines = takewhile(lambda line: not line.synapse, step.lines)
    return replace(step, lines=tuple(lines), notes=("Nothing moves.",))
