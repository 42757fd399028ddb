"""A table from a file or from typed text. The content decides the format, not the extension."""

import re
from pathlib import Path, PurePath

import pandas as pd

from engine.common import limits
from engine.common.errors import JoinlabError
from engine.files.content import check_bytes, file_bytes, split_sheet
from engine.files.grid import Loaded
from engine.tables.table import Table

_ZIP = b"PK\x03\x04"


def read_path(path: str | Path) -> Loaded:
    file, sheet = split_sheet(path)
    return read_bytes(file_bytes(file), file.name, sheet)


def read_bytes(data: bytes, file_name: str, sheet: str | None = None) -> Loaded:
    """CSV, TSV, xlsx or Parquet. The table is named after the file, or the sheet if given."""
    check_bytes(file_name, len(data))
    name = PurePath(file_name).stem
    if sheet is not None and not data.startswith(_ZIP):
        raise JoinlabError(f"{file_name} is not a workbook, so it has no sheet {sheet[:40]!r}.")
    # Each reader is imported when needed, as its library takes longer to load than a file.
    if data.startswith(b"PAR1") and b"\0" in data:
        from engine.files.parquet import read_parquet

        return read_parquet(data, name, file_name)
    if data.startswith(_ZIP):
        from engine.files.xlsx import read_xlsx

        return read_xlsx(data, name, file_name, sheet)
    from engine.files.delimited import read_csv

    return read_csv(data, name, file_name)


def sheet_names(data: bytes, file_name: str) -> list[str]:
    """A workbook's sheets that have data, the likeliest first. Other files have none."""
    if not data.startswith(_ZIP):
        return []
    from engine.files.xlsx import sheets_with_data

    return sheets_with_data(data, file_name)


def read_pasted(text: str, name: str) -> Loaded:
    """Cells copied from a spreadsheet, or CSV, with the column names in the first row."""
    from engine.files.delimited import read_delimited

    # A spreadsheet copies with tabs, and leaves the commas in a lone column unquoted.
    copied = "\t" in text or not re.match(r"\s*.*[,;|]", text)
    return read_delimited(text, name, name, "\t" if copied else "")


def read_keys(text: str, name: str) -> Loaded:
    """A list of keys as a table with the one column `key`.

    Commas, semicolons, tabs and line ends part the keys; where there are none, spaces do.
    """
    text = text.strip()
    if not text:
        raise JoinlabError(f"{name} has no keys. Type some, such as: 3, 1, 4, 1, 5")
    check_bytes(name, len(text))
    separator = r"[,;]? ?[\r\n]+|[,;\t]" if re.search(r"[,;\t\n]", text) else r"\s+"
    parts = re.split(separator, text, maxsplit=limits.MAX_ROWS)
    keys = [part.strip() or None for part in (parts if parts[-1] else parts[:-1])]
    return Loaded(Table(name, pd.DataFrame({"key": keys}, dtype="str"), untyped=["key"]), ())
