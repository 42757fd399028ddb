"""The DataFrames that people really have, joined here and by pandas.merge."""

from datetime import date
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pytest

import engine
from engine.tables.table import Table

MOMENTS = pd.to_datetime(["2024-01-01 00:00", "2024-06-01 09:30", "2024-10-27 01:30"], utc=True)
COLUMNS = {
    "long integers": pd.Series([2**53 + 1, 2**53, 2**63 - 1]),
    "unsigned": pd.Series([1, 2**64 - 1, 2**63], dtype="uint64"),
    "nullable": pd.Series([1, 2**53, 2**53 + 1], dtype="Int64"),
    "half floats": pd.Series([1, 2.5, 0.1], dtype="float16"),
    "sparse": pd.Series([1, 0, 3], dtype="Sparse[int]"),
    "decimals": pd.Series([Decimal("1.0"), Decimal("2.50"), Decimal(3)]),
    "objects": pd.Series(["007", "NA", "7"], dtype=object),
    "categories": pd.Series(["007", "NA", "7"], dtype="category"),
    "intervals": pd.cut(pd.Series([1, 5, 9]), [0, 3, 6, 10]),
    "string views": pd.Series(["007", "NA", "7"], dtype=pd.ArrowDtype(pa.string_view())),
    "byte views": pd.Series([b"a", b"\xff", b""], dtype=pd.ArrowDtype(pa.binary_view())),
    "dates": pd.Series([date(2024, 1, day) for day in (1, 2, 3)], dtype="date32[pyarrow]"),
    "local times": pd.Series(MOMENTS.tz_convert("Europe/Berlin")),
    "periods": pd.Series(pd.period_range("2024-01", periods=3, freq="M")),
}


@pytest.mark.parametrize("kind", COLUMNS)
def test_a_full_join_has_the_rows_of_merge(kind):
    frame = pd.DataFrame({"k": COLUMNS[kind], "v": COLUMNS[kind], "n": range(3)})
    left, right = frame[:2].set_axis(["x", "x"]), frame[1:]
    ours = engine.join(left, right, on="k", how="full").result
    theirs = as_objects(left).merge(as_objects(right), on="k", how="outer")
    assert list(ours.columns) == list(theirs.columns)
    assert rows(ours) == rows(theirs)
    assert len({Table("T", frame), Table("T", frame.copy()), Table("T", right)}) == 2


def as_objects(frame):
    """Which merge neither rounds nor refuses."""
    return pd.DataFrame({name: list(column) for name, column in frame.items()}, dtype=object)


def rows(frame):
    cells = as_objects(frame).to_numpy()
    return {tuple(None if pd.isna(cell) else cell for cell in row) for row in cells}


def test_any_name_of_a_column_becomes_text():
    frame = pd.DataFrame([[1, 2, 3]], columns=pd.Index([0, pd.NA, ("a", "b")], dtype=object))
    result = engine.join(frame, frame[[0]], on="0").result
    assert list(result.columns) == ["0", "<NA>", "('a', 'b')"]


def test_a_key_in_the_index_is_pointed_out():
    frame = pd.DataFrame({"id": [1], "v": [2]})
    with pytest.raises(engine.JoinlabError, match=r"S has no column 'id'.*index.*reset_index"):
        engine.join(frame, frame.set_index("id"), on="id")


def test_text_that_was_decoded_wrongly_is_named():
    frame = pd.DataFrame({"k": [b"Jos\xe9".decode(errors="surrogateescape")]}, dtype=object)
    with pytest.raises(engine.JoinlabError, match=r"Column 'k' holds 'Jos.*not valid Unicode"):
        engine.join(frame, frame)
