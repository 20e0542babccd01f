import pytest

from synnet import SynnetError
from synnet.data import Dataset, Model
from tests.data.test_reading import xlsx


def rows(cells):
    return [["share", "y"], *([cell, i + 0.5] for i, cell in enumerate(cells))]


def csv(*cells):
    return "".join(f"{share},{y}\n" for share, y in rows(cells)).encode()


def book(*cells):
    """A workbook stores the cell that shows 55% as 0.55."""
    return xlsx(A=rows(cells))


def predict(training, new):
    return Model.train(training, epochs=3).predict(new, note=len)["prediction"].tolist()


@pytest.mark.parametrize("least", [0, 40])
def test_a_percentage_gives_one_answer_however_either_table_was_saved(least):
    tables = csv(f"{least}%", "70%", "100%"), book(least / 100, 0.7, 1)
    news = csv("55%", "1%"), book(0.55, 0.01)
    first, *others = [predict(training, new) for training in tables for new in news]
    assert others == [first] * 3


def test_a_bare_fraction_is_taken_where_it_can_mean_nothing_else():
    training = csv("40%", "100%")
    assert predict(training, csv(0.55, "55%", 0)) == predict(training, csv("55%", "55%", "0%"))


@pytest.mark.parametrize(
    ("training", "save", "cell", "readings"),
    [
        (["40%", "100%"], csv, 55, "55% or 5500%"),
        (["40%", "100%"], book, 55, "55% or 5500%"),
        (["0%", "100%"], csv, 0.55, "0.55% or 55%"),
        (["0.1%", "5%"], book, 0.55, "0.55% or 55%"),
        ([40, 100], csv, "55%", "0.55 or 55"),
        ([0, 50], csv, "60%", "0.6 or 60"),
    ],
)
def test_a_number_that_could_be_out_by_a_hundred_is_refused(training, save, cell, readings):
    with pytest.raises(SynnetError, match=f"row 2, column 'share': '{cell}' could be {readings}"):
        predict(csv(*training), save(cell))


@pytest.mark.parametrize("target", ["y", "share"])
def test_a_forgotten_sign_in_the_training_rows_is_refused(target):
    with pytest.raises(SynnetError, match=r"row 3, .* '60' could be 60%"):
        Dataset(csv("55%", 60, "70%"), target)
