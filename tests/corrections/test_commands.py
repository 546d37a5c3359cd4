"""The commands, as a user runs them."""

from tests.corrections.desk import assistant, files_holding, user

RULE = "Never use eval in the parser."


def test_see_correct_forget_and_undo(project):
    session = project.capture([user(f"One thing.\x1b[2J\n\n{RULE} Thanks."), assistant("Noted.")])
    short_id = project.memories()[0]["id"][:6]
    assert short_id in project.hook("SessionStart", "next", source="startup")

    project.run("correct", short_id, "Never use exec in the parser.")
    said, corrected = project.json("why", short_id)["evidence"]
    assert (said["session"], said["client"], said["author"]) == (
        session,
        "claude",
        "dev@example.com",
    )
    assert said["context"]["quote"].startswith(RULE[:-1]) and "Thanks" in said["context"]["after"]
    assert corrected["correction"]
    printed = project.run("why", short_id).stdout
    assert "One thing." in printed and "corrected it" in printed and "\x1b" not in printed

    project.run("forget", short_id)
    assert "exec" not in project.hook("SessionStart", source="startup")
    assert "eval in the parser. (since forgotten)" in project.run("log").stdout
    assert project.json("log", "--session", "other")["entries"] == []

    assert project.json("undo")["memories"][0]["status"] == "current"


def test_purge_says_what_it_cannot_reach(project):
    project.capture([user("Never mention the Quokkaville takeover in commits.")])
    project.hook("SessionStart", source="startup")
    project.hook("UserPromptSubmit", prompt="Write the commit for the takeover")

    done = project.run("forget", project.memories()[0]["id"], "--purge")
    project.run("import")

    assert "transcript" in done.stdout and "synced" in done.stdout
    assert "Quokkaville" not in done.stdout
    assert files_holding("quokkavill", "takeover", home=project.home / ".memlora") == set()


def test_review_and_forgetting_a_session(project):
    session = project.capture([user(RULE), user("We decided to use Redis for the cache.")])
    rule, cache = (memory["id"] for memory in project.memories())

    assert project.json("review", "--keep", rule, "--drop", cache) == {
        "conflicts": [],
        "disputed": [],
        "doubted": [],
    }
    assert project.json("forget", "--session", session[:8].upper())["forgotten"] == [rule]
    assert project.run("why", rule, check=False).returncode == 1


def test_mistakes_get_one_line_and_change_nothing(project):
    memory = project.json("remember", RULE)[0]["id"]
    mistakes = {
        ("forget",): "either",
        ("forget", "--session", "nothing"): "No captured session",
        ("correct", memory): "TEXT",
        ("correct", memory, " "): "no text",
        ("review", "--drop", memory): "--keep",
        ("review", "--keep", memory, "--drop", memory): "one memory",
        ("forget", "ffffff", "--purge"): "No memory",
        ("why", "ffffff"): "No memory",
    }
    for arguments, complaint in mistakes.items():
        done = project.run(*arguments, check=False)
        assert done.returncode and complaint in done.stderr.splitlines()[-1], arguments
    assert [each["text"] for each in project.memories()] == [RULE]


def test_log_counts_the_reads_that_the_gate_saved(project):
    for name, size in (("kept.py", 3000), ("retried.py", 2000)):
        (project.root / name).write_bytes(b"x = 1\n" * size)

    def read(name):
        request = {"tool_name": "Read", "tool_input": {"file_path": str(project.root / name)}}
        if not project.fire("PreToolUse", "one", **request).denied:
            whole = {"content": (project.root / name).read_text()}
            project.fire("PostToolUse", "one", tool_response={"file": whole}, **request)

    for name in ("kept.py", "kept.py", "retried.py", "retried.py", "retried.py"):
        read(name)

    assert project.json("log")["gate_saved"] == {"reads": 1, "bytes": 18_000}
