"""Awkward transcripts, through the hooks, the worker and the store."""

import json

from tests.clients.recordings import claude, encode, item, meta, tool_result, write

RULES = [
    "Never use floating point for invoice amounts.",
    "Never call the payment gateway from a request handler.",
    "Never store session cookies in local storage.",
]


def rule(number, **fields):
    return claude("user", f"u{number}", RULES[number], **fields)


def capture(project, content, session="s1"):
    project.transcript_path(session).write_bytes(content)
    project.hook("Stop", session)
    project.drain()
    return sorted(memory["text"] for memory in project.memories())


def test_damage_costs_only_its_own_line_even_in_the_c_locale(project):
    project.env |= {"LANG": "C", "LC_ALL": "C"}
    separated = claude("user", "u1", f"Hello.\u2028\n{RULES[1]}")
    surrogate = json.dumps(claude("user", "u2", f"Look \ud83d.\n{RULES[2]}")).encode()
    content = b"\xff\xfe not JSON\n" + encode(rule(0), separated) + surrogate + b"\n"

    assert capture(project, content[:-40]) == sorted(RULES[:2])
    assert capture(project, content) == sorted(RULES)
    details = [check["detail"] for check in project.json("doctor", check=False)["checks"]]
    assert any("1 " in detail and "skipped" in detail for detail in details)


def test_a_truncation_a_rewrite_and_a_fork_miss_nothing_and_repeat_nothing(project):
    capture(project, encode(rule(0), tool_result("r", "x" * 2000)))
    assert capture(project, encode(rule(1))) == sorted(RULES[:2])

    forked = [rule(number, sessionId="s2") for number in range(3)]
    assert capture(project, encode(*forked), "s2") == sorted(RULES)


def test_only_the_persons_words_become_rules(project):
    lookalikes = [
        claude("user", "skill", RULES[1], isMeta=True),
        claude("user", "summary", RULES[1], isCompactSummary=True),
        claude("user", "log", f"<bash-stdout>{RULES[2]}</bash-stdout>"),
        claude("user", "agents", f"# AGENTS.md instructions for /app\n{RULES[2]}"),
        tool_result("lint", RULES[2]),
    ]

    assert capture(project, encode(rule(0), *lookalikes)) == [RULES[0]]


def test_no_secret_reaches_any_file_of_memloras(project):
    secrets = ["sk-" + "Zx81Qp07Lm42Vb93Kd55", "hunter2000", "my own salary"]
    text = "Never commit the key {}. The password is {}. <private>{}</private>".format(*secrets)
    torn = b'{"type": "user", "' + secrets[0].encode() + b"\n"
    memories = capture(project, torn + encode(claude("user", "u", text)))
    project.run("remember", text)
    files = [path for path in (project.home / ".memlora").rglob("*") if path.is_file()]
    stored = b"".join(path.read_bytes() for path in files if path.stat().st_size)

    assert "Never commit the key [REDACTED]." in memories
    assert not [secret for secret in secrets if secret.encode() in stored]


def test_an_archived_rollout_is_not_captured_twice(project):
    rollout = project.home / ".codex/sessions/2026/01/02/rollout-a.jsonl"
    records = [meta(cwd=str(project.root)), item("UserMessage", 1, RULES[0])]
    project.drain()
    write(rollout, *records)
    project.run("codex-sync")
    rollout.unlink()
    archived = project.home / ".codex/archived_sessions" / rollout.name
    write(archived, *records, item("UserMessage", 2, RULES[1]))
    project.run("codex-sync")

    assert sorted(memory["text"] for memory in project.memories()) == sorted(RULES[:2])
