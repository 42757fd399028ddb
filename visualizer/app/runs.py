"""Finished runs, kept so that a rerun of a page does not run the join again."""

from threading import Lock

import streamlit as st
from cachetools import LRUCache, cached

from engine.runs.run import Run, execute
from engine.runs.scenario import Scenario

SHARED_BYTES = 120_000_000


def _bytes(run: Run) -> int:
    """Roughly: the tables with their keys and hashes, the rows on disk, and the trace's entries."""
    tables, stored = (sum(map(len, files)) for files in (run.inputs.files, run.trace.files))
    return 100_000 + 40 * tables + 4 * stored + 1500 * len(run.trace.sections)


_shared_run = cached(LRUCache(SHARED_BYTES, _bytes), lock=Lock())(execute)


def cached_run(scenario: Scenario) -> Run:
    """Visitors share runs on ready-made data. Their own tables stay in their own session."""
    own: Run | None = st.session_state.get("own-run")
    if own is None or own.scenario != scenario:
        own = st.session_state["own-run"] = (execute if scenario.inputs else _shared_run)(scenario)
    return own
