"""What git knows about the files that `init` writes."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from memlora.clients.install.formats import Section
from memlora.errors import MemloraError
from memlora.git import Git

_SYMLINK_MODE = "120000"


class RefusedError(MemloraError):
    """Git will not look at the checkout, so nobody can tell what it tracks."""


@dataclass(frozen=True, slots=True)
class Repository:
    exclude_file: Path
    prefix: str  # from the top of the checkout to the project
    worktree: str  # linked worktrees share one exclude file

    def exclusions(self, paths: list[str]) -> Section:
        """The paths begin at the top of the checkout."""
        patterns = (re.sub(r"([*?\[\\])", r"\\\1", f"/{path}") for path in paths)
        label = f"memlora ({self.worktree}/{self.prefix})"
        return Section(f"# begin {label}", "\n".join(patterns), f"# end {label}")


def find_repository(root: Path) -> Repository | None:
    answer = _git(root, "rev-parse", "--git-common-dir", "--git-dir", "--show-prefix")
    if answer is None:
        return None
    common, own, prefix = answer.split("\n")[:3]
    shared_folder, own_folder = (root / common).resolve(), (root / own).resolve()
    worktree = "" if own_folder == shared_folder else own_folder.name
    return Repository(shared_folder / "info" / "exclude", prefix, worktree)


def first_commit(root: Path) -> bytes:
    found = _git(root, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--")
    return (found or "").encode()


def other_checkouts(root: Path) -> list[Path]:
    lines = (_git(root, "worktree", "list", "--porcelain") or "").split("\n")
    found = (Path(line.removeprefix("worktree ")) for line in lines if line.startswith("worktree "))
    return [folder for folder in found if folder.resolve() != root.resolve()]


def refs_under(root: Path, prefix: str) -> list[str]:
    return (_git(root, "for-each-ref", "--format=%(refname)", prefix) or "").split()


def is_tracked(path: Path) -> bool:
    """Say whether any repository tracks the file, which may lie behind a symlink."""
    real = path.resolve()
    return bool(real.exists() and _git(real.parent, "ls-files", "--", f":(literal){real.name}"))


def is_tracked_link_outward(root: Path, name: str) -> bool:
    """A link that came with a clone must not lead our writes to the user's other files."""
    if (root / name).resolve().is_relative_to(root.resolve()):
        return False
    steps = _steps(name)
    return any((root / step).is_symlink() and _git(root, "ls-files", "--", step) for step in steps)


def link_as_text(root: Path, name: str) -> str | None:
    """Return the link on the way to a file that git checked out as text, as it may on Windows."""
    for step in _steps(name):
        is_plain = (root / step).is_file() and not (root / step).is_symlink()
        if is_plain and (_git(root, "ls-files", "-s", "--", step) or "").startswith(_SYMLINK_MODE):
            return step
    return None


def _steps(name: str) -> list[str]:
    return [name, *(parent.as_posix() for parent in Path(name).parents[:-1])]


def _git(folder: Path, *arguments: str) -> str | None:
    if not shutil.which("git"):
        return None
    done = Git(folder).attempt(*arguments)
    if done.returncode and b"safe.directory" in done.stderr:
        raise RefusedError(
            f"Git refuses the checkout at {folder}, which another user owns, so memlora cannot "
            "tell which files it tracks. If you trust it, run `git status` there and follow its "
            "advice on safe.directory; then try again."
        )
    return None if done.returncode else os.fsdecode(done.stdout)
