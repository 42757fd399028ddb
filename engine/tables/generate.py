"""Seeded tables: one with distinct keys, and one whose rows refer to them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from engine.common.arrays import Ints
from engine.common.options import Options
from engine.tables.table import Table

MOST_REMEMBERED_ROWS = 500_000


class _Recipe(NamedTuple):
    """The options of a scenario that decide its rows."""

    seed: int
    skewed: str
    skew: float
    hot_share: float
    match_share: float
    key_step: int


def generate_tables(options: Options, r_rows: int, s_rows: int) -> tuple[Table, Table]:
    """A sweep runs on the same tables again and again, so the latest few are remembered."""
    recipe = _Recipe._make(getattr(options, name) for name in _Recipe._fields)
    make = _remembered if r_rows + s_rows <= MOST_REMEMBERED_ROWS else _generate
    return make(recipe, r_rows, s_rows)


def _generate(recipe: _Recipe, r_rows: int, s_rows: int) -> tuple[Table, Table]:
    # numpy promises that this generator's numbers never change, so a link keeps its data.
    random = np.random.RandomState(recipe.seed)
    distinct = max(r_rows if recipe.skewed == "right" else s_rows, 1)
    by_popularity = random.permutation(distinct) + 1
    tables: list[Table] = []
    for name, side, rows in (("R", "left", r_rows), ("S", "right", s_rows)):
        if recipe.skewed in (side, "both"):
            keys = _references(random, recipe, by_popularity, rows, stray=len(tables) + 1)
        else:
            keys = random.permutation(distinct)[:rows] + 1
        values = random.randint(0, 100, rows, np.int32).astype(np.int64)
        frame = pd.DataFrame({"k": keys * recipe.key_step, name.lower(): values}, copy=False)
        tables.append(Table(name, frame))
    return tables[0], tables[1]


def _references(
    random: np.random.RandomState, recipe: _Recipe, keys: Ints, rows: int, stray: int
) -> Ints:
    """Keys drawn by Zipf's law, then a hot key's share, and a share that matches nothing."""
    reach = np.cumsum(np.arange(1, len(keys) + 1, dtype=float) ** -recipe.skew)
    draws = random.random_sample(rows) * reach[-1]
    ranks = reach.searchsorted(draws) if recipe.skew else draws.astype(np.int64)
    drawn: Ints = keys[ranks].astype(np.int64)
    hot, strays = round(rows * recipe.hot_share), round(rows * (1 - recipe.match_share))
    if hot or strays:
        shuffled = random.permutation(rows)
        drawn[shuffled[:hot]] = keys[0]
        drawn[shuffled[rows - strays :]] += stray * len(keys)
    return drawn


_remembered = lru_cache(4)(_generate)
