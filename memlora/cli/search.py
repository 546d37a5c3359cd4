"""`memlora search`."""

import sys
from typing import TYPE_CHECKING

import click

from memlora import clients, clock
from memlora.cli.output import echo_json, json_option
from memlora.display import printable
from memlora.project import require_project
from memlora.store.opening import reading
from memlora.store.reading import SHORT_ID

if TYPE_CHECKING:
    from memlora.retrieval.history.search import Hit


# An unknown option is a word of the query, so that `memlora search rm -rf` works.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "--limit", type=click.IntRange(1, 10**6), default=10, show_default=True, help="The most hits."
)
@click.option("--sessions", is_flag=True, help="Rank sessions, and give the best hit of each.")
@click.option(
    "--client",
    type=click.Choice(clients.names(), case_sensitive=False),
    help="Only this client's sessions.",
)
@click.option(
    "--role",
    type=click.Choice(["user", "assistant"], case_sensitive=False),
    help="Only what this side said.",
)
@click.option("--since", metavar="DATE", help="From this date: 2026-03-05, 2026-03, '3 days ago'.")
@click.option("--until", metavar="DATE", help="Up to and including this date.")
@click.option("--lexical", is_flag=True, help="Rank by words alone, without loading the encoder.")
@json_option
def search(
    query: tuple[str, ...],
    limit: int,
    sessions: bool,
    lexical: bool,
    as_json: bool,
    **filters: str | None,
) -> None:
    """Search past conversation.

    QUERY is a few words or a whole question, in any characters. A date in it ("last week")
    favours that time, and a passage in double quotes favours those exact words. `-` reads a query
    from each line of standard input, and prints a JSON list for each.
    """
    from memlora.models.toolkit import Toolkit
    from memlora.retrieval.history.search import Filters, History

    toolkit, from_stdin = Toolkit(), query == ("-",)
    with reading(require_project()) as db:
        history = History(db, Filters(**filters), lambda: None if lexical else toolkit.encoder)
        for text in sys.stdin if from_stdin else [" ".join(query)]:
            hits = history.search(text, limit, sessions)
            if as_json or from_stdin:
                echo_json([hit.as_json() for hit in hits])
            else:
                click.echo("\n\n".join(map(_shown, hits)) or "Nothing in past sessions matches.")


def _shown(hit: "Hit") -> str:
    message = hit.message
    heading = f"{clock.day(message['at'])}  {message['role']} in {message['client']}"
    lines = [
        click.style(heading, fg="cyan")
        + click.style(printable(f"  session {message['session']}"), dim=True),
        hit.snippet.marked(lambda found: click.style(printable(found), bold=True), printable),
    ]
    for memory, status, text, now in hit.retired:
        lines.append(click.style(printable(f"{status} [{memory[:SHORT_ID]}]: {text}"), fg="yellow"))
        if now:
            lines.append(click.style(printable(f"now: {now}"), fg="green"))
    return "\n  ".join(lines)
