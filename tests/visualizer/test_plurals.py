"""Inputs so small that most counts are 1, through everything that writes about them."""

import json
from contextlib import suppress

import pytest

import engine
from engine.algorithms import ALGORITHMS, BASIC
from engine.costs import solve
from engine.costs.books import BOOKS
from engine.costs.comparing import by_book
from engine.runs.scenario import Scenario
from engine.studies.partitions import partitions
from engine.studies.points import measure
from engine.studies.skew import diagnosis
from engine.studies.verdict import against_formula, ends_of_memory, verdict
from tests.wording import MISMATCH, assert_plurals_agree
from visualizer.charts.algorithms import side_by_side
from visualizer.charts.partitions import keys_and_partitions, split_tree
from visualizer.cli import main
from visualizer.scene.scene import picture

TINY = [
    {"r_pages": 1, "s_pages": 1, "rows_per_page": 1, "memory": 8, "filter_bits": 1},
    {"r_pages": 2, "s_pages": 3, "rows_per_page": 1, "memory": 3},
    {"r_pages": 3, "s_pages": 3, "rows_per_page": 1, "memory": 4, "estimated_pages": 1},
]


def test_the_scan_tells_a_count_from_a_name():
    assert MISMATCH.search("holds 1 pages") and MISMATCH.search("the 1 spare frames")
    assert not MISMATCH.search("21 pages, 0.1 pages, 1 page, M − 1 runs, worker 1 reads")


@pytest.mark.parametrize("sizes", TINY)
def test_the_stage_and_its_plots(sizes):
    for algorithm in ALGORITHMS:
        run = engine.join(**sizes, algorithm=algorithm)
        scene = picture(run, range(len(run.trace)), quiz=True)
        assert_plurals_agree(repr(run) + json.dumps(scene, ensure_ascii=False, default=str))


@pytest.mark.parametrize("sizes", TINY)
def test_charts_and_their_findings(sizes):
    points = [measure(Scenario(**sizes, algorithm=name)) for name in BASIC]
    found = partitions(Scenario(**sizes))
    texts = [diagnosis(found), ends_of_memory(points), *map(against_formula, points)]
    texts += [verdict([point]) for point in points] + [verdict(points)]
    for chart in (side_by_side(points), keys_and_partitions(found), split_tree(found)):
        texts.append(str([chart.title, chart.traces, chart.panels]))
    assert_plurals_agree("\n".join(texts))


@pytest.mark.parametrize("sizes", TINY)
def test_the_command(sizes, capsys):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in sizes.items()]
    assert main(["run", *flags]) == main(["compare", *flags]) == 0
    for question in ("", "--algorithm=all", "--book=all", "--input-for-passes=2"):
        assert main(["cost", *flags[:2], flags[3], *question.split()]) == 0
    assert_plurals_agree(capsys.readouterr().out)


@pytest.mark.parametrize("sizes", TINY)
def test_the_working_and_its_reasons(sizes):
    given = {name: sizes[name] for name in ("r_pages", "s_pages", "memory")}
    texts = []
    for book in BOOKS:
        for algorithm in (*ALGORITHMS, "external-sort", "external-hash"):
            with suppress(engine.JoinlabError):
                problem = engine.cost(**given, r_rows=3, book=book, algorithm=algorithm).problem
                cost = solve(problem)
                texts += [*map(str, cost.working), *(each.reason for each in by_book(problem))]
    assert len(texts) > 100
    assert_plurals_agree("\n".join(texts))
