"""Sessions that grow turn by turn, as each client writes them, and a worker that reads them."""

import os
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import pytest

from memlora.queue import jobs
from tests.clients.recordings import claude, codex, encode, item, meta

_SECONDS = count()


def stamp():
    return (datetime(2026, 3, 1, tzinfo=UTC) + timedelta(seconds=next(_SECONDS))).isoformat()


class Talk:
    def __init__(self, desk, headless=False):
        self.desk, self.headless, self.cwd = desk, headless, desk.store.project.root
        self.session, self.turns = str(uuid.uuid4()), []
        self.begin()

    def write(self, *records):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(encode(*records))

    def capture(self):
        jobs.enqueue(self.desk.store.db, jobs.CAPTURE, str(self.path))
        self.desk.work()
        return self


class ClaudeTalk(Talk):
    def begin(self):
        self.path = Path.home() / ".claude/projects/any name" / f"{self.session}.jsonl"
        self.last = "start"

    def say(self, text, reply="Noted.", time=None):
        self.turns.append(self.last)
        sender = {"promptSource": "sdk"} if self.headless else {"origin": {"kind": "human"}}
        for role, words, fields in (("user", text, sender), ("assistant", reply, {})):
            parent, self.last = self.last, str(uuid.uuid4())
            place = {"sessionId": self.session, "cwd": self.cwd, "gitBranch": "fix/mail"}
            fields = fields | place | {"parentUuid": parent, "timestamp": time or stamp()}
            self.write(claude(role, self.last, words, **fields))
        return self

    def rewind(self, turns):
        self.last = self.turns[-turns]
        del self.turns[-turns:]
        return self

    def fork(self):
        fork = ClaudeTalk(self.desk)
        fork.last = self.last
        copied = self.path.read_bytes().replace(self.session.encode(), fork.session.encode())
        fork.path.write_bytes(copied)
        return fork


class CodexTalk(Talk):
    def begin(self, segment="", **fields):
        name = f"rollout-x-{self.session}{segment and '_'}{segment}.jsonl"
        self.path, self.segment = Path.home() / ".codex/sessions/2026/03/01" / name, segment
        source = "exec" if self.headless else "cli"
        self.write(
            meta(self.session, self.cwd, source=source, git={"branch": "fix/mail"}, **fields)
        )

    def say(self, text, reply="Noted.", time=None, turn=None):
        self.turns.append((self.segment or self.session, self.path.stat().st_size))
        self.write(codex("event_msg", type="task_started", turn_id=turn or str(uuid.uuid4())))
        self.write(*(each | {"timestamp": time or stamp()} for each in self.records(text, reply)))
        self.write(codex("event_msg", type="task_complete"))
        return self

    def records(self, text, reply):
        return item("UserMessage", uuid.uuid4().hex, text), item(
            "AgentMessage", uuid.uuid4().hex, reply
        )

    def rewind(self, turns):
        file, offset = self.turns[-turns]
        del self.turns[-turns:]
        base = {"thread_id": file, "end_byte_offset": offset} if self.turns else None
        self.earlier = self.path
        self.begin(f"{next(_SECONDS):012}", history_base=base)
        return self

    def fork(self):
        fork = CodexTalk(self.desk)
        os.unlink(fork.path)
        fork.begin(forked_from_id=self.session)
        return fork


class OlderCodexTalk(CodexTalk):
    def records(self, text, reply):
        prompt = codex("event_msg", type="user_message", message=text)
        return prompt, codex("event_msg", type="agent_message", message=reply)

    def rewind(self, turns):
        self.write(codex("event_msg", type="thread_rolled_back", num_turns=turns))
        return self

    def fork(self):
        fork = super().fork()
        with fork.path.open("ab") as file:
            file.write(self.path.read_bytes())
        fork.records = self.records
        return fork


each_client = pytest.mark.parametrize("talk", [ClaudeTalk, CodexTalk, OlderCodexTalk])


def prompts(desk):
    query = "SELECT text, form FROM messages WHERE role = 'user' ORDER BY at"
    return [tuple(row) for row in desk.store.db.execute(query)]


def sweep(desk, argument=""):
    jobs.enqueue(desk.store.db, jobs.SWEEP, argument)
    desk.work()


def configure(desk, line):
    config = Path(desk.store.project.root, ".memlora", "config.toml")
    config.write_text(line + "\n")
    return config
