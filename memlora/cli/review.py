"""`memlora review`."""

import click

from memlora.cli.output import echo, echo_json, json_option, memory_line
from memlora.project import Project, require_project
from memlora.store import inbox
from memlora.store import reading as lookup
from memlora.store.history import disputed
from memlora.store.opening import holder_of, reading_all, writing
from memlora.store.reading import find_memory


@click.command()
@click.option("--keep", metavar="ID", multiple=True, help="A memory that is true. Twice for both.")
@click.option("--drop", metavar="ID", help="The memory that the kept one replaces.")
@json_option
def review(keep: tuple[str, ...], drop: str | None, as_json: bool) -> None:
    """List memories that may conflict, or settle them.

    \b
    --keep A --drop B   A replaces B
    --keep A --keep B   both are true
    --keep A            A stays, though a teammate forgot it or an agent doubts it
    """
    project = require_project()
    if keep or drop:
        _settle(project, keep, drop)
    with reading_all(project) as stores:
        pairs = [
            [find_memory(db, each) for each in pair]
            for db in stores
            for pair in lookup.open_conflicts(db)
        ]
        disputes = disputed(stores[0])
        doubts = [row for db in stores for row in inbox.doubted(db)]
    if as_json:
        conflicts = [{"older": lookup.as_json(a), "newer": lookup.as_json(b)} for a, b in pairs]
        doubted = [lookup.as_json(row) | {"doubt": row["reason"]} for row in doubts]
        unwanted = [lookup.as_json(row) | {"disputed_by": row["disputed_by"]} for row in disputes]
        echo_json({"conflicts": conflicts, "disputed": unwanted, "doubted": doubted})
        return
    for older, newer in pairs:
        click.echo(f"These may conflict:\n    {memory_line(older)}\n    {memory_line(newer)}\n")
    for memory in disputes:
        echo(f"{memory['disputed_by']} wants this gone:")
        click.echo(f"    {memory_line(memory)}\n")
    for memory in doubts:
        echo(f"Doubted: {memory['reason']}")
        click.echo(f"    {memory_line(memory)}\n")
    advice = "Settle one with --keep ID --drop ID, or with --keep for each that is true."
    echo(advice if pairs or disputes or doubts else "Nothing is left to review.")


def _settle(project: Project, keep: tuple[str, ...], drop: str | None) -> None:
    from memlora.actions import explicit

    with writing(holder_of(project, keep[0]) if keep else project) as store:
        match keep, drop:
            case [kept], str(dropped):
                explicit.choose(store, kept, dropped)
            case [one, other], None:
                explicit.keep_both(store, one, other)
            case [kept], None:
                explicit.uphold(store, kept)
            case _:
                raise click.UsageError("Give --keep ID --drop ID, or --keep once or twice.")
