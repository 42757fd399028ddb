"""The Lessons page: the list of lessons, or the one that the address names."""

import os
from html import escape
from pathlib import Path

import streamlit as st

from engine.common.errors import JoinlabError
from engine.common.words import unknown
from lessons.course import BUILT_IN, FOLDER_VARIABLE, Course, read_course
from visualizer.app import address, progress
from visualizer.app.chrome import show_error, top_bar
from visualizer.app.views.lessons import contents
from visualizer.app.views.lessons.reader import show_lesson
from visualizer.app.views.widgets import book_menu


def show() -> None:
    st.html(Path(__file__).with_name("lessons.css"))
    with top_bar():
        book_menu()
    with st.container(key="lesson-storage"):
        progress.warn_if_not_kept()
    with st.container(key="lesson", horizontal_alignment="center"):
        try:
            _show_address(_courses(), address.book())
        except JoinlabError as error:
            show_error(error)
            st.html(f"<p class='prose'><a href='{escape(contents.link())}'>All lessons</a></p>")


def _courses() -> dict[str, Course]:
    folder = os.environ.get(FOLDER_VARIABLE)
    own = {"From your lecturer": read_course(Path(folder), "own/")} if folder else {}
    return {**own, "How databases join tables": read_course(BUILT_IN)}


def _show_address(courses: dict[str, Course], book: str) -> None:
    name = address.parameters().get("lesson")
    if name is None:
        contents.show(courses)
        return
    for course in courses.values():
        if name in course.mistakes:
            raise course.mistakes[name]
        if name in course.lessons:
            show_lesson(course, name, book)
            return
    raise unknown("lesson", name, [each for c in courses.values() for each in c.lessons])
