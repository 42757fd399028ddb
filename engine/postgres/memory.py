"""The memory that a plan's hash tables had: as given, as the plan states it, or as it implies."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, floor

from engine.common.errors import JoinlabError
from engine.postgres.evidence import HashJoin
from engine.postgres.plan import HashFigures, Plan
from engine.postgres.prediction import Join, final_buckets
from engine.postgres.sizing import BATCH_BUFFERS, BUCKET, IN_TABLE, Estimate, planned_table

UNITS = {"TB": 1 << 30, "GB": 1 << 20, "MB": 1 << 10, "kB": 1}
LEAST_KB, MOST_KB, DEFAULT_KB = 64, 2**31 - 1, 4096
DEFAULT_MULTIPLIERS = 2.0, 1.0  # from version 15 on, and before it
# The sizes that are tried, in kB: 64 of them from each power of two to the next.
_TRIED = [step << power for power in range(25) for step in range(64, 128)]
MOST_HEEDED = 20  # joins that spilled. More would hardly narrow the range

Seen = tuple[Join, HashFigures]


@dataclass(frozen=True)
class Memory:
    work_mem_kb: int
    multiplier: float
    from_18: bool
    source: str  # of work_mem: "given", "plan", "implied" or "default"
    multiplier_is_known: bool
    # The hash memory, in kB, that would give the plan's buckets and batches. 0 is no upper end.
    implied: tuple[int, int] | None
    fits_plan: bool

    @property
    def bytes(self) -> int:
        return self.bytes_at(self.work_mem_kb)

    def bytes_at(self, work_mem_kb: int) -> int:
        return int(work_mem_kb * self.multiplier * 1024)

    def work_mem_for(self, size: int) -> int:
        return max(ceil(size / 1024 / self.multiplier), LEAST_KB)


def read_work_mem(text: str) -> int:
    """In kB, which is also PostgreSQL's unit for a bare number."""
    found = re.fullmatch(r"(\d{1,12}(?:\.\d{1,6})?) *([kmgt]b)?", text.strip(" '\"").lower())
    units = {name.lower(): size for name, size in UNITS.items()}
    size = round(float(found[1]) * units[found[2] or "kb"]) if found else 0
    if not LEAST_KB <= size <= MOST_KB:
        raise JoinlabError(f"work_mem cannot be {text[:40]!r}. Give 64kB or more, such as 4MB.")
    return size


def read_multiplier(text: str) -> float:
    found = re.fullmatch(r"\d{1,4}(?:\.\d{0,9})?", text.strip(" '\""))
    if not found or not 1 <= float(found[0]) <= 1000:
        raise JoinlabError(f"hash_mem_multiplier cannot be {text[:40]!r}. Give 1 to 1000.")
    return float(found[0])


def setting(kb: int) -> str:
    """A size as SET takes it, such as 4MB."""
    unit = next(unit for unit, size in UNITS.items() if kb % size == 0)
    return f"{kb // UNITS[unit]}{unit}"


def memory_of(plan: Plan, joins: Sequence[HashJoin], work_mem: str, multiplier: str) -> Memory:
    """`work_mem` and `multiplier` are as the user typed them, or empty."""
    stated = plan.settings.get("work_mem", str(DEFAULT_KB) * plan.lists_settings)
    kb = read_work_mem(work_mem or stated) if work_mem or stated else None
    multiplier = multiplier or plan.settings.get("hash_mem_multiplier", "")
    factors = (read_multiplier(multiplier),) if multiplier else DEFAULT_MULTIPLIERS
    modelled = [join for join in joins if join.is_modelled]
    seen = [(join.sizes(plan.from_18), join.table) for join in modelled if join.table]
    sizes = _implied(tuple(seen)) if seen else []
    implied = _span(sizes[0], sizes[-1]) if sizes else None
    if kb is None:
        # The default if that will do, and otherwise the roundest size that would.
        roundest = max(sizes, key=lambda size: (size & -size) / size, default=0)
        size = DEFAULT_KB * factors[0]
        size = size if size in sizes or not sizes else roundest
        factor = factors[0] if size >= LEAST_KB * factors[0] else factors[-1]
        kb, source = max(round(size / factor), LEAST_KB), "implied" if sizes else "default"
        fits = bool(sizes) or not seen
        return Memory(kb, factor, plan.from_18, source, bool(multiplier), implied, fits)
    fitting = [f for f in factors if all(_as_planned(each, int(kb * f * 1024)) for each in seen)]
    likely = [f for f in fitting if not any(is_breached(each, kb * f * 1024) for each in seen)]
    factor, source = (likely or fitting or factors)[0], "given" if work_mem else "plan"
    return Memory(kb, factor, plan.from_18, source, bool(multiplier), implied, bool(fitting))


def is_breached(seen: Seen, memory: float) -> bool:
    """Whether the table grew past all that the rules allow it, which takes giving up on batches."""
    join, table = seen
    while join.estimate.from_18 and memory <= table.batches * BATCH_BUFFERS:
        memory *= 2
    return table.peak_kb * 1024 > memory + 2 * (IN_TABLE + join.width) + 2048


def planned_by(seen: Seen, memory: int) -> Estimate | None:
    """The estimate that gives the plan's first buckets and batches with this memory, if one does.

    A plan does not quite show whether memory was set aside for common keys, so both are tried.
    """
    (join, table), likely = seen, seen[0].estimate.common_keys
    for estimate in (join.estimate, join.estimate._replace(common_keys=not likely)):
        if planned_table(estimate, memory)[:2] == (table.planned_buckets, table.planned_batches):
            return estimate
    return None


def _as_planned(seen: Seen, memory: int) -> bool:
    if not (estimate := planned_by(seen, memory)):
        return False
    table, planned = seen[1], planned_table(estimate, memory)
    if table.batches == table.planned_batches:
        return not is_breached(seen, memory)
    return table.peak_kb * 1024 + table.buckets * BUCKET >= planned.allowed  # it was once full


@lru_cache(maxsize=16)  # it takes most of an explanation's time, and no setting changes it
def _implied(seen: tuple[Seen, ...]) -> list[int]:
    """The sizes in kB that agree with every join. Each further sign is heeded if some size fits."""

    def has_buckets(each: Seen, memory: int) -> bool:
        return final_buckets(each[0], planned_table(each[0].estimate, memory)) == each[1].buckets

    spilled = [each for each in dict.fromkeys(seen) if each[1].batches > 1][:MOST_HEEDED]
    # Of the joins that fitted, only the largest, by each measure, can rule a size out.
    fitted = [each for each in seen if each[1].batches == 1]
    measures: tuple[Callable[[Seen], float], ...] = (
        lambda each: each[1].peak_kb,
        lambda each: each[0].estimate.rows * each[0].estimate.row_bytes,
    )
    # A table that was once full shows its limit almost exactly, so that is tried too.
    full = [table.peak_kb + table.buckets * BUCKET // 1024 - 1 for _, table in spilled[:1]]
    sizes = sorted({*_TRIED, *(kb for kb in full if LEAST_KB <= kb <= MOST_KB)})
    for each in spilled + [max(fitted, key=measure) for measure in measures if fitted]:
        sizes = [kb for kb in sizes if _as_planned(each, kb * 1024)]
    for each in spilled:
        sizes = [kb for kb in sizes if has_buckets(each, kb * 1024)] or sizes
        sizes = [kb for kb in sizes if not is_breached(each, kb * 1024)] or sizes
    return sizes


def _span(low: int, high: int) -> tuple[int, int]:
    """Widen a range to the next sizes that were tried, as the true size may lie in between."""
    below, above = max(bisect_left(_TRIED, low) - 1, 0), bisect_right(_TRIED, high)
    return _TRIED[below], _TRIED[above] if above < len(_TRIED) else 0


def rounded(kb: float, *, up: bool) -> str:
    """A size to read, to about two digits."""
    unit = next((unit for unit, size in UNITS.items() if kb >= 10 * size), "kB")
    return f"{(ceil if up else floor)(kb / UNITS[unit]):,} {unit}"
