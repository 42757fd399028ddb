"""Hybrid hash with unequal partitions, which some courses teach and a run does not follow.

Each spilled partition is as large as a hash table can be, so the fewest buffers are needed, and
the resident partition takes whatever frames they leave.
"""

from bisect import bisect_left
from collections.abc import Iterator
from fractions import Fraction
from math import ceil, floor
from typing import NamedTuple

from engine.common.rounding import nearest
from engine.common.words import counted
from engine.costs.answer import Cost
from engine.costs.sheet import show, signed


class Plan(NamedTuple):
    io: int
    assumption: str
    working: tuple[str, ...]


def unequal_plans(answer: Cost) -> Iterator[Plan]:
    """With the book's frames for input and output first, then as other courses count them."""
    frames = answer.sheet.budget
    if answer.sheet.formula.spills == "all but one" and answer.estimate.written:
        for kept in dict.fromkeys((frames.buffer + frames.output, 2, 1, 0)):
            yield from _plans(answer, kept)


def _plans(answer: Cost, kept: int) -> Iterator[Plan]:
    frames, build, probe = answer.sheet.budget, answer.sheet.build, answer.sheet.probe
    r, s, spare = build.pages, probe.pages, frames.memory - kept
    room = frames.pages_in(spare)

    def resident(spilled: int) -> int:
        return frames.pages_in(spare - spilled * frames.buffer)

    most = spare // frames.buffer
    spilled = bisect_left(range(most), True, key=lambda n: resident(n) + n * room >= r)
    stays = resident(spilled)
    if not spilled or stays < 1 or stays + spilled * room < r:
        return
    left = f"{frames.memory:,} − {kept} − {spilled * frames.buffer:,}"
    left = left if frames.fudge == 1 else f"⌊({left}) / {show(frames.fudge)}⌋"
    assumption = "one partition stays in the spare frames, and the others are as large as will fit"
    if kept != frames.buffer + frames.output:
        assumption += f", with {counted(kept, 'frame')} counted for input and output"
    around = answer.exact - r - s - 2 * answer.estimate.written
    share = Fraction(s * (r - stays), r)
    for of_probe in (share, ceil(share), floor(share)):
        io = nearest(r + s + 2 * (r - stays + of_probe) + around)
        total = f"{r:,} + {s:,} + 2 × ({r - stays:,} + {show(of_probe)})"
        working = (
            f"Spilled partitions of up to {counted(room, 'page')}, a buffer for each: {spilled:,}",
            f"Pages of {build.name} that stay, beside input, output and those: {left} = {stays:,}",
            f"Pages of {build.name} written: {r:,} − {stays:,} = {r - stays:,}. Of {probe.name}: "
            f"{s:,} × {r - stays:,} / {r:,} {'=' if of_probe == share else '≈'} {show(of_probe)}",
            f"Total I/O: {total}{signed(around) if around else ''} = {io:,}",
        )
        yield Plan(io, assumption, working)
