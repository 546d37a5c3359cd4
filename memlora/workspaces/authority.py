"""Starting the ledger, and checking it."""

from memlora.errors import MemloraError
from memlora.workspaces import mirrors
from memlora.workspaces.git import commits
from memlora.workspaces.ledger import Ledger, Trusted, position
from memlora.workspaces.storage import Json


def bootstrap(ledger: Ledger) -> Json:
    git = ledger.repository.git
    with ledger.locked() as head:
        if head:
            raise MemloraError("The ledger already exists. To trust new commits, run `awbs adopt`.")
        commit = commits.resolve(git, "HEAD")
        if not commit:
            raise MemloraError("There is no commit to trust. Commit the project's files first.")
        trusted = Trusted(commit, commits.tree_of(git, commit))
        return position(ledger.append(None, {"kind": "bootstrap"}, trusted))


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
