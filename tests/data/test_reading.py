import io
import tracemalloc
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from synnet import SynnetError
from synnet.data import Dataset, read_table
from synnet.data.files import parsing, reading, workbook
from synnet.data.files.cells import Cells

CLEAN = "size,colour,kind\n1.5,grün,a\n-2.25,dark red,b\n1234.5,grün,a\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [
    ["size", "colour", "kind"],
    [1.5, "grün", "a"],
    [-2.25, "dark red", "b"],
    [1234.5, "grün", "a"],
]

SPELLINGS = {
    "clean": CLEAN.encode(),
    "semicolons": CLEAN.replace(",", ";").encode(),
    "tabs": CLEAN.replace(",", "\t").encode(),
    "bars": CLEAN.replace(",", "|").encode(),
    "decimal commas": GERMAN.encode(),
    "thousands points": GERMAN.replace("1234", "1.234").encode(),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').encode(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "Windows code page": GERMAN.encode("cp1252"),
    "separate accents": CLEAN.replace("ü", "u\u0308").encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "CR": CLEAN.replace("\n", "\r").encode(),
    "empty rows": ("\n" + CLEAN.replace("b\n", "b\n\n,,\n  \n") + "\n\n").encode(),
    "title": ("Fruit survey, spring\n\n" + CLEAN).encode(),
    "padded title": ("Fruit survey,,\nRows,3,\n,,\n" + CLEAN).encode(),
    "title over two lines": ('Fruit, "spring\nsurvey"\n' + CLEAN).encode(),
    "two-row header": ("Measured,,Seen\n" + CLEAN).encode(),
    "separator line": ("sep=;\n" + GERMAN).encode(),
    "totals": (CLEAN + "Total,,\n").encode(),
    "summaries": (CLEAN + "\nMean:,,\nPass rate,,\nStd. dev,,\n").encode(),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n").encode(),
    "letter case": CLEAN.replace("1234.5,grün", "1234.5,GRÜN").encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "trailing separator in the header": CLEAN.replace("kind", "kind,").encode(),
}


def contents(table):
    return (
        list(table.frame.columns),
        Cells(table, "size").numbers().tolist(),
        [label.lower() for label in Cells(table, "colour").labels()],
    )


EXPECTED = ROWS[0], [1.5, -2.25, 1234.5], ["grün", "dark red", "grün"]


def xlsx(**sheets):
    book, file = pytest.importorskip("openpyxl").Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_of_a_file_gives_the_same_table(spelling):
    assert contents(read_table(SPELLINGS[spelling])) == EXPECTED


@pytest.mark.parametrize("words", [["é", "ö"], ["℃ µ № ✅", "™©®"], ["红色", "красный"]])
def test_utf_8_is_never_taken_for_another_encoding(words):
    text = "a,b\n" + "1,plain\n" * 40_000 + "".join(f"1,{word}\n" for word in words)
    assert read_table(text.encode()).frame["b"].tolist()[-2:] == words


@pytest.mark.parametrize("word", ["price (£)", "area (m²)", "año", "Genève", "Größe"])
def test_a_short_western_table_keeps_its_accents(word):
    assert read_table(f"{word},y\n1,2\n".encode("cp1252")).frame.columns[0] == word


def test_a_guessed_code_page_is_noted_and_can_be_named():
    assert "charset=" in read_table(SPELLINGS["Windows code page"]).notes[0]
    content = "a,b\n1,crème\n".encode("cp850")
    assert read_table(content, charset="cp850").frame["b"].tolist() == ["crème"]


@pytest.mark.parametrize(
    ("text", "header", "rows"),
    [
        ("0,0,0\n0,1,1\n1,0,1\n1,1,0\n", False, 4),
        ("5.1,setosa\n4.9,setosa\n", False, 2),
        ("1,,,\n2,3,4,5\n6,7,8,9\n", False, 3),
        ("sunny,hot,no\nsunny,mild,no\nrain,hot,yes\n", False, 3),
        ("sky,heat,play\nsunny,mild,no\nsunny,hot,yes\n", True, 2),
        ("town,2019,2020,area\nA,1,2,3\nB,4,5,6\n", True, 2),
        ("0,1,2,3\n0.5,0.1,0.3,1\n0.2,0.4,0.6,0\n", True, 2),
        (",colour,kind\n0,red,a\n1,blue,b\n", True, 2),
        ("a b y\n1  2 3 \n4 5 7\n", True, 2),
    ],
)
def test_a_header_is_told_from_a_first_row(text, header, rows):
    table = read_table(text.encode())
    assert (table.header, len(table.frame)) == (header, rows)


def test_the_user_can_say_that_there_is_a_header():
    assert list(read_table(b"10,20\n1,2\n3,4\n", header=True).frame.columns) == ["10", "20"]


@pytest.mark.parametrize("row", [0, 2])
def test_a_rows_number_as_pandas_takes_it_is_no_answer_to_whether_there_is_a_header(row):
    with pytest.raises(SynnetError, match="header must be True or False"):
        read_table(CLEAN.encode(), header=row)


def test_utf_16_with_no_byte_order_mark_keeps_its_row_numbers_and_is_noted():
    content = "a,b\r\n1,ж\r\n2,x\r\n".encode("utf-16-le")
    table = read_table(content)
    assert table.frame.index.tolist() == [2, 3]
    assert "UTF-16" in table.notes[0]
    assert read_table(content, charset="utf-16-le").frame["b"].tolist() == ["ж", "x"]


def test_rows_keep_their_spreadsheet_numbers_and_a_row_of_gaps_stays():
    table = read_table(b"Title\n\na,b\n1,2\n\nNA,?\n3,4\n")
    assert table.frame.index.tolist() == [4, 6, 7]
    assert table.notes == ["skipped row 1, above the table"]


MARKS = "name,group,test,exam\nAnn,a,4,50\nBob,b,9,80\nCy,a,5,65\n"


@pytest.mark.parametrize(
    "rows",
    [
        ["Mean,,6,65", "Max,,9,80", "Std dev,,2.6,15"],
        ["Min,,4,50", "Max,,9,80"],
        ["Count,,3,3", "Class average,,6,65", "Source: the office,,,"],
        ["SD,,,15"],
    ],
)
def test_all_the_summary_rows_under_a_table_are_skipped_and_named(rows):
    table = read_table((MARKS + "\n".join(rows)).encode())
    assert table.frame["name"].tolist() == ["Ann", "Bob", "Cy"]
    assert table.notes[0].rstrip(")").endswith(", ".join(str(5 + i) for i in range(len(rows))))


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("Max,b,9,80", 4),
        ("Max,,7,60", 4),
        ("Min,a,7,60\nMean,,6,64", 4),
        ("Average,a,7,60\nDi,b,5,50", 5),
        ("Average,a,7,60\nAverage,b,5,50", 5),
    ],
)
def test_data_that_opens_like_a_summary_is_kept(rows, kept):
    assert len(read_table((MARKS + rows).encode()).frame) == kept


def test_empty_rows_take_no_room():
    wide = ",".join(f"c{i}" for i in range(500)) + "\n" + "1," * 499 + "1\n"
    tracemalloc.start()
    try:
        read_table((wide + "\n" * 20_000 + "2," * 499 + "2\n").encode(), charset="utf-8")
        assert tracemalloc.get_traced_memory()[1] < 20e6  # padding them would take 80 MB
    finally:
        tracemalloc.stop()


def test_repeated_names_are_numbered():
    assert list(read_table(b"a,a,a (2)\n1,2,3\n").frame.columns) == ["a", "a (2)", "a (2) (2)"]


def test_a_late_dash_does_not_change_the_numbers_before_it():
    rows = 300_000  # more than pandas parses in one block
    table = read_table(b"a;b\n" + b"1,125;0,5\n" * rows + b"-;1\n")
    assert Cells(table, "a").numbers()[[0, rows - 1]].tolist() == [1.125, 1.125]


def test_a_dash_is_a_gap_among_numbers_and_a_label_among_words():
    table = read_table(("x,sign\n" + "".join(f"{i}.5,+\n" for i in range(30)) + "-,-\n").encode())
    assert table.frame["x"].isna().tolist() == [False] * 30 + [True]  # with no slow path
    assert Cells(table, "sign").labels()[-1] == "-"


def test_a_workbook_gives_its_first_table_or_the_named_sheet():
    dates = [["day", "y"], [date(1970, 1, 3), 1]]
    content = xlsx(About=[["Read me"]], Fruit=[["Survey"], [], *ROWS], Days=dates)
    assert contents(read_table(content)) == EXPECTED
    assert read_table(content).frame.index[0] == 4
    assert Cells(read_table(content, sheet="Days"), "day").days().tolist() == [2]
    with pytest.raises(SynnetError, match="About, Fruit, Days"):
        read_table(content, sheet="Nights")


def test_a_workbooks_numbers_keep_their_value_beside_numbers_stored_as_text():
    def numbers(rows, **options):
        table = read_table(xlsx(A=[list("abc"), rows, rows]), **options)
        return [Cells(table, name).numbers()[0] for name in "abc"]

    assert numbers([1.125, "1.289", "0,5"]) == [1.125, 1289, 0.5]
    assert numbers([1.125, "1,289", 1], decimal=",") == [1.125, 1.289, 1]
    with pytest.raises(SynnetError, match="'1,289' could be"):
        numbers([1, "1,289", 1])


def test_a_workbook_of_one_column_is_read():
    assert read_table(xlsx(A=[["x"], [1], [2]], B=[])).frame["x"].tolist() == [1, 2]


def test_a_dataframe_is_left_as_it_was():
    frame = pd.DataFrame(ROWS[1:], columns=[" size", "colour", "kind"])
    before = frame.copy()
    assert contents(read_table(frame)) == EXPECTED
    Dataset(frame)
    pd.testing.assert_frame_equal(frame, before)


def test_a_file_wins_over_the_built_in_table_of_its_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "iris").write_bytes(CLEAN.encode())
    assert contents(read_table("iris")) == EXPECTED


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (b"", "is empty"),
        (b"\n" * 200 + b"a,b\n1,2\n", "empty in its first 100 rows"),
        (b"a,b\n", "no rows of data"),
        (b"a,b,c\n1,2,3\n4,5\n6,7,8\n", "row 3 .* 2 cells, but the table has 3"),
        (b"a,b,c\n1,2,3\n4,5,6,,7\n6,7,8\n", "row 3 .* 5 cells"),
        (b'a,b\n1,2\n3,"4\n5,6\n', "quote left open"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"PK\x03\x04 cut off", "as a workbook"),
        ("irs", "no file irs; built-in tables: .*iris"),
        (".", "cannot read"),
        (3, "cannot make a table"),
        (io.StringIO("x\n1\n2\n"), "not an open file"),
    ],
)
def test_what_is_no_table_is_refused_with_the_cause(source, message):
    with pytest.raises(SynnetError, match=message):
        read_table(source)


def test_tables_past_the_limits_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SynnetError, match="too many columns; the limit is 10,000"):
        read_table(b"1," * 10_000 + b"1\n")
    monkeypatch.setattr(parsing, "MAX_CELLS", 8)
    with pytest.raises(SynnetError, match="3 rows of 3; the limit is 8"):
        read_table(CLEAN.encode())
    monkeypatch.setattr(reading, "MAX_BYTES", 10)
    (tmp_path / "big.csv").write_bytes(CLEAN.encode())
    with pytest.raises(SynnetError, match="too large"):
        read_table(tmp_path / "big.csv")


def test_a_workbook_that_would_fill_the_memory_is_refused(monkeypatch):
    with pytest.raises(SynnetError, match="spans 5,000 rows and 16,384 columns"):
        read_table(xlsx(A=[*ROWS, *[[]] * 4995, {"XFD": 1}]))
    monkeypatch.setattr(workbook, "MAX_UNPACKED", 1000)
    with pytest.raises(SynnetError, match="unpacks to more"):
        read_table(xlsx(A=ROWS))


CELLS = st.sampled_from(
    ["", " ", "1", "0", "2.5", "1,5", "1.234", "-", "NA", "a", "A", "id", "true", "inf", "1e999",
     '"', "5 kg", "$3", "2024-01-31", "31/01/2024", "1/2/24", "9999-99-99", "12:30",
     "Total", "h1_0"]
)  # fmt: skip


@settings(max_examples=150)
@given(
    st.integers(1, 4).flatmap(lambda n: st.lists(st.lists(CELLS, min_size=n, max_size=n))),
    st.sampled_from(",;\t"),
)
def test_any_text_gives_finite_rows_or_a_synnet_error(rows, separator):
    try:
        data = Dataset("\n".join(map(separator.join, rows)).encode())
    except SynnetError:
        return
    assert abs(data.X).max() < 100
    assert len(data.X) == len(data.Y) <= len(rows)
