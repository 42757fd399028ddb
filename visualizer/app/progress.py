"""A student's progress, kept in their browser's localStorage, so that it needs no account.

The record is `{"version": 1, "sections": {section: {entry: any JSON}}}`. A page calls `load` as it
likes, and `save` from a callback. Only changed entries are sent, and the browser applies
them to what it holds at that moment: other entries, sections and tabs lose nothing.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st

VERSION = 1
STORAGE_KEY = "joinlab-progress"
_MOUNT = "progress-sync"


@dataclass
class _Visit:
    token: str = field(default_factory=lambda: uuid4().hex)
    sections: dict[str, dict[str, Any]] | None = None  # as the browser last reported them
    changes: dict[tuple[str, str], dict[str, Any]] = field(default_factory=dict)  # since then
    serial: int = 0
    failed: bool = False


def load(section: str) -> dict[str, Any] | None:
    """The section's entries, or None until the browser answers, which reruns the page.

    Values are whatever the browser held, so check their shape before relying on it.
    """
    visit = _visit()
    if visit.sections is None:
        return None
    entries = dict(visit.sections.get(section, {}))
    for (changed, entry), change in visit.changes.items():
        if changed == section and (change["replaces"] or entry not in entries):
            entries[entry] = change["value"]
    return {entry: value for entry, value in entries.items() if value is not None}


def save(section: str, entries: Mapping[str, Any]) -> None:
    """Set these entries; None removes one. Before the record has loaded, a stored entry wins."""
    visit = _visit()
    for entry, value in entries.items():
        visit.serial += 1
        visit.changes[section, entry] = {
            "section": section,
            "entry": entry,
            "value": json.loads(json.dumps(value, allow_nan=False)),
            "replaces": visit.sections is not None,
            "serial": visit.serial,
        }


def sync(is_needed: bool) -> None:
    """Exchange changes with the browser. A page that can do without is spared most reruns."""
    visit = _visit()
    data = {
        "key": STORAGE_KEY,
        "version": VERSION,
        "token": visit.token,
        "isNeeded": is_needed,
        "changes": list(visit.changes.values()),
    }
    _component()(key=_MOUNT, data=json.dumps(data), on_report_change=_receive)


def warn_if_not_kept() -> None:
    if _visit().failed:
        st.caption(
            "Your progress lasts only for this visit: this browser's storage is off or full, "
            "or holds a record that this version cannot read. That record is left as it is."
        )


def _receive() -> None:
    visit, report = _visit(), st.session_state[_MOUNT].get("report") or {}
    # After a restart, the browser repeats a report that it made to the old server.
    if report.get("token") != visit.token:
        return
    visit.failed = report["failed"]
    if visit.failed:
        visit.sections = visit.sections or {}
        return
    visit.sections = {k: v for k, v in report["sections"].items() if isinstance(v, dict)}
    visit.changes = {k: v for k, v in visit.changes.items() if v["serial"] > report["applied"]}


def _visit() -> _Visit:
    visit: _Visit = st.session_state.setdefault("progress-visit", _Visit())
    return visit


@cache
def _component() -> Any:
    script = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    return st.components.v2.component("joinlab_progress", js=script)
