"""Speed-up and load per worker, results over time, and the price of a wrong estimate."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.common.words import counted
from engine.studies.advanced import speed_up
from engine.studies.points import Point
from visualizer.charts.chart import IO_AXIS, Chart, Target, axis, log_axis, weights
from visualizer.scene.state.colours import ALERT, colour


class Progress(NamedTuple):
    point: Point
    curve: list[tuple[int, int]]  # I/O and result rows so far

    @property
    def io_to_first_result(self) -> int | None:
        return next((io for io, rows in self.curve if rows), None)


def against_workers(points: Sequence[Point], chosen: int) -> Chart:
    chart = Chart("Speed-up against the ideal", barmode="group")
    most = max(point.scenario.workers for point in points)
    up = axis("Speed-up: one worker's time ÷ this run's", rangemode="tozero")
    chart.panel(1, axis("Workers", dtick=1 + (most > 8)), up, across=(0, 0.52))
    title = f"Load with {counted(chosen, 'worker')}"
    chart.panel(2, axis("Worker", type="category"), axis(IO_AXIS), title, across=(0.63, 1))
    chart.line([1, most], [1, most], name="Ideal", line={"dash": "dash"})
    for spread, ink, symbol in ((False, ALERT, "circle"), (True, colour("grace"), "diamond")):
        if not (own := [p for p in points if p.scenario.spread_hot_keys == spread]):
            continue
        name = "Hot keys spread" if spread else own[0].scenario.exchange.capitalize()
        chart.runs(
            own,
            lambda point: point.scenario.workers,
            lambda point: speed_up(point, points),
            mode="lines+markers",
            name=name,
            legendgroup=name,
            marker={"color": ink, "symbol": symbol, "size": 9 if spread else 13},
        )
        for point in (p for p in own if p.scenario.workers == chosen):
            worker_io = point.report["worker_io"]
            hover = [f"{name}, worker {n}: {counted(io, 'I/O')}" for n, io in enumerate(worker_io)]
            fill = {"color": ink, "pattern": {"shape": "/" * spread}}
            look = {"textposition": "none", "legendgroup": name, "marker": fill}
            chart.columns(worker_io, 2, hover, opens=[Target(point.scenario)] * chosen, **look)
    return chart


def over_time(runs: Sequence[Progress]) -> Chart:
    chart = Chart("Results over time")
    chart.panel(1, axis("Time, in pages read and written so far"), axis("Result rows so far"))
    heavier = weights(run.point.title for run in runs)
    for point, curve in runs:
        name, (io, rows) = point.scenario.algorithm, zip(*curve, strict=True)
        line = {"color": colour(name), "width": 2.5 * heavier[point.title]}
        chart.line(io, rows, line=line, legendgroup=name)
        chart.runs([point], lambda end: end.io, lambda end: end.counts["emit"], size=13)
    return chart


def against_estimate(points: Sequence[Point]) -> Chart:
    chart = Chart("The price of a wrong estimate")
    pages = points[0].pages[points[0].build]
    hybrids = [point for point in points if "estimated_pages" in point.scenario.definition.options]
    estimates = [pages or 1, *map(_estimate, hybrids)]
    across = log_axis("Estimated pages of the build side", min(estimates), max(estimates))
    chart.panel(1, across, axis(IO_AXIS, rangemode="tozero"))
    chart.threshold(pages or 1, f"really {counted(pages, 'page')}")
    if hybrids:
        chart.runs(hybrids, _estimate, mode="lines+markers", size=12)
    for point in (point for point in points if point not in hybrids):
        line = {"color": colour("adaptive"), "width": 3}
        ends = [min(estimates), max(estimates)]
        chart.line(ends, [point.io] * 2, line=line, legendgroup="adaptive")
        chart.runs([point], lambda _: max(estimates), size=14)
    return chart


def _estimate(point: Point) -> int:
    return point.scenario.estimated_pages or 1
