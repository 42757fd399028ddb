"""Many measured runs through `joinlab compare`, and a changed control on Compare and Skew."""

import io
from contextlib import redirect_stdout
from functools import partial
from statistics import median

from engine.runs.layout import tables_of
from engine.runs.scenario import Scenario
from engine.studies.remembering import FIGURES
from tests.benchmarks.harness import (
    baseline_join_milliseconds,
    baseline_replay_milliseconds,
    input_to_paint,
    milliseconds,
    table,
    visitor,
)
from tests.browser import chromium, serve
from visualizer import cli

RUNS = 40
SWEEPS = {
    "grace": range(30, 430, 10),
    "hybrid": range(30, 430, 10),
    "grace,hybrid,sort-merge,block-nested-loop": range(30, 530, 50),
    "sort-merge": range(30, 430, 10),
}
MEMORY, R_PAGES = "Memory, frames", "R, pages"
# The view, the control, values that no earlier case has run, and what the new chart then holds.
CHANGES = [
    ("compare", MEMORY, range(60, 67), "in {} frames"),
    ("compare?view=memory", R_PAGES, range(901, 908), "R = {} pages"),
    ("compare?view=size", MEMORY, range(70, 77), "in {} frames"),
    ("compare?view=map", R_PAGES, range(911, 918), "R has {} pages"),
    ("skew", MEMORY, range(23, 30), "fits in memory: {less_two} pages"),
    ("skew?view=cost", MEMORY, range(30, 37), ", {} frames<"),
    ("skew?view=remedies", MEMORY, range(37, 44), ", {} frames<"),
]
IDLE = "document.querySelector('[data-test-script-state=notRunning]')"


def sweep(algorithms, memories):
    assert len(algorithms.split(",")) * len(memories) == RUNS
    FIGURES.clear()
    words = ["--algorithm", algorithms, "--memory", ",".join(map(str, memories))]
    with redirect_stdout(io.StringIO()):
        assert cli.main(["compare", "--example", "textbook", "--json", *words]) == 0


def sweeps():
    probe, build = (each.frame["k"].tolist() for each in tables_of(Scenario(example="textbook")))
    baseline = RUNS * baseline_join_milliseconds(build, probe)
    for algorithms, memories in SWEEPS.items():
        ours = milliseconds(partial(sweep, algorithms, memories), repeats=3)
        yield algorithms, ours, baseline, baseline / ours


def shows(text):
    """A script: whether a chart on screen has been drawn with this text in it."""
    return f"""[...document.querySelectorAll('.js-plotly-plot')].some((plot) =>
      plot.checkVisibility({{ visibilityProperty: true }}) && plot.querySelector('.legend') &&
      JSON.stringify([plot.layout.title, plot.data]).includes('{text}'))"""


def redraws(page, address, rerun):
    for path, label, values, text in CHANGES:
        page.goto(f"{address}/{path}")
        times = []
        for value in values:
            page.wait_for_function(f"{IDLE} && {shows('')}", timeout=120_000)
            page.get_by_label(label, exact=True).fill(str(value))
            page.wait_for_timeout(700)
            done = shows(text.format(value, less_two=value - 2))
            times.append(input_to_paint(page, partial(page.keyboard.press, "Enter"), done))
        yield f"`/{path}`", label, median(times), median(times) / rerun


def main():
    header = ["Algorithms", "ms", f"{RUNS} baseline joins, ms", "Times faster"]
    table(f"{RUNS} `textbook` runs through `joinlab compare`, M from 30", header, sweeps())
    with chromium() as browser:
        rerun = baseline_replay_milliseconds(browser)
        with serve() as address, visitor(browser) as page:
            header = ["Page", "Control", "Change to chart, ms", f"Baseline reruns ({rerun:.0f} ms)"]
            table(
                "A changed control; a sweep's first drawing", header, redraws(page, address, rerun)
            )
