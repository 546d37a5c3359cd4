"""The page in a real Chromium."""

from playwright.sync_api import expect

from memlora import kinds
from memlora.store import reading
from memlora.ui.listing import PAGE_SIZE
from tests.corrections.desk import assistant, state, user
from tests.ui.stock import candidate

MARKUP = "Never inline </textarea><script>alert(1)</script> or <img src=x onerror=alert(2)> tags."


def current(shown):
    return [(row["type"], row["text"]) for row in reading.list_memories(shown.db)]


def test_search_correct_retype_forget_and_undo_by_keyboard(page, address, shown):
    state(shown, "Use Redis for caching.")
    state(shown, "Deploy on Fridays.")
    words, said = page.locator(".memory .words"), page.get_by_role("status").last
    page.goto(address)
    expect(words).to_have_count(2)
    assert "token" not in page.url

    page.keyboard.press("/")
    page.keyboard.type("caches\n")
    expect(words).to_have_text(["Use Redis for caching."])
    expect(page.locator(".memory")).to_be_focused()

    page.keyboard.press("e")
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("Use Valkey for caching.\n")
    expect(words).to_have_text(["Use Valkey for caching."])

    page.keyboard.press("t")
    page.locator("select:focus").select_option(kinds.HARD)
    page.keyboard.press("Enter")
    expect(page.locator(".badge")).to_have_text(["rule"])
    assert (kinds.HARD, "Use Valkey for caching.") in current(shown)

    page.keyboard.press("f")
    expect(said).to_have_text("Forgot “Use Valkey for caching.”")
    assert current(shown) == [(kinds.DECISION, "Deploy on Fridays.")]

    page.keyboard.press("u")
    expect(words).to_have_text(["Use Valkey for caching."])


def test_conflicts_are_settled_with_one_key_each(page, address, shown):
    for older, newer in (("Use tabs.", "Use spaces."), ("Ship weekly.", "Ship docs daily.")):
        state(shown, newer, conflicts=state(shown, older))
    page.goto(address)
    expect(page.get_by_role("link", name="to review")).to_have_count(4)
    page.keyboard.press("r")
    expect(page.locator(".pair.active")).to_contain_text("Ship weekly.")

    page.keyboard.press("j")
    expect(page.locator(".pair.active mark")).to_have_text(["tabs", "spaces"])
    page.keyboard.press("1")
    expect(page.locator(".count")).to_have_text("1")
    page.keyboard.press("3")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [text for _, text in current(shown)] == ["Use tabs.", "Ship weekly.", "Ship docs daily."]


def test_markup_stays_text_on_every_page(project, page, address, shown):
    memory = state(shown, MARKUP)
    candidate(shown, f"`{MARKUP}'`", before=MARKUP, after=MARKUP, topics=[MARKUP], paths=[MARKUP])
    state(shown, "Inline what you like.", conflicts=memory)
    project.hook("SessionStart", source="startup")
    page.goto(address)

    views = ("inbox", "review", "block", "activity")
    for path in ("", "?q=<script>alert(1)", f"memory/{memory}", *views):
        page.goto(address.partition("?")[0] + path)
        expect(page.locator("main")).to_contain_text("<img src=x onerror=alert(2)> tags.")
        expect(page.locator("main")).to_contain_text("<script>alert(1)")
        expect(page.locator("main script, main img")).to_have_count(0)


def test_a_timeline_shows_the_evidence_of_what_was_replaced(project, page, address, shown):
    project.capture([assistant("What now?"), user("Remember this: use Redis for the cache.")])
    state(shown, "Use Valkey for the cache.", replaces=project.memories()[0]["id"])
    page.goto(address)

    page.keyboard.press("Enter")

    expect(page.locator(".timeline .status")).to_have_text(["current", "replaced"])
    expect(page.locator(".talk mark")).to_contain_text("use Redis for the cache")
    expect(page.locator(".talk")).to_contain_text("What now?")


def test_a_refused_memory_keeps_what_was_typed(page, address, shown):
    too_long = "word " * 100
    page.goto(address)
    page.get_by_role("button", name="Remember").click()
    editor = page.get_by_role("textbox", name="The memory's words")

    editor.fill(too_long)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("at most 400 characters")
    expect(editor).to_have_value(too_long)

    editor.fill("Never use eval.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".memory .words")).to_have_text(["Never use eval."])


def test_a_line_of_the_block_leads_to_its_memory(page, address, shown):
    memory = state(shown, "Deploy on Fridays.")
    page.goto(address)
    page.keyboard.press("n")

    page.get_by_role("link", name=f"[{memory[:6]}] Deploy on Fridays.").click()

    expect(page.locator(".timeline h2")).to_have_text(["Deploy on Fridays."])


def test_a_long_list_comes_in_pages(page, address, shown):
    with shown.transaction():
        for number in range(PAGE_SIZE + 1):
            state(shown, f"Service {number} is frozen.")
    page.goto(address)
    expect(page.locator(".memory")).to_have_count(PAGE_SIZE)

    page.keyboard.press("]")

    expect(page.locator(".memory .words")).to_have_text(["Service 0 is frozen."])
