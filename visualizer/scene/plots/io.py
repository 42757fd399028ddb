"""The I/O plot: measured page moves so far, climbing towards the formula's total."""

import numpy as np

from engine.common.words import counted, term
from engine.runs.run import Run
from engine.trace.events import ALL, IO, among
from visualizer.scene.plots.figures import Json, Track, add_rule, figure, progress_series
from visualizer.scene.state.machine_state import State

CURVE_POINTS, CAPTION_LETTERS = 60, 68


class IoPlot:
    def __init__(self, run: Run) -> None:
        self.track, self._run, self._curve = Track(), run, _curve(run)
        self._caption = _reconciliation(run)
        self._dot = (-1, -1)

    def add(self, state: State) -> None:
        # Along a long run, the dot moves only when it has a pixel's width to go.
        if state.io == self._dot[1] and state.step - self._dot[0] <= len(self._run.trace) // 400:
            self.track.repeat()
            return
        self._dot = state.step, state.io
        x, y = zip(
            *(point for point in self._curve if point[0] < state.step), self._dot, strict=True
        )
        values: list[Json] = [{}, {"x": x, "y": y}, {"x": x[-1:], "y": y[-1:]}]
        self.track.add("io", self._figure, values, self._caption)

    def _figure(self) -> Json:
        run, hover = self._run, "step %{x:,}: %{y:,} I/Os<extra></extra>"
        data = progress_series(self._curve, hover)
        result = figure("I/O against the formula", data, "step", "I/Os", max(run.io, run.cost.io))
        result["layout"]["xaxis"]["range"] = [0, max(len(run.trace) - 1, 1)]
        kind = "derived" if run.cost.derived else "formula"
        text = f"{kind}: {' = '.join(dict.fromkeys([run.cost.formula, f'{run.cost.io:,}']))}"
        add_rule(result, run.cost.io, "dash", text=text, x=0.01, xanchor="left", yanchor="bottom")
        # A lecture or a quiz keeps back these series, with the rule and the caption.
        result["foretells"] = [0]
        return result


def _reconciliation(run: Run) -> str:
    """With each cause by name, if that fits on the line."""
    start = f"Measured {run.io:,} = formula {run.cost.io:,}"
    named = start + "".join(term(each.io, each.cause) for each in run.differences)
    if len(named) <= CAPTION_LETTERS:
        return named
    terms = [term(each.io) for each in run.differences]
    return f"{start}{''.join(terms)}: {counted(len(terms), 'named cause')}"


def _curve(run: Run) -> list[tuple[int, int]]:
    """Measured I/O after a spread of steps."""
    series, length = run.trace.series, len(run.trace)
    ends, totals = series.running(ALL), series.running(IO)
    if length < 2000:
        ends, totals = (
            np.arange(length + 1),
            np.append(0, among(series.events(0, length), IO).cumsum()),
        )
    wanted = np.unique(ends.searchsorted(np.linspace(1, length, CURVE_POINTS)))
    return [(0, series.count_before(IO, 1)), *((int(ends[n]) - 1, int(totals[n])) for n in wanted)]
