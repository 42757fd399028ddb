"""Asks the browser where the player is.

Stepping does not rerun the page, so the session does not know the step that is in the address.
"""

from functools import cache
from typing import Any

import streamlit as st

_ASK = """
export default function ({ data, setStateValue }) {
  const player = document.querySelector(".joinlab")?.parentElement.joinlab?.player;
  player?.clock.stop();
  setStateValue("step", player?.cursor.step() ?? data.opened_at);
}
"""


def pause_and_ask(key: str, opened_at: int) -> int | None:
    """The player's step, or None until the answer brings a rerun. Each `key` is asked once."""
    answers = st.session_state.get("player-step", {})
    if key not in answers:
        step = st.session_state.get(key, {}).get("step")
        if step is None:
            _component()(key=key, data={"opened_at": opened_at}, on_step_change=lambda: None)
            return None
        answers = st.session_state["player-step"] = {key: step}
    return int(answers[key])


@cache
def _component() -> Any:
    return st.components.v2.component("joinlab_current_step", js=_ASK)
