"""What skew costs, what a reused hash costs, and what the remedies save."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from engine.common.words import counted
from engine.studies.partitions import Partitions
from engine.studies.points import Point
from engine.studies.skew import REMEDIES, SWEPT, remedies_in
from visualizer.charts.chart import IO_AXIS, MEMORY_AXIS, Chart, axis, describe, replays, row_axis
from visualizer.scene.state.colours import ALERT, GREY, MEASURED, colour, faded, marker

SKEW_AXES = {"skew": "Zipf exponent (0 is uniform)", "hot_share": "Hot key's share of the rows"}
SKEWED = {"left": "R is skewed", "right": "S is skewed", "both": "Both are skewed"}
_ROWS = ["No remedy", *REMEDIES.values(), "All three"]


def against_skew(points: Sequence[Point], option: str) -> Chart:
    chart = Chart("I/O against skew: measured runs, over the formula's line", margin={"t": 40})
    values = SWEPT[option]
    ticks = ".0%" if option == "hot_share" else ""
    across = axis(SKEW_AXES[option], range=[-0.03, values[-1] + 0.03], tickformat=ticks)
    chart.panel(1, across, axis(IO_AXIS, rangemode="tozero"))
    x = attrgetter(f"scenario.{option}")
    plain = [point for point in points if not remedies_in(point.scenario)]
    treated = [point for point in points if remedies_in(point.scenario)]
    _formula(chart, [(x(point), point.formula_io) for point in plain], points[0])
    if plain:
        chart.runs(plain, x, name="measured, with no remedy", legendgroup="plain")
    if treated:
        name = f"measured, with {_remedies(treated[0]).lower()}"
        chart.runs(treated, x, name=name, **_hollow(treated[0]))
    return chart


def reused_hash(found: Partitions, points: Sequence[Point]) -> Chart:
    chart = Chart("Splitting a partition again with the hash that made it")
    build = found.build
    largest = f"{build.name}{build.rows.index(max(build.rows))}"
    rows = axis("Rows", range=[0, 1.05 * max(build.rows)])
    panels = zip(found.rehashed, ("h1 again", "a new h2"), ((0.6, 1), (0, 0.4)), strict=True)
    for panel, (sizes, function, up) in enumerate(panels, 1):
        title = (
            f"<b>{largest} through {function}</b>: {counted(max(sizes), 'row')} in the largest part"
        )
        chart.panel(panel, axis("Part", range=[-0.6, len(sizes) - 0.4]), rows, title, (0, 0.42), up)
        hover = [f"{largest}.{part}: {counted(size, 'row')}" for part, size in enumerate(sizes)]
        chart.columns(sizes, panel, hover, marker={"color": MEASURED if panel == 2 else ALERT})
    title = "<b>I/O against memory</b>"
    chart.panel(3, axis(MEMORY_AXIS), axis(IO_AXIS, rangemode="tozero"), title, (0.54, 1))
    memory = attrgetter("scenario.memory")
    fresh = [point for point in points if not point.scenario.reuse_hash]
    reused = [point for point in points if point.scenario.reuse_hash]
    if fresh:
        _formula(chart, [(memory(point), point.formula_io) for point in fresh], fresh[0], 3)
        chart.runs(fresh, memory, panel=3, name="measured, a new hash at each level")
    if reused:
        chart.runs(reused, memory, panel=3, name="measured, h1 reused", **_hollow(reused[0]))
    return chart


def remedies(points: Sequence[Point]) -> Chart:
    chart = Chart("What each remedy saves Grace depends on where the skew lies", margin={"l": 120})
    most = max(max(point.io, point.formula_io) for point in points)
    for panel, (skewed, title) in enumerate(SKEWED.items(), 1):
        group = [point for point in points if point.scenario.skewed == skewed]
        rows = row_axis(_ROWS, showticklabels=panel == 1, tickfont={"size": 15})
        across = ((panel - 1) * 0.345, (panel - 1) * 0.345 + 0.31)
        pages = axis("Measured I/O (pages)", range=[0, most * 1.02])
        chart.panel(panel, pages, rows, f"<b>{title}</b>", across)
        if group:
            _remedy_bars(chart, panel, group)
    return chart


def _remedy_bars(chart: Chart, panel: int, points: list[Point]) -> None:
    untreated, hue = points[0].io, colour(points[0].scenario.algorithm)
    changes = ["", *(f"  ({point.io - untreated:+,})".replace("-", "−") for point in points[1:])]
    chart.bars(
        [point.io for point in points],
        [_ROWS.index(_remedies(point)) for point in points],
        [describe(point) for point in points],
        panel=panel,
        opens=replays(points),
        width=0.7,
        marker={"color": [faded(hue, 0.55) if change else faded(GREY, 0.5) for change in changes]},
        text=[f"<b>{p.io:,}</b>{change}" for p, change in zip(points, changes, strict=True)],
        textposition="auto",
        insidetextanchor="start",
        textfont={"size": 15},
    )
    formula = points[0].formula_io
    name = f"the formula, which knows of neither skew nor remedies: {formula:,}"
    chart.line(
        [formula] * 2,
        [-0.5, len(_ROWS) - 0.5],
        panel,
        name=name,
        line={"dash": "dash"},
        showlegend=panel == 1,
    )


def _remedies(point: Point) -> str:
    names = [REMEDIES[name] for name in remedies_in(point.scenario)]
    return "All three" if len(names) == len(REMEDIES) else " and ".join(names) or "No remedy"


def _formula(chart: Chart, line: list[tuple[float, int]], like: Point, panel: int = 1) -> None:
    x, y = [x for x, _ in sorted(line)], [y for _, y in sorted(line)]
    look = {"color": colour(like.scenario.algorithm)}
    chart.line(x, y, panel, name=f"{like.title}'s formula", line=look)


def _hollow(like: Point) -> dict[str, Any]:
    """For a second series of the same algorithm."""
    name = like.scenario.algorithm
    look = {"color": colour(name), "symbol": f"{marker(name)}-open", "size": 16}
    return {"marker": {**look, "line": {"width": 2}}, "legendgroup": "second"}
