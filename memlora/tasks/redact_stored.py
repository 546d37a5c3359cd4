"""The job that takes out of the store the secrets that an earlier release let in."""

import contextlib
from dataclasses import replace

from memlora import kinds
from memlora.actions.purge import erase_files
from memlora.store import backups, erasing, events, notes, revising
from memlora.store.connection import get_meta, set_meta
from memlora.store.database import Store
from memlora.store.events import Event
from memlora.tasks.job import Job
from memlora.text.redact import REDACTED, VERSION, redact, secrets_in

_DONE = "redaction_version"
# Set from the change of a row until no file holds its old text.
_FILES_HOLD_SECRETS = "redaction_unfinished"


def is_due(store: Store) -> bool:
    return int(get_meta(store.db, _DONE, "0")) < VERSION


def redact_stored(job: Job) -> None:
    store = job.store
    backups.top_up(store)  # A new store must first take in what only the backups hold.
    exposed: dict[str, str] = {}
    for page in revising.message_pages(store.db):
        exposed |= {row["id"]: row["text"] for row in page if redact(row["text"]) != row["text"]}
        job.checkpoint()
    texts = {message: redact(text) for message, text in exposed.items()}
    changed: list[Event] = []
    for worded in revising.worded_event_pages(store.db):
        changed += [new for old in worded if (new := _redacted(old, exposed, texts)) != old]
        job.checkpoint()
    if texts or changed:
        with job.batch():
            erasing.rewrite_messages(store, texts)
            revising.rewrite_events(store.db, changed)
            store.rebuild()
            set_meta(store.db, _FILES_HOLD_SECRETS, "yes")
    if get_meta(store.db, _FILES_HOLD_SECRETS):
        # The hooks' log can quote a memory.
        with contextlib.closing(notes.open_notes(store.project)) as log:
            revising.clear_log(log)
        erase_files(store)
    with job.batch(last=True):
        set_meta(store.db, _FILES_HOLD_SECRETS, "")
        set_meta(store.db, _DONE, VERSION)


def _redacted(event: Event, exposed: dict[str, str], texts: dict[str, str]) -> Event:
    """A statement may hold a secret whose name is elsewhere in its message."""
    if event.kind not in events.STATING:
        return replace(event, text=redact(event.text or ""))
    source, data = event.data["source"], event.data
    secrets = sorted(secrets_in(exposed.get(source, "")), key=len, reverse=True)

    def cleaned(text: str) -> str:
        for secret in secrets:
            text = text.replace(secret, REDACTED)
        return redact(text)

    if source in exposed:  # The quote has moved within its message.
        quote = cleaned(exposed[source][data["quote_start"] : data["quote_end"]])
        start = max(texts[source].find(quote), 0)
        data = data | {"quote_start": start, "quote_end": start + len(quote)}
    text = cleaned(event.text or "")
    return replace(
        event, data=data, text=text if text == event.text else text[: kinds.MAX_MEMORY_CHARS]
    )
