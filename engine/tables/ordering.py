"""As text, 2 comes after 12, and "n/a" has no place among numbers. Such orders are refused."""

from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from engine.common.errors import JoinlabError
from engine.tables.cells import as_text
from engine.tables.readings import KeyType, Side
from engine.tables.spelling import FORMATTED_NUMBER, NUMBER, first_mismatch

_YEAR_FIRST = r"^\d{4}([-/.]\d\d){0,2}([ T].*)?$"  # these have the order of their text
_ANY_NUMBER = f"{NUMBER}|{FORMATTED_NUMBER}"
_DATE = (
    r"^(\d{4}[-/.]\d\d?[-/.]\d\d?|"
    r"(\d\d?[-/. ]+(\d\d?|\pL{3,9})|\pL{3,9} \d\d?,)[-/. ]+\d{2,4})([ T]\d.*)?$"
)


def order_type(what: str, sides: Sequence[Side], quoted: Sequence[Side] = ()) -> KeyType:
    """How these are put in order. `quoted` values do not count towards what a column holds."""
    every = [*sides, *quoted]

    def stray(pattern: str) -> str | None:
        for side in every:
            if cell := side.stray(pattern):
                return cell + (f" in {side.place}" if side.column.name else "")
        return None

    if not (cell := stray(NUMBER)):
        return "number"
    texts = [as_text(side.cells).drop_null() for side in every]
    counted = [side.value_counts().flatten() for side in texts[: len(sides)]]
    fix = "empty the cell, or remove its row"
    if any(_mostly(_DATE, *side) for side in counted):
        if cell := stray(_YEAR_FIRST):
            raise JoinlabError(
                f"{what} needs dates with the year first, and {cell} is not one. "
                f"Write it like 2024-01-31, {fix}."
            )
        return "time"
    if any(_mostly(_ANY_NUMBER, *side) for side in counted) and not _padded(texts):
        raise JoinlabError(
            f"{what} needs numbers, and {cell} is not a plain number. Write it like 1234.5, {fix}."
        )
    return "text"


def _mostly(pattern: str, values: pa.Array, counts: pa.Array) -> bool:
    """Half of the cells; or half of the distinct values, since one "n/a" may fill most cells."""
    found = counts.filter(pc.match_substring_regex(values, pattern)).to_numpy()
    share = max(len(found) / max(len(values), 1), found.sum() / max(counts.to_numpy().sum(), 1))
    return bool(share >= 0.5)


def _padded(sides: Sequence[pa.Array]) -> bool:
    """Codes of one width, such as 02134 and 10001, have the same order either way."""
    texts = pa.concat_arrays(sides)
    return first_mismatch(texts, rf"^\d{{{min(len(texts[0].as_py()), 100)}}}$") is None
