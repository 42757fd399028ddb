"""Two plots for a parallel join: each worker's load, and the rows that it was given."""

from engine.common.words import counted
from engine.trace.worker_io import WorkerIO
from visualizer.scene.plots.figures import (
    Json,
    Plot,
    add_rule,
    figure,
    file_series,
    heights,
    series,
)
from visualizer.scene.plots.fill import fill_plot
from visualizer.scene.state.machine_state import State
from visualizer.scene.state.per_run import per_run

_worker_io = per_run(lambda run: WorkerIO(run.trace, run.scenario.workers))


def load_plot(state: State) -> Plot:
    run, shares = state.run, _worker_io(state.run)

    def make() -> Json:
        data = [series("worker", range(shares.workers))]
        result = figure("Load per worker", data, "worker", "I/Os", int(shares.io.max()))
        result["layout"]["margin"] = {"l": 52, "r": 84, "t": 4, "b": 36}
        even = run.io / shares.workers
        add_rule(result, even, text=f"even: {even:,.0f}", x=1, xanchor="left")
        return result

    so_far = shares.after(state.io)
    caption = f"Busiest so far: worker {so_far.argmax()}"
    if state.io == run.io:
        caption = f"All at once, they take the time of {counted(shares.elapsed, 'I/O')}"
    return Plot("load", make, [heights(so_far)], caption)


def shares_plot(state: State) -> Plot:
    batches = state.run.trace.batches
    if not batches:  # the workers share one table
        return fill_plot(state)
    sides = [files for _, files in sorted(batches[0].files.items())]

    def make() -> Json:
        data = file_series(sides, state.labels)
        top = max(len(file) for files in sides for file in files)
        return figure("Rows per worker", data, "worker", "rows", top)

    return Plot("shares", make, [heights(state.rows_so_far(files)) for files in sides])
