"""`memlora recall` and `memlora block`."""

import os
import sqlite3

import click

from memlora.cli.output import echo, echo_json, json_option, memory_line, project_argument
from memlora.locations import models_dir
from memlora.project import require_project
from memlora.retrieval import memories
from memlora.store.finding import has_vectors
from memlora.store.opening import reading_all
from memlora.store.reading import SHORT_ID
from memlora.store.reading import as_json as memory_json

MAX_LIMIT = 1000


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1, MAX_LIMIT),
    default=10,
    show_default=True,
    help="Show at most this many.",
)
@click.option("--explain", is_flag=True, help="Show each memory's rank in each search.")
@json_option
def recall(query: tuple[str, ...], limit: int, explain: bool, as_json: bool) -> None:
    """Find the current memories that best answer QUERY.

    It searches by words and, once the encoder is installed, by meaning. Put -- before a query that
    starts with a dash.
    """
    with reading_all(require_project()) as stores:
        hits = memories.recall_from_all(stores, " ".join(query), limit, load_neighbours(stores[0]))
    if as_json:
        echo_json([_as_json(hit, explain) for hit in hits])
        return
    for hit in hits:
        click.echo(memory_line(hit.memory))
        if hit.conflicts_with:
            echo(f"        may conflict with {hit.conflicts_with[:SHORT_ID]}; see `memlora review`")
        if explain and hit.ranks:
            echo("        " + ", ".join(f"{name} #{rank}" for name, rank in hit.ranks.items()))
    if not hits:
        echo("No memory matches. `memlora search` looks through past conversation.")


@click.command()
@project_argument
@json_option
def block(path: str | None, as_json: bool) -> None:
    """Print what the next session will start with."""
    from memlora.retrieval.block import Block

    project = require_project(path)
    with reading_all(project) as stores:
        laid_out = Block(stores, project)
    if as_json:
        echo_json({"text": laid_out.text, "memories": list(map(memory_json, laid_out.memories))})
    else:
        echo(laid_out.text or "Nothing: no memory is stored yet, or `session_block` is off.")


def load_neighbours(db: sqlite3.Connection) -> memories.Neighbours | None:
    """Without the encoder, answer without importing numpy."""
    if not has_vectors(db) or not os.path.isdir(models_dir()):
        return None
    from pathlib import Path

    from memlora.models.encoder import load_encoder
    from memlora.retrieval.vectors import neighbours_by

    encoder = load_encoder(Path(models_dir()))
    return neighbours_by(encoder) if encoder else None


def _as_json(hit: memories.Hit, explain: bool) -> dict[str, object]:
    fields = memory_json(hit.memory) | {"conflicts_with": hit.conflicts_with}
    return fields | {"ranks": hit.ranks} if explain else fields
