"""The inbox, in a real Chromium."""

from playwright.sync_api import expect

from memlora import kinds
from memlora.actions import upkeep
from memlora.store import inbox
from tests.ui.stock import candidate, confirmed, memory, put, texts
from tests.ui.tab import press, row, selected, told, visit, words


def test_fifty_entries_are_cleared_by_keyboard_alone(project, page, address, shown):
    with shown.transaction():
        ids = [candidate(shown, f"Gate {n} opens early.", score=60 - n) for n in range(50)]
    visit(page, address)
    press(page, "i")
    page.wait_for_url("**/inbox")
    expect(words(page)).to_have_count(50)

    press(page, "e", "ControlOrMeta+a")  # No key waits for the one before it.
    page.keyboard.type("Boarding closes ten minutes before sailing.\n")
    press(page, *"yd" * 10, *"xxxxy", "*", "d")

    expect(page.get_by_text("The inbox is clear")).to_be_visible()
    kept = [0, *range(1, 21, 2), *range(21, 25)]
    now = [memory(shown, each) for each in ids]
    assert [n for n, each in enumerate(now) if each["trust"] == kinds.CONFIRMED] == kept
    assert sum(each["status"] == kinds.FORGOTTEN for each in now) == 50 - len(kept)
    assert inbox.count(shown.db) == 0
    block = project.hook("SessionStart", source="startup")
    assert "Boarding closes ten minutes" in block and "Gate 2 " not in block


def test_many_go_at_once_and_one_undo_brings_them_back(page, address, shown):
    with shown.transaction():
        for n in range(6):
            candidate(shown, f"Gate {n} opens.", score=9 - n)
    visit(page, address, "inbox")

    press(page, *"xjxxx")
    expect(page.locator("#marked")).to_contain_text("4 marked")
    press(page, "d")

    names = "“Gate 0 opens.”, “Gate 2 opens.”, “Gate 3 opens.” and 1 more"
    expect(told(page)).to_have_text(f"Dropped {names}")
    expect(words(page)).to_have_text(["Gate 1 opens.", "Gate 5 opens."])
    press(page, "u")
    expect(words(page)).to_have_count(6)
    assert texts(shown) == []


def test_an_entry_shows_the_words_around_it_and_why_it_waits(page, address, shown):
    around = {"before": "The `seats` call drops. ", "after": " Poll instead."}
    waiting = candidate(shown, "No `WebSocket` here.", own=False, **around)
    heard = put(shown, "Deploy on Fridays.")
    doubted = confirmed(shown, "The cache runs on Redis.")
    upkeep.flag(shown, doubted, "The code imports valkey.")
    visit(page, address, "inbox")

    expect(row(page, waiting).locator(".around")).to_have_text(
        ["The seats call drops.", "Poll instead."]
    )
    expect(row(page, waiting).locator(".words code")).to_have_text("WebSocket")
    expect(row(page, waiting)).to_contain_text("pasted or scripted")
    expect(page.locator(".trust")).to_have_text(["confirmed", "heard", "candidate"])
    expect(row(page, doubted)).to_contain_text("doubted: The code imports valkey.")

    press(page, "y")
    expect(words(page)).to_have_count(2)
    expect(selected(page)).to_have_text("Deploy on Fridays.")
    expect(page.locator("nav .waiting")).to_have_text("2")
    assert memory(shown, heard)["trust"] == kinds.HEARD

    visit(page, address, "?shelf=retired")
    expect(page.get_by_text("Nothing here yet")).to_be_visible()
