import json
import re
from dataclasses import replace
from functools import cache
from itertools import product

import plotly.graph_objects as go
import pytest

from engine.algorithms import ALGORITHMS, BASIC
from engine.files.links import from_link, to_link
from engine.machine.hashing import HASH_NAMES
from engine.runs.run import execute
from engine.runs.scenario import Scenario
from engine.studies import skew
from engine.studies.advanced import estimate_sweep, worker_sweep
from engine.studies.hash_quality import quality
from engine.studies.memory import memory_sweep
from engine.studies.partitions import partitions
from engine.studies.points import attempt, measure, measured
from engine.studies.progress import results_over_time
from engine.studies.size import Map, size_sweep
from engine.studies.verdict import against_formula, ends_of_memory
from tests.wording import assert_plurals_agree
from visualizer.charts import advanced, algorithms, hashes
from visualizer.charts.chart import describe, literal
from visualizer.charts.fitting import LAPTOP, Screen, figure, figure_json
from visualizer.charts.memory import against_memory
from visualizer.charts.partitions import cured_or_not, keys_and_partitions, split_tree
from visualizer.charts.size import against_size, cheapest_map
from visualizer.charts.skew import against_skew, remedies, reused_hash
from visualizer.player.folders import plotly_script
from visualizer.scene.state import colours

DATA = Scenario(r_pages=40, s_pages=30, rows_per_page=4, memory=8, skew=1, role_reversal=False)
LINES = ("hybrid", "sort-merge", "block-nested-loop")


def swept(scenario, changes):
    return measured(attempt(scenario, each) for each in changes)


def the_map():
    grid = Map(measure(DATA), index=True)
    return cheapest_map(grid, [cell for size in grid.sizes[::4] for cell in grid.row(size)])


def progress(algorithm):
    scenario = DATA.changed(algorithm=algorithm)
    return advanced.Progress(measure(scenario), results_over_time(execute(scenario)))


def workers_and_speed_up(run):
    alone = execute(run.scenario.changed(workers=1)).io
    return run.scenario.workers, alone / run.to_json()["elapsed_io"]


CHARTS = {
    "all": lambda: algorithms.side_by_side(swept(DATA, [{"algorithm": a} for a in ALGORITHMS])),
    "memory": lambda: against_memory(swept(DATA, memory_sweep(LINES, 50)), 50),
    "size": lambda: against_size(swept(*size_sweep(measure(DATA), LINES)), (7, 700)),
    "map": the_map,
    "partitions": lambda: keys_and_partitions(partitions(DATA)),
    "splits": lambda: split_tree(partitions(DATA)),
    "cost": lambda: against_skew(swept(DATA, skew.skew_sweep(DATA, "skew")), "skew"),
    "cure": lambda: cured_or_not(skew.cure_trials(DATA)),
    "reuse": lambda: reused_hash(partitions(DATA), swept(DATA, skew.reuse_sweep(DATA, 30))),
    "remedies": lambda: remedies(swept(DATA, skew.remedy_sweep(DATA))),
    "workers": lambda: advanced.against_workers(swept(DATA, worker_sweep(DATA)), 4),
    "estimate": lambda: advanced.against_estimate(swept(DATA, estimate_sweep(measure(DATA)))),
    "results": lambda: advanced.over_time([progress("symmetric"), progress("grace")]),
    "hashes": lambda: hashes.side_by_side([quality(h, 64, 8, 8) for h in HASH_NAMES], [1] * 5),
}


@cache
def chart(name):
    return CHARTS[name]()


def marks(name, panel="x"):
    """Each clickable mark, with a separate run of the link that it opens."""
    found = []
    for trace in figure(chart(name))["data"]:
        for nth, [index] in enumerate(
            trace.get("customdata", ()) * (trace["xaxis"] == panel) or ()
        ):
            scenario, changes, _ = chart(name).targets[index]
            run = execute(from_link(to_link(scenario.changed(**changes or {}))))
            found.append((trace["x"][nth], trace["y"][nth], trace["hovertext"][nth], run))
    assert found
    return found


@pytest.mark.parametrize("name", CHARTS)
def test_a_figure_is_valid_and_has_a_title_a_unit_a_legend_and_hover_values(name):
    figure = go.Figure(chart(name).traces, chart(name).layout)
    assert figure.layout.title.text
    assert any(axis.title.text for axis in figure.select_xaxes())
    assert any(trace.showlegend for trace in figure.data)
    assert all(trace.hovertext for trace in figure.data if trace.customdata)
    assert_plurals_agree(str([chart(name).traces, chart(name).layout, chart(name).panels]))


@pytest.mark.parametrize(
    ("name", "panel", "expected"),
    [
        ("memory", "x", lambda run: (run.scenario.memory, run.io)),
        ("size", "x", lambda run: (sum(f.pages for f in run.inputs.files), run.io)),
        ("size", "x2", lambda run: (sum(f.pages for f in run.inputs.files), run.counts["compare"])),
        ("cost", "x", lambda run: (run.scenario.skew, run.io)),
        ("workers", "x", workers_and_speed_up),
        ("results", "x", lambda run: (run.io, run.result_rows)),
        ("reuse", "x3", lambda run: (run.scenario.memory, run.io)),
    ],
)
def test_a_plotted_point_equals_a_separate_run_of_its_scenario(name, panel, expected):
    assert all((x, y) == expected(run) for x, y, _, run in marks(name, panel))


@pytest.mark.parametrize(
    ("name", "panel", "expected"),
    [
        ("all", "x2", lambda run: run.counts["compare"]),
        ("all", "x3", lambda run: run.counts["hash"]),
        ("all", "x4", lambda run: run.peak_frames),
        ("remedies", "x2", lambda run: run.io),
        ("hashes", "x6", lambda run: run.counts["compare"] / run.counts["probe"]),
    ],
)
def test_a_bar_equals_a_separate_run_of_its_scenario(name, panel, expected):
    assert all(length == expected(run) for length, _, _, run in marks(name, panel))


@pytest.mark.parametrize("book", ["ramakrishnan", "ullman", "berkeley"])
def test_a_crossing_says_who_overtakes_whom_and_who_is_cheapest(book):
    data, names = DATA.changed(book=book), {ALGORITHMS[name].title: name for name in LINES}
    drawn = against_memory(swept(data, memory_sweep(LINES, 50)[:3]), 50)
    plans, *lettered = drawn.key
    assert lettered and "dotted for unequal" in plans
    for line in lettered:
        words = (
            r"(<b>\w</b>)  By formula, at (\d+) frames, "
            r"(.+) overtakes? (.+), (?:but (.+) is|and no)"
        )
        letter, memory, winners, beaten, leader = re.match(words, line).groups()
        now, before = (
            {t: measure(data.changed(algorithm=a, memory=m)).formula_io for t, a in names.items()}
            for m in (int(memory), int(memory) - 1)
        )
        for winner, loser in product(*(re.split(", | and ", each) for each in (winners, beaten))):
            assert now[winner] < now[loser] and before[winner] >= before[loser]
        assert now[leader or winner] == min(now.values())
        [note] = [note for note in drawn.layout["annotations"] if note["text"] == letter]
        assert (
            f"from {memory} frames:" in note["hovertext"]
            and f"{winners} overtake" in note["hovertext"]
        )


def test_the_sentence_under_against_memory_names_each_measured_leader():
    points = swept(DATA, memory_sweep(LINES, 50))
    changes = re.findall(r"to ([A-Z][^,.]+) at (\d+) frames", ends_of_memory(points))
    assert changes
    for titles, memory in changes:
        ios = {point.title: point.io for point in points if point.scenario.memory == int(memory)}
        assert {ios[title] for title in titles.split(" and ")} == {min(ios.values())}


def test_only_a_hot_key_is_blamed_as_one():
    uniform = skew.plain(DATA).changed(memory=4)
    for changes in ({"reuse_hash": True}, {"hash": "poor"}, {"hot_share": 0.5, "skewed": "both"}):
        point = measure(uniform.changed(**changes))
        for text in (describe(point), against_formula(point)):
            assert ("hot-key" in text, "could not split" in text) == (
                "hot_share" in changes,
                "hot_share" not in changes,
            )


def test_a_phase_is_as_long_as_its_io_unless_its_bar_is_cut():
    found = marks("all")
    least = min(run.io for *_, run in found)
    for length, _, hover, run in found:
        io = run.io_by_phase().io[hover.split(":")[0]]
        assert length == io or run.io > algorithms.LONGEST_BAR * least


def test_a_cell_of_the_map_opens_a_run_with_the_price_that_it_shows():
    for memory, pages, hover, run in marks("map"):
        assert (memory, pages) == (run.scenario.memory, run.inputs.files[1].pages)
        assert f"<b>{run.algorithm.title}: {run.cost.io:,}</b>" in hover


def test_every_algorithm_has_its_own_look_even_one_added_later(monkeypatch):
    later = {**ALGORITHMS, "radix": None, "worst-case-optimal": None}
    monkeypatch.setattr(colours, "ALGORITHMS", later)
    assert (
        len(set(map(colours.colour, later))) == len(set(map(colours.marker, later))) == len(later)
    )


@pytest.mark.parametrize("formula", [1.5, 50])
def test_a_bar_keeps_its_total_and_its_formula_wherever_that_lies(formula):
    point = measure(DATA)
    point = replace(point, formula_io=int(formula * point.io))
    chart = algorithms.side_by_side([point])
    _, totals, ticks = chart.traces[:3]
    assert f"{point.io:,}" in totals["text"][0]
    assert point.formula_io in ticks["x"] or f"formula {point.formula_io:,}" in totals["text"][0]
    assert max(totals["x"] + ticks["x"]) <= chart.layout["xaxis"]["range"][1]
    assert totals["x"][0] < chart.layout["xaxis"]["range"][1] or "left" in totals["textposition"][0]


def test_a_phase_is_not_named_under_the_total_of_a_bar_that_runs_off():
    best = replace(measure(DATA), io=1000, formula_io=1000, phases={"Loop": 1000})
    cut = replace(best, io=9000, formula_io=9000, phases={"Build": 950, "Probe": 8050})
    assert algorithms.side_by_side([best, cut]).traces[0]["text"] == ["Loop", "Build", ""]


def test_every_mark_has_its_own_line_in_the_keyboard_s_menu():
    assert len(set(chart("hashes").target_texts)) == len(chart("hashes").targets)


@pytest.fixture(scope="module")
def plotly(browser):
    """A blank page with plotly.js."""
    with browser.new_page() as page:
        page.add_script_tag(content=plotly_script().decode())
        yield page


def test_users_text_is_drawn_as_it_was_typed(plotly):
    typed = """<a href="x">it's</a> &amp; 5" <br>"""
    draw = "(text) => Plotly.newPlot(document.body, [], { title: { text } }).then(() => {})"
    plotly.evaluate(draw, literal(typed))
    assert plotly.locator(".gtitle").text_content() == typed


@pytest.mark.parametrize("name", CHARTS)
@pytest.mark.parametrize("screen", [LAPTOP, Screen(narrow=True), Screen(1.4)])
def test_plotly_js_knows_every_attribute_and_value(plotly, name, screen):
    drawn = json.loads(figure_json(chart(name), screen))
    faults = plotly.evaluate("({ data, layout }) => Plotly.validate(data, layout) ?? []", drawn)
    # A setting may go unused, such as the font of tick labels that are hidden.
    assert [fault["msg"] for fault in faults if fault["code"] != "unused"] == []


@pytest.mark.parametrize("memory", [10, 20, 30, 102])
def test_a_bar_has_an_arrow_only_if_it_runs_off_the_panel(memory):
    scenario = Scenario(r_pages=1000, s_pages=500, rows_per_page=10, memory=memory)
    points = [measure(scenario.changed(algorithm=name)) for name in BASIC]
    chart = algorithms.side_by_side(points)
    edge = chart.layout[chart.panels[0].x]["range"][1]
    totals = [text for trace in chart.traces for text in trace.get("text", ()) if "→" in text]
    cut = [f"{point.io:,} → " for point in points if point.io >= edge]
    assert cut and sorted(text for text in totals if "formula" not in text) == sorted(cut)
