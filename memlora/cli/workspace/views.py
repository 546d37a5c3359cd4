"""`view ...`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memlora.cli.output import echo, json_option
from memlora.cli.workspace.shared import here, perform, report, token_option

if TYPE_CHECKING:
    from memlora.workspaces.repository import Repository

view_argument = click.argument("view_id", metavar="ID_OR_DIR")
read_option = click.option(
    "--read", multiple=True, metavar="PATH", help="To copy. Repeat it, or use commas."
)
write_option = click.option(
    "--write", multiple=True, metavar="PATH", help="To copy and to allow changes in."
)


@click.group()
def view() -> None:
    """Make, show, update and revoke views."""


@view.command()
@click.option("--out", required=True, metavar="DIR", help="A new or empty folder for the view.")
@read_option
@write_option
@token_option
@json_option
def create(
    out: str, read: tuple[str, ...], write: tuple[str, ...], token: str | None, as_json: bool
) -> None:
    """Copy paths of the trusted tree into a folder for an agent.

    Paths start at the project's root; `.` is all of it. A write path need not exist yet.
    """
    contract = make(here(), out, read, write, token)
    lines = [
        f"View created: {contract['viewId']}",
        f"Workspace: {contract['ext']['workspacePath']}",
    ]
    report(contract, as_json, lines)


def make(
    repository: "Repository",
    out: str,
    read: tuple[str, ...],
    write: tuple[str, ...],
    token: str | None,
) -> Any:
    from memlora.cli.workspace import memory
    from memlora.workspaces import keyholder, views

    folder = Path(out).expanduser().resolve()
    contract = keyholder.perform(
        repository,
        "create-view",
        token,
        out=str(folder),
        read=read,
        write=write,
        client_files=memory.view_files(repository, folder),
    )
    if ignored := views.ignored_write_paths(repository, contract):
        echo(
            f"Warning: git ignores {_paths(ignored)}, so nothing written there will be collected."
            " Choose another path, or change .gitignore, commit it and run `awbs adopt`.",
            err=True,
        )
    return contract


@view.command()
@click.argument("view_id", metavar="[ID_OR_DIR]", default=".")
@token_option
@json_option
def update(view_id: str, token: str | None, as_json: bool) -> None:
    """Merge the trusted state into a view, keeping the view's own changes.

    Conflicts are marked in the files, and the view's changeset is invalid until they are resolved.
    """
    done = perform("update-view", token, view_id=_id_of(view_id))
    verb = "is already at" if done["status"] == "up-to-date" else "is now at"
    lines = [f"View {done['viewId']} {verb} {done['baseCommit']}"]
    if done["keptBranch"]:
        lines.append(f"Its branch {done['keptBranch']} keeps it as it was, with its commits.")
    lines += [f"  conflict {path}" for path in done["conflicts"]]
    if done["conflicts"]:
        lines.append(
            "Resolve the markers, or choose between a file and its PATH~... copy. Then collect."
        )
    report(done, as_json, lines)


@view.command()
@view_argument
@json_option
def inspect(view_id: str, as_json: bool) -> None:
    """Show a view's sealed contract and its status."""
    found = perform("inspect-view", view_id=_id_of(view_id))
    row = found["catalogView"]
    lines = [
        f"View: {row['viewId']}",
        f"Status: {row['status']}",
        f"Workspace: {row['workspacePath']}",
        f"Base commit: {row['baseCommit']}" + (" (stale)" if row["stale"] else ""),
        f"Read: {_paths(row['readPaths'])}",
        f"Write: {_paths(row['writePaths'])}",
    ]
    report(found, as_json, lines)


@view.command()
@view_argument
@token_option
@json_option
def revoke(view_id: str, token: str | None, as_json: bool) -> None:
    """Stop a view from collecting and applying. Its folder stays."""
    done = perform("revoke-view", token, view_id=_id_of(view_id))
    report(done, as_json, [f"View revoked: {done['contract']['viewId']}"])


@view.command("list")
@click.option("--all", "with_revoked", is_flag=True, help="Include revoked views.")
@json_option
def list_views(with_revoked: bool, as_json: bool) -> None:
    """List the open views, oldest first."""
    rows = [row for row in perform("list-views") if with_revoked or row["status"] == "active"]
    report(rows, as_json, [_row_line(row) for row in rows] or ["No open views."])


def _id_of(id_or_folder: str) -> str:
    from memlora.workspaces.repository import find_label

    label = find_label(Path(id_or_folder)) if Path(id_or_folder).is_dir() else None
    return label.view_id if label else id_or_folder


def _paths(paths: list[str]) -> str:
    return ", ".join(paths) or "(none)"


def _row_line(row: dict[str, Any]) -> str:
    state = "stale" if row["stale"] and row["status"] == "active" else row["status"]
    return f"{row['viewId']}  {state:7}  {row['workspacePath']}  write: {_paths(row['writePaths'])}"
