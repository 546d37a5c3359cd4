"""`memlora why`."""

import textwrap
from datetime import datetime

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, json_option, with_checks
from memlora.display import printable
from memlora.project import require_project
from memlora.store.history import Json, how_it_was_said, trace
from memlora.store.opening import holder_of, reading
from memlora.store.reading import SHORT_ID, find_memory

_RELATED = {
    "replaced": "It replaced",
    "successors": "It was replaced by",
    "may_conflict_with": "It may conflict with",
}


@click.command()
@click.argument("memory_id", metavar="ID")
@json_option
def why(memory_id: str, as_json: bool) -> None:
    """Show where a memory came from.

    Prints its original words in context, who said them, where and when, and what it replaced.
    """
    with reading(holder_of(require_project(), memory_id)) as db:
        memory = find_memory(db, memory_id)
        story = trace(db, memory)
    if as_json:
        echo_json(story)
        return
    click.echo(with_checks(memory))
    if story["topics"]:
        echo(f"        topics: {', '.join(story['topics'])}")
    if story["doubt"]:
        echo(f"\nIt is doubted: {story['doubt']}")
    for said in story["evidence"]:
        _echo_evidence(said)
    for act in story["acts"]:
        echo(f"\n{_local(act['at'])}  {act['author']} {act['act']}")
    if story["disputed_by"]:
        echo(f"\n{story['disputed_by']} disputes it: see `memlora review`.")
    for field, title in _RELATED.items():
        if story[field]:
            echo(f"\n{title}:")
        for other in story[field]:
            status = "" if other["status"] == kinds.CURRENT else f", {other['status']}"
            when = _local(other["said_at"])
            echo(f"    {other['id'][:SHORT_ID]}  {other['text']} ({when}{status})")


def _echo_evidence(said: Json) -> None:
    session = f", session {said['session']}" if said["session"] else ""
    echo(f"\n{_local(said['said_at'])}  {how_it_was_said(said)} ({said['client']}{session})")
    context = said["context"]
    if context is None:
        _echo_indented(printable(said["text"]))
        return
    if previous := context["previous"]:
        _echo_indented(click.style(printable(f"{previous['role']}: {previous['text']}"), dim=True))
    before, quote, after = (printable(context[part]) for part in ("before", "quote", "after"))
    _echo_indented(f"{context['role']}: {before}{click.style(quote, bold=True)}{after}")
    if context["accepted_with"]:
        _echo_indented(printable(f"user: {context['accepted_with']}"))


def _echo_indented(text: str) -> None:
    click.echo(textwrap.indent(text, "    "))


def _local(at: str) -> str:
    return f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M}"
