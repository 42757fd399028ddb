"""Two runs on one I/O clock. At each stop, both have moved the same number of pages."""

from collections.abc import Sequence

from engine.common.rounding import ceil_div
from engine.runs.run import Run
from engine.trace.events import IO
from visualizer.scene.drawing.layout import CANVASES
from visualizer.scene.scene import Json, picture
from visualizer.scene.state.colours import colour
from visualizer.scene.window import AHEAD, AT_ONCE, Request, as_text

MOST_STOPS = 600  # a longer race takes several I/Os to a stop
WHOLE_RACE = 100  # stops that are sent at once


def clock(runs: Sequence[Run]) -> list[int]:
    """The I/Os done at each stop. A run's finish always has a stop of its own."""
    longest = max(*(run.io for run in runs), 1)
    stride = ceil_div(longest, MOST_STOPS)
    return sorted({*range(1, longest, stride), *(max(run.io, 1) for run in runs)})


def step_at(run: Run, io: int) -> int:
    """The step of that I/O. With its last I/O a run finishes: only I/O takes time here."""
    return run.trace.series.position(IO, io - 1) if io < run.io else len(run.trace) - 1


def window(runs: Sequence[Run], request: Request) -> Json:
    """The stops around the one asked for, in the form that the player's cursor takes."""
    times = clock(runs)
    stop = request.step + (request.direction if request.mark else 0)
    stop = min(max(stop, 0), len(times) - 1)
    behind, ahead = (AHEAD if request.ahead else AT_ONCE)["page"][:: request.direction]
    stops = range(len(times))
    if len(stops) > WHOLE_RACE:
        stops = stops[max(stop - behind, 0) : stop + ahead + 1]
    return {
        "stops": [{"step": each, "io": times[each], "marks": ["page"]} for each in stops],
        "lanes": [_lane(run, [times[each] for each in stops], request.canvas) for run in runs],
        "canvas": request.canvas,
        "unit": "page",
        "step": stop,
        "serial": request.serial,
    }


def window_text(*runs: Run, request: Request) -> str:
    return as_text(window(runs, request))


def _lane(run: Run, times: list[int], canvas: str) -> Json:
    steps = sorted({step_at(run, io) for io in times})  # a finished run stays at its last step
    return picture(run, steps, [canvas], plots=False)


def overview(runs: Sequence[Run], names: Sequence[str]) -> Json:
    times, first = clock(runs), min(runs, key=lambda run: run.io)
    finish = times.index(max(first.io, 1))
    lanes = [
        {"name": name, "io": run.io, "colour": colour(run.scenario.algorithm)}
        for run, name in zip(runs, names, strict=True)
    ]
    return {"steps": len(times), "canvases": CANVASES, "chapters": [[0], [finish]], "lanes": lanes}
