"""What the browser keeps for lessons: how each task was finished."""

from typing import Literal, get_args

import streamlit as st

from lessons.reading.loader import Lesson
from visualizer.app import progress

SECTION = "lessons"
Outcome = Literal["right", "retried", "shown"]


def outcomes(name: str, lesson: Lesson) -> dict[str, Outcome]:
    """By task, for those that are finished."""
    saved = progress.load(SECTION) or {}
    found = {task: saved.get(entry(name, task), "") for task in lesson.tasks}
    return {task: outcome for task, outcome in found.items() if outcome in get_args(Outcome)}


def entry(name: str, task: str) -> str:
    return f"{name}#{task}"


def finish(key: str, outcome: Outcome) -> None:
    """Only the first outcome counts: an answer that was shown cannot then be got right."""
    if (progress.load(SECTION) or {}).get(key) not in get_args(Outcome):
        progress.save(SECTION, {key: outcome})


def forget(name: str, lesson: Lesson) -> None:
    keys = [entry(name, task) for task in lesson.tasks]
    progress.save(SECTION, dict.fromkeys(keys))
    for key in keys:
        st.session_state.pop(key, None)
    # Streamlit empties a field only when it gets a new key.
    st.session_state["lesson-round"] = st.session_state.get("lesson-round", 0) + 1
