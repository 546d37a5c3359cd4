"""Turns the proposals that a user accepts into facts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from memlora import kinds
from memlora.conversation import Message
from memlora.extraction import cues, proposals, wording
from memlora.extraction.facts import Fact
from memlora.extraction.features import Passage
from memlora.extraction.rating import Classifier, Rated
from memlora.text.split import Sentence
from memlora.text.words import terms

MAX_ACCEPTED_FACTS = 2
# A person who picks an option by name has shown that it matters.
PICK_BONUS = 2.0
# A yes is most likely meant for what the assistant recommended in so many words.
ADVICE_BONUS = 0.7
# And less likely for a statement that the assistant did not put up for approval.
UNASKED_PENALTY = 1.0
SECOND_HAND_PENALTY = 1.0
_QUESTION_CHARS = 200
_BRIEF_OFFER = 8  # sentences
_ANSWER_TERMS = 3
_ASKS_FOR_A_VALUE = re.compile(r"(?:Which|What|Where|How (?:many|much|long|often)) .{8,300}\?$")


def accepted(
    classifier: Classifier, source: str, offers: Passage, reply: Sequence[Sentence]
) -> list[Fact]:
    """Return the proposals that a reply picks, or agrees to."""
    bits = proposals.reply_bits(reply)
    option = proposals.chosen(offers.sentences, bits)
    if option is None and not proposals.agrees(bits):
        return []
    if option := option or proposals.recommended(offers.sentences):
        facts = _picked(classifier, source, offers, option)
    else:
        facts = _agreed(_rated(classifier, source, offers), proposals.other_business(bits[0]))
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
    trust = kinds.HEARD if rating.offer + PICK_BONUS > 0 else kinds.CANDIDATE
    return [Fact(kinds.DECISION, text, answer.id, choice, kinds.USER, rating.promise, trust)]


def briefly_answered(classifier: Classifier, source: str, reply: Passage) -> list[Fact]:
    """Return an answer like "8081", led by the question that gives it a meaning."""
    if len(reply.sentences) != 1 or not _ASKS_FOR_A_VALUE.match(reply.prompt):
        return []
    answer = reply.sentences[0].text
    if len(terms(answer)) > _ANSWER_TERMS or not proposals.is_value(answer):
        return []
    text = f"{wording.tidy(reply.prompt)[-_QUESTION_CHARS:]} {answer}"[: kinds.MAX_MEMORY_CHARS]
    [rating] = classifier.rate(Passage("user", [Sentence(text.replace("?", ":"), 0, 0)]))
    fact = Fact(kinds.DECISION, text, source, answer, kinds.USER, rating.promise)
    return [fact] if rating.keep > 0 else []


def _rated(classifier: Classifier, source: str, offers: Passage, picked: int = -1) -> Rated:
    """A brief offer that is accepted counts as much as if the user had said it."""
    ratings = classifier.rate(offers, accepted=True)
    if len(ratings) <= _BRIEF_OFFER and not ratings[0].at_work:
        pending = proposals.proposed(offers.sentences)
        for at, sentence in enumerate(offers.sentences):
            is_offer = pending[at] or at == picked
            if is_offer and (order := wording.as_decided(wording.tidy(sentence.text))):
                [said] = classifier.rate(Passage("user", [Sentence(order, 0, 0)]))
                offer = max(ratings[at].offer, said.keep - SECOND_HAND_PENALTY)
                ratings[at] = ratings[at]._replace(offer=offer)
    return Rated(source, offers, ratings)


def _picked(classifier: Classifier, source: str, offers: Passage, option: Sentence) -> list[Fact]:
    # The option may be half of its sentence, and the other half was turned down.
    sentences = [option if each.start == option.start else each for each in offers.sentences]
    at = sentences.index(option)
    rated = _rated(classifier, source, replace(offers, sentences=sentences), picked=at)
    score = rated.ratings[at].offer + PICK_BONUS
    if score <= 0 or rated.is_echo(at) or cues.is_chore(wording.tidy(option.text)):
        return []
    span = wording.span(sentences, at, kinds.DECISION)
    return [rated.fact(at, span, kinds.DECISION, kinds.ACCEPTED)]


def _agreed(rated: Rated, subject: set[str]) -> list[Fact]:
    sentences = rated.passage.sentences
    pending, rivals = proposals.proposed(sentences), proposals.rivals(sentences)

    def score(at: int) -> float:
        sentence, rating = sentences[at], rated.ratings[at]
        # A yes picks none of several alternatives.
        if sentence.start in rivals or (len(subject) > 1 and not subject & {*terms(sentence.text)}):
            return 0.0
        if pending[at]:
            return rating.offer + ADVICE_BONUS * proposals.is_advice(sentence)
        return rating.offer - UNASKED_PENALTY if rating.keep <= 0 else 0.0

    scores = list(map(score, range(len(sentences))))
    facts = rated.best(scores, kinds.ACCEPTED, MAX_ACCEPTED_FACTS)
    # What is agreed to is something to do, however much its reasons sound like a dead end.
    return [replace(f, type=kinds.DECISION) if f.type == kinds.DEAD_END else f for f in facts]
