"""`memlora sync`, `share` and `memlora export`."""

import json
import sqlite3
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, json_option, memory_line, project_argument
from memlora.display import count, printable
from memlora.files import write_atomically
from memlora.project import require_project
from memlora.store import events
from memlora.store.connection import begin
from memlora.store.events import Event
from memlora.store.history import unsettled
from memlora.store.opening import holder_of, reading, writing
from memlora.store.reading import SHORT_ID, find_memory, list_memories

if TYPE_CHECKING:
    from memlora.sync.exchange import Outcome

ARRIVALS_SHOWN = 10


@click.command()
@click.argument("name", metavar="[REMOTE]", required=False)
@click.option("--dry-run", is_flag=True, help="Show what would leave; send and merge nothing.")
@click.option(
    "--send",
    type=click.Choice(["confirmed", "all"], case_sensitive=False),
    help="Send only what is confirmed, or what was heard too. It is remembered.",
)
@json_option
def sync(name: str | None, dry_run: bool, send: str | None, as_json: bool) -> None:
    """Exchange memories with your other machines and your team.

    REMOTE is a git remote's name or URL; the default is the one used last, or origin. Memories
    travel under refs/memlora/, and conversations never do. No branch or working file is touched.
    """
    from memlora.models.toolkit import Toolkit
    from memlora.sync.exchange import Exchange
    from memlora.sync.remote import Remote

    project = require_project()
    remote = Remote(project.main, name)

    def warn_of_readers() -> None:
        echo(f"Everyone who can read {remote.name} can read the memories sent to it.", err=as_json)

    def sends_heard(is_first_push: bool) -> bool:
        choice = send or remote.setting("send")
        if not choice and is_first_push and not (dry_run or as_json) and sys.stdin.isatty():
            question = "Send only confirmed memories, and keep what was merely heard to yourself?"
            choice = "confirmed" if click.confirm(question, default=True) else "all"
        if choice and not dry_run:
            remote.remember("send", choice)
        return choice != "confirmed"

    with writing(project) as store:
        outcome = Exchange(store, Toolkit(), remote, warn_of_readers, dry_run, sends_heard).run()
        for warning in outcome.warnings:
            echo(warning, err=True)
        if as_json:
            echo_json({"remote": remote.name, "dry_run": dry_run} | _as_json(store.db, outcome))
        elif dry_run:
            _echo_preview(store.db, outcome)
        else:
            _echo_result(store.db, outcome)


@click.command()
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
def share(ids: tuple[str, ...]) -> None:
    """Write confirmed memories to the team's rule file.

    Commit .memlora/rules.toml like code: every clone loads it, and `memlora check` enforces it.
    """
    from memlora.actions import team_file
    from memlora.store import statements

    project, memories = require_project(), []
    for reference in ids:
        with reading(holder_of(project, reference)) as db:
            memory = find_memory(db, reference)
            earlier = [said["text"] for said in statements.of_memory(db, memory["id"])]
            memories.append((memory, earlier))
    path = team_file.share(project.root, memories)
    echo(f"Wrote {count(len(memories), 'rule')} to {path}. Commit it to share them.")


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
        begin(db)
        if as_json:
            text = json.dumps(archive.document(db, conversation=not no_conversation))
        else:
            text = printable(markdown.page(db))
    if output and output != "-":
        write_atomically(output, f"{text}\n".encode())
    else:
        click.echo(text)


def _as_json(db: sqlite3.Connection, outcome: "Outcome") -> dict[str, Any]:
    return {
        "received": len(outcome.received),
        "sent": len(outcome.sent),
        "statements": _statements(db, outcome.sent),
        "to_review": len(unsettled(db)),
        "warnings": outcome.warnings,
    }


def _echo_preview(db: sqlite3.Connection, outcome: "Outcome") -> None:
    statements = _statements(db, outcome.sent)
    for each in statements:
        remark = "" if each["status"] == kinds.CURRENT else f" ({each['status']})"
        echo(f"{each['memory'][:SHORT_ID]}  {' '.join(each['text'].split())}{remark}")
    echo(f"Would receive {_summary(outcome.received)}. Would send {_summary(outcome.sent)}.")
    if statements:
        echo("`memlora forget ID --purge` keeps a memory's words from leaving.")


def _echo_result(db: sqlite3.Connection, outcome: "Outcome") -> None:
    """Show what arrived, since agents are told it from now on."""
    arrived = {event.subject for event in filter(_has_words, outcome.received)}
    news = [memory for memory in list_memories(db) if memory["wording"] in arrived]
    if len(news) > ARRIVALS_SHOWN:
        echo(f"The latest {ARRIVALS_SHOWN} of {len(news)} new memories:")
    for memory in news[-ARRIVALS_SHOWN:]:
        click.echo(memory_line(memory))
    echo(f"Received {_summary(outcome.received)}. Sent {_summary(outcome.sent)}.")
    if cases := len(unsettled(db)):
        echo(f"`memlora review` has {count(cases, 'disagreement')} to settle.")


def _statements(db: sqlite3.Connection, sent: Sequence[Event]) -> list[dict[str, Any]]:
    """Return all the words among these events, each with its memory."""
    listed = []
    for event in filter(_has_words, sent):
        memory = find_memory(db, event.subject)
        listed.append({"memory": memory["id"], "status": memory["status"], "text": event.text})
    return listed


def _has_words(event: Event) -> bool:
    return event.kind in events.STATING and event.text is not None


def _summary(moved: Sequence[Event]) -> str:
    statements = sum(map(_has_words, moved))
    parts = {"statement": statements, "other change": len(moved) - statements}
    return " and ".join(count(total, noun) for noun, total in parts.items() if total) or "nothing"
