import uuid

import pytest

from memlora import kinds
from memlora.actions import drafts, explicit, linking
from memlora.actions.drafts import Draft
from memlora.models.judge import load_judge
from memlora.models.toolkit import Toolkit
from memlora.store import reading

DAY = 86_400_000
START = 1_700_000_000_000


class Talk:
    """Statements go straight to the real judge and store, so extraction plays no part."""

    def __init__(self, store, judge):
        self.store, self.toolkit = store, Toolkit()
        self.toolkit.judge = judge
        self._day = self._minute = 0

    def next_session(self, day=None):
        self._day, self._minute = self._day + 1 if day is None else day, 0

    def user(self, *texts, kind=kinds.DECISION):
        self._message(texts, kind, kinds.USER)

    def assistant(self, *texts, kind=kinds.DECISION):
        self._message(texts, kind, kinds.ASSISTANT)

    def sessions(self, *texts):
        for text in texts:
            self.next_session()
            self.user(text)

    def remember(self, *texts):
        for text in texts:
            explicit.remember(self.store, self.toolkit, text, kinds.DECISION)

    def current(self):
        return {memory["text"] for memory in reading.list_memories(self.store.db)}

    def under_review(self):
        pairs = reading.open_conflicts(self.store.db)
        return [{reading.find_memory(self.store.db, one)["text"] for one in pair} for pair in pairs]

    def _message(self, texts, kind, authority):
        self._minute += 1
        at, source = START + self._day * DAY + self._minute * 60_000, uuid.uuid4().hex
        found = [
            Draft(uuid.uuid4().hex[:16], kind, text, authority, at, "claude", position)
            for position, text in enumerate(texts)
        ]
        for draft in found:
            draft.session, draft.source = f"day-{self._day}", source
        linking.link(self.store.db, self.toolkit, found)
        with self.store.transaction():
            for draft in found:
                drafts.record(self.store, draft)


@pytest.fixture(scope="session", params=["default", "heads"])
def judge(request):
    return load_judge(request.getfixturevalue("heads") if request.param == "heads" else None)


@pytest.fixture
def talk(store, judge):
    return Talk(store, judge)
