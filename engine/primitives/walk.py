"""Comparing a row with a list of candidates: a chain, a block, an index's entries or a group."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.common.arrays import Ints, spread
from engine.machine.matching import Matcher
from engine.trace.events import Action, make_events
from engine.trace.statements import Columns, Expansion, Statement


def walk_counts(
    matcher: Matcher, compared: Any, equal: Any, matches: Any, unequal: Action
) -> Mapping[Action, Any]:
    counts = {unequal: compared - equal, Action.MATCH: matches}
    if matcher.rejects:
        counts[Action.REJECT] = equal - matches
    if matcher.emits_pairs:
        counts[Action.EMIT] = matches
    return counts


def walk(
    matcher: Matcher,
    side: int,
    at: Ints,
    rows: Ints,
    place: Columns,
    candidates: Ints,
    first: Ints,
    length: Ints,
    unequal: Action = Action.MISS,
    tallies: tuple[Ints, Ints] | None = None,
) -> list[Statement]:
    """Compare rows[i] with `length[i]` candidates from `first[i]` on, and emit each match.

    That stretch must hold every candidate with the row's key, unless `tallies` says how many in it
    have that key and how many match. Events are ordered by candidate.
    """

    def candidates_of(start: int, stop: int) -> tuple[Ints, Ints, Ints]:
        owner, nth = spread(length[start:stop])
        return owner + start, nth, candidates.take(first[start:stop].take(owner) + nth)

    def comparisons(start: int, stop: int) -> Expansion:
        entry, nth, other = candidates_of(start, stop)
        equal, match = matcher.verdicts(side, rows.take(entry), other)
        action = np.where(match, Action.MATCH, np.where(equal, Action.REJECT, unequal))
        return Expansion(
            entry, make_events(len(nth), action=action, other=other, **place(entry)), nth
        )

    def emits(start: int, stop: int) -> Expansion:
        entry, nth, other = candidates_of(start, stop)
        match = matcher.verdicts(side, rows.take(entry), other)[1]
        entry, nth, other = entry[match], nth[match], other[match]
        events = make_events(len(nth), action=Action.EMIT, other=other, **place(entry))
        return Expansion(entry, events, nth)

    equal, matches = tallies or matcher.counts(side, rows, candidates)
    counts = dict(walk_counts(matcher, length, equal, matches, unequal))
    if counts.pop(Action.EMIT, None) is None:
        return [Statement(at, counts, comparisons)]
    # A slot of their own, so that the result can be listed without the comparisons.
    return [
        Statement(at, counts, comparisons),
        Statement(at, {Action.EMIT: matches}, emits, interleaved=True),
    ]
