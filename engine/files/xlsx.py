"""The first visible sheet of an Excel workbook that has rows and columns, read by calamine."""

import io
import re
import zipfile
import zlib
from datetime import datetime
from decimal import Decimal

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from engine.cells import cell_text
from engine.errors import JoinlabError
from engine.files.content import check_bytes
from engine.files.grid import Loaded, read_grid
from engine.table import check_size

_FILLED_CELL = re.compile(rb' r="([A-Z]{1,7})(\d{1,10})"[^>/]*>')


def read_xlsx(data: bytes, name: str, source: str) -> Loaded:
    try:
        _check_extent(zipfile.ZipFile(io.BytesIO(data)), source)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(title, load_merged_cells=False) for title in titles)
        sheet = max(sheets, key=lambda s: (min(s.height, 2), min(s.width, 2)), default=None)
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError):
        raise JoinlabError(
            f"{source} is not a table, or is a damaged workbook. Save it again as xlsx or CSV."
        ) from None
    if sheet is None or not sheet.start:
        raise JoinlabError(f"{source} is empty: none of its sheets has a cell with a value.")
    notes = [f"{source} has several sheets; {sheet.name!r} was read."] if len(titles) > 1 else []
    rows = ([_text(cell) for cell in row] for row in sheet.iter_rows(preserve_errors=True))
    margin = [""] * sheet.start[1]  # so that messages count columns from A
    grid = (margin + row if any(row) else [] for row in rows)
    table, doubts = read_grid(grid, name, source, lambda index: f"{source}, row {index + 1}")
    return Loaded(table, (*notes, *doubts))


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
