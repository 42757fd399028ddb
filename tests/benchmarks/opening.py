"""How soon each page shows its content, beside a Streamlit page of one `st.write`.

Every visitor has an empty browser cache. A server's first visitor comes as `joinlab` sends one, the
moment that the server answers, or else a few seconds later, as to a classroom's server.
OPENING_PAGES=TEXT measures only the pages with that text in their names.
"""

import os
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks.harness import PLOTS, STAGE, first_paint, streamlit_run, table
from tests.browser import JOINLAB, chromium, serve

ROUNDS = int(os.environ.get("OPENING_ROUNDS", "3"))
LATER_VISITORS, IDLE_SECONDS = 2, 5
BARE, CONTROLS, ONE_CHART = "A bare Streamlit page", "… with three controls", "… with one chart"
# Plain Streamlit pages. The goals are set by the first, and the others show what its parts take.
SCRIPTS = {
    BARE: "st.write('Hello')",
    CONTROLS: "st.selectbox('a', [1]); st.number_input('b'); st.button('c')",
    ONE_CHART: "st.plotly_chart({'data': [{'type': 'bar', 'y': [1, 2, 3]}]})",
}


def found(selector):
    return f"document.querySelector('{selector}')"


CHART = found(".js-plotly-plot .legend")
WHOLE_CHART = f"{CHART} && {found('.finding')}"
# Each page's address, a script that is true once its content shows, and its goal in bare pages.
PAGES = {
    BARE: ("", found("[data-testid=stMarkdown] p"), 1.0),
    CONTROLS: ("", "document.querySelectorAll('input, .stButton button').length === 3", ""),
    ONE_CHART: ("", found(".js-plotly-plot .point"), ""),
    "Replay, its stage": ("", STAGE, 1.5),
    "Replay, its plots": ("", PLOTS, 1.5),
    "Cost": ("cost", found(".cost-working"), 1.5),
    "Compare": ("compare", WHOLE_CHART, 2.0),
    "Skew": ("skew", WHOLE_CHART, 1.5),
    "Plans": ("plans", found(".plans-headline"), 1.5),
    "Plans, PostgreSQL's figures": ("plans?view=postgres", found(".explain-figures"), 1.5),
    "Plans, PostgreSQL's chart": ("plans?view=postgres", found(".js-plotly-plot .point"), 1.5),
    "Lessons": ("lessons", found(".reader a"), 1.5),
    "Lesson 5": ("lessons?lesson=05-grace-hash-join", STAGE, 1.5),
    "Practice": ("practice", found(".practice-question"), 1.5),
}


def one_round(browser, command, path, done):
    """Milliseconds for a first visitor who comes at once, for one who waits, and for later ones."""
    with serve(command) as address:
        at_once = first_paint(browser, f"{address}/{path}", done)
    with serve(command) as address:
        time.sleep(IDLE_SECONDS)
        first, *later = (
            first_paint(browser, f"{address}/{path}", done) for _ in range(1 + LATER_VISITORS)
        )
    return at_once, first, median(later)


def main():
    wanted = os.environ.get("OPENING_PAGES", "")
    rounds = {name: [] for name in PAGES if name in SCRIPTS or wanted in name}
    with chromium() as browser, TemporaryDirectory() as folder:
        script = Path(folder, "plain.py")
        for _ in range(ROUNDS):  # the pages take turns, so that a busy minute slows them all
            for name, times in rounds.items():
                script.write_text(f"import streamlit as st\n{SCRIPTS.get(name, '')}")
                command = streamlit_run(script) if name in SCRIPTS else JOINLAB
                times.append(one_round(browser, command, *PAGES[name][:2]))
    medians = {name: [*map(median, zip(*times, strict=True))] for name, times in rounds.items()}

    def row(name):
        pairs = zip(medians[name], medians[BARE], strict=True)
        return name, *(f"{ms:,.0f} ({ms / bare:.2f})" for ms, bare in pairs), PAGES[name][2]

    header = ["First visitor, at once", f"First, after {IDLE_SECONDS} s", "A later visitor", "Goal"]
    table("Opening a page, ms (times the bare page)", ["", *header], map(row, medians))
