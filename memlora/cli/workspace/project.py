"""`init`, `land`, `adopt`, `ledger ...` and `db ...`."""

from pathlib import Path
from typing import Any

import click

from memlora.cli.output import json_option
from memlora.cli.workspace.shared import here, perform, report, token_option


@click.command()
@json_option
def init(as_json: bool) -> None:
    """Prepare this project for workspaces.

    Runs `git init` if needed, and creates .awbs/ and the key. It is safe to run again.
    """
    from memlora.workspaces.initialise import initialise
    from memlora.workspaces.keys import recovery_file

    done = initialise(Path.cwd())
    if done["keyCreated"]:
        advice = "Commit your files, then run `awbs ledger bootstrap`."
    elif done["keyOnDisk"]:
        advice = f"The key at {done['keyPath']} is kept."
    elif recovery_file(here()).exists():
        advice = "A session took the key, so none was made. See `awbs authority session status`."
    else:
        advice = (
            f"There is a ledger already, so no key was made. Restore {done['keyPath']}; or, if it"
            " is lost or AWBS wrote the ledger, start anew as docs/workspaces.md says in Repairs."
        )
    report(done, as_json, [f"Workspaces are set up in {done['projectRoot']}", advice])


@click.command()
@json_option
def land(as_json: bool) -> None:
    """Fast-forward your branch to the trusted state.

    Refuses, changing nothing, if that would overwrite local work.
    """
    from memlora.workspaces import landing

    done = landing.land(here())
    verb = "is now at" if done["status"] == "landed" else "already has"
    report(done, as_json, [f"{done['branch']} {verb} {done['currentTrustedCommit']}"])


@click.command()
@click.argument("commit", default="HEAD")
@click.option(
    "--rewritten",
    is_flag=True,
    help="Drop the trusted commits that you amended, rebased or reset away.",
)
@token_option
@json_option
def adopt(commit: str, rewritten: bool, token: str | None, as_json: bool) -> None:
    """Bring your own commits into the trusted state.

    COMMIT defaults to HEAD. If changesets were applied meanwhile, the two lines are merged.
    """
    # Left out unless given: a session that an earlier release started does not know it.
    done = perform("adopt", token, revision=commit, **({"rewritten": True} if rewritten else {}))
    said = {
        "adopted": f"Adopted {commit}.",
        "merged": f"Merged {commit} with the applied changesets. Run `awbs land` to get them.",
        "rewritten": f"Followed the new history of {commit}. Run `awbs land` for any changesets.",
        "already-trusted": f"{commit} is already trusted.",
    }
    report(done, as_json, [said[done["status"]], _trusted_line(done)])


@click.group()
def ledger() -> None:
    """Start, show and check the sealed ledger."""


@ledger.command()
@token_option
@json_option
def bootstrap(token: str | None, as_json: bool) -> None:
    """Start the ledger by trusting HEAD."""
    done = perform("bootstrap", token)
    report(done, as_json, [_trusted_line(done), f"Entry: {done['headEntryId']}"])


@ledger.command()
@json_option
def inspect(as_json: bool) -> None:
    """Check the whole chain and list its entries."""
    from memlora.workspaces.audit import verify_ledger

    found = verify_ledger(here(), with_entries=True)
    entries = found["ledger"]["entries"] if found["ok"] else []
    report(found, as_json, [*map(_entry_line, entries), *_verdict(found)], found["ok"])


@ledger.command()
@json_option
def verify(as_json: bool) -> None:
    """Check every seal, and that the ref was not moved or rolled back."""
    from memlora.workspaces.audit import verify_ledger

    found = verify_ledger(here())
    report(found, as_json, _verdict(found), found["ok"])


@click.group()
def db() -> None:
    """Compare the checkout with the trusted state, or rebuild it."""


@db.command()
@json_option
def audit(as_json: bool) -> None:
    """Fail unless HEAD and the working tree are the trusted state."""
    from memlora.workspaces.audit import audit_checkout

    found = audit_checkout(here())
    lines = [f"HEAD: {found['headCommit']}", _trusted_line(found)]
    lines += [f"Untrusted: {commit}" for commit in found["externalCommits"]]
    lines += found["errors"] or ["The checkout is the trusted state."]
    report(found, as_json, lines, found["ok"])


@db.command("clean-rebuild")
@json_option
def clean_rebuild(as_json: bool) -> None:
    """Replace this folder with a clean checkout of the trusted state.

    The old folder is kept whole beside it. Branches, stashes, git config and the key carry over.
    """
    from memlora.cli.workspace import memory
    from memlora.workspaces import rebuild

    repository = here()
    done = rebuild.clean_rebuild(repository, memory.installed_files(repository))
    lines = [f"{done['branch']} is at {done['trustedCommit']}", f"Backup: {done['backupPath']}"]
    if done["keptBranch"]:
        lines.append(f"Its untrusted commits are on the branch {done['keptBranch']}.")
    report(done, as_json, [*lines, f"Your shell is now in the backup. Go to {repository.root}"])


@db.group()
def backups() -> None:
    """The folders that clean-rebuild set aside."""


@backups.command("list")
@json_option
def list_backups(as_json: bool) -> None:
    """List the backups, oldest first."""
    from memlora.workspaces import rebuild

    found = rebuild.list_backups(here())
    report(found, as_json, found or ["No backups."])


def _trusted_line(value: dict[str, Any]) -> str:
    return f"Trusted commit: {value['currentTrustedCommit']}"


def _entry_line(entry: dict[str, Any]) -> str:
    subject = entry.get("changesetId") or entry.get("viewId") or ""
    subject += " (merged)" if entry.get("merged") else ""
    subject += " (checked)" if entry.get("check") else ""
    columns = f"{entry['createdAt']}  {entry['trustedCommit'][:12]}  {entry['kind']:9} {subject}"
    return f"{entry['sequence']:>4}  {columns.rstrip()}"


def _verdict(found: dict[str, Any]) -> list[str]:
    if not found["ok"]:
        return list(found["errors"])
    return [f"The ledger verifies. Entries: {found['entries']}", _trusted_line(found)]
