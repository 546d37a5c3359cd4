"""Turns what happened in a view into a changeset."""

import os
import posixpath
import shlex
import tempfile
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import changesets, scanning, views
from memlora.workspaces.git import checkouts, trees
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository, find_label
from memlora.workspaces.rules import changes
from memlora.workspaces.rules.chain import View
from memlora.workspaces.rules.changes import Change, Manifest
from memlora.workspaces.rules.contracts import Contract
from memlora.workspaces.rules.files import SUBMODULE, SYMLINK, Files, differing
from memlora.workspaces.rules.markers import Markers
from memlora.workspaces.rules.paths import LABEL
from memlora.workspaces.storage import now, sha256, write_under


def collect(ledger: Ledger, workspace: str) -> Manifest:
    repository = ledger.repository
    view = _view_at(ledger, Path(workspace))
    with checkouts.on_trial(views.git_in(repository, view), repository.git_dir) as git:
        return _collect(ledger, view, git)


def _collect(ledger: Ledger, view: View, git: Git) -> Manifest:
    repository, contract = ledger.repository, view.contract
    before = views.files_given(git, view)
    after = scanning.files_now(
        git, contract, before, views.stat_cache(repository, contract["viewId"])
    )
    # An update that began meanwhile would make the others' work look like this view's.
    if ledger.view(contract["viewId"])[0].updates != view.updates:
        raise MemloraError(f"{view.folder} was updated while it was read. Collect it again.")
    buried = scanning.inside_submodules(git, {p: s for p, s in after.items() if before.get(p) == s})
    changed = differing(before, after)
    before = {path: before[path] for path in changed if path in before}
    after = {path: after[path] for path in changed if path in after}
    judged = [changes.judge(contract, path, before.get(path), after.get(path)) for path in changed]
    for path in buried:
        judged.append(changes.judge(contract, path, None, None))
        changes.forbid(judged[-1], "is inside a submodule")
    patch = trees.patch_between(git, before, after)

    home = repository.generated(changesets.FOLDER)
    with tempfile.TemporaryDirectory(dir=home, prefix=".draft-") as scratch:
        draft = Path(scratch, "changeset")
        _write_payload(git, view, judged, after, draft / changesets.PAYLOAD)
        manifest = _manifest(repository, view, judged, patch)
        changesets.write(ledger, draft, manifest, patch)
        draft.rename(home / manifest["changesetId"])
    return manifest


def _view_at(ledger: Ledger, workspace: Path) -> View:
    label = find_label(workspace) if workspace.is_dir() else None
    if not label:
        raise MemloraError(
            f"{workspace} is not a view: it has no {LABEL}. Give --workspace a folder from"
            " `awbs view list`."
        )
    view, _ = ledger.view(label.view_id)
    view.require_active()
    made_at = view.folder
    # Otherwise an edited label could borrow the write paths of another view.
    if not (made_at.exists() and made_at.samefile(label.folder)):
        raise MemloraError(
            f"View {label.view_id} was made at {made_at}, not {label.folder}. Move it back, or"
            f" restore its {LABEL}."
        )
    if view.updates and label.updates != len(view.updates):
        raise MemloraError(
            "An update of this view was cut short. Finish it with"
            f" `awbs view update {shlex.quote(str(made_at))}`."
        )
    return view


def _write_payload(git: Git, view: View, judged: list[Change], after: Files, payload: Path) -> None:
    """Write each new content as a plain file; for a symlink, that is its target's name."""
    payload.mkdir(parents=True)
    contract, markers = view.contract, Markers(view.contract["viewId"])
    blobs = {path: state for path, state in after.items() if state.mode != SUBMODULE}
    by_path = {change["path"]: change for change in judged}
    contents = trees.read_blobs(git, (state.oid for state in blobs.values()))
    for (path, state), content in zip(blobs.items(), contents, strict=True):
        write_under(payload, path, content)
        by_path[path]["sha256"] = sha256(content)
        if state.mode == SYMLINK and not _link_stays_inside(contract, path, os.fsdecode(content)):
            changes.forbid(by_path[path], "is a symlink that leaves the view")
        if view.updates and (fault := markers.unresolved(path, content)):
            changes.forbid(by_path[path], fault)


def _link_stays_inside(contract: Contract, path: str, target: str) -> bool:
    folder = os.path.realpath(contract["ext"]["workspacePath"])
    end = Path(os.path.realpath(Path(folder, posixpath.dirname(path), target)))
    resolved = end.relative_to(folder).as_posix() if end.is_relative_to(folder) else ".."
    return changes.link_stays_inside(contract, path, target, resolved)


def _manifest(repository: Repository, view: View, judged: list[Change], patch: bytes) -> Manifest:
    contract = view.contract
    violations = [change for change in judged if not change["allowed"]]
    return Manifest(
        schemaVersion=changesets.SCHEMA_VERSION,
        changesetId=f"changeset_{os.urandom(6).hex()}",
        viewId=contract["viewId"],
        baseCommit=view.base_commit,
        createdAt=now(),
        projectRoot=str(repository.root),
        workspacePath=contract["ext"]["workspacePath"],
        status="invalid" if violations else "valid",
        readPaths=contract["readPaths"],
        writePaths=contract["writePaths"],
        changes=judged,
        violations=violations,
        summary=changes.summarise(judged),
        diffSha256=sha256(patch),
    )
