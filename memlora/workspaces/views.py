"""Making, showing and revoking views."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces.git import checkouts, trees
from memlora.workspaces.ledger import Ledger, trusted_at
from memlora.workspaces.repository import Label, Repository, find_label
from memlora.workspaces.rules import chain, contracts, paths
from memlora.workspaces.rules.chain import View
from memlora.workspaces.rules.contracts import Contract, Source
from memlora.workspaces.rules.files import SUBMODULE, Files, edited
from memlora.workspaces.storage import Json, now, pretty, sha256, write_under

# A view is built in here and then moved up, so a half-made one never looks like a view.
_DRAFT = ".awbs-draft"


def create(
    ledger: Ledger, out: str, read: list[str], write: list[str], client_files: dict[str, str]
) -> Contract:
    repository, folder = ledger.repository, Path(out).resolve()
    folders = paths.typed_as_folders(write)
    read, write = paths.parse_flags(read), paths.parse_flags(write)
    with ledger.locked() as newest:
        _check_destination(repository, folder)
        head = newest or ledger.head()
        trusted = trees.list_tree(repository.git, head.tree)
        sources = contracts.find_sources(trusted, read, write)
        _hash_file_sources(repository, sources, trusted)
        files = contracts.visible_files(trusted, [*read, *write])
        # The project's own files win, and nothing is written through one of its symlinks.
        added = {
            path: text
            for path, text in client_files.items()
            if not paths.covers(files, path) and path not in write
        }
        contract = Contract(
            schemaVersion=1,
            viewId=str(uuid.uuid4()),
            baseCommit=head.entry["trustedCommit"],
            createdAt=now(),
            readPaths=read,
            writePaths=write,
            sources=sources,
            ext={"workspacePath": str(folder), "clientFiles": sorted(added)},
        )
        with _drafted(folder) as draft:
            _check_out(repository, contract, trusted, files, draft)
            for path in _new_paths(contract):
                room = draft / path if path in folders else (draft / path).parent
                room.mkdir(parents=True, exist_ok=True)
            for path, text in added.items():
                write_under(draft, path, text.encode())
            write_label(repository, View(contract, contract["baseCommit"], head.tree), draft, files)
            event = chain.Event(kind="view", viewId=contract["viewId"], contract=contract)
            ledger.append(head, event, trusted_at(head))
    return contract


def inspect(ledger: Ledger, view_id: str) -> Json:
    view, head = ledger.view(view_id)
    return {"contract": view.contract, "catalogView": _catalog_row(view, head.tree)}


def list_views(ledger: Ledger) -> list[Json]:
    links = ledger.whole()
    return [_catalog_row(view, links[-1].tree) for view in chain.views_in(links).values()]


def revoke(ledger: Ledger, view_id: str) -> Json:
    with ledger.locked():
        view, head = ledger.view(view_id)
        if not view.revoked_at:
            ledger.append(head, {"kind": "revoke", "viewId": view_id}, trusted_at(head))
        stat_cache(ledger.repository, view_id).unlink(missing_ok=True)
    return inspect(ledger, view_id)


def ignored_write_paths(repository: Repository, contract: Contract) -> list[str]:
    """Return the new write paths that git ignores, so that `collect` would pass over them."""
    if not (new := _new_paths(contract)):
        return []
    folder = Path(contract["ext"]["workspacePath"])
    git = trees.in_folder(repository.git, repository.git_dir, folder)
    # Each may become a file or a folder.
    found = trees.ignored(git, (path + end for path in new for end in ("", "/")))
    return sorted({path.removesuffix("/") for path in found})


def label_of(view: View) -> Label:
    label = find_label(view.folder) if view.folder.is_dir() else None
    if not label or label.view_id != view.contract["viewId"]:
        raise MemloraError(
            f"View {view.contract['viewId']} is no longer at {view.folder}. Move it back, or"
            f" restore its {paths.LABEL}."
        )
    return label


def write_label(repository: Repository, view: View, folder: Path, files: Files) -> None:
    label = {
        **view.contract,
        "baseCommit": view.base_commit,
        "projectRoot": str(repository.root),
        "workspacePath": str(view.folder),
        "updates": len(view.updates),
        "submodules": [path for path, state in files.items() if state.mode == SUBMODULE],
    }
    for path in (f".git/{paths.LABEL}", paths.LABEL):
        checkouts.put_whole(folder, path, pretty(label))


def git_in(repository: Repository, view: View) -> Git:
    return trees.in_folder(repository.git, repository.git_dir, view.folder)


def files_given(git: Git, view: View) -> Files:
    """Return what the view would hold with no changes. What it has handed in is no longer one."""
    base = trees.list_tree(git, view.base_tree)
    visible = contracts.visible_files(base, contracts.scopes_of(view.contract))
    return edited(visible, view.applied_edits())


def fit_git(contract: Contract, folder: Path, index: Path, base: Files, visible: Files) -> None:
    """Keep out of the view's `git status` what we added, and what we did not copy."""
    scopes = contracts.scopes_of(contract)
    checkouts.ignore(folder, [paths.LABEL, *contract["ext"]["clientFiles"]])
    hidden = {path: state for path, state in base.items() if path not in visible}
    checkouts.narrow(folder, index, [*scopes, *contracts.git_rules_above(scopes)], hidden)


def stat_cache(repository: Repository, view_id: str) -> Path:
    """The git index of a view as it was made. Until an apply, it spares `collect` most reading."""
    return repository.private / "views" / view_id


def _check_destination(repository: Repository, folder: Path) -> None:
    if folder.is_relative_to(repository.git_dir):
        raise MemloraError(f"{folder} is inside git's own folder. Choose another --out.")
    if label := find_label(folder.parent):
        raise MemloraError(f"{folder} is inside the view {label.folder}. Choose another --out.")
    if folder.is_file() or (folder.exists() and any(p.name != _DRAFT for p in folder.iterdir())):
        raise MemloraError(f"{folder} exists and is not an empty folder. Choose another --out.")


def _hash_file_sources(repository: Repository, sources: list[Source], trusted: Files) -> None:
    blobs = [
        source
        for source in sources
        if source["kind"] == "file" and trusted[source["path"]].mode != SUBMODULE
    ]
    contents = trees.read_blobs(repository.git, (trusted[each["path"]].oid for each in blobs))
    for source, content in zip(blobs, contents, strict=True):
        source["sha256"] = sha256(content)


@contextmanager
def _drafted(folder: Path) -> Iterator[Path]:
    is_new, draft = not folder.exists(), folder / _DRAFT
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
    except BaseException:
        shutil.rmtree(folder if is_new else draft, ignore_errors=True)
        raise
    # The label and its copy go last: without one, missing files cannot be collected as deletions.
    for child in sorted(
        draft.iterdir(), key=lambda path: (path.name == paths.LABEL, path.name == ".git")
    ):
        child.rename(folder / child.name)
    draft.rmdir()


def _check_out(
    repository: Repository, contract: Contract, trusted: Files, files: Files, draft: Path
) -> None:
    index = stat_cache(repository, contract["viewId"])
    index.parent.mkdir(exist_ok=True)
    git = trees.in_folder(repository.git, repository.git_dir, draft).using(GIT_INDEX_FILE=index)
    trees.stage(git, files)
    git.run("checkout-index", "--all", "--index")
    checkouts.borrow(repository.git, repository.git_dir, draft, contract["baseCommit"])
    fit_git(contract, draft, Path(shutil.copy2(index, draft / ".git" / "index")), trusted, files)


def _new_paths(contract: Contract) -> list[str]:
    return [source["path"] for source in contract["sources"] if source["kind"] == "missing"]


def _catalog_row(view: View, trusted_tree: str) -> Json:
    contract = view.contract
    return {
        "viewId": contract["viewId"],
        "status": "revoked" if view.revoked_at else "active",
        "stale": view.base_tree != trusted_tree,
        "baseCommit": view.base_commit,
        "readPaths": contract["readPaths"],
        "writePaths": contract["writePaths"],
        "workspacePath": contract["ext"]["workspacePath"],
        "createdAt": contract["createdAt"],
        "revokedAt": view.revoked_at,
    }
