"""The commands by which people change what is remembered."""

import sys

import click

from memlora import kinds
from memlora.cli.opening import writing
from memlora.cli.output import echo_memories, json_option
from memlora.project import require_project
from memlora.store.reading import find_memory

type_option = click.option(
    "--type",
    "kind",
    type=click.Choice(kinds.TYPES, case_sensitive=False),
    help="The kind of memory.",
)


@click.command()
@click.argument("text")
@type_option
@json_option
def remember(text: str, kind: str | None, as_json: bool) -> None:
    """Store a memory now.

    TEXT is one statement that stands alone, of at most 400 characters; `-` reads one from each
    line of standard input. Without --type, its wording decides.
    """
    from memlora.tasks import explicit
    from memlora.tasks.toolkit import Toolkit

    project = require_project()
    lines = [line for line in sys.stdin if line.strip()] if text == "-" else [text]
    statements = [explicit.clean(line) for line in lines]  # One bad line stores none.
    with writing(project) as store:
        toolkit = Toolkit()
        ids = [explicit.remember(store, toolkit, statement, kind) for statement in statements]
        memories = [find_memory(store.db, memory) for memory in dict.fromkeys(ids)]
    echo_memories(memories, as_json, "Nothing to remember.")
