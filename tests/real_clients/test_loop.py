import time

import pytest

RULE = "Never use floating point for invoice amounts."
TASK = "Say hello."
TRUST = {"claude": [], "codex": ["--trust"]}
SPAWN = {
    "claude": {
        "name": "Agent",
        "input": {"description": "Look", "prompt": "Count the files.", "run_in_background": False},
    },
    "codex": {
        "name": "spawn_agent",
        "namespace": "collaboration",
        "input": {"task_name": "look", "message": "Count the files.", "fork_turns": "none"},
    },
}
each_client = pytest.mark.parametrize("client", TRUST)


def wait_for_the_rule(project):
    """Only looks: the worker has to be one that the clients' hooks started."""
    deadline = time.monotonic() + 120
    while not project.memories():
        assert time.monotonic() < deadline, "the rule was not captured"
        time.sleep(0.3)


@pytest.mark.parametrize(("first", "second"), [("claude", "codex"), ("codex", "claude")])
def test_a_rule_typed_in_one_client_reaches_the_model_in_the_other(project, drive, first, second):
    assert " " in project.root.name
    project.drain()
    drive(first, RULE, *TRUST[first])
    wait_for_the_rule(project)

    assert RULE in drive(second, TASK, *TRUST[second]).requests[0]


def test_a_rule_typed_in_codex_arrives_though_its_hooks_are_not_trusted(project, drive):
    project.drain()
    drive("codex", RULE)
    assert project.memories() == []

    turn = drive("claude", TASK)
    if RULE not in turn.requests[0]:
        # On a loaded machine the sweep can outlast the wait at session start.
        wait_for_the_rule(project)
        turn = drive("claude", TASK, "--resume", turn.session)
    assert RULE in turn.requests[0]


@each_client
def test_the_block_reaches_a_subfolder_and_is_not_repeated_on_resume(project, drive, client):
    project.run("remember", RULE)
    folder = project.root / "api"
    folder.mkdir()
    first = drive(client, TASK, *TRUST[client], folder=folder)
    resumed = drive(client, TASK, *TRUST[client], "--resume", first.session, folder=folder)

    assert first.requests[0].count(RULE) == resumed.requests[0].count(RULE) == 1


def test_the_block_returns_after_claude_code_compacts(project, drive):
    project.run("remember", RULE)
    session = drive("claude", TASK).session
    drive("claude", "/compact", "--resume", session, script=[{"text": "A greeting, in short."}])
    [request] = drive("claude", "Go on.", "--resume", session).requests

    assert "A greeting, in short." in request
    assert request.count(RULE) == 1


def test_the_block_returns_after_codex_compacts(project, drive):
    project.run("remember", RULE)
    overflow = {"calls": [{"name": "exec", "input": "text('hello')"}], "tokens": 50_000}
    script = [overflow, {"text": "A greeting, in short."}, {"text": "Done."}]
    limit = ["--", "-c", "model_auto_compact_token_limit=40000"]
    request = drive("codex", TASK, "--trust", *limit, script=script).requests[-1]

    assert "A greeting, in short." in request
    assert request.count(RULE) == 1


@each_client
def test_a_subagent_gets_the_block(project, drive, client):
    project.run("remember", RULE)
    wait = {"name": "wait_agent", "namespace": "collaboration", "input": {"timeout_ms": 60_000}}
    calls = [SPAWN[client], *([wait] if client == "codex" else [])]
    script = [{"when": TASK, "calls": [call]} for call in calls]
    requests = drive(client, TASK, *TRUST[client], script=script).requests
    subagents = [request for request in requests if TASK not in request]

    assert "Count the files." in subagents[0]
    assert RULE in subagents[0]
