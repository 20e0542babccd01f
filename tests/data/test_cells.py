from datetime import date
from math import nan

import numpy as np
import pandas as pd
import pytest

from synnet import SynnetError
from synnet.data import read_table
from synnet.data.files.cells import Cells


def column(cells, **options):
    text = "x;y\n" + "".join(f"{cell};1\n" for cell in cells)
    return Cells(read_table(text.encode(), "t.csv", header=True, **options), "x")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", "", "NA", "?", "n/a", "#DIV/0!", "-"], [1, nan, nan, nan, nan, nan, nan]),
        (["1,5", "1.234", "2e3"], [1.5, 1234, 2000]),
        (["1.5", "1,234", "1,23,456"], [1.5, 1234, 123456]),
        (["1 234,5", "1\u00a0000", "1'000"], [1234.5, 1000, 1000]),
        (["−2", "(3)", "4-", "+5", "１２"], [-2, -3, -4, 5, 12]),
        (["$1.50", "-$2", "$3"], [1.5, -2, 3]),
        (["12 kg", "13kg", "14"], [12, 13, 14]),
        (["0,125", "0,250"], [0.125, 0.25]),
    ],
)
def test_numbers_are_read_as_people_write_them(cells, numbers):
    assert column(cells).kind() == "number"
    np.testing.assert_array_equal(column(cells).numbers(), numbers)


@pytest.mark.parametrize("cells", [["1.234", "2.500"], ["1,234", "2,500"]])
def test_an_unclear_decimal_mark_is_asked_for(cells):
    with pytest.raises(SynnetError, match=r"row 2, column 'x'.* 1\.234 or 1234.*decimal=\"\.\" or"):
        column(cells).numbers()
    own, other = (".", ",") if "." in cells[0] else (",", ".")
    assert column(cells, decimal=own).numbers().tolist() == [1.234, 2.5]
    assert column(cells, decimal=other).numbers().tolist() == [1234, 2500]


def test_whole_numbers_do_not_hide_a_late_unclear_mark():
    with pytest.raises(SynnetError, match=r"row 202, column 'x': '1\.234' could be"):
        column([*range(200), "1.234"]).numbers()


def test_thousands_written_with_a_k_are_not_mixed_with_plain_numbers():
    with pytest.raises(SynnetError, match="row 2, column 'x': '5k' is not a number"):
        column(["5k", "300", "7k"]).numbers()
    assert (column(["5k", "7k"]).numbers().tolist(), column(["5k", "7k"]).unit) == ([5, 7], "k")


def test_another_column_settles_the_decimal_mark():
    assert Cells(read_table(b"x;y\n1.234;0,5\n2.500;1\n"), "x").numbers().tolist() == [1234, 2500]


@pytest.mark.parametrize("stray", ["twelve", "3 lb", "1,5", "inf"])
def test_a_stray_cell_among_numbers_is_named(stray):
    cells = column([*(f"{i}.5" for i in range(500)), stray])
    assert cells.kind() == "number"
    with pytest.raises(SynnetError, match=f"t.csv, row 502, column 'x': '{stray}'"):
        cells.numbers()


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["0", "1", "2", "3+"] * 5, "category"),
        (["1st", "2nd", "3rd", "3rd", "3rd"], "category"),
        (["+", "-", "-"], "category"),
        (["true", "FALSE"], "category"),
        ([*range(70), *(f"PC {i}" for i in range(30))], "category"),
        ([*range(40), *["unknown"] * 60], "number"),
        ([*range(300), *(f"word {i % 20}" for i in range(60))], "number"),
        ([1, 2, "thre"], "number"),
        (["2024-01-31", "2024-02-01", "soon"], "date"),
    ],
)
def test_a_column_is_of_the_kind_that_its_cells_show(cells, kind):
    assert column(cells).kind() == kind


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/1/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.1.2024", "1.2.2024"],
        ["31 Jan 2024", "February 1st, 2024"],
        ["31-Jan-24", "01-Feb-24"],
        ["2024-01-31T02:00:00+02:00", "2024-02-01 00:00"],
        ["1/31/2024 12:00 AM", "2/1/2024 12:00 AM"],
    ],
)
def test_dates_are_read_as_people_write_them(cells):
    first = (date(2024, 1, 31) - date(1970, 1, 1)).days
    assert column(cells).kind() == "date"
    np.testing.assert_array_equal(column([*cells, "?"]).days(), [first, first + 1, nan])


def test_times_of_day_and_pandas_dates_are_days_too():
    assert column(["06:00", "6:00 pm"]).days().tolist() == [0.25, 0.75]
    frame = pd.DataFrame({"x": pd.to_datetime(["1970-01-02 12:00", None])})
    np.testing.assert_array_equal(Cells(read_table(frame), "x").days(), [1.5, nan])


def test_an_unclear_order_of_day_and_month_is_asked_for():
    with pytest.raises(SynnetError, match=r"row 3, column 'x': '01/02/1970'.*dates=.dmy"):
        column(["01/01/1970", "01/02/1970"]).days()
    assert column(["01/02/1970"], dates="dmy").days().tolist() == [31]
    assert column(["01/02/1970"], dates="mdy").days().tolist() == [1]


@pytest.mark.parametrize(
    "wrong", ["01/31/2024", "30/02/2024", "2024-13-01", "soon", "45370", "31 Feb 2024"]
)
def test_a_cell_that_is_no_date_is_named(wrong):
    with pytest.raises(SynnetError, match=f"row 4, column 'x': '{wrong}' is not a date"):
        column(["31/01/2024", "15/02/2024", wrong]).days()


def test_labels_take_their_commonest_spelling_and_numbers_sort_by_size():
    labels = column(["red.", "ＲＥＤ", "Red ", "Red", "None", "10", "9", "09", "9"]).labels()
    assert list(labels.categories) == ["9", "10", "None", "Red"]
    assert labels.codes.tolist() == [3, 3, 3, 3, 2, 1, 0, 0, 0]


def test_a_percentage_is_the_very_fraction_that_a_workbook_stores():
    assert column(["55%", "7.1 %", "-1e2%", "0.5"]).numbers().tolist() == [0.55, 0.071, -1, 0.5]
    assert column(["0.5", "0.6", "55%"]).numbers().tolist() == [0.5, 0.6, 0.55]


@pytest.mark.parametrize(("mark", "group"), [".,", ",.", ", ", ".'"])
def test_thousands_separators_in_every_cell_are_read_and_still_checked(mark, group):
    numbers = [1234567.5, -1000.25, 12.0, 0.5]
    cells = [f"{number:,}".translate(str.maketrans(".,", mark + group)) for number in numbers]
    np.testing.assert_array_equal(column([*cells, ""]).numbers(), [*numbers, nan])
    for wrong in f"12{group}34{mark}5", '"1\n2"':
        with pytest.raises(SynnetError, match=r"row 6, .* is not a number"):
            column([*cells, wrong]).numbers()


@pytest.mark.parametrize(
    "form", ["%d %b %Y %H:%M", "%B %d, %Y, %I:%M %p", "%d-%b-%y %I:%M:%S %p", "%d. %B %Y %H:%M"]
)
def test_every_months_name_is_read_with_its_time(form):
    times = pd.date_range("1969-01-01", periods=40, freq="9275h")
    hours = (times - pd.Timestamp("1970-01-01")) / pd.Timedelta(hours=1)
    np.testing.assert_allclose(column(times.strftime(form)).days() * 24, hours, rtol=1e-12)
