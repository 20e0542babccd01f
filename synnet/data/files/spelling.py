"""How people write numbers, dates, labels and gaps. Everything here reads plain text."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable

GAPS = frozenset({"", "?", "na", "n/a", "#n/a", "<na>", "nan", "null"})
GAPS |= {"#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}  # a spreadsheet's errors
DASHES = frozenset({"-", "--", "–", "—", "."})  # gaps among numbers, but labels among words
MULTIPLES = frozenset({"k", "K", "M", "B", "mn", "bn", "Mio"})  # these only look like units
LARGEST = 1e100  # squares of numbers below this stay finite

_JOINERS = "\u200c\u200d"  # unseen, but part of Persian words and of emoji
_MONEY = r"(?:[A-Z]{0,2}\$|[€£¥₹])"
_UNIT = rf"(?!st|nd|rd|th)(?:%|{_MONEY}|°[CF]?|[^\W\d_]{{1,5}}(?:/[^\W\d_]{{1,3}})?[23]?)"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])?(?:(?P<money>{_MONEY}) ?)?(?P<late>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]{0,40}[0-9.])?)(?P<power>[eE][-+]?[0-9]{1,3})?"
    rf"(?P<minus>-)? ?(?P<unit>{_UNIT})?(?(open)\))"
)
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d\d)*(?:[,' ]\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:[.' ]\d{3})+)(?:,\d*)?"),
}
_PLAIN = re.compile(r"[-+]?[0-9]{1,15}(?:\.[0-9]{1,20})?")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_CLOCK = r"(?:[01]?\d|2[0-3]):\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?"
_ZONE = r"(?: ?(?:z|utc|[-+]\d\d:?(?:\d\d)?))?"
YEAR_LAST = r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)"
_DAYS = (
    YEAR_LAST,
    r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
    r"(?:19|20)\d\d-(?:0\d|1[0-2])",
    rf"{_DAY}\.?[- ]{_MONTH}[- ,]+(?:\d{{4}}|\d\d)",
    rf"{_MONTH} (?:{_DAY},? )?\d{{4}}",
)
_DATE = re.compile(rf"(?:{'|'.join(_DAYS)})(?:(?:t|,? ){_CLOCK}{_ZONE})?|{_CLOCK}", re.IGNORECASE)
_SHORT_YEAR = re.compile(r"(\d\d?[a-zA-Z]*[-/. ]+\w+[-/., ]+)(\d\d)(?![\d:])")
_DURATION = re.compile(r"(?:(-?\d{1,9}) days?,? \+?)?(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def tidy(cell: object) -> str:
    """Return a cell as text, without stray spaces or characters that cannot be seen."""
    text = unicodedata.normalize("NFC", " ".join(str(cell).split()))
    if text.isprintable():
        return text
    return "".join(c for c in text if c.isprintable() or c in _JOINERS).strip()


def key(text: str, cased: bool = False) -> str:
    """Return what all spellings of one name or label share.

    >>> key("Setosa") == key("SETOSA."), key("2.0") == key("2")
    (True, True)
    """
    text = unicodedata.normalize("NFKC", text).removesuffix(".") or text
    if _PLAIN.fullmatch(text):
        return repr(float(text)).removesuffix(".0")
    return text if cased else text.casefold()


def case_matters(labels: Collection[str]) -> bool:
    """Say whether some of a model's labels differ only in letter case, as AA and Aa do."""
    return len({*map(key, labels)}) < len(labels)


def unique(names: Iterable[str]) -> list[str]:
    """Number the repeats: a, a (2), a (3)."""
    taken: dict[str, int] = {}
    for name in names:
        free = name
        while free in taken:
            taken[name] += 1
            free = f"{name} ({taken[name]})"
        taken[free] = 1
    return list(taken)


def in_order(keys: Iterable[str]) -> list[str]:
    """Sort the numbers by size, then the words."""
    return sorted(keys, key=lambda key: (float(key) if _PLAIN.fullmatch(key) else math.inf, key))


def is_gap(text: str) -> bool:
    return text.lower() in GAPS


def is_date(text: str) -> bool:
    return _DATE.fullmatch(text) is not None


def with_century(date: str) -> str:
    """Write out a year of two digits, which pandas would place by today's date.

    >>> with_century("31-Jan-70 12:30"), with_century("1/2/24")
    ('31-Jan-1970 12:30', '1/2/2024')
    """
    m = _SHORT_YEAR.match(date)
    return f"{m[1]}{20 if m[2] < '69' else 19}{date[m.end(1) :]}" if m else date


def grouped_numbers(texts: list[str], mark: str) -> list[str] | None:
    """Return the texts ready for `float`, if each is a bare number with this decimal mark.

    It takes a column at once, which is far quicker than `amount` for each cell.

    >>> grouped_numbers(["1.234,5", "-7"], ","), grouped_numbers(["1,5"], ".")
    (['1234.5', '-7'], None)
    """
    group, text = ".,".replace(mark, ""), "\n".join(texts)
    one = rf"-?(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d+)(?:[{mark}]\d+)?"
    if text.count("\n") >= len(texts) or re.search(f"(?am)^(?!{one}$)", text):
        return None
    return text.translate(str.maketrans(mark, ".", f"{group}' ")).split()


def amount(text: str) -> tuple[float, float, str]:
    """Return what `text` means with a decimal point and with a decimal comma, and its unit.

    >>> amount("1.234"), amount("-1 234,5 kg")
    ((1.234, 1234.0, ''), (nan, -1234.5, 'kg'))
    >>> amount("55%")  # a fraction, as a workbook stores it
    (0.55, 0.55, '%')
    >>> amount("1 day, 0:01:30")
    (86490.0, 86490.0, 's')
    """
    if ":" in text and (parts := _DURATION.fullmatch(text)):
        days, hours, minutes, seconds = map(float, parts.groups("0"))
        seconds += 60 * minutes + 3600 * (hours + 24 * days)
        return seconds, seconds, "s"
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("’", "'")
    match = _AMOUNT.fullmatch(text)
    if match is None:
        return math.nan, math.nan, ""
    negative = match["open"] or match["late"] or match["minus"] or match["sign"] == "-"
    power = int((match["power"] or "e0")[1:]) - 2 * (match["unit"] == "%")
    values = []
    for mark, group in ".,", ",.":
        digits = match["digits"]
        plain = digits.replace(group, "").replace(" ", "").replace("'", "").replace(mark, ".")
        fits = _DIGITS[mark].fullmatch(digits)
        value = float(f"{plain}e{power}") if fits else math.nan
        values.append(-value if negative else value)
    return values[0], values[1], (match["money"] or "") + (match["unit"] or "")


def is_value(text: str) -> bool:
    """Say whether `text` is a number or a date, as opposed to a word."""
    point, comma, _ = amount(text)
    return not (math.isnan(point) and math.isnan(comma)) or is_date(text)


def decimal_mark(texts: Iterable[str], usual: str | None) -> str | None:
    """Return the decimal mark that `texts` show. `usual` holds if nothing speaks against it."""
    shown = set()
    for text in texts:
        if "." in text or "," in text:
            point, comma, _ = amount(text)
            if math.isnan(point) != math.isnan(comma):
                shown.add("," if math.isnan(point) else ".")
            elif "," in text and not math.isnan(point):
                usual = None  # 1,234 could be either
    return usual if not shown else shown.pop() if len(shown) == 1 else None
