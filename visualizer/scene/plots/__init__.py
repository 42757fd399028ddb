"""The three plots under the stage, as Plotly figures with values that follow the step."""

from visualizer.scene.plots.figures import Json, Track
from visualizer.scene.plots.fill import add_fill
from visualizer.scene.plots.held import add_held
from visualizer.scene.plots.io import IoPlot
from visualizer.scene.plots.pool import add_memory, add_pool
from visualizer.scene.plots.results import add_results
from visualizer.scene.plots.skew import add_skew
from visualizer.scene.plots.workers import add_load, add_shares
from visualizer.scene.state.labels import Labels
from visualizer.scene.state.machine_state import State

# An algorithm names its first two plots. The third is always its I/O.
PLOTS = {
    "fill": add_fill,
    "skew": add_skew,
    "held": add_held,
    "pool": add_pool,
    "memory": add_memory,
    "results": add_results,
    "load": add_load,
    "shares": add_shares,
}
OVER_TIME = ("memory", "results")  # these move on even when memory and disk do not


class Plots:
    def __init__(self, state: State, labels: Labels) -> None:
        self._state, self._labels = state, labels
        self._chosen = {name: Track() for name in state.run.algorithm.plots}
        self._io = IoPlot(state.run)
        self._seen: dict[str, object] = {}

    def add_stop(self) -> None:
        state = self._state
        self._io.add(state)
        for name, track in self._chosen.items():
            now = state.origin, state.changes, state.step if name in OVER_TIME else 0
            if self._seen.get(name) == now:
                track.repeat()
            else:
                self._seen[name] = now
                PLOTS[name](track, state, self._labels)

    def finish(self) -> list[Json]:
        return [track.to_json() for track in (*self._chosen.values(), self._io.track)]
