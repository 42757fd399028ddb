"""The controls that Compare's views share, and the set that each plot shows."""

from typing import Any

import streamlit as st

from engine.algorithms import ALGORITHMS
from engine.files.links import fits_in_link, to_link
from engine.runs.examples import EXAMPLES
from engine.runs.scenario import Scenario
from visualizer.app.views.compare.options import CompareOptions
from visualizer.app.views.replay.address import last_shown
from visualizer.app.views.study.address import Study

Compare = Study[CompareOptions]
TITLES = {name: algorithm.title for name, algorithm in ALGORITHMS.items()}
GENERATED, OWN = "generated", "own"


def for_all(study: Compare) -> None:
    data(study)
    study.memory()
    stored(study)
    _more(study)


def for_memory(study: Compare) -> None:
    data(study)
    _algorithms(study)
    stored(study)
    _more(study)


def for_size(study: Compare) -> None:
    data(study)
    study.memory()
    _algorithms(study)
    stored(study)
    _more(study)


def for_map(study: Compare) -> None:
    _source(study)
    study.larger_size()
    stored(study)
    study.toggle("index", "R has an index on the key")
    _more(study)


def data(study: Compare) -> None:
    _source(study)
    study.sizes()


def _source(study: Compare) -> None:
    """Sizes to generate, an example, or the visitor's own tables from the link or the replay."""
    scenario = study.scenario
    own = scenario if scenario.inputs else last_shown()
    choices = {GENERATED: "Generated"}
    if own.inputs and fits_in_link(own):
        choices[OWN] = "Your tables"
    choices |= {name: example.title for name, example in EXAMPLES.items()}

    def changes(choice: str) -> dict[str, Any]:
        # Every other setting may have been tuned to the old data, so only the book stays.
        forgotten = dict.fromkeys({*Scenario.model_fields, "tables", "v"} - {"book"})
        if choice == OWN:
            return forgotten | {name.replace("-", "_"): v for name, v in to_link(own).items()}
        return forgotten | {"example": None if choice == GENERATED else choice}

    current = scenario.example or (OWN if scenario.inputs else GENERATED)
    study.choice(st.selectbox, "example", "Data", choices, current, changes)


def stored(study: Compare) -> None:
    study.toggle("r_sorted", "R is stored sorted")
    study.toggle("s_sorted", "S is stored sorted")


def _algorithms(study: Compare) -> None:
    chosen = list(study.options.algorithms)
    study.choice(
        st.multiselect,
        "algorithms",
        "Algorithms",
        TITLES,
        chosen,
        lambda names: {"algorithms": tuple(names) or None},
        wrap=True,
    )


def _more(study: Compare) -> None:
    with st.popover("More", width="stretch"):
        study.details()
