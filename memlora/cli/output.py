"""What commands share: their common options, and how they print."""

import json
import sqlite3
from collections.abc import Iterable

import click

from memlora import clock, kinds
from memlora.display import TYPE_LABELS, printable
from memlora.guard.checks import in_words
from memlora.store.reading import SHORT_ID, as_json

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
project_argument = click.argument(
    "path", metavar="[PROJECT]", required=False, type=click.Path(exists=True, file_okay=False)
)


def echo(text: str = "", err: bool = False) -> None:
    click.echo(printable(text), err=err)


def echo_json(value: object) -> None:
    # ASCII, so that no Unicode line separator can split a line of JSON.
    click.echo(json.dumps(value))


def memory_line(memory: sqlite3.Row) -> str:
    speaker = memory["authority"] if memory["mine"] else memory["author"]
    notes = (
        [f"{memory['file']}:{memory['line']}"]
        if memory["file"]
        else [speaker, clock.day(memory["said_at"])]
    )
    if memory["status"] != kinds.CURRENT:
        notes.append(memory["status"])
    elif memory["trust"] == kinds.HEARD:
        notes.append("heard")
    elif not memory["standing"]:
        notes.append("when relevant")
    if memory["scope"] != kinds.PROJECT:
        notes.append(f"{memory['scope']} {memory['branch']}".strip())
    notes += json.loads(memory["paths"])
    short_id = click.style(memory["id"][:SHORT_ID], fg="cyan")
    details = click.style(printable(f"({', '.join(notes)})"), dim=True)
    return f"{short_id}  {TYPE_LABELS[memory['type']]:<10}  {printable(memory['text'])} {details}"


def with_checks(memory: sqlite3.Row) -> str:
    checks = json.loads(memory["checks"]) if memory["status"] == kinds.CURRENT else []
    lines = [click.style(printable(f"        {in_words(check)}"), dim=True) for check in checks]
    return "\n".join([memory_line(memory), *lines])


def echo_memories(memories: Iterable[sqlite3.Row], json_wanted: bool, if_none: str) -> None:
    rows = list(memories)
    if json_wanted:
        echo_json([as_json(row) for row in rows])
    else:
        click.echo("\n".join(map(with_checks, rows)) or if_none)
