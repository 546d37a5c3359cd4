"""The narrow interface between linking and the pair judge."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol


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
