"""A person, or their agent, words the memory."""

import json

import pytest

NOTE = "Dates are handled with zoneinfo; pytz is banned."


@pytest.fixture
def ids(local):
    local.tell("Never import pytz.")
    local.tell("and that old timezone library bit us again in the importer")
    local.tell("Use SQLite for the timetable store.")
    return [local.id_of(words) for words in ("pytz", "timezone", "SQLite")]


def state(local):
    return [(m["id"], m["text"], m["status"], m["trust"]) for m in local.json("show", "--all")]


def test_a_list_merges_and_drops_and_one_undo_takes_it_back(local, ids):
    before = state(local)
    local.settle({"text": NOTE, "from": ids[:2], "topics": ["daylight"]}, {"drop": ids[2:]})

    (memory,) = local.memories()
    assert (memory["text"], memory["trust"], memory["standing"]) == (NOTE, "confirmed", True)
    assert len(local.json("why", ids[0])["evidence"]) == 3
    assert local.json("inbox") == []
    settled = state(local)

    assert local.json("undo")["undone"] == "settle"
    assert state(local) == before
    local.run("undo", "--redo")
    assert state(local) == settled
    local.run("undo")
    assert state(local) == before


@pytest.mark.parametrize("names_it", [True, False])
def test_no_note_ends_another_of_its_list_through_what_was_heard(local, names_it):
    local.tell("The feed timeout is 10 seconds.")
    sources = [local.id_of("timeout")] * names_it
    notes = ["The feed timeout is 10 seconds by default.", "The feed timeout is 30 seconds now."]

    local.settle({"text": notes[0], "from": sources}, {"text": notes[1]})

    assert set(notes) <= {memory["text"] for memory in local.memories()}


def test_wording_both_sides_of_a_doubt_settles_it(local):
    local.tell("Use Auth0 for sign-in.")
    local.tell("Switch to Keycloak for authentication.")
    assert local.json("review")["conflicts"]

    local.settle(
        {"text": "Customers sign in with Auth0.", "from": [local.id_of("Auth0")]},
        {"text": "Staff sign in with Keycloak.", "from": [local.id_of("Keycloak")]},
    )

    assert local.json("review")["conflicts"] == []


def test_it_survives_extraction_and_export(local, new_local, ids, monkeypatch):
    monkeypatch.setattr("memlora.workers.process.drain", lambda project: None)
    local.settle({"text": NOTE, "from": ids[:2], "standing": False}, {"drop": ids[2:]})
    settled = local.json("show", "--all")

    local.run("replay", "--extract")
    assert local.json("show", "--all") == settled

    other = new_local("other")
    local.run("export", "--json", "-o", local.home / "all.json")
    other.run("import", local.home / "all.json")
    assert other.json("show", "--all") == settled


def test_what_was_dropped_does_not_come_back(local, ids):
    local.settle({"drop": ids[1:]})
    local.tell("which store?", "We use SQLite for the timetable store.")
    local.tell("that old timezone library bit us again in the importer")

    assert local.texts("inbox") == local.texts() == ["Never import pytz."]


@pytest.mark.parametrize(
    ("entry", "named"),
    [
        ({}, "needs `text` or `drop`"),
        ({"text": "x" * 401}, "`text`"),
        ({"text": "Use tabs.", "type": "RULE"}, "`type`"),
        ({"text": "Use tabs.", "from": ["ffffff"]}, "`from`"),
        ({"text": "Use tabs.", "topic": ["tabs"]}, "`topic`"),
        ({"text": "Use tabs.", "paths": ["../other/**"]}, "`paths[0]`"),
        ({"text": "Use tabs.", "checks": [{"do": "deny", "has": ["a"]}]}, "`checks[0].do`"),
        ({"text": "Use tabs.", "checks": [{"do": "stop", "has": ["*"]}]}, "`checks[0].has[0]`"),
        ({"text": "Use tabs.", "checks": [{"do": "stop"}]}, "`checks[0]`"),
    ],
)
def test_a_bad_list_is_refused_whole(local, entry, named):
    done = local.run("settle", "-", stdin=json.dumps([{"text": NOTE}, entry]), check=False)

    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "Entry 2" in done.stderr and named in done.stderr
    assert local.json("show", "--all") == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_as_windows_saves_it(local, encoding):
    text = json.dumps(
        [{"text": "Écris en français.", "type": "decision"}], indent=1, ensure_ascii=False
    )
    (local.home / "list.json").write_text(text, encoding, newline="\r\n")
    local.run("settle", local.home / "list.json")

    assert local.texts() == ["Écris en français."]


def test_a_dry_run_changes_nothing_and_a_second_run_adds_nothing(local, ids):
    before = state(local)
    assert local.settle({"text": NOTE}, options=["--dry-run"])["kept"][0]["text"] == NOTE
    assert state(local) == before

    local.settle({"text": NOTE})
    local.settle({"text": NOTE})
    assert local.texts().count(NOTE) == 1


def test_a_replacement_is_named(local):
    (old,) = local.json("remember", "Releases go out on Fridays.")
    outcome = local.settle({"text": "We ship whenever main is green.", "replaces": [old["id"]]})

    assert [memory["id"] for memory in outcome["replaced"]] == [old["id"]]
    local.run("remember", "The feed timeout is 10 seconds.")
    assert "10 seconds" in local.run("remember", "The feed timeout is 30 seconds.").stdout


def test_confirming_pinning_and_retyping_keep_speaker_and_date(local, ids):
    kept = ("id", "text", "authority", "said_at", "session", "mentions")
    before = {m["id"]: [m[f] for f in kept] for m in local.json("show", "--all")}

    local.run("confirm", *ids)
    local.run("unpin", ids[2])
    local.run("correct", ids[0], "--type", "decision")
    local.run("forget", ids[0], ids[1])
    local.run("correct", ids[0])
    local.run("correct", ids[1])

    assert {m["id"]: [m[f] for f in kept] for m in local.memories()} == before
    assert local.json("inbox") == []
    assert "SQLite" not in local.block()
    assert "SQLite" in local.hook("UserPromptSubmit", prompt="which timetable store do we use?")
    local.run("pin", ids[2])
    assert "SQLite" in local.block()


def test_several_ids_are_all_or_none(local, ids):
    before = state(local)
    assert local.run("forget", ids[0], "ffffff", check=False).returncode == 1
    assert state(local) == before


def test_the_later_words_of_a_person_count(local):
    local.run("remember", "Use tabs.", "--type", "DECISION")
    local.run("remember", "You must always use tabs.", "--type", "CONSTRAINT_HARD")

    rules = local.texts("show", "--type", "CONSTRAINT_HARD")
    assert rules == ["You must always use tabs."]


@pytest.mark.parametrize("settling", ["keep both", "correct one"])
def test_a_settled_conflict_is_marked_nowhere(local, settling):
    (old,) = local.json("remember", "The feed timeout is 10 seconds.")
    local.tell("The feed timeout is 20 seconds.")
    assert "may conflict" in local.block()

    if settling == "keep both":
        local.run("review", "--keep", old["id"], "--keep", local.id_of("20 seconds"))
    else:
        local.run("correct", local.id_of("20 seconds"), "Invoices are numbered by year.")

    assert local.json("review")["conflicts"] == []
    assert "may conflict" not in local.block()
    assert len(local.memories()) == 2


def test_topics_bring_a_memory_with_a_prompt(local):
    local.settle({"text": "Everything stays patch.", "standing": False, "topics": ["changeset"]})

    assert "stays patch" in local.hook("UserPromptSubmit", prompt="Add the Changesets for this")
    assert local.hook("UserPromptSubmit", prompt="add a test for this") == ""


def test_colour_codes_are_stripped(local):
    local.run("remember", "-", stdin="\x1b[31mUse tabs.\x1b[0m\n")
    assert local.texts() == ["Use tabs."]


def test_a_purge_erases_topics_checks_and_doubts(local):
    check = {"do": "stop", "has": ["zanzibar-host"]}
    (kept,) = local.settle(
        {"text": "Stay off that box.", "topics": ["zanzibar"], "checks": [check]}
    )["kept"]
    local.tools.flag(kept["id"], "zanzibar is gone")
    local.command("ssh zanzibar-host")
    local.drain()

    local.run("forget", kept["id"], "--purge")

    files = [path for path in (local.home / ".memlora").rglob("*") if path.is_file()]
    assert [path for path in files if b"zanzibar" in path.read_bytes()] == []


def test_a_confirmed_candidate_replaces_what_it_contradicts(local):
    local.run("remember", "The feed timeout is 10 seconds.")
    local.tools.note("The feed timeout is 30 seconds.")

    local.run("confirm", local.id_of("30 seconds"))

    assert local.texts() == ["The feed timeout is 30 seconds."]


def test_undo_names_what_it_takes_back(local, ids):
    assert "undo" not in local.run("settle", "-", stdin="[]").stdout
    local.run("unpin", ids[0])

    printed = local.run("undo").stdout
    assert "`unpin`" in printed and "Taken back" not in printed
