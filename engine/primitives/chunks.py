"""Hold a chunk of one file in memory and scan the other past it, until every chunk has had a turn.

With a hash table on the chunk, this is build and probe. Without one, it is a nested loop.
The rounds are counted from the held rows' side, in one sweep, and a round's own events are made
only when someone looks at it. That is how billions of comparisons fit in a trace.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import NOTHING, Ints, Mask
from engine.context import Context
from engine.hashing import Hash
from engine.ledger import Cause
from engine.primitives.bit_filter import filter_on, screen
from engine.primitives.hash_table import HashTable, table_hash
from engine.primitives.scan import Scan, pass_over
from engine.primitives.walk import walk, walk_counts
from engine.rounding import ceil_div
from engine.storage import File, Lease
from engine.trace.events import Action
from engine.trace.segment import Segment
from engine.trace.series import Series
from engine.trace.slots import Counts, Slot, tally
from engine.trace.trace import PageRuns, Phase

RoundCounts = dict[Action, Any]  # a number for all rounds, or an array with one for each


def build_and_probe(
    run: Context, build: File, probe: File, label: str = "", cause: Cause = Cause.FIT_SOONER
) -> None:
    """Hash-join two files, in as many chunks as memory makes necessary."""
    chunk = min(len(build), run.budget.room * build.rows_per_page)
    function = table_hash(run, build.batch.hash if build.batch else None, chunk)
    _join(run, build, probe, chunk, function, label, cause)


def nested_loop(
    run: Context, outer: File, inner: File, rows: int, keep_inner: bool = False
) -> None:
    """Compare `rows` outer rows at a time with every inner row."""
    _join(run, outer, inner, min(rows, len(outer)), None, "", Cause.BOOK_MEMORY, keep_inner)


def skip(run: Context, files: tuple[File, File], label: str = "") -> None:
    """One of the two files is empty, so nothing in the other can match."""
    empty, other = sorted(files, key=len)
    phase = Phase(f"Skip {label}".strip(), "Skip")
    kept = run.matcher.alone(other.input, other.rows, empty.rows)
    if not len(other):
        reason = f"{empty.name} and {other.name} are both empty: there is nothing to join."
    elif kept.all() and run.matcher.keeps[other.input] == "unmatched":
        reason = f"{empty.name} is empty, so every row of {other.name} goes out unmatched."
    elif kept.any():
        reason = f"{empty.name} is empty, so {other.name} is read only for rows kept on their own."
    else:
        reason = f"{empty.name} is empty, so nothing in {other.name} can match: it is not read."
    run.decide("skip", reason, other, phase)
    for file in files:
        pass_over(run, file, kept[: len(file)], phase, Cause.EMPTY, needed=bool(kept.any()))


def _join(
    run: Context,
    held: File,
    scanned: File,
    chunk: int,
    function: Hash | None,
    label: str,
    cause: Cause,
    keep_scanned: bool = False,
) -> None:
    if not len(held) or not len(scanned):
        skip(run, (held, scanned), label)
        return
    with run.pool.scope():
        buffer = scanned.pages if keep_scanned else run.budget.buffer
        leases = (
            run.pool.take("input", buffer, scanned.input),
            run.pool.take(
                "table" if function else "block", ceil_div(chunk, held.rows_per_page), held.input
            ),
            run.take_output(),
        )
    matcher = run.matcher
    alone = (
        matcher.alone(held.input, held.rows, scanned.rows),
        matcher.alone(scanned.input, scanned.rows, held.rows),
    )
    rounds = _Rounds(run, held, scanned, chunk, function, keep_scanned, leases, alone)
    scans = 1 if keep_scanned else rounds.count
    run.ledger.read(scanned, scans * scanned.pages, cause, run.now())
    for file, chosen in zip((held, scanned), alone, strict=True):
        run.ledger.leave(file, len(file), cause, run.now())
        if matcher.keeps[file.input]:
            run.yield_alone(file.input, file.rows[chosen])
    run.yield_pairs(scanned.input, scanned.rows, held.rows)
    rounds.record(label)


@dataclass
class _Rounds:
    run: Context
    held: File
    scanned: File
    chunk: int  # rows held at a time
    hash: Hash | None
    keep_scanned: bool  # the scanned file is read once, and stays in memory
    leases: tuple[Lease, Lease, Lease]  # input, held rows, output
    alone: tuple[Mask, Mask]  # the held and the scanned rows that go out on their own

    def __post_init__(self) -> None:
        self.count: int = ceil_div(len(self.held), self.chunk)

    def record(self, label: str) -> None:
        run, files = self.run, (self.held, self.scanned)
        loads, scans = self._counts()
        if self.keep_scanned:
            reads = [Scan(self.scanned, self.leases[0].frames).reads(Action.LOAD)]
            cache = Segment("cache", tally(reads), lambda: reads, self.leases)
            run.record(cache, Phase("Load", "Load"))
        if self.count == 1:
            stages = ("Build", "Probe") if self.hash else ("Load", "Loop")
            first, second = (Phase(f"{stage} {label}".strip(), stage) for stage in stages)
            load, scan = self._round(0, loads, scans)
            run.record(load, first, page_runs=self._page_runs)
            run.record(scan, second, finished=files, page_runs=_no_page_runs)
            return

        def one_round(index: int) -> Series:
            own = [
                {action: int(np.broadcast_to(n, self.count)[index]) for action, n in each.items()}
                for each in (loads, scans)
            ]
            return Series.of(self._round(index, *own))

        both = {action: loads.get(action, 0) + scans.get(action, 0) for action in loads | scans}
        stage = "Chunks" if self.hash else "Loop"
        series = Series(self.count, both, one_round)
        phase = Phase(f"{stage} {label}".strip(), stage)
        run.record(series, phase, finished=files, page_runs=self._page_runs)

    def _counts(self) -> tuple[RoundCounts, RoundCounts]:
        run, held, scanned, count = self.run, self.held, self.scanned, self.count
        if filter_on(run, held):  # only ever used with one round
            table = self._table(0)
            return tally(self._load_slots(0, table)), tally(self._scan_slots(0, table))
        starts = NOTHING if count == 1 else np.arange(0, len(held), self.chunk)

        # One round is the common case, and is met once for every pair of partitions.
        def per_round(per_row: Any) -> Any:
            if count == 1:
                return int((np.count_nonzero if per_row.dtype == bool else np.add.reduce)(per_row))
            return np.add.reduceat(per_row, starts, dtype=np.int64)

        def only_in(index: int, amount: int) -> Any:
            return amount if count == 1 else (np.arange(count) == index) * amount

        rows = len(held) if count == 1 else np.diff(starts, append=len(held))
        pages = held.pages if count == 1 else self._pages_loaded(starts, rows)
        loads: RoundCounts = {Action.LOAD: pages}
        scans: RoundCounts = {
            Action.READ: 0 if self.keep_scanned else scanned.pages,
            Action.SWEEP: per_round(self.alone[0]),
            Action.EMIT_ALONE: only_in(count - 1, int(np.count_nonzero(self.alone[1]))),
        }
        if self.hash:
            codes, probes = run.codes(held), run.codes(scanned)
            keyed = codes >= 0
            probes = probes if scanned.level else probes[probes >= 0]  # no pass writes a NULL
            arrivals = np.bincount(self.hash(probes), minlength=self.hash.buckets)
            compared = per_round(arrivals.take(self.hash(codes)) * keyed) if len(probes) else 0
            inserted = per_round(keyed)
            loads |= {Action.DROP_NULL: rows - inserted}
            loads |= dict.fromkeys((Action.HASH_BUILD, Action.CHAIN), inserted)
            scans |= {Action.DROP_NULL: len(scanned) - len(probes)}
            scans |= dict.fromkeys((Action.HASH_PROBE, Action.PROBE), len(probes))
        else:
            compared = rows * len(scanned)
        equal, matches = map(per_round, run.matcher.counts(held.input, held.rows, scanned.rows))
        unequal = Action.COLLISION if self.hash else Action.MISS
        return loads, scans | dict(walk_counts(run.matcher, compared, equal, matches, unequal))

    def _pages_loaded(self, starts: Ints, rows: Any) -> Ints:
        size = self.held.rows_per_page
        pages: Ints = ceil_div(rows, size) * (starts % size == 0)
        return pages

    def _round(self, index: int, loads: Counts, scans: Counts) -> tuple[Segment, Segment]:
        source, frames, output = self.leases
        page = index * self.chunk // self.held.rows_per_page
        loaded = frames.holding(self.held, page, len(frames.frames))
        if self.keep_scanned:
            source = source.holding(self.scanned, 0, self.scanned.pages)
        table, vector = self._table(index), filter_on(self.run, self.held)

        def segment(task: str, counts: Counts, slots: Callable[..., Any], held: Lease) -> Segment:
            make = partial(slots, index, table)
            leases, batch = (source, held, output), self.held.batch
            return Segment(task, counts, make, leases, source=batch, table=table, filter=vector)

        return (
            segment("build", loads, self._load_slots, frames),
            segment("probe", scans, self._scan_slots, loaded),
        )

    def _chunk(self, index: int) -> Scan:
        start = index * self.chunk
        return Scan(self.held, self.leases[1].frames, start, start + self.chunk)

    def _table(self, index: int) -> HashTable | None:
        if not self.hash:
            return None
        rows, codes = self._chunk(index).rows, self.run.matcher.codes[self.held.input]
        keyed = rows if self.held.level else rows[codes.take(rows) >= 0]
        return HashTable(self.held.input, self.hash, keyed, codes)

    def _load_slots(self, index: int, table: HashTable | None) -> list[Slot]:
        chunk = self._chunk(index)
        if table is None:
            return [chunk.reads(Action.LOAD)]
        live, _, drops = screen(self.run, chunk)
        return [chunk.reads(Action.LOAD), *drops, *table.building(chunk, live)]

    def _scan_slots(self, index: int, table: HashTable | None) -> list[Slot]:
        run, chunk = self.run, self._chunk(index)
        scan = Scan(self.scanned, self.leases[0].frames)
        slots = [] if self.keep_scanned else [scan.reads(burst=run.budget.buffer)]
        if table is None:
            everyone = np.arange(len(scan))
            first, length = np.zeros_like(everyone), np.full(len(scan), len(chunk))
            side = self.scanned.input
            slots.append(
                walk(run.matcher, side, everyone, scan.rows, scan.place, chunk.rows, first, length)
            )
        else:
            live, codes, drops = screen(run, scan)
            slots += [*drops, *table.probing(run, scan, live, codes)]
        if index == self.count - 1:  # only now is it known which scanned rows never matched
            slots.append(scan.emit_alone(self.alone[1]))
        waiting = self.alone[0][chunk.start : chunk.start + len(chunk)]
        return [*slots, chunk.sweep(len(scan), waiting)]

    def _page_runs(self) -> PageRuns:
        starts = np.arange(0, len(self.held), self.chunk)
        first = starts // self.held.rows_per_page
        loaded = self._pages_loaded(starts, np.diff(starts, append=len(self.held)))
        scanned = np.full(self.count, 0 if self.keep_scanned else self.scanned.pages)
        files = np.tile([self.held.number, self.scanned.number], self.count)
        firsts, pages = np.ravel([first, first * 0], "F"), np.ravel([loaded, scanned], "F")
        return files[pages > 0], firsts[pages > 0], (firsts + pages - 1)[pages > 0]


def _no_page_runs() -> PageRuns:
    """For a probe, whose reads are listed with its build's."""
    none = np.empty(0, np.int64)
    return none, none, none
