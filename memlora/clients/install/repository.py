"""What git knows about the files that `init` writes."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

from memlora.clients.install.formats import Section


@dataclass(frozen=True, slots=True)
class Repository:
    exclude_file: Path
    prefix: str  # from the top of the checkout to the project
    worktree: str  # linked worktrees share one exclude file

    def exclusions(self, names: list[str]) -> Section:
        patterns = (re.sub(r"([*?\[\\])", r"\\\1", f"/{self.prefix}{name}") for name in names)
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


def is_tracked(path: Path) -> bool:
    """Say whether any repository tracks the file, which may lie behind a symlink."""
    real = path.resolve()
    return bool(real.exists() and _git(real.parent, "ls-files", "--", f":(literal){real.name}"))


def is_tracked_link_outward(root: Path, name: str) -> bool:
    """A link that came with a clone must not lead our writes to the user's other files."""
    if (root / name).resolve().is_relative_to(root.resolve()):
        return False
    steps = [name, *(parent.as_posix() for parent in Path(name).parents[:-1])]
    return any((root / step).is_symlink() and _git(root, "ls-files", "--", step) for step in steps)


def _git(folder: Path, *arguments: str) -> str | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True)
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout)
