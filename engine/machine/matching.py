"""Which rows match, and which rows a join of each type keeps.

A primitive must know how many matches each row has, to count its events, long before anyone asks
to see the comparisons. `verdicts` makes those comparisons one by one; the rest count in bulk.
"""

import threading
from typing import Literal

import numpy as np

from engine.common.arrays import Ints, Mask, count_below, spread, stable_order
from engine.tables.predicate import MIRRORED, OPERATORS, Predicate

How = Literal["inner", "left", "right", "full", "semi", "anti"]
Keep = Literal["matched", "unmatched"] | None

# The rows of R and of S that go into the result on their own.
KEEPS: dict[str, tuple[Keep, Keep]] = {
    "inner": (None, None),
    "left": ("unmatched", None),
    "right": (None, "unmatched"),
    "full": ("unmatched", "unmatched"),
    "semi": ("matched", None),
    "anti": ("unmatched", None),
}


class Matcher:
    """In each method, `rows` belong to input `side`, and `others` to the other input."""

    def __init__(
        self, codes: tuple[Ints, ...], distinct: int, predicate: Predicate | None, how: How
    ) -> None:
        self.codes, self.predicate = codes, predicate
        self.keeps = KEEPS[how] + (None,) * (len(codes) - 2)
        self.emits_pairs = how not in ("semi", "anti")
        self.distinct = distinct
        self.rejects = predicate is not None  # some pairs with equal keys are not emitted
        # One shared array, so that a small partition costs its own size and not the key range's.
        self._scratch = np.zeros(distinct + 1, np.int64)
        self._lock = threading.Lock()
        self._span = 1 + max(int(v.max(initial=0)) for v in predicate.values) if predicate else 1

    def verdicts(self, side: int, rows: Ints, others: Ints) -> tuple[Mask, Mask]:
        """Row by row: are the keys equal, and does the pair match?"""
        codes = self.codes[side][rows]
        equal = (codes == self.codes[1 - side][others]) & (codes >= 0)
        if not self.predicate:
            return equal, equal
        mine, theirs = self.predicate.values[side][rows], self.predicate.values[1 - side][others]
        passes = OPERATORS[self._operator(side)](mine, theirs) & (mine >= 0) & (theirs >= 0)
        return equal, equal & passes

    def counts(self, side: int, rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        """For each row: how many others have its key, and how many of those match."""
        theirs = self.codes[1 - side].take(others)
        with self._lock:
            np.add.at(self._scratch, theirs, 1)
            self._scratch[-1] = 0  # NULL equals nothing
            equal = self._scratch.take(self.codes[side].take(rows))
            self._scratch[theirs] = 0
        if not self.predicate:
            return equal, equal
        _, spans = self._spans(side, rows, others)
        return equal, np.sum([high - low for low, high in spans], axis=0)

    def passing(self, side: int, rows: Ints, others: Ints, first: Ints, length: Ints) -> Ints:
        """How many each row matches of its own stretch of the others, which all have its key."""
        if not self.predicate:
            return length
        mine = self.predicate.values[side].take(rows).astype(np.int64) + 1  # NULL is 0
        theirs = self.predicate.values[1 - side].take(others) + 1
        nulls, smaller, at_most = (
            count_below(theirs, first, first + length, bound)
            for bound in (np.ones_like(mine), mine, mine + 1)
        )
        passes = OPERATORS[self._operator(side)]
        groups = ((0, smaller - nulls), (1, at_most - smaller), (2, length - at_most))
        total: Ints = np.sum([n * passes(1, theirs) for theirs, n in groups], axis=0) * (mine > 0)
        return total

    def matched(self, side: int, rows: Ints, others: Ints) -> Mask:
        return self.counts(side, rows, others)[1] > 0

    def alone(self, side: int, rows: Ints, others: Ints) -> Mask:
        """Which rows go into the result on their own, if `others` has all their matches."""
        if self.keeps[side] is None:
            return np.zeros(len(rows), bool)
        matched = self.matched(side, rows, others)
        return matched if self.keeps[side] == "matched" else ~matched

    def pairs(self, side: int, rows: Ints, others: Ints) -> tuple[Ints, Ints]:
        """Every matching row and other."""
        ordered, spans = self._spans(side, rows, others)
        mine, theirs = [], []
        for low, high in spans:
            matches = high - low
            if matches.max(initial=0) <= 1:  # as when one side's key is unique
                found = matches.astype(bool)
                mine.append(rows[found])
                theirs.append(ordered.take(low[found]))
                continue
            owner, offset = spread(matches)
            mine.append(rows.take(owner))
            theirs.append(ordered.take(low.take(owner) + offset))
        return np.concatenate(mine), np.concatenate(theirs)

    def _operator(self, side: int) -> str:
        sign = self.predicate.operator if self.predicate else "="
        return MIRRORED[sign] if side else sign

    def _spans(self, side: int, rows: Ints, others: Ints) -> tuple[Ints, list[tuple[Ints, Ints]]]:
        """The others in order of key and value, and the stretches of them that each row matches."""
        theirs = self._places(1 - side, others)
        order = stable_order(theirs + 1, self.distinct * self._span + 1)
        theirs, mine = theirs[order], self._places(side, rows)
        if not self.predicate:
            places = np.arange(len(theirs))
            with self._lock:  # where an index repeats, the last value assigned to it stays
                self._scratch[theirs[::-1]] = places[::-1]
                self._scratch[-1] = 0
                first = self._scratch.take(mine)
                self._scratch[theirs] = places + 1
                self._scratch[-1] = 0
                stop = self._scratch.take(mine)
                self._scratch[theirs] = 0
            return others[order], [(first, stop)]
        key_start = mine - mine % self._span
        below, above = (key_start, mine), (mine + 1, key_start + self._span)
        bounds: dict[str, list[tuple[Ints, Ints]]] = {
            "=": [(mine, mine + 1)],
            "!=": [below, above],
            "<": [above],
            "<=": [(mine, above[1])],
            ">": [below],
            ">=": [(key_start, mine + 1)],
        }
        live, wanted = mine >= 0, bounds[self._operator(side)]
        spans: list[tuple[Ints, Ints]] = [
            (theirs.searchsorted(a) * live, theirs.searchsorted(b) * live) for a, b in wanted
        ]
        return others[order], spans

    def _places(self, side: int, rows: Ints) -> Ints:
        """One number that orders rows by key and then by value; -1 if the row cannot match."""
        codes = self.codes[side].take(rows)
        if not self.predicate:
            return codes
        values = self.predicate.values[side].take(rows)
        return np.where((codes >= 0) & (values >= 0), codes * self._span + values, -1)
