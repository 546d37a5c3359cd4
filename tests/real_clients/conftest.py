"""Runs the real Claude Code and Codex, offline, against a scripted model."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

DRIVE = Path(__file__).with_name("drive.py")
CLIENTS = Path(os.environ.get("MEMLORA_CLIENTS") or DRIVE.parents[2] / ".cache" / "clients")
CANNOT_START = 2


def unavailable(reason):
    (pytest.fail if os.environ.get("MEMLORA_REQUIRE_ALL") == "1" else pytest.skip)(reason)


class Turn:
    """One headless run of a client."""

    def __init__(self, report):
        self.report = report
        self.session = report["session_id"]
        bodies = [request["body"] for request in report["requests"]]
        # Claude Code also asks for titles and the like, without tools.
        bodies = [body for body in bodies if "messages" not in body or body.get("tools")]
        self.requests = [json.dumps(body, ensure_ascii=False) for body in bodies]


@pytest.fixture
def drive(home, tmp_path):
    """Return `drive(client, folder, prompt, *options, script=())`; options are drive.py's."""
    if sys.platform != "linux":
        unavailable("the real clients run only in a Linux network namespace")

    def run(client, folder, prompt, *options, script=()):
        script_path = tmp_path / "script.json"
        script_path.write_text(json.dumps(list(script)))
        places = ["--project", folder, "--home", home, "--clients", CLIENTS]
        done = subprocess.run(
            [sys.executable, DRIVE, client, *places, "--script", script_path]
            + ["--prompt", prompt, *options],
            capture_output=True,
            text=True,
        )
        if done.returncode == CANNOT_START:
            unavailable(done.stderr.strip())
        assert done.returncode == 0, done.stderr + done.stdout[:3000]
        return Turn(json.loads(done.stdout))

    return run
