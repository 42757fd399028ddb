"""The ways to enter a table. What was entered lives in the visitor's own session, never a cache."""

from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_uppercase
from typing import Any, TypeVar, cast

import pandas as pd
import streamlit as st

from engine.common.errors import JoinlabError
from engine.files.grid import Loaded, read_grid
from engine.files.reading import read_bytes, read_keys, read_pasted, sheet_names
from engine.files.scenario_file import open_scenario
from engine.runs.scenario import Scenario
from engine.tables.cells import column_text
from engine.tables.table import SIDES, Table
from visualizer.app.views.replay import address

T = TypeVar("T")

_PASTE_EXAMPLES = {
    "R": "EmpID, Name, DeptNo\nE101, Kumar, 2\nE103, Wess, 1",
    "S": "DeptNo, Department\n1, Design\n2, Production",
    "T": "DeptNo, Budget\n1, 300\n2, 450",
}
_KEY_EXAMPLES = {"R": "7, 3, 11, 6, 4", "S": "4, 9, 7, 7, 3", "T": "3, 7, 8"}
_BLANK_ROWS, _BLANK_COLUMNS = 5, 4
_MOST_GRID_ROWS, _MOST_GRID_COLUMNS = 1_000, len(ascii_uppercase)


def remembered(name: str) -> dict[str, Any]:
    """Keywords for a widget that keeps its value while the dialog is closed."""
    return {"key": f"own-{name}", "persist_state": "session"}


def _kept(name: str) -> dict[str, Any]:
    """For grids and uploads, which Streamlit cannot remember."""
    kept: dict[str, Any] = st.session_state.setdefault(f"own-{name}", {})
    return kept


def from_keys(side: str) -> Loaded | None:
    text = st.text_area(
        f"Keys of {side}",
        placeholder=f"For example: {_KEY_EXAMPLES[side]}",
        height=100,
        **remembered(f"keys-{side}"),
    )
    return read_keys(text, side) if text.strip() else None


def from_paste(side: str) -> Loaded | None:
    text = st.text_area(
        f"Table {side}, column names first",
        placeholder=_PASTE_EXAMPLES[side],
        height=120,
        **remembered(f"paste-{side}"),
    )
    return read_pasted(text, side) if text.strip() else None


def from_grid(side: str) -> Loaded | None:
    """It starts from the visitor's own table on the page, if that is small."""
    shown = dict(zip(SIDES, address.last_shown().inputs, strict=False)).get(side)
    if shown is not None and (
        len(shown) > _MOST_GRID_ROWS or len(shown.columns) > _MOST_GRID_COLUMNS
    ):
        shown = None
    name, digest = (side, "") if shown is None else (shown.name, shown.digest)
    key, values = f"own-grid-{side}{digest}", _kept("grids")
    if key not in st.session_state:  # the editor holds only its changes to this starting point
        values[f"{key}-start"] = values.get(key, _first_grid(side, shown))
    st.caption(f"Table {side}. The first row names the columns.")
    edited = st.data_editor(
        values[f"{key}-start"],
        num_rows="dynamic",
        hide_index=True,
        height=248,
        row_height=30,
        placeholder="",
        key=key,
    )
    values[key] = edited.reset_index(drop=True)
    cells: list[list[str]] = [
        row if any(row) else [] for row in edited.fillna("").to_numpy().tolist()
    ]
    loaded = read_grid(cells, name, side, lambda index: f"{side}, row {index + 1}")
    return loaded if len(loaded.table) else None


def _first_grid(side: str, table: Table | None) -> pd.DataFrame:
    rows: list[Any] = [["key", f"{side.lower()}_value"], *[[]] * _BLANK_ROWS]
    if table is not None:
        columns = (column_text(column).to_pylist() for _, column in table.frame.items())
        rows = [table.columns, *zip(*columns, strict=True)]
    width = max(len(rows[0]), _BLANK_COLUMNS)
    grid = pd.DataFrame(map(list, rows), dtype=object).reindex(columns=range(width))
    return grid.astype("str").fillna("").set_axis(list(ascii_uppercase[:width]), axis="columns")


def from_upload(side: str) -> Loaded | None:
    upload = _uploaded(f"Table {side}: CSV, TSV, xlsx or Parquet", side)
    if not upload:
        return None
    sheets, sheet = upload.read(sheet_names), None
    if len(sheets) > 1:
        sheet = st.selectbox(f"Sheet of {side}", sheets, **remembered(f"sheet-{side}-{sheets}"))
    return upload.read(read_bytes, sheet)


def from_scenario_file() -> tuple[Scenario, int] | None:
    upload = _uploaded("A scenario file that joinlab saved", "scenario")
    return upload.read(open_scenario) if upload else None


@dataclass
class _Upload:
    data: bytes
    name: str
    outcomes: dict[object, tuple[object, object]] = field(default_factory=dict)  # by reader

    def read(self, reader: Callable[..., T], *choice: object) -> T:
        """The file is read again only for another choice."""
        if reader not in self.outcomes or self.outcomes[reader][0] != choice:
            try:
                self.outcomes[reader] = choice, reader(self.data, self.name, *choice)
            except JoinlabError as error:
                self.outcomes[reader] = choice, str(error)
        _, outcome = self.outcomes[reader]
        if isinstance(outcome, str):
            raise JoinlabError(outcome)
        return cast(T, outcome)


def _uploaded(label: str, slot: str) -> _Upload | None:
    """A file is kept until it is removed or replaced."""
    uploads: dict[str, _Upload] = _kept("uploads")

    def forget() -> None:
        uploads.pop(slot, None)

    file = st.file_uploader(label, key=f"own-file-{slot}", on_change=forget)
    if file and slot not in uploads:
        uploads[slot] = _Upload(file.getvalue(), file.name)
    if slot in uploads and not file:
        st.text(f"Still using {uploads[slot].name}")
    return uploads.get(slot)
