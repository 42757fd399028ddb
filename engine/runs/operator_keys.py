"""Which columns an operator compares."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.common.errors import JoinlabError
from engine.tables.key_columns import key_columns
from engine.tables.table import Table

if TYPE_CHECKING:
    from engine.algorithms.operators.definition import Operator


def operator_columns(
    operator: "Operator", tables: Sequence[Table], on: str | Sequence[str] | None
) -> list[tuple[str, ...]]:
    """Each column's name in every input. Given two tables, a one-input operator uses the first."""
    used = tables[: operator.inputs]
    if not on and operator.whole_rows:
        if len({len(table.columns) for table in used}) > 1:
            sizes = " and ".join(f"{table.name} has {len(table.columns)}" for table in used)
            raise JoinlabError(
                f"{operator.title} compares whole rows, which need as many columns: {sizes}. "
                "Name the columns to compare with on."
            )
        return list(zip(*(table.columns for table in used), strict=True))
    if operator.inputs == 3:
        return _of_three(tables, on)
    if not on and len(tables[0].columns) > 1:
        choices = ", ".join(name[:40] for name in tables[0].columns[:20])
        raise JoinlabError(f"Say which columns to group on. Choose from: {choices}.")
    pairs = key_columns(tables[0], used[-1], _left_names(tables, on) if len(used) == 1 else on)
    return list(dict.fromkeys(pair[: operator.inputs] for pair in pairs))


def _left_names(tables: Sequence[Table], on: str | Sequence[str] | None) -> Sequence[str] | None:
    if len(tables) == 2 and on and "=" in "".join(on):  # a join's key
        return [left for left, _ in key_columns(tables[0], tables[1], on)]
    return on


def _of_three(tables: Sequence[Table], on: str | Sequence[str] | None) -> list[tuple[str, ...]]:
    items = on.split(",") if isinstance(on, str) else on
    found = []
    for item in items or key_columns(tables[0], tables[1], None)[0][:1]:
        names = [item] if tables[0].columns_named(item) else item.split("=")
        if len(names) not in (1, 3):
            raise JoinlabError(
                "A three-way join has one key for all three tables: give KEY, or KEY=KEY=KEY. "
                "For a different key between each two, use `joinlab chain`."
            )
        found.append(tuple(map(Table.column, tables, names * 3)))
    return found
