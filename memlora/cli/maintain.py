"""`memlora replay` and `memlora reset`."""

import click

from memlora.cli.output import echo, echo_json, json_option, project_argument
from memlora.display import count
from memlora.project import require_project
from memlora.store.opening import reading
from memlora.store.reading import list_memories


@click.command()
@click.option("--extract", is_flag=True, help="Also rerun today's models over stored conversation.")
@json_option
def replay(extract: bool, as_json: bool) -> None:
    """Rebuild the memories from the log, and retry dead jobs.

    It also recovers a damaged store. What people remembered, corrected or forgot is kept.
    """
    from memlora.actions import replay as task
    from memlora.workers.process import drain

    project = require_project()
    outcome = task.replay(project, extract)
    drain(project)
    with reading(project) as db:
        memories = len(list_memories(db))
    if as_json:
        echo_json({"memories": memories, "retried": outcome.retried, "damaged": outcome.damaged})
        return
    if outcome.damaged:
        echo(f"The store was damaged, and has been recovered. The old file is {outcome.damaged}.")
    rebuilt = count(memories, "current memory", "current memories")
    echo(f"Rebuilt {rebuilt}, and retried {count(outcome.retried, 'dead job')}.")


@click.command()
@project_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def reset(path: str | None, yes: bool) -> None:
    """Delete everything that memlora holds on the project.

    The hooks stay, and so do the clients' own transcripts: `memlora import` reads them again.
    """
    from memlora.actions import reset as task

    project = require_project(path)
    if not yes:
        click.confirm(f"Delete all memories of {project.main}, and their backups?", abort=True)
    task.reset(project)
    echo("Deleted. Only what is said from now on will be remembered.")
