"""What commands share: their common options, and how they print."""

import json
import sqlite3
from collections.abc import Iterable

import click

from memlora import clock, kinds
from memlora.display import TYPE_LABELS, printable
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
    notes = [memory["authority"] if memory["mine"] else memory["author"]]
    notes.append(clock.day(memory["said_at"]))
    if memory["status"] != kinds.CURRENT:
        notes.append(memory["status"])
    short_id = click.style(memory["id"][:SHORT_ID], fg="cyan")
    details = click.style(printable(f"({', '.join(notes)})"), dim=True)
    return f"{short_id}  {TYPE_LABELS[memory['type']]:<10}  {printable(memory['text'])} {details}"


def echo_memories(memories: Iterable[sqlite3.Row], json_wanted: bool, if_none: str) -> None:
    rows = list(memories)
    if json_wanted:
        echo_json([as_json(row) for row in rows])
    else:
        click.echo("\n".join(map(memory_line, rows)) or if_none)
