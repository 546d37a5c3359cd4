"""What the sentence classifiers see. Changing anything here calls for new weights."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from string import punctuation
from typing import NamedTuple
from zlib import crc32

from memlora.conversation import Role
from memlora.extraction.clauses import Joint
from memlora.extraction.cues import is_question
from memlora.text.split import Sentence
from memlora.text.words import STOP_WORDS

BUCKETS = 1 << 18

_TOKEN = re.compile(rb"[a-z][a-z']*|\d+|[\xc0-\xff][\x80-\xbf]+|[!-~]")
# Names from one code base say nothing about the next, so each counts as a lone backtick.
_CODE = re.compile(r"`[^`]{1,200}`|\]\([^()]{1,300}\)|https?://\S+")
_NUMBER = re.compile(r"\d[\d.]*")
_START, _END = 1, 2
_OPENING_TOKENS = 12
_COMMON = frozenset(crc32(word.encode()) for word in (*STOP_WORDS, *punctuation, *"。，、"))


@dataclass(frozen=True, slots=True)
class Passage:
    """One message's sentences, with what was said to prompt it."""

    role: Role
    sentences: list[Sentence]
    prompt: str = ""  # the other speaker's last words
    wordiness: int = 0  # the length of the assistant's longest recent message

    @property
    def size(self) -> int:
        return sum(len(sentence.text) for sentence in self.sentences)


class Bag(NamedTuple):
    """Hashed features that share one weight."""

    features: list[int]
    weight: float


def sentence_bags(passage: Passage) -> list[tuple[Bag, ...]]:
    """Return, for each sentence, its words, its surroundings and its shape."""
    sentences = passage.sentences
    tokens = [_tokens(sentence.text) for sentence in sentences]
    if not tokens:
        return []
    prompt, asked = _prompt(passage.prompt)
    starts = [[], *(each[:_OPENING_TOKENS] for each in tokens), []]
    opening = _context(starts[1], salt=3, weight=0.3)
    setting = _setting(passage)
    asks = is_question(sentences[-1].text)
    return [
        (
            _words(own),
            _beginning(own),
            _outline(sentence.heading, sentence.lead),
            _context(starts[at], salt=5, weight=0.2),
            _context(starts[at + 2], salt=11, weight=0.2),
            _shape(sentence, len(own), at, len(sentences), asks, len(asked.intersection(own))),
            opening,
            setting,
            prompt,
        )
        for at, (sentence, own) in enumerate(zip(sentences, tokens, strict=True))
    ]


def joint_bags(joint: Joint) -> tuple[Bag, ...]:
    before, after = _tokens(joint.before), _tokens(joint.after)
    mark = crc32(joint.mark.encode())
    left, right = (min(len(side), 8) for side in (before, after))
    numbers = sum(_NUMBER.search(side) is not None for side in (joint.before, joint.after))
    traits = [
        *([mark], [left], [right], [mark, left], [mark, right], [left // 2, right // 2]),
        *(before[:1], before[-1:], after[:1], after[:2], after[-1:], [mark, *after[:1]]),
        *([numbers], [min(len(set(before) & set(after)), 3)]),
    ]
    return (
        Bag([crc32(repr(trait).encode(), at) % BUCKETS for at, trait in enumerate(traits)], 0.3),
        _context(before, salt=7, weight=0.7),
        _context(after, salt=8, weight=0.7),
    )


def _tokens(text: str) -> list[int]:
    plain = _NUMBER.sub("0", _CODE.sub("`", text)).lower().replace("’", "'")
    return list(map(crc32, _TOKEN.findall(plain.encode(errors="replace"))))


def _words(tokens: list[int]) -> Bag:
    pairs = [31 * first + second for first, second in pairwise((_START, *tokens, _END))]
    features = list({feature % BUCKETS for feature in tokens + pairs})
    return Bag(features, 0.6 * (len(features) + 4) ** -0.3)


def _beginning(tokens: list[int]) -> Bag:
    """The first words tell an order from a report, and a report from a statement."""
    first, second, third = (*tokens[:3], _END, _END, _END)[:3]
    features = (13 * first, 13 * second + 1, 13 * third + 2, 961 * first + 31 * second + third)
    return Bag([feature % BUCKETS for feature in features], 0.2)


def _context(tokens: list[int], salt: int, weight: float) -> Bag:
    features = list({(7 * token + salt) % BUCKETS for token in tokens or [_START]})
    return Bag(features, weight * (len(features) + 4) ** -0.5)


@lru_cache(maxsize=16)
def _outline(heading: str, lead: str) -> Bag:
    return _context(_tokens(f"{heading} {lead}"), salt=9, weight=0.5)


@lru_cache(maxsize=4)
def _prompt(prompt: str) -> tuple[Bag, frozenset[int]]:
    """Return the prompt's opening, and the words of it that an answer might take up."""
    tokens = _tokens(prompt)
    opening = _context(tokens[: 2 * _OPENING_TOKENS], salt=4, weight=0.15)
    return opening, frozenset(tokens).difference(_COMMON)


def _setting(passage: Passage) -> Bag:
    """Long messages, and long reports before them, mark a session at work."""
    traits = (passage.size.bit_length(), passage.wordiness.bit_length())
    return Bag([(15_485_863 * kind + trait) % BUCKETS for kind, trait in enumerate(traits, 1)], 0.3)


def _shape(sentence: Sentence, length: int, at: int, count: int, asks: bool, shared: int) -> Bag:
    traits = (
        crc32(sentence.block.encode()) + sentence.opens_line,
        (length * length).bit_length(),
        count.bit_length(),
        at.bit_length(),
        (count - at).bit_length(),
        asks,
        bool(sentence.lead) + 2 * bool(sentence.label),
        min(shared, 4),
    )
    return Bag([(104_729 * kind + trait) % BUCKETS for kind, trait in enumerate(traits)], 0.15)
