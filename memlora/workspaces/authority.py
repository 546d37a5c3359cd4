"""Starting the ledger, bringing the user's commits into it, and checking it."""

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces import mirrors
from memlora.workspaces.git import commits
from memlora.workspaces.ledger import Ledger, Trusted, position
from memlora.workspaces.rules import chain
from memlora.workspaces.rules.paths import listed
from memlora.workspaces.storage import Json


def bootstrap(ledger: Ledger) -> Json:
    git = ledger.repository.git
    with ledger.locked():
        if ledger.read(lambda _: True):
            raise MemloraError("The ledger already exists. To trust new commits, run `awbs adopt`.")
        commit = commits.resolve(git, "HEAD")
        if not commit:
            raise MemloraError("There is no commit to trust. Commit the project's files first.")
        trusted = Trusted(commit, commits.tree_of(git, commit))
        return position(ledger.append(None, {"kind": "bootstrap"}, trusted))


def adopt(ledger: Ledger, revision: str) -> Json:
    git = ledger.repository.git
    commit = commits.resolve(git, revision)
    if not commit:
        raise MemloraError(f"{revision} is not a commit. Name a branch, a tag or a commit id.")
    if f"\n\n{chain.FORMAT} " in git.text("cat-file", "commit", commit):
        raise MemloraError(f"{revision} is an entry of the ledger. Name a commit of your own.")
    with ledger.locked():
        head = ledger.head()
        current = head.entry["trustedCommit"]
        if commits.is_ancestor(git, commit, current):
            return {"status": "already-trusted", **position(head)}
        if commits.is_ancestor(git, current, commit):
            status, trusted = "adopted", Trusted(commit, commits.tree_of(git, commit))
        else:
            status, trusted = "merged", _merge(git, commit, current)
        return {"status": status, **position(ledger.append(head, {"kind": "adopt"}, trusted))}


def _merge(git: Git, commit: str, current: str) -> Trusted:
    if git.answer("merge-base", commit, current) is None:
        raise MemloraError(
            f"{commit[:12]} shares no history with the trusted state. Run"
            f" `git merge --allow-unrelated-histories {current[:12]}`, then `awbs adopt`."
        )
    tree, conflicts = commits.merge(git, commit, current)
    if conflicts:
        raise MemloraError(
            f"Your commits and the trusted state conflict in {listed(conflicts)}. Run"
            f" `git merge {current[:12]}`, resolve and commit, then `awbs adopt`."
        )
    message = "Merge the applied changesets\n"
    return Trusted(commits.commit_as_user(git, tree, [commit, current], message), tree)


def head(ledger: Ledger) -> Json:
    return position(ledger.head())


def history(ledger: Ledger) -> list[tuple[str, str]]:
    """Return each data commit that has been trusted and since when, oldest first."""
    since: dict[str, str] = {}
    for link in ledger.whole():
        since.setdefault(link.entry["trustedCommit"], link.entry["createdAt"])
    return list(since.items())


def describe(ledger: Ledger, with_entries: bool) -> Json:
    """Open every entry; a broken chain raises."""
    links = ledger.whole()
    report: Json = {**position(links[-1]), "entries": len(links)}
    if with_entries:
        report["ledger"] = {"entries": [link.entry for link in links]}
    return report


def check_mirrors(ledger: Ledger) -> list[str]:
    with ledger.locked():
        return mirrors.mismatches(ledger.repository, ledger.read(lambda _: False))


def repair_mirrors(ledger: Ledger) -> Json:
    with ledger.locked():
        return {"repairedMirrors": mirrors.repair(ledger.repository, ledger.read(lambda _: False))}
