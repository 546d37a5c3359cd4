"""Spellings that mean one thing, and tools that compete for one job, from `lexicon.txt`."""

import re
from collections import defaultdict
from pathlib import Path

from memlora.text.words import is_cjk, stem, terms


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
