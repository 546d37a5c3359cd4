"""From any folder to the one store of its logical project.

`init` leaves the store's name in git's common directory (`.memlora/id` outside git), so
subfolders, worktrees, symlinks and a moved checkout all find it, and `git clean` cannot lose it.
"""

import os
import zlib

from memlora.errors import MemloraError
from memlora.locations import memlora_home, native_path
from memlora.settings import Settings, load_settings

CONFIG = os.path.join(".memlora", "config.toml")
PLAIN_ID = os.path.join(".memlora", "id")
GIT_ID = "memlora-id"
# In a workspace view: holds the path of the project whose memory the view shares.
PARENT_POINTER = os.path.join(".memlora", "parent")


class Project:
    """`root` is this checkout; `main` differs from it in a linked worktree or a view."""

    def __init__(self, root: str, main: str, identifier: str) -> None:
        self.root = root
        self.main = main
        configs = [os.path.join(folder, CONFIG) for folder in (root, main)]
        self.config = next(filter(os.path.isfile, configs), None)
        self.settings = load_settings(self.config) if self.config else Settings()
        if identity := self.settings.project_identity:
            identifier = f"named-{slug(identity)}-{zlib.crc32(identity.encode()):08x}"
        self.folder = os.path.join(memlora_home(), "projects", identifier)
        self.store_path = self.path("store.db")

    def path(self, *parts: str) -> str:
        """Return the path of a file in the project's own folder in memlora's home."""
        return os.path.join(self.folder, *parts)


def find_project(path: str) -> Project | None:
    """Return the initialised project that holds this folder."""
    for folder in ancestors(path):
        if parent := _read_line(os.path.join(folder, PARENT_POINTER)):
            found = _project_at(native_path(parent))
            return found and Project(folder, found.main, os.path.basename(found.folder))
        if found := _project_at(folder):
            return found
        if git_common_dir(folder):
            break
    return None


def require_project(path: str | None = None) -> Project:
    path = path or _working_folder()
    project = find_project(path)
    if project is None:
        raise MemloraError(f"{path} is not in a memlora project. Run `memlora init` there first.")
    return project


def root_for(path: str) -> str:
    """Return the folder that `init` sets up: the project's or the repository's top."""
    if not os.path.isdir(native_path(path)):
        raise MemloraError(f"{path} is not a folder. Name the project's folder.")
    home = os.path.realpath(os.path.expanduser("~"))
    folders = ancestors(path)
    if folders[0] == home:
        raise MemloraError("Your home folder is no project. Run this in a project's folder.")
    for folder in folders:
        if folder == home:  # A repository of dotfiles does not make everything one project.
            break
        if git_common_dir(folder) or os.path.isfile(os.path.join(folder, PLAIN_ID)):
            return folder
    return folders[0]


def git_common_dir(folder: str) -> str | None:
    """Return the git directory that this checkout shares with its worktrees.

    A submodule has none: it counts as a subfolder of its parent.
    """
    marker = os.path.join(folder, ".git")
    if os.path.isdir(marker):
        return marker
    link = _read_line(marker)
    if not link.startswith("gitdir:"):
        return None
    private = os.path.join(folder, native_path(link.removeprefix("gitdir:").strip()))
    if common := _read_line(os.path.join(private, "commondir")):
        return os.path.realpath(os.path.join(private, common))
    is_submodule = "modules" in link.replace("\\", "/").split("/")
    return os.path.realpath(private) if os.path.isdir(private) and not is_submodule else None


def checkout_top(folder: str) -> str | None:
    """Return the top of the nearest checkout as git sees it: a submodule is one of its own."""
    return next((f for f in ancestors(folder) if os.path.exists(os.path.join(f, ".git"))), None)


def main_checkout(top: str) -> str:
    """Return the checkout that a linked worktree belongs to. Any other is its own."""
    common = git_common_dir(top)
    return os.path.dirname(common) if common and os.path.basename(common) == ".git" else top


def slug(name: str) -> str:
    return "".join(c if c.isascii() and c.isalnum() else "-" for c in name.lower())[:40]


def _working_folder() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:
        raise MemloraError("The current folder was deleted. Change to the project's.") from None


def _project_at(folder: str) -> Project | None:
    common, main = git_common_dir(folder), main_checkout(folder)
    identifier = _read_line(os.path.join(common, GIT_ID)) if common else ""
    identifier = identifier or _read_line(os.path.join(main, PLAIN_ID))
    # The name becomes part of a path, so anything but a plain name is no id.
    if not identifier.replace("-", "").isalnum():
        return None
    return Project(folder, main, identifier)


def ancestors(path: str) -> list[str]:
    folders = [os.path.realpath(native_path(path))]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _read_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""
