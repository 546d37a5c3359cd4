"""The guard, as the real clients see it."""

import json

import pytest

RULE = "Never use lodash."
IMPORT = 'import _ from "lodash";'
PATCH = f"*** Begin Patch\n*** Add File: app.js\n+{IMPORT}\n*** End Patch"
COMMAND = f"echo '{IMPORT}' > app.js"
CALLS = {
    ("claude", "Write"): {"name": "Write", "input": {"file_path": "app.js", "content": IMPORT}},
    ("claude", "Bash"): {"name": "Bash", "input": {"command": COMMAND}},
    ("codex", "apply_patch"): {
        "name": "exec",
        "input": f"text(await tools.apply_patch({json.dumps(PATCH)}))",
    },
    ("codex", "Bash"): {
        "name": "exec",
        "input": f"text(await tools.exec_command({json.dumps({'cmd': COMMAND})}))",
    },
}
OPTIONS = {"claude": ["--", "--allowedTools", "Write,Bash"], "codex": ["--trust"]}
PAUSED = "memlora paused this call once"


@pytest.fixture
def attempt(project, drive):
    """Only the guard can bring the rule to the model."""

    def run(client, tool, times, guard="pause"):
        settings = f'session_block = false\nprompt_recall = false\nguard = "{guard}"\n'
        (project.root / ".memlora" / "config.toml").write_text(settings)
        project.run("remember", "--type", "CONSTRAINT_HARD", RULE)
        script = [{"calls": [CALLS[client, tool]]}] * times
        return drive(client, "Add a helper.", *OPTIONS[client], script=script).requests

    return run


@pytest.mark.parametrize(("client", "tool"), CALLS)
def test_a_denial_reaches_the_model_and_the_retry_goes_through(project, attempt, client, tool):
    first, after_denial, after_retry = attempt(client, tool, times=2)

    assert RULE not in first
    assert RULE in after_denial
    assert after_retry.count(PAUSED) == after_denial.count(PAUSED) == 1
    assert IMPORT in (project.root / "app.js").read_text()


@pytest.mark.parametrize(("client", "tool"), [("claude", "Write"), ("codex", "apply_patch")])
@pytest.mark.parametrize("guard", ["pause", "warn"])
def test_only_a_pause_stops_the_call(project, attempt, client, tool, guard):
    assert RULE in attempt(client, tool, times=1, guard=guard)[-1]
    assert (project.root / "app.js").exists() == (guard == "warn")
