"""The loop that loads some rows and then scans others past them, with or without a hash table.

It takes any number of such meetings at once: piece n of the held rows meets piece n of the
scanned ones, and has a hash table of its own.
"""

from dataclasses import replace

import numpy as np

from engine.common.arrays import Ints, Mask, starts_of
from engine.machine.hash_table import HashTable
from engine.machine.hashing import Hash
from engine.machine.matching import Candidates, Matcher, Matches
from engine.primitives.bit_filter import screen
from engine.primitives.database import Database
from engine.primitives.hashing.probing import Probes, inserting
from engine.primitives.scan import Pieces
from engine.primitives.walk import walk
from engine.trace.events import Action
from engine.trace.statements import Statement


class Side:
    """The held or the scanned rows. `functions` has a hash for each piece, or one for all."""

    def __init__(self, db: Database, pieces: Pieces, functions: list[Hash]) -> None:
        self.pieces, self.functions, self.input = pieces, functions, pieces.file.input
        if not functions:  # a nested loop compares even a NULL
            self.live: Ints = np.arange(len(pieces))
            self.drops: list[Statement] = []
            return
        self.live, codes, self.drops = screen(db, pieces)
        if len(functions) == 1:
            self.size = functions[0].buckets
            self.buckets = self.numbered = functions[0](codes)
            return
        sizes, piece = np.array([each.buckets for each in functions]), pieces.piece.take(self.live)
        self.size = int(sizes.sum())
        self.buckets = replace(functions[0], modulus=sizes.astype(np.uint32).take(piece))(codes)
        self.numbered = self.buckets + starts_of(sizes).take(piece)  # on through all the tables

    def meeting(self, matcher: Matcher, other: "Side") -> Matches:
        """Each of these rows, with the other side's rows in its bucket, or with all of them."""
        rows, others = (side.pieces.rows.take(side.live) for side in (self, other))
        if self.functions:
            side_by_side = replace(self.functions[0], modulus=other.size)
            tables = HashTable(other.input, side_by_side, others, matcher.keys.codes[other.input])
            tables.buckets = other.numbered
            candidates = tables.probe(self.numbered)
        else:
            candidates = Candidates(others, self.live * 0, np.full(len(rows), len(others)))
        return Matches(matcher, self.input, rows, candidates)

    def loading(self) -> list[Statement]:
        inserts = inserting(self.pieces, self.live, self.buckets) if self.functions else []
        return [self.pieces.reads(Action.LOAD), *self.drops, *inserts]

    def probing(self) -> list[Statement]:
        probes = Probes(self.pieces, self.live, self.buckets).hashing if self.functions else []
        return [*self.drops, *probes]

    def comparing(self, matches: Matches) -> list[Statement]:
        if not self.functions:
            return walk(matches, self.pieces.turns(self.live), self.pieces.place)
        probes = Probes(self.pieces, self.live, self.buckets)
        return walk(matches, probes.at, probes.place, Action.COLLISION)

    def sweeping(self, turns: Ints, chosen: Mask) -> Statement:
        """Emit the chosen rows of piece n at `turns[n]`, from frames that still hold them."""
        positions = np.flatnonzero(chosen)
        return self.pieces.each(Action.SWEEP, positions, at=turns[self.pieces.piece[positions]])
