"""Keys, partitions and the tree of splits."""

import textwrap
from collections.abc import Sequence
from functools import partial

from engine.common.words import counted
from engine.studies.partitions import Fate, Node, Partitions, Side
from engine.studies.skew import Trial
from visualizer.charts.chart import CLICK, Chart, Span, Target, axis, in_legend, literal, log_axis
from visualizer.scene.state.colours import ALERT, GREY, MEASURED, faded

UPPER, LOWER = (0.6, 1), (0, 0.4)
FATES: dict[Fate, tuple[str, str, str]] = {  # the legend, the colour and the hatching
    "fits": ("fits: build and probe", "#56B4E9", ""),
    "resident": ("stayed in memory", "#009E73", "."),
    "reverse": ("roles reversed: its partner builds", "#CC79A7", "-"),
    "split": ("too large: split again", "#E69F00", ""),
    "fallback": ("fallback: joined in chunks", ALERT, "/"),
    "skip": ("one side empty: skipped", GREY, ""),
}
FITS_LINE = {"color": "#AA4499", "dash": "dash", "width": 2.5}
LABELS_ACROSS = 110  # letters that fit in the whole width of the tree


def keys_and_partitions(found: Partitions) -> Chart:
    chart = Chart("From key frequencies to partition sizes")
    sides = (found.build, found.probe)
    counts = [frequency for side in sides for frequency in side.frequencies]
    chart.panel(
        1,
        log_axis("Key's rank", 1, max((each.rank for each in counts), default=1), narrow=True),
        log_axis("Rows with the key", 1, max((each.rows for each in counts), default=1)),
        "<b>Keys</b>, commonest first",
        across=(0, 0.28),
    )
    looks = {"color": MEASURED}, {"color": GREY, "dash": "dot"}
    for side, look in zip(sides, looks, strict=True):
        chart.line(
            [each.rank for each in side.frequencies],
            [each.rows for each in side.frequencies],
            name=f"keys of {side.name}",
            line={**look, "width": 3},
            hovertext=[
                f"Key {literal(key)}: {counted(rows, 'row')} of {side.name}, rank {rank:,}"
                for rank, key, rows in side.frequencies
            ],
        )
    top = max(side.pages(max(side.rows)) for side in sides)
    for panel, side, up, role in ((2, sides[0], UPPER, "builds"), (3, sides[1], LOWER, "probes")):
        title = (
            f"<b>Partitions of {side.name}</b>, which {role}. Equal shares: "
            f"{side.pages(sum(side.rows)):,.0f} / {len(side.rows):,} = "
            f"{side.pages(side.mean):,.1f} pages"
        )
        _partition_sizes(chart, panel, found, side, title, (0.37, 1), up, top, legend=panel == 2)
    return chart


def cured_or_not(trials: Sequence[Trial]) -> Chart:
    chart = Chart("Skew that a better hash cures, and skew that none can", margin={"t": 84})
    runs = [(trial.keys, found) for trial in trials for found in (trial.by_mod, trial.mixed)]
    top = max(found.build.pages(max(found.build.rows)) for _, found in runs)
    for nth, (keys, found) in enumerate(runs):
        build, function = found.build, "well-mixed hash" if nth % 2 else "k mod n"
        title = (
            f"<b>{keys}; {function}</b><br>largest partition: "
            f"{build.pages(max(build.rows)):,.1f} pages; {counted(found.point.io, 'I/O')} measured"
        )
        across, up = ((0, 0.46), (0.54, 1))[nth % 2], ((0.66, 1), (0, 0.34))[nth // 2]
        _partition_sizes(chart, nth + 1, found, build, title, across, up, top, legend=not nth)
    return chart


def _partition_sizes(
    chart: Chart,
    panel: int,
    found: Partitions,
    side: Side,
    title: str,
    across: Span,
    up: Span,
    top: float,
    legend: bool,
) -> None:
    scenario, ends = found.point.scenario, [-0.6, len(side.rows) - 0.4]
    pages = axis("Pages", range=[0, 1.08 * max(top, found.room)])
    chart.panel(panel, axis("Partition", range=ends), pages, title, across, up)
    named = partial(in_legend, shown=legend)
    hover = [
        f"<b>{side.name}{part}: {side.pages(rows):,.1f} pages</b><br>{counted(rows, 'row')}, "
        f"{hot:,} with its commonest key<br>{CLICK}"
        for part, (rows, hot) in enumerate(zip(side.rows, side.hottest, strict=True))
    ]
    targets = [Target(scenario, step=node.step) for node in found.tree if node.level == 1]
    others = [rows - hot for rows, hot in zip(side.rows, side.hottest, strict=True)]
    for name, rows, hue in (
        ("its commonest key", side.hottest, ALERT),
        ("other keys", others, MEASURED),
    ):
        heights = [side.pages(n) for n in rows]
        chart.columns(heights, panel, hover, opens=targets, marker={"color": hue}, **named(name))
    low, high = map(side.pages, side.band)
    band = [*ends, *ends[::-1]], [low, low, high, high]
    chart.area(*band, faded(GREY, 0.4), panel, **named("chance alone (±2σ)"))
    chart.line(ends, [side.pages(side.mean)] * 2, panel, **named("equal shares"))
    if side is found.build:
        fits = named(f"fits in memory: {counted(found.room, 'page')}")
        chart.line(ends, [found.room] * 2, panel, line=FITS_LINE, **fits)


def split_tree(found: Partitions) -> Chart:
    build, scenario = found.build, found.point.scenario
    title = f"The splits of {build.name}: each partition lies under the one it came from"
    chart = Chart(title, margin={"l": 110, "t": 40}, barmode="overlay")
    total, depth = max(sum(build.rows), 1), max(node.level for node in found.tree)
    levels = list(range(1, depth + 1))
    functions = [f"split {n}, by h{1 if scenario.reuse_hash else n}" for n in levels]
    chart.panel(
        1,
        axis(f"Pages of {build.name}, end to end", range=[0, build.pages(total)]),
        axis(range=[max(depth, 2) + 0.5, 0.5], tickvals=levels, ticktext=functions, showgrid=False),
        row_height=70,
    )
    for fate, (name, hue, hatching) in FATES.items():
        if not (nodes := [node for node in found.tree if node.fate == fate and node.rows]):
            continue
        chart.bars(
            [build.pages(node.rows) for node in nodes],
            [node.level for node in nodes],
            [_about(found, node) for node in nodes],
            opens=[Target(scenario, step=node.step) for node in nodes],
            name=name,
            base=[build.pages(node.start) for node in nodes],
            width=0.92,
            marker={
                "color": faded(hue, 0.5),
                "line": {"color": hue, "width": 1},
                "pattern": {"shape": hatching, "fillmode": "overlay", "fgopacity": 0.15},
            },
            text=[_label(build, node, LABELS_ACROSS * node.rows / total) for node in nodes],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
        )
    return chart


def _label(side: Side, node: Node, letters: float) -> str:
    lines = [f"{side.name}{node.label}", counted(node.pages, "page"), "fallback"]
    wanted = lines[: 3 if node.fate == "fallback" else 2]
    return "<br>".join(line for line in wanted if max(len(line), len(lines[0])) <= letters)


def _about(found: Partitions, node: Node) -> str:
    return "<br>".join(
        [
            f"<b>{found.build.name}{node.label}: {counted(node.pages, 'page')}</b>, "
            f"with {node.partner_pages:,} of {found.probe.name}",
            *map(literal, textwrap.wrap(node.reason or FATES[node.fate][0], 60)),
            CLICK,
        ]
    )
