"""Every algorithm on the same data, a row each: I/O by phase, comparisons, hashes and memory."""

import textwrap
from collections.abc import Callable, Sequence
from math import log10
from typing import NamedTuple

from engine.common.words import counted
from engine.studies.points import Point
from engine.studies.verdict import ranked
from visualizer.charts.chart import Chart, axis, describe, replays, row_axis, short
from visualizer.scene.state.colours import colour, faded

# A nested loop can cost a thousand times the best. Its bar is cut, so that the others have room.
LONGEST_BAR = 4
EDGE = 1.16  # of the panel, in longest whole bars
LETTERS_ACROSS = 69  # of a phase's name, in the whole width of the I/O panel


class _Piece(NamedTuple):
    """One phase of one bar."""

    point: Point
    row: int
    start: float
    width: float
    shade: float
    name: str


def side_by_side(points: Sequence[Point]) -> Chart:
    points = ranked(points)
    title = f"Every algorithm in {points[0].scenario.memory:,} frames, cheapest first"
    chart = Chart(title, margin={"l": 160, "b": 90})
    _io_by_phase(chart, points)
    _bars(chart, points, 2, "Comparisons", (0.58, 0.74), lambda p: p.counts["compare"], log=True)
    _bars(chart, points, 3, "Hashes", (0.76, 0.88), lambda p: p.counts["hash"])
    _bars(chart, points, 4, "Peak<br>frames", (0.9, 1), lambda p: p.peak_frames)
    return chart


def _io_by_phase(chart: Chart, points: Sequence[Point]) -> None:
    figures = [io for point in points for io in (point.io, point.formula_io)]
    longest = max(io for io in figures if io <= LONGEST_BAR * points[0].io) or 1
    for io in sorted(figures):  # a bar that would end inside the panel is not one to cut
        if longest < io < longest * EDGE:
            longest = io
    names = row_axis([point.title for point in points], tickfont={"size": 15})
    pages = axis("pages read and written", range=[0, longest * EDGE])
    chart.panel(1, pages, names, "<b>Measured I/O, by phase</b>", across=(0, 0.56))
    _phases(chart, points, longest)
    ends, texts, places = zip(*(_total(point, longest) for point in points), strict=True)
    font = {"size": 15, "weight": "bold"}
    chart.labels(ends, range(len(points)), list(texts), textposition=list(places), textfont=font)
    priced = {row: p.formula_io for row, p in enumerate(points) if p.formula_io <= longest}
    chart.formula_ticks("the formula's I/O", priced, height=28)


def _phases(chart: Chart, points: Sequence[Point], longest: int) -> None:
    """A bar that is longer than `longest` runs off the panel."""
    pieces = []
    for row, point in enumerate(points):
        start = 0
        for nth, (name, io) in enumerate(point.phases.items()):
            width = max(min(io, longest * EDGE - start), 0)
            pieces.append(_Piece(point, row, start, width, 0.35 if nth % 2 else 0.6, name))
            start += io
    hues = [colour(piece.point.scenario.algorithm) for piece in pieces]
    fills = [faded(hue, piece.shade) for hue, piece in zip(hues, pieces, strict=True)]
    chart.bars(
        [piece.width for piece in pieces],
        [piece.row for piece in pieces],
        [
            f"{p.name}: {counted(p.point.phases[p.name], 'I/O')}<br>{describe(p.point)}"
            for p in pieces
        ],
        opens=replays(piece.point for piece in pieces),
        base=[piece.start for piece in pieces],
        width=0.8,
        marker={"color": fills, "line": {"color": hues, "width": 1}},
        text=[_fitted(piece, longest) for piece in pieces],
        textposition="inside",
        insidetextanchor="middle",
        textangle=0,
        constraintext="none",  # `_fitted` has seen to it that they fit
        textfont={"size": 14},
    )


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


def _fitted(piece: _Piece, longest: int) -> str:
    """A phase's name on one line or on two, if it fits in its piece and clears the bar's total."""
    letters = LETTERS_ACROSS * piece.width / longest
    end, total, side = _total(piece.point, longest)
    if side == "middle left":  # the total lies on the bar, in letters that are a seventh wider
        to_end = LETTERS_ACROSS * (end - piece.start - piece.width / 2) / longest
        letters = min(letters, 2 * (to_end - len(total) * 8 / 7))
    lines = textwrap.wrap(piece.name, max(int(letters), 1), break_long_words=False)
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
    names = row_axis([point.title for point in points], showticklabels=False)
    chart.panel(panel, scale, names, f"<b>{title}</b>", across)
    rows, measure = range(len(points)), title.replace("<br>", " ")
    hover = [f"{measure}: {value(point):,}<br>{describe(point)}" for point in points]
    fill = {"color": [faded(colour(point.scenario.algorithm), 0.35) for point in points]}
    chart.bars(values, rows, hover, panel=panel, opens=replays(points), width=0.8, marker=fill)
    chart.labels([int(log)] * len(values), rows, [f" {short(count)}" for count in values], panel)
