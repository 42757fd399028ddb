"""The one owner of the address and of the browser's history, together with address.js.

The session holds the address, page and all. The one that comes with a rerun is out of date whenever
a reply is on its way, and Streamlit's own pages and parameters add entries that nobody asked for.

- An action calls `go`, and address.js adds one entry to the history.
- A page that completes its address calls `settle`, which adds none.
- A click on a link is an action too, so it comes after whatever was typed before it.
- After Back or Forward, address.js reports where the browser has arrived.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

import streamlit as st

from engine.common.options import link_parameters, option_name
from engine.costs.books import BOOKS
from engine.runs.scenario import Scenario
from visualizer.app import progress

Parameters = dict[str, str]

# Each name is a module of `visualizer.app.views`, and the page's path. The first is at "/".
PAGES = ("replay", "cost", "compare", "skew", "lessons", "practice")
USUAL_BOOK = next(iter(BOOKS))
OPENINGS = {
    "replay": {"v": "1", **Scenario().to_link()},
    "cost": {"r-pages": "1000", "s-pages": "500", "memory": "102"},
}
_BOOK_SECTION = "lessons"  # of the stored progress
_MOUNT, _HELD = "address", "address-held"
_RECENT = 5  # entries sent with each reply, as a reply that is overtaken never arrives


@dataclass
class _Held:
    token: str = field(default_factory=lambda: uuid4().hex[:8])  # tells this session from the last
    page: str = ""
    parameters: Parameters = field(default_factory=dict)
    arrival: int = 0  # the number of the browser's latest report of an arrival
    followed: int = 0  # and of a click on a link
    actions: int = 0  # since that arrival
    links: dict[int, str] = field(default_factory=dict)  # after each of the latest actions
    awaits_book: bool = False
    is_broken: bool = False
    last: dict[str, Parameters] = field(default_factory=dict)  # where each page was left


def page() -> str:
    return _held().page


def parameters() -> Parameters:
    return dict(_held().parameters)


def entry() -> str:
    """Differs after every action, and after every move through the history."""
    held = _held()
    return f"{held.token}-{held.arrival}-{held.actions}"


def changed(changes: Mapping[str, object]) -> Parameters:
    """The parameters as they would be. None removes one."""
    removed = {option_name(name) for name, value in changes.items() if value is None}
    merged = parameters() | link_parameters(changes)
    return {name: text for name, text in merged.items() if name not in removed}


def change(changes: Mapping[str, object]) -> None:
    go(changed(changes))


def go(to: Parameters, name: str | None = None) -> None:
    """One action, which may lead to another page. Outside a callback, call `st.rerun` next."""
    held = _held()
    _note_place()
    held.page, held.actions, held.awaits_book = name or held.page, held.actions + 1, False
    _hold(to)


def settle(on: Parameters) -> None:
    """Complete the address, in the same entry of the history."""
    if on != parameters():
        _hold(on)
        st.rerun()


def start_again() -> None:
    go(_opening(page()))


def link(name: str, at: Parameters | None = None) -> str:
    """Relative to any page. With no parameters, it leads to where that page was left."""
    return f"./{'' if name == PAGES[0] else name}?{urlencode(at or {})}".rstrip("?")


def mark_broken() -> None:
    """The page could not read this address, so its link in the top bar should not lead here."""
    _held().is_broken = True


def book() -> str:
    """The book that the address names, or else the one last chosen in this browser."""
    return _known_book(parameters().get("book")) or _stored_book()


def remember_book() -> None:
    progress.save(_BOOK_SECTION, {"book": book()})


def sync() -> None:
    """Exchange news with the browser. Call before anything reads the address."""
    held = _held()
    reports = st.session_state.get(_MOUNT, {})
    if not held.page:
        _arrive(_read(st.context.url or "")[0], st.query_params.to_dict())
    if report := _news(reports.get("arrived"), held.arrival):
        _note_step(report)
        _note_place()
        held.arrival = report["number"]
        _arrive(*_read(report["href"]))
    if report := _news(reports.get("followed"), held.followed):
        _note_step(report)
        _note_place()
        held.followed = report["number"]
        name, given = _read(report["href"])
        go(given or held.last.get(name, _opening(name)) | {"book": book()}, name)
    if held.awaits_book:
        _hold(held.parameters | {"book": _stored_book()})
    data = {
        "token": held.token,
        "arrival": held.arrival,
        "followed": held.followed,
        "entry": entry(),
        "links": list(held.links.items()),
        "pages": PAGES,
    }
    _component()(
        key=_MOUNT, data=data, on_arrived_change=lambda: None, on_followed_change=lambda: None
    )


def _news(report: dict[str, Any] | None, known: int) -> dict[str, Any] | None:
    is_news = report and report["token"] == _held().token and report["number"] > known
    return report if is_news else None


def _read(href: str) -> tuple[str, Parameters]:
    parts = urlsplit(href)
    name = parts.path.rstrip("/").rpartition("/")[2]
    return name if name in PAGES else PAGES[0], dict(parse_qsl(parts.query, keep_blank_values=True))


def _note_step(report: dict[str, Any]) -> None:
    if report["step"] and report["step"]["entry"] == entry():
        _held().parameters["step"] = str(report["step"]["number"])


def _note_place() -> None:
    held = _held()
    if held.is_broken:
        held.last.pop(held.page, None)
    elif held.page != "lessons":  # whose link leads to the list of lessons
        held.last[held.page] = parameters()


def _arrive(name: str, given: Parameters) -> None:
    held = _held()
    given = {option_name(key): text for key, text in given.items()}
    held.page, held.actions, held.links = name, 0, {}
    # Any other link that names no book means the usual one, for everybody.
    held.awaits_book = not given or (name == "lessons" and not _known_book(given.get("book")))
    _hold(given or _opening(name))


def _hold(new: Parameters) -> None:
    held = _held()
    held.parameters, held.is_broken = dict(new), False
    held.links[held.actions] = link(held.page, new)
    held.links.pop(held.actions - _RECENT, None)


def _opening(name: str) -> Parameters:
    return OPENINGS.get(name, {}) | {"book": book()}


def _stored_book() -> str:
    return _known_book((progress.load(_BOOK_SECTION) or {}).get("book")) or USUAL_BOOK


def _known_book(name: object) -> str | None:
    return next((known for known in BOOKS if known == name), None)


def _held() -> _Held:
    held: _Held = st.session_state.setdefault(_HELD, _Held())
    return held


@cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return st.components.v2.component("joinlab_address", js=script)
