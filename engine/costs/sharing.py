"""From M frames and an algorithm's kind to its budget, or to why that memory is too small."""

from fractions import Fraction
from functools import lru_cache

from engine.common.errors import JoinlabError
from engine.costs.books import BOOKS
from engine.costs.budget import Budget, exactly
from engine.costs.sheet import Formula


@lru_cache(maxsize=4096)
def budget(
    book: str,
    formula: Formula,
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


def _check_memory(
    formula: Formula, memory: int, buffer: int, output: int, kept: int | None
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
