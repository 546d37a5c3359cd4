"""`memlora show`."""

import json

import click

from memlora import kinds
from memlora.cli.output import echo_memories, json_option, project_argument
from memlora.display import TYPE_LABELS
from memlora.project import require_project
from memlora.store.opening import reading_all
from memlora.store.reading import list_memories
from memlora.text.globs import fits


@click.command()
@project_argument
@click.option("--all", "everything", is_flag=True, help="Include candidates and retired ones.")
@click.option(
    "--type", "kind", type=click.Choice(kinds.TYPES, case_sensitive=False), help="Only this kind."
)
@click.option(
    "--trust",
    type=click.Choice(list(kinds.TRUST_RANK), case_sensitive=False),
    help="Only this level.",
)
@click.option(
    "--scope", type=click.Choice(kinds.SCOPES, case_sensitive=False), help="Only this scope."
)
@click.option("--path", "file", metavar="PATH", help="Only what holds for this path from the root.")
@click.option("--pinned", is_flag=True, help="Only what stands in every block.")
@click.option("--checked", is_flag=True, help="Only what has checks.")
@json_option
def show(
    path: str | None,
    everything: bool,
    kind: str | None,
    trust: str | None,
    scope: str | None,
    file: str | None,
    pinned: bool,
    checked: bool,
    as_json: bool,
) -> None:
    """List what is heard and confirmed, with its checks.

    Rules come first, then dead ends, decisions and preferences, each oldest first.
    """
    with reading_all(require_project(path)) as stores:
        found = [
            row
            for db in stores
            for row in list_memories(db, everything or trust == kinds.CANDIDATE)
        ]
    memories = [
        row
        for row in found
        if kind in (None, row["type"])
        and trust in (None, row["trust"])
        and scope in (None, row["scope"])
        and (everything or row["status"] in (kinds.CURRENT, kinds.CANDIDATE))
        and (not file or fits(file.replace("\\", "/").removeprefix("./"), json.loads(row["paths"])))
        and (not pinned or row["standing"])
        and (not checked or row["checks"] != "[]")
    ]
    memories.sort(key=lambda memory: list(TYPE_LABELS).index(memory["type"]))
    nothing = "Nothing is remembered yet. Try `memlora import`, or `memlora remember TEXT`."
    echo_memories(memories, as_json, "No memory passes these filters." if found else nothing)
