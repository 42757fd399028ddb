"""Numbers and dates are never put in the order of text."""

import pandas as pd
import pytest

import engine


def largest(cells):
    frame = pd.DataFrame({"k": 1, "v": cells})
    return engine.operate("group-by", frame, on="k", aggregate="max(v)").result["max(v)"][0]


def passing(cells, where):
    left, right = pd.DataFrame({"k": 1, "v": cells}), pd.DataFrame({"k": [1], "w": ["5"]})
    return sorted(engine.join(left, right, on="k", where=where).result.v)


@pytest.mark.parametrize(
    ("cells", "stray"),
    [
        (["1", "2", "12", "Total"], "Total"),
        (["2", "12", *["n/a"] * 9], "n/a"),
        ([*["2"] * 9, "a", "b"], "a"),
        (["1,200", "3,000.50", "$9"], "1,200"),
        (["7", "020", "?"], "020"),
        ([2, 12, "-"], "-"),
    ],
)
def test_a_stray_cell_among_numbers_is_named(cells, stray):
    message = f"needs numbers, and '{stray}' in column v"
    with pytest.raises(engine.JoinlabError, match=message):
        largest(cells)
    for where in ("R.v < 5", "R.v >= '5'", "S.w > R.v"):
        with pytest.raises(engine.JoinlabError, match=message):
            passing(cells, where)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["2", "12", None], "12"),
        (["Ann", "Bo", "1984"], "Bo"),
        (["2024-01-31", "2023-12-01"], "2024-01-31"),
        (["02134", "10001"], "10001"),
    ],
)
def test_numbers_text_and_codes_keep_their_order(cells, expected):
    assert largest(cells) == expected


@pytest.mark.parametrize("stray", ["31/01/2023", "1.2.2023", "31 Jan 2023", "Jan 31, 2023", "n/a"])
def test_dates_are_ordered_only_with_the_year_first(stray):
    for cells in (["2024-01-31", "2024-02-01", stray], [stray, "01/02/2024"]):
        with pytest.raises(engine.JoinlabError, match=f"year first, and '{stray}' in column v"):
            largest(cells)
    assert passing(["2023-12-31", "2024-01-31 09:30:00"], "R.v < '2024'") == ["2023-12-31"]


def test_a_predicate_still_orders_text_and_tests_any_column_for_equality():
    assert passing(["2", "12"], "R.v < S.w") == ["2"]
    assert passing(["Ann", "Bo"], "R.v < 'B'") == ["Ann"]
    assert passing(["2", "12", "n/a"], "R.v != 'n/a'") == ["12", "2"]
    with pytest.raises(engine.JoinlabError, match="'1,000' is not a plain number"):
        passing(["2", "12"], "R.v < '1,000'")
