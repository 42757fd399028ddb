"""The Replay page's controls: data, algorithm and memory, and the rest under More."""

from functools import partial

import streamlit as st

from engine.algorithms import ALGORITHMS
from engine.algorithms.mine import MINE
from engine.algorithms.operators import OPERATORS
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.runs.scenario import Scenario
from visualizer.app import reruns
from visualizer.app.chrome import top_bar
from visualizer.app.insides import DeltaGenerator
from visualizer.app.views.replay import shown
from visualizer.app.views.replay.more import show_more
from visualizer.app.views.replay.own_code import menu_entry
from visualizer.app.views.replay.own_tables import open_dialog
from visualizer.app.views.widgets import Changes, Controls

GENERATED, OWN, BRING = "Generated", "Your tables", "Bring your tables…"
KNOWN = {**ALGORITHMS, **OPERATORS}
IN_ORDER = sorted(KNOWN, key=lambda name: KNOWN[name].formula.advanced)
EXAMPLE_TITLES = {
    name: f"{KNOWN[algorithm].menu_title}: {example.title}"
    for algorithm in IN_ORDER
    for name, example in ALL_EXAMPLES.items()
    if example.algorithm == algorithm
}


def bar_for(scenario: Scenario) -> DeltaGenerator:
    """The top bar with the controls. Returns their row, for the buttons that need a run."""
    bar = top_bar(f"{scenario.definition.title}, {scenario.memory:,} frames")
    with bar:
        _show_controls(scenario)
    if reruns.was_pressed(BRING):
        open_dialog(scenario)
    return bar


def _show_controls(scenario: Scenario) -> None:
    fields = Controls(partial(getattr, scenario), shown.change)
    _data_menu(fields, scenario)
    _algorithm_menu(fields, scenario)
    # bar.css writes "Memory:" and "frames" around the number.
    fields.number("memory", "Memory, in frames", label_visibility="collapsed")
    more = st.popover("More", key="more", on_change=reruns.want_page)
    if more.open:  # its fields would be most of a rerun's work
        with more:
            show_more(fields, scenario)


def _algorithm_menu(fields: Controls, scenario: Scenario) -> None:
    def changes(name: str) -> Changes:
        example = ALL_EXAMPLES.get(scenario.example or "")
        if name not in KNOWN:  # the student's own
            fresh = {"inputs": None, "example": MINE.example} if scenario.operator else {}
            return {**fresh, "algorithm": name, "how": "inner", "where": None}
        # A small example's tables suit either the joins or its own operator.
        if example and example.data and (scenario.operator or name in OPERATORS):
            return {"inputs": None, "example": KNOWN[name].example}
        return {"algorithm": name}

    titles = menu_entry() | {name: KNOWN[name].menu_title for name in IN_ORDER}
    if scenario.definition.formula.advanced:  # the box is too narrow to say so
        titles[scenario.algorithm] = scenario.definition.title
    fields.choice("algorithm", "Algorithm", titles, changes=changes, label_visibility="collapsed")


def _data_menu(fields: Controls, scenario: Scenario) -> None:
    def changes(choice: str) -> Changes:
        if choice == BRING:
            reruns.note_press(BRING)
            return {}
        if choice == GENERATED:
            return {"inputs": None, "r_pages": 60, "s_pages": 40, "algorithm": scenario.algorithm}
        if choice == OWN:
            return (shown.last_own() or scenario).given()
        return {"inputs": None, "example": choice}

    chosen = OWN if scenario.inputs else scenario.example or GENERATED
    titles = {name: name for name in [*[OWN] * bool(shown.last_own()), BRING, GENERATED]}
    titles |= EXAMPLE_TITLES
    if chosen in EXAMPLE_TITLES:  # the box is narrow, and the next one names the algorithm
        titles[chosen] = ALL_EXAMPLES[chosen].title
    fields.choice(
        "example", "Data", titles, value=chosen, changes=changes, label_visibility="collapsed"
    )
