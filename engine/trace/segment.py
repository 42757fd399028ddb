"""A stretch of a run that knows its counts, and can expand any window of itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Ints
from engine.storage import Batch, Lease
from engine.trace.crew import Crew
from engine.trace.events import ALL, Action, Actions, Event, Events, among, concatenate, having
from engine.trace.slots import Counts, Slot

if TYPE_CHECKING:
    from engine.primitives.bit_filter import BitFilter
    from engine.primitives.hash_table import HashTable
    from engine.primitives.pool import Snapshot

CHEAPER_AT_ONCE = 10_000  # events: than leaving out the items between those that are wanted


@dataclass(eq=False)
class Segment:
    """Its leases say what memory holds at its start, so it replays without what came before."""

    task: str  # with an event's action, this picks the line of pseudocode
    counts: Counts
    slots: Callable[[], list[Slot]]  # made again when needed, so that a trace stays small
    leases: tuple[Lease, ...] = ()
    batch: Batch | None = None  # the files that it writes
    source: Batch | None = None  # the partitions that it joins a pair of
    table: "HashTable | None" = None
    filter: "BitFilter | None" = None
    note: str = ""  # the reason for its decision
    pool: "Snapshot | None" = None  # what its pool holds at its start
    crew: Crew | None = None  # None if there is only one worker

    def __len__(self) -> int:
        return sum(self.counts.values())

    def count(self, actions: Actions) -> int:
        return sum(count for action, count in self.counts.items() if action in actions)

    def other_input(self, event: Event) -> int:
        """The input in whose numbering an event's `other` is."""
        if self.table and self.table.shared:
            return 0
        return event.input if event.action == Action.RANK else 1 - event.input

    def events(self, start: int, stop: int) -> Events:
        loop = _loop(self)
        first, last = loop.item_at(start), loop.item_at(stop - 1)
        offset = loop.before(ALL, first)
        return loop.expand(first, last + 1)[start - offset : stop - offset]

    def only(self, actions: Actions, start: int, stop: int, *, net: bool = False) -> Events:
        """The events with these actions, in order, at no cost for the others.

        With `net`, those that leave no mark on memory by `stop` may be left out.
        """
        loop = _loop(self)
        first, last = loop.item_at(start), loop.item_at(stop - 1)
        if last - first < 2:
            parts = [self.events(start, stop)]
        else:
            parts = [
                self.events(start, loop.before(ALL, first + 1)),
                loop.expand(first + 1, last, actions, net),
                self.events(loop.before(ALL, last), stop),
            ]
        return having(concatenate(parts), actions)

    def numbered(self, actions: Actions, first: int, stop: int) -> Events:
        """Of the events with these actions, counting from 0, those from `first` to `stop`."""
        loop = _loop(self)
        items = np.unique(loop.running(actions).searchsorted(np.arange(first, stop), "right"))
        low, high = int(items[0]), int(items[-1]) + 1
        if loop.before(ALL, high) - loop.before(ALL, low) < CHEAPER_AT_ONCE:
            events = loop.expand(low, high, actions)
        else:
            events = concatenate([loop.expand(n, n + 1, actions) for n in items.tolist()])
        return having(events, actions)[first - loop.before(actions, low) :][: stop - first]

    def count_before(self, actions: Actions, step: int) -> int:
        if step <= 0 or not self.count(actions):
            return 0
        if step >= len(self):
            return self.count(actions)
        loop = _loop(self)
        item = loop.item_at(step)
        earlier = loop.item(item)[: step - loop.before(ALL, item)]
        return loop.before(actions, item) + int(among(earlier, actions).sum())

    def position(self, actions: Actions, nth: int) -> int:
        """The step of the nth event with one of these actions, counting from 0."""
        loop = _loop(self)
        item = int(np.searchsorted(loop.running(actions), nth, "right"))
        hits = np.flatnonzero(among(loop.item(item), actions))
        return loop.before(ALL, item) + int(hits[nth - loop.before(actions, item)])

    def locate(self, step: int) -> tuple[int, "Segment"]:
        return 0, self


class _Loop:
    """A segment's slots, with the running counts that turn a step into an item."""

    def __init__(self, slots: list[Slot], crew: Crew | None) -> None:
        self.slots, self._crew = slots, crew
        self.items = max((int(slot.at[-1]) + 1 for slot in slots if len(slot.at)), default=0)
        self._running: dict[Actions, Ints] = {}
        self.item = lru_cache(2)(lambda item: self._expand(item, item + 1, ALL, False))

    def running(self, actions: Actions) -> Ints:
        if actions not in self._running:
            counts = np.zeros(self.items, np.int64)
            for slot in self.slots:
                for action in actions & slot.counts.keys():
                    np.add.at(counts, slot.at, slot.counts[action])
            self._running[actions] = counts.cumsum()
        return self._running[actions]

    def before(self, actions: Actions, item: int) -> int:
        return int(self.running(actions)[item - 1]) if item else 0

    def item_at(self, step: int) -> int:
        return int(np.searchsorted(self.running(ALL), step, "right"))

    def expand(self, first: int, stop: int, actions: Actions = ALL, net: bool = False) -> Events:
        if stop == first + 1 and actions is ALL:
            return self.item(first)
        return self._expand(first, stop, actions, net)

    def _expand(self, first: int, stop: int, actions: Actions, net: bool) -> Events:
        parts, keys, statement = [], [], 0
        for slot in self.slots:
            statement += not slot.interleaved
            if actions.isdisjoint(slot.counts) or (net and slot.lasting == "none"):
                continue
            low, high = slot.at.searchsorted((first, stop))
            if net and slot.lasting == "last":
                [counts] = slot.counts.values()
                busy = np.flatnonzero(np.broadcast_to(counts, len(slot.at))[low:high])
                low = low + busy[-1] if len(busy) else high
            if low < high:
                entry, events, order = slot.expand(int(low), int(high))
                parts.append(events)
                keys.append((slot.at[entry].astype(np.int64) << 6 | statement) << 26 | order + 1)
        events = concatenate(parts)
        if self._crew:
            self._crew.sign(events)
        return events.take(np.argsort(np.concatenate(keys), kind="stable")) if keys else events


@lru_cache(4)
def _loop(segment: Segment) -> _Loop:
    return _Loop(segment.slots(), segment.crew)
