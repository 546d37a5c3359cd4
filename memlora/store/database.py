"""The store, open for writing: transactions, the event log, and projections that follow it."""

import contextlib
import json
import os
import sqlite3
import uuid
from collections.abc import Iterator
from typing import Any, Self

import peewee
from tenacity import retry, retry_if_exception_message, stop_after_delay, wait_random

from memlora import clock
from memlora.locations import make_private_folder
from memlora.project import Project
from memlora.queue import jobs
from memlora.store import backups, events, indexes, schema
from memlora.store.connection import get_meta, schema_version, set_meta
from memlora.store.events import Event
from memlora.store.migrations import MIGRATIONS
from memlora.store.people import NOBODY, People, git_email
from memlora.store.projection import Projector

BUSY_SECONDS = 60


@contextlib.contextmanager
def _as_sqlite_errors() -> Iterator[None]:
    """Reads use `sqlite3` directly, so let callers catch one family of errors."""
    try:
        yield
    except peewee.PeeweeException as error:
        raise getattr(error, "orig", error) from None


class Store:
    """Use it from one thread, as a context manager. `db` is the plain connection, for reads."""

    def __init__(self, project: Project, path: str | None = None) -> None:
        make_private_folder(project.folder)
        self.project = project
        self.database = peewee.SqliteDatabase(
            path or project.store_path,
            timeout=BUSY_SECONDS,
            pragmas={"journal_mode": "wal", "synchronous": "normal", "journal_size_limit": 2**24},
        )
        with _as_sqlite_errors(), contextlib.ExitStack() as unless_it_opens:
            unless_it_opens.callback(self.close)
            self.db = self._connect()
            self.db.row_factory = sqlite3.Row
            is_new = not path and not schema_version(self.db)
            self._migrate()
            self._sign_in()
            if is_new:  # If it replaces a lost store, the backup is all there is.
                backups.restore(self)
            unless_it_opens.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit events and their projections together. A nested one joins the outer one."""
        if self.db.in_transaction:
            yield
            self.settle()
            return
        with _as_sqlite_errors(), self.database.atomic(lock_type="IMMEDIATE"):
            self._start_projecting()
            yield
            self.settle()

    def settle(self) -> None:
        """Bring `memories` up to date with the events of this transaction so far."""
        if self.projector.settle():
            jobs.enqueue(self.db, jobs.BACKUP, priority=jobs.IDLE + 1)
            jobs.enqueue(self.db, jobs.ENRICH, priority=jobs.IDLE)

    def record(
        self,
        kind: str,
        subject: str,
        data: dict[str, Any] | None = None,
        text: str | None = None,
        at: int | None = None,
    ) -> Event:
        """Append an event of this device's, inside a transaction."""
        (latest,) = self.db.execute("SELECT coalesce(max(clock), 0) FROM events").fetchone()
        event = Event(
            id=uuid.uuid4().hex,
            kind=kind,
            subject=subject,
            device=self.device,
            author=self.author,
            clock=latest + 1,
            at=at or clock.now(),
            data=data or {},
            text=text,
            digest=None if text is None else events.digest(text),
        )
        self.absorb(event)
        return event

    def absorb(self, event: Event) -> bool:
        """Append any device's event, inside a transaction; return False if it is known."""
        added = self.db.execute(
            """INSERT OR IGNORE INTO events
            (id, kind, subject, device, author, clock, at, data, text, digest)
            VALUES (:id, :kind, :subject, :device, :author, :clock, :at, :data, :text, :digest)""",
            vars(event) | {"data": json.dumps(event.data, sort_keys=True)},
        )
        if added.rowcount:
            self.projector.take(event)
        return bool(added.rowcount)

    def become_another_device(self) -> None:
        self.device = os.urandom(8).hex()
        set_meta(self.db, "device", self.device)

    def take_back(self, event: Event) -> None:
        """Append an event of a lost store's. What it wrote without an address was this user's."""
        if event.author.startswith(NOBODY) and not events.find(self.db, event.id):
            self.people.claim(event.author)
        self.absorb(event)

    def rebuild(self) -> None:
        """Make every projection again from the events and the evidence."""
        with self.transaction():
            self.settle()
            with self.database.bind_ctx(schema.PROJECTIONS):
                self.database.drop_tables(schema.PROJECTIONS)
                self.database.create_tables(schema.PROJECTIONS)
            indexes.recreate(self.db)
            for event in events.in_order_of_arrival(self.db):
                self.projector.take(event)

    # SQLite does not wait for a lock while it switches a new file to WAL.
    @retry(
        retry=retry_if_exception_message(match="database is locked"),
        wait=wait_random(0, 0.05),
        stop=stop_after_delay(5),
        reraise=True,
    )
    def _connect(self) -> sqlite3.Connection:
        db: sqlite3.Connection = self.database.connection()  # type: ignore[no-untyped-call]
        return db

    def _start_projecting(self) -> None:
        self.people = People(self.db)
        self.projector = Projector(self.db, self.people)

    def _migrate(self) -> None:
        if 0 < schema_version(self.db) < len(MIGRATIONS):
            backups.copy_whole(self, schema_version(self.db))
        while schema_version(self.db) < len(MIGRATIONS):
            with _as_sqlite_errors(), self.database.atomic(lock_type="IMMEDIATE"):
                # Another process may have migrated while this one waited for the lock.
                if (version := schema_version(self.db)) < len(MIGRATIONS):
                    MIGRATIONS[version](self.database)
                    self.db.execute(f"PRAGMA user_version = {version + 1}")
                    if version + 1 == len(MIGRATIONS):
                        self._start_projecting()
                        self.rebuild()

    def _sign_in(self) -> None:
        """Settle which device and author this process writes as."""
        self._start_projecting()
        self.device = get_meta(self.db, "device")
        email = git_email(self.project.root)
        self.author = email or NOBODY + self.device
        if self.author in self.people.mine:
            return
        with self.transaction():
            self.device = get_meta(self.db, "device") or os.urandom(8).hex()
            self.author = email or NOBODY + self.device
            set_meta(self.db, "device", self.device)
            self.people.claim(self.author)
            was_a_teammate = "SELECT 1 FROM events WHERE author = ? LIMIT 1"
            if self.db.execute(was_a_teammate, (self.author,)).fetchall():
                self.rebuild()
