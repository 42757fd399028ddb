import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.costs import FORMULAS, cost
from engine.costs.books import BOOKS

EXAMPLES = json.loads(Path(__file__).with_name("worked_examples.json").read_text())
JOINS = [name for name, formula in FORMULAS.items() if formula.inputs == 2]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["id"])
def test_published_answer(example):
    answer = cost(**example["problem"], build="left")
    assert (answer.io, answer.derived) == (example["io"], False)


problems = st.fixed_dictionaries(
    {
        "book": st.sampled_from(list(BOOKS)),
        "algorithm": st.sampled_from(JOINS),
        "r_pages": st.integers(0, 3000),
        "s_pages": st.integers(0, 3000),
        "r_rows": st.integers(0, 9000),
        "s_rows": st.integers(0, 9000),
        "memory": st.integers(6, 80),
        "probe_cost": st.integers(0, 5),
    },
    optional={
        "build": st.sampled_from(["left", "right"]),
        "r_sorted": st.booleans(),
        "s_sorted": st.booleans(),
        "partitions": st.just(2),
        "first_pass_partitions": st.just((2900, 100)),
        "fudge": st.sampled_from([1.2, 2, 9]),
        "kept_frames": st.integers(1, 3),
        "buffer_pages": st.integers(1, 2),
    },
)


@settings(max_examples=500)
@given(problems)
def test_the_plan_accounts_for_every_page(problem):
    answer = cost(**problem)
    plan = answer.plan
    scanned = problem["r_pages"] * plan.scans[0] + problem["s_pages"] * plan.scans[1]
    assert answer.io == scanned + 2 * sum(map(sum, plan.writes)) + plan.lookups
    assert answer.formula and answer.symbolic
