"""`joinlab chain`, and the Compare page's Join order view."""

import json
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

import engine
from visualizer.cli import main

TRIPLES = "".join(
    f"w:{s}\tw:{p}\tw:{o} .\n" for s, p, o in ["apb", "cpb", "bqd", "bqe", "drf", "xqy"]
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("g.txt").write_text(TRIPLES)
    for name, text in (("a", "x,k\n1,2"), ("b", "k,j\n2,3\n2,4"), ("c", "id,y\n4,5")):
        Path(f"{name}.csv").write_text(text)


def report(capsys, *words):
    capsys.readouterr()
    assert main(["chain", *words, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_a_path_is_joined_and_written_with_its_terms(capsys):
    found = report(capsys, "g.txt", "--path", "p,q,w:r", "--orders", "--output", "out.csv")
    assert [step["result_rows"] for step in found["steps"]] == [4, 2]
    assert [each["order"] for each in found["orders"]] == [[2, 1], [1, 2]]
    rows = sorted(pd.read_csv("out.csv").to_numpy().tolist())
    assert rows == [[start, "w:b", "w:d", "w:f"] for start in ("w:a", "w:c")]


def test_tables_take_a_key_for_each_join(capsys):
    assert main(["chain", "a.csv", "b.csv", "c.csv", "--on", "k", "--on", "j=id", "--orders"]) == 0
    printed = capsys.readouterr().out
    assert "Result: 1 row" in printed and "a ⋈ (b ⋈ c)" in printed


def test_generated_triples_read_back_as_the_example(capsys):
    assert main(["chain", "--generate", "social.txt"]) == 0
    read = report(capsys, "social.txt", "--path", "likes,hasReview")
    example = engine.chain(example="social-graph", path="likes,hasReview")
    assert read["result_rows"] == example.result_rows > 7_000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["g.txt"], "Give a path"),
        (["a.csv", "--path", "p,q"], "a.csv, line 1"),
        (["a.csv", "b.csv", "--path", "p,q"], "one file of triples"),
        (["a.csv", "b.csv", "--output", "b.csv"], "never overwritten"),
        ([], "one source of data"),
    ],
)
def test_mistakes_exit_with_one_message(capsys, words, message):
    assert main(["chain", *words]) == 2
    assert message in capsys.readouterr().err


def test_uploaded_triples_are_compared_and_replayed(app, page):
    page.goto(f"{app}/compare?view=chain&chain=triples&path=p,q,r")
    page.locator("input[type=file]").set_input_files("g.txt")
    expect(page.locator(".finding")).to_contain_text("Each order gives 2 rows")
    page.get_by_role("button", name="Replay").last.click()
    expect(page.get_by_role("slider", name="Step")).to_be_visible()
    expect(page.locator(".stage")).to_contain_text("R: p")


def test_a_question_about_an_uploaded_table_is_answered_on_the_page(app, page):
    Path("b.csv").write_text("k,j\n2,3\n2,4\nTotal,9")
    page.goto(f"{app}/compare?view=chain&chain=tables&joined-on=k;j=id")
    page.locator("input[type=file]").set_input_files(["a.csv", "b.csv", "c.csv"])
    page.get_by_text("drop: it is left out").click()
    expect(page.locator(".finding")).to_contain_text("Each order gives 1 row")
