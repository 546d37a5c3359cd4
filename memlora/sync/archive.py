"""The whole store as one JSON document, and the way back."""

import json
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import ValidationError

from memlora import kinds
from memlora.actions.purge import finish_purges
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.queue.pause import worker_paused
from memlora.store import erasing, events, evidence, reading, statements
from memlora.store.database import Store
from memlora.store.people import NOBODY, People
from memlora.store.sessions import forgotten_sessions
from memlora.store.tombstones import Tombstones
from memlora.sync.merging import merge
from memlora.sync.records import Checked, Name, Record, Time, Word, as_record, first_fault, one_of
from memlora.text.redact import redact

FORMAT = 1
FORMAT_KEY = "memlora_export"
MAX_FILE_BYTES = 1_000_000_000


class _Message(Checked):
    id: Name
    session: Name
    client: Word
    role: Annotated[str, one_of("user", "assistant")]
    form: Word
    text: str
    at: Time
    previous: Name | None
    prompt: Name | None
    branch: str = ""
    folder: str = ""


class _Edit(Checked):
    prompt: Name
    path: str
    session: Name
    at: Time


class Archive(Checked):
    addresses: list[Name]
    events: list[Record]
    messages: list[_Message]
    edits: list[_Edit]


def document(db: sqlite3.Connection, conversation: bool) -> dict[str, Any]:
    """`memories` is for other programs; `restore` works them out again from the events."""
    forgotten = forgotten_sessions(db)
    # Candidates hold much of what the user typed, so they count as conversation.
    talk = {row["id"] for row in statements.everything(db) if row["trust"] == kinds.CANDIDATE}
    log = events.in_order_of_arrival(db)

    def listed(rows: Iterable[sqlite3.Row], shape: type[Checked]) -> list[dict[str, Any]]:
        kept = (row for row in rows if conversation and row["session"] not in forgotten)
        return [{name: row[name] for name in shape.model_fields} for row in kept]

    return {
        FORMAT_KEY: FORMAT,
        "addresses": sorted(People(db).mine),
        "memories": [
            reading.as_json(row)
            for row in reading.list_memories(db, everything=True)
            if row["trust"] != kinds.CANDIDATE
        ],
        "events": [
            as_record(event)
            for event in log
            if event.kind not in events.STATING
            or (
                event.data["session"] not in forgotten
                and (conversation or event.subject not in talk)
            )
        ],
        "messages": listed(evidence.all_messages(db), _Message),
        "edits": listed(evidence.all_edits(db), _Edit),
    }


def load(path: Path) -> Archive:
    """Return the checked contents of a file that is known to be no transcript."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise MemloraError(f"{path} is no transcript, and too large for an export.")
    try:
        contents = json.loads(path.read_bytes())
        is_newer = contents[FORMAT_KEY] > FORMAT
    except (ValueError, TypeError, KeyError, RecursionError):
        raise MemloraError(
            f"{path} is not a transcript of Claude Code or Codex, nor a whole export. "
            "Name a UTF-8 .jsonl file, or what `memlora export --json` wrote."
        ) from None
    if is_newer:
        raise MemloraError(f"A later version of memlora exported {path}. Upgrade memlora.")
    try:
        # This parser refuses what the store could not hold: deep nesting, half characters.
        return Archive.model_validate_json(json.dumps(contents))
    except ValidationError as error:
        raise MemloraError(f"{path} is damaged: {first_fault(error)}. Export it again.") from error


def restore(store: Store, toolkit: Toolkit, archive: Archive) -> None:
    """Add what the store lacks. Its own corrections and purges stay in force."""
    new = [record.event() for record in archive.events if not events.find(store.db, record.id)]
    with worker_paused(store.project):
        _claim(store, set(archive.addresses))
        merge(store, toolkit, new)
        with store.transaction():
            _add_evidence(store, archive)
    finish_purges(store.project)


def _claim(store: Store, addresses: set[str]) -> None:
    """If the exporter is this user, or had no name, their other addresses are this user's too."""
    named = {address for address in addresses if not address.startswith(NOBODY)}
    if (named & store.people.mine or not named) and not addresses <= store.people.mine:
        with store.transaction():
            for address in addresses:
                store.people.claim(address)
            store.rebuild()


def _add_evidence(store: Store, archive: Archive) -> None:
    forgotten, tombstones = forgotten_sessions(store.db), Tombstones.load(store.db)
    messages = (
        message.model_dump() | {"text": tombstones.erase(redact(message.text))}
        for message in archive.messages
        if message.session not in forgotten
    )
    edits = (edit.model_dump() for edit in archive.edits if edit.session not in forgotten)
    erasing.add_exported(store, messages, edits)
