"""One partitioning pass over both inputs, with or without some rows kept resident in memory."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from engine.context import Context
from engine.errors import JoinlabError
from engine.ledger import Cause
from engine.limits import MAX_PAIRS, SMALLER_RUN
from engine.primitives.bit_filter import filter_on, note_drops
from engine.primitives.hash_table import HashTable
from engine.primitives.routing import Routing
from engine.primitives.split import Split
from engine.storage import SIDES, Batch, File, Lease, Wish
from engine.trace.events import Action
from engine.trace.segment import Segment


def partition(run: Context, build: File, probe: File, split: Split) -> list[tuple[str, File, File]]:
    """Split `build`, then `probe`. Returns each pair of parts left to join, with its label."""
    check_pairs(min(build.pages, probe.pages) // run.budget.room)
    resident = split.resident
    kept = resident.description if resident else ""
    batch = Batch("partition", run.tick, split.hash, split.label, kept=kept)
    table = _partition_file(run, build, split, batch, None)
    if resident and table is None:  # it overflowed, so the probe side has nothing to probe
        split = replace(split, resident=None)
    _partition_file(run, probe, split, batch, table)
    pairs = list(zip(split.labels, *batch.files.values(), strict=True))
    if resident and resident.is_partition_0 and table:
        _, unused, its_partner = pairs.pop(0)
        unused.retired = its_partner.retired = 0
    return pairs


def partition_all(
    run: Context, files: Sequence[File], split: Split
) -> list[tuple[str, tuple[File, ...]]]:
    """Split any number of files, keeping nothing in memory. Returns each label and its parts."""
    batch = Batch("partition", run.tick, split.hash, split.label)
    for file in files:
        _partition_file(run, file, split, batch, None)
    return list(zip(split.labels, zip(*batch.files.values(), strict=True), strict=True))


def check_pairs(needed: int) -> None:
    if needed > MAX_PAIRS:
        raise JoinlabError(
            f"This run would need some {needed:,} partitions of each input, and the limit is "
            f"{MAX_PAIRS:,}. {SMALLER_RUN}"
        )


def _partition_file(
    run: Context, file: File, split: Split, batch: Batch, built: HashTable | None
) -> HashTable | None:
    """Returns the resident table, if this pass built one and it did not overflow."""
    resident, side, leases = split.resident, file.input, _frames(run, file, split, built)
    again = partial(Routing, run, file, split, leases, built)
    scan = again()
    names = [SIDES[side] + label for label in split.labels]
    files = run.disk.store_batch(batch, file, names, scan.parts())
    counts = scan.counts(files)

    note_drops(run, file, counts)
    run.ledger.wrote(files, split.unplanned, run.now(Action.FLUSH))
    if scan.overflow is not None:
        run.ledger.leave(file, 0, Cause.OVERFLOW, run.now(Action.DECIDE))
    elif resident:
        run.ledger.leave(file, len(scan.staying), resident.cause, run.now(Action.CHAIN))
    if resident and resident.is_partition_0:
        batch.resident_frames = resident.frames
        batch.resident_rows[side] = len(scan.staying) * (scan.overflow is None)
    if run.matcher.keeps[side]:
        run.yield_alone(side, file.rows[scan.alone()])
    if built:
        run.yield_pairs(side, file.rows[scan.staying], built.rows)
        run.yield_alone(built.input, built.rows[scan.swept(built)])

    task = "partition-probe" if len(batch.files) > 1 else "partition"
    segment = Segment(task, counts, lambda: again().slots(files), leases, batch)
    segment.table, segment.filter, segment.note = scan.table, filter_on(run, file), scan.note
    run.record(segment, split.phase(side), wrote=files, finished=[file])
    return scan.table if scan.overflow is None else None


def _frames(run: Context, file: File, split: Split, built: HashTable | None) -> tuple[Lease, ...]:
    """For the input and the buffers; and with resident rows, for their table and the output."""
    resident, each = split.resident, run.budget.buffer
    buffers = len(split.labels) - bool(resident and resident.is_partition_0)
    always: list[Wish] = [("input", each, file.input), ("buffer", buffers * each, file.input)]
    if not resident:
        return run.pool.lend(*always)
    *leases, table, output = run.pool.lend(
        *always, ("table", resident.frames, (built or file).input), run.output
    )
    return *leases, replace(table, rows=built.rows) if built else table, output
