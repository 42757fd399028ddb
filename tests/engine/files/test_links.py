import base64
import json
import zlib
from urllib.parse import parse_qsl, urlencode

import pandas as pd
import pytest

from engine import JoinlabError, Scenario, execute
from engine.files.links import fits_in_link, from_link, to_link
from engine.files.scenario_file import open_scenario, save_scenario
from engine.tables.table import Table

TABLES = (
    Table("R & <b>", pd.DataFrame({"a,b": ["007", None, "", "é"], "n": list("1234")}, dtype="str")),
    Table("S", pd.DataFrame({"k": ["é", "007", "NA"]})),
)
OWN = Scenario(inputs=TABLES, on="a,b=k", how="full", rows_per_page=(2, 3), role_reversal=False)


def packed(text):
    return base64.urlsafe_b64encode(zlib.compress(text.encode())).decode()


@pytest.mark.parametrize("scenario", [OWN, Scenario(example="textbook", memory=40)])
def test_a_link_and_a_file_restore_the_scenario(scenario):
    parameters = dict(parse_qsl(urlencode({**to_link(scenario), "step": 3})))
    assert parameters["v"] == "1"
    assert from_link(parameters) == scenario
    assert open_scenario(save_scenario(scenario, 2**40), "a.json") == (scenario, 2**40)


def test_typed_columns_replay_the_same_as_their_text():
    left, right = pd.DataFrame({"k": [1.0, 2.5, None, 1e20]}), pd.DataFrame({"k": [10**20, 1]})
    scenario = Scenario(inputs=(Table("R", left), Table("S", right)), on="k")
    before, after = execute(scenario), execute(from_link(to_link(scenario)))
    assert after.result_rows == 2
    assert before.trace.to_frame().equals(after.trace.to_frame())


def test_the_documented_formats_can_be_written_by_hand():
    tables = [{"name": name, "columns": {"k": ["1", None]}} for name in "RS"]
    file = {"format": "joinlab-scenario", "version": 1, "options": {"memory": 5}, "tables": tables}
    scenario, step = open_scenario(json.dumps(file).encode(), "a.json")
    assert scenario == from_link({"memory": "5", "tables": packed(json.dumps(tables))})
    assert (execute(scenario).result_rows, step) == (1, 0)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"v": "2"}, "version '2'"),
        ({"tables": to_link(OWN)["tables"][:-9]}, "cut off"),
        ({"tables": "é"}, "cut off"),
        ({"tables": packed('[{"name": 1}]')}, "damaged"),
        ({"tables": packed('[{"name": "R", "columns": {"a": [], "b": ["1"]}}]')}, "in length"),
        ({"tables": packed(" " * 3_000_000)}, "too large"),
        ({"inputs": "x"}, "no option"),
        ({"r-pages": "999999999", "s-pages": "1"}, "r-pages"),
    ],
)
def test_a_bad_link_is_explained(parameters, message):
    with pytest.raises(JoinlabError, match=message):
        from_link(parameters)


@pytest.mark.parametrize("change", [{"version": 2}, {"step": -1}, {"options": {"memory": "x"}}])
def test_a_bad_scenario_file_is_named(change):
    with pytest.raises(JoinlabError, match=r"^a\.json.*(version|step|memory)"):
        open_scenario(json.dumps(json.loads(save_scenario(OWN)) | change).encode(), "a.json")


def test_every_link_that_is_made_can_be_opened():
    def sized(rows):
        return Scenario(inputs=(Table("R", pd.DataFrame({"k": range(rows)})), TABLES[1]), on="k")

    largest = max(rows for rows in range(100, 4000, 100) if fits_in_link(sized(rows)))
    assert 1000 < largest < 3900
    assert len(from_link(to_link(sized(largest))).inputs[0]) == largest
    with pytest.raises(JoinlabError, match="scenario file"):
        to_link(sized(largest + 100))
