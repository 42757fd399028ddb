"""The end of a stream: finish the partitions that are in memory, and hand over the others."""

from dataclasses import replace

import numpy as np

from engine.machine.storage import File, Lease
from engine.primitives.hashing.probing import probing
from engine.primitives.scan import Scan
from engine.primitives.streaming.evicting import Partitions
from engine.trace.events import WRITES, Action
from engine.trace.ledger import Cause
from engine.trace.moments import Moment
from engine.trace.recording import Phase
from engine.trace.statements import once


def clean_up(parts: Partitions, cause: Cause) -> list[tuple[str, File, File]]:
    """Returns each pair left on disk, with its label. `cause` explains unplanned spills."""
    db, files = parts.db, parts.batch.files
    if len(parts.kept) == 1:
        side = 1 - parts.kept[0]
        parts.fill_cells(side, np.concatenate(parts.buffered))
        for file in files[side]:
            file.rows = parts.rows[side, file.part]
    for side in files:
        parts.flush(side)
    for file in (*files[0], *files[1]):
        file.sealed = db.section
    for file in parts.inputs:
        file.retired = min(file.retired, db.section)
    _account(parts, cause)

    db.matcher = parts.matcher.resumed(parts.early, parts.met)

    resident = np.flatnonzero(parts.resident).tolist()
    for part in resident:
        _catch_up(parts, part)
    for side in parts.kept:
        _sweep(parts, side, resident)
    pairs = list(zip(map(str, range(parts.count)), *files.values(), strict=True))
    for part in resident:
        db.ledger.leave_whole(pairs[part][1:], Cause.FIT_SOONER, db.now())
        for file in pairs[part][1:]:
            file.retired = db.section
    return [pair for pair, done in zip(pairs, parts.resident, strict=True) if not done]


def _account(parts: Partitions, cause: Cause) -> None:
    ledger, start = parts.db.ledger, parts.batch.born
    nulls_dropped, spilling = Moment(start, frozenset({Action.DROP_NULL})), Moment(start, WRITES)
    for side, files in parts.batch.files.items():
        source, nulls = parts.inputs[side], int((parts.part[side] < 0).sum())
        ledger.wrote(files, cause, spilling)
        ledger.leave(source, nulls, Cause.NULLS, nulls_dropped)
        never_evicted = parts.resident & (parts.reloads == 0)
        stayed = (
            int(parts.stored[side, never_evicted].sum()) if side in parts.kept else parts.joined
        )
        ledger.leave(source, stayed, cause, spilling)
    # A partition that stays after its reload is not read again, so that reload was free.
    for file in parts.batch.files[parts.kept[0]]:
        wasted = max(int(parts.reloads[file.part]) - int(parts.resident[file.part]), 0)
        # The decisions about a file are to evict it, to reload it, and to evict it again.
        evicted_again = Moment(start, frozenset({Action.DECIDE}), 2, {"file": file.number})
        ledger.add(Cause.RELOADED, wasted * file.pages, evicted_again)


def _catch_up(parts: Partitions, part: int) -> None:
    """A reloaded partition is still in memory, so the probe rows that missed it need one scan."""
    db, built = parts.db, parts.kept[0]
    file = parts.batch.files[1 - built][part]
    if not len(file):
        return
    parts.phase = Phase("Catch up", str(part))
    parts.reading[0] = Lease("input", parts.reading[0].frames, file.input)
    pool, scan = replace(parts.snapshot(), handled=(0, 0)), Scan(file, parts.reading[0].frames)
    matches, probes = probing(db.matcher, pool.tables[built], scan, np.arange(len(file)))
    statements = [scan.reads(), *probes, scan.emit_alone(matches.alone(file.input, file.rows))]
    parts.note_matches(matches)
    parts.record("catch-up", pool, lambda: statements)


def _sweep(parts: Partitions, side: int, resident: list[int]) -> None:
    """Only now is it known which rows in memory never matched."""
    db = parts.db
    if not db.matcher.keeps[side] or not resident:
        return
    cells = [parts.rows[side, part] for part in resident]
    rows, part = np.concatenate(cells), np.repeat(resident, [len(cell) for cell in cells])
    places = np.concatenate([np.arange(len(cell)) for cell in cells])
    chosen = np.flatnonzero(db.matcher.alone(side, rows))
    parts.phase = Phase("Sweep")
    parts.reading = [Lease("input", lease.frames, lease.input) for lease in parts.reading]
    pool = parts.snapshot()
    page, slot = np.divmod(places[chosen], pool.sizes[side])
    frame, rows = pool.frame_of(side, part[chosen], page), rows[chosen]
    sweep = once(
        Action.SWEEP,
        np.arange(len(rows)),
        lambda i: {"input": side, "row": rows[i], "frame": frame[i], "slot": slot[i]},
    )
    parts.record("sweep", pool, lambda: [sweep])
