"""The join that the app was started with: `joinlab --code FILE.py`.

Only the Replay page hands a scenario this code, and only that one file is ever run.
"""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import streamlit as st

from engine.algorithms import ALGORITHMS
from engine.algorithms.mine import FILE_VARIABLE, MINE
from engine.common.limits import MAX_CODE_SECONDS
from engine.runs.run import Run
from engine.runs.scenario import Scenario
from engine.student.child import Child
from engine.student.machine.program import Program
from engine.student.replay.attempt import SORT, is_plain
from engine.student.replay.run import CodeScenario
from visualizer.app import reruns

LOOK_SECONDS = 0.5  # between looks at the file
_JUST_SAVED = "code-just-saved"


def menu_entry() -> dict[str, str]:
    """The Algorithm menu's entry for that file. It is empty if the app was started with none."""
    return {MINE.name: f"Yours: {path.name}"} if (path := _path()) else {}


def with_code(scenario: Scenario) -> Scenario:
    """Add the file's code as it is now. With no file, the scenario will be refused when run."""
    if scenario.algorithm != MINE.name or not (path := _path()):
        return scenario
    return CodeScenario(**scenario.given(), program=Program.read(path), child=_child())


def still_mine(before: Scenario, after: Scenario) -> Scenario:
    """Keep the student's code when other data is chosen, if the code can run on that data."""
    if before.algorithm != MINE.name or not _path() or after.algorithm not in (*ALGORITHMS, SORT):
        return after
    if after.algorithm == SORT and with_code(before).input_count > 1:
        return after
    mine = after.changed(algorithm=MINE.name, how="inner" if after.how != "inner" else None)
    return mine if is_plain(mine) else after


def replay_when_saved(scenario: Scenario) -> None:
    """Call this before `with_code`, so that no save can fall between the two."""
    if scenario.algorithm == MINE.name and _path():
        with st.container(key="code-watch"):
            _watch(_saved())


@st.fragment(run_every=LOOK_SECONDS)
def _watch(shown: tuple[int, int] | None) -> None:
    reruns.hand_over_if_wanted()
    if _saved() != shown:
        st.session_state[_JUST_SAVED] = True
        st.rerun()


def step_to_open(run: Run, step: int) -> int:
    """A save opens the last step, which says if the result is right or why the run stopped."""
    is_saved = st.session_state.pop(_JUST_SAVED, False) and run.algorithm is MINE
    return len(run.trace) - 1 if is_saved else step


def _saved() -> tuple[int, int] | None:
    with suppress(OSError):  # an editor may remove the file for a moment as it saves
        status = os.stat(os.environ[FILE_VARIABLE])
        return status.st_mtime_ns, status.st_size
    return None


def _path() -> Path | None:
    return Path(name) if (name := os.environ.get(FILE_VARIABLE)) else None


@cache
def _child() -> Child:
    return Child(MAX_CODE_SECONDS, quiet=False)
