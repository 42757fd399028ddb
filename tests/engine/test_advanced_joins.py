"""The adaptive, symmetric and parallel joins, under random schedules, arrivals and workers."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.studies.progress import results_over_time
from engine.trace.worker_io import WorkerIO
from tests.engine.random_joins import HOT_OR_SPREAD, join_if_possible, join_options, tables
from tests.engine.test_joins import check, sql_pairs
from tests.visualizer.test_scene import check_jumps

SCHEDULES = st.dictionaries(
    st.integers(0, 19), st.sampled_from([4, 5, 6, 9, 14, 40]), min_size=1, max_size=6
).map(lambda changes: [f"{5 * when}:{memory}" for when, memory in sorted(changes.items())])
BURSTS = st.lists(st.tuples(st.integers(1, 7), st.integers(1, 7)), min_size=1, max_size=4).map(
    lambda pairs: sum(pairs, ())
)
OWN_OPTIONS = {
    "adaptive": {"memory_schedule": SCHEDULES, "memory": st.integers(4, 16)},
    "symmetric": {"arrivals": BURSTS, "memory": st.integers(7, 20)},
    "parallel": {
        "workers": st.sampled_from([1, 2, 3, 4, 7, 16]),
        "exchange": st.sampled_from(["repartition", "repartition", "broadcast", "shared"]),
        "spread_hot_keys": st.booleans(),
    },
}


def options_for(algorithm):
    own = st.fixed_dictionaries({"algorithm": st.just(algorithm), **OWN_OPTIONS[algorithm]})
    return st.tuples(join_options(), own).map(lambda both: both[0] | both[1])


@pytest.mark.parametrize("algorithm", OWN_OPTIONS)
@settings(max_examples=120)
@given(pair=tables(HOT_OR_SPREAD), data=st.data())
def test_result_audit_and_differences(algorithm, pair, data):
    options = data.draw(options_for(algorithm))
    run = join_if_possible(*pair, on="k", **options)
    on = " and ".join(filter(None, ["R.k = S.k", options["where"]]))
    check(run, sql_pairs(*pair, options["how"], on))


@pytest.mark.parametrize("algorithm", OWN_OPTIONS)
@settings(max_examples=25)
@given(pair=tables(HOT_OR_SPREAD), data=st.data())
def test_any_step_is_drawn_the_same_however_it_is_reached(algorithm, pair, data):
    run = join_if_possible(*pair, on="k", **data.draw(options_for(algorithm)))
    check_jumps(run, data)


@pytest.mark.parametrize("algorithm", OWN_OPTIONS)
@settings(max_examples=40)
@given(pages=st.tuples(st.integers(1, 200), st.integers(1, 200)), data=st.data())
def test_larger_skewed_runs_agree_with_the_classic_join(algorithm, pages, data):
    sizes = {"r_pages": pages[0], "s_pages": pages[1], "skew": 1, "match_share": 0.8}
    options = data.draw(options_for(algorithm)) | sizes | {"where": None}
    run = join_if_possible(**options)
    assert run.io == run.cost.io + sum(difference.io for difference in run.differences)
    assert run.result_rows == engine.execute(run.scenario.changed(algorithm="classic")).result_rows


def test_adaptive_keeps_to_its_schedule_and_reloads():
    run = engine.join(example="changing-memory")
    assert [frames for _, frames in run.db.memory_from] == [7, 5, 7]
    # R is read, evicted whole and read back. Of S's three partitions, 1, 1 and 2 pages spill.
    assert run.counts["spill"] == 6 + (1 + 1 + 2)
    assert run.io == 6 + 8 + 2 * run.counts["spill"]
    assert (
        run.trace.to_frame().query("phase == 'Partition S' and action == 'load'").file.nunique()
        == 2
    )


def test_adaptive_beats_a_hybrid_join_that_expects_too_little():
    sizes = {"r_pages": 200, "s_pages": 100, "memory": 60}
    fooled = engine.join(**sizes, algorithm="hybrid", estimated_pages=50)
    assert engine.join(**sizes, algorithm="adaptive").io < 3 * 300 < 5 * 300 <= fooled.io


@given(bursts=BURSTS, sizes=st.tuples(st.integers(1, 30), st.integers(1, 30)))
def test_rows_arrive_in_the_order_that_was_asked_for(bursts, sizes):
    left, expected = list(sizes), []
    for turn, burst in enumerate(bursts * 30):
        sent = min(burst, left[turn % 2])
        left[turn % 2] -= sent
        expected += "RS"[turn % 2] * sent
    run = engine.join(r_rows=sizes[0], s_rows=sizes[1], algorithm="symmetric", arrivals=bursts)
    assert (
        run.trace.to_frame().query("action == 'route' and phase == 'Stream'").input.tolist()
        == expected
    )


@settings(max_examples=60)
@given(pair=tables(HOT_OR_SPREAD), options=options_for("parallel"), share=st.floats(0, 1))
def test_worker_io_is_the_page_moves_in_each_workers_events(pair, options, share):
    run = join_if_possible(*pair, on="k", **options)
    moves = run.trace.to_frame().query("kind in ('read', 'spill')").worker.to_numpy(int)
    for count in (int(run.io * share), run.io):
        expected = np.bincount(moves[:count], minlength=run.scenario.workers)
        assert WorkerIO(run.trace, run.scenario.workers).after(count).tolist() == expected.tolist()


@pytest.mark.parametrize("algorithm", ["symmetric", "grace", "sort-merge"])
@pytest.mark.parametrize("pages", [6, 90])
def test_results_over_time_lie_on_the_trace(algorithm, pages):
    run = engine.join(r_pages=pages, s_pages=pages, memory=14, algorithm=algorithm)
    kinds = run.trace.to_frame().kind
    io, rows = kinds.isin(["read", "spill", "write"]).cumsum(), (kinds == "emit").cumsum()
    curve = results_over_time(run)
    assert set(curve[1:]) <= set(zip(io, rows, strict=True))
    assert {(io[rows == 1].min(), 1), (run.io, run.result_rows)} <= set(curve)


def test_a_broadcast_costs_what_a_student_would_write():
    run = engine.join(r_pages=4, s_pages=12, algorithm="parallel", workers=3, exchange="broadcast")
    assert run.io == run.cost.io == 4 + 12 + 2 * 3 * 4
    assert run.to_json()["rows_sent"] == 8 * (3 - 1)


def test_spreading_the_hot_key_cures_the_straggler():
    sizes = {"r_pages": 400, "s_pages": 200, "memory": 210, "hot_share": 0.4}
    alone, hot, cured = (
        engine.join(
            **sizes, algorithm="parallel", workers=workers, spread_hot_keys=spread
        ).to_json()["elapsed_io"]
        for workers, spread in ((1, False), (8, False), (8, True))
    )
    assert alone == 3 * (400 + 200)
    assert alone / hot < 4 and 7.5 < alone / cured <= 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory_schedule": "50"}, "such as 30:6,70:12"),
        ({"memory_schedule": "70:6,30:9"}, "rising percentages"),
        ({"memory_schedule": "50:3", "algorithm": "adaptive"}, "two partitions"),
        ({"arrivals": "1,2,3"}, "pairs of numbers"),
        ({"workers": 17}, "workers cannot be"),
        ({"algorithm": "parallel", "exchange": "shared"}, "fewer workers"),
    ],
)
def test_bad_options_say_what_would_work(options, message):
    with pytest.raises(engine.JoinlabError, match=message):
        engine.join(**options)
