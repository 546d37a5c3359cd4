"""The whole loop, for a Python that has memlora and nothing else: no pytest, and no git.

    python tests/platforms/loop.py

It runs each hook command and the server as `init` registered them, in a throwaway home. Codex's
hooks go through $SHELL where that is PowerShell. `.ci/platforms` runs this on each platform.
"""

import contextlib
import ctypes
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
import tomllib
import uuid
from datetime import UTC, datetime
from pathlib import Path

WINDOWS = sys.platform == "win32"
RULE = "Never import pytz."
PRIVATE = "The café's supplier is 株式会社 Quillfeather."
# Only against a hang: nothing here has to be quick.
PATIENCE_SECONDS = 180
HOOK_FILES = {"claude": ".claude/settings.local.json", "codex": ".codex/hooks.json"}
USER_HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
PASSED_ON = ("PATH", "SHELL", "LANG", "SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP")
SETTINGS = ("WINE", "DOTNET_", "POWERSHELL_", "MEMLORA_MODELS")


class Site:
    def __init__(self, scratch):
        self.home, self.root = scratch / "Zoë Müller", scratch / "my prøject 项目"
        self.home.mkdir()
        self.root.mkdir()
        self.env = {k: v for k, v in os.environ.items() if k in PASSED_ON or k.startswith(SETTINGS)}
        self.env |= {"HOME": str(self.home), "USERPROFILE": str(self.home)}

    def execute(self, command, stdin="", cwd=None, status=0):
        done = subprocess.run(
            command,
            input=stdin.encode(),
            cwd=cwd or self.root,
            env=self.env,
            capture_output=True,
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == status, done
        return (done.stderr if status else done.stdout).decode(errors="replace")

    def run(self, *arguments, **options):
        return self.execute([sys.executable, "-EP", "-m", "memlora", *arguments], **options)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options))

    def texts(self):
        return [memory["text"] for memory in self.json("show")]

    def drain(self):
        self.run("worker", "--drain")

    @property
    def store(self):
        [path] = self.home.glob(".memlora/projects/*/store.db")
        return path

    def stop_the_worker(self):
        code = (
            "from memlora.project import require_project\n"
            "from memlora.queue.pause import worker_paused\n"
            "with worker_paused(require_project()): pass"
        )
        self.execute([sys.executable, "-EP", "-c", code])

    def typed(self, text):
        """Write a session in which a person typed this, and return its part of a payload."""
        session = str(uuid.uuid4())
        record = {
            "type": "user",
            "origin": {"kind": "human"},
            "message": {"role": "user", "content": text},
            "cwd": str(self.root),
            "sessionId": session,
            "uuid": str(uuid.uuid4()),
            "timestamp": datetime.now(UTC).isoformat(),
        }
        # No sweep looks here, so only the hook's job can capture it.
        path = self.home / f"{session}.jsonl"
        path.write_text(json.dumps(record, ensure_ascii=False) + "\n", encoding="utf-8")
        return {"session_id": session, "transcript_path": str(path)}

    def hooks(self, client, for_user=False):
        path = self.home / USER_HOOK_FILES[client] if for_user else self.root / HOOK_FILES[client]
        events = json.loads(path.read_bytes())["hooks"]
        return {event: groups[0]["hooks"][0]["command"] for event, groups in events.items()}

    def payload(self, client, event, cwd=None, **fields):
        common = {"session_id": str(uuid.uuid4()), "cwd": str(cwd or self.root)}
        own = {"turn_id": "1"} if client == "codex" else {}
        return json.dumps(common | own | {"hook_event_name": event} | fields, ensure_ascii=False)

    def fire(self, client, event, cwd=None, for_user=False, **fields):
        command = through_shell(client, self.hooks(client, for_user)[event])
        said = self.execute(command, self.payload(client, event, cwd, **fields), cwd)
        return json.loads(said).get("hookSpecificOutput", {}) if said else {}

    def block(self, client, **options):
        reply = self.fire(client, "SessionStart", source="startup", **options)
        return reply.get("additionalContext", "")

    def wait_for_the_block(self, client, **options):
        """A hook gives way at once to a worker that has a file locked."""
        wait_until(lambda: RULE in self.block(client, **options))


def through_shell(client, command):
    if WINDOWS:
        return f'cmd.exe /d /s /c "{command}"'
    if client == "codex" and os.environ.get("SHELL", "").endswith("pwsh"):
        return [os.environ["SHELL"], "-NoProfile", "-Command", command]
    return ["/bin/sh", "-c", command]


def wait_until(is_so):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not is_so():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(1)


def set_up(site):
    (site.root / "app.py").write_text("def tick():\n    return 1\n")
    assert "is set up" in site.run("init")
    assert "wrote" not in site.run("init")
    site.drain()


def a_hook_starts_a_worker_that_captures(site):
    site.stop_the_worker()
    session = site.typed(RULE)

    def is_captured():
        site.fire("claude", "Stop", **session)  # Again each time: one may find the store busy.
        return site.texts() == [RULE]

    wait_until(is_captured)
    site.drain()


def every_hook_runs(site):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(site.root / "app.py")}}
    fields = {"UserPromptSubmit": {"prompt": "Grüße"}, "PreToolUse": read, "PostToolUse": read}
    for client in HOOK_FILES:
        site.wait_for_the_block(client)
        site.drain()
        assert RULE in site.fire(client, "SubagentStart", agent_id="a")["additionalContext"]
        for event in site.hooks(client).keys() - {"SessionStart", "SubagentStart"}:
            assert "permissionDecision" not in site.fire(client, event, **fields.get(event, {}))


def the_guard_denies(site):
    site.drain()  # A hook that cannot record a denial at once lets the call pass.
    for code, decision in (("import pytz", "deny"), ("import zoneinfo", None)):
        write = {"file_path": str(site.root / "zône.py"), "content": f"{code}\n"}
        patch = {"command": f"*** Begin Patch\n*** Add File: zône.py\n+{code}\n*** End Patch"}
        for client, tool, given in (("claude", "Write", write), ("codex", "apply_patch", patch)):
            reply = site.fire(client, "PreToolUse", tool_name=tool, tool_input=given)
            assert reply.get("permissionDecision") == decision, (client, code, reply)


def ask_the_server(site, server, method, params, cwd=None):
    command, pipe = [server["command"], *server["args"]], subprocess.PIPE
    env = site.env | server.get("env", {})
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, cwd=cwd or site.root, env=env) as child:

        def send(**message):
            child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            child.stdin.flush()
            while "id" in message:
                line = child.stdout.readline()
                assert line, f"the server did not answer {message}"
                if "id" in (reply := json.loads(line)):
                    return reply["result"]
            return None

        watchdog = threading.Timer(PATIENCE_SECONDS, child.kill)
        watchdog.start()
        try:
            hello = {"capabilities": {}, "clientInfo": {"name": "loop", "version": "1"}}
            send(id=1, method="initialize", params=hello | {"protocolVersion": "2025-06-18"})
            send(method="notifications/initialized")
            return send(id=2, method=method, params=params)
        finally:
            watchdog.cancel()
            child.kill()  # As the clients do.


def the_server_answers(site):
    claude = json.loads((site.root / ".mcp.json").read_bytes())["mcpServers"]
    codex = tomllib.loads((site.root / ".codex/config.toml").read_text("utf-8"))["mcp_servers"]
    for servers, call, wanted in (
        (claude, {"name": "recall", "arguments": {"query": "pytz"}}, RULE),
        (codex, {"name": "skeleton", "arguments": {"query": "app.py"}}, "tick"),
    ):
        answer = ask_the_server(site, servers["memlora"], "tools/call", call)
        assert wanted in answer["content"][0]["text"], answer


def doctor_finds_all_well(site):
    rows = {row["name"]: row for row in site.json("doctor")["checks"]}
    for name in ("store", "claude-hooks", "claude-mcp", "codex-hooks", "codex-mcp"):
        assert rows[name]["status"] == "ok", rows[name]
    if os.environ.get("SHELL", "").endswith("pwsh") and not WINDOWS:
        assert rows["codex-hooks"]["detail"].endswith("in pwsh")


def hooks_for_every_folder_fill_the_gaps(site):
    subfolder = site.root / "wéb app"
    subfolder.mkdir()
    site.run("init", "--user")
    for client in HOOK_FILES:
        site.wait_for_the_block(client, cwd=subfolder, for_user=True)
        assert site.block(client, for_user=True) == ""
    server = json.loads((site.home / ".claude.json").read_bytes())["mcpServers"]["memlora"]
    assert ask_the_server(site, server, "tools/list", {}, cwd=site.home) == {"tools": []}
    site.run("uninstall", "--user")
    subfolder.rmdir()


def purge_leaves_no_trace(site):
    def holders():
        found = []
        for path in (site.home / ".memlora").rglob("*"):
            # Windows lets nobody read a lock, and SQLite's side files come and go.
            if path.is_file() and not path.name.endswith((".lock", "-shm")):
                with contextlib.suppress(FileNotFoundError, PermissionError):
                    if b"Quillfeather" in path.read_bytes():
                        found.append(path)
        return found

    [memory] = site.json("remember", PRIVATE)
    assert memory["text"] == PRIVATE
    site.drain()
    site.stop_the_worker()
    wait_until(holders)
    site.run("forget", "--purge", memory["id"])
    site.drain()
    site.stop_the_worker()
    wait_until(lambda: not holders())
    assert site.texts() == [RULE]


def work_outlives_the_clients_job_object(site):
    """Whether or not the client lets the worker leave the job, which it ends on closing it."""
    from ctypes import wintypes

    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = wintypes.HANDLE
    kill_on_close, breakaway_ok, extended_limits = 0x2000, 0x800, 9
    # It stands for the client, and starts the hook only once it is in the job.
    client = "import subprocess as s, sys; s.check_output(sys.argv[1:], input=input().encode())"
    for flags, word in ((0, "marmoset"), (breakaway_ok, "pangolin")):
        site.drain()
        site.stop_the_worker()
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        limits = (wintypes.DWORD * 36)(0, 0, 0, 0, kill_on_close | flags)
        assert kernel.SetInformationJobObject(job, extended_limits, limits, ctypes.sizeof(limits))
        command = [sys._base_executable, "-c", client, sys.executable, "-EP", "-m", "memlora"]
        command += ["hook", "stop"]
        session = site.typed(f"Why does the {word} test fail?")
        payload = json.dumps(json.loads(site.payload("claude", "Stop", **session)))  # in ASCII
        with subprocess.Popen(command, stdin=subprocess.PIPE, cwd=site.root, env=site.env) as hook:
            assert kernel.AssignProcessToJobObject(job, wintypes.HANDLE(int(hook._handle)))
            hook.communicate(payload.encode())
        assert kernel.CloseHandle(job)
        assert hook.returncode == 0
        site.drain()
        assert word in site.run("search", word, "--json")


def an_open_store_is_left_whole(site):
    def files():
        folder = site.store.parent
        return sorted([*folder.glob("*.db"), *folder.glob("backups/*"), *folder.glob("damaged/*")])

    site.drain()
    site.stop_the_worker()
    before, texts = files(), sorted(site.texts())
    assert any("backups" in path.parts for path in before)
    with contextlib.closing(sqlite3.connect(site.store, isolation_level=None)) as db:
        db.execute("SELECT count(*) FROM events").fetchall()
        assert "nothing was changed" in site.run("reset", "--yes", status=1)
        assert (files(), sorted(site.texts())) == (before, texts)
        db.execute("DROP TABLE statements")
        assert "nothing was changed" in site.run("replay", status=1)
        assert files() == before
    assert site.json("replay")["damaged"]
    assert sorted(site.texts()) == texts


def reset_empties_the_store(site):
    site.run("reset", "--yes")
    assert site.texts() == []


def uninstall_leaves_the_project_as_it_was(site):
    assert "the store" in site.run("uninstall")
    assert sorted(path.name for path in site.root.iterdir()) == [".memlora", "app.py"]


STEPS = [
    set_up,
    a_hook_starts_a_worker_that_captures,
    every_hook_runs,
    the_guard_denies,
    the_server_answers,
    doctor_finds_all_well,
    hooks_for_every_folder_fill_the_gaps,
    purge_leaves_no_trace,
    *([work_outlives_the_clients_job_object, an_open_store_is_left_whole] if WINDOWS else []),
    reset_empties_the_store,
    uninstall_leaves_the_project_as_it_was,
]


def main():
    print(f"Python {sys.version.split()[0]} on {sys.platform}, SQLite {sqlite3.sqlite_version}")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        site = Site(Path(scratch).resolve())
        try:
            for step in STEPS:
                began = time.monotonic()
                step(site)
                print(f"ok  {step.__name__} ({time.monotonic() - began:.0f} s)", flush=True)
        finally:
            for log in site.home.rglob("warnings.log"):
                print(ascii(log.read_text("utf-8")))


if __name__ == "__main__":
    main()
