"""Reading a file through frames, and the events that happen to its rows while they are there."""

from typing import Any

import numpy as np

from engine.common.arrays import Ints, Mask
from engine.common.rounding import ceil_div
from engine.machine.storage import File
from engine.primitives.database import Database
from engine.trace.events import Action
from engine.trace.ledger import Cause
from engine.trace.recording import Phase
from engine.trace.segment import Segment
from engine.trace.statements import Columns, Statement, once, ranges, tally


class Scan:
    """Rows `start` to `stop` of a file. A position counts from `start`, and is also the item."""

    def __init__(self, file: File, frames: range, start: int = 0, stop: int | None = None) -> None:
        self.file, self.frames, self.start = file, frames, start
        self.rows = file.rows[start:stop]
        self._first_page = start // file.rows_per_page

    def __len__(self) -> int:
        return len(self.rows)

    def items(self, positions: Ints) -> Ints:
        return positions

    def place(self, positions: Ints) -> dict[str, Any]:
        """The event fields that say which rows these are, and where."""
        page, slot = np.divmod(positions + self.start, self.file.rows_per_page)
        return {**self._page(page), "row": self.rows[positions], "slot": slot}

    def reads(self, action: Action = Action.READ, burst: int = 1) -> Statement:
        """Read each page just before its first row is needed, `burst` pages at a time."""
        size = self.file.rows_per_page
        pages = np.arange(ceil_div(len(self), size))
        at = self.items(pages // burst * burst * size)
        return once(action, at, lambda entry: self._page(entry + self._first_page))

    def each(self, action: Action, positions: Ints, extra: Columns | None = None) -> Statement:
        """An event for the row at each position. `extra` adds fields, or replaces them."""

        def columns(entry: Ints) -> dict[str, Any]:
            return {**self.place(positions[entry]), **(extra(entry) if extra else {})}

        return once(action, self.items(positions), columns)

    def emit_alone(self, chosen: Mask) -> Statement:
        return self.each(Action.EMIT_ALONE, np.flatnonzero(chosen))

    def sweep(self, item: int, chosen: Mask) -> Statement:
        """Emit the chosen rows all at one item, from frames that still hold them."""
        positions = np.flatnonzero(chosen)
        at, first, count = (np.array([value]) for value in (item, 0, len(positions)))
        return ranges(Action.SWEEP, at, first, count, lambda nth: self.place(positions[nth]))

    def _page(self, page: Ints) -> dict[str, Any]:
        frame = self.frames.start + (page - self._first_page) % max(len(self.frames), 1)
        return {"input": self.file.input, "file": self.file.number, "page": page, "frame": frame}


def pass_over(
    db: Database, file: File, chosen: Mask, phase: Phase, cause: Cause, *, needed: bool
) -> None:
    """Finish with a file that is not joined. If it is `needed`, read it to emit the chosen rows."""
    db.ledger.read(file, int(needed), cause, db.now())
    db.ledger.leave_whole([file], cause, db.now())
    file.retired = db.tick
    if not needed or not len(file):
        return
    leases = db.pool.lend(("input", db.budget.buffer, file.input), db.output)
    scan = Scan(file, leases[0].frames)
    slots = [scan.reads(burst=db.budget.buffer), scan.emit_alone(chosen)]
    db.yield_alone(file.input, file.rows[chosen])
    db.record(Segment("alone", tally(slots), lambda: slots, leases), phase, finished=[file])
