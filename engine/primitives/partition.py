"""One partitioning pass over both inputs, with or without some rows kept resident in memory."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import NOTHING, Ints, Mask, cut, stable_order
from engine.context import Context, decision
from engine.hashing import Hash
from engine.ledger import Cause
from engine.primitives.bit_filter import dropped_but_kept, filter_on, note_drops, screen
from engine.primitives.buffers import Buffers
from engine.primitives.hash_table import HashTable, table_hash
from engine.primitives.scan import Scan
from engine.storage import SIDES, Batch, File, Lease
from engine.trace.events import Action
from engine.trace.segment import Segment
from engine.trace.slots import Slot, once, tally
from engine.trace.recording import Phase


@dataclass(frozen=True)
class Resident:
    """Build rows that stay in memory as a hash table, so that their partners join at once."""

    description: str
    frames: int
    takes: Callable[[Ints, Ints], Mask]  # from rows' key codes and hash values
    cause: Cause = Cause.RESIDENT
    is_partition_0: bool = False  # then it needs no buffer, and may overflow to disk


@dataclass(frozen=True)
class Split:
    hash: Hash
    label: str = ""  # of the partition that is split again
    resident: Resident | None = None
    passed_over: int = 0  # simple hash: the number of this pass, which writes one file
    unplanned: Cause = Cause.OVERSIZED  # why, should the formula not count this pass

    @property
    def labels(self) -> list[str]:
        if self.passed_over:
            return [f"′{self.passed_over}"]
        prefix = f"{self.label}." if self.label else ""
        return [f"{prefix}{part}" for part in range(self.hash.buckets)]

    def phase(self, side: int) -> Phase:
        if self.passed_over:
            return Phase(f"Passes over {SIDES[side]}", title=f"Pass {self.passed_over}: {SIDES[side]}")
        if self.label:
            return Phase("Split again", title=f"Split {SIDES[side]}{self.label}")
        return Phase(f"Partition {SIDES[side]}")


def partition(run: Context, build: File, probe: File, split: Split) -> list[tuple[str, File, File]]:
    """Split `build`, then `probe`. Returns each pair of parts left to join, with its label."""
    resident = split.resident
    kept = resident.description if resident else ""
    batch = Batch("partition", run.tick, split.hash, split.label, kept=kept)
    with run.pool.scope():
        table = _partition_file(run, build, split, batch, None)
    if resident and table is None:  # it overflowed, so the probe side has nothing to probe
        split = replace(split, resident=None)
    with run.pool.scope():
        _partition_file(run, probe, split, batch, table)
    pairs = list(zip(split.labels, *batch.files.values(), strict=True))
    if resident and resident.is_partition_0 and table:
        _, unused, its_partner = pairs.pop(0)
        unused.retired = its_partner.retired = 0
    return pairs


def partition_all(
    run: Context, files: Sequence[File], split: Split
) -> list[tuple[str, tuple[File, ...]]]:
    """Split any number of files, keeping nothing in memory. Returns each label and its parts."""
    batch = Batch("partition", run.tick, split.hash, split.label)
    for file in files:
        with run.pool.scope():
            _partition_file(run, file, split, batch, None)
    return list(zip(split.labels, zip(*batch.files.values(), strict=True), strict=True))


def _partition_file(
    run: Context, file: File, split: Split, batch: Batch, built: HashTable | None
) -> HashTable | None:
    """Returns the resident table, if this pass built one and it did not overflow."""
    pool, resident, side = run.pool, split.resident, file.input
    buffers = len(split.labels) - bool(resident and resident.is_partition_0)
    leases = [
        pool.take("input", run.budget.buffer, side),
        pool.take("buffer", buffers * run.budget.buffer, side),
    ]
    if resident:
        frames = pool.take("table", resident.frames, built.input if built else side)
        leases += [replace(frames, rows=built.rows) if built else frames, run.take_output()]
    again = partial(_Pass, run, file, split, leases, built)
    scan = again()
    names = [SIDES[side] + label for label in split.labels]
    files = run.disk.store_batch(batch, file, names, scan.parts())
    counts = tally(scan.slots(files))

    note_drops(run, file, counts)
    run.ledger.wrote(files, split.unplanned, run.now(Action.FLUSH))
    if scan.overflow is not None:
        run.ledger.leave(file, 0, Cause.OVERFLOW, run.now(Action.DECIDE))
    elif resident:
        run.ledger.leave(file, len(scan.staying), resident.cause, run.now(Action.CHAIN))
    if resident and resident.is_partition_0:
        batch.resident_frames = resident.frames
        batch.resident_rows[side] = len(scan.staying) * (scan.overflow is None)
    if run.matcher.keeps[side]:
        run.yield_alone(side, file.rows[scan.alone()])
    if built:
        run.yield_pairs(side, file.rows[scan.staying], built.rows)
        run.yield_alone(built.input, built.rows[scan.swept(built)])

    task = "partition-probe" if len(batch.files) > 1 else "partition"
    segment = Segment(task, counts, lambda: again().slots(files), tuple(leases), batch)
    segment.table, segment.filter, segment.note = scan.table, filter_on(run, file), scan.note
    run.record(segment, split.phase(side), wrote=files, finished=[file])
    return scan.table if scan.overflow is None else None


class _Pass:
    """Where each row of one file goes."""

    def __init__(
        self, run: Context, file: File, split: Split, leases: list[Lease], built: HashTable | None
    ) -> None:
        self.run, self.split, self.leases, self.built = run, split, leases, built
        self.scan = Scan(file, leases[0].frames)
        self.live, self.codes, self.drops = screen(run, self.scan)
        self.hashed = split.hash(self.codes)
        self.staying, self.leaving, self.part = NOTHING, self.live, self.hashed
        self.table, self.note = built, ""
        self.overflow: int | None = None  # the position of the row that no longer fitted
        if split.resident:
            self._keep(split.resident)
        if split.passed_over:
            self.part = np.zeros_like(self.part)
        self.order = stable_order(self.part, len(split.labels))

    def _keep(self, resident: Resident) -> None:
        file = self.scan.file
        stays = resident.takes(self.codes, self.hashed)
        if self.built is None:
            capacity = resident.frames * file.rows_per_page
            if len(late := np.flatnonzero(stays)[capacity:]):
                stays[late], self.overflow = False, int(self.live[late[0]])
                self.note = (
                    f"This row belongs to partition 0, whose {resident.frames} frames are full. "
                    "So partition 0 goes to disk after all, and is joined later like the others."
                )
            function = table_hash(self.run, self.split.hash, min(capacity, len(file)))
            rows, codes = file.rows[self.live[stays]], self.run.matcher.codes[file.input]
            self.table = HashTable(file.input, function, rows, codes)
        self.staying, self.staying_codes = self.live[stays], self.codes[stays]
        self.leaving, self.part = self.live[~stays], self.hashed[~stays]

    def parts(self) -> list[Ints]:
        rows = self.scan.rows.take(self.leaving.take(self.order))
        parts = cut(rows, np.bincount(self.part, minlength=len(self.split.labels)))
        if self.overflow is not None:
            parts[0] = np.concatenate([self.scan.rows[self.staying], parts[0]])
        return parts

    def alone(self) -> Mask:
        """The rows that this pass settles, and the join's type wants on their own."""
        chosen = dropped_but_kept(self.run, self.scan, self.live)
        if self.built:
            side, rows = self.scan.file.input, self.scan.rows[self.staying]
            chosen[self.staying] = self.run.matcher.alone(side, rows, self.built.rows)
        return chosen

    def swept(self, table: HashTable) -> Mask:
        return self.run.matcher.alone(table.input, table.rows, self.scan.rows[self.staying])

    def slots(self, files: list[File]) -> list[Slot]:
        run, scan, end = self.run, self.scan, len(self.scan)
        slots = [scan.reads(burst=run.budget.buffer), *self.drops]
        slots.append(scan.each(Action.ROUTE, self.live, lambda e: {"bucket": self.hashed[e]}))
        if self.built:
            slots += self.built.probing(run, scan, self.staying, self.staying_codes)
        elif self.table:
            slots += self.table.building(scan, self.staying, self._resident_place)
        if run.matcher.keeps[scan.file.input]:
            slots.append(scan.emit_alone(self.alone()))
        if self.overflow is not None:
            slots += [decision(self.overflow, files[0]), self._eviction(self.overflow, files[0])]
        buffers = self._buffers(files)
        slots.append(buffers.inserts(Action.BUFFER, scan.rows.take(self.leaving)))
        slots += buffers.writes(Action.SPILL, Action.FLUSH, np.full(len(files), end))
        if table := self.built:
            waiting = np.flatnonzero(self.swept(table))

            def swept(entry: Ints) -> dict[str, Any]:
                return {**self._resident_place(waiting[entry]), "row": table.rows[waiting[entry]]}

            slots.append(once(Action.SWEEP, np.full(len(waiting), end), swept))
        return slots

    def _buffers(self, files: list[File]) -> Buffers:
        each, resident = self.run.budget.buffer, self.split.resident
        first_frame = self.leases[1].frames.start + np.arange(len(files)) * each
        written = np.zeros(len(files), np.int64)
        if resident and resident.is_partition_0:  # after an overflow, its frames are its buffer
            first_frame -= each
            first_frame[0], written[0] = self.leases[2].frames.start, resident.frames
        return Buffers(files, first_frame, each, self.leaving, self.part, self.order, written)

    def _resident_place(self, nth: Ints) -> dict[str, Any]:
        lease = self.leases[2]
        page, slot = np.divmod(nth, self.run.disk.rows_per_page[lease.input])
        frame = lease.frames.start + page
        return {"input": lease.input, "file": -1, "page": -1, "frame": frame, "slot": slot}

    def _eviction(self, item: int, file: File) -> Slot:
        frames = self.leases[2].frames
        where = {"input": file.input, "file": file.number, "bucket": 0}
        at = np.full(len(frames), item)
        return once(Action.EVICT, at, lambda p: {**where, "page": p, "frame": frames.start + p})
