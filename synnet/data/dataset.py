"""Understand a table: its targets, the columns worth learning from, and the rows to hold out."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from synnet.data.columns import Category, Column, Date, Number
from synnet.data.encoding import Encoding, Values
from synnet.data.files.cells import Cells, Mask
from synnet.data.files.reading import Source, read_table
from synnet.data.files.table import Table
from synnet.data.holdout import remembered, split, split_again, usual_share
from synnet.data.identifiers import identifiers, named_as_id, why_useless
from synnet.data.images import as_image, image_shape
from synnet.data.messages import OTHER_TARGET, Note, TableError, listed, rows_named
from synnet.data.targets import doubts, find_targets, read_target
from synnet.engine.plan import Floats
from synnet.errors import Advice, number, whole
from synnet.network import Network
from synnet.network.convolution import Image

Names = str | Sequence[str] | None


class Dataset:
    """A table read, split and encoded once, to train any number of models on.

    `X` and `Y` are the training rows, and `held_X` the held-out ones. `target` is guessed
    unless named; `inputs` and `ignore` overrule the choice of the others, and `categories` their
    kind. Given the `encoding` of an earlier model, the table is read as that model's table was.
    An `image` says that the inputs are its pixels, in the order of channel, row and column.
    `reading` goes to `read_table`.
    """

    def __init__(
        self,
        source: Source,
        target: Names = None,
        *,
        task: str | None = None,
        inputs: Names = None,
        ignore: Names = None,
        categories: Names = None,
        image: Image | None = None,
        holdout: float | None = None,
        seed: int = 0,
        encoding: Encoding | None = None,
        **reading: Any,
    ) -> None:
        if encoding:
            reading = encoding.reading(reading) | {"expected": encoding.header}
        table = read_table(source, **reading)
        self.name, self.layout, self.notes = table.name, table.layout, list(table.notes)
        self.left_out: dict[str, str] = {}  # the reason for each column that is not learned from
        if holdout is not None:
            holdout = number("holdout", holdout, 0, below=1)
        if encoding is None:
            names = find_targets(table, target)
            chosen, ignored, labelled = map(table.columns, (inputs, ignore, categories))
            targets = [Cells(table, name, cased=name in labelled) for name in names]
            answers = [
                read_target(cells, "classification" if cells.name in labelled else task)
                for cells in targets
            ]
            usable = self._with_answers(table, answers)
            if holdout is None:
                holdout = usual_share(int(usable.sum()))
            held = split(answers[0], usable, holdout, seed := whole("seed", seed))
            train = usable & ~held
            built_in = table.name if table.layout.format == "built-in" else ""
            wanted = self._wanted(table, names, chosen, ignored, labelled)
            shape = image_shape(image, built_in, [n for n in wanted if n not in labelled])
            columns, values = self._inputs(table, train, wanted, chosen, labelled, bool(shape))
            if not columns:
                why = "".join(f"; {n!r} is left out ({why})" for n, why in self.left_out.items())
                fact = f"{table.name} has no column to learn {names[0]!r:.60} from"
                raise TableError(fact + why[:300])
            learned = [self._learn(c, a, train) for c, a in zip(targets, answers, strict=True)]
            if target is None:
                found = {column.name: cells for column, cells in zip(columns, values, strict=True)}
                self.notes += doubts(table, names[0], found)
            header, ids = [*table.frame.columns], identifiers(self.left_out)
            gaps = [] if table.layout.gaps is None else sorted(table.layout.gaps | {""})
            encoding = Encoding(columns, learned, header, built_in, holdout, seed, ids, gaps)
            encoding = as_image(encoding, shape)
        else:
            values = encoding.read(table, encoding.inputs + encoding.targets, self.notes.append)
            values, answers = values[: len(encoding.inputs)], values[len(encoding.inputs) :]
            encoding.refuse_new_classes(table, answers)
            usable = self._with_answers(table, answers)
            held, encoding = split_again(encoding, values + answers, usable, holdout, self.notes)
            train = usable & ~held
        self.encoding = remembered(encoding, values + answers, usable, held)
        encoding.check_size(int(usable.sum()))
        self.X = encoding.encode_inputs([cells[train] for cells in values])
        self.rows = table.frame.index[train].tolist()  # what the table calls each row of X
        self.held_X = encoding.encode_inputs([cells[held] for cells in values])
        self.answers: Values = [cells[train] for cells in answers]  # in the table's own terms
        self.held_answers: Values = [cells[held] for cells in answers]
        self.Y = encoding.encode_targets(self.answers)
        self.gaps = {
            column.name: int(pd.isna(cells)[usable].sum())
            for column, cells in zip(encoding.inputs, values, strict=True)
        }

    def will_be_learned(self, net: Network) -> None:
        """Record in a network that only the rows held out here can still count as held out."""
        own, kept = Encoding.of(net), set(self.encoding.held_out.split())
        holdout = min(own.holdout, self.encoding.holdout)
        held_out = " ".join(code for code in own.held_out.split() if code in kept)
        if (holdout, held_out) != (own.holdout, own.held_out):
            record = {"holdout": holdout, "held_out": held_out}
            net.metadata["table"] = net.metadata["table"] | record

    def _with_answers(self, table: Table, answers: Values) -> Mask:
        lacking: Mask = np.any([pd.isna(cells) for cells in answers], axis=0)
        if lacking.all():
            raise TableError(f"no row of {table.name} has a value for the target")
        if lacking.any():
            self.notes.append(f"left out {rows_named(table.frame.index[lacking])} with no target")
        return ~lacking

    def _learn(self, cells: Cells, values: Any, train: Mask, kind: str | None = None) -> Column:
        """Return the column of an input, whose `kind` is given, or else of a target."""
        if not isinstance(values, pd.Categorical):
            if kind == "date":
                return Date.learn(cells.name, values[train])
            cells.check_percents(values)
            return Number.learn(cells.name, values[train], cells.unit)
        column = Category.learn(cells.name, values[train], every_label=kind is None)
        if (folded := column.unfamiliar(values)[0] & train).any():
            self.notes.append(
                f"{cells.name} keeps its {len(column.labels):,} commonest labels; the other "
                f"{len(values[folded].unique()):,}, in {folded.sum():,} rows, count as gaps"
            )
        if not cells.cased and (merged := cells.other_spellings(column.labels)):
            pairs = listed((f"{text} for {label}" for text, label in merged.items()), 3)
            remedy = Advice("To keep them apart", "categories", (cells.name,))
            self.notes.append(Note(f"took {pairs} in {cells.name}", remedy))
        if (na := cells.na_label) in column.labels and not cells.declared and not cells.layout.gaps:
            remedy = Advice("To make it a gap", "gaps", (na,))
            self.notes.append(Note(f"took {na} in {cells.name} for a label", remedy))
        return column

    def _wanted(
        self,
        table: Table,
        targets: list[str],
        chosen: list[str],
        ignored: list[str],
        categories: list[str],
    ) -> list[str]:
        if both := [name for name in targets if name in chosen + ignored]:
            raise TableError(f"{both[0]!r} is the target", OTHER_TARGET, column=both[0])
        names = []
        for name in table.frame.columns.drop(targets):
            if name in ignored or (chosen and name not in chosen):
                self.left_out[name] = "as asked"
            elif name not in chosen + categories and named_as_id(name):
                self.left_out[name] = "an ID"
            else:
                names.append(name)
        return names

    def _inputs(
        self,
        table: Table,
        train: Mask,
        names: list[str],
        chosen: list[str],
        categories: list[str],
        pixels: bool,
    ) -> tuple[list[Column], Values]:
        """Return the columns that teach something. Pixels all stay, even if they never change."""
        columns, values = [], []
        for name in names:
            cells = Cells(table, name, cased=name in categories)
            kind = "category" if name in categories else "number" if pixels else cells.kind()
            found = cells.read(kind)
            wanted = bool(chosen) or name in categories or kind == "date"
            if not pixels and (reason := why_useless(cells, found, train, wanted, len(names) == 1)):
                self.left_out[name] = reason
            else:
                columns.append(self._learn(cells, found, train, kind))
                values.append(found)
        return columns, values

    def __repr__(self) -> str:
        return f"Dataset({self.name}, {len(self.X):,} rows to learn, {len(self.held_X):,} held out)"


def arrays(source: Source, target: Names = None) -> tuple[Floats, Floats]:
    """Return all the rows of a table as X and Y, scaled and ready for `Network.fit`.

    >>> X, Y = arrays("iris")
    >>> X.shape, Y.shape
    ((150, 4), (150, 3))
    """
    data = Dataset(source, target, holdout=0)
    return data.X, data.Y
