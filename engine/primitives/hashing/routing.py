"""Where each row of one file goes in a partitioning pass, and the events on its way."""

from typing import Any

import numpy as np

from engine.common.arrays import NOTHING, Ints, Mask, deal
from engine.machine.storage import File, Lease
from engine.primitives.bit_filter import dropped_but_kept, screen
from engine.primitives.buffers import Buffers, count_writes
from engine.primitives.database import Database, decision
from engine.primitives.hashing.hash_table import HashTable, table_hash
from engine.primitives.hashing.split import Resident, Split
from engine.primitives.scan import Scan
from engine.trace.events import Action
from engine.trace.statements import Counts, Statement, once, tally


class Routing:
    """`built` is the resident table, if the other input's pass has left one to probe."""

    def __init__(
        self,
        db: Database,
        file: File,
        split: Split,
        leases: tuple[Lease, ...],
        built: HashTable | None,
    ) -> None:
        self.db, self.split, self.leases, self.built = db, split, leases, built
        self.scan = Scan(file, leases[0].frames)
        self.live, self.codes, self.drops = screen(db, self.scan)
        self.hashed = split.hash(self.codes)
        self.staying, self.staying_codes = NOTHING, NOTHING
        self._leaves: Mask | slice = slice(None)  # which of the live rows go to a buffer
        self.table, self.note = built, ""
        self.overflow: int | None = None  # the position of the row that no longer fitted
        if split.resident:
            self._keep(split.resident)

    def _keep(self, resident: Resident) -> None:
        file = self.scan.file
        stays = np.flatnonzero(resident.takes(self.codes, self.hashed))
        if self.built is None:
            capacity = resident.frames * file.rows_per_page
            if len(stays) > capacity:
                stays, self.overflow = stays[:capacity], int(self.live[stays[capacity]])
                self.note = (
                    f"This row belongs to partition 0, whose {resident.frames} frames are full. "
                    "So partition 0 goes to disk after all, and is joined later like the others."
                )
            function = table_hash(self.db, self.split.hash, min(capacity, len(file)))
            rows, codes = file.rows[self.live[stays]], self.db.matcher.codes[file.input]
            self.table = HashTable(file.input, function, rows, codes)
        self.staying, self.staying_codes = self.live[stays], self.codes[stays]
        self._leaves = np.ones(len(self.live), bool)
        self._leaves[stays] = False

    def parts(self) -> list[Ints]:
        rows = self.scan.rows
        rows = (rows if len(self.live) == len(rows) else rows.take(self.live))[self._leaves]
        if self.split.passed_over:
            return [rows]
        parts = deal(rows, self.hashed[self._leaves], len(self.split.labels))
        if self.overflow is not None:
            parts[0] = np.concatenate([self.scan.rows[self.staying], parts[0]])
        return parts

    def alone(self) -> Mask:
        """The rows that this pass settles, and the join's type wants on their own."""
        chosen = dropped_but_kept(self.db, self.scan, self.live)
        if self.built:
            side, rows = self.scan.file.input, self.scan.rows[self.staying]
            chosen[self.staying] = self.db.matcher.alone(side, rows, self.built.rows)
        return chosen

    def swept(self, table: HashTable) -> Mask:
        return self.db.matcher.alone(table.input, table.rows, self.scan.rows[self.staying])

    def counts(self, files: list[File]) -> Counts:
        """What `slots` would add up to, at less cost: a deep recursion has thousands of passes."""
        file, sizes = self.scan.file, [len(part.rows) for part in files]
        if self.overflow is not None:
            sizes[0] -= len(self.staying)
        full, last = count_writes(sizes, file.rows_per_page, self.db.budget.buffer)
        return {
            Action.READ: file.pages,
            Action.ROUTE: len(self.live),
            Action.BUFFER: sum(sizes),
            Action.SPILL: full,
            Action.FLUSH: last,
            **tally([*self.drops, *self._in_memory(files), *self._sweep()]),
        }

    def slots(self, files: list[File]) -> list[Statement]:
        scan, leaving = self.scan, self.live[self._leaves]
        buffers = self._buffers(files, leaving)
        return [
            scan.reads(burst=self.db.budget.buffer),
            *self.drops,
            scan.each(Action.ROUTE, self.live, lambda entry: {"bucket": self.hashed[entry]}),
            *self._in_memory(files),
            buffers.inserts(Action.BUFFER, scan.rows.take(leaving)),
            *buffers.writes(Action.SPILL, Action.FLUSH, np.full(len(files), len(scan))),
            *self._sweep(),
        ]

    def _in_memory(self, files: list[File]) -> list[Statement]:
        """What happens to the rows that go to no buffer."""
        db, scan, slots = self.db, self.scan, []
        if self.built:
            slots += self.built.probing(db, scan, self.staying, self.staying_codes)
        elif self.table:
            slots += self.table.building(scan, self.staying, self._resident_place)
        if db.matcher.keeps[scan.file.input]:
            slots.append(scan.emit_alone(self.alone()))
        if self.overflow is not None:
            slots += [decision(self.overflow, files[0]), self._eviction(self.overflow, files[0])]
        return slots

    def _sweep(self) -> list[Statement]:
        if not (table := self.built):
            return []
        waiting = np.flatnonzero(self.swept(table))

        def columns(entry: Ints) -> dict[str, Any]:
            return {**self._resident_place(waiting[entry]), "row": table.rows[waiting[entry]]}

        return [once(Action.SWEEP, np.full(len(waiting), len(self.scan)), columns)]

    def _buffers(self, files: list[File], leaving: Ints) -> Buffers:
        each, resident = self.db.budget.buffer, self.split.resident
        first_frame = self.leases[1].frames.start + np.arange(len(files)) * each
        written = np.zeros(len(files), np.int64)
        if resident and resident.is_partition_0:  # after an overflow, its frames are its buffer
            first_frame -= each
            first_frame[0], written[0] = self.leases[2].frames.start, resident.frames
        part = np.zeros_like(leaving) if self.split.passed_over else self.hashed[self._leaves]
        return Buffers(files, first_frame, each, leaving, part, written)

    def _resident_place(self, nth: Ints) -> dict[str, Any]:
        lease = self.leases[2]
        page, slot = np.divmod(nth, self.db.disk.rows_per_page[lease.input])
        frame = lease.frames.start + page
        return {"input": lease.input, "file": -1, "page": -1, "frame": frame, "slot": slot}

    def _eviction(self, item: int, file: File) -> Statement:
        frames = self.leases[2].frames
        where = {"input": file.input, "file": file.number, "bucket": 0}
        at = np.full(len(frames), item)
        return once(Action.EVICT, at, lambda p: {**where, "page": p, "frame": frames.start + p})
