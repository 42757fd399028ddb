"""Makes sure that a control's own rerun of the page is not lost to a fragment's.

A browser sends all that happens in one tick as a single request. If a player asks for more steps
just before a click, Streamlit reruns only the player's fragment. It still calls the
control's callback, which leaves word here, and the fragment then hands over to the page.
"""

import streamlit as st

_WANTED, _PRESSED = "page-is-wanted", "pressed"


def want_page() -> None:
    """For a callback."""
    st.session_state[_WANTED] = True


def note_press(name: str) -> None:
    """For a button's callback. The button itself is true only in the rerun that may be lost."""
    st.session_state[_PRESSED] = name
    want_page()


def was_pressed(name: str) -> bool:
    """True once for each press."""
    return st.session_state.get(_PRESSED) == name and bool(st.session_state.pop(_PRESSED))


def begin_page() -> None:
    st.session_state[_WANTED] = False


def hand_over_if_wanted() -> None:
    """Call first in a fragment that reruns by itself."""
    if st.session_state.get(_WANTED):
        st.rerun()
