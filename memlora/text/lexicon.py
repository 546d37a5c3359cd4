"""Spellings that mean one thing, and tools that compete for one job, from `lexicon.txt`."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from memlora.text.rarity import rarity
from memlora.text.words import STOP_WORDS, is_cjk, stem, terms, words


def _read() -> tuple[dict[str, str], dict[str, set[str]], set[str]]:
    spellings: dict[str, str] = {}
    jobs: dict[str, set[str]] = defaultdict(set)
    choices: set[str] = set()
    for line in Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("#"):
            continue
        roles, _, rivals = (part.split() for part in line.partition(":"))
        for entry in roles + rivals:
            usual, *others = map(stem, entry.split("="))
            spellings |= dict.fromkeys(others, usual)
            if rivals:
                jobs[usual].add(roles[0])
            if entry in rivals:
                choices.add(usual)
    return spellings, dict(jobs), choices


# JOBS maps both a tool (`postgres`) and the word for its role (`database`) to the jobs in question.
_SPELLINGS, JOBS, CHOICES = _read()
_CJK_WORD = re.compile("|".join(sorted(filter(is_cjk, _SPELLINGS), key=lambda word: -len(word))))
_CJK_GLUE = re.compile(r"[\u3041-\u309f的了是用为把在都也就吧和到]+")
# Names that the word splitter would cut in two: PostgreSQL, gRPC, Vue.js, s3, h264.
_COMPOUND = re.compile(r"\b([A-Za-z]+\.js|[A-Za-z][a-z]*[A-Z\d][A-Za-z\d]*)\b", re.ASCII)


def concepts(text: str) -> list[str]:
    """Return the terms of a text, each in its usual spelling."""
    if not text.isascii():
        text = _CJK_GLUE.sub(" ", _CJK_WORD.sub(lambda word: f" {_SPELLINGS[word[0]]} ", text))
    found: list[str] = []
    for place, piece in enumerate(_COMPOUND.split(text)):
        name = stem(piece.lower().replace(".", "")) if place % 2 else ""
        whole = name in JOBS or name in _SPELLINGS or (name and not name.isalpha())
        found += [name] if whole else terms(piece)
    return [_SPELLINGS.get(term, term) for term in found]


def describe(text: str, topics: Sequence[str] = ()) -> tuple[list[str], list[str], list[str]]:
    """Return a text's own terms, others that a question about it might hold, and its names."""
    own, names, related = terms(text), set[str](), set(terms(" ".join(topics)))
    for concept in concepts(text):
        for usual in (concept, *(_ROLES.get(concept, ()))):
            related.update(term for each in _SPELLED.get(usual, [usual]) for term in terms(each))
    for token in _TOKEN.findall(text):
        pieces = words(token)
        is_rare = len(pieces) == 1 and token.isalpha() and rarity(stem(pieces[0])) == 1
        if len(pieces) > 1:  # A prompt's pairs of words are joined in the same way.
            own.append(joined := "".join(pieces[:-1]) + stem(pieces[-1]))
            names.add(joined)
        elif pieces and pieces[0] not in STOP_WORDS and (is_rare or stem(pieces[0]) in CHOICES):
            names.add(stem(pieces[0]))
    return own, sorted(related.difference(own)), sorted(names)


def _spelled() -> dict[str, list[str]]:
    found = defaultdict(list)
    for spelling, usual in _SPELLINGS.items():
        found[usual].append(spelling)
    return {usual: [usual, *others] for usual, others in found.items()}


_SPELLED = _spelled()
_ROLE_WORDS = sorted(JOBS.keys() - CHOICES)
_ROLES = {choice: [role for role in _ROLE_WORDS if JOBS[role] & JOBS[choice]] for choice in CHOICES}
_TOKEN = re.compile(r"\w+(?:[.:/-]\w+)*[+#]*", re.ASCII)
