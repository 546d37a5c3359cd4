"""Runs the real Claude Code and Codex, offline, against a scripted model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.fixtures import REPOSITORY, missing

DRIVE = Path(__file__).with_name("drive.py")
CLIENTS = Path(os.environ.get("MEMLORA_CLIENTS") or REPOSITORY / ".cache" / "clients")
CANNOT_START = 2


class Turn:
    """One headless run of a client. `requests` holds what the model was sent, as JSON text."""

    def __init__(self, report):
        self.report = report
        self.session = report["session_id"]
        bodies = [request["body"] for request in report["requests"]]
        # Claude Code also asks for titles and the like, without tools.
        bodies = [body for body in bodies if "messages" not in body or body.get("tools")]
        self.requests = [json.dumps(body, ensure_ascii=False) for body in bodies]


@pytest.fixture
def drive(project, tmp_path):
    """Return a function that runs a client in `project`. Its `options` are those of drive.py."""
    if sys.platform != "linux":
        pytest.skip("the real clients run only in a Linux network namespace")
    # Each run is one headless prompt, which would otherwise count as a script's.
    with (project.root / ".memlora" / "config.toml").open("a") as config:
        config.write("learn_from_scripts = true\n")

    def run(client, prompt, *options, script=(), folder=None):
        script_path = tmp_path / "script.json"
        script_path.write_text(json.dumps(list(script)))
        places = ["--project", folder or project.root, "--home", project.home, "--clients", CLIENTS]
        turn = ["--script", script_path, "--prompt", prompt, *options]
        command = [sys.executable, DRIVE, client, *places, *turn]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == CANNOT_START:
            missing(done.stderr.strip())
        assert done.returncode == 0, done.stderr + done.stdout[:3000]
        return Turn(json.loads(done.stdout))

    return run
