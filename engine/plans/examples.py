"""Ready join trees: two small enough to follow row by row, and a generated social graph."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from engine.common.errors import JoinlabError
from engine.tables.graph import Graph
from engine.tables.query import Query, table_query
from engine.tables.table import Table

SOCIAL_PATH = "follows,friendOf,likes,hasReview"
USERS, PRODUCTS, REVIEWS = 1_000, 200, 1_500


class TreeExample(NamedTuple):
    title: str
    data: Callable[[int], Graph | Query]  # from a seed
    settings: dict[str, Any]
    path: str = ""


def social_graph(seed: int = 0) -> Graph:
    """80,500 triples, along which SOCIAL_PATH has about 11 million matches."""
    random = np.random.RandomState(seed)
    users, products, reviews = 1, 1 + USERS, 1 + USERS + PRODUCTS  # the first number of each

    def edges(count: int, first_target: int, targets: int) -> NDArray[np.int32]:
        subject, target = np.divmod(random.permutation(USERS * targets)[:count], targets)
        return np.column_stack([subject + users, target + first_target]).astype(np.int32)

    reviewed = random.randint(PRODUCTS, size=REVIEWS, dtype=np.int32) + products
    kinds = (("User", USERS), ("Product", PRODUCTS), ("Review", REVIEWS))
    return Graph(
        [f"wsdbm:{kind}{n}" for kind, count in kinds for n in range(count)],
        {
            "wsdbm:follows": edges(32_000, users, USERS),
            "wsdbm:friendOf": edges(46_000, users, USERS),
            "wsdbm:likes": edges(1_000, products, PRODUCTS),
            "rev:hasReview": np.column_stack(
                [reviewed, np.arange(REVIEWS, dtype=np.int32) + reviews]
            ),
        },
    )


def _small_graph(seed: int) -> Graph:
    kinds = ["user"] * 5 + ["film"] * 2 + ["review"] * 2
    edges = {
        "follows": [(1, 2), (1, 3), (2, 3), (4, 2), (5, 3), (3, 4), (4, 5), (5, 2)],
        "friendOf": [(2, 4), (3, 5), (2, 1), (3, 1), (4, 2), (1, 3), (5, 3), (1, 2)],
        "likes": [(4, 6), (5, 7)],
        "hasReview": [(6, 8), (6, 9)],
    }
    return Graph(
        [f"ex:{kind}{number}" for number, kind in enumerate(kinds, 1)],
        {f"ex:{name}": np.array(pairs, np.int32) for name, pairs in edges.items()},
    )


def _enrolments(seed: int) -> Query:
    names = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
    tables: dict[str, dict[str, Any]] = {
        "Student": {"sid": range(1, 9), "name": names},
        "Takes": {
            "sid": [1, 1, 2, 3, 3, 4, 5, 5, 6, 7, 8, 8],
            "cid": [1, 2, 3, 1, 4, 5, 2, 6, 3, 4, 5, 6],
        },
        "Evening": {"cid": [2, 5], "title": ["Databases", "Logic"]},
    }
    return table_query([Table(name, pd.DataFrame(columns)) for name, columns in tables.items()])


_BY_HAND = {"memory": 4, "rows_per_page": 4, "hash": "mod"}
TREE_EXAMPLES = {
    "evening-classes": TreeExample("Three tables", _enrolments, _BY_HAND),
    "small-graph": TreeExample("Small graph", _small_graph, _BY_HAND, SOCIAL_PATH),
    "social-graph": TreeExample(
        "Graph with 11 million paths", social_graph, {"memory": 32}, SOCIAL_PATH
    ),
}


def tree_example(name: str) -> TreeExample:
    if name not in TREE_EXAMPLES:
        known = ", ".join(TREE_EXAMPLES)
        raise JoinlabError(f"There is no chain example {name[:40]!r}. Choose from: {known}.")
    return TREE_EXAMPLES[name]
