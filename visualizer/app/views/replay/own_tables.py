"""The dialog in which a visitor brings their own tables."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from engine.algorithms.operators.definition import Operator
from engine.common.errors import JoinlabError
from engine.common.words import counted
from engine.files.links import fits_in_link
from engine.runs.scenario import Scenario
from engine.tables.cells import column_text
from engine.tables.key_columns import key_text, suggest_key
from engine.tables.keys import encode_keys
from engine.tables.near_misses import few_matches_hint
from engine.tables.table import SIDES, Table
from visualizer.app.chrome import plain, show_error
from visualizer.app.views.replay import address
from visualizer.app.views.replay import table_sources as sources

SOURCES = {
    "Upload files": sources.from_upload,
    "Paste": sources.from_paste,
    "Edit a grid": sources.from_grid,
    "Type keys": sources.from_keys,
}
SCENARIO_FILE = "Open a scenario"

# The other options describe the data that is being replaced, or were tuned to it.
_CARRIED_OVER = ("algorithm", "memory", "how", "book", "build")
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 20, 30
_HASHED_BY_HAND_ROWS = 40
# Streamlit has no setting for them. A grid's rows are still added and deleted without one.
_NO_TOOLBARS = '<style>[role="dialog"] [data-testid="stElementToolbar"] { display: none; }</style>'


@st.dialog("Your tables", width="large")
def open_dialog(current: Scenario) -> None:
    st.html(_NO_TOOLBARS)
    top = st.container(horizontal=True, horizontal_alignment="distribute")
    source = top.segmented_control(
        "Source",
        [*SOURCES, SCENARIO_FILE],
        required=True,
        label_visibility="collapsed",
        default=next(iter(SOURCES)),
        **sources.remembered("source"),
    )
    # Never disabled: a text box hands over its text only when the click takes the focus from it.
    pressed = top.button("Join", type="primary", width=120, key="own-join")
    chosen = None
    try:
        chosen = _saved_scenario() if source == SCENARIO_FILE else _new_scenario(source, current)
    except JoinlabError as error:
        show_error(error)
    if not pressed:
        return
    if chosen is None:
        st.caption("Nothing to join yet: complete or correct what is above.")
        return
    show = address.restore if source == SCENARIO_FILE else address.use
    try:
        show(*address.with_awaited_settings(*chosen))
    except JoinlabError as error:
        show_error(error)
    else:
        st.rerun()


def _saved_scenario() -> tuple[Scenario, int] | None:
    saved = sources.from_scenario_file()
    if saved:
        scenario, step = saved
        for column, table in zip(
            st.columns(len(scenario.inputs) or 1), scenario.inputs, strict=False
        ):
            with column:
                _preview(table)
        st.text(f"{scenario.algorithm}, M = {scenario.memory:,}, at step {step:,}")
    return saved


def _new_scenario(source: str, current: Scenario) -> tuple[Scenario, int] | None:
    tables = []
    for side, column in zip(SIDES, st.columns(current.input_count), strict=False):
        with column:
            try:
                loaded = SOURCES[source](side)
            except JoinlabError as error:
                show_error(error)
                continue
            if loaded:
                tables.append(loaded.table)
                if source != "Edit a grid":
                    _preview(loaded.table)
                if loaded.notes:
                    st.caption(plain(" ".join(loaded.notes)))
    if len(tables) < current.input_count:
        return None
    on = _operator_key(current.operator, tables) if current.operator else _join_key(*tables)
    if not on:
        return None
    options: dict[str, Any] = {name: getattr(current, name) for name in _CARRIED_OVER}
    if max(map(len, tables)) <= _HASHED_BY_HAND_ROWS:
        options["hash"] = "mod"
    else:  # an example's few frames would only bury a large table in passes
        options["memory"] = max(current.memory, Scenario.model_fields["memory"].default)
    scenario = Scenario(inputs=tuple(tables), on=on, **options)
    if not fits_in_link(scenario):
        st.caption("These tables are too large for a link. To keep them, save a scenario file.")
    return scenario, 0


def _join_key(left: Table, right: Table) -> list[str]:
    if len(left.columns) == len(right.columns) == 1:
        pairs = [(left.columns[0], right.columns[0])]
    else:
        suggested = [[name] for name in suggest_key(left, right) or ()]
        pairs = [(r, s) for r, s in _choose_key([left, right], suggested or [[], []])]
    if pairs:
        _describe_key(left, right, pairs)
    return [key_text([pair]) for pair in pairs]


def _operator_key(operator: Operator, tables: list[Table]) -> list[str]:
    usual = [table.columns if operator.whole_rows else table.columns[:1] for table in tables]
    return ["=".join(names) for names in _choose_key(tables, usual, operator.name)]


def _choose_key(
    tables: list[Table], usual: list[list[str]], purpose: str = "join"
) -> list[tuple[str, ...]]:
    """Nothing until the key is complete. One that is still being chosen is no mistake."""
    shape = [table.columns for table in tables]  # other columns start from the usual key again
    chosen = [
        column.multiselect(
            f"Key of {side}",
            names,
            default,
            placeholder="Choose one column or several",
            **sources.remembered(f"{purpose}-{side}-{shape}"),
        )
        for side, names, default, column in zip(
            SIDES, shape, usual, st.columns(len(tables)), strict=False
        )
    ]
    if not all(chosen):
        st.text("Now choose each table's key: the column whose values are compared.")
    elif len(set(map(len, chosen))) > 1:
        st.text("Choose as many key columns in each table. They are paired in order.")
    else:
        return list(zip(*chosen, strict=True))
    return []


def _preview(table: Table) -> None:
    head = table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    cells = {name: column_text(column).to_pylist() for name, column in head.items()}
    st.dataframe(
        pd.DataFrame(cells, dtype="str"),
        hide_index=True,
        height=28 * min(len(head), 3) + 38,
        row_height=28,
        placeholder="NULL",
    )
    st.caption(plain(f"{table.name}: {counted(len(table), 'row')}"))


def _describe_key(left: Table, right: Table, pairs: list[tuple[str, str]]) -> None:
    keys = encode_keys([left, right], pairs)
    r, s = (np.bincount(codes[codes >= 0], minlength=keys.distinct) for codes in keys.codes)
    matching = f"{r[s > 0].sum():,} of {len(left):,} rows of R have a match in S."
    st.text(" ".join([*keys.readings, matching]))
    if hint := few_matches_hint(left, right, pairs, keys):
        st.warning(plain(hint))
