"""A study's settings: read from the address, and written to it by each control."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.limits import MAX_MEMORY
from engine.common.options import Options, link_parameters, option_name
from engine.common.rounding import ceil_div
from engine.files.links import from_link
from engine.runs.scenario import Scenario
from engine.studies.points import check_is_join
from visualizer.app.views.widgets import BOOK_TITLES, bound, refuse

Own = TypeVar("Own", bound=Options)
Translate = Callable[[Any], Mapping[str, Any]]  # from a control's value to changed options
MAX_PAGES = 25_000
BUILD_SIDES = {"smaller": "the smaller", "left": "R", "right": "S"}


class Study(Generic[Own]):
    """A page's address: a scenario, and `own` options that belong to the page alone."""

    def __init__(self, own: type[Own], opening: Callable[[Own], Mapping[str, Any]]) -> None:
        """`opening` gives the scenario's defaults, which apply unless the link brings data."""
        self._own, self._opening = own, opening
        self.scenario, self.options = self._read(st.query_params.to_dict())
        check_is_join(self.scenario)

    def number(
        self, name: str, label: str, low: int, high: int, value: int | None = None, **look: Any
    ) -> None:
        value = self.value(name) if value is None else value
        st.number_input(
            label, min(low, value), max(high, value), **self._bound(name, value), **look
        )

    def slider(
        self, name: str, label: str, high: float, low: float = 0.0, unset: float = 0.0, **look: Any
    ) -> None:
        """`unset` is shown in place of 0."""
        value = float(self.value(name) or unset)
        st.slider(label, min(low, value), max(high, value), **self._bound(name, value), **look)

    def text(self, name: str, label: str, **look: Any) -> None:
        shown = "".join(link_parameters({name: self.value(name)}).values())
        st.text_input(label, **self._bound(name, shown, lambda text: {name: text or None}), **look)

    def toggle(self, name: str, label: str) -> None:
        st.toggle(label, **self._bound(name, self.value(name)))

    def choice(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        choices: Mapping[Any, str],
        value: Any = None,
        changes: Translate | None = None,
        **look: Any,
    ) -> None:
        """Any widget that takes a list of options. A link's own value is added to them."""
        value = self.value(name) if value is None else value
        if not isinstance(value, list) and value not in choices:
            choices = {**choices, value: str(value)}
        look |= self._bound(name, value, changes)
        widget(label, list(choices), format_func=choices.__getitem__, **look)

    def memory(self) -> None:
        self.number("memory", "Memory M, frames", 3, MAX_MEMORY)

    def book(self) -> None:
        self.choice(st.selectbox, "book", "Book", BOOK_TITLES)

    def sizes(self) -> None:
        if sizes := self._generated_pages():
            for side, column, pages in zip("RS", st.columns(2), sizes, strict=True):
                with column:
                    self.number(f"{side.lower()}_pages", f"{side}, pages", 1, MAX_PAGES, pages)

    def larger_size(self) -> None:
        """For a view in which S is an axis, and R is as large as the larger input."""
        if sizes := self._generated_pages():
            shown = self._bound(
                "r_pages", max(sizes), lambda new: {"r_pages": new, "s_pages": min(new, sizes[1])}
            )
            st.number_input("R, pages", 1, max(MAX_PAGES, *sizes), **shown)

    def _generated_pages(self) -> list[int]:
        if (rows := self.scenario.generated_rows()) is None:
            return []
        per_page = self.scenario.page_sizes(max(rows))
        return [max(ceil_div(count, size), 1) for count, size in zip(rows, per_page, strict=True)]

    def details(self) -> None:
        """The settings that few visitors change."""
        self.book()
        self.choice(st.selectbox, "build", "Build side or outer loop", BUILD_SIDES)
        if rows := self.scenario.generated_rows():
            per_page = self.scenario.page_sizes(max(rows))[0]
            self.number("rows_per_page", "Rows per page", 1, 1000, value=per_page)
            self.number("seed", "Seed", 0, 2**32 - 1)

    def _read(self, parameters: dict[str, str]) -> tuple[Scenario, Own]:
        names = {option_name(name) for name in self._own.model_fields}
        own = self._own(**{name: text for name, text in parameters.items() if name in names})
        rest = {name: text for name, text in parameters.items() if name not in names}
        has_data = rest.keys() & {"example", "tables", "r-rows", "s-rows", "v"}
        return from_link(rest if has_data else link_parameters(self._opening(own)) | rest), own

    def value(self, name: str) -> Any:
        return getattr(self.options if name in self._own.model_fields else self.scenario, name)

    def _bound(self, name: str, value: Any, changes: Translate | None = None) -> dict[str, Any]:
        translate = changes or (lambda new: {name: new})
        return bound(f"study-{name}", value, lambda new: self._write(translate(new)))

    def _write(self, changes: Mapping[str, Any]) -> None:
        """A change that no scenario could follow is refused, and the page stays as it was."""
        merged = st.query_params.to_dict() | link_parameters(changes)
        dropped = {option_name(name) for name, value in changes.items() if value is None}
        parameters = {name: text for name, text in merged.items() if name not in dropped}
        try:
            self._read(parameters)
        except JoinlabError as error:
            refuse(error)
        else:
            # A bare address would bring back the settings that were just removed.
            st.query_params.from_dict(parameters or {"view": self.value("view")})
