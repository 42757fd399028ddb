"""Pass files through a hash table with one entry for each key: a copy of its first row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, NamedTuple

import numpy as np

from engine.common.arrays import NOTHING, Ints, places_in_parts
from engine.common.rounding import ceil_div
from engine.machine.storage import File, Lease
from engine.primitives.database import Database
from engine.primitives.hashing.hash_table import table_hash
from engine.primitives.hashing.shared_table import SharedTable
from engine.primitives.scan import Scan
from engine.trace.events import Action
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Statement, once, tally


class Rule(NamedTuple):
    on_repeat: Action = Action.DROP_DUPLICATE
    # The entries to emit when the input ends. With None, each is emitted as it is added.
    at_end: Literal["all", "marked", "unmarked"] | None = None

    def adding(self, files: Sequence[File]) -> Sequence[File]:
        """The files whose keys get entries. Any other only marks the entries that it finds."""
        return files[:1] if self.at_end else files

    def can_emit(self, files: Sequence[File]) -> bool:
        return (
            all(map(len, files)) if self.at_end == "marked" else any(map(len, self.adding(files)))
        )


def entries(rule: Rule, db: Database, files: Sequence[File]) -> dict[File, Ints]:
    """The positions, in each file that adds entries, of the rows whose key is new."""
    found: dict[File, Ints] = {}
    seen = NOTHING
    for file in rule.adding(files):
        keys, first = np.unique(db.codes(file), return_index=True)
        found[file], seen = np.sort(first[~np.isin(keys, seen)]), keys
    return found


def group(
    rule: Rule, db: Database, files: Sequence[File], held: dict[File, Ints], label: str
) -> None:
    function = table_hash(db, files[0].hash, sum(map(len, held.values())))
    with db.pool.scope():
        source = db.pool.take("input", db.budget.buffer)
        frames = {
            file: db.pool.take("table", ceil_div(len(new), file.rows_per_page), file.input)
            for file, new in held.items()
        }
        output = db.pool.take(*db.output)
    scanned, parts = [file for file in files if len(file)], []
    db.ledger.leave_whole(files, Cause.FIT_SOONER, db.now())
    for file in files:
        file.retired = db.tick
    for file in scanned:
        leases = (replace(source, input=file.input), *frames.values(), output)
        if file in held:
            parts.append((file.input, file.rows[held[file]]))
            frames[file] = replace(frames[file], rows=parts[-1][1])
        table = SharedTable.of(db, function, parts)
        ends = frames[files[0]] if rule.at_end and file is scanned[-1] else None
        scan = Scan(file, source.frames)
        again = partial(_Pass, rule, db, scan, table, held.get(file), frames.get(file), ends)
        this = again()
        if ends:
            db.yield_alone(ends.input, ends.rows[this.swept()])
        elif not rule.at_end:
            db.yield_alone(*parts[-1])
        task = "group" if file in held else "mark"
        slots = partial(lambda make: make().slots(), again)
        segment = Segment(task, tally(this.slots()), slots, leases, source=file.batch, table=table)
        db.record(segment, Phase(task.title(), file.name), finished=[file])


@dataclass
class _Pass:
    """What happens to each row of one file."""

    rule: Rule
    db: Database
    scan: Scan
    table: SharedTable  # as it is at the end of the file
    new: Ints | None  # the positions of the rows that it adds; None if it only marks
    home: Lease | None  # where those go
    ends: Lease | None  # the entries to emit from, if this is the last file

    def __post_init__(self) -> None:
        self.codes, keys = self.db.codes(self.scan.file), self.table.codes[self.table.rows]
        order = np.argsort(keys)
        self.entry = order[np.minimum(keys[order].searchsorted(self.codes), len(keys) - 1)]
        self.has_entry = keys[self.entry] == self.codes

    def swept(self) -> Ints:
        marked = np.zeros(len(self.table.rows), bool)
        marked[self.entry[self.has_entry]] = self.new is None
        return np.flatnonzero(marked if self.rule.at_end == "marked" else ~marked)

    def slots(self) -> list[Statement]:
        scan, table, new = self.scan, self.table, NOTHING if self.new is None else self.new
        found, buckets = self.has_entry.copy(), table.hash(self.codes)
        found[new] = False
        # A search stops at its key's entry. For a new key, that is where the chain ends so far.
        depths = places_in_parts(table.buckets, table.hash.buckets)
        passed = np.where(self.has_entry, depths[self.entry], table.lengths[buckets])
        everyone, repeats = np.arange(len(scan)), np.flatnonzero(found)
        slots = [
            scan.reads(burst=self.db.budget.buffer),
            *table.searching(scan, everyone, self.codes, passed + found, found.astype(np.int64)),
            scan.each(
                Action.MARK if self.new is None else self.rule.on_repeat,
                repeats,
                lambda e: {
                    "bucket": buckets[repeats[e]],
                    "other": table.rows[self.entry[repeats[e]]],
                },
            ),
        ]
        if home := self.home:
            slots.append(
                scan.each(
                    Action.CHAIN, new, lambda e: self._place(home, e) | {"bucket": buckets[new[e]]}
                )
            )
        if not self.rule.at_end:
            slots.append(scan.each(Action.EMIT_ALONE, new))
        if ends := self.ends:
            swept = self.swept()
            at = np.full(len(swept), len(scan))
            slots.append(once(Action.SWEEP, at, lambda e: self._place(ends, swept[e])))
        return slots

    def _place(self, lease: Lease, nth: Ints) -> dict[str, Any]:
        page, slot = np.divmod(nth, self.db.disk.rows_per_page[lease.input])
        where = {"file": -1, "page": -1, "frame": lease.frames.start + page, "slot": slot}
        return {"input": lease.input, "row": lease.rows[nth], **where}
