"""`install-heads`, against a local stand-in for Hugging Face, and the fallback without it."""

import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memlora.models.heads import ENGLISH, GRAPH, TOKENIZER, heads_status
from memlora.models.install import ATTEMPTS

REPOSITORY, REVISION = ENGLISH.repository, ENGLISH.revision
TOKENIZER_URL = f"/{REPOSITORY}/resolve/{REVISION}/{TOKENIZER.remote}"


class Hub(BaseHTTPRequestHandler):
    """Serves the real files, after failing in each of the ways that `server.faults` lists."""

    def do_GET(self):
        self.server.requests.append(self.path)
        fault = self.server.faults.pop(0) if self.server.faults else None
        body = (self.server.folder / self.path.rpartition("/")[2]).read_bytes()
        if isinstance(fault, int):
            self.send_error(fault)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write({"cut": body[:100], "altered": b"x" + body[1:]}.get(fault, body))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(heads):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.faults, server.requests = heads, [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def models(tmp_path):
    yield tmp_path / "my models"
    shutil.rmtree(tmp_path)


@pytest.fixture
def user(new_project, hub, models):
    project = new_project(init=False)
    project.env["MEMLORA_MODELS"] = str(models)
    project.env["HF_ENDPOINT"] = f"http://127.0.0.1:{hub.server_port}"
    return project


@pytest.fixture
def half_installed(models, heads):
    """Only the small file is left to fetch."""
    models.mkdir()
    (models / GRAPH.name).symlink_to(heads / GRAPH.name)


def visible(folder):
    return sorted(path.name for path in folder.iterdir() if path.name != ".lock")


def test_it_downloads_the_pinned_revision_once(user, hub, models):
    first, second = user.run("install-heads"), user.run("install-heads")

    assert heads_status(models).state == "ready"
    assert hub.requests == [TOKENIZER_URL, f"/{REPOSITORY}/resolve/{REVISION}/{GRAPH.remote}"]
    assert "Downloading model.onnx" in first.stderr
    assert "already installed" in second.stdout


@pytest.mark.usefixtures("half_installed")
def test_it_retries_what_may_pass(user, hub, models):
    hub.faults = [503, "cut"]

    user.run("install-heads")

    assert hub.requests == [TOKENIZER_URL] * 3
    assert heads_status(models).state == "ready"


@pytest.mark.usefixtures("half_installed")
@pytest.mark.parametrize(
    ("faults", "cause"), [(["altered"] * ATTEMPTS, "SHA-256"), ([404], "HTTP 404")]
)
def test_a_failed_download_names_its_cause_and_leaves_nothing(user, hub, models, faults, cause):
    hub.faults = list(faults)

    done = user.run("install-heads", check=False)

    assert done.returncode == 1
    assert cause in done.stderr.splitlines()[-1]
    assert len(hub.requests) == len(faults)
    assert visible(models) == [GRAPH.name]


def test_offline_it_says_what_to_do(user, hub):
    user.env["HF_HUB_OFFLINE"] = "1"

    done = user.run("install-heads", check=False)

    assert (done.returncode, hub.requests) == (1, [])
    assert "--from DIR" in done.stderr


def test_it_copies_from_a_checkout_of_the_repository(user, hub, models, heads, tmp_path):
    checkout = tmp_path / "checkout"
    (checkout / "onnx").mkdir(parents=True)
    for pinned in (TOKENIZER, GRAPH):
        (checkout / pinned.remote).symlink_to(heads / pinned.name)

    user.run("install-heads", "--from", checkout)

    assert (heads_status(models).state, hub.requests) == ("ready", [])


@pytest.mark.parametrize(("model", "cause"), [(b"other", "SHA-256"), (None, "has no model.onnx")])
def test_a_bad_copy_installs_nothing(user, models, heads, tmp_path, model, cause):
    shutil.copy(heads / TOKENIZER.name, tmp_path)
    if model:
        (tmp_path / GRAPH.name).write_bytes(model)

    done = user.run("install-heads", "--from", tmp_path, check=False)

    assert done.returncode == 1
    assert cause in done.stderr
    assert visible(models) == []


def heads_check(project):
    report = project.json("doctor", check=False)
    return next(check for check in report["checks"] if check["name"] == "heads")


def test_without_sound_heads_capture_goes_on_and_doctor_says_so(user, models, heads):
    user.init()
    assert heads_check(user)["status"] == "note"

    models.mkdir()
    (models / GRAPH.name).symlink_to(heads / GRAPH.name)
    (models / TOKENIZER.name).write_bytes(b"\0" * TOKENIZER.size)
    user.capture([{"role": "user", "text": "access tokens last 15 min"}])

    assert [memory["text"] for memory in user.memories()] == ["access tokens last 15 min"]
    damaged = heads_check(user)
    assert damaged["status"] == "degraded"
    assert "lexical" in damaged["detail"]
    assert "install-heads" in damaged["detail"]

    user.run("install-heads")
    assert heads_check(user)["status"] == "ok"
