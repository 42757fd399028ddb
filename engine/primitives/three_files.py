"""Hold two files in one hash table and scan a third past it, in chunks if they do not fit."""

from functools import partial
from itertools import product

import numpy as np

from engine.arrays import Ints, spread
from engine.context import Context
from engine.errors import JoinlabError
from engine.ledger import Cause
from engine.limits import MAX_EVENTS, MAX_THREE_WAY_ROUNDS
from engine.primitives.bit_filter import screen
from engine.primitives.hash_table import HashTable, table_hash
from engine.primitives.scan import Scan
from engine.primitives.shared_table import SharedTable
from engine.storage import File
from engine.trace.events import Action, make_events
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.slots import Expansion, Slot, tally

_INSTEAD = "or join the tables two at a time, with `joinlab chain`."


def join_three(
    run: Context, held: tuple[File, File], scanned: File, label: str, cause: Cause
) -> None:
    """Each chunk of one held file meets each chunk of the other. A round reads all that it uses."""
    room, (one, other) = run.budget.room, held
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
        run.ledger.read(file, scans, cause, run.now())
    run.ledger.leave_whole((*held, scanned), cause, run.now())
    for pages in product(*starts):
        with run.pool.scope():
            _round(run, list(zip(held, pages, frames, strict=True)), scanned, label)
    for file in (*held, scanned):
        file.retired = run.tick


def _round(run: Context, chunks: list[tuple[File, int, int]], scanned: File, label: str) -> None:
    """A chunk is a file, its first page and how many frames it has."""
    source = run.pool.take("input", run.budget.buffer, scanned.input)
    leases = [run.pool.take("table", frames, file.input) for file, _, frames in chunks]
    output, batch = run.pool.take(*run.output), scanned.batch
    rows = sum(len(file.page(page, frames)) for file, page, frames in chunks)
    function, parts = table_hash(run, scanned.hash, rows), []

    def record(task: str, slots: partial[list[Slot]], table: SharedTable) -> None:
        held = (source, *leases, output)
        segment = Segment(task, tally(slots()), slots, held, source=batch, table=table)
        run.record(segment, Phase(task.title(), label))

    for nth, (file, page, frames) in enumerate(chunks):
        size = file.rows_per_page
        chunk = Scan(file, leases[nth].frames, page * size, (page + frames) * size)
        parts.append((file.input, chunk.rows[screen(run, chunk)[0]]))
        own = HashTable(file.input, function, parts[-1][1], run.matcher.codes[file.input])
        table = SharedTable.of(run, function, parts)
        record("build", partial(_loading, run, chunk, own), table)
        leases[nth] = leases[nth].holding(file, page, frames)
    probe = partial(_Probe, run, Scan(scanned, source.frames), parts)
    run.results.append(lambda: probe().result())
    record("probe", partial(lambda: probe().slots(table)), table)


def _loading(run: Context, chunk: Scan, table: HashTable) -> list[Slot]:
    live, _, drops = screen(run, chunk)
    return [chunk.reads(Action.LOAD), *drops, *table.building(chunk, live)]


class _Probe:
    """A scanned row is joined with each of its matches in one input and each in the other."""

    def __init__(self, run: Context, scan: Scan, parts: list[tuple[int, Ints]]) -> None:
        self.run, self.scan = run, scan
        self.live, self.codes, self.drops = screen(run, scan)
        self.sides, self.ordered, self.first, self.count = [], [], [], []
        for side, rows in parts:
            keys = run.matcher.codes[side][rows]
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

    def slots(self, table: SharedTable) -> list[Slot]:
        scan, live, buckets = self.scan, self.live, table.hash(self.codes)

        def emit(start: int, stop: int) -> Expansion:
            entry, partners = self.triples(start, stop)
            first, second = (
                rows + self.run.inputs.first_row(side)
                for side, rows in zip(self.sides, partners, strict=True)
            )
            fields = scan.place(live[entry]) | {"bucket": buckets[entry], "slot": second}
            return Expansion(
                entry, make_events(len(entry), action=Action.EMIT, other=first, **fields)
            )

        matches = self.count[0] + self.count[1]
        return [
            scan.reads(burst=self.run.budget.buffer),
            *self.drops,
            *table.searching(scan, live, self.codes, table.lengths[buckets], matches),
            Slot(live, {Action.EMIT: self.emits}, emit),
        ]
