"""From a message to its facts. The classifier rates sentences; the rules here decide the rest."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple, Protocol

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import cues, proposals, wording
from memlora.extraction.clauses import Joint, clauses
from memlora.extraction.facts import Fact
from memlora.extraction.features import Passage
from memlora.extraction.pasted import own_words
from memlora.extraction.split import Sentence, split
from memlora.words import terms

MAX_ASSISTANT_FACTS = 4
MAX_ACCEPTED_FACTS = 2
# A person who picks an option by name has shown that it matters.
PICK_BONUS = 2.0
_PROMPT_CHARS = 600


class Rating(NamedTuple):
    """Both scores are log-odds, shifted so that zero is the threshold."""

    keep: float  # worth remembering as it stands
    offer: float  # worth remembering once the user accepts it
    type: str


class Classifier(Protocol):
    def is_cut(self, joint: Joint) -> bool: ...

    def rate(self, passage: Passage) -> list[Rating]: ...


@dataclass(frozen=True, slots=True)
class _Rated:
    message: Message
    passage: Passage
    ratings: list[Rating]


def read(message: Message, prompt: str, is_cut: Callable[[Joint], bool]) -> Passage:
    """Split a message into the units that are rated."""
    if message.role == "assistant" or message.form == "plan":
        return Passage("assistant", split(message.text), prompt)
    units = [
        clause
        for sentence in split(own_words(message.text))
        for clause in ([sentence] if _is_indivisible(sentence) else clauses(sentence, is_cut))
    ]
    return Passage("user", units, prompt)


def _is_indivisible(sentence: Sentence) -> bool:
    return (
        cues.plain_type(sentence.text) == kinds.DEAD_END
        or cues.to_remember(sentence.text) is not None
    )


def prompt_of(message: Message, history: Sequence[Message]) -> str:
    """Return the opening of the user's last message, or the assistant's closing sentence."""
    if message.role == "assistant":
        return next((m.text[:_PROMPT_CHARS] for m in history[::-1] if m.role == "user"), "")
    if not history or history[-1].role == "user":
        return ""
    closing = split(history[-1].text[-_PROMPT_CHARS:])
    return closing[-1].text if closing else ""


class Selector:
    """An `Extractor` over either tier's classifier."""

    def __init__(self, classifier: Classifier) -> None:
        self._classifier = classifier
        # A proposal is rated when it is made, and again when it is answered.
        self._rate = lru_cache(maxsize=4)(self._rated)

    def extract(self, message: Message, history: Sequence[Message]) -> list[Fact]:
        if message.form == "answer":
            return self._answered(message)
        rated = self._rate(message, prompt_of(message, history))
        if message.form == "plan":
            return _best(rated, [rating.keep for rating in rated.ratings], kinds.ACCEPTED)
        if message.role == "assistant":
            return [_credited(fact, rated.passage.prompt) for fact in _reported(rated)]
        facts = list(_stated(rated))
        if message.form == "prose" and history and history[-1].role == "assistant":
            offered = self._rate(history[-1], prompt_of(history[-1], history[:-1]))
            facts = _accepted(offered, proposals.reply_bits(rated.passage.sentences)) + facts
        return facts

    def _rated(self, message: Message, prompt: str) -> _Rated:
        passage = read(message, prompt, self._classifier.is_cut)
        return _Rated(message, passage, self._classifier.rate(passage) if passage.sentences else [])

    def _answered(self, message: Message) -> list[Fact]:
        question, _, choice = message.text.strip().rpartition("\n")
        text = f"{wording.tidy(question)[-200:]} {wording.as_decided(wording.tidy(choice))}"
        text = text.strip()[: kinds.MAX_MEMORY_CHARS]
        [rating] = self._classifier.rate(Passage("assistant", [Sentence(text, 0, 0)]))
        if rating.offer + PICK_BONUS <= 0:
            return []
        return [Fact(kinds.DECISION, text, message.id, choice, kinds.USER, rating.offer)]


def _stated(rated: _Rated) -> Iterator[Fact]:
    """Yield what the user states, asks to have remembered, or takes back."""
    sentences, source = rated.passage.sentences, rated.message.id
    covered = -1
    for at, (sentence, rating) in enumerate(zip(sentences, rated.ratings, strict=True)):
        text = sentence.text
        if at <= covered or cues.is_question(text):
            continue
        if topic := cues.to_forget(text):
            yield Fact(kinds.RETRACTION, topic, source, text, kinds.USER)
            continue
        dictated = cues.to_remember(text)
        if dictated is None and cues.to_remember(sentence.lead) == "":
            dictated = text
        kind = cues.plain_type(dictated or text)
        if dictated:
            yield Fact(kind or rating.type, wording.tidy(dictated), source, text, kinds.EXPLICIT)
        elif dictated is None and (kind or rating.keep > 0):
            fact, span = _fact(rated, at, kinds.USER, rating.keep, kind)
            covered = span[-1]
            yield fact


def _reported(rated: _Rated) -> list[Fact]:
    """Return what the assistant states as settled."""
    if not any(rating.keep > 0 for rating in rated.ratings):
        return []
    pending = proposals.proposed(rated.passage.sentences)
    scores = [0.0 if waits else r.keep for r, waits in zip(rated.ratings, pending, strict=True)]
    return _best(rated, scores, kinds.ASSISTANT)


def _accepted(offered: _Rated, bits: list[str]) -> list[Fact]:
    """Return the proposals that a reply picks, or agrees to."""
    sentences = offered.passage.sentences
    option = proposals.chosen(sentences, bits)
    if option is None and proposals.agrees(bits):
        pending = proposals.proposed(sentences)
        advice = [
            s
            for s, waits in zip(sentences, pending, strict=True)
            if waits and s.block == "prose" and not s.text.lstrip("*").startswith("Option")
        ]
        option = next(
            filter(
                None,
                (
                    proposals.numbered(sentences, s.text)
                    for s in advice
                    if not cues.is_question(s.text)
                ),
            ),
            None,
        )
        if option is None:
            scores = [
                rating.offer if waits or rating.keep <= 0 else 0.0
                for rating, waits in zip(offered.ratings, pending, strict=True)
            ]
            facts = _best(offered, scores, kinds.ACCEPTED, MAX_ACCEPTED_FACTS)
            return [replace(fact, text=wording.as_decided(fact.text)) for fact in facts]
    if option is None:
        return []
    at = next(at for at, sentence in enumerate(sentences) if sentence.start == option.start)
    score = offered.ratings[at].offer + PICK_BONUS
    if score <= 0 or _is_echo(sentences, at):
        return []
    narrowed = [*sentences[:at], option, *sentences[at + 1 :]]
    offered = replace(offered, passage=replace(offered.passage, sentences=narrowed))
    fact, _ = _fact(offered, at, kinds.ACCEPTED, score, kinds.DECISION)
    return [replace(fact, text=wording.as_decided(fact.text))]


def _best(
    rated: _Rated, scores: Sequence[float], authority: str, limit: int = MAX_ASSISTANT_FACTS
) -> list[Fact]:
    """Return facts for the assistant's highest positive scores, no sentence used twice."""
    found: dict[int, Fact] = {}
    used: set[int] = set()
    for at in sorted(range(len(scores)), key=lambda at: -scores[at]):
        if scores[at] <= 0 or len(found) == limit:
            break
        if at not in used and not _is_echo(rated.passage.sentences, at):
            found[at], span = _fact(rated, at, authority, scores[at])
            used.update(span)
    return [found[at] for at in sorted(found)]


def _fact(
    rated: _Rated, at: int, authority: str, score: float, kind: str | None = None
) -> tuple[Fact, range]:
    sentences = rated.passage.sentences
    kind = kind or rated.ratings[at].type
    span = wording.span(sentences, at, kind)
    prompt = rated.passage.prompt if rated.passage.role == "user" else ""
    text = wording.standalone(sentences[span.start : span.stop], prompt)
    return Fact(kind, text, rated.message.id, sentences[at].text, authority, score), span


def _is_echo(sentences: Sequence[Sentence], at: int) -> bool:
    sentence = sentences[at]
    line = [s.text for s in sentences[max(0, at - 3) : at + 2] if s.line == sentence.line]
    return cues.cites_memory(" ".join((sentence.heading, sentence.lead, *line)))


def _credited(fact: Fact, prompt: str) -> Fact:
    """Raise a report to `accepted` when it is about what the user just asked for."""
    asked = {term for s in split(prompt) if cues.is_request(s.text) for term in terms(s.text)}
    shared = len(asked.intersection(terms(fact.text)))
    return (
        replace(fact, authority=kinds.ACCEPTED) if shared >= (1 if len(asked) <= 4 else 2) else fact
    )
