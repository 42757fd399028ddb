import pytest

import engine
from visualizer.scene.race import MOST_STOPS, clock, window
from visualizer.scene.window import Request


@pytest.mark.parametrize("pages", [8, 300])
def test_both_lanes_have_moved_as_many_pages_as_the_clock_says(pages):
    sizes = {"r_pages": pages, "s_pages": pages, "rows_per_page": 2, "memory": 6}
    runs = [engine.join(algorithm=name, **sizes) for name in ("sort-merge", "block-nested-loop")]
    times = clock(runs)
    assert len(times) <= MOST_STOPS + 2 and times[-1] == max(run.io for run in runs)
    scene = window(runs, Request(step=times.index(min(run.io for run in runs))))
    for run, lane in zip(runs, scene["lanes"], strict=True):
        for index, tick in enumerate(scene["stops"]):
            stop = lane["stops"][min(index, len(lane["stops"]) - 1)]
            assert stop["io"] == min(tick["io"], run.io)
            assert (stop["step"] == len(run.trace) - 1) == (tick["io"] >= run.io)
