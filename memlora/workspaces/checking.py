"""Runs a command on the whole tree as a changeset would leave it.

It runs in the caller's process and holds no lock, so neither a session nor other views wait for
it. The apply that follows accepts only the tree that passed.
"""

import tempfile
import time
from pathlib import Path

from memlora.errors import MemloraError
from memlora.workspaces import apply, children
from memlora.workspaces.git import checkouts, commits
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.chain import Check
from memlora.workspaces.storage import Json

_REMOVAL_TRIES = 50


def check(
    repository: Repository, changeset: Path, rebase: bool, command: str, token: str | None
) -> Check | None:
    """Return what passed, or None if there is nothing to apply."""
    if not command.strip():
        raise MemloraError('--check is empty. Give it a command, such as "make test".')
    plan = perform(repository, "rehearse", token, folder=str(changeset), rebase=rebase)
    if not plan:
        return None
    with children.noting_signals() as caught:
        scratch = tempfile.TemporaryDirectory(prefix="awbs-check-")
        try:
            folder = Path(scratch.name).resolve() / (repository.main_root.name or "tree")
            tree = _check_out(repository, plan, changeset, folder)
            code = 0 if caught else children.run_apart(command, folder, repository.root, caught)
        finally:
            _remove(scratch)
    if caught:
        raise MemloraError("The check was interrupted, so nothing was applied. Run it again.")
    if code:
        raise MemloraError(
            f"The check `{command}` failed with status {code}, so nothing was applied. Mend that in"
            " the view and collect again; `awbs view update` brings it the others' changes."
        )
    return Check(command=command, tree=tree)


def _check_out(repository: Repository, plan: Json, changeset: Path, folder: Path) -> str:
    parent, trusted_tree = plan["trusted"]
    checkouts.borrow(repository.git, repository.git_dir, folder, parent)
    git = checkouts.storing_in(repository.git, folder)
    tree = apply.result_of(git, plan["manifest"], changeset, trusted_tree, plan["contested"]).tree
    own = checkouts.own_git(folder)
    own.run("update-ref", "HEAD", commits.commit_as_user(git, tree, [parent], "To be checked\n"))
    files = own.using(GIT_DIR=repository.git_dir, GIT_INDEX_FILE=folder / ".git" / "index")
    checkouts.storing_in(files, folder).run(
        "read-tree", "--reset", "-u", "--no-recurse-submodules", tree
    )
    return tree


def _remove(scratch: tempfile.TemporaryDirectory[str]) -> None:
    """A process that was just killed may still finish a write in there."""
    for _ in range(_REMOVAL_TRIES):
        try:
            return scratch.cleanup()
        except OSError:
            time.sleep(0.1)
    return scratch.cleanup()
