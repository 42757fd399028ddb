"""A trace while it is being made: a list of entries, one for each tick.

A join of thousands of small pairs would spend its time starting array operations. So such work is
deferred, and counted many pairs at a time when the algorithm has finished. Until then no step has a
number, which is why files and causes are dated in ticks.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np

from engine.common.arrays import Ints
from engine.trace.events import Action
from engine.trace.segment import Segment
from engine.trace.series import ManyCounts, Part, Series
from engine.trace.statements import Counts
from engine.trace.workers import Workers

PageRuns = tuple[Ints, Ints, Ints]  # file, first page and last page of each unbroken transfer
GROUP_SIZE = 1 << 15  # rows: enough to share out the overhead, and few enough to stay in the cache


class Phase(NamedTuple):
    stage: str  # "Probe": phases of one stage are added up in reports
    label: str = ""  # "3"
    title: str = ""  # in place of "Probe 3"

    @property
    def name(self) -> str:
        return self.title or f"{self.stage} {self.label}".strip()


class Deferred(Protocol):
    """Work that takes a few entries in a row."""

    size: int

    @property
    def kind(self) -> Hashable:
        """Only work of one kind is counted together."""

    def count(self, group: Sequence[Self]) -> Sequence[ManyCounts]:
        """For each of its entries, the events of each member of the group."""

    def segment(self, nth: int, counts: Counts) -> Segment: ...


@dataclass(slots=True)
class Entry:
    part: Part | Deferred
    phase: Phase | None  # a decision has none of its own: it opens the phase that follows it
    crew: Workers | None
    page_runs: Callable[[], PageRuns] | None = None  # for a part too long to list its I/O


def counted(entries: Sequence[Entry]) -> Series:
    """A series with a part for each entry."""
    columns: dict[Action, Ints] = defaultdict(lambda: np.zeros(len(entries), np.int64))
    ticks: dict[Deferred, int] = {}  # the first of each
    for tick, entry in enumerate(entries):
        if isinstance(entry.part, Part):
            for action, count in entry.part.counts.items():
                columns[action][tick] = count
        else:
            ticks.setdefault(entry.part, tick)
    for group in _groups(list(ticks)):
        first = np.array([ticks[work] for work in group])
        for nth, counts in enumerate(group[0].count(group)):
            for action, each in counts.items():
                columns[action][first + nth] = each

    def part(tick: int) -> Part:
        if isinstance(work := entries[tick].part, Part):
            return work
        own = {action: int(each[tick]) for action, each in columns.items() if each[tick]}
        return work.segment(tick - ticks[work], own)

    return Series(len(entries), dict(columns), part)


def _groups(deferred: list[Deferred]) -> Iterator[list[Deferred]]:
    filling: dict[Hashable, list[Deferred]] = defaultdict(list)
    sizes: dict[Hashable, int] = defaultdict(int)
    for work in deferred:
        filling[work.kind].append(work)
        sizes[work.kind] += work.size
        if sizes[work.kind] >= GROUP_SIZE:
            del sizes[work.kind]
            yield filling.pop(work.kind)
    yield from filling.values()
