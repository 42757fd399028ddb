"""Hash functions side by side: the same keys, each in a real join's hash table."""

from dataclasses import dataclass
from functools import lru_cache
from timeit import repeat

import numpy as np

from engine.machine.hashing import Hashes
from engine.runs.layout import lay_out
from engine.runs.memory_budget import BUDGET
from engine.runs.scenario import Scenario
from engine.studies.points import POINT_BYTES, Point
from engine.studies.remembering import remembered

ROWS_PER_PAGE = 10
TIMED_KEYS = 20_000


@dataclass(frozen=True)
class Quality:
    point: Point
    chains: list[int]  # rows in each bucket

    @property
    def load_factor(self) -> float:
        return sum(self.chains) / len(self.chains)

    @property
    def comparisons_per_probe(self) -> float:
        return self.point.counts["compare"] / self.point.counts["probe"]

    @property
    def expected_comparisons(self) -> float:
        """By a perfectly random hash: the matching key, and each other key with chance 1 / n."""
        return 1 + (sum(self.chains) - 1) / len(self.chains)


def _table_of(function: str, keys: int, buckets: int, step: int) -> Scenario:
    """R's distinct keys fit in one table, and every row of S finds one of them."""
    return Scenario(
        algorithm="classic",
        r_rows=keys,
        s_rows=keys,
        rows_per_page=ROWS_PER_PAGE,
        memory=keys // ROWS_PER_PAGE + 3,
        skewed="right",
        key_step=step,
        hash=function,
        buckets=buckets,
    )


@remembered(lambda found: POINT_BYTES + 8 * len(found.chains))
def quality(function: str, keys: int, buckets: int, step: int) -> Quality:
    """The keys are step, 2 × step, and so on."""
    run = BUDGET.execute(_table_of(function, keys, buckets, step))
    table = next(segment.table for _, segment in run.trace.segments() if segment.table)
    return Quality(Point.of(run), np.bincount(table.buckets, minlength=buckets).tolist())


@lru_cache
def nanoseconds_per_hash(function: str) -> float:
    """From key to bucket, on this machine: the best of three goes at many keys."""
    keys = lay_out(_table_of(function, TIMED_KEYS, 1, 1)).keys

    def hash_all() -> None:
        Hashes(keys, function, seed=0).after(None, 1021)(keys.codes[0])

    return min(repeat(hash_all, number=1, repeat=3)) / TIMED_KEYS * 1e9
