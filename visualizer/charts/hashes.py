"""Hash functions side by side, a row each: chains, comparisons per probe, and time."""

from collections.abc import Sequence

from engine.common.words import counted
from engine.studies.hash_quality import Quality
from visualizer.charts.chart import Chart, Target, axis, log_axis, replays, row_axis
from visualizer.scene.state.colours import colour, faded

FUNCTIONS = {
    "mod": "k mod n",
    "multiplicative": "Multiplicative",
    "mixed": "Well mixed",
    "cryptographic": "Cryptographic",
    "poor": "Poor: count of 1 bits",
}


def side_by_side(tables: Sequence[Quality], nanoseconds: Sequence[float]) -> Chart:
    first = tables[0]
    chart = Chart(
        f"{counted(sum(first.chains), 'key')} in {counted(len(first.chains), 'bucket')}: "
        f"load factor {first.load_factor:,.3g}"
    )
    for row, table in enumerate(tables):
        _chains(chart, row, len(tables), table)
    per_probe = [table.comparisons_per_probe for table in tables]
    panel = len(tables) + 1
    _bars(chart, panel, tables, per_probe, "Comparisons per probe", "measured", (0.6, 0.79))
    chart.line(
        [first.expected_comparisons] * 2,
        [-0.5, len(tables) - 0.5],
        panel,
        name=f"expected of a random hash: 1 + (keys − 1) / n = {first.expected_comparisons:,.1f}",
        line={"dash": "dash"},
    )
    _bars(chart, panel + 1, tables, nanoseconds, "Time per hash", "ns, timed here", (0.83, 1))
    return chart


def _chains(chart: Chart, row: int, rows: int, table: Quality) -> None:
    scenario, chains = table.point.scenario, table.chains
    last, ends = row == rows - 1, [-0.5, len(chains) - 0.5]
    function = FUNCTIONS[scenario.hash]
    empty = counted(chains.count(0), "bucket")
    title = f"<b>{function}</b>: longest chain {max(chains):,}; {empty} empty"
    chart.panel(
        row + 1,
        axis("Bucket" * last, range=ends, showticklabels=last),
        axis("Chain length" * (row == rows // 2), rangemode="tozero", nticks=3),
        title,
        across=(0, 0.55),
        up=(1 - (row + 1) / rows, 1 - (row + 0.3) / rows),
    )
    hover = [f"{function}, bucket {n}: {counted(length, 'key')}" for n, length in enumerate(chains)]
    fill = {"color": colour(scenario.algorithm), "line": {"width": 0}}
    chart.columns(chains, row + 1, hover, opens=[Target(scenario)] * len(chains), marker=fill)
    load = {"name": "load factor", "legendgroup": "load", "showlegend": last}
    chart.line(ends, [table.load_factor] * 2, row + 1, line={"width": 1}, **load)


def _bars(
    chart: Chart,
    panel: int,
    tables: Sequence[Quality],
    values: Sequence[float],
    title: str,
    unit: str,
    across: tuple[float, float],
) -> None:
    scale = log_axis(unit, 1, max(*values, 10), showticklabels=False)
    points = [table.point for table in tables]
    names = [FUNCTIONS[point.scenario.hash] for point in points]
    chart.panel(panel, scale, row_axis(names, showticklabels=False), f"<b>{title}</b>", across)
    middles = [row + 0.15 for row in range(len(tables))]
    hover = [f"{name}<br>{title}: {v:,.2f} ({unit})" for name, v in zip(names, values, strict=True)]
    fill = {"color": faded(colour(points[0].scenario.algorithm), 0.5)}
    chart.bars(values, middles, hover, panel=panel, opens=replays(points), width=0.5, marker=fill)
    figures = [f"<b>{value:,.1f}</b>" for value in values]
    chart.labels([1] * len(values), middles, figures, panel, textfont={"size": 15})
