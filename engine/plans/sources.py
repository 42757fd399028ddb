"""From what a user gives, tables or triples or an example's name, to a join tree."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from engine.common.errors import JoinlabError
from engine.files.content import file_bytes
from engine.files.triples import read_triples
from engine.plans.examples import tree_example
from engine.plans.join_tree import JoinTree
from engine.runs.scenario import Scenario
from engine.tables.graph import Graph
from engine.tables.query import Query, table_query
from engine.tables.table import Table, as_table

Names = str | Sequence[str] | None
Source = Graph | Mapping[str, pd.DataFrame] | Sequence[pd.DataFrame | Table] | None


def chain(
    source: Source | str | Path = None, order: str | Sequence[int] | None = None, **options: Any
) -> JoinTree:
    """Join DataFrames `on=` their keys, or a file of triples along a `path=`, or an `example=`."""
    if isinstance(source, str | Path):
        source = read_triples(file_bytes(source), Path(source).name)
    query, settings = query_of(source, **options)
    tree = JoinTree(query, order, **settings)
    for note in [*(source.notes if isinstance(source, Graph) else ()), *tree.notes()]:
        warnings.warn(note, stacklevel=2)
    return tree


def query_of(
    source: Source = None,
    *,
    on: Names = None,
    path: Names = None,
    example: str | None = None,
    **options: Any,
) -> tuple[Query, dict[str, Any]]:
    """The query, and the options for its joins, with an example's defaults."""
    if (source is None) == (example is None):
        raise JoinlabError("Give a chain one source of data: triples, tables or an example.")
    data: Source | Query = source
    if example is not None:
        ready = tree_example(example)
        data, path = ready.data(Scenario(seed=options.get("seed")).seed), path or ready.path
        options = ready.settings | {k: v for k, v in options.items() if v is not None}
    if isinstance(data, Graph):
        if on:
            raise JoinlabError("Triples are joined along a path. Give path, and leave out on.")
        return data.query(path), options
    if path:
        raise JoinlabError("A path needs one file of triples. Tables are joined with on.")
    if isinstance(data, Query):
        if on:
            raise JoinlabError("This example has its own keys: leave out on.")
        return data, options
    if isinstance(data, Mapping):
        return table_query([as_table(name, frame) for name, frame in data.items()], on), options
    if not isinstance(data, list | tuple):
        raise JoinlabError("Give a chain a list of DataFrames, or a dict of them by name.")
    tables = [as_table(f"T{n}", table) for n, table in enumerate(data, 1)]
    return table_query(tables, on), options
