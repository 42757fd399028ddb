"""Tables written as CSV or Parquet."""

import codecs
import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.errors import JoinlabError
from engine.tables.cells import TEXT, as_arrow, as_text, column_text, joined_bytes

TABLE_FORMATS = ("csv", "parquet")
_CSV_BATCH_ROWS = 100_000
_WAITING_BYTES = 50_000_000  # in memory; any more wait in a temporary file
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
        _write_csv(_csv_pieces(first, frames), file)
        return
    import pyarrow.parquet as pq  # only now, as most commands write none

    opening = _typed_table(first)
    with pq.ParquetWriter(file, opening.schema) as writer:
        for table in chain([opening], map(_typed_table, frames)):
            writer.write_table(table.cast(opening.schema))


def escaped_cell(frame: pd.DataFrame) -> str | None:
    """The first name or cell, if any, that gets an apostrophe in CSV."""
    names = pa.array(map(str, frame.columns), TEXT)
    for column in chain([names], (as_arrow(column) for _, column in frame.items())):
        if column.type == TEXT and (formulas := _formulas(column)) is not None:
            return str(column.filter(formulas)[0].as_py())
    return None


def _write_csv(pieces: Iterator[bytes], file: BinaryIO) -> None:
    """Excel shows accents only after a byte-order mark, which trips up some other programs.

    So plain ASCII gets none, and the text waits until it is known whether it needs one.
    """
    with SpooledTemporaryFile(_WAITING_BYTES) as waiting:
        for piece in pieces:
            waiting.write(piece)
            if not piece.isascii():
                file.write(codecs.BOM_UTF8)
                break
        waiting.seek(0)
        shutil.copyfileobj(waiting, file)
    file.writelines(pieces)


def _csv_pieces(first: pd.DataFrame, others: Iterator[pd.DataFrame]) -> Iterator[bytes]:
    yield _csv_lines([pa.array([str(name)], TEXT) for name in first.columns])
    for frame in chain([first], others):
        for start in range(0, len(frame), _CSV_BATCH_ROWS):
            rows = frame.iloc[start : start + _CSV_BATCH_ROWS]
            yield _csv_lines([as_arrow(column) for _, column in rows.items()])


def _csv_lines(columns: list[pa.Array]) -> bytes:
    comma, nothing, line_end = (pa.scalar(text, TEXT) for text in (",", "", "\n"))
    null = '""' if len(columns) == 1 else ""  # readers skip an empty line
    cells = [_csv_cells(column).fill_null(null) for column in columns]
    lines = pc.binary_join_element_wise(*cells, comma)
    return joined_bytes(pc.binary_join_element_wise(lines, nothing, line_end))


def _csv_cells(column: pa.Array) -> pa.Array:
    if column.type != TEXT:
        return as_text(column)
    if (formulas := _formulas(column)) is not None:
        column = pc.if_else(formulas, pc.utf8_replace_slice(column, 0, 0, "'"), column)
    content = joined_bytes(column.drop_null())  # far quicker to search than each cell
    special = pc.not_equal(column, pc.utf8_trim_whitespace(column))  # a reader would trim it
    if any(mark.encode() in content for mark in _QUOTED):
        special = pc.or_(special, pc.match_substring_regex(column, f"[{_QUOTED}]"))
    if pc.any(special).as_py():
        quote, nothing = pa.scalar('"', TEXT), pa.scalar("", TEXT)
        doubled = pc.replace_substring(column, '"', '""')
        quoted = pc.binary_join_element_wise(quote, doubled, quote, nothing)
        column = pc.if_else(special, quoted, column)
    return column


def _formulas(column: pa.Array) -> pa.Array | None:
    """The cells that a spreadsheet would run, unless an apostrophe came first. None if none."""
    content = joined_bytes(column.drop_null())
    if not any(sign in content for sign in b"=+-@\t\r"):
        return None
    formula = pc.match_substring_regex(column, r"^(\s*[=+\-@]|[\t\r])")
    number = pc.match_substring_regex(column, r"^[+-](\d+([.,]\d*)?|\.\d+)([eE][+-]?\d+)?$")
    found = pc.and_not(formula, number)
    return found if pc.any(found).as_py() else None


def _typed_table(frame: pd.DataFrame) -> pa.Table:
    return pa.table({str(name): _typed(column) for name, column in frame.items()})


def _typed(column: "pd.Series[Any]") -> pa.Array:
    """A column of mixed types, such as a key taken from both sides, is written as text."""
    return column_text(column) if column.dtype == object else pa.array(column)
