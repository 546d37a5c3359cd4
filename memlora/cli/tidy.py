"""`memlora inbox`, `settle` and `tidy`."""

import shutil
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from memlora import clients
from memlora.cli.check import call_options, echo_findings, given_call
from memlora.cli.output import echo, echo_json, json_option, with_checks
from memlora.display import count, printable
from memlora.errors import MemloraError
from memlora.project import Project, require_project
from memlora.store import evidence
from memlora.store import inbox as waiting
from memlora.store.opening import reading, reading_all
from memlora.store.reading import SHORT_ID
from memlora.store.reading import as_json as memory_json

if TYPE_CHECKING:
    from memlora.actions.settle import Outcome


@click.command()
@click.option(
    "--limit", type=click.IntRange(1), default=50, show_default=True, help="Entries to list."
)
@json_option
def inbox(limit: int, as_json: bool) -> None:
    """List what nobody has settled yet, likeliest first.

    These are candidates, memories that were only heard, and those that an agent doubts.
    """
    from memlora.retrieval.inbox import entries, hints

    with reading_all(require_project()) as stores:
        listed = [entry for db in stores[::-1] for entry in entries(db, limit)][:limit]
        total = sum(map(waiting.count, stores))
    if as_json:
        echo_json(listed)
        return
    for entry in listed:
        details = ", ".join([entry["role"], entry["said_at"][:10], *hints(entry)])
        short_id, details = (
            click.style(entry["id"][:SHORT_ID], fg="cyan"),
            printable(f"({details})"),
        )
        click.echo(f"{short_id}  {printable(entry['text'])} {click.style(details, dim=True)}")
    advice = "`memlora tidy` has your agent go through them; `confirm` and `forget` take ids."
    echo(f"{len(listed)} of {total}. {advice}" if listed else "The inbox is empty.")


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option(
    "--dry-run", is_flag=True, help="Change nothing, and try the list's checks on past calls."
)
@call_options
@json_option
def settle(file: BinaryIO, dry_run: bool, as_json: bool, **call: Any) -> None:
    """Confirm, reword and drop memories by a JSON list.

    FILE `-` is standard input. All of the list is applied or none, and one `undo` takes it back.
    Only `text`, or `drop`, is required:

    \b
    [{"text": "Use pnpm, not npm.", "from": ["9742b6"], "topics": ["install"],
      "checks": [{"do": "stop", "on": "command", "has": ["npm install"]}]},
     {"drop": ["70cc53"]}]
    """
    from memlora.actions import entries, trial
    from memlora.actions import settle as action
    from memlora.models.toolkit import Toolkit

    project, effects = require_project(), given_call(**call)
    if effects and not dry_run:
        raise click.UsageError("A call can be tried only with --dry-run.")
    listed = entries.parse_list(file.read(entries.MAX_LIST_BYTES + 1))
    outcome = action.settle(project, Toolkit(), listed, dry_run)
    rules = trial.ListedRules(map(memory_json, outcome.kept))
    found = trial.findings(rules, project.root, effects)
    with reading(project) as db:
        rates = trial.rates(rules, project.root, db)
    if as_json:
        lists = {name: list(map(memory_json, rows)) for name, rows in vars(outcome).items()}
        echo_json({"dry_run": dry_run, **lists, "findings": found, **rates})
        return
    _echo_outcome(outcome, dry_run)
    for line in trial.rate_lines(rates, only_warnings=not dry_run):
        echo(line)
    if effects:
        echo_findings(found)


def _echo_outcome(outcome: "Outcome", dry_run: bool) -> None:
    for memory in outcome.kept:
        click.echo(with_checks(memory))
    for memory in outcome.replaced:
        echo(f"Replaced: {memory['id'][:SHORT_ID]}  {memory['text']}")
    kept, dropped = count(len(outcome.kept), "memory", "memories"), len(outcome.dropped)
    if dry_run:
        echo(f"Would confirm {kept} and drop {dropped}. Nothing was changed.")
    elif not (outcome.kept or dropped):
        echo("The list names nothing, so nothing was changed.")
    else:
        echo(f"Confirmed {kept} and dropped {dropped}. `memlora undo` takes this back.")


@click.command()
@click.option(
    "--client",
    "name",
    type=click.Choice(clients.names(), case_sensitive=False),
    help="By default, the installed one that you used last here.",
)
def tidy(name: str | None) -> None:
    """Have your own agent turn the inbox into notes.

    It opens your client on the memlora-tidy skill. The agent's provider sees what it reads.
    """
    import subprocess

    from memlora.clients.install.instructions import TIDY

    project = require_project()
    names = [name] if name else [*_used_last(project), *clients.names()]
    program, chosen = next(((found, n) for n in names if (found := shutil.which(n))), (None, ""))
    if program is None:
        raise MemloraError(
            f"Cannot find {' or '.join(dict.fromkeys(names))} on PATH. "
            f"Start your agent in the project, and ask it to use the {TIDY} skill."
        )
    client = clients.named(chosen)
    skills = (Path(project.root, each.name) for each in client.targets() if TIDY in each.name)
    if not all(map(Path.is_file, skills)):
        raise MemloraError(f"The {TIDY} skill is missing here. Run `memlora init`, which adds it.")
    # The client uses Ctrl-C to interrupt a turn. A handler, unlike ignoring, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([program, client.skill_prompt(TIDY)], cwd=project.root))


def _used_last(project: Project) -> list[str]:
    with reading(project) as db:
        used = [message["client"] for message in evidence.latest_typed(db, 1)]
    return [name for name in used if name in clients.names()]
