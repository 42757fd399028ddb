"""From rows of text cells, as a CSV file or a sheet holds them, to a table."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.arrays import Ints
from engine.cells import TEXT
from engine.errors import JoinlabError
from engine.keys import NUMBER
from engine.table import Table, check_names, check_size
from engine.words import counted

Row = Sequence[str]
Place = Callable[[int], str]  # from a row's index to words such as "staff.csv, line 3"

HEAD_ROWS = 50
_BATCH_CELLS = 50_000


class Loaded(NamedTuple):
    table: Table
    notes: tuple[str, ...]  # whatever the reader decided that the user may want to check


def read_grid(rows: Iterable[Row], name: str, source: str, place: Place) -> Loaded:
    rows = iter(rows)
    blank = 0
    for first in rows:
        if any(cell.strip() for cell in first):
            break
        blank += 1
    else:
        raise JoinlabError(f"{source} is empty. It needs a row of column names, then the rows.")
    head = [first, *islice(rows, HEAD_ROWS)]
    at = _header_index([[cell.strip() for cell in row] for row in head])
    header = [" ".join(cell.split()) if "\n" in cell else cell.strip() for cell in head[at]]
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

    table = pa.table(used)
    skipped = [f"{header_place} holds the column names; what is above it was skipped."] * (at > 0)
    doubts = _doubts(table, header, source)
    return Loaded(Table(name, table.to_pandas()), (*skipped, *doubts))


def _doubts(table: pa.Table, header: Row, source: str) -> Iterator[str]:
    """Rows that may not be what they were taken for. None is dropped on a guess."""
    if all(re.match(NUMBER, cell) for cell in header):
        yield f"{source} starts with a row of numbers, which was read as the column names."
    tops = [column[:HEAD_ROWS].to_pylist() for column in table.columns]
    above_numbers = [
        top[0] for top in tops if len(top) > 3 and all(re.match(NUMBER, c or "0") for c in top[1:])
    ]
    if any(above_numbers) and not any(re.search(r"\d", cell or "") for cell in above_numbers):
        yield f"{source}: the first row looks like units or a second header. It is joined as a row."
    if len(table) and re.fullmatch(r"(?i)(grand )?totals?:?|sum", str(table[0][-1])):
        yield f"{source}: the last row looks like totals. It is joined as a row."


def _header_index(head: list[list[str]]) -> int:
    """The first row, unless it is plainly a title: taking data for a title would lose rows."""
    filled = [[cell for cell in row if cell] for row in head]
    for at in range(1, len(head)):
        above, cells = [row for row in filled[:at] if row], filled[at]
        below = [row for row in head[at + 1 :] if any(row)]
        numbers = sum(bool(re.match(NUMBER, cell)) for cell in cells)
        if not below or numbers == len(cells):
            continue
        set_apart, widest = not filled[at - 1], max(map(len, above))
        if len(cells) > widest and len(below[0]) >= len(cells):
            only_titles = widest == 1 and any(head[0][: head[at].index(cells[0]) + 1])
            fewer_fields = not numbers and len(head[0]) < min(map(len, below))
            named_fully = sum(map(bool, head[0][1:])) == len(head[0]) - 1 >= len(head[at]) - 1
            if (only_titles or set_apart or fewer_fields) and not named_fully:
                return at
        # Where the title is as wide as the table, only its wording and the gap set it apart.
        is_phrase = len(above) == 1 and " " in above[0][0] and " " not in "".join(cells)
        is_title = is_phrase and (widest == 1 or re.search(r"\d{4}", above[0][-1]))
        if set_apart and is_title and not re.search(r"\d", "".join(cells)):
            return at
    return 0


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
        raise JoinlabError(
            f"{place(first_index + at)} has {counted(len(row), 'cell')} where the header has "
            f"{named}: {' | '.join(row)[:60]!r}. {fix}, or remove the row."
        )

    starts, lengths = starts[keep], lengths[keep]
    return [
        cells.take(
            pa.array(starts + at, mask=(lengths <= at) | ~filled.take(starts + at, mode="clip"))
        )
        for at in range(len(header))
    ]
