"""A stretch of a run that knows its counts, and can expand any window of itself."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING
from weakref import ref

import numpy as np

from engine.machine.storage import Batch, Lease
from engine.trace.events import ALL, Action, Actions, Event, Events, among, concatenate, having
from engine.trace.loop import Loop
from engine.trace.statements import Counts, Statement
from engine.trace.workers import Workers

if TYPE_CHECKING:
    from engine.primitives.bit_filter import BitFilter
    from engine.primitives.hashing.hash_table import HashTable
    from engine.primitives.streaming.pool import Snapshot

CHEAPER_AT_ONCE = 10_000  # events: than leaving out the items between those that are wanted
# Open loops, over all runs: enough for a class's requests at once, and for one window of any run.
MOST_OPEN, MOST_OPEN_ITEMS, FEWEST_OPEN = 64, 1_000_000, 3

_open_now: "deque[tuple[ref[Segment], int]]" = deque()
_OPENING = Lock()


@dataclass(eq=False)
class Segment:
    """Its leases say what memory holds at its start, so it replays without what came before."""

    task: str  # with an event's action, this picks the line of pseudocode
    counts: Counts
    slots: Callable[[], list[Statement]]  # made again when needed, so that a trace stays small
    leases: tuple[Lease, ...] = ()
    batch: Batch | None = None  # the files that it writes
    source: Batch | None = None  # the partitions that it joins a pair of
    table: "HashTable | None" = None
    filter: "BitFilter | None" = None
    note: str = ""  # the reason for its decision
    pool: "Snapshot | None" = None  # what its pool holds at its start
    crew: Workers | None = None  # None if there is only one worker
    _loop: Loop | None = field(default=None, init=False, repr=False)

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
        loop = self._open()
        first, last = loop.item_at(start), loop.item_at(stop - 1)
        offset = loop.before(ALL, first)
        return loop.expand(first, last + 1)[start - offset : stop - offset]

    def only(self, actions: Actions, start: int, stop: int, *, net: bool = False) -> Events:
        """The events with these actions, in order, at no cost for the others.

        With `net`, those that leave no mark on memory by `stop` may be left out.
        """
        loop = self._open()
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
        loop = self._open()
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
        loop = self._open()
        item = loop.item_at(step)
        earlier = loop.item(item)[: step - loop.before(ALL, item)]
        return loop.before(actions, item) + int(among(earlier, actions).sum())

    def position(self, actions: Actions, nth: int) -> int:
        """The step of the nth event with one of these actions, counting from 0."""
        loop = self._open()
        item = int(np.searchsorted(loop.running(actions), nth, "right"))
        hits = np.flatnonzero(among(loop.item(item), actions))
        return loop.before(ALL, item) + int(hits[nth - loop.before(actions, item)])

    def locate(self, step: int) -> tuple[int, "Segment"]:
        return 0, self

    def _open(self) -> Loop:
        """Its loop is kept until enough others have been opened, or the segment is freed."""
        if loop := self._loop:
            return loop
        loop = self._loop = Loop(self.slots(), self.crew)
        with _OPENING:
            _open_now.append((ref(self), loop.items))
            while len(_open_now) > MOST_OPEN or (
                len(_open_now) > FEWEST_OPEN and sum(n for _, n in _open_now) > MOST_OPEN_ITEMS
            ):
                if (oldest := _open_now.popleft()[0]()) is not None:
                    oldest._loop = None
        return loop
