"""What memory and disk hold just after any step, worked out from the trace's events alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from engine.arrays import Ints, stable_order, starts_of
from engine.primitives.hash_table import HashTable
from engine.primitives.pool import Snapshot
from engine.run import Run
from engine.storage import Batch, File
from engine.trace.events import EMITS, IO, READS, WRITES, Action, Event, Events, among, listed
from engine.trace.segment import Segment

A = Action
INSERTS = frozenset({A.BUFFER, A.MOVE, A.HOLD, A.CHAIN})
# After one of these, the row's old place shows it as dealt with.
SETTLING = frozenset(
    {A.BUFFER, A.MOVE, A.CHAIN, A.PICK, A.PROBE, A.LOOKUP, A.DROP_NULL, A.DROP_FILTERED}
)
CHANGES = IO | INSERTS | SETTLING | {A.SET_BIT, A.ARRANGE}
LONGEST_COUNTED = 8


@dataclass(frozen=True)
class Frame:
    input: int
    rows: tuple[int, ...]
    file: int  # that its rows came from, or are bound for
    page: int


class Chains:
    """A hash table, as far as it has been built."""

    def __init__(self, table: HashTable) -> None:
        self.table, self.inserted = table, 0
        size = table.hash.buckets
        self.lengths = np.zeros(size, np.int64)
        self.buckets_by_length = np.bincount([0], minlength=LONGEST_COUNTED + 1) * size
        self._entries = stable_order(table.buckets, size)
        self._starts = starts_of(np.bincount(table.buckets, minlength=size))

    def insert(self, count: int) -> None:
        buckets = self.table.buckets[self.inserted : self.inserted + count]
        touched = np.unique(buckets)
        self.buckets_by_length -= self._by_length(touched)
        np.add.at(self.lengths, buckets, 1)
        self.buckets_by_length += self._by_length(touched)
        self.inserted += count

    def chain(self, bucket: int) -> Ints:
        start = self._starts[bucket]
        return self.table.rows[self._entries[start : start + self.lengths[bucket]]]

    def _by_length(self, buckets: Ints) -> Ints:
        lengths = np.minimum(self.lengths[buckets], LONGEST_COUNTED)
        return np.bincount(lengths, minlength=LONGEST_COUNTED + 1)


class State:
    """Moves forward through a run. Going on from the last step is cheap; so is any jump."""

    event: Event
    action: Action
    segment: Segment

    def __init__(self, run: Run) -> None:
        self.run, self.files = run, run.trace.files
        self.step, self.origin = -1, -1  # the origin is the segment's first step
        self.io = self.emitted = 0

    def visit(self, steps: Sequence[int]) -> Iterator["State"]:
        """Stop just after each of these ascending steps."""
        series = self.run.trace.series
        for _, stretch in groupby(enumerate(steps), lambda pair: pair[1] - pair[0]):
            first, *rest = (step for _, step in stretch)
            self._jump_before(first)
            for start, segment, events in series.blocks(first, first + len(rest) + 1):
                if start >= self.origin + len(self.segment):
                    self._enter(start, segment)
                numbered = listed(self._numbered(events))
                for self.step, self.event in enumerate(numbered, start):
                    self.action = Action(self.event.action)
                    self._take(self.event)
                    yield self

    @property
    def batch(self) -> Batch | None:
        """The pass that is running, or else the one that wrote what is being read."""
        segment, file = self.segment, self.event.file
        decided_on = self.files[file].batch if segment.note and file >= 0 else None
        earlier = (b for b in reversed(self.run.inputs.disk.batches) if b.born <= self.tick + 1)
        return segment.batch or segment.source or decided_on or next(earlier, None)

    @property
    def chains(self) -> Chains | None:
        """The hash table that the event is about, where each input has one."""
        if len(self.tables) < 2:
            return next(iter(self.tables.values()), None)
        return self.tables[max(self.event.input, 0) ^ (self.action is not A.CHAIN)]

    @property
    def entry(self) -> int:
        """The number by which the hash table knows the event's row."""
        shared = self.segment.table and self.segment.table.shared
        return self.event.row + (self.run.inputs.first_row(self.event.input) if shared else 0)

    def pages_on_disk(self, file: File) -> int:
        return file.pages if file.sealed <= self.tick else self.written.get(file.number, 0)

    def rows_so_far(self, file: File) -> int:
        """On disk, waiting in the file's buffer, or joined in memory in the file's stead."""
        if file.part == 0 and file.batch and file.input in file.batch.resident_rows:
            if file.sealed <= self.tick:
                return len(file) + file.batch.resident_rows[file.input]
            if self.chains and self.chains.table.input == file.input:
                return self.chains.inserted
            if self.chains and file.sealed == self.tick + 1:
                return self.probes
        on_disk = min(self.pages_on_disk(file) * file.rows_per_page, len(file))
        return max(on_disk, self.filled.get(file.number, 0))

    def _numbered(self, events: Events) -> Events:
        """In an exchange every worker's frames are on the stage, so each needs its own number."""
        crew = self.segment.crew
        if crew and crew.exchanges:
            events = events.copy()
            events["frame"] += events["worker"] * len(self.segment.leases)
        return events

    def _jump_before(self, step: int) -> None:
        series = self.run.trace.series
        origin, segment = series.locate(step)
        if origin != self.origin or step <= self.step:
            self._enter(origin, segment)
        if self.step + 1 < step:
            events = segment.only(CHANGES, self.step + 1 - origin, step - origin, net=True)
            self._take_all(self._numbered(events))
        self.io, self.emitted = (series.count_before(actions, step) for actions in (IO, EMITS))

    def _enter(self, origin: int, segment: Segment) -> None:
        self.origin, self.segment, self.step = origin, segment, origin - 1
        self.tick = self.run.trace.tick_at(origin)
        self.frames: dict[int, Frame] = {}
        self.written: dict[int, int] = {}  # pages, by file
        self.filled: dict[int, int] = {}  # rows, by file
        self.last_read: dict[int, int] = {}  # page, by file
        self.settled = [np.zeros(len(file), bool) for file in self.run.inputs.files]
        self.probes = 0
        self.changes = 0  # grows whenever anything above does
        for lease in segment.leases:
            size = self.run.inputs.disk.rows_per_page[lease.input]
            rows = lease.rows.tolist()
            for nth, start in enumerate(range(0, len(rows), size)):
                held = tuple(rows[start : start + size])
                page = lease.page + nth
                self.frames[lease.frames[nth]] = Frame(lease.input, held, lease.file, page)
                self.last_read[lease.file] = page
        self.tables: dict[int, Chains] = {}  # by input
        if segment.pool and segment.batch:
            self._enter_pool(segment.pool, segment.batch)
        elif table := segment.table:
            chains = self.tables[table.input] = Chains(table)
            chains.insert(len(table.rows) - segment.counts.get(A.CHAIN, 0))
        if vector := segment.filter:
            self.bits = vector.bits & (A.SET_BIT not in segment.counts)

    def _enter_pool(self, pool: Snapshot, batch: Batch) -> None:
        for frame, (side, part), page, rows in pool.contents():
            self.frames[frame] = Frame(
                side, tuple(rows.tolist()), batch.files[side][part].number, page
            )
        for side, files in batch.files.items():
            self.written |= {file.number: int(pool.written[side, file.part]) for file in files}
        for side, table in sorted(pool.tables.items()):
            self.tables[side] = Chains(table)
            self.tables[side].insert(table.held)
        for side, handled in enumerate(pool.handled):
            self.settled[side][self.files[side].rows[:handled]] = True

    def _take(self, event: Event) -> None:
        self.io += event.action in IO
        self.emitted += event.action in EMITS
        if event.action not in CHANGES:
            return
        if event.action in SETTLING:
            self.settled[event.input][event.row] = True
        self.probes += event.action == A.PROBE
        if event.action == A.SET_BIT:
            self.bits[event.bucket] = True
        elif event.action == A.CHAIN and self.chains:
            self.chains.insert(1)
        self._move(event)

    def _take_all(self, events: Events) -> None:
        """The same as taking each in turn, but skipping what a later event overwrites."""
        actions, frames, nth = events["action"], events["frame"], np.arange(len(events))
        for side, settled in enumerate(self.settled):
            settled[events["row"][among(events, SETTLING) & (events["input"] == side)]] = True
        self.changes += 1
        self.probes += int((actions == A.PROBE).sum())
        if self.segment.filter:
            self.bits[events["bucket"][actions == A.SET_BIT]] = True
        for side, chains in self.tables.items():
            its_own = (events["input"] == side) | chains.table.shared
            chains.insert(int(((actions == A.CHAIN) & its_own).sum()))
        moves_row = among(events, INSERTS) & ((actions != A.CHAIN) | (events["file"] < 0))
        io = among(events, IO)
        starts_frame = io | (moves_row & (events["slot"] == 0))
        frame_started = np.zeros(frames.max(initial=0) + 2, np.int64)
        frame_started[frames[starts_frame]] = nth[starts_frame]
        matters = (io | moves_row) & (nth >= frame_started[frames])
        matters[
            list(dict(zip(events["file"][io].tolist(), nth[io].tolist(), strict=True)).values())
        ] = True
        matters[np.flatnonzero(actions == A.ARRANGE)[-1:]] = True
        for event in listed(events[matters]):
            self._move(event)

    def _move(self, event: Event) -> None:
        action, frame = event.action, event.frame
        self.changes += 1
        if action in READS:
            rows = tuple(self.files[event.file].page(event.page).tolist())
            self.frames[frame] = Frame(event.input, rows, event.file, event.page)
            self.last_read[event.file] = event.page
        elif action in WRITES:
            self.frames.pop(frame, None)
            self.written[event.file] = event.page + 1
            if action == A.EVICT and not self.segment.pool:
                self.tables = {}
        elif action == A.ARRANGE:
            file, frames = self.files[event.file], self.segment.leases[0].frames
            self.frames = {
                frames[page]: Frame(file.input, tuple(file.page(page).tolist()), file.number, page)
                for page in range(file.pages)
            }
        elif action in INSERTS and (action != A.CHAIN or event.file < 0):
            self._insert(event)

    def _insert(self, event: Event) -> None:
        if event.action == A.HOLD and event.bucket == 0:  # a new group replaces the last one
            for frame in self.segment.leases[-1].frames:
                self.frames.pop(frame, None)
        earlier = self.frames[event.frame].rows[: event.slot] if event.slot else ()
        self.frames[event.frame] = Frame(event.input, (*earlier, event.row), event.file, event.page)
        if event.action in (A.BUFFER, A.MOVE):
            size = self.files[event.file].rows_per_page
            self.filled[event.file] = event.page * size + event.slot + 1
