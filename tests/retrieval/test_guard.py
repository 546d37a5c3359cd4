"""The guard's promises, whichever rule it is: once, with its source, and only for what is added."""

import pytest

from memlora import kinds
from memlora.actions import explicit
from memlora.store import activity
from memlora.store.notes import open_notes

RULE = "Never use lodash."
IMPORT = 'import _ from "lodash";'
PATCH = "*** Begin Patch\n*** Update File: a.js\n@@\n{}\n*** End Patch"
BREACHES = {
    "Write": {"file_path": "a.js", "content": IMPORT},
    "Edit": {"file_path": "a.js", "old_string": "go();", "new_string": f"{IMPORT}\ngo();"},
    "MultiEdit": {"file_path": "a.js", "edits": [{"old_string": "go();", "new_string": IMPORT}]},
    "NotebookEdit": {"notebook_path": "a.ipynb", "new_source": IMPORT},
    "Bash": {"command": "npm install lodash"},
    "apply_patch": {"command": PATCH.format(f"+{IMPORT}")},
}
SILENCE = ("", False)
needs_a_written_check = pytest.mark.xfail(strict=True, reason="no derived check expresses it")


@pytest.fixture
def call(hook):
    def use(tool="Write", given=None, **context):
        return hook("pre-tool-use", tool_name=tool, tool_input=given or BREACHES[tool], **context)

    return use


@pytest.mark.parametrize("tool", BREACHES)
def test_a_breach_is_denied_once_with_who_and_when(say, call, tool):
    say(RULE, kinds.HARD)
    first = call(tool)

    assert first.denied
    assert f"{RULE} (rule, user, 2026-05-29, unconfirmed)" in first.text
    assert call(tool) == SILENCE


def test_the_retry_passes_however_many_rules_it_breaks(say, call):
    libraries = ["lodash", "jquery", "axios", "redux", "mobx"]
    for library in libraries:
        say(f"Never use {library}.", kinds.HARD)
    given = {"file_path": "a.js", "content": "\n".join(f'import "{name}";' for name in libraries)}

    assert call("Write", given).denied
    assert not call("Write", given).denied


def test_each_context_is_paused_for_itself(say, call, hook):
    say(RULE, kinds.HARD)
    assert call().denied
    assert call(session="s2").denied
    assert call(agent_id="helper").denied

    hook("session-start", source="compact")
    assert call().denied


def test_a_denial_that_cannot_be_recorded_is_not_made(say, call, store):
    say(RULE, kinds.HARD)
    rival = open_notes(store.project)
    rival.execute("BEGIN IMMEDIATE")
    assert call() == SILENCE
    rival.close()
    assert call().denied


def test_the_setting_chooses_warn_or_off(say, call, configure):
    say(RULE, kinds.HARD)
    configure('guard = "off"')
    assert call() == SILENCE

    configure('guard = "warn"')
    warning = call()
    assert RULE in warning.text
    assert not warning.denied
    assert call() == SILENCE


@pytest.mark.parametrize(
    ("kind", "authority", "denied"),
    [
        (kinds.HARD, kinds.EXPLICIT, True),
        (kinds.HARD, kinds.ACCEPTED, False),
        (kinds.DEAD_END, kinds.USER, True),
        (kinds.HARD, kinds.ASSISTANT, False),
        (kinds.SOFT, kinds.USER, False),
    ],
)
def test_only_a_ban_that_was_typed_or_confirmed_pauses(say, call, kind, authority, denied):
    say(RULE, kind, authority)
    reply = call()
    assert RULE in reply.text
    assert reply.denied == denied


@pytest.mark.parametrize(
    ("before", "old", "new"),
    [
        (f"{IMPORT}\ngo();", f"{IMPORT}\n", ""),
        (f"{IMPORT}\ngo();", "go();", "stop();"),
        (IMPORT, "import _ ", "import helpers "),
        ("go();", "go();", "// not lodash\ngo();"),
        ("/* We\n   avoid it. */\ngo();", "avoid it", "avoid lodash"),
    ],
    ids=["removed", "left alone", "reworded", "in a comment", "inside an old comment"],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_what_a_call_adds_counts(say, call, root, before, old, new, line_end):
    say(RULE, kinds.HARD)
    (root / "a.js").write_text("\ufeff" + before, "utf-8", newline=line_end)

    assert call("Edit", {"file_path": "a.js", "old_string": old, "new_string": new}) == SILENCE
    assert call("Write", {"file_path": "a.js", "content": before.replace(old, new)}) == SILENCE


def test_a_patch_that_removes_the_thing_passes(say, call):
    say(RULE, kinds.HARD)
    assert call("apply_patch", {"command": PATCH.format(f"-{IMPORT}\n+go();")}) == SILENCE


def test_a_comment_does_not_complete_a_breach(say, call):
    say("Passwords must never be logged.", kinds.HARD)
    content = 'log.info("login %s", user)  # never the password'
    assert call("Write", {"file_path": "a.py", "content": content}) == SILENCE


def test_a_replaced_or_forgotten_rule_is_not_quoted(say, call, store):
    say("Use any helper library.", days=1, replaces=say(RULE, kinds.HARD))
    explicit.forget([store], say("lodash is banned.", kinds.HARD, days=2))

    assert call() == SILENCE
    assert store.db.execute("SELECT count(*) FROM memory_checks").fetchone()[0] == 0


@needs_a_written_check
def test_a_later_exception_holds_where_it_was_made(say, call):
    say(RULE, kinds.HARD)
    say("lodash is fine in the importer.", days=1)

    assert call("Write", {"file_path": "importer/a.js", "content": IMPORT}) == SILENCE
    assert call().denied


def test_a_rule_in_doubt_only_warns_and_shows_both_sides(say, call):
    say("Take lodash for the charts.", days=1, conflicts=say(RULE, kinds.HARD))
    reply = call()

    assert not reply.denied
    assert RULE in reply.text
    assert "Take lodash for the charts." in reply.text


@needs_a_written_check
def test_replacing_what_a_rule_demands_is_mentioned(say, call):
    say("Every query must filter by tenant_id.", kinds.HARD)
    edit = {"old_string": "query(tenant_id=tenant, id=key)", "new_string": "query(id=key)"}
    reply = call("Edit", {"file_path": "a.py"} | edit)

    assert "tenant_id" in reply.text
    assert not reply.denied


@needs_a_written_check
def test_appending_to_a_file_removes_nothing_from_it(say, call, root):
    say("Every query must filter by tenant_id.", kinds.HARD)
    (root / "a.py").write_text("query(tenant_id=tenant)")

    assert call("Bash", {"command": "echo 'close()' >> a.py"}) == SILENCE
    assert "tenant_id" in call("Bash", {"command": "echo 'query()' > a.py"}).text


def test_a_file_outside_the_project_breaks_no_rule_of_the_code(say, call, root):
    say(RULE, kinds.HARD)
    assert call("Write", {"file_path": str(root.parent / "try.js"), "content": IMPORT}) == SILENCE


def test_the_log_says_why_without_the_calls_own_words(say, call, store):
    say(RULE, kinds.HARD)
    call("Write", {"file_path": "a.js", "content": f'{IMPORT}\nconst key = "hunter2";'})
    [entry] = activity.recent(store.project, [store.db], 5)

    assert entry["detail"] == {"tool": "Write", "files": ["a.js"], "words": ["lodash"]}


@pytest.mark.parametrize("tool", BREACHES)
@pytest.mark.parametrize(
    "junk", [None, 7, ["x"], "", "\0", "\ud800", "'\"`<<", "(" * 50_000, " \n\t\x0c"], ids=range(9)
)
def test_malformed_input_is_no_breach_and_no_error(say, call, monkeypatch, tool, junk):
    say(RULE, kinds.HARD)
    errors = []
    monkeypatch.setattr("memlora.hooks.dispatch._warn", lambda *details: errors.append(details))

    assert call(tool, dict.fromkeys(BREACHES[tool], junk)) == SILENCE
    assert not errors
