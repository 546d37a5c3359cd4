"""A project whose worker is stepped in this process, which is much quicker than real commands."""

import os
import threading
import uuid
from dataclasses import replace
from pathlib import Path

from memlora import clock, kinds
from memlora.actions import drafts, explicit
from memlora.actions.drafts import Draft
from memlora.actions.replay import replay
from memlora.locations import memlora_home
from memlora.models.toolkit import Toolkit
from memlora.queue import jobs
from memlora.store import events, reading
from memlora.workers.consumer import Consumer

TEAMMATE = "teammate@example.com"


def user(text, **fields):
    return {"role": "user", "text": text, **fields}


def assistant(text, **fields):
    return {"role": "assistant", "text": text, **fields}


def state(store, text, kind=kinds.DECISION, **relations):
    """Store a statement with given links (`replaces=ID`), whatever today's judge would say."""
    (stored,) = store.db.execute("SELECT count(*) FROM statements").fetchone()
    draft = Draft(uuid.uuid4().hex[:16], kind, text, kinds.USER, clock.now() - 9999 + stored, "cli")
    draft.links = [(draft.id, older, relation) for relation, older in relations.items()]
    with store.transaction():
        drafts.record(store, draft)
    return draft.id


class Desk:
    def __init__(self, store, client):
        self.store, self.client, self.toolkit = store, client, Toolkit()

    def work(self):
        Consumer(self.store, threading.Event()).run_until_idle(0)
        dead = self.store.db.execute("SELECT error FROM jobs WHERE state = 'dead'")
        assert [error for (error,) in dead] == []

    def capture(self, *turns, session=None):
        session = self.client.say(turns, session)
        self.read(session)
        return session

    def read(self, session):
        jobs.enqueue(self.store.db, jobs.CAPTURE, str(self.client.transcript_path(session)))
        self.work()

    def read_from_the_start(self, session):
        self.store.db.execute("DELETE FROM cursors")
        self.read(session)

    def fork(self, session):
        """Copy a session as the client does: the same messages under a new session's id."""
        fork = str(uuid.uuid4())
        lines = self.client.transcript_path(session).read_text(encoding="utf-8")
        self.client.transcript_path(fork).write_text(lines.replace(session, fork), encoding="utf-8")
        self.read(fork)

    def replay(self, extract=False):
        replay(self.store.project, extract)
        self.work()

    def remember(self, text, kind=None):
        return explicit.remember(self.store, self.toolkit, text, kind)

    def correct(self, memory, text=None, kind=None):
        return explicit.correct(self.store, self.toolkit, memory, text, kind)

    def receive(self, kind, subject, data=None, text=None, author=TEAMMATE):
        """Take in an event from another device."""
        event = events.Event(
            uuid.uuid4().hex, kind, subject, "elsewhere", author, 10**6, clock.now() + 5, data or {}
        )
        with self.store.transaction():
            self.store.absorb(replace(event, text=text, digest=text and events.digest(text)))

    def memory(self, reference):
        return reading.find_memory(self.store.db, reference)

    def current(self):
        return [memory["text"] for memory in reading.list_memories(self.store.db)]

    def find(self, word):
        (memory,) = [row for row in reading.list_memories(self.store.db) if word in row["text"]]
        return memory["id"]

    def conversation(self):
        return "\n".join(row[0] for row in self.store.db.execute("SELECT text FROM messages"))


def files_holding(*words, home=None):
    """Search every byte of memlora's home, in any letter case."""
    files = [path for path in Path(home or memlora_home()).rglob("*") if path.is_file()]
    return {
        (os.path.basename(path), word)
        for path in files
        for word in words
        if word.lower().encode() in path.read_bytes().lower()
    }
