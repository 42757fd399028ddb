"""What every page shares: navigation, the top bar, and safe ways to show text and charts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from types import ModuleType

import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.options import check_lengths
from visualizer.app import garbage
from visualizer.app.insides import DeltaGenerator

# Each name is a module of `visualizer.app.views`, and the page's path. The first is at "/".
PAGES = ("replay", "cost", "compare", "skew", "lessons", "practice")

# No toolbar. Its cloud button would send the chart's data to another host.
PLOT_CONFIG = {"displayModeBar": False, "displaylogo": False, "showSendToCloud": False}
_LEFT_FOR = "left-for-address"


def page(name: str) -> st.Page:
    """A page, for `st.page_link`."""
    return st.Page(
        partial(_show, name), title=name.title(), url_path=name, default=name == PAGES[0]
    )


def show_current_page() -> None:
    st.set_page_config(page_title="joinlab", page_icon="🔗", layout="wide")
    st.html(Path(__file__).with_name("chrome.css"))
    st.html(_script(), unsafe_allow_javascript=True)
    st.navigation([page(name) for name in PAGES], position="hidden").run()


def top_bar() -> DeltaGenerator:
    """Draw the name and the links. Returns the rest of that row, for the page's own controls."""
    bar = st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="top-bar")
    bar.html("<b class='brand'>joinlab</b>", width="content")
    for name in PAGES:
        bar.page_link(page(name))
    return bar.container(
        horizontal=True,
        horizontal_alignment="right",
        vertical_alignment="center",
        gap="xsmall",
        key="page-controls",
    )


def resuming_top_bar(name: str) -> None:
    """For a page whose settings are its address: a bare address brings back the last ones."""
    key = f"{name}-address"
    if top_bar().button("Start again", type="tertiary", icon=":material/restart_alt:"):
        st.query_params.clear()
    elif st.query_params.to_dict() in ({}, st.session_state.get(_LEFT_FOR)):
        st.query_params.from_dict(st.session_state.get(key, {}))
    st.session_state[key] = st.query_params.to_dict()


def switch_page(name: str, parameters: dict[str, str]) -> None:
    # Streamlit gives these to the page that it leaves too, so the browser's Back finds them there.
    st.session_state[_LEFT_FOR] = parameters
    st.switch_page(page(name), query_params=parameters)


def plain(text: str) -> str:
    """Users' text, made safe wherever Streamlit reads Markdown."""
    # The word joiner stops addresses and :emoji: codes, which are found after unescaping.
    return re.sub(
        r"([!-/:-@\[-`{-~])", r"\\\1", re.sub(r"(?<=[:@])(?=\S)|(?<=www)", "\u2060", text)
    )


def show_error(error: JoinlabError) -> None:
    st.error(plain(str(error)))


@contextmanager
def showing_errors() -> Iterator[None]:
    """For a page, and for a fragment or a dialog, which reruns without its page."""
    try:
        yield
    except JoinlabError as error:
        show_error(error)
    finally:  # a control may have cut it short
        garbage.collect_if_due()


@cache
def _script() -> str:
    source = Path(__file__).with_name("chrome.js").read_text(encoding="utf-8")
    return f"<script class='unseen'>{source}</script>"


@cache
def _view(name: str) -> ModuleType:
    view = import_module(f"visualizer.app.views.{name}")
    garbage.spare_libraries()
    return view


def _check_address() -> None:
    """Some parameters, such as a lesson's name, are no field of any options."""
    try:
        check_lengths(st.query_params.to_dict())
    except JoinlabError:
        top_bar()
        raise


def _show(name: str) -> None:
    with showing_errors():
        _check_address()
        _view(name).show()
