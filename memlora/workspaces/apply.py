"""Advances the trusted state by a changeset, all or nothing."""

import shlex
from pathlib import Path
from typing import NamedTuple

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import changesets, views
from memlora.workspaces.git import checkouts, commits, trees
from memlora.workspaces.ledger import Ledger, Trusted, position, trusted_at
from memlora.workspaces.rules import changes
from memlora.workspaces.rules.chain import Check, Entry, Event, Link, View
from memlora.workspaces.rules.changes import Manifest
from memlora.workspaces.rules.files import SYMLINK, version
from memlora.workspaces.rules.paths import covers, is_reserved, listed
from memlora.workspaces.storage import Json


class Result(NamedTuple):
    tree: str
    # The paths that git had to merge, and then a commit of the view's own side.
    merged: list[str]
    side: str | None


def apply(
    ledger: Ledger,
    folder: str,
    rebase: bool,
    message: str | None,
    veto: str | None = None,
    check: Check | None = None,
) -> Json:
    """`veto` is the caller's own reason to refuse; `check` names the only tree that may result."""
    git = ledger.repository.git
    manifest = changesets.load(ledger, folder)
    with ledger.locked():
        view, head = ledger.view(manifest["viewId"])
        if settled := _settled(manifest, view, head):
            return settled
        contested = _contested(git, manifest, head, rebase)
        if contested or check:
            with checkouts.on_trial(git, ledger.repository.git_dir) as trial:
                tree = result_of(trial, manifest, Path(folder), head.tree, contested).tree
            if check and check["tree"] != tree:
                raise MemloraError(
                    "The trusted state changed while the check ran, so nothing was applied. Run it"
                    " again, with --rebase."
                )
        if veto:
            raise MemloraError(veto)

        result, trusted = (
            result_of(git, manifest, Path(folder), head.tree, contested),
            trusted_at(head),
        )
        if result.tree != head.tree:
            text = _commit_message(manifest, message)
            commit = commits.commit_as_user(git, result.tree, [trusted.commit], text)
            trusted = Trusted(commit, result.tree)
        event = Event(
            kind="apply",
            viewId=manifest["viewId"],
            changesetId=manifest["changesetId"],
            changes=manifest["changes"],
        )
        if result.merged:
            event["merged"] = result.merged
        if check:
            event["check"] = check
        views.stat_cache(ledger.repository, manifest["viewId"]).unlink(missing_ok=True)
        # The view goes on from its own versions, which the merged tree does not keep from `git gc`.
        head = ledger.append(head, event, trusted, keep=result.side)
        return _outcome("applied", manifest, head.entry, head)


def rehearse(ledger: Ledger, folder: str, rebase: bool) -> Json | None:
    """Return what `result_of` needs, or None if an apply would have nothing to do."""
    manifest = changesets.load(ledger, folder)
    view, head = ledger.view(manifest["viewId"])
    if _settled(manifest, view, head):
        return None
    contested = _contested(ledger.repository.git, manifest, head, rebase)
    return {"manifest": manifest, "trusted": trusted_at(head), "contested": contested}


def result_of(
    git: Git, manifest: Manifest, folder: Path, trusted_tree: str, contested: list[str]
) -> Result:
    """Build the tree that applying gives. `contested` are its paths that others have changed."""
    if not contested:
        return Result(_with_changes(git, manifest, folder, trusted_tree), [], None)
    seen = {change["path"]: version(change["before"]) for change in manifest["changes"]}
    base = trees.edit_tree(git, commits.tree_of(git, manifest["baseCommit"]), seen)
    merge = commits.merge_trees(git, base, trusted_tree, _with_changes(git, manifest, folder, base))
    if not merge.is_clean:
        named = [path for path in contested if covers(merge.paths, path)] or merge.paths
        raise _conflict(
            manifest, f"conflicts with the trusted state in {listed(named or contested)}"
        )
    # Git carries an edit along with a file that someone renamed, wherever that went.
    edits, own = (
        trees.compare_trees(git, trusted_tree, merge.tree),
        changes.edits_of(manifest["changes"]),
    )
    if strays := [
        path
        for path, state in edits.items()
        if is_reserved(path)
        or not covers(manifest["writePaths"], path)
        or (state and state.mode == SYMLINK and state != own.get(path))
    ]:
        raise _conflict(manifest, f"would reach outside its write paths, in {listed(strays)}")
    return Result(merge.tree, sorted({*contested, *(edits.keys() - own.keys())}), merge.theirs)


def _settled(manifest: Manifest, view: View, head: Link) -> Json | None:
    """Return the outcome of a changeset that needs no applying; refuse one that allows none."""
    if earlier := view.entry_for(manifest["changesetId"]):
        return _outcome("already-applied", manifest, earlier, head)
    view.require_active()
    changes.require_valid(manifest)
    return None if manifest["changes"] else _outcome("empty", manifest, None, head)


def _contested(git: Git, manifest: Manifest, head: Link, rebase: bool) -> list[str]:
    contested = changes.conflicts(manifest["changes"], trees.list_tree(git, head.tree))
    if not rebase and (contested or commits.tree_of(git, manifest["baseCommit"]) != head.tree):
        where = f"also in {listed(contested)}" if contested else "though not on its paths"
        raise MemloraError(
            f"Changeset {manifest['changesetId']} is stale: the trusted state changed after its"
            f" view was made, {where}. Apply it with --rebase."
        )
    return contested


def _conflict(manifest: Manifest, fault: str) -> MemloraError:
    return MemloraError(
        f"Changeset {manifest['changesetId']} is stale and {fault}. Run `awbs view update"
        f" {shlex.quote(manifest['workspacePath'])}`, resolve that in the view, and collect again."
    )


def _with_changes(git: Git, manifest: Manifest, folder: Path, start: str) -> str:
    edits = changes.edits_of(manifest["changes"])
    payload = {folder / changesets.PAYLOAD / path: state for path, state in edits.items() if state}
    stored = trees.store_blobs(git, payload)
    for (file, state), oid in zip(payload.items(), stored, strict=True):
        if oid != state.oid:
            raise changesets.edited_error(file)
    tree = trees.edit_tree(git, start, edits)
    # Git silently drops paths it dislikes, and replaces a file that stands in a folder's way.
    if surprises := trees.compare_trees(git, start, tree).items() ^ edits.items():
        raise MemloraError(
            f"Git would not record {listed({path for path, _ in surprises})} as collected."
            " Rename that in the view and collect again."
        )
    return tree


def _commit_message(manifest: Manifest, message: str | None) -> str:
    subject = (message or "").strip() or f"Apply {manifest['changesetId']}"
    trailers = f"AWBS-Changeset: {manifest['changesetId']}\nAWBS-View: {manifest['viewId']}"
    return f"{subject}\n\n{trailers}\n"


def _outcome(status: str, manifest: Manifest, entry: Entry | None, head: Link) -> Json:
    return {
        "status": status,
        "changesetId": manifest["changesetId"],
        "viewId": manifest["viewId"],
        "commit": entry["trustedCommit"] if entry else None,
        "paths": [change["path"] for change in manifest["changes"]],
        "merged": entry.get("merged", []) if entry else [],
        "applied": len(manifest["changes"]) if status == "applied" else 0,
        **position(head),
    }
