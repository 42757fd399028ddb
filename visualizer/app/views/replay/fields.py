"""Widgets that each show one option of the scenario, and run it again when changed."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from engine.common.options import link_parameters
from engine.runs.scenario import Scenario
from visualizer.app.views.replay import address
from visualizer.app.views.widgets import bound


class Fields:
    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario

    def choice(
        self,
        name: str,
        label: str,
        options: Iterable[str],
        title: Callable[[str], str] = str,
        **look: Any,
    ) -> None:
        st.selectbox(label, list(options), format_func=title, **self._bound(name), **look)

    def number(self, name: str, label: str, **look: Any) -> None:
        """Out-of-range values are left to the scenario, whose message says what would work."""
        step = 0.1 if isinstance(getattr(self.scenario, name), float) else 1
        look = {"step": step, **look}
        if "placeholder" in look:  # only these can be cleared
            look["value"] = None
        st.number_input(label, **look, **self._bound(name))

    def text(self, name: str, label: str, **look: Any) -> None:
        shown = "".join(link_parameters({name: getattr(self.scenario, name)}).values())
        st.text_input(label, **self._bound(name, shown), **look)

    def switch(self, name: str, label: str) -> None:
        st.checkbox(label, **self._bound(name))

    def _bound(self, name: str, shown: str | None = None) -> dict[str, Any]:
        def changed(value: object) -> None:
            address.change(self.scenario, **{name: None if value == "" else value})

        value = getattr(self.scenario, name) if shown is None else shown
        return bound(f"option-{name}", value, changed)
