"""The Replay page: one run, step by step."""

import streamlit as st

from engine.errors import JoinlabError
from visualizer.chrome import top_bar
from visualizer.player.component import MODULE, player
from visualizer.player.mounting import preload
from visualizer.runs import cached_run
from visualizer.views.replay import address
from visualizer.views.replay.controls import show_controls
from visualizer.views.replay.differences import differences_button
from visualizer.views.replay.share import share_button
from visualizer.views.widgets import show_refusal


def show() -> None:
    preload(MODULE)
    bar, messages = top_bar(), st.container()
    try:
        scenario, step = address.read()
    except JoinlabError:
        with bar:
            show_controls(address.DEFAULT)
        raise
    with bar:
        show_controls(scenario)
    with messages:
        show_refusal()
    run = cached_run(scenario)
    with bar:
        differences_button(run)
        share_button(run, step)
    player(run, "replay", address.identity(scenario), step, link=True, fill=True)
