"""What might matter, and so may wait in the inbox."""

from collections.abc import Sequence
from dataclasses import replace

from memlora import kinds
from memlora.extraction import cues, wording
from memlora.extraction.facts import Fact
from memlora.extraction.pasted import Spans, is_within
from memlora.extraction.rating import Rated
from memlora.text.rarity import is_foreign
from memlora.text.words import terms

MOST_IN_A_MESSAGE = {"user": 12, "assistant": 4}
MIN_TERMS = 2
# How far a user's brief statement may fall short of being heard, and still change what is known.
NEARLY, BRIEF_CHARS = -2.0, 300
# The classifier knows too little of other languages to turn a user's sentence away.
LEAST_IF_FOREIGN = 0.1


def candidates(rated: Rated, heard: Sequence[Fact], authority: str, foreign: Spans) -> list[Fact]:
    """Return the likeliest sentences that are not part of a heard fact, in order.

    A user's own are kept however they are rated, since only a count shows a habit.
    """
    passage = rated.passage
    likeliest = sorted(range(len(passage.sentences)), key=lambda at: -rated.ratings[at].promise)
    found: dict[int, Fact] = {}
    for at in likeliest[: MOST_IN_A_MESSAGE[passage.role]]:
        rating, sentence = rated.ratings[at], passage.sentences[at]
        own = not is_within(sentence.end - 1, foreign)
        is_typed = own and passage.role == "user"
        if rating.promise <= 0 and not is_typed:
            continue
        text = wording.tidy(sentence.text)
        if len(terms(text)) < MIN_TERMS or rated.is_echo(at):
            continue
        if any(sentence.text == fact.quote or text in fact.text for fact in heard):
            continue
        fact = rated.fact(at, range(at, at + 1), cues.plain_type(text) or rating.type, authority)
        if is_typed and is_foreign(text):
            fact = replace(fact, score=max(fact.score, LEAST_IF_FOREIGN))
        is_brief = is_typed and passage.size <= BRIEF_CHARS
        nearly = is_brief and rating.keep > NEARLY and not cues.asks(text)
        found[at] = replace(fact, trust=kinds.CANDIDATE, standing=False, own=own, nearly=nearly)
    return [found[at] for at in sorted(found)]
