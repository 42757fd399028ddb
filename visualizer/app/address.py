"""The one owner of the address and of the browser's history, together with address.js.

The session holds the page and its parameters. Streamlit sends an address with each rerun too, but
that one is out of date whenever a reply is on its way. And Streamlit's own calls for pages and
parameters add entries to the history that nobody asked for.

An action is anything that a visitor does which Back should undo.

- An action calls `go`, and address.js adds one entry to the history.
- A page that completes its address calls `settle`, which adds none.
- A click on a link is an action too, so it comes after whatever was typed before it.
- After Back or Forward, address.js reports where the browser has arrived.
"""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

import streamlit as st

from engine.algorithms.mine import FILE_VARIABLE, MINE
from engine.common.options import link_parameters, option_name
from engine.costs.books import BOOKS
from engine.runs.scenario import Scenario
from visualizer.app import progress, reruns

Parameters = dict[str, str]

# Each name is a module of `visualizer.app.views`, and the page's path. The first is at "/".
PAGES = ("replay", "lessons", "practice", "cost", "compare", "skew", "plans")
USUAL_BOOK = next(iter(BOOKS))
_FIRST = Scenario(algorithm=MINE.name) if os.environ.get(FILE_VARIABLE) else Scenario()
OPENINGS = {
    "replay": {"v": "1", **_FIRST.to_link()},
    "cost": {"r-pages": "1000", "s-pages": "500", "memory": "102"},
}
_MOUNT, _HELD = "address", "address-held"
_RECENT = 5  # links in each reply. A newer rerun may stop a reply, so the next one repeats them


@dataclass
class _Held:
    """The address, as the session holds it.

    A newer rerun can stop this one wherever it uses `st.session_state`. These methods never do,
    so a change is never left half made.
    """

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
    watchers: dict[str, Callable[[], None]] = field(default_factory=dict)

    def hold(self, new: Parameters) -> None:
        self.parameters, self.is_broken = dict(new), False
        self.links[self.actions] = link(self.page, new)
        self.links.pop(self.actions - _RECENT, None)

    def note_place(self) -> None:
        if self.is_broken:
            self.last.pop(self.page, None)
        elif self.page != "lessons":  # its link in the top bar always leads to the list of lessons
            self.last[self.page] = dict(self.parameters)

    def act(self, name: str, to: Parameters) -> None:
        self.note_place()
        self.page, self.actions, self.awaits_book = name, self.actions + 1, False
        self.hold(to)

    def arrive(self, name: str, given: Parameters) -> None:
        self.note_place()
        self.page, self.actions, self.links = name, 0, {}
        # A bare address, or a lesson, takes the book that this browser last chose. Any other
        # link that names no book means the usual one, so that it shows everybody the same.
        self.awaits_book = not given or (name == "lessons" and given.get("book") not in BOOKS)
        self.hold({option_name(key): text for key, text in given.items()} or OPENINGS.get(name, {}))


def page() -> str:
    return _held().page


def page_at(path: str) -> str:
    name = path.rstrip("/").rpartition("/")[2]
    return name if name in PAGES else PAGES[0]


def parameters() -> Parameters:
    return dict(_held().parameters)


def entry() -> str:
    """A name for this entry of the history. It changes with each action, and with Back."""
    held = _held()
    return f"{held.token}-{held.arrival}-{held.actions}"


def changed(changes: Mapping[str, object]) -> Parameters:
    """The parameters as they would be after these changes. A value of None removes one."""
    removed = {option_name(name) for name, value in changes.items() if value is None}
    merged = parameters() | link_parameters(changes)
    return {name: text for name, text in merged.items() if name not in removed}


def change(changes: Mapping[str, object]) -> None:
    go(changed(changes))


def go(to: Parameters, name: str | None = None) -> None:
    """One action, which may lead to another page. Outside a callback, call `st.rerun` next."""
    _held().act(name or page(), to)
    reruns.want_page()


def settle(on: Parameters, name: str | None = None) -> None:
    """Complete the address, or move it to another page, in the same entry of the history."""
    if on != parameters():
        _held().page = name or page()
        stay(on)
        st.rerun()


def stay(on: Parameters) -> None:
    """For a callback: a change too slight for an entry in the history."""
    _held().hold(on)


def start_again() -> None:
    go(_opening(page()))


def link(name: str, at: Parameters | None = None) -> str:
    """Relative to any page. With no parameters, it leads to where that page was left."""
    return f"./{'' if name == PAGES[0] else name}?{urlencode(at or {})}".rstrip("?")


def watch(name: str, catch_up: Callable[[], None]) -> None:
    """Have `sync` call `catch_up` in every rerun, since a newer rerun may stop a callback."""
    _held().watchers[name] = catch_up


def mark_broken() -> None:
    """The page could not read this address, so its link in the top bar should not lead here."""
    _held().is_broken = True


def book() -> str:
    """The book that the address names, or else the one last chosen in this browser."""
    return _known_book(parameters().get("book")) or _stored_book()


def remember_book() -> None:
    progress.save_book(book())


def sync() -> None:
    """Exchange news with the browser. Call before anything reads the address."""
    held = _held()
    reports = st.session_state.get(_MOUNT, {})
    for catch_up in list(held.watchers.values()):
        catch_up()
    if not held.page:
        held.arrive(_read(st.context.url or "")[0], st.query_params.to_dict())
    if report := _news(reports.get("arrived"), held.arrival):
        held.arrive(*_read(report["href"]))
        held.arrival = report["number"]
    if report := _news(reports.get("followed"), held.followed):
        held.note_place()
        name, given = _read(report["href"])
        held.act(name, given or held.last.get(name, _opening(name)) | {"book": book()})
        held.followed = report["number"]
    if held.awaits_book:
        held.hold(held.parameters | {"book": _stored_book()})
    data = {
        "token": held.token,
        "arrival": held.arrival,
        "followed": held.followed,
        "entry": entry(),
        "links": list(held.links.items()),
        "pages": PAGES,
    }
    report_to = dict.fromkeys(("on_arrived_change", "on_followed_change"), reruns.want_page)
    _component()(key=_MOUNT, data=data, **report_to)


def _news(report: dict[str, Any] | None, known: int) -> dict[str, Any] | None:
    """The browser's report, if it is new. The player's step is noted in the address being left."""
    if not report or report["token"] != _held().token or report["number"] <= known:
        return None
    if report["step"] and report["step"]["entry"] == entry():
        _held().parameters["step"] = str(report["step"]["number"])
    return report


def _read(href: str) -> tuple[str, Parameters]:
    parts = urlsplit(href)
    return page_at(parts.path), dict(parse_qsl(parts.query, keep_blank_values=True))


def _opening(name: str) -> Parameters:
    return OPENINGS.get(name, {}) | {"book": book()}


def _stored_book() -> str:
    return _known_book(progress.book()) or USUAL_BOOK


def _known_book(name: object) -> str | None:
    return next((known for known in BOOKS if known == name), None)


def _held() -> _Held:
    held: _Held = st.session_state.setdefault(_HELD, _Held())
    return held


@cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return st.components.v2.component("joinlab_address", js=script)
