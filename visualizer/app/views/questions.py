"""Asking the visitor what their input leaves open, and reading uploads with their answers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from engine.common.errors import Ambiguous, JoinlabError
from engine.files.grid import Loaded
from engine.files.options import DETECTED, ReadOptions
from engine.files.reading import read_bytes
from visualizer.app.chrome import plain

_MOST_RADIO_CHOICES = 5


def ask(doubt: Ambiguous, key: str, remember: bool = True) -> str | None:
    """The chosen value of its setting. Nothing is chosen at first."""
    short = len(doubt.choices) <= _MOST_RADIO_CHOICES

    def title(value: str) -> str:
        text = f"{value}: {doubt.choices[value]}"
        return plain(text) if short else text  # only a radio's choices are Markdown

    box = st.container(border=True, gap="xsmall")
    box.markdown(plain(re.split(r"\sSet [\w-]+ to[: ]", str(doubt))[0]))
    choose: Any = box.radio if short else box.selectbox
    answer: str | None = choose(
        f"Choose the {doubt.setting.replace('_', ' ')}",
        list(doubt.choices),
        index=None,
        format_func=title,
        key=f"answer-{key}-{doubt.setting}-{hash(tuple(doubt.choices.items()))}",
        persist_state="session" if remember else None,
    )
    return answer


def read_asking(
    read: Callable[[ReadOptions], Loaded], key: str, reading: ReadOptions = DETECTED
) -> tuple[Loaded | None, bool]:
    """The table, and whether it is settled. Until it is, the plainest reading can be previewed.

    A question stays on screen once answered, so that the answer can be changed.
    """
    try:
        return read(reading), True
    except Ambiguous as raised:
        doubt = raised
    if answer := ask(doubt, key):
        return read_asking(read, key, reading.changed(**{doubt.setting: answer}))
    try:
        return read(reading.changed(**{doubt.setting: next(iter(doubt.choices))})), False
    except JoinlabError:
        return None, False


@dataclass
class UploadedTable:
    """A file in the visitor's session. It is read again only for other settings."""

    data: bytes
    name: str
    id: str
    contents: object = None  # a workbook's sheets, or a scenario
    refusals: dict[object, JoinlabError] = field(default_factory=dict)
    latest: dict[object, Loaded] = field(default_factory=dict)

    def read(self, reading: ReadOptions, sheet: str | None = None) -> Loaded:
        if (way := (sheet, reading)) not in self.latest and way not in self.refusals:
            # The outcome is kept inside the block, as a click may cut the page short at its end.
            with st.spinner(plain(f"Reading {self.name}…"), show_time=True):
                try:
                    self.latest = {way: read_bytes(self.data, self.name, sheet, reading)}
                except JoinlabError as error:
                    self.refusals[way] = _bare(error)
        if way in self.refusals:
            raise _bare(self.refusals[way])
        return self.latest[way]


def _bare(error: JoinlabError) -> JoinlabError:
    """A copy with no traceback, which would keep the half-read table in memory."""
    if isinstance(error, Ambiguous):
        return Ambiguous(str(error), error.setting, error.choices)
    return JoinlabError(str(error))
