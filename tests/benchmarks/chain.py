"""The 11-million-row graph path, traced, beside an untraced hash join on dicts and tuples.

Each measurement has a process of its own, so that its peak memory is its own too.
"""

import resource
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

from engine.plans.examples import SOCIAL_PATH, social_graph
from engine.plans.sources import chain
from tests.benchmarks.harness import table

REPEATS = 3
PLAIN = "Python dicts and tuples, untraced"
TRACED = {
    "Grace hash": {},
    "Grace hash, and every result row built": {"rows": True},
    "Classic hash": {"algorithm": "classic"},
    "Classic hash, and every result row built": {"algorithm": "classic", "rows": True},
    "Block nested loop": {"algorithm": "block-nested-loop"},
    "Sort-merge": {"algorithm": "sort-merge"},
}


def plain_path(first, *others):
    paths = first
    for edges in others:
        by_subject = defaultdict(list)
        for subject, target in edges:
            by_subject[subject].append((target,))
        paths = [path + end for path in paths for end in by_subject.get(path[-1], ())]
    return paths


def traced_path(graph, rows=False, **options):
    joined = chain(graph, path=SOCIAL_PATH, memory=32, **options)
    return len(joined.result) if rows else joined.result_rows


def measure(name):
    """Rows, seconds and peak megabytes. Both start from numbered terms, split by predicate."""
    graph = social_graph()
    edges = [list(map(tuple, pairs.tolist())) for pairs in graph.edges.values()]
    chain(example="small-graph")  # so that no import is timed
    start = time.perf_counter()
    if name == PLAIN:
        paths = plain_path(*edges)  # held, so that freeing it is not timed
        rows = len(paths)
    else:
        rows = traced_path(graph, **TRACED[name])
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return rows, seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def figures():
    plain = None
    for name in (PLAIN, *TRACED):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            rows, seconds, peaks = zip(*pool.map(measure, [name] * REPEATS), strict=True)
        plain = plain or (rows[0], median(seconds))
        assert set(rows) == {plain[0]}, f"{name} gave {rows[0]:,} rows"
        yield name, rows[0], 1000 * median(seconds), plain[1] / median(seconds), max(peaks)


def main():
    header = ["Joined left to right, M = 32", "Rows", "ms", "Times faster", "Peak MB"]
    table(f"The path {SOCIAL_PATH}", header, figures())
