"""The page around a study: its views, its controls on the left and its answer on the right."""

from collections.abc import Callable, Mapping
from html import escape
from pathlib import Path
from typing import Any, Generic, NamedTuple

import streamlit as st

from engine.common.errors import JoinlabError
from visualizer.app import chrome
from visualizer.app.views.study.address import Own, Study
from visualizer.app.views.study.drawing import open_clicked_run
from visualizer.app.views.study.screen import watch_screen
from visualizer.app.views.widgets import show_refusal


class View(NamedTuple, Generic[Own]):
    title: str
    controls: Callable[[Study[Own]], None]
    show: Callable[[Study[Own]], None]


def show_page(
    own: type[Own], opening: Callable[[Own], Mapping[str, Any]], views: Mapping[str, View[Own]]
) -> None:
    """Only the chosen view is worked out. `own` has a field `view`."""
    open_clicked_run()
    chrome.resuming_top_bar(own.__name__)
    st.html(Path(__file__).with_name("study.css"))
    watch_screen()
    study = Study(own, opening)
    chosen = study.value("view")
    titles = {name: view.title for name, view in views.items()}
    look: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    study.choice(st.segmented_control, "view", "View", titles, **look)
    row = st.container(horizontal=True, wrap=False, gap="medium", key="study")
    with row.container(width=230, gap="xsmall", key="study-controls"):
        views[chosen].controls(study)
        show_refusal()
    with row.container(gap="xsmall", key="study-answer"):
        try:
            views[chosen].show(study)
        except JoinlabError as error:
            chrome.show_error(error)


def look_for(sentence: str) -> None:
    st.html(f"<p class='look-for'>{escape(sentence)}</p>")


def finding(sentence: str) -> None:
    """What the runs on screen have shown."""
    st.html(f"<p class='finding' role='status'>{escape(sentence)}</p>")
