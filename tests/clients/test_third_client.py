"""A made-up client, all of it in this file, is set up, captured and guarded."""

import json
from functools import partial
from pathlib import Path

import pytest

from memlora import clients
from memlora.clients.hindsight import ReaderState
from memlora.clients.install import json_settings
from memlora.clients.install.formats import Json
from memlora.clients.install.shells import posix_shell
from memlora.clients.install.targets import Target
from memlora.clients.interface import Client
from memlora.conversation import Message
from memlora.guard.shell import shell_effects
from memlora.hooks.dispatch import answer


class QuillReader:
    def __init__(self, session, state):
        self.session, self.state = session, ReaderState(**state)

    def wants(self, line):
        return True

    def items(self, record, offset):
        yield Message(f"{self.session}{offset}", self.session, record["who"], record["quill"], 1)


class Quill(Client):
    name, title = "quill", "Quill"

    def targets(self):
        add = partial(json_settings.add_hooks, hooks=json_settings.HOOKS, shell=posix_shell())
        hooks = Json(add, json_settings.remove_hooks)
        return [Target(".quill/hooks.json", "Quill's hooks", hooks, launches=True, hooks=hooks)]

    def transcript_files(self):
        return Path.home().glob("*.quill")

    def identify(self, record, name):
        return (name, record["folder"], True) if "quill" in record else None

    def reader(self, session, state, record_at):
        return QuillReader(session, state)

    def sent(self, payload):
        return "quill_version" in payload

    def effects(self, tool, given, folder):
        return shell_effects(given["line"], folder) if tool == "Run" else []

    def render(self, event, reply):
        return f"{reply.decision or 'say'}: {reply.text}"


@pytest.fixture
def quill():
    clients.CLIENTS.append(Quill())
    yield
    clients.CLIENTS.pop()


def test_it_is_set_up_captured_and_guarded(quill, local):
    assert "memlora hook pre-tool-use" in (local.root / ".quill/hooks.json").read_text()

    record = {"who": "user", "quill": "Never use lodash.", "folder": str(local.root)}
    (local.home / "first.quill").write_text(json.dumps(record) + "\n")
    local.drain()
    assert [(m["text"], m["client"]) for m in local.memories()] == [("Never use lodash.", "quill")]

    payload = {"quill_version": 1, "session_id": "s", "cwd": str(local.root), "tool_name": "Run"}
    reply = answer("pre-tool-use", payload | {"tool_input": {"line": "npm i lodash"}})
    assert reply.startswith("deny: ") and "Never use lodash." in reply

    local.run("uninstall")
    assert not (local.root / ".quill").exists()
