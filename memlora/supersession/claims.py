"""The narrow interface between linking and the pair judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from memlora.text.words import terms

_NEGATIONS = frozenset(
    terms("no not never don't dont doesn't isn't can't without stop instead 不要 不能 ない")
)


@dataclass(frozen=True, slots=True)
class Claim:
    """A fact as the pair judge sees it."""

    type: str
    text: str
    authority: str
    at: int
    session: str = ""
    source: str = ""


class Judge(Protocol):
    def relate(self, claim: Claim, others: Sequence[Claim]) -> list[str]:
        """Return, for each of `others`, how the newer of the pair bears on the older.

        Each answer is kinds.RESTATES, REPLACES, CONFLICTS (unsure) or UNRELATED.
        `claim` is the newer unless its `at` is smaller.
        """
        ...


def is_repeat(one: str, other: str) -> bool:
    """Tell, with no model, that two wordings differ at most by a few idle words."""
    short, long = sorted((set(terms(one)), set(terms(other))), key=len)
    extra = long - short
    is_idle = extra.isdisjoint(_NEGATIONS) and not any(term[0].isdigit() for term in extra)
    return bool(short) and short <= long and 2 * len(extra) <= len(short) and is_idle
