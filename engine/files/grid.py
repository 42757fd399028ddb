"""From rows of text cells, as a CSV file or a sheet holds them, to a table."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.arrays import Ints
from engine.common.errors import JoinlabError
from engine.common.words import counted
from engine.files.header import Row, find_header, is_export_detail
from engine.files.totals import ends_in_sums, has_totals_label
from engine.tables.cells import TEXT
from engine.tables.spelling import NUMBER
from engine.tables.table import Table, check_names, check_size

Place = Callable[[int], str]  # from a row's index to words such as "staff.csv, line 3"

HEAD_ROWS = 50
_TITLE_ROWS = 10
_BATCH_CELLS = 50_000


class Loaded(NamedTuple):
    table: Table
    notes: tuple[str, ...]  # whatever the reader decided that the user may want to check


def read_grid(
    rows: Iterable[Row], name: str, source: str, place: Place, text: Container[int] = ()
) -> Loaded:
    """`text` has the positions of the columns that are typed as text, once the rows are read."""
    rows = iter(rows)
    blank = 0
    for first in rows:
        if any(cell.strip() for cell in first):
            break
        blank += 1
    else:
        raise JoinlabError(f"{source} is empty. It needs a row of column names, then the rows.")
    head = [first, *islice(rows, HEAD_ROWS)]
    at, header = find_header(head)
    names = [cell or f"column {number}" for number, cell in enumerate(header, 1)]
    check_size(source, 0, len(names))
    header_place = place(blank + at)
    check_names(header_place, names)

    body = chain(head[at + 1 :], rows)
    batches, index, kept = [], blank + at + 1, 0
    for cells, offsets in _batches(body, _BATCH_CELLS // len(header)):
        batches.append(_columns(cells, offsets, header, place, index))
        index, kept = index + len(offsets) - 1, kept + len(batches[-1][0])
        check_size(source, kept, len(header))
    columns = map(pa.chunked_array, zip(*batches, strict=True))
    used = {
        name: column.combine_chunks()
        for name, given, column in zip(names, header, columns, strict=True)
        if given or column.null_count < kept
    }

    read = pa.table(used)
    notes = [f"{header_place} holds the column names; what is above it was skipped."] * (at > 0)
    if has_totals_label(read) and ends_in_sums(read):
        read = read.slice(0, kept - 1)
        notes.append(f"{source}: the last row holds the totals of its columns, and was left out.")
    untyped = [column for position, column in enumerate(names) if position not in text]
    table = Table(name, read.to_pandas(), untyped)
    if at:
        table.header_guess = f"The header was guessed: {header_place}."
    return Loaded(table, (*notes, *_doubts(read, header, source)))


def _doubts(table: pa.Table, header: Row, source: str) -> Iterator[str]:
    """Rows that may not be what they were taken for. None is dropped on a guess."""
    if all(re.match(NUMBER, cell) for cell in header):
        yield f"{source} starts with a row of numbers, which was read as the column names."
    elif is_export_detail(header) or 2 * sum(map(bool, header)) <= table.num_columns:
        yield (
            f"{source}: the row that was read as the column names may be a title or export "
            "details. If so, remove the rows above the real names."
        )
    tops = [column[:HEAD_ROWS].to_pylist() for column in table.columns]
    above_numbers = [
        top[0] for top in tops if len(top) > 3 and all(re.match(NUMBER, c or "0") for c in top[1:])
    ]
    if any(above_numbers) and not any(re.search(r"\d", cell or "") for cell in above_numbers):
        yield f"{source}: the first row looks like units or a second header. It is joined as a row."
    if has_totals_label(table):
        yield (
            f"{source}: the last row looks like totals, but does not hold the sums of the rows "
            "above it. It is joined as a row."
        )


def _batches(rows: Iterator[Row], size: int) -> Iterator[tuple[list[str], Ints]]:
    """Cells end to end, and the edges of their rows. Lists of rows would busy the collector."""
    while True:
        cells: list[str] = []
        offsets = [0]
        for row in islice(rows, size):
            cells += row
            offsets.append(len(cells))
        yield cells, np.array(offsets)
        if len(offsets) <= size:
            return


def _columns(
    batch: list[str], offsets: Ints, header: Row, place: Place, first_index: int
) -> list[pa.Array]:
    """A batch of rows as trimmed columns, without its empty rows."""
    cells = pc.utf8_trim_whitespace(pa.array(batch, TEXT))
    starts, lengths = offsets[:-1], np.diff(offsets)
    filled = pc.binary_length(cells).to_numpy() > 0
    filled_before = np.concatenate([[0], np.cumsum(filled)])
    keep = filled_before[offsets[1:]] > filled_before[starts]
    if len(header) == 1:
        keep |= lengths == 1  # one empty cell, as opposed to an empty line, is a NULL

    named = max(number for number, cell in enumerate(header, 1) if cell)
    header_ends = starts + np.minimum(lengths, len(header))
    ragged = keep & ((lengths < named) | (filled_before[offsets[1:]] > filled_before[header_ends]))
    if ragged.any():
        at = int(ragged.argmax())
        row = batch[offsets[at] : offsets[at + 1]]
        short = len(row) < named
        fix = "Add the missing separators" if short else "Quote cells that hold a separator"
        may_be_header = not short and first_index + at < _TITLE_ROWS
        raise JoinlabError(
            f"{place(first_index + at)} has {counted(len(row), 'cell')} where the header has "
            f"{named}: {' | '.join(row)[:60]!r}. {fix}, or remove the row."
            + " If it names the columns, remove the rows above it."
            * may_be_header
        )

    starts, lengths = starts[keep], lengths[keep]
    return [
        cells.take(
            pa.array(starts + at, mask=(lengths <= at) | ~filled.take(starts + at, mode="clip"))
        )
        for at in range(len(header))
    ]
