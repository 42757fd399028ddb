from collections import Counter

import pytest

from engine.common.errors import JoinlabError
from engine.runs.layout import tables_of
from engine.runs.run import execute
from engine.runs.scenario import Scenario
from engine.studies import skew
from engine.studies.hash_quality import nanoseconds_per_hash, quality
from engine.studies.partitions import partitions
from engine.studies.points import attempt

SKEWED = Scenario(
    r_pages=200,
    s_pages=240,
    rows_per_page=20,
    memory=20,
    skew=1,
    skewed="both",
    role_reversal=False,
)
EVEN = SKEWED.changed(skew=0)


@pytest.mark.parametrize("changes", [{}, {"algorithm": "hybrid", "memory": 40}])
def test_frequencies_and_partitions_match_counting_by_hand(changes):
    scenario = SKEWED.changed(hash="mod", **changes)
    found = partitions(scenario)
    for side, table in zip((found.build, found.probe), tables_of(scenario), strict=True):
        keys, ways = Counter(table.frame["k"]), len(side.rows)
        ordered = sorted(keys.values(), reverse=True)
        assert all(keys[int(f.key)] == f.rows == ordered[f.rank - 1] for f in side.frequencies)
        parts = [[n for key, n in keys.items() if key % ways == part] for part in range(ways)]
        assert side.rows == [sum(part) for part in parts]
        assert side.hottest == [max(part) for part in parts]


@pytest.mark.parametrize("skewed", ["left", "right"])
def test_chance_alone_leaves_the_band_about_once_in_twenty(skewed):
    sides = [partitions(EVEN.changed(seed=seed, skewed=skewed)).build for seed in range(30)]
    outside = [not side.band[0] <= rows <= side.band[1] for side in sides for rows in side.rows]
    assert 0.02 < sum(outside) / len(outside) < 0.08


def test_the_tree_loses_no_row_and_points_at_each_decision():
    scenario = SKEWED.changed(memory=6, skewed="left", role_reversal=True)
    found, run = partitions(scenario), execute(scenario)
    below = Counter()
    for node in found.tree:
        below[node.label.rpartition(".")[0]] += node.rows
    assert below[""] == 4000
    for node in found.tree:
        assert below[node.label] == (node.rows if node.fate == "split" else 0)
        assert node.fate != "fits" or node.pages <= found.room
        assert node.fate != "reverse" or node.partner_pages <= found.room
        if node.fate == "fallback":
            assert "in chunks" in run.trace.to_frame(node.step, node.step + 1).reason.item()
    assert found.count("fallback") and found.count("reverse")


@pytest.mark.parametrize(
    ("scenario", "words"),
    [
        (EVEN, "Every partition of R fits"),
        (SKEWED, "No hash can cure"),
        (EVEN.changed(hash="mod", key_step=19), "A better hash cures"),
        (EVEN.changed(memory=8), "too little memory"),
        (SKEWED.changed(skew=0.9), "a second hash can split"),
    ],
)
def test_the_diagnosis_tells_the_kinds_of_overflow_apart(scenario, words):
    assert words in skew.diagnosis(partitions(scenario))


def test_a_better_hash_spreads_patterned_keys_but_not_a_hot_one():
    patterned, hot = skew.cure_trials(SKEWED)
    assert max(patterned.by_mod.build.rows) == 4000
    assert max(patterned.mixed.build.rows) <= 18 * 20
    assert min(max(found.build.rows) for found in (hot.by_mod, hot.mixed)) >= 0.4 * 4000


def test_a_reused_hash_sends_a_whole_partition_one_way():
    found = partitions(EVEN)
    again, fresh = found.rehashed
    assert max(again) == sum(again) == sum(fresh) == max(found.build.rows)
    assert max(fresh) < max(again) / 5


def test_the_formula_stays_flat_while_the_runs_climb():
    points = [attempt(SKEWED, changes) for changes in skew.skew_sweep(SKEWED, "skew")]
    assert {point.formula_io for point in points} == {3 * (200 + 240)}
    assert points[-1].io > 2 * points[0].io


@pytest.mark.parametrize(
    ("remedy", "skewed"),
    [("role_reversal", "left"), ("filter_bits", "left"), ("common_keys", "right")],
)
def test_each_remedy_saves_io_where_it_applies(remedy, skewed):
    scenario = SKEWED.changed(skewed=skewed)
    treated = attempt(scenario, skew.with_remedies(scenario, [remedy]))
    assert skew.remedies_in(treated.scenario) == [remedy]
    assert treated.io < 0.9 * execute(scenario).io


def test_a_run_with_no_partitions_is_refused():
    with pytest.raises(JoinlabError, match="fewer frames"):
        partitions(SKEWED.changed(algorithm="hybrid", memory=500))


@pytest.mark.parametrize(("name", "function"), [("mod", int), ("poor", int.bit_count)])
def test_chains_match_hashing_by_hand(name, function):
    chains = Counter(function(10 * n) % 64 for n in range(1, 513))
    assert quality(name, 512, 64, 10).chains == [chains[bucket] for bucket in range(64)]


def test_comparisons_per_probe_against_the_expected_number():
    assert quality("mod", 512, 64, 64).comparisons_per_probe == 512
    for name in ("mixed", "cryptographic"):
        table = quality(name, 4096, 512, 512)
        assert (table.load_factor, round(table.expected_comparisons)) == (8, 9)
        assert table.comparisons_per_probe == pytest.approx(9, rel=0.05)
    assert nanoseconds_per_hash("mod") > 0
