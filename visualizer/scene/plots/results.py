"""The results plot: rows emitted so far, against the pages moved so far."""

from engine.common.words import counted
from engine.studies.progress import results_over_time
from visualizer.scene.plots.figures import Json, Track, figure, progress_series
from visualizer.scene.state.labels import Labels
from visualizer.scene.state.machine_state import State
from visualizer.scene.state.per_run import per_run

_curve = per_run(results_over_time)


def add_results(track: Track, state: State, labels: Labels) -> None:
    run, curve, now = state.run, _curve(state.run), (state.io, state.emitted)

    def make() -> Json:
        data = progress_series(curve, "%{y:,} rows after %{x:,} I/Os<extra></extra>")
        result = figure("Results over time", data, "I/Os so far", "rows", run.result_rows)
        return result | {"foretells": [0]}

    x, y = zip(*(point for point in curve if point < now), now, strict=True)
    caption = f"{counted(state.emitted, 'row')} after {counted(state.io, 'I/O')}"
    track.add("results", make, [{}, {"x": x, "y": y}, {"x": x[-1:], "y": y[-1:]}], caption)
