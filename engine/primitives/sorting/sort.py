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
from engine.primitives.sorting.merger import Merger
from engine.primitives.sorting.tournament import Tournament, sorted_within
from engine.tables.table import SIDES
from engine.trace.events import Action
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Fields, Statement, once


def make_sorted_runs(db: Database, file: File) -> list[File]:
    """Fill memory, sort it and write it out, until the file is used up."""
    pages = db.settings.run_pages or db.budget.memory
    [lease] = db.pool.lend(("block", min(pages, file.pages), file.input))
    again = partial(_Blocks, db, file, lease.frames)
    blocks, batch = again(), Batch("sorted", db.section)
    sorted_runs = _store(db, batch, file, blocks.sorted_rows, blocks.sizes[blocks.sizes > 0])
    loop, counts = db.carry_out(
        lambda: again().statements(sorted_runs), blocks.statements(sorted_runs)
    )
    note_drops(db, file, counts)
    segment = Segment("sort", loop, counts, (lease,), batch)
    segment.filter = filter_on(db, file)
    db.record(segment, Phase(f"Sort {file.name}"), wrote=sorted_runs, finished=[file])
    return sorted_runs


def merge_pass(db: Database, sorted_runs: list[File]) -> list[File]:
    """One pass that merges as many runs at a time as there are frames for."""
    side, burst = sorted_runs[0].input, db.budget.buffer
    fan_in = db.settings.fan_in or db.budget.fan_in
    frames = min(fan_in, len(sorted_runs)) * burst
    inputs, output = db.pool.lend(("merge", frames, side), ("buffer", burst, side))

    def read() -> Merger:
        return Merger(side, sorted_runs, places_of(db, sorted_runs), inputs.frames, burst, fan_in)

    def statements(merger: Merger) -> list[Statement]:
        sizes = np.bincount(merger.group)
        position = np.arange(len(merger))
        at, starts = position + merger.group + 1, starts_of(sizes + 1)
        frames = np.full(len(merged), output.frames.start)
        buffers = Buffers(merged, frames, burst, at, merger.group)
        return [
            *merger.opening(starts),
            buffers.inserts(Action.MOVE, merger.rows),
            *buffers.writes(Action.WRITE, Action.WRITE, starts + sizes),
            *merger.advancing(at),
        ]

    merger, batch = read(), Batch("sorted", db.section)
    merged = _store(db, batch, sorted_runs[0], merger.rows, np.bincount(merger.group))
    done = db.carry_out(lambda: statements(read()), statements(merger))
    segment = Segment("merge", *done, (inputs, output), batch)
    phase = Phase(f"Merge {SIDES[side]}", str(sorted_runs[0].level))
    db.record(segment, phase, wrote=merged, finished=sorted_runs)
    return merged


def places_of(db: Database, sorted_runs: list[File]) -> Ints:
    """The place in key order of each row of these runs, end to end."""
    if not sorted_runs:
        return np.empty(0, np.int64)
    side = sorted_runs[0].input
    stored = db.inputs.stored_order(side) if sorted_runs[0].level == 0 else None
    if stored is not None:
        return stored
    return db.inputs.key_order[side].take(np.concatenate([file.rows for file in sorted_runs]))


def _store(db: Database, batch: Batch, source: File, rows: Ints, sizes: Ints) -> list[File]:
    parts = cut(rows, sizes)
    prefix = f"{SIDES[source.input]} run {source.level + 1}."
    names = [f"{prefix}{number + 1}" for number in range(len(parts))]
    sorted_runs = db.disk.store_batch(batch, source, names, parts)
    db.ledger.wrote(sorted_runs, Cause.BOOK_MEMORY, db.now())
    return sorted_runs


class _Blocks(Scan):
    """A file read a memory-full block at a time. A block has turns to read it, then to sort it."""

    def __init__(self, db: Database, file: File, frames: range) -> None:
        super().__init__(file, frames)
        self._db, self._block = db, min(len(frames) * file.rows_per_page, len(file))
        self.live = screen(db, self)[0]
        block, places = self.live // self._block, db.inputs.key_order[file.input]
        order = sorted_within(block, places.take(self.rows[self.live]), db.inputs.keys.distinct + 2)
        self._sorted, self._blocks = self.live[order], block
        self.sorted_rows = self.rows[self._sorted]
        self.sizes = np.bincount(block, minlength=ceil_div(len(file), self._block))

    def turns(self, positions: Ints) -> Ints:
        return positions + positions // self._block * (self._block + 2)

    def statements(self, sorted_runs: list[File]) -> list[Statement]:
        sort_starts = self.turns(np.arange(len(self.sizes)) * self._block) + self._block
        rank = spread(self.sizes)[1]
        picks = sort_starts[self._blocks] + 1 + rank
        leaf = self._sorted % self._block
        tournament = Tournament(self.file.input, self.sorted_rows, self._blocks, leaf, self._block)
        ends = (sort_starts + self._block + 1)[self.sizes > 0]
        number, page = spread(ceil_div(self.sizes[self.sizes > 0], self.file.rows_per_page))

        def picked(which: Ints) -> Fields:
            return {**self.place(self._sorted[which]), "bucket": rank[which]}

        def whole_file(nth: Ints) -> Fields:
            return {"input": self.file.input, "file": sorted_runs[0].number + nth, "bucket": nth}

        def written(which: Ints) -> Fields:
            frame = self.frames.start + page[which]
            return {**whole_file(number[which]), "page": page[which], "frame": frame}

        return [
            self.reads(Action.LOAD),
            *screen(self._db, self)[2],
            self.emit_alone(dropped_but_kept(self._db, self, self.live)),
            tournament.opening(sort_starts),
            once(Action.PICK, picks, picked),
            tournament.replays(picks),
            once(Action.ARRANGE, ends, whole_file),
            once(Action.WRITE, ends[number], written),
        ]
