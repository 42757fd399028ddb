"""Whatever a link or a scenario file holds, it runs or gets a message."""

import contextlib

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.algorithms import ALGORITHMS
from engine.algorithms.operators import OPERATORS
from engine.files.links import from_link, to_link
from engine.files.scenario_file import open_scenario, save_scenario
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.tables.table import Table
from visualizer.scene.window import Request, window

TABLE = Table("T", pd.DataFrame({"k": ["é", None, "7"], "v": [1.5, 2, 3]}))
OWN = engine.Scenario(inputs=(TABLE, TABLE), on="k", memory=4)
WORDS = ["", " ", "-1", "0", "1", "2", "3", "7", "0.5", "1e9", "nan", "9" * 30, "true", "none", "k"]
WORDS += ["1,2", "2,,3", "left", "full", "mod", "30:4,60:9", "R.k < 3", "shared", "berkeley", "\0"]
OPTIONS = st.dictionaries(
    st.sampled_from([*engine.Scenario.model_fields, "v", "tables"]),
    st.sampled_from(WORDS),
    max_size=3,
)
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9), st.binary(max_size=3)), max_size=3)


def runs_or_is_refused(read):
    with contextlib.suppress(engine.JoinlabError):
        run = engine.execute(read())
        assert run.io == run.cost.io + sum(difference.io for difference in run.differences)
        assert len(run.result) == run.result_rows
        assert window(run, Request(step=len(run.trace) // 2))["stops"]


def damaged(data, edits):
    for place, length, inserted in edits:
        start = int(place * len(data))
        data = data[:start] + inserted + data[start + length :]
    return data


@settings(max_examples=250)
@given(
    example=st.sampled_from([name for name, example in ALL_EXAMPLES.items() if example.data]),
    algorithm=st.sampled_from([*ALGORITHMS, *OPERATORS]),
    options=OPTIONS,
)
def test_any_options_in_a_link(example, algorithm, options):
    runs_or_is_refused(lambda: from_link({"example": example, "algorithm": algorithm, **options}))


@given(EDITS)
def test_damaged_tables_in_a_link(edits):
    link = to_link(OWN)
    link["tables"] = damaged(link["tables"].encode(), edits).decode("latin-1")
    runs_or_is_refused(lambda: from_link(link))


@settings(max_examples=300)
@given(EDITS)
def test_a_damaged_scenario_file(edits):
    runs_or_is_refused(lambda: open_scenario(damaged(save_scenario(OWN, 3), edits), "x.json")[0])
