"""The replay, a lesson, a site and the downloads, once each in Firefox and in WebKit."""

import os
import shutil

import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver import Keys

from engine.runs.operator_examples import ALL_EXAMPLES
from lessons import course
from tests.browser import serve_files
from tests.other_browsers import Firefox, WebKit
from visualizer.cli import main
from visualizer.site import pages

pytestmark = pytest.mark.browser

LESSON = "02-buckets-and-collisions"
BLUE = (0, 114, 178)
WRAPPED_CODE = """const lines = [...document.querySelectorAll(".code li")];
return lines.filter((line) => line.offsetHeight > 1.5 * lines[0].offsetHeight).length;"""


@pytest.fixture(scope="module", params=[Firefox, WebKit])
def tab(request, tmp_path_factory):
    if missing := [name for name in request.param.programs if not shutil.which(name)]:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"{missing[0]} was not found: put it on PATH")
    with request.param.start(tmp_path_factory.mktemp("downloads")) as started:
        yield started


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    built_in, folder = tmp_path_factory.mktemp("lessons"), tmp_path_factory.mktemp("site")
    shutil.copy(course.BUILT_IN / f"{LESSON}.md", built_in)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(course, "BUILT_IN", built_in)
        patch.setattr(pages, "QUESTIONS", 1)
        patch.setattr(pages, "ALL_EXAMPLES", {"first-spill": ALL_EXAMPLES["first-spill"]})
        assert main(["site", str(folder)]) == 0
    with serve_files(folder) as address:
        yield address


def expect_step(tab, step):
    """The plots are the last to follow a step."""
    tab.find(f".plots[data-step='{step}'] .barlayer")


def answer_and_come_back(tab, address):
    tab.open(address)
    tab.find(".replay .stage text", "hash table")
    tab.enter(".task input", typed="7 + 4 - 8")  # 11 mod 4
    tab.find(".feedback", "Right: 3")
    tab.open(address)
    tab.find(".feedback", "Right: 3")


def test_the_replay(tab, app):
    tab.open(f"{app}/?example=first-spill&step=80")
    expect_step(tab, 80)
    # WebKit rounds each letter's width to whole pixels, which makes a line of code longer.
    tab.until(lambda: tab.run(WRAPPED_CODE) == 0)
    for key, step in ((Keys.RIGHT, 81), (Keys.END, 187), (Keys.LEFT, 186), (Keys.SPACE, 187)):
        tab.press(key)
        expect_step(tab, step)

    tab.press(Keys.HOME)
    tab.enter("button", "Your turn")
    tab.find(".narration", "key 7")
    tab.until(lambda: tab.find(".stage [aria-label='buffer 1'] rect").click() is None)
    tab.find(".narration", "key 3")
    tab.enter("button", "Stop")

    tab.enter("button", "Present")
    tab.find(".lecture:fullscreen")
    tab.press(Keys.HOME)
    tab.press(Keys.PAGE_DOWN)
    tab.press("p")
    tab.find(".joinlab:not(.lecture, :fullscreen)")
    tab.until(lambda: tab.run("return location.search").endswith("step=1"))

    tab.enter("a[href='./lessons']")
    tab.find(".contents")
    tab.until(lambda: tab.run("return location.pathname") == "/lessons")
    tab.run("history.back()")
    expect_step(tab, 1)


def test_a_lesson(tab, app):
    answer_and_come_back(tab, f"{app}/lessons?lesson={LESSON}")


def test_a_site(tab, site):
    answer_and_come_back(tab, f"{site}/lesson-{LESSON}.html")
    tab.open(f"{site}/examples.html")
    tab.enter(".reader a", "4 frames")
    expect_step(tab, 0)


def test_the_downloads(tab, app):
    def download(row, label):
        tab.enter(f".st-key-share-{row} button", label)
        return tab.saved(f"joinlab-*.{label.lower()}")

    tab.open(f"{app}/?example=first-spill&step=80")
    expect_step(tab, 80)
    tab.enter("button", "Share")
    tab.find("[role=dialog] code", "step=80")
    assert len(pd.read_csv(download("Result", "CSV"))) == 16
    assert 'fill="rgb(0,114,178)"' in download("This-frame", "SVG").read_text("utf-8")
    picture = Image.open(download("This-frame", "PNG")).convert("RGB")
    assert {rgb: area for area, rgb in picture.getcolors(1 << 24)}[BLUE] > 10_000
    tab.open(download("player", "HTML").as_uri())
    expect_step(tab, 80)

    tab.open(f"{app}/practice")
    tab.find(".reader input")
    tab.enter("button", "Worksheet")
    tab.enter("button", "Save the sheet")
    assert "For practice only" in tab.saved("worksheet-*.html").read_text("utf-8")
