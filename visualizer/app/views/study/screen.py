"""Asks the browser what kind of screen it has, since a chart is laid out in Python."""

from functools import cache
from typing import Any

import streamlit as st

from visualizer.charts.fitting import LAPTOP, Screen

_KEY = "screen"
# chrome.css decides. A laptop is assumed, so it sends nothing and costs no rerun.
_ASK = """
export default function ({ data: known, setStateValue }) {
  function report() {
    const style = getComputedStyle(document.documentElement);
    const now = ["--scale", "--narrow"].map((name) => Number(style.getPropertyValue(name)));
    if (!now[0]) requestAnimationFrame(report); // the style sheet is still on its way
    else if (String(now) !== String(known)) setStateValue("kind", (known = now));
  }
  window.onresize = report;
  report();
  return () => (window.onresize = null);
}
"""


def watch_screen() -> None:
    """Call once, before any chart is drawn."""
    if kind := st.session_state.get("screen-watcher", {}).get("kind"):
        st.session_state[_KEY] = Screen(float(kind[0]), bool(kind[1]))
    scale, narrow = screen()
    _component()(key="screen-watcher", data=[scale, int(narrow)], on_kind_change=lambda: None)


def screen() -> Screen:
    known: Screen = st.session_state.get(_KEY, LAPTOP)
    return known


@cache
def _component() -> Any:
    return st.components.v2.component("joinlab_screen", js=_ASK)
