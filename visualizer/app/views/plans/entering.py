"""The dialog that takes a visitor's tables: statistics in a grid or a file, rows, or triples."""

from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import uuid4

import pandas as pd
import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.words import counted
from engine.files.triples import read_triples
from engine.plans.catalog import read_catalog
from engine.plans.grid import HEADINGS, INDEX_KINDS, catalog_from_grid, grid_rows
from engine.plans.posing import Posed
from engine.plans.queries import Data
from engine.tables.graph import Graph
from engine.tables.table import Table
from visualizer.app import chrome
from visualizer.app.views.plans import held
from visualizer.app.views.questions import UploadedTable, read_asking

_KINDS = {"statistics": "Statistics", "tables": "Real tables", "triples": "Triples"}
_SPARE_ROWS = 30  # blank ones, as the grid loses keystrokes while it adds a row
_HELP = {
    "row_bytes": "Give this in place of pages, and then the size of a page",
    "type": "integer, real, text or date",
    "index": INDEX_KINDS,
    "levels": "Of the index, counting its leaves",
    "probe_cost": "I/Os for one lookup by a join, with its data pages",
    "sorted": "yes, if the table is stored in this column's order",
}
_WIDTHS = {
    **dict.fromkeys(("table", "column", "distinct"), 86),
    **dict.fromkeys(("row_bytes", "leaf_pages", "probe_cost"), 98),
    **dict.fromkeys(("index", "rows_per_page"), 122),
}


@dataclass
class _Draft:
    """What has been entered since the dialog opened."""

    grid: list[dict[str, str]]
    tables: dict[str, Table]  # those in use, which an upload adds to
    files: dict[str, UploadedTable] = field(default_factory=dict)  # by their ids
    graph: tuple[str, Graph] | None = None
    key: str = field(default_factory=lambda: uuid4().hex)  # a new key empties the widgets


def tables_button(posed: Posed) -> None:
    if st.button("Change tables", width="stretch"):
        is_own = not (posed.source.example or isinstance(posed.data, Graph))
        _drop_draft()
        st.session_state["plans-draft"] = _Draft(
            grid_rows(posed.catalog), dict(posed.tables) if is_own else {}
        )
        _dialog()


@st.dialog("Your tables", width="large")
def _dialog() -> None:
    with chrome.showing_errors():
        posed, draft = held.problem(), st.session_state["plans-draft"]
        usual = posed.source.source or ("statistics" if posed.catalog else "tables")
        kind = st.segmented_control(
            "What you have",
            list(_KINDS),
            default="triples" if isinstance(posed.data, Graph) else usual,
            format_func=_KINDS.__getitem__,
            required=True,
            label_visibility="collapsed",
        )
        data = {"statistics": _statistics, "tables": _tables, "triples": _triples}[kind](draft)
        if data:
            held.use_tables(data, posed)
            _drop_draft()
            st.rerun()


def _drop_draft() -> None:
    """It is emptied too: Streamlit keeps the callbacks that hold it until the visitor leaves."""
    if draft := st.session_state.pop("plans-draft", None):
        draft.tables.clear()
        draft.files.clear()
        draft.graph = None


def _use_button(is_ready: object = True) -> bool:
    return st.button("Use these tables", type="primary", disabled=not is_ready)


def _statistics(draft: _Draft) -> Data | None:
    st.caption(
        "A row for each column that the query tests. Leave out whatever the question does not "
        f"give. Under index, write {INDEX_KINDS}. For an index on two columns, add a row with "
        "both: store, day."
    )
    rows = draft.grid + [dict.fromkeys(HEADINGS, "")] * _SPARE_ROWS
    # Every column takes any text. A menu would drop a pasted value that it lacks, without a word.
    columns = {
        name: st.column_config.TextColumn(
            name.replace("_", " "), width=_WIDTHS.get(name, 74), help=_HELP.get(name)
        )
        for name in HEADINGS
    }
    grid = st.data_editor(
        pd.DataFrame(rows, index=range(1, len(rows) + 1)),
        column_config=columns,
        height=330,
        row_height=29,
        placeholder="",
        key=f"plans-grid-{draft.key}",
    )
    actions = st.container(horizontal=True, vertical_alignment="center")
    with actions:
        is_done = _use_button()
        st.button("Clear the grid", on_click=_fill, args=(draft, []))
        with st.popover("Open a catalog file"):
            file = st.file_uploader("Statistics, as JSON", key=f"plans-catalog-{draft.key}")
    if file:
        return read_catalog(file.getvalue(), file.name)
    if not is_done:
        return None
    cells = grid.fillna("").astype(str).to_numpy().tolist()
    return catalog_from_grid(dict(zip(HEADINGS, row, strict=True)) for row in cells)


def _fill(draft: _Draft, rows: list[dict[str, str]]) -> None:
    draft.grid, draft.key = rows, uuid4().hex


def _tables(draft: _Draft) -> Data | None:
    key = f"plans-files-{draft.key}-{'-'.join(draft.files)}"

    def take() -> None:
        """The list of files is kept here, as the uploader forgets its own."""
        for file in st.session_state[key]:
            draft.files[file.file_id] = UploadedTable(file.getvalue(), file.name, file.file_id)
        draft.key = uuid4().hex

    label = "Add CSV, TSV, xlsx or Parquet files. Each table is named after its file."
    st.file_uploader(label, accept_multiple_files=True, key=key, on_change=take)
    tables, is_settled = dict(draft.tables), True
    for name, table in draft.tables.items():
        _listed(f"{name}: {counted(len(table), 'row')}", name, draft.tables)
    for file in draft.files.values():
        replaces = file.name.rpartition(".")[0] in tables
        _listed(file.name + " replaces its namesake" * replaces, file.id, draft.files)
        try:
            loaded, settled = read_asking(file.read, file.id)
        except JoinlabError as error:
            chrome.show_error(error)
            loaded, settled = None, False
        is_settled &= settled
        if loaded:
            tables[loaded.table.name] = loaded.table
            for note in loaded.notes:
                st.text(note)
    return tables if _use_button(tables and is_settled) else None


def _listed(text: str, key: str, among: dict[str, Any]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text(text)
        remove = partial(among.pop, key, None)
        st.button("Remove", key=f"plans-remove-{key}", type="tertiary", on_click=remove)


def _triples(draft: _Draft) -> Data | None:
    file = st.file_uploader("N-Triples or WatDiv lines", key=f"plans-triples-{draft.key}")
    if file and (draft.graph is None or draft.graph[0] != file.file_id):
        draft.graph = file.file_id, read_triples(file.getvalue(), file.name)
    graph = draft.graph[1] if file and draft.graph else None
    for note in graph.notes if graph else ():
        st.text(note)
    return graph if _use_button(graph) else None
