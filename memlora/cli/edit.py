"""The commands by which people change what is remembered."""

import sqlite3
import sys

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, echo_memories, json_option, memory_line
from memlora.display import count
from memlora.project import Project, require_project
from memlora.store import reading as lookup
from memlora.store.history import disputed
from memlora.store.opening import reading, writing
from memlora.store.reading import find_memory
from memlora.store.sessions import find_session

PURGE_LIMITS = (
    "The client's own transcript still holds the text, and so does anything that was already "
    "synced or exported."
)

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
    from memlora.actions import explicit
    from memlora.models.toolkit import Toolkit

    project = require_project()
    typed = iter(lambda: sys.stdin.readline(explicit.MAX_TYPED_CHARS + 1), "")
    lines = filter(str.strip, typed) if text == "-" else [text]
    statements = [explicit.clean(line) for line in lines]  # One bad line stores none.
    with writing(project) as store:
        toolkit = Toolkit()
        ids = [explicit.remember(store, toolkit, statement, kind) for statement in statements]
        memories = [find_memory(store.db, memory) for memory in dict.fromkeys(ids)]
    echo_memories(memories, as_json, "Nothing to remember.")


@click.command()
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@type_option
@json_option
def correct(memory_id: str, text: str | None, kind: str | None, as_json: bool) -> None:
    """Give a memory new words or a new type.

    It keeps its id. A replaced or forgotten memory becomes current again, so ID alone restores it.
    """
    from memlora.actions import explicit
    from memlora.models.toolkit import Toolkit

    with writing(require_project()) as store:
        memory = find_memory(store.db, memory_id)
        if text is None and kind is None and memory["status"] == kinds.CURRENT:
            raise click.UsageError("Give the new TEXT, or a --type.")
        corrected = explicit.correct(store, Toolkit(), memory_id, text, kind)
        memory = find_memory(store.db, corrected)
    echo_memories([memory], as_json, "")


@click.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@click.option("--session", metavar="ID", help="Forget all that was said in this session instead.")
@click.option("--purge", is_flag=True, help="Also erase the text, for good, wherever it is stored.")
@json_option
def forget(memory_id: str | None, session: str | None, purge: bool, as_json: bool) -> None:
    """Retire a memory, or a whole session.

    Nothing forgotten is injected again. `memlora undo` brings it back, unless it was purged.
    """
    if (memory_id is None) == (session is None):
        raise click.UsageError("Name either a memory's ID or a --session.")
    project = require_project()
    if session is None:
        gone = _forget_memory(project, memory_id or "", purge)
    else:
        gone = _forget_session(project, session, purge)
    if as_json:
        echo_json({"forgotten": [memory["id"] for memory in gone], "purged": purge})
        return
    what = count(len(gone), "memory", "memories")
    echo(f"{'Purged' if purge else 'Forgot'} {f'the session, and {what}' if session else what}.")
    for memory in gone:
        echo(f"    {memory['id'][: lookup.SHORT_ID]}  {'' if purge else memory['text']}".rstrip())
    echo(PURGE_LIMITS if purge else "`memlora undo` takes this back.")


@click.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@json_option
def undo(memory_id: str | None, as_json: bool) -> None:
    """Take back your last change, or your last to one memory.

    A change is a remember, correct, forget or review. Run it again to go further back.
    """
    from memlora.actions import undo as task

    with writing(require_project()) as store:
        undone = task.undo(store, memory_id)
        memories = [find_memory(store.db, memory) for memory in undone.memories]
    if as_json:
        echo_json({"undone": undone.change, "memories": list(map(lookup.as_json, memories))})
        return
    echo(f"Undid `{undone.change}`.")
    for memory in memories:
        click.echo(memory_line(memory))


@click.command()
@click.option("--keep", metavar="ID", multiple=True, help="A memory that is true. Twice for both.")
@click.option("--drop", metavar="ID", help="The memory that the kept one replaces.")
@json_option
def review(keep: tuple[str, ...], drop: str | None, as_json: bool) -> None:
    """List memories that may conflict, or settle them.

    \b
    --keep A --drop B   A replaces B
    --keep A --keep B   both are true
    --keep A            A stays, though a teammate forgot it
    """
    project = require_project()
    if keep or drop:
        _settle(project, keep, drop)
    with reading(project) as db:
        pairs = [[find_memory(db, each) for each in pair] for pair in lookup.open_conflicts(db)]
        disputes = disputed(db)
    if as_json:
        conflicts = [{"older": lookup.as_json(a), "newer": lookup.as_json(b)} for a, b in pairs]
        doubted = [lookup.as_json(row) | {"disputed_by": row["disputed_by"]} for row in disputes]
        echo_json({"conflicts": conflicts, "disputed": doubted})
        return
    for older, newer in pairs:
        click.echo(f"These may conflict:\n    {memory_line(older)}\n    {memory_line(newer)}\n")
    for memory in disputes:
        echo(f"{memory['disputed_by']} wants this gone:")
        click.echo(f"    {memory_line(memory)}\n")
    advice = "Settle one with --keep ID --drop ID, or with --keep for each that is true."
    echo(advice if pairs or disputes else "Nothing is left to review.")


def _forget_memory(project: Project, reference: str, purge: bool) -> list[sqlite3.Row]:
    from memlora.actions import explicit
    from memlora.actions.purge import purge_memory

    with writing(project) as store:
        if purge:
            return purge_memory(store, reference)
        return [find_memory(store.db, explicit.forget(store, reference))]


def _forget_session(project: Project, reference: str, purge: bool) -> list[sqlite3.Row]:
    from memlora.actions.purge import purge_session
    from memlora.actions.sessions import forget_session

    with writing(project) as store:
        session = find_session(store.db, reference)
        return purge_session(store, session) if purge else forget_session(store, session)


def _settle(project: Project, keep: tuple[str, ...], drop: str | None) -> None:
    from memlora.actions import explicit

    with writing(project) as store:
        match keep, drop:
            case [kept], str(dropped):
                explicit.choose(store, kept, dropped)
            case [one, other], None:
                explicit.keep_both(store, one, other)
            case [kept], None:
                explicit.uphold(store, kept)
            case _:
                raise click.UsageError("Give --keep ID --drop ID, or --keep once or twice.")
