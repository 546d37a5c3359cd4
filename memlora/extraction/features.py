"""What the sentence classifiers see."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from memlora.conversation import Message, Role
from memlora.extraction.split import Sentence, split

BUCKETS = 1 << 17
_TOKEN = re.compile(rb"[a-z][a-z']*|[\xc0-\xff][\x80-\xbf]+|[!-@\[-`{-~]")


@dataclass(frozen=True, slots=True)
class Passage:
    role: Role
    sentences: list[Sentence]


def passage(message: Message, history: Sequence[Message]) -> Passage:
    return Passage(message.role, split(message.text))


def hashed(sentence: Sentence) -> list[int]:
    tokens = [1, *map(crc32, _TOKEN.findall(sentence.text.lower().encode(errors="replace")))]
    pairs = [first * 31 + second for first, second in zip(tokens, tokens[1:], strict=False)]
    return list({feature % BUCKETS for feature in tokens + pairs})
