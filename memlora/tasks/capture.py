"""The capture job: read a transcript from its cursor, and store what is new in it."""

import contextlib
import json
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from memlora import clock
from memlora.actions import drafts, extracting, linking
from memlora.clients.transcripts import Cursor, Transcript, identify, read
from memlora.conversation import FileEdit, Fork, Item, Message, Revision
from memlora.errors import MemloraError
from memlora.locations import native_path
from memlora.project import find_project
from memlora.store import cursors, events, evidence, revising
from memlora.store.tombstones import Tombstones
from memlora.store.withheld import PrivateWords
from memlora.tasks.job import Job
from memlora.tasks.off_record import OffRecord
from memlora.text.echoes import fingerprints, without_echoes
from memlora.text.redact import redact

BATCH_SECONDS = 0.05
SAME_INSTANT_MS = 1000


def capture(job: Job) -> None:
    # A transcript that is not there yet, or no longer, is left to the next sweep.
    if transcript := identify(Path(job.argument)):
        _Capture(job, transcript).run()


def _folder_of(transcript: Transcript) -> str:
    """Return where the user began the session, from the root of that checkout."""
    with contextlib.suppress(MemloraError, ValueError):
        if transcript.cwd and (project := find_project(transcript.cwd)):
            folder = Path(native_path(transcript.cwd)).resolve().relative_to(project.root)
            return "/".join(folder.parts)
    return ""


class _Capture:
    def __init__(self, job: Job, transcript: Transcript) -> None:
        self._job = job
        self._store = job.store
        self._db = job.store.db
        self._transcript = transcript
        self._tombstones = Tombstones.load(self._db)
        self._off_record = OffRecord(job.store)
        self._private = PrivateWords(job.store.project)
        row = cursors.find(self._db, transcript.id)
        self._cursor = Cursor(**json.loads(row["position"])) if row else Cursor()
        self._skipped = row["skipped"] if row else 0
        self._history = evidence.history_through(self._db, row["last_message"] if row else None)
        self._folder = _folder_of(transcript)
        self._in_withheld_turn = False
        self._unstored: dict[str, Message] = {}
        self._writes: list[Callable[[], object]] = []
        self._drafts: list[drafts.Draft] = []

    def run(self) -> None:
        began = time.monotonic()
        # The settings may have changed since this worker started.
        settings = (find_project(self._store.project.root) or self._store.project).settings
        for step in read(self._transcript, self._cursor, settings.learn_from_scripts):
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

    def _take(self, item: Item) -> None:
        match item:
            case Message():
                self._take_message(item)
            case FileEdit() if not self._is_withheld(item):
                edit = replace(item, at=self._no_later_than_now(item.at))
                self._writes.append(partial(evidence.add_edit, self._db, edit, self._history))
            case Fork():
                self._private.add(item.session, self._private.of(item.parent))
            case Revision():
                self._commit()  # What it revises may not be stored yet.
                said = [each for each in item.messages if not self._off_record.holds(each)]
                self._take_back([each for each in said if each.form == "rewound"])
                self._promote([each for each in said if each.form != "rewound"])

    def _is_withheld(self, edit: FileEdit) -> bool:
        return self._in_withheld_turn or self._off_record.holds_session(edit.session)

    def _take_message(self, raw: Message) -> None:
        self._in_withheld_turn = self._off_record.holds(raw)
        if raw.role == "user" and not self._off_record.holds_session(raw.session):
            self._private.add(raw.session, fingerprints(raw.text))
        if not self._in_withheld_turn:
            message = self._known(raw.id) or self._hear(raw)
            self._history = evidence.extended(self._history, message)

    def _take_back(self, messages: Sequence[Message]) -> None:
        """Withdraw what was drawn from rewound messages, and go on from before them."""
        if not messages:
            return
        history = self._history
        for raw in messages:  # Those of another file may not have been read yet.
            self._take_message(raw)
        self._history = history
        for message in filter(None, (self._known(raw.id) for raw in messages)):
            self._writes.append(partial(self._reform, replace(message, form="rewound"), set()))
        self._commit()
        last = history[-1].id if history else None
        while (row := evidence.find(self._db, last)) and row["form"] == "rewound":
            last = row["previous"]
        self._history = evidence.history_through(self._db, last)

    def _promote(self, messages: Sequence[Message]) -> None:
        """Extract again from a script that turns out to be a person's, and from its replies."""
        rows = [(raw, row) for raw in messages if (row := evidence.find(self._db, raw.id))]
        rows = [(raw, row) for raw, row in rows if row["form"] != "rewound"]
        scripts = [raw for raw, row in rows if row["form"] == "script"]
        forms = {raw.id: raw.form for raw in scripts if raw.form != "script"}
        if not forms:
            return
        changed = [
            row
            for _, row in rows
            if row["id"] in forms or (row["role"] == "assistant" and row["prompt"] in forms)
        ]

        def promoted(message: Message) -> Message:
            return replace(message, form=forms.get(message.id, message.form))

        # All in one transaction, since the stored form is the only sign that it has been done.
        found: dict[str, drafts.Draft] = {}
        for row in changed:
            history = list(map(promoted, evidence.history_through(self._db, row["previous"])))
            message = promoted(evidence.to_message(row))
            for draft in extracting.drafts_in(self._job.toolkit, message, history, row["client"]):
                found[draft.id] = draft
        for row in changed:
            message = promoted(evidence.to_message(row))
            self._writes.append(partial(self._reform, message, set(found)))
        self._drafts += found.values()
        self._history = list(map(promoted, self._history))
        self._commit()

    def _reform(self, message: Message, still_found: set[str]) -> None:
        revising.set_form(self._db, message)
        for statement in sorted(revising.statements_from(self._db, message) - still_found):
            self._store.record(events.WITHDRAWN, statement)

    def _known(self, message: str) -> Message | None:
        row = evidence.find(self._db, message)
        return evidence.to_message(row) if row else self._unstored.get(message)

    def _hear(self, raw: Message) -> Message:
        text = without_echoes(redact(raw.text), self._private.of(raw.session))
        at = self._in_order(self._no_later_than_now(raw.at))
        message = replace(raw, text=self._tombstones.erase(text), at=at, folder=self._folder)
        client, history = self._transcript.client, self._history
        self._unstored[message.id] = message
        self._writes.append(partial(evidence.add_message, self._db, message, client, history))
        if message.form != "rewound":
            found = extracting.drafts_in(self._job.toolkit, message, history, client)
            self._drafts += [draft for draft in found if extracting.is_news(self._db, draft)]
        return message

    def _no_later_than_now(self, at: int) -> int:
        """A wrong clock must not outrank all that follows. The file's time is the best guess."""
        if at <= (now := clock.now()):
            return at
        written = int(self._transcript.path.stat().st_mtime * 1000)
        return min(now, max(written, self._history[-1].at if self._history else 0))

    def _in_order(self, at: int) -> int:
        """Keep messages that share a timestamp in the order of the file."""
        previous = self._history[-1].at if self._history else 0
        return previous + 1 if 0 <= previous - at < SAME_INSTANT_MS else at

    def _commit(self, last: bool = False) -> None:
        linking.link(self._db, self._job.toolkit, self._drafts)
        with self._job.batch(last):
            for write in self._writes:
                write()
            for draft in self._drafts:
                drafts.record(self._store, draft)
            last_message = self._history[-1].id if self._history else None
            position, path = vars(self._cursor), self._job.argument
            cursors.save(self._db, self._transcript.id, path, position, last_message, self._skipped)
        self._unstored, self._writes, self._drafts = {}, [], []
        self._off_record.look_again()
