"""From the formula's I/O to the measured I/O, a cause at a time."""

import textwrap
from typing import Any

from engine.runs.run import Run
from visualizer.scene.state.labels import COLOURS


def waterfall(run: Run) -> dict[str, Any]:
    causes = ["<br>".join(textwrap.wrap(difference.cause, 16)) for difference in run.differences]
    amounts = [difference.io for difference in run.differences]
    bars = {
        "type": "waterfall",
        "x": ["formula", *causes, "measured"],
        "y": [run.cost.io, *amounts, run.io],
        "measure": ["absolute", *["relative"] * len(amounts), "absolute"],
        "text": [f"{run.cost.io:,}", *(f"{amount:+,}" for amount in amounts), f"{run.io:,}"],
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{x}, in I/Os: %{text}<extra></extra>",
        "totals": {"marker": {"color": COLOURS[0]}},
        "increasing": {"marker": {"color": COLOURS[1]}},
        "decreasing": {"marker": {"color": COLOURS[2]}},
    }
    axes = {"yaxis": {"title": {"text": "I/Os"}}, "xaxis": {"tickangle": 0}, "dragmode": False}
    layout = {"height": 300, "margin": {"t": 24, "b": 0}, "font": {"size": 14}, **axes}
    return {"data": [bars], "layout": layout}
