"""Puts the reader in a Streamlit page. It marks answers and keeps progress without the server."""

from functools import cache

import streamlit as st
from pydantic_core import to_json

from engine.files.links import fits_in_link, to_link
from engine.runs.memory_budget import BUDGET
from engine.runs.run import Run
from lessons.reading.loader import Lesson
from visualizer.app import address, reruns
from visualizer.app.chrome import showing_errors
from visualizer.app.player.mounting import component
from visualizer.app.served import PLOTLY, serve
from visualizer.player.folders import READER_SHEETS
from visualizer.reader.host import Host
from visualizer.reader.lessons import replay_at
from visualizer.scene.scene import Json
from visualizer.scene.window import Request, window

_MODULE, _KEY = "reader/app.js", "reader"


class _App(Host):
    """Drawings and images stay in the server's memory, from which every visitor fetches them."""

    is_live = True

    def store(self, name: str, content: bytes) -> str:
        return serve(name, content)

    def lesson_link(self, name: str | None, book: str) -> str:
        return address.link("lessons", ({"lesson": name} if name else {}) | {"book": book})

    def run_link(self, run: Run, step: int) -> str:
        if not fits_in_link(run.scenario):
            return ""
        return address.link("replay", {**to_link(run.scenario), "step": str(step)})


@cache
def host() -> _App:
    return _App()


@st.fragment
def mount(page: Json, lesson: Lesson | None = None, book: str = "") -> None:
    """A replay of a long run asks for its steps a window at a time, as on the Replay page."""
    reruns.hand_over_if_wanted()
    windows = []
    with showing_errors():
        for asked in st.session_state.get(_KEY, {}).get("requests") or []:
            if lesson and asked["page"] == page["href"]:
                windows += _answer(asked, lesson, book)
    text = to_json({**page, "plotly": PLOTLY}).decode()
    data = {"page": text, "windows": to_json(windows).decode()}
    component(_MODULE, *READER_SHEETS)(key=_KEY, data=data, on_requests_change=lambda: None)


def _answer(asked: Json, lesson: Lesson, book: str) -> list[tuple[int, Json]]:
    replay = replay_at(lesson, book, asked["place"])
    if not replay:  # the lesson has been edited since
        return []
    with BUDGET.drawing([run := replay.run]):
        return [(asked["number"], window(run, Request(**asked["request"])))]
