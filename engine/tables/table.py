"""A named input of a join."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common import limits
from engine.common.errors import JoinlabError
from engine.common.words import counted
from engine.tables.cells import TEXT, as_arrow, as_text, holds_strings, joined_bytes

SIDES = "RST"  # the inputs, as the books name them
_HEADER_ROWS = 9  # under a title or a row of groups, the real column names may be this far down
# Arrow cannot take rows from a view.
_VIEWS = {pd.ArrowDtype(pa.string_view()): TEXT, pd.ArrowDtype(pa.binary_view()): pa.large_binary()}


class Table:
    """Equal by name and content. Later changes to the caller's DataFrame do not reach it.

    A CSV file cannot say whether 3.10 is a number or a label, so its columns are `untyped`.
    Any other column of strings is text because its source says so.
    """

    def __init__(self, name: str, frame: pd.DataFrame, untyped: Iterable[str] = ()) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise JoinlabError(
                f"{name} must be a DataFrame, not a {type(frame).__name__}. "
                "For a file, give engine.read(path)."
            )
        self.name = name
        self.elsewhere = ""  # where else the file has columns, for the message about a missing one
        self.columns = [str(column) for column in frame.columns]
        self.untyped = frozenset(untyped).intersection(self.columns)
        check_size(name, *frame.shape)
        check_names(name, self.columns)
        self._index_names = [str(level) for level in frame.index.names if level is not None]
        self.frame = frame.reset_index(drop=True)  # pandas copies the data only on a write
        self.frame.columns = pd.Index(self.columns)
        for column, dtype in zip(self.columns, frame.dtypes, strict=True):
            if isinstance(dtype, pd.SparseDtype):  # which an outer join could not pad
                self.frame[column] = self.frame[column].to_numpy()
            elif isinstance(dtype, pd.ArrowDtype) and dtype in _VIEWS:
                plain = pa.array(self.frame[column]).cast(_VIEWS[dtype])
                self.frame[column] = pd.arrays.ArrowExtensionArray(plain)

    def __len__(self) -> int:
        return len(self.frame)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Table) and self.digest == other.digest)

    def __hash__(self) -> int:
        return int(self.digest[:15], 16)

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {counted(len(self), 'row')})"

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.name, len(self), self.columns)).encode())
        digest.update(repr(sorted(self.untyped)).encode())
        for _, column in self.frame.items():
            digest.update(repr(column.dtype).encode())
            if column.dtype == object:  # 1 and "1" are spelled alike
                digest.update(repr([type(cell).__name__ for cell in column]).encode())
            values = as_arrow(column)
            if values.type != TEXT and not values.null_count:
                digest.update(values.to_numpy().tobytes())
            elif len(values):
                texts = as_text(values)
                digest.update(pc.binary_length(texts).fill_null(-1).to_numpy().tobytes())
                digest.update(joined_bytes(texts.drop_null()))
        return digest.hexdigest()

    def is_text(self, column: str) -> bool:
        """Whether the column is typed as text."""
        return column not in self.untyped and holds_strings(self.frame[column])

    def column(self, name: str) -> str:
        """The column that a typed name means: exactly, or else ignoring case and padding."""
        found = self.columns_named(name)
        if len(found) == 1:
            return found[0]
        problem = "several columns like" if found else "no column"
        choices = listed_columns(found or self.columns)
        why = "" if found else self.why_missing(name)
        raise JoinlabError(f"{self.name} has {problem} {name[:60]!r}. Choose from: {choices}.{why}")

    def columns_named(self, name: str) -> list[str]:
        if name in self.columns:
            return [name]
        return self._by_folded_name.get(folded(name), [])

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for column in self.columns:
            names.setdefault(folded(column), []).append(column)
        return names

    def why_missing(self, name: str, in_cells: bool = True) -> str:
        """A sentence to append, if there is a likely cause."""
        if name in self._index_names:
            return " That name is in the index: make it a column with reset_index()."
        top = self.frame.head(_HEADER_ROWS).to_numpy(object).flat
        why = f" {self.elsewhere}" if self.elsewhere else ""
        if len(self.columns) == 1 and " " in self.columns[0]:
            why += " If spaces part its columns, set separator to space."
        if in_cells and folded(name) in (folded(cell) for cell in top if isinstance(cell, str)):
            why += " A cell has that text: if its row names the columns, set header to that row."
        return why


def as_table(name: str, given: "pd.DataFrame | Table") -> Table:
    """A table that was read from a file keeps its own name."""
    return given if isinstance(given, Table) else Table(name, given)


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse a table that is past a limit. Readers call it before they load the rest."""
    for size, limit, unit in (
        (rows, limits.MAX_ROWS, "rows"),
        (columns, limits.MAX_COLUMNS, "columns"),
        (rows * columns, limits.MAX_CELLS, "cells"),
    ):
        if size > limit:
            raise JoinlabError(
                f"{name} has at least {size:,} {unit}, and the limit is {limit:,}. "
                "Keep only the rows and columns that you need."
            )


def check_names(place: str, columns: Sequence[str]) -> None:
    if not columns:
        raise JoinlabError(f"{place} has no columns. A table needs at least its key.")
    for name, count in Counter(columns).items():
        if count > 1:
            places = " and ".join(str(at) for at, c in enumerate(columns, 1) if c == name)
            raise JoinlabError(
                f"{place}: columns {places} are both named {name[:60]!r}. Rename or remove one."
            )


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def listed_columns(columns: Sequence[str]) -> str:
    return ", ".join(name[:40] for name in columns[:20]) + (", …" if len(columns) > 20 else "")
