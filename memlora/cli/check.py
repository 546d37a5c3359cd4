"""`memlora check`: the guard, outside an agent."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, json_option
from memlora.errors import MemloraError
from memlora.git import Git
from memlora.guard.checks import STOP
from memlora.guard.effects import Effect, appended
from memlora.project import Project, find_project, require_project
from memlora.store.opening import reading, reading_all
from memlora.store.reading import SHORT_ID, as_json, list_memories

if TYPE_CHECKING:
    from memlora.actions.rule_files import RuleFiles
    from memlora.actions.trial import ListedRules


def call_options(command: Callable[..., None]) -> Callable[..., None]:
    """They arrive as the arguments of `given_call`."""
    for name, metavar, text in (
        ("--adds", "TEXT", "What that edit adds; `-` reads it from standard input."),
        ("--edit", "PATH", "Try an edit of this file."),
        ("--command", "TEXT", "Try this shell command. It is not run."),
    ):
        command = click.option(name, metavar=metavar, help=text)(command)
    return command


def given_call(command: str | None, edit: str | None, adds: str | None) -> list[Effect]:
    from memlora.guard.shell import shell_effects

    if adds is not None and edit is None:
        raise click.UsageError("--adds needs --edit PATH.")
    added = sys.stdin.read() if adds == "-" else adds or ""
    edits = [appended(os.path.abspath(edit), added)] if edit else []
    return [*shell_effects(command or "", os.getcwd()), *edits]


@click.command()
@call_options
@click.option("--staged", is_flag=True, help="Check what is staged, as a pre-commit hook would.")
@click.option(
    "--diff", "revision", metavar="REV", help="Check the changes since REV, by its rules."
)
@json_option
def check(staged: bool, revision: str | None, as_json: bool, **call: Any) -> None:
    """Try the checks on a call or a change; exit 1 on a stop.

    With no option, say how often each check would have fired on the latest calls of past sessions.
    --staged and --diff need no `init`: they read the repository's rule files.
    """
    from memlora.actions import trial

    is_call = any(value is not None for value in call.values())
    if is_call + staged + (revision is not None) > 1:
        raise click.UsageError("Give a call, --staged or --diff, but only one of them.")
    if not (is_call or staged or revision is not None):
        _echo_rates(require_project(), as_json)
        return
    root, files, effects = _change(staged, revision) if not is_call else _call(call)
    rules = _rules(root, files, as_the_guard=is_call)
    found = [finding for part in effects for finding in trial.findings(rules, root, part)]
    if as_json:
        echo_json({"findings": found})
    else:
        echo_findings(found)
    if any(finding["do"] == STOP for finding in found):
        sys.exit(1)


def echo_findings(found: list[dict[str, Any]]) -> None:
    for each in found:
        what = f' has "{each["phrase"]}"' if each["phrase"] else ""
        echo(f"{each['do']}: {each['path'] or 'the command'}{what}")
        echo(f"    {each['text']} ({each['file'] or each['id'][:SHORT_ID]})")
    if not found:
        echo("No check fires.")


_Trial = tuple[str, "RuleFiles", Iterable[list[Effect]]]


def _call(call: dict[str, Any]) -> _Trial:
    from memlora.actions.rule_files import in_working_tree

    project = find_project(os.getcwd())
    root = project.root if project else _top().folder
    return str(root), in_working_tree(str(root)), [given_call(**call)]


def _change(staged: bool, revision: str | None) -> _Trial:
    from memlora.actions import rule_files, trial

    git, base = _top(), None
    if staged:
        files = rule_files.in_working_tree(str(git.folder))
    else:
        commit = git.answer(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
        )
        if commit is None:
            raise MemloraError(f"{revision} is no commit here. Fetch it, or name another.")
        files, base = (
            rule_files.at_commit(git, commit),
            git.answer("merge-base", commit, "HEAD") or commit,
        )
    return str(git.folder), files, ([effect] for effect in trial.changes_in(git, base))


def _top() -> Git:
    # In a commit hook, this names the index that is being committed.
    index = {
        name: os.path.abspath(os.environ[name])
        for name in ("GIT_INDEX_FILE",)
        if name in os.environ
    }
    top = Git(Path.cwd()).answer("rev-parse", "--show-toplevel")
    if top is None:
        raise MemloraError("This is no git repository. Run it in one.")
    return Git(Path(top)).using(**index)


def _rules(root: str, files: "RuleFiles", as_the_guard: bool = True) -> "ListedRules":
    """Return the files' rules as they are now, and whatever else the stores hold.

    The guard spares a rule of a file that the user has forgotten. A commit answers to the file.
    """
    from memlora.actions import trial
    from memlora.retrieval.frame import Audience

    filed = {rule.text: trial.as_memory(rule) for rule in files.drafts()}
    if files.faults:
        raise MemloraError(" ".join(files.faults.values()))
    project, audience, stored = find_project(root), Audience(root), []
    with contextlib.ExitStack() as stack:
        stores = stack.enter_context(reading_all(project)) if project else []
        for memory in (
            row for db in stores for row in list_memories(db) if audience.is_bound_by(row)
        ):
            is_amended = memory["wording"] != memory["voice"] and memory["text"] in filed
            if is_amended or not memory["file"]:
                stored.append(as_json(memory))
            if is_amended and memory["file"]:
                del filed[memory["text"]]
        for db in stores if as_the_guard else ():
            for memory in list_memories(db, everything=True):
                if memory["file"] and memory["status"] != kinds.CURRENT:
                    filed.pop(memory["text"], None)
    return trial.ListedRules([*filed.values(), *stored])


def _echo_rates(project: Project, json_wanted: bool) -> None:
    from memlora.actions import rule_files, trial

    rules = _rules(project.root, rule_files.in_working_tree(project.root))
    with reading(project) as db:
        rates = trial.rates(rules, project.root, db)
    if json_wanted:
        echo_json(rates)
    else:
        echo("\n".join(trial.rate_lines(rates)) or "No memory has a check.")
