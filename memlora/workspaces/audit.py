"""Checks that answer with a report, even when the key or the ledger cannot be read."""

from memlora.errors import MemloraError
from memlora.workspaces.git import commits
from memlora.workspaces.keyholder import perform
from memlora.workspaces.repository import Repository, label_in
from memlora.workspaces.rules.paths import LABEL, STATE_FOLDER, listed
from memlora.workspaces.storage import Json


def verify_ledger(repository: Repository, with_entries: bool = False) -> Json:
    try:
        found = perform(repository, "describe-ledger", with_entries=with_entries)
    except MemloraError as error:
        unknown = {"currentTrustedCommit": None, "headEntryId": None, "entries": 0}
        return {"ok": False, **unknown, "errors": [str(error)]}
    return {"ok": True, **found, "errors": []}


def verify_authority(repository: Repository) -> Json:
    try:
        wrong = perform(repository, "check-mirrors")
    except MemloraError as error:
        return {"ok": False, "mirrorMismatches": [], "errors": [str(error)]}
    return {"ok": not wrong, "mirrorMismatches": wrong, "errors": []}


def audit_checkout(repository: Repository) -> Json:
    git = repository.git
    ledger, authority_ok = verify_ledger(repository), verify_authority(repository)["ok"]
    trusted, head = ledger["currentTrustedCommit"], commits.resolve(git, "HEAD")
    external = git.text("rev-list", f"{trusted}..{head}").split() if trusted and head else []
    dirty = _dirty_paths(repository)

    errors = list(ledger["errors"])
    if trusted and not authority_ok:
        errors.append("Some mirrors differ from the ledger. Run `awbs authority repair-mirrors`.")
    if external:
        errors.append(
            f"HEAD has {len(external)} untrusted commit(s). Review and `awbs adopt` them."
        )
    elif trusted and head != trusted:
        errors.append("HEAD is behind the trusted state. Run `awbs land`.")
    if dirty:
        errors.append(f"Uncommitted changes in {listed(dirty)}. Commit and adopt, or stash them.")
    return {
        "ok": not errors,
        "headCommit": head,
        "currentTrustedCommit": trusted,
        "headMatchesTrusted": bool(head) and head == trusted,
        "trustedIsAncestorOfHead": bool(
            trusted and head and commits.is_ancestor(git, trusted, head)
        ),
        "externalCommits": external,
        "workingTreeDirty": bool(dirty),
        "authorityOk": authority_ok,
        "errors": errors,
    }


def _dirty_paths(repository: Repository) -> list[str]:
    """Return what differs from HEAD, apart from our own folder and views kept in the project."""
    git = repository.git.as_the_user().using(GIT_OPTIONAL_LOCKS="0")
    records = git.records("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
    paths = [record[3:] for record in records]
    views = [path.removesuffix(LABEL) for path in paths if path.endswith(f"/{LABEL}")]
    # Git names a view that has a repository of its own as one folder.
    views += [path for path in paths if path.endswith("/") and label_in(repository.root / path)]
    return [path for path in paths if not path.startswith((f"{STATE_FOLDER}/", *views))]
