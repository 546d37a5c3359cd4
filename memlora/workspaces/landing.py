"""Brings the user's branch and working tree up to the trusted state."""

import os

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import adoption
from memlora.workspaces.git import commits
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.paths import listed
from memlora.workspaces.storage import Json


def land(repository: Repository) -> Json:
    git = repository.git
    trusted = perform(repository, "head")["currentTrustedCommit"]
    branch, head = commits.current_branch(git), commits.resolve(git, "HEAD")
    if not branch:
        raise MemloraError("HEAD is detached. Switch to the branch that should get the changes.")
    is_behind = not (head and commits.is_ancestor(git, trusted, head))
    if is_behind and head and (dropped := adoption.dropped_from(git, branch, head, trusted)):
        raise adoption.rewritten_error(git, branch, head, dropped, trusted)
    if is_behind and head and not commits.is_ancestor(git, head, trusted):
        raise MemloraError(
            f"{branch} has commits that are not trusted. Run `awbs adopt`, then `awbs land`."
        )
    if is_behind:
        _fast_forward(git, trusted)
    return {
        "status": "landed" if is_behind else "up-to-date",
        "branch": branch,
        "headCommit": trusted if is_behind else head,
        "currentTrustedCommit": trusted,
    }


def _fast_forward(git: Git, trusted: str) -> None:
    # Left to its defaults, git overwrites ignored files, and may stash the user's work.
    careful = ("--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash")
    done = git.as_the_user().attempt("merge", "--quiet", *careful, trusted)
    if done.returncode:
        said = os.fsdecode(done.stderr)
        in_the_way = [line.strip() for line in said.splitlines() if line.startswith("\t")]
        if in_the_way:
            raise MemloraError(
                f"Landing would overwrite your local work in {listed(in_the_way)}. Stash or move"
                " it, or commit it and run `awbs adopt`; then land again."
            )
        raise MemloraError(f"Git cannot fast-forward the branch: {said}")
