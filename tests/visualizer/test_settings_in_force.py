"""A setting in force is visible and can be cleared, or it does not apply."""

import gc
import re
import sys

import pytest
from streamlit.testing.v1 import AppTest

from engine.common.options import link_parameters
from engine.runs.scenario import Scenario
from tests.visualizer.test_compare_and_skew_pages import (
    SMALL,
    enter,
    field,
    open_view,
    parameters,
    settled,
)
from tests.visualizer.test_history import choose
from tests.waiting import expect
from visualizer.app.views import compare, skew

# Every option but those that name other data, each with a value that no view opens on.
SETTINGS = {
    **{"r_pages": 12, "s_pages": 9, "t_pages": 5, "rows_per_page": "3,4", "seed": 5},
    **{"skew": 0.7, "hot_share": 0.2, "match_share": 0.8, "skewed": "right", "key_step": 3},
    **{"algorithm": "hybrid", "book": "ullman", "memory": 24, "build": "left", "how": "left"},
    **{"r_sorted": True, "s_sorted": True, "clustered": True, "partitions": 3, "fudge": 1.1},
    **{"first_pass_partitions": "1,2", "kept_frames": 3, "buffer_pages": 2, "run_pages": 4},
    **{"fan_in": 2, "workers": 3, "exchange": "broadcast", "where": "R.r < 90", "hash": "k % 3"},
    **{"buckets": 7, "filter_bits": 64, "reuse_hash": True, "common_keys": 2, "key_type": "text"},
    **{"estimated_pages": 4, "memory_schedule": "50:20", "arrivals": "3,1", "aggregate": "sum(r)"},
    **{"push_down": True, "r_selectivity": 0.5, "s_selectivity": 0.5, "r_projection": 0.5},
    **{"s_projection": 0.5, "r_columns": "k", "s_columns": "k"},
    **{"r_input": "materialized", "s_input": "materialized"},
    **{"spread_hot_keys": True, "hybrid_plan": "unequal", "table": "cuckoo"},
    **{"replacement_selection": True, "write_result": True},
}
STANDS_FOR = {"remedies": ["role_reversal"], "along": ["skew"], "map_pages": ["r_pages", "s_pages"]}
VIEWS = [("compare", name) for name in compare.VIEWS] + [("skew", name) for name in skew.VIEWS]


@pytest.fixture(autouse=True)
def own_main(monkeypatch):
    """AppTest leaves its script as `__main__`, which any process spawned later would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


def test_every_option_is_tried():
    data = {"inputs", "on", "example", "r_rows", "s_rows", "s_first_pass_partitions"}
    assert Scenario.model_fields.keys() - SETTINGS.keys() == data | {"role_reversal"}


def view_alone(page, name, answers):
    """Streamlit runs this function's text as a script."""
    from importlib import import_module

    import streamlit as st

    from visualizer.app import address
    from visualizer.app.views.study.settings import Study

    if not address.page():
        address.go(st.session_state["link"], page)
    views = import_module(f"visualizer.app.views.{page}")
    ignored = {name: views.VIEWS[name].ignores}
    study = Study(getattr(views, f"{page.title()}Options"), views.opening, ignored)
    views.VIEWS[name].controls(study)
    study.the_rest()
    if answers:
        views.VIEWS[name].show(study)
    st.session_state.update(address=address.parameters(), scenario=study.scenario)


def run_view(page_name, name, settings, answers=False):
    """The script, and the settings that it shows."""
    script = AppTest.from_function(view_alone, args=(page_name, name, answers), default_timeout=90)
    script.session_state["link"] = link_parameters(settings) | {"view": name}
    assert not script.run().exception
    keys = [getattr(element, "key", None) or "" for element in script.main]
    shown = {key.split("-")[1] for key in keys if key.startswith(("option-", "clear-"))}
    return script, shown | {each for control in shown for each in STANDS_FOR.get(control, ())}


@pytest.mark.parametrize(("page_name", "name"), VIEWS)
def test_a_view_shows_every_setting_or_is_the_same_without_it(page_name, name, monkeypatch):
    monkeypatch.setattr(skew.questions, "nanoseconds_per_hash", lambda function: 1.0)
    settings = SETTINGS | {"role_reversal": page_name == "skew"}
    script, shown = run_view(page_name, name, settings)
    if "fudge" in shown:
        after = script.button("clear-fudge").click().run().session_state["address"]
        assert script.session_state["link"].keys() - after.keys() == {"fudge"}
    read, given = script.session_state["scenario"], Scenario(**settings)
    reached = {key for key in settings if getattr(read, key) == getattr(given, key)}
    if hidden := {key: settings[key] for key in reached - shown}:
        small = {"r_pages": 6, "s_pages": 4, "rows_per_page": 2}
        answers = [run_view(page_name, name, small | more, True)[0] for more in ({}, hidden)]
        plain, other = (
            [json for part in each.get("bidi_component") if "figure" in (json := part.proto.json)][
                -1:
            ]
            + [text.proto.body for text in each.get("html")]
            for each in answers
        )
        assert len(plain) > 2 and plain == other


def test_a_setting_from_another_view_is_shown_and_cleared(app, page):
    page.goto(f"{app}/compare?{SMALL}")
    settled(page)
    usual = page.locator(".finding").inner_text()
    page.get_by_role("radio", name="Race").click()
    page.get_by_role("button", name="More for the first").click()
    choose(page, "Hash function", "Poor")
    page.keyboard.press("Escape")
    open_view(page, "Map of the cheapest")
    expect(page.locator(".gtitle", has_text="when R has 60 pages").first).to_be_visible()
    enter(page, "R, pages", "20")
    expect(page.locator(".gtitle", has_text="when R has 20 pages").first).to_be_visible()
    page.get_by_role("radio", name="All algorithms").click()
    expect(field(page, "S, pages")).to_have_value("40")
    page.get_by_role("button", name="hash:").click()
    expect(page).not_to_have_url(re.compile("hash="))
    expect(page.locator(".finding")).to_have_text(usual)


def test_common_keys_follow_the_memory(app, page):
    page.goto(f"{app}/skew?memory=100")
    page.get_by_role("button", name="Common keys").click()
    page.wait_for_url(re.compile("common-keys=12"))
    enter(page, "Memory, frames", "12")
    page.wait_for_url(re.compile("memory=12"))
    settled(page)
    assert parameters(page)["common-keys"] == "1"


def test_more_lists_what_none_of_its_fields_shows(app, page):
    page.goto(f"{app}/?r-pages=8&s-pages=6&memory=6&key-step=4")
    page.get_by_role("button", name="More").click()
    expect(page.locator(".st-key-also-set button")).to_have_count(1)
    page.get_by_role("button", name="key-step: 4").click()
    expect(page).not_to_have_url(re.compile("key-step"))


def test_a_session_lets_go_of_the_scenarios_that_it_has_left():
    def script():
        import weakref

        import streamlit as st

        from engine.runs.scenario import Scenario
        from visualizer.app.views.study.drawing import draw
        from visualizer.app.views.widgets import Controls
        from visualizer.charts.chart import Chart, Target

        shown = st.session_state.setdefault("shown", [])
        scenario = Scenario(memory=5 + len(shown))
        shown.append(weakref.ref(scenario))
        Controls(lambda name: getattr(scenario, name)).number("memory", "Memory")
        chart = Chart("One mark")
        chart.targets, chart.target_texts = [Target(scenario)], ["a mark"]
        draw(chart, jobs_left=len(shown))

    app = AppTest.from_function(script, default_timeout=90)
    for _ in range(10):
        assert not app.run().exception
    gc.collect()
    assert [scenario() for scenario in app.session_state["shown"][:5]] == [None] * 5
