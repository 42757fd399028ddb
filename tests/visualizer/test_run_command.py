import csv
import json
import sqlite3
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

from engine import Scenario
from engine.files import run_tables
from engine.files.scenario_file import save_scenario
from visualizer.cli import main

STAFF = [("1", "=1+1"), ("2", "-5"), ("2", '@a,"b"\nc'), (None, "-x"), ("4", "\x9b2J")]
DEPTS = [("2", "Design"), ("1", "+1.5"), ("3", "NA")]
FILES = ["run", "staff.csv", "depts.csv", "--on", "dept=id"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(STAFF, columns=["dept", "=name"]).to_csv("staff.csv", index=False)
    pd.DataFrame(DEPTS, columns=["id", "title"]).to_csv("depts.csv", index=False)


def test_the_written_result_is_the_one_sql_gives(monkeypatch):
    monkeypatch.setattr(run_tables, "_WINDOW_CELLS", 8)
    assert main([*FILES, "--how", "left", "--output", "out.parquet"]) == 0
    database = sqlite3.connect(":memory:")
    for name, rows in (("r", STAFF), ("s", DEPTS)):
        database.execute(f"create table {name} (k, v)")
        database.executemany(f"insert into {name} values (?, ?)", rows)
    written = pd.read_parquet("out.parquet").to_numpy(object, na_value=None)
    assert Counter(map(tuple, written)) == Counter(
        database.execute("select * from r left join s on r.k = s.k")
    )


def test_a_csv_runs_no_formula_and_keeps_its_numbers():
    main([*FILES, "--how", "full", "--output", "out.csv"])
    with open("out.csv", newline="", encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert header == ["dept", "'=name", "id", "title"]
    assert {row[1] for row in rows} == {"'=1+1", "-5", '\'@a,"b"\nc', "'-x", "\x9b2J", ""}
    assert {row[3] for row in rows} == {"Design", "+1.5", "NA", ""}


@pytest.mark.parametrize(("name", "read"), [("e.csv", pd.read_csv), ("e.parquet", pd.read_parquet)])
def test_the_events_add_up_to_the_counts(name, read, capsys, monkeypatch):
    monkeypatch.setattr(run_tables, "_WINDOW_EVENTS", 50)
    main(["run", "--example", "recursive-split", "--json", "--events", name])
    counts, events = json.loads(capsys.readouterr().out)["counts"], read(name)
    assert events.step.tolist() == list(range(len(events)))
    assert all((events.kind == kind).sum() == count for kind, count in counts.items())


def test_an_empty_result_keeps_its_columns():
    main(["run", "staff.csv", "depts.csv", "--on", "dept=title", "--output", "out.csv"])
    assert Path("out.csv").read_text() == "dept,'=name,id,title\n"


def test_the_summary(capsys):
    main([*FILES, "--how", "left"])
    text = capsys.readouterr().out
    for part in (
        "dept = id is compared as whole",
        "Result: 5 rows",
        "Reads",
        "Formula",
        r"\x9b2J",
    ):
        assert part in text


def test_few_matches_are_explained(capsys):
    Path("depts.csv").write_text("id\n01\n02\n")
    main([*FILES, "--json"])
    out, err = capsys.readouterr()
    assert "leading zeros" in json.loads(out)["notes"][0]
    assert "leading zeros" in err


def test_flags_override_a_scenario_file(capsys):
    Path("a.json").write_bytes(save_scenario(Scenario(example="employee-department", memory=5)))
    main(["run", "a.json", "--memory", "7", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["memory"], report["result_rows"]) == (7, 6)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([*FILES, "--output", "./staff.csv"], "is an input"),
        ([*FILES, "--events", "alias.csv"], "is an input"),
        ([*FILES, "--output", "a.csv", "--events", "a.csv"], "two outputs"),
        ([*FILES, "--output", "a.xlsx"], ".csv or .parquet"),
        ([*FILES, "--events", "a.csv", "--output", "no/a.csv"], "no folder"),
        ([*FILES, "--example", "textbook"], "one source"),
        (["run", "staff.csv"], "second table"),
        (["run", "staff.csv", "gone.csv"], "Cannot read gone.csv"),
        (["run", "staff.csv", "depts.csv"], "which columns"),
    ],
)
def test_a_mistake_gives_one_message_and_changes_no_file(words, message, capsys):
    Path("alias.csv").symlink_to("depts.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert main(words) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert message in err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
