"""Finishing a join on rows that were partly joined before they went to disk."""

import numpy as np

from engine.common.arrays import Ints, Mask
from engine.machine.matching import Matcher


class Resumed(Matcher):
    """Each row has two marks, kept outside the frames, so that no pair is lost or doubled.

    `early` rows were in memory together, so two of them have been compared already. `met` rows
    have had a match, which outer, semi and anti joins must remember.
    """

    def __init__(self, first: Matcher, early: list[Mask], met: list[Mask]) -> None:
        vars(self).update(vars(first))
        self._first, self.early, self._met = first, early, met
        self._repeats = all(marks.any() for marks in early)
        self.rejects = first.rejects or self._repeats

    def verdicts(self, side: int, rows: Ints, others: Ints) -> tuple[Mask, Mask]:
        equal, match = self._first.verdicts(side, rows, others)
        return equal, match & ~(self.early[side][rows] & self.early[1 - side][others])

    def counts(self, side: int, rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        equal, matches = self._first.counts(side, rows, others)
        if self._repeats:
            early, matches = np.flatnonzero(self.early[side].take(rows)), matches.copy()
            matches[early] = self._first.counts(side, rows[early], self._late(1 - side, others))[1]
        return equal, matches

    def matched(self, side: int, rows: Ints, others: Ints) -> Mask:
        return self._first.matched(side, rows, others) | self._met[side].take(rows)

    def pairs(self, side: int, rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        early = self.early[side].take(rows)
        of_late = self._first.pairs(side, rows[~early], others)
        of_early = self._first.pairs(side, rows[early], self._late(1 - side, others))
        return np.append(of_late[0], of_early[0]), np.append(of_late[1], of_early[1])

    def _late(self, side: int, rows: Ints) -> Ints:
        return rows[~self.early[side].take(rows)]
