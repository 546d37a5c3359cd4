"""`memlora sync` and `memlora export`."""

import json
import sqlite3
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, json_option, project_argument
from memlora.display import count, printable
from memlora.files import write_atomically
from memlora.project import require_project
from memlora.store import events
from memlora.store.events import Event
from memlora.store.opening import reading, writing
from memlora.store.reading import SHORT_ID, find_memory

if TYPE_CHECKING:
    from memlora.sync.exchange import Outcome


@click.command()
@click.argument("name", metavar="[REMOTE]", required=False)
@click.option("--dry-run", is_flag=True, help="Show what would leave; send and merge nothing.")
@json_option
def sync(name: str | None, dry_run: bool, as_json: bool) -> None:
    """Exchange memories with your other machines and your team.

    REMOTE is a git remote's name or URL; the default is origin. Memories and corrections travel
    under refs/memlora/, and conversations never do. No branch or working file is touched.
    """
    from memlora.sync.exchange import Exchange
    from memlora.sync.remote import Remote
    from memlora.tasks.toolkit import Toolkit

    project = require_project()
    remote = Remote(project.main, name)

    def warn_of_readers() -> None:
        echo(f"Everyone who can read {remote.name} can read the memories sent to it.", err=as_json)

    with writing(project) as store:
        outcome = Exchange(store, Toolkit(), remote, warn_of_readers, dry_run).run()
        statements = _statements(store.db, outcome.sent)
    for warning in outcome.warnings:
        echo(warning, err=True)
    if as_json:
        totals = {"received": len(outcome.received), "sent": len(outcome.sent)}
        details = {"statements": statements, "warnings": outcome.warnings}
        echo_json({"remote": remote.name, "dry_run": dry_run} | totals | details)
    elif dry_run:
        _echo_preview(outcome, statements)
    else:
        echo(f"Received {_summary(outcome.received)}. Sent {_summary(outcome.sent)}.")


@click.command()
@project_argument
@click.option("--json", "as_json", is_flag=True, help="Everything, for `memlora import FILE`.")
@click.option("--no-conversation", is_flag=True, help="Leave past conversation out of the JSON.")
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False), help="Write this file instead of printing."
)
def export(path: str | None, as_json: bool, no_conversation: bool, output: str | None) -> None:
    """Write the memories as Markdown, or the whole store as JSON.

    The Markdown holds the current memories, for a repository's docs. The JSON also holds their
    history and past conversation.
    """
    from memlora.sync import archive, markdown

    with reading(require_project(path)) as db:
        db.execute("BEGIN")  # One snapshot, whatever the worker adds meanwhile.
        if as_json:
            text = json.dumps(archive.document(db, conversation=not no_conversation))
        else:
            text = printable(markdown.page(db))
    if output:
        write_atomically(output, f"{text}\n".encode())
    else:
        click.echo(text)


def _statements(db: sqlite3.Connection, sent: Sequence[Event]) -> list[dict[str, Any]]:
    """Return all the words among these events, each with its memory."""
    listed = []
    for event in filter(_has_words, sent):
        memory = find_memory(db, event.subject)
        listed.append({"memory": memory["id"], "status": memory["status"], "text": event.text})
    return listed


def _has_words(event: Event) -> bool:
    return event.kind == events.STATED and event.text is not None


def _summary(moved: Sequence[Event]) -> str:
    statements = sum(map(_has_words, moved))
    return f"{count(statements, 'statement')} and {count(len(moved) - statements, 'other change')}"


def _echo_preview(outcome: "Outcome", statements: Sequence[dict[str, Any]]) -> None:
    for each in statements:
        remark = "" if each["status"] == kinds.CURRENT else f" ({each['status']})"
        echo(f"{each['memory'][:SHORT_ID]}  {' '.join(each['text'].split())}{remark}")
    echo(f"Would receive {_summary(outcome.received)}. Would send {_summary(outcome.sent)}.")
    if statements:
        echo("`memlora forget ID --purge` keeps a memory's words from leaving.")
