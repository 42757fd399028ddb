"""A join is one definition and one line to register it."""

import json
import subprocess
import sys
from dataclasses import replace

import pytest

import engine
from engine.algorithms import ALGORITHMS
from engine.algorithms.definition import Algorithm
from engine.common.rounding import ceil_div
from engine.costs.books import BOOKS
from engine.costs.sheet import Estimate, Formula
from engine.primitives.hashing.chunks import nested_loop
from visualizer.cli import main
from visualizer.scene.scene import picture


def two_pages_at_a_time(db, outer, inner):
    nested_loop(db, outer, inner, rows=2 * outer.rows_per_page)


def its_cost(sheet):
    scans = ceil_div(sheet.build.pages, 2)
    return Estimate("{r} + ⌈{r} / 2⌉ × {s}", scans=(1, scans), derived="No book has this join.")


TWO_PAGES = Algorithm(
    formula=Formula("pairs", "Two-page loop", its_cost, "loop"),
    summary="Holds two outer pages.",
    example="block-by-block",
    execute=two_pages_at_a_time,
    pseudocode="hold two pages of {build}  # build skip\n  scan {probe} past them  # probe",
)


def test_it_runs_reconciles_and_replays(monkeypatch, capsys):
    monkeypatch.setitem(ALGORITHMS, TWO_PAGES.name, TWO_PAGES)
    run = engine.join(example="first-spill", algorithm=TWO_PAGES.name)
    assert (run.io, run.cost.io, len(run.audit())) == (6 + 3 * 8, 6 + 3 * 8, 16)
    assert picture(run, range(len(run.trace)))["stops"][-1]["io"] == run.io
    assert main(["run", "--example", "first-spill", "--algorithm", TWO_PAGES.name, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["formula"]["derived"]
    assert run.cost.working[0].label == "R is the outer input"


@pytest.mark.parametrize("known", ["sort-merge", "block-nested-loop", "hybrid"])
def test_its_name_says_nothing_of_its_kind(monkeypatch, known):
    name = f"like-{known[::-1]}"
    twin = replace(ALGORITHMS[known], formula=replace(ALGORITHMS[known].formula, name=name))
    monkeypatch.setitem(ALGORITHMS, name, twin)
    for book in BOOKS:
        # A fudge factor takes frames from a hash join alone, and one book gives it all of memory.
        options = {"r_pages": 12, "s_pages": 30, "memory": 9, "fudge": 1.2, "book": book}
        ours, theirs = (engine.join(algorithm=each, **options) for each in (name, known))
        assert (ours.io, ours.db.budget) == (theirs.io, theirs.db.budget)
        assert ours.cost.working == theirs.cost.working


@pytest.mark.parametrize(("name", "loaded"), [("grace", False), ("one-of-my-own", True)])
def test_pricing_loads_the_algorithms_only_for_a_formula_that_is_not_listed(name, loaded):
    program = f"""
import sys, contextlib, engine
with contextlib.suppress(engine.JoinlabError):
    engine.cost(algorithm={name!r}, r_pages=1, s_pages=1, memory=3)
assert ("engine.algorithms" in sys.modules) == ("numpy" in sys.modules) == {loaded}
"""
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
