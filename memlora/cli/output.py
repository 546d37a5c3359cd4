"""What commands share: their common options, and printing users' text safely."""

import json
import sqlite3
from collections.abc import Iterable

import click

from memlora import clock, kinds
from memlora.store.reading import SHORT_ID, as_json

TYPE_LABELS = {
    kinds.HARD: "rule",
    kinds.DEAD_END: "dead end",
    kinds.DECISION: "decision",
    kinds.SOFT: "preference",
}
_CONTROLS = [*range(9), *range(11, 32), *range(127, 160), *range(0x202A, 0x202F)]
_HARMLESS = dict.fromkeys([*_CONTROLS, *range(0x2066, 0x206A)], "\ufffd")

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
project_argument = click.argument(
    "path", metavar="[PROJECT]", required=False, type=click.Path(exists=True, file_okay=False)
)


def printable(text: str) -> str:
    """Disarm escape sequences and direction overrides, which would act on the terminal."""
    return text.translate(_HARMLESS)


def echo(text: str = "", err: bool = False) -> None:
    click.echo(printable(text), err=err)


def echo_json(value: object) -> None:
    # ASCII, so that no Unicode line separator can split a line of JSON.
    click.echo(json.dumps(value))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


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
