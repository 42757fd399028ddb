"""What skew costs, which kind a better hash cures, and what the remedies save."""

from collections.abc import Iterable
from math import isqrt
from typing import NamedTuple

from engine.algorithms import ALGORITHMS
from engine.common.words import counted
from engine.runs.scenario import Scenario
from engine.studies.partitions import Partitions, partitions
from engine.studies.points import Changes, log_spaced

SWEPT = {
    "skew": [step / 5 for step in range(13)],
    "hot_share": [step / 10 for step in range(10)],
}
HOT_SHARE = 0.4  # for showing a hot key, when the scenario has none

REMEDIES = {"role_reversal": "Role reversal", "filter_bits": "Filter", "common_keys": "Common keys"}
FILTER_BITS_PER_ROW = 8


def remedies_in(scenario: Scenario) -> list[str]:
    takes = ALGORITHMS[scenario.algorithm].options
    return [name for name in REMEDIES if name in takes and getattr(scenario, name)]


def common_key_frames(memory: int) -> int:
    return max(memory // 8, 1)


def with_remedies(scenario: Scenario, names: Iterable[str]) -> Changes:
    """These remedies on and the others off. One that is on already keeps its size."""
    rows = min(scenario.generated_rows() or (1,))
    sizes = {
        "role_reversal": True,
        "filter_bits": scenario.filter_bits or max(FILTER_BITS_PER_ROW * rows, 1),
        "common_keys": scenario.common_keys or common_key_frames(scenario.memory),
    }
    off = {"role_reversal": False, "filter_bits": 0, "common_keys": 0}
    return off | {name: sizes[name] for name in names}


def plain(scenario: Scenario) -> Scenario:
    """Uniform keys, with no remedy and no mistake."""
    even = {"skew": 0, "hot_share": 0, "key_step": 1, "match_share": 1, "reuse_hash": False}
    return scenario.changed(**even, **with_remedies(scenario, ()))


def skew_sweep(scenario: Scenario, option: str) -> list[Changes]:
    """With no remedy, and also with the scenario's own if it has some."""
    settings = [with_remedies(scenario, ()), *([{}] if remedies_in(scenario) else [])]
    return [{**setting, option: value} for value in SWEPT[option] for setting in settings]


def remedy_sweep(scenario: Scenario) -> list[Changes]:
    """No remedy, each alone and all together, wherever the skew lies."""
    choices = [[], *([name] for name in REMEDIES), list(REMEDIES)]
    return [
        {**with_remedies(scenario, names), "skewed": side, "algorithm": "grace"}
        for side in ("left", "right", "both")
        for names in choices
    ]


def reuse_sweep(scenario: Scenario, build_pages: int) -> list[Changes]:
    """Memories from enough for one split down to a few frames, with and without the mistake."""
    sizes = reversed(log_spaced(4, isqrt(build_pages) + 6, 10))
    return [{"memory": size, "reuse_hash": reuse} for size in sizes for reuse in (False, True)]


class Trial(NamedTuple):
    """The same keys under two hash functions."""

    keys: str
    by_mod: Partitions
    mixed: Partitions


def cure_trials(scenario: Scenario) -> tuple[Trial, Trial]:
    """Patterned keys, which a better hash spreads, and a hot key, which none does."""
    even = plain(scenario).changed(skewed="both")
    ways = len(partitions(even).build.rows)
    share = scenario.hot_share or HOT_SHARE

    def trial(keys: str, uneven: Scenario) -> Trial:
        return Trial(keys, *(partitions(uneven.changed(hash=name)) for name in ("mod", "mixed")))

    return (
        trial(f"Keys are multiples of {ways:,}", even.changed(key_step=ways)),
        trial(f"One key has {share:.0%} of the rows", even.changed(hot_share=share)),
    )


def diagnosis(found: Partitions) -> str:
    """Whether the build side's partitions fit; if not, whether another hash would help."""
    build, scenario = found.build, found.point.scenario
    capacity, room = found.room * build.rows_per_page, counted(found.room, "page")
    over = sum(rows > capacity for rows in build.rows)
    if not over:
        return (
            f"Every partition of {build.name} fits in {room}. "
            f"{found.probe.name} is only scanned, so its partitions may be any size."
        )
    opening = f"{over:,} of {counted(len(build.rows), 'partition')} of {build.name} "
    opening += f"{'does' if over == 1 else 'do'} not fit in {room}."
    if max(build.hottest) > capacity:
        _, key, rows = build.frequencies[0]
        return (
            f"{opening} No hash can cure the worst: key {key} alone fills {build.pages(rows):,.1f} "
            "pages, and equal keys always go to the same partition."
        )
    if build.mean > capacity:
        return f"{opening} That is too little memory, not skew: even equal shares would not fit."
    if scenario.hash != "mixed":
        largest = max(partitions(scenario.changed(hash="mixed")).build.rows)
        if largest <= capacity:
            return (
                f"{opening} A better hash cures that: with the well-mixed one, the largest has "
                f"{build.pages(largest):,.1f} pages."
            )
    return f"{opening} No one key is too large, so a second hash can split them."
