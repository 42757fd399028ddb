"""The flags that say how to read a table's file, in each command that takes tables."""

import json
from pathlib import Path

import pytest

from visualizer.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_bytes("ad,no\nIşık,1\nAyşe,2\nTotal,9\n".encode("cp1254"))
    Path("b.csv").write_text("Işık,10\nAyşe,20\nCy,50\n", "utf-8")


@pytest.mark.parametrize("command", ["run", "compare", "chain"])
def test_each_question_names_the_flag_that_settles_it(capsys, command):
    words = [command, "a.csv", "b.csv", "--on", "ad=column 1", "--json"]
    for flag, file, value in (
        ("--encoding", "a.csv", "cp1254"),
        ("--totals", "a.csv", "drop"),
        ("--header", "b.csv", "b.csv=none"),
    ):
        assert main(words) == 2
        assert f"{flag} {file}=VALUE" in capsys.readouterr().err
        words += [flag, value]
    assert main(words) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report[0] if command == "compare" else report)["result_rows"] == 2


@pytest.mark.parametrize("files", [[], ["a.csv", "b.csv"]])
def test_a_flag_for_no_file_is_refused(capsys, files):
    assert main(["run", *files, "--header", "c.csv=1"]) == 2
    assert "none of the tables" in capsys.readouterr().err
