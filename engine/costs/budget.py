"""How M frames are shared out. The formulas and the running engine use the same answer."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from engine.common.errors import JoinlabError
from engine.costs.books import BOOKS

if TYPE_CHECKING:
    from engine.costs.sheet import Formula

Exchange = Literal["repartition", "broadcast", "shared"]
MAX_WORKERS = 16
MOST_POOLED_PARTITIONS = 200  # each eviction is a segment of the trace, with a copy of the pool
USUAL_POOLED_PARTITIONS = 20  # more would spend frames on buffers, to make each eviction smaller


@dataclass(frozen=True)
class Budget:
    memory: int
    buffer: int  # frames per input, partition or run
    output: int  # frames kept for the result
    room: int  # pages of the build or outer input that can really be held
    book_room: int  # pages that the book's formula takes to fit
    fan_out: int  # partitions made by one pass
    fan_in: int  # runs merged at once
    fudge: Fraction  # frames of hash table per page of rows; 1 where nothing is hashed

    def pages_in(self, frames: int) -> int:
        """Pages of rows that a hash table of this many frames holds."""
        return frames // self.fudge

    def shared_by(self, workers: int) -> "Budget":
        """One memory for several workers, each with an input frame."""
        room = self.pages_in(self.memory - workers - self.output)
        if room < 1:
            raise JoinlabError(
                f"{self.memory:,} shared frames leave none for the table once {workers} workers "
                "have an input frame each. Use fewer workers, or more memory."
            )
        return replace(self, buffer=workers, room=room, book_room=room)

    def pool_pages(self, memory: int, tables: int) -> int:
        """Pages that growing partitions can share, beside the output and each table's input."""
        return self.pages_in(memory - tables - self.output)

    def pool_partitions(self, tables: int, wanted: int | None) -> int:
        """How many share that pool: their buffers take half at most. 0 if two do not fit."""
        most = self.pool_pages(self.memory, tables) // tables
        if most < 2:
            return 0
        most = min(most, MOST_POOLED_PARTITIONS)
        if wanted and wanted > most:
            raise JoinlabError(
                f"Here the join can keep at most {most:,} partitions in its {self.memory:,} "
                "frames. Use fewer partitions."
            )
        return wanted or min(max(most // 2, 2), USUAL_POOLED_PARTITIONS)


@lru_cache(maxsize=4096)
def budget(
    book: str,
    formula: "Formula",
    memory: int,
    *,
    kept_frames: int | None = None,
    buffer_pages: int = 1,
    fudge: float = 1.0,
    partitions: int | None = None,
) -> Budget:
    """Share out `memory`. `kept_frames` are kept back from the block or the hash table."""
    rules = BOOKS[book]
    hashes = formula.method in ("table", "partition")
    whole_memory = hashes and rules.builds_in_all_frames
    output = int(rules.keeps_output_frame and not whole_memory)
    if kept_frames is not None:
        output = kept_frames - 1
    _check_memory(formula, memory, buffer_pages, output, kept_frames)

    most = max(2, memory // buffer_pages - 1)
    if hashes and partitions is not None and not 2 <= partitions <= most:
        raise JoinlabError(
            f"{memory:,} frames cannot make {partitions:,} partitions: each needs a buffer, and "
            f"so does the input. Use 2 to {most:,} partitions, or more memory."
        )
    factor = exactly(fudge) if hashes else Fraction(1)
    room = book_room = max(1, (memory - buffer_pages - output) // factor)
    # With one input there is nothing to probe with, so every book fills all the frames.
    if kept_frames is None and formula.spills and (whole_memory or formula.inputs == 1):
        book_room = max(1, memory // factor)
    fan_out = partitions if hashes and partitions else most
    return Budget(memory, buffer_pages, output, room, book_room, fan_out, most, factor)


@lru_cache(maxsize=1024)
def exactly(value: float) -> Fraction:
    """The number that was meant: 1.2 is 6/5, and 0.333… is 1/3."""
    as_typed = len(str(value)) < 14 or value < 1e-11
    return Fraction(str(value)) if as_typed else Fraction(value).limit_denominator(10**12)


def _check_memory(
    formula: "Formula", memory: int, buffer: int, output: int, kept: int | None
) -> None:
    least = max(2 if formula.loops and kept == 1 else 3, buffer + output + 1)
    if formula.method in ("partition", "sort"):
        least = max(least, 3 * buffer)  # one input and two outputs, or the other way round
    if formula.sorts:
        least = max(least, 2 * buffer + output)
    if memory >= least:
        return
    why = f" with {buffer:,} pages per buffer" if buffer > 1 else ""
    why += f" when {kept:,} are kept back" if kept and kept > 1 else ""
    or_else = ", or set kept-frames to 1" if formula.loops and memory == 2 and buffer == 1 else ""
    raise JoinlabError(
        f"memory {memory:,} is too small: {formula.name} needs {least:,} frames{why}. "
        f"Give it at least {least:,}{or_else}."
    )
