"""Join orders, a bar each: the I/O of every join, and of writing its result."""

from collections.abc import Sequence

from engine.common.words import clipped, counted
from engine.plans.join_tree import order_text
from engine.plans.orders import Tried, cheapest_first
from visualizer.charts.chart import IO_AXIS, Chart, axis, in_legend, literal, row_axis
from visualizer.scene.state.colours import ALERT, colour

MOST_BARS = 14


def against_order(tried: Sequence[Tried]) -> Chart | None:
    reports = [each.report for each in cheapest_first(tried) if each.report]
    if not reports:
        return None
    title = "Every join order" if len(reports) <= MOST_BARS else f"The {MOST_BARS} best orders"
    reports = reports[:MOST_BARS]
    # Plotly's own margin cuts short a name that has escaped characters.
    margin = {"t": 40, "l": 40 + 7 * min(len(reports[0]["plan"]), 60)}
    chart = Chart(f"{title}, cheapest first", margin, height=150 + max(28 * len(reports), 160))
    names = [f"{literal(clipped(r['plan'], 60))}  <b>{order_text(r['order'])}</b>" for r in reports]
    longest = max(max(report["io"], report["formula"]["io"]) for report in reports) or 1
    chart.panel(1, axis(IO_AXIS, range=[0, longest * 1.2]), row_axis(names))
    parts = (
        ("io", "I/O of a join", colour(reports[0]["algorithm"]), ""),
        ("written", "writing its result", ALERT, "/"),
    )
    for nth in range(len(reports[0]["steps"])):
        steps = [report["steps"][nth] for report in reports]
        for field, name, fill, pattern in parts:
            hover = [
                f"<b>{literal(step['join'])}</b>: {counted(step['result_rows'], 'row')}<br>"
                f"{name}: {counted(step[field], 'page')}"
                for step in steps
            ]
            look = {"color": fill, "pattern": {"shape": pattern, "solidity": 0.6}}
            ios = [step[field] for step in steps]
            chart.bars(ios, range(len(ios)), hover, marker=look, **in_legend(name, nth == 0))
    priced = {row: report["formula"]["io"] for row, report in enumerate(reports)}
    chart.formula_ticks("formula, on estimated sizes", priced, height=22)
    for row, report in enumerate(reports):
        end = max(report["io"], report["formula"]["io"])
        chart.note(f"{report['io']:,}", x=end, y=row, xanchor="left", xshift=4)
    return chart
