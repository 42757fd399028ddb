"""Both inputs' rows in the order of their arrival, and probes of a table that is still growing."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.common.arrays import Ints, stable_order
from engine.machine.matching import Matcher
from engine.machine.storage import File
from engine.primitives.hashing.hash_table import HashTable
from engine.primitives.scan import Scan
from engine.primitives.walk import walk
from engine.trace.events import Action
from engine.trace.statements import Statement, once


def arrival_times(sizes: tuple[int, int], bursts: tuple[int, ...]) -> tuple[Ints, Ints]:
    """When each row of R and of S arrives, if they take turns to send bursts of these lengths."""

    def sent_before(side: int) -> Ints:
        """For each row of this side, the rows that the other has sent by then."""
        own, other = np.array(bursts[side::2]), np.array(bursts[1 - side :: 2])
        rounds, within = np.divmod(np.arange(sizes[side]), own.sum())
        burst = own.cumsum().searchsorted(within, "right") if len(own) > 1 else 0
        sent: Ints = rounds * other.sum() + np.append(0, other.cumsum())[burst + side]
        return np.minimum(sent, sizes[1 - side])

    return np.arange(sizes[0]) + sent_before(0), np.arange(sizes[1]) + sent_before(1)


class Arrivals(Scan):
    """The rows of a file that arrive from time `start` to `stop`. An item is a moment of that."""

    def __init__(self, file: File, frames: range, times: Ints, start: int, stop: int) -> None:
        first, last = times.searchsorted((start, stop)).tolist()
        super().__init__(file, frames, first, last)
        self.times = times[first:last] - start

    def items(self, positions: Ints) -> Ints:
        return self.times[positions]

    def reads_from(self, position: int) -> Statement:
        size = self.file.rows_per_page
        opening = np.arange(position + -(self.start + position) % size, len(self), size)
        pages = (opening + self.start) // size
        return once(Action.READ, self.items(opening), lambda entry: self._page(pages[entry]))


@dataclass(eq=False)
class GrowingTable(HashTable):
    held: int = 0  # of its rows, those that were in it when the segment began

    def probing_so_far(
        self, matcher: Matcher, scan: Scan, positions: Ints, seen: Ints
    ) -> list[Statement]:
        """Probe with the rows at these positions. Row i finds only the first `seen[i]` rows."""
        side, rows = scan.file.input, scan.rows[positions]
        codes = matcher.codes[side].take(rows)
        buckets = self.hash(codes)
        order, first, length = _earlier(self.buckets, self.hash.buckets, buckets, seen)
        chains = self.rows[order]
        theirs = self.codes.take(self.rows)
        order, start, equal = _earlier(theirs, matcher.distinct, codes, seen)
        matches = matcher.passing(side, rows, self.rows[order], start, equal)

        def place(entry: Ints) -> dict[str, Any]:
            return {**scan.place(positions[entry]), "bucket": buckets[entry]}

        at, unequal, tallies = scan.items(positions), Action.COLLISION, (equal, matches)
        return [
            scan.each(Action.HASH_PROBE, positions, place),
            scan.each(Action.PROBE, positions, place),
            *walk(matcher, side, at, rows, place, chains, first, length, unequal, tallies),
        ]


def _earlier(values: Ints, bound: int, wanted: Ints, seen: Ints) -> tuple[Ints, Ints, Ints]:
    """The order of the wanted values; where each starts in it; and how many of it were seen."""
    shift = len(values).bit_length()
    is_wanted = np.zeros(bound, bool)
    is_wanted[wanted] = True
    needed = np.flatnonzero(is_wanted.take(values))
    packed = values.take(needed).astype(np.int64) << shift | needed
    packed.sort()
    by_value = stable_order(wanted, bound)  # a search in order stays in the cache
    lowest = wanted[by_value].astype(np.int64) << shift
    first, stop = np.empty((2, len(wanted)), np.int64)
    first[by_value] = packed.searchsorted(lowest)
    stop[by_value] = packed.searchsorted(lowest | seen[by_value])
    return packed & (1 << shift) - 1, first, stop - first
