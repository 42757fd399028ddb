"""Keys whose spelling differs: matched where the data says how, and otherwise asked about."""

import json
from itertools import permutations

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine
from engine.common.errors import Ambiguous
from engine.files.links import from_link, to_link
from engine.files.reading import read_path
from engine.files.scenario_file import open_scenario, save_scenario
from engine.tables.table import Table
from visualizer.cli import main

VERSIONS = ["3.1", "3.10"]
HOURS = pd.DataFrame({"at": pd.date_range("2024-03-01", periods=240, freq="h"), "n": range(240)})


def typed(cells):
    return Table("typed", pd.DataFrame({"k": cells}))


def csv(cells):
    return Table("csv", pd.DataFrame({"k": cells}), untyped=["k"])


def run(*tables, **options):
    return engine.execute(engine.Scenario(inputs=tables, **{"on": "k"} | options))


def saved(frame, path):
    writers = {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}
    writers[path.suffix](path, index=False)
    return str(path)


@pytest.mark.parametrize(
    ("left", "right", "rows"),
    [
        (csv(["1.0", "2.0", "3.0"]), csv(["1", "2", "3", "NA"]), 3),
        (csv(["kg", "1.0", "2.50"]), csv(["1", "2.5"]), 2),
        (csv(["1.0", "2.0"]), csv(["1", "2", "007"]), 2),
        (typed([1.0, 2.5]), typed(["kg", "1.0", "2.50"]), 2),
        (typed(["1", "2", "NA"]), csv(["1.0", "2.0"]), 2),
        (typed(VERSIONS), typed(VERSIONS), 2),
        (typed(pd.Categorical(VERSIONS)), typed(pd.Series([*VERSIONS, None], dtype=object)), 2),
        (typed(["3.1", "3.2"]), typed(["3.10", "3.2"]), 1),
        (csv([*VERSIONS, "4"]), csv(["4"]), 1),  # both readings give this row
        (csv(["2024-03-01 09:00:00.5 UTC"]), csv(["2024-03-01 09:00:00.5 UTC"]), 1),
        (csv(["7e+999", "7e-999"]), csv(["70e+998", "0." + "0" * 998 + "7"]), 2),
        (typed([1e300, 1e-300]), csv(["1e+300", "1e-300"]), 2),
        (csv(["2024-03-01", "2024-03-01T01:00", "?"]), typed(HOURS["at"]), 2),
        (csv(["2024-03-01 00:30:00.50+01:00"]), csv(["2024-02-29T23:30:00.5Z"]), 1),
        (csv(["2024-03-01 05:30+0530", "2024-02-30 00:00-01"]), csv(["2024-03-01 00:00 UTC"]), 1),
    ],
)
def test_keys_that_the_data_settles(left, right, rows):
    scenario = engine.Scenario(inputs=(left, right), on="k")
    in_file, _ = open_scenario(save_scenario(scenario), "a.joinlab.json")
    for each in (scenario, in_file, from_link(to_link(scenario))):
        assert engine.execute(each).result_rows == rows
    assert engine.chain([left, right], on="k").result_rows == rows


@pytest.mark.parametrize(
    ("left", "right", "cell", "rows"),
    [
        (csv(VERSIONS), csv(VERSIONS), "3.10", {"text": 2, "number": 4}),
        (typed(VERSIONS), csv(VERSIONS), "3.10", {"text": 2, "number": 4}),
        (typed(VERSIONS), typed([3.1]), "3.10", {"text": 1, "number": 2}),
        (typed(["1.0", "NA"]), typed(["1", "2", "NA"]), "1.0", {"text": 1, "number": 2}),
        (typed(["2024-03-01 09:00Z"]), typed(["2024-03-01 09:00"]), "Z", {"time": 1, "text": 0}),
        (csv(["1.1", "1.1.1", "A", "B"]), csv(["1.10", "A"]), "1.10", {"text": 1, "number": 2}),
        (csv(["1.0", "7"]), csv(["1", "007"]), "1.0", {"text": 0, "number": 2}),
        (
            typed(HOURS["at"].dt.tz_localize("Europe/Rome")),
            typed(HOURS["at"]),
            "2024-02-29 23:00:00Z",
            {"time": 239, "text": 0},
        ),
        (
            csv(["2024-03-01 09:00+01:00"]),
            csv(["2024-03-01 09:00"]),
            "09:00",
            {"time": 0, "text": 0},
        ),
    ],
)
def test_keys_that_are_asked_about(left, right, cell, rows):
    with pytest.raises(Ambiguous, match=f"{cell}.* in column k of .* Set key-type to") as asked:
        run(left, right)
    assert asked.value.setting == "key_type"
    assert {t: run(left, right, key_type=t).result_rows for t in asked.value.choices} == rows
    with pytest.raises(Ambiguous):
        engine.chain([left, right], on="k")


def test_distinct():
    assert engine.operate("distinct", pd.DataFrame({"k": VERSIONS})).result_rows == 2
    assert run(typed(VERSIONS), typed(["4"]), algorithm="union").result_rows == 3
    with pytest.raises(Ambiguous):
        run(csv(VERSIONS), algorithm="distinct")
    assert run(csv(VERSIONS), algorithm="distinct", key_type="number").result_rows == 1
    told_apart = Table("T", pd.DataFrame({"k": VERSIONS, "v": ["a", "b"]}), ["k"])
    assert run(told_apart, algorithm="distinct", on=None).result_rows == 2


def test_each_column_of_a_key_has_its_own_type():
    left, right = (Table("T", pd.DataFrame({"a": a, "k": VERSIONS}), "ak") for a in ("1", "1.0"))
    with pytest.raises(Ambiguous) as asked:
        run(left, right, on="a,k")
    assert list(asked.value.choices) == ["auto,text", "auto,number"]
    assert run(left, right, on="a,k", key_type="auto,text").result_rows == 2
    with pytest.raises(engine.JoinlabError, match="4 entries for 2 key columns"):
        run(left, right, on="a,k", key_type=["text"] * 4)


def test_a_stray_cell_changes_neither_order_nor_hash():
    keys = run(csv(["12", "NA", "2"]), csv(["2"])).keys
    assert keys.ranks[keys.codes[0]].tolist() == [1, 2, 0]
    assert keys.numbers[keys.codes[0]].tolist() == [12, ord("N") + ord("A"), 2]


def test_frames_read_as_strings_still_count_as_their_digits_say():
    frame = pd.DataFrame({"k": ["9", "10"], "v": ["9.50", "10"]})
    assert engine.join(frame, frame, on="k").keys.numbers.tolist() == [9, 10]
    assert engine.join(frame, frame, on="k", where="R.v = 9.5 AND S.v < 10").result_rows == 1
    sums = engine.operate("group-by", frame.assign(k=1), on="k", aggregate="sum(v),max(v)").result
    assert sums.iloc[0].tolist() == [1, 19.5, "10"]


def test_a_huge_exponent_is_never_written_out():
    table = csv([f"{n}e+999" for n in range(1, 10)])
    done = run(table, algorithm="group-by", aggregate="sum(k)", hash="mod")
    assert sorted(map(done.keys.label, range(9))) == table.frame.k.tolist()
    assert sorted(str(total).lower() for total in done.result["sum(k)"]) == table.frame.k.tolist()


CELLS = st.lists(st.sampled_from(["1", "1.0", "2", "2.0", "02", "x"]), min_size=1, max_size=3)


@settings(max_examples=30)
@given(st.lists(st.builds(typed, CELLS) | st.builds(csv, CELLS), min_size=3, max_size=3))
def test_every_order_of_a_chain_has_the_same_rows(tables):
    def rows(order):
        try:
            return engine.chain(tables, order, on="k", algorithm="classic").result_rows
        except Ambiguous as asked:
            return str(asked)

    assert len(set(map(rows, permutations([1, 2])))) == 1


@pytest.mark.parametrize("format", ["xlsx", "parquet"])
def test_typed_files(format, tmp_path, capsys):
    left, right = (saved(HOURS, tmp_path / name) for name in (f"a.{format}", "b.csv"))
    out = tmp_path / "out.csv"
    assert main(["run", left, right, "--on", "at", "--json", "--output", str(out)]) == 0
    assert json.loads(capsys.readouterr().out)["result_rows"] == 240
    assert sorted(pd.read_csv(out)["at"]) == pd.read_csv(right)["at"].tolist()

    versions = pd.DataFrame({"k": VERSIONS, "v": ["a", "b"]})
    text = read_path(saved(versions, tmp_path / f"v.{format}")).table
    assert run(text, text).result_rows == 2


def test_the_command_asks_and_is_told(tmp_path, capsys):
    file = saved(pd.DataFrame({"k": VERSIONS, "v": ["a", "b"]}), tmp_path / "v.csv")
    for command in ("run", "chain"):
        assert main([command, file, file, "--on", "k"]) == 2
        assert "'3.10' in column k of v" in capsys.readouterr().err
        assert main([command, file, file, "--on", "k", "--key-type", "text", "--json"]) == 0
        assert json.loads(capsys.readouterr().out)["result_rows"] == 2


def test_a_stored_table_that_names_no_text_columns_is_untyped():
    tables = [
        {"name": "R", "columns": {"k": ["1.0", "2"]}},
        {"name": "S", "columns": {"k": ["1", "2"]}},
    ]
    file = {"format": "joinlab-scenario", "version": 1, "tables": tables}
    scenario, _ = open_scenario(json.dumps(file).encode(), "old.joinlab.json")
    assert engine.execute(scenario).result_rows == 2
