"""A text as terms to search the memories with. On the hook path, so its work is bounded."""

from itertools import pairwise

from memlora.text.words import STOP_WORDS, is_cjk, stem, words

MAX_QUERY_CHARS = 4_000
MAX_QUERY_TERMS = 96


class Query:
    """`terms` are the words that carry meaning; `pairs` join neighbours, as in `rate_limit`."""

    def __init__(self, text: str) -> None:
        if len(text) > MAX_QUERY_CHARS:  # People put their question before or after a paste.
            text = f"{text[: MAX_QUERY_CHARS // 2]} {text[-MAX_QUERY_CHARS // 2 :]}"
        said = words(text)
        self.terms = _ends([stem(word) for word in said if word not in STOP_WORDS])
        self.pairs = {
            first + stem(second): (stem(first), stem(second))
            for first, second in pairwise(said)
            if not is_cjk(max(first, second)) and (stem(first) in self.terms)
        }


def _ends(terms: list[str]) -> list[str]:
    distinct, half = list(dict.fromkeys(terms)), MAX_QUERY_TERMS // 2
    return distinct if len(distinct) <= MAX_QUERY_TERMS else distinct[:half] + distinct[-half:]
