"""`run`."""

import os
import shlex
import shutil
import signal
import sys
import time
from pathlib import Path

import click

from memlora.cli.output import echo, json_option
from memlora.cli.workspace import changesets, views
from memlora.cli.workspace.shared import here, report, token_option
from memlora.errors import MemloraError

# A shell reports a death by signal as this plus the signal's number.
SIGNALLED = 128


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--out", metavar="DIR", help="The view's folder; by default, one in PROJECT.views.")
@views.read_option
@views.write_option
@token_option
@json_option
@click.argument("command", nargs=-1, required=True)
def run(
    out: str | None,
    read: tuple[str, ...],
    write: tuple[str, ...],
    token: str | None,
    as_json: bool,
    command: tuple[str, ...],
) -> None:
    """Make a view, run a command in it, then collect and show the changeset.

    Nothing is applied, and the view stays.

    \b
      awbs run --read . --write src/api -- claude "Add a health check"
    """
    from memlora.workspaces import children

    repository = here()
    # One with a folder in its name may lie in the view.
    program = command[0] if os.path.dirname(command[0]) else shutil.which(command[0])
    if not program:
        raise MemloraError(f"There is no program {command[0]} on PATH. Check its name.")
    root, name = repository.main_root, f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}"
    with children.noting_signals() as caught:
        contract = views.make(repository, out or f"{root}.views/{name}", read, write, token)
        folder = Path(contract["ext"]["workspacePath"])
        echo(f"View {contract['viewId']} is at {folder}", err=True)
        # The token has used up stdin.
        stdin = children.open_terminal() if token else None
        stdout = children.STDERR if as_json else None
        words = [program, *command[1:]]
        try:
            code = (
                0 if caught else children.run_attached(words, folder, root, caught, stdin, stdout)
            )
        except OSError as error:
            raise MemloraError(
                f"Cannot run {program}: {error.strerror}. {_go_on(folder)}"
            ) from error
    if caught or code < 0 or code == SIGNALLED + signal.SIGINT:
        echo(f"The run was interrupted. {_go_on(folder)}", err=True)
        sys.exit(SIGNALLED + (caught[0] if caught else abs(code) % SIGNALLED))

    try:
        found = changesets.collected(repository, folder)
    except (MemloraError, KeyboardInterrupt) as error:
        raise MemloraError(f"{error} Nothing was collected. {_go_on(folder)}") from error
    lines = [
        *changesets.collected_lines(found),
        "",
        changesets.diff_of(repository, found["changesetId"]),
    ]
    if found["changes"] and not found["violations"]:
        lines.append(f"To accept it: awbs changeset apply {found['changesetId']} --rebase")
    report({**found, "exitCode": code}, as_json, lines)
    if code:
        echo(f"{command[0]} failed with status {code}. {_go_on(folder)}", err=True)
        sys.exit(code)
    changesets.require_valid(found)


def _go_on(folder: Path) -> str:
    place = shlex.quote(str(folder))
    return (
        f"The view stays: go on working in it, then run `awbs changeset collect --workspace"
        f" {place}`. To give it up, run `awbs view revoke` on it."
    )
