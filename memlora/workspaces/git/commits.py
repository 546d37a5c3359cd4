"""Commits and refs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from memlora.errors import MemloraError
from memlora.git import Git, GitError
from memlora.workspaces.rules.chain import Commit
from memlora.workspaces.rules.files import Version

_OUR_IDENTITY = {
    "GIT_AUTHOR_NAME": "awbs",
    "GIT_AUTHOR_EMAIL": "awbs@localhost",
    "GIT_COMMITTER_NAME": "awbs",
    "GIT_COMMITTER_EMAIL": "awbs@localhost",
}
# A live git holds a ref's lock for milliseconds. One that lasts this long has no owner.
_ABANDONED_LOCK_MS = 3000


class Sides(NamedTuple):
    ours: Version | None = None
    theirs: Version | None = None


class Merge(NamedTuple):
    tree: str
    is_clean: bool
    conflicts: dict[str, Sides]
    # The two commits. Git names them in its markers, and in `PATH~COMMIT` for a file set aside.
    ours: str
    theirs: str

    @property
    def paths(self) -> set[str]:
        return {
            p.removesuffix(f"~{self.ours}").removesuffix(f"~{self.theirs}") for p in self.conflicts
        }


def resolve(git: Git, revision: str) -> str | None:
    return git.answer(
        "rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"
    )


def tree_of(git: Git, commit: str) -> str:
    return git.text("rev-parse", commit + "^{tree}")


def is_ancestor(git: Git, older: str, newer: str) -> bool:
    return git.answer("merge-base", "--is-ancestor", older, newer) is not None


def shares_history(git: Git, one: str, other: str) -> bool:
    return git.answer("merge-base", one, other) is not None


def current_branch(git: Git) -> str | None:
    ref = git.answer("symbolic-ref", "--quiet", "HEAD")
    return ref and ref.removeprefix("refs/heads/")


def commit_as_ledger(git: Git, tree: str, parents: list[str], message: str) -> str:
    return _commit(git.using(**_OUR_IDENTITY), tree, parents, message)


def commit_as_user(git: Git, tree: str, parents: list[str], message: str) -> str:
    """Commit under the user's name, or under ours where git knows of none."""
    try:
        return _commit(git, tree, parents, message)
    except GitError:
        return commit_as_ledger(git, tree, parents, message)


def _commit(git: Git, tree: str, parents: list[str], message: str) -> str:
    flags = [word for parent in parents for word in ("-p", parent)]
    return git.text("commit-tree", tree, *flags, feed=message.encode(errors="replace"))


@contextmanager
def first_parents(git: Git, ref: str) -> Iterator[Iterator[Commit]]:
    """Yield a ref's commits, newest first, reading only as far as the caller does."""
    arguments = ("--first-parent", "--no-commit-header", "--format=%H %T %P%n%b%x00", ref)

    def parse(lines: Iterator[bytes]) -> Iterator[Commit]:
        for header in lines:
            oid, tree, *parents = header.decode().split()
            body = b"".join(iter(lambda: next(lines, b"\0\n"), b"\0\n"))
            yield Commit(oid, tree, parents, os.fsdecode(body))

    with git.stream("rev-list", *arguments, "--") as output:
        yield parse(iter(output))


def move_ref(git: Git, git_dir: Path, ref: str, new: str, old: str | None) -> None:
    """Move a ref only if it still holds `old`."""
    patient = git._replace(
        settings=(*git.settings, f"core.filesRefLockTimeout={_ABANDONED_LOCK_MS}")
    )
    arguments = ("update-ref", "--no-deref", ref, new, old or "")
    done = patient.attempt(*arguments)
    # Moving the current branch locks HEAD too.
    names = [ref, "HEAD"] if ref.startswith("refs/heads/") else [ref]
    locks = [git_dir / f"{name}.lock" for name in names]
    if done.returncode and any(lock.exists() for lock in locks):
        for lock in locks:
            lock.unlink(missing_ok=True)
        done = patient.attempt(*arguments)
    if done.returncode:
        raise MemloraError(f"{GitError('update-ref', done.stderr)}. Nothing changed; run it again.")


def merge(git: Git, ours: str, theirs: str) -> Merge:
    """Merge two commits as `git merge` would, without a working tree."""
    done = git.attempt("merge-tree", "--write-tree", "--no-messages", "-z", ours, theirs)
    if not done.stdout:
        raise GitError("merge-tree", done.stderr)
    tree, *records = os.fsdecode(done.stdout).split("\0")[:-1]
    stages: dict[str, dict[str, Version]] = {}
    for record in records:
        details, _, path = record.partition("\t")
        mode, oid, stage = details.split()
        stages.setdefault(path, {})[stage] = Version(mode, oid)
    conflicts = {path: Sides(each.get("2"), each.get("3")) for path, each in stages.items()}
    return Merge(tree, not done.returncode, conflicts, ours, theirs)


def merge_trees(git: Git, base: str, ours: str, theirs: str) -> Merge:
    """Before 2.40, git finds the base of a merge only as the parent of two commits."""
    parent = commit_as_ledger(git, base, [], "Base\n")
    return merge(
        git,
        commit_as_ledger(git, ours, [parent], "Ours\n"),
        commit_as_ledger(git, theirs, [parent], "Theirs\n"),
    )
