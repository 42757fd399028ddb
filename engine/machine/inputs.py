"""What is to be joined: the tables, their key codes, and their files on disk."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from engine.common.arrays import Ints, stable_order
from engine.machine.selection import Selection
from engine.machine.storage import Disk, File
from engine.tables.keys import Keys
from engine.tables.predicate import Predicate
from engine.tables.table import Table


@dataclass
class Inputs:
    tables: tuple[Table, ...]
    columns: Sequence[tuple[str, ...]]  # the key, in each input; empty for a join with no equality
    keys: Keys
    disk: Disk
    files: tuple[File, ...]  # as they are stored
    predicate: Predicate | None = None
    build: int = 0  # the input that builds, or is the outer loop
    selections: dict[int, Selection] = field(default_factory=dict)  # by input
    projected: tuple[Table, ...] = ()  # the tables, with only the columns that reach the result

    def reaching(self) -> list[File]:
        """Each input as the algorithm gets it, after any selection and projection."""
        return [
            selection.of(file) if (selection := self.selections.get(file.input)) else file
            for file in self.files
        ]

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
        """Each row's place in key order, from 2 on. NULL is 0 in R and 1 in S, so it never ties."""
        ranks = self.keys.ranks + 2
        return tuple(
            np.append(ranks, side).astype(np.int32).take(codes)
            for side, codes in enumerate(self.keys.codes)
        )

    def stored_order(self, side: int, rows: Ints | None = None) -> Ints | None:
        """The places in key order of an input, or of these of its rows, if they are sorted.

        Any NULLs may be at either end.
        """

        def in_order(rows: Ints) -> Ints | None:
            places = self.key_order[side].take(rows)
            if (places[1:] >= places[:-1]).all():
                return places
            nulls_last = np.where(places < 2, places + self.keys.distinct + 2, places)
            return nulls_last if (nulls_last[1:] >= nulls_last[:-1]).all() else None

        rows = self.files[side].rows if rows is None else rows
        # The first few rows are enough to show that most inputs are not sorted.
        return None if in_order(rows[:64]) is None else in_order(rows)

    def store_sorted(self, side: int) -> None:
        order = stable_order(self.key_order[side], self.keys.distinct + 2)
        self.files[side].rows = order.astype(np.int32)
