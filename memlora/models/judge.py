"""Decides how a newer statement bears on an older one."""

from collections.abc import Sequence
from pathlib import Path

from memlora import kinds
from memlora.extraction.facts import Claim, Judge
from memlora.extraction.keys import decision_key
from memlora.words import terms, words


class KeyJudge:
    def relate(self, claim: Claim, others: Sequence[Claim]) -> list[str]:
        return [
            _verdict(claim, other) if claim.at < other.at else _verdict(other, claim)
            for other in others
        ]


def _verdict(old: Claim, new: Claim) -> str:
    if words(old.text) == words(new.text):
        return kinds.RESTATES
    if new.type == kinds.RETRACTION:
        named = set(terms(new.text)) - {"forget", "wrong"}
        return kinds.REPLACES if named and named <= set(terms(old.text)) else kinds.UNRELATED
    key = decision_key(new.text)
    if key is None or key != decision_key(old.text):
        return kinds.UNRELATED
    return kinds.RESTATES if set(terms(old.text)) == set(terms(new.text)) else kinds.REPLACES


def load_judge(models: Path | None) -> Judge:
    return KeyJudge()
