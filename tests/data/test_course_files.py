"""Files in the layouts that courses hand out. Those in tables/ are all made up."""

import io
import pickle
import zipfile
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from synnet.data import Dataset, Model, TableError, TargetError, read_table
from synnet.data.files.cells import Cells
from synnet.errors import Advice

TABLES = Path(__file__).parent / "tables"
N, C = "number", "category"


def kinds(columns):
    return {column.name: column.kind for column in columns}


def numbered(*kinds):
    return {f"column {i}": kind for i, kind in enumerate(kinds, start=1)}


def workbook(rows, merged=(), **earlier):
    book, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, lines in {**earlier, "Data": rows}.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "rows", "inputs", "target"),
    [
        ("no-header-mixed-labels.csv", 24, numbered(N, N, C), {"column 4": N}),
        ("spaces-then-tab.data", 60, numbered(N, N), {"column 3": N}),
        ("doubled-tabs.txt", 24, numbered(N, N), {"column 3": C}),
        ("r-write-table.txt", 24, {"a": N, "b": N}, {"y": N}),
        ("weka.arff", 12, {"size": N, "colour": C, "mass": N}, {"ok": C}),
        ("fann.train", 60, {"input 1": N, "input 2": N}, {"output 1": C}),
        ("hidden-sheet.xlsx", 40, {"x": N}, {"y": N}),
    ],
)
def test_a_course_file_gives_all_its_rows_and_the_right_columns(name, rows, inputs, target):
    data = Dataset(TABLES / name, holdout=0)
    assert len(data.X) == rows
    assert (kinds(data.encoding.inputs), kinds(data.encoding.targets)) == (inputs, target)
    assert not any(data.gaps.values())


def test_spaces_and_a_tab_separate_alike_and_quoted_names_are_left_out():
    data = Dataset(TABLES / "spaces-then-tab.data", 1, holdout=0)
    assert (len(data.X), data.answers[0][:2].tolist()) == (60, [10, 10.7])
    assert kinds(data.encoding.inputs) == {"column 2": N, "column 3": N}
    assert data.left_out == {"column 4": "names or free text"}


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("New York\t3\t1\nSan Jose\t4\t2\n", ["New York", 3, 1]),
        ("2024-01-01 12:00\t3\n2024-01-02 12:00\t4\n", ["2024-01-01 12:00", 3]),
        ("1,5 2,5 3\n4,5 5,5 6\n", [1.5, 2.5, 3]),
        ("1,5\t2,5\n3,5\t\t4,5\n5,5\t6,5\n", [1.5, 2.5]),
        ("1 234\t3\n2 345\t4\n", ["1 234", 3]),
        ("  1 \t 2\t\t3 \n4\t5 6\n", [1, 2, 3]),
        ('"a" "b"\n"x" 1 2\n"y" 3 4\n', ["x", 1, 2]),
        ("a,b\n1,5,6\n2,7,8\n", [1, 5, 6]),
    ],
)
def test_spaces_separate_only_where_they_lie_between_cells(text, first):
    assert read_table(text.encode()).frame.iloc[0].tolist() == first


def test_a_first_row_with_gaps_is_not_taken_for_a_title():
    assert len(read_table(b"blue,\nred,1.5\nblue,2\nred,3\n").frame) == 4


def test_a_header_that_lacks_a_name_is_not_taken_for_rs():
    with pytest.raises(TableError, match="has 3 cells"):
        read_table(b"a,b\n1.5,5,6\n2.5,7,8\n")


@pytest.mark.parametrize(
    ("text", "header"),
    [
        ("3,?,alfa,dohc,130\n" + "3,164,audi,4bbl,109\n1,158,alfa,2bbl,130\n" * 5, False),
        ("Ann,1991,2002\nBob,2001,1999\nCy,1995,1993\n", False),
        ("a,b,y\n" + "a,b,1\nb,a,2\n" * 3, True),
        ("country,1990,2000\nPeru,1.5,2.5\nChad,1.1,3.5\n", True),
        ("pupil,1,2,3,4\nAnn,1,2,2,4\nBob,2,1,3,1\n", True),
        ("x,y\n1,2\nx,y\n3,4\n5,6\n7,8\n", True),
    ],
)
def test_all_the_columns_have_a_say_in_whether_there_is_a_header(text, header):
    assert read_table(text.encode()).header == header


ARFF = r"""% it's a comment
@RELATION 'a toy'
@ATTRIBUTE 'leaf size'	REAL
@attribute zone{1,2,NA}
@attribute "owner" {'O\'Neil, Pat', "Total"}
@attribute seen date "yyyy-MM-dd"
@attribute class integer
@DATA
% 9,9,9,9,9
1.5, 1, 'O\'Neil, Pat', "2024-01-31", 1 % a remark
?, NA, 'O\'Neil, Pat', 2024-02-01, 2
2.5, ?, "Total", 2024-02-02, 1
"""


def test_arff_keeps_its_declared_kinds_its_quotes_and_its_line_numbers():
    table = read_table(ARFF.encode())
    data = Dataset(table)
    assert table.frame.index.tolist() == [10, 11, 12]
    assert kinds(data.encoding.inputs) == {"leaf size": N, "zone": C, "owner": C, "seen": "date"}
    assert [c.labels for c in data.encoding.inputs[1:3]] == [["1", "NA"], ["O'Neil, Pat", "Total"]]
    assert kinds(data.encoding.targets) == {"class": N}
    assert data.gaps == {"leaf size": 1, "zone": 1, "owner": 0, "seen": 0}


def test_fann_has_as_many_targets_as_it_says_and_is_told_from_a_plain_table():
    data = Dataset(b"2 1 2\n0.5\n0.25 3.5\n1.5\n0.75 4.5\n")
    assert [answers.tolist() for answers in data.answers] == [[0.25, 0.75], [3.5, 4.5]]
    assert read_table(b"2 3 3\n1 2 3\n4 5 6\n7 8 9\n1 1 1\n").frame.shape == (2, 6)
    assert read_table(b"2 2 1\n4 5 6\n7 8 9\n").frame.shape == (3, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("3 2 1\n0 0\n1\n0 1\n0\n", "promises 3 samples .* but 6 follow"),
        ("@relation r\n@attribute a real\n", "@data line"),
        ("@relation r\n@attribute a real\n@data\n", "no rows"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "sparse"),
        ("@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3\n", "row 6 .* 1 cell"),
    ],
)
def test_a_damaged_arff_or_fann_file_is_refused(text, message):
    with pytest.raises(TableError, match=message):
        read_table(text.encode())


def test_pounds_and_euros_in_windows_1252_are_amounts():
    content = (TABLES / "pounds-cp1252.csv").read_bytes()
    for unit in "£€":
        data = Dataset(content.replace(b"\xa3", unit.encode("cp1252")), "rent", holdout=0)
        assert (data.encoding.targets[0].unit, data.answers[0][0]) == (unit, 1088)


def test_text_in_another_code_page_is_never_learned_without_a_word_about_its_charset():
    content = "цвет,y\nкрасный,1\nсиний,2\n".encode("cp1251")
    with pytest.warns(UserWarning, match=r"read the text as cp1252.*charset="):
        model = Model.train(content, epochs=0)
    for call in model.fit, model.score, model.predict:
        with pytest.warns(UserWarning, match="charset="):
            call(content)
    with pytest.raises(TableError, match=r"as text.*charset="):
        read_table(content, charset="utf-8")
    assert read_table(content, charset="cp1251").frame["цвет"].tolist() == ["красный", "синий"]


def test_whole_numbers_called_class_are_classes_however_many():
    assert len(Dataset(TABLES / "coded-classes.csv").encoding.targets[0].labels) == 26
    assert Dataset({"x": np.arange(30), "label": np.arange(30) / 4}).Y.shape[1] == 1


def test_na_among_codes_is_a_label_unless_it_is_named_as_a_gap():
    path = TABLES / "region-na.csv"
    assert Dataset(path).encoding.targets[0].labels == ["AS", "EU", "NA"]
    assert Dataset(path, gaps="NA").encoding.targets[0].labels == ["AS", "EU"]
    assert Dataset(b"x,y\n1,red\n2,NA\n3,blue\n").encoding.targets[0].labels == ["blue", "red"]


@pytest.mark.parametrize(
    ("labels", "options"),
    [
        (["EU", "AS", "NA"], {}),
        (pd.Categorical(["1", "2", "NA"]), {}),
        (["blue", "red", "NA"], {"gaps": ""}),
    ],
)
def test_a_model_that_learned_na_as_a_label_reads_it_so_in_any_file(labels, options):
    model = Model.train({"c": labels, "y": [1.5, 2.5, 3.5]}, epochs=0, **options)
    assert model.encode_inputs(b"c\nNA\n").tolist() == [[0, 1, 0] if options else [0, 0, 1]]
    assert model.encode_inputs(f"c\n{labels[0]}\nNA\n".encode())[1].max() == 1


def test_a_model_that_learned_na_as_a_gap_still_fills_it():
    model = Model.train(b"c,y\nEU,1.5\nAS,2.5\n", epochs=0)
    with pytest.warns(UserWarning, match="gaps were filled in row 3"):
        model.predict(b"c\nEU\nNA\n")


@pytest.mark.parametrize(
    "source", [b"x,y\n1,1\n-999.0,2\n3,1\n", {"x": [1, -999, 3], "y": [1, 2, 1]}]
)
def test_a_code_for_a_gap_is_remembered_by_the_model(source):
    model = Model.train(source, gaps=-999, epochs=0)
    assert model.encoding.inputs[0].fill == 2
    with pytest.warns(UserWarning, match="gaps were filled"):
        model.predict(b"x\n-999\n")


def test_a_merged_cell_fills_its_rows_and_a_merged_title_stays_a_title():
    sites = read_table(TABLES / "merged-cells.xlsx").frame["site"]
    assert sites.tolist() == [*"A" * 10, *"B" * 10, *"C" * 10]
    rows = [["Survey"], ["site", "Size"], [None, "wide", "high"], ["A", 1], ["B", 2, 3]]
    frame = read_table(workbook(rows, ["A1:C1", "A2:A3", "B2:C2", "B4:C4"])).frame
    assert frame.to_dict("list") == {"site": ["A", "B"], "wide": [1, 2], "high": [1, 3]}


def test_an_opendocument_sheet_is_read():
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'.format
    rows = "".join(f"<table:table-row>{cell(i)}{cell(i + 1)}</table:table-row>" for i in (1, 3))
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert read_table(file.getvalue()).frame.to_numpy().tolist() == [[1, 2], [3, 4]]


def test_a_cover_sheet_is_passed_over_unless_it_has_the_expected_columns():
    rows = [["x", "y"], *([i, i * i] for i in range(30))]
    content = workbook(rows, Cover=[["Author", "The office"], ["Version", 2], ["Rows", 30]])
    assert read_table(content).frame.shape == (30, 2)
    assert len(read_table(workbook(rows, New=[["x"], [5]]), expected=["x"]).frame) == 1


def test_a_formula_counts_only_with_a_stored_value():
    content = workbook([["x", "y"], [1, "=A2*2"], [2, "=A3*2"]], Other=[["a", "b"], [1, 2]])

    def stored(value):
        source, file = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name in source.namelist():
                xml = source.read(name).replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
                archive.writestr(name, xml.replace(b"<v></v>", b"<v>%d</v>" % value))
        return file.getvalue()

    for unsaved in content, stored(0):
        with pytest.raises(TableError, match=r"cell B2 .* save it again"):
            read_table(unsaved, sheet="Data")
    assert read_table(stored(7), sheet="Data").frame["y"].tolist() == [7, 7]
    assert len(read_table(content, sheet="Other").frame) == 1


def test_durations_are_seconds_wherever_they_come_from():
    assert Cells(read_table(TABLES / "durations.xlsx"), "took").kind() == N
    times = [timedelta(seconds=90.5), timedelta(hours=2), timedelta(hours=25)]
    frame = pd.DataFrame({"took": times, "y": [1, 2, 3]})
    book = workbook([["took", "y"], *([time, 1] for time in times)])
    excel = b"took,y\n0:01:30.5,1\n2:00:00,2\n25:00:00,3\n"
    for source in frame, frame.to_csv(index=False).encode(), book, excel:
        cells = Cells(read_table(source), "took")
        assert (cells.kind(), cells.numbers().tolist()) == (N, [90.5, 7200, 90000])
    for short in frame[:2], workbook([["took", "y"], [times[0], 1], [times[1], 2]]):
        assert Cells(read_table(short), "took").kind() == N


@pytest.mark.parametrize("name", ["date", "Order date", "OrderDate"])
def test_serial_numbers_under_a_dates_heading_are_dates(name):
    table = read_table(f"{name},update\n45322,45322\n45322.5,45323\n".encode())
    first = (date(2024, 1, 31) - date(1970, 1, 1)).days
    assert (Cells(table, name).kind(), Cells(table, "update").kind()) == ("date", N)
    assert Cells(table, name).days().tolist() == [first, first + 0.5]


def test_a_column_is_named_by_its_number_unless_that_is_a_name():
    assert kinds(Dataset("iris", "2", ignore="1,3,5").encoding.targets) == {"sepal_width": N}
    assert Dataset({"2": [1, 2], "b": [3, 4], "c": [5, 6]}, 2).encoding.targets[0].name == "2"
    for source, number in ("iris", 0), ("iris", 6), (pd.DataFrame(np.eye(3)), 2):
        with pytest.raises(TableError, match="has no column"):
            Dataset(source, number)


def test_a_target_that_is_a_guess_comes_with_its_rivals():
    rows = pd.DataFrame({"Survived": [0, 1] * 15, "Fare": np.arange(30) / 7, "Port": [*"CQS"] * 10})
    [note] = Dataset(rows).notes
    assert note.endswith('could be Survived. To predict another column, pass target="..."')
    assert Dataset(rows, "Port").notes == Dataset(rows.iloc[:, ::-1]).notes == []


def test_every_label_with_enough_rows_is_kept_and_the_rest_are_counted():
    stores = [f"s{i}" for i in range(300)] * 4 + ["rare", "rare", "rarer"]
    data = Dataset({"store": stores, "y": np.arange(len(stores)) / 7}, holdout=0)
    assert data.X.shape[1] == 300
    assert "the other 2, in 3 rows, count as gaps" in data.notes[0]


def test_an_error_has_fields_that_survive_a_trip_to_another_process():
    with pytest.raises(TableError, match=r'pass dates="dmy" or dates="mdy"$') as caught:
        Dataset(b"on,y\n01/02/2024,1\n03/02/2024,2\n")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.row, error.column, str(error)) == (2, "on", str(caught.value))
    assert error.remedy == Advice("To say which", "dates", ("dmy", "mdy"))
    with pytest.raises(TargetError):
        Dataset(b"x,y\n1,2\n3,2\n")
