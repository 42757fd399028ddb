"""A last row of totals. Its label alone proves nothing: Total is also a company."""

import math
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_LABEL = re.compile(r"(?i)(grand |sub-?)?(totals?|sum)\b[^\d]{0,20}")
_SIGNS = r"\s'$€£¥%"


def has_totals_label(table: pa.Table) -> bool:
    return any(_LABEL.fullmatch(cell) for cell, _ in _last_row(table)[:1])


def ends_in_sums(table: pa.Table) -> bool:
    """Whether each cell after that label is the sum of the numbers above it."""
    columns = [column for _, column in _last_row(table)[1:]]
    return bool(columns) and all(_is_sum(each, ".") or _is_sum(each, ",") for each in columns)


def _last_row(table: pa.Table) -> list[tuple[str, pa.Array]]:
    return [(cell, c) for c in table.columns if len(c) and (cell := c[-1].as_py())]


def _is_sum(column: pa.Array, decimal_mark: str) -> bool:
    """Like a spreadsheet's SUM, it passes over text. One number alone would prove too little."""
    grouping = "," if decimal_mark == "." else "."
    bare = pc.replace_substring_regex(column, f"[{_SIGNS}{grouping}]", "")
    bare = pc.replace_substring(bare, decimal_mark, ".")
    is_number = pc.match_substring_regex(bare, r"^-?\d{1,30}(\.\d+)?$")
    if not is_number[-1].as_py():
        return False
    numbers = bare.filter(is_number).cast(pa.float64()).to_numpy()
    parts, total = numbers[:-1], numbers[-1]
    if len(parts) < 2 or not parts.any() or (np.diff(numbers) == 1).all():  # 1, 2, 3 only counts
        return False
    return math.isclose(math.fsum(parts), total, rel_tol=1e-12)
