"""I/O against memory: measured runs over each formula's curve."""

from collections.abc import Sequence
from itertools import combinations
from math import log10, sqrt

from engine.algorithms import ALGORITHMS
from engine.studies.memory import (
    LEAST_MEMORY,
    Curve,
    crossings,
    curve,
    fitting_memory,
    two_pass_memory,
)
from engine.studies.points import Point, by_algorithm
from engine.tables.table import SIDES
from visualizer.charts.chart import IO_AXIS, MEMORY_AXIS, Chart, log_axis, weights
from visualizer.scene.state.colours import GREY, colour

MOST_LABELLED = 6  # crossings; any more would cover the curves


def against_memory(points: Sequence[Point], most: int) -> Chart:
    chart = Chart("I/O against memory: measured runs, over the formulas' lines")
    groups = by_algorithm(points)
    curves = [curve(group[0], most) for group in groups.values()]
    costs = [price.io for each in curves for _, price in each.samples] + [p.io for p in points]
    chart.panel(
        1,
        log_axis(MEMORY_AXIS, LEAST_MEMORY, most),
        log_axis(IO_AXIS, max(min(costs), 1), max(costs)),
    )
    weight = weights(groups)
    for each in curves:
        width = 1.6 * weight[each.algorithm] ** 3
        chart.line(
            [memory for memory, _ in each.samples],
            [price.io for _, price in each.samples],
            line={"color": colour(each.algorithm), "shape": "hv", "width": width},
            legendgroup=each.algorithm,
        )
    _thresholds(chart, points[0], most)
    _pass_drops(chart, curves)
    _crossings(chart, curves)
    for name, group in groups.items():
        chart.runs(group, lambda point: point.scenario.memory, size=9 * weight[name], legendrank=1)
    return chart


def _thresholds(chart: Chart, point: Point, most: int) -> None:
    pages = point.pages[point.build]
    two_passes, fits = two_pass_memory(point, most), fitting_memory(point, most)
    if two_passes and two_passes != fits:
        root = f"√{pages:,} ≈ {sqrt(pages):.0f}"
        chart.threshold(
            two_passes, f"Grace: one partitioning pass from M = {two_passes:,} ({root})"
        )
    if fits:
        chart.threshold(fits, f"{SIDES[point.build]} fits: M = {fits:,}")


def _pass_drops(chart: Chart, curves: list[Curve]) -> None:
    drops = [(each.algorithm, drop) for each in curves for drop in each.pass_drops]
    chart.marks(
        [(drop.memory, drop.io) for _, drop in drops],
        name="a partitioning or merge pass drops out",
        marker={"symbol": "square-open", "size": 16, "color": GREY, "line": {"width": 1.5}},
        hovertext=[
            f"{ALGORITHMS[name].title}, by formula, from M = {drop.memory:,}:<br>"
            f"fewer readings of {drop.inputs}, and {drop.io:,} I/Os"
            for name, drop in drops
        ],
    )


def _crossings(chart: Chart, curves: list[Curve]) -> None:
    found: dict[tuple[int, int], list[str]] = {}
    for a, b in combinations(curves, 2):
        for memory, io, cheaper, dearer in crossings(a, b):
            text = f"{ALGORITHMS[cheaper].title} overtakes {ALGORITHMS[dearer].title}"
            found.setdefault((memory, io), [f"By formula, at M = {memory:,}:"]).append(text)
    chart.marks(
        list(found),
        name="curves cross",
        marker={"symbol": "circle-open", "size": 20, "color": GREY, "line": {"width": 2.5}},
        hovertext=["<br>".join(lines) for lines in found.values()],
    )
    if len(found) <= MOST_LABELLED:
        for nth, (memory, io) in enumerate(sorted(found)):
            arrow = {"showarrow": True, "ax": 0, "ay": -60 - 45 * (nth % 2), "arrowcolor": GREY}
            chart.note(f"M = {memory:,}", x=log10(memory), y=log10(io), standoff=10, **arrow)
