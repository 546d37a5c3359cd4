"""Turns the proposals that a user accepts into facts."""

from collections.abc import Sequence
from dataclasses import replace

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import proposals, wording
from memlora.extraction.facts import Fact
from memlora.extraction.features import Passage
from memlora.extraction.rating import Classifier, Rated
from memlora.extraction.split import Sentence
from memlora.words import terms

MAX_ACCEPTED_FACTS = 2
# A person who picks an option by name has shown that it matters.
PICK_BONUS = 2.0
# A yes is most likely meant for what the assistant recommended in so many words.
ADVICE_BONUS = 0.7
# And less likely for a statement that the assistant did not put up for approval.
UNASKED_PENALTY = 1.0
_QUESTION_CHARS = 200


def accepted(
    classifier: Classifier, source: str, offers: Passage, reply: Sequence[Sentence]
) -> list[Fact]:
    """Return the proposals that a reply picks, or agrees to."""
    bits = proposals.reply_bits(reply)
    option = proposals.chosen(offers.sentences, bits)
    if option is None and not proposals.agrees(bits):
        return []
    rated = Rated(source, offers, classifier.rate(offers, accepted=True))
    option = option or proposals.recommended(offers.sentences)
    facts = _picked(rated, option) if option else _agreed(rated, proposals.other_business(bits[0]))
    decided = [replace(fact, text=wording.as_decided(fact.text)) for fact in facts]
    return [fact for fact in decided if not wording.is_fragment(fact.text)]


def answered(classifier: Classifier, answer: Message) -> list[Fact]:
    """Return the choice that a user made in a dialog, led by its question."""
    question, _, choice = answer.text.strip().rpartition("\n")
    text = f"{wording.tidy(question)[-_QUESTION_CHARS:]} {wording.as_decided(wording.tidy(choice))}"
    text = text.strip()[: kinds.MAX_MEMORY_CHARS]
    if wording.is_fragment(text):
        return []
    [rating] = classifier.rate(Passage("assistant", [Sentence(text, 0, 0)]), accepted=True)
    score = rating.offer + PICK_BONUS
    return [Fact(kinds.DECISION, text, answer.id, choice, kinds.USER, score)] if score > 0 else []


def _picked(rated: Rated, option: Sentence) -> list[Fact]:
    sentences = list(rated.passage.sentences)
    at = next(at for at, sentence in enumerate(sentences) if sentence.start == option.start)
    score = rated.ratings[at].offer + PICK_BONUS
    if score <= 0 or rated.is_echo(at):
        return []
    # The option may be half of its sentence, and the other half was turned down.
    sentences[at] = option
    narrowed = replace(rated, passage=replace(rated.passage, sentences=sentences))
    span = wording.span(sentences, at, kinds.DECISION)
    return [narrowed.fact(at, span, kinds.DECISION, kinds.ACCEPTED, score)]


def _agreed(rated: Rated, subject: set[str]) -> list[Fact]:
    sentences = rated.passage.sentences
    pending, rivals = proposals.proposed(sentences), proposals.rivals(sentences)

    def score(at: int) -> float:
        sentence, rating = sentences[at], rated.ratings[at]
        # A yes picks none of several alternatives.
        if sentence.line in rivals or (len(subject) > 1 and not subject & {*terms(sentence.text)}):
            return 0.0
        if pending[at]:
            return rating.offer + ADVICE_BONUS * proposals.is_advice(sentence)
        return rating.offer - UNASKED_PENALTY if rating.keep <= 0 else 0.0

    scores = list(map(score, range(len(sentences))))
    facts = rated.best(scores, kinds.ACCEPTED, MAX_ACCEPTED_FACTS)
    # What is agreed to is something to do, however much its reasons sound like a dead end.
    return [replace(f, type=kinds.DECISION) if f.type == kinds.DEAD_END else f for f in facts]
