"""The simple hash join of DeWitt and Shapiro: join one range of hash values in each pass.

A pass keeps as much of the build side as fits, probes it, and writes every passed-over row of
both inputs back to disk for the next pass. That is cheap when the build side almost fits. With
little memory the same rows are written over and over, and the cost grows with the square.
"""

from itertools import count

from engine.algorithms.definition import HASHING_NEEDS_KEY, Algorithm
from engine.context import Context
from engine.errors import JoinlabError
from engine.ledger import Cause
from engine.limits import MAX_SIMPLE_PASSES, MAX_SIMPLE_ROWS, SMALLER_RUN
from engine.primitives.bit_filter import use_filter
from engine.primitives.chunks import build_and_probe
from engine.primitives.partition import partition
from engine.primitives.split import Split
from engine.primitives.statistics import fitting_ranges
from engine.storage import File


def simple(run: Context, build: File, probe: File) -> None:
    budget = run.budget
    frames = budget.pages_in(budget.memory - 2 * budget.buffer - budget.output)
    if frames < 1 and not run.fits(build):
        run.decide("chunks", "No frame is left to keep a range in: join in chunks instead.", build)
        build_and_probe(run, build, probe)
        return
    _check_size(run)
    use_filter(run, build)
    # Several hash values to a page, so that a range can be cut close to the size of memory.
    values = max(min(len(build), 8 * build.pages), 1)
    slices = run.hashes.after(None, values).tabulated(run.inputs.keys)
    ranges = fitting_ranges(run, build, slices, frames)
    for number in count(1):
        if run.fits(build) or not len(probe):
            build_and_probe(run, build, probe, cause=Cause.RESIDENT)
            return
        resident = next(ranges, None)
        if resident is None:
            reason = f"Each hash value left in {build.name} has more rows than memory holds"
            run.decide("chunks", f"{reason}: join it in chunks.", build)
            build_and_probe(run, build, probe, cause=Cause.FALLBACK)
            return
        run.decide("range", f"Pass {number} joins {resident.description}: as many as fit.", build)
        split = Split(slices, resident=resident, passed_over=number, unplanned=Cause.RESIDENT)
        [(_, build, probe)] = partition(run, build, probe, split)


def _check_size(run: Context) -> None:
    writes = zip(run.plan.writes, run.disk.rows_per_page, strict=True)
    rows, passes = sum(sum(pages) * size for pages, size in writes), len(run.plan.writes[0])
    if rows > MAX_SIMPLE_ROWS or passes > MAX_SIMPLE_PASSES:
        raise JoinlabError(
            f"Simple hash would write {rows:,} rows in {passes:,} passes, and a run is limited to "
            f"{MAX_SIMPLE_ROWS:,} in {MAX_SIMPLE_PASSES:,}. {SMALLER_RUN}"
        )


SIMPLE = Algorithm(
    name="simple",
    title="Simple hash",
    qualifier="passes",
    summary="DeWitt and Shapiro's multi-pass join: one hash range a pass, the rest written back. "
    "For the in-memory join that some courses call simple, choose Classic hash.",
    example="passed-over",
    run=simple,
    pseudocode="""
while {build} does not fit:
  choose a range of h1 values     # range
  for row in {build}:             # partition
    in range: add to the table    # partition:HASH_BUILD partition:CHAIN
    else: write it back           # partition:BUFFER partition:spill
  for row in {probe}:             # partition-probe
    in range: probe the table     # partition-probe:HASH_PROBE partition-probe:PROBE
      if keys are equal: emit     # partition-probe:compare partition-probe:emit
    else: write it back           # partition-probe:BUFFER partition-probe:spill
build on what is left of {build}  # build chunks skip
probe with the rest of {probe}    # probe alone
  if keys are equal: emit         # probe:compare probe:emit
""",
    options=("hash", "buckets", "filter_bits"),
    needs_key=HASHING_NEEDS_KEY,
    keeps_resident=True,
)
