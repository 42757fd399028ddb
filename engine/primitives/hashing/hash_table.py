"""A hash table with chained buckets. Its rows lie in frames; the chains only point to them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from engine.common.arrays import Ints, stable_order, starts_of
from engine.machine.hashing import Hash
from engine.primitives.database import Database
from engine.primitives.scan import Scan
from engine.primitives.walk import walk
from engine.trace.events import Action
from engine.trace.statements import Columns, Statement


@dataclass(eq=False)
class HashTable:
    input: int
    hash: Hash
    rows: Ints  # in the order of their insertion
    codes: Ints  # the key code of every row of the input

    shared: ClassVar[bool] = False  # between inputs

    @cached_property
    def buckets(self) -> Ints:
        return self.hash(self.codes.take(self.rows))

    @property
    def lengths(self) -> Ints:
        return np.bincount(self.buckets, minlength=self.hash.buckets)

    def chains(self) -> tuple[Ints, Ints, Ints]:
        """The rows, chain by chain; and each bucket's start among them, and its length."""
        lengths = self.lengths
        return self.rows[stable_order(self.buckets, len(lengths))], starts_of(lengths), lengths

    def building(
        self, scan: Scan, positions: Ints, destination: Columns | None = None
    ) -> list[Statement]:
        """Insert the rows at these positions. With no destination they stay in their frames."""

        def bucket(entry: Ints) -> dict[str, Any]:
            return {"bucket": self.buckets[entry]}

        def inserted(entry: Ints) -> dict[str, Any]:
            return {**bucket(entry), **(destination(entry) if destination else {})}

        return [
            scan.each(Action.HASH_BUILD, positions, bucket),
            scan.each(Action.CHAIN, positions, inserted),
        ]

    def probing(self, db: Database, scan: Scan, positions: Ints, codes: Ints) -> list[Statement]:
        """Hash the rows at these positions, and compare each with its bucket's whole chain."""
        buckets = self.hash(codes)
        chains, starts, lengths = self.chains()

        def place(entry: Ints) -> dict[str, Any]:
            return {**scan.place(positions[entry]), "bucket": buckets[entry]}

        first, length = starts[buckets], lengths[buckets]
        side, at, rows = scan.file.input, scan.items(positions), scan.rows[positions]
        return [
            scan.each(Action.HASH_PROBE, positions, place),
            scan.each(Action.PROBE, positions, place),
            *walk(db.matcher, side, at, rows, place, chains, first, length, Action.COLLISION),
        ]


def table_hash(db: Database, earlier: Hash | None, rows: int) -> Hash:
    """By default a table has one bucket for each row that it is sized for."""
    wanted = db.settings.buckets
    return db.hashes.after(earlier, wanted or max(rows, 1), at_most=wanted)
