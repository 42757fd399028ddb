"""Every algorithm on the same data, a row each: I/O by phase, comparisons, hashes and memory."""

import textwrap
from collections.abc import Callable, Sequence
from math import log10
from typing import Any, NamedTuple

from engine.studies.points import Point
from engine.studies.verdict import ranked
from visualizer.charts.chart import Chart, Target, axis, describe, row_axis, short
from visualizer.scene.state.colours import colour, faded

# A nested loop can cost a thousand times the best. Its bar is cut, so that the others have room.
LONGEST_BAR = 4
EDGE = 1.16  # of the panel, in longest whole bars
LETTERS_ACROSS = 81  # of a phase's name, in the whole width of the I/O panel


class _Piece(NamedTuple):
    """One phase of one bar."""

    target: Target
    row: int
    start: float
    width: float
    fill: str
    edge: str
    text: str
    hover: str


def side_by_side(points: Sequence[Point]) -> Chart:
    points = ranked(points)
    chart = Chart(f"Every algorithm in {points[0].scenario.memory:,} frames, cheapest first")
    chart.layout["margin"] |= {"l": 160, "b": 90}
    _io_by_phase(chart, points)
    _bars(chart, points, 2, "Comparisons", (0.58, 0.74), lambda p: p.counts["compare"], log=True)
    _bars(chart, points, 3, "Hashes", (0.76, 0.88), lambda p: p.counts["hash"])
    _bars(chart, points, 4, "Peak<br>frames", (0.9, 1), lambda p: p.peak_frames)
    return chart


def _rows(points: Sequence[Point], **settings: Any) -> dict[str, Any]:
    return row_axis([point.title for point in points], **settings)


def _io_by_phase(chart: Chart, points: Sequence[Point]) -> None:
    figures = [io for point in points for io in (point.io, point.formula_io)]
    longest = max(io for io in figures if io <= LONGEST_BAR * points[0].io) or 1
    names = _rows(points, tickfont={"size": 15})
    pages = axis("pages read and written", range=[0, longest * EDGE])
    chart.panel(1, pages, names, "<b>Measured I/O, by phase</b>", across=(0, 0.56))
    _phases(chart, points, longest)
    _totals(chart, points, longest)
    priced = {row: p.formula_io for row, p in enumerate(points) if p.formula_io <= longest}
    chart.formula_ticks("the formula's I/O", priced, height=28)


def _phases(chart: Chart, points: Sequence[Point], longest: int) -> None:
    """A bar that is longer than `longest` runs off the panel."""
    pieces = []
    for row, point in enumerate(points):
        start, hue = 0, colour(point.scenario.algorithm)
        for nth, (name, io) in enumerate(point.phases.items()):
            width = max(min(io, longest * EDGE - start), 0)
            pieces.append(
                _Piece(
                    Target(point.scenario),
                    row,
                    start,
                    width,
                    faded(hue, 0.35 if nth % 2 else 0.6),
                    hue,
                    _fitted(name, LETTERS_ACROSS * width / longest),
                    f"{name}: {io:,} I/Os<br>{describe(point)}",
                )
            )
            start += io
    chart.add(
        "bar",
        opens=[piece.target for piece in pieces],
        orientation="h",
        base=[piece.start for piece in pieces],
        x=[piece.width for piece in pieces],
        y=[piece.row for piece in pieces],
        width=0.8,
        marker={
            "color": [piece.fill for piece in pieces],
            "line": {"color": [piece.edge for piece in pieces], "width": 1},
        },
        text=[piece.text for piece in pieces],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        textfont={"size": 12},
        hovertext=[piece.hover for piece in pieces],
    )


def _totals(chart: Chart, points: Sequence[Point], longest: int) -> None:
    ends, texts, places = zip(*(_total(point, longest) for point in points), strict=True)
    font = {"size": 15, "weight": "bold"}
    chart.labels(ends, range(len(points)), list(texts), textposition=list(places), textfont=font)


def _total(point: Point, longest: int) -> tuple[float, str, str]:
    """Where a bar's total goes, its text, and on which side of that place."""
    if point.io > longest:
        return longest * EDGE, f"{point.io:,} → ", "middle left"
    if point.formula_io <= longest:
        return max(point.io, point.formula_io), f" {point.io:,}", "middle right"
    text = f" {point.io:,} (formula {point.formula_io:,} →)"  # its tick is off the panel
    if point.io > longest / 2:
        return longest * EDGE, text, "middle left"
    return point.io, text, "middle right"


def _fitted(name: str, letters: float) -> str:
    """A phase's name on one line or on two, if it fits."""
    lines = textwrap.wrap(name, max(int(letters), 1), break_long_words=False)
    return "<br>".join(lines) if len(lines) <= 2 and max(map(len, lines)) <= letters else ""


def _bars(
    chart: Chart,
    points: Sequence[Point],
    panel: int,
    title: str,
    across: tuple[float, float],
    value: Callable[[Point], int],
    log: bool = False,
) -> None:
    values = [value(point) for point in points]
    most = max(*values, 10)
    scale = axis("log scale", type="log", range=[0, log10(most)]) if log else axis(range=[0, most])
    scale |= {"showticklabels": False, "showgrid": False, "zeroline": False}
    chart.panel(panel, scale, _rows(points, showticklabels=False), f"<b>{title}</b>", across)
    chart.add(
        "bar",
        panel,
        [Target(point.scenario) for point in points],
        orientation="h",
        x=values,
        y=list(range(len(points))),
        width=0.8,
        marker={"color": [faded(colour(point.scenario.algorithm), 0.35) for point in points]},
        hovertext=[
            f"{title.replace('<br>', ' ')}: {count:,}<br>{describe(point)}"
            for count, point in zip(values, points, strict=True)
        ],
    )
    start = [int(log)] * len(values)
    chart.labels(start, range(len(values)), [f" {short(count)}" for count in values], panel)
