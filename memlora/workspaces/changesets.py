"""Changesets on disk. A signature covers the manifest, whose hashes cover the rest."""

import hashlib
from pathlib import Path
from typing import cast

from memlora.errors import MemloraError
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository
from memlora.workspaces.rules import chain, seals
from memlora.workspaces.rules.chain import View
from memlora.workspaces.rules.changes import Manifest
from memlora.workspaces.storage import Json, pretty, read_object

SCHEMA_VERSION = 1
FOLDER = "changesets"
PAYLOAD = "files"
PATCH = "diff.patch"
_MANIFEST = "manifest.json"
_SIGNATURE = "manifest.sig"
_PURPOSE = "awbs-changeset-v1"
_COLLECT_AGAIN = "Make the change in the view and collect again."


def find(repository: Repository, id_or_folder: str) -> Path:
    for folder in (repository.state / FOLDER / id_or_folder, Path(id_or_folder)):
        if (folder / _MANIFEST).is_file():
            return folder.resolve()
    raise MemloraError(f"There is no changeset {id_or_folder}. See `awbs changeset list`.")


def write(ledger: Ledger, folder: Path, manifest: Manifest, patch: bytes) -> None:
    (folder / PATCH).write_bytes(patch)
    (folder / _MANIFEST).write_bytes(pretty(manifest))
    (folder / _SIGNATURE).write_bytes(seals.sign(ledger.key, _PURPOSE, manifest).encode())


def load(ledger: Ledger, folder: str) -> Manifest:
    """Return a changeset's manifest, if all of the changeset is as it was collected."""
    manifest = _signed_manifest(ledger, Path(folder))
    hashes = {f"{PAYLOAD}/{change['path']}": change["sha256"] for change in manifest["changes"]}
    for name, expected in {PATCH: manifest["diffSha256"], **hashes}.items():
        if expected and _hash_of(Path(folder, name)) != expected:
            raise edited_error(Path(folder, name))
    return manifest


def list_changesets(ledger: Ledger) -> list[Json]:
    links = ledger.whole()
    views = chain.views_in(links)
    rows: list[Json] = []
    for path in (ledger.repository.state / FOLDER).glob(f"*/{_MANIFEST}"):
        try:
            manifest = load(ledger, str(path.parent))
        except MemloraError:
            unknown = dict.fromkeys(("viewId", "createdAt", "status", "summary"))
            rows.append({"changesetId": path.parent.name, "state": "edited", **unknown})
            continue
        rows.append(
            {
                "changesetId": manifest["changesetId"],
                "state": _state(manifest, views.get(manifest["viewId"]), links[-1].tree),
                "viewId": manifest["viewId"],
                "createdAt": manifest["createdAt"],
                "status": manifest["status"],
                "summary": manifest["summary"],
            }
        )
    return sorted(rows, key=lambda row: row["createdAt"] or "")


def edited_error(path: Path) -> MemloraError:
    return MemloraError(f"{path} was edited after it was collected. {_COLLECT_AGAIN}")


def _signed_manifest(ledger: Ledger, folder: Path) -> Manifest:
    stored = read_object(folder / _MANIFEST, _COLLECT_AGAIN)
    signature = folder / _SIGNATURE
    signed = signature.read_text("ascii", "replace").strip() if signature.is_file() else None
    if not seals.is_signed(ledger.key, _PURPOSE, stored, signed):
        raise MemloraError(
            f"{folder / _MANIFEST} was edited, or collected in another project. {_COLLECT_AGAIN}"
        )
    if stored["schemaVersion"] > SCHEMA_VERSION:
        raise MemloraError(f"A newer version of memlora collected {folder}. Upgrade memlora.")
    return cast(Manifest, stored)


def _hash_of(path: Path) -> str | None:
    if not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _state(manifest: Manifest, view: View | None, trusted_tree: str) -> str:
    if view and view.entry_for(manifest["changesetId"]):
        return "applied"
    if not view or view.revoked_at:
        return "revoked"
    if manifest["violations"]:
        return "invalid"
    if not manifest["changes"]:
        return "empty"
    is_fresh = manifest["baseCommit"] == view.base_commit and view.base_tree == trusted_tree
    return "ready" if is_fresh else "stale"
