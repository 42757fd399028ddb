"""The result of a join as a DataFrame, built from pairs of row numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from engine.common.arrays import Ints
from engine.common.errors import JoinlabError
from engine.tables.table import Table


def build_result(
    tables: Sequence[Table], key: Sequence[tuple[str, ...]], r: Ints, s: Ints, left_only: bool
) -> pd.DataFrame:
    """Columns are as in `pandas.merge`: a key of one name appears once, other twins get _x, _y."""
    left, right = (table.frame for table in tables)
    if left_only:
        return _take(left, r)
    shared = [name for name, other in key if name == other]
    ours, theirs = _take(left, r), _take(right.drop(columns=shared), s)
    if (r < 0).any():
        rows = np.where(r < 0, len(left) + s, r)
        for name in shared:
            ours[name] = stacked(left[name], right[name]).take(rows).reset_index(drop=True)
    twins = set(ours) & set(theirs)
    ours = ours.rename(columns={name: f"{name}_x" for name in twins})
    theirs = theirs.rename(columns={name: f"{name}_y" for name in twins})
    result = pd.concat([ours, theirs], axis=1)
    if result.columns.has_duplicates:
        name = result.columns[result.columns.duplicated()][0]
        raise JoinlabError(f"The result would have two columns called {name!r}. Rename one.")
    return result


def _take(frame: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    padded = bool((rows < 0).any())
    columns = {}
    for name, column in frame.items():
        # Padding plain integers would turn them into floats, and round the long ones.
        exact = column.convert_dtypes() if padded and column.dtype.kind in "iub" else column
        taken = exact.array.take(rows, allow_fill=padded)
        columns[name] = pd.Series(taken, dtype=exact.dtype, copy=False)
    return pd.DataFrame(columns, index=pd.RangeIndex(len(rows)), copy=False)


def stacked(left: "pd.Series[Any]", right: "pd.Series[Any]") -> "pd.Series[Any]":
    if left.dtype != right.dtype:  # a common numeric type could round a key
        left, right = left.astype(object), right.astype(object)
    return pd.concat([left, right], ignore_index=True)
