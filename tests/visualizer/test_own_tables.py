"""One's own tables in a real browser, from the dialog to the replay and on into a link."""

import io
import tomllib
from importlib.resources import files
from urllib.parse import parse_qsl, urlencode, urlsplit

import pandas as pd
import pytest

import engine
from engine.common.limits import MAX_FILE_BYTES
from engine.files.links import from_link, to_link
from engine.files.scenario_file import save_scenario
from engine.tables.table import Table

expect = pytest.importorskip("playwright.sync_api").expect

STAFF = "Staff\r\n\r\nName;DEPT\r\nJosé;1\r\nZoë;2\r\nBo;2\r\nCy;\r\n".encode()
DEPTS = b"dept,title\n1.0,Design\n2,Sales\n"


@pytest.fixture
def dialog(page, app):
    page.goto(app)
    return open_dialog(page)


@pytest.fixture
def stranger(browser):
    with browser.new_context() as context:
        yield context.new_page()


def open_dialog(page):
    expect(timeline(page)).to_be_visible()
    page.get_by_role("combobox", name="Data").click()
    page.get_by_role("option", name="Bring your tables").click()
    return page.get_by_role("dialog").filter(has_text="Upload files")


def timeline(page):
    return page.get_by_role("slider", name="Step")


def upload(dialog, side, name, data):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
    dialog.locator(f".st-key-own-file-{side} input[type=file]").set_input_files(file)


def enter(dialog, label, text):
    dialog.get_by_label(label).fill(text)
    dialog.get_by_label(label).blur()


def add_to_key(dialog, **columns):
    for side, column in columns.items():
        dialog.get_by_role("combobox", name=f"Key of {side}").click()
        dialog.page.get_by_role("option", name=column).click()
        dialog.get_by_text("Your tables", exact=True).click()


def join(dialog, button="Join"):
    dialog.get_by_role("button", name=button, exact=True).click()
    expect(dialog).to_be_hidden()


def shown_run(page):
    """The run that the address names, once the player shows as many steps as it has."""
    page.wait_for_function("location.search.includes('tables=')")
    run = engine.execute(from_link(dict(parse_qsl(urlsplit(page.url).query))))
    expect(timeline(page)).to_have_attribute("aria-valuemax", str(len(run.trace) - 1))
    return run


def test_uploaded_files_replay_and_travel_in_the_link(page, dialog, stranger):
    upload(dialog, "R", "staff.csv", STAFF)
    expect(dialog).to_contain_text("all above line 3")
    upload(dialog, "S", "depts.csv", DEPTS)
    expect(dialog).to_contain_text("DEPT = dept is compared as whole numbers")
    join(dialog)
    run = shown_run(page)
    assert sorted(run.result.Name + " " + run.result.title) == [
        "Bo Sales",
        "José Design",
        "Zoë Sales",
    ]

    timeline(page).press("ArrowRight")
    page.wait_for_function("new URLSearchParams(location.search).get('step') === '1'")
    stranger.goto(page.url)
    assert shown_run(stranger).scenario == run.scenario
    expect(timeline(stranger)).to_have_attribute("aria-valuenow", "1")


def test_a_workbook_with_several_sheets_has_a_menu(page, dialog):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        for title, column in (("Summary", "count"), ("Staff", "dept")):
            pd.DataFrame({column: [2, 2], "v": 0}).to_excel(writer, sheet_name=title, index=False)
    upload(dialog, "S", "depts.csv", DEPTS)
    expect(dialog).to_contain_text("depts: 2")
    upload(dialog, "R", "book.xlsx", book.getvalue())
    dialog.get_by_role("combobox", name="Sheet of R").click()
    page.get_by_role("option", name="Staff").click()
    expect(dialog).to_contain_text("2 of 2 rows of R")
    expect(dialog.get_by_role("combobox", name="Sheet of S")).to_have_count(0)
    join(dialog)
    assert shown_run(page).result.title.tolist() == ["Sales", "Sales"]


def test_the_dialog_outlasts_a_change_of_the_screen(page, dialog):
    expect(dialog).to_be_visible()
    page.set_viewport_size({"width": 390, "height": 844})
    page.wait_for_timeout(1000)
    expect(dialog).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(".stage svg")).to_have_attribute("viewBox", "0 0 374 566")


def test_two_lists_of_keys_join_at_one_click(page, dialog):
    dialog.get_by_text("Type keys").click()
    dialog.get_by_label("Keys of R").fill("1, 2, 2")
    dialog.get_by_label("Keys of S").fill("2 2 3")
    join(dialog)
    assert shown_run(page).result_rows == 4


def test_a_mistake_and_a_closed_dialog_keep_what_was_entered(page, dialog):
    upload(dialog, "R", "staff.csv", STAFF)
    expect(dialog).to_contain_text("staff: 4")
    upload(dialog, "S", "bad.csv", b"a,b\n1,2\n3\n")
    expect(dialog).to_contain_text("bad.csv, line 3 has 1 cell")
    dialog.get_by_text("Paste", exact=True).click()
    enter(dialog, "Table R, column names first", "id\tname\n007\tAnn")
    enter(dialog, "Table S, column names first", "id\ttitle\n7\tDesign")
    expect(dialog).to_contain_text("because of leading zeros")

    dialog.get_by_role("button", name="Close").click()
    expect(dialog).to_be_hidden()
    open_dialog(page)
    expect(dialog.get_by_label("Table R, column names first")).to_have_value("id\tname\n007\tAnn")
    dialog.get_by_text("Upload files").click()
    expect(dialog).to_contain_text("staff: 4")


def test_a_key_of_several_columns_with_other_names(page, dialog):
    upload(dialog, "R", "r.csv", b"year,code\n1,a\n1,b\n2,a\n")
    expect(dialog).to_contain_text("r: 3")
    upload(dialog, "S", "s.csv", b"year,tag\n1,a\n2,b\n")
    add_to_key(dialog, R="code", S="tag")
    expect(dialog).to_contain_text("1 of 3 rows of R")
    join(dialog)
    assert shown_run(page).inputs.columns == [("year", "year"), ("code", "tag")]


def test_large_tables_stay_with_their_visitor(page, dialog, stranger):
    keys = [f"secret{n}" for n in range(5_000)]
    tables = tuple(Table(name, pd.DataFrame({"k": keys})) for name in "RS")
    saved = save_scenario(engine.Scenario(inputs=tables), step=1234)
    dialog.get_by_text("Open a scenario").click()
    upload(dialog, "scenario", "a.joinlab.json", saved)
    expect(dialog).to_contain_text("at step 1,234")
    join(dialog, "Open")
    expect(timeline(page)).to_have_attribute("aria-valuenow", "1234")

    stranger.goto(page.url)
    expect(stranger.get_by_role("alert")).to_contain_text("too large to travel")
    expect(timeline(stranger)).to_have_count(0)


def test_new_tables_say_which_settings_they_clear(page, app):
    page.goto(f"{app}/?example=first-spill&memory=5&hash=k+mod+3")
    dialog = open_dialog(page)
    upload(dialog, "R", "staff.csv", STAFF)
    upload(dialog, "S", "depts.csv", DEPTS)
    expect(dialog).to_contain_text("clear what you set for the old ones: hash “k mod 3”.")


def test_names_and_cells_stay_text(page, app):
    markup = "<img src=/fetched>![](/fetched)"
    requests = []
    page.on("request", lambda request: requests.append(urlsplit(request.url).path))
    table = Table(markup, pd.DataFrame({markup: [markup]}))
    page.goto(f"{app}/?{urlencode(to_link(engine.Scenario(inputs=(table, table))))}")
    timeline(page).press("End")
    dialog = open_dialog(page)
    upload(dialog, "R", "![](fetched).csv", f"{markup}\n{markup}!\n".encode())
    expect(dialog).to_contain_text("![](fetched): 1")
    upload(dialog, "S", "s.csv", f"{markup}\n{markup.upper()}!\n".encode())
    expect(dialog.get_by_role("alert")).to_contain_text(markup)
    assert not [path for path in requests if "fetched" in path.lower()]


def test_a_key_that_is_not_chosen_yet_is_no_error(dialog):
    upload(dialog, "R", "r.csv", b"a,b\n1,2\n")
    upload(dialog, "S", "s.csv", b"c,d\nx,y\n")
    expect(dialog).to_contain_text("Now choose each table's key")
    expect(dialog.get_by_role("alert")).to_have_count(0)


def test_the_server_takes_the_largest_file_that_the_engine_does():
    config = tomllib.loads((files("visualizer") / ".streamlit/config.toml").read_text("utf-8"))
    assert config["server"]["maxUploadSize"] * 1_000_000 == MAX_FILE_BYTES


def test_a_stored_scenario_that_cannot_run_opens_to_be_mended(page, dialog):
    prices = pd.DataFrame({"k": ["1", "2", "3"], "price": ["2", "12", "n/a"]})
    tables = Table("Goods", prices), Table("Stock", prices[["k"]])
    stored = engine.Scenario(inputs=tables, on="k", where="R.price < 5")
    dialog.get_by_text("Open a scenario").click()
    upload(dialog, "scenario", "a.joinlab.json", save_scenario(stored, 0))
    expect(dialog).to_contain_text("Goods: 3 rows")
    join(dialog, "Open")
    expect(page.get_by_role("alert")).to_contain_text("'n/a' in column price")

    page.get_by_role("button", name="More").click()
    page.get_by_role("tab", name="Predicate").click()
    page.get_by_role("button", name="Remove it").click()
    expect(timeline(page)).to_be_visible()
    assert shown_run(page).result_rows == 3
    page.keyboard.press("Escape")

    dialog = open_dialog(page)
    dialog.get_by_text("Edit a grid").click()
    expect(dialog).to_contain_text("3 of 3 rows of R have a match in S")
    join(dialog)
    assert shown_run(page).scenario.inputs == tables


def choose(dialog, text):
    dialog.get_by_role("radiogroup").get_by_text(text).click()


def test_open_questions_are_answered_beside_the_preview(page, dialog):
    upload(dialog, "R", "r.csv", "ad,no\nIşık,1\nAyşe,2\n".encode("cp1254"))
    upload(dialog, "S", "s.csv", "Işık,10\nAyşe,20\n".encode())
    choose(dialog, "no row names the columns")
    dialog.get_by_role("button", name="Join", exact=True).click()
    expect(dialog).to_contain_text("Nothing to join yet")
    dialog.get_by_role("combobox", name="Choose the encoding").click()
    page.get_by_role("option", name="cp1254: Ayşe, Işık").click()
    expect(dialog).to_contain_text("r: 2 rows")
    add_to_key(dialog, R="ad", S="column 1")
    expect(dialog).to_contain_text("2 of 2 rows of R")
    join(dialog)
    assert sorted(shown_run(page).result["ad"]) == ["Ayşe", "Işık"]


def test_a_header_can_be_set_unasked(page, dialog):
    dialog.get_by_text("Paste", exact=True).click()
    enter(dialog, "Table R, column names first", "ann,sales\nbob,ops")
    expect(dialog).to_contain_text("R: 1 row")
    dialog.get_by_role("button", name="How it is read").click()
    page.get_by_role("combobox", name="Header row").click()
    page.get_by_role("option", name="none").click()
    expect(dialog).to_contain_text("R: 2 rows")
    expect(dialog).to_contain_text("How it is read: header none")


def test_a_wrong_file_does_not_replace_a_good_one(dialog):
    upload(dialog, "R", "staff.csv", STAFF)
    expect(dialog).to_contain_text("staff: 4")
    upload(dialog, "R", "a.joinlab.json", save_scenario(engine.Scenario()))
    expect(dialog).to_contain_text("a.joinlab.json is a scenario file")
    expect(dialog).to_contain_text("Still using staff.csv")
    expect(dialog).to_contain_text("staff: 4")


def test_escape_keeps_typed_keys(page, dialog):
    dialog.get_by_text("Type keys").click()
    dialog.get_by_label("Keys of R").press_sequentially("1, 2, 6")
    page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()
    expect(open_dialog(page).get_by_label("Keys of R")).to_have_value("1, 2, 6")


def click_cell(dialog, side, row, column):
    grid = dialog.get_by_test_id("stDataFrame").nth("RS".index(side))
    expect(grid.locator("canvas").first).to_be_visible()
    dialog.page.wait_for_timeout(500)  # the canvas gives no sign of having been drawn
    place = {"x": 80 + 100 * column, "y": 50 + 30 * row}
    grid.hover(position=place)
    grid.click(position=place, delay=100)
    expect(grid.get_by_test_id(f"glide-cell-{column + 1}-{row}")).to_have_attribute(
        "aria-selected", "true"
    )


def type_down(page, *cells):
    """At a typist's pace, except that it waits for a busy machine to open each cell's editor."""
    editor = page.locator("#portal textarea")
    for cell in map(str, cells):
        page.keyboard.type(cell[0])
        expect(editor).to_be_focused()
        page.keyboard.type(cell[1:], delay=150)
        page.keyboard.press("Enter", delay=150)
        expect(editor).to_have_count(0)
        page.wait_for_timeout(150)


def test_the_grid_keeps_all_that_is_typed_or_pasted(page, dialog):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    dialog.get_by_text("Edit a grid").click()
    click_cell(dialog, "R", 1, 0)
    type_down(page, *range(11, 21))
    click_cell(dialog, "S", 0, 0)
    page.evaluate(
        "text => navigator.clipboard.writeText(text)", "key\tb\tc\td\te\tf\n20\t2\t3\t4\t5\t6"
    )
    page.keyboard.press("Control+v")
    expect(dialog).to_contain_text("1 of 10 rows of R")
    join(dialog)
    left, right = shown_run(page).scenario.inputs
    assert left.frame.key.tolist() == [*map(str, range(11, 21))]
    assert right.columns == ["key", *"bcdef"]


def test_mending_a_cell_changes_nothing_else(page, app):
    staff = pd.DataFrame({"id": ["1", "2"], "name": ["Ann", " Bo "], "dept": ["2", "2"]})
    depts = pd.DataFrame({"id": ["1", "2"], "title": ["Design", "Sales"]})
    tables = Table("Staff", staff, ["id", "dept"]), Table("Depts", depts, ["id"])
    stored = engine.Scenario(inputs=tables, on="dept=id", hash="k % 3", rows_per_page=1)
    page.goto(f"{app}/?{urlencode(to_link(stored))}")
    for name in ("Anne", "Ann", None):
        before, dialog = page.url, open_dialog(page)
        dialog.get_by_text("Edit a grid").click()
        if name:
            click_cell(dialog, "R", 1, 1)
            type_down(page, name)
        expect(dialog.get_by_test_id("glide-cell-2-1").first).to_have_text(name or "Ann")
        join(dialog)
        if name:
            expect(page).not_to_have_url(before)
        shown = shown_run(page).scenario
        assert shown.inputs[0].frame.name.tolist() == [name or "Ann", " Bo "]
        assert shown.changed(inputs=tables) == stored
    assert shown == stored


def test_the_type_of_a_key_is_asked_in_the_dialog_and_for_a_link(page, dialog, app):
    dialog.get_by_text("Type keys").click()
    for side in "RS":
        enter(dialog, f"Keys of {side}", "3.1, 3.10")
    choose(dialog, "text")
    expect(dialog).to_contain_text("is compared as text")
    join(dialog)
    run = shown_run(page)
    assert run.result_rows == 2

    page.goto(f"{app}/?{urlencode(to_link(run.scenario.changed(key_type=None)))}")
    choose(page, "number")
    expect(timeline(page)).to_be_visible()
    assert shown_run(page).result_rows == 4


def test_the_key_stays_in_sight_below_a_question(page, dialog):
    page.set_viewport_size({"width": 1366, "height": 768})
    dialog.get_by_text("Paste", exact=True).click()
    enter(dialog, "Table R, column", "1,a\n2,b\n3,c\n4,d")
    dialog.get_by_text("no row names the columns").click()
    enter(dialog, "Table S, column", "column 1,x\n1,a")
    expect(dialog.get_by_text("1 of 4 rows of R have a match")).to_be_in_viewport(ratio=1)
    page.set_viewport_size({"width": 390, "height": 844})
    expect(dialog.get_by_text("Open a scenario")).to_be_in_viewport(ratio=1)
