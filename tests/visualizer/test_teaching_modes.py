"""Quiz me, lecture mode, the keyboard and reduced motion, in a real browser."""

import pytest
from playwright.sync_api import expect

from engine.runs.run import execute
from engine.runs.scenario import Scenario
from tests.accessibility import serious_findings
from visualizer.exports.offline import player_html
from visualizer.scene.questions.quiz import Quiz

RUN = execute(Scenario(example="first-spill"))


def open_replay(page, address):
    page.goto(address)
    page.wait_for_selector(".plots[data-step]")
    return page.get_by_role("slider", name="Step")


def expect_step(slider, step):
    expect(slider).to_have_attribute("aria-valuenow", str(step))


@pytest.fixture(params=["app", "export"])
def replay(request, tmp_path):
    """The address of the same run in the app, and in an exported file."""
    if request.param == "app":
        return request.getfixturevalue("app") + "/?example=first-spill"
    path = tmp_path / "replay.html"
    path.write_text(player_html(RUN, range(len(RUN.trace))), encoding="utf-8")
    return path.as_uri()


def test_the_quiz_pauses_asks_and_marks(page, replay):
    slider, quiz = open_replay(page, replay), Quiz(RUN)
    page.get_by_role("button", name="Quiz me").click()
    first = quiz.after(0)
    expect_step(slider, first)
    expect(page.locator(".narration")).to_have_text(quiz.at(first).text)
    assert page.evaluate("document.querySelector('.plots').getBoundingClientRect().bottom") <= 768
    assert not serious_findings(page)

    page.locator(".choices button").nth(quiz.at(first).answer).click()
    expect_step(slider, first + 1)
    expect(page.locator(".verdict")).to_contain_text("Right")

    page.keyboard.press("n")
    second = quiz.after(first)
    expect_step(slider, second)
    page.keyboard.press("b" if quiz.at(second).answer == 0 else "a")
    expect(page.locator(".verdict")).to_contain_text("You chose")
    expect(page.locator(".score")).to_have_text("1 of 2 right")

    page.get_by_label("Speed").select_option("60")
    page.get_by_role("button", name="Play", exact=True).click()
    expect_step(slider, quiz.after(second + 1))
    expect(page.get_by_role("button", name="Play", exact=True)).to_be_visible()

    page.keyboard.press("End")
    page.keyboard.press("n")
    expect(page.locator(".verdict")).to_contain_text("No more questions")


def test_the_quiz_works_on_a_run_too_large_to_send(page, app):
    slider = open_replay(page, app + "/?example=textbook&step=100000")
    quiz, step = Quiz(execute(Scenario(example="textbook"))), 100_000
    for key in "qn":
        page.keyboard.press(key)
        expect_step(slider, step := quiz.after(step))
        expect(page.locator(".narration")).to_have_text(quiz.at(step).text)
        page.keyboard.press("abcde"[quiz.at(step).answer])
        expect(page.locator(".verdict")).to_contain_text("Right")


def test_a_lecture_is_larger_follows_a_clicker_and_keeps_the_future_back(page, replay):
    slider = open_replay(page, replay)

    def sizes():
        font = "node => parseFloat(getComputedStyle(node).fontSize)"
        stage = page.locator(".stage .memory rect").first.bounding_box()["height"]
        return stage, page.locator(".narration").evaluate(font)

    stage, narration = sizes()
    page.get_by_role("button", name="Present").click()
    page.wait_for_function("() => document.fullscreenElement?.matches('.joinlab')")
    assert sizes()[0] > 1.25 * stage and sizes()[1] > 1.5 * narration
    expect(page.locator(".code li").last).to_be_in_viewport()
    expect(page.locator(".plot:visible")).to_have_count(0)
    assert not serious_findings(page)

    for key in ("PageDown", "PageDown", "PageDown", "F5", "PageUp", "z"):
        page.keyboard.press(key)
    expect_step(slider, 2)
    assert sizes()[0] > 1.6 * stage

    page.keyboard.press("i")
    plot = page.locator(".plot:visible")
    expect(plot.locator(".scatterlayer .trace")).to_have_count(2)
    expect(plot).not_to_contain_text(f"= {RUN.cost.io}")
    expect(page.locator(".bands span", has_text="Partition S")).to_be_hidden()
    page.keyboard.press("r")
    expect(plot.locator(".scatterlayer .trace")).to_have_count(3)
    expect(plot).to_contain_text(f"Measured {RUN.io}")
    expect(page.locator(".bands span", has_text="Partition S")).to_be_visible()

    page.evaluate("document.exitFullscreen()")  # as the browser does on Escape
    expect(page.locator(".plot:visible")).to_have_count(3)
    assert sizes() == (stage, narration)


def test_tab_reaches_every_control_and_a_menu_keeps_the_arrow_keys(page, app):
    slider = open_replay(page, app + "/?example=hot-key")
    controls = page.locator(".joinlab :is(button, select, input, [role=slider]):visible")
    controls.first.focus()
    for index in range(controls.count()):
        expect(controls.nth(index)).to_be_focused()
        page.keyboard.press("Tab")
    menu = page.get_by_label("Move by")
    menu.focus()
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(menu).to_have_value("phase")
    page.get_by_label("Go to event").fill("17")
    page.keyboard.press("Enter")
    expect_step(slider, 17)
    expect(slider).to_be_focused()
    expect(page.locator(".narration")).to_have_attribute("aria-live", "polite")


@pytest.mark.parametrize(("motion", "moves"), [("reduce", False), ("no-preference", True)])
def test_reduced_motion_is_respected(page, app, motion, moves):
    page.emulate_media(reduced_motion=motion)
    open_replay(page, app + "/?example=first-spill&step=61")
    flying = page.evaluate(
        """async () => {
            document.querySelector('[aria-label=Forward]').click();
            // Rows set off once the step has been painted.
            await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
            return document.querySelector('.stage').getAnimations({subtree: true}).length;
        }"""
    )
    assert bool(flying) == moves


@pytest.mark.parametrize("keys", ["p", "pfki", "pfkiq"])
def test_a_lecture_names_the_algorithm_and_its_line_and_cuts_no_text(page, app, keys):
    open_replay(page, f"{app}/?example=resident-partition&step=70")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".code h2")).to_be_in_viewport(ratio=1)
    expect(page.locator(".code [aria-current]")).to_be_in_viewport(ratio=1)
    cut = """(all) => all.filter((each) => each.scrollWidth > each.clientWidth + 1
        || each.scrollHeight > each.clientHeight + 2).map((each) => each.textContent)"""
    assert page.locator(".code, .narration, .plot h2, .plot p").evaluate_all(cut) == []
