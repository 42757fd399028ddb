"""One stray cell makes a column text, and as text 2 comes after 12. Such an order is refused."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.common.errors import JoinlabError
from engine.tables.cells import TEXT, as_arrow, as_text
from engine.tables.keys import FORMATTED_NUMBER, NUMBER, first_mismatch

_YEAR_FIRST = r"^\d{4}([-/.]\d\d){0,2}([ T].*)?$"  # these have the order of their text
_ANY_NUMBER = f"{NUMBER}|{FORMATTED_NUMBER}"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|"
    r"(\d\d?[-/. ]+(\d\d?|\pL{3,9})|\pL{3,9} \d\d?,)[-/. ]+\d{2,4})([ T]\d.*)?$"
)


def check_order(
    what: str, columns: Sequence["pd.Series[Any]"], quoted: Sequence["pd.Series[Any]"] = ()
) -> None:
    """Refuse to put numbers or dates in the order of text. `quoted` values are meant as text."""
    every = [*columns, *quoted]
    sides = [as_arrow(column) for column in every]

    def stray(pattern: str) -> str | None:
        for column, side in zip(every, sides, strict=True):
            if side.type == TEXT and (cell := first_mismatch(side, pattern)) is not None:
                return repr(cell[:40]) + (f" in column {column.name}" if column.name else "")
        return None

    if not (cell := stray(NUMBER)):
        return
    texts = [as_text(side).drop_null() for side in sides]
    counted = [side.value_counts().flatten() for side in texts[: len(columns)]]
    fix = "empty the cell, or remove its row"
    if any(_mostly(_DATE, *side) for side in counted):
        if cell := stray(_YEAR_FIRST):
            raise JoinlabError(
                f"{what} needs dates with the year first, and {cell} is not one. "
                f"Write it like 2024-01-31, {fix}."
            )
    elif any(_mostly(_ANY_NUMBER, *side) for side in counted) and not _padded(texts):
        raise JoinlabError(
            f"{what} needs numbers, and {cell} is not a plain number. Write it like 1234.5, {fix}."
        )


def _mostly(pattern: str, values: pa.Array, counts: pa.Array) -> bool:
    """Half of the cells; or half of the distinct values, since one "n/a" may fill most cells."""
    found = counts.filter(pc.match_substring_regex(values, pattern)).to_numpy()
    share = max(len(found) / max(len(values), 1), found.sum() / max(counts.to_numpy().sum(), 1))
    return bool(share >= 0.5)


def _padded(sides: Sequence[pa.Array]) -> bool:
    """Codes of one width, such as 02134 and 10001, have the same order either way."""
    texts = pa.concat_arrays(sides)
    return first_mismatch(texts, rf"^\d{{{min(len(texts[0].as_py()), 100)}}}$") is None
