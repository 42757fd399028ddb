"""A chart is laid out for a laptop. It is magnified for a projector, and stacked for a phone."""

import textwrap
from copy import deepcopy
from itertools import takewhile
from math import log10
from typing import Any, NamedTuple

from pydantic_core import to_json

from visualizer.charts.chart import Chart, Panel

Json = dict[str, Any]
LEGEND_ROW_ENTRIES, LEGEND_ROW_HEIGHT = 7, 26
# Sizes on a phone. Those named LETTERS count letters to a line, and the others are pixels.
LINE, AXIS_HEIGHT, LEFT, WIDE_LEFT = 19, 58, 80, 96
LEAST_PANEL, WHOLE_PANEL = 70, 280
TITLE_LETTERS, HEADING_LETTERS, NOTE_LETTERS, ROW_LETTERS = 44, 56, 24, 15
LEGEND_LETTERS, PANEL_LETTERS = 40, 44
_PIXELS = {"size", "height", "standoff", "ax", "ay", "xshift", "l", "r", "t", "b"}


class Screen(NamedTuple):
    scale: float = 1
    narrow: bool = False


LAPTOP = Screen()


def figure(chart: Chart, screen: Screen = LAPTOP) -> Json:
    traces, layout = _stacked(chart) if screen.narrow else _abreast(chart)
    if screen.scale != 1:
        traces, layout = _magnified([traces, layout], screen.scale)
    return {"data": traces, "layout": layout}


def figure_json(chart: Chart, screen: Screen = LAPTOP) -> str:
    """What the browser hands to Plotly. A phone has no room for the toolbar."""
    config = {
        "displayModeBar": False if screen.narrow else "hover",
        "modeBarButtons": [["toImage"]],  # and so none that would send the data to another host
        "showSendToCloud": False,
        "displaylogo": False,
    }
    return to_json(figure(chart, screen) | {"config": config}).decode()


def _abreast(chart: Chart) -> tuple[list[Json], Json]:
    entries = sum(trace["showlegend"] for trace in chart.traces)
    margin = chart.layout["margin"].copy()
    margin["b"] += LEGEND_ROW_HEIGHT * (max(entries - 1, 0) // LEGEND_ROW_ENTRIES)
    headings = [
        _heading(
            panel.title, chart.layout[panel.x]["domain"][0], chart.layout[panel.y]["domain"][1]
        )
        for panel in chart.panels
        if panel.title
    ]
    notes = [*chart.layout["annotations"], *headings]
    if chart.key:  # it stands between the title and the panel, where it covers no line
        notes.append(_heading("<br>".join(chart.key), 0, 1, 14) | {"yshift": 26})
        margin["t"] += LINE * len(chart.key)
    return chart.traces, chart.layout | {"margin": margin, "annotations": notes}


def _heading(text: str, x: float, y: float, size: int = 15) -> Json:
    where = {"xref": "paper", "yref": "paper", "x": x, "y": y}
    look = {"xanchor": "left", "yanchor": "bottom", "align": "left", "font": {"size": size}}
    return {"text": text, "showarrow": False, **where, **look}


def _magnified(value: Any, scale: float, name: str = "", parent: str = "") -> Any:
    if isinstance(value, dict):
        return {key: _magnified(each, scale, key, name) for key, each in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict | list):
        return [_magnified(each, scale) for each in value]
    in_pixels = name in _PIXELS or (parent, name) == ("line", "width")
    return value * scale if in_pixels else value


def _stacked(chart: Chart) -> tuple[list[Json], Json]:
    """One panel under another, each as wide as the screen, and the legend as a list below."""
    layout = deepcopy(chart.layout)
    traces = [_narrow_trace(trace, layout) for trace in chart.traces]
    title = _wrapped(chart.title, TITLE_LETTERS)
    top = 22 * _lines(title) + 14
    for note in layout["annotations"]:
        note["font"] = {"size": 12}
        if note.get("yref") == "y domain":  # it stands above the panel
            note["text"] = _wrapped(note["text"].replace(": ", ":<br>"), NOTE_LETTERS)
    above = [_lines(n["text"]) for n in layout["annotations"] if n.get("yref") == "y domain"]
    top += 18 * max(above, default=0)
    left = WIDE_LEFT if any("ticktext" in layout[panel.y] for panel in chart.panels) else LEFT

    spans, depth = [], 0.0
    for panel in chart.panels:
        heading = _wrapped(panel.title, HEADING_LETTERS)
        start = depth + (LINE * _lines(heading) + 10 if heading else 0)
        end = start + _narrow_axes(layout, panel)
        spans.append((panel, heading, start, end))
        depth = end + (AXIS_HEIGHT if layout[panel.x]["title"]["text"] else LINE)
    for panel, heading, start, end in spans:
        layout[panel.x]["domain"] = (0, 1)
        layout[panel.y]["domain"] = (1 - end / depth, 1 - start / depth)
        if heading:
            note = _heading(heading, 0, 1 - start / depth, 14)
            layout["annotations"].append(note | {"xshift": -left, "yshift": 5})

    if chart.key:
        key = _wrapped("<br>".join(chart.key), HEADING_LETTERS)
        above_panel = {"xshift": -left, "yshift": 18 * max(above, default=0) + 6}
        layout["annotations"].append(_heading(key, 0, 1, 13) | above_panel)
        top += LINE * _lines(key)
    bottom = 12 + sum(LINE * _lines(each["name"]) + 3 for each in traces if each["showlegend"])
    layout["title"] |= {"text": title, "font": {"size": 16}, "x": 0, "y": 1, "pad": {"t": 20}}
    layout["legend"] |= {"orientation": "v", "x": 0, "tracegroupgap": 0, "font": {"size": 13}}
    layout["margin"] |= {"l": left, "r": 20, "t": top, "b": bottom}
    return traces, layout | {"height": top + depth + bottom}


def _narrow_axes(layout: Json, panel: Panel) -> float:
    """Makes a panel's axes fit, and returns the height that the panel needs."""
    x, y = layout[panel.x], layout[panel.y]
    for axis in (x, y):
        axis["tickfont"] = {"size": 12}
        axis["title"] |= {"font": {"size": 13}, "standoff": 12}
    x.setdefault("nticks", 5)
    if x.get("type") == "log" and "tickvals" in x and x["range"][1] - x["range"][0] > 1.5:
        ticks = zip(x["tickvals"], x["ticktext"], strict=True)
        powers = [tick for tick in ticks if round(log10(tick[0]), 6).is_integer()]
        if powers:  # sizes of memory are ticked at powers of two
            x["tickvals"], x["ticktext"] = zip(*powers, strict=True)
    if "ticktext" not in y or y.get("type") == "log":  # it has numbers, not named rows
        return float(max(WHOLE_PANEL * (y["domain"][1] - y["domain"][0]), LEAST_PANEL))
    names = [_wrapped(name, ROW_LETTERS) for name in y["ticktext"]]
    y |= {"ticktext": names, "showticklabels": True}
    return len(names) * max(16 * max(map(_lines, names)) + 4, panel.row_height)


def _narrow_trace(trace: Json, layout: Json) -> Json:
    changes: Json = {"name": _wrapped(trace["name"], LEGEND_LETTERS)} if "name" in trace else {}
    if "textfont" in trace:
        changes["textfont"] = trace["textfont"] | {"size": min(trace["textfont"]["size"], 13)}
    if trace.get("marker", {}).get("symbol", "line-ns") != "line-ns":
        changes["marker"] = trace["marker"] | {"size": 0.7 * trace["marker"]["size"]}
    if trace.get("textposition") == "inside":  # the bars are shorter here
        low, high = layout[trace["xaxis"].replace("x", "xaxis")]["range"]
        changes["text"] = [
            _first_lines(text, PANEL_LETTERS * width / (high - low))
            for text, width in zip(trace["text"], trace["x"], strict=True)
        ]
    return trace | changes


def _first_lines(text: str, letters: float) -> str:
    """The lines of a text, up to the first that is too long."""
    return "<br>".join(takewhile(lambda line: len(line) <= letters, text.split("<br>")))


def _wrapped(text: str, letters: int) -> str:
    """Breaks only at spaces, so tags and escaped characters stay whole."""
    return "<br>".join(
        line
        for part in text.split("<br>")
        for line in textwrap.wrap(part, letters, break_long_words=False, break_on_hyphens=False)
    )


def _lines(text: str) -> int:
    return text.count("<br>") + 1
