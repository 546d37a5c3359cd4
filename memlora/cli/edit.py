"""The commands by which people change what is remembered."""

import sqlite3
import sys
from collections.abc import Callable
from typing import Any

import click

from memlora import clock, kinds
from memlora.cli.output import echo, echo_json, echo_memories, json_option, memory_line
from memlora.display import count
from memlora.project import Project, require_project
from memlora.store import reading as lookup
from memlora.store.opening import holder_of, writing, writing_all
from memlora.store.personal import personal
from memlora.store.reading import find_memory
from memlora.store.sessions import find_session

Command = Callable[..., None]
Strings = tuple[str, ...]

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


def trait_options(command: Command) -> Command:
    """They arrive as the keyword arguments of `_traits`."""
    helps = {
        "--path": ("GLOB", "It holds only for these paths, from the project's root."),
        "--topic": ("WORDS", "Bring it with a prompt that has these words."),
        "--stop": ("PHRASE", "Deny, once, a command or an edit that has this phrase."),
        "--ask": ("PHRASE", "Hand such a call to the user."),
        "--remind": ("PHRASE", "Show the memory at such a call."),
    }
    command = click.option(
        "--no-checks", is_flag=True, help="Give it no checks, not even derived ones."
    )(command)
    for name, (metavar, text) in reversed(helps.items()):
        command = click.option(name, metavar=metavar, multiple=True, help=text)(command)
    return command


def _traits(path: Strings, topic: Strings, no_checks: bool, **phrases: Strings) -> dict[str, Any]:
    checks = [{"do": do, "has": list(has)} for do, has in phrases.items() if has]
    if no_checks and checks:
        raise click.UsageError("--no-checks goes with no --stop, --ask or --remind.")
    if not (path or topic or checks or no_checks):
        return {}
    from memlora.actions.entries import checked_traits

    return checked_traits(
        paths=list(path) or None,
        topics=list(topic) or None,
        checks=checks if checks or no_checks else None,
    )


@click.command()
@click.argument("text")
@type_option
@click.option(
    "--personal", "is_personal", is_flag=True, help="For all your projects, and no teammate."
)
@click.option("--branch", is_flag=True, help="For the branch that is checked out.")
@trait_options
@json_option
def remember(
    text: str, kind: str | None, is_personal: bool, branch: bool, as_json: bool, **options: Any
) -> None:
    """Store a confirmed memory now.

    TEXT is one statement that stands alone, of at most 400 characters; `-` reads one from each
    line of standard input. Without --type, its wording decides. The options from --path on repeat.
    """
    from memlora.actions import explicit
    from memlora.models.toolkit import Toolkit

    if is_personal and branch:
        raise click.UsageError("A memory is either --personal or for a --branch.")
    project, began = require_project(), clock.now()
    traits = _traits(**options) | ({"scope": kinds.BRANCH} if branch else {})
    typed = iter(lambda: sys.stdin.readline(explicit.MAX_TYPED_CHARS + 1), "")
    lines = filter(str.strip, typed) if text == "-" else [text]
    statements = [explicit.clean(line) for line in lines]  # One bad line stores none.
    with writing(personal(project) if is_personal else project) as store:
        toolkit = Toolkit()
        ids = [explicit.remember(store, toolkit, each, kind, traits=traits) for each in statements]
        _echo_stored(store.db, ids, began, as_json)


@click.command()
@click.argument("memory_id", metavar="ID")
@click.argument("text", required=False)
@type_option
@trait_options
@json_option
def correct(
    memory_id: str, text: str | None, kind: str | None, as_json: bool, **options: Any
) -> None:
    """Give a memory new words, a new type or new checks.

    It keeps its id, and is confirmed. A replaced or forgotten memory becomes current again, so ID
    alone restores it. Any --stop, --ask or --remind takes the place of all its checks.
    """
    from memlora.actions import explicit
    from memlora.models.toolkit import Toolkit

    traits, began = _traits(**options), clock.now()
    with writing(holder_of(require_project(), memory_id)) as store:
        memory = find_memory(store.db, memory_id)
        if text is None and kind is None and not traits and memory["status"] == kinds.CURRENT:
            raise click.UsageError("Give the new TEXT, a --type or a check.")
        corrected = explicit.correct(store, Toolkit(), memory_id, text, kind, traits=traits)
        _echo_stored(store.db, [corrected], began, as_json)


def _echo_stored(db: sqlite3.Connection, ids: list[str], since: int, as_json: bool) -> None:
    memories = [find_memory(db, memory) for memory in dict.fromkeys(ids)]
    echo_memories(memories, as_json, "Nothing to remember.")
    for memory in [] if as_json else memories:
        for older in lookup.replaced_by(db, memory["id"], since):
            echo(f"It replaces {older['id'][: lookup.SHORT_ID]}  {older['text']}")


def _amending(name: str, summary: str, traits: dict[str, Any]) -> click.Command:
    @click.command(name, help=summary)
    @click.argument("ids", metavar="ID...", nargs=-1, required=True)
    @json_option
    def amend(ids: Strings, as_json: bool) -> None:
        from memlora.actions import explicit

        with writing_all(require_project()) as stores:
            echo_memories(explicit.amend(stores, ids, traits), as_json, "")

    return amend


confirm = _amending("confirm", "Confirm memories or candidates as they are worded.", {})
pin = _amending("pin", "Put memories first in every block.", {"standing": True})
unpin = _amending("unpin", "Have memories come only when they are relevant.", {"standing": False})


@click.command()
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--session", metavar="ID", help="Forget all that was said in this session instead.")
@click.option("--purge", is_flag=True, help="Also erase the text, for good, wherever it is stored.")
@json_option
def forget(ids: Strings, session: str | None, purge: bool, as_json: bool) -> None:
    """Retire memories, or a whole session.

    Nothing forgotten is injected again. `memlora undo` brings it back, unless it was purged.
    """
    if bool(ids) == (session is not None):
        raise click.UsageError("Name either a memory's ID or a --session.")
    project = require_project()
    gone = (
        _forget_memories(project, ids, purge)
        if session is None
        else _forget_session(project, session, purge)
    )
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
@click.option("--redo", is_flag=True, help="Make the change that was undone last once more.")
@json_option
def undo(memory_id: str | None, redo: bool, as_json: bool) -> None:
    """Take back your last change, or your last to one memory.

    A change is a remember, correct, settle, forget or review. Run it again to go further back.
    """
    from memlora.actions import undo as action

    if redo and memory_id:
        raise click.UsageError("--redo takes no ID.")
    with writing_all(require_project()) as stores:
        undone = action.redo(stores) if redo else action.undo(stores, memory_id)
    if as_json:
        echo_json({"undone": undone.change, "memories": list(map(lookup.as_json, undone.memories))})
        return
    echo(f"{'Redid' if redo else 'Undid'} `{undone.change}`.")
    for text in [] if redo else undone.texts:
        echo(f"Taken back: {text}")
    for memory in undone.memories:
        click.echo(memory_line(memory))


def _forget_memories(project: Project, ids: Strings, purge: bool) -> list[sqlite3.Row]:
    from memlora.actions import explicit
    from memlora.actions.purge import purge_memory

    with writing_all(project) as stores:
        if not purge:
            return explicit.forget(stores, *ids)
        held = explicit.held(stores, ids)
        purged = [row for store, memory in held for row in purge_memory(store, memory["id"])]
        return list({row["id"]: row for row in purged}.values())


def _forget_session(project: Project, reference: str, purge: bool) -> list[sqlite3.Row]:
    from memlora.actions.purge import purge_session
    from memlora.actions.sessions import forget_session

    with writing(project) as store:
        session = find_session(store.db, reference)
        return purge_session(store, session) if purge else forget_session(store, session)
