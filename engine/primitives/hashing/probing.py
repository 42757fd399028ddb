"""The statements of using a hash table: inserting rows, probing it, and searching it for a key."""

from collections.abc import Sequence

import numpy as np

from engine.common.arrays import NOTHING, Ints, spread
from engine.machine.hash_table import HashTable
from engine.machine.hashing import Hash
from engine.machine.matching import Candidates, Matcher, Matches
from engine.primitives.database import Database
from engine.primitives.scan import Scan
from engine.primitives.walk import walk
from engine.trace.events import Action
from engine.trace.statements import Columns, Expansion, Statement, once


def table_hash(db: Database, earlier: Hash | None, rows: int) -> Hash:
    """By default a table has one bucket for each row that it is sized for."""
    wanted = db.settings.buckets
    return db.hashes.after(earlier, wanted or max(rows, 1), at_most=wanted)


def shared_table(db: Database, function: Hash, parts: Sequence[tuple[int, Ints]]) -> HashTable:
    """One table for several inputs. `parts` are inputs and their rows, in order of insertion."""
    numbers = [rows + db.inputs.first_row(side) for side, rows in parts]
    return HashTable(
        0, function, np.concatenate([NOTHING, *numbers]), db.inputs.all_codes, shared=True
    )


def inserting(
    scan: Scan, positions: Ints, buckets: Ints, destination: Columns = lambda _: {}
) -> list[Statement]:
    """Hash the rows at these positions into a table. With no destination, they do not move."""
    return [
        scan.each(Action.HASH_BUILD, positions, lambda i: {"bucket": buckets[i]}),
        scan.each(Action.CHAIN, positions, lambda i: {"bucket": buckets[i], **destination(i)}),
    ]


class Probes:
    """The rows at these positions, each hashed to one of these buckets."""

    def __init__(self, scan: Scan, positions: Ints, buckets: Ints) -> None:
        self.side, self.rows = scan.file.input, scan.rows.take(positions)
        self.at, self.buckets = scan.turns(positions), buckets
        self.place: Columns = lambda i: {**scan.place(positions[i]), "bucket": buckets[i]}
        self.hashing = [
            once(each, self.at, self.place) for each in (Action.HASH_PROBE, Action.PROBE)
        ]

    def searching(
        self, table: HashTable, codes: Ints, chains: Candidates, equal: Ints
    ) -> list[Statement]:
        """Compare each row's key with a shared table's entries, of which `equal[i]` have it."""

        def expand(start: int, stop: int) -> Expansion:
            owner, nth = spread(chains.length[start:stop])
            other = chains.rows[chains.first[owner + start] + nth]
            same = table.codes[other] == codes[owner + start]
            action = np.where(same, Action.MATCH, Action.COLLISION)
            return Expansion(owner + start, {"action": action, "other": other}, nth)

        compared = {Action.COLLISION: chains.length - equal, Action.MATCH: equal}
        return [*self.hashing, Statement(self.at, {**compared}, expand, self.place)]


def probing(
    matcher: Matcher, table: HashTable, scan: Scan, positions: Ints, seen: Ints | None = None
) -> tuple[Matches, list[Statement]]:
    """Join the rows at these positions with the table's, or with the first `seen[i]` of those."""
    codes = matcher.keys.codes[scan.file.input].take(scan.rows.take(positions))
    probes = Probes(scan, positions, table.hash(codes))
    matches = Matches(matcher, probes.side, probes.rows, table.probe(probes.buckets, seen))
    return matches, [*probes.hashing, *walk(matches, probes.at, probes.place, Action.COLLISION)]
