"""Skew's views. Each says what to look for, draws its runs, and says what they showed."""

from functools import partial

from engine.common.errors import JoinlabError
from engine.common.words import counted
from engine.runs.scenario import Scenario
from engine.studies import skew
from engine.studies.hash_quality import nanoseconds_per_hash, quality
from engine.studies.partitions import partitions
from engine.studies.verdict import against_formula
from visualizer.app.views.skew.controls import Skew
from visualizer.app.views.study.drawing import draw, sweep
from visualizer.app.views.study.page import finding, look_for
from visualizer.charts import hashes
from visualizer.charts.partitions import cured_or_not, keys_and_partitions, split_tree
from visualizer.charts.skew import against_skew, remedies, reused_hash


def show_partitions(study: Skew) -> None:
    look_for(
        "The formula takes every partition to be the same size. Raise the skew, and watch one "
        "key push its partition past the line of what fits."
    )
    found = partitions(_generated(study))
    draw(keys_and_partitions(found))
    point = found.point
    totals = (
        f"The run takes {counted(point.io, 'I/O')}, where the formula gives {point.formula_io:,}."
    )
    finding(f"{skew.diagnosis(found)} {totals}")


def show_splits(study: Skew) -> None:
    look_for(
        "A partition that does not fit is split again, unless the hash cannot part its keys: look "
        "for the fallback. Click a partition to replay the moment it is decided."
    )
    found = partitions(_generated(study))
    draw(split_tree(found))
    finding(
        f"With {found.count('split'):,} split again and {found.count('fallback'):,} falling back: "
        + against_formula(found.point)
    )


def show_cost(study: Skew) -> None:
    look_for(
        "The formula knows only the inputs' sizes, so its line stays flat. The runs leave it once "
        "a partition no longer fits. Switch on a remedy to plot it too."
    )
    scenario, along = _generated(study), study.options.along
    points = sweep(scenario, skew.skew_sweep(scenario, along), partial(against_skew, option=along))
    finding(f"The dearest run: {against_formula(max(points, key=lambda point: point.io))}")


def show_hashes(study: Skew) -> None:
    look_for(
        "On keys that share a factor with the bucket count, k mod n fills few buckets, and every "
        "probe walks a long chain. Try a prime number of buckets on even keys."
    )
    options = study.options
    sizes = options.table_keys, options.table_buckets, options.key_step
    tables = [quality(function, *sizes) for function in hashes.FUNCTIONS]
    draw(hashes.side_by_side(tables, [*map(nanoseconds_per_hash, hashes.FUNCTIONS)]))
    best, *_, worst = sorted(tables, key=lambda table: table.comparisons_per_probe)
    finding(
        " ".join(
            f"{word} comparisons per probe: {table.comparisons_per_probe:,.1f} "
            f"({hashes.FUNCTIONS[table.point.scenario.hash]})."
            for word, table in (("Fewest", best), ("Most", worst))
        )
        + " SHA-256 is called key by key and the others take whole arrays, which widens the gap"
        " in time."
    )


def show_cure(study: Skew) -> None:
    look_for(
        "Both tall bars under k mod n look like skew. The upper one is many keys that one hash "
        "happens to put together; the lower one is a single key."
    )
    trials = skew.cure_trials(_generated(study))
    draw(cured_or_not(trials))
    before_and_after = (
        f"{trial.keys}: the better hash takes the largest partition from "
        + " to ".join(f"{f.build.pages(max(f.build.rows)):,.1f}" for f in trial[1:])
        + " pages."
        for trial in trials
    )
    finding(" ".join(before_and_after) + " A hash can part different keys, never equal ones.")


def show_reuse(study: Skew) -> None:
    look_for(
        "These keys are uniform. A partition's rows are together because h1 agreed on them, so h1 "
        "cannot split them again, and the join falls back on chunks."
    )
    scenario = skew.plain(_generated(study))
    found = partitions(scenario)
    changes = skew.reuse_sweep(scenario, found.point.pages[found.point.build])
    *_, fresh, reused = sweep(scenario, changes, partial(reused_hash, found))
    new = f"With a new hash at each level it takes {fresh.io:,} and {fresh.counts['compare']:,}."
    if (fresh.io, fresh.counts) == (reused.io, reused.counts):
        new = "A new hash at each level changes nothing here."
    finding(
        f"In {reused.scenario.memory:,} frames, reusing h1 takes {counted(reused.io, 'I/O')} and "
        f"{counted(reused.counts['compare'], 'comparison')}. {new} Where a partition only just "
        "overflows, a few chunks can cost less I/O than another split."
    )


def show_remedies(study: Skew) -> None:
    look_for(
        "Each bar is a run, and no remedy helps everywhere: see which side's skew each one is for. "
        "Point at a bar for the causes, or click it to replay."
    )
    scenario = _generated(study)
    sweep(scenario, skew.remedy_sweep(scenario), remedies)
    sizes = skew.with_remedies(scenario, skew.REMEDIES)
    finding(
        "Role reversal builds on the smaller part of each pair. The filter, of "
        f"{counted(sizes['filter_bits'], 'bit')}, drops probe rows whose key the build side lacks. "
        f"Common keys, as in PostgreSQL, gives {sizes['common_keys']:,} of the frames to the "
        "build rows of the probe side's commonest keys, which are then never spilled."
    )


def _generated(study: Skew) -> Scenario:
    if study.scenario.generated_rows() is None:
        raise JoinlabError("This page shapes generated keys. Press Start again, or give sizes.")
    return study.scenario
