"""A crowded server shares its jobs with a second process, which must change no answer."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Barrier

import pandas as pd
import psutil
import pytest

from engine import JoinlabError
from engine.runs.run import execute
from engine.runs.scenario import Scenario
from engine.runs.second_process import SecondProcess
from engine.studies import remembering
from engine.studies.points import Point, measure
from engine.studies.size import Map
from engine.tables.table import Table
from visualizer.app import turns
from visualizer.scene import race
from visualizer.scene.window import Request, window_text

STARTS_ONE = """
import os
from engine.runs.second_process import SECOND_PROCESS as second
second.is_wanted = lambda: True
second.do(os.getpid, [])
second.started.result()
print(second.do(os.getpid, []), flush=True)
input()
"""


def started():
    second = SecondProcess()
    second.is_wanted = lambda: True
    assert second.do(os.getpid, []) == os.getpid()  # the first job does not wait for it
    second.started.result()
    return second


@pytest.fixture(scope="module")
def second():
    with (second := started()).pool:
        yield second


def own_tables(rows):
    frame = pd.DataFrame({"k": [f"key {n % 5}" for n in range(rows)]})
    return Scenario(inputs=(Table("R", frame), Table("S", frame)), on="k", memory=4)


def test_a_server_is_crowded_by_three_visitors_but_not_by_one_page_of_many_parts(monkeypatch):
    monkeypatch.setattr(turns, "_crowded_until", 0.0)
    with turns.answering(), turns.answering(), turns.answering():
        assert not turns.is_crowded()

    def visit(together):
        with turns.answering():
            together.wait()

    with ThreadPoolExecutor(3) as visitors:
        list(visitors.map(visit, [Barrier(3)] * 3))
    assert turns.is_crowded()


def test_no_process_is_started_unless_it_is_wanted():
    second = SecondProcess()
    assert second.do(os.getpid, []) == os.getpid() and not second.pool


def test_only_small_runs_and_small_tables_go_there(second):
    large = Scenario(r_rows=1_000_000, s_rows=1_000_000)
    for scenario, stays in (Scenario(), False), (own_tables(9), False), (own_tables(501), True):
        assert (second.do(os.getpid, [scenario]) == os.getpid()) == stays
    assert second.do(os.getpid, [large]) == os.getpid()


@pytest.mark.parametrize("scenario", [Scenario(example="hot-key"), own_tables(9)])
def test_a_run_is_drawn_and_measured_alike_there(second, scenario, monkeypatch):
    run, draw = execute(scenario), partial(window_text, request=Request(quiz=True))
    assert json.loads(second.on_runs(draw, run)) == json.loads(draw(run))
    monkeypatch.setattr(remembering, "SECOND_PROCESS", second)
    remembering.FIGURES.clear()
    assert measure(scenario) == Point.of(run)


def test_a_race_and_a_map_are_alike_there(second, monkeypatch):
    runs = [execute(Scenario(algorithm=name)) for name in ("grace", "hybrid")]
    draw = partial(race.window_text, request=Request())
    assert json.loads(second.on_runs(draw, *runs)) == json.loads(draw(*runs))
    grid = Map(measure(Scenario(r_pages=40, s_pages=20)), index=True)
    row = grid.row(10)
    monkeypatch.setattr(remembering, "SECOND_PROCESS", second)
    remembering.FIGURES.clear()
    assert row and grid.row(10) == row


def test_a_refusal_comes_back_as_it_was_made(second, monkeypatch):
    monkeypatch.setattr(remembering, "SECOND_PROCESS", second)
    with pytest.raises(JoinlabError, match="Only joins of two tables"):
        measure(Scenario(algorithm="distinct"))


def test_the_server_goes_on_alone_if_the_system_ends_that_process():
    second = started()
    psutil.Process(second.do(os.getpid, [])).kill()
    assert [second.do(os.getpid, []) for _ in range(2)] == [os.getpid()] * 2


def test_that_process_ends_when_its_server_is_killed():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STARTS_ONE], **pipes) as server:
        assert int(server.stdout.readline()) != server.pid
        server.kill()
        server.communicate(timeout=60)  # it shares these pipes, so they close only when it has gone
