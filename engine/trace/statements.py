"""A slot says at which turns of a loop something happens, and how to list those events.

A segment is a loop over items, mostly rows. Its slots are the statements of the loop's body, in
order. Their counts cost a few array operations; their events are made only for a window.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.common.arrays import Ints, spread
from engine.trace.events import Action, Events, make_events

Counts = dict[Action, int]
Columns = Callable[[Ints], dict[str, Any]]  # entries -> event fields


class Expansion(NamedTuple):
    entry: Ints
    events: Events
    order: Ints | int = 0  # among the events of one item, for interleaved slots


@dataclass
class Statement:
    at: Ints  # the item of each entry, ascending
    counts: dict[Action, Ints | int]  # events per entry
    expand: Callable[[int, int], Expansion]  # the events of entries start to stop
    interleaved: bool = False  # merged with the slot before it by `order`, instead of following it
    # Which of its events show in memory after a stretch of items: all, none, or the last entry's.
    lasting: Literal["all", "none", "last"] = "all"

    def total(self, action: Action) -> int:
        count = self.counts[action]
        return count * len(self.at) if isinstance(count, int) else int(count.sum())


def once(action: Action, at: Ints, columns: Columns) -> Statement:
    """One event per entry. `columns` may also give an `order`."""

    def expand(start: int, stop: int) -> Expansion:
        entry = np.arange(start, stop)
        return _expansion(action, entry, columns(entry))

    return Statement(at, {action: 1}, expand)


def ranges(action: Action, at: Ints, first: Ints, length: Ints, columns: Columns) -> Statement:
    """Several events per entry: `columns` is asked for first, first + 1, and so on."""

    def expand(start: int, stop: int) -> Expansion:
        owner, offset = spread(length[start:stop])
        entry = owner + start
        return _expansion(action, entry, columns(first[entry] + offset))

    return Statement(at, {action: length}, expand)


def tally(slots: list[Statement]) -> Counts:
    counts: Counts = {}
    for slot in slots:
        for action in slot.counts:
            counts[action] = counts.get(action, 0) + slot.total(action)
    return counts


def _expansion(action: Action, entry: Ints, fields: dict[str, Any]) -> Expansion:
    order = fields.pop("order", 0)
    return Expansion(entry, make_events(len(entry), action=action, **fields), order)
