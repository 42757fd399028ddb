"""The whole site: how long it takes to build, what a lesson weighs, and how soon it opens."""

import json
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from lessons.course import BUILT_IN, read_course
from tests.benchmarks.harness import (
    baseline_replay_milliseconds,
    first_paint,
    input_to_paint,
    table,
    visitor,
)
from tests.browser import chromium, serve, serve_files

LESSON = "05-grace-hash-join"
USABLE = "document.querySelector('.task') && document.querySelector('.stage .chip')"
DRAWN = "document.querySelector('.lesson') && !document.querySelector('.screen:empty')"
WEIGHT = (
    """() => performance.getEntries().reduce((sum, each) => sum + (each.transferSize ?? 0), 0)"""
)


def build(folder):
    start, before = time.perf_counter(), os.times().children_user
    command = [sys.executable, "-m", "visualizer", "site", folder]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start, os.times().children_user - before
    sizes = [path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()]
    return *seconds, len(sizes), sum(sizes) / 1e6


def kilobytes(browser, site, name, finished=()):
    """All that is fetched for a visitor with an empty cache, who has not scrolled yet."""
    record = {"version": 1, "sections": {"lessons": {f"{name}#{t}": "shown" for t in finished}}}
    with visitor(browser) as page:
        page.add_init_script(f"localStorage['joinlab-progress'] = {json.dumps(record)!r}")
        page.goto(f"{site}/lesson-{name}.html", wait_until="networkidle")
        page.wait_for_function(DRAWN)
        return page.evaluate(WEIGHT) / 1000


def opening(browser, address):
    """The first visit warms the server up, and does not count."""
    return statistics.median([first_paint(browser, address, USABLE) for _ in range(6)][1:])


def marking(browser, address):
    with visitor(browser) as page:
        page.goto(address, wait_until="networkidle")
        dice = Random(0)

        def timed(wrong):
            page.get_by_label("Your answer").first.fill(str(wrong))
            # A fixed pause could fall in step with the caret's blink, which keeps a frame busy.
            page.wait_for_timeout(dice.uniform(200, 1200))
            told = f"document.querySelector('.feedback')?.textContent.includes('Not {wrong}.')"
            return input_to_paint(page, lambda: page.keyboard.press("Enter"), told)

        return statistics.median(map(timed, range(900, 925)))


def main():
    lessons = read_course(BUILT_IN).lessons
    with TemporaryDirectory() as folder:
        table("Building the site", ["Seconds", "Seconds of CPU", "Files", "MB"], [build(folder)])
        with serve_files(folder) as site, chromium() as browser:
            weights = {
                name: kilobytes(browser, site, name, lesson.tasks)
                for name, lesson in lessons.items()
            }
            most = max(weights, key=weights.get)
            row = statistics.median(weights.values()), weights[most], most
            table(
                "A finished lesson, with every replay drawn, in kB",
                ["Median", "Most", "Lesson"],
                [row],
            )
            rerun = baseline_replay_milliseconds(browser)
            with serve() as app:
                addresses = {
                    "Site": f"{site}/lesson-{LESSON}.html",
                    "App": f"{app}/lessons?lesson={LESSON}",
                }
                rows = (
                    (name, opening(browser, address), marking(browser, address), rerun)
                    for name, address in addresses.items()
                )
                header = ["", "Usable", "Enter to verdict", "Baseline rerun"]
                table(f"Lesson {LESSON}, with an empty cache, in ms", header, rows)
