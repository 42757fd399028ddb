"""A hash table that may hold rows of several inputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from engine.common.arrays import NOTHING, Ints, spread
from engine.machine.hashing import Hash
from engine.primitives.database import Database
from engine.primitives.hashing.hash_table import HashTable
from engine.primitives.scan import Scan
from engine.trace.events import Action, make_events
from engine.trace.statements import Expansion, Statement


@dataclass(eq=False)
class SharedTable(HashTable):
    """Its rows, and the `other` of its events, are numbered on through R, S and T."""

    shared: ClassVar[bool] = True

    @classmethod
    def of(cls, db: Database, function: Hash, parts: Sequence[tuple[int, Ints]]) -> Self:
        """`parts` are inputs and their rows, in the order of insertion."""
        numbers = [rows + db.inputs.first_row(side) for side, rows in parts]
        return cls(0, function, np.concatenate([NOTHING, *numbers]), db.inputs.all_codes)

    def searching(
        self, scan: Scan, positions: Ints, codes: Ints, compared: Ints, equal: Ints
    ) -> list[Statement]:
        """Hash each row, and compare it with its chain's first entries. `equal` of them are."""
        buckets, laid_out = self.hash(codes), cache(self.chains)

        def place(entry: Ints) -> dict[str, Any]:
            return {**scan.place(positions[entry]), "bucket": buckets[entry]}

        def expand(start: int, stop: int) -> Expansion:
            owner, nth = spread(compared[start:stop])
            entry, (chains, starts, _) = owner + start, laid_out()
            other = chains[starts[buckets[entry]] + nth]
            action = np.where(self.codes[other] == codes[entry], Action.MATCH, Action.COLLISION)
            events = make_events(len(entry), action=action, other=other, **place(entry))
            return Expansion(entry, events, nth)

        return [
            scan.each(Action.HASH_PROBE, positions, place),
            scan.each(Action.PROBE, positions, place),
            Statement(positions, {Action.COLLISION: compared - equal, Action.MATCH: equal}, expand),
        ]
