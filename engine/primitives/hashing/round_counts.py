"""Counting many rounds' events in one sweep, from the side of the rows that are held."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from engine.common.arrays import Ints, Mask, starts_of
from engine.common.rounding import ceil_div
from engine.machine.hashing import Hash
from engine.machine.storage import File
from engine.primitives.walk import walk_counts
from engine.trace.events import Action
from engine.trace.series import ManyCounts

if TYPE_CHECKING:
    from engine.primitives.hashing.rounds import Rounds


class _EndToEnd:
    """Files of one input, as one list of rows."""

    def __init__(self, files: list[File]) -> None:
        self.input, rows = files[0].input, [file.rows for file in files]
        self.rows = np.concatenate(rows) if len(rows) > 1 else rows[0]
        self.sizes = np.fromiter(map(len, rows), np.int64)
        self.starts = starts_of(self.sizes)
        self.pages: Ints = ceil_div(self.sizes, files[0].rows_per_page)


class Together:
    """One join of any number of rounds, or many joins of one round that share no key."""

    def __init__(self, joins: Sequence["Rounds"]) -> None:
        self._joins, self._first, self._db = joins, joins[0], joins[0].db
        held = self._held = _EndToEnd([join.held for join in joins])
        scanned = self._scanned = _EndToEnd([join.scanned for join in joins])
        self.alone: tuple[Mask, Mask] = (  # the held and the scanned rows that go out on their own
            self._db.matcher.alone(held.input, held.rows, scanned.rows),
            self._db.matcher.alone(scanned.input, scanned.rows, held.rows),
        )

    def yield_result(self) -> None:
        for side, chosen in zip((self._held, self._scanned), self.alone, strict=True):
            self._db.yield_alone(side.input, side.rows[chosen])
        self._db.yield_pairs(self._scanned.input, self._scanned.rows, self._held.rows)

    def counts(self) -> tuple[ManyCounts, ManyCounts]:
        """The events of each round's load, and of its scan."""
        first, held, scanned, matcher = self._first, self._held, self._scanned, self._db.matcher
        starts, pages = first.chunks() if first.number > 1 else (held.starts, held.pages)
        rows, is_last = np.diff(starts, append=len(held.rows)), np.arange(first.number)[::-1] == 0
        loads: dict[Action, Any] = {Action.LOAD: pages}
        scans: dict[Action, Any] = {
            Action.READ: 0 if first.keep_scanned else scanned.pages,
            Action.SWEEP: _trues(self.alone[0], starts),
            Action.EMIT_ALONE: _trues(self.alone[1], scanned.starts) * is_last,
        }
        if first.hash:
            codes, probes = (matcher.codes[side.input].take(side.rows) for side in (held, scanned))
            nulls, null_probes = _trues(codes < 0, starts), _trues(probes < 0, scanned.starts)
            compared = np.add.reduceat(self._meetings(first.hash, codes, probes), starts)
            loads |= {Action.DROP_NULL: nulls}
            loads |= dict.fromkeys((Action.HASH_BUILD, Action.CHAIN), rows - nulls)
            scans |= {Action.DROP_NULL: null_probes}
            scans |= dict.fromkeys((Action.HASH_PROBE, Action.PROBE), scanned.sizes - null_probes)
        else:
            compared = rows * scanned.sizes
        each_row = matcher.counts(held.input, held.rows, scanned.rows)
        equal, matches = (np.add.reduceat(counts, starts) for counts in each_row)
        unequal = Action.COLLISION if first.hash else Action.MISS
        return loads, {**scans, **walk_counts(matcher, compared, equal, matches, unequal)}

    def _meetings(self, function: Hash, codes: Ints, probes: Ints) -> Ints:
        """For each held row, how many scanned rows probe its bucket."""
        if probes.max() < 0:
            return np.zeros(len(codes), np.int64)
        buckets = np.array([join.hash.modulus for join in self._joins if join.hash], np.uint32)

        def numbered_on(side: _EndToEnd, codes: Ints) -> Ints:
            if len(buckets) == 1:
                return function(codes)
            own = replace(function, modulus=buckets.repeat(side.sizes))(codes)
            return own + starts_of(buckets.astype(np.intp)).repeat(side.sizes)

        probed = numbered_on(self._scanned, probes)
        probed = probed if probes.min() >= 0 else probed[probes >= 0]
        arrivals = np.bincount(probed, minlength=int(buckets.sum()))
        return arrivals.take(numbered_on(self._held, codes)) * (codes >= 0)


def _trues(mask: Mask, starts: Ints) -> Ints | int:
    """How many are true in each stretch."""
    return np.add.reduceat(mask, starts, dtype=np.int64) if mask.any() else 0
