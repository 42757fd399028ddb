"""Puts the player or a race in a Streamlit page, and answers its requests for windows.

Streamlit keeps a fragment's arguments for minutes after its tab has closed, so none is a run.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import streamlit as st

from engine.runs.memory_budget import BUDGET, RunSource
from engine.runs.run import Run
from engine.runs.scenario import Scenario
from engine.runs.second_process import SECOND_PROCESS
from visualizer.app import address, reruns
from visualizer.app.chrome import showing_errors
from visualizer.app.player.mounting import component
from visualizer.app.served import PLOTLY
from visualizer.player.folders import PLAYER_SHEETS
from visualizer.scene import race as racing
from visualizer.scene.drawing.layout import USUAL
from visualizer.scene.scene import Json, overview
from visualizer.scene.window import WHOLE_RUN, Request, window_text

_PLAYER = "streamlit.js", *PLAYER_SHEETS
_RACE = "race.js", "player.css", "stage.css", "race.css"

# A class opens the same link, so a run keeps the window at which it was last opened.
_openings: WeakKeyDictionary[Run, tuple[Request, str]] = WeakKeyDictionary()


def opening_step() -> int:
    """Where the address says that the page's player or race opens."""
    given: dict[str, Any] = address.parameters()
    return Request(step=given.get("step", 0)).step


@st.fragment
def player(source: RunSource, key: str, identity: str, step: int = 0, **options: Any) -> None:
    """Show a run from `step`. It starts again whenever `identity` changes.

    `options` are those of `createPlayer` in player.js. With `address.entry()` as `entry`, the step
    is kept in the address.
    """
    with showing_errors():
        run = source()
        data = {"overview": overview(run), "options": options, "plotly": PLOTLY}
        _mount(_PLAYER, key, identity, step, [run], partial(_window, run), data)


@st.fragment
def race(scenarios: Sequence[Scenario], names: Sequence[str], stop: int, entry: str) -> None:
    with showing_errors():
        runs: list[Run] = []
        for scenario in scenarios:
            runs.append(BUDGET.run(scenario, beside=runs))
        identity = f"{hash(tuple(scenarios))}:{entry}"
        data = {"overview": racing.overview(runs, names), "options": {"entry": entry}}
        answer = partial(_drawn, racing.window_text, runs)
        _mount(_RACE, "race", identity, stop, runs, answer, data)


def _mount(
    files: tuple[str, ...],
    key: str,
    identity: str,
    step: int,
    runs: Sequence[Run],
    answer: Callable[[Request], str],
    data: Json,
) -> None:
    reruns.hand_over_if_wanted()
    asked = dict(st.session_state.get(key, {}).get("request") or {})
    # Another run will most likely be drawn as the last was, which saves the browser asking.
    canvas = st.session_state.get(f"{key}-canvas") or _guess()
    is_current = asked.pop("identity", None) == identity
    request = Request(**asked) if is_current else Request(step=step, canvas=canvas)
    st.session_state[f"{key}-canvas"] = request.canvas
    # A rerun for any other reason sends the same window, which the browser then ignores.
    sent = st.session_state.get(f"{key}-sent")
    if not sent or sent[0] != (identity, request):
        with BUDGET.drawing(runs):
            sent = st.session_state[f"{key}-sent"] = (identity, request), answer(request)
    data = {**data, "identity": identity, "window": sent[1]}
    component(*files)(key=key, data=data, on_request_change=lambda: None)


def _guess() -> str:
    """The canvas that a first visit is likely to want. Phones say that they are."""
    return "phone" if "Mobi" in st.context.headers.get("User-Agent", "") else USUAL


def _window(run: Run, request: Request) -> str:
    if request.serial:
        return _drawn(window_text, [run], request)
    opening = _openings.get(run)
    if not opening or opening[0] != request:
        opening = _openings[run] = request, _drawn(window_text, [run], request)
    return opening[1]


def _drawn(window: Callable[..., str], runs: Sequence[Run], request: Request) -> str:
    draw = partial(window, request=request)
    # A few steps of a large run are drawn sooner than the second process could make that run.
    is_long_job = request.ahead or all(len(run.trace) <= WHOLE_RUN for run in runs)
    return SECOND_PROCESS.on_runs(draw, *runs) if is_long_job else draw(*runs)
