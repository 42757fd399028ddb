"""The Worksheet button: the same two files that `joinlab worksheet` writes."""

import streamlit as st

from engine.costs.books import BookName
from lessons.practice import TOPICS
from lessons.practice.worksheet import LARGEST_SEED, MOST_QUESTIONS, Worksheet
from visualizer.app.player import saver
from visualizer.exports.worksheet import key_html, sheet_html


def worksheet_button(book: BookName) -> None:
    usual = Worksheet()
    with st.popover("Worksheet", icon=":material/print:"):
        row = st.container(horizontal=True)
        seed = row.number_input("Seed", 0, LARGEST_SEED, usual.seed, width=160)
        count = row.number_input("Questions", 1, MOST_QUESTIONS, usual.questions, width=160)
        topics = st.multiselect(
            "Topics", TOPICS, format_func=lambda name: TOPICS[name].title, placeholder="All"
        )
        sheet = Worksheet(seed=seed, questions=count, topics=tuple(topics), book=book)
        row = st.container(horizontal=True)
        for label, make, suffix in (("sheet", sheet_html, ""), ("answer key", key_html, "-key")):
            # A download button would miss a number just typed, and fails if clicked during a rerun.
            if row.button(f"Save the {label}"):
                saver.save_file(f"worksheet-{seed}{suffix}.html", make(sheet).encode())
        st.caption("Open a saved file to print it. The same seed gives the same sheet.")
        saver.show_progress()
