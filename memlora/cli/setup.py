"""`init` and `uninstall`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memlora.cli.output import echo
from memlora.display import count
from memlora.errors import MemloraError
from memlora.locations import models_dir, native_path
from memlora.project import CONFIG, find_project, root_for

if TYPE_CHECKING:
    from memlora.clients.install.plans import Plan


@click.command()
@click.argument("project", required=False)
@click.option("--no-import", is_flag=True, help="Leave the project's past sessions out.")
@click.option(
    "--user",
    is_flag=True,
    help="Instead, register in your own settings, for every subfolder, submodule and worktree. "
    "It stays inert outside the projects that you set up.",
)
def init(project: str | None, no_import: bool, user: bool) -> None:
    """Give a project a memory, in Claude Code and Codex.

    Registers the hooks, the MCP server, a section in AGENTS.md and the skills, and keeps every
    other setting. PROJECT defaults to the current folder. It is safe to run again.
    """
    from memlora.actions.setup import require_usable_sqlite, set_up
    from memlora.clients.install.plans import plan_install, plan_user_install

    require_usable_sqlite()
    if user:
        _refuse_with_user(project or no_import)
        plan = plan_user_install()
        plan.carry_out()
        echo("memlora is registered for every folder. It acts only in projects that `init` set up.")
        _echo_installed(plan)
        echo("Codex will ask you to trust the hooks when it next starts.")
        return

    root, start = _folders(project)
    plan = plan_install(root, start)
    if _offer_the_encoder():
        plan = plan_install(root, start)  # A client may have changed its files meanwhile.
    settings = set_up(str(root), import_past=not no_import).settings
    plan.carry_out()

    echo(f"memlora is set up in {root}")
    _echo_installed(plan)
    if settings.capture and not no_import:
        echo("Past sessions are being read in the background; see `memlora show`.")
    echo("Codex will ask you to trust this folder and its hooks when it next starts here.")
    echo("Next, run `memlora tidy` to go through what it finds.")


@click.command()
@click.argument("project", required=False)
@click.option("--user", is_flag=True, help="Instead, undo `init --user`. Projects stay set up.")
def uninstall(project: str | None, user: bool) -> None:
    """Take memlora out of both clients' settings, and list what stays.

    Keeps every other setting, and the memories: `memlora reset` deletes those. PROJECT defaults to
    the current folder.
    """
    from memlora.actions.setup import switch_off
    from memlora.clients.install.plans import plan_uninstall, plan_user_uninstall

    if user:
        _refuse_with_user(project)
        plan = plan_user_uninstall()
        plan.carry_out()
        _echo_removed(plan)
        echo("memlora is out of your own settings. Each project keeps its set-up and its memories.")
        return

    root, start = _folders(project)
    plan = plan_uninstall(root, start)
    plan.carry_out()
    switch_off(str(root))

    _echo_removed(plan)
    for what, detail in _leftovers(root):
        echo(f"  {'stays':9} {what}: {detail}")
    if others := _still_set_up(root):
        echo(f"memlora is still on in {', '.join(others)}. Run `memlora uninstall` there too.")
    else:
        echo(f"memlora is off in {root}. Any memories are kept.")


def _refuse_with_user(given: object) -> None:
    if given:
        raise click.UsageError("--user is about no project, so give it alone.")


def _folders(project: str | None) -> tuple[Path, Path]:
    """Return the project's root, and the folder where the user starts the clients."""
    path = "." if project is None else project
    return Path(root_for(path)), Path(os.path.realpath(native_path(path)))


def _offer_the_encoder() -> bool:
    """Ask a person, before past sessions are read without it. Say whether one was asked."""
    if not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
        return False
    from importlib.util import find_spec

    from memlora.cli.heads import install_heads
    from memlora.models.heads import heads_status

    if not find_spec("onnxruntime") or heads_status(Path(models_dir())).state != "absent":
        return False
    question = "Download the encoder (91 MB, from Hugging Face) that makes memory more accurate?"
    if click.confirm(question, default=True):
        try:
            click.get_current_context().invoke(install_heads)
        except Exception as error:  # It is optional, so nothing about it may stop the set-up.
            echo(f"Going on without it; run `memlora install-heads` later. {error}", err=True)
    return True


def _echo_installed(plan: "Plan") -> None:
    for place, change in plan.changes.items():
        verb = "unchanged" if not change.is_needed else "updated" if change.before else "wrote"
        verb = "removed" if change.is_needed and change.after is None else verb
        echo(f"  {verb:9} {plan.label(place):37} {place.target.purpose}")
    for note in plan.notes:
        echo(note)


def _echo_removed(plan: "Plan") -> None:
    for place, change in plan.changes.items():
        if change.is_needed:
            echo(f"  {'removed' if change.after is None else 'restored':9} {plan.label(place)}")


def _leftovers(root: Path) -> Iterator[tuple[str, str]]:
    from memlora.clients.install.plans import is_registered_for_user

    try:
        if (project := find_project(str(root))) and os.path.isdir(project.folder):
            yield "the store", f"{project.folder}, which `memlora reset` empties"
    except MemloraError as error:
        yield "the store", f"the settings hide where. {error}"
    if (root / CONFIG).exists():
        yield "the settings", str(root / CONFIG)
    try:
        yield from _leftovers_in_git(root)
    except MemloraError as error:
        yield "any refs, ledger and views", f"they cannot be listed. {error}"
    if os.path.isdir(models_dir()):
        yield "the models", f"{models_dir()}, for all projects"
    if is_registered_for_user():
        yield "the hooks for every folder", "`memlora uninstall --user` removes them"


def _leftovers_in_git(root: Path) -> Iterator[tuple[str, str]]:
    from memlora.clients.install.repository import refs_under
    from memlora.workspaces import keyholder
    from memlora.workspaces.repository import find_repository

    if refs := refs_under(root, "refs/memlora/"):
        amount = count(len(refs), "ref")
        yield "synced memories", f"{amount} under refs/memlora/, and those on the remote"
    if refs := refs_under(root, "refs/awbs/"):
        repository = find_repository(root)
        yield "the ledger", f"{', '.join(refs)}, {repository.state} and {repository.private}"
        for view in keyholder.perform(repository, "list-views", None):
            if os.path.isdir(folder := view["workspacePath"]):
                yield "a view", f"{folder}, with any hooks in it"


def _still_set_up(root: Path) -> list[str]:
    from memlora.clients.install.presence import is_registered
    from memlora.clients.install.repository import RefusedError, other_checkouts

    try:
        return [str(folder) for folder in other_checkouts(root) if is_registered(str(folder))]
    except RefusedError:
        return []
