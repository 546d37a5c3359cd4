"""Turns what happened in a view into a changeset."""

import os
import posixpath
import shutil
import tempfile
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import changesets, views
from memlora.workspaces.git import trees
from memlora.workspaces.ledger import Ledger
from memlora.workspaces.repository import Repository, find_label
from memlora.workspaces.rules import changes, contracts
from memlora.workspaces.rules.chain import View
from memlora.workspaces.rules.changes import Change, Manifest
from memlora.workspaces.rules.contracts import Contract
from memlora.workspaces.rules.files import SUBMODULE, SYMLINK, Files, differing, edited
from memlora.workspaces.rules.paths import LABEL
from memlora.workspaces.storage import now, sha256, write_under

# Claude Code writes this where it was started, when the user approves a command.
_CLAUDE_APPROVALS = ".claude/settings.local.json"
_TWO_SECONDS_NS = 2_000_000_000


def collect(ledger: Ledger, workspace: str) -> Manifest:
    repository = ledger.repository
    view = _view_at(ledger, Path(workspace))
    contract = view.contract
    base = trees.list_tree(repository.git, view.base_tree)
    # What the view has already handed in is no longer a change.
    before = edited(
        contracts.visible_files(base, contracts.scopes_of(contract)), view.applied_edits()
    )
    after = _files_now(repository, contract, before)
    changed = differing(before, after)
    before = {path: before[path] for path in changed if path in before}
    after = {path: after[path] for path in changed if path in after}
    judged = [changes.judge(contract, path, before.get(path), after.get(path)) for path in changed]
    patch = trees.patch_between(repository.git, before, after)

    home = repository.generated(changesets.FOLDER)
    with tempfile.TemporaryDirectory(dir=home, prefix=".draft-") as scratch:
        draft = Path(scratch, "changeset")
        _write_payload(repository, contract, judged, after, draft / changesets.PAYLOAD)
        manifest = _manifest(repository, contract, judged, patch)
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
    made_at = Path(view.contract["ext"]["workspacePath"])
    # Otherwise an edited label could borrow the write paths of another view.
    if not (made_at.exists() and made_at.samefile(label.folder)):
        raise MemloraError(
            f"View {label.view_id} was made at {made_at}, not {label.folder}. Move it back, or"
            f" restore its {LABEL}."
        )
    return view


def _files_now(repository: Repository, contract: Contract, before: Files) -> Files:
    """Return the view's files as git would commit them: filtered, and without ignored litter."""
    extension = contract["ext"]
    cache = views.stat_cache(repository, contract["viewId"])
    in_view = trees.in_folder(repository.git, repository.git_dir, Path(extension["workspacePath"]))
    with trees.private_index(in_view) as (git, index):
        if cache.exists():
            _reuse(git, cache, index, before)
        else:
            trees.stage(git, before)
        git.run("add", "--all")
        files = trees.list_index(git)
    for path in {LABEL, _CLAUDE_APPROVALS, *extension["clientFiles"]} - before.keys():
        files.pop(path, None)
    return files


def _reuse(git: Git, cache: Path, index: Path, before: Files) -> None:
    """Start from the view's first index, so that git reads only the files touched since.

    Git compares whole seconds, so it would reread every file of the index's own second, which is
    most of a view. Finer times tell which those are, and a later date makes git trust the rest.
    """
    made_at = cache.stat().st_mtime_ns
    touched = {
        path: version
        for path, version in before.items()
        if _changed_at(os.path.join(git.folder, path)) >= made_at
    }
    later = made_at + _TWO_SECONDS_NS
    shutil.copyfile(cache, index)
    os.utime(index, ns=(later, later))
    trees.stage(git, touched)
    os.utime(index, ns=(later, later))


def _changed_at(path: str) -> int:
    try:
        status = os.lstat(path)
    except OSError:  # Git notices a missing file by itself.
        return 0
    return max(status.st_mtime_ns, status.st_ctime_ns)


def _write_payload(
    repository: Repository, contract: Contract, judged: list[Change], after: Files, payload: Path
) -> None:
    """Write each new content as a plain file; for a symlink, that is its target's name."""
    payload.mkdir(parents=True)
    blobs = {path: state for path, state in after.items() if state.mode != SUBMODULE}
    by_path = {change["path"]: change for change in judged}
    contents = trees.read_blobs(repository.git, (state.oid for state in blobs.values()))
    for (path, state), content in zip(blobs.items(), contents, strict=True):
        write_under(payload, path, content)
        by_path[path]["sha256"] = sha256(content)
        if state.mode == SYMLINK and not _link_stays_inside(contract, path, os.fsdecode(content)):
            changes.forbid(by_path[path], "is a symlink that leaves the view")


def _link_stays_inside(contract: Contract, path: str, target: str) -> bool:
    folder = os.path.realpath(contract["ext"]["workspacePath"])
    end = Path(os.path.realpath(Path(folder, posixpath.dirname(path), target)))
    resolved = end.relative_to(folder).as_posix() if end.is_relative_to(folder) else ".."
    return changes.link_stays_inside(contract, path, target, resolved)


def _manifest(
    repository: Repository, contract: Contract, judged: list[Change], patch: bytes
) -> Manifest:
    violations = [change for change in judged if not change["allowed"]]
    return Manifest(
        schemaVersion=changesets.SCHEMA_VERSION,
        changesetId=f"changeset_{os.urandom(6).hex()}",
        viewId=contract["viewId"],
        baseCommit=contract["baseCommit"],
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
