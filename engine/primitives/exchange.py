"""Moving an input's rows between workers that share nothing, each to its receiver's own disk."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import NOTHING, Ints, deal, places_in_parts, spread
from engine.context import Context
from engine.ledger import Cause
from engine.primitives.bit_filter import dropped_but_kept, screen
from engine.primitives.buffers import Buffers
from engine.primitives.scan import Scan
from engine.primitives.statistics import key_counts
from engine.storage import SIDES, Batch, File
from engine.trace.crew import Crew
from engine.trace.events import Action
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.slots import Expansion, Slot, tally


@dataclass(frozen=True)
class HotKeys:
    codes: Ints
    spread: int  # the input whose hot rows are dealt out in turn; the other's are copied to all


NO_HOT_KEYS = HotKeys(NOTHING, 0)


def hottest_keys(run: Context) -> HotKeys:
    """In the input with the commonest key, those that alone are over half a worker's share."""
    workers, counts = run.scenario.workers, [key_counts(run, file) for file in run.inputs.files]
    side = int(np.argmax([each.max(initial=0) for each in counts]))
    hot = (2 * workers * counts[side] > counts[side].sum()) & (counts[side] >= workers)
    return HotKeys(np.flatnonzero(hot) if workers > 1 else NOTHING, side)


def exchange(run: Context, file: File, batch: Batch) -> list[File]:
    """Send each row to the worker that the batch's hash names, or with no hash, to all of them."""
    workers, side = run.scenario.workers, file.input
    leases = run.pool.lend(("input", 1, side), ("buffer", 1, side))
    scan = Scan(file, leases[0].frames)
    routes = _Routes(run, scan, batch)
    rows = file.rows.take(routes.sent)
    parts = deal(rows, routes.receiver, workers)
    files = run.disk.store_batch(batch, file, _names(side, workers), parts)

    nulls, copies = len(file) - len(routes.live), 1 if batch.hash else workers
    run.ledger.copies[side] = copies
    run.ledger.wrote(files, Cause.OVERSIZED, run.now(Action.FLUSH))
    run.ledger.leave(file, nulls * copies, Cause.NULLS, run.now(Action.DROP_NULL))
    run.ledger.leave(file, len(routes.live) * copies - len(rows), Cause.COPIED, run.now())
    run.yield_alone(side, file.rows[dropped_but_kept(run, scan, routes.live)])

    def slots() -> list[Slot]:
        return _Routes(run, scan, batch).slots(files)

    run.crew = Crew(range(workers), exchanges=True)
    segment = Segment("exchange", tally(routes.slots(files)), slots, leases, batch)
    name = f"{'Repartition' if batch.hash else 'Broadcast'} {file.name}"
    run.record(segment, Phase(name), wrote=files, finished=[file])
    return files


def stay_put(run: Context, file: File, batch: Batch) -> list[File]:
    """Each worker's own pages of an input, as a file. Nothing is read or written."""
    workers = run.scenario.workers
    home = np.arange(len(file)) // file.rows_per_page % workers
    parts = deal(file.rows, home, workers)
    files = run.disk.store_batch(batch, file, _names(file.input, workers), parts)
    for share in files:
        share.level = 0
    file.retired = run.tick
    return files


def _names(side: int, workers: int) -> list[str]:
    return [f"{SIDES[side]}{worker}" for worker in range(workers)]


class _Routes:
    """Each delivery of a row: its position in the file, and its receiver."""

    def __init__(self, run: Context, scan: Scan, batch: Batch) -> None:
        self.run, self.scan, workers = run, scan, run.scenario.workers
        self.live, codes, self.drops = screen(run, scan)
        hot_keys = run.hot_keys or NO_HOT_KEYS
        special = np.isin(codes, hot_keys.codes) | (batch.hash is None)
        self.sent, self.receiver = self.live, batch.hash(codes) if batch.hash else codes * 0
        self.hashed, self.values = self.live[~special], self.receiver[~special]
        if batch.hash and hot_keys.spread == scan.file.input:
            which = hot_keys.codes.searchsorted(codes[special])
            self.receiver[special] = places_in_parts(which, len(hot_keys.codes) + 1) % workers
        elif special.any():
            row, copy = spread(np.where(special, workers, 1))
            self.sent = self.live[row]
            self.receiver = np.where(special[row], copy, self.receiver[row])

    def slots(self, files: list[File]) -> list[Slot]:
        scan, workers = self.scan, len(files)
        away = np.flatnonzero(self.sent // scan.file.rows_per_page % workers != self.receiver)
        frames, end = np.ones(workers, np.int64), np.full(workers, len(scan))
        buffers = Buffers(files, frames, 1, self.sent, self.receiver)
        spills, flushes = buffers.writes(Action.SPILL, Action.FLUSH, end)
        sends = scan.each(
            Action.SEND, self.sent[away], lambda e: {"bucket": self.receiver[away[e]]}
        )
        return [
            scan.reads(),
            *self.drops,
            scan.emit_alone(dropped_but_kept(self.run, scan, self.live)),
            scan.each(Action.ROUTE, self.hashed, lambda entry: {"bucket": self.values[entry]}),
            *map(
                _by_receiver, (sends, buffers.inserts(Action.BUFFER, scan.rows[self.sent]), spills)
            ),
            flushes,
        ]


def _by_receiver(slot: Slot) -> Slot:
    """A copied row is sent to one worker and stored there before it goes to the next."""

    def expand(start: int, stop: int) -> Expansion:
        expansion = slot.expand(start, stop)
        return expansion._replace(order=expansion.events["bucket"].astype(np.int64))

    return replace(slot, expand=expand, interleaved=True)
