"""The passage of a message that best shows why it was found."""

import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from memlora.retrieval.history.query import Query, are_akin
from memlora.store.message_index import term
from memlora.text.words import composed, is_cjk, words

SNIPPET_CHARS = 280
LEAD_CHARS = 60

_RUNS = re.compile(r"[^\W\d_\u2e80-\U0010ffff]+[+#]*|\d+(?:\.\d+)*")


class Snippet(NamedTuple):
    text: str
    matches: list[tuple[int, int]]  # start and end within `text`, in order and apart

    def marked(self, mark: Callable[[str], str], plain: Callable[[str], str] = str) -> str:
        parts, done = [], 0
        for start, end in self.matches:
            parts += [plain(self.text[done:start]), mark(self.text[start:end])]
            done = end
        return "".join([*parts, plain(self.text[done:])])


class _Match(NamedTuple):
    start: int
    end: int
    term: str


class Highlighter:
    def __init__(self, query: Query) -> None:
        self._terms = [*query.terms, *(term("".join(phrase)) for phrase in query.phrases)]
        # CJK has no spaces to tell where a word ends, and a query of symbols has no words.
        literals = list(filter(is_cjk, query.terms)) if query.terms else [query.text]
        self._literals = [re.compile(re.escape(literal)) for literal in literals]
        self._term_in = cache(self._find_term)

    def snippet(self, message: str, chars: int = SNIPPET_CHARS) -> Snippet:
        text = " ".join(composed(message).split())
        matches = self._matches(text)
        start, end = _window(text, matches, chars)
        before, after = "…" * (start > 0), "…" * (end < len(text))
        shift = len(before) - start
        spans: list[tuple[int, int]] = []
        for match in matches:
            if start <= match.start < end:
                first, last = match.start + shift, min(match.end, end) + shift
                if spans and first <= spans[-1][1]:
                    first, last = spans[-1][0], max(last, spans.pop()[1])
                spans.append((first, last))
        return Snippet(before + text[start:end] + after, spans)

    def _matches(self, text: str) -> list[_Match]:
        found = [
            _Match(*run.span(), each)
            for run in _RUNS.finditer(text)
            if (each := self._term_in(run[0]))
        ]
        for literal in self._literals:
            found += [_Match(*run.span(), run[0]) for run in literal.finditer(text)]
        return sorted(found)

    def _find_term(self, run: str) -> str | None:
        forms = {term(word) for word in (*words(run), run.lower())}
        for each in self._terms:
            if each in forms or any(are_akin(each, form) for form in forms):
                return each
        return None


def _window(text: str, matches: list[_Match], chars: int) -> tuple[int, int]:
    """Return the stretch that holds the most different terms, cut between words if it can be."""
    start = max(0, min(_richest_start(matches, chars) - LEAD_CHARS, len(text) - chars))
    end = start + chars
    if start:
        start = max(start, text.find(" ", start - 1, start + LEAD_CHARS // 2) + 1)
    if end < len(text) and (space := text.rfind(" ", end - LEAD_CHARS // 2, end + 1)) > 0:
        end = space
    return start, min(end, len(text))


def _richest_start(matches: list[_Match], chars: int) -> int:
    inside: Counter[str] = Counter()
    best, most, first = 0, 0, 0
    for match in matches:
        inside[match.term] += 1
        while match.start - matches[first].start > chars - 2 * LEAD_CHARS:
            inside[matches[first].term] -= 1
            first += 1
        if len(+inside) > most:
            best, most = matches[first].start, len(+inside)
    return best
