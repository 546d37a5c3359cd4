"""`memlora check` in a pre-commit hook or CI, with no `init`."""

import pytest

from benchmarks.harness import program

RULES = """
[[rule]]
text = "No debugger calls."
checks = [{ do = "stop", on = "edit", has = ["breakpoint("] }]
"""


@pytest.fixture
def repository(new_local):
    made = new_local(init=False)
    made.write("AGENTS.md", "- Never import pytz.\n")
    made.write(".memlora/rules.toml", RULES)
    made.write("old.py", "import pytz\n\n\ndef local_time():\n    return 1\n")
    made.commit()
    return made


@pytest.mark.parametrize(
    ("content", "status"), [("import pytz\n", 1), ("breakpoint()\n", 1), ("# not pytz\n", 0)]
)
def test_what_is_staged_counts_and_not_the_working_tree(repository, content, status):
    repository.write("new file.py", content)
    repository.git("add", "-A")
    repository.write("new file.py", "")

    assert repository.run("check", "--staged", check=False).returncode == status
    assert not (repository.home / ".memlora").exists()


def test_a_change_cannot_waive_its_own_rule(repository):
    repository.git("switch", "-qc", "topic")
    repository.git("rm", "-q", "AGENTS.md")
    repository.write("clock.py", "from pytz import utc\n")
    repository.commit()

    done = repository.run("check", "--diff", "main", check=False)

    assert done.returncode == 1
    assert "clock.py" in done.stdout and "AGENTS.md:1" in done.stdout


def test_moving_a_file_adds_nothing(repository):
    repository.git("mv", "old.py", "moved.py")
    assert repository.json("check", "--diff", "HEAD") == {"findings": []}


def test_it_serves_as_a_commit_hook(repository):
    repository.write(".git/hooks/pre-commit", f"#!/bin/sh\nexec '{program()}' check --staged\n")
    (repository.root / ".git/hooks/pre-commit").chmod(0o755)
    repository.write("old.py", "breakpoint()\n")

    done = repository.execute(["git", "commit", "-am", "Debug"], check=False)

    assert done.returncode == 1 and "No debugger calls." in done.stderr


def test_an_unknown_revision_is_named(repository):
    assert (
        "nowhere is no commit" in repository.run("check", "--diff", "nowhere", check=False).stderr
    )
