"""`init` and `uninstall`."""

from pathlib import Path

import click

from memlora.cli.output import echo


@click.command()
@click.argument("project", default=".")
@click.option("--no-import", is_flag=True, help="Leave the project's past sessions out.")
def init(project: str, no_import: bool) -> None:
    """Give a project a memory, in Claude Code and Codex.

    Registers the hooks, the MCP server, a section in AGENTS.md and the ck-sync skill, and keeps
    every other setting. PROJECT defaults to the current one. It is safe to run again.
    """
    from memlora.actions.setup import set_up
    from memlora.clients.install.plans import plan_install
    from memlora.project import root_for

    root = root_for(project)
    plan = plan_install(Path(root))
    settings = set_up(root, import_past=not no_import).settings
    plan.carry_out()

    echo(f"memlora is set up in {root}")
    for target, change in plan.changes.items():
        verb = "unchanged" if not change.is_needed else "updated" if change.before else "wrote"
        echo(f"  {verb:9} {target.name:32} {target.purpose}")
    for note in plan.notes:
        echo(note)
    if settings.capture and not no_import:
        echo("Past sessions are being read in the background; see `memlora show`.")
    echo("Codex will ask you to trust this folder and its hooks when it next starts here.")


@click.command()
@click.argument("project", default=".")
def uninstall(project: str) -> None:
    """Take memlora out of both clients' settings.

    Keeps every other setting, and the memories: `memlora reset` deletes those. PROJECT defaults to
    the current one.
    """
    from memlora.actions.setup import switch_off
    from memlora.clients.install.plans import plan_uninstall
    from memlora.project import root_for

    root = root_for(project)
    plan = plan_uninstall(Path(root))
    plan.carry_out()
    switch_off(root)

    for target, change in plan.changes.items():
        if change.is_needed:
            echo(f"  {'removed' if change.after is None else 'restored':9} {target.name}")
    echo(f"memlora is off in {root}. Any memories are kept.")
