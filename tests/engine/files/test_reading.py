import csv
import io
from datetime import date

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.common.errors import JoinlabError
from engine.files.reading import read_bytes, read_keys, read_pasted, read_path, sheet_names
from engine.files.targets import check_targets
from engine.tables.cells import column_text

ROWS = [["id", "name", "dept"], ["1", "José", "10"], ["2", "Lee, Ann", "NA"], ["3", "Zoë", None]]
CLEAN = 'id,name,dept\n1,José,10\n2,"Lee, Ann",NA\n3,Zoë,\n'
SEMICOLONS = "id;name;dept\n1;José;10\n2;Lee, Ann;NA\n3;Zoë;\n"


def rows_of(loaded):
    frame = loaded.table.frame
    columns = [column_text(column).to_pylist() for _, column in frame.items()]
    return [list(frame.columns), *map(list, zip(*columns, strict=True))]


def workbook(*sheets, **cells):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for address, value in cells.items():
        sheet[address] = value
    book.save(file)
    return file.getvalue()


def parquet(table):
    pq.write_table(table, file := io.BytesIO())
    return file.getvalue()


SAVED = {
    "clean": CLEAN.encode(),
    "semicolons": SEMICOLONS.encode(),
    "tabs in UTF-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old Mac line ends": CLEAN.replace("\n", "\r").encode(),
    "title": f"Staff\n{CLEAN}".encode(),
    "title with a comma": f"Staff, 2024\n\n{SEMICOLONS}".encode(),
    "title from a spreadsheet": f"Staff list,,\n,,\n{CLEAN},,\n".encode(),
    "export details": f"Exported,2024-01-31\nBy,Ann\n\n{CLEAN}".encode(),
    "title and details": f"Staff\nExported,2024-01-31\n\n{CLEAN}".encode(),
    "details from a spreadsheet": f"Staff,,\nExported,2024-01-31,\nBy,Ann,\n{CLEAN}".encode(),
    "details in any words": f"Firma,ACME,\n{CLEAN}".encode(),
    "xlsx with details": workbook([["Staff"], ["Exported", date(2024, 1, 31)], [], *ROWS]),
    "xlsx with details and no gap": workbook([["Author:", "Ann"], ["Site", "Oslo"], *ROWS]),
    "sep line": f"sep=;\n{SEMICOLONS}".encode(),
    "empty rows": ("\n" + CLEAN.replace("\n", "\n  \n\n")).encode(),
    "padded": ' id , name ,dept\n1,  José\xa0, 10\n2, "Lee, Ann" ,NA \n3,Zoë, \n'.encode(),
    "trailing separators": CLEAN.replace("\n", ",\n").encode(),
    "header case": CLEAN.replace("dept", "DEPT").encode(),
    "xlsx": workbook([["Staff"], [], ROWS[0], [1, "José", 10], [], *ROWS[2:]]),
    "xlsx behind a cover": workbook([["Read me"]], [[None, *row] for row in ROWS]),
    "parquet": parquet(
        pa.Table.from_pylist([dict(zip(ROWS[0], r, strict=True)) for r in ROWS[1:]])
    ),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_table_and_result(way):
    loaded = read_bytes(SAVED[way], "staff.csv")
    header, *rows = rows_of(loaded)
    assert [[name.lower() for name in header], *rows] == ROWS
    depts = read_bytes(b"dept,title\nNA,North\n10,Design\n,None\n", "depts.csv")
    result = engine.join(loaded.table.frame, depts.table.frame, on="dept").result
    assert sorted(result.name + " " + result.title) == ["José Design", "Lee, Ann North"]


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        ("£5", "cp1252"),
        ("Москва", "cp1251"),
        ("Zażółć gęślą jaźń w Łodzi", "cp1250"),
        ("東京さくら", "cp932"),
    ],
)
def test_windows_code_pages_are_read_and_named(word, encoding):
    loaded = read_bytes(f"k,v\n1,{word}\n".encode(encoding), "a.csv")
    assert rows_of(loaded)[1] == ["1", word]
    assert "save it as UTF-8" in loaded.notes[0]


def test_the_note_shows_every_letter_that_was_guessed():
    text = "k,v\n1,José\n2,André\n3,São Paulo\n4,Muñoz\n"
    (note,) = read_bytes(text.encode("cp1252"), "a.csv").notes
    assert "'São', 'Muñoz'" in note


@pytest.mark.parametrize("rows", [24_999, 25_000, 25_001])
def test_a_long_file_is_read_to_its_last_line(rows):
    text = "k,v\n" + "".join(f"{n},x\n" for n in range(rows))
    assert read_bytes(text.encode(), "a.csv").table.frame.k.tolist() == [*map(str, range(rows))]
    for fault in ("1\n", '1,"x\n'):
        with pytest.raises(JoinlabError, match=f"line {rows + 2} has"):
            read_bytes((text + fault).encode(), "a.csv")


CELLS = st.sampled_from(
    ["007", "1,5", "a;b", "x|y", 'say "hi" ok', "a\nb", "null", "'q'", "\\", None]
)


@given(st.lists(st.tuples(CELLS, CELLS), max_size=8), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(cells, separator):
    rows = [["n", "a", "b c"], *([str(n), *pair] for n, pair in enumerate(cells))]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    assert rows_of(read_bytes(text.getvalue().encode(), "a.csv")) == rows


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (",a\nx,p\ny,q\n", [["column 1", "a"], ["x", "p"], ["y", "q"]]),
        ("k,v\n\na,b\nc,d\n", [["k", "v"], ["a", "b"], ["c", "d"]]),
        ("Dept No,Name\n\nx,y\nz,w\n", [["Dept No", "Name"], ["x", "y"], ["z", "w"]]),
        ("k,v,\na,b,c\nd,e,f\n", [["k", "v", "column 3"], ["a", "b", "c"], ["d", "e", "f"]]),
        ("k,,\na,b,c\n", [["k", "column 2", "column 3"], ["a", "b", "c"]]),
        ('k\n1\n""\n\na;b\n', [["k"], ["1"], [None], ["a;b"]]),
        ("k,v\n", [["k", "v"]]),
        (
            "k,v,\na,1,\nb,away,ill\nc,2,\nd,3,\n",
            [
                ["k", "v", "column 3"],
                *(["a", "1", None], ["b", "away", "ill"], ["c", "2", None], ["d", "3", None]),
            ],
        ),
        ("k,2024-01-31\n\na,away\nb,1\n", [["k", "2024-01-31"], ["a", "away"], ["b", "1"]]),
    ],
)
def test_no_row_is_taken_for_a_title(text, expected):
    assert rows_of(read_bytes(text.encode(), "a.csv")) == expected


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("1,2\n3,4\n", "row of numbers"),
        ("k,v\na,1\nTotal,1\n", "does not hold the sums"),
        ("Company,ACME,,\na,b,c,d\ne,f,g,h\n", "may be a title or export details"),
        ("k,v\n,kg\n1,2\n3,4\n5,6\n", "units"),
        ("Staff\nk,v\na,b\n", "line 2 holds the column names"),
    ],
)
def test_a_doubtful_row_is_pointed_out(text, doubt):
    (note,) = read_bytes(text.encode(), "a.csv").notes
    assert doubt in note


@pytest.mark.parametrize("above", ["Exported,2024-01-31\n", "Staff,\nBy:,Ann\nSite,Oslo\n,\n"])
def test_details_as_wide_as_the_table_are_skipped(above):
    loaded = read_bytes(f"{above}k,v\n1,a\n2,b\n".encode(), "a.csv")
    assert rows_of(loaded) == [["k", "v"], ["1", "a"], ["2", "b"]]
    with pytest.raises(JoinlabError, match=r"no column 'x'.*header was guessed: a.csv, line"):
        loaded.table.column("x")


@pytest.mark.parametrize(
    ("rows", "kept"),
    [
        ("a;0.1;x\nb;0.2;y\nTotal;0.3;", 2),
        ("1;n/a;5\n2;4;5\n3;7;5\nGrand total:;11;15", 3),
        ("a;1.200,50 €;\nb;3;\nSum;1.203,50 €;", 2),
        ("a;1;5\nb;4;5\nTotal;5;11", 3),
        ("a;1;x\nb;4;y\nTotal;5;France", 3),
        ("Shell;1;\nBP;2;\nTotal;3;", 3),
        ("a;0;\nb;0;\nTotal;0;", 3),
        ("a;1;\nb;4;\nTotal;;", 3),
        ("a;1;\nb;4;\nc;5;", 3),
    ],
)
def test_a_last_row_is_left_out_only_if_it_is_labelled_and_adds_up(rows, kept):
    loaded = read_bytes(f"k;v;w\n{rows}\n".encode(), "a.csv")
    assert len(loaded.table) == kept
    assert any("left out" in note for note in loaded.notes) == (kept == rows.count("\n"))


def test_a_sheet_can_be_named(tmp_path):
    path = tmp_path / "book.xlsx"
    path.write_bytes(data := workbook([["Read me"]], [["a", "b"], [1, 2]], [["Staff"], [], *ROWS]))
    assert sheet_names(data, "book.xlsx") == ["Sheet2", "Sheet3"]
    with pytest.raises(JoinlabError, match=r"no column 'DEPT'.*as book\.xlsx:Sheet3"):
        read_path(path).table.column("DEPT")
    loaded = read_path(f"{path}:sheet3")
    assert (loaded.table.name, rows_of(loaded)) == ("Sheet3", ROWS)
    with pytest.raises(JoinlabError, match="no sheet 'Sales'"):
        read_path(f"{path}:Sales")
    with pytest.raises(JoinlabError, match="never overwritten"):
        check_targets([path], [f"{path}:Sheet3"])
    with pytest.raises(JoinlabError, match="not a workbook"):
        read_bytes(SAVED["clean"], "a.csv", "Sheet3")


def test_a_header_of_two_rows_is_pointed_out():
    table = read_bytes(b"Who,,Where,\nid,name,Dept,city\n1,a,2,b\n", "a.csv").table
    with pytest.raises(JoinlabError, match=r"no column 'dept'.*remove the rows above it"):
        table.column("dept")


BAD = {
    "is empty": b" \n,,\n",
    "is empty. It needs": b"",
    "is empty: none of its sheets": workbook([]),
    "line 2: columns 1 and 3 are both named 'k'": b"\nk,v,k\n1,2,3\n",
    "row 3: columns 2 and 3 are both": workbook([[], [], [None, "k", "k"], [None, 1, 2]]),
    "line 4 has 1 cell where the header has 2": b'k,v\n1,"a\nb"\n2\n3,c\n',
    "line 2 has 3 cells where the header has 2": b"k,v\n1,a,x\n2,b,y\n",
    "line 2 has 3 cells": b"k,v\na,b,x\nc,d,y\ne,f\n",
    "line 3 has a quote that does not close": b'k,v\n1,a\n2,"b\n3,c\n',
    "is not a table": b"\x89PNG\r\n\x1a\n" + bytes(range(256)),
    "is not a table. Give": b'[{"k": 1, "v": 2}]',
    "damaged workbook": SAVED["xlsx"][:500],
    "damaged Parquet": SAVED["parquet"][:-20],
    "reaches cell ZZ1000000": workbook(ROWS, ZZ1000000="stray"),
}


@pytest.mark.parametrize("message", BAD)
def test_a_bad_file_is_named_with_the_place(message):
    with pytest.raises(JoinlabError, match=rf"^bad\.csv.*{message}"):
        read_bytes(BAD[message], "bad.csv")


def test_typed_cells_keep_their_value():
    sheet = workbook([["k"], [7], ["007"], [0.1], [1e20], [date(2024, 1, 31)], ["#N/A"]])
    cells = ["k", "7", "007", "0.1", "1" + "0" * 20, "2024-01-31", "#N/A"]
    assert rows_of(read_bytes(sheet, "a.xlsx")) == [[cell] for cell in cells]
    long = parquet(pa.table({"k": [2**60 + 1, None]}))
    assert rows_of(read_bytes(long, "a.parquet")) == [["k"], [str(2**60 + 1)], [None]]


@pytest.mark.parametrize("ids", [[1, 2, 3], [1, 2, 7]])
def test_parquet_keeps_an_index_with_a_name(ids):
    saved = pd.DataFrame({"id": ids, "v": [*"abc"]}).set_index("id").to_parquet()
    frame = read_bytes(saved, "a.parquet").table.frame
    assert frame.to_dict("list") == {"id": ids, "v": [*"abc"]}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("3 1  4", ["3", "1", "4"]),
        ("3, , 04,", ["3", None, "04"]),
        ("New York\r\nOslo,\n\nRome", ["New York", "Oslo", "Rome"]),
    ],
)
def test_a_list_of_keys(text, keys):
    assert rows_of(read_keys(text, "R")) == [["key"], *([key] for key in keys)]


def test_pasted_cells_keep_their_commas():
    assert rows_of(read_pasted("name\nLee, Ann\nYu, Bo", "R"))[1:] == [["Lee, Ann"], ["Yu, Bo"]]
    assert rows_of(read_pasted(SEMICOLONS.replace(";", "\t"), "R")) == ROWS
    assert rows_of(read_pasted(CLEAN, "R")) == ROWS


def test_pasted_text_is_never_taken_for_another_encoding():
    assert rows_of(read_pasted("k\na\x01b", "R")) == [["k"], ["a\x01b"]]
