"""A hash table. Each bucket has a chain: a list of the rows that hashed to it, oldest first.

The rows themselves lie in frames, and the chains only point to them.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.common.arrays import Ints, stable_order, starts_of
from engine.machine.hashing import Hash
from engine.machine.matching import Candidates


@dataclass(eq=False)
class HashTable:
    input: int
    hash: Hash
    rows: Ints  # in the order of their insertion
    codes: Ints  # the key code of every row of the input
    held: int = 0  # for a table that grows while it is probed: the rows that it had at first
    shared: bool = False  # between inputs, whose rows are then numbered on through R, S and T

    @cached_property
    def buckets(self) -> Ints:
        """The bucket of each row."""
        return self.hash(self.codes.take(self.rows))

    def chains(self) -> Candidates:
        """The chain of each bucket."""
        lengths = np.bincount(self.buckets, minlength=self.hash.buckets)
        rows = self.rows.take(stable_order(self.buckets, self.hash.buckets))
        return Candidates(rows, starts_of(lengths), lengths)

    def probe(self, buckets: Ints, seen: Ints | None = None) -> Candidates:
        """The chain in each of these buckets, as it was when the table had `seen[i]` rows."""
        rows, starts, lengths = self.chains()
        first = starts.take(buckets)
        if seen is None:
            return Candidates(rows, first, lengths.take(buckets))
        ages = np.sort(self.buckets.astype(np.int64) << 32 | np.arange(len(rows)))
        return Candidates(
            rows, first, ages.searchsorted(buckets.astype(np.int64) << 32 | seen) - first
        )
