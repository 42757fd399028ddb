"""The dialog in which a visitor brings their own tables."""

from contextlib import suppress
from typing import Any, get_args

import numpy as np
import pandas as pd
import streamlit as st

from engine.common.errors import Ambiguous, JoinlabError
from engine.common.options import link_parameters
from engine.common.words import clipped, counted
from engine.files.links import fits_in_link
from engine.runs.layout import lay_out
from engine.runs.operator_keys import operator_columns
from engine.runs.scenario import Scenario
from engine.tables.cells import column_text
from engine.tables.key_columns import key_columns, key_text, suggest_key
from engine.tables.near_misses import few_matches_hint
from engine.tables.readings import KeyType
from engine.tables.table import SIDES, Table
from visualizer.app.chrome import plain, show_error
from visualizer.app.insides import DeltaGenerator
from visualizer.app.views.questions import ask
from visualizer.app.views.replay import shown
from visualizer.app.views.replay import table_sources as sources
from visualizer.scene.state.machine_state import MOST_ROWS_BY_HAND

SOURCES = {
    "Upload files": sources.from_upload,
    "Paste": sources.from_paste,
    "Edit a grid": sources.from_grid,
    "Type keys": sources.from_keys,
}
SCENARIO_FILE = "Open a scenario"

# New tables keep these options. The others describe the old tables, or were tuned to them.
_CARRIED_OVER = ("algorithm", "memory", "how", "book", "build")
_NAME_THE_DATA = ("inputs", "example", "on", "key_type", "r_pages", "s_pages", "r_rows", "s_rows")
_ONE_TABLE = "For one table, first choose an algorithm such as External hash."
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 20, 30
# Streamlit has no setting for toolbars. A grid's rows are still added and deleted without one.
# The key stays in sight, however many questions lie above it, where the screen has room for that.
_STYLE = """<style>
[role="dialog"] [data-testid="stElementToolbar"] { display: none; }
@media (min-width: 700px) and (min-height: 600px) {
  [data-testid="stDialog"] :has(.st-key-own-footer) { overflow: visible; }
  :has(> [role="dialog"]) :has(.st-key-own-footer) { background: inherit; border-radius: inherit; }
  div:has(> .st-key-own-footer) {
    position: sticky; bottom: -2rem; z-index: 2; padding: 0.4rem 0;
    border-top: 1px solid #8886; border-radius: 0 !important;
  }
}
</style>"""


@st.dialog("Your tables", width="large")
def open_dialog(current: Scenario) -> None:
    st.html(_STYLE)
    top = st.container(horizontal=True, horizontal_alignment="distribute")
    source = top.segmented_control(
        "Source",
        [*SOURCES, SCENARIO_FILE],
        required=True,
        wrap=True,
        label_visibility="collapsed",
        default=next(iter(SOURCES)),
        **sources.remembered("source"),
    )
    notice = top.empty()  # beside the button, as a question may be below the fold
    # Never disabled: a text box hands over its text only when the click takes the focus from it.
    action = "Open" if source == SCENARIO_FILE else "Run" if current.operator else "Join"
    pressed = top.button(action, type="primary", width=120, key="own-join")
    chosen = None
    try:
        chosen = _saved_scenario() if source == SCENARIO_FILE else _new_scenario(source, current)
    except JoinlabError as error:
        show_error(error)
    if not pressed:
        return
    if chosen is None:
        advice = f"Nothing to {action.lower()} yet: complete or correct what is below."
        notice.caption(f"{advice} {_ONE_TABLE}" if action == "Join" else advice, width=430)
        return
    show = shown.restore if source == SCENARIO_FILE else shown.use
    try:
        show(*shown.with_awaited_settings(*chosen))
    except JoinlabError as error:
        show_error(error)
    else:
        sources.forget_grids()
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
        st.text(f"{scenario.definition.title}, {scenario.memory:,} frames, at step {step:,}")
    return saved


def _new_scenario(source: str, current: Scenario) -> tuple[Scenario, int] | None:
    tables = []
    for side, column in zip(SIDES, st.columns(current.input_count), strict=False):
        with column.container(gap="xsmall"):
            try:
                loaded, settled = SOURCES[source](side)
            except JoinlabError as error:
                show_error(error)
                continue
            if loaded and source != "Edit a grid":
                _preview(loaded.table, settled)
            if loaded and settled:
                tables.append(loaded.table)
                if loaded.notes:
                    st.caption(plain(" ".join(loaded.notes)))
    if len(tables) < current.input_count:
        return None
    with st.container(key="own-footer", gap="xsmall"):
        return _keyed_scenario(current, tables)


def _keyed_scenario(current: Scenario, tables: list[Table]) -> tuple[Scenario, int] | None:
    mended = _is_mended(current, tables)
    if not (options := _key_options(current, tables, mended)):
        return None
    if mended:  # every option stays
        options = current.given() | options
    else:
        options |= {name: getattr(current, name) for name in _CARRIED_OVER}
        if max(map(len, tables)) <= MOST_ROWS_BY_HAND:
            options["hash"] = "mod"
        else:  # an example's few frames would only bury a large table in passes
            options["memory"] = max(current.memory, Scenario.model_fields["memory"].default)
    scenario = _with_key_settled(Scenario(**options | {"inputs": tuple(tables)}))
    if scenario and (cleared := _cleared(current, scenario)):
        st.text(f"New tables clear what you set for the old ones: {cleared}.")
    if scenario and not fits_in_link(scenario):
        st.caption("These tables are too large for a link. To keep them, save a scenario file.")
    return (scenario, 0) if scenario else None


def _cleared(before: Scenario, after: Scenario) -> str:
    """The visitor's settings that do not carry over, each with the value that it had."""
    lost = {
        name: value
        for name, value in before.given().items()
        if name not in (*_CARRIED_OVER, *_NAME_THE_DATA) and value != getattr(after, name)
    }
    return ", ".join(
        f"{name} “{clipped(text, 60)}”" for name, text in link_parameters(lost).items()
    )


def _is_mended(current: Scenario, tables: list[Table]) -> bool:
    """Whether these are the page's tables after an edit: the same columns, and a similar size."""
    before = current.inputs[: len(tables)]
    same_columns = [table.columns for table in before] == [table.columns for table in tables]
    return same_columns and max(map(len, tables)) <= 2 * max(*map(len, before), MOST_ROWS_BY_HAND)


def _key_options(current: Scenario, tables: list[Table], mended: bool) -> dict[str, Any]:
    """The options `on` and `key_type`, once the key is complete."""
    if mended and not current.has_key:
        return {"on": current.on}
    usual = _usual_key(current, tables, mended)
    *places, last = st.columns([3] * len(tables) + [2])
    key = _choose_key(tables, usual, places, current.algorithm if current.operator else "join")
    if not key:
        return {}
    # A stored key may have a type for each of its columns.
    same_key = mended and key == list(zip(*usual, strict=True))
    given = ",".join(current.key_type) if same_key else "auto"
    types = list(dict.fromkeys([*get_args(KeyType), given]))
    key_type = last.selectbox(
        "Key type", types, types.index(given), **sources.remembered(f"key-type-{key}-{given}")
    )
    on = (
        ["=".join(names) for names in key]
        if current.operator
        else [key_text([(r, s)]) for r, s in key]
    )
    return {
        "on": current.on if same_key else on,
        "key_type": None if key_type == "auto" else key_type,
    }


def _usual_key(current: Scenario, tables: list[Table], mended: bool) -> list[list[str]]:
    """Each table's key columns, until the visitor chooses others."""
    if mended:
        with suppress(JoinlabError):  # a stored scenario may name a column that it lacks
            key = (
                operator_columns(current.operator, current.inputs, current.on)
                if current.operator
                else key_columns(tables[0], tables[1], current.on)
            )
            return [list(names) for names in zip(*key, strict=True)]
    if operator := current.operator:
        # DISTINCT and the set operators compare whole rows. A table is sorted or hashed on a key.
        takes_all = operator.whole_rows and not operator.keeps_all
        return [table.columns if takes_all else table.columns[:1] for table in tables]
    if all(len(table.columns) == 1 for table in tables):
        return [table.columns for table in tables]
    return [[name] for name in suggest_key(*tables) or ()] or [[], []]


def _choose_key(
    tables: list[Table], usual: list[list[str]], places: list[DeltaGenerator], purpose: str
) -> list[tuple[str, ...]]:
    """The key's columns, paired across the tables. The list is empty until the key is complete."""
    shape = [table.columns for table in tables]  # other columns start from the usual key again
    chosen = [
        column.multiselect(
            f"Key of {side}",
            names,
            default,
            placeholder="Choose one column or several",
            **sources.remembered(f"{purpose}-{side}-{shape}-{usual}"),
        )
        for side, names, default, column in zip(SIDES, shape, usual, places, strict=False)
    ]
    if not all(chosen):
        st.text("Now choose each table's key: the column whose values are compared.")
    elif len(set(map(len, chosen))) > 1:
        st.text("Choose as many key columns in each table. They are paired in order.")
    else:
        return list(zip(*chosen, strict=True))
    return []


def _preview(table: Table, settled: bool = True) -> None:
    head = table.frame.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS]
    cells = {name: column_text(column).to_pylist() for name, column in head.items()}
    st.dataframe(
        pd.DataFrame(cells, dtype="str"),
        hide_index=True,
        height=28 * min(len(head), 3) + 38,
        row_height=28,
        placeholder="NULL",
    )
    size = f"{table.name}: {counted(len(table), 'row')}"
    st.caption(plain(size) if settled else "With the first choice, it would start like this.")


def _with_key_settled(scenario: Scenario) -> Scenario | None:
    """Say how the keys compare. If that is in doubt, ask, and return None until it is answered."""
    try:
        inputs = lay_out(scenario.changed(where=None) if scenario.has_key else scenario)
    except Ambiguous as doubt:
        answer = ask(doubt, f"key-{scenario.on}")
        return _with_key_settled(scenario.changed(**{doubt.setting: answer})) if answer else None
    if scenario.has_key and not scenario.operator:
        keys, (left, right) = inputs.keys, inputs.tables
        r, s = (np.bincount(codes[codes >= 0], minlength=keys.distinct) for codes in keys.codes)
        matching = f"{r[s > 0].sum():,} of {counted(len(left), 'row')} of R have a match in S."
        st.text(" ".join([*keys.readings, matching]))
        if hint := few_matches_hint(left, right, [(a, b) for a, b in inputs.columns], keys):
            st.warning(plain(hint))
    return scenario
