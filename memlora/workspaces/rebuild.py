"""Replaces the project's folder with a clean checkout of the trusted state, deleting nothing."""

import glob
import os
import shutil
import tempfile
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import keys
from memlora.workspaces.git import checkouts, commits
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules.paths import STATE_FOLDER
from memlora.workspaces.session import lifecycle
from memlora.workspaces.storage import Json
from memlora.workspaces.summaries import summaries_file

_BACKUP = ".backup-"


def clean_rebuild(repository: Repository, carried: Iterable[str]) -> Json:
    """`carried` names untracked files and folders to keep, besides `.awbs`."""
    _check_can_rebuild(repository)
    root, stamp = repository.root, datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]
    backup = root.with_name(f"{root.name}{_BACKUP}{stamp}")
    ledger = Ledger(repository, keys.read_key(repository))
    with tempfile.TemporaryDirectory(dir=root.parent, prefix=f".{root.name}.draft-") as scratch:
        draft = Path(scratch, root.name)
        with ledger.locked():
            trusted = ledger.whole()[-1].entry["trustedCommit"]
            _copy_git_dir(repository, draft / ".git")
            branch, kept_branch = _check_out(draft, trusted, stamp)
            for name in (STATE_FOLDER, *carried):
                _carry_over(root / name, draft / name)
            # Summaries are people's work, so the latest win even over a tracked copy.
            if (summaries := summaries_file(repository)).exists():
                shutil.copyfile(summaries, draft / summaries.relative_to(root))
            shutil.copymode(root, draft)
            _swap(root, draft, backup)
    return {
        "trustedCommit": trusted,
        "backupPath": str(backup),
        "branch": branch,
        "keptBranch": kept_branch,
    }


def list_backups(repository: Repository) -> list[str]:
    root = repository.main_root
    return sorted(map(str, root.parent.glob(f"{glob.escape(root.name)}{_BACKUP}*")))


def _check_can_rebuild(repository: Repository) -> None:
    if lifecycle.status(repository)["active"]:
        raise MemloraError("A session is active. Run `awbs authority session stop` first.")
    if repository.git_dir != repository.root / ".git":
        raise MemloraError("Only a checkout that holds its own .git can be rebuilt. Run it there.")
    if checkouts.is_unfinished(repository.git_dir):
        raise MemloraError("Git is in the middle of a merge or rebase. Finish or abort it first.")


def _copy_git_dir(repository: Repository, destination: Path) -> None:
    def old_index(folder: str, _: list[str]) -> list[str]:
        return ["index", "index.lock"] if Path(folder) == repository.git_dir else []

    shutil.copytree(repository.git_dir, destination, symlinks=True, ignore=old_index)


def _check_out(draft: Path, trusted: str, stamp: str) -> tuple[str, str | None]:
    """Put the current branch at the trusted commit. Its untrusted commits get a branch too."""
    git = Git(draft).using(GIT_DIR=draft / ".git", GIT_WORK_TREE=draft)
    branch = commits.current_branch(git) or f"awbs-rebuilt-{stamp}"
    head, kept_branch = commits.resolve(git, "HEAD"), None
    if head and not commits.is_ancestor(git, head, trusted):
        kept_branch = f"awbs-before-rebuild-{stamp}"
        git.run("branch", kept_branch, head)
    git.run("update-ref", "-m", "awbs db clean-rebuild", f"refs/heads/{branch}", trusted)
    git.run("symbolic-ref", "HEAD", f"refs/heads/{branch}")
    git.run("read-tree", "--reset", "-u", trusted)
    return branch, kept_branch


def _carry_over(source: Path, destination: Path) -> None:
    """Copy what the clean checkout lacks."""
    if source.is_dir() and not source.is_symlink():
        for child in source.iterdir():
            _carry_over(child, destination / child.name)
    elif source.exists() and not os.path.lexists(destination):
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, destination, follow_symlinks=False)


def _swap(root: Path, draft: Path, backup: Path) -> None:
    try:
        root.rename(backup)
    except OSError as error:
        raise MemloraError(
            f"Cannot move {root} aside: {error.strerror}. Nothing changed. It must be neither a"
            " mount point nor in use."
        ) from error
    try:
        draft.rename(root)
    except BaseException:
        if not root.exists():
            backup.rename(root)
        raise
