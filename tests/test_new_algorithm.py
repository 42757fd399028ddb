"""A join is one definition and one line to register it."""

import json

import engine
from engine.algorithms import ALGORITHMS
from engine.algorithms.definition import Algorithm
from engine.common.rounding import ceil_div
from engine.costs.sheet import Estimate
from engine.primitives.hashing.chunks import nested_loop
from tests.audit import audit
from visualizer.cli import main
from visualizer.scene.scene import picture


def two_pages_at_a_time(run, outer, inner):
    nested_loop(run, outer, inner, rows=2 * outer.rows_per_page)


def its_cost(sheet):
    scans = ceil_div(sheet.build.pages, 2)
    return Estimate("{r} + ⌈{r} / 2⌉ × {s}", scans=(1, scans), derived="No book has this join.")


TWO_PAGES = Algorithm(
    name="two-page-nested-loop",
    title="Two-page loop",
    summary="Holds two outer pages.",
    example="block-by-block",
    execute=two_pages_at_a_time,
    formula=its_cost,
    pseudocode="hold two pages of {build}  # build skip\n  scan {probe} past them  # probe",
)


def test_it_runs_reconciles_and_replays(monkeypatch, capsys):
    monkeypatch.setitem(ALGORITHMS, TWO_PAGES.name, TWO_PAGES)
    run = engine.join(example="first-spill", algorithm=TWO_PAGES.name)
    assert (run.io, run.cost.io, len(audit(run))) == (6 + 3 * 8, 6 + 3 * 8, 16)
    assert picture(run, range(len(run.trace)))["stops"][-1]["io"] == run.io
    assert main(["run", "--example", "first-spill", "--algorithm", TWO_PAGES.name, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["formula"]["derived"]
