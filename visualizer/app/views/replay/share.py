"""The Share button: a link to this step, and the run as files. Each is built on request."""

import re
import secrets
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from urllib.parse import urlencode

import pandas as pd
import streamlit as st

from engine.common.words import clipped, counted
from engine.files.links import TooLargeForLink, to_link
from engine.files.run_tables import event_frames, result_frames
from engine.files.scenario_file import SUFFIX, save_scenario
from engine.files.writing import escaped_cell, write_table
from engine.runs.memory_budget import BUDGET
from engine.runs.run import Run
from engine.runs.scenario import Scenario
from engine.tables.cells import cell_text
from visualizer.app import reruns
from visualizer.app.chrome import plain, showing_errors
from visualizer.app.insides import DeltaGenerator
from visualizer.app.player import saver
from visualizer.app.player.current_step import pause_and_ask
from visualizer.exports.handout import handout_html
from visualizer.exports.offline import player_html
from visualizer.exports.steps import GIF, PLAYER, Allowance, written
from visualizer.scene.state.per_run import per_run

MOST_CELLS = 20_000_000  # a download is held in memory, where the command writes a piece at a time
SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_LETTERS = 100, 60, 80
SPEEDS = (1, 2, 5, 10)

Rows = Callable[[Run], Iterator[pd.DataFrame]]
Job = Callable[[], None]


def share_button(scenario: Scenario, step: int) -> None:
    st.button("Share", key="share", on_click=reruns.note_press, args=("share",))
    if reruns.was_pressed("share"):
        saver.forget_jobs()
        _dialog(scenario, step, f"share-{secrets.token_hex(4)}")


@st.dialog("Share", width="large")
def _dialog(scenario: Scenario, opened_at: int, key: str) -> None:
    if (step := pause_and_ask(key, opened_at)) is not None:
        with showing_errors(), BUDGET.drawing([run := BUDGET.run(scenario)]):
            _offer(scenario, run, min(step, len(run.trace) - 1))


def _offer(scenario: Scenario, run: Run, step: int) -> None:
    """Visitors share equal runs, so `run.scenario` may spell out another visitor's settings."""
    wanted: list[Job] = []  # done last, so that the buttons stay where they are meanwhile
    stem = f"joinlab-{scenario.algorithm}"
    rows, tables = st.columns([6, 5], gap="medium")
    rows, tables = rows.container(gap="xsmall"), tables.container(gap="xsmall")
    _link(rows, scenario, step)
    row = _row(rows, "Scenario file", "Options, whole tables and this step")
    wanted += _download(row, "JSON", stem + SUFFIX, partial(save_scenario, scenario, step))

    row = _row(rows, "Offline player", _extent(run, PLAYER))
    player_steps = _steps_box(row, "Steps in the player", PLAYER.default(run, step))
    player = partial(_player_file, run, player_steps, step)
    wanted += _download(row, "HTML", f"{stem}.html", player, key="share-player")

    row = _row(rows, "This frame", f"Step {step:,}, for a slide")
    for kind in ("svg", "png"):
        if row.button(kind.upper(), key=f"share-{kind}"):
            wanted.append(partial(saver.save_frame, f"{stem}-step-{step}.{kind}", run, step))

    row = _row(rows, "Animation", _extent(run, GIF))
    speed = row.selectbox(
        "Steps a second", SPEEDS, format_func="{}/s".format, label_visibility="collapsed", width=90
    )
    gif_steps = _steps_box(row, "Steps in the animation", GIF.default(run, step))
    if row.button("GIF", key="share-gif"):
        wanted.append(partial(_save_gif, stem, run, gif_steps, speed))

    row = _row(rows, "Handout", "A frame for each phase, to print")
    wanted += _download(row, "HTML", f"{stem}-handout.html", lambda: handout_html(run).encode())

    columns = sum(len(table.columns) for table in run.inputs.tables)
    wanted += _table(
        tables, run, f"{stem}-result", "Result", result_frames, run.result_rows, columns
    )
    if cell := _escaped_cell(run):
        tables.caption(
            plain(
                f"In CSV, a cell such as {clipped(cell, 30)} gets an apostrophe in front, "
                "so that no spreadsheet runs it as a formula. Parquet changes no cell."
            )
        )
    _first_rows(tables, run)
    columns = len(run.trace.to_frame(0, 1).columns)
    wanted += _table(tables, run, f"{stem}-events", "Events", event_frames, len(run.trace), columns)

    with st.container():
        for job in wanted:
            with showing_errors(), st.spinner("Making the file…"):
                job()
    saver.show_progress()


def _link(rows: DeltaGenerator, scenario: Scenario, step: int) -> None:
    try:
        parameters = urlencode({**to_link(scenario), "step": step})
    except TooLargeForLink as refusal:
        rows.info(str(refusal))
        return
    rows.markdown(f"**Link** to step {step:,}")
    rows.code(f"{(st.context.url or '').rstrip('/')}/?{parameters}", language=None)


def _row(rows: DeltaGenerator, name: str, note: str) -> DeltaGenerator:
    row = rows.container(
        horizontal=True, vertical_alignment="center", gap="xsmall", key=f"share-{name}"
    )
    row.markdown(f"**{name}**  \n:gray[{note}]", width="stretch")
    return row


def _extent(run: Run, allowance: Allowance) -> str:
    if len(run.trace) <= allowance.most:
        return f"Any of steps 0 to {len(run.trace) - 1:,}"
    return f"Up to {allowance.most:,} of this run's {len(run.trace):,} steps"


def _steps_box(row: DeltaGenerator, label: str, steps: range) -> str:
    return row.text_input(
        label, written(steps), placeholder="first-last", label_visibility="collapsed", width=170
    )


def _download(
    row: DeltaGenerator, label: str, name: str, build: Callable[[], bytes], key: str | None = None
) -> list[Job]:
    """A button, and its job if it was pressed."""
    return [lambda: saver.save_file(name, build())] if row.button(label, key=key or name) else []


def _table(
    rows: DeltaGenerator, run: Run, stem: str, name: str, source: Rows, count: int, columns: int
) -> list[Job]:
    if count * columns > MOST_CELLS:
        _row(rows, name, f"{count:,} rows are too many to download. Use `joinlab run`.")
        return []
    row, wanted = _row(rows, name, counted(count, "row")), []
    for label in ("CSV", "Parquet"):
        format = label.lower()
        build = partial(_table_file, run, source, format)
        wanted += _download(row, label, f"{stem}.{format}", build)
    return wanted


@per_run
def _escaped_cell(run: Run) -> str | None:
    return next(filter(None, (escaped_cell(table.frame) for table in run.inputs.tables)), None)


def rows_html(rows: pd.DataFrame) -> str:
    texts = rows.astype(object).map(_shown)
    # pandas would write a line break in a cell or a column's name as a backslash and an n.
    texts = texts.rename(columns=_shown)
    table = texts.to_html(index=False, border=0, max_cols=SHOWN_COLUMNS)
    return f"<div class='result-rows' role=region aria-label=Result tabindex=0>{table}</div>"


def _first_rows(place: DeltaGenerator, run: Run) -> None:
    head = run.head(SHOWN_ROWS)
    place.html(rows_html(head))
    if run.result_rows > len(head):
        place.caption(
            f"The first {counted(len(head), 'row')}, in the order that the run emitted them."
        )


def _shown(cell: object) -> str:
    text = cell_text(cell)
    return "NULL" if text is None else re.sub(r"[\t\r\n]+", " ", clipped(text, SHOWN_LETTERS))


def _player_file(run: Run, typed: str, step: int) -> bytes:
    return player_html(run, PLAYER.choose(run, typed), step).encode()


def _save_gif(stem: str, run: Run, typed: str, speed: int) -> None:
    steps = GIF.choose(run, typed)
    saver.save_gif(f"{stem}-steps-{written(steps)}.gif", run, steps, speed)


def _table_file(run: Run, source: Rows, format: str) -> bytes:
    file = BytesIO()
    write_table(source(run), file, format)
    return file.getvalue()
