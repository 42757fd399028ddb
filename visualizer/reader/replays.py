"""A replay inside a lesson: its drawing goes in a file, and the lesson gets the address."""

from functools import partial

from pydantic_core import to_json

from engine.runs.memory_budget import BUDGET
from engine.runs.run import Run
from engine.runs.second_process import SECOND_PROCESS
from lessons.preparing.parts import PLOTS, Replay
from lessons.preparing.prepare import MAX_CUT
from visualizer.reader.host import Host
from visualizer.scene.carried import carried
from visualizer.scene.scene import Json, overview
from visualizer.scene.window import Request, window

# A stop is a step that is drawn. A site cannot ask Python for more, so it samples a longer run.
MOST_STOPS = 2000
SAMPLED_STOPS = 40  # each is a picture of its own, with little in common with the last


def replay_json(replay: Replay, host: Host, place: tuple[int, ...], moves: str = "") -> Json:
    """A long run is drawn a window at a time. The browser then names this replay by its `place`."""
    run, asks = replay.run, host.is_live and len(replay.steps) > MAX_CUT
    plots = [nth for nth, plot in enumerate(PLOTS) if plot in replay.show]
    options = {"code": "code" in replay.show, "plots": plots, "compact": not asks, "task": moves}
    caption = f"{run.algorithm.title} in {run.scenario.memory:,} frames"
    note = ""
    with BUDGET.drawing([run]):
        if asks:
            drawing = to_json({"overview": overview(run), "scene": window(run, Request(step=0))})
        else:
            stops, note = stops_of(run, replay.steps)
            draw = partial(_drawing, stops, replay.opens_at, bool(moves), bool(plots))
            drawing = SECOND_PROCESS.on_runs(draw, run)
    return {
        "drawing": host.keep_packed(drawing),
        "options": options,
        "place": place if asks else None,
        "step": replay.opens_at,
        "caption": f"{caption} · {note}" if note else caption,
        "whole": "" if note else host.run_link(run, replay.opens_at),
    }


def _drawing(stops: list[int], start: int, quiz: bool, plots: bool, run: Run) -> bytes:
    return to_json(carried(run, stops, start, quiz=quiz, plots=plots))


def stops_of(run: Run, steps: range) -> tuple[list[int], str]:
    """All the steps if they are few enough, and otherwise a sample, with a note that says so."""
    if len(steps) <= MOST_STOPS:
        return list(steps), ""
    first_phases = run.trace.phase_starts[: SAMPLED_STOPS // 4].tolist()
    stops = sorted({*steps[:: len(steps) // SAMPLED_STOPS], *first_phases, steps[-1]})
    return stops, f"{len(stops):,} of its {len(steps):,} steps, from first to last"
