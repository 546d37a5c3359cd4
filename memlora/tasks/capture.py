"""The capture job: read a transcript from its cursor, and store what is new in it."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from memlora.actions import drafts, extracting, linking
from memlora.clients.transcripts import Cursor, Transcript, identify, read
from memlora.conversation import FileEdit, Message
from memlora.ignored import is_ignored
from memlora.store import events, evidence
from memlora.store.tombstones import Tombstones
from memlora.tasks.job import Job
from memlora.text.redact import redact

BATCH_SECONDS = 0.05
SAME_INSTANT_MS = 1000


def capture(job: Job) -> None:
    # A transcript that is not there yet, or no longer, is left to the next sweep.
    if transcript := identify(Path(job.argument)):
        _Capture(job, transcript).run()


class _Capture:
    def __init__(self, job: Job, transcript: Transcript) -> None:
        self._job = job
        self._store = job.store
        self._db = job.store.db
        self._transcript = transcript
        self._tombstones = Tombstones.load(self._db)
        query = "SELECT * FROM cursors WHERE transcript = ?"
        row = self._db.execute(query, (transcript.id,)).fetchone()
        self._cursor = Cursor(**json.loads(row["position"])) if row else Cursor()
        self._skipped = row["skipped"] if row else 0
        self._history = evidence.history_through(self._db, row["last_message"] if row else None)
        self._unwanted: dict[str, bool] = {}
        self._unstored: dict[str, Message] = {}
        self._writes: list[Callable[[], object]] = []
        self._drafts: list[drafts.Draft] = []

    def run(self) -> None:
        began = time.monotonic()
        for step in read(self._transcript, self._cursor):
            for item in step.items:
                self._take(item)
            self._cursor = step.cursor
            self._skipped += step.skipped
            # A message's facts are stored before the next is judged, so that batch boundaries,
            # which depend on timing, never change what is compared with what.
            if self._drafts or time.monotonic() - began > BATCH_SECONDS:
                self._commit()
                began = time.monotonic()
        self._commit(last=True)

    def _take(self, item: Message | FileEdit) -> None:
        if item.session not in self._unwanted:
            self._unwanted[item.session] = self._is_unwanted(item.session)
        if self._unwanted[item.session]:
            return
        if isinstance(item, FileEdit):
            self._writes.append(partial(evidence.add_edit, self._db, item, self._history))
            return
        message = self._known(item.id) or self._hear(item)
        self._history = evidence.extended(self._history, message)

    def _known(self, message: str) -> Message | None:
        row = evidence.find(self._db, message)
        return evidence.to_message(row) if row else self._unstored.get(message)

    def _hear(self, raw: Message) -> Message:
        text = self._tombstones.erase(redact(raw.text))
        message = replace(raw, text=text, at=self._in_order(raw.at))
        client, history = self._transcript.client, self._history
        self._unstored[message.id] = message
        self._writes.append(partial(evidence.add_message, self._db, message, client, history))
        found = extracting.drafts_in(self._job.toolkit, message, history, client)
        self._drafts += [draft for draft in found if extracting.is_news(self._db, draft)]
        return message

    def _in_order(self, at: int) -> int:
        """Keep messages that share a timestamp in the order of the file."""
        previous = self._history[-1].at if self._history else 0
        return previous + 1 if 0 <= previous - at < SAME_INSTANT_MS else at

    def _is_unwanted(self, session: str) -> bool:
        forgotten = self._store.projector.in_force(session, events.SESSION_FORGOTTEN)
        return bool(forgotten) or is_ignored(self._store.project, session)

    def _commit(self, last: bool = False) -> None:
        linking.link(self._db, self._job.toolkit, self._drafts)
        with self._job.batch(last):
            for write in self._writes:
                write()
            for draft in self._drafts:
                drafts.record(self._store, draft)
            self._save_cursor()
        self._unwanted, self._unstored, self._writes, self._drafts = {}, {}, [], []

    def _save_cursor(self) -> None:
        self._db.execute(
            """INSERT INTO cursors (transcript, path, position, last_message, skipped, cleared)
            VALUES (?1, ?2, ?3, ?4, ?5, 0) ON CONFLICT (transcript) DO UPDATE
            SET path = ?2, position = ?3, last_message = ?4, skipped = ?5""",
            (
                self._transcript.id,
                self._job.argument,
                json.dumps(vars(self._cursor)),
                self._history[-1].id if self._history else None,
                self._skipped,
            ),
        )
