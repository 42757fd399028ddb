"""A segment opened for reading: its slots, and running counts that turn a step into an item."""

import numpy as np

from engine.common.arrays import Ints
from engine.trace.events import ALL, Actions, Events, concatenate
from engine.trace.statements import Statement
from engine.trace.workers import Workers


class Loop:
    def __init__(self, slots: list[Statement], crew: Workers | None) -> None:
        self.slots, self._crew = slots, crew
        self.items = max((int(slot.at[-1]) + 1 for slot in slots if len(slot.at)), default=0)
        self._running: dict[Actions, Ints] = {}
        self._last_item = -1, concatenate([])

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

    def item(self, item: int) -> Events:
        """All the events of one item. It is often asked for several times in a row."""
        if (last := self._last_item)[0] != item:
            last = self._last_item = item, self._expand(item, item + 1, ALL, False)
        return last[1]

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
