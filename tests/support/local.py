"""A real project whose commands, hooks and jobs all run in this process, which is much quicker."""

import contextlib
import json
import subprocess
import threading
import uuid
from datetime import UTC, datetime
from types import SimpleNamespace

from click.testing import CliRunner

from benchmarks import harness
from memlora.cli.main import cli
from memlora.hooks.dispatch import answer
from memlora.mcp_server.tools import Tools
from memlora.project import require_project
from memlora.store.database import Store
from memlora.workers.consumer import Consumer


class Local(harness.Project):
    def __init__(self, home, root, monkeypatch):
        scratch = root.parent
        super().__init__(scratch, root.name)
        self.home, self.env["HOME"] = home, str(home)
        # As if a worker were running, so that none is started.
        monkeypatch.setattr("memlora.queue.launch.try_lock", lambda path: None)
        monkeypatch.setattr("memlora.hooks.session_start.CATCH_UP_SECONDS", 0)
        monkeypatch.setattr("memlora.mcp_server.tools.catch_up", lambda *_: self.drain())
        self.tools = Tools(str(self.root))

    def run(self, *arguments, stdin="", cwd=None, check=True):
        with contextlib.chdir(cwd or self.root):
            done = CliRunner().invoke(cli, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert not (check and done.exit_code), done.output
        return SimpleNamespace(returncode=done.exit_code, stdout=done.stdout, stderr=done.stderr)

    def drain(self):
        with Store(require_project(str(self.root))) as store:
            Consumer(store, threading.Event()).run_until_idle(0)

    def say(self, turns, session=None):
        """Stamp them now, so that they come in order with the commands around them."""
        session = super().say([turn | {"time": datetime(1999, 1, 1)} for turn in turns], session)
        path, now = self.transcript_path(session), datetime.now(UTC).isoformat()
        path.write_text(path.read_text().replace("1999-01-01T00:00:00.000Z", now))
        return session

    def fire(self, event, session=None, **fields):
        payload = json.loads(self.payload(event, session or str(uuid.uuid4()), **fields))
        name = "".join(f"-{c.lower()}" if c.isupper() else c for c in event)[1:]
        self.last_reply = answer(name, payload)
        return harness.read_reply(self.last_reply)

    def block(self, **fields):
        """Return the notes and whatever follows them, once the worker has caught up."""
        self.hook("SessionStart", source="startup")
        self.drain()
        return self.hook("SessionStart", source="startup", **fields)

    def tell(self, *texts, session=None):
        """Capture a session of turns that begin with the user's."""
        roles = ("user", "assistant")
        turns = [{"role": roles[at % 2], "text": text} for at, text in enumerate(texts)]
        return self.capture(turns, session)

    def command(self, text, session=None, **fields):
        given = {"command": text}
        return self.fire("PreToolUse", session, tool_name="Bash", tool_input=given, **fields)

    def edit(self, path, content, session=None):
        given = {"file_path": str(self.root / path), "content": content}
        return self.fire("PreToolUse", session, tool_name="Write", tool_input=given)

    def settle(self, *entries, options=()):
        return self.json("settle", "-", *options, stdin=json.dumps(entries))

    def texts(self, command="show", *options):
        return [memory["text"] for memory in self.json(command, *options)]

    def id_of(self, words):
        (found,) = [m["id"] for m in self.json("show", "--all") if words in m["text"]]
        return found

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_bytes(text.encode())

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")

    def rewrite_session(self, session, **fields):
        """Give every record of a session that is not captured yet these fields."""
        path = self.transcript_path(session)
        records = [json.loads(line) | fields for line in path.read_text().splitlines()]
        path.write_text("".join(json.dumps(record) + "\n" for record in records))


def bare_repository(folder):
    subprocess.run(["git", "init", "-q", "--bare", folder], check=True)
    return str(folder)
