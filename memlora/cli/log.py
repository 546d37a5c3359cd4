"""`memlora log`."""

from datetime import datetime
from typing import Any

import click

from memlora import kinds
from memlora.cli.output import echo, echo_json, json_option
from memlora.display import count
from memlora.project import require_project
from memlora.store import activity
from memlora.store.opening import reading_all
from memlora.store.reading import SHORT_ID
from memlora.store.sessions import SHORT_SESSION

MEMORIES_SHOWN = 5


@click.command()
@click.option(
    "--limit", type=click.IntRange(1, 5000), default=20, show_default=True, help="Entries to show."
)
@click.option("--session", default="", metavar="ID", help="Only this session; its start will do.")
@json_option
def log(limit: int, session: str, as_json: bool) -> None:
    """Show what was injected or denied, and why.

    The newest entry comes last. --json lists every memory of an entry.
    """
    project = require_project()
    with reading_all(project) as stores:
        entries = activity.recent(project, stores, limit, session)[::-1]
    saved = activity.gate_savings(project, session)
    if as_json:
        echo_json({"entries": entries, "gate_saved": saved})
        return
    for entry in entries:
        _echo_entry(entry)
    if not entries:
        echo("Nothing has been injected or denied yet.")
    if saved["reads"]:
        echo(f"\nThe read gate saved {count(saved['reads'], 'read')}, {saved['bytes']:,} bytes.")


def _echo_entry(entry: dict[str, Any]) -> None:
    when = datetime.fromisoformat(entry["at"]).astimezone()
    session = entry["session"][:SHORT_SESSION]
    echo(f"{when:%Y-%m-%d %H:%M}  {session}  {activity.headline(entry)}")
    for memory in entry["memories"][:MEMORIES_SHOWN]:
        since = "" if memory["status"] == kinds.CURRENT else f" (since {memory['status']})"
        echo(f"    {memory['id'][:SHORT_ID]}  {memory['text']}{since}")
    if (more := len(entry["memories"]) - MEMORIES_SHOWN) > 0:
        echo(f"    and {more} more")
