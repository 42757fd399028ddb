"""The whole player, plots included, as one HTML file that works with no server."""

from itertools import groupby
from operator import itemgetter

from engine.runs.run import Run
from visualizer.exports.bundle import bundle, bundled
from visualizer.exports.steps import excerpt_note
from visualizer.scene.scene import Json, overview, picture

PLAYER_PAGE = bundled("offline", "an exported player")


def player_html(run: Run, steps: range, start: int = 0) -> str:
    """Opens at `start` if that is among the steps, and otherwise at the first."""
    first = start if start in steps else steps[0]
    scene = {**picture(run, steps, quiz=True), "unit": "event", "step": first}
    whole, note = overview(run), excerpt_note(run, steps)
    data = {
        "overview": _narrowed(whole, scene["stops"]) if note else whole,
        "scene": scene,
        "note": note and f"Excerpt: {note}",
    }
    return bundle("offline", run, data, plots=True, schemes="light dark")


def _narrowed(whole: Json, stops: list[Json]) -> Json:
    """The timeline and the jumps cover only what the file holds."""
    phases = groupby(stops, itemgetter("phase"))
    return {
        **whole,
        "span": [stops[0]["step"], stops[-1]["step"]],
        "bands": [(next(alike)["step"], name) for name, alike in phases],
        "counts": {mark: sum(mark in stop["marks"] for stop in stops) for mark in whole["counts"]},
    }
