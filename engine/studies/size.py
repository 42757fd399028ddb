"""Input size: a sweep of measured runs, and a map of the cheapest formula."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.common.errors import JoinlabError
from engine.common.limits import MAX_MEMORY
from engine.costs import Problem, solve
from engine.runs.scenario import Scenario
from engine.studies.memory import LEAST_MEMORY
from engine.studies.points import Changes, Point, generated, log_spaced, measure
from engine.studies.remembering import remembered

MEASURED_SIZES = 12
QUICK_ROWS = 200_000  # a sweep grows no further than this, unless its own inputs are larger
MAP_COLUMNS, MAP_ROWS = 22, 16
CELL_BYTES = 1_000
# A tie goes to the first. The other two loops never beat the block loop.
CONTENDERS = (
    *("classic", "grace", "hybrid", "simple", "sort-merge", "sort-merge-refined"),
    *("block-nested-loop", "index-nested-loop"),
)


def size_sweep(like: Point, algorithms: Sequence[str]) -> tuple[Scenario, list[Changes]]:
    """Both inputs grow together from a few pages, in the proportions of `like`."""
    scenario, larger = like.scenario, max(*like.pages, 1)
    per_page = max(scenario.page_sizes(max(like.rows)))
    most = max(larger, min(max(10 * larger, 100), QUICK_ROWS // per_page))
    sizes = [
        [max(round(size * pages / larger), 1) for pages in like.pages]
        for size in log_spaced(min(4, most), most, MEASURED_SIZES)
    ]
    return generated(scenario, like, 1, 1), [
        {"algorithm": name, "r_pages": r, "s_pages": s} for r, s in sizes for name in algorithms
    ]


class Cell(NamedTuple):
    memory: int
    s_pages: int
    prices: tuple[tuple[str, int], ...]  # each algorithm's I/O, cheapest first

    @property
    def cheapest(self) -> str:
        return self.prices[0][0]

    @property
    def changes(self) -> Changes:
        return {"algorithm": self.cheapest, "memory": self.memory, "s_pages": self.s_pages}


class Map:
    """R keeps its size and has distinct keys. S refers to them, and grows from a page to R's size.

    The index is on R. It is built once, for its height; everything else is formula.
    """

    def __init__(self, like: Point, index: bool) -> None:
        self.r_pages = pages = max(*like.pages, 2)
        self.scenario = generated(like.scenario, like, pages, 1).changed(
            skewed="right", build="right", algorithm="index-nested-loop"
        )
        self.memories = log_spaced(LEAST_MEMORY, min(max(2 * pages, 8), MAX_MEMORY), MAP_COLUMNS)
        self.sizes = log_spaced(1, pages, MAP_ROWS)
        self._contenders = CONTENDERS if index else CONTENDERS[:-1]
        self._problem = measure(self.scenario).problem.changed(
            r_sorted=self.scenario.r_sorted, s_sorted=self.scenario.s_sorted
        )

    @property
    def probe_cost(self) -> float:
        return float(self._problem.probe_cost or 0)

    def row(self, s_pages: int) -> list[Cell]:
        rows = s_pages * self.scenario.page_sizes(0)[1]
        problem = self._problem.changed(s_pages=s_pages, s_rows=rows, memory=None)
        return _row(problem, tuple(self.memories), self._contenders)


@remembered(lambda cells: CELL_BYTES * len(cells))
def _row(problem: Problem, memories: tuple[int, ...], contenders: tuple[str, ...]) -> list[Cell]:
    cells, given = [], problem.given()
    for memory in memories:
        prices = []
        for name in contenders:
            try:
                cost = solve(Problem(**{**given, "algorithm": name, "memory": memory}))
            except JoinlabError:
                continue  # too few frames for this one
            prices.append((name, cost.io))
        if prices:
            ordered = tuple(sorted(prices, key=lambda price: price[1]))
            cells.append(Cell(memory, given["s_pages"], ordered))
    return cells
