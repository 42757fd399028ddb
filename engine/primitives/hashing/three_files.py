"""Hold two files in one hash table and scan a third past it, in chunks if they do not fit."""

from functools import partial
from itertools import product

import numpy as np

from engine.common.arrays import Ints, spread
from engine.common.errors import JoinlabError
from engine.common.limits import MAX_EVENTS, MAX_THREE_WAY_ROUNDS
from engine.machine.storage import File
from engine.primitives.bit_filter import screen
from engine.primitives.database import Database
from engine.primitives.hashing.hash_table import HashTable, table_hash
from engine.primitives.hashing.shared_table import SharedTable
from engine.primitives.scan import Scan
from engine.trace.events import Action, make_events
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Expansion, Statement, tally

_INSTEAD = "or join the tables two at a time, with `joinlab chain`."


def join_three(
    db: Database, held: tuple[File, File], scanned: File, label: str, cause: Cause
) -> None:
    """Each chunk of one held file meets each chunk of the other. A round reads all that it uses."""
    room, (one, other) = db.budget.room, held
    share = min(one.pages, max(room // 2, room - other.pages))
    frames = share, min(other.pages, room - share)
    starts = [range(0, file.pages, n) for file, n in zip(held, frames, strict=True)]
    rounds = len(starts[0]) * len(starts[1])
    if rounds > MAX_THREE_WAY_ROUNDS:
        raise JoinlabError(
            f"{one.name} and {other.name} would take {rounds:,} rounds of chunks, and the limit "
            f"is {MAX_THREE_WAY_ROUNDS:,}. Give it more memory, {_INSTEAD}"
        )
    for file, scans in ((one, len(starts[1])), (other, len(starts[0])), (scanned, rounds)):
        db.ledger.read(file, scans, cause, db.now())
    db.ledger.leave_whole((*held, scanned), cause, db.now())
    for pages in product(*starts):
        with db.pool.scope():
            _round(db, list(zip(held, pages, frames, strict=True)), scanned, label)
    for file in (*held, scanned):
        file.retired = db.tick


def _round(db: Database, chunks: list[tuple[File, int, int]], scanned: File, label: str) -> None:
    """A chunk is a file, its first page and how many frames it has."""
    source = db.pool.take("input", db.budget.buffer, scanned.input)
    leases = [db.pool.take("table", frames, file.input) for file, _, frames in chunks]
    output, batch = db.pool.take(*db.output), scanned.batch
    rows = sum(len(file.page(page, frames)) for file, page, frames in chunks)
    function, parts = table_hash(db, scanned.hash, rows), []

    def record(task: str, slots: partial[list[Statement]], table: SharedTable) -> None:
        held = (source, *leases, output)
        segment = Segment(task, tally(slots()), slots, held, source=batch, table=table)
        db.record(segment, Phase(task.title(), label))

    for nth, (file, page, frames) in enumerate(chunks):
        size = file.rows_per_page
        chunk = Scan(file, leases[nth].frames, page * size, (page + frames) * size)
        parts.append((file.input, chunk.rows[screen(db, chunk)[0]]))
        own = HashTable(file.input, function, parts[-1][1], db.matcher.codes[file.input])
        table = SharedTable.of(db, function, parts)
        record("build", partial(_loading, db, chunk, own), table)
        leases[nth] = leases[nth].holding(file, page, frames)
    probe = partial(_Probe, db, Scan(scanned, source.frames), parts)
    db.results.append(lambda: probe().result())
    record("probe", partial(lambda: probe().slots(table)), table)


def _loading(db: Database, chunk: Scan, table: HashTable) -> list[Statement]:
    live, _, drops = screen(db, chunk)
    return [chunk.reads(Action.LOAD), *drops, *table.building(chunk, live)]


class _Probe:
    """A scanned row is joined with each of its matches in one input and each in the other."""

    def __init__(self, db: Database, scan: Scan, parts: list[tuple[int, Ints]]) -> None:
        self.db, self.scan = db, scan
        self.live, self.codes, self.drops = screen(db, scan)
        self.sides, self.ordered, self.first, self.count = [], [], [], []
        for side, rows in parts:
            keys = db.matcher.codes[side][rows]
            order = np.argsort(keys, kind="stable")
            first, stop = (keys[order].searchsorted(self.codes, end) for end in ("left", "right"))
            self.sides.append(side)
            self.ordered.append(rows[order])
            self.first.append(first)
            self.count.append(stop - first)
        self.emits = self.count[0] * self.count[1]
        if (most := int(self.emits.max(initial=0))) > MAX_EVENTS:
            raise JoinlabError(
                f"One row of {scan.file.name} has {most:,} pairs of matches in memory, and the "
                f"limit is {MAX_EVENTS:,}. Give it less memory, {_INSTEAD}"
            )

    def triples(self, start: int, stop: int) -> tuple[Ints, list[Ints]]:
        owner, nth = spread(self.emits[start:stop])
        entry = owner + start
        places = np.divmod(nth, self.count[1][entry])
        return entry, [self.ordered[n][self.first[n][entry] + places[n]] for n in (0, 1)]

    def result(self) -> tuple[Ints, ...]:
        entry, partners = self.triples(0, len(self.live))
        rows = dict(zip(self.sides, partners, strict=True))
        rows[self.scan.file.input] = self.scan.rows[self.live[entry]]
        return tuple(rows[side] for side in sorted(rows))

    def slots(self, table: SharedTable) -> list[Statement]:
        scan, live, buckets = self.scan, self.live, table.hash(self.codes)

        def emit(start: int, stop: int) -> Expansion:
            entry, partners = self.triples(start, stop)
            first, second = (
                rows + self.db.inputs.first_row(side)
                for side, rows in zip(self.sides, partners, strict=True)
            )
            fields = scan.place(live[entry]) | {"bucket": buckets[entry], "slot": second}
            return Expansion(
                entry, make_events(len(entry), action=Action.EMIT, other=first, **fields)
            )

        matches = self.count[0] + self.count[1]
        return [
            scan.reads(burst=self.db.budget.buffer),
            *self.drops,
            *table.searching(scan, live, self.codes, table.lengths[buckets], matches),
            Statement(live, {Action.EMIT: self.emits}, emit),
        ]
