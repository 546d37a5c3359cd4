"""Trust, pins, scope and checks on the page, and what it says of the block."""

import re

from playwright.sync_api import expect

from memlora import kinds
from memlora.actions import upkeep
from memlora.project import CONFIG
from tests.corrections.desk import state, user
from tests.ui.stock import confirmed, memory, put, texts
from tests.ui.tab import draft, press, row, selected, told, visit, words


def test_pins_paths_topics_and_checks_are_shown_and_edited(project, page, address, shown):
    rule = put(shown, "The lock file is generated.")
    visit(page, address)
    expect(page.locator(".trust")).to_have_text("heard")
    press(page, "p")
    expect(page.locator(".trust, .pinned")).to_have_text(["confirmed", "pinned"])

    press(page, "e")
    page.get_by_label("Pinned").uncheck()
    page.get_by_label("Scope").select_option(kinds.BRANCH)
    page.get_by_text("Paths, topics and checks").click()
    page.get_by_label("Topics").press_sequentially("lock file\nupgrade")
    page.get_by_role("button", name="Add a check").click()
    press(page, "Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("would halt every call")
    page.get_by_label("Which calls").select_option("command")
    page.get_by_label("That has").fill("rm yarn.lock")
    press(page, "Control+Enter")

    expect(page.locator(".traits li")).to_have_text(
        ['stop a command that has "rm yarn.lock"', "topics: lock file, upgrade"]
    )
    expect(page.locator(".pinned, .scope")).to_have_text(["on the branch main"])
    expect(page.get_by_role("alert")).to_be_hidden()
    assert project.fire(
        "PreToolUse", tool_name="Bash", tool_input={"command": "rm yarn.lock"}
    ).denied

    press(page, "e")
    page.get_by_role("button", name="Remove").click()
    page.get_by_label("Only in these paths").fill("web/**/*.{js,ts}")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".traits li").first).to_have_text("only in web/**/*.{js,ts}")
    assert memory(shown, rule)["checks"] == []


def test_derived_checks_follow_new_words(page, address, shown):
    confirmed(shown, "Never use `lodash`.", kind=kinds.HARD)
    visit(page, address)
    expect(page.locator(".traits")).to_contain_text("lodash")

    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("Never use `moment`.\n")

    expect(page.locator(".traits")).to_contain_text("moment")
    expect(page.locator(".traits")).not_to_contain_text("lodash")


def test_a_memory_becomes_personal_and_back_with_its_traits(page, address, shown, mine):
    confirmed(shown, "Answer briefly.", kind=kinds.SOFT, topics=["tone"], standing=False)
    visit(page, address)

    for scope, holder, other in ((kinds.PERSONAL, mine, shown), (kinds.PROJECT, shown, mine)):
        press(page, "e")
        page.get_by_label("Scope").select_option(scope)
        page.get_by_role("button", name="Save").click()
        expect(page.locator(".scope")).to_have_count(int(scope == kinds.PERSONAL))
        assert (texts(holder), texts(other)) == (["Answer briefly."], [])
        moved = memory(holder, page.locator(".memory").get_attribute("data-row"))
        assert (moved["type"], moved["topics"], moved["standing"]) == (kinds.SOFT, ["tone"], False)

    press(page, "u")
    expect(page.locator(".scope")).to_have_text("personal")
    press(page, "Enter")
    expect(page.locator(".timeline h2")).to_have_text(["Answer briefly."])


def test_the_first_personal_memory_is_made_on_the_page(project, page, address):
    visit(page, address)
    press(page, "+")
    draft(page).fill("Answer in British English.")
    page.get_by_label("Scope").select_option(kinds.PERSONAL)
    page.get_by_role("button", name="Save").click()

    expect(page.locator(".memory .scope")).to_have_text("personal")
    assert [each["scope"] for each in project.memories()] == [kinds.PERSONAL]


def test_a_rule_of_a_file_names_its_line_and_keeps_its_words(project, page, address):
    (project.root / "CLAUDE.md").write_text("\n\n- Never deploy on a Friday.\n")
    project.hook("SessionStart", source="startup")
    project.drain()
    visit(page, address, "?shelf=filed&q=Friday")
    expect(page.locator(".file")).to_have_text("CLAUDE.md:3")

    press(page, "e")
    expect(draft(page)).not_to_be_editable()
    page.get_by_label("Type", exact=True).select_option(kinds.DEAD_END)
    page.get_by_label("Pinned").check()
    page.get_by_role("button", name="Save").click()

    expect(page.locator(".badge")).to_have_text("dead end")
    expect(page.locator(".file")).to_have_text("CLAUDE.md:3")
    visit(page, address, "block?client=codex")
    expect(page.locator(".block")).to_contain_text("Never deploy on a Friday.")
    visit(page, address, "block?client=claude")
    expect(page.locator("main")).not_to_contain_text("Never deploy on a Friday.")


def test_doubts_are_settled_in_review(page, address, shown, mine):
    for store, text in ((shown, "Ship weekly."), (shown, "Use Redis."), (mine, "Be brief.")):
        upkeep.flag(store, confirmed(store, text), f"Is it still so? {text}")
    visit(page, address, "review")
    expect(page.locator(".pair.active")).to_contain_text("Is it still so? Ship weekly.")

    press(page, "1", "e", "ControlOrMeta+a")
    page.keyboard.type("Use Valkey.\n")
    press(page, "j", "2")

    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert (texts(shown), texts(mine)) == (["Ship weekly.", "Use Valkey."], [])


def test_what_did_not_fit_in_the_block_is_listed(project, page, address, shown):
    (project.root / CONFIG).write_text("block_tokens = 150\n")
    with shown.transaction():
        ids = [confirmed(shown, f"Ferry {n} sails from the pier of its own.") for n in range(12)]
    block = project.hook("SessionStart", source="startup")
    missing = [each for each in ids if f"[{each[:6]}]" not in block]
    assert 0 < len(missing) < len(ids)

    visit(page, address, "block")

    expect(page.get_by_text(f"{len(missing)} did not fit")).to_be_visible()
    expect(words(page)).to_have_count(len(missing))
    for each in missing:
        expect(row(page, each)).to_be_visible()


def test_review_and_the_block_agree_on_open_conflicts(project, page, address, shown):
    said = ("Ferries sail hourly.", "Tickets are paper.", "Dogs ride free.")
    project.say([user(f"Remember this: {text}") for text in said])
    project.run("import")
    project.drain()
    older = {each["text"]: each["id"] for each in project.memories()}
    for text, rival in zip(said, ("Sail daily.", "Use phones.", "Charge pets."), strict=True):
        state(shown, rival, conflicts=older[text])

    def expect_in_both(pairs):
        visit(page, address, "review")
        expect(page.locator(".pair")).to_have_count(pairs)
        block = project.hook("SessionStart", source="startup")
        in_review = set(page.locator(".pair .facts code").all_text_contents())
        assert set(re.findall(r"may conflict with \[(\w+)\]", block)) == in_review

    expect_in_both(3)
    press(page, "3")
    expect(told(page)).to_have_text("Kept both “Dogs ride free.” and “Charge pets.”")
    visit(page, address, f"?q={older['Tickets are paper.']}")
    expect(selected(page)).to_have_text("Tickets are paper.")
    press(page, "e", "ControlOrMeta+a")
    page.keyboard.type("The cafe opens at six.\n")
    expect(told(page)).to_contain_text("Saved")
    expect_in_both(1)
