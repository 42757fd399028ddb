"""What the stage's marks mean, and that they can be read, on every canvas."""

import re
from itertools import combinations, pairwise

import pandas as pd
import pytest

import engine
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.runs.run import execute
from engine.runs.scenario import Scenario
from engine.trace.events import Action
from visualizer.scene.drawing.layout import CANVASES
from visualizer.scene.drawing.shapes import FONT
from visualizer.scene.scene import overview, picture


def shapes_at(run, step, canvas="wide"):
    stays = picture(run, [step], [canvas], plots=False)["stays"]
    return [shape for _, _, shape in stays if shape.when in ("", "told")]


def chips_in(shapes):
    return [shape for shape in shapes if shape.style.startswith("chip")]


def texts(shapes):
    return [shape.text for shape in shapes if shape.kind != "wire" and shape.text]


def overlap(a, b):
    across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
    return across > 0.5 and min(a.y + a.height, b.y + b.height) - max(a.y, b.y) > 0.5


@pytest.mark.parametrize("example", ALL_EXAMPLES)
def test_an_examples_text_is_legible_and_its_pages_lie_apart(example):
    run = execute(Scenario(example=example))
    steps = sorted({0, len(run.trace) // 3, 2 * len(run.trace) // 3, len(run.trace) - 1})
    scene = picture(run, steps, ["board", "phone"], plots=False)
    for stays, least in ((scene["stays"], FONT), (scene["others"]["phone"], 12)):
        assert min(s.size for _, _, s in stays if s.kind != "wire" and s.text) >= least
        for stop in range(len(steps) * bool(ALL_EXAMPLES[example].data)):
            shown = [s for first, end, s in stays if first <= stop < end and not s.when]
            boxes = [s for s in shown if re.match("page|bucket$", s.style)]
            assert not [pair for pair in combinations(boxes, 2) if overlap(*pair)]


@pytest.mark.parametrize("canvas", CANVASES)
@pytest.mark.parametrize(("memory", "rows_per_page"), [(3, 1), (3, 2), (4, 2), (4, 3)])
def test_the_tree_of_partitions_has_every_key_of_40_rows(canvas, memory, rows_per_page):
    r, s = (pd.DataFrame({"k": range(first, first + 40)}) for first in (1, 21))
    run = engine.join(r, s, on="k", memory=memory, rows_per_page=rows_per_page, hash="mod")
    shapes = shapes_at(run, len(run.trace) - 1, canvas)
    [disk] = [a for a, b in pairwise(shapes) if b.text == "Disk: partitions"]
    drawn = {(chip.style[5], int(chip.text)) for chip in chips_in(shapes) if overlap(chip, disk)}
    assert drawn == {("R", k) for k in r.k} | {("S", k) for k in s.k}
    labels = {text.lstrip("RS") for text in texts(shapes)}
    assert {"0", "1", "0.0", "0.1"} <= labels


@pytest.mark.parametrize(("example", "parts"), [("recursive-split", 3), ("resident-partition", 2)])
def test_colour_means_the_first_partition_of_a_key(example, parts):
    run = engine.join(example=example)
    for chip in chips_in(s for _, _, s in picture(run, range(len(run.trace)))["stays"]):
        assert chip.style.split()[2] in ("plain", f"c{int(chip.text) % parts}")


def test_colour_never_means_table():
    for options in ({"example": "sorted-runs"}, {"example": "textbook", "algorithm": "sort-merge"}):
        run = engine.join(**options)
        styles = " ".join(shape.style for shape in shapes_at(run, len(run.trace) // 2))
        assert not re.search(r"\bc\d", styles)
    run = engine.join(example="textbook")
    levels = {s.style for s in shapes_at(run, len(run.trace) // 8) if s.style.startswith("level c")}
    assert len(levels) == 6


def test_a_hash_points_at_the_buffer_with_its_number():
    run = engine.join(example="first-spill")
    shapes = shapes_at(run, 19)
    [ring] = [shape for shape in shapes if shape.style == "ring"]
    [caption] = [s for s in shapes if s.x == ring.x and 0 < ring.y - s.y < 20 and s.kind == "text"]
    assert "12 mod 3 = 0" in texts(shapes) and caption.text == "buffer 0"


def test_a_partition_is_in_memory_until_it_overflows():
    run = engine.join(example="hybrid-overflow")
    evicted = run.trace.seek(frozenset({Action.EVICT}), 0)
    said = ["kept in memory" in texts(shapes_at(run, step)) for step in (1, evicted - 2, evicted)]
    assert said == [True, True, False]


def test_panels_fold_when_they_have_nothing_to_say_and_results_are_whole():
    run = engine.join(example="first-spill")
    first, last = (texts(shapes_at(run, step)) for step in (0, len(run.trace) - 1))
    assert "Disk: inputs" in first and "Result: 0 rows" in first and "Disk: inputs" not in last
    run = engine.join(example="employee-department")
    for canvas in CANVASES:
        words = " ".join(texts(shapes_at(run, len(run.trace) - 1, canvas)))
        assert "E111 Sachin · Administration Bangalore" in words, canvas


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({}, "holds at most 2 pages and R has 6, so both are split first"),
        ({"memory": 8, "algorithm": "hybrid"}, "R fits in memory"),
        ({"algorithm": "classic"}, "so it goes in chunks"),
        (
            {"algorithm": "hybrid", "memory": 3},
            "holds at most 1 page and R has 6, so both are split first",
        ),
    ],
)
def test_the_headline_is_true_of_the_run(options, problem):
    task, said = overview(engine.join(example="first-spill", **options))["headline"]
    assert task == "Join R with S on k." and problem in said


def test_a_run_of_hundreds_of_phases_has_a_few_to_click():
    chapters = overview(engine.join(example="textbook"))["chapters"]
    assert [name for _, name, _ in chapters] == ["Partition S", "Partition R", "Join each pair"]


def test_large_partitions_show_their_pages_as_small_ones_do():
    run = execute(Scenario(r_pages=200, s_pages=240, memory=20, skew=1.0))
    events = run.trace.to_frame()
    step = int(events.index[events.phase == "Partition S"][-1]) + 1
    writes = events[:step].query("action in ('spill', 'flush')")
    pages = sorted(writes.file.astype(str).value_counts())
    labels = texts(shape for shape in shapes_at(run, step) if shape.style == "count")
    assert pages[0] < 10 < pages[-1]
    assert sorted(int(label.split()[0]) for label in labels) == pages
