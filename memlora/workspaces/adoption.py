"""Brings the user's own commits into the trusted state, and notices when they rewrote history."""

import re

from memlora.errors import MemloraError
from memlora.git import Git
from memlora.workspaces.git import commits
from memlora.workspaces.ledger import Ledger, Trusted, position
from memlora.workspaces.rules import chain
from memlora.workspaces.rules.chain import Event
from memlora.workspaces.rules.paths import listed
from memlora.workspaces.storage import Json

_MERGE_MESSAGE = "Merge the applied changesets\n"
_TRAILER = "AWBS-Changeset: "
_COMMITS_NAMED = 3


def adopt(ledger: Ledger, revision: str, rewritten: bool = False) -> Json:
    git = ledger.repository.git
    commit = commits.resolve(git, revision)
    if not commit:
        raise MemloraError(f"{revision} is not a commit. Name a branch, a tag or a commit id.")
    if f"\n\n{chain.FORMAT} " in git.text("cat-file", "commit", commit):
        raise MemloraError(f"{revision} is an entry of the ledger. Name a commit of your own.")
    with ledger.locked():
        head, event = ledger.head(), Event(kind="adopt")
        current = head.entry["trustedCommit"]
        is_behind = commits.is_ancestor(git, commit, current)
        dropped = dropped_from(git, _branch_of(git, revision, commit), commit, current)
        if not is_behind:
            dropped = list(dict.fromkeys([*dropped, *_on_no_branch(git, commit, current)]))
        if dropped and rewritten:
            status, trusted = "rewritten", _replay(git, commit, current, dropped)
            event["dropped"] = dropped
        elif dropped:
            raise rewritten_error(git, revision, commit, dropped, current)
        elif is_behind:
            return {"status": "already-trusted", **position(head)}
        elif commits.is_ancestor(git, current, commit):
            status, trusted = "adopted", Trusted(commit, commits.tree_of(git, commit))
        else:
            status, trusted = "merged", _merge(git, commit, current)
        return {"status": status, **position(ledger.append(head, event, trusted))}


def dropped_from(git: Git, branch: str | None, tip: str, trusted: str) -> list[str]:
    """Return the trusted commits that the branch once held, by its reflog, and holds no more."""
    lacking = git.text("rev-list", f"{tip}..{trusted}").split()
    if not (lacking and branch):
        return []
    earlier = (git.answer("rev-list", "--walk-reflogs", f"refs/heads/{branch}", "--") or "").split()
    feed = "".join(f"^{oid}\n" for oid in {tip, *earlier}).encode()
    never_held = set(git.text("rev-list", trusted, "--stdin", feed=feed).split())
    return [oid for oid in lacking if oid not in never_held]


def rewritten_error(
    git: Git, name: str, tip: str, dropped: list[str], trusted: str
) -> MemloraError:
    shown = git.text("rev-list", "--no-walk", "--oneline", *dropped[:_COMMITS_NAMED], "--")
    more = f" and {len(dropped) - _COMMITS_NAMED} more" if len(dropped) > _COMMITS_NAMED else ""
    flag = "" if commits.shares_history(git, tip, trusted) else "--allow-unrelated-histories "
    return MemloraError(
        f"History was rewritten: {name} lacks the trusted {', '.join(shown.splitlines())}{more}."
        f" To drop that from the trusted state too, run `awbs adopt --rewritten {name}`. To have"
        f" it back, run `git merge {flag}{trusted[:12]}`."
    )


def _branch_of(git: Git, revision: str, commit: str) -> str | None:
    ref = git.answer("rev-parse", "--verify", "--symbolic-full-name", "--end-of-options", revision)
    if ref and ref.startswith("refs/heads/"):
        return ref.removeprefix("refs/heads/")
    return commits.current_branch(git) if commit == commits.resolve(git, "HEAD") else None


def _on_no_branch(git: Git, commit: str, trusted: str) -> list[str]:
    """Return the user's own trusted commits that no branch holds. This needs no reflog."""
    if not commits.shares_history(git, commit, trusted):
        return []
    not_ours = ("--invert-grep", f"--grep=^{_TRAILER}", f"--grep=^{_MERGE_MESSAGE.strip()}$")
    return git.text("rev-list", *not_ours, f"{commit}..{trusted}", "--not", "--branches").split()


def _replay(git: Git, commit: str, current: str, dropped: list[str]) -> Trusted:
    """Put on top of the new history what the user never had, such as changesets not yet landed."""
    trusted = Trusted(commit, commits.tree_of(git, commit))
    messages = git.text("rev-list", "--format=%B", f"{current}..{commit}")
    picked = set(re.findall(f"^{_TRAILER}.*", messages, re.MULTILINE))
    order = ("--reverse", "--topo-order", "--no-merges")
    for oid in git.text("rev-list", *order, f"{commit}..{current}").split():
        shown = git.text("rev-list", "-1", "--no-commit-header", "--format=%an%n%ae%n%aI%n%B", oid)
        name, email, date, message = shown.split("\n", 3)
        if oid in dropped or picked.intersection(message.splitlines()):
            continue
        base = git.answer("rev-parse", "--verify", f"{oid}^^{{tree}}")
        base = base or git.text("mktree")
        merge = commits.merge_trees(git, base, trusted.tree, commits.tree_of(git, oid))
        if not merge.is_clean:
            raise MemloraError(
                f"The trusted commit {oid[:12]} conflicts with the new history in"
                f" {listed(merge.paths)}. Run `git cherry-pick {oid[:12]}`, resolve and commit,"
                " then `awbs adopt --rewritten`."
            )
        if merge.tree != trusted.tree:
            author = git.using(GIT_AUTHOR_NAME=name, GIT_AUTHOR_EMAIL=email, GIT_AUTHOR_DATE=date)
            made = commits.commit_as_user(author, merge.tree, [trusted.commit], message)
            trusted = Trusted(made, merge.tree)
    return trusted


def _merge(git: Git, commit: str, current: str) -> Trusted:
    if not commits.shares_history(git, commit, current):
        raise MemloraError(
            f"{commit[:12]} shares no history with the trusted state. Run"
            f" `git merge --allow-unrelated-histories {current[:12]}`, then `awbs adopt`."
        )
    merge = commits.merge(git, commit, current)
    if not merge.is_clean:
        raise MemloraError(
            f"Your commits and the trusted state conflict in {listed(merge.paths)}. Run"
            f" `git merge {current[:12]}`, resolve and commit, then `awbs adopt`."
        )
    made = commits.commit_as_user(git, merge.tree, [commit, current], _MERGE_MESSAGE)
    return Trusted(made, merge.tree)
