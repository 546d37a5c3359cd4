import pytest

from memlora import kinds
from memlora.store import events
from memlora.tasks import drafts
from memlora.tasks.drafts import Draft

NOON = 1_780_056_000_000  # 2026-05-29 12:00 UTC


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
def hook(store):
    """Run a hook's handler in this process, against `store`."""
    from memlora.hooks.call import Call

    def fire(handler, session="s1", **payload):
        payload |= {"session_id": session, "cwd": store.project.root}
        return handler(Call(payload, store.project))

    return fire
