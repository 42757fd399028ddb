"""What every page shares: navigation, the top bar, and safe ways to show users' text."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from html import escape
from importlib import import_module
from pathlib import Path
from threading import Lock
from types import ModuleType
from typing import Any

import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.options import check_lengths
from visualizer.app import address, garbage, progress, reruns, turns
from visualizer.app.address import PAGES
from visualizer.app.insides import DeltaGenerator

_importing = Lock()


def show_current_page() -> None:
    st.set_page_config(page_title="joinlab", page_icon="🔗", layout="wide")
    st.html(f"<style>{_source('chrome.css', 'bar.css')}</style>")
    script = f"<script class='unseen'>{_source('chrome.js', 'player_keys.js')}</script>"
    st.html(script, unsafe_allow_javascript=True)
    with st.container(key="unseen"):
        address.sync()
        progress.sync(is_needed=address.page() == "practice")
    reruns.begin_page()
    with own_place(address.page(), PAGES, key="page"):
        _show(address.page())


@cache
def view(name: str) -> ModuleType:
    """The module that draws a page. Two threads that import the same library could deadlock."""
    with _importing:
        module = import_module(f"visualizer.app.views.{name}")
        garbage.spare_libraries()
    return module


def own_place(name: str, names: Iterable[str], **look: Any) -> DeltaGenerator:
    """A container for one of several views, of which one is shown at a time.

    Streamlit keeps old elements on screen until a rerun ends. Emptying the other views' places
    first means that nothing of the last view stays while this one is drawn.
    """
    return {each: st.container(**look) if each == name else st.empty() for each in names}[name]


def top_bar(summary: str = "") -> DeltaGenerator:
    """Draw the name and the links. Returns the rest of that row, for the page's own controls.

    On a phone, a page that gives a `summary` has its controls behind a button with that text.
    """
    row: dict[str, Any] = {"horizontal": True, "vertical_alignment": "center", "gap": "xsmall"}
    bar = st.container(key="top-bar", **row)
    links = "".join(_anchor(name.title(), name) for name in PAGES)
    # Where the links do not fit in the row, they are a menu that the browser opens and closes.
    menu = "<button class='pages-button' popovertarget='pages' aria-label='Pages'></button>"
    bar.html(
        f"<nav class='pages'><b class='brand'>joinlab</b>{menu}"
        f"<div id='pages' popover='auto'>{links}</div></nav>",
        width="content",
    )
    if summary:
        bar.html(f"<button class='bar-summary' aria-expanded='false'>{escape(summary)}</button>")
    return bar.container(key="page-controls", horizontal_alignment="right", **row)


def page_link(label: str, name: str, at: address.Parameters) -> None:
    st.html(_anchor(f"{label} →", name, at), width="content")


def start_again_button() -> None:
    icon = ":material/restart_alt:"
    st.button("Start again", type="tertiary", icon=icon, on_click=address.start_again)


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
    """Wrap each page in this. Wrap each fragment or dialog too, as it reruns without its page."""
    try:
        with turns.answering():
            yield
    except JoinlabError as error:
        show_error(error)
    finally:  # even if a newer rerun has stopped this one
        garbage.collect_if_due()


def _anchor(label: str, name: str, at: address.Parameters | None = None) -> str:
    current = " aria-current='page'" * (name == address.page())
    return f"<a class='page-link' href='{escape(address.link(name, at))}'{current}>{label}</a>"


@cache
def _source(*names: str) -> str:
    return "".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)


def _show(name: str) -> None:
    with showing_errors():
        try:
            check_lengths(address.parameters())  # a lesson's name is checked nowhere else
        except JoinlabError:
            address.mark_broken()
            top_bar()
            raise
        view(name).show()
