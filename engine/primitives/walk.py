"""The statements of comparing rows with their candidates, and of emitting the pairs that match."""

import numpy as np

from engine.common.arrays import Ints, spread, starts_of
from engine.machine.matching import Matches
from engine.trace.events import Action
from engine.trace.statements import Columns, Expansion, Statement


def walk(
    matches: Matches, at: Ints, place: Columns, unequal: Action = Action.MISS
) -> list[Statement]:
    """Row i is compared at turn `at[i]`, with one candidate after another."""
    side, rows, (others, first, length) = matches.side, matches.rows, matches.candidates
    codes = matches.matcher.keys.codes

    def comparisons(start: int, stop: int) -> Expansion:
        owner, nth = spread(length[start:stop])
        which = owner + start
        other, key = others.take(first.take(which) + nth), codes[side].take(rows.take(which))
        action = np.where((key == codes[1 - side].take(other)) & (key >= 0), Action.REJECT, unequal)
        found, places = matches.pairs(start, stop)
        action[(starts_of(length[start:stop]) - first[start:stop])[found - start] + places] = (
            Action.MATCH
        )
        return Expansion(which, {"action": action, "other": other}, nth)

    def emits(start: int, stop: int) -> Expansion:
        which, places = matches.pairs(start, stop)
        pair = {"input": side, "row": rows.take(which), "other": others.take(places)}
        return Expansion(which, {"action": Action.EMIT, **pair}, places - first.take(which))

    counts = {unequal: length - matches.equal, Action.MATCH: matches.counts}
    if matches.matcher.predicate:
        counts[Action.REJECT] = matches.equal - matches.counts
    statements = [Statement(at, {**counts}, comparisons, place)]
    if matches.matcher.emits_pairs:
        statements.append(Statement(at, {Action.EMIT: matches.counts}, emits, place, True))
    return statements
