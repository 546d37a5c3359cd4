"""`memlora show`."""

import click

from memlora.cli.output import echo_memories, json_option, project_argument
from memlora.display import TYPE_LABELS
from memlora.project import require_project
from memlora.store.opening import reading
from memlora.store.reading import list_memories


@click.command()
@project_argument
@click.option("--all", "everything", is_flag=True, help="Include replaced and forgotten ones.")
@json_option
def show(path: str | None, everything: bool, as_json: bool) -> None:
    """List the project's current memories.

    Rules come first, then dead ends, decisions and preferences, each oldest first.
    """
    with reading(require_project(path)) as db:
        memories = list_memories(db, everything)
    memories.sort(key=lambda memory: list(TYPE_LABELS).index(memory["type"]))
    nothing = "Nothing is remembered yet. Try `memlora import`, or `memlora remember TEXT`."
    echo_memories(memories, as_json, nothing)
