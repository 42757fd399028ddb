"""Tables written as CSV or Parquet."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.errors import JoinlabError
from engine.tables.cells import TEXT, as_arrow, as_text, column_text, joined_bytes

TABLE_FORMATS = ("csv", "parquet")
_CSV_BATCH_ROWS = 100_000
_QUOTED = '",;\t\r\n'


def table_format(path: str | Path) -> str:
    if (suffix := Path(path).suffix.lower()[1:]) not in TABLE_FORMATS:
        raise JoinlabError(f"Cannot tell the format of {path}. End its name in .csv or .parquet.")
    return suffix


def write_table(frames: Iterable[pd.DataFrame], file: BinaryIO, format: str) -> None:
    """Write one or more frames with the same columns as one table, holding one at a time."""
    frames = iter(frames)
    first = next(frames)
    if format == "csv":
        file.write(_csv_lines([pa.array([str(name)], TEXT) for name in first.columns]))
        for frame in chain([first], frames):
            for start in range(0, len(frame), _CSV_BATCH_ROWS):
                rows = frame.iloc[start : start + _CSV_BATCH_ROWS]
                file.write(_csv_lines([as_arrow(column) for _, column in rows.items()]))
        return
    import pyarrow.parquet as pq  # only now, as most commands write none

    opening = _typed_table(first)
    with pq.ParquetWriter(file, opening.schema) as writer:
        for table in chain([opening], map(_typed_table, frames)):
            writer.write_table(table.cast(opening.schema))


def _csv_lines(columns: list[pa.Array]) -> bytes:
    comma, nothing, line_end = (pa.scalar(text, TEXT) for text in (",", "", "\n"))
    null = '""' if len(columns) == 1 else ""  # readers skip an empty line
    cells = [_csv_cells(column).fill_null(null) for column in columns]
    lines = pc.binary_join_element_wise(*cells, comma)
    return joined_bytes(pc.binary_join_element_wise(lines, nothing, line_end))


def _csv_cells(column: pa.Array) -> pa.Array:
    if column.type != TEXT:
        return as_text(column)
    content = joined_bytes(column.drop_null())  # far quicker to search than each cell
    # A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
    if any(sign in content for sign in b"=+-@\t\r"):
        formula = pc.match_substring_regex(column, r"^(\s*[=+\-@]|[\t\r])")
        number = pc.match_substring_regex(column, r"^[+-](\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?$")
        marked = pc.utf8_replace_slice(column, 0, 0, "'")
        column = pc.if_else(pc.and_not(formula, number), marked, column)
    if any(mark.encode() in content for mark in _QUOTED):
        special = pc.match_substring_regex(column, f"[{_QUOTED}]")
        quote, nothing = pa.scalar('"', TEXT), pa.scalar("", TEXT)
        doubled = pc.replace_substring(column, '"', '""')
        quoted = pc.binary_join_element_wise(quote, doubled, quote, nothing)
        column = pc.if_else(special, quoted, column)
    return column


def _typed_table(frame: pd.DataFrame) -> pa.Table:
    return pa.table({str(name): _typed(column) for name, column in frame.items()})


def _typed(column: "pd.Series[Any]") -> pa.Array:
    """A column of mixed types, such as a key taken from both sides, is written as text."""
    return column_text(column) if column.dtype == object else pa.array(column)
