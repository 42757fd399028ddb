"""Which row names the columns. In doubt it is the first: taking data for a title loses rows."""

import re
from collections.abc import Iterator, Sequence
from statistics import median_low

from engine.tables.spelling import FORMATTED_NUMBER, NUMBER

Row = Sequence[str]

_VALUE = re.compile(rf"{NUMBER}|{FORMATTED_NUMBER}|\d{{1,4}}[-/.]\d\d?[-/.]\d")
_EXPORT_WORD = re.compile(r"(?i)\b(export(ed)?|generated|created|printed|downloaded|run|as of)\b")


def find_header(head: Sequence[Row]) -> tuple[int, list[str]]:
    """Its index among a table's first rows, and its names. The first row is not empty."""
    rows = [[cell.strip() for cell in row] for row in head]
    found = list(_after_titles(rows))
    # A line of export details follows the title too, but does not span the table in words.
    spanning = (at for at in found if _spans(rows, at) and not is_export_detail(rows[at]))
    at = next(spanning, found[0] if found else 0)
    return at, [" ".join(cell.split()) if "\n" in cell else cell for cell in rows[at]]


def is_export_detail(row: Row) -> bool:
    """A label and its value, such as `Exported | 2024-01-31` or `Author: | Ann`."""
    cells = _filled(row)
    if len(cells) < 2 or cells[1].endswith(":"):
        return False
    is_dated = _EXPORT_WORD.search(cells[0]) and re.search(r"\d{4}|\d[/.]\d", cells[1])
    return cells[0].endswith(":") or bool(is_dated)


def _after_titles(rows: list[list[str]]) -> Iterator[int]:
    """Each row above which there seem to be only titles and details."""
    for at in range(1, len(rows)):
        above, cells = [_filled(row) for row in rows[:at] if any(row)], _filled(rows[at])
        below = [row for row in rows[at + 1 :] if any(row)]
        numbers = sum(bool(re.match(NUMBER, cell)) for cell in cells)
        if not below or numbers == len(cells):
            continue
        top, set_apart, widest = rows[0], not any(rows[at - 1]), max(map(len, above))
        has_details, spans = any(map(is_export_detail, above)), _spans(rows, at)
        over_values = spans and _has_column_of_values(rows[at], below)
        if len(cells) > widest and len(below[0]) >= len(cells):
            only_titles = widest == 1 and any(top[: rows[at].index(cells[0]) + 1])
            fewer_fields = not numbers and len(top) < min(map(len, below))
            named_fully = sum(map(bool, top[1:])) == len(top) - 1 >= len(rows[at]) - 1
            starts_table = widest < _usual_width(below) and (over_values or (spans and has_details))
            if (only_titles or set_apart or fewer_fields or starts_table) and not named_fully:
                yield at
                continue
        # Where they are as wide as the table, their wording has to set them apart.
        is_phrase = len(above) == 1 and " " in above[0][0] and " " not in "".join(cells)
        is_title = is_phrase and (widest == 1 or re.search(r"\d{4}", above[0][-1]))
        under_title = set_apart and is_title and not re.search(r"\d", "".join(cells))
        if under_title or (has_details and widest == 2 and spans and (set_apart or over_values)):
            yield at


def _spans(rows: list[list[str]], at: int) -> bool:
    """Whether this row has a word, and no number or date, for each column of the rows below."""
    cells = _filled(rows[at])
    return len(cells) >= _usual_width(rows[at + 1 :]) and not any(map(_VALUE.match, cells))


def _has_column_of_values(names: Row, below: Sequence[Row]) -> bool:
    """Numbers or dates under one of these names. The last row may hold totals."""
    body = below[:-1] if len(below) > 2 else below
    columns = (_filled(column) for name, *column in zip(names, *body, strict=False) if name)
    return any(len(cells) > 1 and all(map(_VALUE.match, cells)) for cells in columns)


def _usual_width(rows: Sequence[Row]) -> int:
    return median_low(len(_filled(row)) for row in rows if any(row))


def _filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]
