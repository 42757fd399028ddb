"""Downloads that depend on what was just typed, or that the browser has to draw first.

A job waits in the session until saver.js has done it. A GIF takes several: the browser draws its
frames and sends them back a batch at a time, and then saves the file that Pillow made of them.
"""

import json
import secrets
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.runs.memory_budget import BUDGET
from engine.runs.run import Run
from engine.runs.scenario import Scenario
from visualizer.app.player.mounting import component
from visualizer.exports.frames import frames
from visualizer.exports.steps import GIF_SCALE

PNG_SCALE = 2
_BATCH = 20  # frames; Streamlit hangs up on a message of 25 MB
_JOB, _COMPONENT = "saver-job", "saver"


@dataclass
class _Film:
    name: str
    scenario: Scenario
    steps: range
    steps_per_second: int
    pngs: list[bytes] = field(default_factory=list)


def save_file(name: str, content: bytes) -> None:
    _begin(kind="file", name=name, content=b64encode(content).decode())


def save_frame(name: str, run: Run, step: int) -> None:
    """The name's ending says which kind: svg or png."""
    _begin(kind=name.rpartition(".")[2], name=name, frames=frames(run, [step]), scale=PNG_SCALE)


def save_gif(name: str, run: Run, steps: range, steps_per_second: int) -> None:
    _carry_on(_Film(name, run.scenario, steps, steps_per_second))


def forget_job() -> None:
    st.session_state.pop(_JOB, None)


def show_progress() -> None:
    """Hand the waiting job, if any, to the browser, which says how it is going."""
    if _JOB not in st.session_state:
        return
    job, film = st.session_state[_JOB]
    drawn = st.session_state.get(_COMPONENT, {}).get("drawn")
    if film and drawn and drawn["id"] == job["id"]:
        film.pngs += map(b64decode, drawn["pngs"])
        _carry_on(film)
        job, _ = st.session_state[_JOB]
    data = json.dumps(job, separators=(",", ":"))
    component("saver.js")(key=_COMPONENT, data=data, on_drawn_change=lambda: None)


def _carry_on(film: _Film) -> None:
    done = len(film.pngs)
    if batch := film.steps[done : done + _BATCH]:
        progress = {"done": done, "total": len(film.steps)}
        pictures = frames(BUDGET.run(film.scenario), batch)
        _begin(film, kind="film", frames=pictures, scale=GIF_SCALE, **progress)
    else:
        from visualizer.exports.gif import animate  # only now, as it loads Pillow

        save_file(film.name, animate(film.pngs, film.steps_per_second))


def _begin(film: _Film | None = None, **job: Any) -> None:
    st.session_state[_JOB] = {"id": secrets.token_hex(8), **job}, film
