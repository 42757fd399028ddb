"""The two passes of an external sort: making sorted runs, and merging them."""

from functools import partial

import numpy as np

from engine.common.arrays import Ints, cut, spread, starts_of
from engine.common.rounding import ceil_div
from engine.machine.storage import Batch, File
from engine.primitives.bit_filter import dropped_but_kept, filter_on, note_drops, screen
from engine.primitives.buffers import Buffers
from engine.primitives.database import Database
from engine.primitives.scan import Scan
from engine.primitives.sorting.merger import RunReader
from engine.primitives.sorting.tournament import Tournament, sorted_within
from engine.tables.table import SIDES
from engine.trace.events import Action
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Fields, Statement, once


def make_runs(db: Database, file: File) -> list[File]:
    """Fill memory, sort it and write it out, until the file is used up."""
    pages = db.settings.run_pages or db.budget.memory
    [lease] = db.pool.lend(("block", min(pages, file.pages), file.input))
    again = partial(_Loads, db, file, lease.frames)
    loads, batch = again(), Batch("run", db.section)
    runs = _store_runs(db, batch, file, loads.sorted_rows, loads.sizes[loads.sizes > 0])
    loop, counts = db.carry_out(lambda: again().statements(runs), loads.statements(runs))
    note_drops(db, file, counts)
    segment = Segment("sort", loop, counts, (lease,), batch)
    segment.filter = filter_on(db, file)
    db.record(segment, Phase(f"Sort {file.name}"), wrote=runs, finished=[file])
    return runs


def merge_runs(db: Database, runs: list[File]) -> list[File]:
    """One pass that merges as many runs at a time as there are frames for."""
    side, burst = runs[0].input, db.budget.buffer
    fan_in = db.settings.fan_in or db.budget.fan_in
    frames = min(fan_in, len(runs)) * burst
    readers, output = db.pool.lend(("run", frames, side), ("buffer", burst, side))

    def read() -> RunReader:
        return RunReader(side, runs, places_of(db, runs), readers.frames, burst, fan_in)

    def statements(reader: RunReader) -> list[Statement]:
        sizes = np.bincount(reader.group)
        position = np.arange(len(reader))
        at, starts = position + reader.group + 1, starts_of(sizes + 1)
        frames = np.full(len(merged), output.frames.start)
        buffers = Buffers(merged, frames, burst, at, reader.group)
        return [
            *reader.opening(starts),
            buffers.inserts(Action.MOVE, reader.rows),
            *buffers.writes(Action.WRITE, Action.WRITE, starts + sizes),
            *reader.advancing(at),
        ]

    reader, batch = read(), Batch("run", db.section)
    merged = _store_runs(db, batch, runs[0], reader.rows, np.bincount(reader.group))
    done = db.carry_out(lambda: statements(read()), statements(reader))
    segment = Segment("merge", *done, (readers, output), batch)
    phase = Phase(f"Merge {SIDES[side]}", str(runs[0].level))
    db.record(segment, phase, wrote=merged, finished=runs)
    return merged


def places_of(db: Database, runs: list[File]) -> Ints:
    """The place in key order of each row of these runs, end to end."""
    if not runs:
        return np.empty(0, np.int64)
    side = runs[0].input
    stored = db.inputs.stored_order(side) if runs[0].level == 0 else None
    if stored is not None:
        return stored
    return db.inputs.key_order[side].take(np.concatenate([file.rows for file in runs]))


def _store_runs(db: Database, batch: Batch, source: File, rows: Ints, sizes: Ints) -> list[File]:
    parts = cut(rows, sizes)
    prefix = f"{SIDES[source.input]} run {source.level + 1}."
    names = [f"{prefix}{number + 1}" for number in range(len(parts))]
    runs = db.disk.store_batch(batch, source, names, parts)
    db.ledger.wrote(runs, Cause.BOOK_MEMORY, db.now(Action.WRITE))
    return runs


class _Loads(Scan):
    """A file read a memory load at a time. Each load has turns for reading, then for sorting."""

    def __init__(self, db: Database, file: File, frames: range) -> None:
        super().__init__(file, frames)
        self._db, self._load = db, min(len(frames) * file.rows_per_page, len(file))
        self.live = screen(db, self)[0]
        load, places = self.live // self._load, db.inputs.key_order[file.input]
        order = sorted_within(load, places.take(self.rows[self.live]), db.inputs.keys.distinct + 2)
        self._sorted, self._loads = self.live[order], load
        self.sorted_rows = self.rows[self._sorted]
        self.sizes = np.bincount(load, minlength=ceil_div(len(file), self._load))

    def turns(self, positions: Ints) -> Ints:
        return positions + positions // self._load * (self._load + 2)

    def statements(self, runs: list[File]) -> list[Statement]:
        sort_starts = self.turns(np.arange(len(self.sizes)) * self._load) + self._load
        rank = spread(self.sizes)[1]
        picks = sort_starts[self._loads] + 1 + rank
        leaf = self._sorted % self._load
        tournament = Tournament(self.file.input, self.sorted_rows, self._loads, leaf, self._load)
        ends = (sort_starts + self._load + 1)[self.sizes > 0]
        number, page = spread(ceil_div(self.sizes[self.sizes > 0], self.file.rows_per_page))

        def picked(which: Ints) -> Fields:
            return {**self.place(self._sorted[which]), "bucket": rank[which]}

        def whole_run(nth: Ints) -> Fields:
            return {"input": self.file.input, "file": runs[0].number + nth, "bucket": nth}

        def written(which: Ints) -> Fields:
            frame = self.frames.start + page[which]
            return {**whole_run(number[which]), "page": page[which], "frame": frame}

        return [
            self.reads(Action.LOAD),
            *screen(self._db, self)[2],
            self.emit_alone(dropped_but_kept(self._db, self, self.live)),
            tournament.opening(sort_starts),
            once(Action.PICK, picks, picked),
            tournament.replays(picks),
            once(Action.ARRANGE, ends, whole_run),
            once(Action.WRITE, ends[number], written),
        ]
