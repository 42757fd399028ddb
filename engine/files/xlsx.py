"""A sheet of an Excel workbook, read by calamine."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal
from itertools import dropwhile, islice
from typing import NamedTuple

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetVisibleEnum,
)

from engine.common.errors import JoinlabError
from engine.common.words import unknown
from engine.files.content import check_bytes
from engine.files.grid import HEAD_ROWS, Loaded, read_grid
from engine.files.header import find_header
from engine.tables.cells import cell_text
from engine.tables.table import check_size, folded

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')


class _Sheet(NamedTuple):
    title: str
    cells: CalamineSheet
    columns: list[str]


def read_xlsx(data: bytes, name: str, source: str, wanted: str | None = None) -> Loaded:
    """The `wanted` sheet, or else the first visible one that has rows and columns."""
    with _opened(data, source) as book:
        sheets = _sheets(book)
        titles = {folded(title): title for title in book.sheet_names}
        if wanted is not None and folded(wanted) not in titles:
            raise JoinlabError(f"{source}: {unknown('sheet', wanted, book.sheet_names)}")
        if wanted is None and not sheets:
            raise JoinlabError(f"{source} is empty: none of its sheets has a cell with a value.")
        title = sheets[0].title if wanted is None else titles[folded(wanted)]
        loaded = (each.cells for each in sheets if each.title == title)
        sheet = next(loaded, None) or book.get_sheet_by_name(title, load_merged_cells=False)
    others = [other for other in sheets if other.title != title]
    is_one_of_several = wanted or any(other.cells.height > 1 for other in others)
    place = f"{source}:{title}" if is_one_of_several else source
    name = name if wanted is None else title
    text = set(range(sheet.end[1] + 1 if sheet.end else 0))
    rows = _rows(sheet, text)
    table, notes = read_grid(rows, name, place, lambda index: f"{place}, row {index + 1}", text)
    table.elsewhere = {
        folded(column): f"Sheet {title!r} was read, and sheet {other.title!r} has that column: "
        f"choose it, in a command as {source}:{other.title}."
        for other in reversed(others)
        for column in filter(None, other.columns)
    }
    if others and wanted is None:
        notes = (f"{source} has several sheets; {title!r} was read.", *notes)
    return Loaded(table, notes)


def sheets_with_data(data: bytes, source: str) -> list[str]:
    with _opened(data, source) as book:
        return [sheet.title for sheet in _sheets(book) if sheet.cells.height > 1]


@contextmanager
def _opened(data: bytes, source: str) -> Iterator[CalamineWorkbook]:
    try:
        _check_extent(zipfile.ZipFile(io.BytesIO(data)), source)
        yield CalamineWorkbook.from_filelike(io.BytesIO(data))
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise JoinlabError(
            f"{source} is not a table, or is a damaged workbook. Save it again as xlsx or CSV."
        ) from None


def _sheets(book: CalamineWorkbook) -> list[_Sheet]:
    """The visible sheets that hold something, with covers and notes after the tables."""
    found = []
    for about in book.sheets_metadata:
        if about.visible == SheetVisibleEnum.Visible:
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            if head := list(islice(dropwhile(_is_blank, _rows(sheet)), HEAD_ROWS)):
                found.append(_Sheet(sheet.name, sheet, find_header(head)[1]))
    return sorted(found, key=lambda sheet: (sheet.cells.height < 2, sheet.cells.width < 2))


def _rows(sheet: CalamineSheet, text: set[int] | None = None) -> Iterator[list[str]]:
    """A column's position is taken out of `text` when it shows a cell that is not text."""
    if sheet.start:
        margin = [""] * sheet.start[1]  # so that messages count columns from A
        for cells in sheet.iter_rows(preserve_errors=True):
            if text:
                text -= {at for at, c in enumerate(cells, len(margin)) if not isinstance(c, str)}
            row = [_text(cell) for cell in cells]
            yield margin + row if any(row) else []


def _is_blank(row: list[str]) -> bool:
    return not "".join(row).strip()


def _check_extent(archive: zipfile.ZipFile, source: str) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would exhaust memory."""
    check_bytes(f"{source}, unpacked,", sum(part.file_size for part in archive.infolist()))
    for part in archive.namelist():
        last_row, letters = 0, {b"A"}
        for cell in _FILLED_CELL.finditer(archive.read(part) if part.endswith(".xml") else b""):
            letters.add(cell[1])
            last_row = max(last_row, int(cell[2]))
        last = max(letters, key=lambda column: (len(column), column))
        width = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(last[::-1]))
        check_size(f"{source}, which reaches cell {last.decode()}{last_row},", last_row, width)


def _text(cell: object) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, CellError):
        return cell.value
    if isinstance(cell, bool):
        return str(cell).upper()  # as the sheet shows it, and saves it in CSV
    if isinstance(cell, float):  # the decimal that was typed, not the nearest binary fraction
        return format(Decimal(repr(cell).removesuffix(".0")), "f")
    return str(cell_text(cell) if isinstance(cell, datetime) else cell)
