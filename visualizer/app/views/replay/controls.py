"""The Replay page's controls: data, algorithm and memory, and the rest under More."""

import streamlit as st

from engine.algorithms import ALGORITHMS
from engine.algorithms.operators import OPERATORS
from engine.runs.operator_examples import ALL_EXAMPLES
from engine.runs.scenario import Scenario
from visualizer.app.views.replay import address
from visualizer.app.views.replay.fields import Fields
from visualizer.app.views.replay.more import show_more
from visualizer.app.views.replay.own_tables import open_dialog
from visualizer.app.views.widgets import bound

GENERATED, OWN, BRING = "Generated", "Your tables", "Bring your tables…"
KNOWN = {**ALGORITHMS, **OPERATORS}
# The basic joins, the advanced ones, and then the operators.
IN_ORDER = sorted(KNOWN, key=lambda name: (name in OPERATORS, KNOWN[name].formula.advanced))
EXAMPLE_TITLES = {
    name: f"{KNOWN[algorithm].title}: {example.title}"
    for algorithm in IN_ORDER
    for name, example in ALL_EXAMPLES.items()
    if example.algorithm == algorithm
}


def show_controls(scenario: Scenario) -> None:
    fields = Fields(scenario)
    _data_menu(scenario)
    _algorithm_menu(scenario)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=158):
        st.markdown("M =", width="content")
        fields.number("memory", "Memory, in frames", label_visibility="collapsed", width=124)
    more = st.popover("More", key="more", on_change="rerun")
    if more.open:  # its fields would be most of a rerun's work
        with more:
            show_more(fields)


def _algorithm_menu(scenario: Scenario) -> None:
    def chosen(name: str) -> None:
        example = ALL_EXAMPLES.get(scenario.example or "")
        # A small example's tables suit either the joins or its own operator.
        if example and example.data and (scenario.operator or name in OPERATORS):
            book = scenario.given().get("book")
            address.change(address.DEFAULT, example=KNOWN[name].example, book=book)
        else:
            address.change(scenario, algorithm=name)

    st.selectbox(
        "Algorithm",
        IN_ORDER,
        format_func=lambda name: KNOWN[name].menu_title,
        **bound("option-algorithm", scenario.algorithm, chosen),
        label_visibility="collapsed",
        width=178,
    )


def _data_menu(scenario: Scenario) -> None:
    def chosen(choice: str) -> None:
        if choice == BRING:
            open_dialog(scenario)
        elif choice == GENERATED:
            kept = {name: getattr(scenario, name) for name in ("algorithm", "book")}
            address.change(address.DEFAULT, example=None, r_pages=60, s_pages=40, **kept)
        elif choice == OWN:
            address.change(address.last_own() or scenario)
        else:
            address.change(address.DEFAULT, example=choice, book=scenario.given().get("book"))

    shown = OWN if scenario.inputs else scenario.example or GENERATED
    titles = dict(EXAMPLE_TITLES)
    if shown in titles:  # the box is narrow, and the next one names the algorithm
        titles[shown] = ALL_EXAMPLES[shown].title
    st.selectbox(
        "Data",
        [*[OWN] * bool(address.last_own()), BRING, GENERATED, *EXAMPLE_TITLES],
        format_func=lambda name: titles.get(name, name),
        **bound("data", shown, chosen),
        label_visibility="collapsed",
        width=215,
    )
