"""The 11-million-row graph path, traced, beside untraced joins on Python's tuples.

Each measurement has a process of its own, so that its peak memory is its own too.
"""

import resource
import sys
import time
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from math import inf
from multiprocessing import get_context
from operator import itemgetter
from statistics import median

from engine.plans.examples import SOCIAL_PATH, social_graph
from engine.plans.sources import chain
from tests.benchmarks.harness import table

REPEATS = 3
PLAIN = "Python dicts and tuples, untraced"
PLAIN_SORTING = "Python sort-merge, untraced"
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


def plain_sorting_path(first, *others):
    paths, last = first, itemgetter(-1)
    for edges in others:
        groups = groupby(sorted(edges, key=itemgetter(0)), itemgetter(0))
        joined, subject, ends = [], -1, []
        for key, with_key in groupby(sorted(paths, key=last), last):
            while subject < key:
                subject, group = next(groups, (inf, ()))
                ends = [edge[1:] for edge in group]
            if subject == key:
                joined += [path + end for path in with_key for end in ends]
        paths = joined
    return paths


UNTRACED = {PLAIN: plain_path, PLAIN_SORTING: plain_sorting_path}


def traced_path(graph, rows=False, **options):
    joined = chain(graph, path=SOCIAL_PATH, memory=32, **options)
    return len(joined.result) if rows else joined.result_rows


def measure(name):
    """Rows, seconds and peak megabytes. Both start from numbered terms, split by predicate."""
    graph = social_graph()
    edges = [list(map(tuple, pairs.tolist())) for pairs in graph.edges.values()]
    chain(example="small-graph")  # so that no import is timed
    start = time.perf_counter()
    if name in UNTRACED:
        paths = UNTRACED[name](*edges)  # held, so that freeing it is not timed
        rows = len(paths)
    else:
        rows = traced_path(graph, **TRACED[name])
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return rows, seconds, peak / (1e6 if sys.platform == "darwin" else 1e3)


def figures():
    plain = None
    for name in (*UNTRACED, *TRACED):
        with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
            rows, seconds, peaks = zip(*pool.map(measure, [name] * REPEATS), strict=True)
        plain = plain or (rows[0], median(seconds))
        assert set(rows) == {plain[0]}, f"{name} gave {rows[0]:,} rows"
        yield name, rows[0], 1000 * median(seconds), plain[1] / median(seconds), max(peaks)


def main():
    header = ["Joined left to right, M = 32", "Rows", "ms", "Times faster", "Peak MB"]
    table(f"The path {SOCIAL_PATH}", header, figures())
