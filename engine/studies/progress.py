"""How soon a join gives its results, by the clock that every join shares: pages moved."""

import numpy as np

from engine.runs.run import Run
from engine.trace.events import ALL, EMITS, IO, among

SMALL_RUN = 2000  # events


def results_over_time(run: Run, samples: int = 30) -> list[tuple[int, int]]:
    """Measured I/O and result rows so far, at the first result and at a spread of steps."""
    series, length = run.trace.series, len(run.trace)
    if length < SMALL_RUN:
        events = series.events(0, length)
        so_far = (among(events, actions).cumsum().tolist() for actions in (IO, EMITS))
        return list(dict.fromkeys([(0, 0), *zip(*so_far, strict=True)]))
    edges = series.running(ALL)
    steps = {0, length}
    if run.result_rows:
        steps |= {series.position(EMITS, 0), series.position(EMITS, 0) + 1}
    for step in np.linspace(0, length, samples, dtype=np.int64).tolist():
        edge = int(edges[edges.searchsorted(step)])  # counts at a segment's edge are stored
        steps.add(edge if edge - step < length / samples / 2 else step)
    return [(series.count_before(IO, n), series.count_before(EMITS, n)) for n in sorted(steps)]
