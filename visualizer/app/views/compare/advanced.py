"""Compare's questions about the parallel, symmetric and adaptive joins."""

from functools import partial

import streamlit as st

from engine.common.words import counted
from engine.costs.budget import MAX_WORKERS
from engine.runs.memory_budget import BUDGET
from engine.runs.scenario import Scenario
from engine.studies.advanced import estimate_sweep, speed_up, worker_sweep
from engine.studies.points import Point, measure
from engine.studies.progress import results_over_time
from visualizer.app.views.compare.controls import Compare, data
from visualizer.app.views.study.drawing import gradually, sweep
from visualizer.app.views.study.page import finding, look_for
from visualizer.app.views.widgets import EXCHANGES
from visualizer.charts.advanced import Progress, against_estimate, against_workers, over_time

QUESTIONS = {
    "speed-up": "Parallel: speed-up",
    "results": "Symmetric: early results",
    "estimate": "Adaptive: wrong estimates",
}
RIVALS = ("symmetric", "grace", "sort-merge")


def controls(study: Compare) -> None:
    study.choice("question", "Question", QUESTIONS, st.radio, label_visibility="collapsed")
    data(study)
    study.memory()
    if study.options.question == "speed-up":
        study.choice("exchange", "How rows meet", EXCHANGES)
        if study.scenario.generated_rows():
            study.slider("hot_share", "Share with one hot key", 0.9, step=0.05)
    elif study.options.question == "results":
        study.text("arrivals", "Rows of R, then of S, in turn")
    with st.popover("More", width="stretch"):
        if study.options.question == "speed-up":
            study.number("workers", "Workers, for the load", 1, MAX_WORKERS)
        study.details()


def show(study: Compare) -> None:
    answers = {"speed-up": _speed_up, "results": _results, "estimate": _estimate}
    answers[study.options.question](study.scenario)


def _speed_up(scenario: Scenario) -> None:
    look_for(
        "Time is the busiest worker's I/O. With a hot key, look for its straggler, and for "
        "what more workers then gain. Click a point to replay its run."
    )
    chart = partial(against_workers, chosen=scenario.workers)
    points = sweep(scenario, worker_sweep(scenario), chart)
    most = points[-1].scenario.workers
    plain, *cured = (speed_up(p, points) for p in points if p.scenario.workers == most)
    sentence = f"{most} workers are {plain:.1f} times as fast as one"
    sentence += "".join(f", and {each:.1f} times with hot keys spread" for each in cured) + "."
    if any(speed_up(point, points) > point.scenario.workers for point in points):
        sentence += " The ideal is beaten where more workers' memory saves a partitioning pass."
    finding(sentence)


def _results(scenario: Scenario) -> None:
    look_for(
        "A join that builds, partitions or sorts first has no result until that is done. Lower the "
        "memory, and watch the symmetric join stall as it spills."
    )
    runs = gradually([scenario.changed(algorithm=name) for name in RIVALS], _progress, over_time)
    firsts = ", ".join(f"{run.point.title} {run.io_to_first_result or 0:,}" for run in runs)
    totals = ", ".join(f"{run.point.io:,}" for run in runs)
    first = f"I/Os before the first result: {firsts}." if runs[0].io_to_first_result else ""
    finding(f"{first or 'This join has no result.'} I/Os in all: {totals}.")


def _progress(scenario: Scenario) -> Progress:
    run = BUDGET.execute(scenario)
    return Progress(Point.of(run), results_over_time(run, samples=60))


def _estimate(scenario: Scenario) -> None:
    look_for(
        "Hybrid hash chooses its partitions from an estimate, and adaptive hash uses none. Look "
        "at which mistake costs more. Click a point to replay its run."
    )
    like = measure(scenario.changed(algorithm="adaptive", memory_schedule=None))
    ios = [point.io for point in sweep(scenario, estimate_sweep(like), against_estimate)[1:]]
    finding(
        f"Adaptive hash takes {counted(like.io, 'I/O')}, whatever the estimate. "
        f"Hybrid hash takes from {min(ios, default=0):,} to {max(ios, default=0):,}."
    )
