"""Brings a view to the trusted state, keeping its own changes.

The merge is worked out and saved in the view's repository before the ledger records it, and only
then are files written. The label is written last. Until it is, the view cannot be collected, and
the next update finishes this one.
"""

import contextlib
import os
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import scanning, views
from memlora.workspaces.git import checkouts, commits, trees
from memlora.workspaces.ledger import Ledger, position, trusted_at
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules import contracts
from memlora.workspaces.rules.chain import Event, View
from memlora.workspaces.rules.files import PLAIN, SUBMODULE, SYMLINK, Files, Version, differing
from memlora.workspaces.rules.markers import Markers
from memlora.workspaces.rules.paths import ancestors, listed
from memlora.workspaces.storage import Json


def update(ledger: Ledger, view_id: str) -> Json:
    repository = ledger.repository
    with ledger.locked():
        view, head = ledger.view(view_id)
        view.require_active()
        is_whole = views.label_of(view).updates == len(view.updates) or not view.updates
        _require_own_repository(view.folder)
        checkouts.borrow(repository.git, repository.git_dir, view.folder, view.base_commit)
        git = checkouts.storing_in(views.git_in(repository, view), view.folder)
        status, conflicts = "up-to-date", []
        if not is_whole:
            status, conflicts = "updated", _resume(git, repository, view)
        if view.applies_since_base or view.base_commit != head.entry["trustedCommit"]:
            now, merged, conflicts = _plan(git, view, head.tree)
            views.stat_cache(repository, view_id).unlink(missing_ok=True)
            event = Event(kind="update", viewId=view_id, conflicts=conflicts)
            head = ledger.append(head, event, trusted_at(head))
            status, view = "updated", view.updated_by(head)
            _carry_out(git, repository, view, now, merged)
        elif not (view.folder / ".git" / "index").exists():
            _reset_git(git, view, {})
    return {
        "status": "conflicts" if conflicts else status,
        "viewId": view_id,
        "baseCommit": view.base_commit,
        "conflicts": conflicts,
        "keptBranch": _kept_branch(len(view.updates)) if status == "updated" else None,
        **position(head),
    }


def _require_own_repository(folder: Path) -> None:
    own = folder / ".git"
    if own.is_symlink() or own.is_file():
        raise MemloraError(
            f"{own} leads to another repository. Delete that link, and run it again."
        )
    if checkouts.is_unfinished(own):
        raise MemloraError(f"Git is in the middle of a merge or rebase in {folder}. End it first.")


def _plan(git: Git, view: View, trusted_tree: str) -> tuple[Files, Files, list[str]]:
    """Return the view's files now and after the merge, and the conflicts. Changes no file."""
    before = views.files_given(git, view)
    now = scanning.files_now(git, view.contract, before)
    _require_resolved(git, view, before, now)
    trusted = trees.list_tree(git, trusted_tree)
    # Only what the view sees takes part, so that no edit can follow a rename out of sight.
    visible = contracts.visible_files(trusted, contracts.scopes_of(view.contract))
    merged, conflicts = _merge(git, view, before, now, visible)
    _require_room(view, now, merged)

    number, own = len(view.updates) + 1, checkouts.own_git(view.folder)
    edits = view.applied_edits() | {path: now.get(path) for path in differing(before, now)}
    whole = trees.edit_tree(git, view.base_tree, edits)
    parents = [commits.resolve(own, "HEAD") or view.base_commit]
    kept = commits.commit_as_user(git, whole, parents, "The view as it was before an update\n")
    _set_ref(own, f"refs/heads/{_kept_branch(number)}", kept)
    start = commits.commit_as_ledger(git, trees.write_tree(git, now), [], "Before\n")
    end = commits.commit_as_ledger(git, trees.write_tree(git, merged), [start], "After\n")
    _set_ref(own, _plan_ref(number), end)
    return now, merged, conflicts


def _resume(git: Git, repository: Repository, view: View) -> list[str]:
    """Finish an update that was killed. Whatever was edited since is merged in as well."""
    plan = commits.resolve(checkouts.own_git(view.folder), _plan_ref(len(view.updates)))
    if not plan:
        raise MemloraError(
            f"An update of {view.folder} was cut short, and its .git no longer holds the plan."
            " Make a new view, and copy your changes there."
        )
    start, end = trees.list_tree(git, f"{plan}^"), trees.list_tree(git, plan)
    now = scanning.files_now(git, view.contract, start, also=end)
    merged, conflicts = _merge(git, view, start, now, end)
    _require_room(view, now, merged)
    _carry_out(git, repository, view, now, merged)
    return sorted({*conflicts, *view.updates[-1]["conflicts"]})


def _require_resolved(git: Git, view: View, before: Files, now: Files) -> None:
    if not view.updates:
        return
    markers = Markers(view.contract["viewId"])
    own = {p: s for p, s in now.items() if s != before.get(p) and s.mode != SUBMODULE}
    contents = trees.read_blobs(git, (state.oid for state in own.values()))
    if left := [p for p, text in zip(own, contents, strict=True) if markers.unresolved(p, text)]:
        raise MemloraError(
            f"The last update's conflicts are not resolved in {listed(left)}. Resolve them in"
            f" {view.folder}, then update again."
        )


def _merge(
    git: Git, view: View, base: Files, ours: Files, theirs: Files
) -> tuple[Files, list[str]]:
    """Merge, and leave each conflict marked in a way that `collect` knows."""
    # A new file stays where the agent put it, which is within its lane.
    git = git._replace(settings=(*git.settings, "merge.directoryRenames=false"))
    merge = commits.merge_trees(git, *(trees.write_tree(git, x) for x in (base, ours, theirs)))
    files, markers = trees.list_tree(git, merge.tree), Markers(view.contract["viewId"])
    names = {merge.ours: markers.ours, merge.theirs: markers.theirs}
    conflicts = set()
    for path, sides in merge.conflicts.items():
        if path not in files or any(f"{path}~{oid}" in merge.conflicts for oid in names):
            continue
        stem, _, oid = path.rpartition("~")
        conflicts.add(stem if oid in names else path)
        if oid in names:  # Git set it aside, for a folder or a link of the same name.
            files[f"{stem}~{names[oid]}"] = files.pop(path)
        elif text := _marked(git, files[path], sides, names, markers):
            files[path] = Version(files[path].mode, trees.store_blob(git, text))
        else:
            del files[path]
            files |= {path: sides.ours} if sides.ours else {}
            beside = sides.theirs if sides.theirs and sides.theirs.mode != SUBMODULE else None
            files[f"{path}~{markers.theirs}"] = beside or Version(PLAIN, trees.store_blob(git, b""))
    return files, sorted(conflicts)


def _marked(
    git: Git, state: Version, sides: commits.Sides, names: dict[str, str], markers: Markers
) -> bytes | None:
    """Return a conflict as text with markers, or None for a file that cannot hold any."""
    if state.mode in (SYMLINK, SUBMODULE):
        return None
    [content] = trees.read_blobs(git, [state.oid])
    text = content
    for oid, name in names.items():
        text = text.replace(oid.encode(), name.encode())
    if text != content:
        return text
    if b"\0" in content or (sides.ours and sides.theirs):
        return None
    # One side deleted it. Git marks nothing there, and the other side would win unnoticed.
    return markers.around(content, b"") if sides.ours else markers.around(b"", content)


def _require_room(view: View, now: Files, merged: Files) -> None:
    """Refuse to write over what git does not see, since no copy of that is kept."""
    known, in_the_way = {*now, *view.contract["ext"]["clientFiles"]}, set()
    for path in merged.keys() - now.keys():
        places = [view.folder / each for each in (path, *ancestors(path))]
        if any(each in now and now[each].mode != SUBMODULE for each in ancestors(path)):
            continue  # That file goes, and nothing can lie under it.
        if _is_folder(places[0]) and merged[path].mode != SUBMODULE:
            places += places[0].rglob("*")
        found = (each for each in places if os.path.lexists(each) and not _is_folder(each))
        in_the_way |= {each.relative_to(view.folder).as_posix() for each in found} - known
    for path, state in now.items():
        place = view.folder / path
        stays = path in merged and merged[path].mode == SUBMODULE
        if state.mode == SUBMODULE and not stays and _is_folder(place) and any(place.iterdir()):
            in_the_way.add(path)
    if in_the_way:
        raise MemloraError(
            f"The update would overwrite {listed(in_the_way)}, which git does not track in"
            f" {view.folder}. Move that away, and run it again."
        )


def _carry_out(git: Git, repository: Repository, view: View, now: Files, merged: Files) -> None:
    """Each file is replaced whole, so a kill leaves it either as it was or as it should be."""
    changed = differing(now, merged)
    written = [path for path in changed if path in merged]
    with checkouts.draft_in(view.folder) as draft:
        in_draft = trees.in_folder(git, repository.git_dir, draft)
        with trees.private_index(in_draft) as (staging, _):
            trees.stage(staging, merged)
            staging.run("checkout-index", "-z", "--stdin", feed=trees.path_list(written))
        for path in sorted(now.keys() - merged.keys()):
            _remove(view.folder, path)
        for path in written:
            _put(draft / path, view.folder / path)
    _reset_git(git, view, merged)
    views.write_label(repository, view, view.folder, merged)


def _remove(folder: Path, path: str) -> None:
    if _is_folder(folder / path):
        (folder / path).rmdir()
    else:
        (folder / path).unlink(missing_ok=True)
    with contextlib.suppress(OSError):
        for above in ancestors(path):
            (folder / above).rmdir()


def _put(draft: Path, place: Path) -> None:
    if _is_folder(place):
        if _is_folder(draft):
            return
        for empty, _, _ in os.walk(place, topdown=False):
            os.rmdir(empty)
    elif _is_folder(draft):
        place.unlink(missing_ok=True)
    place.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(place)


def _reset_git(git: Git, view: View, files: Files) -> None:
    """Put the view's branch and index at its base, so that its changes show as uncommitted."""
    own, base = checkouts.own_git(view.folder), trees.list_tree(git, view.base_tree)
    visible = contracts.visible_files(base, contracts.scopes_of(view.contract))
    with checkouts.draft_in(view.folder) as draft:
        index = draft / "index"
        staging = own.using(GIT_INDEX_FILE=index)
        staging.run("read-tree", "--empty")
        trees.stage(staging, visible)
        views.fit_git(view.contract, view.folder, index, base, visible)
        # The view's new files stay tracked even where the trusted state now ignores them.
        added = files.keys() - base.keys()
        trees.stage(staging, {path: files[path] for path in trees.ignored(git, added)})
        index.replace(view.folder / ".git" / "index")
    branch = commits.current_branch(own)
    _set_ref(own, f"refs/heads/{branch}" if branch else "HEAD", view.base_commit)


def _set_ref(own: Git, ref: str, commit: str) -> None:
    commits.move_ref(own, own.folder / ".git", ref, commit, commits.resolve(own, ref))


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _kept_branch(number: int) -> str:
    return f"before-update-{number}"


def _plan_ref(number: int) -> str:
    return f"refs/awbs/update-{number}"
