"""Read the cells of one column as numbers, dates or labels, or name the cell that will not do."""

import re
from collections import Counter
from functools import cached_property
from itertools import product
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from synnet.data.files import spelling
from synnet.data.files.table import Table
from synnet.data.messages import TableError
from synnet.engine.plan import Floats
from synnet.errors import Advice

Mask = NDArray[np.bool_]
REACH = 2  # a number within this factor of a column's sizes could well belong to it
FEW = 12  # a column with no more values than this can be a list of classes
SERIAL_1970 = 25569  # spreadsheets count days from the end of 1899
_DATE_NAME = re.compile(r"(?i:(.*[ _.-])?(date|datum|fecha)([ _.-].*)?)|.*[a-z]Date")
# pandas reads a known form quickly, and a "mixed" one slowly.
_DAYS = ("%Y-%m-%d", "%d %b %Y", "%d-%b-%Y")
_FORMS = ("ISO8601", *(d + t for d in _DAYS for t in ("", " %H:%M", " %I:%M:%S %p")), "mixed")


class Cells:
    """One column. Text is read once for each different spelling, not once for each row."""

    def __init__(self, table: Table, name: str, cased: bool = False) -> None:
        self.cased = cased  # whether labels that differ in letter case are different labels
        self.table, self.name, self.series = table, name, table.frame[name]
        self.layout = table.layout
        self.numeric = self.series.dtype.kind in "iuf"
        self.timed = self.series.dtype.kind == "M"
        self.declared = "category" if self.series.dtype == "category" else table.kinds.get(name)
        if self.numeric and self.layout.gaps:
            codes = pd.to_numeric(pd.Series([*self.layout.gaps]), errors="coerce")
            self.series = self.series.mask(self.series.isin(codes))

    @cached_property
    def _written(self) -> tuple[NDArray[np.intp], list[str]]:
        """Each row's place in a list of texts."""
        series = self.series.map(str, "ignore") if self.series.dtype == object else self.series
        codes, found = pd.factorize(series)
        texts = [spelling.tidy(cell) for cell in found.tolist()] + [""]
        return codes % len(texts), [t.removesuffix(".0") for t in texts] if self.numeric else texts

    @cached_property
    def _spellings(self) -> tuple[NDArray[np.intp], list[str]]:
        """The same, with the empty text for each gap."""
        codes, texts = self._written
        if self.layout.gaps is not None:
            keys = set(map(spelling.key, self.layout.gaps))
            return codes, ["" if spelling.key(text) in keys else text for text in texts]
        gaps = set() if self.declared == "category" else set(filter(spelling.is_gap, texts))
        gaps.discard(self.na_label)
        return codes, ["" if text in gaps else text for text in texts]

    @cached_property
    def na_label(self) -> str:
        """NA as the column spells it, if all its labels are such codes, like EU and AS."""
        labels = [text for text in self._written[1] if not spelling.is_gap(text)]
        for na, code in ("NA", "[A-Z]{2}"), ("Na", "[A-Z][a-z]"), ("na", "[a-z]{2}"):
            if na in self._written[1] and labels and all(re.fullmatch(code, t) for t in labels):
                return na
        return ""

    def _rows(self, flags: object) -> Mask:
        """Spread a flag for each spelling over the rows."""
        return np.asarray(np.asarray(flags)[self._written[0]], dtype=bool)

    @cached_property
    def _filled(self) -> Mask:
        return self._rows(
            [bool(text) and text not in spelling.DASHES for text in self._spellings[1]]
        )

    @cached_property
    def _dated(self) -> list[bool]:
        return list(map(spelling.is_date, self._spellings[1]))

    @cached_property
    def _serials(self) -> Floats:
        """For each spelling, the days since 1970 if it is a spreadsheet's number for a date."""
        texts = pd.Series(self._spellings[1])
        fits = texts.str.fullmatch(r"\d{5}([.,]\d+)?") & bool(_DATE_NAME.fullmatch(self.name))
        return np.array(texts.str.replace(",", ".").where(fits).astype(float) - SERIAL_1970)

    @cached_property
    def _bare(self) -> Floats | None:
        """The numbers, if the cells hold nothing else and there is no doubt about them."""
        if self.numeric:
            return self.series.to_numpy(np.float64, na_value=np.nan)
        if not self.layout.decimal or self.layout.gaps or infer_dtype(self.series) != "string":
            return None
        known = self.series.notna().to_numpy()
        texts = spelling.grouped_numbers(self.series[known].tolist(), self.layout.decimal)
        if texts is None:
            return None
        values = np.full(len(known), np.nan)
        values[known] = list(map(float, texts))
        return values

    @cached_property
    def _percent(self) -> Mask:
        """The rows that have a % sign."""
        if self._bare is not None:
            return np.zeros(len(self.series), dtype=bool)
        return self._rows(["%" in text or "％" in text for text in self._spellings[1]])

    @cached_property
    def _amounts(self) -> tuple[Floats, Floats, str]:
        """Each row's number with a decimal point and with a decimal comma, and the usual unit."""
        codes, texts = self._spellings
        point, comma, units = (np.array(a) for a in zip(*map(spelling.amount, texts), strict=True))
        found = Counter(units[codes][~np.isnan(np.fmax(point, comma))[codes]].tolist())
        unit = max(found, key=found.__getitem__, default="") or "%" * ("%" in found)
        if unit in spelling.MULTIPLES and "" in found:  # 5k beside 300 is not 5
            unit = ""
        other = (units != unit) & (units != "")
        point[other] = comma[other] = np.nan
        return point[codes], comma[codes], unit

    @property
    def unit(self) -> str:
        return self._amounts[2] if self._bare is None else ""

    def count(self) -> int:
        """Return how many of the cells are not gaps."""
        if self.numeric or self.timed:
            return int(self.series.count())
        return int(self._rows(list(map(bool, self._spellings[1]))).sum())

    def kind(self) -> str:
        """Return "number", "date" or "category", by what most of the cells hold."""
        if self.declared or self.timed:
            return self.declared or "date"
        if _DATE_NAME.fullmatch(self.name):
            dated = self._rows(~np.isnan(self._serials) | self._dated)
            if dated.any() and dated[self._filled].all():
                return "date"
        if self._bare is not None:
            return "number"
        codes, texts = self._spellings
        filled = self._filled.sum()
        if self._rows(self._dated).sum() > filled / 2:  # 23:10:00 is a duration beside 25:10:00
            others = (text for text in texts if ":" in text and not spelling.is_date(text))
            return "number" if any(map(spelling.is_value, others)) else "date"
        words = self._filled & np.isnan(np.fmax(*self._amounts[:2]))
        count, different = words.sum(), len(np.unique(codes[words]))
        if len(texts) <= FEW + 1:  # words that recur, as in 1, 2, 3+, are labels
            strays = count < min(max(3 * different, filled / 20), filled / 2)
        else:  # many different words among numbers, as in ticket codes, are labels too
            few = max(min(FEW, len(texts) / 3), len(texts) / 10)
            strays = (count <= filled / 10) | (different <= few)
        return "number" if strays or not count else "category"

    def read(self, kind: str) -> Any:
        """Return the cells as that kind: an array of numbers or of days, or a `Categorical`."""
        readers: Any = {"number": self.numbers, "date": self.days, "category": self.labels}
        return readers[kind]()

    def numbers(self) -> Floats:
        """Return the numbers, with NaN for each gap."""
        if (values := self._bare) is None:
            point, comma, _ = self._amounts  # take the mark that more of the cells fit
            lead = np.isnan(comma).sum() - np.isnan(point).sum()
            mark = "." if lead > 0 else "," if lead < 0 else self.layout.decimal
            values = comma if mark == "," else point
            if mark is None and (unclear := (point < comma) | (point > comma)).any():
                low, high = sorted([point[unclear][0], comma[unclear][0]])
                remedy = Advice("To say which", "decimal", (".", ","))
                self.refuse(unclear, f"could be {low:g} or {high:g}", remedy)
            if (words := self._filled & np.isnan(values)).any():
                unit = f" in {self.unit}" if self.unit else ""
                self.refuse(words, f"is not a number{unit}. Correct it, or leave the cell empty")
        if (huge := abs(values) > spelling.LARGEST).any():
            self.refuse(huge, "is too large. Correct it, or leave the cell empty")
        return values

    def check_percents(self, values: Floats, like: tuple[float, float, str] | None = None) -> None:
        """Refuse numbers that could be out by a factor of 100, since 55 or 0.55 may mean 55%.

        They are in doubt if they differ in their % sign from the training rows, whose least and
        greatest number and unit are `like`, or else from the column's own percentages.
        """
        if like is None and not self._percent.any():
            return
        low, high, unit = like or (values[self._percent].min(), values[self._percent].max(), "%")
        doubtful = (self._percent != (unit == "%")) & (abs(values) > 0)
        if not doubtful.any():
            return
        size = abs(values[doubtful]).max()
        least, most = max(low, -high, 0) / REACH, max(-low, high) * REACH
        rival = size / 100 if unit == "%" else size * 100
        stored = unit == "%" and self.layout.format == "workbook"  # where 55% is a bare 0.55
        if size > most or (least <= rival <= most and not stored):
            rows = doubtful & (abs(values) == size)
            value = values[rows][0]
            self.refuse(
                rows,
                f"could be {value:g}% or {value * 100:g}%. Write the column with % signs"
                if unit == "%"
                else f"could be {value:g} or {value * 100:g}. Write the column without % signs, "
                f"like the training rows ({low:g} to {high:g})",
            )

    def days(self) -> Floats:
        """Return the dates as days since 1970, with NaN for each gap."""
        if self.timed:
            return _days(self.series)
        codes, spellings = self._spellings
        pairs = zip(spellings, self._dated, strict=True)
        texts = self._year_first([spelling.with_century(t) if dated else "" for t, dated in pairs])
        days = self._serials.copy()
        zoned = texts.str.contains(":.*[-+]").to_numpy()  # pandas 2 lends a zone to the next cell
        for form, group in product(_FORMS, (zoned, ~zoned)):
            if (rest := group & np.isnan(days)).any():
                days[rest] = _days(texts[rest], form)
        if (words := self._filled & np.isnan(days[codes])).any():
            self.refuse(words, "is not a date. Write it like 2024-01-31, or leave the cell empty")
        return days[codes]

    def _year_first(self, texts: list[str]) -> "pd.Series[str]":
        """Rewrite 31/01/2024 and 1/31/2024. pandas would guess the order anew for each cell."""
        texts = [f"1970-01-01 {text}" if ":" in text[:3] else text for text in texts]  # just a time
        found = list(map(re.compile(spelling.YEAR_LAST).match, texts))
        dates = [(int(m[1]), int(m[3]), m[2]) for m in found if m]
        order = self.layout.dates
        if order is None and any(a > 12 or (mark == "." and b <= 12) for a, b, mark in dates):
            order = "dmy"
        elif order is None and any(b > 12 for _, b, _ in dates):
            order = "mdy"
        elif order is None and any(a != b for a, b, _ in dates):
            self.refuse(
                self._rows([m is not None and int(m[1]) != int(m[3]) for m in found]),
                "could have the day or the month first",
                Advice("To say which", "dates", ("dmy", "mdy")),
            )

        def rewrite(m: re.Match[str]) -> str:
            day, month = (m[1], m[3]) if order == "dmy" else (m[3], m[1])
            date = f"{m[4]}-{month:0>2}-{day:0>2}{m.string[m.end() :]}"
            return date if int(month) <= 12 else ""

        return pd.Series([rewrite(m) if m else text for m, text in zip(found, texts, strict=True)])

    def labels(self, known: list[str] | None = None) -> "pd.Categorical[Any]":
        """Return the labels, each in its commonest spelling.

        If a model has `known` labels, they alone decide whether a word such as NA is a gap.
        """
        codes, texts = self._spellings
        if known is not None and self.layout.gaps is None:
            own = set(map(spelling.key, known))
            texts = [
                "" if spelling.is_gap(text) and spelling.key(text) not in own else text
                for text in self._written[1]
            ]
        counts = np.bincount(codes, minlength=len(texts))
        cased = self.cased if known is None else spelling.case_matters(known)
        keys, spelled = [spelling.key(text, cased) for text in texts], {}
        for _, text, key in sorted(zip((-counts).tolist(), texts, keys, strict=True), reverse=True):
            spelled[key] = text
        place = {key: i for i, key in enumerate(spelling.in_order(spelled.keys() - {""}))}
        places = np.array([place.get(key, -1) for key in keys])
        return pd.Categorical.from_codes(places[codes], pd.Index([spelled[key] for key in place]))

    def other_spellings(self, labels: list[str]) -> dict[str, str]:
        """Return the label that each text was taken for, where only its letter case differs."""
        exact = {spelling.key(label, cased=True) for label in labels}
        loose = {spelling.key(label): label for label in labels}
        texts = (text for text in self._spellings[1] if spelling.key(text, cased=True) not in exact)
        return {text: loose[key] for text in texts if (key := spelling.key(text)) in loose}

    def refuse(self, rows: Mask, problem: str, remedy: Advice | None = None) -> NoReturn:
        first, others = int(rows.argmax()), rows.sum() - 1
        row, cell = self.series.index[first], spelling.tidy(self.series.iloc[first])
        more = f" ({others:,} more in this column)" if others else ""
        fact = f"{self.table.name}, row {row}, column {self.name!r}: {cell[:60]!r} {problem}{more}"
        raise TableError(fact, remedy, row, self.name)


def _days(dates: "pd.Series[str]", format: str | None = None) -> Floats:
    times = pd.to_datetime(dates, format=format, errors="coerce", utc=True).dt.tz_localize(None)
    since = times.to_numpy().astype("datetime64[ms]") - np.datetime64("1970-01-01")
    return np.array(since / np.timedelta64(1, "D"))
