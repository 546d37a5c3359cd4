"""Reads a view's folder as git would commit it. The project's repository and settings decide."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from memlora.git import Git
from memlora.workspaces.git import checkouts, trees
from memlora.workspaces.rules.contracts import Contract
from memlora.workspaces.rules.files import SUBMODULE, Files
from memlora.workspaces.rules.paths import LABEL, ancestors


def files_now(
    git: Git, contract: Contract, before: Files, cache: Path | None = None, also: Iterable[str] = ()
) -> Files:
    """Return the view's files, filtered and without ignored litter. `also` is never litter."""
    with trees.private_index(git) as (staging, index):
        if cache and cache.exists():
            _reuse(staging, cache, index, before)
        else:
            trees.stage(staging, before)
        staging.run("add", "--all")
        files = trees.list_index(staging)
        # What the agent added by force is no litter either.
        passed_over = {*also, *checkouts.tracked(git.folder)} - files.keys()
        if forced := [path for path in passed_over if _is_file_in(git.folder, path, files)]:
            staging.run("update-index", "--add", "-z", "--stdin", feed=trees.path_list(forced))
            files = trees.list_index(staging)
    for path in _not_work(contract, files.keys() - before.keys()):
        del files[path]
    return files


def inside_submodules(git: Git, files: Files) -> list[str]:
    """Return what was written in submodules' folders, which `git add` passes over in silence."""
    found = []
    for path, state in files.items():
        folder = git.folder / path
        if state.mode != SUBMODULE or not folder.is_dir() or not any(folder.iterdir()):
            continue
        status = ("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
        done = checkouts.own_git(folder).attempt(*status)
        if not done.returncode:
            found += [f"{path}/{each[3:]}" for each in os.fsdecode(done.stdout).split("\0")[:-1]]
            continue
        with trees.private_index(git.using(GIT_LITERAL_PATHSPECS="1")) as (empty, _):
            found += empty.records("ls-files", "--others", "--exclude-standard", "-z", "--", path)
    return sorted(path.removesuffix("/") for path in found)


def _not_work(contract: Contract, added: set[str]) -> set[str]:
    """Return the files that we put in the view, or that a client writes wherever it is started."""
    ours = added & {LABEL, *contract["ext"]["clientFiles"]}
    if others := added - ours - set(contract["writePaths"]):
        from memlora.clients.install import plans

        ours |= others & {target.name for target in plans.targets() if target.hooks}
    return ours


def _is_file_in(folder: Path, path: str, files: Files) -> bool:
    if any(above in files or (folder / above).is_symlink() for above in ancestors(path)):
        return False
    return (folder / path).is_symlink() or (folder / path).is_file()


def _reuse(git: Git, cache: Path, index: Path, before: Files) -> None:
    """Start from the view's first index, so that git reads only the files touched since."""
    made_at = cache.stat().st_mtime_ns
    touched = {
        path: version
        for path, version in before.items()
        if _changed_at(os.path.join(git.folder, path)) >= made_at
    }
    shutil.copyfile(cache, index)
    trees.postdate(index, made_at)
    trees.stage(git, touched)
    trees.postdate(index, made_at)


def _changed_at(path: str) -> int:
    try:
        status = os.lstat(path)
    except OSError:  # Git notices a missing file by itself.
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)
