"""Clones of one real git remote, each with a store in this process."""

import json
import subprocess
import uuid

from memlora import clock, kinds
from memlora.actions import drafts, explicit, linking
from memlora.actions.drafts import Draft
from memlora.conversation import Message
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store import events, evidence, reading
from memlora.store.database import Store
from memlora.sync.exchange import Exchange
from memlora.sync.remote import LOGS, SEGMENT, Remote

ME, TEAMMATE = "me@example.com", "teammate@example.com"
HEADER = b'{"memlora_log": 1}\n'


def git(folder, *arguments, feed=b""):
    command = ["git", "-C", folder, "-c", "user.name=Dev", *arguments]
    return subprocess.run(command, input=feed, capture_output=True, check=True).stdout.decode()


class SettingsJudge:
    """For "Set NAME to VALUE" only, so that these tests do not depend on a trained model."""

    def relate(self, claim, others):
        def relation(other):
            if other.text == claim.text:
                return kinds.RESTATES
            same_name = other.text.split()[:2] == claim.text.split()[:2]
            return kinds.REPLACES if same_name else kinds.UNRELATED

        return list(map(relation, others))


class Clone:
    def __init__(self, root, remote, email):
        root.mkdir()
        git(root, "init", "-q")
        git(root, "remote", "add", "origin", str(remote))
        git(root, "config", "user.email", email)
        self.project = Project(str(root), str(root), root.name)
        self.store = Store(self.project)
        self.toolkit = Toolkit()
        self.toolkit.judge = SettingsJudge()

    def sync(self, **options):
        return Exchange(self.store, self.toolkit, Remote(self.project.root, None), **options).run()

    def remember(self, text):
        return explicit.remember(self.store, self.toolkit, text, kinds.DECISION)

    def say(self, text, session):
        """Capture a statement, with some conversation around it."""
        message = Message(uuid.uuid4().hex, session, "user", f"Between us. {text}", clock.now())
        statement = events.statement_id(message.id, text)
        draft = Draft(statement, kinds.DECISION, text, kinds.USER, message.at, "claude")
        draft.session, draft.source = session, message.id
        draft.quote_start, draft.quote_end = message.text.index(text), len(message.text)
        linking.link(self.store.db, self.toolkit, [draft])
        with self.store.transaction():
            evidence.add_message(self.store.db, message, "claude", [])
            drafts.record(self.store, draft)
        return statement

    def texts(self):
        return sorted(memory["text"] for memory in reading.list_memories(self.store.db))

    def memories(self):
        return list(map(reading.as_json, reading.list_memories(self.store.db, everything=True)))


def everything_on(remote):
    return git(remote, "log", "--patch", "--glob=refs/memlora/*")


def plant_log(remote, device, content, name=SEGMENT):
    """Put a log on the remote as some other program might have written it."""
    blob = git(remote, "hash-object", "-w", "--stdin", feed=content).strip()
    tree = git(remote, "mktree", feed=f"100644 blob {blob}\t{name}\n".encode()).strip()
    commit = git(remote, "-c", f"user.email={TEAMMATE}", "commit-tree", "-m", "Log", tree).strip()
    git(remote, "update-ref", LOGS + device, commit)


def segment(*records):
    return HEADER + b"".join(json.dumps(record).encode() + b"\n" for record in records)
