"""Drive an installed `memlora` from outside, the way Claude Code and a user do."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import psutil

Json = dict[str, Any]
SHELL = shutil.which("sh") or "sh"  # on Windows, that of Git, as Claude Code uses
PASSED_ON = ("PATH", "MEMLORA_MODELS", "SYSTEMROOT")


class Reply(NamedTuple):
    """What a hook shows the model, and whether it stops the tool call."""

    text: str
    denied: bool


def program() -> str:
    found = shutil.which(
        os.environ.get("MEMLORA") or str(Path(sys.executable).with_name("memlora"))
    )
    if not found:
        sys.exit("memlora is not installed: install it beside this Python or name it in $MEMLORA")
    return str(Path(found).absolute())


class Project:
    """A git repository with a HOME of its own."""

    def __init__(self, scratch: Path, name: str = "project") -> None:
        self.home, self.root = scratch / "home", scratch / name
        self.home.mkdir(exist_ok=True)
        self.root.mkdir(parents=True)
        self.env = {name: os.environ[name] for name in PASSED_ON if name in os.environ}
        self.env |= {"HOME": str(self.home), "USERPROFILE": str(self.home), "LANG": "C.UTF-8"}
        self.clock = datetime.now(UTC) - timedelta(days=30)
        (self.home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        self.git("init", "-q", "-b", "main")
        self.git("commit", "-q", "--allow-empty", "-m", "Start")

    def execute(
        self,
        command: list[str],
        stdin: str = "",
        cwd: Path | None = None,
        check: bool = True,
        as_hook: bool = False,
    ) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(
            command,
            cwd=cwd or self.root,
            env=self.env | ({"CLAUDE_PROJECT_DIR": str(self.root)} if as_hook else {}),
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=1800,
            check=False,
        )
        if check and done.returncode:
            raise RuntimeError(f"{shlex.join(command)} exited {done.returncode}: {done.stderr}")
        return done

    def git(self, *arguments: str) -> str:
        return self.execute(["git", *arguments]).stdout

    def run(self, *arguments: str | Path, **options: Any) -> subprocess.CompletedProcess[str]:
        return self.execute([program(), *map(str, arguments)], **options)

    def json(self, *arguments: str | Path, **options: Any) -> Any:
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def init(self) -> None:
        self.run("init", self.root)

    def drain(self) -> None:
        self.run("worker", "--drain")

    def memories(self) -> list[Json]:
        return list(self.json("show"))

    def transcript_path(self, session: str) -> Path:
        folder = self.home / ".claude" / "projects" / re.sub(r"[^A-Za-z0-9]", "-", str(self.root))
        folder.mkdir(parents=True, exist_ok=True)
        return folder / f"{session}.jsonl"

    def say(self, turns: Iterable[Json], session: str | None = None) -> str:
        """Append turns ({"role", "text"}, optionally "id" and "time") to a session."""
        session, parent = session or str(uuid.uuid4()), None
        self.clock += timedelta(hours=1)
        with self.transcript_path(session).open("a", encoding="utf-8") as transcript:
            for turn in turns:
                self.clock += timedelta(seconds=1)
                role, text = turn["role"], turn["text"]
                content = text if role == "user" else [{"type": "text", "text": text}]
                record = {
                    "parentUuid": parent,
                    "isSidechain": False,
                    "userType": "external",
                    "cwd": str(self.root),
                    "sessionId": session,
                    "type": role,
                    "message": {"role": role, "content": content},
                    "uuid": (parent := turn.get("id") or str(uuid.uuid4())),
                    "timestamp": f"{turn.get('time', self.clock):%Y-%m-%dT%H:%M:%S}.000Z",
                }
                transcript.write(json.dumps(record, ensure_ascii=False) + "\n")
        return session

    def hook_commands(self, event: str, subject: str = "") -> Iterator[list[str]]:
        """Yield the commands that `init` registered for an event."""
        for path in sorted((self.root / ".claude").glob("settings*.json")):
            for group in json.loads(path.read_bytes()).get("hooks", {}).get(event, []):
                matcher = group.get("matcher", "")
                if matcher not in ("", "*") and not re.fullmatch(matcher, subject):
                    continue
                for hook in group["hooks"]:
                    if "args" in hook:
                        yield [hook["command"], *hook["args"]]
                    else:
                        yield [SHELL, "-c", hook["command"]]

    def payload(self, event: str, session: str, **fields: Any) -> str:
        common = {
            "session_id": session,
            "transcript_path": str(self.transcript_path(session)),
            "cwd": str(self.root),
            "hook_event_name": event,
        }
        return json.dumps(common | fields)

    def fire(self, event: str, session: str | None = None, **fields: Any) -> Reply:
        """Run an event's hooks, in a new session unless one is named."""
        payload = self.payload(event, session or str(uuid.uuid4()), **fields)
        subject = fields.get("tool_name") or fields.get("source") or ""
        replies = [
            read_reply(self.execute(command, payload, as_hook=True).stdout)
            for command in self.hook_commands(event, subject)
        ]
        return Reply("\n".join(r.text for r in replies if r.text), any(r.denied for r in replies))

    def hook(self, event: str, session: str | None = None, **fields: Any) -> str:
        return self.fire(event, session, **fields).text

    def capture(self, turns: Iterable[Json], session: str | None = None) -> str:
        session = self.say(turns, session)
        self.hook("Stop", session, stop_hook_active=False)
        self.drain()
        return session

    def processes(self) -> list[int]:
        """Return the processes that this project's commands left running."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("HOME") == str(self.home):
                    found.append(process.pid)
        return [pid for pid in found if pid != os.getpid()]

    def kill(self) -> None:
        for pid in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                psutil.Process(pid).kill()


def read_reply(stdout: str) -> Reply:
    try:
        output = json.loads(stdout).get("hookSpecificOutput", {})
    except (ValueError, AttributeError):
        return Reply(stdout.strip(), False)
    if output.get("permissionDecision") == "allow":
        raise RuntimeError("a hook answered `allow`, which skips the user's permission prompt")
    parts = (output.get("additionalContext"), output.get("permissionDecisionReason"))
    return Reply("\n".join(filter(None, parts)), output.get("permissionDecision") == "deny")


@contextlib.contextmanager
def new_project(name: str = "project", init: bool = True) -> Iterator[Project]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        project = Project(Path(scratch).resolve(), name)
        try:
            if init:
                project.init()
            yield project
        finally:
            project.kill()


def share(part: float, whole: float) -> float:
    return round(part / whole, 3) if whole else 0.0
