"""Finds the repository that a command is about, and says where its state lies."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces.rules.paths import LABEL, STATE_FOLDER
from memlora.workspaces.storage import exclusive, read_object


class Repository(NamedTuple):
    # The checkout that the command was run in, which may be a linked worktree.
    root: Path
    # Git's common directory, shared by all worktrees.
    git_dir: Path

    @property
    def git(self) -> Git:
        return Git(self.root)

    @property
    def private(self) -> Path:
        """The key, the mark and the session: safe from `git stash`, `checkout` and `clean`."""
        return self.git_dir / "awbs"

    @property
    def main_root(self) -> Path:
        return self.git_dir.parent if self.git_dir.name == ".git" else self.root

    @property
    def state(self) -> Path:
        """What people read. Worktrees share the main checkout's, as they share its ledger."""
        return self.main_root / STATE_FOLDER

    def generated(self, name: str) -> Path:
        """Make a folder under `.awbs` that stays ignored if `.awbs/.gitignore` is stashed."""
        folder = self.state / name
        if not (folder / ".gitignore").exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        return folder

    def locked(self) -> AbstractContextManager[None]:
        return exclusive(self.private / "lock")


class Label(NamedTuple):
    """What a view's folder says of itself. The sealed contract has the last word."""

    folder: Path
    view_id: str
    project_root: Path
    # How many of the view's updates have reached its files.
    updates: object


def label_in(folder: Path) -> Path | None:
    """The copy in the view's own repository outlives `git clean -x`."""
    return next(filter(Path.is_file, (folder / LABEL, folder / ".git" / LABEL)), None)


def find_label(start: Path) -> Label | None:
    """Return the label of the view that holds this folder, if one does."""
    start = start.resolve()
    for folder in (start, *start.parents):
        if file := label_in(folder):
            advice = "Restore its viewId and projectRoot; `awbs view list` shows the id."
            label = read_object(file, advice)
            if not all(isinstance(label.get(name), str) for name in ("viewId", "projectRoot")):
                raise MemloraError(f"{file} is incomplete. {advice}")
            return Label(folder, label["viewId"], Path(label["projectRoot"]), label.get("updates"))
        if (folder / ".git" / "awbs").is_dir():
            break
    return None


def repository_at(folder: Path) -> Repository | None:
    arguments = ("rev-parse", "--path-format=absolute", "--show-toplevel", "--git-common-dir")
    done = Git(folder).attempt(*arguments)
    if b"safe.directory" in done.stderr:
        raise MemloraError(f"Git does not trust {folder}. Run `git status` there to see the fix.")
    if done.returncode:
        return None
    root, git_dir = done.stdout.decode(errors="surrogateescape").split("\n")[:2]
    return Repository(Path(root).resolve(), Path(git_dir).resolve())


def find_repository(*starts: Path) -> Repository:
    """Return the first initialised project that holds one of these folders, or made its view."""
    for start in starts:
        label = find_label(start)
        found = repository_at(label.project_root if label else start)
        if found and found.private.is_dir():
            return found
    raise MemloraError("There is no workspace project here. Run `awbs init` in the project.")
