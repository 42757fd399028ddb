"""Segments in a row. Their counts are stored; the segments themselves can be made on demand."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

import numpy as np

from engine.common.arrays import Ints
from engine.trace.events import ALL, FIELD, Action, Actions, Events, Listing, as_events, concatenate
from engine.trace.loop import Loop
from engine.trace.segment import Segment

# The most events expanded at once, which bounds the memory of reading a long trace.
BLOCK = 1 << 18

ManyCounts = Mapping[Action, Ints | int]  # an array with a count for each part, or one for all


class Series:
    def __init__(self, size: int, counts: ManyCounts, part: Callable[[int], "Part"]) -> None:
        """`counts` gives each action's events in each of `size` parts, and `part` makes one."""
        self._size = size
        self.each = {action: np.broadcast_to(each, size) for action, each in counts.items()}
        self.part = lru_cache(4)(part)
        self._running: dict[Actions, Ints] = {}
        self.counts = {action: int(each.sum()) for action, each in self.each.items()}
        self._length = sum(self.counts.values())

    def __len__(self) -> int:
        return self._length

    def running(self, actions: Actions) -> Ints:
        """How many such events come before each part, and lastly in all."""
        if actions not in self._running:
            running = np.zeros(self._size + 1, np.int64)
            for action in actions & self.each.keys():
                running[1:] += self.each[action]
            self._running[actions] = running.cumsum()
        return self._running[actions]

    def count(self, actions: Actions) -> int:
        return int(self.running(actions)[-1])

    def count_before(self, actions: Actions, step: int) -> int:
        if step >= len(self):
            return self.count(actions)
        index, start = self._holding(ALL, step)
        inside = self.part(index).count_before(actions, step - start)
        return int(self.running(actions)[index]) + inside

    def position(self, actions: Actions, nth: int) -> int:
        index, earlier = self._holding(actions, nth)
        return int(self.running(ALL)[index]) + self.part(index).position(actions, nth - earlier)

    def numbered(self, actions: Actions, first: int, stop: int) -> Events:
        """Of the events with these actions, counting from 0, those from `first` to `stop`."""
        found, stop = [], min(stop, self.count(actions))
        while first < stop:
            index, earlier = self._holding(actions, first)
            end = min(stop, int(self.running(actions)[index + 1]))
            found.append(self.part(index).numbered(actions, first - earlier, end - earlier))
            first = end
        return concatenate(found)

    def locate(self, step: int) -> tuple[int, Segment]:
        """The segment that holds a step, and the step at which it starts."""
        index, start = self._holding(ALL, step)
        offset, segment = self.part(index).locate(step - start)
        return start + offset, segment

    def blocks(self, start: int, stop: int) -> Iterator[tuple[int, Segment, Events]]:
        """The events from start to stop, a block at a time, each with its step and segment."""
        for step, segment, first, count in self.stretches(start, stop):
            yield step, segment, segment.events(first, first + count)

    def stretches(self, start: int, stop: int) -> Iterator[tuple[int, Segment, int, int]]:
        """For each block: its step, its segment, its step in that segment, and its length."""
        while start < stop:
            origin, segment = self.locate(start)
            count = min(stop - start, origin + len(segment) - start, BLOCK)
            yield start, segment, start - origin, count
            start += count

    def listing(self, start: int, stop: int) -> Listing:
        """Segments that share a loop are listed in one go, which is much the quicker."""
        sharing: dict[tuple[Loop, int], list[tuple[int, Segment, int, int]]] = defaultdict(list)
        for stretch in self.stretches(start, stop):
            sharing[stretch[1].loop, (stretch[0] - start) // BLOCK].append(stretch)
        table = np.empty((len(FIELD), stop - start), np.int32)
        for (loop, _), stretches in sharing.items():
            _, segment, first, _ = stretches[0]
            first += segment.earlier()
            listed = loop.open().listing(first, first + sum(count for *_, count in stretches))
            for step, _, _, count in stretches:
                table[:, step - start :][:, :count], listed = listed[:, :count], listed[:, count:]
        return table

    def events(self, start: int, stop: int) -> Events:
        return as_events(self.listing(start, stop))

    def _holding(self, actions: Actions, nth: int) -> tuple[int, int]:
        running = self.running(actions)
        index = int(np.searchsorted(running, nth, "right")) - 1
        return index, int(running[index])


Part = Segment | Series
