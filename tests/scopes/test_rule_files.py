"""The rules that a repository already has, and a team's file."""

import re

import pytest

from memlora.extraction.rule_text import scope_of, statements_in

WRITTEN = """\
---
description: House rules
---
# Ferry

## Testing
- Never call time.sleep in tests.
- Fixtures:
  - keep them under `tests/data`
1. Run `make test` before
   every commit.

| Task | Command |
|---|---|
| Lint | `make lint` |

Bad example:

```python
# Never use zoneinfo.
import pytz
```

<!-- Never use make. -->
<!-- memlora:begin -->
Call recall before you choose a library.
<!-- memlora:end -->
"""
CODEX = {"turn_id": "t"}


def test_a_file_as_people_write_it():
    assert list(statements_in(WRITTEN)) == [
        (7, "Never call time.sleep in tests."),
        (9, "Fixtures: keep them under `tests/data`"),
        (10, "Run `make test` before every commit."),
        (15, "Testing: Lint — `make lint`"),
    ]


@pytest.mark.parametrize(
    ("front", "globs"),
    [
        ('paths:\n  - "src/**/*.{ts,tsx}"\n  - lib/**', ["src/**/*.{ts,tsx}", "lib/**"]),
        ("globs: *.py,docs/**\nalwaysApply: false", ["**/*.py", "docs/**"]),
        ('globs: ["*.py"]\nalwaysApply: true', []),
        ("globs:\nalwaysApply: false", []),
    ],
)
def test_front_matter_gives_the_scope(front, globs):
    assert scope_of(f"---\n{front}\n---\nUse tabs.") == globs


def test_a_bom_and_crlf_change_nothing(local):
    local.write("CLAUDE.md", "\ufeff" + WRITTEN.replace("\n", "\r\n"))
    local.block()

    found = {(m["file"], m["text"], m["trust"]) for m in local.memories()}
    assert found == {(f"CLAUDE.md:{at}", text, "confirmed") for at, text in statements_in(WRITTEN)}


def test_a_rule_is_guarded_everywhere_and_told_only_to_a_client_that_lacks_it(local):
    local.write("CLAUDE.md", "Never import pytz.\n\nSee @docs/style.md and @../outside.md\n")
    local.write("docs/style.md", "Never use lodash.\n")
    local.write("../outside.md", "Never use jquery.\n")
    local.tell("Never import pytz")

    assert "pytz" not in local.block() + local.hook("UserPromptSubmit", prompt="import pytz?")
    assert re.findall("pytz|lodash|jquery", local.block(**CODEX)) == ["pytz", "lodash"]
    assert local.edit("a.py", "import pytz").denied


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("web/AGENTS.md", "Never use lodash."),
        (".claude/rules/web.md", "---\npaths: web/**\n---\nNever use lodash."),
        (".cursor/rules/web.mdc", "---\nglobs: web/**/*.js\n---\nNever use lodash."),
    ],
)
def test_a_files_scope_holds(local, name, text):
    local.write(name, text)
    local.block()

    denied = [local.edit(path, "import 'lodash'").denied for path in ("web/a.js", "legacy/a.js")]
    assert denied == [True, False]


def test_a_rule_follows_its_line_and_keeps_the_checks_that_it_was_given(local):
    local.write("CLAUDE.md", "- Keep secrets out of the logs.\n- Never use lodash.\n")
    local.block()
    rule = local.id_of("secrets")
    checks = [{"do": "stop", "has": ["log(token"]}]
    local.settle({"text": "Keep secrets out of the logs.", "from": [rule], "checks": checks})

    local.write("CLAUDE.md", "# Rules\n\n- Keep secrets out of the logs.\n")
    local.block()
    assert [(m["id"], m["file"]) for m in local.memories()] == [(rule, "CLAUDE.md:3")]
    assert local.edit("a.js", "log(token)").denied

    (local.root / "CLAUDE.md").unlink()
    local.block()
    assert local.memories() == []


@pytest.mark.parametrize("file_first", [True, False])
def test_a_contradiction_goes_to_review_with_the_line(local, file_first):
    steps = [
        lambda: (local.write("CLAUDE.md", "\nThe feed timeout is 10 seconds.\n"), local.block()),
        lambda: local.tell("The feed timeout is 30 seconds now."),
    ]
    for step in steps if file_first else steps[::-1]:
        step()

    assert len(local.memories()) == 2
    assert "CLAUDE.md:2" in local.run("review").stdout
    assert (local.root / "CLAUDE.md").read_text() == "\nThe feed timeout is 10 seconds.\n"


def test_two_thousand_lines(local):
    local.write("CLAUDE.md", "".join(f"- Never import legacy_{n}.\n" for n in range(2000)))

    assert len(local.block(**CODEX).encode()) < 9_000
    assert local.edit("a.py", "import legacy_1999").denied


def test_the_clients_own_memory_goes_to_the_inbox(local):
    notes = local.transcript_path("any").parent / "memory"
    notes.mkdir()
    (notes / "testing.md").write_text("---\nname: testing\n---\nNever mock the database.\n")

    assert "mock" not in local.block()
    assert local.texts("inbox") == ["Never mock the database."]


def test_a_shared_rule_reaches_a_clone_with_its_checks(local, new_local):
    (rule,) = local.json(
        "remember", 'Say "no" to debuggers.', "--stop", "breakpoint(", "--path", "src/**"
    )
    local.run("share", rule["id"])
    local.run("share", rule["id"])
    clone = new_local("clone")
    clone.write(".memlora/rules.toml", (local.root / ".memlora/rules.toml").read_text())

    assert rule["text"] in clone.block()
    assert [memory["checks"] for memory in clone.memories()] == [rule["checks"]]
    assert clone.edit("src/a.py", "breakpoint()").denied
    assert local.block().count(rule["text"]) == 1


def test_only_what_is_confirmed_is_shared(local):
    local.tell("Never import pytz.")
    assert "confirm" in local.run("share", local.id_of("pytz"), check=False).stderr


@pytest.mark.parametrize(
    "fault", ['text = "unclosed', "text = 3", 'text = "Use tabs."\nscope = "personal"']
)
def test_a_malformed_team_file_is_refused_by_name_and_line(local, fault):
    sound = '[[rule]]\ntext = "Never import pytz."\n'
    local.write(".memlora/rules.toml", sound)
    local.block()
    local.write(".memlora/rules.toml", f"{sound}[[rule]]\n{fault}\n")

    assert "pytz" in local.block()
    assert re.search(r"rules\.toml.*line [34]", local.run("check", "--staged", check=False).stderr)
    assert re.search(r"degraded +rule files .*line [34]", local.run("doctor").stdout)


def test_a_shared_rule_can_be_committed_and_is_updated_in_place(local):
    local.run("remember", "Use npm for installs.", "--stop", "pnpm install")
    rule = local.id_of("npm")
    local.run("share", rule)
    local.run("correct", rule, "Use pnpm for installs.", "--stop", "npm install")
    local.run("share", rule)
    local.git("add", ".memlora/rules.toml")

    shared = (local.root / ".memlora/rules.toml").read_text()
    assert shared.count("[[rule]]") == 1 and "Use pnpm" in shared
    assert local.json("check", "--staged") == {"findings": []}


def test_check_spares_a_forgotten_rule_of_a_file_as_the_guard_does(local):
    local.write("CLAUDE.md", "- Never import pytz.\n")
    local.block()
    local.run("forget", local.id_of("pytz"))

    assert not local.edit("a.py", "import pytz").denied
    assert local.json("check", "--edit", "a.py", "--adds", "import pytz") == {"findings": []}
