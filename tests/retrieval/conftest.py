import json

import pytest

from benchmarks.harness import read_reply
from memlora import kinds
from memlora.actions import drafts
from memlora.actions.drafts import Draft
from memlora.hooks.dispatch import answer
from memlora.project import CONFIG, PLAIN_ID, require_project
from memlora.store import events
from memlora.store.database import Store

NOON = 1_780_056_000_000  # 2026-05-29 12:00 UTC


@pytest.fixture
def root(tmp_path):
    (tmp_path / PLAIN_ID).parent.mkdir()
    (tmp_path / PLAIN_ID).write_text("test")
    return tmp_path.resolve()


@pytest.fixture
def store(root):
    """A store that the hooks find from the folder, with no worker."""
    with Store(require_project(str(root))) as opened:
        yield opened


@pytest.fixture
def configure(root):
    return lambda text: (root / CONFIG).write_text(text)


@pytest.fixture
def say(store):
    """Store a statement as it is given, with no model's opinion of it; return its id."""
    count = 0

    def state(text, kind=kinds.DECISION, authority=kinds.USER, days=0, **relations):
        nonlocal count
        count += 1
        statement = events.statement_id(f"{count}", text)
        draft = Draft(statement, kind, text, authority, NOON + days * 86_400_000 + count, "cli")
        draft.links += [(statement, older, relation) for relation, older in relations.items()]
        with store.transaction():
            drafts.record(store, draft)
        return statement

    return state


@pytest.fixture
def hook(root, store, monkeypatch):
    """Answer a hook's payload in this process. Like a client, it fails on `allow`."""
    monkeypatch.setattr("memlora.hooks.session_start.ensure_worker", lambda project: None)
    monkeypatch.setattr("memlora.hooks.session_start.CATCH_UP_SECONDS", 0)

    def fire(event, session="s1", **payload):
        payload |= {"session_id": session, "cwd": str(root)}
        return read_reply(answer(event, json.loads(json.dumps(payload))))

    return fire
