"""A message whose sentences have been rated, and the facts that can be drawn from it."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from memlora import kinds
from memlora.extraction import cues, wording
from memlora.extraction.clauses import Joint
from memlora.extraction.facts import Fact
from memlora.extraction.features import Passage


class Rating(NamedTuple):
    """The scores are log-odds, shifted so that zero is the threshold."""

    keep: float  # sure enough to be heard as it stands
    offer: float  # the same, once the user accepts it
    type: str
    promise: float = 0.0  # worth a look in the inbox
    standing: bool = False  # sure enough for every block, however long ago it was said
    at_work: bool = False  # its message is part of a task, and not talk about a design


class Classifier(Protocol):
    def is_cut(self, joint: Joint) -> bool: ...

    def rate(self, passage: Passage, accepted: bool = False) -> list[Rating]:
        """Rate each of one or more sentences. `offer` is only sound if `accepted` is set."""
        ...


@dataclass(frozen=True, slots=True)
class Rated:
    source: str  # the message's id
    passage: Passage
    ratings: list[Rating]

    def fact(self, at: int, span: range, kind: str, authority: str) -> Fact:
        sentences = self.passage.sentences
        prompt = self.passage.prompt if self.passage.role == "user" else ""
        text = wording.standalone(sentences[span.start : span.stop], prompt)
        quote, rating = sentences[at].text, self.ratings[at]
        return Fact(
            kind, text, self.source, quote, authority, rating.promise, standing=rating.standing
        )

    def best(self, scores: Sequence[float], authority: str, limit: int) -> list[Fact]:
        """Return facts for the highest positive scores, in order, with no sentence used twice."""
        ranked = sorted((-score, at) for at, score in enumerate(scores) if score > 0)
        found: dict[int, Fact] = {}
        used: set[int] = set()
        for _, at in ranked:
            if len(found) == limit:
                break
            if at in used or self.is_echo(at):
                continue
            kind = self.ratings[at].type
            span = self.span(at, kind, taken=used.difference(found))
            fact = self.fact(at, span, kind, authority)
            if not wording.is_fragment(fact.text) and not wording.dangles(fact.text):
                found.pop(span[0], None)  # It is part of this one now.
                found[at] = fact
                used.update(span)
        return [found[at] for at in sorted(found)]

    def span(self, at: int, kind: str, taken: Container[int]) -> range:
        """Return the sentences of one memory. A dead end and its successor are two."""
        span = wording.span(self.passage.sentences, at, kind)
        first, last = span[0], span[-1]
        succeeds = first < at and kind != kinds.DEAD_END and self._is_kept(first, dead_end=True)
        if succeeds or first in taken:
            first = at
        if last == at + 1 and kind == kinds.DEAD_END:
            explains = wording.explains(self.passage.sentences[last].text)
            last -= last in taken or (self._is_kept(last, dead_end=False) and not explains)
        return range(first, last + 1)

    def _is_kept(self, at: int, dead_end: bool) -> bool:
        rating = self.ratings[at]
        return rating.keep > 0 and (rating.type == kinds.DEAD_END) == dead_end

    def is_echo(self, at: int) -> bool:
        sentences = self.passage.sentences
        sentence = sentences[at]
        line = [s.text for s in sentences[max(0, at - 3) : at + 3] if s.line == sentence.line]
        return cues.cites_memory(" ".join((sentence.heading, sentence.lead, *line)))
