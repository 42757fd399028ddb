"""The rounds of a join in chunks: each loads one chunk, and scans the other file past it.

A round's own events are made only when someone looks at it. That is how billions of comparisons
fit in a trace.
"""

from collections.abc import Hashable, Sequence
from functools import cached_property, partial
from typing import Self

import numpy as np

from engine.common.arrays import NOTHING, Ints, Mask
from engine.common.rounding import ceil_div
from engine.machine.hashing import Hash
from engine.machine.storage import File, Lease
from engine.primitives.bit_filter import filter_on, screen
from engine.primitives.database import Database
from engine.primitives.hashing.hash_table import HashTable
from engine.primitives.hashing.round_counts import Together
from engine.primitives.scan import Scan
from engine.primitives.walk import walk
from engine.trace.events import Action
from engine.trace.recording import PageRuns, Phase
from engine.trace.segment import Segment
from engine.trace.series import ManyCounts, Series
from engine.trace.statements import Counts, Statement, tally

LOAD, SCAN = 0, 1  # the two segments of a round


class Rounds:
    def __init__(
        self,
        db: Database,
        held: File,
        scanned: File,
        chunk: int,  # rows held at a time
        function: Hash | None,
        keep_scanned: bool,  # the scanned file is read once, and stays in memory
        leases: tuple[Lease, ...],  # input, held rows, output
    ) -> None:
        self.db, self.crew, self.held, self.scanned = db, db.crew, held, scanned
        self.chunk, self.hash, self.keep_scanned = chunk, function, keep_scanned
        self.leases = leases
        self.number: int = ceil_div(len(held.rows), chunk)
        self.size = chunk + len(scanned.rows) + (function.modulus if function else 0)
        # One worker's partitions have no key in common, so they can be counted as if one.
        self.kind: Hashable = id(self)
        if function and held.level:
            self.kind = self.crew, held.input, function.values, function.divisor

    def record(self, label: str) -> None:
        db, files = self.db, (self.held, self.scanned)
        if self.keep_scanned:
            reads = [Scan(self.scanned, self.leases[0].frames).reads(Action.LOAD)]
            db.record(Segment("cache", tally(reads), lambda: reads, self.leases), Phase("Load"))
        if self.number == 1:
            load, scan = ("Build", "Probe") if self.hash else ("Load", "Loop")
            db.record(self, Phase(load, label), page_runs=self._page_runs)
            db.record(self, Phase(scan, label), finished=files, page_runs=_no_page_runs)
            return
        loads, scans = self.count([self])

        def one_round(index: int) -> Series:
            table, parts = self._table_of(index), []
            for nth, counts in enumerate((loads, scans)):
                own = {a: int(np.broadcast_to(n, self.number)[index]) for a, n in counts.items()}
                parts.append(self._segment(index, table, nth, own))
            return Series.of(parts)

        both = {
            action: loads.get(action, 0) + scans.get(action, 0) for action in {**loads, **scans}
        }
        phase = Phase("Chunks" if self.hash else "Loop", label)
        series = Series(self.number, both, one_round)
        db.record(series, phase, finished=files, page_runs=self._page_runs)

    def count(self, group: Sequence[Self]) -> tuple[ManyCounts, ManyCounts]:
        """Each round's events. The group is this join alone, or several of one round each."""
        together = Together(group)
        together.yield_result()
        if filter_on(self.db, self.held):  # only ever used with one round
            return tally(self._load_slots(0, self._table)), tally(self._scan_slots(0, self._table))
        return together.counts()

    def segment(self, nth: int, counts: Counts) -> Segment:
        """The load or the scan of the only round."""
        return self._segment(0, self._table, nth, counts)

    def chunks(self) -> tuple[Ints, Ints]:
        """Each chunk's first row, and the pages that are read for it."""
        starts, size = np.arange(0, len(self.held), self.chunk), self.held.rows_per_page
        return starts, ceil_div(np.diff(starts, append=len(self.held)), size) * (starts % size == 0)

    def _segment(self, index: int, table: HashTable | None, nth: int, counts: Counts) -> Segment:
        source, frames, output = self.leases
        if self.keep_scanned:
            source = source.holding(self.scanned, 0, self.scanned.pages)
        if nth == SCAN:
            page = index * self.chunk // self.held.rows_per_page
            frames = frames.holding(self.held, page, len(frames.frames))
        return Segment(
            "build" if nth == LOAD else "probe",
            counts,
            partial(self._load_slots if nth == LOAD else self._scan_slots, index, table),
            (source, frames, output),
            source=self.held.batch,
            table=table,
            filter=filter_on(self.db, self.held),
            crew=self.crew,
        )

    def _chunk(self, index: int) -> Scan:
        start = index * self.chunk
        return Scan(self.held, self.leases[1].frames, start, start + self.chunk)

    @cached_property
    def _table(self) -> HashTable | None:
        return self._table_of(0)

    def _table_of(self, index: int) -> HashTable | None:
        if not self.hash:
            return None
        rows, codes = self._chunk(index).rows, self.db.matcher.codes[self.held.input]
        return HashTable(self.held.input, self.hash, rows[codes.take(rows) >= 0], codes)

    @cached_property
    def _alone(self) -> tuple[Mask, Mask]:
        return Together([self]).alone

    def _load_slots(self, index: int, table: HashTable | None) -> list[Statement]:
        chunk = self._chunk(index)
        if table is None:
            return [chunk.reads(Action.LOAD)]
        live, _, drops = screen(self.db, chunk)
        return [chunk.reads(Action.LOAD), *drops, *table.building(chunk, live)]

    def _scan_slots(self, index: int, table: HashTable | None) -> list[Statement]:
        db, chunk = self.db, self._chunk(index)
        scan = Scan(self.scanned, self.leases[0].frames)
        slots = [] if self.keep_scanned else [scan.reads(burst=db.budget.buffer)]
        if table is None:
            everyone = np.arange(len(scan))
            first, length = np.zeros_like(everyone), np.full(len(scan), len(chunk))
            side = self.scanned.input
            slots += walk(
                db.matcher, side, everyone, scan.rows, scan.place, chunk.rows, first, length
            )
        else:
            live, codes, drops = screen(db, scan)
            slots += [*drops, *table.probing(db, scan, live, codes)]
        if index == self.number - 1:  # only now is it known which scanned rows never matched
            slots.append(scan.emit_alone(self._alone[1]))
        waiting = self._alone[0][chunk.start : chunk.start + len(chunk)]
        return [*slots, chunk.sweep(len(scan), waiting)]

    def _page_runs(self) -> PageRuns:
        starts, loaded = self.chunks()
        first = starts // self.held.rows_per_page
        scanned = np.full(self.number, 0 if self.keep_scanned else self.scanned.pages)
        files = np.tile([self.held.number, self.scanned.number], self.number)
        firsts, pages = np.ravel([first, first * 0], "F"), np.ravel([loaded, scanned], "F")
        return files[pages > 0], firsts[pages > 0], (firsts + pages - 1)[pages > 0]


def _no_page_runs() -> PageRuns:
    """For a probe, whose reads are listed with its build's."""
    return NOTHING, NOTHING, NOTHING
