"""`memlora skeleton` and `memlora related`."""

import os

import click

from memlora.cli.output import echo, echo_json, json_option
from memlora.cli.recall import load_neighbours
from memlora.project import require_project
from memlora.retrieval.related_text import related_text
from memlora.store.opening import reading
from memlora.symbols.render import skeleton_text


@click.command()
@click.argument("words", metavar="[QUERY|PATH]", nargs=-1)
@click.option(
    "--limit", type=click.IntRange(1), default=10, show_default=True, help="Most files to list."
)
@click.option("--skipped", is_flag=True, help="List the files that are not indexed, and why.")
@json_option
def skeleton(words: tuple[str, ...], limit: int, skipped: bool, as_json: bool) -> None:
    """Rank the project's files and symbols, or outline one file.

    With a query, list the files that match it best. With a file, list its definitions and their
    lines. With a folder such as `src/`, or with nothing, list the most central files.
    """
    from memlora.symbols import skeleton as code_map

    if skipped and words:
        raise click.UsageError("--skipped takes no query or path.")
    project = require_project()
    if skipped:
        entries = code_map.skipped_files(project)
        text = "\n".join(f"{e['reason']:<10}  {e['path']}" for e in entries) or "None is skipped."
    else:
        entries = code_map.skeleton(project, " ".join(words), limit, os.getcwd())
        text = skeleton_text(entries)
    if as_json:
        echo_json(entries)
    else:
        echo(text)


@click.command()
@click.argument("words", metavar="FILE_OR_QUERY", nargs=-1, required=True)
@click.option(
    "--limit",
    type=click.IntRange(1),
    default=10,
    show_default=True,
    help="Most memories to list, and most files of each relation.",
)
@json_option
def related(words: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Show the files that a change touches, and what was decided about them."""
    from memlora.retrieval.related import related as find_related

    project = require_project()
    with reading(project) as db:
        result = find_related(project, db, " ".join(words), limit, os.getcwd(), load_neighbours(db))
    if as_json:
        echo_json(result)
    else:
        echo(related_text(result))
