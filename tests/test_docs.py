"""Keeps the manual true to the commands."""

import re

import click
import pytest

from memlora.cli.main import cli
from tests.support.fixtures import REPOSITORY

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted(REPOSITORY.glob("docs/*.md"))]


def commands(group=cli, prefix=""):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        yield f"{prefix}{name}", command
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")


def options(command):
    return [p for p in command.params if isinstance(p, click.Option) and not p.hidden]


@pytest.mark.parametrize(("name", "command"), list(commands()), ids=lambda v: getattr(v, "name", v))
def test_command_and_its_options_have_help(name, command):
    assert command.help
    assert [option.name for option in options(command) if not option.help] == []


@pytest.mark.parametrize("name", cli.list_commands(click.Context(cli)))
def test_command_and_its_options_are_in_the_reference(name):
    reference = (REPOSITORY / "docs/commands.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"(?m)^\| `{name}[ `].*", reference.partition("## JSON")[0])
    flags = [max(option.opts, key=len) for option in options(cli.get_command(None, name))]

    assert [flag for flag in flags if flag not in row and flag != "--version"] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_readme_lists_every_page():
    readme = (REPOSITORY / "README.md").read_text(encoding="utf-8")

    assert [p.name for p in REPOSITORY.glob("docs/*.md") if f"docs/{p.name}" not in readme] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("memlora rem", "remember"), ("memlora show --a", "--all"), ("memlora workspace la", "land")],
)
def test_shell_completion(new_project, typed, offered):
    project = new_project(init=False)
    words = {"COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    project.env |= words | {"_MEMLORA_COMPLETE": "bash_complete"}

    assert project.run().stdout.split() == [f"plain,{offered}"]
