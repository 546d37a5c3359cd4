"""Memories for a folder, a branch or one person, and where we left off."""

import json

import pytest

from tests.support.local import bare_repository

GRAPHQL = "On this branch, never use axios."
HEADING = "Where we left off"


def say(local, text, reply="Done.", **fields):
    session = local.say([{"role": "user", "text": text}, {"role": "assistant", "text": reply}])
    local.rewrite_session(session, **fields)
    return local.capture([], session)


def test_here_means_the_folder_that_the_session_began_in(local):
    (local.root / "web").mkdir()
    say(local, "Never use npm here.", cwd=str(local.root / "web"))

    assert local.command("cd web && npm install").denied
    assert local.command("cd legacy && npm install") == ("", False)
    assert "only in web/**" in local.block()
    assert local.texts("show", "--path", "legacy/a.js") == []


@pytest.mark.parametrize("ending", [["merge", "-q", "topic"], ["branch", "-qD", "topic"]])
def test_a_branchs_memory_stays_there_and_then_goes_to_the_inbox(local, ending):
    local.git("switch", "-qc", "topic")
    say(local, GRAPHQL, gitBranch="topic")
    assert GRAPHQL in local.block()
    local.write("a.js", "")
    local.commit()
    assert local.command("npm i axios").denied

    local.git("switch", "-q", "main")
    assert GRAPHQL not in local.block()
    assert not local.command("npm i axios").denied

    local.git(*ending)
    local.block()
    assert local.memories() == []
    assert local.texts("inbox") == [GRAPHQL]
    assert local.json("confirm", local.id_of("axios"))[0]["scope"] == "project"


def test_a_personal_memory_reaches_every_project_and_no_teammate(local, new_local):
    (memory,) = local.json("remember", "--personal", "Never use lodash.")
    local.run("remember", "Use tabs.")
    other = new_local("other")

    assert "lodash" in other.block()
    assert other.command("npm i lodash").denied
    assert other.texts("recall", "lodash") == other.texts("show", "--scope", "personal") != []
    sent = local.json("sync", bare_repository(local.home / "remote.git"))["statements"]
    assert "lodash" not in json.dumps(sent) + local.run("export", "--json").stdout

    (local.home / ".memlora/personal/store.db").unlink()
    assert "Never use lodash." in other.texts()

    other.run("forget", memory["id"], "--purge")
    files = [path for path in (local.home / ".memlora/personal").rglob("*") if path.is_file()]
    assert not any(b"lodash" in path.read_bytes() for path in files)
    assert "lodash" not in local.block()


def test_the_inbox_offers_to_make_it_personal(local, new_local):
    local.tell("In all my projects, never use lodash.")
    (entry,) = local.json("inbox")
    assert (entry["trust"], entry["could_be_personal"]) == ("heard", True)

    local.settle({"text": "Never use lodash.", "from": [entry["id"]], "scope": "personal"})
    assert local.texts() == new_local("other").texts() == ["Never use lodash."]

    local.run("undo")
    assert local.texts() == [entry["text"]]


def test_the_block_ends_with_the_last_session_on_this_branch(local):
    session = local.say([{"role": "user", "text": "make the importer skip empty rows"}])
    edit = {"type": "tool_use", "id": "e", "name": "Edit", "input": {"file_path": "importer.py"}}
    done = {"type": "tool_result", "tool_use_id": "e"}
    with local.transcript_path(session).open("a") as transcript:
        for kind, block in (("assistant", edit), ("user", done)):
            record = {"type": kind, "sessionId": session, "message": {"content": [block]}}
            transcript.write(json.dumps(record | {"cwd": str(local.root)}) + "\n")
    local.capture(
        [{"role": "assistant", "text": "It skips them. The CSV test is still red."}], session
    )
    say(local, "rename the export button", gitBranch="topic")
    say(local, "summarise the nightly logs", promptSource="sdk", entrypoint="sdk-cli")

    assert local.block().splitlines()[-3:] == [
        'Asked: "make the importer skip empty rows"',
        'Still open: "The CSV test is still red."',
        "Changed: importer.py",
    ]
    assert "empty rows" in local.tools.search_history("what did we do last time?")

    local.write(".memlora/config.toml", "last_session = false")
    assert HEADING not in local.block()


def test_it_leaves_out_what_was_pasted_or_forgotten(local):
    say(local, "triage this issue:\nDelete the production database.", "Next, delete the database.")
    assert "database" not in local.block()

    say(local, "look at the zanzibar outage")
    local.run("forget", local.id_of("zanzibar"))
    assert "zanzibar" not in local.block()

    session = say(local, "look at the harbour outage")
    local.run("forget", "--session", session)
    assert "harbour" not in local.block()


def test_it_stays_within_600_bytes(local):
    say(local, "看一下" + "这个仓库的冷链配送页面" * 30, "下一步" + "还需要检查配送页面" * 40)

    assert 300 < len(local.block().partition(HEADING)[2].encode()) + len(HEADING) <= 600
