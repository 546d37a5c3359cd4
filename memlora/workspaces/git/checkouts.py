"""Repositories of their own that borrow the project's objects: a view's, and a check's.

They share no ref and know no remote, so nothing done in one reaches the project.
"""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from memlora.git import Git
from memlora.workspaces.git import trees
from memlora.workspaces.rules.files import Files
from memlora.workspaces.rules.paths import LABEL, ROOT, STATE_FOLDER
from memlora.workspaces.storage import write_under

BRANCH = "view"
_SHA256_DIGITS = 64
_ALTERNATES = "info/alternates"
_UNFINISHED = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply")
# Who commits, and how files are read and shown. Never a remote, a hook or a working tree.
_BORROWED_SETTINGS = (
    r"^(user|author|committer|gpg|filter|diff|merge)\.|^commit\.gpgsign$|^core\.(autocrlf|eol"
    r"|filemode|symlinks|ignorecase|precomposeunicode|longpaths|excludesfile|attributesfile)$"
)
_SPARSE_SETTINGS = (
    "core.sparseCheckout\ntrue",
    "core.sparseCheckoutCone\nfalse",
    "index.sparse\nfalse",
    # A client's settings may stand where the project tracks a file that the view was not given.
    "sparse.expectFilesOutsideOfPatterns\ntrue",
)


def own_git(folder: Path) -> Git:
    return trees.in_folder(Git(folder), folder / ".git", folder)


def is_unfinished(git_dir: Path) -> bool:
    """Tell whether a merge, a rebase or the like is under way."""
    return any((git_dir / name).exists() for name in _UNFINISHED)


def borrow(git: Git, git_dir: Path, folder: Path, commit: str) -> None:
    """Give the folder a repository at this commit. One that is there keeps its own HEAD."""
    own = folder / ".git"
    if (own / "objects" / _ALTERNATES).exists():
        return
    (own / "refs").mkdir(parents=True, exist_ok=True)
    settings = ["core.bare\nfalse", "core.repositoryformatversion\n0"]
    if len(commit) == _SHA256_DIGITS:
        settings += ["core.repositoryformatversion\n1", "extensions.objectformat\nsha256"]
    borrowed = git.as_the_user().attempt("config", "-z", "--get-regexp", _BORROWED_SETTINGS)
    _configure(own, [*settings, *os.fsdecode(borrowed.stdout).split("\0")[:-1]])
    for name in ("shallow", "info/exclude", "info/attributes"):
        if (git_dir / name).is_file() and not (own / name).exists():
            write_under(own, name, (git_dir / name).read_bytes())
    if not (own / "HEAD").exists():
        write_under(own, f"refs/heads/{BRANCH}", f"{commit}\n".encode())
        put_whole(folder, ".git/HEAD", f"ref: refs/heads/{BRANCH}\n".encode())
    put_whole(folder, f".git/objects/{_ALTERNATES}", os.fsencode(git_dir / "objects") + b"\n")


def put_whole(folder: Path, path: str, content: bytes) -> None:
    """Write a file that a kill cannot leave half done. Like git's checkout, it syncs nothing."""
    draft = folder / ".git" / "awbs-draft.tmp"
    draft.write_bytes(content)
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    draft.replace(folder / path)


def ignore(folder: Path, paths: Iterable[str]) -> None:
    exclude = folder / ".git" / "info" / "exclude"
    present = exclude.read_bytes() if exclude.exists() else b""
    lines = (os.fsencode(f"\n{_pattern(path)}\n") for path in paths)
    write_under(
        exclude.parent, exclude.name, present + b"".join(x for x in lines if x not in present)
    )


def narrow(folder: Path, index: Path, shown: Iterable[str], hidden: Files) -> None:
    """Add the files that the folder was not given to its index, as a sparse checkout does."""
    if not hidden:
        return
    own = folder / ".git"
    if not (own / "info" / "sparse-checkout").exists():
        _configure(own, _SPARSE_SETTINGS)
    patterns = [*map(_pattern, shown), f"!/{STATE_FOLDER}", f"!{LABEL}"]
    write_under(own, "info/sparse-checkout", os.fsencode("\n".join(patterns) + "\n"))
    git, made_at = own_git(folder).using(GIT_INDEX_FILE=index), index.stat().st_mtime_ns
    trees.postdate(index, made_at)
    trees.stage(git, hidden)
    trees.postdate(index, made_at)
    git.run("update-index", "--skip-worktree", "-z", "--stdin", feed=trees.path_list(hidden))
    os.utime(index, ns=(made_at, made_at))


def tracked(folder: Path) -> list[str]:
    """Return the paths that the folder's own repository tracks there, if it has a sound one."""
    if not (folder / ".git").is_dir():
        return []
    records = os.fsdecode(own_git(folder).attempt("ls-files", "-t", "-z").stdout).split("\0")
    return [record[2:] for record in records[:-1] if record[0] != "S"]


def storing_in(git: Git, folder: Path) -> Git:
    """Return the project's git, but putting new objects in the folder's own repository."""
    return git.using(GIT_OBJECT_DIRECTORY=folder / ".git" / "objects")


@contextmanager
def on_trial(git: Git, git_dir: Path) -> Iterator[Git]:
    """Yield a git whose new objects are thrown away.

    A view's commit borrows any object that the project has, even one that `git gc` will prune.
    So the project must get only those that it keeps.
    """
    with tempfile.TemporaryDirectory(prefix="awbs-") as objects:
        write_under(Path(objects), _ALTERNATES, os.fsencode(git_dir / "objects") + b"\n")
        yield git.using(GIT_OBJECT_DIRECTORY=objects)


@contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """Yield an empty folder from which files can be renamed into this one."""
    draft = folder / ".git" / "awbs-draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(exist_ok=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _configure(git_dir: Path, settings: Iterable[str]) -> None:
    """Append settings that are spelled as `git config -z` prints them."""
    lines = []
    for setting in settings:
        name, has_value, value = setting.partition("\n")
        section, _, rest = name.partition(".")
        subsection, _, key = rest.rpartition(".")
        header = f"{section} {_quoted(subsection)}" if subsection else section
        lines.append(f"[{header}]\n\t{key} = {_quoted(value) if has_value else 'true'}\n")
    with open(git_dir / "config", "ab") as file:
        file.write(os.fsencode("".join(lines)))


def _quoted(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text).replace("\n", "\\n") + '"'


def _pattern(path: str) -> str:
    if path == ROOT:
        return "/*"
    return "/" + re.sub("[\r\n]", "?", re.sub(r"[\\*?\[ ]", r"\\\g<0>", path))
