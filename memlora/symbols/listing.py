"""The files of a checkout that `.gitignore` leaves in."""

import functools
import os
import subprocess
from collections.abc import Iterator

from pathspec import GitIgnoreSpec

from memlora import clients
from memlora.symbols.skipping import VENDORED_FOLDERS

GIT_SECONDS = 60
# Tools' own state, in which no one looks for code.
_STATE_FOLDERS = frozenset(
    (".git", ".hg", ".svn", ".awbs", ".memlora", "__pycache__", *(f".{n}" for n in clients.names()))
)
_VIEW_LABEL = "/.awbs-view.json"


def list_files(root: str) -> set[str]:
    """Return relative paths. A vendored folder is one entry, which ends in a slash."""
    leading_part = functools.cache(functools.partial(_entry_for_folder, root))
    entries = set()
    for path in _without_views(list(_list(root))):
        entry = leading_part(path.rpartition("/")[0])
        entries.add(path if entry is None else entry)
    return entries - {""}


def _without_views(paths: list[str]) -> list[str]:
    """A workspace view that lies in the checkout would show every file in it a second time."""
    labels = [path for path in paths if f"/{path}".endswith(_VIEW_LABEL)]
    views = tuple(label[: label.rfind("/") + 1] or label for label in labels)
    return [path for path in paths if not path.startswith(views)]


def _entry_for_folder(root: str, folder: str) -> str | None:
    """Return the one entry that stands for all in a folder, "" for none, or None to list it."""
    parts = folder.split("/") if folder else []
    for depth, name in enumerate(parts, 1):
        start = "/".join(parts[:depth])
        if name in _STATE_FOLDERS:
            return ""
        if name in VENDORED_FOLDERS:
            return start + "/"
        if os.path.islink(os.path.join(root, start)):  # Git still lists what it once held.
            return start
    return None


def _list(root: str) -> Iterator[str]:
    paths = _ask_git(root) if os.path.exists(os.path.join(root, ".git")) else None
    if paths is None:
        yield from _walk(root, "", [])
        return
    has_submodules = os.path.exists(os.path.join(root, ".gitmodules"))
    for path in paths:
        full = os.path.join(root, path)
        if path.endswith("/"):  # Another repository or worktree, which has its own index.
            continue
        if has_submodules and os.path.isdir(full) and not os.path.islink(full):
            yield from (f"{path}/{inner}" for inner in _list(full))
        else:
            yield path


def _ask_git(root: str) -> list[str] | None:
    """Return None if git is missing or refuses the folder."""
    # Inherited from a git hook, these would point at another checkout.
    foreign = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    try:
        done = subprocess.run(
            ["git", "-C", root, "-c", "core.fsmonitor=false", *listing],
            env={name: value for name, value in os.environ.items() if name not in foreign},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=GIT_SECONDS,
            check=True,
        )
    except (OSError, subprocess.CalledProcessError):
        return None
    return os.fsdecode(done.stdout).split("\0")[:-1]


def _walk(root: str, prefix: str, rules: list[tuple[str, GitIgnoreSpec]]) -> Iterator[str]:
    try:
        entries = list(os.scandir(os.path.join(root, prefix)))
        for entry in entries:
            if entry.name == ".gitignore" and entry.is_file(follow_symlinks=False):
                rules = [(prefix, _read_rules(entry.path)), *rules]
    except OSError:
        yield prefix
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        path = prefix + entry.name + ("/" if is_folder else "")
        if entry.name in _STATE_FOLDERS or _is_ignored(path, rules):
            continue
        if is_folder and entry.name not in VENDORED_FOLDERS:
            yield from _walk(root, path, rules)
        else:
            yield path


def _read_rules(path: str) -> GitIgnoreSpec:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return GitIgnoreSpec.from_lines(list(filter(_is_valid, file.read().splitlines())))


def _is_valid(pattern: str) -> bool:
    """Git passes over a malformed pattern, where `pathspec` would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    """The nearest `.gitignore` that has an opinion decides."""
    verdicts = (spec.check_file(path[len(prefix) :]).include for prefix, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
