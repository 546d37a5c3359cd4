"""Advances the trusted state by a changeset, all or nothing."""

from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import changesets, views
from memlora.workspaces.git import commits, trees
from memlora.workspaces.ledger import Ledger, Trusted, position
from memlora.workspaces.rules import changes
from memlora.workspaces.rules.chain import Event, Link, View
from memlora.workspaces.rules.changes import Manifest
from memlora.workspaces.rules.paths import listed
from memlora.workspaces.storage import Json


def apply(
    ledger: Ledger, folder: str, rebase: bool, message: str | None, veto: str | None = None
) -> Json:
    """`veto` is the caller's own reason to refuse a changeset that could otherwise be applied."""
    git = ledger.repository.git
    manifest = changesets.load(ledger, folder)
    with ledger.locked():
        view, head = ledger.view(manifest["viewId"])
        if earlier := view.entry_for(manifest["changesetId"]):
            return _outcome("already-applied", manifest, earlier["trustedCommit"], head)
        view.require_active()
        changes.require_valid(manifest)
        if not manifest["changes"]:
            return _outcome("empty", manifest, None, head)
        _require_room(git, manifest, view, head, rebase)
        if veto:
            raise MemloraError(veto)

        tree = _build_tree(git, manifest, Path(folder), head.tree)
        parent = head.entry["trustedCommit"]
        commit = commits.commit_as_user(git, tree, [parent], _commit_message(manifest, message))
        event = Event(
            kind="apply",
            viewId=manifest["viewId"],
            changesetId=manifest["changesetId"],
            changes=manifest["changes"],
        )
        views.stat_cache(ledger.repository, manifest["viewId"]).unlink(missing_ok=True)
        head = ledger.append(head, event, Trusted(commit, tree))
        return _outcome("applied", manifest, commit, head)


def _require_room(git: Git, manifest: Manifest, view: View, head: Link, rebase: bool) -> None:
    name, is_stale = manifest["changesetId"], view.base_tree != head.tree
    if conflicts := changes.conflicts(manifest["changes"], trees.list_tree(git, head.tree)):
        raise MemloraError(
            f"Changeset {name} {'is stale and ' if is_stale else ''}conflicts with the trusted"
            f" state in {listed(conflicts)}. Make a new view and redo those changes there."
        )
    if is_stale and not rebase:
        raise MemloraError(
            f"Changeset {name} is stale: the trusted state changed after its view was made, though"
            " not on its paths. Apply it with --rebase, or make a new view."
        )


def _build_tree(git: Git, manifest: Manifest, folder: Path, trusted_tree: str) -> str:
    edits = changes.edits_of(manifest["changes"])
    payload = {folder / changesets.PAYLOAD / path: state for path, state in edits.items() if state}
    stored = trees.store_blobs(git, payload)
    for (file, state), oid in zip(payload.items(), stored, strict=True):
        if oid != state.oid:
            raise changesets.edited_error(file)
    tree = trees.edit_tree(git, trusted_tree, edits)
    # Git silently drops paths it dislikes, and replaces a file that stands in a folder's way.
    if surprises := trees.compare_trees(git, trusted_tree, tree).items() ^ edits.items():
        raise MemloraError(
            f"Git would not record {listed({path for path, _ in surprises})} as collected."
            " Rename that in the view and collect again."
        )
    return tree


def _commit_message(manifest: Manifest, message: str | None) -> str:
    subject = (message or "").strip() or f"Apply {manifest['changesetId']}"
    trailers = f"AWBS-Changeset: {manifest['changesetId']}\nAWBS-View: {manifest['viewId']}"
    return f"{subject}\n\n{trailers}\n"


def _outcome(status: str, manifest: Manifest, commit: str | None, head: Link) -> Json:
    return {
        "status": status,
        "changesetId": manifest["changesetId"],
        "viewId": manifest["viewId"],
        "commit": commit,
        "paths": [change["path"] for change in manifest["changes"]],
        "applied": len(manifest["changes"]) if status == "applied" else 0,
        **position(head),
    }
