"""A scene: everything that the player needs to draw some of a run's steps."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

from engine.runs.run import Run
from engine.trace.events import IO, KINDS, Action, Actions
from visualizer.scene.drawing.shapes import HEIGHT, WIDTH
from visualizer.scene.drawing.stage import Stage
from visualizer.scene.drawing.stays import Stays
from visualizer.scene.narration.pseudocode import Pseudocode
from visualizer.scene.narration.sentences import narrate
from visualizer.scene.plots import Track
from visualizer.scene.questions.quiz import Quiz
from visualizer.scene.state.machine_state import State

Json = dict[str, Any]

# What the player can step or jump to, besides every event and the start of each phase.
MARKS: dict[str, Actions] = {
    "page": IO,
    "spill": frozenset(KINDS["spill"]),
    "collision": frozenset({Action.COLLISION}),
    "match": frozenset({Action.MATCH}),
}
MOST_BANDS = 40


def overview(run: Run) -> Json:
    """What stays the same from the first step to the last."""
    return {
        "title": run.algorithm.title,
        "steps": len(run.trace),
        "stage": [WIDTH, HEIGHT],
        "code": Pseudocode(run).lines,
        "bands": _bands(run),
        "counts": {mark: run.trace.series.count(actions) for mark, actions in MARKS.items()},
    }


def picture(run: Run, steps: Sequence[int], *, quiz: bool = False) -> Json:
    """The stage, narration and plots at each of these ascending steps, which are its stops."""
    state, stays, code = State(run), Stays(), Pseudocode(run)
    stage, tracks = Stage(state), [Track(name) for name in (*run.algorithm.plots, "io")]
    starts, stops = set(run.trace.phase_starts.tolist()), []
    for _ in state.visit(steps):
        stays.add_picture(stage.pieces())
        for track in tracks:
            track.add_stop(state)
        marks = [mark for mark, actions in MARKS.items() if state.action in actions]
        stops.append(
            {
                "step": state.step,
                "says": narrate(state),
                "line": code.line_of(state.segment, state.action),
                "phase": run.trace.phase_at(state.step).name,
                "io": state.io,
                "marks": marks + ["phase"] * (state.step in starts),
            }
        )
    if quiz:
        Quiz(run, state.labels).add_to(stops)
    plots = [track.json for track in tracks]
    return {"stops": stops, "stays": stays.finish(), "plots": plots, "quiz": quiz}


def _bands(run: Run) -> list[tuple[int, str]]:
    """The timeline's labelled stretches. Phases too short to see are merged with the next ones."""
    phases, shortest = run.trace.phases, len(run.trace) / MOST_BANDS
    if len(phases) <= MOST_BANDS // 2:
        return [(start, phase.name) for start, phase in phases]
    starts, bands, index = [start for start, _ in phases] + [len(run.trace)], [], 0
    while index < len(phases):
        end = index + 1
        if starts[end] - starts[index] < shortest:
            end = min(bisect_left(starts, starts[index] + 8 * shortest), len(phases))
        first, last = phases[index][1].name, phases[end - 1][1].name
        bands.append((starts[index], first if end == index + 1 else f"{first} … {last}"))
        index = end
    return bands
