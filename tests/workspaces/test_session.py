import contextlib
import json
import shutil
import socket
import socketserver
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from tests.workspaces.driver import CONTROL, SECRET, TOKEN, Site, posix_only, view_id, write

pytestmark = posix_only

START = ("authority", "session", "start", "--control-stdin")
STATUS = ("authority", "session", "status")
STOP = ("authority", "session", "stop", "--control-token-stdin")
RECOVER = ("authority", "session", "recover", "--recovery-secret-stdin")
WITH_TOKEN = "--control-token-stdin"


@pytest.fixture
def key(site):
    return (site.private / "key").read_text().strip()


@pytest.fixture
def session(site, key):
    started = site.json(*START, stdin=CONTROL)
    process = psutil.Process(started["pid"])
    yield process
    with contextlib.suppress(psutil.NoSuchProcess):
        process.kill()
    shutil.rmtree(Path(started["socketPath"]).parent, ignore_errors=True)


def send(path, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(path)
        connection.sendall(line)
        return connection.makefile("rb").readline()


@contextlib.contextmanager
def relayed(site, relay):
    """Put `relay(line, real_socket)` between the commands and the session."""
    file = site.private / "session.json"
    recorded = json.loads(file.read_bytes())
    listening = Path(recorded["socketPath"])
    real = str(listening.rename(listening.with_name("real")))

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(relay(self.rfile.readline(), real))

    with socketserver.UnixStreamServer(str(listening), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield real
        server.shutdown()


def test_a_session_takes_the_key_off_the_disk_and_stop_puts_it_back(site, key, session):
    assert site.json(*STATUS)["status"] == "active"
    stored = b"".join(p.read_bytes() for p in site.root.rglob("*") if p.is_file())
    exposed = stored + json.dumps([session.cmdline(), session.environ()]).encode()
    assert not any(secret.encode() in exposed for secret in (key, SECRET, TOKEN))
    assert "is active" in site.refused(*START, stdin=CONTROL)
    assert "is active" in site.refused(*RECOVER, stdin=SECRET)
    assert "is active" in site.refused("db", "clean-rebuild")
    assert "Wrong controller token" in site.refused(*STOP, stdin="guess")

    assert site.json(*STOP, stdin=TOKEN)["status"] == "inactive"

    session.wait(60)
    assert (site.private / "key").read_text().strip() == key
    assert not (site.private / "recovery.json").exists()
    assert not site.json(*STOP, stdin=TOKEN)["stopped"]


def test_trusted_writes_need_the_token_and_nothing_else_does(site, session, tmp_path):
    view = site.view("--write", "B", WITH_TOKEN, stdin=f"\ufeff{TOKEN}\r\n")
    write(view, {"B/b.txt": "new\n"})
    changeset = site.json("changeset", "collect", cwd=view)["changesetId"]

    for command in (
        ("ledger", "bootstrap"),
        ("adopt",),
        ("view", "create", "--out", tmp_path / "v", "--write", "B"),
        ("view", "revoke", view_id(view)),
        ("changeset", "apply", changeset),
        STOP[:-1],
    ):
        assert WITH_TOKEN in site.refused(*command)
        assert "Wrong controller token" in site.refused(*command, WITH_TOKEN, stdin=SECRET)

    assert site.apply(changeset, WITH_TOKEN, stdin=CONTROL)["status"] == "applied"
    for command in ("land", "db audit", "index query", "view list", "changeset list"):
        site.run(*command.split())
    site.assert_sound()


def test_after_a_crash_init_and_start_cannot_destroy_the_key(site, key, session):
    session.kill()
    session.wait(60)
    assert site.json(*STATUS, code=1)["status"] == "stale"
    seal = (site.private / "recovery.json").read_bytes()

    assert not site.json("init")["keyCreated"]
    other = json.dumps({"recoverySecret": "other", "controllerToken": "other"})
    assert "recover" in site.refused(*START, stdin=other)
    assert "recover" in site.refused(*STOP, stdin=TOKEN)
    assert "recover" in site.refused("view", "list")
    assert "Wrong recovery secret" in site.refused(*RECOVER, stdin=TOKEN)
    assert (site.private / "recovery.json").read_bytes() == seal

    assert site.json(*RECOVER, stdin=f"{SECRET}\n")["recovered"]
    assert (site.private / "key").read_text().strip() == key
    assert site.json(*STATUS)["status"] == "inactive"
    site.assert_sound()


def test_the_token_never_crosses_the_socket_and_a_request_cannot_be_repeated(site, session):
    heard = []

    def listen(line, real):
        heard.extend([line, send(real, line)])
        return heard[-1]

    with relayed(site, listen) as real:
        site.view("--write", "B", WITH_TOKEN, stdin=TOKEN)
        request = heard[-2]

        assert TOKEN.encode() not in b"".join(heard)
        assert b"nonce was used" in send(real, request)
        assert b"Wrong controller token" in send(real, request.replace(b'["B"]', b'["."]'))
        for garbage in (b"\xff\n", b"[]\n", b'{"request": {"root": 1}}\n'):
            assert b"error" in send(real, garbage)
        assert site.json("ledger", "verify")["entries"] == 2


def test_a_success_that_the_session_did_not_sign_is_rejected(site, session):
    def pretend(line, real):
        if b'"ping"' in line:
            return send(real, line)
        return b'{"result": {"status": "adopted"}, "proof": "00"}\n'

    with relayed(site, pretend):
        assert "not signed" in site.refused("adopt", WITH_TOKEN, stdin=TOKEN)


def test_a_session_serves_its_worktrees_but_not_a_copy_of_the_project(site, session, tmp_path):
    site.git("worktree", "add", "-q", tmp_path / "linked")
    site.view("--write", "B", WITH_TOKEN, stdin=TOKEN, cwd=tmp_path / "linked")
    copy = Site(Path(shutil.copytree(site.root, tmp_path / "copy")))

    assert "recover" in copy.refused("adopt", WITH_TOKEN, stdin=TOKEN)
    assert copy.json(*STATUS, code=1)["status"] == "stale"
    copy.run(*RECOVER, stdin=CONTROL)
    assert site.json(*STATUS)["status"] == "active"


def test_a_session_ends_with_its_project(site, session):
    shutil.rmtree(site.root)

    assert session.wait(60) == 0


def test_a_session_starts_under_a_long_temporary_path(site, tmp_path, monkeypatch):
    (tmp_path / ("t" * 120)).mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / ("t" * 120)))
    monkeypatch.setattr(tempfile, "tempdir", None)

    assert site.json(*START, stdin=CONTROL)["active"]
    assert site.json(*STOP, stdin=TOKEN)["stopped"]


@pytest.mark.parametrize(
    "given", ["", "[]", '{"recoverySecret": "x"}', CONTROL.replace(SECRET, " ")]
)
def test_bad_control_input_leaves_the_key_alone(site, key, given):
    assert "ipe" in site.refused(*START, stdin=given)
    assert (site.private / "key").read_text().strip() == key
