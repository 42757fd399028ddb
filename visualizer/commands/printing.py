"""Text for a terminal: columns, the first rows of a result, and a report with its notes."""

import sys
from collections.abc import Iterable, Sequence

import pandas as pd

from engine.common.words import clipped, counted
from engine.tables.cells import column_text

_COLUMNS, _CELL_WIDTH = 12, 24


def print_report(report: str, notes: Iterable[str]) -> None:
    print(report, flush=True)
    for note in notes:
        print(f"Note: {_printable(note)}", file=sys.stderr)


def screen(sections: Iterable[Iterable[str]]) -> str:
    return "\n\n".join("\n".join(map(_printable, lines)) for lines in sections)


def first_rows(head: pd.DataFrame, result_rows: int) -> list[str]:
    shown = head.iloc[:, :_COLUMNS]
    title = f"Result: {counted(result_rows, 'row')}"
    if len(head) < result_rows:
        title += f"; the first {len(head)}"
    if len(head.columns) > _COLUMNS:
        title += f"; {_COLUMNS} of {len(head.columns)} columns"
    columns = [
        [_short(cell) for cell in (str(name), *column_text(column).to_pylist())]
        for name, column in shown.items()
    ]
    return [title, *aligned(list(zip(*columns, strict=True)), numbers=False)]


def aligned(rows: Sequence[Sequence[str]], numbers: bool) -> list[str]:
    """With `numbers`, every column but the first is set to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    pads = [str.ljust, *[str.rjust if numbers else str.ljust] * (len(widths) - 1)]
    return [
        "".join(
            f"  {pad(cell, n)}" for cell, pad, n in zip(row, pads, widths, strict=True)
        ).rstrip()
        for row in rows
    ]


def _short(cell: str | None) -> str:
    return "NULL" if cell is None else clipped(_printable(cell[: _CELL_WIDTH + 1]), _CELL_WIDTH)


def _printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
