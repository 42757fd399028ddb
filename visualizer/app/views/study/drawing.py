"""Put a chart on the page: draw it while its runs come in, and open the run that is clicked."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import unescape
from time import monotonic
from typing import TypeVar

import streamlit as st
from cachetools import LRUCache

from engine.common.errors import JoinlabError
from engine.runs.scenario import Scenario
from engine.studies.points import Changes, Missing, Outcome, Point, attempt, measured
from visualizer.app import address
from visualizer.app.player.mounting import component
from visualizer.app.served import PLOTLY
from visualizer.app.views.replay.shown import open_replay
from visualizer.app.views.study.screen import screen
from visualizer.charts.chart import Chart, Target
from visualizer.charts.fitting import figure_json

Job = TypeVar("Job")
Result = TypeVar("Result")

# Seconds until a sweep's first drawing. A short sweep is given the time to finish, since the
# browser would still be drawing a part when the whole arrived.
FEW_JOBS, FIRST_OF_FEW, FIRST_OF_MANY = 30, 0.25, 0.06
NEXT_DRAWING, NEXT_PROGRESS = 0.8, 0.1  # seconds between later drawings, and moves of the bar
_TARGETS = "chart-targets"
_CLICKABLE = 3  # of the latest drawings, since a click may arrive after the next one was sent


def draw(chart: Chart, jobs_left: int = 0) -> None:
    """A sweep draws several times in one rerun. `jobs_left` gives each drawing its own key."""
    key = f"chart-{jobs_left}"
    st.session_state.setdefault(_TARGETS, LRUCache(_CLICKABLE))[key] = chart.targets
    data = {"figure": figure_json(chart, screen()), "title": chart.title, "plotly": PLOTLY}
    component("chart.js", "chart.css")(key=key, data=data, on_clicked_change=partial(_clicked, key))
    if chart.targets and not jobs_left:
        _list_marks(chart)


def gradually(
    jobs: Sequence[Job],
    work: Callable[[Job], Result],
    chart: Callable[[list[Result]], Chart | None],
) -> list[Result]:
    """Do the jobs in turn, drawing what there is so far.

    Streamlit stops a script at its next output once a control changes, so the progress bar is also
    what lets a sweep be interrupted.
    """
    holder, progress = st.container(), st.empty()
    place = None  # it is made only when needed, because making it clears the last chart
    results: list[Result] = []
    draw_at = report_at = monotonic() + (FIRST_OF_FEW if len(jobs) <= FEW_JOBS else FIRST_OF_MANY)
    for done, job in enumerate(jobs, 1):
        results.append(work(job))
        if (done == len(jobs) or monotonic() > draw_at) and (so_far := chart(results)):
            place = place or holder.empty()
            with place.container():
                draw(so_far, jobs_left=len(jobs) - done)
            draw_at = monotonic() + NEXT_DRAWING
        if monotonic() > report_at:
            progress.progress(done / len(jobs), f"{done:,} of {len(jobs):,} done")
            report_at = monotonic() + NEXT_PROGRESS
    progress.empty()
    return results


def sweep(
    scenario: Scenario, changes: Sequence[Changes], chart: Callable[[list[Point]], Chart]
) -> list[Point]:
    """Run the scenario with each of the changes. Says which runs were refused."""

    def of_measured(outcomes: list[Outcome]) -> Chart | None:
        return chart(points) if (points := measured(outcomes)) else None

    outcomes = gradually(changes, partial(attempt, scenario), of_measured)
    missing = [outcome for outcome in outcomes if isinstance(outcome, Missing)]
    if len(missing) == len(outcomes):
        raise JoinlabError(missing[0].reason)
    if missing:
        with st.expander(f"{len(missing):,} of {len(outcomes):,} runs are missing. Why?"):
            st.text("\n".join(map(_why, missing)))
    return measured(outcomes)


def _why(missing: Missing) -> str:
    settings = ", ".join(f"{name} {value}" for name, value in missing.changes.items() if value)
    return f"{settings.replace('_', '-')}: {missing.reason}"


def _list_marks(chart: Chart) -> None:
    """The chart's marks as a menu, for keyboards and screen readers. It shows while focused."""
    texts = (unescape(re.sub("<[^<>]*>", "", t.replace("<br>", "; "))) for t in chart.target_texts)
    marks = dict(zip(texts, chart.targets, strict=True))

    def chosen() -> None:
        _open(marks.get(st.session_state["chart-marks"]))

    st.selectbox("Replay a point of the chart", marks, None, key="chart-marks", on_change=chosen)


def _clicked(key: str) -> None:
    """Streamlit keeps each drawing's callback until the visitor leaves, so it holds no chart."""
    targets = st.session_state[_TARGETS].get(key, ())
    if (mark := st.session_state[key].get("clicked")) in range(len(targets)):
        _open(targets[mark])


def _open(target: Target | None) -> None:
    if target and address.page() != "replay":  # a chart may report a click after it has gone
        open_replay(target.scenario.changed(**target.changes or {}), target.step)
