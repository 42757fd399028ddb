"""Pass files through a hash table with one entry for each key: a copy of its first row."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from engine.common.arrays import NOTHING, Ints
from engine.common.rounding import ceil_div
from engine.machine.hash_table import HashTable
from engine.machine.storage import File, Lease, OutOfFrames
from engine.primitives.database import Database
from engine.primitives.hashing.probing import Probes, shared_table, table_hash
from engine.primitives.scan import Scan
from engine.trace.events import Action
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Fields, Statement, once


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
        file.retired = db.section
    for file in scanned:
        leases = (replace(source, input=file.input), *frames.values(), output)
        if file in held:
            parts.append((file.input, file.rows[held[file]]))
            frames[file] = replace(frames[file], rows=parts[-1][1])
        table = shared_table(db, function, parts)
        ends = frames[files[0]] if rule.at_end and file is scanned[-1] else None
        scan = Scan(file, source.frames)
        again = partial(_Pass, rule, db, scan, table, held.get(file), frames.get(file), ends)
        this = again()
        if rule.on_repeat is Action.FOLD:
            db.folded.append((scan.rows, this.entry))
        task = "group" if file in held else "mark"
        done = db.carry_out(partial(lambda make: make().statements(), again), this.statements())
        segment = Segment(task, *done, leases, source=file.batch, table=table)
        db.record(segment, Phase(task.title(), file.name), finished=[file])


@dataclass
class _Pass:
    """What happens to each row of one file."""

    rule: Rule
    db: Database
    scan: Scan
    table: HashTable  # as it is at the end of the file
    new: Ints | None  # the positions of the rows that it adds; None if it only marks
    home: Lease | None  # where those go
    ends: Lease | None  # the entries to emit from, if this is the last file

    def __post_init__(self) -> None:
        table, self.codes = self.table, self.db.codes(self.scan.file)
        self.probes = Probes(self.scan, np.arange(len(self.scan)), table.hash(self.codes))
        self.chains = table.probe(self.probes.buckets)
        equal = self.chains.with_key(self.codes, table.codes, self.db.inputs.keys.distinct)
        self.finders, self.places = equal.listed(0, len(self.scan))
        self.entry = self.chains.rows[self.places]  # of each row that finds one
        if self.new is not None and len(self.finders) < len(self.scan):
            raise OutOfFrames(
                "a row did not find its key's entry, and no frame is left for another"
            )

    def swept(self) -> Ints:
        marked = np.isin(self.table.rows, self.entry) & (self.new is None)
        return np.flatnonzero(marked if self.rule.at_end == "marked" else ~marked)

    def statements(self) -> list[Statement]:
        scan, buckets, new = (
            self.scan,
            self.probes.buckets,
            NOTHING if self.new is None else self.new,
        )
        found, compared = np.zeros(len(scan), np.int64), self.chains.length.copy()
        found[self.finders], found[new] = 1, 0
        # A search stops at its key's entry. For a new key, that is where the chain ends so far.
        compared[self.finders] = self.places - self.chains.first[self.finders] + found[self.finders]
        repeats, entries = np.flatnonzero(found), self.entry[found[self.finders] > 0]
        statements = [
            scan.reads(burst=self.db.budget.buffer),
            *self.probes.searching(
                self.table, self.codes, self.chains._replace(length=compared), found
            ),
            scan.each(
                Action.MARK if self.new is None else self.rule.on_repeat,
                repeats,
                lambda i: {"bucket": buckets[repeats[i]], "other": entries[i]},
            ),
        ]
        if home := self.home:
            statements.append(
                scan.each(
                    Action.CHAIN, new, lambda i: self._place(home, i) | {"bucket": buckets[new[i]]}
                )
            )
        if not self.rule.at_end:
            statements.append(scan.each(Action.EMIT_ALONE, new))
        if ends := self.ends:
            swept = self.swept()
            at = np.full(len(swept), len(scan))
            statements.append(once(Action.SWEEP, at, lambda i: self._place(ends, swept[i])))
        return statements

    def _place(self, lease: Lease, nth: Ints) -> Fields:
        page, slot = np.divmod(nth, self.db.disk.rows_per_page[lease.input])
        where = {"file": -1, "page": -1, "frame": lease.frames.start + page, "slot": slot}
        return {"input": lease.input, "row": lease.rows[nth], **where}
