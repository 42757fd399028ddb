"""One stray cell makes a column text, and as text 2 comes after 12. Such an order is refused."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.cells import TEXT, as_arrow, as_text
from engine.errors import JoinlabError
from engine.keys import FORMATTED_NUMBER, NUMBER, first_mismatch


def check_order(
    what: str, columns: Sequence["pd.Series[Any]"], quoted: Sequence["pd.Series[Any]"] = ()
) -> None:
    """Refuse to put numbers in the order of text. `quoted` values are meant as text."""
    every = [*columns, *quoted]
    sides = [as_arrow(column) for column in every]
    strays = [
        (column.name, cell)
        for column, side in zip(every, sides, strict=True)
        if side.type == TEXT and (cell := first_mismatch(side, NUMBER)) is not None
    ]
    if not strays:
        return
    texts = [as_text(side).drop_null() for side in sides]
    if any(map(_mostly_numbers, texts[: len(columns)])) and not _padded(pa.concat_arrays(texts)):
        name, cell = strays[0]
        place = f" in column {name}" if name else ""
        raise JoinlabError(
            f"{what} needs numbers, and {cell[:40]!r}{place} is not a plain number. "
            "Write it like 1234.5, empty the cell, or remove its row."
        )


def _mostly_numbers(texts: pa.Array) -> bool:
    """Half of the cells; or half of the distinct values, since one "n/a" may fill most cells."""
    values, counts = texts.value_counts().flatten()
    numbers = counts.filter(pc.match_substring_regex(values, f"{NUMBER}|{FORMATTED_NUMBER}"))
    if not len(numbers):
        return False
    return 2 * len(numbers) >= len(values) or 2 * int(pc.sum(numbers).as_py()) >= len(texts)


def _padded(texts: pa.Array) -> bool:
    """Codes of one width, such as 02134 and 10001, have the same order either way."""
    return first_mismatch(texts, rf"^\d{{{min(len(texts[0].as_py()), 100)}}}$") is None
