"""A scenario's tables, laid out on pages."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from engine.common.arrays import Ints, stable_order
from engine.machine.storage import Disk, File
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.runs.operator_keys import operator_columns
from engine.tables.generate import generate_tables
from engine.tables.key_columns import key_columns
from engine.tables.keys import Keys, encode_keys
from engine.tables.predicate import Predicate, parse_predicate
from engine.tables.table import SIDES, Table

if TYPE_CHECKING:
    from engine.runs.scenario import Scenario


@dataclass
class Inputs:
    tables: tuple[Table, ...]
    columns: Sequence[tuple[str, ...]]  # the key, in each input; empty for a join with no equality
    keys: Keys
    predicate: Predicate | None
    disk: Disk
    files: tuple[File, ...]
    build: int  # the input that builds, or is the outer loop

    @property
    def build_first(self) -> list[File]:
        return sorted(self.files, key=lambda file: file.input != self.build)

    def first_row(self, side: int) -> int:
        """Where an input starts, when rows are numbered on through R, S and T."""
        return sum(map(len, self.files[:side]))

    def resolve(self, side: int, row: int) -> tuple[int, int]:
        """The input and row that such a number stands for."""
        while row >= len(self.files[side]):
            side, row = side + 1, row - len(self.files[side])
        return side, row

    @cached_property
    def all_codes(self) -> Ints:
        return np.concatenate(self.keys.codes)

    @cached_property
    def most_repeats(self) -> list[int]:
        """For each input, the rows of its commonest key."""
        return [int(np.bincount(codes + 1)[1:].max(initial=0)) for codes in self.keys.codes]

    @cached_property
    def key_order(self) -> tuple[Ints, ...]:
        """Each row's place in key order, from 2. NULL is 0 in R and 1 in S: it equals nothing."""
        ranks = self.keys.ranks + 2
        return tuple(np.append(ranks, side)[codes] for side, codes in enumerate(self.keys.codes))

    def stored_order(self, side: int) -> Ints | None:
        """The input's places in key order, if it is stored sorted, with any NULLs at one end."""

        def in_order(rows: Ints) -> Ints | None:
            places = self.key_order[side].take(rows)
            nulls_last = np.where(places < 2, places + self.keys.distinct + 2, places)
            return next((p for p in (places, nulls_last) if (p[1:] >= p[:-1]).all()), None)

        rows = self.files[side].rows  # the first few give most unsorted inputs away
        return None if in_order(rows[:64]) is None else in_order(rows)

    def store_sorted(self, side: int) -> None:
        order = stable_order(self.key_order[side], self.keys.distinct + 2)
        self.files[side].rows = order.astype(np.int32)


def tables_of(scenario: "Scenario") -> tuple[Table, ...]:
    if scenario.inputs:
        return scenario.inputs
    if not (sizes := scenario.generated_rows()):
        return ALL_EXAMPLES[str(scenario.example)].tables()
    tables = generate_tables(scenario, *sizes)
    if scenario.input_count < 3:
        return tables
    _, third = generate_tables(scenario.changed(seed=scenario.seed ^ 1), 0, scenario.third_rows())
    return *tables, Table("T", third.frame.rename(columns={"s": "t"}))


def lay_out(scenario: "Scenario") -> Inputs:
    given = tables_of(scenario)
    tables, on = given[: scenario.input_count], scenario.on or (None if scenario.inputs else "k")
    columns: Sequence[tuple[str, ...]]
    if operator := scenario.operator:
        columns = operator_columns(operator, given, on)
        keys = encode_keys([table.frame for table in tables], columns, operator.groups)
    elif scenario.has_key:
        columns = key_columns(tables[0], tables[1], on)
        keys = encode_keys([table.frame for table in tables], columns)
    else:  # one key for every row, so that every pair is left to the predicate
        same = [pd.DataFrame({"k": np.zeros(len(table), np.int64)}) for table in tables]
        columns, keys = [], encode_keys(same, [("k", "k")])
    r_size, s_size = scenario.page_sizes(max(map(len, tables)))
    disk = Disk((r_size, s_size, s_size)[: len(tables)])
    files = tuple(
        disk.store(SIDES[side], side, np.arange(len(table), dtype=np.int32))
        for side, table in enumerate(tables)
    )
    smaller = int(files[-1].pages < files[0].pages)
    build = {"left": 0, "right": 1, "smaller": smaller}[scenario.build]
    predicate = parse_predicate(scenario.where, tables) if scenario.where else None
    inputs = Inputs(tables, columns, keys, predicate, disk, files, build)
    for side, wanted in enumerate((scenario.r_sorted, scenario.s_sorted)[: len(files)]):
        if wanted:
            inputs.store_sorted(side)
    return inputs
