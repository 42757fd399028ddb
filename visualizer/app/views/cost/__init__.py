"""The Cost page: type in a problem, and get its working. The address bar holds the problem."""

from pathlib import Path
from typing import Any

import streamlit as st

from engine.common.errors import JoinlabError
from engine.costs import FORMULAS, Cost, Problem
from engine.costs.backwards import Found
from engine.costs.comparing import Entry, by_book, rank
from engine.costs.questions import Questions
from engine.costs.solver import attempt
from visualizer.app import address, chrome
from visualizer.app.views.cost import fields, sheet, wording
from visualizer.app.views.cost.replay import replay_link
from visualizer.app.views.widgets import button_menu


def show() -> None:
    with chrome.top_bar():
        chrome.start_again_button()
    st.html(Path(__file__).with_name("cost.css"))
    given: dict[str, Any] = {k.replace("-", "_"): text for k, text in address.parameters().items()}
    asked = {name: given.pop(name) for name in Questions.model_fields if name in given}
    try:
        problem = Problem(**given)
    except JoinlabError as error:
        fields.show_form(wording.fields_in([str(error)]), [])
        st.error(chrome.plain(wording.for_page(str(error))))
        return

    outcomes: list[Cost | Found[Any] | JoinlabError] = [
        _reply(problem, name, text) for name, text in asked.items()
    ]
    if not asked or problem.memory or problem.memory_bytes:  # or the memory is what was asked for
        outcomes.append(attempt(problem))
    faults = list(dict.fromkeys(str(each) for each in outcomes if isinstance(each, JoinlabError)))
    replies = [each for each in outcomes if isinstance(each, Found)]
    hints = [line for reply in replies for line in reply.evidence]
    fields.show_form(wording.fields_in(faults), wording.fields_in(hints))
    side, main = st.container(key="cost-answer").columns([1, 2.7], gap="large")
    with side:
        _ranking(problem)
        fields.text("got", "I got another number. Why?")
    with main:
        for reply in replies:
            st.html(sheet.reply(reply))
        for fault in faults:
            st.warning(chrome.plain(wording.for_page(fault)))
        if isinstance(outcomes[-1], Cost):
            _answer(outcomes[-1])


def _ranking(problem: Problem) -> None:
    entries = rank(problem, advanced=st.session_state.get("cost-group") == fields.ADVANCED)
    labels = {entry.name: _ranked(entry) for entry in entries}
    labels |= {name: f"{f.title} of R" for name, f in FORMULAS.items() if f.inputs == 1}
    timed = any(entry.cost and entry.cost.ms is not None for entry in entries)
    st.caption(f"Cheapest first, by formula, in {'time' if timed else 'I/Os'}")
    button_menu(
        "ranking", labels, problem.algorithm, lambda name: address.change({"algorithm": name})
    )


def _ranked(entry: Entry) -> str:
    if entry.cost is None:
        return f"{entry.title} *needs details*"
    return f"{entry.title} **{sheet.price(entry.cost)}**"


def _reply(problem: Problem, name: str, text: Any) -> Found[Any] | JoinlabError:
    try:
        return Questions(**{name: text}).answer(problem)[name]
    except JoinlabError as error:
        return error


def _answer(answer: Cost) -> None:
    heading = st.container(horizontal=True, vertical_alignment="top")
    heading.html(sheet.heading(answer))
    try:
        parameters, remark = replay_link(answer)
    except JoinlabError as error:
        remark = f"No replay. {wording.for_page(str(error))}"
    else:
        with heading:
            chrome.page_link("Replay this", "replay", parameters)
    st.html(sheet.working(answer))
    st.html(sheet.books(by_book(answer.problem), answer.book))
    if remark:
        st.caption(chrome.plain(remark))
