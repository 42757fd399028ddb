"""What a chain joins: tables in a row, each tied to the next by a key."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from engine.common.errors import JoinlabError
from engine.common.limits import MAX_TREE_TABLES
from engine.tables.key_columns import key_columns
from engine.tables.keys import each_type, read_key
from engine.tables.readings import KeyType, Side
from engine.tables.table import Table

Key = list[tuple[str, str]]


@dataclass(frozen=True, eq=False)
class Query:
    """A column's name means the same in every table, so any order gives the same columns."""

    tables: list[Table]
    keys: list[Key]  # between each table and the next
    terms: pd.CategoricalDtype | None = None  # for a graph: what each number stands for

    def key_types(self, key_type: Sequence[KeyType]) -> list[tuple[KeyType, ...]]:
        """For each join, how its key compares.

        It is decided on the stored tables, so that every order of the joins gives the same rows.
        A column that takes part in two joins makes them one key, with one entry in `key_type`.
        """
        tied: list[set[tuple[int, str]]] = []  # for each key, its tables' numbers and columns
        for nth, key in enumerate(self.keys):
            for a, b in key:
                if not (found := [columns for columns in tied if (nth, a) in columns]):
                    tied.append(set())
                (found or tied)[-1].update([(nth, a), (nth + 1, b)])
        types = each_type(key_type, len(tied))
        decided = list(types)
        for at, columns in enumerate(tied):
            sides = [Side.of(self.tables[nth], name) for nth, name in sorted(columns)]
            if any(side.column.dtype.kind != "i" for side in sides):
                decided[at] = read_key([sides], types, at=at)[0].key_type
        type_of = {column: decided[at] for at, columns in enumerate(tied) for column in columns}
        return [tuple(type_of[nth, a] for a, _ in key) for nth, key in enumerate(self.keys)]

    def spelled(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Rows of the result, with a graph's terms in place of their numbers."""
        if self.terms is None:
            return rows
        columns = {
            name: pd.Categorical.from_codes(numbers - 1, dtype=self.terms, validate=False)
            for name, numbers in rows.items()
        }
        return pd.DataFrame(columns, copy=False)


def check_length(count: int, unit: str) -> None:
    if not 2 <= count <= MAX_TREE_TABLES:
        raise JoinlabError(f"A chain joins 2 to {MAX_TREE_TABLES} {unit}, not {count:,}.")


def table_query(tables: Sequence[Table], on: str | Sequence[str] | None = None) -> Query:
    """`on` has a KEY[=KEY][,…] for each join, or one for all. With none, keys are suggested."""
    check_length(len(tables), "tables")
    joins = len(tables) - 1
    named: list[str | None] = [on] if on is None or isinstance(on, str) else list(on)
    if len(named) not in (1, joins):
        raise JoinlabError(
            f"{len(tables)} tables need a key for each of {joins} joins, or one for all, "
            f"and {len(named)} are given."
        )
    renamed, keys = [tables[0]], []
    names = {column: column for column in tables[0].columns}
    for nth, table in enumerate(tables[1:]):
        key, before = key_columns(tables[nth], table, named[nth % len(named)]), names
        taken = {column for earlier in renamed for column in earlier.columns}
        names = {}
        for column in table.columns:
            if (column, column) in key:
                names[column] = before[column]
            else:
                wanted = f"{table.name}.{column}" if column in taken else column
                names[column] = unused(wanted, taken | set(names.values()))
        untyped = [names[column] for column in table.untyped]
        renamed.append(Table(table.name, table.frame.rename(columns=names), untyped))
        keys.append([(before[a], names[b]) for a, b in key])
    return Query(renamed, keys)


def unused(name: str, taken: set[str]) -> str:
    numbered = (f"{name}_{number}" for number in range(2, len(taken) + 3))
    return next(each for each in (name, *numbered) if each not in taken)
