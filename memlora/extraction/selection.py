"""From a message to its facts. The classifier rates sentences; the rules here decide the rest."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import acceptance, cues, proposals, wording
from memlora.extraction.candidates import candidates
from memlora.extraction.clauses import Joint, clauses
from memlora.extraction.facts import Fact
from memlora.extraction.features import Passage
from memlora.extraction.pasted import Spans, foreign_spans, is_within, own_words, relays
from memlora.extraction.rating import Classifier, Rated, Rating
from memlora.text.split import Sentence, split
from memlora.text.words import terms

MAX_ASSISTANT_FACTS = 4
# In log-odds: what it counts that an approach is given up in so many words, and that a
# statement follows that, since it tends to name what took its place.
GIVING_UP_BONUS = 1.0
SUCCESSOR_BONUS = 1.0
_PROMPT_CHARS = 600


def read(message: Message, history: Sequence[Message], is_cut: Callable[[Joint], bool]) -> Passage:
    """Split a message into the units that are rated."""
    prompt = prompt_of(message, history)
    wordiness = max((len(said.text) for said in history if said.role == "assistant"), default=0)
    if message.role == "assistant" or message.form == "plan":
        return Passage("assistant", split(message.text), prompt, wordiness)
    units = [unit for s in split(own_words(message.text)) for unit in _units(s, is_cut)]
    return Passage("user", units, prompt, wordiness)


def _units(sentence: Sentence, is_cut: Callable[[Joint], bool]) -> list[Sentence]:
    if (text := cues.unsoftened(sentence.text)) != sentence.text:
        sentence = replace(sentence, text=text, start=sentence.start + sentence.text.index(text))
    if cues.plain_type(text) == kinds.DEAD_END or cues.to_remember(text) is not None:
        return [sentence]
    # In "that's wrong, forget Redis, we use Valkey" the order is one unit, and the rest another.
    if end := cues.end_of_forgetting(text):
        return clauses(sentence, lambda joint: joint.start == end)
    return clauses(sentence, lambda joint: is_cut(joint) or cues.end_of_forgetting(joint.after) > 0)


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

    def extract(self, message: Message, history: Sequence[Message]) -> list[Fact]:
        if message.form in ("rewound", "tidy"):
            return []
        if message.form == "answer":
            return acceptance.answered(self._classifier, message)
        passage = read(message, history, self._classifier.is_cut)
        if not passage.sentences:
            return []
        rated = Rated(message.id, passage, self._classifier.rate(passage))
        if _is_second_hand(message, history):
            return candidates(rated, [], _authority(message), [(0, len(message.text))])
        foreign = foreign_spans(message.text) if passage.role == "user" else []
        heard = self._heard(message, history, rated, foreign)
        return heard + candidates(rated, heard, _authority(message), foreign)

    def _heard(
        self, message: Message, history: Sequence[Message], rated: Rated, foreign: Spans
    ) -> list[Fact]:
        passage = rated.passage
        if message.form == "plan":
            scores = [rating.keep for rating in rated.ratings]
            return rated.best(scores, kinds.ACCEPTED, MAX_ASSISTANT_FACTS)
        if message.role == "assistant":
            return _credited(_reported(rated), passage.prompt)
        stated = _stated(_with_dead_ends(rated), foreign)
        facts = self._accepted(message, passage, history) + stated
        return facts or acceptance.briefly_answered(self._classifier, message.id, passage)

    def _accepted(self, message: Message, reply: Passage, history: Sequence[Message]) -> list[Fact]:
        if (
            message.form != "prose"
            or not history
            or (history[-1].role, history[-1].form) != ("assistant", "prose")
        ):
            return []
        offers = read(history[-1], history[:-1], self._classifier.is_cut)
        if not offers.sentences or _is_second_hand(history[-1], history[:-1]):
            return []
        return acceptance.accepted(self._classifier, history[-1].id, offers, reply.sentences)


def _authority(message: Message) -> str:
    return kinds.ACCEPTED if message.form == "plan" else message.role


def _is_second_hand(message: Message, history: Sequence[Message]) -> bool:
    """Tell a program's prompt, the answer to one, and the assistant's account of some page."""
    if message.role == "user":
        return message.form == "script"
    prompt = next((said for said in reversed(history) if said.role == "user"), None)
    if prompt and prompt.form in ("script", "rewound"):
        return True
    return relays(message.text, prompt.text[:_PROMPT_CHARS] if prompt else "")


def _stated(rated: Rated, foreign: Spans) -> list[Fact]:
    """Return what the user states, asks to have remembered, or takes back."""
    orders: dict[int, Fact] = {}
    statements: dict[int, Fact] = {}
    covered = -1
    for at, sentence in enumerate(rated.passage.sentences):
        text, rating = sentence.text, rated.ratings[at]
        if at <= covered or cues.asks(text) or cues.is_injected(text):
            continue
        if is_within(sentence.end - 1, foreign):
            continue
        dictated = _dictated(rated.passage.sentences, at)
        kind = cues.plain_type(dictated or text)
        if topic := cues.to_forget(text):
            orders[at] = Fact(kinds.RETRACTION, topic, rated.source, text, kinds.USER)
        elif dictated:
            orders[at] = Fact(
                kind or rating.type,
                dictated,
                rated.source,
                text,
                kinds.EXPLICIT,
                rating.promise,
                standing=True,
            )
        elif dictated is None and (kind or _is_settled(text, rating)):
            is_plain, kind = kind is not None, kind or cues.graded(text, rating.type)
            span = rated.span(at, kind, taken=orders)
            fact = rated.fact(at, span, kind, kinds.USER)
            fact = replace(fact, standing=fact.standing or is_plain)
            if not wording.is_fragment(fact.text):
                statements.pop(span[0], None)  # It is part of this one now.
                statements[at], covered = fact, span[-1]
    return [fact for _, fact in sorted((orders | statements).items())]


def _is_settled(text: str, rating: Rating) -> bool:
    return rating.keep > 0 and not cues.end_of_forgetting(text)


def _dictated(sentences: Sequence[Sentence], at: int) -> str | None:
    """Return the words that the user asks to have remembered; none in the bare order."""
    sentence = sentences[at]
    words = cues.to_remember(sentence.text)
    if words is None:
        orders = [sentence.lead, sentences[at - 1].text if at else ""]
        if any(cues.to_remember(order) == "" for order in orders):
            words = sentence.text
    return words and wording.tidy(words)


def _reported(rated: Rated) -> list[Fact]:
    """Return what the assistant states as settled."""
    if max(rating.keep for rating in rated.ratings) <= -GIVING_UP_BONUS:
        return []
    rated = _with_dead_ends(rated)
    if not any(rating.keep > 0 for rating in rated.ratings):
        return []
    pending = proposals.proposed(rated.passage.sentences)
    scores = [
        # An assistant gives no orders: one in its mouth was read somewhere.
        0.0 if waits or cues.is_order(sentence.text) else rating.keep
        for sentence, rating, waits in zip(
            rated.passage.sentences, rated.ratings, pending, strict=True
        )
    ]
    return rated.best(scores, kinds.ASSISTANT, MAX_ASSISTANT_FACTS)


def _with_dead_ends(rated: Rated) -> Rated:
    ratings = []
    line_of_dead_end = None
    for sentence, rating in zip(rated.passage.sentences, rated.ratings, strict=True):
        if rating.keep > -GIVING_UP_BONUS and cues.gives_up(sentence.text):
            rating = rating._replace(keep=rating.keep + GIVING_UP_BONUS, type=kinds.DEAD_END)
        elif sentence.line == line_of_dead_end and rating.type != kinds.DEAD_END:
            rating = rating._replace(keep=rating.keep + SUCCESSOR_BONUS)
        is_dead_end = rating.keep > 0 and rating.type == kinds.DEAD_END
        line_of_dead_end = sentence.line if is_dead_end else None
        ratings.append(rating)
    return replace(rated, ratings=ratings)


def _credited(facts: list[Fact], prompt: str) -> list[Fact]:
    """Raise a report to `accepted` when it is about what the user just asked for."""
    if not facts:
        return []
    asked = {term for s in split(prompt) if cues.is_request(s.text) for term in terms(s.text)}
    needed = 1 if len(asked) <= 4 else 2
    return [
        replace(fact, authority=kinds.ACCEPTED)
        if len(asked.intersection(terms(fact.text))) >= needed
        else fact
        for fact in facts
    ]
