"""Floors under what the weights catch. One miss is a model's right; many are a regression."""

from pathlib import Path

import pytest

from memlora import kinds
from memlora.conversation import Message

LINES = Path(__file__).with_name("phrasings.txt").read_text(encoding="utf-8").splitlines()
REPORT = """I fixed the import cycle and reran the checks.

- `src/cli.ts` no longer imports `src/server.ts`
- All 212 tests pass, and CI is green on the PR

The branch is pushed and ready for review."""
AT_WORK = [Message("1", "s", "user", "fix the build", 1), Message("2", "s", "assistant", REPORT, 2)]
IS_RIGHT = {
    "rule": lambda facts: any(fact.type != kinds.DECISION for fact in facts),
    "fact": bool,
    "chore": lambda facts: not facts,
}


def misses(extractor, kind, history):
    texts = [line.partition(" ")[2] for line in LINES if line.startswith(kind)]
    found = [extractor.extract(Message("3", "s", "user", text, 3), history) for text in texts]
    return [t for t, facts in zip(texts, found, strict=True) if not IS_RIGHT[kind](facts)], texts


@pytest.mark.parametrize("history", [[], AT_WORK], ids=["first", "at work"])
@pytest.mark.parametrize("kind", IS_RIGHT)
def test_most_plain_phrasings_are_told_apart(extractor, kind, history):
    missed, texts = misses(extractor, kind, history)
    assert len(missed) <= 0.2 * len(texts), missed
