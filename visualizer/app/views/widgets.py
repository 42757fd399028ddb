"""Controls. Each shows one setting of the address, and hands over a new value as one action."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.options import Options, link_parameters, option_name
from engine.common.words import clipped
from engine.costs.books import BOOKS
from visualizer.app import address, reruns
from visualizer.app.chrome import plain, show_error

Changes = Mapping[str, Any]  # None puts a setting back to its default

BOOK_TITLES = {name: book.short_title for name, book in BOOKS.items()}
EXCHANGES = {
    "repartition": "Repartition both",
    "broadcast": "Broadcast the build side",
    "shared": "Share one table",
}
SKEWED_SIDES = {"left": "R", "right": "S", "both": "Both"}
_REFUSAL, _TAKERS = "refused-change", "control-takers"


@dataclass
class _Widget:
    """What a control holds in the browser, as far as the server knows."""

    serial: int
    value: Any
    wording: object
    was_used: bool = False


class Controls:
    """Makes a page's controls.

    `value` reads a setting by its name. `change` applies changes, or raises to refuse them.

    Each method takes two optional keywords of ours, and passes the others to Streamlit. `value` is
    shown in place of the setting's. `changes` turns what was entered into the changes to make.
    """

    def __init__(
        self, value: Callable[[str], Any], change: Callable[[Changes], None] = address.change
    ) -> None:
        self.value, self._change = value, change
        self.in_view: set[str] = set()

    def number(
        self, name: str, label: str, low: int | None = None, high: int | None = None, **look: Any
    ) -> None:
        """The limits stretch to include a link's value. Without limits, `change` does the check."""
        value, bound = self._bind(name, label, look)
        limits = () if low is None or high is None else (min(low, value), max(high, value))
        step = 0.1 if isinstance(value, float) else 1
        st.number_input(label, *limits, value=value, **{"step": step, **bound})

    def slider(self, name: str, label: str, high: float, low: float = 0.0, **look: Any) -> None:
        value, bound = self._bind(name, label, look)
        st.slider(label, min(low, value), max(high, value), float(value), **bound)

    def text(self, name: str, label: str, **look: Any) -> None:
        """Emptying it removes the setting. With a `height` it takes several lines."""
        given = look.pop("value") if "value" in look else self.value(name)
        shown = "".join(link_parameters({name: given}).values())
        look = {"value": shown, "changes": lambda text: {name: text.strip() or None}, **look}
        value, bound = self._bind(name, label, look)
        (st.text_area if "height" in look else st.text_input)(label, value, **bound)

    def switch(
        self, name: str, label: str, widget: Callable[..., Any] = st.checkbox, **look: Any
    ) -> None:
        value, bound = self._bind(name, label, look)
        widget(label, value, **bound)

    def choice(
        self,
        name: str,
        label: str,
        titles: Mapping[Any, str],
        widget: Callable[..., Any] = st.selectbox,
        **look: Any,
    ) -> None:
        """Any widget that takes a list of options. A link's own value is added to them."""
        if widget is st.selectbox:
            look["among"] = titles  # a late rerun may bring a choice that is no longer offered
        value, bound = self._bind(name, (label, dict(titles)), look)
        options = list(titles if isinstance(value, list) else {**titles, value: ""})
        by_place = widget in (st.selectbox, st.radio)
        bound |= {"index": options.index(value)} if by_place else {"default": value}
        widget(label, options, format_func=lambda each: titles.get(each, str(each)), **bound)

    def others(self, options: Options, without: Callable[[str], Options]) -> None:
        """Call last. Each option in force that no control shows gets a button to clear it.

        `without` gives the options as they would be with one of them cleared.
        """

        def matters(name: str) -> bool:
            try:
                return bool(getattr(without(name), name) != getattr(options, name))
            except JoinlabError:
                return True

        if hidden := [n for n in options.given() if n not in self.in_view and matters(n)]:
            row = st.container(horizontal=True, gap="xsmall", key="also-set")
            row.caption("Also set. Press to clear:", width="stretch")
            for name in hidden:
                text = "".join(link_parameters({name: self.value(name)}).values())
                row.button(
                    plain(f"{option_name(name)}: {clipped(text, 20)}"),
                    key=f"clear-{name}",
                    icon=":material/close:",
                    on_click=partial(self.apply, {name: None}),
                )

    def apply(self, changes: Changes) -> None:
        """A refusal waits for `show_refusal`, since a callback can write only above the page."""
        try:
            self._change(changes)
        except JoinlabError as error:
            st.session_state[_REFUSAL] = error
            reruns.want_page()
        else:
            if list(changes) == ["book"]:
                address.remember_book()

    def _bind(self, name: str, wording: object, look: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
        """The value to show, and the widget's keywords.

        A widget is left alone while it agrees with the address, so nothing being typed is lost.
        When something else has changed its setting, such as Back, a new widget takes its place:
        the old one would send its old value with the next rerun, and undo that.
        """
        self.in_view.add(name)
        value = look.pop("value") if "value" in look else self.value(name)
        changes = look.pop("changes", lambda new: {name: new})
        among = look.pop("among", None)
        page, widgets = address.page(), st.session_state.setdefault("controls", {})
        held = widgets.setdefault((page, name), _Widget(0, value, wording))
        differs = (held.value, held.wording) != (value, wording)
        if differs and not held.was_used:
            held = widgets[page, name] = _Widget(held.serial + 1, value, wording)
        key = f"option-{name}-{page}-{held.serial}"
        if differs and held.was_used:  # its entry was refused or tidied, and it keeps the focus
            st.session_state[key] = value
        held.value, held.wording, held.was_used = value, wording, False

        def take(new: Any) -> bool:
            if is_offered := among is None or new in among:
                self.apply(changes(new))
            return is_offered

        st.session_state.setdefault(_TAKERS, {})[page, name] = take
        entered = partial(_entered, page, name, key, held)
        address.watch(name, entered)
        return value, {**look, "key": key, "on_change": entered}


def _entered(page: str, name: str, key: str, held: _Widget) -> None:
    """Hand a widget's new value to the control that is now in its place.

    Streamlit keeps each widget's callback until the visitor leaves. So this one looks the control
    up: to hold it would keep every scenario that was ever shown, with its tables.
    """
    new = st.session_state.get(key, held.value)
    if new != held.value and page == address.page() and st.session_state[_TAKERS][page, name](new):
        held.value, held.was_used = new, True


def show_refusal() -> None:
    """Say why the last change was not made, if it was not."""
    if error := st.session_state.pop(_REFUSAL, None):
        show_error(error)


def book_menu() -> None:
    """For the top bar."""
    titles = {name: f"Book: {title}" for name, title in BOOK_TITLES.items()}
    controls = Controls(lambda _: address.book())
    controls.choice("book", "Book", titles, label_visibility="collapsed", width=200)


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
