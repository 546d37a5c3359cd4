"""The commands that the clients and the hooks start."""

import click

from memlora.cli.output import project_argument
from memlora.hooks.dispatch import EVENTS, run
from memlora.project import require_project


@click.command()
@click.argument("event", type=click.Choice(list(EVENTS)))
def hook(event: str) -> None:
    """Answer a client's hook, whose payload is on standard input.

    `memlora init` registers these. A hook exits 0 whatever happens.
    """
    run([event])


@click.command()
@project_argument
@click.option("--drain", is_flag=True, help="Return once no job is open, whoever does the work.")
@click.option("--lock", type=int, hidden=True)
def worker(path: str | None, drain: bool, lock: int | None) -> None:
    """Run the project's queued jobs.

    Hooks start a worker by themselves, and it exits when idle.
    """
    from memlora.workers import process

    if drain:
        process.drain(require_project(path))
    else:
        process.serve(require_project(path), lock)


@click.command("mcp-serve")
@project_argument
def mcp_serve(path: str | None) -> None:
    """Serve the project's memory over MCP, on standard input and output.

    `memlora init` registers this with both clients.
    """
    from memlora.mcp_server.server import serve

    serve(path)
