"""Hold a chunk of one file in memory and scan the other past it, until every chunk has had a turn.

With a hash table on the chunk, this is build and probe. Without one, it is a nested loop.
"""

from engine.common.rounding import ceil_div
from engine.machine.hashing import Hash
from engine.machine.storage import File
from engine.primitives.database import Database
from engine.primitives.hashing.probing import table_hash
from engine.primitives.hashing.rounds import Rounds
from engine.primitives.scan import pass_over
from engine.trace.ledger import Cause
from engine.trace.recording import Phase


def build_and_probe(
    db: Database, build: File, probe: File, label: str = "", cause: Cause = Cause.FIT_SOONER
) -> None:
    """Hash-join two files, in as many chunks as memory makes necessary."""
    chunk = min(len(build), db.budget.room * build.rows_per_page)
    _join(db, build, probe, chunk, table_hash(db, build.hash, chunk), label, cause)


def nested_loop(
    db: Database, outer: File, inner: File, rows: int, keep_inner: bool = False
) -> None:
    """Compare `rows` outer rows at a time with every inner row."""
    _join(db, outer, inner, min(rows, len(outer)), None, "", Cause.BOOK_MEMORY, keep_inner)


def skip(db: Database, files: tuple[File, File], label: str = "") -> None:
    """One of the two files is empty, so nothing in the other can match."""
    empty, other = sorted(files, key=len)
    phase = Phase("Skip", label)
    kept = db.matcher.alone(other.input, other.rows)
    needed = bool(kept.any())
    if not len(other):
        reason = f"{empty.name} and {other.name} are both empty: there is nothing to join."
    elif not needed:
        reason = f"{empty.name} is empty, so nothing in {other.name} can match: it is not read."
    elif kept.all() and db.matcher.keeps[other.input] == "unmatched":
        reason = f"{empty.name} is empty, so every row of {other.name} goes out unmatched."
    else:
        reason = f"{empty.name} is empty, so {other.name} is read only for rows kept on their own."
    db.decide("skip", reason, other, phase)
    for file in files:
        pass_over(db, file, kept[: len(file)], phase, Cause.EMPTY, needed=needed)


def _join(
    db: Database,
    held: File,
    scanned: File,
    chunk: int,
    function: Hash | None,
    label: str,
    cause: Cause,
    keep_scanned: bool = False,
) -> None:
    if not chunk or not len(scanned):
        skip(db, (held, scanned), label)
        return
    if chunk < len(held) and not held.level:  # no chunk sees every key, so none could filter
        db.filter = None
    leases = db.pool.lend(
        ("input", scanned.pages if keep_scanned else db.budget.buffer, scanned.input),
        ("table" if function else "block", ceil_div(chunk, held.rows_per_page), held.input),
        db.output,
    )
    rounds, now = Rounds(db, held, scanned, chunk, function, keep_scanned, leases), db.now()
    db.ledger.read(scanned, 1 if keep_scanned else rounds.number, cause, now)
    db.ledger.leave_whole((held, scanned), cause, now)
    rounds.record(label)
