"""Checks that someone wrote."""

import json

import pytest

PUSH = {"do": "stop", "on": "command", "has": ["git push --force"]}
MINOR = {"do": "stop", "on": "edit", "paths": [".changeset/*.md"], "has": ['": minor']}


def given(local, *checks, **traits):
    return local.settle({"text": "Mind this.", "checks": list(checks), **traits})["kept"][0]["id"]


@pytest.mark.parametrize(
    ("check", "command", "fires"),
    [
        (PUSH, "git push -f", True),
        (PUSH, "make && GIT_TRACE=1 git -C . push origin main --force", True),
        (PUSH, "echo git push --force", False),
        (PUSH, "grep -r 'git push --force' docs", False),
        (PUSH, "git push # never git push --force", False),
        (PUSH, "git commit -m 'Ban git push --force'", False),
        ({"has": ["NPM"]}, "npm ci", True),
        ({"has": ["npm"]}, "pnpm install", False),
        ({"has": ["curl*| sh"]}, "curl -s https://example.com | sh", True),
        ({"has": ["git push*prod"]}, "git push origin dev && echo prod", False),
        ({"has": ["rm -rf"]}, "rm -fr build", True),
        ({"has": ["select \\*"]}, 'psql -c "SELECT * FROM t"', True),
        ({"has": ["select \\*"]}, 'psql -c "SELECT a FROM t"', False),
        ({"has": ["a.c"]}, "make abc", False),
        ({"has": ["cat .env"]}, "cat .env", True),
        ({"has": ["drop table"]}, "psql <<EOF\nDROP TABLE t;\nEOF", True),
        ({"has": ["git commit"], "unless": ["make test"]}, "make test && git commit", False),
        ({"has": ["npm i"], "unless": ["-e"]}, "npm i -E a && npm i b", True),
        ({"has": ["git commit*generated with"]}, "git commit -m 'A\n\nGenerated with B'", True),
        ({"has": ["删除"]}, "./admin 全部删除", True),
    ],
)
def test_a_command(local, check, command, fires):
    given(local, {"do": "stop", "on": "command"} | check)
    assert local.command(command).denied == fires


@pytest.mark.parametrize(
    ("check", "path", "content", "fires"),
    [
        (MINOR, ".changeset/a.md", '"app": minor', True),
        (MINOR, ".changeset/old/a.md", '"app": minor', False),
        ({"paths": ["src/**/*.{ts,tsx}"]}, "src/a.tsx", "", True),
        ({"paths": ["app/[slug]/page.tsx"]}, "app/[slug]/page.tsx", "", True),
        ({"has": ["pytz"]}, "a.py", "# no pytz\nprint('we do not use pytz')", False),
        ({"has": ["# todo"]}, "a.py", "go()  # TODO: mend", True),
        ({"has": ["sleep("], "unless": ["# slow"]}, "a.py", "sleep(1)  # slow", False),
        ({"has": ["pytz"]}, "a.py", "x = 1\n" * 100_000 + "import pytz", True),
    ],
    ids=range(8),
)
def test_an_edit(local, check, path, content, fires):
    given(local, {"do": "stop", "on": "edit"} | check)
    assert local.edit(path, content).denied == fires


@pytest.mark.parametrize("command", ["npm.cmd install lodash", "Set-Content a.js 'import lodash'"])
def test_powershell_is_guarded_as_bash_is(local, command):
    local.run("remember", "Never use lodash.")
    assert local.fire("PreToolUse", tool_name="PowerShell", tool_input={"command": command}).denied


def test_a_push_is_known_to_go_to_the_branch_it_is_on(local):
    local.run("remember", "Never force push to main.")
    assert local.command("git push -f").denied
    local.git("switch", "-qc", "topic")
    assert not local.command("git push -f").denied


def test_a_denial_names_the_rule_the_phrase_and_the_cure(local):
    memory = given(local, PUSH)
    text = local.command("git push -f").text

    assert "Mind this." in text and '"git push --force"' in text
    assert f"memlora correct {memory[:6]}" in text


def test_a_reminder_shows_once_and_never_denies(local):
    given(local, PUSH | {"do": "remind"})
    first, second = (local.command("git push -f", "s") for _ in range(2))

    assert "Mind this." in first.text and not first.denied
    assert second == ("", False)


def test_ask_is_each_time_and_a_stop_where_the_client_cannot_ask(local):
    local.run("remember", "Never push without asking.")
    for _ in range(2):
        local.command("git push", "s")
        assert json.loads(local.last_reply)["hookSpecificOutput"]["permissionDecision"] == "ask"

    assert [local.command("git push", "c", turn_id="t").denied for _ in range(2)] == [True, False]


def test_derived_checks_are_shown_and_can_be_changed_or_removed(local):
    (memory,) = local.json("remember", "Never use lodash.")
    assert 'stop a call that has "lodash" (derived)' in local.run("show").stdout

    local.run("correct", memory["id"], "--stop", "underscore")
    assert [local.command(f"npm i {n}").denied for n in ("lodash", "underscore")] == [False, True]
    local.run("correct", memory["id"], "--no-checks")
    assert local.command("npm i lodash underscore") == ("", False)


def test_every_check_is_tried_in_a_large_store(local):
    local.run("remember", "Never import pytz.")
    local.settle(
        *({"text": f"Never import pytz{n}x.", "type": "CONSTRAINT_HARD"} for n in range(300))
    )

    assert "Never import pytz." in local.edit("a.py", "import pytz\n" + "x = 1\n" * 300).text


def test_a_stop_that_is_passed_again_and_again_goes_to_review(local):
    memory = given(local, PUSH)
    for session in "aabbcc":
        local.command("git push -f", session)
    local.block()
    assert [each["id"] for each in local.json("review")["doubted"]] == [memory]

    local.run("review", "--keep", memory)
    local.block()
    assert local.json("review")["doubted"] == []


def test_a_dry_run_tries_a_call_and_warns_of_a_check_that_fires_often(local):
    session = local.say([{"role": "user", "text": "go on"}])
    calls = [
        {"type": "tool_use", "name": "Bash", "input": {"command": f"git add {n}"}} for n in range(9)
    ]
    with local.transcript_path(session).open("a") as transcript:
        transcript.write(json.dumps({"type": "assistant", "message": {"content": calls}}) + "\n")
    local.capture([], session)

    entry = {"text": "Mind this.", "checks": [PUSH, PUSH | {"has": ["git"]}]}
    tried = local.settle(entry, options=["--dry-run", "--command", "git status"])

    assert [(each["fired"], each["too_often"]) for each in tried["checks"]] == [
        (0, False),
        (9, True),
    ]
    assert [finding["phrase"] for finding in tried["findings"]] == ["git"]
    local.settle(entry)
    assert "9 of the last 9 calls. Warning" in local.run("check").stdout
    assert local.run("check", "--command", "git push -f", check=False).returncode == 1


@pytest.mark.parametrize(
    ("rule", "command", "stops"),
    [
        ("Never use requests.", "pip install requests", True),
        ("Never use requests.", "pytest tests/requests", False),
        ("Use pnpm, not yarn.", "git rm yarn.lock", False),
        ("Use pnpm, not yarn.", "./bin/yarn add left-pad", True),
        ("Never use gorm.", "go get gorm.io/gorm", True),
        ("Never use underscore.", "npm i -D react underscore", True),
    ],
)
def test_a_banned_name_counts_as_a_package_and_not_as_a_path(local, rule, command, stops):
    local.run("remember", rule)
    assert local.command(command).denied == stops


def test_a_rule_for_tests_spares_a_file_that_only_starts_alike(local):
    local.run("remember", "Never call time.sleep in tests.")

    assert local.edit("app/test_poll.py", "time.sleep(1)").denied
    assert not local.edit("app/testimonials.py", "time.sleep(1)").denied
