"""Controls for pages whose settings lie in the address, and not in their widgets."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from engine.common.errors import JoinlabError
from engine.costs.books import BOOKS
from visualizer.app.chrome import show_error

BOOK_TITLES = {name: book.short_title for name, book in BOOKS.items()}
EXCHANGES = {
    "repartition": "Repartition both",
    "broadcast": "Broadcast the build side",
    "shared": "Share one table",
}
_REFUSAL = "refused-change"


def bound(key: str, value: object, changed: Callable[[Any], object]) -> dict[str, Any]:
    """Keywords for a widget that shows `value`, and hands a new one to `changed`."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: changed(st.session_state[key])}


def refuse(error: JoinlabError) -> None:
    """For a callback, whose own message would stand above the page."""
    st.session_state[_REFUSAL] = error


def show_refusal() -> None:
    """Say why the last change was not made, if it was not."""
    if error := st.session_state.pop(_REFUSAL, None):
        show_error(error)


def button_menu(
    key: str, labels: Mapping[str, str], chosen: str, choose: Callable[[str], None]
) -> None:
    """Buttons, not a radio: a click must keep its meaning while the list is reordered."""
    menu = st.container(key=f"button-menu-{key}", gap=None)
    for name, label in labels.items():
        menu.button(
            label,
            key=f"{key}-{name}",
            type="primary" if name == chosen else "tertiary",
            width="stretch",
            on_click=choose,
            args=(name,),
        )
