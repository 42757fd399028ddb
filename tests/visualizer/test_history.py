"""One action is one entry in the browser's history, and Back and Forward restore all of it."""

import re
from itertools import pairwise, permutations

import pytest

import engine
from lessons.practice import Exercise
from tests.browser import far_away
from tests.visualizer.test_compare_and_skew_pages import (
    click_mark,
    enter,
    field,
    parameters,
    settled,
)
from tests.visualizer.test_replay_page import expect_step, open_replay
from tests.waiting import at_rest, expect
from visualizer.app.address import PAGES


@pytest.fixture
def distant(app):
    with far_away(app, 0.25) as address:
        yield address


def follow(page, name):
    page.locator(".st-key-top-bar").get_by_role("link", name=name.title()).click()
    page.wait_for_url(re.compile(rf"/{name.removeprefix(PAGES[0])}(\?|$)"))


def entries(page):
    return page.evaluate("history.length")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option).click()


# Both happen in one tick, so Streamlit sends them as a single request, for the player's fragment.
_ASK_AND_CLICK = """(control) => {
  document.querySelector(".joinlab").parentElement.joinlab.player.cursor.want({ quiz: true });
  control.click();
}"""


@pytest.mark.parametrize(
    ("role", "name", "shows"),
    [
        ("button", "Share", "[role=dialog] code"),
        ("button", "More", "[data-testid=stPopoverBody] input"),
        ("link", "Cost", ".cost-heading"),
        ("option", "Bring your tables", "[role=dialog] [data-testid=stFileUploader]"),
        ("option", "Generated", ".headline:has-text('S has 40')"),
    ],
)
def test_a_click_is_not_lost_when_the_player_asks_at_the_same_time(app, page, role, name, shows):
    open_replay(page, app, "example=first-spill")
    at_rest(page)
    if role == "option":
        page.get_by_role("combobox", name="Data").click()
    page.get_by_role(role, name=name).first.evaluate(_ASK_AND_CLICK)
    at_rest(page)
    expect(page.locator(shows).first).to_be_visible()


def test_back_between_every_pair_of_pages(app, page):
    open_replay(page, app, "example=first-spill&memory=5&step=16")
    page.keyboard.press("ArrowRight")
    for name, label, text in (
        ("cost", "Memory, frames", "42"),
        ("compare", "Memory, frames", "502"),
        ("skew", "Memory, frames", "33"),
    ):
        follow(page, name)
        page.wait_for_url(f"**/{name}?*")
        expect(page.locator(".cost-heading" if name == "cost" else ".finding")).to_be_visible()
        expect(field(page, label)).to_have_value("20" if name == "skew" else "102")
        enter(page, label, text)
        page.wait_for_url(re.compile(f"memory={text}"))
    follow(page, "practice")
    page.wait_for_url(re.compile("seed="))
    question = Exercise(**parameters(page)).question().given[0]

    def expect_page(name):
        expect(page).to_have_url(re.compile(f"{app}/{name.replace('replay', '')}[?]"))
        if name == "replay":
            expect_step(page, 17)
            expect(field(page, "Memory, in frames")).to_have_value("5")
        elif name == "cost":
            expect(field(page, "Memory, frames")).to_have_value("42")
        elif name == "lessons":
            expect(page.get_by_role("heading", name="Lessons")).to_be_visible()
        elif name == "practice":
            expect(page.locator(".practice-question")).to_contain_text(question)
        else:
            memory = "502" if name == "compare" else "33"
            expect(field(page, "Memory, frames")).to_have_value(memory)
        expect(page.get_by_role("alert")).to_have_count(0)

    names = ("replay", "cost", "compare", "skew", "lessons", "practice")
    tour = [names[int(digit)] for digit in "5010203040512131415232425343545"]
    assert set(pairwise(tour)) == set(permutations(PAGES[:6], 2))  # Plans has its own test
    before = entries(page)
    for name in tour[1:]:
        follow(page, name)
        expect_page(name)
    assert entries(page) == before + 30
    for name in reversed(tour[:-1]):
        page.go_back()
        expect_page(name)
    page.go_forward()
    expect_page("replay")
    assert entries(page) == before + 30


def test_back_and_forward_restore_the_step_and_the_controls(app, page):
    open_replay(page, app, "example=hot-key&step=34")
    before = entries(page)
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Why 38 in the end?").click()
    button = page.get_by_role("button", name="Go to step").first
    cause = int(button.inner_text().split()[-1])
    button.click()
    expect_step(page, cause)
    memory = field(page, "Memory, in frames")
    usual = memory.input_value()
    enter(page, "Memory, in frames", "9")
    expect_step(page, 0)
    enter(page, "Memory, in frames", "1")  # refused, so no entry
    expect(page.get_by_role("alert")).to_be_visible()
    expect(memory).to_have_value("9")
    expect(memory).to_be_focused()
    assert entries(page) == before + 1
    moves = page.go_back, page.go_forward
    for move, step, frames in zip(moves * 2, (cause, 0) * 2, (usual, "9") * 2, strict=True):
        move()
        expect_step(page, step)
        at_rest(page)
        expect(memory).to_have_value(frames)
        assert parameters(page)["step"] == str(step)


def test_each_clicked_mark_opens_at_its_own_step(app, page):
    page.goto(f"{app}/skew?view=splits")
    before, steps = entries(page), set()
    for nth in (0, 2):
        settled(page)
        click_mark(page, page.locator(".barlayer .point").nth(nth))
        at_rest(page)
        expect_step(page, parameters(page)["step"])
        steps.add(parameters(page)["step"])
        assert entries(page) == before + 1
        page.go_back()
    assert len(steps) == 2


# Run in the page, since the click is lost only within tens of milliseconds of a move.
MOVE_AND_CLICK = """async (mark) => {
  const { x, y, width, height } = mark.getBoundingClientRect();
  async function fire(type, aside, pause) {
    const at = { clientX: x + width / 2 + aside, clientY: y + height / 2, bubbles: true };
    document.elementFromPoint(at.clientX, at.clientY).dispatchEvent(new MouseEvent(type, at));
    if (pause) await new Promise((done) => setTimeout(done, pause));
  }
  await fire("mousemove", 1, 0);
  await fire("mousemove", 0, 0);
  await fire("mousedown", 0, 70);
  await fire("mouseup", 0, 0);
}"""


def test_a_mark_opens_when_clicked_just_as_the_pointer_stops(app, page):
    page.goto(f"{app}/skew?view=splits")
    settled(page)
    before = entries(page)
    page.locator(".barlayer .point").first.evaluate(MOVE_AND_CLICK)
    at_rest(page)
    expect(page.get_by_role("slider", name="Step")).to_be_visible()
    assert entries(page) == before + 1


@pytest.mark.parametrize("pause", [0, 170])  # between keys: replies land at other moments
def test_typing_on_a_slow_network(distant, page, pause):
    page.goto(f"{distant}/cost")
    field(page, "R, pages").select_text()
    before = entries(page)
    for text in ("201", "401", "31"):
        page.keyboard.type(text, delay=pause)
        page.keyboard.press("Tab")
    io = engine.cost(r_pages=201, s_pages=401, memory=31).io
    expect(page.locator(".cost-heading h2")).to_have_text(f"Grace hash: {io:,} I/Os")
    at_rest(page)
    assert parameters(page).items() >= {"r-pages": "201", "s-pages": "401", "memory": "31"}.items()
    assert entries(page) <= before + 3
    page.go_back()
    expect(field(page, "Memory, frames")).to_have_value("102")


def test_quick_actions_on_a_slow_network_keep_their_order(distant, page):
    open_replay(page, distant, "r-pages=8&s-pages=6&memory=6")
    page.get_by_role("button", name="More").click()
    page.get_by_role("tab", name="Data").click()
    enter(page, "R, in pages", "9")
    enter(page, "S, in pages", "7")
    field(page, "Memory, in frames").fill("5")
    follow(page, "cost")  # with no Enter
    expect(page.locator(".cost-heading")).to_be_visible()
    page.go_back()
    expect(field(page, "Memory, in frames")).to_have_value("5")
    at_rest(page)
    assert parameters(page).items() >= {"r-pages": "9", "s-pages": "7", "memory": "5"}.items()

    enter(page, "Memory, in frames", "4")
    page.go_back()  # before the reply
    at_rest(page)
    at_rest(page)
    expect(field(page, "Memory, in frames")).to_have_value(parameters(page)["memory"])
    assert parameters(page)["memory"] == "6"


def test_a_change_that_takes_long_is_not_lost_to_the_next(app, page):
    open_replay(page, app, "r-pages=8&s-pages=6&rows-per-page=100&memory=30")
    page.get_by_role("button", name="More").click()
    page.get_by_role("tab", name="Data").click()
    enter(page, "R, in pages", "4000")
    enter(page, "S, in pages", "7")
    expect(page).to_have_url(re.compile("r-pages=4000&s-pages=7"))


def test_the_chosen_book_is_the_book_everywhere_but_in_a_link(app, page):
    book = page.get_by_role("combobox", name="Book")
    page.goto(f"{app}/cost")
    choose(page, "Book", "Berkeley")
    for name in ("replay", "compare", "skew", "lessons", "practice"):
        follow(page, name)
        page.wait_for_url(re.compile(f"{app}/{name.replace('replay', '')}[?].*book=berkeley"))
    expect(book).to_have_value("Book: Berkeley")
    choose(page, "Book", "Ullman")
    follow(page, "cost")
    expect(page.locator(".cost-heading")).to_contain_text("Ullman")

    problem = "cost?r-pages=9&s-pages=9&memory=5"
    links = {"cost": "Ullman", problem: "Ramakrishnan", f"{problem}&book=cmu": "CMU"}
    for link, title in links.items():
        page.goto(f"{app}/{link}")
        at_rest(page)
        expect(book).to_have_value(re.compile(title))


def test_back_restores_a_race_and_its_headings_name_a_shared_hash(app, page):
    page.goto(f"{app}/compare?view=race&hash=poor")
    status = page.locator(".race .status").first
    expect(page.locator(".race h2")).to_contain_text(["hash poor", "hash poor"])
    for _ in range(2):
        page.get_by_role("button", name="Forward").click()
    expect(status).to_contain_text("3 of")
    follow(page, "cost")
    expect(page.locator(".cost-heading")).to_be_visible()
    page.go_back()
    expect(status).to_contain_text("3 of")
    enter(page, "First run's frames", "7")
    expect(status).to_contain_text("1 of")


def test_back_returns_to_the_place_in_a_lesson(app, page):
    page.goto(f"{app}/lessons?lesson=05-grace-hash-join")
    expect(page.locator(".joinlab").first).to_be_visible()
    at_rest(page)
    main = page.get_by_test_id("stMain")
    main.evaluate("main => main.scrollTo(0, 300)")
    expect(main).to_have_js_property("scrollTop", 300)
    page.locator(".st-key-top-bar").get_by_role("link", name="Cost").dispatch_event("click")
    page.wait_for_url("**/cost?*")
    expect(page.locator(".cost-heading")).to_be_visible()
    expect(main).to_have_js_property("scrollTop", 0)
    page.go_back()
    expect(main).to_have_js_property("scrollTop", 300)


def test_the_pace_and_the_keys_outlast_a_visit_and_a_choice(app, page):
    open_replay(page, app, "example=first-spill")
    page.get_by_role("button", name="Jump").click()
    page.get_by_label("Speed").select_option("5")
    follow(page, "cost")
    expect(page.locator(".cost-heading")).to_be_visible()
    page.go_back()
    expect(page.get_by_label("Speed")).to_have_value("5")
    choose(page, "Algorithm", "Hybrid hash")
    expect(page.locator(".code h2")).to_contain_text("Hybrid")
    page.keyboard.press("ArrowRight")
    expect_step(page, 1)
