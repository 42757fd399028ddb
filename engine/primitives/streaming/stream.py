"""A stretch of a stream during which no partition is evicted: where each row goes."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from engine.common.arrays import NOTHING, Ints, Mask, places_in_parts
from engine.machine.matching import Matcher
from engine.machine.storage import File
from engine.primitives.database import Database
from engine.primitives.streaming.arrivals import Arrivals
from engine.primitives.streaming.pool import Snapshot
from engine.trace.events import Action
from engine.trace.statements import Statement, once


@dataclass(frozen=True)
class Flow:
    """One input's rows in a stretch. The row that finds memory full is hashed in one stretch, and
    put away in the next, after the eviction."""

    scan: Arrivals
    part: Ints  # of each row; -1 for a NULL key
    fresh: int  # the first row that is still to be hashed
    staying: Ints  # the positions of rows whose partition is resident
    leaving: Ints  # and of those bound for disk

    @classmethod
    def of(cls, scan: Arrivals, part: Ints, resident: Mask, hashed: int, stop: int) -> "Flow":
        """Rows before item `hashed` have been hashed already, and those from `stop` on wait."""
        fresh, ready = scan.times.searchsorted((hashed, stop)).tolist()
        part = part[scan.start : scan.start + len(scan)]
        fate = np.append(resident, 2).take(part[:ready])
        return cls(scan, part, fresh, np.flatnonzero(fate == 1), np.flatnonzero(fate == 0))

    @property
    def stays(self) -> Ints:
        return self.scan.rows.take(self.staying)

    def nulls(self) -> Ints:
        return np.flatnonzero(self.part[self.fresh :] < 0) + self.fresh

    def alone(self, matcher: Matcher, pool: Snapshot) -> Mask:
        """The rows that go into the result on their own, and can be told at once."""
        side, chosen = self.scan.file.input, np.zeros(len(self.scan), bool)
        chosen[self.nulls()] = matcher.keeps[side] == "unmatched"
        if side not in pool.tables:
            chosen[self.staying] = matcher.alone(side, self.stays, pool.tables[1 - side].rows)
        return chosen


def stretch_slots(
    db: Database, matcher: Matcher, pool: Snapshot, flows: dict[int, Flow], files: dict[int, File]
) -> list[Statement]:
    """`files` has each input's partition 0."""
    return [
        slot
        for side, flow in flows.items()
        for slot in (
            *_hashing(flow),
            *_probing(db, matcher, pool, flow, flows.get(1 - side)),
            *([flow.scan.emit_alone(flow.alone(matcher, pool))] if matcher.keeps[side] else []),
            *_inserting(pool, flow),
            *_buffering(pool, flow, files[side]),
        )
    ]


def _hashing(flow: Flow) -> list[Statement]:
    scan, keyed = flow.scan, np.flatnonzero(flow.part[flow.fresh :] >= 0) + flow.fresh
    return [
        scan.reads_from(flow.fresh),
        scan.each(Action.DROP_NULL, flow.nulls()),
        scan.each(Action.ROUTE, keyed, lambda entry: {"bucket": flow.part[keyed[entry]]}),
    ]


def _probing(
    db: Database, matcher: Matcher, pool: Snapshot, flow: Flow, other: Flow | None
) -> list[Statement]:
    scan, side = flow.scan, flow.scan.file.input
    if not (table := pool.tables.get(1 - side)) or not len(flow.staying):
        return []
    if side not in pool.tables:
        return table.probing(db, scan, flow.staying, matcher.codes[side].take(flow.stays))
    inserted = other.scan.items(other.staying) if other else NOTHING
    seen = table.held + inserted.searchsorted(scan.items(flow.staying))
    return table.probing_so_far(matcher, scan, flow.staying, seen)


def _inserting(pool: Snapshot, flow: Flow) -> list[Statement]:
    side = flow.scan.file.input
    if not (table := pool.tables.get(side)):
        return []
    part = flow.part[flow.staying]
    places = cache(lambda: _places(pool, side, part))

    def bucket(entry: Ints) -> dict[str, Any]:
        return {"bucket": table.buckets[table.held + entry]}

    def place(entry: Ints) -> dict[str, Any]:
        page, slot = np.divmod(places()[entry], pool.sizes[side])
        frame = pool.frame_of(side, part[entry], page)
        return {**bucket(entry), "file": -1, "page": -1, "frame": frame, "slot": slot}

    # With two tables, the probe has worked out the bucket already.
    hashing = [flow.scan.each(Action.HASH_BUILD, flow.staying, bucket)] * (len(pool.tables) == 1)
    return [*hashing, flow.scan.each(Action.CHAIN, flow.staying, place)]


def _buffering(pool: Snapshot, flow: Flow, first: File) -> list[Statement]:
    scan, side, size = flow.scan, first.input, first.rows_per_page
    part = flow.part.take(flow.leaving)
    places = _places(pool, side, part)
    filling = np.flatnonzero(places % size == size - 1)

    def page(entry: Ints) -> dict[str, Any]:
        return page_fields(pool, first, part[entry], places[entry] // size)

    return [
        scan.each(Action.BUFFER, flow.leaving, lambda e: {**page(e), "slot": places[e] % size}),
        once(Action.SPILL, scan.items(flow.leaving[filling]), lambda entry: page(filling[entry])),
    ]


def page_fields(pool: Snapshot, first: File, part: Ints, page: Ints) -> dict[str, Any]:
    """The event fields for these pages of these partitions. `first` is partition 0's file."""
    where = {"bucket": part, "file": first.number + part, "page": page}
    return {"input": first.input, "frame": pool.frame_of(first.input, part, page), **where}


def _places(pool: Snapshot, side: int, part: Ints) -> Ints:
    places: Ints = pool.stored[side].take(part) + places_in_parts(part, len(pool.resident))
    return places
