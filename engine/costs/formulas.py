"""Every algorithm that has a cost formula. A new algorithm may bring its own instead."""

from collections.abc import Callable
from typing import NamedTuple

from engine.common.errors import JoinlabError
from engine.costs import evicting, hashing, loops, operators, parallel, sorting
from engine.costs.sheet import Estimate, Sheet


class Formula(NamedTuple):
    title: str
    work: Callable[[Sheet], Estimate]
    inputs: int = 2
    advanced: bool = False  # left out of rankings unless it is asked for


FORMULAS = {
    "classic": Formula("Classic hash", loops.classic),
    "simple": Formula("Simple hash (multi-pass)", hashing.simple),
    "grace": Formula("Grace hash", hashing.grace),
    "hybrid": Formula("Hybrid hash", hashing.hybrid),
    "tuple-nested-loop": Formula("Tuple nested loop", loops.tuple_nested_loop),
    "page-nested-loop": Formula("Page nested loop", loops.page_nested_loop),
    "block-nested-loop": Formula("Block nested loop", loops.block_nested_loop),
    "index-nested-loop": Formula("Index nested loop", loops.index_nested_loop),
    "sort-merge": Formula("Sort-merge", sorting.sort_merge),
    "sort-merge-refined": Formula("Refined sort-merge", sorting.sort_merge_refined),
    "adaptive": Formula("Adaptive hash", evicting.adaptive, advanced=True),
    "symmetric": Formula("Symmetric hash", evicting.symmetric, advanced=True),
    "parallel": Formula("Parallel hash", parallel.parallel, advanced=True),
    "external-sort": Formula("External sort", sorting.external_sort, inputs=1),
    "external-hash": Formula("External hash", hashing.external_hash, inputs=1),
}
# These answer other questions than a join of two tables does, so they are ranked with none.
OPERATOR_FORMULAS = {
    "three-way": Formula("Three-way hash join", operators.three_way, inputs=3),
    "distinct": Formula("DISTINCT", operators.one_input, inputs=1),
    "group-by": Formula("GROUP BY", operators.one_input, inputs=1),
    "union": Formula("Union", operators.union),
    "intersection": Formula("Intersection", operators.one_held),
    "difference": Formula("Difference", operators.one_held),
}


def formula_for(algorithm: str) -> Formula:
    known = FORMULAS | OPERATOR_FORMULAS
    if algorithm in known:
        return known[algorithm]
    # Imported only now, since the algorithms bring numpy and pandas with them.
    from engine.algorithms import ALGORITHMS

    if (own := ALGORITHMS.get(algorithm)) and own.formula:
        return Formula(own.title, own.formula)
    raise JoinlabError(f"There is no formula for {algorithm[:40]!r}. Try: {', '.join(known)}.")
