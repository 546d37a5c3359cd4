"""Slips of the hand, slow saves and stale tabs lose nothing, and nothing happens unnamed."""

from playwright.sync_api import expect

from memlora import clock, kinds
from memlora.actions import explicit
from memlora.models.toolkit import Toolkit
from memlora.store import events
from memlora.store.notes import Notes
from memlora.ui.listing import PAGE_SIZE
from tests.corrections.desk import state
from tests.ui.stock import confirmed, memory, put, texts
from tests.ui.tab import draft, press, row, saving_slowly, selected, told, visit, words


def gates(store, count):
    """Return the ids of `Gate 0 opens.` and so on, as the page lists them."""
    with store.transaction():
        return [put(store, f"Gate {n} opens.", days_ago=n) for n in range(count)]


def forgotten(store, ids):
    return [n for n, each in enumerate(ids) if memory(store, each)["status"] == kinds.FORGOTTEN]


def test_keys_act_on_the_row_that_looks_selected(page, address, shown):
    ids = gates(shown, 40)
    visit(page, address)

    press(page, "?", "f")  # The list of keys covers the rows, so a key only closes it.
    row(page, ids[2]).hover()
    press(page, "f")
    expect(told(page)).to_have_text("Forgot “Gate 2 opens.”")
    expect(words(page)).to_have_count(39)

    row(page, ids[30]).locator(".words").click()
    page.wait_for_url("**/memory/*")
    page.mouse.move(0, 0)
    page.go_back()
    expect(selected(page)).to_have_text("Gate 30 opens.")
    expect(selected(page)).to_be_in_viewport()
    press(page, "f")
    expect(told(page)).to_have_text("Forgot “Gate 30 opens.”")
    expect(words(page)).to_have_count(38)

    page.evaluate("scrollTo(0, 0)")
    press(page, "f")
    expect(told(page)).to_contain_text("out of sight")
    expect(selected(page)).to_be_in_viewport()
    assert forgotten(shown, ids) == [2, 30]


def test_a_double_click_forgets_one(page, address, shown):
    ids = gates(shown, 3)
    visit(page, address)
    row(page, ids[0]).get_by_role("button", name="Forget").hover()

    page.mouse.down()
    page.mouse.up()
    expect(words(page)).to_have_count(2)  # The next row's button is now under the pointer.
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)

    press(page, "p")  # Changes go in order, so this one's answer comes after any other.
    expect(told(page)).to_have_text("Pinned “Gate 1 opens.”")
    assert forgotten(shown, ids) == [0]


def test_one_undo_too_many_is_named_and_can_be_redone(page, address, shown):
    gates(shown, 1)
    visit(page, address)
    press(page, "+")
    page.keyboard.type("Never use eval.\n")
    expect(selected(page)).to_have_text("Never use eval.")

    press(page, *"jfuu")
    expect(told(page)).to_have_text("Undid remember: “Never use eval.”")
    assert texts(shown) == ["Gate 0 opens."]

    page.locator("#toast").get_by_role("button", name="Redo").click()
    expect(told(page)).to_have_text("Redid remember: “Never use eval.”")
    expect(words(page)).to_have_text(["Never use eval.", "Gate 0 opens."])
    press(page, "Shift+U")
    expect(told(page)).to_have_text("Redid forget: “Gate 0 opens.”")
    assert texts(shown) == ["Never use eval."]


def test_a_draft_outlives_other_changes_and_a_search(page, address, shown):
    ids = gates(shown, 3)
    visit(page, address)
    press(page, "e")
    page.keyboard.type(" At six")

    row(page, ids[1]).get_by_role("button", name="Forget").click()
    expect(words(page)).to_have_count(2)
    expect(draft(page)).to_have_value("Gate 0 opens. At six")
    page.get_by_role("searchbox").fill("zebra")
    expect(page.get_by_text("Nothing matches")).to_be_visible()

    draft(page).press("Enter")
    expect(told(page)).to_contain_text("Saved “Gate 0 opens. At six”")
    assert memory(shown, ids[0])["text"] == "Gate 0 opens. At six"


def test_keys_during_a_save_all_count(page, address, shown):
    ids = gates(shown, 4)
    visit(page, address)

    with saving_slowly(shown):
        press(page, *"ffpje")
        page.keyboard.type(" At six")
        assert forgotten(shown, ids) == []
    expect(words(page)).to_have_count(2)
    page.keyboard.type(" sharp.")
    with saving_slowly(shown):
        press(page, "Enter", "i")  # It leaves the page only once all is saved.

    page.wait_for_url("**/inbox")
    assert forgotten(shown, ids) == [0, 1]
    assert memory(shown, ids[2])["trust"] == kinds.CONFIRMED
    assert memory(shown, ids[3])["text"] == "Gate 3 opens. At six sharp."


def test_a_later_success_does_not_hide_a_refusal(page, address, shown):
    gates(shown, 2)
    visit(page, address)

    with saving_slowly(shown):
        press(page, "e")
        draft(page).fill("word " * 100)
        press(page, "Enter", "j", "f")

    expect(told(page)).to_have_text("Forgot “Gate 1 opens.”")
    expect(words(page)).to_have_count(1)
    expect(page.get_by_role("alert")).to_contain_text("at most 400 characters")
    expect(draft(page)).to_have_value("word " * 100)


def test_a_stale_token_is_told_and_the_draft_can_still_be_saved(page, address, shown):
    (gate,) = gates(shown, 1)
    page.clock.install()
    visit(page, address)
    (cookie,) = page.context.cookies()
    page.context.add_cookies([cookie | {"value": "of-an-earlier-run"}])

    press(page, "e")
    page.keyboard.type(" At six.\n")
    expect(page.get_by_role("alert")).to_contain_text("token is missing or out of date")
    page.clock.fast_forward(60_000)
    expect(page.get_by_role("alert")).to_be_visible()
    expect(draft(page)).to_have_value("Gate 0 opens. At six.")

    page.request.get(address)  # As another tab would, it shares this one's cookies.
    draft(page).press("Enter")
    expect(words(page)).to_have_text(["Gate 0 opens. At six."])
    expect(page.get_by_role("alert")).to_be_hidden()
    assert memory(shown, gate)["text"] == "Gate 0 opens. At six."


def test_a_change_that_reaches_no_server_is_told_and_its_row_returns(page, address, shown):
    gates(shown, 2)
    visit(page, address)
    page.route("**/change", lambda route: route.abort())

    press(page, "f")

    expect(page.get_by_role("alert")).to_contain_text("memlora ui has stopped")
    expect(selected(page)).to_have_text("Gate 0 opens.")


def test_a_search_for_an_id_puts_that_memory_first(page, address, shown):
    wanted = put(shown, "Deploy on Fridays.", id="42ab17" + "0" * 10, days_ago=9)
    put(shown, "Commit 42ab17 fixed 42 of 17 bugs.")
    visit(page, address)

    press(page, "/")
    page.keyboard.type(f"{wanted[:6]}\n")

    expect(page.get_by_text("2 found")).to_be_visible()
    expect(words(page).first).to_have_text("Deploy on Fridays.")


def test_activity_has_the_words_of_the_time_in_pages(project, page, address, shown):
    rule = confirmed(shown, "Deploy on Fridays.")
    project.hook("SessionStart", source="startup")
    explicit.correct(shown, Toolkit(), rule, "Deploy on Mondays.")
    notes = Notes(shown.project, "later")
    for _ in range(PAGE_SIZE):
        notes.log("read_denied", bytes=1)
    notes.db.close()
    visit(page, address, "activity")
    expect(page.locator(".entry")).to_have_count(PAGE_SIZE)

    press(page, "]")

    expect(page.locator(".mention a")).to_have_text(["Deploy on Fridays."])


def test_the_latest_retired_is_first_and_comes_back_as_it_was(page, address, shown):
    newer = put(shown, "Ship weekly.", days_ago=1)
    older = put(shown, "Use  two\nspaces.", authority=kinds.ASSISTANT, days_ago=9)
    said = {name: memory(shown, older)[name] for name in ("text", "authority", "client", "said_at")}
    with shown.transaction():
        shown.record(events.FORGOT, newer, at=clock.now() - 2000)
        shown.record(events.FORGOT, older, at=clock.now() - 1000)
    visit(page, address, "?shelf=retired")
    expect(words(page)).to_have_text(["Use two spaces.", "Ship weekly."])

    press(page, "y")
    expect(told(page)).to_have_text("Restored “Use two spaces.”")
    visit(page, address)
    press(page, "e", "Enter")
    expect(told(page)).to_have_text("Saved “Use two spaces.”")

    assert said.items() <= memory(shown, older).items()
    expect(row(page, older)).to_contain_text("the assistant, to you")


def test_a_replacement_is_named_and_a_new_type_replaces_nothing(page, address, shown):
    old = "The request timeout is 30 seconds."
    state(shown, "The request timeout is 60 seconds.", replaces=state(shown, old))
    visit(page, address)

    press(page, "+")
    page.keyboard.type(f"{old}\n")  # Going back to a value ends the one that replaced it.
    expect(told(page)).to_contain_text("It replaces “The request timeout is 60 seconds.”")

    confirmed(shown, "The request timeout is 45 seconds.", days_ago=3)
    visit(page, address)
    press(page, "j", "t")
    page.locator("select:focus").select_option(kinds.DEAD_END)
    press(page, "Enter")
    expect(page.locator(".memory .badge").last).to_have_text("dead end")
    expect(words(page)).to_have_text([old, "The request timeout is 45 seconds."])
