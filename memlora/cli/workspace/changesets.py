"""`changeset ...`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memlora.cli.output import json_option
from memlora.cli.workspace.shared import here, perform, report, token_option
from memlora.store.reading import SHORT_ID

if TYPE_CHECKING:
    from memlora.workspaces.repository import Repository

changeset_argument = click.argument("id_or_folder", metavar="ID_OR_DIR")


@click.group()
def changeset() -> None:
    """Collect, review and apply an agent's changes."""


@changeset.command()
@click.option("--workspace", default=".", metavar="DIR", help="The view; by default, this one.")
@json_option
def collect(workspace: str, as_json: bool) -> None:
    """Record what changed in a view, under .awbs/changesets/.

    A change outside the write paths makes the changeset invalid, and the command fail.
    """
    from memlora.workspaces.repository import find_repository

    folder = Path(workspace).expanduser().absolute()
    found = collected(find_repository(Path.cwd(), folder), folder)
    report(found, as_json, collected_lines(found))
    require_valid(found)


def collected(repository: "Repository", view: Path) -> dict[str, Any]:
    from memlora.workspaces import changesets, keyholder

    manifest = keyholder.perform(repository, "collect", workspace=str(view))
    return _with_warnings(
        repository, manifest, changesets.find(repository, manifest["changesetId"])
    )


def collected_lines(found: dict[str, Any]) -> list[str]:
    return [f"Changeset collected: {found['changesetId']}", *_describe(found)]


def require_valid(found: Any) -> None:
    from memlora.workspaces.rules import changes

    changes.require_valid(found)


def diff_of(repository: "Repository", id_or_folder: str) -> str:
    from memlora.workspaces import changesets

    patch = changesets.find(repository, id_or_folder) / changesets.PATCH
    return patch.read_bytes().decode(errors="replace")


@changeset.command()
@changeset_argument
@json_option
def inspect(id_or_folder: str, as_json: bool) -> None:
    """Show a changeset and its diff, if it is as it was collected."""
    from memlora.workspaces import changesets

    repository = here()
    folder = changesets.find(repository, id_or_folder)
    found = _load(repository, folder)
    lines = [f"Changeset: {found['changesetId']}", f"View: {found['viewId']}", *_describe(found)]
    report(found, as_json, [*lines, "", diff_of(repository, id_or_folder)])


@changeset.command()
@changeset_argument
@click.option("--rebase", is_flag=True, help="Merge a stale changeset, as git would.")
@click.option("--check", metavar="COMMAND", help="Apply only if this passes on the resulting tree.")
@click.option("--enforce", is_flag=True, help="Refuse if it seems to break the project's memory.")
@click.option(
    "-m", "--message", help="The message of the commit that `land` brings to your branch."
)
@click.option("--adapter", type=click.Choice(["same-path"]), hidden=True, expose_value=False)
@token_option
@json_option
def apply(
    id_or_folder: str,
    rebase: bool,
    check: str | None,
    enforce: bool,
    message: str | None,
    token: str | None,
    as_json: bool,
) -> None:
    """Advance the trusted state by a changeset, all or nothing.

    Your branch and working tree stay as they are until `land`.
    """
    from memlora.cli.workspace import memory
    from memlora.workspaces import changesets, keyholder

    repository = here()
    folder = changesets.find(repository, id_or_folder)
    veto = _veto_by_memory(_load(repository, folder)) if enforce else None
    arguments: dict[str, object] = {
        "folder": str(folder),
        "rebase": rebase,
        "message": message,
        "veto": veto,
    }
    if check is not None and not veto:
        from memlora.workspaces import checking

        arguments["check"] = checking.check(repository, folder, rebase, check, token)
    done = keyholder.perform(repository, "apply", token, **arguments)
    if done["commit"]:
        memory.record(repository, done)
    said = {
        "applied": f"Changeset applied: {done['applied']} change(s), commit",
        "already-applied": "Changeset was already applied; nothing changed. Trusted commit:",
        "empty": "Changeset has no changes. Trusted commit:",
    }
    lines = [f"{said[done['status']]} {done['currentTrustedCommit']}"]
    report(done, as_json, lines + [f"  merged {path}" for path in done.get("merged", ())])


@changeset.command("list")
@click.option("--all", "with_closed", is_flag=True, help="Include applied, empty and revoked ones.")
@json_option
def list_changesets(with_closed: bool, as_json: bool) -> None:
    """List the open changesets, oldest first."""
    closed = () if with_closed else ("applied", "empty", "revoked")
    rows = [row for row in perform("list-changesets") if row["state"] not in closed]
    report(rows, as_json, [_row_line(row) for row in rows] or ["No open changesets."])


def _load(repository: "Repository", folder: Path) -> dict[str, Any]:
    from memlora.workspaces import keyholder

    manifest = keyholder.perform(repository, "load-changeset", folder=str(folder))
    return _with_warnings(repository, manifest, folder)


def _with_warnings(
    repository: "Repository", manifest: dict[str, Any], folder: Path
) -> dict[str, Any]:
    from memlora.cli.workspace import memory

    return {**manifest, "memoryWarnings": memory.warnings(repository, manifest, folder)}


def _veto_by_memory(found: dict[str, Any]) -> str | None:
    warnings = found["memoryWarnings"]
    if warnings is None:
        return "Memory cannot be enforced. Repair it, or apply without --enforce."
    if not warnings:
        return None
    broken = _warning_line(warnings[0])
    if len(warnings) > 1:
        broken += f" `awbs changeset inspect` shows {len(warnings) - 1} more."
    return (
        f"Changeset {found['changesetId']} was not applied. {broken} Change it in the view and"
        " collect again, or apply it without --enforce."
    )


def _describe(found: dict[str, Any]) -> list[str]:
    lines = [f"Status: {found['status']}", _counts(found["summary"])]
    for change in found["changes"]:
        fault = "" if change["allowed"] else f"  <- {change['reason']}"
        lines.append(f"  {change['kind']:6} {change['path']}{fault}")
    return lines + [_warning_line(warning) for warning in found["memoryWarnings"] or ()]


def _warning_line(warning: dict[str, Any]) -> str:
    return (
        f'{warning["path"]} seems to break memory {warning["id"][:SHORT_ID]}: "{warning["text"]}"'
    )


def _counts(summary: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in summary.items()).capitalize()


def _row_line(row: dict[str, Any]) -> str:
    details = f"  view {row['viewId']}  {_counts(row['summary'])}" if row["summary"] else ""
    return f"{row['changesetId']}  {row['state']:7}{details}"
