"""`memlora workspace ...`, which is also installed as `awbs`."""

import atexit
import gc
import signal
import sys
import threading
from functools import partial

import click

from memlora.cli.errors import OneLineGroup
from memlora.cli.main import cli
from memlora.cli.workspace import authority, changesets, index, project, run, views


@click.group(cls=OneLineGroup, context_settings=cli.context_settings)
@click.version_option(package_name="memlora-edge")
@click.pass_context
def workspace(context: click.Context) -> None:
    """Hold agents to their paths, with a sealed ledger.

    An agent works in a view, a copy of chosen paths. Its changeset enters the trusted state only if
    it stayed within the view's write paths.

    \b
      awbs init && awbs ledger bootstrap
      awbs run --read . --write src/api -- claude "Add a health check"
      awbs changeset apply ID && awbs land
    """
    if not context.parent:
        context.invoke(cli)
    # Commands are short, and the cycle collector's passes, above all at exit, cost a fifth of one.
    gc.disable()
    context.call_on_close(gc.enable)
    atexit.register(gc.freeze)
    if threading.current_thread() is threading.main_thread():
        _exit_on_signals(context)


def _exit_on_signals(context: click.Context) -> None:
    """Unwind as for Ctrl-C, so that drafts and temporary folders are removed."""
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda got, _: sys.exit(run.SIGNALLED + got))
            context.call_on_close(partial(signal.signal, number, signal.SIG_DFL))


for command in (
    project.init,
    project.land,
    project.adopt,
    project.ledger,
    project.db,
    run.run,
    views.view,
    changesets.changeset,
    index.index,
    index.summary,
    authority.authority,
):
    workspace.add_command(command)


def awbs() -> None:
    workspace(prog_name="awbs", windows_expand_args=False)
